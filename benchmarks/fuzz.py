"""Run the fuzzing targets of tests/fuzzing.py for minutes, with bounds checks in the compiled code.

A mutated input must be read or be refused with an InputError. Any other exception or a numeric warning is a
finding, and its input is kept. A hang or a crash ends the run, and leaves its input as `current`.
"""

# ruff: noqa: E402
import argparse
import faulthandler
import logging
import os
import random
import shutil
import sys
import time
import traceback
import warnings
from collections import Counter
from pathlib import Path

from measure import ROOT, SCRATCH, print_table

# numba reads this on import.
FOLDER = SCRATCH / "fuzz" / f"run-{os.getpid()}"
os.environ |= {"NUMBA_BOUNDSCHECK": "1", "POLARS_MAX_THREADS": "1"}
sys.path.append(str(ROOT / "tests"))

from fuzzing import INPUT, TARGETS, run_case

HANG_SECONDS = 120
COMPILING_CASES, COMPILING_SECONDS = 200, 1200  # the first cases are off the clock


def outcome(cases, rng, findings, patience):
    faulthandler.dump_traceback_later(patience, exit=True)
    try:
        return run_case(cases, rng)
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # a panic in polars is no Exception
        frames = traceback.extract_tb(error.__traceback__)
        frame = [frame for frame in frames if "site-packages" not in frame.filename][-1]
        place = f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"
        if place not in findings:
            findings.add(place)
            kept = shutil.copy(INPUT, FOLDER / f"finding-{len(findings)}")
            print(f"{kept}: {place}: {str(error)[:200]}", file=sys.stderr)
        return "failed"
    finally:
        faulthandler.cancel_dump_traceback_later()


def fuzz(target, minutes, seed, findings):
    cases, rng = TARGETS[target](), random.Random(seed)
    outcomes = Counter(read=0, refused=0, failed=0)
    outcomes.update(outcome(cases, rng, findings, COMPILING_SECONDS) for _ in range(COMPILING_CASES))
    print(f"{target}: the clock starts", file=sys.stderr)
    deadline, start = time.monotonic() + 60 * minutes, time.process_time()
    while time.monotonic() < deadline:
        outcomes[outcome(cases, rng, findings, HANG_SECONDS)] += 1
    cpu = round(time.process_time() - start)
    return {"target": target, "minutes": minutes, "CPU s": cpu, "inputs": outcomes.total(), **outcomes}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("targets", nargs="+", choices=[*TARGETS, "all"])
    parser.add_argument("--minutes", type=float, default=10, help="for each target")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    FOLDER.mkdir(parents=True, exist_ok=True)
    os.chdir(FOLDER)
    print(f"working in {FOLDER}", file=sys.stderr)
    faulthandler.enable()
    logging.disable()
    warnings.simplefilter("error", RuntimeWarning)
    targets, findings = TARGETS if "all" in options.targets else options.targets, set()
    print_table([fuzz(target, options.minutes, options.seed, findings) for target in targets])
    if findings:
        sys.exit(1)
    shutil.rmtree(FOLDER)


if __name__ == "__main__":
    main()
