#!/usr/bin/env python3
"""Measures umscope on synthetic traces. Exits with 1 if a target is missed or another tool disagrees."""

import argparse
import os
import platform
import re
import shutil
import sys
import tempfile
from pathlib import Path

from peoples_files import run_folder, run_logs, run_text
from scale import run_scale
from scorecard import Scorecard
from side_by_side import run_side_by_side
from workspace import Workspace

PARTS = {
    "side-by-side": run_side_by_side,
    "text": run_text,
    "logs": run_logs,
    "folder": run_folder,
    "scale": run_scale,
}


def describe_machine() -> str:
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    model = models[0] if models else platform.machine()
    return f"{len(os.sched_getaffinity(0))} CPUs ({model}), load average {os.getloadavg()[0]:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("umscope", type=Path)
    parser.add_argument("generator", type=Path, help="bench/generate.c, built")
    parser.add_argument("--part", choices=PARTS, help="run only this part")
    parser.add_argument("--rows", type=int, default=5_000_000, help="the scale part goes to ten times this")
    parser.add_argument("--repeats", type=int, default=5, help="rounds, in which the commands take turns")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--scratch", type=Path, help="where the traces lie meanwhile; it needs 1.6 KB a row")
    arguments = parser.parse_args()
    for program, package in (("time", "time"), ("gnuplot", "gnuplot-nox")):
        if not shutil.which(program):
            sys.exit(f"The benchmarks need {program} (Debian: {package}).")

    print(f"{describe_machine()}; seed {arguments.seed}; medians of {arguments.repeats} rounds")
    scorecard = Scorecard()
    with tempfile.TemporaryDirectory(prefix="umscope-bench-", dir=arguments.scratch) as folder:
        programs = arguments.umscope.resolve(), arguments.generator.resolve()
        workspace = Workspace(*programs, Path(folder), arguments.seed, arguments.repeats)
        for name, run_part in PARTS.items():
            if arguments.part in (None, name):
                run_part(workspace, scorecard, arguments.rows)
    scorecard.conclude()
    sys.exit(1 if scorecard.misses else 0)


if __name__ == "__main__":
    main()
