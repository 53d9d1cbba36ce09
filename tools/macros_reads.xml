<macros>
    <!-- What calls and bipolar share: how alignments become calls. -->
    <xml name="read_sources">
        <option value="alignments" selected="true">Alignments of one sample</option>
        <option value="samples">Alignments of several samples, together in one job</option>
        <option value="extractor">The output of Bismark's methylation extractor</option>
    </xml>
    <xml name="read_branches">
        <when value="alignments">
            <expand macro="reads"><yield/></expand>
        </when>
        <when value="samples">
            <expand macro="reads" multiple="true"><yield/></expand>
        </when>
        <when value="extractor">
            <expand macro="reads" format="tabular" label="Extractor output" help="The CpG files of all strands, joined end to end."><yield/></expand>
        </when>
    </xml>
    <xml name="methylation">
        <param argument="--variants" type="data" format="vcf,vcf_bgzip" optional="true" label="Variants of the sample" help="Their alleles tell allele-specific from cell-specific methylation, even in reads that are not phased. Sites that they change are left out."/>
        <param argument="--mask" type="data" format="vcf,vcf_bgzip" optional="true" label="Other variants whose sites are left out" help="Such as common ones, since a C/T variant looks like an unmethylated read."/>
        <param argument="--modification" type="select" label="Modification" help="All but 5mC need Nanopore or PacBio reads.">
            <option value="5mC" selected="true">5mC</option>
            <option value="5hmC">5hmC</option>
            <option value="6mA">6mA</option>
            <option value="4mC">4mC</option>
        </param>
        <param argument="--motif" type="text" value="" label="Motifs" help="Empty means CpG. Give IUPAC letters and the place of the modified base, counted from 0: GATC:1 for Dam, HCG:1 or GCH:1 for NOMe-seq, CHG:0 CHH:0 for plants.">
            <validator type="regex" message="Write motifs like GATC:1, with spaces between them">^ *([A-Za-z]+:\d+ *)*$</validator>
        </param>
    </xml>
    <xml name="reads" token_multiple="false" token_format="bam,unsorted.bam,cram,sam" token_label="Aligned reads" token_help="From Bismark, DRAGEN, bwa-meth, biscuit or BSMAP, or Nanopore or PacBio reads with MM and ML tags.">
        <param argument="--alignments" type="data" format="@FORMAT@" multiple="@MULTIPLE@" label="@LABEL@" help="@HELP@"/>
        <conditional name="genome">
            <param name="source" type="select" label="Reference genome" help="Needed only for CRAM, for extractor text, and for bisulfite reads without XM tags (bwa-meth, biscuit, BSMAP).">
                <option value="history" selected="true">From the history, or none</option>
                <option value="cached">Installed on this server</option>
            </param>
            <when value="history">
                <param argument="--reference" type="data" format="fasta,fasta.gz" optional="true" label="Genome" help="The one that the reads were aligned to."/>
            </when>
            <when value="cached">
                <param argument="--reference" type="select" label="Genome" help="The one that the reads were aligned to.">
                    <options from_data_table="all_fasta">
                        <filter type="sort_by" column="2"/>
                    </options>
                    <validator type="no_options" message="This server has no genomes; take one from the history"/>
                </param>
            </when>
        </conditional>
        <yield/>
        <section name="filters" title="Advanced: read filters">
            <param argument="--min-mapq" type="integer" value="10" min="0" max="255" label="Lowest mapping quality"/>
            <param argument="--min-base-quality" type="integer" value="10" min="0" max="93" label="Lowest base quality" help="Does not apply to calls from MM and ML tags."/>
            <param argument="--keep-duplicates" type="boolean" truevalue="--keep-duplicates" falsevalue="" label="Use reads that are flagged as duplicates" help="For amplicons and RRBS, where reads share their ends by design."/>
            <param argument="--read-groups" type="boolean" truevalue="--read-groups" falsevalue="" label="Make each read group a sample" help="MGLEX dpm then shows whether clusters follow the run or the instrument."/>
            <param argument="--trim-start" type="integer" value="0" min="0" label="Bases to ignore at the 5' end of each read"/>
            <param argument="--trim-end" type="integer" value="0" min="0" label="Bases to ignore at the 3' end of each read"/>
            <param argument="--trim-start-r2" type="integer" min="0" optional="true" label="Bases to ignore at the 5' end of read 2" help="Empty means the same as for read 1."/>
            <param argument="--trim-end-r2" type="integer" min="0" optional="true" label="Bases to ignore at the 3' end of read 2" help="Empty means the same as for read 1."/>
        </section>
        <section name="long_reads" title="Advanced: Nanopore and PacBio reads">
            <param argument="--min-confidence" type="float" value="0.8" min="0.5" max="1" label="Lowest probability of a call" help="Less certain sites count as missing."/>
            <param argument="--hydroxymethyl" type="select" label="5hmC counts as">
                <option value="missing" selected="true">Missing</option>
                <option value="methylated">Methylated</option>
                <option value="unmethylated">Unmethylated</option>
            </param>
            <param argument="--unlisted-unknown" type="boolean" truevalue="--unlisted-unknown" falsevalue="" label="Bases that the MM tag does not list get no call" help="For old files whose tags have neither '?' nor '.'."/>
        </section>
    </xml>
    <!-- These inputs must be in a conditional named "reads", and those of "methylation" in a group named "kind". -->
    <token name="@LINK_READS@"><![CDATA[
@FUNCTIONS@
#set $files = $reads.alignments if $reads.source == 'samples' else [$reads.alignments]
#for $number, $file in enumerate($files)
    ln -s '$file' reads_$number &&
    ## With the index, a job on a few regions skips the rest of the file.
    #if $file.ext == 'bam'
        ln -s '$file.metadata.bam_index' reads_${number}.bai &&
    #end if
#end for
    ]]></token>
    <token name="@METHYLATION@"><![CDATA[
#if $reads.kind.variants
    --variants '$reads.kind.variants'
#end if
#if $reads.kind.mask
    --mask '$reads.kind.mask'
#end if
--modification $reads.kind.modification
#for $motif in str($reads.kind.motif or '').split()
    --motif '$motif'
#end for
    ]]></token>
    <token name="@READS@"><![CDATA[
#for $number, $file in enumerate($files)
    --alignments reads_$number --names=$quote($name_of($file))
#end for
#if $reads.genome.source == 'cached'
    --reference '$reads.genome.reference.fields.path'
#elif $reads.genome.reference
    --reference '$reads.genome.reference'
#end if
--min-mapq $reads.filters.min_mapq
--min-base-quality $reads.filters.min_base_quality
$reads.filters.keep_duplicates
$reads.filters.read_groups
--trim-start $reads.filters.trim_start
--trim-end $reads.filters.trim_end
#if str($reads.filters.trim_start_r2)
    --trim-start-r2 $reads.filters.trim_start_r2
#end if
#if str($reads.filters.trim_end_r2)
    --trim-end-r2 $reads.filters.trim_end_r2
#end if
--min-confidence $reads.long_reads.min_confidence
--hydroxymethyl $reads.long_reads.hydroxymethyl
$reads.long_reads.unlisted_unknown
    ]]></token>
    <xml name="regions" tokens="help">
        <!-- A BED file that was typed with spaces uploads as txt. -->
        <param argument="--regions" type="data" format="bed,txt" optional="true" label="Regions" help="@HELP@"/>
        <param name="typed" type="text" value="" label="More regions, typed" help="As a genome browser shows them, such as chr7:6,728,500-6,731,500, with spaces between them.">
            <validator type="regex" message="Write a region like chr7:6,728,500-6,731,500">^ *(\w[\w.-]*:\d[\d,]*-\d[\d,]*( +|$))*$</validator>
        </param>
    </xml>
    <token name="@REGIONS@"><![CDATA[
#if $reads.regions
    --regions '$reads.regions'
#end if
#for $region in str($reads.typed or '').split()
    --regions '$region'
#end for
    ]]></token>
</macros>
