"""The report as files on disk. tests/browser/ covers it as a page."""

import os
import re
import shutil
import signal
import subprocess
import unittest

from harness import PATIENCE_SECONDS, ROOT, SANITIZED, UMSCOPE, scratch, umscope, umscope_json, umscope_until
from tiny_trace import tiny_trace


class Report(unittest.TestCase):
    def setUp(self):
        self.folder = scratch(self)
        self.out = self.folder / "out"
        self.pair = [
            tiny_trace(self.folder / f"runs/a-{variant}.csv", managed=variant == "managed")
            for variant in ("explicit", "managed")
        ]

    def page(self):
        return (self.out / "index.html").read_text()

    def with_gnuplot(self, script):
        """An environment whose gnuplot is this shell script, or is missing."""
        (self.folder / "bin").mkdir(exist_ok=True)
        if script:
            (self.folder / "bin/gnuplot").write_text(f"#!/bin/sh\n{script}\n")
            (self.folder / "bin/gnuplot").chmod(0o755)
        return {**os.environ, "PATH": str(self.folder / "bin")}

    def test_the_conclusion_comes_first_then_figures_tables_and_notes(self):
        umscope("report", *self.pair, "-o", self.out, "--array-size", "16KB", "--format", "pdf")
        marks = [
            "Synthetic data",
            "× the time of",
            "Top finding",
            "cudaMemPrefetchAsync(A, 16384, ",
            ">Findings<",
            "4 × 4 KiB = 16 KiB = 1 × 16 KiB array",
            'id="figures"',
            'id="tables"',
            'id="notes"',
        ]
        positions = [self.page().index(mark) for mark in marks]
        self.assertEqual(positions, sorted(positions))
        for stem in ("slowdown", "breakdown", "timeline", "pages"):
            self.assertEqual(
                sorted(path.suffix for path in self.out.glob(f"{stem}.*")), [".dat", ".gp", ".pdf", ".svg"]
            )

    def test_one_run_has_no_slowdown(self):
        umscope("report", self.pair[1], "-o", self.out)
        self.assertIn("Do the faults add up?", self.page())
        self.assertFalse((self.out / "slowdown.svg").exists())

    def test_a_spare_run_in_a_paired_file_is_named_and_gets_no_chapter(self):
        spare = tiny_trace(self.folder / "spare.csv", managed=False, name="step --larger")
        self.pair[0].write_text(spare.read_text() + self.pair[0].read_text())
        umscope("report", *self.pair, "-o", self.out)
        self.assertNotIn("<details", self.page())
        self.assertRegex(self.page(), r"Not compared</h2>\s*<ul>\s*<li>a-explicit#1")

    def test_chapters_beyond_the_first_page_go_on_further_pages(self):
        for index in range(50):
            for variant in ("explicit", "managed"):
                tiny_trace(self.folder / f"many/p{index}-{variant}.csv", managed=variant == "managed")
        no_gnuplot = self.with_gnuplot(None)
        umscope("report", self.folder / "many", "-o", self.out, env=no_gnuplot)
        pages = [(self.out / name).read_text() for name in ("index.html", "page-2.html", "page-3.html")]
        chapters = [re.findall(r"<summary>(p\d+)<", page) for page in pages]
        self.assertEqual([len(names) for names in chapters], [24, 24, 2])
        self.assertEqual(len(set().union(*chapters)), 50)
        self.assertIn('href="page-3.html#chapter-50"', pages[0])
        again = umscope("report", *self.pair, "-o", self.out, env=no_gnuplot)
        self.assertIn("not of this report: page-2.html, page-3.html", again.stderr)

    def test_no_file_that_fits_the_memory_limit_alone_is_dropped(self):
        runs = [
            tiny_trace(self.folder / f"large/p{index}-{variant}.csv", managed=True, pages=5000)
            for index in range(3)
            for variant in ("explicit", "managed")
        ]
        limit = next(
            f"{kib}KB"
            for kib in range(500, 5000, 250)
            if not umscope("explain", runs[0], "--max-memory", f"{kib}KB", status=(0, 2)).returncode
        )
        no_gnuplot = self.with_gnuplot(None)
        for operands, count in (([self.folder / "large"], 6), (runs[:2], 2)):
            umscope("report", *operands, "-o", self.out, "--max-memory", limit, env=no_gnuplot)
            self.assertEqual(self.page().count(">Traffic in "), count)
            self.assertEqual(self.page().count('<figure id="timeline'), count)
            self.assertNotIn("could not be read", self.page())

    @unittest.skipIf(SANITIZED or not os.path.exists("/usr/bin/time"), "needs GNU time, and no sanitizer")
    def test_a_folder_takes_about_the_memory_of_one_pair(self):
        trace = tiny_trace(self.folder / "large.csv", managed=True, pages=50000)
        (self.folder / "large").mkdir()
        runs = [
            self.folder / f"large/p{index}-{side}.csv"
            for index in range(5)
            for side in ("explicit", "managed")
        ]
        for run in runs:
            shutil.copy(trace, run)

        def peak(*operands):
            command = [
                "/usr/bin/time",
                "-f",
                "%M",
                UMSCOPE,
                "report",
                *operands,
                "-o",
                self.out,
                "--threads",
                "1",
            ]
            done = subprocess.run(
                command, env=self.with_gnuplot(None), capture_output=True, text=True, check=True
            )
            return int(done.stderr.split()[-1])

        self.assertLess(peak(self.folder / "large"), 1.5 * peak(*runs[:2]))

    def test_a_run_read_again_gives_the_page_that_it_gives_when_read_once(self):
        for options in ([], ["--gap", "0us", "--to", "2025us", "--page-size", "8KB"]):
            umscope("report", *self.pair, "-o", self.out, *options)
            once = self.page()
            umscope("report", *self.pair, "-o", self.out, *options, "--max-memory", "1GB")
            self.assertEqual(self.page(), once)
        piped = umscope("report", "-", "-o", self.out, "--max-memory", "1GB", input=self.pair[1].read_text())
        self.assertIn("1 kernel launch", piped.stdout)

    def test_the_gap_cap_and_names_reach_every_part(self):
        sample = ROOT / "samples/diffusion3d"
        (address,) = {
            run["ranges"][0]["address"] for run in umscope_json("explain", sample)["runs"] if run["ranges"]
        }
        umscope("report", sample, "-o", self.out, "--gap", "0us", "--name", f"{address}+64MiB=heat")
        self.assertIn("1.54 s", self.page())
        self.assertNotIn("1.65 s", self.page())
        for mark in ("<td>heat</td>", '"name":"heat"'):
            self.assertIn(mark, self.page())

    def test_ranks_get_a_figure_and_the_outlier_a_chapter(self):
        for rank in range(50):
            tiny_trace(
                self.folder / f"job/a.rank{rank}.csv",
                managed=True,
                kernel_ns=9_000_000 if rank == 17 else 1_000_000 + rank,
            )
        (self.folder / "job/a.rank50.csv").write_text("damaged\n")
        umscope("report", self.folder / "job", "-o", self.out)
        self.assertIn("a.rank17 (stands out)", self.page())
        self.assertIn("a.rank50.csv", self.page())
        self.assertTrue((self.out / "ranks.svg").exists() and (self.out / "timeline-2.svg").exists())

    def test_without_gnuplot_the_scripts_are_still_written(self):
        done = umscope("report", *self.pair, "-o", self.out, env=self.with_gnuplot(None))
        self.assertIn("gnuplot is not installed", done.stderr)
        self.assertIn("gnuplot timeline.gp", self.page())
        subprocess.run(["gnuplot", "timeline.gp"], cwd=self.out, check=True)
        self.assertIn("</svg>", (self.out / "timeline.svg").read_text())

    def test_a_failing_gnuplot_is_an_error(self):
        done = umscope(
            "report", *self.pair, "-o", self.out, env=self.with_gnuplot("echo no fonts; exit 1"), status=(2,)
        )
        self.assertIn("no fonts", done.stderr)

    def test_an_input_is_never_replaced(self):
        trace = tiny_trace(self.out / "timeline.dat", managed=True)
        before = trace.read_text()
        self.assertIn("an input", umscope("report", trace, "-o", self.out, status=(2,)).stderr)
        self.assertEqual((list(self.out.iterdir()), trace.read_text()), ([trace], before))

    def interrupt_drawing(self, out):
        started = scratch(self) / "started"
        environment = self.with_gnuplot(f": >{started}; exec /bin/sleep 600")
        with umscope_until(started.exists, "report", *self.pair, "-o", out, env=environment) as child:
            os.killpg(child.pid, signal.SIGTERM)
            self.assertEqual(child.wait(PATIENCE_SECONDS), -signal.SIGTERM)

    def test_an_interrupt_removes_the_folders_made_for_the_report_and_no_others(self):
        self.out.mkdir()
        for new in ("new/", "new/newer"):
            self.interrupt_drawing(f"{self.out}/{new}")
            self.assertEqual(list(self.out.iterdir()), [])

    def test_earlier_figures_are_kept_and_named(self):
        self.assertNotIn("earlier", umscope("report", *self.pair, "-o", self.out, "--format", "png").stderr)
        (self.out / "photo.png").write_text("")
        self.assertNotIn("earlier", umscope("report", *self.pair, "-o", self.out, "--format", "png").stderr)
        self.assertRegex(
            umscope("report", *self.pair, "-o", self.out).stderr, "earlier figures.*breakdown.png"
        )
        self.assertTrue((self.out / "breakdown.png").exists())

    def test_an_interrupt_leaves_the_earlier_report_and_nothing_else(self):
        umscope("report", self.pair[1], "-o", self.out)
        before = {path.name: path.read_bytes() for path in self.out.iterdir()}
        self.interrupt_drawing(self.out)
        self.assertEqual({path.name: path.read_bytes() for path in self.out.iterdir()}, before)
