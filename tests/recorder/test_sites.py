"""Call sites, variables, names for memory and the arguments of hints, from user_code.c."""

import os
import shutil
import subprocess

import test_recorder
from harness import umscope
from recordings import calls, read_recording, source_line
from test_recorder import HTOD, PROGRAM, START, counter, upload

ARRAYS = [
    ("1000", "weights", "cuMemAllocManaged(&weights, 1000, CU_MEM_ATTACH_GLOBAL);"),
    ("2000", "grid.u", "cuMemAllocManaged(&grid.u, 2000, CU_MEM_ATTACH_GLOBAL);"),
    ("3000", "left", "allocate_into(&left, 3000);"),
    ("4000", "right", "allocate_into(&right, 4000);"),
    # Two on one line: either name could be the wrong one.
    ("5000", None, "(void)cuMemAllocManaged(&left, 5000, 1), (void)cuMemAllocManaged(&right, 6000, 1);"),
    ("6000", None, "(void)cuMemAllocManaged(&left, 5000, 1), (void)cuMemAllocManaged(&right, 6000, 1);"),
]


def arrays(recording):
    return [(call["bytes"], call.get("variable"), source_line(call)) for call in calls(recording, "allocate")]


class Sites(test_recorder.RecorderTest):
    def record_copy(self, *steps, strip=False):
        program = shutil.copy(PROGRAM, self.folder / "app")
        if strip:
            subprocess.run(["strip", program], check=True)
        self.command[-1] = program
        return self.record(*START, *steps)

    def test_an_allocation_has_its_line_and_variable_also_through_a_helper(self):
        self.assertEqual(arrays(self.record(*START, "user 1 :arrays")), ARRAYS)
        self.assertEqual(arrays(self.exported()), ARRAYS)
        self.assertNotIn("warning", self.said)

    def test_a_chain_is_written_once(self):
        once = len(self.record(*START, "user 1 :arrays").values("frame"))
        run = self.record(*START, "user 50 :arrays")
        self.assertEqual((len(run.values("frame")), len(calls(run, "allocate"))), (once, 300))

    def test_a_call_that_failed_is_left_out(self):
        self.assertEqual(self.record(*START, "fail-calls 2", "user 1 :hints").values("call"), [])

    def test_only_a_kernels_first_launch_is_noted(self):
        first = calls(self.record(*START, "user 3 :launches"), "launch")
        self.assertEqual(
            [(call["name"], source_line(call).split("/* ")[1]) for call in first],
            [("step(float*)", "first step */"), ("sum()", "first sum */")],
        )

    def test_hints_have_their_arguments(self):
        run = self.record(*START, "user 1 :hints")
        batched = "CUDA 13" in run.values("tool")[0]
        expected = {
            "prefetch": ["0x1000 10 -1", "0x2000 20 1", "0x3000 30 -1", "0x4000 40 1"]
            + ["0x7000 70 -1", "0x8000 80 -1", "0x9000 90 1"] * batched,
            "advise": ["0x5000 50 -2 1", "0x6000 60 1 5"] + ["0x7000 70 -1 3"] * (not batched),
            "discard": ["0x7000 70", "0x8000 80", "0x9000 90"] * batched,
        }
        keys = ("address", "bytes", "location", "advice")
        for recording in (run, self.exported()):
            for kind, wanted in expected.items():
                found = [
                    " ".join(call[key] for key in keys if key in call) for call in calls(recording, kind)
                ]
                self.assertEqual(found, wanted)
            self.assertIn("hints", recording.values("recorded"))
            self.assertIn("cuMemPrefetchAsync_ptsz", source_line(calls(recording, "prefetch")[1]))

    def test_nvtx_names_a_part_of_a_pool(self):
        run = self.record(*START, "user 1 :pool")
        if "CUDA 12" in run.values("tool")[0] and not calls(run, "name"):
            self.skipTest("this toolkit's NVTX cannot name memory")
        self.assertEqual(
            [(call["address"], call["bytes"], call["name"]) for call in calls(run, "name")],
            [("0x7f0000001000", "512", 'halo "east"')],
        )

    def test_a_stripped_program_says_so_and_its_unstripped_copy_gives_the_lines(self):
        run = self.record_copy("user 1 :arrays", strip=True)
        self.assertIn("app has no source lines", self.said)
        self.assertEqual([call.get("line") for call in calls(run, "allocate")], [None] * len(ARRAYS))
        again = self.folder / "again.csv"
        umscope("export", self.output, "--binary", PROGRAM, "--format", "nvprof-csv", "-o", again)
        self.assertEqual(arrays(read_recording(again)), ARRAYS)

    def test_another_program_gives_no_lines(self):
        self.record_copy("user 1 :arrays", strip=True)
        done = umscope(
            "export", self.output, "--binary", shutil.which("true"), "--format", "nvprof-csv", "-o", "-"
        )
        self.assertIn("not the build", done.stderr)
        self.assertNotIn("line=", done.stdout)

    def test_a_source_newer_than_the_program_gives_lines_and_no_names(self):
        self.command[-1] = shutil.copy(PROGRAM, self.folder / "app")
        os.utime(self.command[-1], (1, 1))
        run = self.record(*START, "user 1 :arrays")
        self.assertEqual(arrays(run), [(size, None, line) for size, _, line in ARRAYS])
        self.assertIn("has changed since the program was built", self.said)

    def test_records_are_fetched_before_a_reset(self):
        self.assertEqual(self.record(*START, upload(5000), "reset-and-vanish").copied("HtoD"), 5000)

    def test_totals_do_not_depend_on_the_keys_that_an_older_reader_passes_over(self):
        self.record(*START, "user 1 :arrays", "user 1 :hints", counter(HTOD, 500, 600, 4096))
        lines = self.output.read_text().splitlines()
        old = [
            line
            for line in lines
            if not line.startswith(("======== umscope: frame:", "======== umscope: call:"))
        ]
        (self.folder / "old.csv").write_text("\n".join(old) + "\n")
        self.assertLess(len(old), len(lines))
        self.assertEqual(self.summary(self.folder / "old.csv")["totals"], self.summary()["totals"])
