"""Slowdowns of the public pairs, against figures that were worked out apart from umscope."""

import json
import pathlib
import unittest
from typing import Any, Optional

from harness import SHARED, corpus, designed, scratch, umscope, umscope_json

MILLISECOND = 1e6


class Slowdown(unittest.TestCase):
    def assert_near(self, value: float, expected: float) -> None:
        self.assertAlmostEqual(value, expected, delta=abs(expected) / 100)

    def check_pair(
        self,
        files: tuple[pathlib.Path, pathlib.Path],
        times_ms: tuple[float, float],
        slowdown: float,
        spread: Optional[tuple[float, float]] = None,
    ) -> Any:
        (pair,) = umscope_json("compare", *files)["pairs"]
        self.assert_near(pair["baseline_ns"] / MILLISECOND, times_ms[0])
        self.assert_near(pair["candidate_ns"] / MILLISECOND, times_ms[1])
        self.assert_near(pair["slowdown"], slowdown)
        for value, expected in zip(pair["slowdown_range"] or (), spread or ()):
            self.assert_near(value, expected)
        self.assertEqual(pair["range_kind"] == "estimate", pair["basis"] == "summary")
        self.assertEqual(sum(pair["delta_ns"].values()), pair["candidate_ns"] - pair["baseline_ns"])

        saved = scratch(self) / "saved.json"
        umscope("check", "--save", saved, files[0])
        (again,) = umscope_json("compare", saved, files[1])["pairs"]
        for key in ("basis", "slowdown", "slowdown_range", "delta_ns", "warning_ids", "kernels"):
            self.assertEqual(again[key], pair[key], key)
        return pair

    def test_3dconv_is_not_the_same_work(self) -> None:
        files = (
            corpus("Elio-yang/3DCONV-nor-nor_cuda_gpu_trace.csv"),
            corpus("Elio-yang/3DCONV-nor-uvm_cuda_gpu_trace.csv"),
        )
        pair = self.check_pair(files, (6.21, 52.13), 8.40, (7.37, 9.75))
        self.assertEqual(pair["warning_ids"], ["reads_back_less", "faults_not_recorded"])
        self.assertRegex(pair["warnings"][0], r"brings 64(\.0)? KiB back .* 64(\.0)? MiB")
        self.assertIsNone(pair["candidate"]["parts_ns"]["gpu_fault"])

    def test_particlefilter_is_mostly_warm_up(self) -> None:
        files = (
            corpus("Elio-yang/particlefilter-nor-nor_cuda_gpu_trace.csv"),
            corpus("Elio-yang/particlefilter-nor-uvm_cuda_gpu_trace.csv"),
        )
        pair = self.check_pair(files, (2.73, 3.43), 1.26, (1.20, 1.31))
        warning = pair["warnings"][pair["warning_ids"].index("warm_up")]
        self.assertRegex(warning, r"take 6[01]\d µs longer, against a difference of (69|70)\d µs")

    def test_gemm_against_pinned(self) -> None:
        files = corpus("Jackohass/gemm_pinned.nvvp"), corpus("Jackohass/gemm_managed.nvvp")
        pair = self.check_pair(files, (17.27, 25.19), 1.46, (1.33, 1.94))
        deltas = {"gpu_fault": 5.74, "migration": 2.90, "gap": 2.29, "kernel": -0.84, "copy": -2.17}
        for part, expected in deltas.items():
            self.assert_near(pair["delta_ns"][part] / MILLISECOND, expected)
        self.assertEqual(pair["warnings"], [])

    def test_gemm_against_pageable_is_unclear(self) -> None:
        files = corpus("Jackohass/gemm_pageable.nvvp"), corpus("Jackohass/gemm_managed.nvvp")
        pair = self.check_pair(files, (23.44, 25.19), 1.07, (0.98, 1.42))
        self.assertEqual(pair["reading"], "direction unclear")

    def test_monte_carlo_shows_no_difference(self) -> None:
        files = corpus("engpap/2gpu-x64-explicit-trace.txt"), corpus("engpap/2gpu-x64-umv1-trace.txt")
        self.assertEqual(self.check_pair(files, (34065, 33894), 0.995)["reading"], "no difference")

    def test_diffusion3d_outruns_its_link(self) -> None:
        files = designed("diffusion3d-explicit.csv"), designed("diffusion3d-managed.csv.gz")
        pair = self.check_pair(files, (1549, 1655), 1.068, (1.001, 1.068))
        self.assertEqual(pair["warning_ids"], ["synthetic", "exceeds_link"])
        self.assertRegex(pair["warnings"][1], r"32\.5 GB/s: 2\.06× .* PCIe 3\.0")

    def test_hotspot_summaries(self) -> None:
        files = (
            corpus("AndrewXu22/hotspot8192-explicit-summary.log"),
            corpus("AndrewXu22/hotspot8192-managed-summary.log"),
        )
        (pair,) = umscope_json("compare", *files)["pairs"]
        low, high = pair["candidate"]["bounds_ns"]
        self.assertTrue(low <= 245 * MILLISECOND <= high < 2 * low, (low, high))
        self.assertEqual(pair["warning_ids"], ["estimate", "copy_sizes_not_recorded"])

    def test_hotspot_trace_is_reduced_to_meet_a_summary(self) -> None:
        trace = corpus("AndrewXu22/hotspot8192-managed-trace.log")
        (whole,) = umscope_json("compare", trace, trace)["pairs"]
        self.assert_near(whole["candidate_ns"] / MILLISECOND, 245)
        self.assertIn("same_file", whole["warning_ids"])
        (pair,) = umscope_json("compare", corpus("AndrewXu22/hotspot8192-managed-summary.log"), trace)[
            "pairs"
        ]
        self.assertAlmostEqual(pair["slowdown"], 1, delta=0.03)

    def test_particles_are_matched_by_arguments(self) -> None:
        files = corpus("zioul123/particles-pinned.txt"), corpus("zioul123/particles-managed.txt")
        (pair,) = umscope_json("compare", *files)["pairs"]
        self.assertAlmostEqual(pair["slowdown"], 0.547, delta=0.02)  # by the program's own timer
        self.assertTrue(pair["baseline"]["source"].endswith("#2"))

    def test_api_calls_alone_give_no_number(self) -> None:
        files = corpus("leimingyu/backprop-k40-gpu-trace.csv"), corpus("leimingyu/backprop-k40-api-trace.csv")
        (pair,) = umscope_json("compare", *files, status=(3,))["pairs"]
        self.assertIsNone(pair["slowdown"])
        self.assertIn("only API calls", pair["obstacle"])

    def test_every_profile_equals_its_saved_baseline_and_no_real_one_outruns_its_link(self) -> None:
        saved = scratch(self) / "saved.json"
        compared = 0
        for path in sorted((SHARED / "corpus").glob("*/*")):
            if umscope("check", "--save", saved, path, status=(0, 2)).returncode:
                continue
            with self.subTest(path.name):
                totals = [
                    [run["totals"] for run in umscope_json("summary", file)["runs"]] for file in (path, saved)
                ]
                self.assertEqual(*totals)
                result = json.loads(umscope("check", "--json", saved, path, status=(0, 3)).stdout)
                self.assertEqual(result["unpaired"], [])
                for pair in result["pairs"]:
                    self.assertIn(pair["comparison"]["slowdown"], (1, None))
                    self.assertNotIn("exceeds_link", pair["comparison"]["warning_ids"])
                    compared += pair["comparison"]["slowdown"] == 1
        self.assertGreater(compared, 100)
