"""The real study in samples/h200, against what the benchmarks themselves printed as they ran."""

import gzip
import json
import statistics
import unittest

from harness import ROOT, umscope_json

SAMPLE = ROOT / "samples/h200"
PRINTED = [
    json.loads(line) for line in gzip.decompress((SAMPLE / "logs/printed.jsonl.gz").read_bytes()).splitlines()
]


class Sample(unittest.TestCase):
    def test_each_run_has_its_size_and_the_bytes_that_it_copied(self) -> None:
        runs = {run["source"]: run for run in umscope_json("table", SAMPLE)["runs"]}
        self.assertEqual((len(runs), len(PRINTED)), (180, 180))
        for printed in PRINTED:
            run = runs[f"{SAMPLE}/{printed['run']}.csv.zst"]
            self.assertEqual(run["factors"]["size"], str(printed["size"]))
            for key in ("copy_htod_bytes", "copy_dtoh_bytes", "copy_dtod_bytes"):
                self.assertEqual(run["measures"][key], printed[key], printed["run"])

    def test_compared_times_are_the_benchmarks_own(self) -> None:
        pairs = umscope_json("compare", SAMPLE)["pairs"]
        self.assertEqual(len(pairs), 24)
        for pair in pairs:
            factors = pair["factors"]
            for side, variant in (("baseline", "explicit"), ("candidate", factors["variant"])):
                repeats = f"size={factors['size']}/{factors['name']}-{variant}-"
                own = statistics.median(
                    run["measured_ns"] for run in PRINTED if run["run"].startswith(repeats)
                )
                # The range encloses the benchmark's timer, with some microseconds of NVTX calls around it.
                self.assertAlmostEqual(pair[f"{side}_ns"], own, delta=30_000)
