"""`Panel`: returns that have been checked."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Unpack

from .._base.arguments import as_optional_count, invalid
from .._base.arrays import Flags, Floats, Integers, read_only
from .._base.errors import ErrorCode, EvidenceError
from .._base.exports import public
from .._base.names import counted, label, listing
from .._core import Evidence, Scan
from .._files.folders import Files, files_in, names_many
from .._files.reading import Reading
from .._tables.join import joined_table
from .._tables.selection import Names
from .._tables.source_table import SourceTable
from .._tables.times import Stamps
from .._tables.wide_table import WideTable
from .checks import PanelContents, check
from .intake import taken_in
from .options import SERIES_OPTIONS, Bound, Options, PanelOptions, checked_options

_DEFAULTS = Options()


@public
class Panel:
    """The returns of every candidate that was tried, checked and ready to be judged.

    Adjustments that have one right answer are made and listed in `notes`. Anything else is refused, and no
    number is ever filled in. A float64 array is not copied, so leave it unchanged while the panel is in use.

    Args:
        returns: A row for each period and a column for each candidate: an array or nested lists, a pandas or
            polars frame or series, an Arrow table, or a dict of series. Fractions, per cent or money.
        risk_free: The risk-free return per period (not per year), as a number or a series, in the same units.
        annual_risk_free: In place of that, a yearly rate, which is accrued over the time between the rows.
        benchmark: A series of returns to measure against, or a table with a column for each candidate. The gate then
            also asks for alpha. A series is compounded over each period where both sides have dates, and otherwise
            taken row for row.
        factors: In place of that, one or more series of excess returns. Every statistic is then of the return net of
            its fitted exposures to them. A column named RF is taken for the risk-free return.
        risk_free_column: The column that holds the rate, in the table given for it or else among the returns.
        benchmark_column: The same for the benchmark.
        columns: The only columns that are candidates, as a name or a list of names.
        exclude: Columns that are not candidates. They do not count as trials.
        start: The first period to keep: a date, or a row number from 0 where there are no dates.
        end: The last period to keep, in the same form.
        periods_per_year: For annual figures and rates. Inferred from the dates when not given.
        ragged: Judge each candidate from its first value to its last, in place of on the rows that all have.
        strict: Refuse ragged starts and empty or constant candidates, instead of adjusting for them.
        check_levels: Refuse columns that look like prices, equity, cumulative returns, counters or dates, and have
            the gate refuse a winner that is not a strategy's own returns.

    Raises:
        EvidenceError: The returns cannot support a verdict. The message gives the place and the remedy.

    Examples:
        >>> import flukecheck as fc, numpy as np
        >>> returns = np.random.default_rng(0).normal(0, 0.01, (1260, 50))
        >>> panel = fc.Panel(returns, annual_risk_free=0.02, periods_per_year=252, exclude=[0, 1])
        >>> len(panel.candidates), panel.measured_against
        (48, 'risk_free')
    """

    __slots__ = (
        "_contents",
        "_evaluated",
        "_fingerprint",
        "_fit",
        "_holds_equity",
        "_is_order_known",
        "_lives",
        "_options",
        "_scan",
    )

    def __init__(
        self,
        returns: Any,
        *,
        risk_free: Any = None,
        annual_risk_free: Any = None,
        benchmark: Any = None,
        factors: Any = None,
        risk_free_column: Hashable | None = None,
        benchmark_column: Hashable | None = None,
        columns: Names | None = None,
        exclude: Names | None = None,
        start: Bound = None,
        end: Bound = None,
        periods_per_year: float | None = None,
        ragged: bool = False,
        strict: bool = False,
        check_levels: bool = True,
    ) -> None:
        options = checked_options(
            risk_free=risk_free,
            annual_risk_free=annual_risk_free,
            benchmark=benchmark,
            factors=factors,
            risk_free_column=risk_free_column,
            benchmark_column=benchmark_column,
            columns=columns,
            exclude=exclude,
            start=start,
            end=end,
            periods_per_year=periods_per_year,
            ragged=ragged,
            strict=strict,
            check_levels=check_levels,
        )
        table, options = taken_in(_unchecked(returns), options)
        self._fill(*check(table, options, None), options)

    def _fill(self, contents: PanelContents, scan: Scan, options: Options) -> Scan:
        self._contents, self._holds_equity = contents, options.is_from_equity
        self._evaluated, self._fingerprint = scan.net.evaluated, scan.excess.fingerprint()
        self._is_order_known = True
        self._lives = scan.raw.periods if options.ragged else None
        # The scan is kept only where nobody else can change the returns.
        self._scan: Scan | None = None
        # A fit costs more than the scan that shows it still to hold.
        self._fit = scan if contents.baselines.factor_names else None
        self._options = options.without_series() if contents.baselines.series else options
        return scan

    def __getstate__(self) -> tuple[None, dict[str, Any]]:
        return None, {name: getattr(self, name) for name in self.__slots__} | {"_scan": None, "_fit": None}

    @staticmethod
    def from_equity(equity: Any, **options: Unpack[PanelOptions]) -> Panel:
        """A panel of the simple returns of equity curves or prices, laid out and with options as for `Panel`.

        Of price bars, only the adjusted close or the close is read. A benchmark may be given as prices too.

        Examples:
            >>> import flukecheck as fc
            >>> fc.Panel.from_equity({"rule": [100.0, 102.0, 99.5, 101.5, 103.0]}).values[:, 0].round(3).tolist()
            [0.02, -0.025, 0.02, 0.015]
        """
        return panel_from(*taken_in(_unchecked(equity), checked_options(equity=True, **options)))

    @staticmethod
    def from_long(
        rows: Any,
        *,
        date: Hashable | None = None,
        candidate: Hashable | list[Hashable] | None = None,
        value: Hashable | None = None,
        equity: bool = False,
        **options: Unpack[PanelOptions],
    ) -> Panel:
        """A panel from a table with one row for each date and candidate, with options as for `Panel`.

        Args:
            rows: The table. Its columns need naming only where their contents leave a doubt.
            date: The column of dates, or of period numbers.
            candidate: The column that names the candidate, or a list of columns that do so together.
            value: The column of returns.
            equity: Whether the values are equity or prices.

        Examples:
            >>> import flukecheck as fc
            >>> days = ["2024-01-02", "2024-01-03", "2024-01-04", "2024-01-05"]
            >>> gains = [0.01, -0.02, 0.004, 0.007, 0.002, 0.004, -0.003, 0.001]
            >>> fc.Panel.from_long({"date": days * 2, "rule": ["fast"] * 4 + ["slow"] * 4, "return": gains}).candidates
            ('fast', 'slow')
        """
        named = {"date_column": date, "candidate_column": candidate, "value_column": value}
        reading = {option: name for option, name in named.items() if name is not None}
        checked = checked_options(equity=equity, **options)._replace(reading=reading)
        return panel_from(*taken_in(rows, checked, is_long_table=True))

    @staticmethod
    def from_trades(
        trades: Any,
        prices: Any = None,
        *,
        capital: float | None = None,
        point_value: float | None = None,
        **options: Unpack[PanelOptions],
    ) -> Panel:
        """A panel of lists of trades, marked to market at each close, with options as for `Panel`.

        Args:
            trades: One list, a dict of them by name, or files as for `read_panel`. A list has a row for each trade, as
                backtesting.py writes it, or for each entry and exit, as TradingView does.
            prices: The closes or bars that were traded, as a table or a file. Several assets are named by symbol.
            capital: The equity at the start. Without it, the returns are each period's profit in money.
            point_value: What one unit of size gains when the price rises by 1, if that is not 1.

        Examples:
            >>> import flukecheck as fc
            >>> days = ["2024-01-02", "2024-01-03", "2024-01-04", "2024-01-05", "2024-01-08"]
            >>> import polars as pl
            >>> prices = pl.DataFrame({"Date": days, "Close": [100.0, 101, 99, 103, 102]})
            >>> trade = {"EntryTime": days[0], "ExitTime": days[3], "EntryPrice": 100.0, "ExitPrice": 103.0, "Size": 10}
            >>> fc.Panel.from_trades(pl.DataFrame([trade]), prices).values[:, 0].tolist()
            [10.0, -20.0, 40.0, 0.0]
        """
        source = files_in(trades, [prices]) if names_many(trades) else trades
        return panel_of_trades(
            source, checked_options(**options), Reading(), None, prices=prices, capital=capital, point_value=point_value
        )

    @staticmethod
    def join(sweeps: Mapping[Any, Any] | Sequence[Any], **options: Unpack[PanelOptions]) -> Panel:
        """One panel from several sweeps over the same dates, so that all of a project's trials are judged together.

        Each sweep is a `Panel` or anything that `Panel` accepts. From a mapping, candidate `c` of sweep `s` is
        named `(s, c)`. From a sequence, candidates keep their names, or gain the sweep's position if any clash.
        Give `risk_free` or `benchmark` here, for all the sweeps at once.

        Examples:
            >>> import flukecheck as fc, numpy as np
            >>> returns = np.random.default_rng(0).normal(0, 0.01, (1260, 50))
            >>> fc.Panel.join({"trend": returns[:, :2], "carry": returns[:, 2:3]}).candidates
            (('trend', 0), ('trend', 1), ('carry', 0))
        """
        if not isinstance(sweeps, Mapping | list | tuple):
            raise invalid("sweeps", type(sweeps).__name__, "a dict or a list of sweeps")
        members = dict(sweeps) if isinstance(sweeps, Mapping) else dict(enumerate(sweeps))
        checked = checked_options(**options)
        tables: dict[Hashable, WideTable] = {}
        baselines = (*SERIES_OPTIONS, "risk_free_column", "benchmark_column")
        has_baseline = any(getattr(checked, name) is not None for name in baselines)
        for key, sweep in members.items():
            if not isinstance(sweep, Panel):
                tables[key] = taken_in(sweep, _DEFAULTS)[0]
                continue
            if (own := next(reversed(sweep._contents.baselines.series), None)) and not has_baseline:
                message = f"Sweep {label(key)} has its own {own}. Give that option to Panel.join or compare, for all."
                raise EvidenceError(ErrorCode.INVALID_PARAMETER, message)
            tables[key] = evidence_of(sweep)[0]._contents.table
        joined = joined_table(tables, prefixed=isinstance(sweeps, Mapping))
        frame = SourceTable.dated(joined.values, joined.names, joined.times)._replace(notes=joined.notes)
        panel = panel_from(*taken_in(frame, checked))
        panel._is_order_known = all(it._is_order_known for it in members.values() if isinstance(it, Panel))
        panel._holds_equity = any(isinstance(it, Panel) and it._holds_equity for it in members.values())
        return panel

    @property
    def values(self) -> Floats:
        """The returns, periods by candidates, with nothing subtracted. Left-out candidates keep their columns."""
        return read_only(self._contents.table.values)

    @property
    def candidates(self) -> tuple[Hashable, ...]:
        """The name of each column. An array's columns are named 0, 1, 2 and so on."""
        return self._contents.table.names

    @property
    def excluded(self) -> tuple[Hashable, ...]:
        """The columns that `columns` or `exclude` left out. They are not counted as trials."""
        return self._contents.table.excluded

    @property
    def dates(self) -> Stamps | None:
        """The date of each row. Intraday times that came with a time zone are in UTC, and all others are local."""
        times = self._contents.table.times
        return None if times is None else read_only(times.dates)

    @property
    def evaluated(self) -> Flags:
        """For each candidate, False if it is empty or constant. It then counts as a trial and no more."""
        return read_only(self._evaluated)

    @property
    def measured_against(self) -> str:
        """One of "zero", "risk_free" and "benchmark"."""
        return self._contents.baselines.measured_against

    @property
    def baseline(self) -> Floats | None:
        """What the statistics subtract from each row, or from each cell, before any exposures. None is nothing."""
        baseline = self._contents.baselines.subtracted
        return None if baseline is None else read_only(baseline)

    @property
    def risk_free(self) -> float | Floats | None:
        """The risk-free return: the number given, or the series' value for each row."""
        rate, series = self._options.rate, self._contents.baselines.series.get("risk_free")
        return rate if rate is not None or series is None else read_only(series)

    @property
    def annual_risk_free(self) -> float | None:
        """The average yearly rate that is taken off, in the units of the returns, if the frequency is known."""
        return self._contents.baselines.annual_risk_free

    @property
    def benchmark(self) -> Floats | None:
        """The benchmark's return for each row, with a column for each candidate if theirs differ."""
        benchmark = self._contents.baselines.series.get("benchmark")
        return None if benchmark is None else read_only(benchmark)

    @property
    def factors(self) -> Floats | None:
        """The factors' returns, periods by factors."""
        factors = self._contents.baselines.series.get("factors")
        return None if factors is None else read_only(factors)

    @property
    def factor_names(self) -> tuple[Hashable, ...]:
        """The name of each factor."""
        return self._contents.baselines.factor_names

    @property
    def ragged(self) -> bool:
        """Whether each candidate is judged over its own dates."""
        return self._options.ragged

    @property
    def lives(self) -> Integers | None:
        """With `ragged`, each candidate's own number of periods."""
        return None if self._lives is None else read_only(self._lives)

    @property
    def periods_per_year(self) -> float | None:
        """As given, or as inferred from the dates."""
        return self._contents.periods_per_year

    @property
    def strict(self) -> bool:
        """Whether adjustments are refused."""
        return self._options.strict

    @property
    def notes(self) -> tuple[str, ...]:
        """A sentence for each adjustment that was made."""
        return self._contents.notes

    @property
    def options(self) -> dict[str, Any]:
        """The scalar options that made this panel, as JSON can hold them."""
        return self._options.recorded()

    def __repr__(self) -> str:
        table = self._contents.table
        span = "" if table.times is None else f", {table.place(0)} to {table.place(-1)}"
        size = f"{counted(len(table.values), 'period')} × {counted(len(table.names), 'candidate')}"
        lines = [f"Panel of {size}{span}, measured against {self.measured_against}", listing(table.names), *self.notes]
        return "\n  ".join(lines)


