<tool id="mglex_bipolar" name="MGLEX bipolar" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>find loci with both methylated and unmethylated reads</description>
    <macros>
        <import>macros.xml</import>
        <import>macros_reads.xml</import>
        <xml name="cutting">
            <expand macro="regions" help="Test only the segments whose first site is in these regions."/>
            <section name="windows" title="Advanced: segments">
                <param argument="--window" type="integer" value="4" min="2" max="32" label="CpGs in a segment" help="Long reads can span more."/>
                <param argument="--max-span" type="integer" value="10000" min="1" label="Greatest distance from a segment's first CpG to its last"/>
            </section>
        </xml>
    </macros>
    <expand macro="setup" topic="topic_3295" operation="operation_3206"/>
    <command detect_errors="exit_code"><![CDATA[
#if $reads.source not in ('calls', 'segments')
    @LINK_READS@
#end if
@MGLEX@ bipolar
    #if $reads.source == 'segments'
        #for $table in $reads.segments
            --segments '$table'
        #end for
    #else
        #if $reads.source == 'calls'
            --calls '$reads.calls'
        #else
            @READS@
            @METHYLATION@
        #end if
        @REGIONS@
        --window $reads.windows.window
        --max-span $reads.windows.max_span
    #end if
    --min-reads $min_reads
    --fdr $fdr
    --method $advanced.method
    --tau $advanced.tau
    --delta $advanced.delta
    --min-group $advanced.min_group
    @THREADS@
    --output result &&
@NAME_COLUMNS@ result/*.tsv
    ]]></command>
    <expand macro="job_inputs"/>
    <inputs>
        <conditional name="reads">
            <param name="source" type="select" label="Reads come as">
                <expand macro="read_sources"/>
                <option value="calls">A table from MGLEX calls</option>
                <option value="segments">Segments of earlier runs, to join</option>
            </param>
            <expand macro="read_branches">
                <expand macro="cutting"/>
                <section name="kind" title="Variants, modification and motifs">
                    <expand macro="methylation"/>
                </section>
            </expand>
            <when value="calls">
                <expand macro="table" argument="--calls" label="Calls" help="From MGLEX calls."/>
                <expand macro="cutting"/>
            </when>
            <when value="segments">
                <expand macro="table" argument="--segments" multiple="true" label="Segments" help="From runs on separate regions of one sample; they get one false discovery correction. Any table of names and pattern counts, such as 0000:8;1111:5; will do."/>
            </when>
        </conditional>
        <param argument="--min-reads" type="integer" value="10" min="2" label="Fewest reads in a segment" help="A read counts if it spans the segment and has calls at half of its sites."/>
        <param argument="--fdr" type="float" value="0.05" min="0" max="0.5" label="False discovery rate" help="Segments with a q-value below this are bipolar."/>
        <section name="advanced" title="Advanced: the test">
            <param argument="--method" type="select" label="Method" help="The paper's method has its own cut-offs, and ignores the false discovery rate and the size of the smaller group.">
                <option value="calibrated" selected="true">Calibrated</option>
                <option value="paper">As in Wu et al. 2015</option>
            </param>
            <param argument="--tau" type="float" value="0.5" min="0.1" max="0.9" label="Gap in methylation that the two groups must exceed"/>
            <param argument="--delta" type="float" value="0.5" min="0.05" max="0.5" label="Highest level of an unmethylated cluster" help="Clusters above 1 minus this are methylated."/>
            <param argument="--min-group" type="integer" value="2" min="2" label="Fewest reads in the smaller group"/>
        </section>
    </inputs>
    <outputs>
        <expand macro="result_table" name="segments" title="segments"/>
        <expand macro="result_table" name="loci" title="loci"/>
        <data name="bed" format="bed" from_work_dir="result/loci.bed" label="${tool.name} on ${on_string}: loci as BED"/>
        <expand macro="report"/>
    </outputs>
    <tests>
        <test expect_num_outputs="4">
            <conditional name="reads">
                <param name="source" value="alignments"/>
                <param name="alignments" value="methylation.bam" ftype="bam"/>
                <conditional name="genome">
                    <param name="source" value="history"/>
                    <param name="reference" value="methylation-reference.fasta"/>
                </conditional>
            </conditional>
            <output name="segments" ftype="tabular">
                <assert_contents>
                    <has_text text="segment&#9;patterns&#9;reads&#9;gap&#9;p_value&#9;q_value&#9;bipolar"/>
                    <has_line_matching expression="chr1:(\S+\t){6}1\t.*" min="8"/>
                    <has_line_matching expression="chrX:(\S*\t){6}1\t.*" negate="true"/>
                </assert_contents>
            </output>
            <output name="loci" ftype="tabular">
                <assert_contents>
                    <has_n_lines n="3"/>
                </assert_contents>
            </output>
            <output name="bed" ftype="bed">
                <assert_contents>
                    <has_line_matching expression="chr1\t10\d\d\t11\d\d\t.*"/>
                    <has_line_matching expression="chr1\t46\d\d\t47\d\d\t.*"/>
                </assert_contents>
            </output>
            <expand macro="expect_report"/>
        </test>
        <test expect_num_outputs="4">
            <conditional name="reads">
                <param name="source" value="segments"/>
                <param name="segments" value="methylation-segments.tsv" ftype="tabular"/>
            </conditional>
            <output name="segments" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="two\t(\S+\t){5}1\t.*"/>
                    <has_line_matching expression="one\t(\S*\t){5}0\t.*"/>
                </assert_contents>
            </output>
        </test>
        <test expect_num_outputs="4">
            <conditional name="reads">
                <param name="source" value="calls"/>
                <param name="calls" value="methylation-calls.tsv" ftype="tabular"/>
                <param name="regions" value="methylation-regions.bed" ftype="bed"/>
            </conditional>
            <output name="loci" ftype="tabular">
                <assert_contents>
                    <has_n_lines n="3"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Finds bipolar loci: places where some reads are mostly methylated and the others mostly unmethylated. They mark cell types
that differ within a tissue, or alleles that differ, as at imprinted genes. Each window of consecutive CpGs (a segment) is
tested, the false discovery rate is controlled over all of them, and neighbouring bipolar segments join into loci.
The report says how many windows could not be tested, and why.

**Input**

Aligned reads, or their table from **MGLEX calls**. To spread a genome over many jobs, give a collection
of BED files as the regions, and then join the segments of all jobs with this tool.

**Output**

- *Loci*: each with its share of methylated reads (``hyper_share``). With phased reads or the sample's variants, a
  ``haplotype_association`` near 1 means allele-specific methylation, and one near 0 points to cell types.
- *Loci as BED*: for a genome browser, or for pictures of the reads from **MGLEX dpm**.
- *Report*: an overview of the tests, and the strongest loci.
- *Segments*: every window, with these columns and the usual scores of heterogeneity (``discordance``,
  ``epipolymorphism``, ``entropy``, ``haplotype_load``):

================== =======================================================================
``patterns``       The reads of each pattern, such as ``0000:8;1111:5;``; a dot is no call
``gap``            The methylation of the upper group minus that of the lower
``p_value``        Of the test that the true gap exceeds the chosen one
``q_value``        The false discovery rate among the segments that are at least this sure
``bipolar``        1 if the segment is called, otherwise 0
================== =======================================================================
    ]]></help>
    <expand macro="citations"/>
</tool>
