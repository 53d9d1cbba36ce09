- doc: Recovers each genome from ten of its contigs
  job:
    contigs: {class: File, path: ../test-data/contigs.fasta, filetype: fasta}
    depth: {class: File, path: ../test-data/coverage.tsv, filetype: tabular}
    known bins: {class: File, path: ../test-data/seeds.tsv, filetype: tabular}
    truth: {class: File, path: ../test-data/truth.tsv, filetype: tabular}
  outputs:
    scores:
      asserts:
        - {that: has_text, text: "prediction\tmse\tmpc\tari\tpurity\tcompleteness\tnear_complete\t"}
        # ARI and purity of 0.9 or more, and three near-complete genomes.
        - {that: has_line_matching, expression: '([^\t]+\t){3}((1\.|0\.9)\d+\t){2}[^\t]+\t3\t.*'}
    bins:
      class: Collection
      element_count: 3
      element_tests:
        genome_3:
          asserts:
            - {that: has_line, line: ">contig_1"}
            - {that: has_line, line: ">contig_3", negate: true}
