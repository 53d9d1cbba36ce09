"""The complement of DNA."""

COMPLEMENT = bytes.maketrans(b"ACGT", b"TGCA")


def reverse_complement(bases: bytes) -> bytes:
    """Letters other than A, C, G and T stay as they are."""
    return bases.translate(COMPLEMENT)[::-1]
