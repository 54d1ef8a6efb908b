"""`umscope collect`: order, failures, interruption and resuming."""

import contextlib
import os
import re
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

from harness import PATIENCE_SECONDS, UMSCOPE, umscope_json, umscope_until
from mock_collect import MOCKS, PROGRAM, CollectCase

TWO_BY_TWO = ("alpha", "--variants", "explicit,managed", "--repeats", "2")
ALL_FOUR = ["alpha-explicit-1", "alpha-explicit-2", "alpha-managed-1", "alpha-managed-2"]


class Collecting(CollectCase):
    def test_variants_take_turns_after_a_warm_up(self) -> None:
        self.collect("alpha", "--repeats", "3")
        self.assertEqual("".join(call[2][0] for call in self.calls()), "emp" + "emp" + "mpe" + "pem")
        self.assertEqual(len(self.profiles()), 9)
        self.assertIn("run 7\n", (self.runs / "logs/alpha-managed-2.log").read_text())
        self.assertEqual(self.hidden(), [])

    def test_the_folder_compares_by_the_measured_range(self) -> None:
        self.collect("--variants", "explicit,managed", "--repeats", "3")
        pairs = umscope_json("compare", self.runs)["pairs"]
        self.assertEqual([pair["slowdown"] for pair in pairs], [3, 3])

    def test_a_pair_is_split_like_a_shell_command_and_no_shell_runs(self) -> None:
        second = f"""{shlex.quote(str(PROGRAM))} 'a; b' "$WORD" \\$HOME"""
        self.collect(
            "--pair",
            "own",
            shlex.quote(str(PROGRAM)),
            second,
            "--repeats",
            "1",
            "--labels",
            "old,new",
            WORD="x `y`",
        )
        self.assertEqual(self.calls()[-1], ["program", "a; b", "x `y`", "$HOME"])
        self.assertEqual(self.profiles(), ["own-new-1", "own-old-1"])

    def test_steps_go_only_to_benchmarks_that_take_them(self) -> None:
        self.collect("all", "--steps", "4", "--variants", "managed", "--repeats", "1", "--warmups", "0")
        self.assertEqual([call[3:] for call in self.calls()], [["--steps", "4"], ["--steps", "4"], []])

    def test_the_dry_run_can_be_run(self) -> None:
        script = self.collect(*TWO_BY_TWO, "--dry-run", "--warmups", "0").stdout
        self.assertEqual(self.calls(), [])
        self.assertFalse(self.runs.exists())
        path = f"{UMSCOPE.parent}:{os.environ['PATH']}"
        subprocess.run(
            ["sh", "-ec", script], env=self.environment(PATH=path), check=True, capture_output=True
        )
        self.assertEqual(self.profiles(), ALL_FOUR)


