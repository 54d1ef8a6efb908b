"""Estimates, metrics and rankings, on synthetic summaries whose answers can be worked out by hand."""

import csv
import io
import re
import unittest

from harness import scratch, umscope, umscope_json
from profiles import HEADER
from summaries import fault_groups, migrations, write_summary

UP, DOWN = "Host To Device", "Device To Host"


def said(*arguments, status=(0,)):
    return " ".join(umscope("compare", *arguments, status=status).stdout.split())


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = scratch(self)

    def plain(self, name, ms, **more):
        more.setdefault(
            "api",
            {"cudaDeviceSynchronize": (ms, 1), "cudaMallocManaged": (0.1, 1), "cudaLaunchKernel": (0.01, 1)},
        )
        return write_summary(self.folder / f"{name}.log", {"step()": (ms, 1)}, **more)

    def threaded(self, name, ms):
        """Four GPUs that took this long if they ran at once, and four times as long if they took turns."""
        waits = {"cudaDeviceSynchronize": (4 * ms, 4)}
        return write_summary(
            self.folder / f"{name}.log", {"step()": (4 * ms, 4)}, waits, [[fault_groups(1, 1)]] * 4
        )

    def assert_range(self, found, expected):
        self.assertEqual([round(value, 2) for value in found], expected)


