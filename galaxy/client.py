"""What a user does on the Galaxy that with_galaxy.py started."""

import csv
import os
import time
from contextlib import closing
from pathlib import Path

import yaml
from bioblend.galaxy import GalaxyInstance
from bioblend.util import attach_file

ROOT = Path(__file__).resolve().parents[1]
EXAMPLE = ROOT / "test-data"
PATIENCE_SECONDS = 900


def connect(key: str = "GALAXY_USER_KEY") -> GalaxyInstance:
    return GalaxyInstance(os.environ["GALAXY_URL"], key=os.environ[key])


def import_workflow(galaxy: GalaxyInstance, path: Path) -> str:
    return galaxy.workflows.import_workflow_dict(yaml.safe_load(path.read_text()))["id"]


def pair(forward: dict, reverse: dict) -> dict:
    identifiers = [{"name": "forward", **forward}, {"name": "reverse", **reverse}]
    return {"src": "new_collection", "collection_type": "paired", "element_identifiers": identifiers}


class History:
    """Datasets and collections are passed around as Galaxy's references: {"src": ..., "id": ...}."""

    def __init__(self, name: str) -> None:
        self.galaxy = connect()
        self.id = self.galaxy.histories.create_history(name)["id"]

    def upload(self, path: Path, datatype: str, name: str | None = None) -> dict:
        element = {"src": "files", "name": name or path.name, "ext": datatype, "auto_decompress": False}
        target = {"destination": {"type": "hdas"}, "elements": [element]}
        with closing(attach_file(str(path))) as content:
            payload = {"history_id": self.id, "targets": [target], "files_0|file_data": content}
            reply = self.galaxy.make_post_request(
                f"{self.galaxy.url}/tools/fetch", payload, files_attached=True
            )
        return {"src": "hda", "id": reply["outputs"][0]["id"]}

    def collect(self, name: str, elements: dict[str, dict]) -> dict:
        """A list of datasets, or of pairs as `pair` gives them."""
        identifiers = [{"name": identifier, **dataset} for identifier, dataset in elements.items()]
        kind = "list:paired" if any("collection_type" in element for element in identifiers) else "list"
        description = {"name": name, "collection_type": kind, "element_identifiers": identifiers}
        return {
            "src": "hdca",
            "id": self.galaxy.histories.create_dataset_collection(self.id, description)["id"],
        }

    def start(self, tool: str, inputs: dict) -> dict[str, str]:
        """Submit a job, and return the ids of its outputs by name."""
        reply = self.galaxy.tools.run_tool(self.id, f"mglex_{tool}", inputs)
        return {
            output["output_name"]: output["id"] for output in reply["outputs"] + reply["output_collections"]
        }

    def run(self, tool: str, inputs: dict) -> dict[str, str]:
        """The same, to its end."""
        outputs = self.start(tool, inputs)
        self.wait()
        return outputs

    def invoke(self, workflow: str, inputs: dict) -> dict[str, str]:
        """The same for a workflow."""
        return self.outputs_of(self.start_workflow(ROOT / "workflows" / f"{workflow}.gxwf.yml", inputs))

    def start_workflow(self, path: Path, inputs: dict, **options: bool) -> str:
        workflow_id = import_workflow(self.galaxy, path)
        return self.galaxy.workflows.invoke_workflow(
            workflow_id, inputs, history_id=self.id, inputs_by="name", **options
        )["id"]

    def outputs_of(self, invocation_id: str) -> dict[str, str]:
        self.galaxy.invocations.wait_for_invocation(invocation_id, PATIENCE_SECONDS, interval=0.5)
        self.wait()
        invocation = self.galaxy.invocations.show_invocation(invocation_id)
        outputs = invocation["outputs"] | invocation["output_collections"]
        return {label: output["id"] for label, output in outputs.items()}

    def jobs(self) -> list[dict]:
        return self.galaxy.jobs.get_jobs(history_id=self.id)

    def wait(self) -> None:
        """Until every job has ended well."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while unfinished := [job for job in self.jobs() if job["state"] != "ok"]:
            for job in unfinished:
                if job["state"] == "error" or time.monotonic() > deadline:
                    details = self.galaxy.jobs.show_job(job["id"], full_details=True)
                    raise RuntimeError(
                        f"{job['tool_id']} is in the state {job['state']}: {details['stderr']}"
                    )
            time.sleep(0.5)

    def text(self, dataset_id: str) -> str:
        return self.galaxy.datasets.download_dataset(dataset_id).decode()

    def rows(self, dataset_id: str) -> list[dict[str, str]]:
        return list(csv.DictReader(self.text(dataset_id).splitlines(), delimiter="\t"))

    def elements(self, collection_id: str) -> dict[str, str]:
        collection = self.galaxy.dataset_collections.show_dataset_collection(collection_id)
        return {element["element_identifier"]: element["object"]["id"] for element in collection["elements"]}

    def upload_example(self) -> dict[str, dict]:
        """The inputs of the workflow that bins a metagenome."""
        samples = {path.stem: self.upload(path, "bam") for path in sorted(EXAMPLE.glob("sample*.bam"))}
        contigs = self.upload(EXAMPLE / "contigs.fasta", "fasta")
        return {"contigs": contigs, "alignments": self.collect("aligned reads", samples)}
