"""Runs the commands in transcripts and compares what they print. See tests/README.md for the format."""

import argparse
import difflib
import os
import pathlib
import re
import subprocess
import sys
import tempfile

from harness import ROOT, UMSCOPE


def matches(expected, actual):
    """A line `...` stands for any lines."""
    pattern = "".join(r"(?:.*\n)*?" if line == "..." else re.escape(line) + r"\n" for line in expected)
    return re.fullmatch(pattern, "".join(line + "\n" for line in actual)) is not None


def execute(command, folder):
    path = f"{UMSCOPE.parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, "LC_ALL": "C.UTF-8"}  # for the order of `ls` and wildcards
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        timeout=300,
        check=False,
    )
    lines = done.stdout.decode(errors="backslashreplace").splitlines()
    return lines + ([f"[{done.returncode}]"] if done.returncode else [])


def take_while(lines, accept):
    taken = []
    while lines and accept(lines[0]):
        taken.append(lines.pop(0))
    return taken


def is_output(line):
    return not line.startswith(("$ ", "## ", "```"))


def replay(path, folder):
    """Returns the transcript's lines as they are today, and how many commands it ran."""
    lines = path.read_text(encoding="utf-8").splitlines()
    result = []
    commands = 0
    live = path.suffix != ".md"
    while lines:
        line = lines.pop(0)
        result.append(line)
        if line.startswith("```"):
            live = line == "```console"
        if not live or not line.startswith("$ "):
            continue
        continued = take_while(lines, lambda text: text == ">" or text.startswith("> "))
        expected = take_while(lines, is_output)
        spacing = []
        while expected and not expected[-1]:
            spacing.append(expected.pop())
        actual = execute("\n".join(text[2:] for text in [line, *continued]), folder)
        while actual and not actual[-1]:
            actual.pop()
        result += continued + (expected if matches(expected, actual) else actual) + spacing
        commands += 1
    return result, commands


def check(path, update):
    with tempfile.TemporaryDirectory() as folder:
        os.symlink(ROOT / "samples", f"{folder}/samples")
        os.symlink(ROOT / "tests/fixtures", f"{folder}/fixtures")
        today, commands = replay(path, folder)
    before = path.read_text(encoding="utf-8").splitlines()
    if not commands:
        print(f"{path}: holds no command")
        return False
    if update:
        path.write_text("".join(line + "\n" for line in today), encoding="utf-8")
    for line in difflib.unified_diff(before, today, str(path), "actual", lineterm=""):
        print(line)
    return update or before == today


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--update", action="store_true", help="write what was printed into the transcripts")
    parser.add_argument("transcripts", nargs="+", type=pathlib.Path)
    arguments = parser.parse_args()
    passed = sum(check(path, arguments.update) for path in arguments.transcripts)
    failed = len(arguments.transcripts) - passed
    print(f"transcripts: {passed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
