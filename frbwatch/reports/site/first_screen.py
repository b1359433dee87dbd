"""The first page's answers at a glance: what burst lately, how far the data reach, and what is broken."""

from dataclasses import dataclass
from datetime import date

import pandas as pd

from frbwatch.catalogs.catalog import Role
from frbwatch.catalogs.registry import CATALOGS, missing_surveys
from frbwatch.columns import Row, rows_of, stacked
from frbwatch.reports.formats import catalog_title, counted, in_words, present
from frbwatch.results import Results
from frbwatch.results.alerts import one_for_each_burst
from frbwatch.states import TRUSTED

_LATEST_BURSTS = 3
_FAULTS = {
    "unreachable": "Not reached",
    "unread": "A newer release could not be read",
    "stale": "Not asked for days",
}


@dataclass(frozen=True)
class FirstScreen:
    bursts: list[Row]
    """The latest of each of a few sources. An alert may have no `source`."""
    survey_end: date | None
    data_ends: dict[str, date | None]
    """Of the reports and the alerts, by title."""
    troubles: list[str]
    is_asked: bool
    """False for a home that has only read files."""
    freshness: list[dict[str, object]]
    failures: list[Row]
    quarantined: list[Row]
    missing_catalogs: list[str]


def first_screen(results: Results) -> FirstScreen:
    freshness, failures = rows_of(results.freshness), rows_of(results.holdings["failures"])
    missing = [each.title for each in missing_surveys(results.history.timeline["catalog"])]
    quarantined = rows_of(results.quarantined)
    ends = {CATALOGS[x.catalog]: x.data_end.date() if pd.notna(x.data_end) else None for x in freshness}
    troubles = [f"{each.task} failed." for each in failures]
    troubles += [
        f"A release of {title} is in quarantine."
        for title in dict.fromkeys(catalog_title(each.catalog) for each in quarantined)
    ]
    for state, words in _FAULTS.items():
        if titles := [each.title for each in freshness if each.state == state]:
            troubles.append(f"{words}: {in_words(titles)}.")
    if lost := results.holdings.lost_snapshots():
        troubles.append(f"{counted(len(lost), 'stored file is', 'stored files are')} lost.")
    if missing:
        troubles.append(f"Not held: {in_words(missing)}.")
    return FirstScreen(
        bursts=_latest_bursts(results),
        survey_end=max((end for each, end in ends.items() if end and each.role == Role.SURVEY), default=None),
        data_ends={
            each.title: end
            for each, end in ends.items()
            if each.role == Role.ALERTS or (end and each.role == Role.REPORTS)
        },
        troubles=troubles,
        is_asked=any(pd.notna(each.last_checked) for each in freshness),
        freshness=[{name: present(value) for name, value in each._asdict().items()} for each in freshness],
        failures=failures,
        quarantined=quarantined,
        missing_catalogs=missing,
    )


def _latest_bursts(results: Results) -> list[Row]:
    alerts = results.alerts
    unknown = one_for_each_burst(alerts[alerts["source"].isna()])
    bursts = stacked([results.activity.seen, unknown], [*results.activity.seen.columns])
    bursts = bursts[bursts["standing"].isin(TRUSTED)].sort_values("mjd", ascending=False, kind="stable")
    latest = bursts[bursts["source"].isna() | ~bursts["source"].duplicated()][:_LATEST_BURSTS]
    status = results.history.sources.set_index("source")["status"]
    return rows_of(latest.assign(status=latest["source"].map(status)))
