"""How time, memory and the size of the report grow with the rows, for ordinary and awkward traces."""

import shutil
from pathlib import Path

from measuring import Series, measure, measure_each
from scorecard import Scorecard, memory_limit, print_header, print_row, seconds_cell
from workspace import Workspace

SHAPES = ("mix", "reversed", "shuffled", "scattered", "kernels", "bounce")
JOBS = ("summary", "explain", "report")
GROWTH = 10
# What a row of the large trace may cost, over a row of the small one. It leaves room for caches and sorting.
MOST_COST_GROWTH = 1.5
MOST_PAGE_MB = 5
MOST_FIGURE_MB = 1
# On top of the limits, a name takes its own 50 bytes, a row of totals and their index entries.
DISTINCT_NAMES = 1_000_000
MEMORY_PER_NAME = 150

Sizes = tuple[float, float]


def report_sizes(folder: Path) -> Sizes:
    """The page, and the largest of the files beside it, in MB. It removes the report."""
    sizes = {path.name: path.stat().st_size / 1e6 for path in folder.iterdir()}
    shutil.rmtree(folder)
    return sizes.pop("index.html"), max(sizes.values())


def measure_shape(workspace: Workspace, shape: str, rows: int, repeats: int) -> dict[str, Series]:
    trace = workspace.csv_trace(shape, rows)
    results = measure_each({job: getattr(workspace, job)(trace) for job in JOBS}, repeats)
    trace.unlink()
    return results


def run_shape(workspace: Workspace, scorecard: Scorecard, shape: str, rows: int) -> Sizes:
    """Returns the larger sizes of the two reports."""
    small = measure_shape(workspace, shape, rows, workspace.repeats)
    small_sizes = report_sizes(workspace.report_folder)
    large = measure_shape(workspace, shape, GROWTH * rows, 1)
    large_sizes = report_sizes(workspace.report_folder)
    for job in JOBS:
        subject = f"{job} of {shape}"
        memory = []
        for count, result in ((rows, small[job]), (GROWTH * rows, large[job])):
            names = min(count, DISTINCT_NAMES) if shape == "kernels" else 0
            limit = memory_limit(job, count) + MEMORY_PER_NAME * names
            memory.append(scorecard.judge_memory(f"{subject}, {count:,} rows", result, limit))
        growth = large[job].seconds / small[job].seconds
        growth_cell = scorecard.judge(f"{subject}, growth", growth, GROWTH * MOST_COST_GROWTH, " ×", 1)
        print_row(shape, f"`{job}`", seconds_cell(small[job]), seconds_cell(large[job]), growth_cell, *memory)
    return max(small_sizes[0], large_sizes[0]), max(small_sizes[1], large_sizes[1])


def pair_sizes(workspace: Workspace, rows: int) -> Sizes:
    pair = [workspace.csv_trace(shape, rows) for shape in ("kernels", "mix")]
    measure(workspace.report(*pair))
    for trace in pair:
        trace.unlink()
    return report_sizes(workspace.report_folder)


def run_scale(workspace: Workspace, scorecard: Scorecard, rows: int) -> None:
    shutil.rmtree(workspace.report_folder, ignore_errors=True)
    columns = ("Shape", "Job", "Small", "Large", "Growth", "Memory, small", "Memory, large")
    print_header(f"From {rows:,} rows (small) to {GROWTH * rows:,} (large)", *columns)
    sizes = {shape: run_shape(workspace, scorecard, shape, rows) for shape in SHAPES}
    sizes["kernels and mix as a pair"] = pair_sizes(workspace, rows)
    print_header("The size of the report", "Shape", "`index.html`", "Largest figure or data file")
    for shape, (page, figure) in sizes.items():
        print_row(
            shape,
            scorecard.judge(f"page of {shape}", page, MOST_PAGE_MB, " MB", 2),
            scorecard.judge(f"figures of {shape}", figure, MOST_FIGURE_MB, " MB", 2),
        )
