"""Giving small groups back to the genomes that they are part of.

Islands, ribosomal operons and the terminus of a chromosome differ enough from the rest to form groups of
their own. The test is whether a model that lacks such a group puts its contigs in one larger group, although
"none of these" is open to them.
"""

import numpy as np

from mglex_core.binning.clues import Clues
from mglex_core.binning.distinctness import are_rivals, how_assembled
from mglex_core.binning.groups import Group, describe, separation
from mglex_core.binning.reassignment import as_members, expectation, likeliest
from mglex_core.records.arrays import Integers

_TIERS = (600_000, 1_500_000)  # bases: groups under each size are tried against those over it
_LARGEST_PART, _FRAGMENT = 0.45, 0.15  # of the host's size
_LEAST_SHARE = 0.55
# Long contigs that add up to so little are no rare genome, which would have short ones.
_SCRAP, _LEAST_SHARE_OF_SCRAP = 200_000, 0.25
# Genomes that barely assemble all have the same low depth, so there the signature has to agree.
_SIGNATURE_LIMITS = (4.5, 15.0)


def absorb_satellites(parts: list[Integers], clues: Clues, threads: int) -> list[Integers]:
    groups = [describe(rows, clues) for rows in parts]
    for least, most in zip((0, *_TIERS), _TIERS, strict=False):
        hosts = [group for group in groups if group.size >= most]
        tried = [group for group in groups if least <= group.size < most]
        if not hosts or not tried:
            continue
        rows = np.concatenate([group.rows for group in tried])
        members = as_members([host.rows for host in hosts])
        members = expectation(clues.tolerant_learners, members, clues.space.lengths, threads, rows)
        choices = likeliest(members, len(clues.space.lengths))
        gains: list[list[Integers]] = [[] for _ in hosts]
        groups = [group for group in groups if group.size < least]
        for group in tried:
            chosen = choices[group.rows]
            bases = np.bincount(chosen + 1, clues.space.lengths[group.rows], len(hosts) + 1)[1:]
            best = int(bases.argmax())
            needed = _LEAST_SHARE_OF_SCRAP if group.size < _SCRAP and how_assembled(group) else _LEAST_SHARE
            if bases[best] >= needed * group.size and _could_host(hosts[best], group, clues):
                gains[best].append(group.rows[np.isin(chosen, [-1, best])])
            else:
                groups.append(group)
        groups += [
            describe(np.sort(np.concatenate([host.rows, *gained])), clues) if gained else host
            for host, gained in zip(hosts, gains, strict=True)
        ]
    return [group.rows for group in groups]


def _could_host(host: Group, satellite: Group, clues: Clues) -> bool:
    by_signature = separation(host, satellite, slice(0, clues.space.signature_size))
    assembled = how_assembled(host)
    # A stranger as deep as a well assembled host would be whole too, so a few repeated markers prove nothing.
    is_fragment = assembled == 1 and satellite.size < _FRAGMENT * host.size and satellite.copies.mean() < 0.5
    return (
        satellite.size <= _LARGEST_PART * host.size
        and by_signature < np.interp(assembled**3, [0, 1], _SIGNATURE_LIMITS)
        and (is_fragment or not are_rivals(host, satellite))
    )
