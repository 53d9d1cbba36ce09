<tool id="mglex_refine" name="MGLEX refine" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>improve and combine the bins of any programs</description>
    <macros>
        <import>macros.xml</import>
        <import>macros_binning.xml</import>
    </macros>
    <expand macro="setup" topic="topic_3174" operation="operation_3798"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
@LINK_COLLECTIONS@
@MGLEX@ refine
    #if $bins
        #for $table in $bins
            --bins '$table'
        #end for
    #end if
    #for $number, $item in enumerate($collections, 1)
        --bins collection_$number
    #end for
    @BINNING@ &&
@NAME_COLUMNS@ result/assignments.tsv result/summary.tsv result/changes.tsv
    ]]></command>
    <expand macro="job_inputs"/>
    <inputs>
        <expand macro="contigs"/>
        <expand macro="binnings" argument="--bins"/>
        <expand macro="binning_evidence"/>
        <expand macro="binning_options"/>
    </inputs>
    <outputs>
        <expand macro="result_table" name="changes" title="changes"/>
        <expand macro="binning_outputs"/>
    </outputs>
    <tests>
        <test expect_num_outputs="6">
            <param name="contigs" value="contigs.fasta"/>
            <param name="bins" value="bins-joined.tsv" ftype="tabular"/>
            <conditional name="depth">
                <param name="source" value="table"/>
                <param name="coverage" value="coverage.tsv" ftype="tabular"/>
            </conditional>
            <expand macro="expect_three_genomes"/>
            <output name="changes" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="1\tA1\tbin_\d\t\d+\t\d{6}\tsplit"/>
                    <has_line_matching expression="1\tunbinned\tbin_\d\t.*\trecruited" n="3"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Makes one better binning from the results of one or more binners. It removes contigs that do not fit their bin, splits
bins that hold two genomes, merges the parts of one, and recruits the contigs that the binners dropped, which are often
the short ones.

**Input**

- *Contigs*: the whole assembly that was binned, not only the binned contigs.
- At least one binning of it: as a table of contig and bin, or as a collection of FASTA files.
- *Reads*, *aligned reads* or a *depth table*, such as the one that you gave to MetaBAT2.

**Output**

- *Changes*: how many contigs and bases went from each ``given_bin`` to each new ``bin``, and whether they were kept,
  merged, split, moved, removed or recruited. ``binning`` counts your binnings from 1, tables before collections.
@BINNING_HELP@
    ]]></help>
    <expand macro="citations"/>
</tool>
