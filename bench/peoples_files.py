"""The files that people have: nvprof's aligned text, the logs of MPI jobs, and whole folders."""

import json
import os
import random
import shutil
import statistics
import sys
from collections.abc import Iterable
from pathlib import Path

from measuring import Command, measure, measure_each
from scorecard import BASE_MEMORY, Scorecard, print_header, print_row, seconds_cell
from text_forms import aligned_lines, ranked_lines
from workspace import Workspace, settle

MOST_TIMES_WC = 5
MOST_TIMES_GREP = 4
MEMORY_PER_RUN = 2048
DISTINCT_LOGS = 25_000
PAIR_COUNTS = (1, 4, 12)
MOST_GROWTH = 1.5
RANKS = 7  # odd, so that each gets rows of every kind
CALLS = [
    "cudaMallocManaged",
    "cudaDeviceSynchronize",
    "cudaFree",
    "cudaLaunchKernel",
    "cudaMemAdvise",
    "cuDeviceGetAttribute",
    "cuDeviceTotalMem",
    "cuDeviceGetName",
    "cuDeviceGetPCIBusId",
    "cuDeviceGet",
    "cuDeviceGetCount",
    "cuDeviceGetUuid",
]


def write(path: Path, lines: Iterable[str]) -> Path:
    with path.open("w") as file:
        file.writelines(lines)
    settle(path)
    return path


def migrated_bytes(workspace: Workspace, trace: Path) -> int:
    runs = json.loads(measure([*workspace.summary(trace), "--json", "--strict"]).output)["runs"]
    return sum(run["totals"]["um_htod_bytes"] + run["totals"]["um_dtoh_bytes"] for run in runs)


def time_trace(workspace: Workspace, scorecard: Scorecard, form: str, trace: Path, expected: int) -> None:
    if migrated_bytes(workspace, trace) != expected:
        sys.exit(f"{form}: the bytes migrated differ from those of the CSV")
    results = measure_each({"wc": ["wc", "-l", trace], "ours": workspace.summary(trace)}, workspace.repeats)
    ratio = statistics.median(results["ours"].ratios_to(results["wc"]))
    print_row(
        f"{form}, {trace.stat().st_size / 1e6:.0f} MB",
        seconds_cell(results["ours"]),
        scorecard.judge(f"summary of {form}, times wc", ratio, MOST_TIMES_WC, "", 1),
        scorecard.judge_memory(f"summary of {form}", results["ours"], BASE_MEMORY),
    )


def run_text(workspace: Workspace, scorecard: Scorecard, rows: int) -> None:
    rows = min(rows, 1_000_000)
    print_header(f"`summary` of {rows:,} rows", "Form", "Wall time", "× `wc -l`", "Peak memory")
    as_csv = workspace.csv_trace("mix", rows)
    expected = migrated_bytes(workspace, as_csv)
    aligned = write(workspace.folder / "aligned.txt", aligned_lines(as_csv))
    time_trace(workspace, scorecard, "aligned text", aligned, expected)
    for name, trace in ("CSV", as_csv), ("aligned text", aligned):
        for prefix, turn in ("[1,{}]<stderr>:", 1000), ("[1,{}]<stderr>:", 1), ("{}: ", 1):
            job = write(workspace.folder / "job.log", ranked_lines(trace, prefix, RANKS, turn))
            form = f"{name} behind `{prefix.format('N').strip()}`, turns of {turn:,}"
            time_trace(workspace, scorecard, form, job, expected)
            job.unlink()
        trace.unlink()


def summary_rows(label: str, names: list[str], draw: random.Random) -> str:
    times = sorted((draw.uniform(1, 9) for _ in names), reverse=True)
    return "".join(
        f"{'' if i else label:>16}  {100 * ms / sum(times):6.2f}%  {ms:.4f}ms  {2:8}  "
        f"{ms / 2:.4f}ms  {ms / 4:.4f}ms  {ms * 3 / 4:.4f}ms  {name}\n"
        for i, (name, ms) in enumerate(zip(names, times))
    )


