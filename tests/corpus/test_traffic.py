"""Traffic classes and findings on the public and designed profiles."""

import pathlib
import unittest
from collections.abc import Iterable
from typing import Any, ClassVar

from harness import SHARED, corpus, designed, umscope, umscope_json

MIB = 1 << 20
CLASSES = ("repeat", "eviction", "refetch", "copy_back")
# Moved, round trips, then CLASSES, in MiB.
REFERENCE: dict[str, list[float | None]] = {
    "Jackohass/gemm_managed.nvvp": [25.965, 0, 0, 0, 0, 0],
    "igouProto/report4.sqlite": [3072, 1024, 0, 0, 0, 0],
    "nanzifan/bfs-gpu-trace-thrash.txt": [1.371, 0.496, 0.434, None, None, 0],
    "diffusion3d-managed.csv.gz": [192, 64, 0, None, None, 64],
    "ping-pong.nvvp": [28, 10, 19, 0, 0, 0],
    "eviction.nvvp": [512, 224, 0, 224, 192, 0],
    "eviction.trace.csv": [512, 224, 320, None, None, 0],
    "one-way.nvvp": [16, 0, 0, 0, 0, 0],
}
WASTE = {
    "Jackohass/gemm_managed.nvvp": [],
    "igouProto/report4.sqlite": [],
    "engpap/2gpu-x64-umv1-trace.txt": [],
    "one-way.nvvp": [],
    "one-way.trace.csv": [],
    "nanzifan/bfs-gpu-trace-thrash.txt": ["thrashing", "ping_pong"],
    "diffusion3d-managed.csv.gz": ["copy_back"],
    "ping-pong.nvvp": ["ping_pong"],
    "ping-pong.trace.csv": ["ping_pong"],
    "eviction.nvvp": ["eviction"],
    "eviction.trace.csv": ["eviction"],
}


def path_of(name: str) -> pathlib.Path:
    return corpus(name) if "/" in name else designed(name)


def explain(name: str) -> Any:
    return umscope_json("explain", path_of(name))["runs"][0]


def total(values: Iterable[int | None]) -> int:
    return sum(value or 0 for value in values)


class KnownProfiles(unittest.TestCase):
    def test_reference_figures(self) -> None:
        for name, expected in REFERENCE.items():
            run = explain(name)
            sizes = [total(run["moved_bytes"].values()), run["round_trip_bytes"]]
            sizes += [run["traffic_bytes"][key] for key in CLASSES]
            with self.subTest(name):
                self.assertEqual([size and round(size / MIB, 3) for size in sizes], expected)

    def test_only_real_waste_is_called_waste(self) -> None:
        for name, expected in WASTE.items():
            with self.subTest(name):
                self.assertEqual(
                    [found["id"] for found in explain(name)["findings"] if found["waste"]], expected
                )

    def test_ping_pong_is_placed(self) -> None:
        found = explain("ping-pong.nvvp")["findings"][0]
        self.assertEqual((found["address"], found["size"], found["bytes"]), ("0x7f0000600000", MIB, 19 * MIB))

    def test_repeats_may_be_evictions_unless_faults_show_otherwise(self) -> None:
        self.assertIn("repeat or eviction", umscope("explain", designed("eviction.trace.csv")).stdout)
        self.assertNotIn("repeat or eviction", umscope("explain", designed("ping-pong.trace.csv")).stdout)

    def test_two_gpus_with_one_name_each_have_a_first_launch(self) -> None:
        self.assertEqual(explain("engpap/2gpu-x64-umv2-trace.txt")["warm_up"]["pattern"], "one_launch")

    def test_kepler_gets_no_hints(self) -> None:
        for name in (
            "passlab/axpy-readdup-k80.txt",
            "zioul123/particles-managed.txt",
            "diffusion3d-managed.csv.gz",
        ):
            with self.subTest(name):
                self.assertNotRegex(umscope("explain", path_of(name)).stdout, "cudaMemPrefetch|cudaMemAdvise")


class EveryProfile(unittest.TestCase):
    runs: ClassVar[list[Any]] = []

    @classmethod
    def setUpClass(cls) -> None:
        for path in sorted([*SHARED.glob("corpus/*/*"), *SHARED.glob("designed/*")]):
            if umscope("summary", path, status=(0, 2)).returncode == 0:
                cls.runs += umscope_json("explain", "--top", 100000, path)["runs"]

    def test_classes_ranges_and_kernels_add_up(self) -> None:
        classified = [run for run in self.runs if run["traffic_bytes"]["first"]]
        self.assertGreater(len(classified), 15)
        for run in classified:
            with self.subTest(run["source"]):
                self.assertEqual(total(run["traffic_bytes"].values()), total(run["moved_bytes"].values()))
                for table in ("classes", "ranges", "kernels"):
                    for direction, moved in run["moved_bytes"].items():
                        self.assertEqual(total(row[f"{direction}_bytes"] for row in run[table]), moved or 0)

    def test_savings_are_ranked_and_fit_in_the_run(self) -> None:
        for run in self.runs:
            with self.subTest(run["source"]):
                timed = [found for found in run["findings"] if found["at_most_ns"] is not None]
                savings = [found["at_most_ns"] for found in timed]
                self.assertEqual(savings, sorted(savings, reverse=True))
                apart = [found["at_most_ns"] for found in timed if not found["overlaps"]]
                self.assertGreaterEqual(min(savings, default=0), 0)
                self.assertLessEqual(max(savings, default=0), run["active_ns"] or 0)
                if run["basis"] == "trace":
                    self.assertLessEqual(sum(apart), run["active_ns"])