class Failing(CollectCase):
    def test_a_failed_run_leaves_no_profile_and_is_retried(self) -> None:
        said = self.collect(*TWO_BY_TWO, status=1, MOCK_FAIL="4").stderr
        self.assertIn("alpha-managed-1 failed: exit status 1: alpha: wrong result", said)
        self.assertEqual(list(self.runs.glob("alpha-managed-1*")) + self.hidden(), [])
        self.assertEqual(len(self.profiles()), 3)
        self.assertIn("# not kept", (self.runs / "logs/alpha-managed-1.log").read_text())

        self.collect(*TWO_BY_TWO)
        self.assertEqual([call[2] for call in self.calls()], ["managed", "managed"])
        self.assertEqual(self.profiles(), ALL_FOUR)
        self.assertNotIn("# not kept", (self.runs / "logs/alpha-managed-1.log").read_text())

    def test_a_variant_that_fails_its_warm_up_is_not_tried_again(self) -> None:
        self.collect(*TWO_BY_TWO, "beta", "--warmups", "2", status=1, MOCK_FAIL="2")
        self.assertEqual([call[0] for call in self.calls() if call[2] == "managed"], ["alpha"] + ["beta"] * 4)
        self.collect(*TWO_BY_TWO)
        self.assertEqual(list(self.runs.glob("logs/*warmup*")), [])

    def test_a_variant_that_the_gpu_lacks_is_skipped(self) -> None:
        said = self.collect("alpha", "--repeats", "2", MOCK_UNSUPPORTED="prefetch").stderr
        self.assertIn("alpha-prefetch-warmup skipped: alpha: this GPU lacks prefetch\n", said)
        self.assertIn("4 recorded, 2 skipped", said)
        self.assertEqual(self.profiles(), ALL_FOUR)
        self.collect("beta", "--variants", "prefetch", status=2, MOCK_UNSUPPORTED="prefetch")

    def test_status_3_from_a_users_program_is_a_failure(self) -> None:
        command = shlex.join([str(PROGRAM), "--variant"])
        self.collect("--pair", "own", f"{command} a", f"{command} b", status=1, MOCK_UNSUPPORTED="b")

    def test_a_program_that_never_uses_cuda_fails(self) -> None:
        self.collect("--pair", "idle", "true", "true", status=1)
        self.assertEqual(self.profiles(), [])

    def test_a_failure_in_a_fresh_collection_leaves_no_earlier_profile(self) -> None:
        self.collect("alpha", "beta", "--repeats", "3")
        mine = ["alpha-notes-1.md", "alpha-times-1.csv", "alpha-managed-1.png", "logs/alpha-notes-1.log"]
        for name in mine:
            (self.runs / name).write_text("mine")
        self.collect(*TWO_BY_TWO, "--fresh", status=1, MOCK_FAIL="3")
        self.assertEqual(
            [name for name in self.profiles() if "alpha" in name], [*ALL_FOUR[1:], "alpha-times-1"]
        )
        self.assertEqual(len(list(self.runs.glob("beta-*.csv"))), 9)
        self.assertEqual({(self.runs / name).read_text() for name in mine}, {"mine"})
        self.assertFalse((self.runs / "logs/alpha-prefetch-3.log").exists())

    def test_fresh_replaces_no_profile_that_it_did_not_write(self) -> None:
        self.collect(*TWO_BY_TWO)
        for name in ("alpha-managed-3.csv", "alpha-managed-1.csv.gz"):
            (self.runs / name).write_text("mine")
            before = sorted(self.runs.rglob("*"))
            self.assertIn(f"{name} is named like", self.collect(*TWO_BY_TWO, "--fresh", status=2).stderr)
            self.assertEqual(sorted(self.runs.rglob("*")), before)
            (self.runs / name).unlink()


class Ending(CollectCase):
    def pair(self, script: str) -> tuple[str, ...]:
        """The first command runs the script after its work. Pids written to `pids` are ended afterwards."""
        (self.folder / "script").write_text(f"{shlex.quote(str(PROGRAM))}\n{script}\n")
        self.addCleanup(self.end_survivors)
        return ("--pair", "own", "sh script", shlex.quote(str(PROGRAM)), "--repeats", "1", "--warmups", "0")

    def survivors(self) -> list[int]:
        pids, running = self.folder / "pids", []
        for pid in pids.read_text().split() if pids.exists() else ():
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):  # it may end at any moment
                if not re.search(r"\) [ZX] ", Path(f"/proc/{pid}/stat").read_text()):
                    running.append(int(pid))
        return running

    def end_survivors(self) -> None:
        for pid in self.survivors():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

    STUBBORN = "trap '' TERM; setsid sh -c 'sleep 600 & echo $! >>pids'; echo $$ >>pids; echo up; sleep 600"

    def test_a_timeout_stops_all_that_the_run_started_and_the_rest_go_on(self) -> None:
        # The limit must outlast both programs' own work, however slow this machine is.
        log = self.runs / "logs/own-explicit-1.log"
        for limit, shown in (("3s", "3.00 s"), ("15s", "15.0 s"), ("90s", "90.0 s")):
            shutil.rmtree(self.runs, ignore_errors=True)
            said = self.collect(*self.pair(self.STUBBORN), "--timeout", limit, status=1).stderr
            self.assertIn(f"own-explicit-1 failed: stopped at the --timeout of {shown}", said)
            if "\nup\n" in log.read_text() and "own-managed-1 failed: stopped" not in said:
                break
        self.assertEqual((self.profiles(), self.hidden(), self.survivors()), (["own-managed-1"], [], []))
        self.assertTrue(log.read_text().endswith("up\n"))

    def test_sigterm_to_umscope_alone_ends_a_program_that_ignores_it(self) -> None:
        arguments = self.arguments(*self.pair(self.STUBBORN))
        with umscope_until(
            lambda: len(self.survivors()) == 2, *arguments, cwd=self.folder, stderr=subprocess.DEVNULL
        ) as child:
            child.terminate()
            self.assertEqual(child.wait(PATIENCE_SECONDS), 128 + signal.SIGTERM)
            self.assertEqual((self.profiles(), self.hidden(), self.survivors()), ([], [], []))

    def test_a_process_left_holding_the_output_is_not_waited_for(self) -> None:
        self.collect(*self.pair("sleep 600 & echo $! >>pids; yes & echo $! >>pids"))
        self.assertEqual(self.profiles(), ["own-explicit-1", "own-managed-1"])
        self.assertNotEqual(self.survivors(), [])

    def test_a_long_log_keeps_its_start_and_its_end(self) -> None:
        script = "seq 1000000; printf 'a\\0b\\n'; echo out of memory; exit 4"
        self.assertIn("exit status 4: out of memory", self.collect(*self.pair(script), status=1).stderr)
        log = (self.runs / "logs/own-explicit-1.log").read_text()
        self.assertIn("\n1\n2\n3\n", log)
        self.assertTrue(log.endswith("\n999999\n1000000\na b\nout of memory\n"))
        printed = (
            len("run 1\n") + sum(len(f"{n + 1}\n") for n in range(1000000)) + len("a b\nout of memory\n")
        )
        self.assertIn(f"[umscope left out {printed - 2**20} bytes here]", log)


