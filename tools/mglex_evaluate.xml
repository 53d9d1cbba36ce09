<tool id="mglex_evaluate" name="MGLEX evaluate" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>score binnings against the true genomes</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="setup" topic="topic_3174" operation="operation_2428">
        <code file="check_form.py"/>
    </expand>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
@LINK_COLLECTIONS@
@MGLEX@ evaluate
    #if $truth
        --truth '$truth'
    #end if
    #if $prediction
        #for $table in $prediction
            --prediction '$table' --names=$quote($name_of($table))
        #end for
    #end if
    #for $number, $fasta in enumerate($fasta_binnings)
        --prediction collection_$number --names=$quote($fasta.name)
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
        <!-- Galaxy would fill a required field with the newest table, which is a prediction. check_form.py asks for it. -->
        <expand macro="table" argument="--truth" format="@ANY_TABLE@" optional="true" label="True genomes" help="Needed. The genome of each contig, as a table or a CAMI gold standard."/>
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
        <test expect_num_outputs="1">
            <param name="truth" value="truth.tsv" ftype="tabular"/>
            <repeat name="collections">
                <expand macro="example_genomes" name="fasta"/>
            </repeat>
            <param name="contigs" value="contigs.fasta"/>
            <output name="scores" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="genomes(\t[\d.]+){3}\t1\.0+\t0\.60*\t3\t.*"/>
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

*Scores* has a row for each binning. Shares are from 0 to 1, and by bases unless said otherwise.

**Read** ``near_complete`` **and** ``completeness_weighted`` **first.** In ``completeness`` each genome of the truth counts
the same, so two plasmids that stay unbinned beside three whole genomes bring it down to 0.6.

========================================= =================================================================================
``prediction``                            The name of the binning's dataset or collection
``mse``                                   The MGLEX paper's error of the probabilities; 0 is best
``mpc``                                   The MGLEX paper's chance that two contigs of one genome share a bin; 1 is best
``ari``                                   Adjusted Rand index of the binned bases: 1 for the true grouping, 0 for a random one
``purity``                                The share of a bin that is from its main genome, averaged over bins
``completeness``                          The share of a genome that its best bin holds, averaged over genomes
``near_complete``                         Genomes with a bin that is over 90% complete and over 95% pure
``medium``                                Genomes with a bin that is over 50% complete and over 90% pure
``bins`` ``genomes``                      How many there are
``binned``                                The share that has a bin
``accuracy``                              The share that is in a bin of its own genome
``purity_weighted``                       Purity, with each bin weighted by its size
``completeness_weighted``                 Completeness, with each genome weighted by its size
``binned_contigs`` ``ari_contigs``        ``binned`` and ``ari`` by contigs
``misplaced``                             The share of contigs that are not in their genome's bin, unbinned ones included
``ece`` ``ece_short`` ``ece_long``        How far stated probabilities are from the share of right answers: for all contigs,
                                          those under 2,500 bases, and the others. 0 is best
``best_beta`` ``best_mse``                For likelihoods: the beta that gives the least ``mse``, and that error
========================================= =================================================================================
    ]]></help>
    <expand macro="citations"/>
</tool>
