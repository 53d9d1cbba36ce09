<tool id="mglex_bin" name="MGLEX bin" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>sort the contigs of a metagenome into genome bins</description>
    <macros>
        <import>macros.xml</import>
        <import>macros_binning.xml</import>
    </macros>
    <expand macro="setup" topic="topic_3174" operation="operation_3798"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
@MGLEX@ bin
    @BINNING@
    ]]></command>
    <expand macro="job_inputs"/>
    <inputs>
        <expand macro="contigs"/>
        <expand macro="binning_evidence"/>
        <expand macro="binning_options"/>
    </inputs>
    <outputs>
        <expand macro="binning_outputs"/>
    </outputs>
    <tests>
        <test expect_num_outputs="13">
            <param name="contigs" value="contigs.fasta"/>
            <conditional name="depth">
                <param name="source" value="alignments"/>
                <param name="alignments" value="sample1.bam,sample2.bam,sample3.bam" ftype="bam"/>
            </conditional>
            <section name="advanced">
                <param name="sample_id" value="gut.1"/>
                <param name="further" value="contig_table,coverage,markers,unbinned,model,biobox,run"/>
            </section>
            <expand macro="expect_three_genomes"/>
            <output name="summary" ftype="tabular">
                <assert_contents>
                    <has_text text="depth_sample1.bam&#9;depth_sample2.bam&#9;depth_sample3.bam"/>
                    <has_line_matching expression="bin_[123]\t(2[4-9]|30)\d{4}\t.*" n="3"/>
                </assert_contents>
            </output>
            <output_collection name="good_bins" type="list" count="3"/>
            <output name="contig_table" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="contig\tbin\t.*\tgc\t.*\tdepth_sample3.bam"/>
                </assert_contents>
            </output>
            <output name="coverage" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="contig_\d+\t\d+(\t[\d.]+){6}" min="150"/>
                </assert_contents>
            </output>
            <output name="markers" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="contig_\d+\t\w+\t\d+\t\d+\t[+-]\t.*" min="100"/>
                </assert_contents>
            </output>
            <output name="unbinned" ftype="fasta">
                <assert_contents>
                    <has_line_matching expression="&gt;contig_\d+" min="1" max="70"/>
                </assert_contents>
            </output>
            <output name="model" ftype="json">
                <assert_contents>
                    <has_text text="bin_3"/>
                </assert_contents>
            </output>
            <output name="biobox" ftype="tabular">
                <assert_contents>
                    <has_line line="@SampleID:gut.1"/>
                    <has_line_matching expression="contig_\d+\tbin_[123].*" min="130"/>
                </assert_contents>
            </output>
            <output name="run" ftype="yaml">
                <assert_contents>
                    <has_text text="sample3.bam"/>
                </assert_contents>
            </output>
        </test>
        <test expect_num_outputs="5">
            <param name="contigs" value="contigs.fasta"/>
            <conditional name="depth">
                <param name="source" value="table"/>
                <param name="coverage" value="coverage.tsv" ftype="tabular"/>
                <param name="links" value="links.tsv" ftype="tabular"/>
            </conditional>
            <conditional name="naming">
                <param name="source" value="assembly"/>
            </conditional>
            <param name="good" value="none"/>
            <section name="advanced">
                <param name="taxonomy" value="lineages.tsv" ftype="tabular"/>
                <conditional name="genes">
                    <param name="source" value="table"/>
                    <param name="markers" value="markers.tsv" ftype="tabular"/>
                </conditional>
            </section>
            <output name="summary" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="contigs_bin_[123]\t.*\tBacteria;.*" n="3"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Sorts the contigs of a metagenome into bins, each of which should be one genome. Contigs go together if they have the same
sequence composition, and the same read depth in each sample. Single-copy marker genes show where a bin holds two genomes
or half of one. You need not know how many genomes there are, and there is no database to install.

**Input**

- *Contigs*: an assembly, from MEGAHIT, metaSPAdes or Flye for example.
- *Reads* of each sample, as FASTQ or FASTA: short, HiFi or Nanopore. They need no alignment, but *aligned reads* serve too.
  One sample is enough. Related samples help, even if their reads were not in the assembly. For many large samples, use a
  workflow that runs **MGLEX coverage** once a sample, and give its *depth table*.

**Output**

@BINNING_HELP@
    ]]></help>
    <expand macro="citations"/>
</tool>
