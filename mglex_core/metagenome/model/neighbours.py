"""Each bin's most similar other bin, judged from a few contigs of each."""

import numpy as np

from mglex_core.arrays import Floats, Integers, positions
from mglex_core.metagenome.evidence.joined import Evidence
from mglex_core.metagenome.model.aggregate import Model
from mglex_core.metagenome.model.calibrated.learners import make_learners, name_order
from mglex_core.metagenome.model.calibrated.training import train_roughly
from mglex_core.metagenome.model.folds import sample_each_bin
from mglex_core.metagenome.model.membership import Membership
from mglex_core.metagenome.model.similarity import bin_distances

# For each: the most contigs of a bin, and the most of all bins together.
_TO_FIT, _TO_SCORE = (200, 50_000), (20, 10_000)


def nearest_bins(
    evidence: Evidence, labels: Integers, names: list[str], model: Model | None
) -> tuple[list[str], Floats]:
    """The neighbours' names and similarities; empty text and NaN for a bin that has none.

    `labels` gives each contig's place in `names`, or -1. Without a model of these bins, one is fitted.
    """
    if len(names) < 2:
        return [""] * len(names), np.full(len(names), np.nan)
    order = name_order(evidence.names)
    order = order[labels[order] >= 0]
    members = Membership(order, labels[order], np.ones(len(order)), len(names))
    model = model or _rough_model(evidence, _sample(members, *_TO_FIT), names)
    distances = np.full((len(model.named_bins) + 1,) * 2, np.nan, np.float32)
    if model.submodels:
        sample = evidence.take(_sample(members, *_TO_SCORE).rows).with_samples(model.samples)
        distances[:-1, :-1] = bin_distances(model, sample)
    np.fill_diagonal(distances, np.nan)
    places = positions(names, model.named_bins)  # a bin that the model lacks gets the last, empty row
    distances = np.nan_to_num(distances[np.ix_(places, places)], copy=False, nan=np.inf)
    nearest, least = distances.argmin(axis=1), distances.min(axis=1)
    found = [
        names[other] if distance < np.inf else "" for other, distance in zip(nearest, least, strict=True)
    ]
    return found, np.where(least < np.inf, np.exp(-least), np.nan)


def _sample(members: Membership, of_a_bin: int, of_all: int) -> Membership:
    return sample_each_bin(members, min(of_a_bin, of_all // members.bin_count))


def _rough_model(evidence: Evidence, members: Membership, names: list[str]) -> Model:
    evidence = evidence.take(members.rows)
    if evidence.depth is not None:
        has_reads = (evidence.depth > 0).any(axis=0)
        evidence = evidence.with_samples(sorted(np.array(evidence.samples, object)[has_reads]))
    learners = make_learners(evidence, np.arange(len(members.rows)))
    return train_roughly(evidence, learners, Membership.from_labels(members.bins, len(names)), names)
