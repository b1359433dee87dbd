"""The chance that CHIME sees a source again. `survival` has the model; see docs/methods.md."""

from typing import Any

import numpy as np
import pandas as pd

from frbwatch.columns import rows_of
from frbwatch.errors import TooFewError
from frbwatch.methods.method import POINT_COLUMNS, SCORE_COLUMNS, Method, Result, in_time_order
from frbwatch.methods.survival import (
    Design,
    Model,
    features_of,
    fit,
    inputs,
    steady,
    survey_clock,
    waits_of,
    with_known_outcome,
)
from frbwatch.names import CONFIRMED
from frbwatch.settings.methods import ForecastSettings
from frbwatch.times import date_of


def run(bursts: pd.DataFrame, settings: ForecastSettings, seed: int) -> Result:
    """Nothing is drawn at random, so `seed` is unused. The watch is taken to end with the last burst.

    A catalog comes out long after that, when no source is still in the episode of its burst. What remains
    depends on the days watched and not on the days gone by, so it holds for whichever year comes next.
    """
    end_mjd = bursts["mjd"].max()
    waits = waits_of(bursts, end_mjd)
    model = fit(waits, Design())
    watched_days = float(survey_clock(bursts)(end_mjd))
    firsts = in_time_order(bursts).drop_duplicates("source")
    open_sources = firsts.loc[firsts["status"] != CONFIRMED, ["source", "burst"]]
    waiting = waits[(waits["number"] == 0) & waits["source"].isin(open_sources["source"])]
    waiting = waiting.dropna(subset="exposure")
    forecasts = waiting[["source"]].assign(
        score=-np.expm1(-model.propensity(waiting) * steady(settings.horizon_days, watched_days)),
        score_error=0.0,
        why=reasons(model, waiting),
    )
    scores = open_sources.merge(forecasts, how="left")
    threshold = settings.candidate_factor * forecasts["score"].mean()
    scores = scores.assign(
        candidate=scores["score"] >= threshold,
        borderline=False,
        reason=pd.Series("no position or no arrival time", scores.index).where(scores["score"].isna()),
    )
    details = {
        "horizon_days": settings.horizon_days,
        "data_end": str(date_of(end_mjd)),
        "watched_days": watched_days,
        "candidate_threshold": float(threshold),
        "expected_repeats": float(forecasts["score"].sum()),
        **_model_figures(model),
        **_calibration_figures(hindcasts_of(bursts, end_mjd)),
    }
    return Result(scores[[*SCORE_COLUMNS, "why"]], pd.DataFrame(columns=POINT_COLUMNS), details)


def score_unseen(
    training_inputs: pd.DataFrame, unseen_inputs: pd.DataFrame, settings: ForecastSettings, seed: int
) -> pd.Series:
    """The chance of a repeat after each burst, had it come on the survey's last day."""
    end_mjd = training_inputs["mjd"].max()
    model = fit(waits_of(training_inputs, end_mjd), Design())
    waits = features_of(unseen_inputs).assign(
        days=0, watched=0, before=float(survey_clock(training_inputs)(end_mjd))
    )
    return pd.Series(model.chance(waits, settings.horizon_days), index=unseen_inputs.index, name="score")


def propensities(scores: pd.Series, horizon_days: float, watched_days: float) -> pd.Series:
    """Those that gave these forecasts."""
    return -(1 - scores.clip(upper=0.99)).map(np.log) / float(steady(horizon_days, watched_days))


def _model_figures(model: Model) -> dict[str, Any]:
    slopes = dict(zip(model.design.features, model.slopes.tolist(), strict=True))
    return {
        "weight_of_first_transit": float(model.shape[0]),
        "weight_of_episode": float(model.shape[1]),
        "rate_factor_per_standard_deviation": {name: float(np.exp(slope)) for name, slope in slopes.items()},
        "importances": {"survival model": {name: abs(slope) for name, slope in slopes.items()}},
        "importance_kind": "How far one standard deviation of a feature moves the logarithm of the rate",
    }


def _calibration_figures(hindcasts: pd.DataFrame) -> dict[str, Any]:
    years = hindcasts.groupby("origin")[["predicted", "repeated"]].sum()
    return {
        "trials": [
            {"start": str(date_of(row.Index)), "expected": row.predicted, "seen": int(row.repeated)}
            for row in rows_of(years)
        ],
        "calibration": calibration_bins(hindcasts),
        "calibration_note": "The method was rerun at steps of a year back from the end of the data, "
        "and each time forecast the next year of the one-offs then known. It expected "
        f"{hindcasts['predicted'].sum():.1f} repeats in all, and {hindcasts['repeated'].sum()} came.",
    }


