from collections.abc import Sequence

from mglex_core.api._run import tool_run
from mglex_core.errors import StrPath
from mglex_core.metagenome.binning.recovery import Settings
from mglex_core.metagenome.steps.binning import Request, load_assembly, write_binning
from mglex_core.parallel import DEFAULT_THREADS


def bin(
    *,
    contigs: StrPath,
    output: StrPath,
    coverage: StrPath | None = None,
    alignments: Sequence[StrPath] = (),
    names: Sequence[str] = (),
    min_identity: float | None = None,
    taxonomy: StrPath | None = None,
    links: Sequence[StrPath] = (),
    markers: StrPath | None = None,
    no_markers: bool = False,
    min_length: int = Settings.min_length,
    min_bin_size: int = Settings.min_bin_size,
    min_probability: float = Settings.min_probability,
    split_by: str | None = None,
    threads: int = DEFAULT_THREADS,
) -> None:
    """Sort contigs into genome bins, and write a binning folder.

    The folder has `assignments.tsv`, `model.json`, `run.yml`, and all that `extract` and `summarize` write.
    """
    settings = Settings(min_length, min_bin_size, min_probability)
    request = Request(
        contigs,
        coverage,
        alignments,
        names,
        min_identity,
        taxonomy,
        links,
        markers,
        no_markers,
        split_by,
        settings,
    )
    with tool_run("bin", request.inputs, threads) as outputs:
        folder = outputs.folder(output)
        write_binning(folder, "bin", request, load_assembly(request, outputs, threads), threads)
