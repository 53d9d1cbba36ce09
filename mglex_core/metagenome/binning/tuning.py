"""The main numbers of the search, chosen by its results. `benchmarks/sensitivity.py` varies each."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    # Noise. Each component fits its own scale, so these mostly set how noise falls with a contig's length.
    dimensions: float = 64  # of k-mer space; along further ones, genomes differ less than their centres err
    long_range_noise: float = 0.1  # islands and skews average out only with the square root of the length
    depth_noise: float = 0.01  # variance of the log depth of long contigs, from GC bias and replication
    depth_noise_length: float = 3000  # bases at which counting reads doubles that variance
    least_unit: float = 0.1  # of a sample's mean depth; below it, differences count as noise of counting
    absence_noise: float = 0.3  # least noise where a sample has no reads, or zeros would match too well
    tail: float = 6  # degrees of freedom of Student's t: repeats and islands lie far out
    composition_weight: float = 0.7  # the dimensions share their outliers, and tell less than they seem to
    prior_contigs: float = 3  # a component's own scale gets half the say when it has this many

    # Components
    piece_size: float = 700_000  # bases in a component at the start: less than nearly every genome
    component_cost: float = 15  # log likelihood; about what a cut through one genome gains by chance
    extra_copy: float = 0.03  # the chance that a genome has a second copy of a single-copy gene
    label_error: float = 0.02  # how often a taxon, a given bin or a link between contigs is wrong

    # The log odds that two parts are one genome, from a logistic regression on known genomes
    long_contig: float = 50_000  # bases; such a contig is measured as well as a component, and is a part
    joining_odds: float = 6.4  # for parts that do not differ
    composition_cost: float = 2.35  # of the distance between their signatures
    depth_cost: float = 1.1  # of that between their depths
    profile_cost: float = 0.35  # of that between their depths' proportions among the samples
    crowding_cost: float = 5  # of their contigs' doubt: where genomes crowd, parts lie close by chance
    marker_weight: float = 0.15  # of the markers' score; far below 1, as parts are seldom quite pure
    host_sharpness: float = 4  # the odds are for one pair; between two genomes a difference says more

    # The log odds that a contig is from its group's main genome, fitted likewise
    purity_odds: float = -3.0  # at the terms' origin, where a group is all doubt and has no marker
    doubt_cost: float = 2.1  # of its members' mean doubt
    width_cost: float = 15  # of the spread of its depths
    marker_support: float = 3.4  # of a whole set of marker genes with no repeats
