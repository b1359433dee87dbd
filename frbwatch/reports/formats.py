"""How numbers, dates and lists are written for a reader. Each function is also a template filter."""

from collections.abc import Iterable
from operator import attrgetter
from typing import Any

import pandas as pd
from markupsafe import Markup
from pydantic_core import to_json

from frbwatch.catalogs.registry import CATALOGS
from frbwatch.columns import Row
from frbwatch.methods.backtest import KNOWN
from frbwatch.names import CONFIRMED, PROBABLE
from frbwatch.physics import coordinates
from frbwatch.physics.coordinates import sexagesimal
from frbwatch.physics.distances import MILKY_WAY_MPC
from frbwatch.physics.hosts import NEAREST_REDSHIFT
from frbwatch.results.analyses import method_title
from frbwatch.results.summary import SourceSummary
from frbwatch.results.targets import SCORE_DECIMALS, chime_flag
from frbwatch.states import AlertState, Answer, MatchedBy, Outcome, Standing
from frbwatch.times import date_of, moment_of

MISSING = "–"
ANSWERS = {
    Answer.LISTED: "Listed by",
    Answer.NOT_LISTED: "Not listed by",
    Answer.UNKNOWN: "Unknown (list or sample held in part)",
    Answer.NOT_COVERED: "Outside the sample of",
}


def present(value: Any) -> Any:
    """None for each of pandas' kinds of missing value, so that a template can test for it."""
    return None if pd.isna(value) else value


def day(value: Any) -> str:
    return MISSING if pd.isna(value) else f"{value:%Y-%m-%d}"


def minute(value: Any) -> str:
    return MISSING if pd.isna(value) else f"{value:%Y-%m-%d %H:%M} UTC"


def day_of(mjd: Any) -> str:
    return MISSING if pd.isna(mjd) else str(date_of(mjd))


def minute_of(mjd: Any) -> str:
    return MISSING if pd.isna(mjd) else minute(moment_of(mjd))


def chance(value: Any) -> str:
    return MISSING if pd.isna(value) else f"{value:.1g}" if value < 0.095 else f"{value:.2f}"


def rate(activity: Row, kind: str) -> str:
    """Of the `chime` catalogs or of the `alert`s, per year."""
    value, low, high = (getattr(activity, f"{kind}_rate_{part}") for part in ("per_year", "low", "high"))
    if pd.isna(value):
        return MISSING
    middle, lowest, highest = (number(each, int(each < 10)) for each in (value, low, high))
    return f"{middle} ({lowest} to {highest})" if value else f"under {highest}"


def alert_note(alert: Row) -> str:
    notes = [f"Held as {alert.burst}."] if pd.notna(alert.burst) else []
    if alert.matched_by == MatchedBy.TELESCOPE:
        notes.append(f"{alert.telescope} names this source.")
    elif pd.notna(alert.known_source) and alert.known_source != alert.source:
        notes.append(f"{alert.telescope} takes it for its source {alert.known_source}.")
    return " ".join(
        notes + ([alert.remark] if pd.notna(alert.remark) and alert.state == AlertState.STANDING else [])
    )


def in_a_sentence(summary: SourceSummary) -> str:
    source = summary.source
    kind = {CONFIRMED: "A confirmed repeater", PROBABLE: "A probable repeater, not confirmed,"}.get(
        source.status, "A one-off"
    )
    facts = [f"at a DM of {source.dm_pc_cm3:.0f}"] if pd.notna(source.dm_pc_cm3) else []
    if source.distance_mpc < MILKY_WAY_MPC:
        facts.append("in the Milky Way")
    elif source.redshift_host >= NEAREST_REDSHIFT:
        facts.append(f"in a galaxy at z = {source.redshift_host:.3g}")
    first, last = day_of(source.first_mjd), day_of(source.last_mjd)
    if not source.burst_count:
        seen = "listed with no burst of its own"
    else:
        seen = f"with {counted(source.burst_count, 'burst')} in the catalogs"
        seen += "" if first == MISSING else f", on {first}" if first == last else f", from {first} to {last}"
    doubt = f"; it is probably a burst of {summary.likely_repeater}" if summary.likely_repeater else ""
    return f"{' '.join([kind, *facts]).rstrip(',')}, {seen}{doubt}."


