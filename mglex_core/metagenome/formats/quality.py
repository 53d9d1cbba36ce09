"""Tables of the quality of bins: our summary, and the reports of CheckM2, CheckM, Binette and dRep."""

from dataclasses import dataclass

from mglex_core.arrays import Floats
from mglex_core.errors import StrPath
from mglex_core.io.tables import Table
from mglex_core.metagenome.markers.quality import GRADES, grade_bins

_NAMES = "bin", "name", "binid", "genome"
_COMPLETENESS = "completeness", "completeness_general", "completeness_specific"
_REMEDY = "give the summary of `mglex bin`, or the quality report of CheckM2"


@dataclass(frozen=True)
class GradedBins:
    names: list[str]
    grades: list[str]
    sizes: Floats | None


def read_grades(path: StrPath) -> GradedBins:
    """A column `grade` decides. Otherwise completeness and contamination do, as shares or percentages."""
    table = Table(path)
    name, grade = table.find_loosely(*_NAMES), table.find("grade")
    if name is None or (grade is None and table.find(*_COMPLETENESS) is None):
        raise table.error("this is not a table of bins with their completeness", _REMEDY)
    rows = table.read()
    names = rows.text(name)
    for row in names.is_first_distinct().not_().arg_true()[:1]:
        raise rows.error(row, f"bin {names[row]!r} occurs twice", "give the rows of one binning")
    size = table.find("size", "genome_size", "genome_size_(bp)")
    sizes = None if size is None or (rows.text(size) == "").any() else rows.numbers([size], "size")[:, 0]
    judged_by = table.find("grade", *_COMPLETENESS)
    assert judged_by is not None
    if len(rows) and (rows.text(judged_by) == "").all():
        problem = "the bins have no grade, since no marker genes were used"
        raise table.error(problem, "give the table of `mglex markers` to `mglex summarize`")
    if grade is not None:
        grades = rows.text(grade).str.to_lowercase()
        for row in grades.is_in([*GRADES, ""]).not_().arg_true()[:1]:
            raise rows.error(row, f"the grade is {grades[row][:40]!r}", "it must be high, medium or low")
        return GradedBins(names.to_list(), grades.to_list(), sizes)
    completeness = rows.numbers([judged_by], "completeness", 0, 100)[:, 0]
    contamination = rows.numbers([table.require("contamination", _REMEDY)], "contamination")[:, 0]
    whole = 1 if name == table.find("bin") and (completeness <= 1).all() else 100
    return GradedBins(names.to_list(), grade_bins(completeness / whole, contamination / whole), sizes)
