<tool id="mglex_dpm" name="MGLEX dpm" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>cluster reads by their methylation patterns or alleles</description>
    <macros>
        <import>macros.xml</import>
        <import>macros_reads.xml</import>
    </macros>
    <expand macro="setup" topic="topic_3295" operation="operation_3432"/>
    <command detect_errors="exit_code"><![CDATA[
@MGLEX@ dpm
    #if $reads.source == 'calls'
        --calls '$reads.calls'
        @REGIONS@
    #else
        --matrix '$reads.matrix'
    #end if
    --pictures $pictures
    --alpha $advanced.alpha
    --method $advanced.method
    #if str($advanced.prior_a)
        --prior-a $advanced.prior_a
    #end if
    #if str($advanced.prior_b)
        --prior-b $advanced.prior_b
    #end if
    #if $advanced.priors
        --priors '$advanced.priors'
    #end if
    @THREADS@
    --output result &&
mv result/regions.tsv result/summary.tsv &&
@NAME_COLUMNS@ result/*.tsv
    ]]></command>
    <expand macro="job_inputs"/>
    <inputs>
        <conditional name="reads">
            <param name="source" type="select" label="Reads come as">
                <option value="calls" selected="true">A table from MGLEX calls</option>
                <option value="matrix">A matrix of reads by sites</option>
            </param>
            <when value="calls">
                <expand macro="table" argument="--calls" label="Calls" help="From MGLEX calls."/>
                <expand macro="regions" help="Each is clustered on its own; for example the loci of MGLEX bipolar. Without them, each stretch of overlapping reads is a region."/>
            </when>
            <when value="matrix">
                <expand macro="table" argument="--matrix" format="@ANY_TABLE@" label="Matrix" help="A column of read names, then a column of 0, 1 or empty cells for each site."/>
            </when>
        </conditional>
        <param argument="--pictures" type="integer" value="20" min="0" max="1000" label="Regions to draw" help="Those where samples differ come first, then those with the most calls."/>
        <section name="advanced" title="Advanced: the model">
            <param argument="--method" type="select" label="Method" help="The paper's method has fixed priors, assigns every read, and cuts long reads into many clusters.">
                <option value="calibrated" selected="true">Calibrated</option>
                <option value="paper">As in Wu et al. 2015</option>
            </param>
            <param argument="--alpha" type="float" value="1.0" min="0.000001" max="1000000" label="Concentration" help="Larger values give more clusters."/>
            <param argument="--prior-a" type="float" optional="true" min="0.000001" max="1000000" label="Prior weight on call 1" help="Any prior that you give selects the paper's method, whose own weights are 0.1."/>
            <param argument="--prior-b" type="float" optional="true" min="0.000001" max="1000000" label="Prior weight on call 0"/>
            <expand macro="table" argument="--priors" optional="true" label="Other priors for some sites" help="The columns site, a, b, and optionally chrom."/>
        </section>
    </inputs>
    <outputs>
        <expand macro="result_table" name="assignments" title="reads"/>
        <expand macro="result_table" name="clusters" title="clusters"/>
        <expand macro="result_table" name="summary" title="regions"/>
        <expand macro="result_table" name="samples" title="samples"/>
        <expand macro="report"/>
    </outputs>
    <tests>
        <test expect_num_outputs="5">
            <conditional name="reads">
                <param name="source" value="calls"/>
                <param name="calls" value="methylation-calls.tsv" ftype="tabular"/>
                <param name="regions" value="methylation-regions.bed" ftype="bed"/>
            </conditional>
            <param name="pictures" value="1"/>
            <output name="assignments" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="imprinted\tread\d+\t2\t.*" min="30"/>
                </assert_contents>
            </output>
            <output name="clusters" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="imprinted\t[12]\t\d+\t0\.[3-6]\d+\t0\.0.*"/>
                    <has_line_matching expression="imprinted\t[12]\t\d+\t0\.[3-6]\d+\t0\.9.*"/>
                </assert_contents>
            </output>
            <output name="summary" ftype="tabular">
                <assert_contents>
                    <has_n_lines n="6"/>
                </assert_contents>
            </output>
            <expand macro="expect_report"/>
        </test>
        <test expect_num_outputs="5">
            <conditional name="reads">
                <param name="source" value="matrix"/>
                <param name="matrix" value="methylation-matrix.tsv" ftype="tabular"/>
            </conditional>
            <param name="pictures" value="0"/>
            <output name="clusters" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="[^\t]+\t[12]\t10\t.*" n="2"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Sorts the reads of each region into clusters with similar patterns, by a Dirichlet process mixture. The data choose the
number of clusters, and only groups with few reads between them stay apart. With methylation calls the clusters are cell
types or alleles; with variant calls they are strains or haplotypes. Several samples are clustered together and compared.

**Input**

A table from **MGLEX calls**, or a matrix of your own. Calls may be missing.

**Output**

- *Reads*: each read's ``region``, its ``cluster`` (1 is the largest) and the ``probability`` of that cluster. Both are
  empty if its calls do not tell the clusters apart. **MGLEX tag** puts the clusters into a BAM file for IGV.
- *Clusters*: each cluster's ``size``, its ``share`` of the reads, its mean ``level`` and its level at each site (``profile``).
- *Regions*: counts of reads, sites and clusters. A ``haplotype_association`` near 1 means that the clusters follow the
  alleles, and one near 0 that they do not. A ``sample_q`` below 0.05 means that the samples' shares differ.
- *Samples*: each sample's reads in each cluster.
- *Report*: a picture of each region, with a row for each read, grouped by cluster.
    ]]></help>
    <expand macro="citations"/>
</tool>