# Calibration: forecast from earlier dates, and count what then happened.

_BIN_EDGES = (0, 0.001, 0.003, 0.01, 0.03, 0.1, 1)
_HINDCAST_DAYS = 365
_MOST_ORIGINS = 20


def hindcasts_of(bursts: pd.DataFrame, end_mjd: float) -> pd.DataFrame:
    """The one-offs of one year ago, of two, and so on: the chance `predicted`, and if each `repeated`."""
    years = [
        pd.DataFrame({"origin": np.empty(0), "predicted": np.empty(0), "repeated": np.empty(0, dtype=bool)})
    ]
    origins = end_mjd - _HINDCAST_DAYS * np.arange(_MOST_ORIGINS, 0, -1)
    for origin in origins[origins > bursts["mjd"].min()]:
        then, later = waits_of(bursts, origin), waits_of(bursts, origin + _HINDCAST_DAYS)
        try:
            model = fit(then, Design())
        except TooFewError:
            continue
        waiting = with_known_outcome(then).query("not repeated").drop_duplicates("source")
        repeated = waiting["source"].isin(later.loc[later["repeated"], "source"])
        predicted = model.chance(waiting, _HINDCAST_DAYS)
        years.append(pd.DataFrame({"origin": origin, "predicted": predicted, "repeated": repeated}))
    return pd.concat(years, ignore_index=True)


def calibration_bins(hindcasts: pd.DataFrame) -> list[dict[str, float]]:
    """With Jeffreys' 95% interval on each bin's share."""
    from scipy.stats import beta

    bins = []
    for _, rows in hindcasts.groupby(pd.cut(hindcasts["predicted"], _BIN_EDGES), observed=True):
        sources, repeated = len(rows), int(rows["repeated"].sum())
        low, high = beta.ppf([0.025, 0.975], repeated + 0.5, sources - repeated + 0.5)
        bins.append(
            {
                "predicted": float(rows["predicted"].mean()),
                "observed": repeated / sources,
                "low": float(low) if repeated else 0.0,
                "high": float(high),
                "sources": sources,
                "repeated": repeated,
            }
        )
    return bins


# The main reasons for each forecast, in words.

# Features that measure one thing count together, since the model sets them off against each other.
# The words are for a first feature below its average, and above it.
_TRAITS = {
    ("spectral running", "bandwidth"): ("power-law spectrum", "peaked spectrum"),
    ("fitted width", "boxcar width"): ("short burst", "long burst"),
    ("extragalactic DM",): ("low DM", "high DM"),
    ("S/N",): ("low S/N", "high S/N"),
    ("sub-bursts",): ("single component", "several sub-bursts"),
    ("exposure",): ("little time in CHIME's beam", "long in CHIME's beam"),
}
_LEAST_EFFECT = np.log(1.25)
_MOST_REASONS = 3


def reasons(model: Model, rows: pd.DataFrame) -> list[str]:
    effects, z_scores = (
        pd.DataFrame(each, columns=list(model.design.features))
        for each in (model.effects(rows), model.scale.z_scores(rows))
    )
    pushes = np.column_stack([effects[list(trait)].sum(axis=1) for trait in _TRAITS])
    # Where the others outweigh the first, its words would say the opposite of what counts.
    pushes *= pushes * effects[[trait[0] for trait in _TRAITS]].to_numpy() > 0
    words = np.column_stack(
        [np.where(z_scores[trait[0]] > 0, above, below) for trait, (below, above) in _TRAITS.items()]
    )
    return [_sentence(*each) for each in zip(words.tolist(), pushes, strict=True)]


def _sentence(traits: list[str], effects: np.ndarray) -> str:
    parts = []
    for lead, push in (("For", effects), ("Against", -effects)):
        strongest = [traits[n] for n in np.argsort(-push)[:_MOST_REASONS] if push[n] > _LEAST_EFFECT]
        if strongest:
            parts.append(f"{lead}: {', '.join(strongest)}.")
    return " ".join(parts) or "An average burst."


METHOD = Method(
    name="forecast",
    title="Forecast",
    summary="A survival model of burst shape, DM, S/N, declination and the time for which the sky has been "
    "watched. A score is the probability that CHIME sees the source again in the coming year. The scorecard "
    "shows how well that holds.",
    version=2,
    settings_key="forecast",
    inputs=inputs,
    run=run,
    score_unseen=score_unseen,
    calibrated=True,
    counts_quiet_time=True,
    references=("ymw16", "pygedm"),
)
