<tool id="mglex_classify" name="MGLEX classify" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>score contigs against a model's bins</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="setup" topic="topic_3174" operation="operation_2995"/>
    <command detect_errors="exit_code"><![CDATA[
@MGLEX@ classify
    --model '$model'
    @EVIDENCE@
    $advanced.all_bins
    $advanced.require_evidence
    @THREADS@
    --output likelihood.tsv &&
@NAME_COLUMNS@ likelihood.tsv
    ]]></command>
    <expand macro="job_inputs"/>
    <inputs>
        <expand macro="model"/>
        <expand macro="evidence"/>
        <section name="advanced" title="Advanced">
            <param argument="--all-bins" type="boolean" truevalue="--all-bins" falsevalue="" label="List every bin for every contig" help="Otherwise bins with no real share of a contig are left out. Needed for a beta under 0.25 or a p-value cut-off under 0.001. The table can be very large."/>
            <param argument="--require-evidence" type="boolean" truevalue="--require-evidence" falsevalue="" checked="true" label="Require all the model's evidence" help="Otherwise the model does without what is not given, and is less sure."/>
        </section>
    </inputs>
    <outputs>
        <data name="likelihood" format="tabular" from_work_dir="likelihood.tsv" label="${tool.name} on ${on_string}: likelihoods"/>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <param name="model" value="model.json" ftype="json"/>
            <expand macro="example_evidence"/>
            <output name="likelihood" ftype="tabular">
                <assert_contents>
                    <has_text text="contig&#9;length&#9;bin&#9;log_likelihood&#9;p_value"/>
                    <has_line_matching expression="contig_\d+\t\d+\tgenome_[123]\t-?[\d.]+\t0\.[1-9].*" min="100" max="300"/>
                </assert_contents>
            </output>
        </test>
        <test expect_num_outputs="1">
            <param name="model" value="model.json" ftype="json"/>
            <expand macro="example_tables"/>
            <output name="likelihood" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="contig_\d+\t\d+\tgenome_[123]\t-?[\d.]+\t0\.[1-9].*" min="100" max="300"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Scores how well each contig fits each bin of a model. Any split of the contigs gives the same rows as the whole, so a
large assembly can run as a collection of FASTA files, one job each.

**Input**

A model, and the kinds of evidence that it was trained on, with the same sample names. Click the model in the history to see
what **MGLEX train** put in it.

**Output**

A table with a row for each contig and each bin that it could be from. The bin ``unbinned`` stands for none of them.

============================ ===================================================================================
``log_likelihood``           Higher is better. Compare it only between the rows of one contig
``p_value``                  The share of the bin's own contigs that would fit as badly; small means a poor fit
============================ ===================================================================================

Next, **MGLEX posterior** picks a bin for each contig, and **MGLEX enrich** keeps all that could belong to chosen bins.
    ]]></help>
    <expand macro="citations"/>
</tool>