def why_ranked(summary: SourceSummary) -> str:
    """What its rate is taken from, as `results.rates` has it."""
    if summary.source.status == CONFIRMED:
        return "Its rate rests on the number of days on which it was seen to burst."
    if forecast := summary.forecast:
        return f"Its rate rests on its forecast of {score_text(forecast.score, True)}. {forecast.why}"
    return "It has no forecast, so its rate is that of an average source at its DM."


def activity_facts(summary: SourceSummary) -> dict[str, str]:
    """By label, for a repeater."""
    if not (row := summary.activity):
        return {}
    facts = {}
    if pd.notna(row.last_mjd):
        facts["Last seen"] = minute_of(row.last_mjd) + (
            f", by {row.last_telescope}" if pd.notna(row.last_telescope) else ""
        )
    if pd.notna(row.last_matched_burst):
        facts["Last seen"] += f" ({row.last_matched_burst}, which is only matched by position and DM)"
    if pd.notna(row.by_telescope):
        facts["Bursts and alerts"] = row.by_telescope
    for kind, label in (("chime", "Rate in CHIME's catalogs"), ("alert", "Rate of CHIME's alerts")):
        if (text := rate(row, kind)) != MISSING:
            facts[label] = (
                f"{text} a year, at 90%, over the {number(getattr(row, f'{kind}_days'))} days covered"
            )
    if summary.windows:
        facts["Period"] = f"{row.period_days:g} days" + (
            f" ({row.period_reference})" if row.period_reference else ""
        )
        spans = (f"{day_of(each.start_mjd)} to {day_of(each.end_mjd)}" for each in summary.windows)
        error = f", give or take {row.window_error_days:.1f} days" if row.window_error_days else ""
        facts["Next windows"] = in_words(spans) + error
    return facts


def number(value: Any, decimals: int = 0) -> str:
    return MISSING if pd.isna(value) else f"{value:z,.{decimals}f}".replace("-", "−")


def decimal(value: Any, decimals: int, sign: str = "") -> str:
    """A measured value, with no thousands separator."""
    return MISSING if pd.isna(value) else f"{value:{sign}z.{decimals}f}".replace("-", "−")


def score_text(value: Any, calibrated: bool) -> str:
    """Only a calibrated score is written as a percentage."""
    if pd.isna(value):
        return MISSING
    # As the targets hold it, or one score could be 3.9% here and 4.0% there.
    value = round(value, SCORE_DECIMALS)
    return f"{value:.2f}" if not calibrated else percent(value) if value else "< 0.01%"


def percent(value: float) -> str:
    if value < 1e-6:
        return "< 0.0001%"
    return f"{100 * value:.{1 if value >= 0.01 else 2 if value >= 1e-4 else 4}f}%"


def scientific(value: Any) -> str:
    return MISSING if pd.isna(value) else f"{value:.1e}".replace("+", "")


def backtest_group(row: Row) -> str:
    who = "One-offs known on" if row.group == KNOWN else "Sources first seen from"
    return f"{who} {row.cutoff:%Y-%m-%d}: {row.repeaters:,} of {row.ranked:,} repeated"


def redshift_interval(row: Row) -> str:
    """The posterior's central 68%, of a burst or a source."""
    return f"{decimal(row.redshift_low, 3)} to {decimal(row.redshift_high, 3)}"


def posterior(row: Row) -> str:
    if pd.isna(row.redshift_median):
        return MISSING
    return f"{decimal(row.redshift_median, 3)} ({redshift_interval(row)})"


def distance_facts(summary: SourceSummary) -> dict[str, str]:
    """By label. A host's redshift leaves no need of the DM's."""
    source = summary.source
    if source.distance_mpc < MILKY_WAY_MPC:
        return {"Distance": f"{1000 * source.distance_mpc:g} kpc, in the Milky Way"}
    if source.distance_kind == "known":
        return {"Distance": f"{source.distance_mpc:g} Mpc"}
    if pd.notna(source.redshift_host) or pd.isna(source.redshift_median):
        return {}
    trigger = "; the DM is a trigger's, not a fit" if source.dm_is_trigger else ""
    return {"Redshift": f"{posterior(source)} from DM, with its central 68%{trigger}"}


