"""A two-column paper with every figure and table of the public studies. PAPER=DIR keeps it."""

import os
import pathlib
import shutil
import unittest

from harness import SHARED, scratch, umscope
from printed import compile_paper, faults_of, inches_of, output_of

# Each study's pattern, its baseline, and the figures that it has, with any further options.
STUDIES = {
    "oversubscription": (
        "{app}_{percent}",
        "percent=100",
        ["sweep", "sweep --metric um_dtoh_bytes --y value --panels app", "slowdown", "ratios", "breakdown"],
    ),
    "scaling": (
        "nvprof_{gpus}gpu_size{size}x*_{scaling}_{method}_*",
        "gpus=1",
        ["sweep --where scaling=strong --y speedup", "sweep --where scaling=weak --y weak", "ratios"],
    ),
    "sizes": (
        "output_{variant}_{size}",
        "variant=00",
        [
            "sweep",
            "sweep --y value --where variant=00,04,23",
            "slowdown --where size=8192 --where variant=00,04,23",
        ],
    ),
    "advice": (
        "{hint}/unified-memory-profiling",
        "hint=cfd",
        ["slowdown", "slowdown --metric kernel_ns", "ratios", "breakdown"],
    ),
    "confidential": (
        "{app}-{cc}-{memory}",
        "memory=nor",
        ["slowdown", "ratios", "breakdown", "timeline --where app=hotspot3D"],
    ),
}
FLOAT = r"\begin{%s}\centering\includegraphics{%s}\input{%s}\end{%s}"


@unittest.skipUnless(
    all(map(shutil.which, ("gnuplot", "pdflatex", "pdftotext"))), "needs gnuplot, TeX and poppler"
)
class Paper(unittest.TestCase):
    def figure(self, pdf, arguments, inches, theme):
        umscope("plot", *arguments, "--theme", theme, "--width", f"{inches}in", "-o", pdf)
        with self.subTest(arguments=arguments, inches=inches):
            self.assertEqual(faults_of(pdf), [])
            self.assertLess(inches_of(pdf)[1], 5 if inches < 7 else 8)
        caption = pdf.with_suffix(".caption.txt").read_text()
        self.assertNotRegex(caption, "umscope|--")
        kind = "figure" if inches < 7 else "figure*"
        return FLOAT % (kind, pdf.name, pdf.with_suffix(".caption.tex").name, kind)

    def test_titles_and_means_say_no_more_than_the_bounds_allow(self):
        out = scratch(self) / "f.gp"
        study = [SHARED / "studies/confidential", "--pattern", "{app}-{cc}-{memory}", "-o", out]
        umscope("plot", "slowdown", *study, "--baseline", "memory=nor", "--theme=grey")
        self.assertIn("takes 1.26× to 165×", out.with_suffix(".caption.txt").read_text())
        for words in ("'37.0×†'", "'2.34×†'", "time_to_gpu_hatch = 1", "time_to_cpu_hatch = 2"):
            self.assertIn(words, out.read_text())
        refusal = umscope("plot", "pages", *study, "--where", "app=hotspot3D", status=(2,)).stderr
        self.assertIn("uvm does not record the addresses", refusal)

    def test_it_compiles_and_all_of_it_fits(self):
        folder = pathlib.Path(os.environ["PAPER"]) if "PAPER" in os.environ else scratch(self)
        body = []
        for name, (pattern, baseline, figures) in STUDIES.items():
            study = [SHARED / "studies" / name, "--pattern", pattern]
            for index, figure in enumerate(figures):
                arguments = [*figure.split(), *study, "--baseline", baseline]
                for inches, theme in ((3.3, "paper"), (7, "grey")):
                    body.append(self.figure(folder / f"{name}{index}{theme}.pdf", arguments, inches, theme))
            body.append(r"\clearpage")
            body.append(umscope("compare", *study, "--baseline", baseline, "--latex").stdout)
            body.append(umscope("table", *study, "--latex").stdout + r"\clearpage")
        text = compile_paper(folder, "\n".join(body))
        self.assertNotIn("Type 3", output_of("pdffonts", folder / "paper.pdf"))
        figure_count = 2 * sum(len(figures) for *_, figures in STUDIES.values())
        self.assertIn(f"Figure {figure_count}:", text)
        self.assertGreaterEqual(text.count("Table "), 2 * len(STUDIES))
