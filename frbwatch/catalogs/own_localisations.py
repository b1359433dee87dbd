"""Users' own positions and hosts, in a table as they type it. docs/log.md gives the columns."""

from functools import partial

import pandas as pd

from frbwatch.catalogs.catalog import Catalog, Role
from frbwatch.errors import UnreadableError, UnrecognisedError
from frbwatch.io import typed_tables
from frbwatch.io.cells import Cells, parse_frb_name, parse_number

_HEADERS = {
    **typed_tables.HEADERS,
    "redshift": "(?:host)?(?:z|redshift)(?:host|spec)?",
    "host_probability": "(?:host)?prob(?:ability)?|phost|pox",
    "reference": "refs?|references?|citation",
    "unread": "notes?|comments?|remarks?|telescope|host(?:name|galaxy)?|"
    f"(?:dm|z|redshift){typed_tables.ERROR}|",
}


def _recognises(table: pd.DataFrame) -> bool:
    """Every column has to be known: candidate lists and our own exports have names and redshifts too."""
    fields = typed_tables.fields(table, _HEADERS)
    known = set(filter(None, fields.values()))
    is_placed = bool(known & {"ra", "ra_hours", "dec"})
    if "name" not in known or not (is_placed or "redshift" in known):
        return False
    if unknown := [header for header, field in fields.items() if not field]:
        raise UnrecognisedError(f"a table of your own localisations has no column {unknown[0][:30]!r}")
    if is_placed and not any("error" in field for field in known):
        raise UnrecognisedError(f"a table of your own localisations needs {typed_tables.ERROR_COLUMNS}")
    return True


def _read(cells: Cells) -> pd.DataFrame:
    """In the file's order, since the later row wins."""

    def optional(column: str, lowest: float, highest: float) -> pd.Series | float:
        return cells.number(column, partial(_within, lowest, highest)) if column in cells else float("nan")

    rows = pd.DataFrame({"source": cells.parsed("name", parse_frb_name, "str", required=True)})
    rows = rows.assign(
        **typed_tables.position(cells),
        dm_pc_cm3=optional("dm", 0, 50_000),
        redshift_host=optional("redshift", 0, 20),
        host_probability=optional("host_probability", 0, 1),
        reference=cells.text("reference") if "reference" in cells else pd.Series(dtype="str"),
    )
    has_ra, has_dec = rows["ra_deg"].notna(), rows["dec_deg"].notna()
    faults = {
        "has only one of RA and Dec": has_ra != has_dec,
        "has a position but no error": has_ra & (rows["ra_err_deg"].isna() | rows["dec_err_deg"].isna()),
        "has a redshift of 0; leave the cell empty if none is known": rows["redshift_host"] == 0,
        "has neither a position nor a redshift": ~has_ra & rows["redshift_host"].isna(),
    }
    for fault, is_faulty in faults.items():
        if len(faulty := rows["source"][is_faulty]):
            raise UnreadableError(f"{faulty.iloc[0]} {fault}", int(faulty.index[0]))
    return rows.drop_duplicates(keep="last")


def _within(lowest: float, highest: float, cell: str) -> float:
    value = parse_number(cell[:-1].strip()) / 100 if cell.endswith("%") else parse_number(cell)
    if not lowest <= value <= highest:
        raise ValueError(f"is not between {lowest:g} and {highest:g}")
    return value


CATALOGS = (
    Catalog(
        key="own-localisations",
        title="Your own localisations",
        citation="The user's own table",
        role=Role.MEASUREMENTS,
        rank=3,
        read=_read,
        recognises=_recognises,
        renamed=partial(typed_tables.renamed, patterns=_HEADERS),
        only_adds=True,
    ),
)
