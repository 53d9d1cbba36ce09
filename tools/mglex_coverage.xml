<tool id="mglex_coverage" name="MGLEX coverage" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>measure the read depth of contigs, or join depth tables</description>
    <macros>
        <import>macros.xml</import>
        <import>macros_fastq.xml</import>
        <xml name="links">
            <param argument="--links" type="boolean" truevalue="--links links.tsv" falsevalue="" label="Also count the reads that link contigs" help="Further evidence for MGLEX bin and refine."/>
        </xml>
        <xml name="trim_ends">
            <param argument="--trim-ends" type="integer" value="75" min="0" label="Bases to ignore at each end of a contig" help="Fewer reads align there."/>
        </xml>
        <xml name="placing">
            <expand macro="contigs"/>
            <expand macro="links"/>
            <section name="filters" title="Advanced: read filters and joined assemblies">
                <expand macro="min_identity"/>
                <expand macro="min_placed"/>
                <expand macro="trim_ends"/>
                <param argument="--split-by" type="text" optional="true" label="Separator after the sample in contig names" help="For assemblies of several samples in one file, each of which gets all the reads. With the separator C, the contigs S1C17 and S2C5 are of two assemblies.">
                    <sanitizer sanitize="false"/>
                    <validator type="regex" message="A contig's name ends at the first space, so a separator has none">^\S*$</validator>
                </param>
                <param argument="--no-split" type="boolean" truevalue="--no-split" falsevalue="" label="Share the reads among all contigs, even if they are joined assemblies"/>
            </section>
        </xml>
        <xml name="measuring" tokens="multiple">
            <expand macro="alignments" multiple="@MULTIPLE@" label="Aligned reads" help="One file a sample, named after its dataset or collection element."/>
            <expand macro="contigs" optional="true" help="Needed for CRAM. Sets the rows and their order."/>
            <expand macro="links"/>
            <section name="filters" title="Advanced: read filters">
                <expand macro="min_identity"/>
                <param argument="--min-mapq" type="integer" value="0" min="0" max="255" label="Lowest mapping quality"/>
                <param argument="--exclude-flags" type="integer" value="1796" min="0" max="65535" label="Leave out records with any of these SAM flags" help="1796 is unmapped (4), secondary (256), failed quality control (512) and duplicate (1024)."/>
                <expand macro="trim_ends"/>
            </section>
        </xml>
    </macros>
    <expand macro="setup" topic="topic_3174" operation="operation_3230"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
#if $depth.source == 'tables'
    ## A sample that its table does not name is named after the file.
    $link_by_name('tables', $depth.tables)
#end if
@MGLEX@ coverage
    #if $depth.source in ('several', 'one')
        #for $sample in ($depth.alignments if $depth.source == 'several' else [$depth.alignments])
            --alignments '$sample' --names=$quote($name_of($sample))
        #end for
        --min-mapq $depth.filters.min_mapq
        --exclude-flags $depth.filters.exclude_flags
    #elif $depth.source == 'tables'
        #for $file, $table in zip($files_by_name('tables', $depth.tables), $depth.tables)
            --tables $file
            #if $depth.rename
                --names=$quote($name_of($table))
            #end if
        #end for
    #elif $depth.source != 'headers'
        @READ_FILES@
        --min-placed $depth.filters.min_placed
        #if $depth.filters.split_by
            --split-by=$quote(str($depth.filters.split_by))
        #end if
        $depth.filters.no_split
    #end if
    #if $depth.source not in ('tables', 'headers')
        $depth.links
        #if str($depth.filters.min_identity)
            --min-identity $depth.filters.min_identity
        #end if
        --trim-ends $depth.filters.trim_ends
    #end if
    #if $depth.contigs
        --contigs '$depth.contigs'
    #end if
    --format $format
    @THREADS@
    --output coverage.tsv &&
