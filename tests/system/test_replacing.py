"""No file is lost: what happens to whatever lies in an output's way, and to half-written outputs."""

import os
import resource
import shutil
import signal
import subprocess
import unittest

from harness import FIXTURES, PATIENCE_SECONDS, ROOT, UMSCOPE, scratch, umscope, umscope_until

PAIR = ROOT / "samples/diffusion3d"
RECORDING = FIXTURES / "recording/every-row.csv"


class InTheWay(unittest.TestCase):
    def setUp(self):
        self.folder = scratch(self)

    def run_here(self, *arguments, status=(0,)):
        return umscope(*arguments, status=status, cwd=self.folder)

    def names(self, pattern="*"):
        return sorted(path.name for path in self.folder.glob(pattern))

    def test_a_profile_is_replaced_only_by_force(self):
        commands = [
            ("check", "--save", "a.csv", RECORDING),
            ("export", "-o", "a.csv", RECORDING),
            ("export", "--format", "nvprof-csv", "-o", "a.csv", RECORDING),
            ("simulate", "--preset", "micro1", "-o", "a.csv"),
        ]
        for command in commands:
            for profile in (min(PAIR.glob("*managed*")), FIXTURES / "released/recording.csv"):
                with self.subTest(command=command[0], profile=profile.name):
                    shutil.copyfile(profile, self.folder / "a.csv")
                    self.assertIn("a.csv, which is a profile", self.run_here(*command, status=(2,)).stderr)
                    self.assertEqual((self.folder / "a.csv").read_bytes(), profile.read_bytes())
                    self.run_here(*command, "--force")
                    self.assertNotEqual((self.folder / "a.csv").read_bytes(), profile.read_bytes())
                    self.assertEqual(self.names(), ["a.csv"])

    def test_each_command_replaces_its_own_kind_of_output(self):
        commands = [
            ("check", "--save", "b.json", RECORDING),
            ("simulate", "--preset", "micro1", "-o", "s.csv"),
            ("plot", "slowdown", PAIR, "-o", "f.svg"),
            ("report", PAIR, "-o", "."),
        ]
        commands += [
            ("export", "--format", kind, "-o", "e", RECORDING)
            for kind in ("csv", "nvprof-csv", "sqlite", "perfetto")
        ]
        for command in commands * 2:
            self.assertNotIn("kept as", self.run_here(*command).stderr)
        self.assertEqual(self.names("*.bak*"), [])

    def test_an_input_is_not_replaced_even_by_force(self):
        pairs = self.folder / "results.dat"
        pairs.write_text(" ".join(str(path) for path in sorted(PAIR.glob("*.csv*"))) + "\n")
        done = self.run_here(
            "plot", "slowdown", "--pairs", "results.dat", "-o", "results.svg", "--force", status=(2,)
        )
        self.assertIn("results.dat, which is an input", done.stderr)
        self.assertEqual(self.names(), ["results.dat"])

    def test_other_files_are_kept_beside_and_numbered(self):
        for content in ("first", "second"):
            (self.folder / "results.dat").write_text(content)
            self.assertIn(
                "results.dat.bak", self.run_here("plot", "slowdown", PAIR, "-o", "results.svg").stderr
            )
        self.assertEqual(
            [(self.folder / name).read_text() for name in self.names("*.bak*")], ["first", "second"]
        )

    def test_a_picture_that_is_no_figure_of_ours_is_kept(self):
        (self.folder / "paper.pdf").write_text("%PDF-1.5 a paper")
        self.run_here("plot", "slowdown", PAIR, "-o", "paper.pdf")
        self.assertEqual((self.folder / "paper.pdf.bak").read_text(), "%PDF-1.5 a paper")

    def test_only_what_was_edited_in_a_report_is_kept(self):
        self.run_here("report", PAIR, "-o", ".")
        edits = {
            "timeline.gp": lambda text: text + "# mine\n",
            "slowdown.gp": lambda text: "# mine\n" + text,
            "breakdown.dat": lambda text: text.replace("1", "2"),
            "index.html": lambda text: text.replace("<title>", "<title>Mine: "),
        }
        edited = {name + ".bak": edit((self.folder / name).read_text()) for name, edit in edits.items()}
        for name, text in edited.items():
            (self.folder / name.removesuffix(".bak")).write_text(text)
        self.run_here("report", PAIR, "-o", ".")
        kept = {name: (self.folder / name).read_text() for name in self.names("*.bak*")}
        self.assertLessEqual(edited.items(), kept.items())
        self.assertLessEqual(kept.keys() - edited.keys(), {"slowdown.svg.bak"})


class HalfWritten(unittest.TestCase):
    def setUp(self):
        self.folder = scratch(self)

    def test_a_figure_cut_short_by_a_full_disk_is_not_published(self):
        fake = self.folder / "bin/gnuplot"
        fake.parent.mkdir()
        fake.write_text(f'#!/bin/sh\n{shutil.which("gnuplot")} "$@" && truncate -s -100 f.[sp]*\n')
        fake.chmod(0o755)
        for extension in ("svg", "png", "pdf"):
            environment = os.environ | {"PATH": f"{fake.parent}:{os.environ['PATH']}"}
            done = umscope(
                "plot", "slowdown", PAIR, "-o", self.folder / f"f.{extension}", status=(2,), env=environment
            )
            self.assertIn("full?", done.stderr)
            self.assertEqual(os.listdir(self.folder), ["bin"])

    def test_a_limit_on_file_size_is_an_error_that_leaves_nothing(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

        done = umscope("export", RECORDING, "-o", self.folder / "new/e.csv", status=(2,), preexec_fn=limit)
        self.assertIn("too large", done.stderr)
        self.assertEqual(os.listdir(self.folder), [])

    def test_a_closed_pipe_ends_it_in_silence(self):
        reader, writer = os.pipe()
        os.close(reader)
        command = [UMSCOPE, "report", PAIR, "-o", self.folder]
        done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, text=True, check=False)
        os.close(writer)
        self.assertEqual(done.returncode, -signal.SIGPIPE)
        self.assertNotIn("pipe", done.stderr)
        self.assertEqual(list(self.folder.glob(".*")), [])

    def test_signals_leave_nothing(self):
        def prepare():
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            for number in numbers:
                signal.signal(number, signal.SIG_DFL)

        def staged():
            return os.listdir(self.folder)

        numbers = (signal.SIGQUIT, signal.SIGTERM, signal.SIGUSR1, signal.SIGXCPU)
        for number in numbers:
            plot = ("plot", "timeline", "-", "-o", self.folder / "f.svg")
            with umscope_until(staged, *plot, stdin=subprocess.PIPE, preexec_fn=prepare) as process:
                process.send_signal(number)
                self.assertEqual(process.wait(PATIENCE_SECONDS), -number)
            self.assertEqual(os.listdir(self.folder), [])
