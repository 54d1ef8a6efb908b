"""What scripts and stored files may rely on, as of the release that wrote fixtures/released.

Run as a program with UMSCOPE set to a release, this prints that release's interface.json.
"""

import csv
import io
import json
import re
import shutil
import unittest

from harness import FIXTURES, scratch, umscope

RELEASED = FIXTURES / "released"
STORED = ["baseline.json", "baseline-to.json", "recording.csv", "export.csv", "collection"]
PAIR = "relax-explicit.csv relax-managed.csv"
TABLES = [
    "summary export.csv",
    "summary collection",
    f"compare {PAIR}",
    "compare collection",
    "faults relax-managed.csv",
    "faults --count 4 --bytes 32KB",
    "faults recording.csv",
    "explain export.csv",
    "explain relax-managed.csv",
    f"check {PAIR}",
    "check relax-managed.csv relax-managed.csv",
    "check baseline.json export.csv",
    "simulate --preset micro2",
]
CSV_ONLY = [
    f"explain export.csv --csv --table {name}" for name in ("classes", "ranges", "kernels", "instructions")
]
CSV_ONLY += ["export export.csv --format csv -o -"]
FAILURES = [
    "summary missing.csv",
    "summary --strict export.csv",
    "summary --bogus",
    "check --bisect baseline.json export.csv",
]
COMMANDS = [
    "report",
    "summary",
    "compare",
    "faults",
    "explain",
    "plot",
    "check",
    "export",
    "simulate",
    "record",
    "collect",
    "generate",
]


def run(words):
    return umscope(*words.split(), status=range(256), cwd=RELEASED)


def keys(value, path=""):
    if isinstance(value, dict):
        return {
            found for key, item in value.items() for found in {f"{path}.{key}", *keys(item, f"{path}.{key}")}
        }
    return (
        {found for item in value for found in keys(item, f"{path}[]")} if isinstance(value, list) else set()
    )


def columns(words):
    return next(csv.reader(io.StringIO(run(words).stdout)))


def flags(command):
    options = run(f"{command} --help").stdout.partition("Options:")[2]
    return sorted(
        word for pair in re.findall(r"^  (?:(-\w), )?(--[\w-]+)", options, re.M) for word in pair if word
    )


def totals(name):
    return [entry["totals"] for entry in json.loads(run(f"summary --json {name}").stdout)["runs"]]


def observe():
    return {
        "flags": {command: " ".join(flags(command)) for command in COMMANDS},
        "statuses": {words: run(words).returncode for words in TABLES + FAILURES},
        "keys": {
            words: " ".join(sorted(keys(json.loads(run(f"{words} --json").stdout)))) for words in TABLES
        },
        "columns": {
            words: " ".join(columns(words)) for words in [f"{words} --csv" for words in TABLES] + CSV_ONLY
        },
        "totals": {name: totals(name) for name in STORED},
    }


class Released(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.then = json.loads((RELEASED / "interface.json").read_text())
        cls.now = observe()

    def test_flags_and_json_keys_remain(self):
        for topic in ("flags", "keys"):
            for case, words in self.then[topic].items():
                with self.subTest(case):
                    self.assertEqual(set(words.split()) - set(self.now[topic][case].split()), set())

    def test_exit_statuses_remain(self):
        self.assertEqual(self.now["statuses"], self.then["statuses"])

    def test_csv_columns_keep_their_places(self):
        for case, words in self.then["columns"].items():
            with self.subTest(case):
                self.assertEqual(self.now["columns"][case].split()[: len(words.split())], words.split())

    def test_stored_files_open_whole(self):
        self.assertEqual(self.now["totals"], self.then["totals"])

    def test_a_collection_is_resumed_without_running_anything_again(self):
        folder = scratch(self)
        shutil.copytree(RELEASED / "collection", folder / "collection")
        shutil.copytree(FIXTURES / "collect", folder / "mocks")
        options = (
            "-o collection --with nvprof --profiler-path mocks/nvprof --labels explicit,managed --repeats 2"
        )
        done = umscope(
            "collect", *options.split(), "--pair", "own", "mocks/program a", "mocks/program b", cwd=folder
        )
        self.assertIn("0 recorded", done.stderr)

    def test_outputs_can_be_written_again_over_the_released_ones(self):
        folder = scratch(self)
        shutil.copytree(RELEASED, folder, dirs_exist_ok=True)
        umscope("check", "--save", "baseline.json", "recording.csv", cwd=folder)
        umscope("export", "recording.csv", "--format", "nvprof-csv", "-o", "export.csv", cwd=folder)
        umscope("plot", "slowdown", *PAIR.split(), "-o", "figure.svg", cwd=folder)
        # That release left no way to tell whether a script was edited.
        self.assertEqual(
            sorted(path.name for path in folder.glob("*.bak*")), ["figure.dat.bak", "figure.gp.bak"]
        )


if __name__ == "__main__":
    print(json.dumps(observe(), indent=1))
