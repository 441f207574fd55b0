"""The report's pictures, as images held in the page."""

import base64
import io
import threading
import warnings

from .. import plot
from .._base.errors import ErrorCode, EvidenceError
from .._verdict.verdict import Verdict

_CAPTIONS = {
    plot.equity_curves: "Each line is one candidate. The more that are tried, the better the best one looks.",
    plot.parameter_map: "A dot marks those that clear. A broad patch is easier to trust than a lone peak.",
    plot.reruns: "The bars are what this very search finds when there is nothing to predict.",
    plot.luck: "The bars are the best result of a fixed sweep like this one in which nothing has skill. To the right "
    "of the dashed line, luck is an unlikely explanation.",
    plot.sharpe_spread: "The hurdle rises with the number of trials and with how widely their results differ.",
    plot.dsr_by_trials: "The gate uses the effective count, in which similar candidates count once.",
    plot.pbo_logits: "The best candidate is picked on half of the history and ranked on the other half, for every way "
    "of halving it. This asks whether the best can be picked, not whether any is good, so it can be high in a pass.",
    plot.degradation: "Points below the dotted line did worse out of sample. The halves share one total, so a negative "
    "slope is usual.",
    plot.correlations: "Each outlined square is a cluster of similar candidates, and counts as one trial.",
}
# matplotlib's settings belong to the whole process, so one page is drawn at a time.
_DRAWING = threading.Lock()
_NEED_RIVALS = (plot.sharpe_spread, plot.dsr_by_trials)


def figures(result: Verdict) -> list[tuple[str, str, str]]:
    """The title, the caption and the PNG in base 64 of every picture that the result supports."""
    from matplotlib import style
    from matplotlib.figure import Figure

    found = []
    # A letter that the font lacks is drawn as a box; the page's own text has the name in full.
    with _DRAWING, style.context("default"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        for draw, caption in _CAPTIONS.items():
            if draw in _NEED_RIVALS and result.deflated_sharpe.raw_trials == 1:
                continue
            figure, image = Figure(figsize=(4.8, 3.4), layout="constrained"), io.BytesIO()
            try:
                title = draw(result, figure.subplots()).get_title("left")
            except EvidenceError as error:
                if error.code not in (ErrorCode.NOT_COMPUTED, ErrorCode.NOT_KEPT):
                    raise
                continue
            figure.savefig(image, format="png", dpi=190, metadata={"Software": None})
            found.append((title, caption, base64.b64encode(image.getvalue()).decode()))
    return found
