"""The plan that explain opens with, on synthetic recordings."""

import unittest

from harness import scratch, umscope, umscope_json
from plan_traces import EVERY_KIND, MIB, A, B, Recording, between_gpus, two_gpus, with_lines
from summaries import fault_groups, migrations


def summary(launches, longest, up, down, groups, cpu_faults, more=""):
    """Synthetic, with 1 s of kernels, half of it in faults. Migrations are (count, largest, MiB)."""
    mean = 1000 / launches
    moved = [
        migrations(name, count, mib, mib / 10, largest=largest)
        for name, (count, largest, mib) in (("Host To Device", up), ("Device To Host", down))
    ]
    return f"""==1== Profiling result:
            Type  Time(%)      Time     Calls       Avg       Min       Max  Name
 GPU activities:  100.00%  1.00000s  {launches}  {mean:.4f}ms  {mean / 2:.4f}ms  {longest}  step(float*)

==1== Unified Memory profiling result:
Device "Tesla T4 (0)"
   Count  Avg Size  Min Size  Max Size  Total Size  Total Time  Name
    {moved[0]}
    {moved[1]}
    {fault_groups(groups, 500)}
{more}Total CPU Page faults: {cpu_faults}
"""


def bare_trace(steps):
    """A synthetic nsys trace without addresses. Uploads lie in the work."""
    names = {
        "kernel": "step(float *)",
        "memset": "[CUDA memset]",
        "up": "[CUDA memcpy Unified Host-to-Device]",
        "down": "[CUDA memcpy Unified Device-to-Host]",
    }
    lines, now = ["Start (ns),Duration (ns),CorrId,GrdX,Bytes (B),Device,Ctx,Strm,Name"], 0
    for step in steps.split():
        now += 300_000 if step == "up" else 1_000_000
        duration = 5_000 if step in ("up", "down") else 500_000
        grid, size = ("1", "") if step == "kernel" else ("", "65536")
        lines.append(f"{now},{duration},1,{grid},{size},Tesla T4 (0),1,7,{names[step]}")
    return "\n".join(lines) + "\n"


class WithoutAddresses(unittest.TestCase):
    def explain(self, text):
        self.path = scratch(self) / "run.txt"
        self.path.write_text(text)
        return umscope_json("explain", self.path)["runs"][0]

    def test_uploads_that_no_first_touch_supplied_are_ping_pong(self):
        for up, down, faults, hint in (
            ((2048, "60.000KB", 64), (2000, "60.000KB", 62.5), 1006, "copy_values"),
            ((12000, "0.9961MB", 2000), (12000, "0.9961MB", 2000), 6006, "prefetch_each_way"),
        ):
            run = self.explain(summary(1000, "3.0000ms", up, down, 1010, faults))
            first, second = run["findings"]
            self.assertEqual((first["id"], first["hint"], first["confidence"]), ("ping_pong", hint, "medium"))
            self.assertEqual(second["id"], "demand_paging")
            self.assertLessEqual(second["at_most_ns"], 3_000_000)
            places = [step["place"].split(" of ")[0] for step in run["plan"]["steps"]]
            self.assertEqual(places[:2], ["before each launch", "after each launch"])

    def test_an_array_that_launches_go_through_slice_by_slice_is_not(self):
        swept = (768, "0.9961MB", 128)
        run = self.explain(summary(100, "20.000ms", swept, swept, 400, 768))
        self.assertEqual([f["id"] for f in run["findings"]], ["demand_paging", "demand_paging_to_cpu"])
        self.assertGreaterEqual(run["findings"][0]["at_most_ns"], 490_000_000)
        self.assertEqual(run["plan"]["kernel_ns"], 980_000_000)
        self.assertNotIn("about", umscope("explain", self.path).stdout.split("//")[0])

    def test_more_going_up_than_the_cpu_ever_had_gets_no_prefetch(self):
        for faults, finding in ((12, "repeated_upload"), (600, "demand_paging")):
            run = self.explain(
                summary(1, "1.00000s", (4000, "512.00KB", 200), (12, "0.9961MB", 2), 90, faults)
            )
            self.assertEqual([step["finding"] for step in run["plan"]["steps"]], [finding])

    def test_a_prefetch_is_not_credited_with_faults_that_may_only_map(self):
        mapped = (
            "      90  1.0000MB  64.000KB  2.0000MB  90.00000MB           -  Remote mapping from device\n"
        )
        for more, verdict in (("", "faster"), (mapped, "untimed")):
            text = summary(1, "1.00000s", (384, "0.9961MB", 64), (2, "60.000KB", 0.0625), 96, 193, more)
            self.assertEqual(self.explain(text)["plan"]["verdict"], verdict)

    def test_a_trace_shows_ping_pong_by_its_order(self):
        run = self.explain(bare_trace("kernel up down " * 20))
        self.assertEqual(run["findings"][0]["id"], "ping_pong")
        run = self.explain(bare_trace("kernel up " * 20 + "down " * 20))
        self.assertNotIn("ping_pong", [finding["id"] for finding in run["findings"]])

    def test_steps_are_in_program_order_when_the_cpu_reads_before_any_launch(self):
        for steps, last in (
            ("memset up down down kernel up down", "after the launch of step"),
            ("memset up down down down kernel up", "after the memset at 1.00 ms"),
        ):
            places = [step["place"] for step in self.explain(bare_trace(steps))["plan"]["steps"]]
            self.assertEqual(places, ["before the memset at 1.00 ms", last, last])


