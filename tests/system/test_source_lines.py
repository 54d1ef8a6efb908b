"""Names and call chains in the vendor's databases, and what --binary makes of their addresses."""

import contextlib
import shutil
import sqlite3
import subprocess
import unittest

from generated import BASE, Record, write_nsys, write_nvprof
from harness import FIXTURES, scratch, umscope
from recordings import calls, read_recording, source_line

FAULTS = [
    "values[0] = 1; /* fault in fill */",
    "float first = *(volatile float *)output; /* fault in main */",
]
KERNEL = Record("kernel", 9000, 100, name="_Z4stepv")
MANAGED = Record("api", 1000, 100, name="cudaMallocManaged")


class Lines(unittest.TestCase):
    def setUp(self):
        self.folder = scratch(self)
        self.profile = self.folder / "profile"

    def build(self, *flags, name="solver"):
        """Runs the program too, for the addresses of its faults and calls."""
        program = self.folder / name
        subprocess.run(["cc", *flags, "-o", program, FIXTURES / "lines/solver.c"], check=True)
        self.addresses = {}
        for line in subprocess.check_output([program], text=True).splitlines():
            self.addresses.setdefault(line.split()[0], []).append(int(line.split()[1], 16))
        return program

    def write(self, writer, records, script):
        self.profile.unlink(missing_ok=True)
        writer(self.profile, records)
        with contextlib.closing(sqlite3.connect(self.profile)) as database:
            database.executescript(script)

    def write_faults(self, instructions, kernel=KERNEL):
        faults = [Record("cpu_fault", 2000 + i, address=BASE + i) for i in range(len(instructions))]
        update = "UPDATE CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER SET value = {} WHERE address = {};"
        script = "".join(update.format(pc, BASE + i) for i, pc in enumerate(instructions))
        self.write(write_nvprof, [MANAGED, *faults, kernel], script)

    def exported(self, *options):
        again = self.folder / "again.csv"
        self.said = umscope("export", self.profile, *options, "--format", "nvprof-csv", "-o", again).stderr
        return read_recording(again)

    def fault_lines(self, program):
        return [
            source_line(call) for call in calls(self.exported("--binary", program), "fault") if "line" in call
        ]

    def test_faulting_instructions_get_their_lines_wherever_the_program_was_loaded(self):
        for flags in (["-O0", "-no-pie"], ["-O0", "-fPIE", "-pie"], ["-O2", "-fPIE", "-pie"], ["-gdwarf-4"]):
            with self.subTest(flags):
                program = self.build("-g", *flags)
                self.write_faults(self.addresses["fault"])
                self.assertCountEqual(self.fault_lines(program), FAULTS)

    def test_what_cannot_be_done_soundly_gives_its_reason_and_no_line(self):
        optimised = self.build("-g", "-O2", "-no-pie", name="optimised")
        plain = self.build("-no-pie", name="plain")
        program = self.build("-g", "-no-pie")
        subprocess.run(["strip", "-o", self.folder / "stripped", program], check=True)
        ours, library = self.addresses["fault"][:2], self.addresses["fault"][2:]
        for binary, instructions, kernel, reason in (
            (optimised, ours, KERNEL, "another build"),
            (plain, ours, KERNEL, "build it with -g"),
            (self.folder / "stripped", ours, KERNEL, "stripped"),
            (program, library, KERNEL, "belongs to the C library"),
            (program, ours, KERNEL._replace(name="other"), "none of the profile's kernels"),
        ):
            with self.subTest(reason):
                self.write_faults(instructions, kernel)
                self.assertEqual(self.fault_lines(binary), [])
                self.assertIn(reason, " ".join(self.said.split()))

    def test_a_binary_that_is_no_program_is_refused(self):
        self.write_faults([0x401234])
        for binary, reason in ((self.folder / "missing", "No such file"), (self.profile, "as an executable")):
            self.assertIn(reason, umscope("explain", self.profile, "--binary", binary, status=(2,)).stderr)

    def write_chains(self, program):
        """nsys's tables for three allocations and a launch, each called from main and listed twice."""
        allocations = [Record("allocate", 2000 + i, 0, 65536, BASE + (i << 21)) for i in range(3)]
        script = f"""
            CREATE TABLE CUDA_CALLCHAINS(id, symbol, module, originalIP, stackDepth);
            ALTER TABLE CUDA_GPU_MEMORY_USAGE_EVENTS ADD correlationId;
            ALTER TABLE CUPTI_ACTIVITY_KIND_RUNTIME ADD callchainId;
            INSERT INTO StringIds VALUES (900, 'main'), (901, '{program}');
            INSERT INTO StringIds VALUES (902, '0x7f00'), (903, '/usr/lib/libcuda.so');
            UPDATE CUDA_GPU_MEMORY_USAGE_EVENTS SET correlationId = rowid;
            UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET correlationId = 4;
            UPDATE CUPTI_ACTIVITY_KIND_RUNTIME SET correlationId = (rowid + 1) / 2,
                callchainId = CASE rowid % 2 WHEN 1 THEN (rowid + 1) / 2 END;"""
        for chain, address in enumerate(self.addresses["allocate"] + self.addresses["launch"], 1):
            frames = f"({chain}, 902, 903, 99, 0), ({chain}, 900, 901, {address}, 1)"
            script += f"INSERT INTO CUDA_CALLCHAINS VALUES {frames};"
        self.write(write_nsys, [*[MANAGED] * 8, *allocations, KERNEL], script)

    def test_nsys_gives_functions_and_the_binary_adds_lines_and_variables(self):
        program = self.build("-g", "-O2", "-fPIE", "-pie")
        self.write_chains(program)
        found = [(call["function"], call.get("line")) for call in calls(self.exported(), "allocate")]
        self.assertEqual(found, [("main", None)] * 3)
        run = self.exported("--binary", program)
        self.assertEqual([call["variable"] for call in calls(run, "allocate")], ["input", "output", "spare"])
        self.assertIn("the launch", source_line(calls(run, "launch")[0]))

    def test_a_call_with_a_chain_counts_once(self):
        self.write_chains(self.build())
        self.assertEqual(len(self.exported().named("cudaMallocManaged")), 4)

    def test_an_export_keeps_them_without_the_binary(self):
        program = self.build("-g")
        self.write_chains(program)
        first = self.exported("--binary", program)
        shutil.move(self.folder / "again.csv", self.profile)
        program.unlink()
        self.assertEqual(self.exported().values("frame"), first.values("frame"))
        self.assertIn('variable="input"', first.values("frame")[0])

    def test_a_static_variable_has_its_name(self):
        script = """ALTER TABLE CUDA_GPU_MEMORY_USAGE_EVENTS ADD name;
            UPDATE CUDA_GPU_MEMORY_USAGE_EVENTS SET name = '_ZN4grid5tableE'"""
        self.write(write_nsys, [MANAGED, Record("allocate", 2000, 0, 4096, BASE), KERNEL], script)
        self.assertEqual([call["name"] for call in calls(self.exported(), "allocate")], ["grid::table"])
