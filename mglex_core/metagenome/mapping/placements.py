"""The rows that say where reads lie."""

from mglex_core.arrays import Integers
from mglex_core.jit import lean_kernel

# READ counts from the block's first read, and MOLECULE is the same for both mates. The rows of a molecule in
# one part follow each other in their order along it. START and END count from the contig's start. ERRORS are
# bases that differ. SHARES is the number of rows among which this stretch of the read is shared out.
READ, MOLECULE, CONTIG, START, END, ERRORS, SHARES, COLUMNS = range(8)
NO_MOLECULE = -1  # of a place that is too doubtful to make a link
MOST_SHARES = 4
WHOLE_READ = 12  # the weight of a read, which any number of shares divides


@lean_kernel
def add_placement(
    rows: Integers, row: int, origin: tuple[int, int], place: tuple[int, int, int], errors: int, shares: int
) -> None:
    rows[row, READ], rows[row, MOLECULE] = origin
    rows[row, CONTIG], rows[row, START], rows[row, END] = place
    rows[row, ERRORS], rows[row, SHARES] = errors, min(shares, MOST_SHARES)


@lean_kernel
def gets_share(rank: int, ties: int, turn: int) -> bool:
    """Of many equally good places, each `turn` takes a different few."""
    return ties <= MOST_SHARES or (rank + turn) % ties < MOST_SHARES
