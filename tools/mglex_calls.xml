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
    @REGIONS@
    #if $reads.kind.source == 'alleles'
        --sites '$reads.kind.sites'
    #else
        @METHYLATION@
    #end if
    @THREADS@
    --output calls.tsv &&
@NAME_COLUMNS@ calls.tsv
    ]]></command>
    <expand macro="job_inputs"/>
    <inputs>
        <conditional name="reads">
            <param name="source" type="select" label="Reads come as">
                <expand macro="read_sources"/>
            </param>
            <expand macro="read_branches">
                <expand macro="regions" help="Keep only the calls in these regions."/>
                <conditional name="kind">
                    <param name="source" type="select" label="What to call">
                        <option value="methylation" selected="true">Methylation</option>
                        <option value="alleles">Alleles, to separate strains or haplotypes</option>
                    </param>
                    <when value="methylation">
                        <expand macro="methylation"/>
                    </when>
                    <when value="alleles">
                        <param argument="--sites" type="data" format="vcf,vcf_bgzip" label="Variants to call"/>
                    </when>
                </conditional>
            </expand>
        </conditional>
    </inputs>
    <outputs>
        <data name="calls" format="tabular" from_work_dir="calls.tsv" label="${tool.name} on ${on_string}"/>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <conditional name="reads">
                <param name="source" value="alignments"/>
                <param name="alignments" value="methylation.bam" ftype="bam"/>
                <conditional name="genome">
                    <param name="source" value="cached"/>
                    <param name="reference" value="example"/>
                </conditional>
                <param name="regions" value="methylation-regions.bed" ftype="txt"/>
            </conditional>
            <output name="calls" ftype="tabular">
                <metadata name="column_names" value="read,chrom,start,end,haplotype,sites,calls,sample"/>
                <assert_contents>
                    <has_line_matching expression="\S+\tchr1\t1[01]\d\d\t.*\t1{4,}\tmethylation.bam" min="10"/>
                    <has_line_matching expression="\S+\tchr1\t1[01]\d\d\t.*\t0{4,}\tmethylation.bam" min="10"/>
                    <has_line_matching expression="\S+\tchr1\t\d{1,3}\t.*" negate="true"/>
                </assert_contents>
            </output>
        </test>
        <test expect_num_outputs="1">
            <conditional name="reads">
                <param name="source" value="samples"/>
                <param name="alignments" value="methylation.bam,methylation-2.bam" ftype="bam"/>
                <param name="typed" value="chr1:1,001-1,200"/>
                <conditional name="kind">
                    <param name="source" value="alleles"/>
                    <param name="sites" value="methylation-variants.vcf" ftype="vcf"/>
                </conditional>
            </conditional>
            <output name="calls" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression=".*\t2\t1025,1065\t11\tmethylation.bam" min="2"/>
                    <has_line_matching expression=".*\t1\t1025,1065\t00\tmethylation-2.bam" min="2"/>
                </assert_contents>
            </output>
        </test>
        <test expect_num_outputs="1">
            <conditional name="reads">
                <param name="source" value="extractor"/>
                <param name="alignments" value="methylation-extractor.tsv" ftype="tabular"/>
                <conditional name="genome">
                    <param name="source" value="history"/>
                    <param name="reference" value="methylation-reference.fasta"/>
                </conditional>
            </conditional>
            <output name="calls" ftype="tabular">
                <assert_contents>
                    <has_n_lines n="41"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Lists which CpGs are methylated on each sequenced fragment. A methylation level of 50% may mean that half of the cells are
fully methylated or that all are half methylated; only the single reads can tell. Mates are joined, the two strands are
pooled, and duplicates and calls of low quality are left out.

It also lists other modifications and motifs, such as 6mA at GATC, or each fragment's alleles.

**Input**

Aligned bisulfite, EM-seq, Nanopore or PacBio reads, in any order. To compare samples with **MGLEX dpm**, give them
together. Each is named after its dataset or collection element.

**Output**

A table for **MGLEX dpm** and **MGLEX bipolar**, with a row for each fragment:

=========================== =====================================================================
``read``                    Its name
``chrom`` ``start`` ``end`` From its first site to its last, as in BED
``haplotype``               Its HP tag, if the reads were phased
``sites``                   The positions of its sites, counted from 0
``calls``                   A digit a site, such as ``0110``: 1 is methylated, or the ALT allele
``sample``                  Its sample
``variants`` ``alleles``    With the variants of the sample: the same two columns for its alleles
=========================== =====================================================================

The job's standard error says how many alignments were left out, and why.
    ]]></help>
    <expand macro="citations"/>
</tool>
