"""--latex, compiled by the real pdflatex into a two-column paper."""

import re
import shutil
import subprocess
import unittest

from harness import ROOT, scratch, umscope
from test_names_stay_text import NAMES
from tiny_trace import tiny_trace

PAPER = r"\documentclass[twocolumn]{article}\usepackage{booktabs}\begin{document}Text.%s\end{document}"
SAMPLE = ROOT / "samples/diffusion3d"


def latex(*arguments):
    return umscope(*arguments, "--latex", status=(0, 1, 3)).stdout


@unittest.skipUnless(shutil.which("pdflatex") and shutil.which("pdftotext"), "needs pdflatex and pdftotext")
class Latex(unittest.TestCase):
    def setUp(self):
        self.folder = scratch(self)

    def compile(self, *tables, around=r"\input{%s}"):
        """The paper's text. Nothing may stick out of its column or page."""
        for index, table in enumerate(tables):
            (self.folder / f"t{index}.tex").write_text(table)
        inputs = "\\clearpage\n".join(around % f"t{index}" for index in range(len(tables)))
        (self.folder / "paper.tex").write_text(PAPER % inputs)
        done = subprocess.run(
            ["pdflatex", "-halt-on-error", "-no-shell-escape", "-interaction=nonstopmode", "paper.tex"],
            cwd=self.folder,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        self.assertEqual(done.returncode, 0, done.stdout[-1500:])
        self.assertNotRegex(done.stdout, "Overfull|Float too large")
        return subprocess.check_output(["pdftotext", "-layout", "paper.pdf", "-"], cwd=self.folder, text=True)

    def pairs(self, times, name="step"):
        for index, ns in enumerate(times):
            for variant in ("explicit", "managed"):
                path = self.folder / f"runs/p{index:03}-{variant}.csv"
                tiny_trace(path, managed=variant == "managed", kernel_ns=ns, name=name)
        return self.folder / "runs"

    def test_every_table_command_fits_the_paper_and_owns_up_to_synthetic_data(self):
        pair = sorted(SAMPLE.glob("diffusion3d-*"))
        tables = [latex(command, pair[1]) for command in ("summary", "faults", "explain")]
        tables += [latex("compare", self.pairs([10**6] * 5)), latex("simulate", "--preset", "micro2")]
        text = self.compile(*tables)
        self.assertEqual(text.count("Includes synthetic data."), "".join(tables).count(r"\begin{tabular}"))
        self.assertTrue(all(r"\toprule" in table for table in tables))

    def test_inside_a_float_it_is_the_bare_tabular(self):
        table = latex("compare", self.pairs([10**6] * 5))
        text = self.compile(table, around=r"\begin{table*}\caption{Mine}\input{%s}\end{table*}")
        self.assertEqual(re.findall(r"Table \d+: \w+", text), ["Table 1: Mine"])

    def test_caveats_are_printed_and_each_table_has_its_own_caption_and_label(self):
        table = latex("compare", self.pairs([10**6] * 5))
        self.assertIn("cannot measure noise", " ".join(self.compile(table).split()))
        captions = re.findall(r"^.umscopetable{.*?}{(.*)\\label{(.*?)}", table, re.MULTILINE)
        self.assertEqual([len(set(parts)) for parts in zip(*captions)], [2, 2])

    def test_the_caption_of_a_figure_can_be_input(self):
        names = ("--label", "variant:managed=5%_&#{")
        umscope("plot", "slowdown", SAMPLE, *names, "--theme=paper", "-o", self.folder / "f.gp")
        text = self.compile(r"\begin{figure*}\input{f.caption.tex}\end{figure*}")
        self.assertRegex(text, "Figure 1: .*5%.&#{ takes 1.068")

    def test_a_column_has_one_unit_in_its_title_and_aligned_points(self):
        table = latex("compare", self.pairs([2_480_000, 31_980_000, 1_549_980_000]))
        self.assertIn("(ms) & (ms) & ($\\times$)", table)
        for number in ("& 2.50 &", "& 32.0\\phantom{0} &", "& 1,550\\phantom{.00} &"):
            self.assertIn(number, table)

    def test_a_long_table_goes_on_and_loses_no_row(self):
        text = self.compile(latex("compare", self.pairs([10**6] * 100)))
        self.assertEqual(len(set(re.findall(r"p\d{3}\b", text))), 100)
        self.assertIn("(continued)", text)

    def test_names_stay_text(self):
        names = [*NAMES, r"\input{/absent} ~ ^^5c # % [x] --y é 核 \end{tabular}"]
        runs = [
            tiny_trace(self.folder / f"{index}_&%.csv", managed=True, name=name, gpu=name, label=name)
            for index, name in enumerate(names)
        ]
        text = self.compile(*(latex(command, run) for run in runs for command in ("summary", "explain")))
        for piece in (r"\input{/absent}", "# % [x] --y", "U+6838", "<script>"):
            self.assertIn(piece, text)
