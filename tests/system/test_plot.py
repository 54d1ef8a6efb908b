"""`umscope plot` with the real gnuplot. GNUPLOTS=PATH:PATH also redraws every script with other versions."""

import os
import pathlib
import random
import re
import shutil
import subprocess
import unittest
from xml.etree import ElementTree

from harness import ROOT, scratch, umscope
from profiles import write_trace

SAMPLE = ROOT / "samples/diffusion3d"
KINDS = ("timeline", "slowdown", "ratios", "breakdown", "pages", "ranks")
GNUPLOTS = ["gnuplot", *filter(None, os.environ.get("GNUPLOTS", "").split(":"))]
ODD_NAMES = (
    "a_b^c{d}",
    "'; system('touch ran'); '",
    "''x'",
    '"`touch ran`"',
    "@title_text $1 %s%n",
    "]]><script>&#x0;&amp;",
    "\\U+221E\\n\\",
)


def texts(svg: pathlib.Path) -> list[str]:
    """Each label of a figure, which must be well-formed."""
    found = ElementTree.parse(svg).iter("{http://www.w3.org/2000/svg}text")
    return ["".join(element.itertext()).replace("\u2060", "").strip() for element in found]


def table(data: pathlib.Path, name: str) -> list[list[str]]:
    """Its rows but for the key's: a scale and two values across, the same down, and a colour."""
    (block,) = (block for block in data.read_text().split("\n\n\n") if block.startswith(f"# {name}\n"))
    return [line.split("#")[0].split() for line in block.splitlines() if not re.search("^#|# 'key'", line)]


