"""The public studies as their authors left them, and summaries against the traces of the same programs."""

import csv
import statistics
import unittest

from harness import ROOT, SHARED, corpus, scratch, umscope, umscope_json

PATTERNS = {
    "advice": "{hint}/unified-memory-profiling",
    "confidential": "{app}-{cc}-{memory}",
    "oversubscription": "{app}_{percent}",
    "scaling": "nvprof_{gpus}gpu_size{size}x*_{scaling}_{method}_*",
    "sizes": "output_{hints}_{size}",
}


def compare(study, baseline, *options):
    return umscope_json(
        "compare", SHARED / "studies" / study, "--pattern", PATTERNS[study], "--baseline", baseline, *options
    )


def pair_with(result, **factors):
    (pair,) = [each for each in result["pairs"] if factors.items() <= each["factors"].items()]
    return pair


class Headlines(unittest.TestCase):
    def test_no_hint_wins_and_two_are_ruinous(self):
        result = compare("advice", "hint=cfd")
        self.assertEqual(
            [each["place"] for each in result["rankings"][0]["variants"] if each["pair"] is None], [1]
        )
        self.assertNotIn("faster", [pair["reading"] for pair in result["pairs"]])
        result = compare("advice", "hint=cfd", "--metric", "kernel_ns")
        for hint, ratio, mechanism in (
            ("SetAccessedBy", 7.9, "remote_access"),
            ("SetReadmostly", 398, "gpu_faults"),
        ):
            pair = pair_with(result, hint=f"cfd-{hint}")
            self.assertAlmostEqual(pair["slowdown"], ratio, delta=ratio / 100)
            self.assertEqual(pair["mechanism"], mechanism)

    def test_four_gpus_take_a_quarter_of_the_time(self):
        pair = pair_with(
            compare("scaling", "gpus=1"), gpus="4", size="4096", scaling="strong", method="streamed"
        )
        low, high = pair["slowdown_range"]
        self.assertTrue(0.24 < low <= 0.263 <= high < 0.28, (low, high))
        self.assertEqual((pair["warning_ids"], pair["mechanism"]), (["estimate"], "gpu_count"))

    def test_weak_scaling_stays_out_of_the_mean_of_strong(self):
        result = compare("scaling", "gpus=1")
        for pair in result["pairs"]:
            self.assertEqual("work_grows" in pair["warning_ids"], pair["factors"]["scaling"] == "weak")
        self.assertAlmostEqual(result["geometric_means"][1]["slowdown"], 0.26, delta=0.01)

    def test_confidential_copies_count_as_what_they_were(self):
        pair = pair_with(
            compare("confidential", "cc=nor", "--metric", "copy_htod_bytes", "--where", "app=3DCONV"),
            memory="nor",
        )
        self.assertAlmostEqual(pair["slowdown"], 1, places=3)

    def test_oversubscription_costs_what_kernel_time_shows(self):
        pair = pair_with(compare("oversubscription", "percent=100"), app="nw", percent="150")
        self.assertAlmostEqual(pair["slowdown"], 9.8, delta=0.2)
        self.assertEqual(pair["mechanism"], "eviction")

    def test_results_that_are_not_read_stay_out_of_the_means(self):
        (mean,) = compare("confidential", "memory=nor")["geometric_means"]
        self.assertEqual((mean["pairs"], mean["doubtful_pairs"]), (7, 7))

    def test_compare_the_report_and_the_figure_give_one_mean(self):
        study = [
            SHARED / "studies/confidential",
            "--pattern",
            PATTERNS["confidential"],
            "--baseline=memory=nor",
        ]
        folder = scratch(self)
        umscope("plot", "ratios", *study, "-o", folder / "f.gp")
        umscope("report", *study, "-o", folder / "report")
        page = (folder / "report/index.html").read_text()
        for text in (umscope("compare", *study).stdout, (folder / "f.gp").read_text(), page):
            self.assertIn("2.34×", text)
            self.assertIn("over the 3 of 7", text)
        means = umscope_json("compare", *study)["factor_means"]
        (mean,) = [each for each in means if (each["factor"], each["value"]) == ("cc", "nor")]
        # streamcluster's managed run is mostly 1.59 s of cudaMemset calls, which its kernel table leaves out.
        self.assertAlmostEqual(mean["slowdown"], (3.10 * 1.26 * 3.28) ** (1 / 3), delta=0.01)
        drawn = [line.split() for line in (folder / "f.dat").read_text().splitlines() if "Geomean" in line]
        whiskers = [[round(float(end), 3) for end in row[4:6]] for row in drawn if row[6] == "ink"]
        self.assertIn([round(end, 3) for end in mean["slowdown_range"]], whiskers)
        self.assertEqual(mean["programs"], ["hotspot3D", "particlefilter", "streamcluster"])

    def test_arrays_that_were_only_inferred_differently_are_no_change(self):
        logs = [SHARED / f"hints/grcuda-1gpu-4M/{name}-trace.log.gz" for name in ("prefetch", "plain")]
        for sides in (logs, logs[::-1]):
            (pair,) = umscope_json("check", *sides)["pairs"]
            self.assertEqual(pair["changes"]["by_array"], [])

    def test_latex_has_the_terminals_tables_with_captions_that_say_what_they_hold(self):
        study = [SHARED / "studies/sizes", "--pattern", PATTERNS["sizes"], "--baseline", "hints=00"]
        latex = umscope("compare", *study, "--latex").stdout
        self.assertNotIn("in order of time", latex)
        self.assertIn("Geometric means of time as a ratio to hints=00", latex)
        self.assertIn("least and most time for each program, as a ratio to hints=00", latex)
        self.assertIn("in order of time", umscope("compare", *study, "--latex", "--where", "size=64").stdout)

    def test_a_saved_baseline_gives_the_measures_and_bounds_of_its_profiles(self):
        for study, pattern in PATTERNS.items():
            saved = scratch(self) / "saved.json"
            folder = SHARED / "studies" / study
            umscope("check", "--save", saved, folder, "--pattern", pattern, status=(0, 3))
            rows = [
                {
                    tuple(run["factors"].items()): run["measures"]
                    for run in umscope_json("table", *source)["runs"]
                }
                for source in ((folder, "--pattern", pattern), (saved,))
            ]
            self.assertEqual(*rows, study)
            for pair in umscope_json("check", saved, folder, "--pattern", pattern, status=(0, 3))["pairs"]:
                sides = [pair["comparison"][side].get("bounds_ns") for side in ("baseline", "candidate")]
                self.assertEqual(*sides, pair["name"])


class Twins(unittest.TestCase):
    def test_estimates_are_near_the_traces_and_their_bounds_hold(self):
        errors, widths = [], []
        with (SHARED / "twins/expected.tsv").open() as rows:
            for row in csv.DictReader(rows, delimiter="\t"):
                path, truth = SHARED / "twins" / row["file"], int(row["trace_ns"])
                (pair,) = umscope_json("compare", path, path)["pairs"]
                low, high = pair["baseline"]["bounds_ns"]
                self.assertTrue(low / 1.05 <= truth <= high * 1.05, row["file"])
                errors.append(max(pair["baseline_ns"] / truth, truth / pair["baseline_ns"]))
                widths.append(high / low)
        self.assertGreaterEqual(statistics.mean(error <= 1.15 for error in errors), 0.8)
        self.assertLessEqual(statistics.median(widths), 1.6)


class Readme(unittest.TestCase):
    def test_its_plan_is_what_explain_prints(self):
        shown = (ROOT / "README.md").read_text().split("```text\n")[1].split("```")[0]
        self.assertIn(shown, umscope("explain", corpus("Jackohass/gemm_managed.nvvp")).stdout)
