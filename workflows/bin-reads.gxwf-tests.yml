- doc: Recovers the three genomes of the example, with a job for each sample
  job:
    contigs: {class: File, path: ../test-data/contigs.fasta, filetype: fasta}
    reads:
      class: Collection
      collection_type: list:paired
      elements:
        - class: Collection
          type: paired
          identifier: day 1
          elements:
            - {class: File, identifier: forward, path: ../test-data/sample1_1.fq.gz, filetype: fastqsanger.gz}
            - {class: File, identifier: reverse, path: ../test-data/sample1_2.fq.gz, filetype: fastqsanger.gz}
        - class: Collection
          type: paired
          identifier: day/1
          elements:
            - {class: File, identifier: forward, path: ../test-data/sample2_1.fq.gz, filetype: fastqsanger.gz}
            - {class: File, identifier: reverse, path: ../test-data/sample2_2.fq.gz, filetype: fastqsanger.gz}
        - class: Collection
          type: paired
          identifier: it's día 3
          elements:
            - {class: File, identifier: forward, path: ../test-data/sample3_1.fq.gz, filetype: fastqsanger.gz}
            - {class: File, identifier: reverse, path: ../test-data/sample3_2.fq.gz, filetype: fastqsanger.gz}
  outputs:
    depth:
      asserts:
        - {that: has_text, text: "contig\tlength\tday 1\tday/1\tit's día 3\t"}
    summary:
      asserts:
        - {that: has_line_matching, expression: '\w+\t(2[4-9]|30)\d{4}\t.*', n: 3}
