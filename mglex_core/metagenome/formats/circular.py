"""Which contigs an assembler calls circular in their FASTA headers."""

import re
from collections.abc import Collection

from mglex_core.errors import StrPath
from mglex_core.io.fasta import read_fasta

# In each pattern the first group marks a circular contig; any other match marks a linear one.
_MARKS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"circular[=:-](?:(yes|true)|no|false)",  # metaMDBG, Unicycler, Canu, myloasm
        r"topology=(?:(circular)|linear)",  # NCBI
        r"(?:ptg|ctg|utg)\d{6}(?:(c)|l)\b",  # hifiasm, hifiasm-meta, miniasm
        r"^ctg\d+_[\d.]+x_(?:(c)|l)\b",  # metaMDBG before 1.0
        r"\bXO:i:(?:(1)|0)",  # Raven
        r"\bflag=(?:([23])|[01]) multi=",  # MEGAHIT
    )
]


def read_circular(path: StrPath, wanted: Collection[str]) -> dict[str, bool]:
    """For those of the wanted contigs whose headers tell."""
    told = {}
    for batch in read_fasta(path) if wanted else ():
        for name, header in zip(batch.names, batch.headers, strict=True):
            if name in wanted and (
                match := next(filter(None, (mark.search(header) for mark in _MARKS)), None)
            ):
                told[name] = match[1] is not None
    return told
