"""Figures for a paper, measured in the PDF that gnuplot draws."""

import re
import shutil
import subprocess
import unittest

from harness import ROOT, scratch, umscope
from printed import colours_of, faults_of, inches_of, smallest_text, words_of
from profiles import write_trace

PAIR = ROOT / "samples/diffusion3d"
APPS = (
    "backprop bfs cfd gaussian heartwall hotspot3D kmeans lavaMD nw particlefilter pathfinder streamcluster"
)
VARIANTS = ("explicit", "managed", "prefetch", "readmostly")


@unittest.skipUnless(shutil.which("gnuplot") and shutil.which("pdftotext"), "needs gnuplot and poppler")
class Print(unittest.TestCase):
    def setUp(self):
        self.folder = scratch(self)
        self.pdf = self.folder / "figure.pdf"

    def suite(self, apps=12, variants=3, repeats=1):
        for app, name in enumerate((APPS.split() * 9)[:apps]):
            for variant in range(variants):
                for repeat in range(1, repeats + 1):
                    write_trace(
                        self.folder / f"suite/{name}{app // 12 or ''}-{VARIANTS[variant]}-{repeat}.csv",
                        managed=variant > 0,
                        kernel_ns=10**5 * (1 + app) ** 3 * (1 + variant * app) + 10**5 * repeat,
                        blocks=1 + app,
                        steps=2,
                    )
        return self.folder / "suite"

    def every_figure(self):
        suite = self.suite(apps=4, repeats=5)
        sweep = ("sweep", suite, "--pattern", "{app}-{memory}-{gpus}")
        return [
            sweep,
            (*sweep, "--baseline", "memory=explicit"),
            (*sweep, "--metric", "kernel_ns", "--panels", "memory"),
            ("slowdown", suite, "--metric", "um_htod_bytes"),
            ("timeline", PAIR),
            ("pages", PAIR),
            ("ranks", suite),
            *((kind, inputs) for kind in ("slowdown", "ratios", "breakdown") for inputs in (PAIR, suite)),
        ]

    def draw(self, *arguments, width="3.3in", theme="paper", status=(0,)):
        return umscope("plot", *arguments, "--width", width, "--theme", theme, "-o", self.pdf, status=status)

    def said(self):
        return " ".join(text for text, _ in words_of(self.pdf))

    def redraw_with(self, **variables):
        script = self.pdf.with_suffix(".gp")
        text = script.read_text()
        for name, value in variables.items():
            text, count = re.subn(rf"(?m)^{name} += [^;#\n]*", f"{name} = {value} ", text)
            self.assertEqual(count, 1, name)
        script.write_text(text)
        return subprocess.run(["gnuplot", "-d", script], capture_output=True, text=True, check=True).stderr

    def test_every_figure_is_fit_to_print_in_a_column_and_across_the_page(self):
        for figure in self.every_figure():
            for inches, theme in ((3.3, "paper"), (3.3, "grey"), (7, "paper"), (7, "screen")):
                with self.subTest(figure=figure, inches=inches, theme=theme):
                    self.draw(*figure, "--font-size", "8", width=f"{inches}in", theme=theme)
                    self.assertEqual(faults_of(self.pdf), [])
                    width, height = inches_of(self.pdf)
                    self.assertAlmostEqual(width, inches, delta=0.015)
                    self.assertLess(height, 5 if inches < 7 else 8)
                    self.assertRegex(self.said(), r"\((ms|µs|s|MiB|log|%)|Time relative to")
                    self.assertIn("SYNTHETIC", self.said())
                    self.assertEqual(all(r == g == b for r, g, b in colours_of(self.pdf)), theme == "grey")

    def test_a_modest_change_of_size_in_the_script_keeps_it_fit(self):
        for figure in self.every_figure():
            self.draw(*figure)
            height = inches_of(self.pdf)[1]
            for across, down in ((0.88, 1), (1, 0.88), (1.3, 1.1)):
                with self.subTest(figure=figure, across=across, down=down):
                    self.redraw_with(width=3.3 * across, height=height * down)
                    self.assertAlmostEqual(inches_of(self.pdf)[0], 3.3 * across, delta=0.015)
                    self.assertEqual(faults_of(self.pdf), [])

    def test_the_script_sets_font_and_colours_and_the_measurements_notice(self):
        self.draw("timeline", PAIR)
        self.assertAlmostEqual(smallest_text(self.pdf), 7.2, delta=0.2)
        self.redraw_with(kernel="0xFF0000", font_size=5)
        self.assertIn((100, 0, 0), colours_of(self.pdf))
        self.assertRegex(str(faults_of(self.pdf)), r"small: 4\.[37] pt")
        self.assertIn("Labels may touch", self.redraw_with(font_size=14))
        self.assertRegex(str(faults_of(self.pdf)), "cut off: .*overlap: ")

    def test_twelve_programs_with_three_variants_fit_across_the_page(self):
        for variants in (3, 4):  # with and without the baseline among the three
            suite = self.suite(variants=variants)
            for kind in ("slowdown", "ratios", "breakdown"):
                with self.subTest(kind=kind, variants=variants):
                    done = self.draw(kind, suite, width="7in", theme="grey")
                    self.assertEqual(faults_of(self.pdf), [])
                    self.assertLess(inches_of(self.pdf)[1], 5)
                    self.assertLessEqual({*APPS.split(), *VARIANTS[1:variants]}, set(self.said().split()))
                    self.assertNotIn("shortened", done.stderr)

    def test_what_cannot_fit_is_refused_with_what_to_leave_out(self):
        suite = self.suite(apps=24)
        refusal = self.draw("slowdown", suite, status=(2,)).stderr
        self.assertRegex(refusal, "cannot fit in 3.3 × 4.9 in: .*leave out .* --where")
        self.assertFalse(self.pdf.exists())
        self.draw("slowdown", suite, *re.search(r"give (--height \S+in)", refusal)[1].split())
        self.assertEqual(faults_of(self.pdf), [])

    def test_sizes_take_any_unit(self):
        for width, height in (("4in", "3in"), ("10.16cm", "76.2mm"), ("288pt", "216 pt")):
            self.draw("timeline", PAIR, "--height", height, "--font-size", "10pt", width=width)
            self.assertEqual(inches_of(self.pdf), (4, 3))
            self.assertEqual((smallest_text(self.pdf), faults_of(self.pdf)), (9, []))
        self.assertIn("with its unit", self.draw("timeline", PAIR, width="3.3", status=(2,)).stderr)

    def test_the_title_and_caveats_go_to_the_caption(self):
        self.draw("slowdown", PAIR)
        caption = self.pdf.with_suffix(".caption.txt").read_text()
        for phrase in ("takes 1.068× the time of explicit", "One run each", "not measured"):
            self.assertIn(phrase, caption)
            self.assertNotIn(phrase, self.said())
        self.assertNotIn("umscope", caption)

    def test_whiskers_are_for_uncertainty_unless_the_gap_cap_is_asked_for(self):
        def whiskers(*arguments):
            self.draw("ratios", *arguments)
            caption = self.pdf.with_suffix(".caption.txt").read_text()
            return "# whiskers" in self.pdf.with_suffix(".dat").read_text(), re.findall(
                "Whiskers.*?[:]...", caption
            )

        self.assertEqual(whiskers(PAIR), (False, []))
        self.assertEqual(whiskers(PAIR, "--gap-whiskers"), (True, ["Whiskers on single traces: ga"]))
        self.assertEqual(whiskers(self.suite(apps=2, repeats=5)), (True, ["Whiskers: 95"]))

    def test_a_report_draws_its_figures_in_the_same_style(self):
        umscope("report", PAIR, "-o", self.folder, "--format", "pdf", "--theme", "grey", "--width", "3.3in")
        page = (self.folder / "index.html").read_text()
        for kind in ("timeline", "pages", "slowdown", "breakdown"):
            pdf = self.folder / f"{kind}.pdf"
            self.assertEqual((faults_of(pdf), round(inches_of(pdf)[0], 1)), ([], 3.3))
            title = pdf.with_suffix(".caption.txt").read_text().splitlines()[0]
            self.assertIn(f"<figcaption><p>{title}", page)
