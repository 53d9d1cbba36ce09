<tool id="mglex_extract" name="MGLEX extract" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>write each bin, or each good bin, as a FASTA file</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="setup" topic="topic_3174" operation="operation_2422"/>
    <command detect_errors="exit_code"><![CDATA[
@LINK_BINNING@
@MGLEX@ extract
    --contigs '$contigs'
    --bins binning
    #if $quality
        --quality '$quality'
        --grade $grade
    #end if
    --sample-id='$sample_id'
    @THREADS@
    --output result &&
@ORDER_FILES@ result/bins fasta
    ]]></command>
    <expand macro="job_inputs"/>
    <inputs>
        <expand macro="contigs"/>
        <expand macro="binning"/>
        <expand macro="table" argument="--quality" format="@ANY_TABLE@" optional="true" label="Quality of the bins" help="To write only the good ones: CheckM2's quality report, or the summary of MGLEX bin, refine or summarize."/>
        <param argument="--grade" type="select" label="Grade of the bins to keep" help="With the quality of the bins.">
            <option value="medium" selected="true">High or medium: 50% complete or more, with under 10% contamination</option>
            <option value="high">High: over 90% complete, with under 5% contamination</option>
        </param>
        <expand macro="sample_id"/>
    </inputs>
    <outputs>
        <expand macro="outputs_of_extract"/>
        <data name="biobox" format="tabular" from_work_dir="result/biobox.binning" label="${tool.name} on ${on_string}: biobox"/>
    </outputs>
    <tests>
        <test expect_num_outputs="3">
            <param name="contigs" value="contigs.fasta"/>
            <conditional name="binning">
                <param name="source" value="table"/>
                <param name="bins" value="truth.tsv" ftype="tabular"/>
            </conditional>
            <param name="sample_id" value="gut.1"/>
            <output_collection name="bin_files" type="list" count="5">
                <element name="genome_1" ftype="fasta">
                    <assert_contents>
                        <has_line_matching expression="&gt;contig_\d+" min="30"/>
                        <has_size min="250k" max="320k"/>
                    </assert_contents>
                </element>
            </output_collection>
            <output name="contig2bin" ftype="tabular">
                <metadata name="column_names" value="contig,bin"/>
                <assert_contents>
                    <has_line_matching expression="contig_\d+\tgenome_[123]" min="150"/>
                </assert_contents>
            </output>
            <output name="biobox" ftype="tabular">
                <assert_contents>
                    <has_line line="@SampleID:gut.1"/>
                </assert_contents>
            </output>
        </test>
        <test expect_num_outputs="3">
            <param name="contigs" value="contigs.fasta"/>
            <expand macro="example_fasta_binning"/>
            <param name="quality" value="checkm2.tsv" ftype="tabular"/>
            <param name="grade" value="high"/>
            <output_collection name="bin_files" type="list" count="1">
                <element name="genome_1" ftype="fasta">
                    <assert_contents>
                        <has_size min="250k" max="320k"/>
                    </assert_contents>
                </element>
            </output_collection>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Turns a binning into the forms that other tools take. Sequences and their descriptions stay as they are.

**Input**

The contigs, and their bins: the assignments of **MGLEX posterior**, another program's table, a CAMI biobox, or a
collection of FASTA files.

With the *quality of the bins*, only those of the chosen grade are written. MGLEX's own grades serve to choose among bins;
figures for a publication should come from CheckM2.

**Output**

- *Bins*: a collection with one FASTA file a bin, for CheckM2, dRep, GTDB-Tk and CoverM.
- *Contig to bin*: two columns and no header, for DAS Tool and Binette.
- *Biobox*: the CAMI format, for AMBER.

Unbinned contigs are in none of them. The tables keep the bins' names; in the collection, marks other than ``_ . -``
become ``_``, and names that would then be alike get a number.
    ]]></help>
    <expand macro="citations"/>
</tool>
