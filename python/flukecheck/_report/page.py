"""The report's sections, in the order in which a committee needs them."""

from dataclasses import asdict
from importlib.resources import files

from .._results.verdict import Criterion, GateResult
from .._text import verdict as words
from .._text.diagnostics import measured, sharpe_units
from .._text.layout import beside, number
from .markup import Markup, bullets, table, tag
from .pictures import figures

_CANDIDATES_SHOWN = 20
_HEAD = Markup(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    '<meta http-equiv="Content-Security-Policy" '
    "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">"
    '<link rel="icon" href="data:,">'
)
_NOT_PROVEN = (
    "That the backtest is right. Look-ahead, survivorship, and missing costs or market impact all look like skill.",
    "That every trial was counted. Trials that were neither in the data nor declared make luck look like skill.",
    "That there is no rare disaster. A strategy that sells insurance looks skilled until a crash is in the sample.",
    "That the edge will last, or is as large as it was. The winner's past result overstates its future one.",
    "That this pass is not one of the false ones. Some sweeps with no skill pass, and submitting many finds them.",
)


def report_page(result: GateResult) -> str:
    word = "Pass" if result.passed else "Fail"
    style = Markup(files(__package__).joinpath("style.css").read_text(encoding="utf-8"))
    header = tag(
        "header",
        tag("p", "Is the best backtest of this sweep more than luck?", kind="question"),
        tag("h1", tag("span", word, kind="word"), f": {words.finding(result)}"),
        tag("p", _meaning(result)),
        tag("p", measured(result)),
        kind=word.lower(),
    )
    sections = {
        "Why": _reasons(result),
        "Pictures": _pictures(result),
        "Candidates": _candidates(result),
        "Adjustments to the data": [bullets(result.notes) if result.notes else tag("p", "None was needed.")],
        "Policy and evidence": _policy_and_evidence(result),
        "What a pass does not prove": [bullets(_NOT_PROVEN)],
    }
    body = tag("main", header, *(tag("section", tag("h2", title), *parts) for title, parts in sections.items()))
    head = tag("head", _HEAD, tag("title", f"{word}: flukecheck report"), tag("style", style))
    return f"<!DOCTYPE html>\n{tag('html', head, tag('body', body), lang='en')}\n"


def _meaning(result: GateResult) -> str:
    if result.passed:
        return "Luck is an unlikely explanation, even allowing for every trial. That is all that a pass shows."
    return "The evidence does not meet the policy. There may be skill, but this sweep has not shown it."


def _in_plain_words(criterion: Criterion) -> str:
    if criterion.value is None:
        return "It traded too seldom to be tested."
    share = "over 99.9%" if criterion.value > 0.999 else f"{beside(100 * criterion.value, 100 * criterion.limit)}%"
    return {
        "min_dsr": f"There is {share} confidence that its Sharpe ratio is above the best expected by luck.",
        "max_familywise_p": f"With no skill at all, {share} of sweeps like this would show a result as strong.",
        "min_active_periods": f"It took a position of its own in {number(criterion.value)} periods.",
        "max_pbo": f"The winner on half of the history fell in the bottom half on the rest {share} of the time.",
    }[criterion.name]


def _reasons(result: GateResult) -> list[Markup]:
    items = [
        tag(
            "li",
            tag("span", outcome.capitalize(), kind="outcome"),
            tag(
                "div",
                tag("b", f"{title[0].upper()}{title[1:]}: {value}"),
                f" (must be {limit}). {_in_plain_words(criterion)}",
            ),
            kind="pass" if criterion.passed else "fail",
        )
        for criterion, (title, value, limit, outcome) in zip(result.criteria, words.criteria_rows(result), strict=True)
    ]
    sentences = [words.what_it_would_take(result), words.trials(result), *words.overfitting(result)]
    paragraphs = [tag("p", sentence) for sentence in sentences if sentence]
    return [tag("p", f"{words.criteria_heading(result)}:"), tag("ul", *items, kind="criteria"), *paragraphs]


def _pictures(result: GateResult) -> list[Markup]:
    lacking = [tag("p", "This result was kept without its data, so the pictures that need it are left out.")]
    return [tag("div", *figures(result), kind="pictures"), *(lacking if result._panel is None else [])]


def _candidates(result: GateResult) -> list[Markup]:
    header, *rows = words.strongest_rows(result, _CANDIDATES_SHOWN)
    total = len(result.candidates)
    meanings = {
        "by Lo": "the annual Sharpe ratio, allowing for serial correlation.",
        "lag-1 corr": "the correlation of each return with the last.",
        "error": "the standard error used: plain (iid), allowing for serial correlation (hac), or from paths.",
        "lower bound": f"the least {sharpe_units(result)[0]} Sharpe ratio that the evidence supports, after selection.",
        "MinTRL": "the periods that it needs to show a positive Sharpe ratio, had it been the only trial.",
    }
    key = " ".join(
        f"{title[0].upper()}{title[1:]}: {meaning}" for title, meaning in meanings.items() if title in header
    )
    shown = [
        tag(
            "p",
            f"The strongest {min(len(result.ranking), _CANDIDATES_SHOWN)} of {total:,}. The record holds them all.",
        )
    ]
    return [*(shown if len(rows) < total else []), table(header, rows, "numbers"), tag("p", key, kind="key")]


def _policy_and_evidence(result: GateResult) -> list[Markup]:
    settings = asdict(result.policy) | {"unseen_trials": result.unseen_trials}
    if result.policy.block_length is None and result.familywise_test is not None:
        settings["block_length"] = f"{result.familywise_test.block_length}, chosen from the returns"
    defaults = {"strict": False, "equity": False, "check_levels": True}
    settings |= {name: it for name, it in result.panel_options.items() if it is not defaults.get(name)}
    if result.path_sharpes:
        settings["path_sharpes"] = f"given for {len(result.path_sharpes):,}"
    rows = [[name, "off" if value is None else str(value)] for name, value in settings.items()]
    return [
        table([], rows, "settings"),
        tag("p", f"Computed by flukecheck {result.package_version}. The BLAKE3 digest of the evidence is:"),
        tag("p", tag("code", result.evidence.digest)),
        tag(
            "p",
            "The digest identifies the data. It is not a signature, and does not show who ran the check or when.",
            kind="key",
        ),
    ]
