<tool id="mglex_simulate" name="MGLEX simulate" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>make a metagenome whose genomes are known</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="setup" topic="topic_3174" operation="operation_2426"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
#if $genomes
    $link_by_name('genomes', $genomes)
#end if
@MGLEX@ simulate
    #if $community
        --community '$community'
    #end if
    #if $genomes
        --genomes genomes/*
    #end if
    --seed $seed
    @THREADS@
    --output result &&
mv result/genomes.tsv result/abundance.tsv &&
@ORDER_FILES@ result bam &&
@NAME_COLUMNS@ result/*.tsv
    ]]></command>
    <expand macro="job_inputs"/>
    <inputs>
        <param argument="--genomes" type="data" format="fasta,fasta.gz" multiple="true" optional="true" label="Genomes" help="One FASTA file a genome, named after its dataset. Without any, the genomes are synthetic."/>
        <param argument="--community" type="data" format="yaml,txt" optional="true" label="Community file" help="Samples, abundances, assembly and reads; see below. Without it there are three samples and a short-read assembly."/>
        <param argument="--seed" type="integer" value="1" min="0" label="Seed" help="The same seed gives the same community."/>
    </inputs>
    <outputs>
        <data name="contigs" format="fasta" from_work_dir="result/contigs.fasta" label="${tool.name}: contigs"/>
        <data name="coverage" format="tabular" from_work_dir="result/coverage.tsv" label="${tool.name}: depth"/>
        <data name="truth" format="tabular" from_work_dir="result/truth.tsv" label="${tool.name}: true genomes"/>
        <data name="abundance" format="tabular" from_work_dir="result/abundance.tsv" label="${tool.name}: abundance"/>
        <collection name="alignments" type="list" label="${tool.name}: aligned reads">
            <expand macro="ordered_files" format="bam"/>
            <filter>community</filter>
        </collection>
    </outputs>
    <tests>
        <test expect_num_outputs="5">
            <param name="community" value="community.yml" ftype="yaml"/>
            <output name="contigs" ftype="fasta">
                <assert_contents>
                    <has_size min="700k" max="1000k"/>
                </assert_contents>
            </output>
            <output name="coverage" ftype="tabular">
                <metadata name="column_names" value="contig,length,sample1,sample2,sample3,sample1-var,sample2-var,sample3-var"/>
                <assert_contents>
                    <has_line_matching expression="contig_\d+\t\d+(\t[\d.]+){6}" min="100"/>
                </assert_contents>
            </output>
            <output name="truth" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="contig_\d+\tgenome_[123]\t\d+" min="100"/>
                </assert_contents>
            </output>
            <output name="abundance" ftype="tabular">
                <metadata name="column_names" value="genome,size,assembled,contigs,sample1,sample2,sample3"/>
                <assert_contents>
                    <has_n_lines n="6"/>
                </assert_contents>
            </output>
            <output_collection name="alignments" type="list" count="3">
                <element name="sample1" ftype="bam">
                    <assert_contents>
                        <has_size min="300k"/>
                    </assert_contents>
                </element>
            </output_collection>
        </test>
        <test expect_num_outputs="4">
            <param name="genomes" value="genome_1.fasta.gz,genome_2.fasta.gz" ftype="fasta.gz"/>
            <output name="abundance" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="genome_[12]\t[23]\d{5}\t.*" n="2"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Makes a metagenome whose genomes are known, to test a binner or to plan a study. Score the bins with **MGLEX evaluate**.

**Input**

Your own genomes, or none for synthetic ones. The community file is optional, and so is each of its lines::

    synthetic: {count: 10, size: 2000000}
    strains: 2
    samples: 3
    depth: 10
    assembly: short-read
    alignments: true

``assembly`` may also be ``long-read`` or ``pieces``. The page on simulate in MGLEX's manual lists all settings.

**Output**

- *Contigs*, shuffled and on either strand.
- *Depth* of each contig in each sample.
- *True genomes*: ``contig``, ``bin`` (its genome) and ``length``.
- *Abundance*: each genome's size, assembled bases, contigs, and depth in each sample.
- *Aligned reads*: a BAM file a sample. The collection is empty unless the community file has ``alignments: true``.
    ]]></help>
    <expand macro="citations"/>
</tool>
