"""Each tool's usual mistakes, and what the history then says."""

import re
import time

import pytest
from client import EXAMPLE, PATIENCE_SECONDS, ROOT, History

# The dataset's name in the history, its type, and its file or text.
UPLOADS = {
    "assembly": ("fasta", EXAMPLE / "contigs.fasta"),
    "day 1": ("bam", EXAMPLE / "sample1.bam"),
    "day 2": ("bam", EXAMPLE / "sample2.bam"),
    "other reads": ("bam", EXAMPLE / "methylation.bam"),
    "depths": ("tabular", EXAMPLE / "coverage.tsv"),
    "seeds": ("tabular", EXAMPLE / "seeds.tsv"),
    "scores": ("tabular", EXAMPLE / "likelihood.tsv"),
    "model": ("json", EXAMPLE / "model.json"),
    "other genome": ("fasta", ">k141_7\nACGT\n"),
    "proteins": ("fasta", ">gene_1\n" + "MKLVEEFLIPQ" * 20 + "\n"),
    "no lengths": ("tabular", "contig_1\ta\ncontig_2\tb\n"),
    "settings": ("txt", "sampels: 3\n"),
    "not a model": ("json", '{"bins": 3}\n'),
}
COLLECTION = "other bins"
CONTIGS = {"contigs": "assembly"}
EVIDENCE = {"sequence|contigs": "assembly", "coverage": "depths"}
FROM_TABLE = CONTIGS | {"depth|source": "table", "depth|coverage": "depths"}
# The tool, its form, and what its message must match.
MISTAKES = [
    (
        "bin",
        CONTIGS | {"depth|alignments": ["day 1", "other reads", "day 2"]},
        r"^'other reads' \(dataset 4\): none of its contigs.* 'assembly' \(dataset 1\)\. Give files of one",
    ),
    ("bin", FROM_TABLE | {"advanced|split_by": ":"}, 'Set "Separator after the sample in contig names" to'),
    ("refine", FROM_TABLE | {"bins": ["scores"]}, "^'scores'.* likelihoods.* with MGLEX posterior"),
    (
        "summarize",
        EVIDENCE | {"binning|source": "fasta", "binning|bins": COLLECTION},
        "^Collection 'other bins'",
    ),
    ("extract", CONTIGS | {"binning|bins": "seeds", "quality": "depths"}, "^'depths'.* report of CheckM2"),
    ("composition", {"contigs": "proteins"}, "^'proteins'"),
    ("coverage", {"depth|source": "headers", "depth|contigs": "assembly"}, '^.assembly.*"Depth tables"'),
    ("taxonomy", {"annotations": "scores"}, "^'scores'"),
    ("markers", {"contigs": "proteins"}, "^'proteins'"),
    ("train", {"binning|bins": "seeds", "sequence|source": "none"}, 'at least one of "Contigs", '),
    (
        "classify",
        {"model": "model", "sequence|contigs": "assembly"},
        '^.model.* holds coverage.* Give "Depth table"',
    ),
    ("posterior", {"likelihood": "scores", "advanced|beta": 0.1}, 'classify with "List every bin for every'),
    ("enrich", {"likelihood": "scores", "bins_0|bin": "bin_9"}, "^'scores'.*'bin_9'"),
    ("compare", {"model": "not a model"} | EVIDENCE, "^'not a model'.*MGLEX train"),
    ("evaluate", {"truth": "no lengths", "prediction": ["no lengths"]}, 'Give "Contigs", or a column'),
    ("simulate", {"community": "settings"}, "^'settings'.*sampels"),
    ("calls", {"reads|alignments": "day 1"}, "^'day 1'"),
    ("dpm", {"reads|calls": "depths"}, "^'depths'.*MGLEX calls"),
    ("bipolar", {"reads|source": "calls", "reads|calls": "seeds"}, "^'seeds'.*MGLEX calls"),
    ("tag", {"alignments": "day 1", "assignments": "seeds"}, "^'seeds'.*MGLEX dpm"),
]
COMMAND_LINE = re.compile(r"--\w|\w/\w|\.dat\b|dataset_|mglex|Traceback")


@pytest.fixture(scope="module")
def failures(tmp_path_factory):
    """The history, and an output of each mistake's job. The jobs run side by side."""
    history, items = History("mistakes"), {}
    for name, (datatype, content) in UPLOADS.items():
        if isinstance(content, str):
            text, content = content, tmp_path_factory.mktemp("upload") / "text"
            content.write_text(text)
        items[name] = history.upload(content, datatype, name)
    items[COLLECTION] = history.collect(COLLECTION, {"bin 1": items["other genome"]})
    history.wait()

    def filled(value):
        return {"values": list(map(filled, value))} if isinstance(value, list) else items.get(value, value)

    jobs = [
        history.galaxy.tools.run_tool(
            history.id, f"mglex_{tool}", {field: filled(value) for field, value in form.items()}
        )
        for tool, form, _ in MISTAKES
    ]
    deadline = time.monotonic() + PATIENCE_SECONDS
    while {job["state"] for job in history.jobs()} - {"ok", "error"} and time.monotonic() < deadline:
        time.sleep(1)
    return history.galaxy, jobs


def test_every_tool_has_a_mistake():
    assert {f"mglex_{tool}" for tool, _, _ in MISTAKES} == {
        path.stem for path in ROOT.glob("tools/mglex_*.xml")
    }


@pytest.mark.parametrize("number", range(len(MISTAKES)), ids=[tool for tool, _, _ in MISTAKES])
def test_the_box_says_what_is_wrong_in_the_forms_words(failures, number):
    galaxy, jobs = failures
    job = galaxy.jobs.show_job(jobs[number]["jobs"][0]["id"], full_details=True)
    box = galaxy.datasets.show_dataset(jobs[number]["outputs"][0]["id"])["misc_info"].strip()
    message = job["tool_stderr"].splitlines()[0]
    assert job["state"] == "error"
    assert box.startswith(message)
    assert message.endswith(".")
    assert re.search(MISTAKES[number][2], message)
    assert not COMMAND_LINE.search(job["tool_stderr"] + job["tool_stdout"])
