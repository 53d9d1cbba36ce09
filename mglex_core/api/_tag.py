from mglex_core.api._keywords import keywords_of
from mglex_core.api._run import tool_run
from mglex_core.methylation.steps.tag import TagOptions, tag_reads


@keywords_of(TagOptions)
def tag(options: TagOptions) -> None:
    """Write a sorted and indexed BAM file in which each read has its cluster from `dpm` in the tag cl."""
    inputs = options.alignments, options.assignments, options.reference
    with tool_run("tag", inputs, options.threads) as outputs:
        tag_reads(options, outputs)
