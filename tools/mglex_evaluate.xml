<tool id="mglex_evaluate" name="MGLEX evaluate" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>score binnings against the true genomes</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="setup" topic="topic_3174" operation="operation_2428"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
@LINK_COLLECTIONS@
@MGLEX@ evaluate
    --truth '$truth'
    #if $prediction
        #for $table in $prediction
            --prediction '$table' --names=$quote($name_of($table))
        #end for
    #end if
    #for $number, $item in enumerate($collections, 1)
        --prediction collection_$number --names=$quote($item.fasta.name)
    #end for
    #if $contigs
        --contigs '$contigs'
    #end if
    --match $advanced.match
    $advanced.per_bin
    $advanced.calibration
    $advanced.beta_scan
    @THREADS@
    --output scores.tsv &&
@NAME_COLUMNS@ *.tsv
    ]]></command>
    <expand macro="job_inputs"/>
    <inputs>
        <expand macro="table" argument="--truth" label="True genomes" help="The genome of each contig, as a table or a CAMI gold standard."/>
        <expand macro="binnings" argument="--prediction"/>
        <expand macro="contigs" optional="true" help="Needed only if no table gives the lengths."/>
        <section name="advanced" title="Advanced">
            <param argument="--match" type="select" label="Pair bins with genomes" help="Affects MSE, misplaced contigs and calibration.">
                <option value="auto" selected="true">By name, unless the names are only numbers such as bin_7</option>
                <option value="names">By name</option>
                <option value="overlap">By the bases that they share</option>
            </param>
            <param argument="--per-bin" type="boolean" truevalue="--per-bin per_bin.tsv" falsevalue="" label="Also list each bin's purity and completeness"/>
            <param argument="--calibration" type="boolean" truevalue="--calibration calibration.tsv" falsevalue="" label="Also compare stated with observed probabilities"/>
            <param argument="--beta-scan" type="boolean" truevalue="--beta-scan beta_scan.tsv" falsevalue="" label="Also score each value of beta" help="For tables from MGLEX classify."/>
        </section>
    </inputs>
    <outputs>
        <data name="scores" format="tabular" from_work_dir="scores.tsv" label="${tool.name} on ${on_string}: scores"/>
        <data name="per_bin" format="tabular" from_work_dir="per_bin.tsv" label="${tool.name} on ${on_string}: bins">
            <filter>advanced['per_bin']</filter>
        </data>
        <data name="calibration" format="tabular" from_work_dir="calibration.tsv" label="${tool.name} on ${on_string}: calibration">
            <filter>advanced['calibration']</filter>
        </data>
        <data name="beta_scan" format="tabular" from_work_dir="beta_scan.tsv" label="${tool.name} on ${on_string}: beta scan">
            <filter>advanced['beta_scan']</filter>
        </data>
    </outputs>
    <tests>
        <test expect_num_outputs="2">
            <param name="truth" value="truth.tsv" ftype="tabular"/>
            <param name="prediction" value="truth.tsv,bins-joined.tsv" ftype="tabular"/>
            <section name="advanced">
                <param name="per_bin" value="true"/>
            </section>
            <output name="scores" ftype="tabular">
                <assert_contents>
                    <has_text text="prediction&#9;mse&#9;mpc&#9;ari&#9;purity&#9;completeness&#9;near_complete"/>
                    <has_line_matching expression="truth\.tsv\t0\.0+(\t1\.0+){4}\t5\t.*"/>
                    <has_line_matching expression="bins-joined\.tsv(\t0\.\d+){5}\t1\t.*"/>
                </assert_contents>
            </output>
            <output name="per_bin" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="bins-joined\.tsv\t\S+\tgenome_\d\t\d+\t0\.[45].*"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Scores binnings of a community whose genomes are known, such as one from **MGLEX simulate** or CAMI. Purity, completeness
and the adjusted Rand index follow AMBER's definitions.

**Input**

The true genome of each contig, and at least one binning. A binning may be a table of bins, of probabilities or of
likelihoods, or a collection of FASTA files. Contigs that the truth does not list are not scored.

**Output**

*Scores* has a row for each binning, under the name of its dataset. Its main columns:

============================ ==========================================================================
``purity``                   The share of a bin that is from its main genome, averaged; 1 is best
``completeness``             The share of a genome that its best bin holds, averaged; 1 is best
``near_complete``            Genomes that are over 90% complete, with under 5% contamination
``medium``                   Genomes that are over 50% complete, with under 10% contamination
``ari``                      Adjusted Rand index by bases: 1 for the true grouping, 0 for a random one
``mse``                      The MGLEX paper's error of the probabilities; 0 is best
``mpc``                      The MGLEX paper's chance that two contigs of one genome share a bin
``ece``                      How far stated probabilities are from the share of right answers; 0 is best
============================ ==========================================================================
    ]]></help>
    <expand macro="citations"/>
</tool>
