"""How a method's candidates changed from one analysis to the next, and why."""

import numpy as np
import pandas as pd

from frbwatch.names import ONE_OFF
from frbwatch.states import Cause, Change

CHANGE_COLUMNS = ["change", "source", "burst", "score_before", "score_after", "beyond_error"]

# Hundreds of sources lie near the threshold, so one or two errors would let dozens through by chance.
ERRORS_FOR_A_MOVE = 3
# A model is taken to be as it was if no more than this share of its other bursts is new or remeasured.
_FEW = 0.05


def by_present_source(scores: pd.DataFrame, burst_names: pd.DataFrame) -> pd.DataFrame:
    """An analysis's scores under today's source names; of sources merged since, the best score stands."""
    present = scores["burst"].map(burst_names.set_index("name")["source"])
    best_first = scores.assign(source=present.fillna(scores["source"])).sort_values(
        ["candidate", "score", "burst"], ascending=[False, False, True]
    )
    return best_first.drop_duplicates("source").set_index("source")


def diff_candidates(
    before: pd.DataFrame, after: pd.DataFrame, confirmed: set[str], announced: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Scores are indexed by source; `confirmed` holds the repeaters known to the later analysis.

    `announced` holds each source's last announced verdict, so that a slow drift is told once it adds up.
    """
    announced = before if announced is None else announced
    sources = before.index.union(after.index).union(announced.index)
    before, after, announced = (scores.reindex(sources) for scores in (before, after, announced))
    was, still, told = (scores["candidate"].eq(True) for scores in (before, after, announced))
    has_repeated = pd.Series(sources.isin(confirmed), sources)
    has_jumped = (was == told) & _moved(before, after)
    is_event = (told != still) & ~has_repeated & (has_jumped | _moved(announced, after))
    changes = pd.DataFrame(
        {
            "change": np.select([has_repeated, still], [Change.CONFIRMED, Change.ADDED], Change.DROPPED),
            "burst": after["burst"].fillna(before["burst"]).fillna(announced["burst"]),
            "score_before": before["score"].mask(is_event & ~has_jumped, announced["score"]),
            "score_after": after["score"],
            "beyond_error": is_event | has_repeated,
        }
    )
    return changes[(was != still) | is_event].reset_index(names="source")[CHANGE_COLUMNS]


def _moved(before: pd.DataFrame, after: pd.DataFrame) -> pd.Series:
    move = (after["score"] - before["score"]).abs()
    # With a score on one side only, that one has to be clear of the threshold.
    is_clear = move.isna() & ~before["borderline"].eq(True) & ~after["borderline"].eq(True)
    return is_clear | (move >= ERRORS_FOR_A_MOVE * np.hypot(before["score_error"], after["score_error"]))


def announced_after(announced: pd.DataFrame, after: pd.DataFrame, changes: pd.DataFrame) -> pd.DataFrame:
    """An event replaces a source's announced verdict. A first score that is no candidate's counts as told."""
    told = changes.loc[changes["beyond_error"], "source"]
    kept = announced[announced["score"].notna() & ~announced.index.isin(told)]
    is_taken = after.index.isin(told) | (~after["candidate"] & (kept.index.get_indexer(after.index) < 0))
    return pd.concat([kept, after[is_taken]])


def causes(
    changes: pd.DataFrame,
    before: pd.DataFrame,
    after: pd.DataFrame,
    burst_names: pd.DataFrame,
    counts_quiet_time: bool,
) -> list[Cause]:
    """Why each verdict changed between two sets of a method's inputs.

    One cause is named only where nothing else changed that could have done it. Else the model was refitted.
    """
    present = burst_names.set_index("name")
    before, after = (
        inputs.set_axis(inputs["burst"].map(present["burst"]).fillna(inputs["burst"]).to_numpy())
        for inputs in (before, after)
    )
    before, after = before[~before.index.duplicated()], after[~after.index.duplicated()]
    kept, new = after.index.intersection(before.index), after.index.difference(before.index)
    measured = after.select_dtypes("number").columns.intersection(before.columns)
    old_values, new_values = (inputs.loc[kept, measured].astype(float) for inputs in (before, after))
    remeasured = kept[
        np.flatnonzero(~np.isclose(old_values, new_values, rtol=1e-9, atol=0, equal_nan=True).all(axis=1))
    ]
    of_repeaters = after.loc[new, "status"] != ONE_OFF
    relabelled = (before.loc[kept, "status"] != after.loc[kept, "status"]).any() or of_repeaters.any()
    resampled = len(remeasured) + (~of_repeaters).sum() > max(1, _FEW * len(kept))
    waited = counts_quiet_time and after["mjd"].max() > before["mjd"].max() + 1
    with_new, with_remeasured = (set(present["source"].reindex(bursts)) for bursts in (new, remeasured))

    def cause(source: str, change: str) -> Cause:
        if source in with_new:
            return Cause.NEW_BURST
        alone = {
            Cause.REMEASURED: source in with_remeasured,
            Cause.LABELS_CHANGED: relabelled,
            Cause.STAYED_QUIET: waited and change == Change.DROPPED,
            Cause.REFITTED: resampled,
        }
        found = [each for each, applies in alone.items() if applies]
        return found[0] if len(found) == 1 else Cause.REFITTED

    return [cause(*each) for each in zip(changes["source"], changes["change"], strict=True)]
