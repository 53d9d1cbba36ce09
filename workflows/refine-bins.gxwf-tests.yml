- doc: Gets three whole genomes from a binning that joins two and one that splits the third
  job:
    contigs: {class: File, path: ../test-data/contigs.fasta, filetype: fasta}
    depth: {class: File, path: ../test-data/coverage.tsv, filetype: tabular}
    binnings:
      class: Collection
      collection_type: list
      elements:
        - {class: File, identifier: joined, path: ../test-data/bins-joined.tsv, filetype: tabular}
        - {class: File, identifier: split, path: ../test-data/bins-split.tsv, filetype: tabular}
    FASTA bins:
      class: Collection
      collection_type: list
      elements:
        - {class: File, identifier: "1", path: ../test-data/genome_3.fasta.gz, filetype: fasta.gz}
  outputs:
    given bins:
      asserts:
        - {that: has_line_matching, expression: '[^\t]+\t1\t.*\thigh\tbin_\d\t.*\thigh'}
    changes:
      asserts:
        - {that: has_line_matching, expression: 'joined\tA1\tbin_\d\t\d+\t\d{6}\tsplit'}
        - {that: has_line_matching, expression: 'split\tB[34]\tbin_\d\t\d+\t\d{5,6}\tmerged'}
    summary:
      asserts:
        - {that: has_n_lines, n: 4}
        - {that: has_line_matching, expression: '\w+\t(2[4-9]|30)\d{4}\t.*', n: 3}
    contig2bin:
      asserts:
        # The first two contigs are of one genome, and the third is of another.
        - {that: has_text_matching, expression: 'contig_1\t(\w+)\ncontig_2\t\1\ncontig_3\t(?!\1)'}
    bins:
      class: Collection
      element_count: 3
      element_tests:
        bin_1:
          asserts:
            - {that: has_size, min: 250000, max: 320000}
    report:
      asserts:
        - {that: has_size, min: 10000}
