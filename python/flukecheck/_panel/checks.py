"""The order in which a table is adjusted and checked."""

from typing import NamedTuple

import numpy as np

from .._core import Survey
from .._errors import EvidenceError
from .baseline import aligned, check_units
from .equity import returns_from_equity
from .left_out import duplicate_notes, left_out_notes, without_rounding_noise
from .levels import refuse_levels, refuse_small_prices
from .missing import complete_rows
from .options import Options
from .table import Floats, Table, check_rows
from .times import periods_per_year
from .window import in_time_order, in_window


class Checked(NamedTuple):
    """What the checks leave. The table's own notes are about rows, and `notes` adds the others."""

    table: Table
    notes: tuple[str, ...]
    periods_per_year: float | None
    against: str = "zero"
    baseline: Floats | None = None
    risk_free: float | Floats | None = None
    benchmark: Floats | None = None


def check(table: Table, options: Options, threads: int | None) -> tuple[Checked, Survey]:
    """The table as the statistics may use it, and the survey of it less its baseline."""
    input_rows = len(table.values)
    if not table.names:
        raise EvidenceError("no_candidates", "There is no column of returns. Give one for each candidate.")
    table = in_time_order(table)
    if options.start is not None or options.end is not None:
        table = in_window(table, options)
    if options.equity:
        table = returns_from_equity(table, options.check_levels)
    table, survey = _surveyed(table, threads)
    unusual = bool(survey.suspects)
    if unusual:
        table, survey = _examined(table, survey, options, threads)
    frequency = options.periods_per_year
    if frequency is None and table.times is not None:
        frequency = periods_per_year(table.times)
    if unusual and options.check_levels and frequency is not None:
        refuse_small_prices(table, survey, frequency)
    checked = Checked(table, table.notes, frequency)
    if options.risk_free is not None or options.benchmark is not None:
        checked, survey = _measured(checked, survey, options, input_rows, threads)
        unusual = True
    if unusual:
        checked = checked._replace(notes=checked.notes + left_out_notes(table, survey, checked.against, options.strict))
    if groups := survey.duplicates:
        checked = checked._replace(notes=checked.notes + duplicate_notes(table, survey, groups))
    return checked, survey


def _surveyed(table: Table, threads: int | None) -> tuple[Table, Survey]:
    values = table.values
    check_rows(len(values))
    if not (values.flags.forc and values.flags.aligned) and not _is_window(values):
        table = table._replace(values=np.array(values, order="C"))
    return table, Survey(table.values, None, threads)


def _is_window(values: Floats) -> bool:
    """Whether the core can read this view of a larger array in place."""
    (inner, length), (outer, _) = sorted(zip(values.strides, values.shape, strict=True))
    return values.flags.aligned and inner == values.itemsize and outer >= inner * length


def _examined(table: Table, survey: Survey, options: Options, threads: int | None) -> tuple[Table, Survey]:
    """The closer look that some column has called for."""
    if not survey.finite.all():
        table, survey = _surveyed(complete_rows(table, options.strict), threads)
    if options.check_levels:
        refuse_levels(table, survey)
    flattened = without_rounding_noise(table.values, survey, None)
    return (table, survey) if flattened is None else _surveyed(table._replace(values=flattened), threads)


def _measured(
    checked: Checked, survey: Survey, options: Options, input_rows: int, threads: int | None
) -> tuple[Checked, Survey]:
    """Set the returns against the benchmark or, without one, the risk-free return."""
    table, notes = checked.table, checked.notes
    series: dict[str, Floats] = {}
    for name, source in (("risk_free", options.risk_free), ("benchmark", options.benchmark)):
        if source is None:
            continue
        if isinstance(source, float):
            series[name] = np.full(len(table.values), source)
        else:
            series[name], found = aligned(name, source, table, input_rows, options.equity and name == "benchmark")
            notes += found
        check_units(name, series[name], survey, checked.periods_per_year, options.check_levels)
    if len(series) == 2:
        notes += ("Returns are measured against the benchmark alone, so risk_free has no effect.",)
    against = "benchmark" if "benchmark" in series else "risk_free"
    baseline = series[against] if series[against].any() else None
    if baseline is not None:
        survey = Survey(table.values, baseline, threads)
        flattened = without_rounding_noise(table.values, survey, baseline)
        if flattened is not None:
            table, survey = table._replace(values=flattened), Survey(flattened, baseline, threads)
    risk_free = options.risk_free if isinstance(options.risk_free, float) else series.get("risk_free")
    frequency = checked.periods_per_year
    return Checked(table, notes, frequency, against, baseline, risk_free, series.get("benchmark")), survey
