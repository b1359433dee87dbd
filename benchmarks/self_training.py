"""Times the published self-training recipe on the paper's 593 bursts, plain and fast (docs/speed.md)."""

import argparse
import json
import sys
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import TypeVar

import numpy as np
import pandas as pd
from joblib import Parallel, cpu_count, delayed
from joblib.externals.loky import get_reusable_executor

from frbwatch.catalogs import blinkverse
from frbwatch.catalogs.registry import read_content
from frbwatch.errors import FrbwatchError
from frbwatch.methods.self_training.published.sample import published_sample, within_papers_period
from frbwatch.methods.self_training.recipe import FOLDS, published_recipe
from frbwatch.methods.self_training.sample import ONE_OFF, features_of, labels_of, sample_of
from frbwatch.methods.self_training.training import embed
from frbwatch.methods.self_training.votes import Tally, fit_one_split, run_recipe, verdicts
from frbwatch.settings import Settings
from frbwatch.workers import workers

Value = TypeVar("Value")


def read_bursts(path: Path) -> pd.DataFrame:
    exports = sorted(path.glob("FRB_PULSE_*.csv")) if path.is_dir() else [path]
    if not exports or not exports[0].is_file():
        raise FrbwatchError(f"no Blinkverse export at {path}: download FRB_PULSE_*.csv, and pass its path")
    content = read_content(exports[0].read_bytes())
    if content.catalog.key != blinkverse.BURSTS.key:
        raise FrbwatchError(f"{exports[0]} is not Blinkverse's export of bursts")
    return within_papers_period(published_sample(content.rows))


def timed(work: Callable[[], Value]) -> tuple[Value, float]:
    start = perf_counter()
    return work(), perf_counter() - start


def stop_workers() -> None:
    """So that the next run pays for starting its own."""
    get_reusable_executor(reuse=True).shutdown()


def jaccard(one: np.ndarray, other: np.ndarray) -> float:
    return float((one & other).sum() / (one | other).sum())


def compare(bursts: pd.DataFrame, baseline_splits: int, seed: int) -> dict[str, float]:
    recipe = published_recipe(stop_early=True)
    sample, full_splits = sample_of(bursts, recipe), recipe.repeats * FOLDS
    features, labels = features_of(sample), labels_of(sample)
    print(f"{len(sample)} bursts, {cpu_count()} cores, hyperparameters {recipe.hyperparameters.version}")

    def candidates(tally: Tally) -> np.ndarray:
        return verdicts(tally)["candidate"].to_numpy() & (labels == ONE_OFF)

    embedding, umap_s = timed(lambda: embed(features, seed))
    print(f"UMAP with its imports, charged to both sides: {umap_s:.1f} s", flush=True)
    _, compile_s = timed(lambda: fit_one_split(bursts, recipe, seed, embedding))
    print(f"Filling numba's cache, once per installation and left out: {compile_s:.1f} s", flush=True)

    # Imported only now, so that UMAP's time includes loading scikit-learn.
    from self_training_baseline import load, run_plain

    _, start_s = timed(lambda: Parallel(n_jobs=-1)(delayed(load)() for _ in range(cpu_count())))
    plain, plain_s = [], 0.0
    for run in (1, 2):
        arguments = features, embedding, labels, recipe, baseline_splits, seed + run
        tally, seconds = timed(lambda arguments=arguments: run_plain(*arguments))
        plain.append(candidates(tally))
        plain_s += seconds
        print(f"Plain: {baseline_splits} splits, {seconds:.0f} s, {plain[-1].sum()} candidates", flush=True)
    plain_per_split = plain_s / (2 * baseline_splits)

    stop_workers()
    outcome, fast_s = timed(lambda: run_recipe(bursts, recipe, seed + 3, embedding))
    fast = candidates(outcome.tally)
    print(f"Fast: {outcome.splits} splits, {fast_s:.1f} s, {fast.sum()} candidates")

    plain_total, fast_total = umap_s + start_s + full_splits * plain_per_split, umap_s + fast_s
    return {
        "speedup": plain_total / fast_total,
        "per_split_speedup": plain_per_split / (fast_s / outcome.splits),
        "jaccard": sum(jaccard(fast, each) for each in plain) / 2,
        "baseline_jaccard": jaccard(*plain),
        "baseline_seconds": plain_total,
        "fast_seconds": fast_total,
        "baseline_splits": baseline_splits,
        "fast_splits": outcome.splits,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("blinkverse", type=Path, help="an export, or its folder")
    parser.add_argument("--baseline-splits", type=int, default=150, help="for each of the two plain runs")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    try:
        with workers(Settings()):
            figures = compare(read_bursts(options.blinkverse), options.baseline_splits, options.seed)
    except FrbwatchError as error:
        sys.exit(str(error))
    print(json.dumps({name: round(value, 3) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
