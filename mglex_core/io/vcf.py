"""VCF and BCF files, for their substitutions."""

from array import array
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pysam

from mglex_core.errors import InputError, StrPath
from mglex_core.io.regions import MAX_POSITION
from mglex_core.io.sites import BASE_A, BASE_C, BASE_G, BASE_T, Variants, check_shared_chromosome
from mglex_core.progress import log

_BASES = {"A": BASE_A, "C": BASE_C, "G": BASE_G, "T": BASE_T}


def read_variants(path: StrPath, chroms: Sequence[str], genotypes: bool = False) -> Variants:
    """The substitutions that pass their filters. Several bases in a row count one by one.

    Reading the `genotypes` takes longer; without them, each variant may be heterozygous.
    """
    numbers = {name: number for number, name in enumerate(chroms)}
    places, alleles, mixed = array("q"), array("B"), array("B")
    seen: dict[str, None] = {}
    records = used = 0
    for chrom, start, (reference, *alternatives), filters, is_mixed in _records(path, genotypes):
        seen[chrom] = None
        before = len(places)
        if chrom in numbers and filters in ([], ["PASS"]) and 0 <= start <= MAX_POSITION - len(reference):
            for offset, pair in _substitutions(reference, alternatives):
                places.append((numbers[chrom] << 32) + start + offset)
                alleles.append(pair)
                mixed.append(is_mixed)
        records += 1
        used += len(places) > before
    check_shared_chromosome(list(seen), chroms, path)
    log.info(
        "%s: %s of %s records are substitutions that pass their filters, on known chromosomes",
        *(path, f"{used:,}", f"{records:,}"),
    )
    unique, rows = np.unique(np.asarray(places), return_inverse=True)
    merged = np.zeros(len(unique), np.uint8)
    np.bitwise_or.at(merged, rows, np.asarray(alleles))
    return Variants(unique, merged, np.bincount(rows, mixed, len(unique)) > 0)


def _substitutions(reference: str, alternatives: list[str]) -> Iterator[tuple[int, int]]:
    for alternative in alternatives:
        if len(alternative) == len(reference) and alternative.isalpha():
            for offset, (old, new) in enumerate(zip(reference.upper(), alternative.upper(), strict=True)):
                if old != new and old in _BASES and new in _BASES:
                    yield offset, _BASES[old] << 4 | _BASES[new]


def _may_be_heterozygous(record: pysam.VariantRecord) -> bool:
    genotypes = [sample.get("GT") or (None,) for sample in record.samples.values()]
    known = [genotype for genotype in genotypes if None not in genotype]
    return not known or any(len(set(genotype)) > 1 for genotype in known)


def _records(
    path: StrPath, genotypes: bool
) -> Iterator[tuple[str, int, tuple[str, ...], list[int | str], bool]]:
    verbosity = pysam.set_verbosity(0)
    count = None
    try:
        # Given a name, htslib would also look for an index, and fail on plain gzip.
        with (
            Path(path).open("rb") as source,
            pysam.VariantFile(source, drop_samples=not genotypes) as records,
        ):
            count = 0
            for record in records:
                is_mixed = not genotypes or _may_be_heterozygous(record)
                yield record.chrom, record.start, record.alleles or ("",), record.filter.keys(), is_mixed
                count += 1
    except (OSError, ValueError, TypeError) as error:
        if isinstance(error, PermissionError):
            raise
        if count is None:
            problem = "this is not a whole VCF or BCF file"
            remedy = "it must start with '##fileformat=VCF', and have a '#CHROM' line with tabs and no spaces"
            raise InputError(problem, remedy, path) from error
        problem = f"variant number {count + 1:,} is damaged, cut short or an empty line"
        raise InputError(problem, "mend or remove it, or copy the file again", path) from error
    finally:
        pysam.set_verbosity(verbosity)
