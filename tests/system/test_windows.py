"""--from, --to and --range: in headlines, exports, saved baselines and the gate."""

import csv
import shutil
import unittest

from harness import FIXTURES, scratch, umscope, umscope_json
from tiny_trace import tiny_trace

PAGE = 4096


def findings(*arguments):
    return [finding["id"] for finding in umscope_json("explain", *arguments)["runs"][0]["findings"]]


class Windows(unittest.TestCase):
    def setUp(self):
        self.folder = scratch(self)
        self.profile = tiny_trace(self.folder / "run.csv", managed=True)

    def save(self, name, *options, profile=None):
        umscope("check", "--save", self.folder / name, profile or self.profile, *options)
        return self.folder / name

    def test_a_record_at_time_zero_is_inside(self):
        units = "ns,ns,B,,B,,,,\n"
        fault = "0,,,,PC 0x1,0x7f0000000000,[Unified Memory CPU page faults],f,\n"
        text = self.profile.read_text().replace(units, units + fault).replace("end: 14", "end: 15")
        self.profile.write_text(text)
        (run,) = umscope_json("summary", self.profile, "--to", "1500us")["runs"]
        self.assertEqual(run["totals"]["cpu_faults"], 1)

    def test_a_window_inside_a_kernel_says_that_it_ran(self):
        done = umscope("summary", self.profile, "--from", "1005us", "--to", "1500us")
        self.assertIn("1 kernel ran into this stretch", done.stdout)
        self.assertIn("No kernel began", umscope("summary", self.profile, "--from", "2005us").stdout)

    def test_an_export_gives_the_findings_of_its_window(self):
        copied_back = FIXTURES.parent.parent / "samples/diffusion3d/diffusion3d-managed.csv.gz"
        for profile, window in ((self.profile, "--from=2005us"), (copied_back, "--to=100s")):
            for source in (profile, self.folder / "1.csv"):
                export = self.folder / ("1.csv" if source == profile else "2.csv")
                options = [window] if source == profile else []
                umscope("export", source, *options, "--format", "nvprof-csv", "-o", export)
                self.assertEqual(findings(export), findings(profile, window))
                self.assertEqual("copy_back" in findings(export), profile == copied_back)

    def test_a_baseline_with_a_window_is_checked_under_the_same_options(self):
        more = tiny_trace(self.folder / "more.csv", managed=True, pages=8)
        for window in (["--to", "1500us"], ["--from", "500us"], ["--range", "work", "--to", "1500us"]):
            with self.subTest(window):
                saved = self.save("saved.json", *window)
                umscope("check", saved, self.profile, *window)
                umscope("check", saved, more, *window, status=(1,))
                self.assertIn(window[-2], umscope("check", saved, self.profile, status=(3,)).stdout)
                umscope("check", saved, self.profile, "--to", "1400us", status=(2,))
                umscope("check", saved, self.save("other.json", *window, profile=more), status=(1,))

    def test_baselines_of_different_stretches_never_pass(self):
        for one, other in (
            ("--to=3ms", "--to=1015us"),
            ("--from=0", "--from=1015us"),
            ("--to=3ms", "--from=0"),
        ):
            result = umscope_json("check", self.save("a.json", one), self.save("b.json", other), status=(3,))
            self.assertIn("different_windows", [doubt["id"] for doubt in result["pairs"][0]["doubts"]])

    def test_a_released_baseline_with_a_window_can_be_checked_too(self):
        saved, profile = FIXTURES / "released/baseline-to.json", FIXTURES / "released/relax-managed.csv"
        umscope("check", saved, profile, "--to", "3ms")
        umscope("check", saved, profile, "--to", "2ms", status=(2,))
        umscope("check", saved, self.save("b.json", "--to", "1500us", profile=profile), status=(3,))
        umscope("check", saved, shutil.copy(saved, self.folder / "same.json"))

    def test_traffic_outside_the_measured_range_is_told_and_can_be_held(self):
        before = tiny_trace(self.folder / "before.csv", managed=True, label="umscope:measured")
        after = self.folder / "after.csv"
        extra = "9000000,2000,,Test GPU (0),1048576,0x7f0000200000,[Unified Memory Memcpy HtoD],,\n"
        after.write_text(
            before.read_text().replace("======== umscope: end: 14", extra + "======== umscope: end: 15")
        )
        for baseline in (before, self.save("saved.json", profile=before)):
            self.assertIn("Outside 'umscope:measured'", umscope("check", baseline, after).stdout)
            (pair,) = umscope_json("check", baseline, after, "--max", "outside_bytes=+5%", status=(1,))[
                "pairs"
            ]
            self.assertEqual(pair["outside_bytes"], {"baseline": 4 * PAGE, "candidate": 4 * PAGE + 2**20})


class Budgets(unittest.TestCase):
    def test_a_bare_fraction_is_refused_with_what_was_meant(self):
        for limit, meant in (
            ("um_htod_bytes=1.5", "=1.5x"),
            ("cpu_faults=2.0", "=2.0x"),
            ("kernel_ns=+2.5", "=+2.5%"),
        ):
            self.assertIn(meant, umscope("check", "a", "b", "--max", limit, status=(2,)).stderr)

    def test_any_budget_on_migrated_bytes_names_its_culprits(self):
        pair = sorted((FIXTURES.parent.parent / "samples/diffusion3d").iterdir())
        done = umscope("check", *pair, "--no-defaults", "--max", "copy_back_bytes=0", status=(1,))
        self.assertIn("By kernel", done.stdout)


class Arrays(unittest.TestCase):
    def test_exports_and_the_gate_use_the_names_of_explain(self):
        folder = scratch(self)
        before = tiny_trace(folder / "before.csv", managed=True)
        after = tiny_trace(folder / "after.csv", managed=True, pages=8)
        after.write_text(after.read_text().replace("0x7f00", "0x7e11"))
        (name,) = [array["name"] for array in umscope_json("explain", after)["runs"][0]["ranges"]]
        rows = csv.DictReader(umscope("export", after, "--format", "csv", "-o", "-").stdout.splitlines())
        self.assertEqual({row["array"] for row in rows if row["address"]}, {name})
        umscope("check", "--save", folder / "saved.json", before)
        for baseline in (before, folder / "saved.json"):
            changes = umscope_json("check", baseline, after, status=(1,))["pairs"][0]["changes"]["by_array"]
            rise = {"name": name, "baseline_bytes": 4 * PAGE, "candidate_bytes": 8 * PAGE}
            self.assertEqual(changes, [rise | {"direction": "htod"}, rise | {"direction": "dtoh"}])
