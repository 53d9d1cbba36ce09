<tool id="mglex_composition" name="MGLEX composition" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>count the k-mers of contigs</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="setup" topic="topic_3174" operation="operation_3472"/>
    <command detect_errors="exit_code"><![CDATA[
@MGLEX@ composition
    --contigs '$contigs'
    --kmer $kmer
    @THREADS@
    --output composition.tsv &&
@NAME_COLUMNS@ composition.tsv
    ]]></command>
    <expand macro="job_inputs"/>
    <inputs>
        <expand macro="contigs"/>
        <param argument="--kmer" type="integer" value="5" min="2" max="6" label="K-mer size" help="A model scores only contigs that were counted with the size it was trained on."/>
    </inputs>
    <outputs>
        <data name="composition" format="tabular" from_work_dir="composition.tsv" label="${tool.name} on ${on_string}"/>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <param name="contigs" value="contigs.fasta"/>
            <param name="kmer" value="2"/>
            <output name="composition" ftype="tabular">
                <metadata name="column_names" value="contig,length,AA,AC,AG,AT,CA,CC,CG,GA,GC,TA"/>
                <assert_contents>
                    <has_n_columns n="12"/>
                    <has_line_matching expression="\S+(\t[1-9]\d*){11}" min="50"/>
                </assert_contents>
            </output>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <param name="contigs" value="seeds.tsv" ftype="fasta"/>
            <assert_stderr>
                <has_text_matching expression="(?m)^'seeds.tsv' \(dataset \d+\).*FASTA"/>
                <not_has_text text="Traceback"/>
            </assert_stderr>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Counts the short words (k-mers) in each contig. Their frequencies are a signature of the genome that the contig comes
from. A k-mer and its reverse complement share a column, and no k-mer spans an ambiguous base.

**MGLEX bin** counts for itself. Use this tool to count once for many runs of **MGLEX train** and **MGLEX classify**,
or to try another k-mer size.

**Input**

The contigs of an assembly, as FASTA.

**Output**

A table with a row for each contig: its name, its length, and a count for each k-mer (512 columns at size 5).
    ]]></help>
    <expand macro="citations"/>
</tool>