def energy_limit(burst: Row) -> str:
    return {"lower": "lower limit", "upper": "upper limit", "marked": "limit"}.get(
        burst.band_energy_limit, ""
    )


def instant(mjd: Any) -> str:
    return MISSING if pd.isna(mjd) else f"{date_of(mjd)} {sexagesimal(24 * (mjd % 1), 3, wrap=25)[:8]}"


def hms(ra_deg: Any) -> str:
    return MISSING if pd.isna(ra_deg) else coordinates.hms(ra_deg)


def dms(dec_deg: Any) -> str:
    return MISSING if pd.isna(dec_deg) else coordinates.dms(dec_deg)


def lst_range(rise_h: Any, set_h: Any) -> str:
    return "always" if pd.isna(rise_h) else "–".join(sexagesimal(h, 1, wrap=24)[:5] for h in (rise_h, set_h))


def angle(degrees: Any, marks: str = "'\"") -> str:
    """In arcminutes, or in arcseconds where those would round it away."""
    if pd.isna(degrees):
        return MISSING
    return f"{60 * degrees:.1f}{marks[0]}" if 60 * degrees >= 0.5 else f"{3600 * degrees:.2g}{marks[1]}"


def catalog_title(catalog: str) -> str:
    return CATALOGS[catalog].title if catalog in CATALOGS else catalog


def event_kind(event: Row) -> str:
    return event.kind if event.standing == Standing.STANDS else f"{event.kind}, but {event.standing}"


def predictors(predictions: Iterable[Row], outcome: str = Outcome.PREDICTED) -> str:
    """Those with this outcome for one confirmation."""
    return ", ".join(
        method_title(each.predictor) + ("" if each.in_advance else " (in retrospect)")
        for each in predictions
        if each.outcome == outcome
    )


def followed_up(predictions: Iterable[Row], picked: bool = True) -> str:
    """Those that had judged a source which was then found by pointing, and had picked it or not."""
    return predictors((each for each in predictions if each.candidate == picked), Outcome.FOLLOWED_UP)


def listed_and_flagged(row: Row) -> str:
    """The methods in `flagged_by`, and then the lists in `literature`."""
    names = filter(None, [*row.flagged_by.split("; "), *row.literature.split("; ")])
    return ", ".join(map(method_title, names))


def counted(count: int, singular: str, plural: str | None = None) -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def in_words(items: Iterable[str]) -> str:
    """`a`, `a and b`, `a, b and c`."""
    *others, last = list(items) or [""]
    return f"{', '.join(others)} and {last}" if others else last


def clean_values(rows: Iterable[Any], columns: list[str]) -> Markup:
    """As JSON for a script element. Each time that is held as an MJD is also given in UTC."""
    values = [list(each) for each in map(attrgetter(*columns), rows)]
    columns = [name.rpartition(".")[2] for name in columns]
    for place, name in [each for each in enumerate(columns) if each[1].endswith("mjd")]:
        columns = [*columns, name.replace("mjd", "utc")]
        for row in values:
            row.append(None if pd.isna(row[place]) else instant(row[place]).replace(" ", "T"))
    data = to_json([columns, *values], inf_nan_mode="null", fallback=_as_json)
    return Markup(data.decode().replace("<", "\\u003c"))


def _as_json(value: Any) -> Any:
    return None if pd.isna(value) else value.item()


FILTERS = {
    function.__name__: function
    for function in (
        *(day, minute, instant, number, decimal, scientific, score_text, percent),
        *(hms, dms, lst_range, counted, in_words, present, chime_flag),
        *(
            day_of,
            minute_of,
            chance,
            rate,
            alert_note,
            activity_facts,
            in_a_sentence,
            why_ranked,
            clean_values,
        ),
        *(redshift_interval, distance_facts, energy_limit, backtest_group),
        *(angle, catalog_title, event_kind, predictors, followed_up, method_title, listed_and_flagged),
    )
}
