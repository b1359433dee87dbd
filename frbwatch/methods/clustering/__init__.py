"""Unsupervised clustering (arXiv:2512.08308); docs/methods.md has the recipe."""

from frbwatch.methods.clustering.analysis import run, score_unseen
from frbwatch.methods.clustering.sample import inputs
from frbwatch.methods.method import Method

__all__ = ["METHOD", "score_unseen"]

METHOD = Method(
    name="clustering",
    title="Clustering",
    summary="Bursts are embedded by eleven features and clustered; the one-offs in a cluster rich in "
    "repeaters are picked (arXiv:2512.08308). A score is the share of seeds that pick the source.",
    version=1,
    settings_key="clustering",
    inputs=inputs,
    run=run,
    score_unseen=score_unseen,
    references=("ymw16", "pygedm", "macquart", "baseband-2025", "umap", "hdbscan"),
)
