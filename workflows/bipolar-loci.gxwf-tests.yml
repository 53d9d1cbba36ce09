- doc: Finds the imprinted and the cell-specific locus of the example, and draws their two groups of reads
  job:
    alignments: {class: File, path: ../test-data/methylation.bam, filetype: bam}
    reference: {class: File, path: ../test-data/methylation-reference.fasta, filetype: fasta}
  outputs:
    bed:
      asserts:
        - {that: has_n_lines, n: 2}
        - {that: has_line_matching, expression: 'chr1\t10\d\d\t11\d\d\t.*'}
        - {that: has_line_matching, expression: 'chr1\t46\d\d\t47\d\d\t.*'}
    clusters:
      asserts:
        # At each locus, a large unmethylated and a large methylated cluster.
        - {that: has_line_matching, expression: '\S+\t\d\t\d+\t0\.[3-6]\d+\t0\.0.*', n: 2}
        - {that: has_line_matching, expression: '\S+\t\d\t\d+\t0\.[3-6]\d+\t0\.9.*', n: 2}
    pictures:
      asserts:
        - {that: has_size, min: 10000}
