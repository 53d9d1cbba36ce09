- doc: Recovers the three genomes of the example from its reads
  job:
    contigs: {class: File, path: ../test-data/contigs.fasta, filetype: fasta}
    alignments:
      class: Collection
      collection_type: list
      elements:
        - {class: File, identifier: day 1, path: ../test-data/sample1.bam, filetype: bam}
        - {class: File, identifier: day/1, path: ../test-data/sample2.bam, filetype: bam}
        - {class: File, identifier: día 3, path: ../test-data/sample3.bam, filetype: bam}
  outputs:
    depth:
      asserts:
        - {that: has_text, text: "contig\tlength\tday 1\tday/1\tdía 3\t"}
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
