<tool id="mglex_summarize" name="MGLEX summarize" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>describe bins in a table and a report</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="setup" topic="topic_3174" operation="operation_0337"/>
    <command detect_errors="exit_code"><![CDATA[
@LINK_BINNING@
@MGLEX@ summarize
    --bins binning
    @EVIDENCE@
    #if $markers
        --markers '$markers'
    #end if
    $no_markers
    @THREADS@
    --output result &&
@NAME_COLUMNS@ result/summary.tsv
    ]]></command>
    <expand macro="job_inputs"/>
    <inputs>
        <expand macro="binning"/>
        <expand macro="evidence"/>
        <expand macro="table" argument="--markers" optional="true" label="Marker genes" help="From MGLEX markers. Without this table, the contigs are searched."/>
        <param argument="--no-markers" type="boolean" truevalue="--no-markers" falsevalue="" label="Do not search for marker genes" help="Faster, but the bins get no grade."/>
    </inputs>
    <outputs>
        <expand macro="result_table" name="summary" title="summary"/>
        <expand macro="report"/>
    </outputs>
    <tests>
        <test expect_num_outputs="2">
            <conditional name="binning">
                <param name="source" value="table"/>
                <param name="bins" value="truth.tsv" ftype="tabular"/>
            </conditional>
            <expand macro="example_evidence"/>
            <output name="summary" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="bin\tsize\tcontigs\tn50\tgc\t.*\tdepth_sample3.*"/>
                    <has_line_matching expression="genome_[123]\t[23]\d{5}\t\d+\t\d+\t0\.[2-7].*" n="3"/>
                    <has_line_matching expression="genome_[123]\t.*\thigh\t.*" n="3"/>
                </assert_contents>
            </output>
            <expand macro="expect_report"/>
        </test>
        <test expect_num_outputs="2">
            <expand macro="example_fasta_binning"/>
            <expand macro="example_tables"/>
            <param name="markers" value="markers.tsv" ftype="tabular"/>
            <output name="summary" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="genome_[123]\t.*\tBacteria;.*" n="3"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Describes the bins of any program. **MGLEX bin** and **MGLEX refine** give the same two outputs for their own bins.

**Input**

A binning, and at least one of contigs, depths and lineages. Each adds columns and figures.

**Output**

@SUMMARY_HELP@
    ]]></help>
    <expand macro="citations"/>
</tool>
