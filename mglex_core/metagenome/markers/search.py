"""The search for marker genes: seeds, then a quick score, then HMMER itself where that leaves doubt."""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from pyhmmer.easel import DigitalSequenceBlock, TextSequence
from pyhmmer.plan7 import Pipeline

from mglex_core.arrays import Bytes
from mglex_core.io.fasta import Sequences
from mglex_core.metagenome.markers.genes import MarkerProfile, Markers, MarkerSet
from mglex_core.metagenome.markers.scores import Alignment, ProfileScorer
from mglex_core.metagenome.markers.seeds import SeedIndex
from mglex_core.metagenome.markers.translation import Place, Translation, spellings

# The quick score may be off by these bits and this share of the cut-off, and by as much as its bias.
_DOUBT_BITS, _DOUBT_SHARE = 8, 0.08
_SLACK = 100  # a gene is read this far from its seed, and twice the length of its profile
_Match = tuple[str, Alignment]  # with the marker's name


@dataclass(frozen=True)
class Gene:
    contig: str
    marker: str
    place: Place
    alignment: Alignment


class MarkerSearch:
    """A marker set, ready to search with. Threads may share it."""

    def __init__(self, profiles: Sequence[MarkerProfile]) -> None:
        self._profiles = profiles
        self._scorers = [ProfileScorer(profile.hmm) for profile in profiles]
        self._local = threading.local()
        self._index = SeedIndex(self._scorers, np.array([profile.cutoff for profile in profiles]))

    def find_genes(self, sequences: Sequences) -> list[Gene]:
        translation = Translation(sequences.bases)
        matches = []
        covered = [0] * len(self._profiles)
        for number, position in self._index.find_candidates(translation.residues):
            if position < covered[number]:
                continue
            start, end = translation.open_frame(position, 2 * self._scorers[number].length + _SLACK)
            covered[number] = end
            if alignment := self._match(number, translation.residues[start:end]):
                moved = replace(alignment, first=start + alignment.first, last=start + alignment.last)
                matches.append((self._profiles[number].name, moved))
        genes = []
        for marker, alignment in _best_of_overlapping(matches):
            place = translation.locate_gene(alignment.first, alignment.last)
            genes.append(Gene(sequences.names[place.contig], marker, place, alignment))
        return sorted(genes, key=lambda gene: (gene.place, gene.marker))

    def _match(self, number: int, residues: Bytes) -> Alignment | None:
        profile = self._profiles[number]
        doubt = _DOUBT_BITS + _DOUBT_SHARE * profile.cutoff
        alignment = self._scorers[number].align(residues, profile.cutoff - doubt)
        if alignment is None or alignment.score - alignment.bias >= profile.cutoff + doubt:
            return alignment
        score = self._hmmer_score(profile, residues)
        return replace(alignment, score=score) if score >= profile.cutoff else None

    def _hmmer_score(self, profile: MarkerProfile, residues: Bytes) -> float:
        alphabet = profile.hmm.alphabet
        # One pipeline a thread: each holds megabytes that only the garbage collector would free.
        if not hasattr(self._local, "pipeline"):
            self._local.pipeline = Pipeline(alphabet)
        self._local.pipeline.clear()
        proteins = [TextSequence(sequence=text).digitize(alphabet) for text in spellings(residues)]
        hits = self._local.pipeline.search_hmm(profile.hmm, DigitalSequenceBlock(alphabet, proteins))
        return max((hit.score for hit in hits), default=float("-inf"))


def tabulate(genes: Sequence[Gene], marker_set: MarkerSet) -> Markers:
    return Markers(
        marker_set,
        [gene.contig for gene in genes],
        [gene.marker for gene in genes],
        np.array([gene.place.start for gene in genes], np.int64),
        np.array([gene.place.end for gene in genes], np.int64),
        np.array([gene.place.forward for gene in genes], np.bool_),
        np.round([gene.alignment.score for gene in genes], 1),
        np.array([gene.alignment.first_column for gene in genes], np.int64),
        np.array([gene.alignment.last_column for gene in genes], np.int64),
    )


def _best_of_overlapping(matches: Iterable[_Match]) -> list[_Match]:
    """A gene that matches related profiles goes to the best. The two parts of a fused gene both stay."""
    groups: list[list[_Match]] = []
    reach = -1
    for match in sorted(matches, key=lambda match: match[1].first):
        if match[1].first > reach:
            groups.append([])
        groups[-1].append(match)
        reach = max(reach, match[1].last)
    kept = []
    for group in groups:
        while group:
            kept.append(max(group, key=lambda match: match[1].score))
            group = [match for match in group if not _overlap(match[1], kept[-1][1])]
    return kept


def _overlap(one: Alignment, other: Alignment) -> bool:
    shared = min(one.last, other.last) - max(one.first, other.first)
    return 2 * shared >= min(one.last - one.first, other.last - other.first)
