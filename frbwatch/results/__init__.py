"""Each judgement, computed once. The site, the terminal, the digest and the exports only format these."""

from collections.abc import Callable, Iterable
from dataclasses import fields
from datetime import date
from functools import cached_property, partial

import numpy as np
import pandas as pd

from frbwatch import __version__, fingerprint
from frbwatch.catalogs.catalog import Role
from frbwatch.catalogs.registry import of_role
from frbwatch.columns import checked, stacked, table_of, typed
from frbwatch.history.alerts import as_received, detections_of, heard_spans
from frbwatch.history.replay import History, build_history, rules, shipped_measurements
from frbwatch.methods import associations
from frbwatch.methods.backtest import Trial
from frbwatch.methods.registry import METHODS
from frbwatch.methods.scoreboard import described
from frbwatch.results import leads, matching
from frbwatch.results.activity import Activity, activity_of
from frbwatch.results.alerts import conflicts, drained_mjd, possible_repeats, with_standing
from frbwatch.results.analyses import Analyses
from frbwatch.results.candidates import latest_scores
from frbwatch.results.literature import Literature
from frbwatch.results.lookup import Lookup
from frbwatch.results.observations import follow_ups, observations_of
from frbwatch.results.predictions import VERSION as PREDICTIONS_VERSION
from frbwatch.results.predictions import Predictions, predictions_of
from frbwatch.results.stages import CHANGES_COLUMNS, LINK_COLUMNS, Chain, recipe_hash
from frbwatch.results.timeline import Step, freshness, steps_of
from frbwatch.states import ReleaseState
from frbwatch.times import now
from frbwatch.warehouse.holdings import Holdings, Tables
from frbwatch.workers import helped_if_possible


