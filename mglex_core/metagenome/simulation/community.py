"""The description of a community to simulate. Each field is a key of the community file."""

from dataclasses import dataclass, field

from mglex_core.limits import MAX_BINS, MAX_CONTIG_LENGTH, MAX_CONTIGS, MAX_SAMPLES

# For each kind of assembly, the mean length of a well covered genome's contigs.
USUAL_CONTIG_LENGTH = {"short-read": 30_000, "long-read": 800_000, "pieces": 1_000}
MAX_GENOME_SIZE = 100_000_000


def _between[Number: (int, float)](low: Number, default: Number, high: Number) -> Number:
    return field(default=default, metadata={"range": (low, high)})


@dataclass(frozen=True)
class SyntheticGroup:
    name: str = "genome"
    count: int = _between(1, 10, MAX_BINS)
    size: int = _between(1_000, 2_000_000, MAX_GENOME_SIZE)
    size_spread: float = _between(0.0, 0.3, 2.0)


@dataclass(frozen=True)
class Community:
    synthetic: tuple[SyntheticGroup, ...] = ()
    strains: int = _between(0, 0, MAX_BINS)
    strain_identity: float = _between(0.8, 0.97, 1.0)
    markers: bool = False

    samples: int = _between(1, 3, MAX_SAMPLES)
    depth: float = _between(0.001, 10.0, 10_000.0)
    abundance_spread: float = _between(0.0, 1.0, 5.0)
    sample_spread: float = _between(0.0, 1.0, 5.0)
    absent: float = _between(0.0, 0.1, 1.0)
    growing: float = _between(0.0, 0.0, 1.0)
    max_doublings: float = _between(1.0, 5.0, 20.0)

    assembly: str = field(default="short-read", metadata={"choices": tuple(USUAL_CONTIG_LENGTH)})
    contig_length: int = _between(100, 0, MAX_CONTIG_LENGTH)  # 0 until set: the usual one
    min_contig_length: int = _between(100, 1_000, MAX_CONTIG_LENGTH)
    contigs_per_genome: int = _between(0, 0, MAX_CONTIGS)  # 0: all

    peak_to_trough: float = _between(1.0, 1.6, 10.0)
    gc_bias: float = _between(0.0, 1.0, 10.0)
    repeats: float = _between(0.0, 0.02, 1.0)
    depth_noise: float = _between(0.0, 0.1, 2.0)

    alignments: bool = False
    read_length: int = _between(30, 150, 1_000)
    insert_size: int = _between(30, 400, 20_000)
    error_rate: float = _between(0.0, 0.002, 0.2)

    @property
    def sample_names(self) -> list[str]:
        return [f"sample{number + 1}" for number in range(self.samples)]

    @property
    def usual_contig_length(self) -> int:
        return self.contig_length or USUAL_CONTIG_LENGTH[self.assembly]
