<tool id="mglex_tag" name="MGLEX tag" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>put the clusters of reads into a BAM file for IGV</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="setup" topic="topic_3295" operation="operation_0335"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
@MGLEX@ tag
    --alignments '$alignments'
    --name=$quote($name_of($alignments))
    --assignments '$assignments'
    #if str($region or '')
        --region=$quote(str($region))
    #end if
    #if $reference
        --reference '$reference'
    #end if
    @THREADS@
    --output tagged.bam
    ]]></command>
    <expand macro="job_inputs"/>
    <inputs>
        <expand macro="alignments" label="Aligned reads" help="Those that the calls were made from, under the same name."/>
        <expand macro="table" argument="--assignments" label="Clusters of the reads" help="The table of reads from MGLEX dpm."/>
        <param argument="--region" type="text" value="" label="Only this region" help="A name from the table's first column. For long reads that lie in several regions.">
            <sanitizer sanitize="false"/>
        </param>
        <param argument="--reference" type="data" format="fasta,fasta.gz" optional="true" label="Reference genome" help="Needed only for CRAM."/>
    </inputs>
    <outputs>
        <data name="tagged" format="bam" from_work_dir="tagged.bam" label="${tool.name} on ${on_string}"/>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <param name="alignments" value="methylation.bam" ftype="bam"/>
            <param name="assignments" value="methylation-assignments.tsv" ftype="tabular"/>
            <param name="region" value="imprinted"/>
            <output name="tagged" ftype="bam" decompress="true">
                <assert_contents>
                    <has_size min="100k"/>
                </assert_contents>
            </output>
            <assert_stderr>
                <has_text_matching expression="tagged (1\d\d) of \1 assigned reads"/>
            </assert_stderr>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Copies aligned reads into a sorted BAM file, and gives each read its cluster from **MGLEX dpm** in the tag ``cl`` and its
region in the tag ``cr``. Open the result in IGV, choose *Group alignments by*, then *tag*, and type ``cl``.

**Input**

The alignments that went into **MGLEX calls**, and the table of reads from **MGLEX dpm**. For several samples, run it on
their collection.

**Output**

All alignments. Unassigned reads get no tag. A read that lies in several regions has all their clusters, such as ``1,2``.
    ]]></help>
    <expand macro="citations"/>
</tool>
