"""The `mglex` command, and the one place where errors become messages."""

import atexit
import gc
import logging
import os
import signal
import sys
from argparse import ArgumentParser
from collections.abc import Sequence

from mglex_core import api
from mglex_core.cli.display import Audience, Terminal
from mglex_core.cli.memory import fit_address_limit
from mglex_core.cli.parser import make_suite_parser, make_tool_parser
from mglex_core.errors import InputError, UsageError
from mglex_core.parallel import DEFAULT_THREADS

BAD_DATA, BAD_USAGE, INTERRUPTED = 1, 2, 130


def main(arguments: Sequence[str] | None = None, audience: Audience | None = None) -> int:
    audience = audience or Terminal()
    name = "mglex"
    try:
        if arguments is None:
            arguments = sys.argv[1:]
            _prepare_process(arguments)
        tool = make_suite_parser().parse_args(arguments[:1] or ["--help"]).tool
        name = f"mglex {tool}"
        options = vars(make_tool_parser(tool).parse_args(arguments[1:]))
        with audience.showing_notes(name, options.pop("quiet")):
            api._file_tool(tool)(**options)
    except UsageError as error:
        audience.show_error(name, error)
        return BAD_USAGE
    except (InputError, OSError, MemoryError) as error:
        audience.show_error(name, _with_remedy(error))
        return BAD_DATA
    except KeyboardInterrupt:
        audience.show_error(name, InputError("interrupted", "nothing was written"))
        return INTERRUPTED
    return 0


def _with_remedy(error: InputError | OSError | MemoryError) -> InputError:
    if isinstance(error, OSError):
        path = error.filename if isinstance(error.filename, str) else None
        return InputError(str(error.strerror or error), "check the path and its permissions", path)
    return InputError("out of memory", "give the job more") if isinstance(error, MemoryError) else error


def _prepare_process(arguments: Sequence[str]) -> None:
    """Libraries size their thread pools on import, which is before a tool's parser exists."""
    early = ArgumentParser(add_help=False, allow_abbrev=False)
    early.add_argument("--threads", nargs="?", default="")
    threads = early.parse_known_args(arguments)[0].threads or ""
    usable = threads.isdecimal() and int(threads) > 0
    pool_size = min(int(threads), DEFAULT_THREADS) if usable else DEFAULT_THREADS
    fit_address_limit(pool_size)
    os.environ["POLARS_MAX_THREADS"] = str(pool_size)
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[variable] = "1"
    # What libraries log, such as where matplotlib keeps its fonts, is not for our users to mend.
    logging.lastResort = logging.NullHandler()
    # Nor are errors that they ignore, as pysam does with a name that is not UTF-8 before it refuses it.
    sys.unraisablehook = lambda _: None
    # Imports make many objects and no garbage; searching them at the start and the end takes 0.1 s.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # A scheduler ends a job with SIGTERM; clean up as for Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
