"""Which sample each alignment is of, by its read group."""

import numpy as np

from mglex_core.arrays import Bytes, Integers
from mglex_core.io.bam import records as bam
from mglex_core.io.bam.records import RecordBlock
from mglex_core.jit import lean_kernel

_READ_GROUP = bam.tag_code("RG")


class ReadGroups:
    """The samples of a header, as a field names them. The last, None, is that of the reads with no name."""

    def __init__(self, header: str, field: str = "SM") -> None:
        lines = (line.split("\t") for line in header.splitlines() if line.startswith("@RG\t"))
        groups = ({cell[:2]: cell[3:] for cell in cells} for cells in lines)
        sample_of = {group.get("ID", ""): name for group in groups if (name := group.get(field, "").strip())}
        numbers = {name: number for number, name in enumerate(dict.fromkeys(sample_of.values()))}
        self.samples: list[str | None] = [*numbers, None] if len(numbers) > 1 else [None]
        self._sample_of_hash = {
            bam.text_hash(np.frombuffer(group.encode(), np.uint8), 0, len(group.encode())): numbers[name]
            for group, name in sample_of.items()
            if len(numbers) > 1
        }

    def split(self, block: RecordBlock) -> dict[int, RecordBlock]:
        """The block's records by the number of their sample."""
        if len(self.samples) == 1:
            return {0: block}
        samples = self.numbers(block)
        found = np.unique(samples).tolist()
        return {number: RecordBlock(block.data, block.starts[samples == number]) for number in found}

    def numbers(self, block: RecordBlock) -> Integers:
        """That of each record's sample."""
        if len(self.samples) == 1:
            return np.zeros_like(block.starts)
        hashes = np.empty_like(block.starts)
        _hash_groups(block.data, block.starts, hashes)
        found, group_of_record = np.unique(hashes, return_inverse=True)
        numbers = [self._sample_of_hash.get(group, len(self.samples) - 1) for group in found.tolist()]
        return np.array(numbers, np.int64)[group_of_record]


@lean_kernel
def _hash_groups(data: Bytes, starts: Integers, hashes: Integers) -> None:
    for index in range(len(starts)):
        _, _, _, tags, end = bam.layout(data, starts[index])
        letter = bam.find_tag(data, tags, end, _READ_GROUP)
        hashes[index] = bam.text_hash(data, letter + 1, end) if letter >= 0 else 0
