"""Runs the benchmarks on the CPU against the stand-in runtime (standin/cuda_runtime.h)."""

import json
import os
import subprocess
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path

STANDIN = Path(os.environ.get("UMSCOPE_BUILD", "build")) / "standin"
NAMES = sorted(source.stem for source in Path("collect/benchmarks").glob("*.cu"))
VARIANTS = ["explicit", "pinned", "zerocopy", "managed", "prefetch", "advise"]

# Small, yet more than one block, and no multiple of a block's size. Keyed by a name's first word.
SMALL = {
    "bandwidth": "--size 1000 --steps 2",
    "bfs": "--size 3000",
    "cutcp": "--size 9",
    "diffusion": "--size 35 --steps 2",
    "matmul": "--size 19 --steps 1",
    "mriq": "--size 7",
    "pingpong": "--size 1000 --steps 2",
    "shift": "--size 1000 --steps 2",
    "spmv": "--size 5000 --steps 2",
    "stencil": "--size 35 --steps 2",
}


@dataclass
class Run:
    status: int
    output: str
    errors: str
    log: list[str]

    def measured(self) -> str:
        """The calls and CPU touches inside the measured range."""
        return ", ".join(self.log[self.log.index("open umscope:measured") + 1 : self.log.index("close")])


def run(name: str, variant: str, options: str = "", cuda: int = 13, **environment: str) -> Run:
    small = SMALL.get(name.split("_")[0], "")
    with tempfile.NamedTemporaryFile("r") as log:
        done = subprocess.run(
            [STANDIN / f"cuda-{cuda}" / name, "--variant", variant, *small.split(), *options.split()],
            env={"STANDIN_LOG": log.name, **environment},
            capture_output=True,
            text=True,
            check=False,
        )
        return Run(done.returncode, done.stdout, done.stderr, log.read().splitlines())


def starting(log: list[str], prefix: str) -> list[str]:
    return [line for line in log if line.startswith(prefix)]


class Results(unittest.TestCase):
    def test_every_variant_verifies_with_the_same_launches_and_reports_its_copies(self) -> None:
        self.assertEqual(len(NAMES), 19)
        for name in NAMES:
            launch_counts = set()
            for variant in VARIANTS:
                with self.subTest(name=name, variant=variant):
                    done = run(name, variant)
                    self.assertEqual(done.status, 0, done.errors)
                    printed = json.loads(done.output)
                    self.assertEqual((printed["benchmark"], printed["variant"]), (name, variant))
                    for way in ("htod", "dtoh", "dtod"):
                        copied = sum(int(line.split()[-1]) for line in starting(done.log, f"copy {way}"))
                        self.assertEqual(printed[f"copy_{way}_bytes"], copied)
                    made = sum(
                        len(starting(done.log, kind)) for kind in ("device", "pinned", "mapped", "managed")
                    )
                    self.assertEqual(len(starting(done.log, "free")), made)
                    launch_counts.add(len(starting(done.log, "launch")))
            self.assertEqual(len(launch_counts), 1, name)

    def test_sizes_at_the_edges(self) -> None:
        for name in NAMES:
            for size in (1, 2, 32) if name != "cutcp" else (1, 2, 34):
                with self.subTest(name=name, size=size):
                    done = run(name, "managed", f"--size {size}")
                    self.assertEqual(done.status, 0, done.errors)
        self.assertEqual(run("shift_shared", "managed", "--size 512").status, 0)

    def test_a_kernel_that_skips_a_block_fails_verification(self) -> None:
        for name in set(NAMES) - {"micro1_no_kernel"}:
            with self.subTest(name=name):
                done = run(name, "managed", STANDIN_BROKEN="1")
                self.assertEqual((done.status, done.output), (1, ""))
                self.assertIn("wrong result", done.errors)

    def test_the_description_says_whether_steps_are_taken(self) -> None:
        for name in NAMES:
            _group, _variants, parameters, _text = run(name, "explicit", "--describe").output.split("\t")
            self.assertEqual("steps" in parameters, run(name, "explicit", "--steps 2").status == 0, name)

    def test_rates_are_unknown_where_no_call_moves_the_data(self) -> None:
        for variant in VARIANTS:
            printed = json.loads(run("bandwidth", variant).output)
            self.assertEqual(printed["htod_gb_per_s"] is None, variant in ("zerocopy", "managed", "advise"))
            self.assertGreater(printed["dtod_gb_per_s"], 0)


