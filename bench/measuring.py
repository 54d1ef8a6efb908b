"""Runs whole processes, and takes their wall time and peak memory."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Union

MIB = 1 << 20
DISK_BLOCK = 512
MOST_DISK_BYTES = 16 * MIB
MOST_TRIES = 5
Command = Sequence[Union[str, Path]]


class Measurement(NamedTuple):
    seconds: float
    peak_bytes: int
    disk_bytes: int
    output: str


def shown(command: Command) -> str:
    return " ".join(map(str, command))


def measure(command: Command) -> Measurement:
    """GNU time gives the peak, since a child of this script would count the interpreter's memory too."""
    with tempfile.NamedTemporaryFile("r") as usage:
        start = time.perf_counter()
        result = subprocess.run(
            ["time", "-f", "%M %I", "-o", usage.name, *command], capture_output=True, text=True, check=False
        )
        seconds = time.perf_counter() - start
        if result.returncode != 0:
            sys.exit(f"{shown(command)} exited with {result.returncode}:\n{result.stderr}")
        peak_kib, blocks_read = map(int, usage.read().split())
        return Measurement(seconds, peak_kib * 1024, blocks_read * DISK_BLOCK, result.stdout)


def measure_warm(command: Command) -> Measurement:
    """Times a run after an untimed one, and again if the system had dropped the file from its cache.

    On a virtual machine the untimed run also takes back the memory that the host had reclaimed, which can
    cost more than the job.
    """
    peak_bytes = measure(command).peak_bytes
    for _ in range(MOST_TRIES):
        result = measure(command)
        if result.disk_bytes <= MOST_DISK_BYTES:
            return result._replace(peak_bytes=max(peak_bytes, result.peak_bytes))
        print(f"{shown(command)} read {result.disk_bytes // MIB} MiB from disk: not counted", file=sys.stderr)
    sys.exit("The trace does not stay in the page cache. Free some memory, or give fewer --rows.")


class Series(NamedTuple):
    """One command's runs, with a time for each round."""

    times: list[float]
    peak_bytes: int
    output: str

    @property
    def seconds(self) -> float:
        return statistics.median(self.times)

    def ratios_to(self, other: "Series") -> list[float]:
        return [mine / theirs for mine, theirs in zip(self.times, other.times)]


def measure_each(commands: Mapping[str, Command], rounds: int) -> dict[str, Series]:
    """The commands take turns, so that a slow minute on a shared machine does not fall on just one."""
    runs: dict[str, list[Measurement]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            runs[name].append(measure_warm(command))
    return {
        name: Series([run.seconds for run in own], max(run.peak_bytes for run in own), own[0].output)
        for name, own in runs.items()
    }
