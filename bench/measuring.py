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
Command = Sequence[Union[str, Path]]


class Measurement(NamedTuple):
    seconds: float
    peak_bytes: int
    output: str


def measure(command: Command) -> Measurement:
    """GNU time gives the peak, since a child of this script would count the interpreter's memory too."""
    with tempfile.NamedTemporaryFile("r") as peak:
        start = time.perf_counter()
        result = subprocess.run(
            ["time", "-f", "%M", "-o", peak.name, *command], capture_output=True, text=True, check=False
        )
        seconds = time.perf_counter() - start
        if result.returncode != 0:
            sys.exit(f"{' '.join(map(str, command))} exited with {result.returncode}:\n{result.stderr}")
        return Measurement(seconds, int(peak.read()) * 1024, result.stdout)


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
    """The commands take turns, so that a slow minute on a shared machine does not fall on one of them alone.

    An untimed run comes before each timed one. It fills the page cache. On a virtual machine it also takes back
    the memory that the host had reclaimed, which can cost more than the job.
    """
    runs: dict[str, list[Measurement]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            runs[name] += [measure(command), measure(command)]
    return {
        name: Series([run.seconds for run in own[1::2]], max(run.peak_bytes for run in own), own[0].output)
        for name, own in runs.items()
    }
