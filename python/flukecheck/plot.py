"""Pictures of a result, in matplotlib (the `plot` extra).

Each function takes a gate's result, or that of the diagnostic that it draws, and an optional axes.
It returns the axes.
"""

from typing import Any

import numpy as np

from . import formulas
from ._base.arguments import invalid
from ._base.errors import ErrorCode, EvidenceError
from ._base.names import counted, label
from ._base.text import number, shortened
from ._statistics.dsr import DeflatedSharpeResult
from ._statistics.familywise import FamilywiseResult
from ._statistics.pbo import PboResult, kept_cases, metric_name
from ._statistics.result import Result, luck_scale, ratio_name, sharpe_units
from ._verdict.parameters import parameters_in
from ._verdict.returns import excess_totals, ordered_correlations
from ._verdict.verdict import Verdict

try:
    import matplotlib  # noqa: F401 (to ask first for a part could deadlock with a thread that is loading the whole)
    from matplotlib.axes import Axes
    from matplotlib.collections import LineCollection
    from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
    from matplotlib.ticker import MaxNLocator, PercentFormatter
except ImportError as error:
    raise ImportError('Pictures and reports need matplotlib: pip install matplotlib, or the "plot" extra.') from error

__all__ = [
    "correlations",
    "degradation",
    "dsr_by_trials",
    "equity_curves",
    "luck",
    "parameter_map",
    "pbo_logits",
    "reruns",
    "sharpe_spread",
]


_MANY, _PICKED, _LIMIT, _INK = "#9fb1c4", "#0b5cad", "#c4471b", "#333333"
_MOST_CURVES, _MOST_POINTS, _MOST_SPLITS, _MOST_CORRELATED = 150, 1500, 4000, 200
_BINS, _MOST_TICKS = 30, 8
# The share of a histogram's axes that its bars and lines take, which leaves room for the legend.
_BARS_HEIGHT = 0.74


def _part[R: Result](result: object, name: str, kind: type[R]) -> R:
    if isinstance(result, Verdict) and name in result.missing:
        raise EvidenceError(ErrorCode.NOT_COMPUTED, result.missing[name])
    part = result if isinstance(result, kind) else getattr(result, name, None)
    if not isinstance(part, kind):
        raise invalid("result", type(result), f"a result of {name}")
    return part


def _verdict(result: object) -> Verdict:
    if not isinstance(result, Verdict):
        raise invalid("result", type(result), "a result of gate")
    return result


def _axes(ax: Axes | None, title: str, x_label: str, y_label: str) -> Axes:
    if ax is None:
        from matplotlib.pyplot import subplots

        ax = subplots(layout="constrained")[1]
    ax.set_title(title, loc="left")
    ax.set(xlabel=x_label, ylabel=y_label)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _legend(ax: Axes, over_bars: bool = False) -> Axes:
    if over_bars:
        ax.set_ylim(0, ax.get_ylim()[1] / _BARS_HEIGHT)
    legend = ax.legend(loc="upper left" if over_bars else "best", fontsize="small", framealpha=0.92, edgecolor="none")
    for text in legend.get_texts():
        # A name with dollar signs is not mathematics.
        text.set_parse_math(False)
    return ax


def _picked(result: Result, strength: Any) -> tuple[int, str]:
    """The column to pick out, and its entry in a legend."""
    column = result.subject if isinstance(result, Verdict) else int(np.nanargmax(strength))
    judged = isinstance(result, Verdict) and (result.candidate is not None or len(result.candidates) == 1)
    return column, f"{'Candidate' if judged else 'Strongest:'} {shortened(label(result.candidates[column]), 32)}"


