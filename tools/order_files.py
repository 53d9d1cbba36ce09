"""Prepare a folder's files for a collection. Galaxy sorts by file name, which would put bin_10 before bin_2.

Usage: order_files.py FOLDER ENDING [SUMMARY GRADES]

Moves each FOLDER/NAME.ENDING to all/RANK_NAME, with a copy in good/ if it has one of the grades.
"""

import csv
import re
import shutil
import sys
from pathlib import Path


def by_numbers(file: Path) -> list[str | int]:
    return [int(part) if place % 2 else part for place, part in enumerate(re.split("([0-9]+)", file.name))]


def graded(summary: str, grades: str) -> set[str]:
    with Path(summary).open(newline="", encoding="utf-8") as lines:
        rows = csv.DictReader(lines, delimiter="\t")
        return {row["bin"] for row in rows if row["grade"] in grades.split(",")}


folder, ending, *choice = sys.argv[1:]
good = graded(*choice) if choice else set()
Path("all").mkdir()
Path("good").mkdir()
for rank, file in enumerate(sorted(Path(folder).glob(f"*.{ending}"), key=by_numbers)):
    if file.stem in good:
        shutil.copyfile(file, f"good/{rank:06}_{file.stem}")
    file.rename(f"all/{rank:06}_{file.stem}")
