"""The generator's CSV as nvprof's aligned text, and any trace as the log of an MPI job."""

import csv
from collections.abc import Iterator
from pathlib import Path

WIDTHS = {
    "Start": 8,
    "Duration": 8,
    "Grid Size": 19,
    "Block Size": 14,
    "Regs*": 8,
    "SSMem*": 8,
    "DSMem*": 8,
    "Size": 8,
    "Throughput": 10,
    "SrcMemType": 10,
    "DstMemType": 10,
    "Device": 15,
    "Context": 8,
    "Stream": 8,
    "Unified Memory": 20,
    "Virtual Address": 15,
}
ALIGNED_ROW = "".join(f"{{:>{width}.{width}}}  " for width in WIDTHS.values()) + "{}\n"
HEAD_LINES = 4


def aligned_time(cell: str) -> str:
    """Eight characters, as 310.00ms or 1.33870s."""
    ns = float(cell)
    if ns < 1e3:
        return f"{ns:.0f}ns"
    value, unit = (ns / 1e3, "us") if ns < 1e6 else (ns / 1e6, "ms") if ns < 1e9 else (ns / 1e9, "s")
    return f"{value:.6f}"[: 8 - len(unit)] + unit


def aligned_row(cells: list[str]) -> str:
    (
        start,
        duration,
        *launch,
        _,
        _,
        size,
        _,
        source,
        target,
        device,
        context,
        stream,
        unified,
        address,
        name,
        number,
    ) = cells
    grid = (
        [f"({' '.join(launch[:3])})", f"({' '.join(launch[3:6])})", launch[6], "0B", "0B"]
        if launch[0]
        else [""] * 5
    )
    if "Memcpy" in name:
        unified = f"{float(unified) / 1024:.6f}KB"
    copy = ["64.000KB", "6.1035GB/s"] if size else ["", ""]
    times = [aligned_time(start), duration and aligned_time(duration)]
    shown = [*times, *grid, *copy, source, target, device, context, stream, unified, address]
    return ALIGNED_ROW.format(*(cell or "-" for cell in shown), f"{name} [{number}]" if launch[0] else name)


def aligned_lines(trace: Path) -> Iterator[str]:
    with trace.open() as file:
        head = [next(file) for _ in range(HEAD_LINES)]
        yield from (*head[:2], ALIGNED_ROW.format(*WIDTHS, "Name"))
        yield from map(aligned_row, csv.reader(file))
    yield "\nRegs: Number of registers used per CUDA thread.\n"


def ranked_lines(trace: Path, prefix: str, ranks: int, turn: int) -> Iterator[str]:
    """Each rank prints the head, and then they take turns of so many rows."""
    prefixes = [prefix.format(rank) for rank in range(ranks)]
    with trace.open() as file:
        for number, line in enumerate(file):
            if line[0].isdigit() and line[1] != "=":
                yield prefixes[number // turn % ranks] + line
            else:
                yield from (each + line for each in prefixes)
