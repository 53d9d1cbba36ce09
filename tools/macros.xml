<macros>
    <token name="@TOOL_VERSION@">0.2.0</token>
    <token name="@VERSION_SUFFIX@">0</token>
    <token name="@PROFILE@">25.1</token>

    <!-- The package travels with the wrappers, in a folder that may be read-only. -->
    <token name="@PYTHON@">PYTHONPATH='$__tool_directory__' python -B -s</token>
    <token name="@MGLEX@">@PYTHON@ -m mglex_core.cli.galaxy '$__tool_directory__' '$job_inputs'</token>
    <token name="@THREADS@">--threads "\${GALAXY_SLOTS:-1}"</token>
    <token name="@NAME_COLUMNS@">python '$__tool_directory__/column_names.py'</token>
    <token name="@ORDER_FILES@">python '$__tool_directory__/order_files.py'</token>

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
#def files_by_name($folder, $datasets)
    #set $names = [str(self.name_of(dataset)) for dataset in datasets]
    #set $files = []
    #for $place, ($name, $dataset) in enumerate(zip(names, datasets), 1)
        #if names.count(name) > 1
            #set $name = '%s_%s' % (getattr(dataset.unsanitized, 'hid', None) or place, name)
        #end if
        #set $name = name.replace('%', '%25').replace('/', '%2F')
        #set $file = folder + '/' + ('%2E' + name[1:] if name.startswith('.') else name)
        #silent files.append('%s_%d' % (file, place) if file in files else file)
    #end for
    #return list(map(quote, files))
#end def
#def link_by_name($folder, $datasets)
    mkdir $folder &&
    #for $file, $dataset in zip(self.files_by_name(folder, datasets), datasets)
        ln -s '$dataset' $file &&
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
            <requirement type="package" version="3.14">python</requirement>
            <requirement type="package" version="1.88">biopython</requirement>
            <requirement type="package" version="3.11.2">matplotlib-base</requirement>
            <requirement type="package" version="0.65.1">numba</requirement>
            <requirement type="package" version="2.4.6">numpy</requirement>
            <requirement type="package" version="1.44.2">polars</requirement>
            <requirement type="package" version="0.12.3">pyhmmer</requirement>
            <requirement type="package" version="0.24.0">pysam</requirement>
            <requirement type="package" version="1.8.0">python-isal</requirement>
            <requirement type="package" version="6.0.3">pyyaml</requirement>
            <requirement type="package" version="1.18.1">scipy</requirement>
            <requirement type="package" version="3.7.0">threadpoolctl</requirement>
            <requirement type="package" version="4.70.1">tqdm</requirement>
            <requirement type="package" version="2.1.0">xopen</requirement>
        </requirements>
        <required_files>
            <include path="mglex_core/" type="prefix"/>
            <include path="column_names.py"/>
            <include path="order_files.py"/>
            <!-- Messages name the fields by their labels. -->
            <include path="m*.xml" type="glob"/>
        </required_files>
        <yield/>
        <version_command><![CDATA[@PYTHON@ -m mglex_core --version]]></version_command>
    </xml>
    <xml name="setup" tokens="topic,operation">
        <edam_topics>
            <edam_topic>@TOPIC@</edam_topic>
        </edam_topics>
        <edam_operations>
            <edam_operation>@OPERATION@</edam_operation>
        </edam_operations>
        <expand macro="requirements">
            <yield/>
        </expand>
    </xml>

    <!-- Inputs -->

    <xml name="table" tokens="argument,label" token_help="" token_optional="false" token_multiple="false" token_format="tabular,tsv,csv">
        <param argument="@ARGUMENT@" type="data" format="@FORMAT@" optional="@OPTIONAL@" multiple="@MULTIPLE@" label="@LABEL@" help="@HELP@">
            <!-- Galaxy offers these too, as kinds of text or by conversion, and starts with the newest. -->
            <validator type="expression" message="This dataset is not a table. Choose another, or upload the table.">value.ext.split('.')[0] not in ('fasta', 'fastq', 'fastqsanger', 'bam', 'sam', 'vcf', 'json', 'newick')</validator>
        </param>
    </xml>
    <!-- For the tables that users bring. With spaces or semicolons between its columns, one uploads as txt. -->
    <token name="@ANY_TABLE@">tabular,tsv,csv,txt</token>
    <xml name="contigs" token_optional="false" token_help="The assembly of the metagenome.">
        <param argument="--contigs" type="data" format="fasta,fasta.gz" optional="@OPTIONAL@" label="Contigs" help="@HELP@"/>
    </xml>
    <xml name="alignments" tokens="label,help" token_multiple="false">
        <param argument="--alignments" type="data" format="bam,unsorted.bam,cram,sam" multiple="@MULTIPLE@" label="@LABEL@" help="@HELP@"/>
    </xml>
    <xml name="coverage" token_optional="true">
        <expand macro="table" argument="--coverage" format="@ANY_TABLE@" optional="@OPTIONAL@" label="Depth table" help="From MGLEX coverage, MetaBAT2, CoverM, CONCOCT and the like."/>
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

    <xml name="sample_id">
        <param argument="--sample-id" type="text" value="assembly" optional="false" label="Sample name in the biobox" help="AMBER needs the same name as in its gold standard.">
            <sanitizer invalid_char="">
                <valid initial="string.ascii_letters,string.digits">
                    <add value="_"/>
                    <add value="."/>
                    <add value=","/>
                    <add value=";"/>
                    <add value="|"/>
                    <add value="-"/>
                </valid>
            </sanitizer>
            <validator type="regex" message="Use only letters, digits and the marks _ . , ; | -">^[A-Za-z0-9_.,;|-]+$</validator>
        </param>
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
                <expand macro="table" argument="--bins" format="@ANY_TABLE@" label="@LABEL@" help="Two columns, contig and bin, with or without a header; MGLEX assignments; or a CAMI biobox."/>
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
        <expand macro="table" argument="@ARGUMENT@" format="@ANY_TABLE@" optional="true" multiple="true" label="Binnings as tables" help="One table of contigs and bins for each binning. Give at least one binning, here or below."/>
        <repeat name="collections" title="Binning as FASTA files">
            <param name="fasta" type="data_collection" collection_type="list" format="fasta,fasta.gz" optional="true" label="Bins" help="Each element is a bin, as MetaBAT2, SemiBin2 and MaxBin2 give them."/>
        </repeat>
    </xml>
    <token name="@LINK_COLLECTIONS@"><![CDATA[
## A collection that was not given has no name; one without bins has.
#set $fasta_binnings = [item['fasta'] for item in $collections if getattr(item['fasta'], 'name', None)]
#for $number, $fasta in enumerate($fasta_binnings)
    $link_by_name('collection_%d' % $number, $fasta)
#end for
    ]]></token>

    <!-- Outputs -->

    <xml name="ordered_files" tokens="format" token_directory="all">
        <discover_datasets pattern="\d+_(?P&lt;designation&gt;.+)" format="@FORMAT@" directory="@DIRECTORY@"/>
    </xml>
    <xml name="outputs_of_extract">
        <collection name="bin_files" type="list" label="${tool.name} on ${on_string}: bins">
            <expand macro="ordered_files" format="fasta"/>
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
sample, and what stayed unbinned. A good bin is one cloud of one colour. *Summary* has a row for each bin:

============================== ==========================================================================
``size`` ``contigs`` ``n50``   Its bases, its contigs, and their typical length
``gc``                         Its share of G and C
``mean_probability``           How sure the assignments of its contigs are, from 0 to 1
``completeness``               The share of the single-copy marker genes that it has; over 0.9 is good
``contamination``              Extra copies of those genes, as a share of the set; under 0.05 is good
``grade``                      high: over 0.9 and under 0.05; medium: from 0.5 and under 0.1; else low
``warnings``                   A mixture, a part of one genome with another bin, a eukaryote, or no depth
``circular``                   Whether it is one circular contig, where the assembler's header tells
``lineage``                    The consensus of its contigs' lineages
``nearest_bin``                The bin most like it; a ``nearest_similarity`` near 1 points to close strains
``depth_SAMPLE``               Its mean depth in each sample
``abundance_SAMPLE``           Its share of the sample's genomes
============================== ==========================================================================

A cell is empty if its evidence was not given. The marker genes are those of bacteria and archaea, so they say nothing of
plasmids, viruses and eukaryotes. Figures that you publish should come from CheckM2.
    ]]></token>

    <!-- Tests -->

    <xml name="example_evidence">
        <conditional name="sequence">
            <param name="source" value="contigs"/>
            <param name="contigs" value="contigs.fasta"/>
        </conditional>
        <param name="coverage" value="coverage.tsv" ftype="tabular"/>
    </xml>
    <xml name="example_tables">
        <conditional name="sequence">
            <param name="source" value="composition"/>
            <param name="composition" value="composition.tsv" ftype="tabular"/>
        </conditional>
        <param name="coverage" value="coverage.tsv" ftype="txt"/>
        <param name="taxonomy" value="lineages.tsv" ftype="tabular"/>
    </xml>
    <xml name="example_genomes" tokens="name">
        <param name="@NAME@">
            <collection type="list" name="genomes">
                <element name="genome_1" value="genome_1.fasta.gz" ftype="fasta.gz"/>
                <element name="genome_2" value="genome_2.fasta.gz" ftype="fasta.gz"/>
                <element name="genome_3" value="genome_3.fasta.gz" ftype="fasta.gz"/>
            </collection>
        </param>
    </xml>
    <xml name="example_fasta_binning">
        <conditional name="binning">
            <param name="source" value="fasta"/>
            <expand macro="example_genomes" name="bins"/>
        </conditional>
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
            <citation type="doi">10.7717/peerj-cs.117</citation>
            <citation type="doi">10.1186/s12859-014-0439-2</citation>
        </citations>
    </xml>
</macros>