class CallOrder(unittest.TestCase):
    def expect(self, name: str, variant: str, calls: str) -> None:
        for cuda in (12, 13):
            with self.subTest(name=name, variant=variant, cuda=cuda):
                self.assertEqual(run(name, variant, cuda=cuda).measured(), calls)

    def test_an_update_in_place(self) -> None:
        name = "micro3_gpu_writes"
        self.expect(
            name, "explicit", "device #1 16384, copy htod #1 16384, launch #1, wait, copy dtoh #1 16384"
        )
        self.expect(
            name,
            "pinned",
            "device #1 16384, pinned #2 16384, copy htod #1 16384, launch #1, wait, copy dtoh #1 16384",
        )
        self.expect(name, "zerocopy", "mapped #1 16384, cpu #1, launch #1, wait, cpu #1")
        self.expect(name, "managed", "managed #1 16384, cpu #1, launch #1, wait, cpu #1")
        self.expect(
            name,
            "prefetch",
            "managed #1 16384, cpu #1, prefetch #1 gpu, launch #1, prefetch #1 cpu, wait, cpu #1",
        )
        self.expect(name, "advise", "managed #1 16384, cpu #1, launch #1, wait, cpu #1")

    def test_an_input_is_copied_once_and_never_back(self) -> None:
        self.expect(
            "shift_global",
            "explicit",
            "device #1 4004, device #2 4000, copy htod #1 4004, "
            "launch #1 #2, launch #1 #2, wait, copy dtoh #2 4000",
        )
        self.expect(
            "micro2_gpu_reads",
            "explicit",
            "device #1 16384, device #2 1024, copy htod #1 16384, launch #1 #2, wait",
        )

    def test_advice_follows_use(self) -> None:
        self.expect(
            "shift_global",
            "advise",
            "managed #1 4004, managed #2 4000, "
            "cpu #1, advise #1 read-mostly, launch #1 #2, launch #1 #2, wait, cpu #2",
        )
        self.expect(
            "pingpong",
            "advise",
            "managed #1 4000, advise #1 prefer cpu, advise #1 accessed-by gpu, "
            "cpu #1, launch #1, wait, cpu #1, launch #1, wait, cpu #1",
        )

    def test_no_advice_makes_the_cpu_fault_on_every_page(self) -> None:
        for name in NAMES:
            calls = run(name, "advise").measured().split(", ")
            for at, call in enumerate(calls):
                array = call.split()[1] if call.startswith("advise") else None
                if call.endswith("prefer gpu"):
                    self.assertNotIn(f"cpu {array}", calls, name)
                if call.endswith("read-mostly"):
                    self.assertIn(f"cpu {array}", calls[:at], name)

    def test_each_round_trip_is_prefetched(self) -> None:
        trip = "prefetch #1 gpu, launch #1, prefetch #1 cpu, wait, cpu #1"
        self.expect("pingpong", "prefetch", f"managed #1 4000, cpu #1, {trip}, {trip}")

    def test_the_microbenchmarks_follow_the_paper(self) -> None:
        self.expect("micro1_no_kernel", "managed", "managed #1 16384, cpu #1")
        self.expect(
            "micro2_gpu_reads",
            "managed",
            "managed #1 16384, device #2 1024, cpu #1, launch #1 #2, wait, cpu #1",
        )
        self.expect(
            "micro4_unused_array",
            "managed",
            "managed #1 16384, managed #2 4096, device #3 1024, cpu #1, cpu #2, launch #1 #3, wait",
        )
        self.expect(
            "micro5_gpu_only", "managed", "managed #1 16384, device #2 1024, launch #1, launch #1 #2, wait"
        )
        for name in ("micro4_unused_array", "micro5_gpu_only"):
            log = run(name, "managed").log
            self.assertEqual(starting(log[log.index("close") :], "cpu"), [])

    def test_set_up_and_freeing_are_outside_the_range(self) -> None:
        done = run("matmul_cublas", "managed")
        self.assertEqual((len(starting(done.log, "launch")), done.measured().count("launch")), (2, 1))
        self.assertNotIn("free", done.measured())


class Refusals(unittest.TestCase):
    def test_a_size_beyond_free_memory_is_refused_before_the_range(self) -> None:
        for variant in VARIANTS:
            fits = run("shift_global", variant, STANDIN_FREE_BYTES="8004")
            self.assertEqual(fits.status, 0, fits.errors)
            refused = run("shift_global", variant, STANDIN_FREE_BYTES="8003")
            self.assertEqual(refused.status, 2)
            self.assertIn("needs at least 8004 bytes of GPU memory, and 8003 are free", refused.errors)
            self.assertNotIn("open umscope:measured", refused.log)

    def test_the_largest_size_is_refused_without_overflow(self) -> None:
        for name in NAMES:
            largest = run(name, "managed", "--size 0").errors.split(" to ")[1].split(",")[0]
            done = run(name, "managed", f"--size {largest}")
            self.assertEqual(done.status, 2, name)
            self.assertIn("bytes of GPU memory", done.errors)

    def test_variants_that_the_gpu_lacks_exit_3(self) -> None:
        for gpu, supported in (("kepler", 4), ("unmanaged", 3)):
            statuses = [run("pingpong", variant, STANDIN_GPU=gpu).status for variant in VARIANTS]
            self.assertEqual(statuses, [0] * supported + [3] * (6 - supported))

    def test_bad_options(self) -> None:
        for name, options, message in [
            ("bfs", "--size -1", "--size takes a whole number"),
            ("bfs", "--size 12x", "--size takes a whole number"),
            ("bfs", "--size 99999999999999999999999", "--size takes a whole number"),
            ("bfs", "--steps 2", "takes no --steps"),
            ("bfs", "--variant unified", "unknown variant 'unified'"),
            ("bfs", "extra", "unexpected argument 'extra'"),
            ("bfs", "--colour", "see --help"),
            ("stencil", "--steps 3", "must be even"),
        ]:
            done = run(name, "explicit", options)
            self.assertEqual(done.status, 2, options)
            self.assertIn(message, done.errors)


class TheStandInItself(unittest.TestCase):
    def test_catches_mistakes(self) -> None:
        for mistake, message in [
            ("none", ""),
            ("no-wait", "before waiting for the GPU"),
            ("touch-device", "touched device memory"),
            ("host-pointer", "given host memory"),
            ("overrun", "outside every allocation"),
            ("barrier", "only some threads"),
            ("no-preload", "without being preloaded"),
        ]:
            done = subprocess.run([STANDIN / "misuse", mistake], capture_output=True, text=True, check=False)
            self.assertEqual(done.returncode != 0, bool(message), mistake)
            self.assertIn(message, done.stderr)