class Estimates(Case):
    def estimate(self, *options, **summary):
        path = write_summary(self.folder / "run.log", **summary)
        (pair,) = umscope_json("compare", path, path, *options)["pairs"]
        low, high = pair["baseline"]["bounds_ns"]
        return low / 1e6, pair["baseline_ns"] / 1e6, high / 1e6

    def test_one_thread_that_waits_once_for_four_gpus_shows_that_they_ran_at_once(self):
        low, time, high = self.estimate(
            gpu={"step()": (4000, 4)},
            api={"cudaDeviceSynchronize": (1010, 4, 1005)},
            devices=[[fault_groups(1, 1)]] * 4,
        )
        self.assertEqual(low, 1000)
        self.assertAlmostEqual(time, 1010, delta=1)
        self.assertLess(high, 1020)

    def test_waits_that_sum_to_all_the_work_leave_open_whether_gpus_took_turns(self):
        low, time, high = self.estimate(
            gpu={"step()": (4000, 4)},
            api={"cudaDeviceSynchronize": (4000, 4)},
            devices=[[fault_groups(1, 1)]] * 4,
        )
        self.assertEqual((low, round(time), round(high)), (1000, 1000, 4000))

    def test_the_context_is_no_idle_time_whichever_call_created_it(self):
        for first in ("cudaMalloc", "cudaMemcpyToSymbol", "cudaLaunchKernel", "cudaDeviceSynchronize"):
            api = {"cudaStreamSynchronize": (100, 1), first: (1060, 1)}
            low, time, high = self.estimate(
                gpu={"step()": (100, 5000), "[CUDA memcpy HtoD]": (0.01, 1)}, api=api
            )
            self.assertTrue(100 <= low <= time < 111, (first, low, time))
            self.assertLess(high, 140, first)

    def test_each_cpu_fault_that_moved_data_adds_up_to_a_gap_cap(self):
        summary = {
            "gpu": {"step()": (50, 1)},
            "api": {"cudaDeviceSynchronize": (50, 1)},
            "devices": [[migrations(DOWN, 1200, 200, 20)]],
            "cpu_faults": 900,
        }
        low, time, high = self.estimate(**summary)
        self.assertEqual((low, time), (50 + 20 + 400 * 0.02, 50 + 20 + 600 * 0.1))
        self.assertAlmostEqual(high, 50 + 20 + 900 * 0.1, delta=0.2)
        self.assertEqual(self.estimate("--gap", "0", **summary), (70, 70, 70))

    def test_evictions_and_the_migrations_of_faults_lie_inside_kernel_time(self):
        rows = [
            migrations(UP, 90000, 9000, 900),
            migrations(DOWN, 4000, 8000, 800, largest="2.0000MB"),
            fault_groups(9000, 2500),
        ]
        low, time, high = self.estimate(
            gpu={"step()": (3000, 1)}, api={"cudaDeviceSynchronize": (3000, 1)}, devices=[rows], cpu_faults=30
        )
        self.assertTrue(3000 == low <= time <= high < 3015, (low, time, high))

    def test_a_prefetch_moves_its_blocks_before_the_kernel(self):
        _, time, _ = self.estimate(
            gpu={"step()": (100, 1)},
            api={"cudaDeviceSynchronize": (100, 1), "cudaMemPrefetchAsync": (40, 1)},
            devices=[[migrations(UP, 200, 400, 40, "2.0000MB", "2.0000MB")]],
        )
        self.assertAlmostEqual(time, 140, delta=0.5)

    def test_no_winner_is_named_where_the_bounds_meet(self):
        (pair,) = umscope_json("compare", self.plain("one", 2000), self.threaded("four", 1000))["pairs"]
        self.assertEqual(
            (pair["reading"], pair["range_kind"], pair["mechanism"]), ("direction unclear", "estimate", None)
        )
        self.assert_range(pair["slowdown_range"], [0.5, 2])

    def test_noise_is_judged_at_the_nearer_bound(self):
        (pair,) = umscope_json("compare", self.plain("one", 950), self.threaded("four", 1000))["pairs"]
        self.assertEqual((pair["reading"], pair["within_noise"]), ("slower", True))
        halved = (self.plain("slow", 4200), self.threaded("four", 1000))
        (pair,) = umscope_json("compare", *halved)["pairs"]
        self.assertLess(pair["slowdown_range"][1], 1)
        self.assertEqual((pair["reading"], pair["within_noise"]), ("direction unclear", False))
        self.assertIn("could carry the near end of that range past 1", said(*halved))

    def test_repeats_widen_the_range_of_an_estimate(self):
        for repeat, ms in enumerate((800, 1000, 1500), 1):
            self.plain(f"app-explicit-{repeat}", 1000)
            self.threaded(f"app-managed-{repeat}", ms)
        (pair,) = umscope_json("compare", self.folder)["pairs"]
        self.assert_range(pair["slowdown_range"], [0.8, 6])

    def test_a_job_may_take_as_long_as_any_rank_may(self):
        self.threaded("job/app.rank0", 1000)
        self.plain("job/app.rank1", 2000)
        (pair,) = umscope_json("compare", self.plain("one", 1000), self.folder / "job")["pairs"]
        self.assert_range([pair["slowdown"], *pair["slowdown_range"]], [2, 2, 4])

    def test_large_pages_need_more_faults_for_as_many_records(self):
        rows = [migrations(DOWN, 1000, 200, 20, smallest="64.000KB", largest="960.00KB")]
        _, time, _ = self.estimate(
            gpu={"step()": (50, 1)}, api={"cudaDeviceSynchronize": (50, 1)}, devices=[rows], cpu_faults=900
        )
        self.assertEqual(time, 50 + 20 + 600 * 0.1)

    def with_calls(self, *calls):
        """A pair of 10 ms of kernels, whose candidate lists only those and its calls: name, ms and count."""
        kernels = self.folder / "app_cuda_gpu_kern_sum.csv"
        kernels.write_text(
            "Time (%),Total Time (ns),Instances,Avg (ns),Name\n100.0,10000000,1,10000000.0,step()\n"
        )
        (self.folder / "app_cuda_api_sum.csv").write_text(
            "Time (%),Total Time (ns),Num Calls,Avg (ns),Name\n"
            + "".join(f"1.0,{ms}000000,{count},{ms * 1e6 / count},{name}\n" for name, ms, count in calls)
        )
        (pair,) = umscope_json(
            "compare",
            self.plain("one", 10),
            self.folder / "app_cuda_gpu_kern_sum.csv",
            self.folder / "app_cuda_api_sum.csv",
        )["pairs"]
        return pair

    def test_transfers_that_are_not_listed_show_in_the_hosts_waits(self):
        for call, part, ms, warning in (
            ("cudaMemcpy", "copy", 20, "copies_not_recorded"),
            ("cudaMemset", "kernel", 30, "memsets_not_recorded"),
            ("cudaMemPrefetchAsync", "migration", 20, "migrations_not_recorded"),
        ):
            with self.subTest(call):
                pair = self.with_calls((call, 30, 2))
                self.assertEqual(pair["candidate"]["parts_ns"][part], ms * 1e6)
                self.assert_range([pair["slowdown"], *pair["slowdown_range"]], [3, 1.98, 5])
                self.assertIn(warning, pair["warning_ids"])

    def test_a_quick_memset_is_not_charged_with_other_waits(self):
        pair = self.with_calls(("cudaMemset", 1, 2), ("cudaDeviceSynchronize", 30, 2))
        self.assertEqual(pair["candidate"]["parts_ns"]["kernel"], 11e6)

    def test_a_part_that_one_side_lacks_is_not_taken_for_zero(self):
        uploads = migrations(UP, 100, 10, 2)
        timed = self.plain("timed", 100, devices=[[uploads, fault_groups(10, 30)]])
        untimed = self.plain("untimed", 85, devices=[[uploads]])
        self.assertIn(
            "may be in GPU faults (up to 28.0 ms), but that part is not recorded for untimed",
            said(timed, untimed),
        )

    def test_a_change_that_rests_on_inferred_gaps_says_so(self):
        kernels = {"step()": (1, 100)}
        quick, slow = (
            write_summary(self.folder / f"{ms}.log", kernels, {"cudaDeviceSynchronize": (ms, 100)})
            for ms in (1, 9)
        )
        self.assertEqual(umscope_json("compare", quick, slow)["pairs"][0]["mechanism"], "inferred_idle")


