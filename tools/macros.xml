<macros>
    <token name="@TOOL_VERSION@">0.1.0</token>
    <token name="@VERSION_SUFFIX@">0</token>
    <token name="@PROFILE@">25.1</token>

    <!-- The package travels with the wrappers, in a folder that may be read-only. -->
    <token name="@PYTHON@">PYTHONPATH='$__tool_directory__' python -B -s</token>
    <token name="@MGLEX@">@PYTHON@ -m mglex_core.cli.galaxy '$__tool_directory__' '$job_inputs'</token>
    <token name="@THREADS@">--threads "\${GALAXY_SLOTS:-1}"</token>
    <token name="@NAME_COLUMNS@">python '$__tool_directory__/column_names.py'</token>

    <!-- Users' names reach the command quoted but unchanged: cleaning them could make two alike.
         Galaxy leaves element identifiers as they are, but cleans the name of a lone dataset. -->
    <token name="@FUNCTIONS@"><![CDATA[
#from shlex import quote
#def name_of($dataset)
    #if str($dataset.element_identifier) == str($dataset.name)
        #return $dataset.unsanitized.name
    #end if
    #return $dataset.element_identifier
#end def
#def link_by_name($folder, $datasets)
    mkdir $folder &&
    #set $names = [str(self.name_of(dataset)) for dataset in datasets]
    #for $number, ($name, $dataset) in enumerate(zip($names, $datasets), 1)
        #if $names.count($name) > 1
            #set $name = '%d_%s' % ($number, $name)
        #end if
        #set $name = $name.replace('%', '%25').replace('/', '%2F')
        #if $name.startswith('.')
            #set $name = '%2E' + $name[1:]
        #end if
        ln -s '$dataset' $quote($folder + '/' + $name) &&
    #end for
#end def
    ]]></token>

    <!-- Every dataset and collection of the form, so that messages can name them. See mglex_core/cli/galaxy. -->
    <xml name="job_inputs">
        <configfiles>
            <configfile name="job_inputs"><![CDATA[#import json
@FUNCTIONS@
#def describe($value, $found, $pair='')
    #set $kind = type(value).__name__
    #if isinstance(value, (dict, list))
        #for $item in (value.values() if isinstance(value, dict) else value)
            #silent self.describe(item, found, pair)
        #end for
    #elif kind == 'DatasetCollectionWrapper' and value
        #silent found['collections'].append({'name': value.name, 'paths': list(map(str, value))})
        #silent self.describe(list(value), found, '%s ' % value.name if 'forward' in value.keys() else '')
    #elif kind == 'DatasetFilenameWrapper' and value
        #set $number = getattr(value.unsanitized, 'hid', None)
        #silent found['datasets'].append({'path': str(value), 'name': pair + str(self.name_of(value)), 'number': number})
    #end if
#end def
#set $found = {'datasets': [], 'collections': []}
#silent self.describe([form for form in self.searchList() if isinstance(form, dict) and '__tool_directory__' in form], found)
#echo json.dumps(found)
]]></configfile>
        </configfiles>
    </xml>

    <xml name="requirements">
        <requirements>
            <requirement type="package" version="3.11">python</requirement>
            <requirement type="package" version="1.88">biopython</requirement>
            <requirement type="package" version="3.11.2">matplotlib-base</requirement>
            <requirement type="package" version="0.68.0">numba</requirement>
            <requirement type="package" version="2.4.6">numpy</requirement>
            <requirement type="package" version="1.44.2">polars</requirement>
            <requirement type="package" version="0.11.2">pyhmmer</requirement>
            <requirement type="package" version="0.24.0">pysam</requirement>
            <requirement type="package" version="1.8.0">python-isal</requirement>
            <requirement type="package" version="6.0.3">pyyaml</requirement>
            <requirement type="package" version="1.17.1">scipy</requirement>
            <requirement type="package" version="3.7.0">threadpoolctl</requirement>
            <requirement type="package" version="4.70.1">tqdm</requirement>
            <requirement type="package" version="2.1.0">xopen</requirement>
        </requirements>
        <required_files>
            <include path="mglex_core/" type="prefix"/>
            <include path="column_names.py"/>
            <!-- Messages name the fields by their labels. -->
            <include path="m*.xml" type="glob"/>
        </required_files>
        <version_command><![CDATA[@PYTHON@ -m mglex_core --version]]></version_command>
    </xml>
    <xml name="setup" tokens="topic,operation">
        <edam_topics>
            <edam_topic>@TOPIC@</edam_topic>
        </edam_topics>
        <edam_operations>
            <edam_operation>@OPERATION@</edam_operation>
        </edam_operations>
        <expand macro="requirements"/>
    </xml>

    <!-- Inputs -->

    <xml name="table" tokens="argument,label" token_help="" token_optional="false" token_multiple="false">
        <param argument="@ARGUMENT@" type="data" format="tabular,tsv,csv" optional="@OPTIONAL@" multiple="@MULTIPLE@" label="@LABEL@" help="@HELP@"/>
    </xml>
    <xml name="contigs" token_optional="false" token_help="The assembly of the metagenome.">
        <param argument="--contigs" type="data" format="fasta,fasta.gz" optional="@OPTIONAL@" label="Contigs" help="@HELP@"/>
    </xml>
    <xml name="alignments" tokens="label,help" token_multiple="false">
        <param argument="--alignments" type="data" format="bam,unsorted.bam,cram,sam" multiple="@MULTIPLE@" label="@LABEL@" help="@HELP@"/>
    </xml>
    <xml name="coverage" token_optional="true">
        <expand macro="table" argument="--coverage" optional="@OPTIONAL@" label="Depth table" help="From MGLEX coverage, MetaBAT2, CoverM, CONCOCT and the like."/>
    </xml>
    <xml name="taxonomy">
        <expand macro="table" argument="--taxonomy" optional="true" label="Lineages" help="From MGLEX taxonomy."/>
    </xml>
    <xml name="model">
        <param argument="--model" type="data" format="json" label="Model" help="From MGLEX train, bin or refine."/>
    </xml>
    <xml name="likelihood">
        <expand macro="table" argument="--likelihood" label="Likelihoods" help="From MGLEX classify."/>
    </xml>
    <xml name="min_identity">
        <param argument="--min-identity" type="float" min="0" max="1" optional="true" label="Lowest identity of a read to its contig" help="Empty suits most data: 0.97, or less where a sample's reads are damaged or noisy, and 0.75 for aligned long reads."/>
    </xml>
    <xml name="min_probability">
        <param argument="--min-probability" type="float" value="0.6" min="0" max="1" label="Lowest probability of an assignment" help="A contig that is less sure of its bin stays unbinned. Raise it for purer and smaller bins."/>
    </xml>

    <xml name="evidence">
        <conditional name="sequence">
            <param name="source" type="select" label="Sequence composition from">
                <option value="contigs" selected="true">Contigs</option>
                <option value="composition">A table of k-mer counts</option>
                <option value="none">Do not use composition</option>
            </param>
            <when value="contigs">
                <expand macro="contigs"/>
            </when>
            <when value="composition">
                <expand macro="table" argument="--composition" label="K-mer counts" help="From MGLEX composition."/>
            </when>
            <when value="none"/>
        </conditional>
        <expand macro="coverage"/>
        <expand macro="taxonomy"/>
    </xml>
    <token name="@EVIDENCE@"><![CDATA[
#if $sequence.source == 'contigs'
    --contigs '$sequence.contigs'
#elif $sequence.source == 'composition'
    --composition '$sequence.composition'
#end if
#if $coverage
    --coverage '$coverage'
#end if
#if $taxonomy
    --taxonomy '$taxonomy'
#end if
    ]]></token>

    <xml name="binning" token_label="Bins">
        <conditional name="binning">
            <param name="source" type="select" label="@LABEL@ come as">
                <option value="table" selected="true">A table of contigs and bins</option>
                <option value="fasta">A collection of FASTA files</option>
            </param>
            <when value="table">
                <expand macro="table" argument="--bins" label="@LABEL@" help="Two columns, contig and bin, with or without a header; MGLEX assignments; or a CAMI biobox."/>
            </when>
            <when value="fasta">
                <param argument="--bins" type="data_collection" collection_type="list" format="fasta,fasta.gz" label="@LABEL@" help="Each element is a bin, named by its identifier."/>
            </when>
        </conditional>
    </xml>
    <token name="@LINK_BINNING@"><![CDATA[
@FUNCTIONS@
#if $binning.source == 'fasta'
    $link_by_name('binning', $binning.bins)
#else
    ln -s '$binning.bins' binning &&
#end if
    ]]></token>

    <!-- Several binnings: any number of tables, and of collections. -->
    <xml name="binnings" tokens="argument">
        <expand macro="table" argument="@ARGUMENT@" optional="true" multiple="true" label="Binnings as tables" help="One table of contigs and bins for each binning."/>
        <repeat name="collections" title="Binning as FASTA files">
            <param name="fasta" type="data_collection" collection_type="list" format="fasta,fasta.gz" label="Bins" help="Each element is a bin, as MetaBAT2, SemiBin2 and MaxBin2 give them."/>
        </repeat>
    </xml>
    <token name="@LINK_COLLECTIONS@"><![CDATA[
#for $number, $item in enumerate($collections, 1)
    $link_by_name('collection_%d' % $number, $item.fasta)
#end for
    ]]></token>

    <!-- Outputs -->

    <xml name="outputs_of_extract">
        <collection name="bin_files" type="list" label="${tool.name} on ${on_string}: bins">
            <discover_datasets pattern="(?P&lt;designation&gt;.+)\.fasta" format="fasta" directory="result/bins"/>
        </collection>
        <data name="contig2bin" format="tabular" from_work_dir="result/contig2bin.tsv" label="${tool.name} on ${on_string}: contig to bin">
            <actions>
                <action name="column_names" type="metadata" default="contig,bin"/>
            </actions>
        </data>
    </xml>
    <xml name="result_table" tokens="name,title">
        <data name="@NAME@" format="tabular" from_work_dir="result/@NAME@.tsv" label="${tool.name} on ${on_string}: @TITLE@">
            <yield/>
        </data>
    </xml>
    <xml name="report">
        <data name="report" format="pdf" from_work_dir="result/report.pdf" label="${tool.name} on ${on_string}: report"/>
    </xml>

    <!-- Help -->

    <token name="@SUMMARY_HELP@"><![CDATA[
*Report* is a PDF with a map of the contigs coloured by bin, GC content against depth, the depth of each bin in each
sample, and what stayed unbinned. A good bin is one compact cloud. *Summary* has a row for each bin:

============================== ==========================================================================
``size`` ``contigs`` ``n50``   Its bases, its contigs, and their typical length
``gc``                         Its share of G and C
``mean_probability``           How sure the assignments of its contigs are, from 0 to 1
``completeness``               The share of the single-copy marker genes that it has; over 0.9 is good
``contamination``              Extra copies of those genes, as a share of the set; under 0.05 is good
``lineage``                    The consensus of its contigs' lineages
``nearest_bin``                The bin most like it; a ``nearest_similarity`` near 1 points to close strains
``depth_SAMPLE``               Its mean depth in each sample
============================== ==========================================================================

A cell is empty if its evidence was not given. The marker genes are those of bacteria and archaea, so they say nothing of
plasmids, viruses and eukaryotes.
    ]]></token>

    <!-- Tests -->

    <xml name="example_evidence">
        <conditional name="sequence">
            <param name="source" value="contigs"/>
            <param name="contigs" value="contigs.fasta"/>
        </conditional>
        <param name="coverage" value="coverage.tsv" ftype="tabular"/>
    </xml>
    <xml name="expect_report">
        <output name="report" ftype="pdf">
            <assert_contents>
                <has_size min="10k"/>
            </assert_contents>
        </output>
    </xml>

    <xml name="citations">
        <citations>
            <citation type="bibtex">@article{droege2017,
    author = {Dr{\"o}ge, Johannes and Sch{\"o}nhuth, Alexander and McHardy, Alice C.},
    title = {A probabilistic model to recover individual genomes from metagenomes},
    journal = {PeerJ Computer Science}, volume = {3}, pages = {e117}, year = {2017},
    doi = {10.7717/peerj-cs.117}}</citation>
            <citation type="bibtex">@article{wu2015,
    author = {Wu, Xiaowei and Sun, Ming-an and Zhu, Hongxiao and Xie, Hehuang},
    title = {Nonparametric Bayesian clustering to detect bipolar methylated genomic loci},
    journal = {BMC Bioinformatics}, volume = {16}, pages = {11}, year = {2015},
    doi = {10.1186/s12859-014-0439-2}}</citation>
        </citations>
    </xml>
</macros>
