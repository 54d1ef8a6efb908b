"""`umscope record` against stand-ins for the driver, nvprof and nsys. It needs no CUDA."""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from harness import FIXTURES, PATIENCE_SECONDS, UMSCOPE, scratch, umscope, umscope_json

STANDINS = FIXTURES / "record"
TURING, HOPPER, KEPLER = "75 12040 0", "90 13000 0", "37 11040 0"
NSYS_DATABASE = """
    CREATE TABLE StringIds(id INTEGER PRIMARY KEY, value); INSERT INTO StringIds VALUES (1, 'step');
    CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL AS SELECT 10 AS start, 90 AS end, 1 AS shortName;
    CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY AS SELECT 20 AS start, 30 AS end, 4096 AS bytes, 11 AS copyKind;
    CREATE TABLE CUDA_UM_CPU_PAGE_FAULT_EVENTS AS SELECT 5 AS start, 4096 AS address;
    CREATE TABLE CUDA_UM_GPU_PAGE_FAULT_EVENTS AS
        SELECT 15 AS start, 30 AS end, 4096 AS address, 1 AS numberOfPageFaults;"""
NVPROF_DATABASE = """
    CREATE TABLE Version AS SELECT 11 AS version;
    CREATE TABLE StringTable(_id_ INTEGER PRIMARY KEY, value); INSERT INTO StringTable VALUES (1, 'step');
    CREATE TABLE CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL AS SELECT 10 AS start, 90 AS end, 1 AS name;
    CREATE TABLE CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER AS
        SELECT 20 AS start, 30 AS end, 1 AS counterKind, 4096 AS value, 4096 AS address
        UNION SELECT 15, 30, 4, 1, 4096;"""


def build_library(path, *source):
    path.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(["cc", "-shared", "-fPIC", "-o", path, *source], check=True)


class RecordTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        """Installs a copy of umscope, so that a recorder built beside the original is not found."""
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.prefix = Path(folder.name)
        build_library(cls.prefix / "driver/libcuda.so.1", STANDINS / "libcuda.c")
        (cls.prefix / "bin").mkdir()
        shutil.copy(UMSCOPE, cls.prefix / "bin/umscope")
        (cls.prefix / "bin/python3").symlink_to(sys.executable)
        (cls.prefix / "bin/sh").symlink_to(shutil.which("sh"))

    def setUp(self):
        self.folder = scratch(self)

    def record(self, *words, script="true", gpu=TURING, status=0, **variables):
        environment = {
            "PATH": f"{STANDINS}:{self.prefix}/bin",
            "LD_LIBRARY_PATH": str(self.prefix / "driver"),
            "STANDIN_GPU": gpu,
        }
        command = [
            self.prefix / "bin/umscope",
            "record",
            *words,
            *(["--", "sh", "-c", script] if script else []),
        ]
        done = subprocess.run(
            command,
            cwd=self.folder,
            env=environment | variables,
            input="typed\n",
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
            check=False,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def files(self):
        return sorted(str(path.relative_to(self.folder)) for path in self.folder.rglob("*") if path.is_file())


class Choice(RecordTest):
    def install_recorder(self, cuda):
        source = self.folder / "recorder.c"
        source.write_text(f"const int umscope_recorder_cuda_major = {cuda};")
        library = self.prefix / "lib/umscope/libumscope-recorder.so"
        build_library(library, source)
        self.addCleanup(library.unlink)

    def test_the_gpu_decides(self):
        self.assertRegex(
            self.record("-o", "a").stderr, r"with nvprof \(.*\) on Test GPU 0, compute capability 7\.5"
        )
        self.assertRegex(self.record("-o", "b", gpu=HOPPER).stderr, r"with nsys .*; nvprof refuses GPUs")
        self.assertRegex(
            self.record("-o", "c.sqlite", gpu=KEPLER).stderr, r"with nvprof .*; nsys needs a GPU"
        )
        self.assertIn("with nsys", self.record("-o", "d.sqlite").stderr)

    def test_an_installed_recorder_is_preferred_for_a_csv_name_if_the_driver_can_run_it(self):
        self.install_recorder(cuda=13)
        said = self.record("-o", "a.csv", gpu=HOPPER, status=2).stderr
        self.assertRegex(said, r"with cupti \(.*/lib/umscope/libumscope-recorder.so\)")
        self.assertIn("sh never started CUDA", said)
        said = self.record("-o", "a.csv", gpu="90 12080 0").stderr
        self.assertRegex(said, "with nsys .*built with CUDA 13, and the driver runs CUDA 12")

    def test_tools_that_start_at_turing_are_not_trusted_on_volta(self):
        self.install_recorder(cuda=13)
        volta = "70 13000 0"
        self.assertIn(
            "build it with CUDA 12", self.record("--with", "cupti", "-o", "a", gpu=volta, status=2).stderr
        )
        caution = "recent releases of nsys do not support"
        self.assertIn(caution, self.record("--with", "nsys", "-o", "a", gpu=volta).stderr)
        self.assertNotIn(caution, self.record("--with", "nsys", "-o", "b").stderr)

    def test_a_tool_that_cannot_work_is_refused_before_the_program_runs(self):
        (self.folder / "text.so").write_text("not a library")
        for words, reason in (
            (["--with", "nvprof"], "nvprof refuses"),
            (["--with", "cupti"], "make recorder"),
            (["--with", "cupti", "--profiler-path", "text.so"], "does not load"),
            (["--with", "nsys", "--profiler-path", "/no/nsys"], "/no/nsys is not"),
            (["--profiler-path", "nsys"], "say which tool"),
        ):
            with self.subTest(words):
                done = self.record(*words, "-o", "a", script="echo ran", gpu=HOPPER, status=2)
                self.assertIn(reason, done.stderr)
                self.assertEqual(done.stdout, "")

    def test_no_gpu_no_driver_and_no_permission(self):
        for result, variables, reason in (
            (100, {}, "no GPU: "),
            (100, {"CUDA_VISIBLE_DEVICES": ""}, "no GPU is visible with CUDA_VISIBLE_DEVICES=''"),
            (34, {}, "no NVIDIA driver"),
            (800, {}, "no permission"),
            (803, {}, "does not start: the driver's own words"),
        ):
            with self.subTest(reason):
                done = self.record(
                    "-o", "a", script="echo ran", gpu=f"75 12040 {result}", status=2, **variables
                )
                self.assertIn(reason, done.stderr)
                self.assertEqual((done.stdout, self.files()), ("", []))

    def test_bad_requests_are_refused_before_the_program_runs(self):
        (self.folder / "input.txt").write_text("precious")
        os.mkfifo(self.folder / "pipe")
        for words, reason in (
            (["-o", "a"], "name the program"),
            (["sh", "-o", "a"], "-o FILE"),
            (["-o", "a", "no-such-program"], "no such program"),
            (["-o", "a", "./input.txt"], "not an executable"),
            (["-o", "./input.txt", "sh", "input.txt"], "would be replaced"),
            (["-o", "pipe", "sh"], "regular file"),
            (["-o", "new/", "sh"], "regular file"),
            (["-o", "input.txt/a", "sh"], "cannot write input.txt/a"),
        ):
            with self.subTest(words):
                self.assertIn(reason, self.record(*words, script=None, status=2).stderr)
                self.assertEqual(self.files(), ["input.txt"])


class PassingThrough(RecordTest):
    def test_streams_and_status(self):
        for tool in ("nvprof", "nsys"):
            with self.subTest(tool):
                done = self.record(
                    "--with", tool, "-o", tool, script='read a; printf "%s" $a; echo b >&2; exit 7', status=7
                )
                self.assertEqual(done.stdout, "typed")
                self.assertIn("\nb\n", done.stderr)
                self.record("--with", tool, "-o", f"{tool}-killed", script="kill -KILL $$", status=137)
                self.assertIn(f"{tool}-killed", self.files())

    def test_much_output_passes_nsys_unchanged(self):
        script = "python3 -c \"print('Generating \\'x\\'' * 50000)\""
        self.assertEqual(
            self.record("--with", "nsys", "-o", "a", script=script).stdout, "Generating 'x'" * 50000 + "\n"
        )


class FailedPrograms(RecordTest):
    def test_every_file_says_so_and_the_gate_refuses_it(self):
        databases = {"nvprof": NVPROF_DATABASE, "nsys": NSYS_DATABASE}
        for tool, name in (("nvprof", "csv"), ("nvprof", "nvvp"), ("nsys", "sqlite")):
            for script, status in (("exit 7", 7), ("kill -SEGV $$", 139)):
                with self.subTest(name=name, script=script):
                    made = {"STANDIN_SQL": databases[tool]}
                    self.record("--with", tool, "-o", f"good.{name}", **made)
                    self.record("--with", tool, "-o", f"bad.{name}", script=script, status=status, **made)
                    good, bad = self.folder / f"good.{name}", self.folder / f"bad.{name}"
                    (run,) = umscope_json("summary", bad)["runs"]
                    (note,) = [note for note in run["notes"] if note["id"] == "program_failed"]
                    self.assertIn(str(status), note["message"])
                    umscope("check", good, good)
                    umscope("check", good, bad, status=(3,))


class Nvprof(RecordTest):
    def test_the_trace_has_the_command_and_the_database_lies_beside_it(self):
        self.record("-o", "100%p/run.csv")
        self.assertEqual(self.files(), ["100%p/run.csv", "100%p/run.nvvp"])
        (run,) = umscope_json("summary", self.folder / "100%p/run.csv")["runs"]
        self.assertEqual(
            (run["pid"], run["command"], run["totals"]["um_htod_bytes"]), (100, "sh -c true", 65536)
        )

    def test_a_profile_is_replaced_and_anything_else_is_kept(self):
        (self.folder / "a.csv").write_text("size,seconds\n256,1.5\n")
        said = self.record("-o", "a.csv", STANDIN_SQL=NVPROF_DATABASE).stderr
        self.assertIn("a.csv.bak", said)
        self.record("-o", "a.csv", STANDIN_SQL=NVPROF_DATABASE, STANDIN_PIDS="200")
        self.assertEqual(self.files(), ["a.csv", "a.csv.bak", "a.nvvp"])
        self.assertEqual((self.folder / "a.csv.bak").read_text(), "size,seconds\n256,1.5\n")
        self.assertIn("==200==", (self.folder / "a.csv").read_text())

    def test_each_process_and_rank_gets_a_file(self):
        self.record("-o", "a.csv", STANDIN_PIDS="1000 998")
        self.record(
            "-o",
            "b.nvvp",
            OMPI_COMM_WORLD_RANK="3",
            OMPI_COMM_WORLD_SIZE="4",
            SLURM_PROCID="0",
            SLURM_STEP_NUM_TASKS="2",
        )
        self.record("-o", "c.rank1.csv", SLURM_PROCID="1", SLURM_STEP_NUM_TASKS="2")
        self.record("-o", "d-1.5", SLURM_PROCID="0")
        self.assertEqual(
            [name for name in self.files() if not name.endswith(".nvvp")],
            ["a.csv", "a.pid1000.csv", "b.rank3.csv", "c.rank1.csv", "d-1.5"],
        )
        self.assertEqual(
            [(self.folder / name).read_text() for name in ("a.nvvp", "a.pid1000.nvvp")], ["998", "1000"]
        )

    def test_its_warnings_reach_the_user_and_the_trace(self):
        warning = "Found 12 invalid records in the result."
        self.assertIn(warning, self.record("-o", "a.csv", STANDIN_WARNING=warning).stderr)
        (run,) = umscope_json("summary", self.folder / "a.csv")["runs"]
        self.assertIn(warning, " ".join(note["message"] for note in run["notes"]))

    def test_nothing_profiled(self):
        self.assertIn("No CUDA application", self.record("-o", "new/a.csv", STANDIN_PIDS="", status=2).stderr)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_database_that_cannot_be_printed_is_kept(self):
        self.assertIn("Unable to import", self.record("-o", "a.csv", STANDIN_FAILURE="1", status=2).stderr)
        self.assertEqual(self.files(), ["a.nvvp"])


class Nsys(RecordTest):
    def test_faults_and_allocations_are_on_and_only_known_flags_are_passed(self):
        self.record("-o", "50%/a.sqlite")
        flags = set((self.folder / "50%/a.sqlite").read_text().split())
        wanted = {
            "--cuda-um-cpu-page-faults=true",
            "--cuda-um-gpu-page-faults=true",
            "--cuda-memory-usage=true",
            "--cuda-graph-trace=node",
        }
        self.assertLessEqual(wanted, flags)
        self.assertNotIn("--cuda-event-trace=false", flags)
        self.assertEqual(self.files(), ["50%/a.sqlite"])

    def test_the_edition_for_jetson_gets_no_fault_flags(self):
        said = self.record("-o", "a.sqlite", STANDIN_JETSON="1").stderr
        self.assertNotIn("page-faults", (self.folder / "a.sqlite").read_text())
        self.assertIn("this nsys cannot record CPU page faults", said)

    def test_call_chains_need_sampling_and_no_threshold(self):
        self.record("-o", "a.sqlite", "--call-chains")
        flags = (self.folder / "a.sqlite").read_text().split()
        self.assertIn("--cudabacktrace=all:0", flags)
        self.assertEqual([flag for flag in flags if "--sample" in flag], ["--sample=process-tree"])

    def test_what_cannot_be_converted_is_kept(self):
        self.assertIn("no room", self.record("-o", "a.sqlite", STANDIN_FAILURE="export", status=2).stderr)
        self.assertIn("libdw", self.record("-o", "b.sqlite", STANDIN_FAILURE="import", status=2).stderr)
        self.assertEqual(self.files(), ["a.nsys-rep", "b.qdstrm"])

    def test_an_earlier_file_of_the_same_stem_is_pointed_out(self):
        self.record("-o", "a.csv")
        self.assertIn("a.nvvp is from an earlier run", self.record("-o", "a.sqlite").stderr)
