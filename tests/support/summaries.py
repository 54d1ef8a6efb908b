"""Synthetic nvprof summaries, with times in milliseconds."""

import zlib

HEAD = "            Type  Time(%)      Time     Calls       Avg       Min       Max  Name"


def _rows(kind, rows):
    lines = []
    for name, (ms, calls, *slowest) in rows.items():
        times = [f"{value:.4f}ms" for value in (ms, ms / calls, ms / calls, *(slowest or [ms / calls]))]
        label = "" if lines else kind
        share = 100 * ms / sum(row[0] for row in rows.values())
        lines.append(f"{label:>16}  {share:.2f}%  {times[0]}  {calls}  {'  '.join(times[1:])}  {name}")
    return lines


def migrations(name, count, mib, ms, smallest="4.0000KB", largest="1020.0KB"):
    return f"{count}  {mib * 1024 / count:.3f}KB  {smallest}  {largest}  {mib:.4f}MB  {ms:.4f}ms  {name}"


def fault_groups(count, ms):
    return f"{count}  -  -  -  -  {ms:.4f}ms  Gpu page fault groups"


def write_summary(path, gpu=None, api=None, devices=(), cpu_faults=None, command="./app"):
    """`gpu` and `api` map a name to (ms, calls[, slowest ms]); `devices` has a list of rows for each GPU."""
    mark = f"=={zlib.crc32(str(path).encode()) % 90000 + 1}=="
    lines = ["======== umscope: synthetic: a test's summary", f"{mark} Profiling application: {command}"]
    if gpu:
        lines += [
            f"{mark} Profiling result:",
            HEAD,
            *_rows("GPU activities:", gpu),
            *_rows("API calls:", api or {}),
            "",
        ]
    if devices:
        lines.append(f"{mark} Unified Memory profiling result:")
    for index, rows in enumerate(devices):
        lines += [
            f'Device "Tesla V100-PCIE-16GB ({index})"',
            "   Count  Avg Size  Min Size  Max Size  Total Size  Total Time  Name",
        ]
        lines += [f"      {row}" for row in rows]
    if cpu_faults is not None:
        lines.append(f"Total CPU Page faults: {cpu_faults}")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n")
    return path
