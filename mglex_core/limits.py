"""The largest inputs that the tools accept. docs/formats.md lists the same figures."""

from mglex_core.errors import InputError, StrPath

MAX_CONTIGS = 50_000_000
MAX_CONTIG_LENGTH = 1_000_000_000
MAX_SAMPLES = 5_000
MAX_BINS = 50_000
MAX_COMPARED_BINS = 5_000
MAX_MARKERS = 2_000
MAX_PROFILE_COLUMNS = 250_000
MAX_COLUMNS = 200_000
MAX_LINE_LENGTH = 200_000_000
MAX_SITES_PER_READ = 1_000_000
MAX_SITES_PER_REGION = 100_000
MAX_CALLS_PER_REGION = 100_000_000
MAX_READS_PER_SEGMENT = 10_000_000
MAX_LINEAGE_DEPTH = 200
MAX_ALIGNMENT_BYTES = 200_000_000
MAX_READ_BYTES = 50_000_000
MAX_INDEXED_BASES = 16_000_000_000


def check_limit(
    count: int, limit: int, what: str, path: StrPath | None = None, line: int | None = None
) -> None:
    if count > limit:
        raise InputError(
            f"more than {limit:,} {what}", "check that this is the right file, or split it", path, line
        )
