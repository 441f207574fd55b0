"""Fills the report's template."""

from dataclasses import asdict

from .._base.names import printable
from .._panel.options import Options
from .._verdict import outlook_wording, wording
from .._verdict.advice import next_steps
from .._verdict.verdict import Verdict
from .performance import performance_rows
from .pictures import figures

try:
    from jinja2 import Environment, PackageLoader, StrictUndefined
except ImportError as error:
    raise ImportError('The report needs Jinja2: pip install jinja2, or the "plot" extra.') from error

_CANDIDATES_SHOWN = 20
# Every value is escaped, so that users' names stay text.
_TEMPLATES = Environment(
    loader=PackageLoader("flukecheck", "_report"),
    autoescape=True,
    finalize=lambda value: printable(value) if type(value) is str else value,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)


def report_page(result: Verdict) -> str:
    return _TEMPLATES.get_template("page.html").render(
        result=result,
        wording=wording,
        outlook=outlook_wording,
        basis=wording.basis(result),
        next_steps=next_steps(result),
        performance=performance_rows(result),
        figures=figures(result),
        most_shown=_CANDIDATES_SHOWN,
        settings=_settings(result),
    )


def _settings(result: Verdict) -> dict[str, object]:
    settings = asdict(result.policy) | {
        "unseen_trials": result.unseen_trials,
        "search": result.search.declared or "not declared",
    }
    if result.policy.block_length is None and result.familywise_test is not None:
        settings["block_length"] = f"{result.familywise_test.block_length}, chosen from the returns"
    if result.search.holdout is not None:
        settings["searched_until"] = result.search.holdout.searched_until
    if result.search.reruns is not None:
        settings["reruns"] = result.search.reruns.requested
    defaults = Options().recorded()
    settings |= {name: it for name, it in result.panel_options.items() if it is not defaults.get(name)}
    if result.path_sharpes:
        settings["path_sharpes"] = f"given for {len(result.path_sharpes):,}"
    return settings
