"""Tell Galaxy the column names of tables, which depend on the samples. NAME.tsv is the output NAME."""

import csv
import json
import sys
from pathlib import Path


def header(table: Path) -> list[str]:
    with table.open(newline="", encoding="utf-8") as lines:
        return next(csv.reader((line for line in lines if not line.startswith("#")), delimiter="\t"))


tables = [table for table in map(Path, sys.argv[1:]) if table.stem != "contig2bin"]  # it has no header
Path("galaxy.json").write_text(
    json.dumps({table.stem: {"metadata": {"column_names": header(table)}} for table in tables})
)
