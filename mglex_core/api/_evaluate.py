from collections.abc import Sequence

import numpy as np

from mglex_core.api._run import tool_run
from mglex_core.arrays import Integers, positions
from mglex_core.errors import InputError, StrPath, UsageError, check_choice
from mglex_core.io.fasta import read_lengths
from mglex_core.metagenome.bins import UNBINNED, Bins
from mglex_core.metagenome.evaluation.scoring import MATCH_CHOICES, Comparison, Row, shares_by_beta, to_shares
from mglex_core.metagenome.formats.bins import (
    BinSource,
    bin_paths,
    check_assembly,
    holds_likelihoods,
    name_binnings,
    read_bins,
)
from mglex_core.metagenome.formats.likelihood import read_likelihoods
from mglex_core.metagenome.formats.scores import header, write_scores
from mglex_core.parallel import DEFAULT_THREADS
from mglex_core.progress import log, report_progress

_OUTCOME = (
    "{prediction!r}: {near_complete} of {genomes} genomes are near-complete; completeness is "
    "{completeness_weighted:.2f} by bases, and {completeness:.2f} where small genomes count as much as large"
)


def evaluate(
    *,
    truth: StrPath,
    prediction: BinSource,
    output: StrPath,
    contigs: StrPath | None = None,
    names: Sequence[str] | None = None,
    match: str = "auto",
    per_bin: StrPath | None = None,
    calibration: StrPath | None = None,
    beta_scan: StrPath | None = None,
    threads: int = DEFAULT_THREADS,
) -> None:
    """Score each prediction against the true genomes, and write one row for each."""
    check_choice("--match", match, MATCH_CHOICES)
    paths = bin_paths(prediction)
    if not paths:
        raise UsageError("give at least one --prediction")
    names = name_binnings(paths, names, "--names")
    with tool_run("evaluate", [truth, contigs, *paths], threads) as outputs:
        wanted = {"scores": output, "per_bin": per_bin, "calibration": calibration, "beta_scan": beta_scan}
        files = {
            table: outputs.file(path, header(table)) for table, path in wanted.items() if path is not None
        }
        reference = _Reference(truth, contigs)
        if beta_scan is not None and not any(map(holds_likelihoods, paths)):
            raise UsageError("--beta-scan needs a prediction made by `mglex classify`")
        tables: dict[str, list[Row]] = {table: [] for table in wanted}
        for done, (name, path) in enumerate(zip(names, paths, strict=True)):
            report_progress("Scoring predictions", done, len(paths))
            for table, rows in _score(reference, path, match).items():
                tables[table] += ({"prediction": name, **row} for row in rows)
            log.info(_OUTCOME.format_map(tables["scores"][-1]))
        for table, file in files.items():
            write_scores(file, table, tables[table])


def _score(reference: _Reference, path: StrPath, match: str) -> dict[str, list[Row]]:
    """One prediction's rows of each table. Likelihoods are scored as their posterior at beta 1."""
    scan: list[dict[str, float]] = []
    if holds_likelihoods(path):
        table = read_likelihoods(path)
        lengths = reference.lengths_with(
            Bins(table.names, [UNBINNED] * len(table.names), None, table.lengths), path
        )
        for beta, shares in shares_by_beta(table, reference.scored):
            scanned = Comparison(reference.shares, shares, lengths, match)
            scan.append({"beta": beta, **scanned.soft_metrics()})
            if beta == 1:
                comparison = scanned
    else:
        bins = read_bins(path, reference.known)
        lengths = reference.lengths_with(bins, path)
        comparison = Comparison(reference.shares, to_shares(bins, reference.scored), lengths, match)
    best = min(scan, key=lambda row: (round(row["mse"], 6), abs(np.log(row["beta"]))), default={})
    scores = comparison.soft_metrics() | comparison.hard_metrics()
    return {
        "scores": [scores | {f"best_{name}": best.get(name, np.nan) for name in ("beta", "mse")}],
        "per_bin": comparison.bin_rows(),
        "calibration": comparison.calibration_rows(),
        "beta_scan": [*scan],
    }


class _Reference:
    """The truth, and what it and the assembly say of the contigs. Scored contigs are sorted by name."""

    def __init__(self, path: StrPath, contigs: StrPath | None) -> None:
        self._path = path
        self._assembly = None if contigs is None else read_lengths(contigs)
        truth = read_bins(path, self._assembly[0] if self._assembly else None)
        hard = truth.hard()
        self.scored = sorted(
            name for name, genome in zip(hard.contigs, hard.bins, strict=True) if genome != UNBINNED
        )
        if not self.scored:
            raise InputError("the truth gives no contig a genome", "check the file", path)
        self.shares = to_shares(truth, self.scored)
        self.known, self._lengths = self._assembly or (hard.contigs, hard.lengths)
        check_assembly(truth, self.known, self._lengths, path)

    def lengths_with(self, bins: Bins, path: StrPath) -> Integers:
        """Check a prediction, and give the lengths of the scored contigs."""
        rows = positions(bins.contigs, self.scored)
        if len(rows) and rows.max() < 0:
            problem = f"no contig is in the truth, such as {bins.contigs[0]!r}"
            raise InputError(problem, "check that both are of one assembly", path)
        check_assembly(
            bins if self._assembly else bins.take(np.flatnonzero(rows >= 0)), self.known, self._lengths, path
        )
        if unscored := {bins.contigs[row] for row in np.flatnonzero(rows < 0)}:
            log.info(f"{path}: {len(unscored):,} contigs have no genome in the truth and are not scored")
        lengths: Integers = np.full(len(self.scored), -1)
        if self._lengths is not None:
            lengths = self._lengths[positions(self.scored, self.known)]
        elif bins.lengths is not None:
            lengths[rows[rows >= 0]] = bins.lengths[rows >= 0]
        if lengths.min() < 0 or not lengths.any():
            problem = f"the length of contig {self.scored[lengths.argmin()]!r} is not known"
            raise InputError(problem, "give --contigs, or a column 'length' in the truth", self._path)
        return lengths
