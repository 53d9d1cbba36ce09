from mglex_core.api._keywords import keywords_of
from mglex_core.api._run import tool_run
from mglex_core.methylation.steps.calls import CallsOptions, make_calls


@keywords_of(CallsOptions)
def calls(options: CallsOptions) -> None:
    """Write a table of each fragment's methylation calls, or with `sites` of its alleles."""
    with tool_run("calls", options.inputs, options.threads) as outputs:
        make_calls(outputs.file(options.output, r"read\tchrom\t"), options, outputs.scratch())
