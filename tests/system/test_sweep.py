"""`umscope plot sweep`, and the report of a study that can be swept, on synthetic traces of known times."""

import re
import unittest

from harness import ROOT, scratch, umscope
from printed import faults_of
from profiles import write_trace
from test_plot import ODD_NAMES, table

MS = 10**6


class Sweep(unittest.TestCase):
    def setUp(self):
        self.folder = scratch(self)
        self.runs = self.folder / "runs"

    def study(self, times):
        """Each run is one kernel of so many milliseconds."""
        for name, ms in times.items():
            write_trace(self.runs / f"{name}.csv", managed=False, blocks=0, kernel_ns=round(ms * MS))

    def plot(self, pattern, *options, status=(0,)):
        script = self.folder / "f.gp"
        return umscope(
            "plot", "sweep", self.runs, "--pattern", pattern, *options, "-o", script, status=status
        )

    def points(self, colour, shape="markers"):
        rows = table(self.folder / "f.dat", shape)
        return [(float(row[1]), round(float(row[3]), 2)) for row in rows if row and row[4] == colour]

    def labels(self):
        return re.findall(r"^set label '(.*)' at", (self.folder / "f.gp").read_text(), re.MULTILINE)

    def crossing(self):
        self.study({f"copy_{size}": 100 + size for size in (10, 100, 1000, 10000)})
        self.study({f"page_{size}": 2 * size for size in (10, 1000, 10000)})

    def test_values_are_drawn_on_the_axes_that_they_need_and_the_crossing_is_named(self):
        self.crossing()
        done = self.plot("{way}_{size}")
        self.assertEqual(self.points("line_1"), [(10, 110), (100, 200), (1000, 1100), (10000, 10100)])
        self.assertEqual(self.points("line_2"), [(10, 20), (1000, 2000), (10000, 20000)])
        self.assertLessEqual({"size (log)", "Time (s, log)", "copy", "page"}, set(self.labels()))
        self.assertIn("page is faster than copy at size=10, and slower at 1000", done.stdout)
        self.plot("{way}_{size}", "--log", "none", "--x-title", "Size (MiB)", "--label", "size:10=tiny")
        self.assertLessEqual({"Size (MiB)", "Time (s)", "tiny"}, set(self.labels()))

    def test_every_panel_of_the_sample_has_all_its_ticks_and_the_method_is_true(self):
        umscope(
            "plot",
            "sweep",
            ROOT / "samples/h200",
            "--theme=paper",
            "--width=3.3in",
            "-o",
            self.folder / "f.gp",
        )
        self.assertEqual(
            [label for label in self.labels() if label.endswith("i")], ["8Ki", "64Ki", "512Ki", "4Mi"] * 3
        )
        self.assertIn("Wall time of a named range", (self.folder / "f.caption.txt").read_text())

    def test_a_failed_run_leaves_a_gap(self):
        self.crossing()
        (self.runs / "page_100.csv").write_text("==1== Error: Application received signal 11\n")
        done = self.plot("{way}_{size}", "--baseline", "way=copy")
        self.assertEqual(self.points("line_1"), [(10, 0.18), (1000, 1.82), (10000, 1.98)])
        rows = [row[1] if row else "gap" for row in table(self.folder / "f.dat", "lines")]
        self.assertEqual(rows[rows.index("10") :], ["10", "gap", "1000", "10000"])
        self.assertEqual([x for x, _ in self.points("thrash")], [100])
        self.assertIn("size=100 (failed)", done.stdout)

    def fail_run(self, name):
        (self.runs / f"{name}.csv").write_text("==1== Error: Application received signal 11\n")

    def draw(self, kind, pattern, *options):
        """Returns the picture, the caption and what was said."""
        svg = self.folder / "f.svg"
        done = umscope("plot", kind, self.runs, "--pattern", pattern, "--theme=paper", *options, "-o", svg)
        return svg.read_text(), (self.folder / "f.caption.txt").read_text(), done.stderr

    def test_lines_are_drawn_after_one_that_starts_with_a_gap(self):
        self.study({f"{app}_{size}": ms * size for app, ms in zip("abc", (1, 2, 3)) for size in (1, 2, 3)})
        self.fail_run("a_1")
        self.fail_run("b_1")
        svg = self.draw("sweep", "{app}_{size}")[0]
        for colour, steps in (("51, +34, +136", 1), ("68, +170, +153", 1), ("204, +102, +119", 2)):
            paths = re.findall(rf"<path stroke='rgb\( *{colour}\)' +d='([^']*)'", svg)
            self.assertEqual("".join(paths).count("L"), 1 + steps, "the key's stroke, and the line's")

    def test_all_speed_ups_have_one_base(self):
        self.study({"a_1": 800, "a_2": 400, "a_4": 250, "b_2": 400, "b_4": 200})
        caption = self.draw("sweep", "{app}_{gpus}")[1]
        self.assertEqual((self.points("line_1")[2], self.points("line_2")), ((4, 3.2), []))
        self.assertIn("b at gpus=4 (no value at gpus=1", caption)

    def test_work_that_grows_gets_no_efficiency(self):
        self.study({"fixed_1": 800, "fixed_4": 250, "grows_1": 200, "grows_4": 800})
        title, rest = self.draw("sweep", "{work}_{gpus}")[1].splitlines()
        self.assertEqual(self.points("line_1"), [(1, 1), (4, 3.2), (1, 100), (4, 80)])
        self.assertEqual(self.points("line_2"), [(1, 1), (4, 0.25)])
        self.assertIn("is 3.20× (fixed); that leaves out 1 line whose work seems to grow too.", title)
        self.assertRegex(rest, "^Probably weak scaling[^.]*: grows")

    def test_what_cannot_be_drawn_as_asked_is_said(self):
        self.study({"a_0": 1, "a_1": 2})
        said = self.draw("sweep", "{app}_{size}", "--log", "xy", "--x-title", "行列")[2]
        self.assertRegex(said, "(?s)x axis is linear in spite of --log.*letters that Arial lacks")
        self.assertNotIn("note:", self.draw("sweep", "{app}_{size}", "--x-title", "Größe, µ ≤ λ")[2])
        for size in (0, 1):
            write_trace(self.runs / f"b_{size}.csv", managed=True)
        done = self.plot("{app}_{size}", "--baseline", "app=a", "--metric", "um_htod_bytes", status=(2,))
        self.assertIn("is 0 in the baseline a", done.stderr)

    def test_means_of_bars_share_their_programs_and_failures_are_marked(self):
        times = {"a": (10, 0, 900), "b": (10, 20, 40), "c": (10, 80, 160)}
        self.study({f"{app}_{n}_x": ms for app in times for n, ms in enumerate(times[app], 1) if ms})
        self.fail_run("a_2_x")
        caption = self.draw("ratios", "{app}_{n}_{gpu}", "--baseline", "n=1")[1]
        means = re.findall(r"(\S+) +(series_\d) +# 'Geomean", (self.folder / "f.dat").read_text())
        self.assertEqual(self.labels()[1:3], ["n=2", "n=3"])
        self.assertEqual([colour for _, colour in means], ["series_1", "series_2"])
        self.assertEqual([label for label in self.labels() if ".0" in label][-2:], ["4.00×", "8.00×"])
        self.assertLessEqual({"1 failed", "of 2"}, set(self.labels()))
        for words in ("For gpu=x.", "2 of 3 programs", "Failed runs, left out: a n=2"):
            self.assertIn(words, caption)

    def test_repeats_give_medians_and_intervals(self):
        self.study({f"n{size}_{run}": size * (10 + run) for size in (1, 2) for run in range(1, 6)})
        self.plot("n{size}_{repeat}")
        self.assertEqual(self.points("line_1"), [(1, 13), (2, 26)])
        whiskers = [(float(row[4]), float(row[5])) for row in table(self.folder / "f.dat", "whiskers")]
        self.assertEqual(whiskers, [(11, 15), (22, 30)])

    def test_gpu_counts_give_speed_up_and_efficiency_beside_the_ideal(self):
        self.study({"g1": 1200, "g2": 750, "g4": 500})
        self.plot("g{gpus}")
        self.assertEqual(self.points("line_1"), [(1, 1), (2, 1.6), (4, 2.4), (1, 100), (2, 80), (4, 60)])
        self.assertEqual(
            self.points("ideal", "lines"), [(1, 1), (2, 2), (4, 4), (1, 100), (2, 100), (4, 100)]
        )
        self.plot("g{gpus}", "--y", "weak")
        self.assertEqual(self.points("line_1"), [(1, 100), (2, 160), (4, 240)])

    def test_factors_go_to_the_lines_and_panels_that_are_asked_for(self):
        self.study({f"{app}_{way}_{size}": size for app in "abc" for way in "xy" for size in (1, 2)})
        for option, panels in (("--panels", 3), ("--lines", 2)):
            self.plot("{app}_{way}_{size}", option, "app")
            self.assertEqual((self.folder / "f.gp").read_text().count("A panel"), panels)
            self.assertEqual(len(self.points("line_1")), 2 * panels)

    def test_of_many_lines_the_extremes_are_named_and_none_is_dropped(self):
        self.study({f"v{way}_{size}": way * size for way in range(10, 30) for size in (1, 2)})
        self.assertIn("--where", self.plot("{way}_{size}").stderr)
        self.assertLessEqual({"v10", "v29", "18 others"}, set(self.labels()))
        self.assertEqual(len(self.points("others", "lines")), 2 * 18)

    def test_the_best_and_worst_are_named_wherever_they_are(self):
        times = {f"v{way}_{size}": 10 * way for way in range(10, 30) for size in (1, 2, 3, 4, 5)}
        self.study(times | {"v15_1": 1, "v16_2": 900, "v17_3": 50, "v18_4": 60})
        self.plot("{way}_{size}")
        self.assertEqual(
            [label for label in self.labels() if re.fullmatch(r"v\d+", label)], ["v10", "v29", "v15", "v16"]
        )

    def test_only_whiskers_move_aside_and_none_beside_a_sloping_ideal(self):
        self.study(
            {f"{app}_{n}_{run}": 800 / n + 9 * run for app in "ab" for n in (1, 4) for run in range(5)}
        )
        caption = self.draw("sweep", "{app}_{gpus}_{repeat}")[1]
        scales = {
            shape: [row[0] for row in table(self.folder / "f.dat", shape) if row]
            for shape in ("lines", "markers", "whiskers")
        }
        speed_up, efficiency = dict.fromkeys(
            row[0] for row in table(self.folder / "f.dat", "lines") if "ideal" in row
        )
        self.assertEqual({*scales["lines"], *scales["markers"]}, {speed_up, efficiency})
        half = len(scales["whiskers"]) // 2
        self.assertEqual(set(scales["whiskers"][:half]), {speed_up})
        self.assertNotIn(efficiency, scales["whiskers"])
        self.assertIn("Whiskers that overlap are set slightly apart.", caption)

    def test_crowded_powers_of_two_are_shortened(self):
        self.study({f"a_{2**power}": power for power in range(6, 15)})
        self.plot("{app}_{size}", "--theme=paper", "--width=3.3in")
        self.assertLessEqual({"64", "512", "1Ki", "8Ki", "16Ki"}, set(self.labels()))
        self.plot("{app}_{size}", "--theme=paper")
        self.assertLessEqual({"64", "8192", "16384"}, set(self.labels()))

    def test_awkward_numbers_and_names_are_drawn(self):
        self.study({f"{way}_{size}": 5 for way in ("a", "b") for size in ("-2", "0", "0.5", "1e9")})
        pdf = self.folder / "f.pdf"
        for name, options in zip(
            ODD_NAMES,
            (
                [],
                ["--log", "xy"],
                ["--where", "size=0"],
                ["--metric", "kernel_count"],
                ["--y", "speedup", "--where", "size=0.5,1e9"],
                ["--baseline", "size=0"],
                ["--panels", "way", "--theme", "grey"],
            ),
        ):
            with self.subTest(options):
                named = ["--x", "size", "--x-title", name, "--label", f"way:a={name}"]
                umscope("plot", "sweep", self.runs, "--pattern", "{way}_{size}", *options, *named, "-o", pdf)
                self.assertEqual(faults_of(pdf), [])
                self.assertNotRegex(pdf.with_suffix(".dat").read_text(), r"\b(nan|inf)\b")
                self.assertNotRegex(" ".join(self.labels()), r"\b(nan|inf)\b")

    def test_refusals_say_what_to_give(self):
        self.crossing()
        self.study({"copy_0": 1})
        for options, words in (
            (["--x", "way"], "way has the value 'copy'"),
            (["--x", "bytes"], "can take way, size"),
            (["--x", "size", "--lines", "size"], "different factor"),
            (["--y", "ratio"], "--baseline FACTOR=VALUE"),
            (["--y", "speedup", "--metric", "kernel_count"], "kernel_count is no time"),
            (["--y", "speedup"], "leave out size=0"),
            (["--where", "size=10"], "two numbers or more"),
        ):
            self.assertIn(words, self.plot("{way}_{size}", *options, status=(2,)).stderr)

    def test_the_report_leads_with_means_extremes_and_the_sweep(self):
        self.study(
            {f"{way}_{size}": ms * size for way, ms in zip("abc", (100, 200, 800)) for size in (1, 2, 4)}
        )
        out = self.folder / "out"
        umscope("report", self.runs, "--pattern", "{way}_{size}", "--baseline", "way=a", "-o", out)
        page = (out / "index.html").read_text()
        lead = page[page.index('id="conclusion"') : page.index('id="findings"')]
        for words in ("2.00× for b", "8.00× for c", ">Best<", ">Worst<", 'id="sweep"', "size=4</td>"):
            self.assertIn(words, lead)
        self.assertEqual(re.findall(r"open>\s*<summary>(size=\d)", page), ["size=1", "size=2", "size=4"])
        self.assertEqual(set(re.findall(r'href="#chapter-(\d)', lead)), {"1", "2", "3"})
