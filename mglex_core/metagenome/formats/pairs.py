"""Simulated read pairs as a sorted BAM file."""

import io
import math
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import polars as pl

from mglex_core.io.bam import records as bam
from mglex_core.io.bam.writer import sort_alignments
from mglex_core.io.text import open_output
from mglex_core.metagenome.evidence.coverage import Coverage
from mglex_core.metagenome.simulation.pairs import ReadPairs

_MAPPING_QUALITY, _BEST_BASE_QUALITY = 60, 40
_FEW_PAIRS = 50_000  # more get the quickest compression; the usual one takes half of a run


def write_pairs(
    path: Path, contigs: Coverage, blocks: Iterable[ReadPairs], error_rate: float, scratch: Path, threads: int
) -> None:
    """`contigs` gives the names and lengths of the references."""
    names, lengths = contigs.names, contigs.lengths
    assert lengths is not None
    unsorted = scratch / "unsorted.sam.gz"
    references = pl.Series([*names, "*"])
    quality = chr(33 + round(-10 * math.log10(max(error_rate, 10 ** (-_BEST_BASE_QUALITY / 10)))))
    with open_output(unsorted) as handle:
        lines = (f"@SQ\tSN:{name}\tLN:{length}\n" for name, length in zip(names, lengths, strict=True))
        handle.write("".join(lines).encode())
        written = 0
        for pairs in blocks:
            text = io.BytesIO()
            records = _sam_records(pairs, written, references, quality)
            records.write_csv(text, include_header=False, separator="\t", quote_style="never")
            handle.write(text.getbuffer())
            written += len(pairs.contigs)
    sort_alignments(unsorted, path, threads, None, quick=written > _FEW_PAIRS)
    unsorted.unlink()


def _sam_records(pairs: ReadPairs, first_number: int, references: pl.Series, quality: str) -> pl.DataFrame:
    count, _, length = pairs.bases.shape
    mapped = pairs.contigs >= 0
    together = mapped & (pairs.contigs == pairs.contigs[:, ::-1])
    flags = (
        bam.PAIRED
        + np.array([bam.FIRST_MATE, bam.SECOND_MATE])
        + bam.PROPER_PAIR * together
        + bam.UNMAPPED * ~mapped
        + bam.MATE_UNMAPPED * ~mapped[:, ::-1]
        + bam.REVERSE * pairs.reverse
        + bam.MATE_REVERSE * pairs.reverse[:, ::-1]
    )
    # An unmapped read is listed at the place of its mate.
    contigs = np.where(mapped, pairs.contigs, pairs.contigs[:, ::-1])
    places = np.where(contigs < 0, 0, np.where(mapped, pairs.starts, pairs.starts[:, ::-1]) + 1)
    span = (pairs.starts + pairs.aligned).max(axis=1) - pairs.starts.min(axis=1)
    parts = {
        "number": np.repeat(np.arange(count) + first_number + 1, 2),
        "mapped": mapped,
        "before": pairs.clipped,
        "aligned": pairs.aligned,
        "after": length - pairs.clipped - pairs.aligned,
        "mismatches": pairs.mismatches,
    }
    before, after = (
        pl.when(pl.col(side) > 0).then(pl.format("{}S", side)).otherwise(pl.lit(""))
        for side in ("before", "after")
    )
    cigar = pl.format("{}{}M{}", before, "aligned", after)
    return pl.DataFrame({name: values.ravel() for name, values in parts.items()}).select(
        name=pl.format("r{}", "number"),
        flag=pl.Series(flags.ravel()),
        contig=references.gather(contigs.ravel()),
        place=pl.Series(places.ravel()),
        mapping_quality=pl.col("mapped") * _MAPPING_QUALITY,
        cigar=pl.when("mapped").then(cigar).otherwise(pl.lit("*")),
        mate_contig=references.gather(contigs[:, ::-1].ravel()),
        mate_place=pl.Series(places[:, ::-1].ravel()),
        insert=pl.Series((together * np.where(pairs.reverse, -1, 1) * span[:, None]).ravel()),
        bases=pl.Series(np.ascontiguousarray(pairs.bases).view(f"S{length}").ravel()).cast(pl.String),
        qualities=pl.lit(quality * length),
        tag=pl.format("NM:i:{}", pl.col("mismatches") * pl.col("mapped")),
    )
