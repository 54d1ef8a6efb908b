"""The fault ledger on public and designed profiles."""

import json
import shutil
import sqlite3
import tempfile
import unittest
from contextlib import closing
from pathlib import Path

from harness import SHARED, corpus, designed, umscope, umscope_json

MIB = 1 << 20
STATUS = {"exact": 0, "explained": 0, "mismatch": 1, "not-checkable": 3}
BYTE_ENTRIES = [
    "faulting_page_bytes",
    "driver_prefetch_bytes",
    "user_prefetch_bytes",
    "eviction_bytes",
    "access_counter_bytes",
    "unexplained_bytes",
]


def faults(nothing, data, **others):
    """Every fault that moved data did so as the rule predicts."""
    return {
        "faults_moving_nothing": nothing,
        "faults_moving_data": data,
        "faults_as_predicted": data,
        **others,
    }


PUBLIC = {
    "Jackohass/gemm_managed.nvvp": (
        "explained",
        faults(54, 24, dtoh_bytes=8372224, faulting_page_bytes=98304),
    ),
    "AndrewXu22/hotspot8192-managed-trace.log": (
        "explained",
        faults(1536, 768, page_size=65536, inferred=False),
    ),
    "AndrewXu22/hotspot8192-managed-summary.log": (
        "explained",
        faults(1536, 768, page_size=65536, inferred=True),
    ),
    "AndrewXu22/hotspot64-managed-trace.log": ("explained", faults(1, 1)),
    "engpap/2gpu-x64-umv2-trace.txt": ("explained", faults(512, 1536, rule="tree")),
    "peihunglin/hotspot64-managed-trace-throttle.log": (
        "explained",
        faults(1, 7, faults_on_thrashing_pages=5),
    ),
    "nanzifan/bfs-gpu-trace-thrash.txt": ("not-checkable", faults(137, 18, reason="records_lost")),
    "zioul123/particles-managed.txt": ("explained", faults(0, 9, dtoh_records=18, inferred=True)),
    "passlab/jacobi-k80-and-v100.txt#1": (
        "explained",
        {"reason": "two_records_per_fault", "bytes_per_fault": 65536},
    ),
    "nanzifan/cfd-managed-summary.txt": ("explained", faults(49, 0, dtoh_bytes=0)),
    "AndrewXu22/bfs-thrash-throttle-remote.log": ("not-checkable", {"reason": "within_bounds"}),
    "engpap/2gpu-x64-umv1-trace.txt": (
        "explained",
        {"user_prefetch_bytes": 512 * MIB, "eviction_bytes": 0, "inferred": True},
    ),
    "Elio-yang/3DCONV-nor-uvm_cuda_gpu_trace.csv": ("not-checkable", {"reason": "faults_not_recorded"}),
    "Elio-yang/particlefilter-nor-uvm_cuda_gpu_trace.csv": ("not-checkable", {"cpu_faults": None}),
}
DESIGNED = {
    "diffusion3d-managed.csv.gz": ("exact", faults(0, 32768, product_bytes=128 * MIB)),
    "micro1-no-kernel.txt": ("exact", {}),
    "micro4-unused-array.txt": ("exact", {}),
    "micro2-gpu-reads.txt": ("mismatch", {"unexplained_bytes": 16384}),
    "eviction.trace.csv": (
        "explained",
        {"eviction_bytes": 224 * MIB, "user_prefetch_bytes": 0, "inferred": True},
    ),
    "eviction.nvvp": ("explained", faults(48, 0, eviction_bytes=224 * MIB)),
}
CASES = {
    "first-touch-mispaired.log": ("explained", faults(1, 1, dtoh_bytes=65536, clock_offset_ns=40000)),
    "thrash-expired.log": ("explained", faults(7, 21)),
    "thrash-matched.log": ("explained", faults(25, 27)),
    "user-prefetch-trace.txt": ("explained", {"user_prefetch_bytes": 8 * MIB, "inferred": True}),
    "user-prefetch-small-trace.txt": ("explained", {"user_prefetch_bytes": 2 * MIB, "inferred": True}),
    "user-prefetch-summary.txt": ("explained", {"user_prefetch_bytes": 256 * MIB, "inferred": True}),
    "user-prefetch-first-touch-summary.txt": ("explained", faults(16, 0, user_prefetch_bytes=16 * MIB)),
    "oversub-bfs150.log": ("not-checkable", {"reason": "eviction", "unexplained_bytes": 74 * MIB}),
    "oversub-nw125.log": ("not-checkable", {"reason": "eviction", "unexplained_bytes": 64 * MIB}),
    "oversub-hotspot125.log": ("not-checkable", {"reason": "eviction"}),
    "not-oversub-nw.log": ("not-checkable", {"reason": "within_bounds"}),
    "gaussian-trace-totals-fit-no-rule.log": ("explained", faults(3, 2)),
    "gaussian-trace-sweep-by-chance.log.gz": ("explained", faults(23, 13)),
    "gaussian-summary-no-rule.log": ("not-checkable", {"faults_moving_data_bounds": [10, 29]}),
    "bfs-summary-thrash.log": ("not-checkable", {"faults_moving_data_bounds": [6, 15]}),
}
REAL = SHARED / "cases" / "real"
HIDE_CAUSES = {
    ".sqlite": "UPDATE CUPTI_ACTIVITY_KIND_MEMCPY SET migrationCause = 0",
    ".nvvp": "UPDATE CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER SET flags = 0 WHERE counterKind IN (1, 2)",
}


