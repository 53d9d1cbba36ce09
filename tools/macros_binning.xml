<macros>
    <import>macros_fastq.xml</import>
    <!-- What bin and refine share. -->
    <xml name="binning_evidence">
        <conditional name="depth">
            <param name="source" type="select" label="Read depth from" help="Depth is the strongest evidence, and each further sample adds to it.">
                <option value="pairs">Paired reads</option>
                <option value="reads">Single, interleaved or long reads</option>
                <option value="alignments" selected="true">Aligned reads</option>
                <option value="table">A depth table</option>
                <option value="none">The contigs alone</option>
            </param>
            <when value="pairs">
                <expand macro="read_pairs"/>
                <expand macro="min_identity"/>
                <expand macro="min_placed"/>
            </when>
            <when value="reads">
                <expand macro="read_files"/>
                <expand macro="min_identity"/>
                <expand macro="min_placed"/>
            </when>
            <when value="alignments">
                <expand macro="alignments" multiple="true" label="Aligned reads" help="One file a sample, each aligned to these contigs. A sample is named after its dataset or collection element."/>
                <expand macro="min_identity"/>
            </when>
            <when value="table">
                <expand macro="coverage" optional="false"/>
                <expand macro="table" argument="--links" optional="true" multiple="true" label="Links between contigs" help="From MGLEX coverage; one table, or one for each sample."/>
            </when>
            <when value="none"/>
        </conditional>
    </xml>
    <xml name="binning_options">
        <param argument="--min-length" type="integer" value="1000" min="1" label="Shortest contig to bin" help="In bases. Shorter contigs stay unbinned."/>
        <param argument="--min-bin-size" type="integer" value="200000" min="0" label="Smallest bin" help="In bases. Lower it to keep plasmids and viruses."/>
        <conditional name="naming">
            <param name="source" type="select" label="Name the bins" help="With names of their own, the bins of many assemblies can go to dRep and GTDB-Tk together.">
                <option value="plain" selected="true">bin_1, bin_2 and so on</option>
                <option value="assembly">After the contigs' dataset or collection element</option>
                <option value="typed">With a prefix</option>
            </param>
            <when value="plain"/>
            <when value="assembly"/>
            <when value="typed">
                <param argument="--prefix" type="text" optional="true" label="Prefix" help="With gut, the bins are gut_bin_1, gut_bin_2 and so on.">
                    <validator type="regex" message="Use up to 40 letters, digits and the marks _ . - with no . or - first">^([A-Za-z0-9_][A-Za-z0-9_.-]{0,39})?$</validator>
                </param>
            </when>
        </conditional>
        <param name="good" type="select" label="Also collect the good bins" help="Graded by their marker genes. High is over 90% complete with under 5% contamination; medium is 50% or more, with under 10%.">
            <option value="medium" selected="true">Of high or medium grade</option>
            <option value="high">Of high grade</option>
            <option value="none">No</option>
        </param>
        <section name="advanced" title="Advanced, and further outputs">
            <expand macro="min_probability"/>
            <expand macro="taxonomy"/>
            <conditional name="genes">
                <param name="source" type="select" label="Single-copy marker genes" help="They help to split mixed bins and to join halves, and give completeness and contamination.">
                    <option value="search" selected="true">Search the contigs</option>
                    <option value="table">Take them from a table</option>
                    <option value="none">Do not use them</option>
                </param>
                <when value="search"/>
                <when value="table">
                    <expand macro="table" argument="--markers" label="Marker genes" help="From MGLEX markers."/>
                </when>
                <when value="none"/>
            </conditional>
            <param argument="--split-by" type="text" optional="true" label="Separator after the sample in contig names" help="For assemblies of several samples in one file: with the separator C, the contigs S1C17 and S2C5 never share a bin.">
                <!-- Any mark may be a separator. The command quotes it. -->
                <sanitizer sanitize="false"/>
                <validator type="regex" message="A contig's name ends at the first space, so a separator has none">^\S*$</validator>
            </param>
            <param argument="--no-split" type="boolean" truevalue="--no-split" falsevalue="" label="Bin all contigs together, even if they are joined assemblies" help="Otherwise such a file is recognised, and each sample's contigs are binned alone."/>
            <expand macro="sample_id"/>
            <param name="further" type="select" multiple="true" optional="true" display="checkboxes" label="Further outputs">
                <option value="contig_table">All that is known of each contig, to curate the bins</option>
                <option value="coverage">The depths, to summarize curated bins</option>
                <option value="markers">The marker genes, to summarize curated bins</option>
                <option value="unbinned">The unbinned contigs, for a virus or plasmid finder</option>
                <option value="model">The model, for MGLEX classify and compare</option>
                <option value="biobox">The bins as a CAMI biobox, for AMBER</option>
                <option value="run">A record of the run: options, samples and counts</option>
            </param>
        </section>
    </xml>
    <token name="@BINNING@"><![CDATA[
--contigs '$contigs'
#if $depth.source == 'alignments'
    #for $sample in $depth.alignments
        --alignments '$sample' --names=$quote($name_of($sample))
    #end for
#elif $depth.source in ('pairs', 'reads')
    @READ_FILES@
    --min-placed $depth.min_placed
#elif $depth.source == 'table'
    --coverage '$depth.coverage'
    #if $depth.links
        #for $table in $depth.links
            --links '$table'
        #end for
    #end if
#end if
#if $depth.source not in ('table', 'none') and str($depth.min_identity)
    --min-identity $depth.min_identity
#end if
--min-length $min_length
--min-bin-size $min_bin_size
--min-probability $advanced.min_probability
#if $advanced.taxonomy
    --taxonomy '$advanced.taxonomy'
#end if
#if $advanced.genes.source == 'table'
    --markers '$advanced.genes.markers'
#elif $advanced.genes.source == 'none'
    --no-markers
#end if
#if $advanced.split_by
    --split-by=$quote(str($advanced.split_by))
#end if
$advanced.no_split
#if $naming.source == 'assembly'
    #import re
    #set $stem = re.sub(r'(?i)(\.(fa|fasta|fna))?(\.gz)?$', '', str(self.name_of($contigs)), count=1)
    #set $stem = re.sub(r'[^A-Za-z0-9_.-]+', '_', stem).strip('._-')[:40] or 'assembly'
    --prefix='$stem'
#elif $naming.source == 'typed' and $naming.prefix
    --prefix='$naming.prefix'
#end if
--sample-id='$advanced.sample_id'
@THREADS@
--output result &&
mv result/contigs.tsv result/contig_table.tsv &&
@ORDER_FILES@ result/bins fasta result/summary.tsv ${'high' if $good == 'high' else 'high,medium'} &&
@NAME_COLUMNS@ result/*.tsv
    ]]></token>

    <xml name="further_output" tokens="name,format,file,title">
        <data name="@NAME@" format="@FORMAT@" from_work_dir="result/@FILE@" label="${tool.name} on ${on_string}: @TITLE@">
            <filter>advanced['further'] and '@NAME@' in advanced['further']</filter>
        </data>
    </xml>
    <!-- A form starts with the newest table, so the assignments come last. -->
    <xml name="binning_outputs">
        <expand macro="outputs_of_extract"/>
        <collection name="good_bins" type="list" label="${tool.name} on ${on_string}: good bins">
            <expand macro="ordered_files" format="fasta" directory="good"/>
            <filter>good != 'none' and advanced['genes']['source'] != 'none'</filter>
        </collection>
        <expand macro="further_output" name="contig_table" format="tabular" file="contig_table.tsv" title="table of contigs"/>
        <expand macro="further_output" name="coverage" format="tabular" file="coverage.tsv" title="depth"/>
        <expand macro="further_output" name="markers" format="tabular" file="markers.tsv" title="marker genes"/>
        <expand macro="further_output" name="unbinned" format="fasta" file="unbinned.fasta" title="unbinned contigs"/>
        <expand macro="further_output" name="model" format="json" file="model.json" title="model"/>
        <expand macro="further_output" name="biobox" format="tabular" file="biobox.binning" title="biobox"/>
        <expand macro="further_output" name="run" format="yaml" file="run.yml" title="run"/>
        <expand macro="result_table" name="summary" title="summary"/>
        <expand macro="result_table" name="assignments" title="assignments"/>
        <expand macro="report"/>
    </xml>

    <xml name="expect_three_genomes">
        <output_collection name="bin_files" type="list" count="3">
            <element name="bin_1" ftype="fasta">
                <assert_contents>
                    <has_size min="250000" max="320000"/>
                </assert_contents>
            </element>
        </output_collection>
        <output name="contig2bin" ftype="tabular">
            <metadata name="column_names" value="contig,bin"/>
            <assert_contents>
                <!-- The first two contigs are of one genome, and the third is of another. -->
                <has_text_matching expression="contig_1\t(\w+)\ncontig_2\t\1\ncontig_3\t(?!\1)"/>
            </assert_contents>
        </output>
        <output name="assignments" ftype="tabular">
            <metadata name="column_names" value="contig,bin,probability,length,reason"/>
            <assert_contents>
                <has_line_matching expression="contig_\d+\tbin_[123]\t(1|0\.9).*" min="130"/>
            </assert_contents>
        </output>
        <expand macro="expect_report"/>
    </xml>

    <token name="@BINNING_HELP@"><![CDATA[
- *Bins*: a collection with one FASTA file a bin, numbered by size. CheckM2, dRep, GTDB-Tk and CoverM take it as it is.
- *Good bins*: those of the chosen grade. To choose by CheckM2's figures, give its report to **MGLEX extract**.
- *Contig to bin*: two columns and no header, for DAS Tool and Binette.
- *Assignments*: every contig, with its ``bin``, the ``probability`` of that bin, and the ``reason`` if it is unbinned.
- *Table of contigs*, on request: adds each contig's GC content, depths, marker genes and next best bin. To curate, edit its
  column ``bin``, and give it to **MGLEX summarize** with the *depth* and the *marker genes*.

@SUMMARY_HELP@
    ]]></token>
</macros>