class Metrics(Case):
    def tables(self):
        before = [migrations(UP, 640, 64, 12), fault_groups(90, 30)]
        after = [migrations(UP, 16, 32, 3, "2.0000MB", "2.0000MB")]
        return [
            write_summary(self.folder / f"{name}.log", devices=[rows])
            for name, rows in (("before", before), ("after", after))
        ]

    def test_memory_tables_alone_still_compare_bytes_counts_and_times(self):
        text = said(*self.tables(), status=(3,))
        self.assertIn(
            "after made 16 against 640 in before, moving 32 MiB against 64 MiB, in 3.00 ms against 12.0 ms",
            text,
        )
        self.assertIn("GPU fault groups 90 0 30.0 ms", text)

    def test_a_metric_needs_no_kernel_times(self):
        (pair,) = umscope_json("compare", *self.tables(), "--metric", "um_htod_bytes")["pairs"]
        found = [pair[key] for key in ("metric", "slowdown", "reading", "obstacle", "slowdown_range")]
        self.assertEqual(found, ["um_htod_bytes", 0.5, "less", None, None])
        self.assertEqual((pair["baseline"]["value"], pair["candidate"]["value"]), (64 << 20, 32 << 20))

    def test_a_rise_from_nothing_has_a_direction_and_no_ratio(self):
        (pair,) = umscope_json("compare", *reversed(self.tables()), "--metric", "gpu_fault_groups")["pairs"]
        self.assertEqual((pair["slowdown"], pair["reading"]), (None, "more"))

    def test_what_is_not_recorded_is_not_compared(self):
        files = self.plain("a", 10), self.plain("b", 20)
        (pair,) = umscope_json("compare", *files, "--metric", "repeat_bytes", status=(3,))["pairs"]
        self.assertIsNone(pair["slowdown"])
        self.assertIn("does not record repeat_bytes", pair["obstacle"])

    def test_a_measure_is_summed_over_ranks_and_its_median_taken_over_repeats(self):
        for variant, repeats in (
            ("explicit", [(10, 30)] * 3),
            ("managed", [(20, 60), (100, 20), (900, 900)]),
        ):
            for repeat, ranks in enumerate(repeats, 1):
                for rank, ms in enumerate(ranks):
                    self.plain(f"app-{variant}-{repeat}.rank{rank}", ms)
        (pair,) = umscope_json("compare", self.folder, "--metric", "kernel_ns")["pairs"]
        self.assertEqual(
            (pair["slowdown"], pair["slowdown_range"], pair["range_kind"]), (3, [2, 45], "bootstrap_95")
        )


