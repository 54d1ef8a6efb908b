"""Findings and plans against what was measured; docs/validation.md gives the figures."""

import csv
import itertools
import pathlib
import re
import subprocess
import unittest
from typing import Any

from harness import SHARED, UMSCOPE, corpus, umscope, umscope_json

MIB = 1 << 20
REAL, TYPED, HINTS = SHARED / "cases/real", SHARED / "cases/typed", SHARED / "hints"


def explain(path: pathlib.Path | str) -> Any:
    return umscope_json("explain", path)["runs"][0]


def ids(run: Any) -> list[str]:
    return [finding["id"] for finding in run["findings"]]


def rows(path: pathlib.Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))


class Plans(unittest.TestCase):
    def test_arrays_and_kernel_times_meet_their_targets(self) -> None:
        command = [SHARED / "check-truth", UMSCOPE, "plans", HINTS / "expected.tsv"]
        subprocess.run(command, check=True, capture_output=True)

    def test_a_plan_saves_no_more_than_its_findings(self) -> None:
        for name in ("montecarlo-4gpu-managed.sqlite", "gpu-tree-misfit.txt.gz"):
            run = explain(REAL / name)
            most = sum(finding["at_most_ns"] for finding in run["findings"])
            self.assertLessEqual(run["plan"]["saving_bounds_ns"][1], most)

    def test_thrashing_is_blamed_only_where_most_traffic_repeats(self) -> None:
        for size, mechanism in ((64, "thrashing"), (1024, "gpu_faults")):
            folder = HINTS / f"hotspot-x86-{size}"
            (pair,) = umscope_json(
                "compare", folder / "explicit-summary.log.gz", folder / "plain-trace.log.gz"
            )["pairs"]
            self.assertEqual(pair["mechanism"], mechanism)

    def test_paging_goes_only_when_its_faults_do(self) -> None:
        for before, after, fate in (
            (
                "gaussian-x86-matrix1024/plain-summary",
                "gaussian-x86-matrix1024/all-read_mostly-summary",
                "remains",
            ),
            ("grcuda-2gpu-4M/plain-trace", "grcuda-2gpu-4M/prefetch-trace", "went"),
        ):
            (pair,) = umscope_json("compare", HINTS / f"{before}.log.gz", HINTS / f"{after}.log.gz")["pairs"]
            changes = pair["progress"]["findings"]
            self.assertEqual({each["fate"] for each in changes if each["id"] == "demand_paging"}, {fate})

    def test_the_bounds_hold_the_time_of_a_twin(self) -> None:
        for plain, twin in (
            (REAL / "montecarlo-1gpu-managed.sqlite", REAL / "montecarlo-1gpu-prefetch.sqlite"),
            (corpus("Jackohass/gemm_managed.nvvp"), corpus("Jackohass/gemm_pinned.nvvp")),
        ):
            run = explain(plain)
            low, high = run["plan"]["active_bounds_ns"]
            self.assertTrue(low <= explain(twin)["active_ns"] <= high < run["active_ns"], plain)
            self.assertEqual(sorted(array["name"] for array in run["ranges"]), ["A", "B", "C"])

    def test_the_bounds_hold_where_faults_were_not_timed(self) -> None:
        paths = list(SHARED.glob("studies/confidential/*-nor-uvm_cuda_gpu_trace.csv"))
        self.assertEqual(len(paths), 6)
        for path in paths:
            (twin,) = umscope_json("summary", str(path).replace("-nor-uvm", "-nor-nor"))["runs"]
            low, high = explain(path)["plan"]["kernel_bounds_ns"]
            self.assertTrue(low <= twin["totals"]["kernel_ns"] <= high, path)

    def test_little_is_not_said_where_the_twin_gained_much(self) -> None:
        paths = list(SHARED.glob("studies/confidential/*-cc-uvm_cuda_gpu_trace.csv"))
        self.assertEqual(len(paths), 6)
        for path in paths:
            self.assertEqual(explain(path)["plan"]["verdict"], "untimed", path)
            self.assertNotRegex(umscope("explain", path).stdout.split("//")[0], "little|about")

    def test_the_bounds_hold_where_advice_on_another_array_causes_faults(self) -> None:
        for advice, size in itertools.product("245", (256, 1024, 4096)):
            path = str(SHARED / f"studies/sizes/output_{advice}%d_{size}.log")
            (twin,) = umscope_json("summary", path % 0)["runs"]
            low, high = explain(path % 1)["plan"]["kernel_bounds_ns"]
            self.assertTrue(low <= twin["totals"]["kernel_ns"] <= high, path)

    def test_a_prefetch_moves_the_same_bytes_though_they_were_not_timed(self) -> None:
        run = explain(corpus("nanzifan/cfd-preferred-gpu-summary.csv"))
        self.assertEqual(run["plan"]["bytes"], run["moved_bytes"]["htod"])

    def test_a_compute_bound_program_has_little_to_gain(self) -> None:
        for path in HINTS.glob("montecarlo-*/plain-*"):
            # The shortest run's faults could account for 7% of it.
            verdict = "untimed" if path.parent.name.endswith("-512") else "little_gain"
            self.assertEqual(explain(path)["plan"]["verdict"], verdict, path)

    def test_a_hint_is_to_be_removed_only_where_it_hurt(self) -> None:
        removed = 0
        for path in HINTS.glob("*/all-*"):
            times = {
                frozenset(hint.split("=")[1] for hint in row["hints"].split(",")): float(row["time_ms"])
                for row in rows(path.parent / "outcomes.tsv")
            }
            if any(step["hint"].startswith("drop") for step in explain(path)["plan"]["steps"]):
                removed += 1
                self.assertGreater(
                    times[frozenset([path.name.split("-")[1]])], times[frozenset(["none"])], path
                )
        self.assertGreaterEqual(removed, 33)


