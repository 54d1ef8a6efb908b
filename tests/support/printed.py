"""Measures figures and papers as they would be printed, with poppler and pdflatex."""

import collections
import itertools
import pathlib
import re
import subprocess
from xml.etree import ElementTree

SMALLEST_POINTS = 6
# A word's box goes from the font's ascent to its descent, and ink reaches neither.
GRAZE_POINTS = 0.5
PAPER = r"""\documentclass[twocolumn]{article}\usepackage[letterpaper,textwidth=7in,textheight=9in]{geometry}
\usepackage{booktabs,graphicx}\begin{document}Text.%s\end{document}"""


def output_of(*command) -> str:
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True).stdout


def inches_of(pdf: pathlib.Path) -> tuple[float, float]:
    width, height = re.search(r"Page size: +([\d.]+) x ([\d.]+)", output_of("pdfinfo", pdf)).groups()
    return float(width) / 72, float(height) / 72


def words_of(pdf: pathlib.Path) -> list[tuple[str, list[float]]]:
    """Each with its left, top, right and bottom, in points."""
    page = ElementTree.fromstring(output_of("pdftotext", "-raw", "-bbox", pdf, "-"))
    return [
        (word.text, [float(word.get(edge)) for edge in ("xMin", "yMin", "xMax", "yMax")])
        for word in page.iter("{http://www.w3.org/1999/xhtml}word")
    ]


def smallest_text(pdf: pathlib.Path) -> float:
    """In points, to a third of one."""
    page = output_of("pdftohtml", "-xml", "-stdout", "-i", "-zoom", "3", pdf)
    return min(map(int, re.findall(r'<fontspec [^>]*size="(\d+)"', page))) / 3


def faults_of(pdf: pathlib.Path) -> list[str]:
    """What makes a figure unfit to print. Its script lies beside it."""
    faults = [
        f"font: {line}"
        for line in output_of("pdffonts", pdf).splitlines()[2:]
        if "Type 3" in line or line.split()[-5] != "yes"
    ]
    if smallest_text(pdf) < SMALLEST_POINTS:
        faults.append(f"small: {smallest_text(pdf):.1f} pt")
    words = words_of(pdf)
    width, height = (72 * side for side in inches_of(pdf))
    for text, (left, top, right, bottom) in words:
        if min(left, width - right, top, height - bottom) < -GRAZE_POINTS:
            faults.append(f"cut off: {text}")
    # Poppler passes over text that is off the page or printed twice, so the script says what there should be.
    labels = re.findall(r"^set label '(.*)' at ", pdf.with_suffix(".gp").read_text(), re.MULTILINE)
    lost = collections.Counter(re.findall(r"[A-Za-z0-9]", "".join(labels)))
    lost -= collections.Counter("".join(text for text, _ in words))
    if lost:
        faults.append(f"lost: {dict(lost)}")
    for (first, a), (second, b) in itertools.combinations(words, 2):
        if all(min(a[side + 2], b[side + 2]) - max(a[side], b[side]) > GRAZE_POINTS for side in (0, 1)):
            faults.append(f"overlap: {first} and {second}")
    return faults


def colours_of(pdf: pathlib.Path) -> set[tuple[float, ...]]:
    """Of its lines, fills and text, as red, green and blue in percent."""
    found = re.findall(r"rgb\(([^)]*)\)", output_of("pdftocairo", "-svg", pdf, "-"))
    return {tuple(float(part.strip(" %")) for part in colour.split(",")) for colour in found}


def compile_paper(folder: pathlib.Path, body: str) -> str:
    """The text of a two-column paper, in which nothing may stick out of its column or page."""
    (folder / "paper.tex").write_text(PAPER % body)
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "-no-shell-escape", "-interaction=nonstopmode", "paper.tex"],
        cwd=folder,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    complaints = re.findall(r"(?:Overfull|Float too large).*", done.stdout)
    if done.returncode or complaints:
        raise AssertionError(complaints or done.stdout[-1500:])
    return output_of("pdftotext", "-layout", folder / "paper.pdf", "-")
