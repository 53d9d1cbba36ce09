<macros>
    <!-- Reads that are not aligned, for coverage, bin and refine. They stand in the conditional "depth". -->
    <token name="@READ_FORMATS@">fastq,fastq.gz,fastq.bz2,fasta,fasta.gz</token>
    <xml name="read_files" token_multiple="true">
        <param argument="--reads" type="data" format="@READ_FORMATS@" multiple="@MULTIPLE@" label="Reads" help="One file a sample, named after its dataset or collection element. Reads may be short, interleaved pairs, HiFi or Nanopore."/>
    </xml>
    <xml name="read_pairs" token_type="list:paired">
        <param name="pairs" type="data_collection" collection_type="@TYPE@" format="@READ_FORMATS@" label="Paired reads" help="One pair of files a sample, named after its collection element."/>
    </xml>
    <xml name="min_placed">
        <param argument="--min-placed" type="float" value="0.005" min="0" max="1" label="Lowest share of a sample's bases that must fit the contigs" help="Below it the job stops, since the reads seem to be of another project. Set 0 to keep a blank control."/>
    </xml>
    <token name="@READ_FILES@"><![CDATA[
#if $depth.source in ('pairs', 'one_pair')
    #for $pair in ($depth.pairs if $depth.source == 'pairs' else [$depth.pairs])
        --reads '$pair.forward' --mates '$pair.reverse' --names=$quote(str($pair.element_identifier))
    #end for
#else
    #for $sample in ($depth.reads if $depth.source == 'reads' else [$depth.reads])
        --reads '$sample' --names=$quote($name_of($sample))
    #end for
#end if
    ]]></token>
</macros>