class Advice(unittest.TestCase):
    def test_the_first_remedy_hits_and_seldom_harms(self) -> None:
        scores = subprocess.check_output([SHARED / "check-advice", UMSCOPE, HINTS], text=True)
        (runs, hit, harm), *_ = re.findall(r"umscope top finding +(\d+) +(\d+)% +(\d+)%", scores)
        self.assertEqual(int(runs), 30)
        self.assertGreaterEqual(int(hit), 80)
        self.assertLessEqual(int(harm), 7)

    def test_a_round_trip_at_each_launch_is_named_from_totals(self) -> None:
        for number in (1, 2):
            run = explain(f"{corpus('passlab/jacobi-k80-and-v100.txt')}#{number}")
            self.assertEqual({step["finding"] for step in run["plan"]["steps"]}, {"ping_pong"})

    def test_no_oversubscribed_run_is_told_to_prefetch(self) -> None:
        runs = umscope_json("explain", *SHARED.glob("studies/oversubscription/*.log"))["runs"]
        self.assertEqual([[step["hint"] for step in run["plan"]["steps"]] for run in runs], [["none"]] * 12)

    def test_at_most_is_not_exceeded(self) -> None:
        finding = explain(f"{TYPED}/bound-too-low.txt#1")["findings"][0]
        self.assertEqual(finding["id"], "demand_paging")
        self.assertGreaterEqual(finding["at_most_ns"], 2_868_000)

    def test_at_most_holds_on_traces_but_where_the_twin_differs_apart_from_paging(self) -> None:
        exceeded = set()
        for row in rows(HINTS / "expected.tsv"):
            trace = HINTS / row["file"]
            (summary,) = umscope_json("summary", trace)["runs"]
            kernel_ns, twin_ns = summary["totals"]["kernel_ns"], int(row["resident_kernel_ns"])
            outcomes = rows(trace.parent / "outcomes.tsv")
            twin = min(outcomes, key=lambda each: abs(float(each["kernel_ms"]) * 1e6 - twin_ns))
            saved_ns = kernel_ns - twin_ns - (float(twin["copy_htod_ms"]) + float(twin["htod_ms"])) * 1e6
            (paging,) = (f for f in explain(trace)["findings"] if f["id"] == "demand_paging")
            self.assertLessEqual(saved_ns, paging["at_most_ns"] + kernel_ns / 100, row["file"])
            if saved_ns > paging["at_most_ns"]:
                exceeded.add(trace.parent.name)
        self.assertLessEqual(exceeded, {"gaussian-x86-matrix1024", "grcuda-2gpu-16M"})

    def test_a_bound_that_says_nothing_is_withheld(self) -> None:
        finding = explain(corpus("AhmetFurkanDEMIR/dli_on_demand.txt"))["findings"][0]
        self.assertEqual((finding["id"], finding["at_most_ns"]), ("demand_paging", None))

    def test_oversubscription_is_named_and_gets_no_prefetch(self) -> None:
        for name, least in (("bfs150", 88.6 * 1024 * MIB), ("nw125", 646 * MIB), ("hotspot125", 2 * MIB)):
            run = explain(REAL / f"oversub-{name}.log")
            self.assertEqual(ids(run), ["eviction"])
            self.assertGreaterEqual(run["findings"][0]["bytes"], least * 0.999)
        self.assertNotIn("eviction", ids(explain(REAL / "not-oversub-nw.log")))

    def test_remote_mapping_goes_by_its_direction(self) -> None:
        self.assertEqual(ids(explain(REAL / "remote-gpu-maps-host.log")), ["remote_mapping"])
        last = explain(REAL / "remote-cpu-maps-gpu.log")["findings"][-1]
        self.assertEqual((last["id"], last["at_most_ns"], last["calls"]), ("remote_mapping", 0, None))

    def test_the_hints_that_hurt_in_a_study(self) -> None:
        runs = umscope_json("explain", *SHARED.glob("studies/advice/*/unified-memory-profiling.txt"))["runs"]
        hints = {pathlib.Path(run["source"]).parent.name: run["findings"][0]["hint"] for run in runs}
        self.assertEqual(
            {name: hint for name, hint in hints.items() if hint != "prefetch"},
            {
                "cfd-SetReadmostly": "drop_read_mostly",
                "cfd-SetAccessedBy": "drop_remote_access",
                "cfd-setpreferredlocation-cpu": "drop_remote_access",
            },
        )

    def test_a_result_read_without_synchronising(self) -> None:
        self.assertIn("concurrent_access", ids(explain(HINTS / "hotspot-x86-512/plain-trace.log.gz")))
        for path in (*HINTS.glob("gaussian-*/plain-trace*"), *HINTS.glob("grcuda-*/plain-trace*")):
            self.assertNotIn("concurrent_access", ids(explain(path)), path)

    def test_findings_fit_their_evidence(self) -> None:
        self.assertEqual(ids(explain(REAL / "two-maxwells-trace.csv")), ["repeated_upload"])
        (finding,) = explain(TYPED / "faults-only-trace.txt")["findings"]
        self.assertEqual((finding["id"], finding["address"]), ("ping_pong", "0x7f1100020000"))
        (finding,) = explain(TYPED / "windows-no-finding.txt")["findings"]
        self.assertEqual(
            [finding[key] for key in ("id", "bytes", "at_most_ns", "confidence")],
            ["copy_back", 16 * MIB, 10_000_000, "low"],
        )

    def test_a_fault_inside_a_copy_is_paging(self) -> None:
        self.assertAlmostEqual(
            explain(REAL / "fault-in-memcpy-summary.log")["paging_ns"], 364_000, delta=15_000
        )
        (step,) = explain(REAL / "fault-in-memcpy-trace.log")["plan"]["steps"]
        self.assertIn("before the copy", step["place"])

    def test_each_gpu_has_its_calls(self) -> None:
        for path, gpus in (
            (REAL / "montecarlo-4gpu-managed.sqlite", "0123"),
            (TYPED / "grouped-device.sqlite", "012"),
        ):
            run = explain(path)
            self.assertIn("device", run["findings"][0]["calls"])
            calls = [step["call"].split(", ") for step in run["plan"]["steps"] if step["hint"] == "prefetch"]
            self.assertLessEqual(set(gpus), {call[2] for call in calls})

    def test_gpus_that_cannot_be_told_apart_are_said_to_be(self) -> None:
        for path, said in (
            (HINTS / "grcuda-2gpu-1G/plain-trace.log.gz", True),
            (HINTS / "grcuda-1gpu-4M/plain-trace.log.gz", False),
            (REAL / "montecarlo-4gpu-managed.sqlite", False),
        ):
            shown = " ".join(umscope("explain", path).stdout.split())
            self.assertEqual("cannot say which array goes to which" in shown, said, path)

    def test_jetson_is_not_asked_for_what_it_cannot_give(self) -> None:
        for path in (REAL / "orin-managed.sqlite", TYPED / "jetson-export.sqlite"):
            shown = umscope("explain", path).stdout
            self.assertIn("shares the CPU's memory", shown)
            self.assertNotRegex(shown, "SQLite export|--cuda-um")
