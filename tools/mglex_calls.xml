<tool id="mglex_calls" name="MGLEX calls" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>list each read's methylation calls or alleles</description>
    <macros>
        <import>macros.xml</import>
        <import>macros_reads.xml</import>
    </macros>
    <expand macro="setup" topic="topic_3295" operation="operation_3204"/>
    <command detect_errors="exit_code"><![CDATA[
@LINK_READS@
@MGLEX@ calls
    @READS@
    #if $reads.regions
        --regions '$reads.regions'
    #end if
    #if $reads.sites
        --sites '$reads.sites'
    #end if
    @THREADS@
    --output calls.tsv &&
@NAME_COLUMNS@ calls.tsv
    ]]></command>
    <inputs>
        <section name="reads" title="Reads" expanded="true">
            <expand macro="reads">
                <expand macro="regions" help="Keep only the calls in these regions."/>
                <param argument="--sites" type="data" format="vcf,vcf_bgzip" optional="true" label="Variants to call in place of methylation" help="Gives each read's alleles at these sites, so that MGLEX dpm can separate strains or haplotypes."/>
            </expand>
        </section>
    </inputs>
    <outputs>
        <data name="calls" format="tabular" from_work_dir="calls.tsv" label="${tool.name} on ${on_string}"/>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <section name="reads">
                <param name="alignments" value="methylation.bam" ftype="bam"/>
                <conditional name="genome">
                    <param name="source" value="cached"/>
                    <param name="reference" value="example"/>
                </conditional>
                <param name="regions" value="methylation-regions.bed" ftype="bed"/>
            </section>
            <output name="calls" ftype="tabular">
                <metadata name="column_names" value="read,chrom,start,end,haplotype,sites,calls"/>
                <assert_contents>
                    <has_line_matching expression="\S+\tchr1\t1[01]\d\d\t.*\t1{4,}" min="10"/>
                    <has_line_matching expression="\S+\tchr1\t1[01]\d\d\t.*\t0{4,}" min="10"/>
                    <has_line_matching expression="\S+\tchr1\t\d{1,3}\t.*" negate="true"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Lists which CpGs are methylated on each sequenced fragment. A methylation level of 50% may mean that half of the cells are
fully methylated or that all are half methylated; only the single reads can tell. Mates are joined, the two strands are
pooled, and duplicates and calls of low quality are left out.

Given variants, it lists each fragment's alleles instead.

**Input**

Aligned bisulfite, EM-seq, Nanopore or PacBio reads of one sample, in any order.

**Output**

A table for **MGLEX dpm** and **MGLEX bipolar**, with a row for each fragment:

=========================== =====================================================================
``read``                    Its name
``chrom`` ``start`` ``end`` From its first site to its last, as in BED
``haplotype``               Its HP tag, if the reads were phased
``sites``                   The positions of its sites, counted from 0
``calls``                   A digit a site, such as ``0110``: 1 is methylated, or the ALT allele
=========================== =====================================================================

The job's standard error says how many alignments were left out, and why.
    ]]></help>
    <expand macro="citations"/>
</tool>
