"""`check` and saved baselines as CI, git bisect and a cluster use them."""

import itertools
import pathlib
import shlex
import shutil
import subprocess
import unittest

from harness import FIXTURES, UMSCOPE, scratch, umscope, umscope_json
from tiny_trace import tiny_trace

MEASURED = "umscope:measured"


def git(folder: pathlib.Path, *arguments: str) -> str:
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    done = subprocess.run(
        ["git", *identity, *arguments], cwd=folder, capture_output=True, text=True, check=True
    )
    return done.stdout


class Gate(unittest.TestCase):
    @unittest.skipUnless(shutil.which("git"), "needs git")
    def test_bisect_finds_the_regression_past_commits_that_cannot_be_judged(self) -> None:
        folder = scratch(self)
        repository = folder / "repository"
        profile = repository / "profile.csv"
        umscope("check", "--save", folder / "baseline.json", tiny_trace(profile, managed=True, pages=20))
        git(repository, "init", "-q")
        for step in range(16):
            tiny_trace(
                profile, managed=True, pages=30 if step >= 13 else 20, kernel_ns=1_000_000 + 50_000 * step
            )
            if step in (6, 7, 8):
                profile.write_text(profile.read_text()[:-300])
            if step in (9, 10, 11):
                profile.write_text(f"the build failed at step {step}\n")
            git(repository, "add", ".")
            git(repository, "commit", "-qm", f"step {step}")
        git(repository, "bisect", "start", "HEAD", "HEAD~15")
        git(repository, "bisect", "run", str(UMSCOPE), "check", "--bisect", "../baseline.json", "profile.csv")
        self.assertEqual(git(repository, "log", "-1", "--format=%s", "refs/bisect/bad"), "step 13\n")
        self.assertIn("git bisect skip", git(repository, "bisect", "log"))

    def test_baselines_from_separate_nodes_merge_into_the_single_machine_summary(self) -> None:
        folder = scratch(self)
        ranks = [
            tiny_trace(
                folder / f"all/solver-managed.rank{rank}.csv",
                managed=True,
                label=MEASURED,
                pages=40 if rank == 9 else 4,
                kernel_ns=1_000_000 + 1000 * rank,
            )
            for rank in range(12)
        ]
        (folder / "saved").mkdir()
        for node, share in enumerate((ranks[7:], ranks[1:7], ranks[:1])):
            umscope("check", "--save", folder / f"saved/node{node}.json", *share)
        for options in ([], ["--range", MEASURED]):
            single = umscope("summary", *options, folder / "all").stdout
            self.assertEqual(umscope("summary", *options, folder / "saved").stdout, single)
            self.assertIn("1 of 12 ranks stands out, rank 9", single)
        sets = [umscope_json("summary", folder / name)["rank_sets"] for name in ("all", "saved")]
        self.assertEqual(*sets)

    def test_a_thousand_ranks_fit_on_a_screen_and_a_bad_file_is_named(self) -> None:
        folder = scratch(self)
        for rank in range(1000):
            tiny_trace(folder / f"app.rank{rank}.csv", managed=True, pages=12 if rank % 50 == 7 else 2)
        (folder / "app.rank500.csv").write_bytes(b"\0\1\2")
        done = umscope("summary", folder)
        self.assertLess(done.stdout.count("\n"), 45)
        self.assertIn("20 of 999 ranks stand out", done.stdout)
        self.assertIn("There is no profile for rank 500.", done.stdout)
        self.assertIn("app.rank500.csv", done.stderr)
        self.assertEqual(umscope_json("check", folder, folder, status=(3,))["verdict"], "inconclusive")

    def test_a_baseline_of_repeats_gives_the_profiles_slowdown_and_interval(self) -> None:
        folder = scratch(self)
        for repeat in range(1, 7):
            for side, base in (("old", 1_000_000), ("new", 1_500_000)):
                tiny_trace(
                    folder / f"{side}/app-managed-{repeat}.csv",
                    managed=True,
                    label=MEASURED,
                    kernel_ns=base + 7919 * repeat * repeat % 60_000,
                )
        umscope("check", "--save", folder / "old.json", folder / "old")
        (direct,) = umscope_json("compare", folder / "old", folder / "new")["pairs"]
        (saved,) = umscope_json("compare", folder / "old.json", folder / "new")["pairs"]
        self.assertEqual(
            [saved[side]["variant"] for side in ("baseline", "candidate")], ["baseline", "candidate"]
        )
        self.assertEqual((direct["basis"], direct["range_kind"]), ("range", "bootstrap_95"))
        for key in ("basis", "slowdown", "slowdown_range", "delta_ns"):
            self.assertEqual(saved[key], direct[key])
        umscope("check", folder / "old.json", folder / "new", "--max", "slowdown=1.6")
        umscope("check", folder / "old.json", folder / "new", "--max", "slowdown=1.4", status=(1,))

    def test_an_estimate_passes_or_fails_only_as_far_as_its_bounds_allow(self) -> None:
        folder = scratch(self)
        text = (FIXTURES / "nvprof/every-kind.summary.txt").read_text()
        # The host waits far longer than the kernel runs, which totals cannot place.
        text = text.replace("1.27320s", "5.0000ms", 4)
        before, after = folder / "before.txt", folder / "after.txt"
        before.write_text(text)
        after.write_text(text.replace("5.0000ms", "6.0000ms"))
        (pair,) = umscope_json("compare", before, after)["pairs"]
        (low, high), (least, most) = (pair[side]["bounds_ns"] for side in ("baseline", "candidate"))
        for limit, status, result in (
            (f"slowdown={most / low * 1.01:.4f}", 0, "within"),
            (f"slowdown={pair['slowdown'] * 1.001:.4f}", 3, "undecided"),
            (f"slowdown={pair['slowdown'] * 0.999:.4f}", 3, "undecided"),
            (f"slowdown={least / high * 0.99:.4f}", 1, "over"),
            (f"active_ns={most}", 0, "within"),
            (f"active_ns={most - 1}", 3, "undecided"),
            (f"active_ns={least - 1}", 1, "over"),
        ):
            gate = umscope_json("check", before, after, "--no-defaults", "--max", limit, status=(status,))
            self.assertEqual(gate["pairs"][0]["budgets"][0]["result"], result, limit)

    def test_a_baseline_keeps_the_factors_of_its_runs(self) -> None:
        for naming, options in (
            ("n{size}/{app}_gpu.csv", ["--pattern", "n{size}/{app}_gpu"]),
            ("size={size}/{app}.csv", []),
        ):
            for apps, sizes in ((["lu", "qr"], [4, 16]), (["qr"], [16] if options else [4, 16])):
                with self.subTest(naming=naming, apps=apps):
                    folder = scratch(self)
                    for side, app, size in itertools.product(("before", "after"), apps, sizes):
                        worse = (side, app, size) == ("after", "qr", 16)
                        path = folder / side / naming.format(app=app, size=size)
                        tiny_trace(path, managed=True, pages=size * (1 + worse))
                    saved = folder / "saved.json"
                    umscope("check", "--save", saved, folder / "before", *options)
                    umscope("check", saved, folder / "before", *options)
                    pairs = umscope_json("check", saved, folder / "after", *options, status=(1,))["pairs"]
                    self.assertEqual(len(pairs), len(apps) * len(sizes))
                    (worst,) = [pair["name"] for pair in pairs if pair["verdict"] != "pass"]
                    self.assertTrue(len(pairs) == 1 or "16" in worst, worst)

    def test_a_baseline_is_never_held_against_another_stretch_of_the_run(self) -> None:
        folder = scratch(self)
        profile = tiny_trace(folder / "run.csv", managed=True)
        umscope("check", "--save", folder / "part.json", "--range", "work", profile)
        umscope("check", "--save", folder / "whole.json", profile)
        umscope("check", folder / "part.json", profile, "--range", "work")
        self.assertIn("same range", umscope("check", folder / "part.json", profile, status=(3,)).stdout)
        done = umscope("check", folder / "whole.json", profile, "--range", "work", status=(2,))
        self.assertIn("save it again", done.stderr)

    def test_a_program_missing_from_the_candidate_folder_does_not_pass(self) -> None:
        folder = scratch(self)
        for path in ("old/a-managed.csv", "old/b-managed.csv", "new/a-managed.csv"):
            tiny_trace(folder / path, managed=True)
        self.assertIn("b-managed", umscope("check", folder / "old", folder / "new", status=(3,)).stdout)

    def test_a_run_that_failed_or_lost_records_never_passes_even_once_saved(self) -> None:
        folder = scratch(self)
        text = (FIXTURES / "nvprof/every-kind.summary.txt").read_text()
        (folder / "whole.txt").write_text(text)
        options = ("--no-defaults", "--max", "um_htod_bytes=1.1x")
        umscope("check", folder / "whole.txt", folder / "whole.txt", *options)
        for line in (
            "======== Error: Application returned non-zero code 1",
            "======== Warning: 40 records have invalid timestamps due to insufficient device buffer space.",
        ):
            (folder / "short.txt").write_text(f"{text}{line}\n")
            umscope("check", "--save", folder / "short.json", folder / "short.txt", status=(0, 3))
            for sides in itertools.permutations(("whole.txt", "short.txt")), (("short.json", "whole.txt"),):
                for before, after in sides:
                    gate = umscope_json("check", folder / before, folder / after, *options, status=(3,))
                    self.assertEqual([doubt["id"] for doubt in gate["pairs"][0]["doubts"]], ["incomplete"])

    def test_a_median_does_not_hide_a_run_that_moves_twice_as_much(self) -> None:
        folder = scratch(self)
        for side, sizes in {"old": (4, 8, 16), "noisy": (4, 8, 31), "worse": (4, 8, 32)}.items():
            for number, pages in enumerate(sizes, 1):
                tiny_trace(folder / side / f"app-{number}.csv", managed=True, pages=pages)
        umscope("check", folder / "old", folder / "noisy")
        (pair,) = umscope_json("check", folder / "old", folder / "worse", status=(3,))["pairs"]
        self.assertEqual([doubt["id"] for doubt in pair["doubts"]], ["repeats_disagree"])

    def test_an_export_of_a_part_does_not_pass_against_a_whole_run(self) -> None:
        folder = scratch(self)
        whole, part = tiny_trace(folder / "run.csv", managed=True), folder / "part.csv"
        umscope("export", "--format", "nvprof-csv", "--to", "1.5ms", whole, "-o", part)
        umscope("check", part, part)
        (pair,) = umscope_json("check", whole, part, status=(3,))["pairs"]
        self.assertEqual([doubt["id"] for doubt in pair["doubts"]], ["different_windows"])

    def test_exports_pass_only_if_they_were_limited_by_the_same_options(self) -> None:
        folder = scratch(self)

        def export(name, source, *options):
            umscope("export", "--format", "nvprof-csv", *options, source, "-o", folder / name)
            return folder / name

        run = tiny_trace(folder / "run.csv", managed=True)
        first = export("first.csv", run, "--from", "1us")
        # It ends at another time, as two real runs do.
        shorter = tiny_trace(folder / "shorter.csv", managed=True, pages=2)
        umscope("check", first, export("alike.csv", shorter, "--from", "0.001ms"))
        umscope("check", first, export("copy.csv", first))
        umscope("check", "--save", folder / "first.json", first)
        for other in (export("later.csv", run, "--from", "2us"), export("twice.csv", first, "--to", "9s")):
            for baseline in (first, folder / "first.json"):
                (pair,) = umscope_json("check", baseline, other, status=(3,))["pairs"]
                self.assertEqual([doubt["id"] for doubt in pair["doubts"]], ["different_windows"])
                self.assertIn("--from 0.001ms", pair["doubts"][0]["message"])

    def test_a_pass_says_when_time_that_is_not_gated_clearly_grew(self) -> None:
        folder = scratch(self)
        for side, ms in {"old": 100, "near": 110, "slow": 300}.items():
            for app in "ab":
                tiny_trace(folder / side / f"{app}.csv", managed=True, kernel_ns=ms * 10**6)

        def said(*arguments):
            return " ".join(umscope("check", *arguments, cwd=folder).stdout.split())

        self.assertIn("exceeded. Time is not gated, and grew to 3.00×", said("old/a.csv", "slow/a.csv"))
        self.assertIn("grew in 2 of 2, most in a (3.00×); --max slowdown=1.2", said("old", "slow"))
        self.assertNotIn("Time is not", said("old", "near") + said("slow", "old"))
        self.assertNotIn("Time is not", said("old", "slow", "--max", "slowdown=4"))

    def test_many_pairs_become_a_table_with_each_doubt_once(self) -> None:
        folder = scratch(self)
        for app in "abcdefgh":
            tiny_trace(folder / f"old/{app}.csv", managed=True)
            tiny_trace(
                folder / f"new/{app}.csv",
                managed=True,
                pages=8 if app == "f" else 4,
                gpu="Other" if app < "d" else "Test GPU",
            )
        brief = umscope("check", folder / "old", folder / "new", status=(1,)).stdout
        full = umscope("check", folder / "old", folder / "new", "--details", status=(1,)).stdout
        self.assertEqual([text.count("ran on different GPUs") for text in (brief, full)], [1, 3])
        self.assertEqual([line for line in brief.splitlines() if line.startswith("== ")], ["== f"])

    def test_the_longest_times_that_a_profile_may_hold_survive_saving(self) -> None:
        folder = scratch(self)
        kernel_ns = (1 << 60) - (1 << 40)
        trace = tiny_trace(folder / "run.csv", managed=True, kernel_ns=kernel_ns)
        umscope("check", trace, "--save", folder / "saved.json")
        (run,) = umscope_json("summary", folder / "saved.json")["runs"]
        self.assertEqual(run["totals"]["kernel_ns"], kernel_ns)

    def test_a_baseline_passes_through_pipes_and_gzip(self) -> None:
        profile = shlex.quote(str(tiny_trace(scratch(self) / "run.csv", managed=True, label=MEASURED)))
        program = shlex.quote(str(UMSCOPE))
        line = f"cat {profile} | {program} check --save - - | gzip | {program} check - {profile}"
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", line], capture_output=True, text=True, check=True
        )
        self.assertIn("Pass", done.stdout)