@NAME_COLUMNS@ *.tsv
    ]]></command>
    <expand macro="job_inputs"/>
    <inputs>
        <conditional name="depth">
            <param name="source" type="select" label="Depth from" help="For many large samples, give a collection as 'one job a sample', then join the tables.">
                <option value="pairs">Paired reads, all samples in one job</option>
                <option value="one_pair">Paired reads, one job a sample</option>
                <option value="reads">Single, interleaved or long reads, all samples in one job</option>
                <option value="one_file">Single, interleaved or long reads, one job a sample</option>
                <option value="several" selected="true">Aligned reads, all samples in one job</option>
                <option value="one">Aligned reads, one job a sample</option>
                <option value="tables">Depth tables to join or convert</option>
                <option value="headers">The assembler's FASTA headers (SPAdes, MEGAHIT)</option>
            </param>
            <when value="pairs">
                <expand macro="read_pairs"/>
                <expand macro="placing"/>
            </when>
            <when value="one_pair">
                <expand macro="read_pairs" type="paired"/>
                <expand macro="placing"/>
            </when>
            <when value="reads">
                <expand macro="read_files"/>
                <expand macro="placing"/>
            </when>
            <when value="one_file">
                <expand macro="read_files" multiple="false"/>
                <expand macro="placing"/>
            </when>
            <when value="several">
                <expand macro="measuring" multiple="true"/>
            </when>
            <when value="one">
                <expand macro="measuring" multiple="false"/>
            </when>
            <when value="tables">
                <expand macro="table" argument="--tables" format="@ANY_TABLE@" multiple="true" label="Depth tables" help="From this tool, MetaBAT2, CoverM, fairy, CONCOCT, strobealign, Vamb, BBMap, samtools coverage, mosdepth or Flye."/>
                <param name="rename" type="boolean" label="Name a table's only sample after its dataset or collection element" help="Otherwise samples keep the names that their tables give them."/>
                <expand macro="contigs" optional="true" help="Sets the rows and their order, and gives lengths that the tables lack."/>
            </when>
            <when value="headers">
                <expand macro="contigs"/>
            </when>
        </conditional>
        <param argument="--format" type="select" label="Layout of the table" help="Every MGLEX tool reads both.">
            <option value="mglex" selected="true">MGLEX</option>
            <option value="metabat">MetaBAT2</option>
        </param>
    </inputs>
    <outputs>
        <data name="coverage" format="tabular" from_work_dir="coverage.tsv" label="${tool.name} on ${on_string}: depth"/>
        <data name="links" format="tabular" from_work_dir="links.tsv" label="${tool.name} on ${on_string}: links">
            <filter>depth.get('links')</filter>
        </data>
    </outputs>
    <tests>
        <test expect_num_outputs="2">
            <conditional name="depth">
                <param name="source" value="several"/>
                <param name="alignments" value="sample1.bam,sample2.bam" ftype="bam"/>
                <param name="links" value="true"/>
            </conditional>
            <param name="format" value="metabat"/>
            <output name="coverage" ftype="tabular">
                <metadata name="column_names" value="contigName,contigLen,totalAvgDepth,sample1.bam,sample1.bam-var,sample2.bam,sample2.bam-var"/>
                <assert_contents>
                    <has_line_matching expression="contig_\d+\t\d+\t[1-9][\d.]*(\t[\d.]+){4}" min="150"/>
                </assert_contents>
            </output>
            <output name="links" ftype="tabular">
                <metadata name="column_names" value="contig_a,contig_b,links"/>
                <assert_contents>
                    <has_line_matching expression="contig_\d+\tcontig_\d+\t\d+" min="10"/>
                </assert_contents>
            </output>
        </test>
        <test expect_num_outputs="1">
            <conditional name="depth">
                <param name="source" value="reads"/>
                <param name="reads" value="sample1_1.fq.gz,sample2_1.fq.gz" ftype="fastqsanger.gz"/>
                <param name="contigs" value="contigs.fasta"/>
            </conditional>
            <output name="coverage" ftype="tabular">
                <metadata name="column_names" value="contig,length,sample1_1.fq.gz,sample2_1.fq.gz,sample1_1.fq.gz-var,sample2_1.fq.gz-var"/>
                <assert_contents>
                    <has_line_matching expression="contig_\d+\t\d+\t[1-9][\d.]*(\t[\d.]+){3}" min="80"/>
                </assert_contents>
            </output>
            <assert_stderr>
                <has_text_matching expression="placed .* reads \(9\d\.\d%\)" n="2"/>
            </assert_stderr>
        </test>
        <test expect_num_outputs="1">
            <conditional name="depth">
                <param name="source" value="tables"/>
                <param name="tables" value="coverage.tsv" ftype="tabular"/>
            </conditional>
            <param name="format" value="metabat"/>
            <output name="coverage" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="contigName\tcontigLen\ttotalAvgDepth\tsample1\tsample1-var\t.*"/>
                </assert_contents>
            </output>
        </test>
        <test expect_num_outputs="1">
            <conditional name="depth">
                <param name="source" value="headers"/>
                <param name="contigs" value="spades.fasta"/>
            </conditional>
            <output name="coverage" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="NODE_1_length_8_cov_12.5\t8\t12.5"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Measures how deeply the reads of each sample cover each contig. Contigs of one genome rise and fall together across
samples, which is the strongest evidence for binning. The tool also joins and converts the depth tables of other programs.

**Input**

- *Reads*, with the contigs: FASTQ or FASTA, short, HiFi or Nanopore. They need no alignment.
- Or *aligned reads*: one BAM, CRAM or SAM file a sample, all aligned to the same assembly, in any order.

A sample is named after its collection element or its dataset, so give each a name of its own.

**Output**

*Depth* has a row for each contig: ``contig``, ``length``, the mean depth in each sample under its name, and the variance
along the contig as ``NAME-var``. A depth of 10 means that ten reads cover a typical base.

*Links* counts the reads that join two contigs. **MGLEX bin** and **MGLEX refine** take it as a hint that both are from one genome.

The job's standard error says what share of each sample's reads was counted. If it is low, lower the identity.
    ]]></help>
    <expand macro="citations"/>
</tool>
