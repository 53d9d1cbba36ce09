"""Damage small tables and FASTA files at random; every reader must give a result or an `InputError`.

Run `python tests/fuzz_tables.py SECONDS`. `test_tables.py` runs a few hundred cases.
"""

import gzip
import random
import sys
import tempfile
import time
from contextlib import suppress
from itertools import count
from pathlib import Path
from unittest.mock import patch

import test_bins
import test_taxonomy

from mglex_core.errors import InputError
from mglex_core.formats import text
from mglex_core.formats.bins import read_bins
from mglex_core.formats.composition import read_composition
from mglex_core.formats.fasta import read_lengths
from mglex_core.formats.taxonomy import read_taxonomy

COUNTS = "contig\tlength\tAA\tAC\tAG\tAT\tCA\tCC\tCG\tGA\tGC\tTA\n" + "a" + "\t1" * 11 + "\nb" + "\t20" * 11
CASES = [
    *((read_bins, content) for content in test_bins.FORMS.values()),
    *((lambda path: read_bins(path, ["007", "NA"]), content) for content in test_bins.FORMS.values()),
    *((read_taxonomy, content) for content, _ in (test_taxonomy.NUMBERED | test_taxonomy.NAMED).values()),
    *[(read_lengths, ">a b\nACGT\nac\n>c\nNN\n"), (read_composition, COUNTS)] * 8,
]
PIECES = [bytes([byte]) for byte in b'\t\n\r ,;"#@>:-.0\x00\x1f\xff']
PIECES += [b"", b"nan", b"9" * 25, "\ufeff²".encode()]


def damage(content, draw):
    for _ in range(draw.randint(1, 4)):
        start, other = draw.randint(0, len(content)), draw.randint(0, len(content))
        piece = draw.choice([*PIECES, content[other : other + 20]])
        content = content[:start] + piece + content[start + draw.choice([0, 0, 1, 1, 5, 30, 9999]) :]
    return content


def run_case(seed, path):
    draw = random.Random(seed)
    reader, content = draw.choice(CASES)
    path.write_bytes(
        damage(content.encode() if seed % 20 else gzip.compress(content.encode(), mtime=0), draw)
    )
    with suppress(InputError), patch.object(text, "BLOCK_SIZE", draw.choice([64, 1 << 20])):
        reader(path)


if __name__ == "__main__":
    end = time.monotonic() + float(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        for seed in count():
            try:
                run_case(seed, Path(folder, "input"))
            except Exception as error:
                print(f"seed {seed}: {error!r} on {Path(folder, 'input').read_bytes()!r}")
            if time.monotonic() > end:
                break
    print(f"{seed + 1:,} cases")