def ledger_of(source, *options):
    (run,) = umscope_json("faults", source, *options, status=(0, 3))["runs"]
    return run


class Ledger(unittest.TestCase):
    def check(self, source, verdict, expected):
        (run,) = umscope_json("faults", source, status=(STATUS[verdict],))["runs"]
        found = {**run, **run["ledger"]}
        self.assertEqual(found["verdict"], verdict)
        self.assertEqual({key: found[key] for key in expected}, expected)

    def test_public_profiles(self):
        for name, (verdict, expected) in PUBLIC.items():
            file, mark, number = name.partition("#")
            with self.subTest(name):
                self.check(f"{corpus(file)}{mark}{number}", verdict, expected)

    def test_designed_profiles(self):
        for name, (verdict, expected) in DESIGNED.items():
            with self.subTest(name):
                self.check(designed(name), verdict, expected)

    def test_cases(self):
        for name, (verdict, expected) in CASES.items():
            with self.subTest(name):
                self.check(REAL / name, verdict, expected)
                self.assertEqual(ledger_of(REAL / name, "--rule", "tree")["verdict"], verdict)

    def test_hidden_causes_are_inferred_to_the_byte(self):
        databases = [
            REAL / "gpu-causes.sqlite",
            *(
                REAL / f"montecarlo-{name}.sqlite"
                for name in ("1gpu-managed", "1gpu-prefetch", "2gpu-partial-prefetch", "4gpu-managed")
            ),
            Path(corpus("Jackohass/gemm_managed.nvvp")),
            Path(corpus("igouProto/report4.sqlite")),
        ]
        batches = 0
        for path in databases:
            with self.subTest(path.name), tempfile.TemporaryDirectory() as folder:
                copy = shutil.copyfile(path, Path(folder, path.name))
                with closing(sqlite3.connect(copy)) as database, database:
                    database.execute(HIDE_CAUSES[path.suffix])
                recorded, hidden = ledger_of(path), ledger_of(copy)
                truth = recorded["gpu_ledger"]
                self.assertFalse(truth["inferred"])
                self.assertEqual(truth["batches_as_predicted"], truth["batches"])
                self.assertEqual(hidden["gpu_ledger"], {**truth, "inferred": True})
                if recorded["cpu_faults"] is not None:
                    self.assertEqual(hidden["ledger"], recorded["ledger"])
                batches += truth["batches"]
        self.assertEqual(batches, 6313)

    def test_batches_without_causes(self):
        misfit = ledger_of(REAL / "gpu-tree-misfit.txt.gz")["gpu_ledger"]
        self.assertEqual((misfit["batches_as_predicted"], misfit["batches"]), (16, 20))
        self.assertGreater(misfit["unexplained_bytes"], 0)
        self.assertEqual(ledger_of(REAL / "gpu-64k-pages.log.gz")["gpu_ledger"]["unexplained_bytes"], 0)

    def test_eviction_is_named_where_there_was_some(self):
        def evicting(*paths):
            runs = umscope_json("faults", *paths, status=(0, 3))["runs"]
            return [run["eviction"]["evidence"] == "inferred" for run in runs]

        self.assertEqual(sorted(evicting(SHARED / "studies/oversubscription")), [False] + [True] * 11)
        others = evicting(*sorted(SHARED.glob("hints/*/*.gz")), SHARED / "studies/scaling")
        self.assertGreater(len(others), 150)
        self.assertFalse(any(others))

    def test_clock_offsets_have_the_right_sign(self):
        for name, low, high in [
            ("Jackohass/gemm_managed.nvvp", 1.7e6, 2.0e6),
            ("AndrewXu22/hotspot8192-managed-trace.log", -2.6e6, -1.3e6),
        ]:
            (run,) = umscope_json("faults", corpus(name))["runs"]
            self.assertTrue(low < run["clock_offset_ns"] < high, name)

    def check_sums(self, run):
        ledger = run["ledger"]
        for side, total in ((ledger, run["dtoh_bytes"]), (run["gpu_ledger"], run["htod_bytes"])):
            if total is not None:
                entries = [side.get(key) or 0 for key in BYTE_ENTRIES]
                self.assertEqual(sum(entries), total)
                self.assertGreaterEqual(min(entries), 0)
        if ledger["faults_moving_data"] is not None:
            counts = [ledger[f"faults_{kind}"] for kind in ("moving_data", "moving_nothing", "untimed")]
            self.assertEqual(sum(counts), run["cpu_faults"])
            self.assertGreaterEqual(min(counts), 0)
        if STATUS[run["verdict"]] == 0:
            self.assertEqual(ledger["unexplained_bytes"], 0)
            self.assertIsNotNone(ledger["faults_moving_data"])

    def test_every_ledger_adds_up(self):
        with_faults = 0
        for path in sorted([*SHARED.glob("corpus/*/*"), *SHARED.glob("designed/*")]):
            done = umscope("faults", "--json", path, status=(0, 1, 2, 3))
            for run in json.loads(done.stdout)["runs"] if done.returncode != 2 else []:
                with self.subTest(run["source"]):
                    self.check_sums(run)
                with_faults += bool(run["cpu_faults"])
        self.assertGreater(with_faults, 40)
