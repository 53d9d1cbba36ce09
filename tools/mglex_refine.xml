<tool id="mglex_refine" name="MGLEX refine" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>improve and combine the bins of any programs</description>
    <macros>
        <import>macros.xml</import>
        <import>macros_binning.xml</import>
    </macros>
    <expand macro="setup" topic="topic_3174" operation="operation_3798">
        <code file="check_form.py"/>
    </expand>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
@LINK_COLLECTIONS@
@MGLEX@ refine
    #if $bins
        #for $table in $bins
            --bins '$table' --binning-names=$quote($name_of($table))
        #end for
    #end if
    #for $number, $fasta in enumerate($fasta_binnings)
        --bins collection_$number --binning-names=$quote($fasta.name)
    #end for
    @BINNING@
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
        <expand macro="result_table" name="given_bins" title="given bins, before and after"/>
        <expand macro="binning_outputs"/>
    </outputs>
    <tests>
        <test expect_num_outputs="8">
            <param name="contigs" value="contigs.fasta"/>
            <param name="bins" value="bins-joined.tsv" ftype="tabular"/>
            <conditional name="depth">
                <param name="source" value="pairs"/>
                <param name="pairs">
                    <collection type="list:paired">
                        <element name="sample1">
                            <collection type="paired">
                                <element name="forward" value="sample1_1.fq.gz" ftype="fastqsanger.gz"/>
                                <element name="reverse" value="sample1_2.fq.gz" ftype="fastqsanger.gz"/>
                            </collection>
                        </element>
                    </collection>
                </param>
            </conditional>
            <expand macro="expect_three_genomes"/>
            <output name="changes" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="bins-joined.tsv\tA1\tbin_\d\t\d+\t\d{6}\tsplit"/>
                    <has_line_matching expression="bins-joined.tsv\tunbinned\tbin_\d\t.*\trecruited" n="3"/>
                </assert_contents>
            </output>
            <output name="given_bins" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="bins-joined.tsv\tA1\t.*\tlow\tbin_\d\t.*\thigh"/>
                </assert_contents>
            </output>
        </test>
        <test expect_num_outputs="7">
            <param name="contigs" value="contigs.fasta"/>
            <repeat name="collections">
                <expand macro="example_genomes" name="fasta"/>
            </repeat>
            <conditional name="depth">
                <param name="source" value="none"/>
            </conditional>
            <conditional name="naming">
                <param name="source" value="typed"/>
                <param name="prefix" value="gut"/>
            </conditional>
            <section name="advanced">
                <conditional name="genes">
                    <param name="source" value="none"/>
                </conditional>
            </section>
            <output name="given_bins" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="genomes\tgenome_[123]\t.*\tgut_bin_\d\t.*" n="3"/>
                </assert_contents>
            </output>
            <assert_stderr>
                <has_text_matching expression="^Warning: no coverage"/>
            </assert_stderr>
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

- *Given bins*: the size, completeness, contamination and grade of each bin that you gave, beside those of the new bin that
  has most of it. ``binning`` is the name of its dataset or collection.
- *Changes*: how many contigs and bases went from each ``given_bin`` to each new ``bin``, and whether they were kept,
  merged, split, moved, removed or recruited.
@BINNING_HELP@
    ]]></help>
    <expand macro="citations"/>
</tool>