class Parameters(CollectCase):
    ONCE = ("--repeats", "1", "--warmups", "0")

    def test_each_combination_gets_a_folder(self) -> None:
        command = shlex.quote(str(PROGRAM))
        pair = (
            "--pair",
            "own",
            f"{command} -n{{size}} {{size}}",
            f"{command} '{{mode}} {{print}}' ${{size}}",
        )
        self.collect(*pair, *self.ONCE, "--param", "size=8,1.5", "--param", "mode=a,b", size="env")
        self.assertEqual(self.calls()[:2], [["program", "-n8", "8"], ["program", "a {print}", "env"]])
        self.assertEqual(self.calls()[-2:], [["program", "-n1.5", "1.5"], ["program", "b {print}", "env"]])
        folders = {str(path.parent.relative_to(self.runs)) for path in self.runs.rglob("own-managed-1.csv")}
        self.assertEqual(folders, {f"size={size}/mode={mode}" for size in (8, 1.5) for mode in "ab"})

    def test_benchmarks_take_sizes_and_more_values_resume(self) -> None:
        chosen = ("alpha", "--variants", "managed", *self.ONCE)
        self.collect(*chosen, "--param", "size=8,16")
        self.assertEqual([call[3:] for call in self.calls()], [["--size", "8"], ["--size", "16"]])
        said = self.collect(*chosen, "--param", "size=8,16,32", status=1, MOCK_FAIL="1").stderr
        self.assertIn("size=32/alpha-managed-1 failed", said)
        self.assertIn("0 recorded, 2 already there", said)

    def test_on_slurm_each_value_is_a_task_and_the_report_needs_no_pattern(self) -> None:
        chosen = ("alpha", "--variants", "explicit,managed", *self.ONCE, "--param", "size=8,16")
        printed = self.collect(*chosen, "--slurm", "--dry-run").stdout
        self.assertIn("--array=0-1 ", printed)
        array, report = re.findall(r"^#!/.*?(?=^sbatch )", printed, flags=re.M | re.S)
        for script, task in ((array, "1"), (array, "0"), (report, "")):
            environment = self.environment(SLURM_ARRAY_TASK_ID=task)
            subprocess.run(
                ["sh", "-c", script], cwd=self.folder, env=environment, check=True, capture_output=True
            )
        self.assertEqual([call[4] for call in self.calls()], ["16", "16", "8", "8"])
        self.assertEqual(
            [pair["factors"]["size"] for pair in umscope_json("compare", self.runs)["pairs"]], ["8", "16"]
        )
        self.assertIn("size=16", (self.runs / "report/index.html").read_text())

    def test_what_would_mislabel_runs_is_refused(self) -> None:
        for arguments, reason in (
            (["--pair", "own", "true", "true", "--param", "n=1,2"], "neither command of own holds {n}"),
            (["--pair", "own", "true {n}", "true"], "--param n=A,B"),
            (["alpha", "--param", "n=1"], "does not apply to alpha"),
            (["micro1", "--param", "steps=1,2"], "which takes only size"),
            (["alpha", "--param", "size=4k"], "whole numbers"),
            (["alpha", "--param", "size=4", "--size", "8"], "not both"),
            (["alpha", "--param", "size=4,4"], "given twice"),
            (["alpha", "--param", "size=4", "--param", "size=8"], "given twice"),
            (["alpha", "--param", "size=../4"], "cannot name a folder"),
            (["alpha", "--param", "size=4,"], "cannot name a folder"),
            (["alpha", "--param", "rank=1"], "such a factor already"),
            (["alpha", "--param", "size"], "a name and its values"),
            (["alpha", "--param", "size=" + ",".join(map(str, range(1, 1002)))], "limit of 1000"),
        ):
            with self.subTest(reason):
                self.assertIn(reason, self.collect(*arguments, status=2).stderr)
                self.assertFalse(self.runs.exists())


