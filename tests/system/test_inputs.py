"""How operands become runs."""

import gzip
import unittest
from pathlib import Path

from generated import random_run, write_nvprof, write_nvprof_csv
from harness import FIXTURES, scratch, umscope, umscope_json
from tiny_trace import PAGE, tiny_trace


def totals(*arguments, key):
    return [run["totals"][key] for run in umscope_json("summary", *arguments)["runs"]]


class Operands(unittest.TestCase):
    def setUp(self):
        self.folder = scratch(self)
        self.managed = tiny_trace(self.folder / "one/a-managed.csv", managed=True)

    def test_a_number_picks_one_of_many_runs(self):
        both = self.folder / "both.csv"
        both.write_text(
            self.managed.read_text() + tiny_trace(both, managed=True, kernel_ns=2_000_000).read_text()
        )
        self.assertEqual(totals(both, key="kernel_ns"), [1_000_000, 2_000_000])
        self.assertEqual(totals(f"{both}#2", key="kernel_ns"), [2_000_000])
        self.assertEqual(totals(both, self.managed, "--run", 2, key="kernel_ns"), [2_000_000, 1_000_000])
        self.assertIn("holds 2", umscope("summary", f"{both}#3", status=(2,)).stderr)

    def test_a_bad_file_in_a_folder_is_reported_and_the_rest_go_on(self):
        (self.folder / "one/b-managed.csv").write_text("not a profile\n")
        (self.folder / "one/README.md").write_text("Prose is not reported.\n")
        done = umscope("summary", self.folder / "one")
        self.assertIn("b-managed.csv", done.stderr)
        self.assertNotIn("README", done.stderr)
        self.assertIn("a-managed.csv", done.stdout)
        umscope("summary", self.folder / "one", "--strict", status=(2,))
        umscope("summary", self.managed, self.folder / "one/b-managed.csv", status=(2,))

    def test_files_with_one_stem_are_one_run_from_the_richest(self):
        poorer = self.managed.read_text().replace(" addresses", "")
        cut = poorer[: poorer.rindex("======== umscope: end")]
        (self.folder / "one/a-managed-summary.txt.gz").write_bytes(gzip.compress(cut.encode()))
        (run,) = umscope_json("summary", self.folder / "one")["runs"]
        self.assertEqual(run["source"], str(self.managed))
        self.assertIn("same_stem", [note["id"] for note in run["notes"]])

    def test_a_folder_of_folders_gives_groups(self):
        tiny_trace(self.folder / "one/a-explicit.csv", managed=False)
        tiny_trace(self.folder / "two/a-explicit.csv", managed=False)
        tiny_trace(self.folder / "two/a-managed.csv", managed=True)
        self.assertEqual(
            [pair["group"] for pair in umscope_json("compare", self.folder)["pairs"]], ["one", "two"]
        )

    def test_a_subfolder_of_profiles_is_never_skipped_in_silence(self):
        tiny_trace(self.folder / "one/old/a-managed.csv", managed=True)
        (self.folder / "one/logs").mkdir()
        (self.folder / "one/logs/a.txt").write_text("the program's own output\n")
        unread = umscope_json("table", self.folder / "one")["unread"]
        self.assertEqual(
            [(Path(entry["source"]).name, entry["kind"]) for entry in unread], [("old", "subfolder")]
        )
        umscope("summary", self.folder / "one", "--strict", status=(2,))

    def test_a_database_takes_over_the_loss_that_only_its_log_reports(self):
        records = random_run(1)
        write_nvprof(self.folder / "one/job.nvvp", records)
        log = self.folder / "one/job.csv"
        write_nvprof_csv(log, records)
        log.write_text("======== Warning: 5 records have invalid timestamps\n" + log.read_text())
        run = umscope_json("summary", self.folder / "one")["runs"][1]
        self.assertEqual(Path(run["source"]).name, "job.nvvp")
        self.assertIn("dropped_records", [note["id"] for note in run["notes"]])

    def test_only_numbers_that_count_up_are_repeats(self):
        for numbers, factor in ((1, 2, 3), "repeat"), ((256, 512, 1024), "number"), ((1, 2, 4, 8), "number"):
            folder = scratch(self)
            for number in numbers:
                tiny_trace(folder / f"app-managed-{number}.csv", managed=True)
            runs = umscope_json("table", folder)["runs"]
            self.assertEqual([run["factors"][factor] for run in runs], [str(number) for number in numbers])

    def test_the_processes_of_one_recording_are_its_ranks(self):
        tiny_trace(self.folder / "one/a-managed.pid77.csv", managed=True)
        runs = umscope_json("table", self.folder / "one")["runs"]
        self.assertEqual(
            [run["factors"] for run in runs],
            [{"name": "a", "variant": "managed", "rank": rank} for rank in "01"],
        )

    def test_strict_refuses_lost_data(self):
        self.assertIn("dropped_records", umscope("summary", FIXTURES / "recording/every-row.csv").stderr)
        umscope("summary", "--strict", FIXTURES / "recording/every-row.csv", status=(2,))
        umscope("summary", "--strict", self.managed)


class Windows(unittest.TestCase):
    def setUp(self):
        self.trace = tiny_trace(scratch(self) / "managed.csv", managed=True)

    def test_a_range_keeps_what_starts_inside_it(self):
        self.assertEqual(totals(self.trace, "--range", "work", key="um_htod_bytes"), [4 * PAGE])
        self.assertEqual(totals(self.trace, "--range", "work", key="um_dtoh_bytes"), [0])

    def test_from_is_included_and_to_is_not(self):
        self.assertEqual(
            totals(self.trace, "--from", "1.01ms", "--to", "1.03ms", key="um_htod_bytes"), [2 * PAGE]
        )
        self.assertEqual(totals(self.trace, "--from", "2ms", key="um_dtoh_bytes"), [4 * PAGE])

    def test_a_pipe_can_be_limited_too(self):
        done = umscope("summary", "--csv", "--range", "work", "-", input=self.trace.read_text())
        self.assertEqual(
            done.stdout.replace("'-", ""),
            umscope("summary", "--csv", "--range", "work", self.trace).stdout.replace(str(self.trace), ""),
        )

    def test_an_empty_window_is_refused_rather_than_reported_as_zero(self):
        self.assertIn(
            "Did you mean 'work'", umscope("summary", self.trace, "--range", "wrok", status=(2,)).stderr
        )
        self.assertIn("records run from", umscope("summary", self.trace, "--from", "5s", status=(2,)).stderr)

    def test_the_memory_limit_is_named(self):
        self.assertIn(
            "--max-memory", umscope("explain", self.trace, "--max-memory", "100", status=(2,)).stderr
        )
        umscope("summary", self.trace, "--max-memory", "100")