@unittest.skipUnless(shutil.which("gnuplot"), "gnuplot is not installed")
class Plot(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = scratch(self)

    def inputs_for(self, kind: str, name: str = "app", gpu: str = "Tesla V100 (0)") -> pathlib.Path:
        folder = self.folder / f"in{len(list(self.folder.iterdir()))}"
        for rank in range(3 if kind == "ranks" else 1):
            for variant in ("explicit", "managed"):
                file = f"{name}-{variant}" + (f".rank{rank}" if kind == "ranks" else "")
                managed = variant == "managed"
                write_trace(folder / f"{file}.csv", managed=managed, steps=2 + rank, kernel=name, gpu=gpu)
        return folder

    def redraw(self, script: pathlib.Path, form: str = "svg") -> pathlib.Path:
        """Runs a script from another folder, as a user would, with every gnuplot."""
        picture = script.with_suffix(f".{form}")
        for gnuplot in GNUPLOTS:
            picture.unlink(missing_ok=True)
            command = [gnuplot, "-d", "-e", f"format = '{form}'", f"./{script.relative_to(self.folder)}"]
            done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
            self.assertEqual((done.returncode, done.stderr), (0, ""), gnuplot)
            self.assertTrue(texts(picture) if form == "svg" else picture.stat().st_size > 2000)
        return picture

    def test_traces_that_do_not_fit_together_are_refused_and_none_is_dropped(self) -> None:
        folder = self.folder / "in"
        for name in ("a", "b", "c"):
            script = "array x 8MB; repeat 8; cpu write x; gpu read x; end"
            umscope("simulate", "--model", "on-demand", "-e", script, "-o", folder / f"{name}.csv")
        limit = ("--max-memory", "128KB")
        out = self.folder / "figure.gp"
        for kind in ("timeline", "pages"):
            refusal = umscope("plot", kind, folder, "-o", out, *limit, status=(2,))
            self.assertIn("--max-memory", refusal.stderr)
            self.assertFalse(out.exists())
            umscope("plot", kind, folder, "--pattern", "{name}", "--where", "name=b", "-o", out, *limit)
            out.unlink()

    def test_every_figure_draws_in_every_format_after_being_moved(self) -> None:
        for kind in KINDS:
            with self.subTest(kind):
                umscope("plot", kind, self.inputs_for(kind), "-o", self.folder / "out" / f"{kind}.png")
                moved = (self.folder / "out").rename(self.folder / f"moved {kind}")
                self.assertEqual((moved / f"{kind}.png").read_bytes()[:4], b"\x89PNG")
                self.assertEqual(self.redraw(moved / f"{kind}.gp", "pdf").read_bytes()[:4], b"%PDF")
                self.redraw(moved / f"{kind}.gp", "png")
                self.assertIn("SYNTHETIC DATA", texts(self.redraw(moved / f"{kind}.gp")))

    def test_odd_names_stay_text(self) -> None:
        for kind in KINDS:
            for name in ODD_NAMES:
                with self.subTest(kind=kind, name=name):
                    out = self.folder / "odd.svg"
                    umscope("plot", kind, self.inputs_for(kind, name), "-o", out, cwd=self.folder)
                    self.assertTrue(any(name in text for text in texts(self.redraw(out.with_suffix(".gp")))))
                    self.assertFalse(list(self.folder.rglob("ran")))

    def test_long_and_broken_names_leave_the_figure_whole(self) -> None:
        kernel = "start</script>\udcff\x07" + "W" * 2000 + "end"
        trace = write_trace(self.folder / "a\nb\udcff.csv", managed=True, kernel=kernel, gpu="`G` ]]> (0)")
        umscope("plot", "timeline", trace, "-o", self.folder / "long.svg", errors="replace")
        (label,) = (text for text in texts(self.redraw(self.folder / "long.gp")) if "launch" in text)
        self.assertRegex(label, r"^1 launch of start</script>\ufffd\ufffdW+…W+end, 4\.00 ms$")

    def test_any_mixture_of_special_characters_stays_text(self) -> None:
        pick = random.Random(1)
        for _ in range(25):
            name = "".join(pick.choices("'''\"\"\\\\`@#;$&]>{}_^~1x", k=14))
            trace = write_trace(self.folder / f"{name}.csv", managed=True, kernel=name)
            umscope("plot", "timeline", trace, "-o", self.folder / "mixed.gp")
            self.assertIn(f"1 launch of {name}, 4.00 ms", texts(self.redraw(self.folder / "mixed.gp")))

    def test_the_output_may_have_any_name(self) -> None:
        inputs = self.inputs_for("slowdown")
        for stem in ("|touch ran", "<touch ran", "-e", "`touch ran` 'é\"\\n", "a.b", "#1(2)"):
            with self.subTest(stem):
                umscope("plot", "slowdown", inputs, f"--output={stem}.svg", cwd=self.folder)
                self.redraw(self.folder / f"{stem}.gp")
                self.assertFalse(list(self.folder.rglob("ran")))

    def test_edited_data_changes_the_figure(self) -> None:
        out = self.folder / "edited.svg"
        umscope("plot", "breakdown", SAMPLE, "-o", out)
        before = out.read_text()
        data = out.with_suffix(".dat")
        avoidable = [row[1:3] for row in table(data, "bars") if row[6] == "to_cpu_again"]
        self.assertEqual(avoidable, [[str(128 << 20), str(192 << 20)]])
        data.write_text(data.read_text().replace(str(192 << 20), str(160 << 20)))
        subprocess.run(["gnuplot", "-d", out.with_suffix(".gp")], check=True)
        self.assertNotEqual(out.read_text(), before)

    def test_folders_give_grouped_columns_with_intervals(self) -> None:
        for group, factor in (("old", 3), ("new", 2)):
            for name in ("bfs", "spmv"):
                for repeat in range(1, 6):
                    base = 1_000_000_000 + repeat * 10_000_000
                    for variant, ns in (("explicit", base), ("managed", base * factor)):
                        path = self.folder / group / f"{name}-{variant}-{repeat}.csv"
                        write_trace(path, managed=variant == "managed", kernel_ns=ns, blocks=1)
        out = self.folder / "grouped.svg"
        umscope("plot", "ratios", self.folder / "old", self.folder / "new", "-o", out)
        columns = [(round(float(row[5]), 1), row[6]) for row in table(out.with_suffix(".dat"), "bars")]
        self.assertEqual(columns, [(3.0, "series_1"), (2.0, "series_2")] * 3)
        whiskers = table(out.with_suffix(".dat"), "whiskers")
        for (*_, low, high, _), (ratio, _) in zip(whiskers, columns):
            self.assertTrue(float(low) < ratio < float(high))
        self.assertEqual(len(whiskers), 4)
        self.assertLessEqual({"managed, old", "managed, new", "Geomean", "of 2"}, set(texts(out)))

    def test_a_thousand_ranks_name_their_outlier(self) -> None:
        for rank in range(1000):
            ns = 9_000_000 if rank == 617 else 4_000_000 + rank
            write_trace(self.folder / "job" / f"app.rank{rank}.csv", managed=True, kernel_ns=ns, blocks=1)
        out = self.folder / "ranks.svg"
        umscope("plot", "ranks", self.folder / "job", "-o", out)
        self.assertIn("rank 617: 9.00 ms", texts(out))
        self.assertEqual(sum(row[6] == "kernel" for row in table(out.with_suffix(".dat"), "areas")), 250)


if __name__ == "__main__":
    unittest.main()
