"""The genetic code of bacteria and archaea."""

from itertools import product

from Bio.Data.CodonTable import unambiguous_dna_by_id

# The amino acid of each codon, or * for a stop. Codons are numbered in base 4, in the order ACGT.
STANDARD_CODE = "".join(
    unambiguous_dna_by_id[11].forward_table.get("".join(codon), "*") for codon in product("ACGT", repeat=3)
)
