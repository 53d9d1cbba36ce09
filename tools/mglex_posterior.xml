<tool id="mglex_posterior" name="MGLEX posterior" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>turn scores into probabilities and assignments</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="setup" topic="topic_3174" operation="operation_2238"/>
    <command detect_errors="exit_code"><![CDATA[
@MGLEX@ posterior
    --likelihood '$likelihood'
    --min-probability $min_probability
    --beta $advanced.beta
    @THREADS@
    --assignments assignments.tsv
    --output posterior.tsv &&
@NAME_COLUMNS@ *.tsv
    ]]></command>
    <expand macro="job_inputs"/>
    <inputs>
        <expand macro="likelihood"/>
        <expand macro="min_probability"/>
        <section name="advanced" title="Advanced">
            <param argument="--beta" type="float" value="1.0" min="0" max="1000000" label="Beta" help="Over 1 sharpens the probabilities, and under 1 flattens them. At 1 they are as the model was fitted."/>
        </section>
    </inputs>
    <outputs>
        <data name="posterior" format="tabular" from_work_dir="posterior.tsv" label="${tool.name} on ${on_string}: probabilities"/>
        <data name="assignments" format="tabular" from_work_dir="assignments.tsv" label="${tool.name} on ${on_string}: assignments"/>
    </outputs>
    <tests>
        <test expect_num_outputs="2">
            <param name="likelihood" value="likelihood.tsv" ftype="tabular"/>
            <output name="posterior" ftype="tabular">
                <assert_contents>
                    <has_text text="contig&#9;length&#9;bin&#9;probability"/>
                    <has_line_matching expression="contig_\d+\t\d+\tgenome_[123]\t(1|0\.9).*" min="150"/>
                </assert_contents>
            </output>
            <output name="assignments" ftype="tabular">
                <assert_contents>
                    <has_text text="contig&#9;bin&#9;probability&#9;length&#9;reason"/>
                    <has_line_matching expression="contig_\d+\tgenome_1\t.*" min="45" max="75"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Turns the scores of **MGLEX classify** into each contig's probability of being from each bin, and picks one bin for it.

**Input**

A table of likelihoods. Tables for parts of an assembly may be concatenated, headers and all.

**Output**

- *Probabilities*: ``contig``, ``length``, ``bin`` and ``probability``. A contig's rows add up to 1, and its row
  ``unbinned`` is the chance that it is from none of the bins. Short contigs carry less evidence and are less sure.
- *Assignments*: one row a contig, with its ``bin``, that bin's ``probability``, and the ``reason`` if it is unbinned.
  **MGLEX extract** turns it into FASTA files.
    ]]></help>
    <expand macro="citations"/>
</tool>
