- doc: The two samples have different shares of cells at one locus, and the same shares of alleles at the other
  job:
    alignments:
      class: Collection
      collection_type: list
      elements:
        - {class: File, identifier: before, path: ../test-data/methylation.bam, filetype: bam}
        - {class: File, identifier: after, path: ../test-data/methylation-2.bam, filetype: bam}
  outputs:
    comparison:
      asserts:
        - {that: has_n_lines, n: 3}
        - {that: has_line_matching, expression: 'chr1:10\d\d-.*\t0\.[1-9]\d*'}
        - {that: has_line_matching, expression: 'chr1:46\d\d-.*\t[\d.]+e-\d+'}
    samples:
      asserts:
        - {that: has_line_matching, expression: 'chr1:46\S+\tafter\t1\t\d+\t0\.[78]\d+'}
    tagged:
      element_tests:
        after:
          asserts:
            - {that: has_size, min: 100000}