def panel_from(
    table: WideTable,
    options: Options,
    threads: int | None = None,
    may_change: bool = False,
    is_order_known: bool = True,
) -> Panel:
    """Unless someone else `may_change` the table's values, the panel never scans them again."""
    panel = Panel.__new__(Panel)
    scan = panel._fill(*check(table, options, threads), options)
    panel._scan, panel._is_order_known = None if may_change else scan, is_order_known
    return panel


def panel_of_trades(source: Any, options: Options, reading: Reading, threads: int | None, **marking: Any) -> Panel:
    from .trades import marked_to_market

    marking.pop("trades", None)
    table, options = marked_to_market(source, options, reading, **marking)
    return panel_from(table, options, threads, is_order_known=not isinstance(source, Files))


def evidence_of(returns: Any, threads: int | None = None) -> tuple[Panel, Evidence]:
    """The panel, and its returns as the core's statistics take them."""
    threads = as_optional_count("threads", threads)
    if not isinstance(returns, Panel):
        panel = Panel.__new__(Panel)
        scan = panel._fill(*check(taken_in(returns, _DEFAULTS)[0], _DEFAULTS, threads), _DEFAULTS)
    else:
        panel = returns
        baselines = panel._contents.baselines
        scan = panel._scan or (baselines if panel._fit is None else baselines.unfitted()).scan(
            panel.values, panel.ragged, threads
        )
        if scan.excess.fingerprint() != panel._fingerprint:
            raise EvidenceError(
                ErrorCode.CHANGED_DATA,
                "The returns were changed after this Panel checked them. Make a new Panel, or give it a copy of "
                "the array.",
            )
    return panel, Evidence(panel._fit or scan, panel.candidates, panel.periods_per_year, panel.strict, threads)


def _unchecked(returns: Any) -> Any:
    if isinstance(returns, Panel):
        raise EvidenceError(
            ErrorCode.INVALID_PARAMETER, "This is already a Panel. Use it as it is, or make one from the returns."
        )
    return returns
