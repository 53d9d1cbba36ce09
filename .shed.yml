name: mglex
owner: mglex
description: Genome bins from metagenomes, and read clustering for bipolar methylation
long_description: |
  Sorts the contigs of a metagenome into genome bins with a calibrated likelihood model, refines the bins of
  other programs, and finds loci whose reads form a methylated and an unmethylated group. The repository
  carries its own Python package; all other requirements come from conda-forge and Bioconda.
type: unrestricted
categories:
  - Metagenomics
  - Epigenetics
include:
  - source: tools/*.xml
    strip_components: 1
  - source: tools/*.py
    strip_components: 1
  - source: tools/tool_data_table_conf.xml.*
    strip_components: 1
  - source: tools/tool-data/*
    strip_components: 1
  - LICENSE
  - mglex_core/**/*.py
  - mglex_core/metagenome/markers/default_set/*
  - mglex_core/metagenome/evidence/genome_axes.tsv
  - test-data/**