class Results:
    """What follows from one home's holdings and today's settings.

    The slow parts are kept in the warehouse under a key of what they were made from. Where that key is no
    longer theirs, they are made again in memory, so that a reader is never out of date and never writes.
    """

    def __init__(self, holdings: Holdings, is_writer: bool = False) -> None:
        self.holdings, self.settings = holdings, holdings.settings
        self.checkpoints = holdings.cache("history", writable=is_writer)
        self._made: dict[str, pd.DataFrame] = {}
        self._keys: dict[str, str] = {}

    def cache(self) -> tuple[Tables, dict[str, str]]:
        """The slow tables that the warehouse lacks, and the keys of them all."""
        _ = self.predictions, self.associations, self._matches
        return self._made, self._keys

    @property
    def catalogs_key(self) -> str:
        """Changes with any result that does not rest on the alerts."""
        keys, releases = self.cache()[1], self.holdings["releases"]
        is_of_alerts = releases["catalog"].isin([each.key for each in of_role(Role.ALERTS)])
        facts = [releases[~is_of_alerts], self.holdings["backtests"], self.holdings["backtest_entries"]]
        return fingerprint.of_values(
            keys["predictions_key"],
            keys["associations_key"],
            self.settings.model_dump(),
            [fingerprint.of_rows(each) for each in facts],
        )

    @cached_property
    def history(self) -> History:
        made_from = (
            rules(),
            [(x.release_id, x.catalog.key, x.released_at, x.content_hash) for x in self.holdings.releases],
            self.settings.physics.model_dump(),
            [each.content_hash for each in shipped_measurements(self.settings)],
        )
        names = [field.name for field in fields(History)]
        return History(
            **self._kept(
                "history",
                made_from,
                names,
                lambda: vars(build_history(self.holdings.releases, self.settings, self.checkpoints)),
            )
        )

    @cached_property
    def steps(self) -> list[Step]:
        return steps_of(self.history.timeline, self.holdings["releases"])

    @cached_property
    def lookup(self) -> Lookup:
        return Lookup(self.history)

    @cached_property
    def literature(self) -> Literature:
        return Literature(self.holdings["imported_lists"], self.history, self.lookup)

    @cached_property
    def analyses(self) -> Analyses:
        return Analyses(self.holdings, self.release_analyses, self.history.burst_names, self.steps)

    @property
    def release_analyses(self) -> pd.DataFrame:
        """The analysis that stands for each release and method, and the one that it was compared with."""
        return self._changes["release_analyses"]

    @property
    def candidate_changes(self) -> pd.DataFrame:
        """Only those `beyond_error` are events; the rest may be chance."""
        return self._changes["candidate_changes"]

    @cached_property
    def scores(self) -> pd.DataFrame:
        return latest_scores(self.history, self.analyses)

    @cached_property
    def predictions(self) -> Predictions:
        def judge() -> Tables:
            return vars(predictions_of(self.history, self.steps, self.analyses, self.literature))

        _ = self._changes
        made_from = (self._keys["changes_key"], self.literature.lists, PREDICTIONS_VERSION)
        return Predictions(**self._kept("predictions", made_from, ["outcomes", "rounds"], judge))

    @cached_property
    def scorecard(self) -> pd.DataFrame:
        return self.predictions.by_round()

    @cached_property
    def scorecard_totals(self) -> pd.DataFrame:
        return self.predictions.totals()

    def trial_at(self, cutoff: date) -> Trial:
        history, observed = self.history, self.follow_ups
        second_mjd = history.sources.set_index("source")["second_mjd"]
        return Trial(
            history.sample_at(-1), second_mjd, cutoff, observed.loc[observed["by_pointing"], "source"]
        )

    @property
    def recipes(self) -> dict[str, str]:
        return {name: recipe_hash(method, self.settings) for name, method in METHODS.items()}

    @cached_property
    def backtests(self) -> pd.DataFrame:
        figures, entries = self.holdings["backtests"], self.holdings["backtest_entries"]
        return typed(described(figures, entries, self.trial_at, self.recipes))

    @property
    def backtest_differences(self) -> pd.DataFrame:
        """In the order of the backtests, and with what those say of each scorer."""
        keys, notes = ["cutoff", "group", "scorer"], ["scorer_kind", "caution", "out_of_date"]
        differences = self.holdings["backtest_differences"]
        return self.backtests[keys + notes].merge(differences)[[*differences.columns, *notes]]

    @cached_property
    def associations(self) -> pd.DataFrame:
        """The likeliest first. A group with a known repeater lies where that does."""
        settings = self.settings

        def search() -> Tables:
            sample = self.history.sample_at(-1)
            find = partial(associations.find_associations, sample, settings.associations, settings.seed)
            is_long = len(sample) * settings.associations.shuffles >= associations.WORTH_WORKERS
            found = helped_if_possible(find, settings) if is_long else find()
            return {"associations": checked(found, "The search for associations")}

        latest = self.history.timeline["sample_hash"].tolist()[-1:]
        made_from = (latest, associations.VERSION, settings.associations.model_dump(), settings.seed)
        groups = self._kept("associations", made_from, ["associations"], search)["associations"]
        placed = self.history.sources.set_index("source")
        moved = {
            axis: groups["repeater"].map(placed[axis]).fillna(groups[axis]) for axis in ("ra_deg", "dec_deg")
        }
        return typed(groups.assign(**moved)).sort_values(
            ["expected_by_chance", "strength"], ascending=[True, False]
        )

    @cached_property
    def notices(self) -> pd.DataFrame:
        return as_received(self.holdings.alert_rows, self.holdings["releases"])

    @cached_property
    def heard(self) -> pd.DataFrame:
        """The spans in which no alert was missed, by telescope."""
        return heard_spans(self.notices, drained_mjd(self.holdings["checks"]))

    @cached_property
    def heard_until_mjd(self) -> float:
        """The last drain, or the last notice; NaN with neither."""
        notices = self.notices
        return float(
            np.fmax(drained_mjd(self.holdings["checks"]), notices["sent_mjd"].fillna(notices["mjd"]).max())
        )

    @cached_property
    def alerts(self) -> pd.DataFrame:
        """A row for each detection, the oldest first."""
        matched = self._matches["matched_alerts"]
        return typed(
            with_standing(matched, self.history, self.heard, self.heard_until_mjd, self.settings.alerts)
        )

    @property
    def matched_reports(self) -> pd.DataFrame:
        return self._matches["matched_reports"]

    @cached_property
    def likely_repeaters(self) -> pd.Series:
        """By source, the known repeater that its burst probably belongs to."""
        return leads.likely_repeaters(self.history, self.associations, self.matched_reports)

    @cached_property
    def possible_repeats(self) -> pd.DataFrame:
        return possible_repeats(self.alerts, self.matched_reports, self.history, self.scores, self.literature)

    @cached_property
    def conflicts(self) -> pd.DataFrame:
        return conflicts(self.alerts, self.history)

    @cached_property
    def activity(self) -> Activity:
        return activity_of(
            self.history,
            self.alerts,
            self.matched_reports,
            self.heard,
            self.lookup,
            self.settings,
            now().date(),
        )

    @cached_property
    def observations(self) -> pd.DataFrame:
        """A row for each entry of the observing log."""
        entries = self.holdings.log_entries
        return observations_of(entries, self.history, self.lookup if len(entries) else None)

    @cached_property
    def follow_ups(self) -> pd.DataFrame:
        return follow_ups(self.observations, self.history)

    @cached_property
    def freshness(self) -> pd.DataFrame:
        return freshness(self.holdings, self.history, self.notices)

    @property
    def quarantined(self) -> pd.DataFrame:
        releases = self.holdings["releases"]
        return releases[releases["state"] == ReleaseState.QUARANTINED]

    @cached_property
    def _changes(self) -> Tables:
        history, analyses = self.history, self.holdings["analyses"]

        def follow() -> Tables:
            analysed = [method for method in METHODS.values() if method.name in set(analyses["method"])]
            chains = [Chain(method, history, self.holdings) for method in analysed]
            return {
                "release_analyses": table_of(
                    (link for chain in chains for link in chain.links()), LINK_COLUMNS
                ),
                "candidate_changes": stacked((chain.changes() for chain in chains), CHANGES_COLUMNS),
            }

        made_from = (self._keys["history_key"], sorted(analyses["analysis_id"]), self.recipes)
        return self._kept("changes", made_from, ["release_analyses", "candidate_changes"], follow)

    @cached_property
    def _matches(self) -> Tables:
        history, notices, max_chance = self.history, self.notices, self.settings.alerts.max_chance

        def match() -> Tables:
            return {
                "matched_alerts": typed(
                    matching.matched_alerts(detections_of(notices), history, self.lookup, max_chance)
                ),
                "matched_reports": matching.matched_reports(history, max_chance),
            }

        made_from = (
            self._keys["history_key"],
            sorted(set(notices["release_id"])),
            matching.VERSION,
            max_chance,
        )
        return self._kept("matches", made_from, ["matched_alerts", "matched_reports"], match)

    def _kept(
        self, group: str, made_from: object, names: Iterable[str], make: Callable[[], Tables]
    ) -> Tables:
        key = self._keys[f"{group}_key"] = fingerprint.of_values(__version__, made_from)
        if self.holdings.properties.get(f"{group}_key") == key:
            return {name: self.holdings[name] for name in names}
        self._made |= (made := make())
        return made
