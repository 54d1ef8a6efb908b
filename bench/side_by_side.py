"""umscope against the alternatives that are installed, on the same files."""

import json
import math
import shutil
import statistics
import sys
from pathlib import Path

from alternatives import DUCKDB, NSYS, NVPROF, Alternative
from measuring import MIB, Command, measure, measure_each
from scorecard import Scorecard, memory_limit, print_header, print_row, seconds_cell
from workspace import Workspace


def check_agreement(workspace: Workspace, trace: Path, alternative: Alternative, output: str) -> str:
    ours = json.loads(measure([*workspace.summary(trace), "--json"]).output)["runs"][0]["totals"]
    theirs = alternative.totals(output)
    for key, value in theirs.items():
        if ours[key] is None or not math.isclose(ours[key], value, rel_tol=alternative.tolerance):
            sys.exit(
                f"{trace.name}: {alternative.program} gives {key} as {value}, and umscope as {ours[key]}"
            )
    return f"{alternative.program} and umscope agree on {', '.join(sorted(theirs))}."


def compare(
    workspace: Workspace,
    scorecard: Scorecard,
    trace: Path,
    rows: int,
    alternative: Alternative,
    targets: dict[str, float],
) -> None:
    """`targets` holds the most that each of our jobs may take, as a multiple of the alternative's time."""
    rival = alternative.program
    commands: dict[str, Command] = {"wc -l": ["wc", "-l", trace]}
    if shutil.which(rival):
        commands[rival] = alternative.command(trace)
    commands |= {job: getattr(workspace, job)(trace) for job in targets}
    results = measure_each(commands, workspace.repeats)

    title = f"{trace.name}: {rows:,} rows, {trace.stat().st_size / 1e6:.0f} MB"
    print_header(title, "Job", "Wall time", "× `wc -l`", f"× {rival}", "Range of rounds", "Peak memory")
    for job, result in results.items():
        ratio, spread, memory = "", "", f"{result.peak_bytes / MIB:.0f} MiB"
        subject = f"{job} of {trace.name}"
        if job in targets:
            memory = scorecard.judge_memory(subject, result, memory_limit(job, rows))
        if job in targets and rival in results:
            ratios = result.ratios_to(results[rival])
            ratio = scorecard.judge(
                f"{subject}, times {rival}", statistics.median(ratios), targets[job], "", 3
            )
            spread = f"{min(ratios):.3f}–{max(ratios):.3f}"
        print_row(
            f"`{job}`",
            seconds_cell(result),
            f"{statistics.median(result.ratios_to(results['wc -l'])):.1f}",
            ratio,
            spread,
            memory,
        )
    if rival in results:
        print(f"\n{check_agreement(workspace, trace, alternative, results[rival].output)}")
    else:
        print(f"\n{rival} is not on PATH, so these times are not judged.")
    trace.unlink()


def run_side_by_side(workspace: Workspace, scorecard: Scorecard, rows: int) -> None:
    csv_targets = {"summary": 0.2, "explain": 0.5, "report": 2}
    compare(workspace, scorecard, workspace.csv_trace("mix", rows), rows, DUCKDB, csv_targets)
    compare(workspace, scorecard, workspace.database("nvprof", rows), rows, NVPROF, {"summary": 0.1})
    compare(workspace, scorecard, workspace.database("nsys", rows), rows, NSYS, {"summary": 1})
