<tool id="mglex_taxonomy" name="MGLEX taxonomy" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>turn a classifier's output into weighted lineages</description>
    <macros>
        <import>macros.xml</import>
        <xml name="expect_lineages">
            <output name="taxonomy" ftype="tabular">
                <metadata name="column_names" value="contig,lineage,weight"/>
                <assert_contents>
                    <has_line_matching expression="contig_\d+\tBacteria;[^\t]+\t[\d.]+" min="50"/>
                </assert_contents>
            </output>
        </xml>
    </macros>
    <expand macro="setup" topic="topic_3174" operation="operation_3460"/>
    <command detect_errors="exit_code"><![CDATA[
#if $dump.source == 'history'
    mkdir taxdump &&
    ln -s '$dump.nodes' taxdump/nodes.dmp &&
    ln -s '$dump.names' taxdump/names.dmp &&
    #if $dump.merged
        ln -s '$dump.merged' taxdump/merged.dmp &&
    #end if
#end if
@MGLEX@ taxonomy
    --annotations '$annotations'
    #if $dump.source == 'cached'
        --taxdump '$dump.taxdump.fields.path'
    #elif $dump.source == 'history'
        --taxdump taxdump
    #end if
    #if $advanced.subjects
        --subjects '$advanced.subjects'
    #end if
    $advanced.proteins
    @THREADS@
    --output taxonomy.tsv &&
@NAME_COLUMNS@ taxonomy.tsv
    ]]></command>
    <expand macro="job_inputs"/>
    <inputs>
        <expand macro="table" argument="--annotations" label="Annotations of the contigs" help="From Kraken2, MMseqs2, CAT, taxator-tk, BLAST or DIAMOND; a CAMI biobox; or a table with the columns 'contig' and 'lineage' or 'taxid'. If yours is not offered, set its datatype to tabular."/>
        <conditional name="dump">
            <param name="source" type="select" label="NCBI taxonomy" help="Turns numeric taxa, as in Kraken2's output, into lineages. Without it a species and its genus look unrelated.">
                <option value="none" selected="true">None</option>
                <option value="cached">Installed on this server</option>
                <option value="history">From the history</option>
            </param>
            <when value="none"/>
            <when value="cached">
                <param argument="--taxdump" type="select" label="Release of the NCBI taxonomy">
                    <options from_data_table="ncbi_taxonomy"/>
                    <validator type="no_options" message="This server has no NCBI taxonomy; take one from the history"/>
                </param>
            </when>
            <when value="history">
                <param name="nodes" type="data" format="tabular" label="nodes.dmp"/>
                <param name="names" type="data" format="tabular" label="names.dmp"/>
                <param name="merged" type="data" format="tabular" optional="true" label="merged.dmp" help="Resolves numbers that NCBI has since replaced."/>
            </when>
        </conditional>
        <section name="advanced" title="Advanced: BLAST and DIAMOND hits">
            <expand macro="table" argument="--subjects" optional="true" label="Taxa of the subjects" help="The lineage or taxid of each database sequence, for hits that name no taxa."/>
            <param argument="--proteins" type="boolean" truevalue="--proteins" falsevalue="" label="The queries are genes" help="Named CONTIG_1, CONTIG_2 and so on, as by Prodigal."/>
        </section>
    </inputs>
    <outputs>
        <data name="taxonomy" format="tabular" from_work_dir="taxonomy.tsv" label="${tool.name} on ${on_string}"/>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <param name="annotations" value="kraken2.txt" ftype="tabular"/>
            <conditional name="dump">
                <param name="source" value="cached"/>
                <param name="taxdump" value="example"/>
            </conditional>
            <expand macro="expect_lineages"/>
        </test>
        <test expect_num_outputs="1">
            <param name="annotations" value="kraken2.txt" ftype="tabular"/>
            <conditional name="dump">
                <param name="source" value="history"/>
                <param name="nodes" value="taxdump/nodes.dmp" ftype="tabular"/>
                <param name="names" value="taxdump/names.dmp" ftype="tabular"/>
            </conditional>
            <expand macro="expect_lineages"/>
        </test>
        <test expect_num_outputs="1">
            <param name="annotations" value="protein-hits.tsv" ftype="tabular"/>
            <section name="advanced">
                <param name="subjects" value="protein-taxa.tsv" ftype="tabular"/>
                <param name="proteins" value="true"/>
            </section>
            <expand macro="expect_lineages"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Turns what a classifier or an aligner says about contigs into one form that the other MGLEX tools take as evidence. It
classifies nothing itself. Taxonomy is optional everywhere, and contigs without a label are binned all the same.

**Input**

Annotations of the contigs, not of reads. The tool recognises the program from the content. If taxa are numbers, also
choose an NCBI taxonomy, ideally the release that the classifier's database was built from.

**Output**

A table of ``contig``, ``lineage`` (from the domain down, with semicolons) and ``weight``. A contig has several rows if its
evidence points to several lineages; the greater the weight, the more support. Unclassified contigs have no row.
    ]]></help>
    <expand macro="citations"/>
</tool>
