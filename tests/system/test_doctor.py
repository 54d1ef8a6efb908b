"""`umscope doctor`, with stand-ins for nvprof and nsys. tests/recorder has the recorder's turn."""

import shutil
import subprocess

import mock_doctor
from mock_doctor import HOST_TABLES, INTEGRATED, MANAGED, PAGEABLE, PAGING, gpu

NSYS = ("--run", "--with", "nsys")
MIB = 1 << 20


def failures(report):
    return {
        (check["program"], check["check"]): check["found"]
        for check in report["checks"]
        if not check["passed"]
    }


class Machine(mock_doctor.DoctorCase):
    def test_each_kind_of_memory_gets_its_reading(self):
        for attributes, reading, flags in (
            ((), "has no managed memory", set()),
            ((MANAGED,), "does not page on demand", {"managed"}),
            ((MANAGED, INTEGRATED), "nothing migrates", {"managed", "integrated"}),
            ((MANAGED, PAGING), "GPU 0 pages on demand.", {"managed", "demand_paging"}),
            ((MANAGED, PAGING, PAGEABLE), "(HMM)", {"managed", "demand_paging", "hmm"}),
            ((MANAGED, PAGING, PAGEABLE, HOST_TABLES), "by ATS", {"managed", "demand_paging", "ats"}),
        ):
            with self.subTest(reading):
                self.assertIn(reading, self.doctor(STANDIN_GPU=gpu(75, *attributes)))
                (found,) = self.report(STANDIN_GPU=gpu(75, *attributes))["gpus"]
                self.assertEqual({key for key, value in found.items() if value is True}, flags)
        self.assertEqual(self.variants_run(), [])

    def test_profilers_have_versions_or_reasons(self):
        self.assertEqual(self.report()["profilers"]["nvprof"]["version"], "12.9.79")
        report = self.report(STANDIN_GPU=gpu(90, MANAGED, PAGING))
        self.assertEqual(
            (report["preferred"], report["profilers"]["nsys"]["version"]), ("nsys", "2025.3.1.90")
        )
        self.assertIn("8.0 and higher", report["profilers"]["nvprof"]["problem"])
        self.assertIn("make recorder", report["profilers"]["cupti"]["problem"])

    def test_with_no_gpu_nothing_runs(self):
        said = self.doctor("--run", status=1, STANDIN_GPU="75 13000 100")
        self.assertIn("Nothing can be recorded here: no GPU", said)
        self.assertEqual(self.variants_run(), [])

    def test_wsl_is_told_by_its_kernel(self):
        source = """#include <string.h>\n#include <sys/utsname.h>
            int uname(struct utsname *it) { strcpy(it->release, "6.6-microsoft-WSL2"); return 0; }"""
        library = self.folder / "wsl.so"
        subprocess.run(
            ["cc", "-shared", "-fPIC", "-o", library, "-xc", "-"], input=source, text=True, check=True
        )
        said = self.doctor(
            *NSYS,
            STANDIN_GPU=gpu(75, MANAGED),
            LD_PRELOAD=str(library),
            ASAN_OPTIONS="verify_asan_link_order=0",
        )
        self.assertIn("runs under WSL", said)
        self.assertEqual(self.variants_run(), ["explicit", "zerocopy"])


class KnownTraffic(mock_doctor.DoctorCase):
    def test_right_profiles_pass_through_each_profiler(self):
        report = self.report("--run", "-o", self.folder / "kept")
        found = {
            (check["profiler"], check["program"], check["check"]): check["found"]
            for check in report["checks"]
        }
        for tool in ("nvprof", "nsys"):
            self.assertEqual(found[tool, "managed", "faults_as_predicted"], 24)
            self.assertEqual(found[tool, "prefetch", "user_prefetch_bytes"], 8 * MIB)
            self.assertEqual(found[tool, "advise", "um_dtoh_bytes"], 0)
        self.assertEqual((failures(report), report["left_out"]), ({}, []))
        self.assertTrue((self.folder / "kept/nsys-managed.sqlite").exists())

    def test_a_lost_record_fails(self):
        report = self.report(*NSYS, status=1, STANDIN_FLAW="short")
        self.assertEqual(failures(report)["managed", "um_dtoh_bytes"], 7 * MIB + 4096)
        self.assertEqual({program for program, _ in failures(report)}, {"managed"})

    def test_lost_faults_fail_the_ledger(self):
        report = self.report(*NSYS, status=1, STANDIN_FLAW="no-cpu-faults")
        self.assertEqual(
            [failures(report)["managed", key] for key in ("cpu_faults", "ledger_closes")], [24, 0]
        )

    def test_a_program_that_fails_is_quoted_and_the_rest_go_on(self):
        said = self.doctor(*NSYS, "--markdown", status=1, STANDIN_FLAW="crash")
        self.assertRegex(said, r"1 of \d+ checks failed")
        self.assertIn("nsys, zerocopy: the program failed with status 1: an illegal memory access", said)
        self.assertEqual(len(self.variants_run()), 5)

    def test_managed_memory_is_left_out_where_it_must_be_and_that_is_said(self):
        for words, variables, reason in (
            ((), {"STANDIN_VARIANTS": "explicit,pinned,zerocopy"}, "built with MANAGED=0"),
            (("--no-managed",), {}, "--no-managed"),
            ((), {"STANDIN_GPU": gpu(87, MANAGED, INTEGRATED)}, "no migration can be seen"),
        ):
            with self.subTest(reason):
                said = self.doctor(*NSYS, *words, **variables)
                self.assertIn(reason, said)
                self.assertIn("but none was of managed memory", said)
                self.assertEqual(self.variants_run(), ["explicit", "zerocopy"])

    def test_answers_that_a_platform_does_not_fix_are_left_out(self):
        for attributes, reason in (((), "does not page"), ((PAGING, PAGEABLE, HOST_TABLES), "with ATS")):
            report = self.report(*NSYS, STANDIN_GPU=gpu(75, MANAGED, *attributes))
            self.assertIn(reason, report["left_out"][0])
            self.assertNotIn("faults_as_predicted", [check["check"] for check in report["checks"]])

    def test_without_the_benchmarks_it_says_how_to_build_them(self):
        shutil.rmtree(self.folder / "bin/benchmarks")
        self.assertIn("make benchmarks", self.doctor("--run", status=2))
