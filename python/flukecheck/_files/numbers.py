"""Numbers as people write them: 2.5%, 0,025, (1,234.50), NA."""

import polars as pl

from .._base.errors import ErrorCode, EvidenceError
from .._base.names import label
from .._tables.source_table import LEAVE_OUT
from .cells import CURRENCY, MISSING
from .grid import Grid


def _spelling(mark: str, grouping: str) -> str:
    whole = rf"[1-9]\d{{0,2}}([{grouping}'’ ]\d{{3}})+|\d+"
    return rf"(?i)^[-+]?(({whole})([{mark}]\d*)?|[{mark}]\d+|inf(inity)?)(e[-+]?\d{{1,3}})?$"


_SPELLINGS = {".": _spelling(".", ","), ",": _spelling(",", ".")}


def parse_numbers(
    columns: pl.DataFrame,
    comma_is_likely: bool,
    grid: Grid,
) -> pl.DataFrame:
    """Columns of text as doubles, under one decimal mark. Those that are not wanted are left empty."""
    height, decimal, unwanted = columns.height, grid.reading.decimal, grid.unwanted
    each = zip(grid.number_columns, columns.get_columns(), strict=True)
    written = pl.concat([cells.clear(height) if at in unwanted else cells for at, cells in each]).str.strip_chars(
        ' \t"'
    )

    def refusal(code: ErrorCode, wrong: pl.Series, problem: str) -> EvidenceError:
        cells = wrong.arg_true()
        cell = int(cells[int((cells % height).arg_min() or 0)])
        return grid.fault(code, f"'{label(written[cell])}' {problem}", *divmod(cell, height))

    cells = written.str.normalize("NFKC").str.strip_chars()
    cells = cells.set(cells.str.to_lowercase().is_in(list(MISSING)).fill_null(False), None)
    per_cent = cells.str.contains("%", literal=True)
    cells = cells.str.replace_all("[−–]", "-").str.replace_all(rf"\s*[%{CURRENCY}]\s*", "")
    cells = cells.str.replace(r"^\((.*)\)$|^(.+)-$", "-${1}${2}")

    misfits = {mark: ~cells.str.contains(spelling) for mark, spelling in _SPELLINGS.items()}
    mark = decimal or min(misfits, key=lambda mark: misfits[mark].sum())
    if misfits[mark].any():
        problem = f"is not a number with '{mark}' as its decimal mark. Correct it, or {LEAVE_OUT}."
        raise refusal(ErrorCode.NOT_NUMERIC, misfits[mark], problem)
    if decimal is None and not misfits[","].any() and mark == ".":
        doubtful = cells.str.contains("[.,]" if comma_is_likely else ",")
        if doubtful.any():
            problem = "has either a decimal mark or a thousands mark. State the decimal mark with decimal= (--decimal)."
            raise refusal(ErrorCode.AMBIGUOUS_NUMBERS, doubtful, problem)
    cells = cells.str.replace_all("[,'’ ]" if mark == "." else "[.'’ ]", "").str.replace(",", ".", literal=True)
    if per_cent.any():
        # Moving the decimal point in the text gives the nearest double, and dividing by 100 does not.
        exponent = cells.str.extract(r"[eE]([-+]?\d{1,3})$").cast(pl.Int64).fill_null(0) - 2
        cells = (cells.str.replace(r"[eE].*", "") + "e" + exponent.cast(pl.String)).zip_with(per_cent, cells)
    numbers = cells.cast(pl.Float64)
    if per_cent.any():
        signed = pl.concat(
            [pl.repeat(per_cent.slice(at, height).any(), height, eager=True) for at in range(0, len(cells), height)]
        )
        unsigned = signed & ~per_cent & (numbers != 0)
        if unsigned.any():
            raise refusal(
                ErrorCode.AMBIGUOUS_NUMBERS, unsigned, "lacks the % sign that others have. Write them all one way."
            )
    return pl.DataFrame({name: numbers.slice(at * height, height) for at, name in enumerate(columns.columns)})
