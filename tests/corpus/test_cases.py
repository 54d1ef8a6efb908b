"""The profiles that were misread as people had pasted them give their known totals."""

import json
import re
import unittest

from harness import SHARED, umscope, umscope_json

TOTALS = {
    "typed/myriad.txt": {"kernel_ns": 7412305},
    "typed/um-rows-no-header.txt": {
        "um_htod_bytes": 16777216,
        "um_dtoh_bytes": 8388608,
        "gpu_fault_groups": 24,
    },
    "typed/um-elided.txt": {"um_htod_bytes": 16777216, "um_dtoh_bytes": None, "cpu_faults": 72},
    "typed/absent-is-zero.txt": {"um_htod_bytes": None, "um_dtoh_bytes": None},
    "typed/faults-only-trace.txt": {"um_htod_bytes": None, "um_dtoh_bytes": None},
    "typed/h2d-label.txt": {"kernel_ns": 6120400},
    "typed/trimmed-columns.md": {"kernel_ns": 31250400, "kernel_count": None},
    "typed/nsys-collapsed.txt": {"kernel_ns": 7412305, "um_htod_bytes": 16777216, "um_dtoh_bytes": 8388608},
    "typed/nsys2020-quoted.md": {
        "kernel_ns": 412000500,
        "um_htod_bytes": 100663296,
        "um_dtoh_bytes": 33554432,
    },
    "typed/timestamp-prefix.log": {"kernel_ns": 4300000, "um_htod_bytes": 16777216, "gpu_fault_groups": 24},
    "typed/cuda6-exponent.txt": {"um_htod_bytes": 134000000, "um_dtoh_bytes": 201000000, "cpu_faults": 49152},
    "typed/notebook-stale-warning.ipynb": {"kernel_ns": 7412305},
    "real/digits-in-fours.ipynb": {"kernel_ns": 5993702},
    "real/nsys-name-first.csv": {"um_htod_bytes": 320 * 1024, "um_dtoh_bytes": 128 * 1024},
}
LOSSY = {"typed/um-elided.txt", "typed/faults-only-trace.txt"}


def runs(name):
    return umscope_json("summary", SHARED / "cases" / name)["runs"]


class Cases(unittest.TestCase):
    def test_totals_and_losses(self):
        for name, expected in TOTALS.items():
            with self.subTest(name):
                (run,) = runs(name)
                self.assertEqual({key: run["totals"][key] for key in expected}, expected)
                umscope("summary", "--strict", SHARED / "cases" / name, status=(2 if name in LOSSY else 0,))

    def test_tables_without_their_banners_join_their_blocks(self):
        self.assertEqual(
            [run["totals"]["gpu_fault_groups"] for run in runs("real/split-run.md")], [145, 82, 151, 48]
        )

    def test_one_file_has_one_kilobyte(self):
        # It is printed as 2.013266 GB.
        copied = runs("real/decimal-gb-late-runs.csv")[64]["totals"]["copy_htod_bytes"]
        self.assertAlmostEqual(copied, 2 * 4 * 251658240, delta=500)

    def test_refusals(self):
        for name, cause in (
            ("typed/gpu-warning-hidden.txt", "capability 7.5"),
            ("real/ncu-csv.log", "Nsight Compute"),
        ):
            self.assertIn(cause, umscope("summary", SHARED / "cases" / name, status=(2,)).stderr)

    def test_the_gate_takes_no_ranks_or_sizes_for_repeats(self):
        gate = SHARED / "cases/gate"
        umscope("check", gate / "mpi-before.sqlite", gate / "mpi-after.sqlite", status=(1,))
        umscope("check", gate / "sizes/before", gate / "sizes/after", status=(1,))
        umscope("check", gate / "pidok/before", gate / "pidok/after")

    def test_the_suggested_pattern_fits_every_run_of_each_study(self):
        for name, factors in (
            ("advice", 2),
            ("confidential", 3),
            ("oversubscription", 2),
            ("scaling", 4),
            ("sizes", 2),
        ):
            with self.subTest(name):
                folder = SHARED / "studies" / name
                done = umscope("table", folder, "--json")
                pattern = re.search("--pattern '(.*?)'", done.stderr)[1]
                rows = umscope_json("table", folder, "--pattern", pattern)["runs"]
                self.assertEqual(
                    len({tuple(row["factors"].values()) for row in rows}),
                    len(json.loads(done.stdout)["runs"]),
                )
                self.assertEqual(len(rows[0]["factors"]), factors)
