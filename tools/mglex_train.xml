<tool id="mglex_train" name="MGLEX train" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>fit a model to known bins</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="setup" topic="topic_3174" operation="operation_2995"/>
    <command detect_errors="exit_code"><![CDATA[
@LINK_BINNING@
@MGLEX@ train
    --bins binning
    @EVIDENCE@
    --list-name=$quote(str($advanced.list_name))
    --method $advanced.method
    #if $advanced.submodels
        --submodels ${str($advanced.submodels).replace(',', ' ')}
    #end if
    @THREADS@
    --output model.json
    ]]></command>
    <expand macro="job_inputs"/>
    <inputs>
        <expand macro="binning" label="Known bins"/>
        <expand macro="evidence"/>
        <section name="advanced" title="Advanced">
            <param argument="--list-name" type="text" value="genome" optional="false" label="Name of the bin, if the known bins are a plain list of contigs">
                <!-- A bin may have any name. The command quotes it. -->
                <sanitizer sanitize="false"/>
                <validator type="empty_field" message="Give the bin a name"/>
            </param>
            <param argument="--method" type="select" label="Method">
                <option value="calibrated" selected="true">Calibrated</option>
                <option value="paper">As in Dröge et al. 2017</option>
            </param>
            <param argument="--submodels" type="select" multiple="true" optional="true" label="Use only these submodels" help="With none chosen, the model has all that the evidence allows.">
                <option value="absolute">Absolute depth</option>
                <option value="relative">Relative depth across samples</option>
                <option value="composition">Composition</option>
                <option value="taxonomy">Taxonomy</option>
            </param>
        </section>
    </inputs>
    <outputs>
        <data name="model" format="json" from_work_dir="model.json" label="${tool.name} on ${on_string}: model"/>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <conditional name="binning">
                <param name="source" value="table"/>
                <param name="bins" value="seeds.tsv" ftype="tabular"/>
            </conditional>
            <expand macro="example_evidence"/>
            <output name="model" ftype="json">
                <assert_contents>
                    <has_text text="genome_1"/>
                    <has_text text="genome_3"/>
                    <has_text text="sample3"/>
                </assert_contents>
            </output>
            <assert_stderr>
                <has_text text="3 bins"/>
            </assert_stderr>
        </test>
        <test expect_num_outputs="1">
            <expand macro="example_fasta_binning"/>
            <expand macro="example_tables"/>
            <section name="advanced">
                <param name="method" value="paper"/>
                <param name="submodels" value="composition,taxonomy"/>
            </section>
            <output name="model" ftype="json">
                <assert_contents>
                    <has_text text="genome_3"/>
                    <not_has_text text="sample3"/>
                </assert_contents>
            </output>
            <assert_stderr>
                <has_text text="the model holds composition and taxonomy"/>
            </assert_stderr>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Learns what the contigs of each known bin look like: their composition, their depth in each sample, and their taxonomy.
**MGLEX classify** then finds more contigs like them. To find bins with none known, use **MGLEX bin**.

**Input**

- *Known bins*: a few contigs of each are enough, such as those with a 16S gene or those that you have curated. A table
  from **MGLEX posterior** lets a contig count for several bins. A plain list of contigs is one bin.
- At least one of contigs, depths and lineages. Give them for the whole assembly: the contigs without a bin show how much
  of it is in none of them.

**Output**

The model, as JSON, for **MGLEX classify** and **MGLEX compare**. Those need the same kinds of evidence, with the same
sample names; click the model in the history to see which it holds.
    ]]></help>
    <expand macro="citations"/>
</tool>
