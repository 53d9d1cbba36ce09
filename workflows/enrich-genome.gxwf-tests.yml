- doc: Keeps most of one genome, and little else, from a plain list of ten of its contigs
  job:
    contigs: {class: File, path: ../test-data/contigs.fasta, filetype: fasta}
    depth: {class: File, path: ../test-data/coverage.tsv, filetype: tabular}
    seeds: {class: File, path: ../test-data/seed-list.txt, filetype: txt}
    genome: my genome
  outputs:
    enriched:
      asserts:
        - {that: has_size, min: 230000, max: 380000}
        - {that: has_line, line: ">contig_1"}
        - {that: has_line, line: ">contig_3", negate: true}
