"""The configuration of a Galaxy that listens on loopback and never reaches outside."""

import json
import os
import secrets
import shlex
from pathlib import Path
from xml.etree import ElementTree

from beaker.cache import CacheManager

USER = "mglex@example.org"
SLURM_CORES = 3
COLLECTION_TOOLS = (
    "apply_rules",
    "build_list",
    "extract_dataset",
    "filter_empty_collection",
    "relabel_from_file",
)


def write_settings(state: Path, tools: Path, tool_environment: Path, url: str) -> dict:
    """Write `galaxy.yml` and the files that it names into `state`, and return its settings."""
    # Galaxy's own processes wait for each other's writes; the default of 5 s is too short on a busy machine.
    sqlite = f"sqlite:///{state}/{{}}.sqlite?isolation_level=IMMEDIATE&timeout=120".format
    settings = {
        "data_dir": str(state / "data"),
        "managed_config_dir": str(state / "managed"),
        "database_connection": sqlite("galaxy"),
        "galaxy_infrastructure_url": url,
        "bootstrap_admin_api_key": secrets.token_hex(16),
        "id_secret": _lasting_secret(state / "id_secret"),
        "single_user": USER,
        "log_level": "INFO",
        "tool_config_file": _write(state / "tool_conf.xml", _tool_panel(tools)),
        "tool_data_table_config_path": str(tools / "tool_data_table_conf.xml.test"),
        "tool_dependency_dir": _link_requirements(state / "requirements", tools, tool_environment),
        "dependency_resolvers": [{"type": "galaxy_packages"}],
        "job_config": _job_settings(state),
        # Each of these would use the network.
        "conda_auto_init": False,
        "conda_auto_install": False,
        "enable_mulled_containers": False,
        "involucro_auto_init": False,
        "tool_sheds_config_file": _write(state / "tool_sheds_conf.xml", "<tool_sheds/>"),
        "tool_training_recommendations": False,
        "enable_old_display_applications": False,
        "gtn_database_refresh_interval": 0,
        "edam_panel_views": "",
        **_citation_cache(state / "citations", tools),
        # Small jobs should not wait for a poll.
        "job_handler_monitor_sleep": 0.2,
        "job_runner_monitor_sleep": 0.2,
        "workflow_monitor_sleep": 0.3,
        "check_job_script_integrity": False,
        # Uploads and metadata run in one warm worker, not in a new Python each.
        "enable_celery_tasks": True,
        "metadata_strategy": "directory_celery",
        "amqp_internal_connection": "sqlalchemy+" + sqlite("control"),
        "celery_conf": {"result_backend": "db+" + sqlite("results")},
    }
    _write(state / "galaxy.yml", json.dumps({"galaxy": settings}, indent=2))
    return settings


def _write(path: Path, text: str) -> str:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text + "\n")
    return str(path)


def _lasting_secret(path: Path) -> str:
    if not path.exists():
        _write(path, secrets.token_hex(16))
    return path.read_text().strip()


def _citation_cache(folder: Path, tools: Path) -> dict[str, str]:
    """A form asks doi.org for its citations, unless the cache has them."""
    options = {"type": "file", "data_dir": str(folder / "data"), "lock_dir": str(folder / "locks")}
    cache = CacheManager(**options).get_cache("doi")
    for citation in ElementTree.parse(tools / "macros.xml").iterfind(".//citation[@type='doi']"):
        cache.put(citation.text, f"@misc{{paper, title = {{{citation.text}}}, doi = {{{citation.text}}}}}")
    return {f"citation_cache_{name}": value for name, value in options.items()}


def _tool_panel(tools: Path) -> str:
    panel = ElementTree.Element("toolbox")
    ElementTree.SubElement(panel, "tool", file="data_source/upload.xml")
    suite = ElementTree.SubElement(panel, "section", id="mglex", name="MGLEX")
    for wrapper in sorted(tools.glob("mglex_*.xml")):
        ElementTree.SubElement(suite, "tool", file=str(wrapper))
    stock = ElementTree.SubElement(panel, "section", id="collections", name="Collection Operations")
    for name in COLLECTION_TOOLS:
        ElementTree.SubElement(stock, "tool", file=f"${{model_tools_path}}/{name}.xml")
    return ElementTree.tostring(panel, encoding="unicode")


def _link_requirements(folder: Path, tools: Path, environment: Path) -> str:
    """Every requirement resolves to the one environment that holds them all, and nothing else."""
    script = f'export PATH={shlex.quote(str(environment / "bin"))}:"$PATH"'
    for requirement in ElementTree.parse(tools / "macros.xml").iter("requirement"):
        _write(folder / requirement.text / requirement.get("version") / "env.sh", script)
    return str(folder)


def _job_settings(state: Path) -> dict:
    caches = [
        {"name": "NUMBA_CACHE_DIR", "value": str(state / "numba")},
        {"name": "MPLCONFIGDIR", "value": str(state / "matplotlib")},
    ]
    runners = {"local": {"load": "galaxy.jobs.runners.local:LocalJobRunner", "workers": 3}}
    environments = {"local": {"runner": "local", "env": caches}}
    if "SLURM_CONF" in os.environ:  # set by with_slurm.sh
        runners["cli"] = {"load": "galaxy.jobs.runners.cli:ShellJobRunner"}
        environments["slurm"] = {
            "runner": "cli",
            "shell_plugin": "LocalShell",
            "job_plugin": "Slurm",
            "job_--cpus-per-task": str(SLURM_CORES),
        }
    return {
        "runners": runners,
        "execution": {"default": list(environments)[-1], "environments": environments},
        "tools": [{"id": "__DATA_FETCH__", "environment": "local"}],
    }
