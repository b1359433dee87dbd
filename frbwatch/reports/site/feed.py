"""The Atom feed: an entry for each release that brought news, each possible repeat, and each correction."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote
from uuid import NAMESPACE_URL, uuid5
from xml.etree import ElementTree

import pandas as pd

from frbwatch import times
from frbwatch.columns import rows_of
from frbwatch.reports import alert_news, news
from frbwatch.reports.site.report import Reports, headline
from frbwatch.reports.site.source_pages import source_path
from frbwatch.results import Results

_MOST_ENTRIES = 100
_CORRECTS, _RESTORES = "corrects ", "restores "

Told = Mapping[str, datetime]
"""The digest's keys for what a feed has said or corrected, each with the time of its entry."""


@dataclass(frozen=True)
class Entry:
    key: str
    title: str
    updated: datetime
    path: str
    lines: list[str]
    told: list[str]


def urn(key: str) -> str:
    return uuid5(NAMESPACE_URL, f"frbwatch/{key}").urn


def xml_text(text: str) -> str:
    """One control character from a catalog would make the whole feed unreadable."""
    return "".join(each if each.isprintable() else " " for each in text)


def told_in(feed: Path) -> Told:
    """A feed goes up before the digest, and to other people, so it keeps its own record."""
    try:
        return {
            each.attrib["term"]: datetime.fromisoformat(entry.findtext("{*}updated", "")).replace(tzinfo=None)
            for entry in ElementTree.parse(feed).findall("{*}entry")
            for each in entry.findall("{*}category[@scheme='urn:frbwatch:told']")
        }
    except (OSError, ElementTree.ParseError, LookupError, ValueError):
        return {}


def entries(results: Results, reports: Reports, told: Told) -> list[Entry]:
    """The latest first."""
    held_since = {each.release_id: each.imported_at for each in rows_of(results.holdings["releases"])}
    every = [
        *_of_releases(results, reports, held_since),
        *_of_repeats(results, held_since),
        *_corrections(results, told),
    ]
    return sorted(every, key=lambda entry: (entry.updated, entry.key), reverse=True)[:_MOST_ENTRIES]


def _of_releases(results: Results, reports: Reports, held_since: Mapping[str, datetime]) -> Iterator[Entry]:
    by_release = defaultdict(list)
    for item in (*news.status_items(results), *news.candidate_items(results)):
        by_release[item.release_id].append(item)
    for before, step in pairwise(results.steps):
        events, key = reports.events.news([step]), step.release_id
        items = sorted(by_release[key], key=lambda item: news.SECTIONS.index(item.section))
        lines = [f"{item.section}: {item.text}" for item in items]
        lines += [f"What it said of {x.source} has since been retracted." for x in events.retracted_since]
        if lines:
            told = [item.keys[0] for item in items]
            when = held_since[key].replace(microsecond=0)
            yield Entry(key, headline(events, before), when, f"releases/{key}.html", lines, told)


def _of_repeats(results: Results, held_since: Mapping[str, datetime]) -> Iterator[Entry]:
    for row, item in alert_news.possible_repeat_items(results):
        when = times.moment_of(row.mjd) if pd.notna(row.event_id) else held_since[row.release_id]
        title, lines = f"Possible repeat of {row.source}", [f"{item.section}: {item.text}"]
        # Without the source's name, which can change.
        yield Entry(
            item.keys[0].split(maxsplit=2)[2], title, when, source_path(row.source), lines, [item.keys[0]]
        )


def _corrections(results: Results, told: Told) -> Iterator[Entry]:
    def entry(key: str, text: str) -> Entry:
        when = told.get(key) or times.now().replace(microsecond=0)
        return Entry(f"{key} {when}", text, when, "index.html", [f"Correction: {text}"], [key])

    keys = {each.removeprefix(_CORRECTS).removeprefix(_RESTORES) for each in told}
    wrong = {
        x.keys[0]: x.text for x in (*news.corrections(results, keys), *alert_news.corrections(results, keys))
    }
    for key in keys:
        if key in wrong:
            yield entry(_CORRECTS + key, wrong[key])
        elif _CORRECTS + key in told or _RESTORES + key in told:
            # The first entry is back under its old id, which no reader shows again.
            yield entry(_RESTORES + key, f"The news of {unquote(key.split()[1])} stands after all.")
