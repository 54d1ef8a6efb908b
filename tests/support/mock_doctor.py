"""Runs `umscope doctor` on a made-up machine: stand-ins for the driver, the profilers and the benchmarks."""

import json
import shutil
import subprocess
import sys
import unittest

from harness import FIXTURES, ROOT, UMSCOPE, scratch

# What tests/fixtures/record/libcuda.c takes.
INTEGRATED, MANAGED, PAGEABLE, PAGING, HOST_TABLES = 18, 83, 88, 89, 100
ALL_VARIANTS = "explicit,pinned,zerocopy,managed,prefetch,advise"


def gpu(capability: int, *attributes: int) -> str:
    return " ".join(map(str, (capability, 13000, 0, *attributes)))


class DoctorCase(unittest.TestCase):
    def setUp(self) -> None:
        """Installs a copy of umscope, so that nothing built beside the original is found."""
        self.folder = scratch(self)
        for name in ("bin/benchmarks", "tmp"):
            (self.folder / name).mkdir(parents=True)
        shutil.copy(UMSCOPE, self.folder / "bin/umscope")
        (self.folder / "bin/python3").symlink_to(sys.executable)
        for name in ("micro2_gpu_reads", "micro3_gpu_writes"):
            (self.folder / "bin/benchmarks" / name).symlink_to(FIXTURES / "doctor/benchmark")
        driver = ["-o", self.folder / "libcuda.so.1", FIXTURES / "record/libcuda.c"]
        subprocess.run(["cc", "-shared", "-fPIC", *driver], check=True)

    def doctor(self, *words: object, status: int = 0, **variables: str) -> str:
        (self.folder / "journal").write_text("")
        environment = {
            "PATH": f"{FIXTURES}/record:{self.folder}/bin",
            "LD_LIBRARY_PATH": str(self.folder),
            "TMPDIR": str(self.folder / "tmp"),
            "PYTHONPATH": str(ROOT / "tests/support"),
            "PYTHONDONTWRITEBYTECODE": "1",
            "STANDIN_GPU": gpu(75, MANAGED, PAGING),
            "STANDIN_VARIANTS": ALL_VARIANTS,
            "STANDIN_MADE": str(self.folder / "made"),
            "STANDIN_JOURNAL": str(self.folder / "journal"),
        }
        command = [self.folder / "bin/umscope", "doctor", *map(str, words)]
        done = subprocess.run(
            command, env=environment | variables, capture_output=True, text=True, check=False
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        self.assertEqual(list((self.folder / "tmp").iterdir()), [])
        return done.stdout + done.stderr

    def report(self, *words: object, **options):
        return json.loads(self.doctor("--json", *words, **options))

    def variants_run(self) -> list[str]:
        return (self.folder / "journal").read_text().split()
