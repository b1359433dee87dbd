"""Names, positions and errors in a table as people type it. docs/log.md gives the spellings."""

import re
import warnings
from collections.abc import Mapping
from contextlib import suppress
from functools import partial

import pandas as pd

from frbwatch.errors import UnreadableError
from frbwatch.io.cells import Cells, parse_number

_PER_DEGREE = {"deg": 1, "arcmin": 60, "arcsec": 3600, "mas": 3_600_000}
_UNIT_WORDS = {"″": "arcsec", "”": "arcsec", '"': "arcsec", "''": "arcsec", "'": "arcmin", "°": "deg"}
_UNIT_WORDS |= {"\N{PRIME}": "arcmin", "degree": "deg", "arcsecond": "arcsec", "arcminute": "arcmin"}
_UNIT = f"(?:(?P<unit>{'|'.join(_PER_DEGREE)})s?)?"
ERROR = "(?:err|error|unc|uncertainty)"
# A header is compared by its letters and digits alone.
HEADERS = {
    "name": "(?:frb|tns|source)?name|frb|source",
    "ra": "(?:ra|rightascension)(?:j2000)?(?:degs?|hms)?",
    "ra_hours": "(?:ra|rightascension)(?:j2000)?(?:h|hr|hours?|hourangle)",
    "dec": "(?:dec?|decl|declination)(?:j2000)?(?:degs?|dms)?",
    "error": f"(?:pos|position)?{ERROR}{_UNIT}",
    "ra_error": f"ra{ERROR}{_UNIT}",
    "dec_error": f"dec{ERROR}{_UNIT}",
    "dm": "dm(?:pccm3|cm3pc)?",
}
ERROR_COLUMNS = "error_arcsec, error_arcmin or error_deg"


def _in_words(text: str) -> str:
    for mark, word in _UNIT_WORDS.items():
        text = text.replace(mark, word)
    return text


def _field(header: str, unit: str, patterns: Mapping[str, str]) -> str | None:
    """Our name for a column, which for an error ends in its unit if that is stated."""
    name, unit = (re.sub("[^a-z0-9]", "", _in_words(each.lower())) for each in (header, unit))
    key = name if name.endswith(unit) else name + unit
    for field, pattern in patterns.items():
        if found := re.fullmatch(pattern, name if field in ("dm", "unread") else key):
            return "_".join(filter(None, [field, found.groupdict().get("unit")]))
    return None


def fields(table: pd.DataFrame, patterns: Mapping[str, str]) -> dict[str, str | None]:
    units = table.attrs.get("units", {})
    return {header: _field(header, units.get(header, ""), patterns) for header in table.columns}


def renamed(table: pd.DataFrame, patterns: Mapping[str, str]) -> pd.DataFrame:
    return table.rename(columns={header: field for header, field in fields(table, patterns).items() if field})


def position(cells: Cells) -> dict[str, pd.Series | float]:
    if not any(column in cells for column in ("ra", "ra_hours", "dec")):
        return dict.fromkeys(["ra_deg", "dec_deg", "ra_err_deg", "dec_err_deg"], float("nan"))
    in_hours = "ra" not in cells and "ra_hours" in cells
    return {
        "ra_deg": cells.number("ra_hours" if in_hours else "ra", partial(_parse_ra, in_hours)),
        "dec_deg": cells.number("dec", _parse_dec),
        "ra_err_deg": _errors(cells, "ra_error"),
        "dec_err_deg": _errors(cells, "dec_error"),
    }


def _errors(cells: Cells, of_axis: str) -> pd.Series | float:
    for field in (of_axis, "error"):
        for unit in (*_PER_DEGREE, None):
            if (column := f"{field}_{unit}" if unit else field) in cells:
                return cells.number(column, partial(_parse_error, unit))
    if not any(f"{axis}_error{unit}" in cells for axis in ("ra", "dec") for unit in ("", *_PER_DEGREE)):
        return float("nan")
    raise UnreadableError(f"it gives the error in one axis only; add {of_axis}_arcsec, or give one for both")


def _parse_error(unit_of_column: str | None, cell: str) -> float:
    parts = re.fullmatch(rf"±?\s*(?P<number>.*?)\s*{_UNIT}", _in_words(cell.lower()), re.DOTALL)
    assert parts
    size, unit = parse_number(parts["number"]), parts["unit"] or unit_of_column
    if not unit:
        raise ValueError(f"has no unit; name the column {ERROR_COLUMNS}")
    if size <= 0:
        raise ValueError("is not above 0")
    return round(size / _PER_DEGREE[unit], 12)


def _parse_ra(in_hours: bool, cell: str) -> float:
    is_sexagesimal = re.search(r"[0-9][:\s]+[0-9]", cell)
    degrees = _degrees(cell, "hourangle" if in_hours or is_sexagesimal else "deg")
    if not 0 <= degrees <= 360:
        raise ValueError("is not between 0 and 360 degrees, or 0 and 24 hours")
    return degrees


def _parse_dec(cell: str) -> float:
    if abs(degrees := _degrees(cell, "deg")) > 90:
        raise ValueError("is not between -90 and 90 degrees")
    return degrees


def _degrees(cell: str, unit: str) -> float:
    """`unit` is for a cell that states none."""
    with suppress(ValueError):
        return round(parse_number(cell) * (15 if unit == "hourangle" else 1), 10)
    from astropy.coordinates import Angle

    try:
        with warnings.catch_warnings(action="ignore"):  # of seconds that were rounded up to 60
            angle = Angle(re.sub("[−–]", "-", cell).replace("''", '"'), unit)
    except (ValueError, TypeError) as error:
        example = "hours such as 05:08:03.5" if unit == "hourangle" else "an angle such as 26.06 or +26:03:38"
        raise ValueError(f"is not {example}") from error
    return round(float(angle.deg), 10)
