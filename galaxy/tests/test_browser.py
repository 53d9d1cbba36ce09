"""A biologist's first visit, in headless Chromium."""

import csv
import os
import shutil
import subprocess
from pathlib import Path
from zipfile import ZipFile

import pytest
from client import EXAMPLE, ROOT
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which(os.environ.get("CHROMIUM", "chromium")) or shutil.which("chromium-browser")
OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
PATIENCE_MS = 300_000
INFANT_GUT = Path(os.environ.get("MGLEX_DATA", ROOT.parent / "shared" / "data"), "communities", "infant-gut")
SAMPLES = ["sample1.bam", "sample2.bam", "sample3.bam"]


@pytest.fixture
def page(history):
    if CHROMIUM is None:
        pytest.skip("install Chromium, or name it in $CHROMIUM")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        page = browser.new_page(base_url=os.environ["GALAXY_URL"], viewport={"width": 1300, "height": 900})
        page.set_default_timeout(PATIENCE_MS)
        expect.set_options(timeout=PATIENCE_MS)
        # Other tests use Galaxy at the same time, so the browser must have a history of its own.
        page.goto(f"/history/set_as_current?id={history.id}")
        yield page
        browser.close()


def history_item(page, name):
    return page.locator("#current-history-panel .content-item", has_text=name)


def upload(page, paths):
    page.click("#activity-upload")
    with page.expect_file_chooser() as chooser:
        page.click("#regular #btn-local")
    chooser.value.set_files(paths)
    page.click("#regular #btn-start")
    expect(page.locator("#regular .upload-success")).to_have_count(len(paths))
    page.click("#regular #btn-close")


def view(page, history, name):
    """Click the eye of a dataset, wait for its preview, and return Galaxy's reply for the whole of it."""
    contents = history.galaxy.histories.show_history(history.id, contents=True)
    # A good bin is in the history twice.
    addresses = [f"/datasets/{item['id']}/display" for item in contents if item["name"].endswith(name)]
    with page.expect_request(lambda request: any(address in request.url for address in addresses)):
        history_item(page, name).locator(".display-btn").click()
    return page.request.get(addresses[0])


def test_from_upload_to_a_bin(page, history, assert_is_a_genome):
    page.goto("/")
    upload(page, [EXAMPLE / name for name in ("contigs.fasta", *SAMPLES)])
    history.wait()

    page.goto("/?tool_id=mglex_bin")
    reads = page.locator("[id='form-element-depth|alignments']")
    chosen = reads.locator(".multiselect__tag")
    expect(chosen).to_have_count(1)  # Galaxy starts with the newest
    reads.locator(".multiselect__select").click()
    for count in range(2, len(SAMPLES) + 1):
        reads.locator(
            ".multiselect__option:not(.multiselect__option--selected)", has_text=".bam"
        ).first.click()
        expect(chosen).to_have_count(count)
    page.keyboard.press("Escape")
    expect(page.locator("#form-element-contigs")).to_contain_text("contigs.fasta")
    page.click("#execute")
    expect(history_item(page, ": report")).to_be_visible()
    history.wait()

    page.goto("/")
    report = view(page, history, ": report")
    assert report.headers["content-type"] == "application/pdf"
    assert report.body().startswith(b"%PDF")
    history_item(page, ": bins").locator(".content-title").click()
    expect(history_item(page, "bin_")).to_have_count(3)
    assert_is_a_genome(view(page, history, "bin_1").text())
    expect(page.frame_locator("iframe#frame").locator("body")).to_contain_text(">contig_")

    page.goto("/?tool_id=mglex_evaluate")
    page.click("#execute")
    expect(page.locator("#form-element-truth")).to_contain_text("Choose the true genomes")


@pytest.mark.skipif(not INFANT_GUT.exists(), reason="needs the public data in $MGLEX_DATA")
def test_from_a_real_assembly_to_one_download_of_its_good_bins(page, history, tmp_path):
    """They must be those of the command, which $MGLEX names."""
    contigs, depth = INFANT_GUT / "contigs.fna.gz", INFANT_GUT / "depth.tsv"
    page.goto("/")
    upload(page, [contigs, depth])
    options = ["--contigs", contigs, "--coverage", depth, "--output", tmp_path]
    subprocess.run([os.environ["MGLEX"], "bin", *options], check=True)
    with (tmp_path / "summary.tsv").open() as table:
        good = [
            row["bin"] for row in csv.DictReader(table, delimiter="\t") if row["grade"] in ("high", "medium")
        ]
    history.wait()

    page.goto("/?tool_id=mglex_bin")
    source = page.locator("[id='form-element-depth|source']")
    source.locator(".multiselect__select").click()
    source.locator(".multiselect__option", has_text="A depth table").click()
    table = page.locator("[id='form-element-depth|coverage']")
    table.locator(".multiselect__select").click()
    table.locator(".multiselect__option", has_text="depth.tsv").click()
    expect(page.locator("#form-element-contigs")).to_contain_text("contigs.fna")
    page.click("#execute")
    expect(history_item(page, ": report")).to_be_visible()
    history.wait()

    page.goto("/")
    history_item(page, ": good bins").locator(".content-title").click()
    expect(history_item(page, "bin_")).to_have_count(len(good))
    with page.expect_download() as download:
        page.locator("#current-history-panel").get_by_title("Download Collection").click()
    with ZipFile(download.value.path()) as archive:
        files = {Path(name).name: archive.read(name) for name in archive.namelist()}
    print(f"One download of {len(files)} good bins")
    assert len(good) >= 5
    assert list(files) == [f"{name}.fasta" for name in good]
    assert all(content == (tmp_path / "bins" / name).read_bytes() for name, content in files.items())
