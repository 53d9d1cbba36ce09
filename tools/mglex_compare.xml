<tool id="mglex_compare" name="MGLEX compare" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>measure how alike a model's bins are</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="setup" topic="topic_3174" operation="operation_0289"/>
    <command detect_errors="exit_code"><![CDATA[
@MGLEX@ compare
    --model '$model'
    @EVIDENCE@
    @THREADS@
    --tree tree.nwk
    --picture picture.pdf
    --output similarity.tsv &&
@NAME_COLUMNS@ similarity.tsv
    ]]></command>
    <expand macro="job_inputs"/>
    <inputs>
        <expand macro="model"/>
        <expand macro="evidence"/>
    </inputs>
    <outputs>
        <data name="similarity" format="tabular" from_work_dir="similarity.tsv" label="${tool.name} on ${on_string}: similarity"/>
        <data name="tree" format="newick" from_work_dir="tree.nwk" label="${tool.name} on ${on_string}: tree"/>
        <data name="picture" format="pdf" from_work_dir="picture.pdf" label="${tool.name} on ${on_string}: picture"/>
    </outputs>
    <tests>
        <test expect_num_outputs="3">
            <param name="model" value="model.json" ftype="json"/>
            <expand macro="example_evidence"/>
            <output name="similarity" ftype="tabular">
                <assert_contents>
                    <has_text text="bin_a&#9;bin_b&#9;similarity"/>
                    <has_line_matching expression="genome_[123]\tgenome_[123]\t(0(\.[0-4]\d*)?|[\d.]+e-\d+)(\t.*)?" n="3"/>
                </assert_contents>
            </output>
            <output name="tree" ftype="newick">
                <assert_contents>
                    <has_text_matching expression="genome_[123]'?:" n="3"/>
                </assert_contents>
            </output>
            <output name="picture" ftype="pdf">
                <assert_contents>
                    <has_size min="3k"/>
                </assert_contents>
            </output>
        </test>
        <test expect_num_outputs="3">
            <param name="model" value="model.json" ftype="json"/>
            <expand macro="example_tables"/>
            <output name="similarity" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="genome_[123]\tgenome_[123]\t.*" n="3"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Measures how well each two bins could stand in for each other. Strains of one species, and two halves of one genome, come
out as neighbours. Check such bins before you trust the contigs that lie between them.

**Input**

A model, and the contigs, depths and lineages that its bins were made from.

**Output**

- *Similarity*: ``bin_a``, ``bin_b`` and their ``similarity``, from 0 (no contig could be mistaken) to 1 (the model cannot
  tell them apart).
- *Tree*: the bins joined by similarity, in Newick format. It is not a phylogeny.
- *Picture*: that tree, as PDF.
    ]]></help>
    <expand macro="citations"/>
</tool>