def _evenly(count: int, most: int) -> Any:
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def dsr_by_trials(result: Verdict | DeflatedSharpeResult, ax: Axes | None = None) -> Axes:
    """The strongest candidate's DSR against the number of trials, with the limit and both counts marked.

    Examples:
        >>> import flukecheck as fc, numpy as np
        >>> returns = np.random.default_rng(0).normal(0, 0.01, (1260, 50))
        >>> fc.plot.dsr_by_trials(fc.gate(returns)).figure.savefig("dsr_by_trials.png")
    """
    deflated = _part(result, "deflated_sharpe", DeflatedSharpeResult)
    column, name = _picked(result, -deflated.p_value)
    counts = deflated.effective_trials, deflated.raw_trials
    trials = np.union1d(np.geomspace(1, 10 * max(*counts, 10), 200), counts)
    # A normal return of this Sharpe ratio, over the periods that give it the same standard error, has the same DSR.
    shape: dict[str, Any] = {
        "sharpe": deflated.sharpe[column],
        "skewness": 0,
        "raw_kurtosis": 3,
        "periods_per_year": None,
    }
    observations = 1 + (formulas.standard_error(**shape, observations=2) / deflated.standard_error[column]) ** 2
    variance = deflated.sharpe_variance * luck_scale(deflated)[column] ** 2
    dsr = formulas.deflated_sharpe(**shape, observations=observations, trials=trials, sharpe_variance=variance)
    ax = _axes(ax, "DSR against the number of trials", "Independent trials", "Deflated Sharpe ratio")
    ax.semilogx(trials, dsr, color=_PICKED, label=name)
    ax.axhline(deflated.confidence, color=_LIMIT, linestyle="--", label=f"Limit: {deflated.confidence:g}")
    for count, kind, marker, face in zip(counts, ("Effective", "Raw"), "os", (_PICKED, "none"), strict=True):
        style: dict[str, Any] = {"color": _PICKED, "markerfacecolor": face, "markersize": 7 if marker == "o" else 10}
        ax.plot(count, dsr[trials == count], marker, label=f"{kind} trials: {number(float(count))}", **style)
    ax.xaxis.set_major_formatter(lambda count, _: number(count))
    ax.set_ylim(min(0.8, dsr.min() - 0.05), 1.01)
    return _legend(ax)


def sharpe_spread(result: Verdict | DeflatedSharpeResult, ax: Axes | None = None) -> Axes:
    """The candidates' Sharpe ratios, against DSR's hurdle.

    Examples:
        >>> import flukecheck as fc, numpy as np
        >>> returns = np.random.default_rng(0).normal(0, 0.01, (1260, 50))
        >>> fc.plot.sharpe_spread(fc.gate(returns)).figure.savefig("sharpe_spread.png")
    """
    deflated = _part(result, "deflated_sharpe", DeflatedSharpeResult)
    (units, scale), (column, name) = sharpe_units(result), _picked(result, -deflated.p_value)
    sharpes = deflated.sharpe[deflated.evaluated] * scale
    hurdle, needed = (
        deflated.expected_max_sharpe * luck_scale(deflated)[column] * scale,
        deflated.sharpe_needed[column] * scale,
    )
    span = [*sharpes, hurdle, needed if np.isfinite(needed) else hurdle]
    ratio = ratio_name(result, "Sharpe ratio")
    ax = _axes(ax, f"{ratio.capitalize()}s against the hurdle", f"{units.capitalize()} {ratio}", "Candidates")
    ax.hist(sharpes, _BINS, range=(min(span), max(span)), color=_MANY)
    ax.axvline(hurdle, ymax=_BARS_HEIGHT, color=_INK, linestyle=":", label=f"DSR's hurdle: {number(hurdle)}")
    if np.isfinite(needed):
        ax.axvline(
            needed,
            ymax=_BARS_HEIGHT,
            color=_LIMIT,
            linestyle="--",
            label=f"Needed for a DSR of {deflated.confidence:g}: {number(needed)}",
        )
    ax.axvline(deflated.sharpe[column] * scale, ymax=_BARS_HEIGHT, color=_PICKED, label=name)
    ax.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    return _legend(ax, over_bars=True)