class Rankings(Case):
    OPTIONS = ("--pattern", "{hint}", "--baseline", "none", "--metric", "kernel_ns")

    def places(self, *options):
        (ranking,) = umscope_json("compare", self.folder, *options)["rankings"]
        return [(each["variant"], each["place"]) for each in ranking["variants"]]

    def test_single_runs_tie_within_usual_noise(self):
        for name, ms in {"none": 100, "a": 97, "b": 104, "c": 300}.items():
            self.plain(name, ms)
        self.assertEqual(self.places(*self.OPTIONS), [("a", 1), ("none", 1), ("b", 1), ("c", 4)])
        self.assertIn("No variant is clearly faster than none.", said(self.folder, *self.OPTIONS))

    def test_repeats_tell_the_same_differences_apart(self):
        for name, ms in {"none": 100, "a": 97, "b": 104, "c": 104.1}.items():
            for repeat in range(5):
                self.plain(f"{name}-{repeat}", ms + repeat / 10)
        options = ("--pattern", "{hint}-{repeat}", *self.OPTIONS[2:])
        self.assertEqual(self.places(*options), [("a", 1), ("none", 2), ("b", 3), ("c", 3)])
        self.assertIn("a is fastest, at 0.970× of none.", said(self.folder, *options))

    def test_estimates_tie_where_their_bounds_meet(self):
        for name, ms in {"none": 100_000, "a": 1000, "b": 2000, "c": 10_000}.items():
            self.threaded(name, ms)
        self.assertEqual(self.places(*self.OPTIONS[:4]), [("a", 1), ("b", 1), ("c", 3), ("none", 4)])

    def test_other_work_wins_nothing(self):
        self.plain("none", 100)
        self.plain("a", 50)
        write_summary(self.folder / "b.log", {"other()": (1, 1)})
        self.assertEqual(self.places(*self.OPTIONS), [("a", 1), ("none", 2), ("b", None)])

    def test_each_large_change_has_its_mechanism(self):
        paging = [migrations(UP, 100, 10, 2), fault_groups(10, 5)]
        self.plain("none", 100, devices=[paging], cpu_faults=30)
        self.plain("same", 110, devices=[paging], cpu_faults=30)
        self.plain("longer", 900, devices=[paging], cpu_faults=30)
        self.plain("faults", 900, devices=[[paging[0], fault_groups(9000, 800)]], cpu_faults=30)
        remote = "64  2.0000MB  2.0000MB  2.0000MB  128.0000MB  -  Remote mapping from device"
        self.plain("remote", 900, devices=[[*paging, remote]], cpu_faults=30)
        evicted = [
            migrations(UP, 9000, 900, 90),
            migrations(DOWN, 400, 800, 80, largest="2.0000MB"),
            fault_groups(900, 800),
        ]
        self.plain("spills", 900, devices=[evicted], cpu_faults=30)
        rows = csv.DictReader(io.StringIO(umscope("compare", "--csv", self.folder, *self.OPTIONS[:4]).stdout))
        self.assertEqual(
            {row["hint"]: row["mechanism"] for row in rows},
            {
                "same": "",
                "longer": "kernels",
                "faults": "gpu_faults",
                "remote": "remote_access",
                "spills": "eviction",
            },
        )


class IntendedDifferences(Case):
    def warnings(self, values, commands):
        for value, command, launches in zip(values, commands, (1, 2)):
            write_summary(
                self.folder / f"{value}.log", {"step()": (100 * launches, launches)}, command=command
            )
        options = ("--pattern", "{size}", "--baseline", f"size={values[0]}")
        (pair,) = umscope_json("compare", self.folder, *options)["pairs"]
        return [each for each in pair["warning_ids"] if each.startswith("different")]

    def test_a_size_that_the_command_shows_is_no_reason_for_doubt(self):
        self.assertEqual(self.warnings((64, 128), ("./app -n 64", "./app -n 128")), [])

    def test_other_differences_still_are(self):
        found = self.warnings((64, 128), ("./app 5", "./app 10"))
        self.assertEqual(found, ["different_launch_counts", "different_arguments"])


