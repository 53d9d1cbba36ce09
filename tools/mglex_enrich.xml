<tool id="mglex_enrich" name="MGLEX enrich" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>keep the contigs that could belong to chosen bins</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="setup" topic="topic_3174" operation="operation_3695"/>
    <command detect_errors="exit_code"><![CDATA[
#from shlex import quote
@MGLEX@ enrich
    --likelihood '$likelihood'
    #for $item in $bins
        --bin=$quote(str($item.bin))
    #end for
    --cutoff $cutoff
    @THREADS@
#if $contigs
    --contigs '$contigs'
    --output kept.fasta
#else
    --output table.tsv &&
    @NAME_COLUMNS@ table.tsv
#end if
    ]]></command>
    <expand macro="job_inputs"/>
    <inputs>
        <expand macro="likelihood"/>
        <repeat name="bins" title="Bin to enrich" min="1">
            <param argument="--bin" type="text" optional="false" label="Name of the bin" help="As in the table of likelihoods.">
                <!-- A bin may have any name. The command quotes it. -->
                <sanitizer sanitize="false"/>
                <validator type="empty_field" message="Give the name of a bin"/>
            </param>
        </repeat>
        <expand macro="contigs" optional="true" help="With the assembly the output is FASTA; without it, a table."/>
        <param argument="--cutoff" type="float" value="0.025" min="0" max="1" label="Lowest p-value" help="About this share of a bin's own contigs is lost. A lower value loses fewer, and lets in more contaminants."/>
    </inputs>
    <outputs>
        <data name="fasta" format="fasta" from_work_dir="kept.fasta" label="${tool.name} on ${on_string}: contigs">
            <filter>contigs</filter>
        </data>
        <data name="table" format="tabular" from_work_dir="table.tsv" label="${tool.name} on ${on_string}: table">
            <filter>not contigs</filter>
        </data>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <param name="likelihood" value="likelihood.tsv" ftype="tabular"/>
            <repeat name="bins">
                <param name="bin" value="genome_1"/>
            </repeat>
            <repeat name="bins">
                <param name="bin" value="genome_3"/>
            </repeat>
            <output name="table" ftype="tabular">
                <assert_contents>
                    <has_n_lines min="95" max="145"/>
                    <has_line_matching expression="contig_1\t.*genome_3.*"/>
                    <not_has_text text="genome_2"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Shrinks an assembly to the contigs that could belong to the genomes you care about, for reassembly or curation by eye.
It is a filter that loses few of a genome's contigs, not a binning: some contaminants pass, and a contig may pass for two bins.

**Input**

The likelihoods from **MGLEX classify**, and the names of one or more bins. To start from a few seed contigs, run
**MGLEX train** and **MGLEX classify** first.

**Output**

The contigs whose p-value in any of the bins reaches the cut-off: as FASTA if you give the assembly, and otherwise as a
table with each contig's best bin and its p-value there.
    ]]></help>
    <expand macro="citations"/>
</tool>
