"""Giving small groups back to the genomes that they are part of.

Islands, ribosomal operons and the terminus of a chromosome differ enough from the rest to form groups of
their own. The test is whether a model that lacks such a group puts its contigs in one larger group, although
"none of these" is open to them.
"""

from itertools import pairwise

import numpy as np

from mglex_core.arrays import Floats, Integers
from mglex_core.metagenome.binning.clues import Clues
from mglex_core.metagenome.binning.distinctness import are_rivals, how_assembled, lacks_operons
from mglex_core.metagenome.binning.groups import Group, describe, separation
from mglex_core.metagenome.binning.reassignment import as_members, expectation, likeliest

_TIERS = (0, 600_000, 1_500_000, 4_000_000)  # bases: each tier is tried against all larger groups
_WHOLE_GENOME = _TIERS[2]  # so large a group can be part only of a eukaryote
_LARGEST_PART, _FRAGMENT = 0.45, 0.15  # of the host's size
_SPARE_CONTIGS = 2  # a part is not in more pieces than the rest, give or take these
_LEAST_SHARE = 0.5
# Long contigs that add up to so little are no rare genome, which would have short ones.
_SCRAP, _LEAST_SHARE_OF_SCRAP = 200_000, 0.25
# Genomes that barely assemble all have the same low depth. So the signature has to agree with such a host,
# and contigs that are not sure of it remain a group.
_SIGNATURE_LIMITS = (4.5, 15.0)
_SURE, _FEWEST_LEFT = 0.9, 10


def absorb_satellites(parts: list[Integers], clues: Clues, threads: int) -> list[Integers]:
    groups = [describe(rows, clues) for rows in parts]
    for least, most in pairwise(_TIERS):
        hosts = [group for group in groups if group.size >= most]
        tried = [group for group in groups if least <= group.size < most]
        if tried and any(least < _WHOLE_GENOME or lacks_operons(host) for host in hosts):
            groups = [group for group in groups if group.size < least] + _absorb(tried, hosts, clues, threads)
    return [group.rows for group in groups]


def _absorb(tried: list[Group], hosts: list[Group], clues: Clues, threads: int) -> list[Group]:
    lengths, asked = clues.space.lengths, np.concatenate([group.rows for group in tried])
    members = as_members([host.rows for host in hosts])
    found = expectation(clues.tolerant_learners, members, lengths, threads, asked)
    choices, is_sure = likeliest(found, len(lengths)), np.zeros(len(lengths), bool)
    is_sure[found.rows[found.shares >= _SURE]] = True
    left, grown = [], [[host.rows] for host in hosts]
    for group in tried:
        chosen = choices[group.rows]
        shares: Floats = np.bincount(chosen + 1, lengths[group.rows], len(hosts) + 1)[1:] / group.size
        best = int(shares.argmax())
        is_plain = (chosen == best) & is_sure[group.rows]
        # What could be a bin of its own, such as a large plasmid, goes only on the word of sure contigs.
        share = shares[best] if group.size < _SCRAP else lengths[group.rows[is_plain]].sum() / group.size
        if not _is_part_of(hosts[best], group, share, clues):
            left.append(group)
        elif how_assembled(hosts[best]) == 0 and np.sum(~is_plain) >= _FEWEST_LEFT:
            grown[best].append(group.rows[is_plain])
            left.append(describe(group.rows[~is_plain], clues))
        else:
            grown[best].append(group.rows[np.isin(chosen, [-1, best])])
    return left + [
        describe(np.sort(np.concatenate(parts)), clues) if len(parts) > 1 else host
        for host, parts in zip(hosts, grown, strict=True)
    ]


def _is_part_of(host: Group, satellite: Group, share: float, clues: Clues) -> bool:
    """`share` is that of the satellite's bases which choose the host."""
    is_scrap = satellite.size < _SCRAP and how_assembled(satellite) > 0
    by_signature = separation(host, satellite, slice(0, clues.space.signature_size))
    assembled = how_assembled(host)
    # A stranger as deep as a well assembled host would be whole too, so a few repeated markers prove nothing.
    is_fragment = assembled == 1 and satellite.size < _FRAGMENT * host.size
    is_fragment &= 2 * satellite.copies.sum() < clues.genes.set_size
    return bool(
        share >= (_LEAST_SHARE_OF_SCRAP if is_scrap else _LEAST_SHARE)
        and satellite.size <= _LARGEST_PART * host.size
        and len(satellite.rows) <= len(host.rows) + _SPARE_CONTIGS
        and (satellite.size < _WHOLE_GENOME or lacks_operons(host))
        and by_signature < np.interp(assembled**3, [0, 1], _SIGNATURE_LIMITS)
        and (is_fragment or not are_rivals(host, satellite))
    )