class Resuming(CollectCase):
    def interrupt_fifth_run(self, number: signal.Signals) -> int:
        with umscope_until(
            (self.folder / "journal.hanging").exists,
            *self.arguments(*TWO_BY_TWO),
            env=self.environment(MOCK_HANG="5"),
            stderr=subprocess.DEVNULL,
        ) as child:
            os.killpg(child.pid, number)
            return child.wait(PATIENCE_SECONDS)

    def assert_resumes(self) -> None:
        self.assertEqual(self.profiles(), ["alpha-explicit-1", "alpha-managed-1"])
        self.assertIn("2 recorded, 2 already there", self.collect(*TWO_BY_TWO).stderr)
        self.assertEqual(self.profiles(), ALL_FOUR)

    def test_after_a_signal(self) -> None:
        self.assertEqual(self.interrupt_fifth_run(signal.SIGTERM), 128 + signal.SIGTERM)
        self.assertEqual(self.hidden(), [])
        self.assert_resumes()

    def test_after_being_killed(self) -> None:
        self.interrupt_fifth_run(signal.SIGKILL)
        self.assert_resumes()

    def test_more_repeats_and_variants_are_added(self) -> None:
        self.collect(*TWO_BY_TWO)
        self.collect(*TWO_BY_TWO)
        self.assertEqual(self.calls(), [])
        self.assertIn("26 recorded, 4 already there", self.collect("alpha", "--repeats", "10").stderr)

    def test_another_size_is_refused_even_for_another_variant(self) -> None:
        self.collect("alpha", "--variants", "explicit", "--size", "8")
        for extra in ((), ("--dry-run",), ("--slurm", "--dry-run")):
            said = self.collect("alpha", "--variants", "managed", "--size", "9", *extra, status=2).stderr
            self.assertIn(
                "'benchmark command: alpha --size 8', and now it is 'benchmark command: alpha --size 9'", said
            )
            self.assertEqual(self.calls(), [])

    def test_a_rebuilt_program_is_refused(self) -> None:
        program = self.folder / "mine"
        shutil.copy(PROGRAM, program)
        pair = ("--pair", "own", "./mine a", "./mine b", "--repeats", "1")
        self.collect(*pair)
        program.write_text(program.read_text() + "# edited\n")
        self.assertIn("program: CRC-32", self.collect(*pair, status=2).stderr)
        self.assertIn("2 recorded", self.collect(*pair, "--fresh").stderr)

    def test_another_gpu_is_refused(self) -> None:
        self.collect(*TWO_BY_TWO)
        conditions = self.runs / "logs/alpha.conditions"
        conditions.write_text(re.sub("GPU: .*", "GPU: Tesla K40", conditions.read_text()))
        self.assertIn("Tesla K40", self.collect(*TWO_BY_TWO, status=2).stderr)

    def test_profiles_of_unknown_origin_are_left_alone(self) -> None:
        self.runs.mkdir()
        shutil.copy(MOCKS / "program", self.runs / "alpha-pinned-7.csv.gz")
        self.assertIn("not how they were made", self.collect("alpha", status=2).stderr)
        self.assertEqual(os.listdir(self.runs), ["alpha-pinned-7.csv.gz"])
