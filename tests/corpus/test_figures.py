"""Figures of the public profiles: each is drawn cleanly or refused with a reason, and says what it should."""

import csv
import pathlib
import shutil
import subprocess
import unittest
from xml.etree import ElementTree

from harness import SHARED, corpus, designed, scratch, umscope
from printed import faults_of, inches_of


def profiles() -> list[pathlib.Path]:
    with (SHARED / "corpus/expected.tsv").open() as file:
        return sorted({SHARED / "corpus" / row["file"] for row in csv.DictReader(file, delimiter="\t")})


@unittest.skipUnless(shutil.which("gnuplot"), "gnuplot is not installed")
class Figures(unittest.TestCase):
    def setUp(self) -> None:
        self.script = scratch(self) / "figure.gp"

    def labels(self) -> list[str]:
        done = subprocess.run(["gnuplot", "-d", self.script], capture_output=True, text=True, check=True)
        self.assertEqual(done.stderr, "")
        found = ElementTree.parse(self.script.with_suffix(".svg")).iter("{http://www.w3.org/2000/svg}text")
        return ["".join(element.itertext()).strip() for element in found]

    def assert_says(self, kind: str, inputs: list[pathlib.Path], *phrases: str) -> None:
        umscope("plot", kind, *inputs, "-o", self.script)
        said = "\n".join(self.labels())
        for phrase in phrases:
            self.assertIn(phrase, said)

    def test_every_profile_is_drawn_or_refused(self) -> None:
        drawn = 0
        for path in profiles():
            for kind in ("timeline", "pages", "breakdown"):
                with self.subTest(kind=kind, file=path.name):
                    done = umscope("plot", kind, path, "-o", self.script, status=(0, 2))
                    self.assertTrue(done.stderr)
                    if done.returncode == 0:
                        self.assertNotRegex("\n".join(self.labels()), r"\b(nan|inf)\b|\(null\)")
                        drawn += 1
        self.assertGreater(drawn, 80)

    def test_every_profile_is_fit_to_print_in_a_column(self) -> None:
        pdf = self.script.with_suffix(".pdf")
        drawn = 0
        for path in [*profiles(), *sorted((SHARED / "cases/real").iterdir())]:
            for kind in ("timeline", "pages"):
                with self.subTest(kind=kind, file=path.name):
                    done = umscope(
                        "plot", kind, path, "-o", pdf, "--theme=grey", "--width=3.3in", status=(0, 2)
                    )
                    self.assertNotRegex(done.stderr, "cannot fit|gnuplot")
                    if done.returncode == 0:
                        self.assertEqual(faults_of(pdf), [])
                        self.assertLess(inches_of(pdf)[1], 5)
                        drawn += 1
        self.assertGreater(drawn, 60)

    def test_timelines(self) -> None:
        gemm = [corpus("Jackohass/gemm_pageable.nvvp"), corpus("Jackohass/gemm_managed.nvvp")]
        self.assert_says(
            "timeline",
            gemm,
            "gemm on T4: managed moves the upload into the kernel (kernel time 15.0 ms → 22.1 ms)",
            "18.3 s\ncut",
            "662 faults in 71 groups, 7.92 ms",
            "18.0 MiB in 259 pieces, 2.18 ms",
            "78 faults, of which 54 moved nothing",
            "before their migrations",
        )
        self.assert_says("timeline", [corpus("nanzifan/bfs-gpu-trace-thrash.txt")], "not recorded\nKernel")
        self.assert_says("timeline", [corpus("3DevApps/out.prof")], "no timed kernels", "no times recorded")

    def test_page_maps(self) -> None:
        self.assert_says(
            "pages",
            [corpus("AndrewXu22/hotspot8192-managed-trace.log")],
            "no page crosses twice",
            "(46.5 s)",
            "(162 ms)",
            "CPU faults pull pages back (39.4 s)",
        )
        self.assert_says(
            "pages", [corpus("nanzifan/bfs-gpu-trace-thrash.txt")], "444 KiB (32%)", "6 crossings"
        )
        self.assert_says("pages", [designed("eviction.nvvp")], "224 MiB evicted, 192 MiB fetched again")
        self.assert_says("pages", [designed("eviction.trace.csv")], "repeat or eviction")

    def test_pairs(self) -> None:
        gemm = [corpus("Jackohass/gemm_pageable.nvvp"), corpus("Jackohass/gemm_managed.nvvp")]
        self.assert_says("slowdown", gemm, "the direction is unclear")
        self.assert_says("breakdown", gemm, "same bytes, in 307 pieces instead of 3")
        conv = [corpus(f"Elio-yang/3DCONV-nor-{side}_cuda_gpu_trace.csv") for side in ("nor", "uvm")]
        self.assert_says("slowdown", conv, "8.40×", "results not read", "GPU faults were not recorded")
        self.assert_says("breakdown", conv, "results not read")
        hotspot = [corpus(f"AndrewXu22/hotspot8192-{side}-summary.log") for side in ("explicit", "managed")]
        self.assert_says("slowdown", hotspot, "takes an estimated", "Whiskers: the bounds of the estimate")
        self.assert_says("breakdown", hotspot, "not recorded", "512 MiB")

    def test_a_caption_names_the_bars_of_each_remark(self) -> None:
        study = [SHARED / "studies/confidential", "--pattern={app}-{cc}-{memory}", "--baseline=memory=nor"]
        umscope("plot", "slowdown", *study, "--theme=paper", "-o", self.script)
        caption = self.script.with_suffix(".caption.txt").read_text()
        self.assertIn("Results not read (3DCONV; FDTD-2D; kmeans; pathfinder, cc=cc: uvm).", caption)
        # It is the third remark on one of these pairs.
        self.assertIn("Copies not recorded (streamcluster).", caption)
        self.assertNotIn("rotate by", self.script.read_text())


if __name__ == "__main__":
    unittest.main()
