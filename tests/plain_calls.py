"""What `calls` does, slowly and with pysam's own reading of CIGARs and modification tags."""

from collections import defaultdict

import pysam

from mglex_core.methylation.calling.calls import CallOptions
from mglex_core.methylation.calling.fragments import MATE_REACH

LEFT_OUT = pysam.FUNMAP | pysam.FSECONDARY | pysam.FSUPPLEMENTARY | pysam.FQCFAIL


def plain_calls(path, options=CallOptions(), genome=None, variants=None):  # noqa: B008
    """Sorted (read, chrom, haplotype, {site: call}). `variants` maps (chrom, site) to REF and the ALTs."""
    pieces = defaultdict(list)
    with pysam.AlignmentFile(str(path)) as bam:
        for number, read in enumerate(bam):
            if read.flag & LEFT_OUT or read.mapping_quality < options.min_mapq or not read.query_sequence:
                continue
            if read.is_duplicate and not options.keep_duplicates:
                continue
            calls = dict(read_calls(read, options, genome, variants))
            if genome and not variants:
                calls = {site: call for site, call in calls.items() if is_cpg(genome, read, site)}
            if calls:
                haplotype = str(read.get_tag("HP")) if read.has_tag("HP") else ""
                key = read.query_name, read.reference_name, None if read.is_paired else number
                pieces[key].append((haplotype, calls))
    fragments = []
    for (name, chrom, _), mates in pieces.items():
        firsts = [min(calls) for _, calls in mates]
        for group in [mates] if max(firsts) - min(firsts) <= MATE_REACH else [[mate] for mate in mates]:
            haplotypes = {haplotype for haplotype, _ in group} - {""}
            if calls := agreed(pair for _, calls in group for pair in calls.items()):
                fragments.append((name, chrom, haplotypes.pop() if len(haplotypes) == 1 else "", calls))
    return in_order(fragments)


def in_order(fragments):
    return sorted(fragments, key=lambda fragment: (*fragment[:3], sorted(fragment[3].items())))


def agreed(pairs):
    states = defaultdict(set)
    for site, call in pairs:
        states[site].add(call)
    return {site: calls.pop() for site, calls in sorted(states.items()) if len(calls) == 1}


def is_cpg(genome, read, site):
    return site >= 0 and genome[read.reference_name][site : site + 2].upper() == "CG"


def read_calls(read, options, genome, variants):
    untrimmed = untrimmed_indices(read, options)
    if variants is None and not has_text(read, "XM") and (has_text(read, "MM") or has_text(read, "Mm")):
        yield from agreed(modification_calls(read, options, untrimmed)).items()
        return
    strand = next((read.get_tag(tag)[0] for tag in ("XG", "YD", "ZS") if has_text(read, tag)), "u")
    sequence, qualities = read.query_sequence, read.query_qualities
    for index, position in read.get_aligned_pairs(matches_only=True):
        if index not in untrimmed or (qualities and qualities[index] < options.min_base_quality):
            continue
        base, is_bottom = sequence[index], strand in "Gr-"
        if variants is not None:
            alleles = variants.get((read.reference_name, position), ("", ""))
            source, result = "GA" if is_bottom else "CT" if strand != "u" else "--"
            zero, one = (set(allele + allele.replace(source, result)) for allele in alleles)
            if not zero & one and base in zero | one:
                yield position, int(base in one)
        elif has_text(read, "XM"):
            site = position - (base in "GA" if strand == "u" else is_bottom)
            if read.get_tag("XM")[index] in "zZ" and site >= 0:
                yield site, int(read.get_tag("XM")[index] == "Z")
        elif strand != "u" and base in ("AG" if is_bottom else "TC"):
            yield position - is_bottom, int(base in "GC")


def has_text(read, tag):
    return read.has_tag(tag) and isinstance(read.get_tag(tag), str)


def untrimmed_indices(read, options):
    start, end = options.trims[2:] if read.is_paired and read.is_read2 else options.trims[:2]
    left, right = (end, start) if read.is_reverse else (start, end)
    operation, length = read.cigartuples[0]
    clipped = length if operation == pysam.CHARD_CLIP else 0
    return range(left - clipped, read.infer_read_length() - right - clipped)


def modification_calls(read, options, untrimmed):
    sequence, tag = read.query_sequence, read.get_tag("MM" if read.has_tag("MM") else "Mm")
    chances = defaultdict(dict)
    for (base, _, code), listed in read.modified_bases.items():
        for index, value in listed if base in "CG" else []:
            chances[index][code] = (value + 0.5) / 256
    for head in (entry.split(",")[0] for entry in tag.split(";")):
        is_implicit = head.endswith(".") or not (head.endswith("?") or options.unlisted_unknown)
        if "m" in head and is_implicit:
            stored = "CG"[head.startswith("G") != read.is_reverse]
            for index in (index for index, base in enumerate(sequence) if base == stored):
                chances[index].setdefault("m", 0)

    pairs = read.get_aligned_pairs(matches_only=True, with_seq=read.has_tag("MD"))
    positions = {index: position for index, position, *base in pairs if not "".join(base).islower()}
    for index, chance in chances.items():
        first = index - (sequence[index] == "G")
        is_aligned = first in positions and positions.get(first + 1) == positions[first] + 1
        if is_aligned and sequence[first : first + 2] == "CG" and "m" in chance and index in untrimmed:
            states = {"methylated": chance["m"], "unmethylated": 1 - sum(chance.values()), "missing": 0}
            states[options.hydroxymethyl] += chance.get("h", 0)
            for call, state in enumerate(("unmethylated", "methylated")):
                if states[state] >= options.min_confidence:
                    yield positions[first], call
