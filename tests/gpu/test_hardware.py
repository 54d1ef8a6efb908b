"""Records real programs on a real GPU: `make test-gpu`. None of them uses managed memory.

Tests that need nsys or PyTorch are skipped without them.
"""

import importlib.util
import os
import re
import shutil
import signal
import sqlite3
import statistics
import subprocess
import sys
import time
import unittest
from contextlib import closing

from harness import ROOT, UMSCOPE, scratch, umscope, umscope_json
from recordings import Recording, calls, read_recording, source_line

WORKLOAD = str(UMSCOPE.parent / "gpu-workload")
MIB = 1 << 20
COPIES = {
    "kernel_count": 5,
    "copy_htod_bytes": 1000003 + 64 * MIB + 4096,
    "copy_dtoh_bytes": 1000003 + 7 + 4096,
    "copy_dtod_bytes": 32 * MIB,
}
TORCH_PROGRAM = """
import torch
x = torch.ones(1024, 1024).cuda()
with torch.cuda.nvtx.range("product"):
    y = (x @ x).relu().cpu()
print(int(y[0, 0]))
"""
# Sizes tell its arrays apart, and each allocating line ends in a comment with the size and the name to find.
SITES = {
    int(size): (name or None, line.strip())
    for line in (ROOT / "tests/gpu/sites.cu").read_text().splitlines()
    for size, name in re.findall(r"// (\d+) ?(\S*)$", line)
}
LAUNCHES = ["fill<<<1, 32>>>(input);", "scale<float><<<1, 32>>>(values, 2);"]
needs_nsys = unittest.skipUnless(shutil.which("nsys"), "nsys is not on PATH")


class HardwareTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = scratch(self)
        self.output = self.folder / "run.csv"

    def command(self, tool: str, *program: str) -> list[str]:
        return [str(UMSCOPE), "record", "--with", tool, "-o", str(self.output), "--", *program]

    def record(self, tool: str, *program: str, status: int = 0) -> str:
        done = subprocess.run(
            self.command(tool, *program), capture_output=True, text=True, timeout=120, check=False
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stdout

    def assert_whole(self, recording: Recording) -> None:
        self.assertTrue(recording.is_complete())
        self.assertEqual(recording.values("dropped") + recording.values("warning"), [])

    def assert_totals(self, expected: dict[str, int]) -> None:
        (run,) = umscope_json("summary", self.output)["runs"]
        self.assertEqual({key: run["totals"][key] for key in expected}, expected)

    def test_recorded_bytes_equal_the_bytes_copied(self) -> None:
        self.assertEqual(self.record("cupti", WORKLOAD, "copies", "5", status=5), "copied\n")
        run = read_recording(self.output)
        self.assert_whole(run)
        for direction in ("HtoD", "DtoH", "DtoD"):
            self.assertEqual(run.copied(direction), COPIES[f"copy_{direction.lower()}_bytes"])
        self.assertEqual([row["Size"] for row in run.named("[CUDA memset]")], ["12345"])
        names = [row["Name"] for row in run.kernels()]
        self.assertEqual(names, ["void increment<char>(char*, unsigned long)"] * COPIES["kernel_count"])
        self.assertEqual(
            [row["Label"] for row in run.named("[NVTX range]")], ['before "CUDA" starts', "pinned"]
        )
        pinned = run.named("[NVTX range]")[1]
        (memset,) = run.named("[CUDA memset]")
        self.assertTrue(0 < int(memset["Start"]) - int(pinned["Start"]) < int(pinned["Duration"]))
        allocations = {
            (row["Allocation Kind"], int(row["Allocation Size"])) for row in run.named("[Allocation]")
        }
        self.assertLessEqual({("Device", 1000003), ("Pinned", 64 * MIB)}, allocations)
        self.assertEqual(len(run.named("cudaMemcpy")), 5)
        self.assertEqual(run.values("exit status"), ["5"])
        self.assertTrue(run.values("driver"))
        gpu = run.values("device")[0].split("name=")[1]
        self.assertEqual({row["Device"] for row in run.kernels()}, {f"{gpu} (0)"})
        self.assert_totals(COPIES)

    def test_all_unified_memory_counters_are_enabled(self) -> None:
        self.record("cupti", WORKLOAD, "launches", "1")
        run = read_recording(self.output)
        self.assertEqual(run.values("not recorded"), [])
        self.assertIn("migrations cpu-faults gpu-faults thrashing addresses causes", run.values("recorded"))

    @unittest.skipUnless(importlib.util.find_spec("torch"), "PyTorch is not installed")
    def test_pytorch(self) -> None:
        self.assertEqual(self.record("cupti", sys.executable, "-c", TORCH_PROGRAM), "1024\n")
        run = read_recording(self.output)
        self.assert_whole(run)
        self.assertEqual((run.copied("HtoD"), run.copied("DtoH")), (4 * MIB, 4 * MIB))
        self.assertGreaterEqual(len(run.kernels()), 2)
        self.assertIn("product", [row["Label"] for row in run.named("[NVTX range]")])
        # Its pools are allocated in libraries that no user edits, so any name or line would be wrong.
        self.assertGreater(len(calls(run, "allocate")), 0)
        self.assertEqual(run.values("frame"), [])
        self.assertIn("product", [call.get("range") for call in calls(self.exported(), "allocate")])

    def exported(self, *options: object) -> Recording:
        umscope("export", self.output, *options, "--format", "nvprof-csv", "-o", self.folder / "again.csv")
        return read_recording(self.folder / "again.csv")

    def assert_sites(self, run: Recording) -> None:
        found = {
            int(call["bytes"]): (call.get("variable"), source_line(call) if "line" in call else None)
            for call in calls(run, "allocate")
            if int(call["bytes"]) in SITES
        }
        self.assertEqual(found, SITES)
        ours = [call for call in calls(run, "launch") if "cub::" not in call["name"]]
        self.assertEqual([source_line(call) for call in ours], LAUNCHES)

    def test_arrays_have_their_names_and_lines(self) -> None:
        for level in ("O0", "O2"):
            with self.subTest(level):
                self.record("cupti", str(UMSCOPE.parent / f"gpu-sites-{level}"))
                run = read_recording(self.output)
                self.assert_whole(run)
                self.assert_sites(run)
                self.assertLessEqual(
                    {call["name"] for call in calls(run, "launch")}, {row["Name"] for row in run.kernels()}
                )
                # What ties a call to its allocation is that the record's time falls inside it.
                spans = {
                    call["address"]: (int(call["start"]), int(call["end"])) for call in calls(run, "allocate")
                }
                for row in run.named("[Allocation]"):
                    if int(row["Allocation Size"]) in SITES:
                        start, end = spans[row["Virtual Address"]]
                        self.assertTrue(start <= int(row["Start"]) <= end, (row, start, end))
                if "CUDA 13" in run.values("tool")[0]:
                    self.assertEqual(
                        [(call["name"], call["bytes"]) for call in calls(run, "name")], [("halo", "256")]
                    )

    def test_a_stripped_program_gets_its_lines_from_a_copy(self) -> None:
        whole, stripped = UMSCOPE.parent / "gpu-sites-O2", self.folder / "stripped"
        subprocess.run(["strip", "-o", stripped, whole], check=True)
        self.record("cupti", str(stripped))
        self.assertEqual(
            [call for call in calls(read_recording(self.output), "allocate") if "line" in call], []
        )
        self.assert_sites(self.exported("--binary", whole))

    @needs_nsys
    def test_nsys_call_chains_give_the_same_lines(self) -> None:
        program = UMSCOPE.parent / "gpu-sites-O2"
        self.output = self.folder / "run.sqlite"
        umscope("record", "--with", "nsys", "--call-chains", "-o", self.output, "--", program)
        run = self.exported("--binary", program)
        lined = [call for call in calls(run, "allocate") if "line" in call and int(call["bytes"]) in SITES]
        self.assertGreaterEqual(len(lined), 8)
        for call in lined:
            self.assertEqual((call.get("variable"), source_line(call)), SITES[int(call["bytes"])])
        self.assertEqual([source_line(call) for call in calls(run, "launch")][1:], LAUNCHES)
        self.assertEqual(len(run.named("cudaLaunchKernel")), len(run.kernels()))

    def test_a_reset_loses_nothing(self) -> None:
        self.record("cupti", WORKLOAD, "resets")
        self.assert_whole(read_recording(self.output))
        self.assert_totals({"kernel_count": 2, "copy_htod_bytes": 1200, "copy_dtoh_bytes": 1200})

    def test_each_process_gets_a_file(self) -> None:
        for mode in ("forks", "range-then-forks"):
            with self.subTest(mode):
                self.output = self.folder / mode / "run.csv"
                self.record("cupti", WORKLOAD, mode)
                runs = [read_recording(path) for path in self.output.parent.iterdir()]
                self.assertEqual(sorted(run.copied("HtoD") for run in runs), [1000, 2000, 3000])
                self.assertEqual(read_recording(self.output).copied("HtoD"), 1000)
                for run in runs:
                    self.assert_whole(run)
                    self.assertEqual(run.values("not recorded"), [])

    def test_a_killed_program_leaves_what_was_flushed(self) -> None:
        for number in (signal.SIGKILL, signal.SIGINT):
            command = self.command("cupti", WORKLOAD, "idle")
            with self.subTest(number.name), subprocess.Popen(command, stdout=subprocess.PIPE) as umscope:
                assert umscope.stdout
                program = int(umscope.stdout.readline())
                os.kill(program if number == signal.SIGKILL else umscope.pid, number)
                self.assertEqual(umscope.wait(30), 128 + number)
                run = read_recording(self.output)
                self.assertFalse(run.is_complete())
                self.assertEqual(run.values("exit signal"), [str(int(number))])
                self.assert_totals({"kernel_count": 1, "copy_htod_bytes": 5000, "copy_dtoh_bytes": 5000})

    @needs_nsys
    def test_nsys_gives_the_same_totals(self) -> None:
        self.output = self.folder / "run.sqlite"
        self.assertEqual(self.record("auto", WORKLOAD, "copies", "5", status=5), "copied\n")
        with closing(sqlite3.connect(self.output)) as database:
            query = "SELECT sum(bytes) FROM CUPTI_ACTIVITY_KIND_MEMCPY WHERE copyKind = 1"
            self.assertEqual(database.execute(query).fetchone()[0], COPIES["copy_htod_bytes"])
        self.assert_totals(COPIES)

    def print_overhead(self, mode: str, count: int) -> None:
        """The figures that docs/validation.md quotes. The recorder runs last, and leaves its profile."""
        program = (WORKLOAD, mode, str(count))
        nsys = self.command("nsys", *program)
        commands = {
            "none": list(program),
            "nsys": nsys,
            "nsys --call-chains": [*nsys[:2], "--call-chains", *nsys[2:]],
            "cupti": self.command("cupti", *program),
        }
        loops: dict[str, list[float]] = {tool: [] for tool in commands}
        walls: dict[str, list[float]] = {tool: [] for tool in commands}
        for _ in range(int(os.environ.get("REPEATS", "5"))):
            for tool, command in commands.items():
                start = time.perf_counter()
                loops[tool].append(
                    float(subprocess.check_output(command, stderr=subprocess.DEVNULL)) / count * 1e6
                )
                walls[tool].append(time.perf_counter() - start)
        run = read_recording(self.output)
        self.assert_whole(run)
        print(f"\n{count} {mode} on {run.values('device')[0]}, driver {run.values('driver')}")
        for tool, loop in loops.items():
            print(
                f"{tool}: {statistics.median(loop):.2f} us each ({min(loop):.2f} to {max(loop):.2f}),"
                f" whole command {statistics.median(walls[tool]):.2f} s"
            )

    @needs_nsys
    def test_overhead_of_a_launch(self) -> None:
        self.print_overhead("launches", 100_000)
        self.assertEqual(len(read_recording(self.output).kernels()), 100_000)

    @needs_nsys
    def test_overhead_of_an_allocation(self) -> None:
        self.print_overhead("allocations", 5000)
        self.assertEqual(len(read_recording(self.output).named("[Free]")), 5000)