class Plan(unittest.TestCase):
    def explain(self, recording, *options):
        self.path = recording.write(scratch(self) / "run.csv")
        return umscope_json("explain", self.path, *options)["runs"][0]

    def calls(self, recording, *options):
        return [step["call"] for step in self.explain(recording, *options)["plan"]["steps"]]

    def test_it_has_the_names_sizes_and_lines_of_the_program(self):
        run = self.explain(with_lines())
        before = "before the launch of gemm, at gemm.cu:88"
        after = "after the launch of gemm, before the CPU's access at gemm.cu:97"
        self.assertEqual(
            [(step["call"], step["array"], step["place"]) for step in run["plan"]["steps"]],
            [
                ("cudaMemPrefetchAsync(weights, 2097152, 0, 0);", "weights", before),
                ("cudaMemPrefetchAsync(result, 4194304, 0, 0);", "result", before),
                (
                    "cudaMemPrefetchAsync((char *)result + 2097152, 2097152, cudaCpuDeviceId, 0);",
                    "result",
                    after,
                ),
                ("cudaStreamSynchronize(0);", None, after),
            ],
        )
        places = {array["name"]: array["allocated_at"] for array in run["ranges"]}
        self.assertEqual(places, {"weights": "gemm.cu:61", "result": "gemm.cu:62"})
        self.assertEqual(
            [(site["line"], site["arrays"]) for site in run["instructions"]], [("gemm.cu:97", "result")]
        )
        shown = umscope("explain", self.path).stdout
        self.assertLess(shown.index("Add 4 lines: about"), shown.index("2 findings"))
        self.assertEqual(shown.count("cudaMemPrefetchAsync("), 3)
        self.assertEqual(shown.count("\n  When "), 2)

    def test_the_calls_follow_the_programs_cuda_unless_told(self):
        new = "cudaMemPrefetchAsync(weights, 2097152, {cudaMemLocationTypeDevice, 0}, 0, 0);"
        self.assertEqual(self.calls(with_lines("cuda: 13.0"))[0], new)
        self.assertEqual(self.calls(with_lines("cuda: 12.4"), "--cuda", "13")[0], new)
        self.assertNotEqual(self.calls(with_lines("cuda: 13.0"), "--cuda", "12")[0], new)

    def test_letters_are_said_to_be_a_windows_own(self):
        self.explain(two_gpus())
        self.assertNotIn("this window alone", umscope("explain", self.path).stdout)
        self.assertIn("this window alone", umscope("explain", self.path, "--from", "1ns").stdout)

    def test_a_plan_that_may_gain_much_is_kept_though_it_may_also_lose(self):
        path = scratch(self) / "model.csv"
        script = "array a 64MB; array c 64MB; cpu write a; gpu read a write c"
        umscope("simulate", "--model", "on-demand", "-e", script, "-o", path)
        plan = umscope_json("explain", path)["runs"][0]["plan"]
        self.assertEqual(
            (plan["verdict"], [step["array"] for step in plan["steps"]]), ("untimed", ["a", "c"])
        )

    def test_each_gpu_gets_its_own_part(self):
        self.assertEqual(
            self.calls(two_gpus()),
            [
                "cudaMemPrefetchAsync(A, 2097152, 0, 0);",
                "cudaMemPrefetchAsync((char *)A + 2097152, 2097152, 1, 0);",
            ],
        )
        self.assertEqual(
            self.calls(two_gpus(overlapping=True)),
            ["cudaMemPrefetchAsync((char *)A + offset, size, device, 0);"],
        )

    def test_a_gpu_without_a_number_is_named(self):
        path = scratch(self) / "two.csv"
        self.assertIn(
            ", for each GPU that uses it", umscope("explain", two_gpus(overlapping=True).write(path)).stdout
        )
        text = two_gpus().write(path).read_text()
        path.write_text(text.replace("Tesla T4 (0)", "Tesla T4").replace("Tesla T4 (1)", "Tesla P4"))
        shown = umscope("explain", path).stdout
        self.assertRegex(shown, r"\(A, 2097152, device, 0\);  // 2 MiB, for Tesla T4\n")
        self.assertRegex(shown, r"A \+ 2097152, 2097152, device, 0\);  // 2 MiB, for Tesla P4\n")

    def test_a_name_is_never_code(self):
        for name, pointer in (("grid.u", "grid.u"), ("f(); x", "f____x"), ("new", "array_new"), ("a[", "a_")):
            (call,) = self.calls(Recording().launch((A, 2 * MIB)), "--name", f"{A:#x}+2MiB={name}")
            self.assertEqual(call, f"cudaMemPrefetchAsync({pointer}, 2097152, 0, 0);")
        path = Recording().launch((A, 2 * MIB), name="continues\\").write(self.path)
        self.assertIn("// before the launch of continues/\n", umscope("explain", path).stdout)

    def test_a_hint_gets_its_bytes_and_risk_but_no_time(self):
        plan = self.explain(between_gpus())["plan"]
        (step,) = plan["steps"]
        self.assertEqual((plan["verdict"], plan["active_ns"], plan["kernel_ns"]), ("untimed", None, None))
        self.assertEqual(step["bytes"], 28 * MIB)
        self.assertIn("slower", step["risk"])
        self.assertIn("then measure", umscope("explain", self.path).stdout)

    def test_recorded_read_mostly_advice_is_blamed_by_array_and_line(self):
        recording = Recording(
            "recorded: hints",
            'frame: chain=1 chosen=1 file="cfd.cu" line=40',
            f"call: kind=advise address={B:#x} bytes={MIB} advice=1 chain=1",
        ).launch((A, MIB), (B, MIB))
        for _ in range(30):
            recording.launch(
                inside=lambda it: it.add("[Unified Memory GPU page faults]", 99_000, value=1, address=B)
            )
        run = self.explain(recording)
        self.assertEqual(
            (run["findings"][0]["id"], run["findings"][0]["confidence"]), ("read_mostly_written", "high")
        )
        (step,) = run["plan"]["steps"]
        self.assertEqual((step["array"], step["call"]), (run["ranges"][0]["name"], None))
        self.assertIn("at cfd.cu:40: Remove cudaMemAdviseSetReadMostly", umscope("explain", self.path).stdout)

    def test_every_kind_of_step_has_a_case(self):
        for hint, make in EVERY_KIND:
            self.assertIn(hint, [step["hint"] for step in self.explain(make())["plan"]["steps"]])

    def test_a_slow_launch_is_set_against_the_fastest_and_against_paging(self):
        for extra_ns, verdict in ((0, "Paging can account"), (5_000_000, "Paging cannot account")):
            recording = Recording().launch(
                (A, 2 * MIB), inside=lambda it, ns=extra_ns: setattr(it, "now", it.now + ns)
            )
            shown = umscope("explain", recording.launch().launch().write(scratch(self) / "run.csv")).stdout
            self.assertIn(f"against 100 µs for the fastest. {verdict}", " ".join(shown.split()))
