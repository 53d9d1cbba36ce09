<tool id="mglex_markers" name="MGLEX markers" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>find single-copy marker genes</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="setup" topic="topic_3174" operation="operation_2454"/>
    <command detect_errors="exit_code"><![CDATA[
@MGLEX@ markers
    --contigs '$contigs'
    #if $hmm
        --hmm '$hmm'
    #end if
    @THREADS@
    --output markers.tsv &&
@NAME_COLUMNS@ markers.tsv
    ]]></command>
    <expand macro="job_inputs"/>
    <inputs>
        <expand macro="contigs"/>
        <param argument="--hmm" type="data" format="hmm3" optional="true" label="Your own markers" help="HMMER3 profiles of single-copy proteins, in place of the default set."/>
    </inputs>
    <outputs>
        <data name="markers" format="tabular" from_work_dir="markers.tsv" label="${tool.name} on ${on_string}"/>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <param name="contigs" value="marker-genes.fasta"/>
            <output name="markers" ftype="tabular">
                <assert_contents>
                    <has_text text="contig&#9;marker&#9;start&#9;end&#9;strand&#9;score"/>
                    <has_line_matching expression="contig_\d\tbac\d{3}\t\d+\t\d+\t[+-]\t.*" n="6"/>
                    <has_line_matching expression="contig_1\tbac\d{3}\t\d+\t\d+\t-\t.*"/>
                </assert_contents>
            </output>
        </test>
        <test expect_num_outputs="1">
            <param name="contigs" value="contigs.fasta"/>
            <param name="hmm" value="one-marker.hmm" ftype="hmm3"/>
            <output name="markers" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="contig_\d+\t\w+\t\d+\t\d+\t[+-]\t.*" min="2" max="3"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Finds the genes that nearly every bacterium and archaeon has exactly once. A bin that lacks some of them is incomplete,
and a bin with two copies probably holds two genomes. The default set covers bacteria and archaea; there is no
database to install.

**MGLEX bin** and **MGLEX summarize** search for themselves. Use this tool to search once for several runs, or to use your
own markers.

**Input**

The contigs of an assembly, as FASTA.

**Output**

A table with a row for each gene: ``contig``, ``marker``, ``start`` and ``end`` (counted from 1), ``strand``, and the
HMMER bit ``score``. Later columns say which part of the profile matched, and how many markers the set has.
Plasmids and viruses have no markers.
    ]]></help>
    <expand macro="citations"/>
</tool>
