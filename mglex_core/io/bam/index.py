"""The index of a BAM file, as a short cut to a few regions."""

from pathlib import Path

import numpy as np

from mglex_core.arrays import positions
from mglex_core.errors import StrPath
from mglex_core.io.bam.records import AlignmentHeader
from mglex_core.io.regions import Regions

_LARGEST_SHARE = 1 / 8  # of the genome; copying more takes as long as reading everything


def excerpt(path: StrPath, header: AlignmentHeader, regions: Regions, scratch: Path) -> Path | None:
    """A BAM file of the reads that touch the regions, if an index that is up to date makes that quick."""
    bam = Path(path).absolute()
    names = Path(f"{bam}.bai"), Path(f"{bam}.csi"), bam.with_suffix(".bai")
    index = next(
        (name for name in names if name.is_file() and name.stat().st_mtime >= bam.stat().st_mtime), None
    )
    known = np.flatnonzero(positions(regions.chroms, header.names) >= 0)
    size = (regions.ends - regions.starts)[known].sum()
    if index is None or not 0 < size <= _LARGEST_SHARE * header.lengths.sum():
        return None

    import pysam  # it takes a while to import

    bed, copy = scratch / "excerpt.bed", scratch / "excerpt.bam"
    lines = (f"{regions.chroms[row]}\t{regions.starts[row]}\t{regions.ends[row]}\n" for row in known)
    bed.write_text("".join(lines), "utf-8")
    verbosity = pysam.set_verbosity(0)
    try:
        with pysam.AlignmentFile(str(bam), index_filename=str(index)) as alignments:
            if list(alignments.references) != header.names:  # htslib does not end a name at white space
                return None
        options = "--no-PG", "--fast", "--region-file", str(bed), "-o", str(copy), "-X"
        pysam.view(*options, str(bam), str(index), catch_stdout=False)
    except OSError, ValueError, pysam.utils.SamtoolsError:
        return None  # reading the whole file gives the result, or a better message
    finally:
        pysam.set_verbosity(verbosity)
    return copy