class BeforeAndAfter(Case):
    def trace(self, name, base, prefetched=(), read_back=False):
        """A 2 MiB and an 8 MiB array, each sent up whole before the kernel or in small pieces during it."""
        rows, now = [], 0

        def move(start, size, piece, way, pause):
            nonlocal now
            for address in range(start, start + size, piece):
                what = f'"Tesla V100 (0)",,,{piece},"{address:#x}","[Unified Memory Memcpy {way}]"'
                rows.append(f"{now},{piece // 10},,,{what}\n")
                now += piece // 10 + pause

        arrays = {"small": (base, 2 << 20), "large": (base + (64 << 20), 8 << 20)}
        for array in prefetched:
            move(*arrays[array], 2 << 20, "HtoD", 0)
        start, first = now, len(rows)
        for array in arrays:
            if array not in prefetched:
                move(*arrays[array], 64 << 10, "HtoD", 90_000)
        now += 20_000_000
        rows.insert(first, f'{start},{now - start},1,,"Tesla V100 (0)","1","7",,,"step()"\n')
        if read_back:
            move(*arrays["small"], 16 << 10, "DtoH", 90_000)
        path = self.folder / f"{name}.csv"
        path.write_text(HEADER + "".join(rows))
        return path

    def fates(self, *files):
        (pair,) = umscope_json("compare", *files)["pairs"]
        found = pair["progress"]["findings"]
        return pair, [
            (each["fate"], each["id"], each["baseline_bytes"], each["candidate_bytes"]) for each in found
        ]

    def test_findings_are_followed_array_by_array_though_addresses_differ(self):
        before = self.trace("before", 0x7F00_0000_0000)
        _, fates = self.fates(before, self.trace("after", 0x7A31_4000_0000, ["large"], read_back=True))
        self.assertEqual(
            fates,
            [
                ("went", "demand_paging", 8 << 20, 0),
                ("remains", "demand_paging", 2 << 20, 2 << 20),
                ("new", "demand_paging_to_cpu", 0, 2 << 20),
            ],
        )

    def test_the_whole_plan_saves_what_it_expected(self):
        before = self.trace("before", 0x7F00_0000_0000)
        pair, _ = self.fates(before, self.trace("after", 0x7F00_0000_0000, ["small", "large"]))
        low, high = pair["progress"]["expected_saving_bounds_ns"]
        self.assertAlmostEqual(pair["progress"]["saving_ns"], 160 * 90_000, delta=1000)
        self.assertTrue(low <= pair["progress"]["saving_ns"] <= high, (low, high))

    def test_a_profile_that_records_less_clears_nothing(self):
        after = self.plain("after", 20, devices=[[migrations(UP, 5, 10, 1, "2.0000MB", "2.0000MB")]])
        _, fates = self.fates(self.trace("before", 0x7F00_0000_0000), after)
        self.assertEqual({(fate, bytes_after) for fate, _, _, bytes_after in fates}, {("cannot tell", None)})

    def test_a_finding_on_arrays_that_lie_apart_spans_them_all(self):
        (run,) = umscope_json("explain", self.trace("before", 0x7F00_0000_0000))["runs"]
        self.assertEqual(
            [(each["address"], each["size"]) for each in run["findings"]], [("0x7f0000000000", 72 << 20)]
        )


class Factors(Case):
    def test_means_are_over_the_programs_that_all_share_or_say_that_they_are_not(self):
        times = {"a": (10, 20, 40), "b": (10, 80, 160), "c": (10, 640, 0), "d": (10, 0, 10)}
        for app, each in times.items():
            for n, ms in enumerate(each, 1):
                if ms:
                    self.plain(f"{app}_{n}", 100 * ms)
        options = (self.folder, "--pattern", "{app}_{n}", "--baseline", "n=1")
        text = said(*options)
        self.assertIn("Geometric mean: 4.00× for n=2 (2 pairs of 3), 8.00× for n=3 (2 pairs of 3).", text)
        self.assertIn("over the 2 of 4 programs that are comparable in every row: a, b.", text)
        umscope("plot", "ratios", *options, "-o", self.folder / "f.gp")
        script = (self.folder / "f.gp").read_text()
        self.assertEqual(re.findall(r"'([\d.]+)×'", script)[-2:], ["4.00", "8.00"])
        self.assertIn("2 of 4 programs", script)

        means = umscope_json("compare", *options)["geometric_means"]
        self.assertEqual([round(mean["slowdown"], 1) for mean in means], [10.1, 4.0])
        self.assertEqual([round(mean["shared"]["slowdown"], 1) for mean in means], [4.0, 8.0])
        self.assertEqual(means[0]["shared"]["programs"], ["a", "b"])

        self.assertIn("not over the same programs", said(*options, "--where", "app=a,c,d"))
        means = umscope_json("compare", *options, "--where", "app=a,b")["geometric_means"]
        self.assertEqual([(mean["uneven"], "shared" in mean) for mean in means], [(False, False)] * 2)

    def test_sizes_with_units_sort_as_numbers_and_runs_are_suggested_as_repeats(self):
        for size in ("2GB", "16GB", "512MB"):
            for run in (1, 2):
                self.plain(f"{size}/run{run}", 10)
        self.assertIn("/run{repeat}'", umscope("table", self.folder).stderr)
        runs = umscope_json("table", self.folder, "--pattern", "{size}/run{repeat}")["runs"]
        self.assertEqual([run["factors"]["size"] for run in runs[::2]], ["512MB", "2GB", "16GB"])
