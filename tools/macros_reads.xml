<macros>
    <!-- What calls and bipolar share: how alignments become calls. -->
    <xml name="reads">
        <param argument="--alignments" type="data" format="bam,unsorted.bam,cram,sam,tabular" label="Aligned reads" help="From Bismark, DRAGEN, bwa-meth, biscuit or BSMAP; Nanopore or PacBio reads with MM and ML tags; or the output of Bismark's methylation extractor, as tabular."/>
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
            <param argument="--mask" type="data" format="vcf,vcf_bgzip" optional="true" label="Known variants" help="CpGs that these variants change are left out, since a C/T variant looks like an unmethylated read."/>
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
    <!-- These inputs must be in a section or conditional named "reads". -->
    <token name="@LINK_READS@"><![CDATA[
ln -s '$reads.alignments' reads &&
## With the index, a job on a few regions skips the rest of the file.
#if $reads.alignments.ext == 'bam'
    ln -s '$reads.alignments.metadata.bam_index' reads.bai &&
#end if
    ]]></token>
    <token name="@READS@"><![CDATA[
--alignments reads
#if $reads.genome.source == 'cached'
    --reference '$reads.genome.reference.fields.path'
#elif $reads.genome.reference
    --reference '$reads.genome.reference'
#end if
--min-mapq $reads.filters.min_mapq
--min-base-quality $reads.filters.min_base_quality
$reads.filters.keep_duplicates
#if $reads.filters.mask
    --mask '$reads.filters.mask'
#end if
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
        <param argument="--regions" type="data" format="bed" optional="true" label="Regions" help="@HELP@"/>
    </xml>
</macros>
