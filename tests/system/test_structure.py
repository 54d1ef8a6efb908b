"""The rules of docs/architecture.md that a compiler does not enforce."""

import os
import re
import subprocess
import unittest

from harness import ROOT

MAY_INCLUDE = {
    "os": set(),
    "trace": set(),
    "parse": {"os", "trace"},
    "load": {"os", "trace", "parse"},
    "analyze": {"trace"},
    "plots": {"os", "trace", "analyze"},
    "report": {"os", "trace", "analyze", "plots"},
    "collect": {"os", "trace", "parse"},
    "cli": {"os", "trace", "parse", "load", "analyze", "plots", "report", "collect"},
}
# These are built apart from umscope, and run inside or as other programs.
STANDALONE = ("collect/recorder/", "collect/benchmarks/")


def sources(layer):
    for path in sorted((ROOT / layer).rglob("*.[ch]")):
        name = path.relative_to(ROOT).as_posix()
        if not name.startswith(STANDALONE):
            yield name, path.read_text()


def code_only(text):
    return re.sub(r'/\*.*?\*/|"(?:\\.|[^"\\\n])*"', "", text, flags=re.S)


class Structure(unittest.TestCase):
    def test_includes_run_one_way(self):
        for layer, allowed in MAY_INCLUDE.items():
            files = dict(sources(layer))
            self.assertTrue(files, layer)
            for name, text in files.items():
                for header in re.findall(r'#\s*include "([^"]+)"', text):
                    self.assertIn(header.split("/")[0], allowed | {layer}, f"{name} includes {header}")

    def test_all_headers_compile_together(self):
        headers = [name for layer in MAY_INCLUDE for name, _ in sources(layer) if name.endswith(".h")]
        text = "".join(f'#include "{name}"\n' for name in headers)
        command = [
            *os.environ.get("CC", "cc").split(),
            "-std=c11",
            "-D_GNU_SOURCE",
            "-I.",
            "-fsyntax-only",
            "-xc",
            "-",
        ]
        done = subprocess.run(command, input=text, cwd=ROOT, capture_output=True, text=True, check=False)
        self.assertEqual(done.stderr, "")

    def test_only_the_command_line_prints_or_exits(self):
        for layer in MAY_INCLUDE.keys() - {"cli"}:
            for name, text in sources(layer):
                found = re.search(r"\b(stdout|stderr)\b|\b(printf|puts|perror|exit)\(", code_only(text))
                self.assertIsNone(found, name)

    def test_analyses_do_no_input_or_output(self):
        for name, text in sources("analyze"):
            self.assertIsNone(re.search(r"\b(FILE|fopen|getenv)\b|<unistd", code_only(text)), name)

    def test_nothing_goes_through_a_shell(self):
        for layer in MAY_INCLUDE:
            for name, text in sources(layer):
                self.assertIsNone(re.search(r"\b(system|popen)\(", code_only(text)), name)