def luck(result: Verdict | FamilywiseResult, ax: Axes | None = None) -> Axes:
    """The strongest candidate's t-statistic, after its allowance, against the best t-statistic under luck.

    Examples:
        >>> import flukecheck as fc, numpy as np
        >>> returns = np.random.default_rng(0).normal(0, 0.01, (1260, 50))
        >>> fc.plot.luck(fc.gate(returns)).figure.savefig("luck.png")
    """
    test = _part(result, "familywise_test", FamilywiseResult)
    tested = test.t_statistic / test.allowance
    column, name = _picked(result, tested)
    ax = _axes(ax, "The best t-statistic under luck", "t-statistic", "Share of sweeps with no skill")
    quantiles = test.luck_quantiles
    ax.hist(quantiles, _BINS * 2 // 3, weights=np.full(len(quantiles), 1 / len(quantiles)), color=_MANY)
    is_steered = isinstance(result, Verdict) and result.search.treated_as in ("steered", "rerun")
    needed = f"Needed{', had the trials been fixed' if is_steered else ''}: {number(test.critical_t)}"
    if np.isfinite(test.critical_t):
        ax.axvline(test.critical_t, ymax=_BARS_HEIGHT, color=_LIMIT, linestyle="--", label=needed)
    if np.isfinite(tested[column]):
        ax.axvline(tested[column], ymax=_BARS_HEIGHT, color=_PICKED, label=f"{name}, t = {number(tested[column])}")
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    return _legend(ax, over_bars=True)


def reruns(result: Verdict, ax: Axes | None = None) -> Axes:
    """The strongest candidate's Sharpe ratio, against the winners of the same search on null prices.

    Examples:
        >>> import flukecheck as fc, numpy as np
        >>> prices = np.random.default_rng(0).normal(1, 0.01, 1000).cumprod()
        >>> result = fc.gate_search(lambda it: np.sign(np.diff(it))[:-1] * (it[2:] / it[1:-1] - 1), prices)
        >>> fc.plot.reruns(result).figure.savefig("reruns.png")
    """
    verdict = _verdict(result)
    if verdict.search.reruns is None:
        raise EvidenceError(ErrorCode.NOT_COMPUTED, "This verdict has no reruns. Call gate_search for one that has.")
    (units, scale), (column, name) = sharpe_units(verdict), _picked(verdict, None)
    winners, sharpe = verdict.search.reruns.null_winners * scale, verdict.deflated_sharpe.sharpe[column] * scale
    ax = _axes(ax, "The search on null prices", f"The winner's {units} {ratio_name(verdict, 'Sharpe ratio')}", "Reruns")
    ax.hist(winners[np.isfinite(winners)], _BINS * 2 // 3, color=_MANY)
    ax.axvline(sharpe, ymax=_BARS_HEIGHT, color=_PICKED, label=f"{name}, on the real prices")
    ax.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    return _legend(ax, over_bars=True)


def pbo_logits(result: Verdict | PboResult, ax: Axes | None = None) -> Axes:
    """How the in-sample winner ranks out of sample. The share at or below the threshold is PBO.

    Examples:
        >>> import flukecheck as fc, numpy as np
        >>> returns = np.random.default_rng(0).normal(0, 0.01, (1260, 50))
        >>> fc.plot.pbo_logits(fc.gate(returns)).figure.savefig("pbo_logits.png")
    """
    overfitting = _part(result, "pbo", PboResult)
    cases, threshold = kept_cases(overfitting), overfitting.threshold
    reach = 1.02 * max(1.0, np.abs(cases.logit - threshold).max())
    # A bin ends just above the threshold, so that none holds both kinds of split.
    edges = threshold + 1e-9 + np.linspace(-reach, reach, _BINS + 1)
    ranked = f"Logit of the rank by {metric_name(overfitting)} (0 is the median)"
    ax = _axes(ax, "The winner's rank out of sample", ranked, "Splits")
    fell = "Fell to the bottom half" if threshold == 0 else "At or below the threshold"
    for overfit, colour, text in ((True, _LIMIT, f"{fell}: {overfitting.pbo:.1%} (PBO)"), (False, _MANY, "Held up")):
        ax.hist(cases.logit[cases.below_threshold == overfit], edges.tolist(), color=colour, label=text)
    return _legend(ax, over_bars=True)


def degradation(result: Verdict | PboResult, ax: Axes | None = None) -> Axes:
    """The winner's out-of-sample score against its in-sample score, a point for each of up to 4,000 splits.

    Examples:
        >>> import flukecheck as fc, numpy as np
        >>> returns = np.random.default_rng(0).normal(0, 0.01, (1260, 50))
        >>> fc.plot.degradation(fc.gate(returns)).figure.savefig("degradation.png")
    """
    overfitting = _part(result, "pbo", PboResult)
    cases = kept_cases(overfitting)
    units, scale = sharpe_units(result) if overfitting.metric == "sharpe" else ("", 1.0)
    score = {"sharpe": f"{units} {ratio_name(result)}", "mean": "mean return"}.get(overfitting.metric, "score")
    inside, outside, shown = cases.in_sample * scale, cases.out_of_sample * scale, _evenly(len(cases), _MOST_SPLITS)
    ax = _axes(ax, "The winner, in and out of sample", f"In-sample {score}", f"Out-of-sample {score}")
    ax.scatter(
        inside[shown], outside[shown], 6 if len(shown) > 100 else 30, _MANY, alpha=0.6, linewidths=0, rasterized=True
    )
    ends = np.array([inside.min(), inside.max()])
    ax.plot(ends, ends, color=_INK, linestyle=":", label="As good as in sample")
    if (slope := overfitting.degradation_slope) is not None:
        ax.plot(ends, outside.mean() + slope * (ends - inside.mean()), color=_PICKED, label=f"Fit: slope {slope:.2f}")
    ax.axhline(0, color=_INK, linewidth=0.6)
    return _legend(ax)


def correlations(result: Verdict, ax: Axes | None = None) -> Axes:
    """The correlation matrix in cluster order, of up to 200 evenly spaced candidates.

    Examples:
        >>> import flukecheck as fc, numpy as np
        >>> returns = np.random.default_rng(0).normal(0, 0.01, (1260, 50))
        >>> fc.plot.correlations(fc.gate(returns)).figure.savefig("correlations.png")
    """
    verdict = _verdict(result)
    if verdict.cluster_trials is None:
        raise EvidenceError(ErrorCode.NOT_COMPUTED, verdict.missing["cluster_trials"])
    labels = verdict.cluster_trials.labels
    order = np.argsort(labels, kind="stable")[np.count_nonzero(labels < 0) :]
    columns = order[_evenly(len(order), _MOST_CORRELATED)]
    shown = f"{len(columns)} of {len(order):,} candidates" if len(columns) < len(order) else "Candidates"
    ax = _axes(
        ax, "Correlations in cluster order", f"{shown}, in {counted(verdict.cluster_trials.clusters, 'cluster')}", ""
    )
    image = ax.imshow(ordered_correlations(verdict, columns), "RdBu", vmin=-1, vmax=1, interpolation="nearest")
    edges = [0, *(np.flatnonzero(np.diff(labels[columns])) + 1), len(columns)]
    for first, stop in np.column_stack([edges[:-1], edges[1:]]) - 0.5:
        ax.plot(
            [first, stop, stop, first, first],
            [first, first, stop, stop, first],
            color="black",
            linewidth=0.7,
            clip_on=False,
        )
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set_visible(False)
    ax.figure.colorbar(image, ax=ax, label="Correlation", ticks=[-1, -0.5, 0, 0.5, 1])
    return ax


def parameter_map(result: Verdict, ax: Axes | None = None) -> Axes:
    """A heat map of the Sharpe ratio over two parameters in the candidates' names, with a dot where one clears.

    Names such as `(5, 200)`, `ma_5_200` and `fast=5, slow=200` hold parameters. Of more than two, the two with the most
    values are drawn, and a cell shows its best candidate.

    Examples:
        >>> import flukecheck as fc, numpy as np
        >>> returns = np.random.default_rng(0).normal(0, 0.01, (1260, 50))
        >>> named = {(fast, slow): returns[:, 10 * fast + slow] for fast in range(5) for slow in range(10)}
        >>> fc.plot.parameter_map(fc.gate(named)).figure.savefig("parameters.png")
    """
    verdict = _verdict(result)
    found = parameters_in(verdict.candidates)
    if len(found) < 2 or verdict.search.holdout is not None:
        raise EvidenceError(
            ErrorCode.NOT_COMPUTED, "The names of these candidates do not form a grid of two parameters."
        )
    up, across = (found[at] for at in sorted(np.argsort([-len(it.values) for it in found], kind="stable")[:2]))
    (units, scale), ratio = sharpe_units(verdict), ratio_name(verdict, "Sharpe ratio")
    best = np.full((len(up.values), len(across.values)), np.nan)
    np.fmax.at(best, (up.places, across.places), verdict.deflated_sharpe.sharpe * scale)
    is_shared = len(set(zip(up.places, across.places, strict=True))) < len(up.places)
    ax = _axes(ax, f"{'The best' if is_shared else 'The'} {ratio} by parameter", "", "")
    image = ax.imshow(best, "viridis", origin="lower", aspect="auto", interpolation="nearest")
    for axis, parameter in ((ax.xaxis, across), (ax.yaxis, up)):
        ticks = range(0, len(parameter.values), -(-len(parameter.values) // _MOST_TICKS))
        axis.set_ticks(ticks, [shortened(label(parameter.values[at]), 12) for at in ticks], parse_math=False)
        axis.set_label_text(shortened(label(parameter.title)), parse_math=False)
    xs, ys = np.unique(np.column_stack([across.places, up.places])[verdict.clears], axis=0).T
    ax.scatter(xs, ys, s=min(24, 6000 / max(best.shape) ** 2 + 3), c="white", edgecolors="black", linewidths=0.5)
    ax.figure.colorbar(image, ax=ax, label=f"{units.capitalize()} {ratio}")
    return ax


def equity_curves(result: Verdict, ax: Axes | None = None) -> Axes:
    """The running sum of each candidate's excess return, for up to 150 of them, with the strongest picked out.

    Returns are summed and not compounded, since they may be in per cent or in money. After a holdout it shows the
    whole sweep, and marks the split.

    Examples:
        >>> import flukecheck as fc, numpy as np
        >>> returns = np.random.default_rng(0).normal(0, 0.01, (1260, 50))
        >>> fc.plot.equity_curves(fc.gate(returns)).figure.savefig("equity_curves.png")
    """
    verdict = _verdict(result)
    column, name = _picked(verdict, None)
    holdout, searched_rows, trials = verdict.search.holdout, 0, verdict.ranking
    if holdout is not None:
        column, searched_rows, trials = holdout.columns[column], holdout.searched_rows, np.arange(holdout.trials)
    others = trials[trials != column]
    shown, last_searched = others[_evenly(len(others), _MOST_CURVES)], max(searched_rows - 1, 0)
    rows = np.union1d(_evenly(searched_rows + verdict.observations, _MOST_POINTS), last_searched)
    dates, totals = excess_totals(verdict, [column, *shown], rows)
    measure = "net return" if verdict.factors else "return" if verdict.measured_against == "zero" else "excess return"
    ax = _axes(ax, "Equity curves", "Period" if dates is None else "", f"Running sum of {measure}s")
    times = rows if dates is None else date2num(dates)
    if len(shown):
        text = f"{len(shown)} of the other {len(others):,}" if len(shown) < len(others) else "The others"
        curves = [np.column_stack([times, total]) for total in totals[1:]]
        ax.add_collection(LineCollection(curves, colors=_MANY, linewidths=0.5, alpha=0.7, label=text, rasterized=True))
    ax.plot(times, totals[0], color=_PICKED, label=name)
    if holdout is not None:
        ax.axvline(times[np.searchsorted(rows, last_searched)], color=_LIMIT, linestyle="--", label="End of the search")
    ax.axhline(0, color=_INK, linewidth=0.6)
    if dates is not None:
        ax.xaxis.set_major_locator(locator := AutoDateLocator(minticks=3, maxticks=7))
        ax.xaxis.set_major_formatter(ConciseDateFormatter(locator))
    return _legend(ax)
