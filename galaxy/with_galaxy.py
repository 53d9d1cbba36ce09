"""Start a Galaxy on loopback, run a command against it, and stop it. Needs the Python that has Galaxy.

The command sees GALAXY_URL, GALAXY_ADMIN_KEY and GALAXY_USER_KEY.
"""

import argparse
import os
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import requests
from settings import USER, write_settings

PROGRAMS = Path(sys.executable).parent
PATIENCE_SECONDS = 900
WORKER = (
    "celery --app galaxy.celery worker --pool threads --concurrency 3 --loglevel INFO "
    "--queues celery,galaxy.internal,galaxy.external --without-gossip --without-mingle --without-heartbeat"
)


class Service:
    def __init__(self, state: Path, command: str) -> None:
        program, *arguments = command.split()
        self.log = state / f"{program}.log"
        environment = os.environ | {
            "VIRTUAL_ENV": str(PROGRAMS.parent),
            "PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}",
            "GALAXY_CONFIG_FILE": str(state / "galaxy.yml"),
        }
        with self.log.open("wb") as log:
            self._process = subprocess.Popen(
                [PROGRAMS / program, *arguments],
                cwd=state,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def wait_until(self, ready: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not ready():
            if self._process.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"{self.log.read_text()[-4000:]}\n{self.log.stem} did not start; its log ends above")
            time.sleep(0.5)

    def close(self) -> None:
        self._process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(5)
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()


def free_port(wanted: int) -> int:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", wanted))
        except OSError as error:
            sys.exit(f"cannot listen on port {wanted} ({error.strerror}); choose another with PORT=")
        return probe.getsockname()[1]


def answers(url: str) -> bool:
    with suppress(requests.RequestException):
        return requests.get(f"{url}/api/version", timeout=10).ok
    return False


def user_key(url: str, admin_key: str) -> str:
    requests.get(url, timeout=PATIENCE_SECONDS)  # the first visit makes the user
    admin = {"headers": {"x-api-key": admin_key}, "timeout": PATIENCE_SECONDS}
    (user,) = requests.get(f"{url}/api/users", {"f_email": USER}, **admin).json()
    return requests.post(f"{url}/api/users/{user['id']}/api_key", **admin).json()


def start(state: Path, tools: Path, tool_environment: Path, port: int, cleanup: ExitStack) -> dict[str, str]:
    state.mkdir(mode=0o700, parents=True, exist_ok=True)
    url = f"http://127.0.0.1:{port}"
    admin_key = write_settings(state, tools, tool_environment, url)["bootstrap_admin_api_key"]
    for name in ("galaxy", "control", "results"):  # so that readers never block a writer
        with closing(sqlite3.connect(state / f"{name}.sqlite")) as database:
            database.execute("PRAGMA journal_mode=WAL")
    web = cleanup.enter_context(closing(Service(state, f"galaxy-web --bind 127.0.0.1:{port}")))
    web.wait_until(lambda: answers(url))
    # The worker needs the database that the web process has now made.
    worker = cleanup.enter_context(closing(Service(state, WORKER)))
    worker.wait_until(lambda: " ready." in worker.log.read_text())
    return {"GALAXY_URL": url, "GALAXY_ADMIN_KEY": admin_key, "GALAXY_USER_KEY": user_key(url, admin_key)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tools", type=Path, required=True, help="the folder of the wrappers")
    parser.add_argument("--tool-environment", type=Path, required=True, help="has the tools' requirements")
    parser.add_argument("--state", type=Path, help="keep histories and logs here (default: keep nothing)")
    parser.add_argument("--port", type=int, default=0, help="default: any free port")
    parser.add_argument("command", nargs="+")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    os.environ["no_proxy"] = os.environ["NO_PROXY"] = "127.0.0.1,localhost"
    began = time.monotonic()
    with suppress(KeyboardInterrupt), ExitStack() as cleanup:
        state = options.state or cleanup.enter_context(
            tempfile.TemporaryDirectory(prefix="mglex-galaxy-", ignore_cleanup_errors=True)
        )
        print("Starting Galaxy, which takes about a minute", file=sys.stderr)
        folders = (Path(path).resolve() for path in (state, options.tools, options.tool_environment))
        access = start(*folders, free_port(options.port), cleanup)
        print(f"Galaxy is up after {time.monotonic() - began:.0f} s", file=sys.stderr)
        # Open descriptors let a `make` below share the job slots of the one above.
        return subprocess.call(options.command, env=os.environ | access, close_fds=False)
    return 130


if __name__ == "__main__":
    sys.exit(main())
