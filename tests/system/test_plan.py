"""The plan that explain opens with, on synthetic recordings."""

import unittest

from harness import scratch, umscope, umscope_json
from plan_traces import EVERY_KIND, MIB, A, B, Recording, between_gpus, two_gpus, with_lines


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
