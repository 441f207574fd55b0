"""Some rows or columns of a panel, for a holdout, a picture or a custom metric."""

from collections.abc import Sequence

from .._base.arrays import Floats
from .._core import Evidence
from .checks import later_part
from .panel import Panel, evidence_of
from .window import rows_searched


def earlier_evidence(panel: Panel, rows: int, threads: int | None) -> Evidence:
    """Of the first rows alone, to which any exposures are fitted afresh. It may be that no candidate varies there."""
    baselines = panel._contents.baselines.part(slice(rows), slice(None))
    scan = baselines.scan(panel.values[:rows], panel.ragged, threads)
    return Evidence(scan, panel.candidates, None, panel.strict, threads)


def net_returns(panel: Panel, evidence: Evidence, columns: Sequence[int]) -> Floats:
    """Periods by ascending `columns`, as the statistics see them."""
    return evidence.net_returns(columns).reshape(len(columns), len(panel.values)).T


def rows_until(panel: Panel, until: str | int) -> int:
    return rows_searched(panel._contents.table, until)


def part_of(panel: Panel, first_row: int, columns: list[int], threads: int | None) -> tuple[Panel, Evidence]:
    """The panel of some columns from a row on, which holds its own copy of them."""
    part = Panel.__new__(Panel)
    part._scan = part._fill(*later_part(panel._contents, first_row, columns, panel._options, threads), panel._options)
    part._holds_equity = panel._holds_equity
    return evidence_of(part, threads)