def summary_log(pid: int, draw: random.Random) -> str:
    up, back = draw.randint(1, 99), draw.randint(1, 99)
    return (
        "======== umscope: synthetic: generated for benchmarks\n"
        f"=={pid}== NVPROF is profiling process {pid}, command: ./solver {up}\n"
        "Reading the input\nSolving\nTime for the kernels: 0.5 s\n"
        f"=={pid}== Profiling application: ./solver {up}\n=={pid}== Profiling result:\n"
        "            Type  Time(%)      Time     Calls       Avg       Min       Max  Name\n"
        + summary_rows("GPU activities:", ["relax(int, float*, float*)", "reduce(int, float*)"], draw)
        + summary_rows("API calls:", CALLS, draw)
        + f'\n=={pid}== Unified Memory profiling result:\nDevice "Tesla V100-SXM2-16GB (0)"\n'
        "   Count  Avg Size  Min Size  Max Size  Total Size  Total Time  Name\n"
        f"{6 * up:8}  170.67KB  4.0000KB  0.9961MB  {up:8.5f}MB  1.620400ms  Host To Device\n"
        f"{6 * back:8}  170.67KB  4.0000KB  0.9961MB  {back:8.5f}MB  690.2000us  Device To Host\n"
        f"{up:8}         -         -         -           -  2.050300ms  Gpu page fault groups\n"
        f"Total CPU Page faults: {3 * (up + back)}\n"
    )


def log_path(folder: Path, number: int) -> Path:
    return folder / f"app{number // 1000}_{number // 10 % 100:02}_{64 << number % 10}.log"


def add_logs(folder: Path, numbers: range, draw: random.Random) -> None:
    """Further names are hard links, so that a large folder takes no more disk."""
    for number in numbers:
        if number < DISTINCT_LOGS:
            log_path(folder, number).write_text(summary_log(1000 + number, draw))
        else:
            os.link(log_path(folder, number % DISTINCT_LOGS), log_path(folder, number))
    os.sync()


def run_logs(workspace: Workspace, scorecard: Scorecard, _rows: int) -> None:
    print_header("`table --csv` of summary logs", "Logs", "Wall time", "× `grep -rc`", "Peak memory")
    folder = workspace.folder / "study"
    folder.mkdir()
    draw = random.Random(workspace.seed)
    commands: dict[str, Command] = {
        "grep": ["grep", "-rc", "Page faults", folder],
        "ours": [workspace.umscope, "table", folder, "--pattern", "{app}_{variant}_{size}", "--csv"],
    }
    for first, count in (0, DISTINCT_LOGS), (DISTINCT_LOGS, 10 * DISTINCT_LOGS):
        add_logs(folder, range(first, count), draw)
        results = measure_each(commands, workspace.repeats)
        ours = results["ours"]
        if ours.output.count("\n") != count + 1:
            sys.exit(f"the table of {count:,} logs lacks rows")
        ratio = statistics.median(ours.ratios_to(results["grep"]))
        print_row(
            f"{count:,}",
            seconds_cell(ours),
            scorecard.judge(f"table of {count:,} logs, times grep", ratio, MOST_TIMES_GREP, "", 1),
            scorecard.judge_memory(f"table of {count:,} logs", ours, BASE_MEMORY + MEMORY_PER_RUN * count),
        )
    shutil.rmtree(folder)


def run_folder(workspace: Workspace, scorecard: Scorecard, rows: int) -> None:
    rows = min(rows, 500_000)
    print_header(
        f"`report` of pairs of {rows:,} rows a side",
        "Pairs",
        "Wall time",
        "A pair, × the first",
        "Peak memory",
    )
    trace = workspace.csv_trace("mix", rows)
    commands = {}
    for count in PAIR_COUNTS:
        folder = workspace.folder / f"pairs-{count}"
        folder.mkdir()
        for number in range(count):
            for variant in ("explicit", "managed"):
                settle(Path(shutil.copy(trace, folder / f"app{number}x-{variant}.csv")))
        commands[str(count)] = workspace.report(folder)
    results = measure_each(commands, workspace.repeats)
    alone = results["1"]
    for count in PAIR_COUNTS:
        ours = results[str(count)]
        growth = statistics.median(ours.ratios_to(alone)) / count
        print_row(
            str(count),
            seconds_cell(ours),
            scorecard.judge(f"report of {count} pairs, a pair", growth, MOST_GROWTH, " ×", 2),
            scorecard.judge_memory(f"report of {count} pairs", ours, int(alone.peak_bytes * MOST_GROWTH)),
        )
        shutil.rmtree(workspace.folder / f"pairs-{count}")
    trace.unlink()
