"""The Atom feed: an entry for each release that brought news, and for each possible repeat."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from uuid import NAMESPACE_URL, uuid5

import pandas as pd

from frbwatch.catalogs.registry import CATALOGS
from frbwatch.columns import rows_of
from frbwatch.reports import news
from frbwatch.reports.formats import catalog_title
from frbwatch.reports.site.report import Reports, headline
from frbwatch.reports.site.source_pages import source_path
from frbwatch.results import Results
from frbwatch.states import ReleaseState, Standing
from frbwatch.times import moment_of

_MOST_ENTRIES = 100


@dataclass(frozen=True)
class Entry:
    key: str
    """Outlasts a change of name, so that no reader is told the same twice."""
    title: str
    updated: datetime
    path: str
    lines: list[str]


def urn(key: str) -> str:
    return uuid5(NAMESPACE_URL, f"frbwatch/{key}").urn


def xml_text(text: str) -> str:
    """One control character from a catalog would make the whole feed unreadable."""
    return "".join(each if each.isprintable() else " " for each in text)


def entries(results: Results, reports: Reports) -> list[Entry]:
    """The latest first."""
    latest = sorted([*_of_releases(results, reports), *_of_repeats(results)], key=_order)[-_MOST_ENTRIES:]
    return sorted([*latest, *_of_withdrawals(results)], key=_order, reverse=True)


def _order(entry: Entry) -> tuple[datetime, str]:
    return entry.updated, entry.key


def _of_releases(results: Results, reports: Reports) -> Iterator[Entry]:
    told = defaultdict(list)
    for item in (*news.status_items(results), *news.candidate_items(results)):
        told[item.release_id].append(item)
    records = {each.release_id: each for each in rows_of(results.holdings["releases"])}
    for before, step in zip(results.steps, results.steps[1:], strict=False):
        events, record = reports.events.news([step]), records[step.release_id]
        items = sorted(told[step.release_id], key=lambda item: news.SECTIONS.index(item.section))
        lines = [f"{item.section}: {item.text}" for item in items]
        lines += [
            f"What it said of {each.source} has since been retracted." for each in events.retracted_since
        ]
        if lines:
            # A label is news on the day it is entered, whatever its date.
            when = record.imported_at if CATALOGS[record.catalog].role.is_entered else step.released_at
            path = f"releases/{step.release_id}.html"
            yield Entry(step.release_id, headline(events, before), when, path, lines)


def _of_repeats(results: Results) -> Iterator[Entry]:
    for row in rows_of(results.possible_repeats.dropna(subset="source")):
        if row.standing == Standing.DOUBTFUL:
            continue
        is_alert = pd.notna(row.event_id)
        key = f"{row.telescope} {row.event_id}" if is_alert else f"{row.catalog} {row.mjd} {row.release_id}"
        title, lines = f"Possible repeat of {row.source}", [row.evidence, "This confirms nothing."]
        if row.standing == Standing.WITHDRAWN:
            # An entry of its own, since few readers show that an old one has changed.
            key, title = f"{key} withdrawn", f"Withdrawn: the possible repeat of {row.source}"
        elif row.standing == Standing.PROVISIONAL:
            lines.append("The alert may yet be retracted.")
        when = moment_of(row.mjd) if is_alert else row.released
        yield Entry(key, title, when, source_path(row.source), lines)


def _of_withdrawals(results: Results) -> Iterator[Entry]:
    releases = results.holdings["releases"]
    for row in rows_of(releases[releases["state"] == ReleaseState.WITHDRAWN]):
        name = f"{catalog_title(row.catalog)} ({row.released_at:%Y-%m-%d})"
        line = f"The release {row.release_id} is withdrawn. Any news that came from it no longer stands."
        yield Entry(
            f"{row.release_id} withdrawn", f"Withdrawn: {name}", row.imported_at, "index.html", [line]
        )
