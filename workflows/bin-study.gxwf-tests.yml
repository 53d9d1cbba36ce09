- doc: Gives each of two assemblies the depths of three samples, and bins under its name
  job:
    assemblies:
      class: Collection
      collection_type: list
      elements:
        - {class: File, identifier: gut, path: ../test-data/contigs.fasta, filetype: fasta}
        - {class: File, identifier: skin 2, path: ../test-data/contigs.fasta, filetype: fasta}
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
      class: Collection
      element_tests:
        skin 2:
          asserts:
            - {that: has_text, text: "contig\tlength\tday 1\tday/1\tit's día 3\t"}
    bins:
      class: Collection
      element_count: 6
      element_tests:
        gut_bin_1:
          asserts:
            - {that: has_size, min: 250000, max: 320000}
        skin_2_bin_3:
          asserts:
            - {that: has_size, min: 250000, max: 320000}
