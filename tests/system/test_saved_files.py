"""A profile as people save it reads as the clean file does, and bad input is refused within a memory cap."""

import csv
import gzip
import io
import json
import re
import resource
import unittest
from collections.abc import Callable
from typing import Any

from harness import FIXTURES, SANITIZED, scratch, umscope

NVPROF = FIXTURES / "nvprof"
TABLES = [
    NVPROF / "every-kind.trace.csv",
    NVPROF / "every-kind.summary.csv",
    FIXTURES / "recording/every-row.csv",
]
LOGS = [*TABLES, NVPROF / "every-kind.trace.txt", NVPROF / "every-kind.summary.txt"]
HEADER = '"Start","Duration","Size","Device","Name"\nns,ns,B,,\n'
GIB = 1 << 30


def each_line(text: str, change: Callable[[str], str]) -> bytes:
    return "".join(change(line) + "\n" for line in text.splitlines()).encode()


def is_header(line: str) -> bool:
    return "Duration" in line or "Time(%)" in line or "Avg Size" in line


def spreadsheet(text: str, delimiter: str, decimal_mark: str = ".", quote_all: bool = False) -> bytes:
    """Drops needless quotes and zeros, and pads every line to the widest."""
    rows = list(csv.reader(text.splitlines()))
    width = max(map(len, rows))
    out = io.StringIO()
    writer = csv.writer(out, delimiter=delimiter, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL)
    for row in rows:
        cells = [
            cell.rstrip("0").rstrip(".").replace(".", decimal_mark)
            if re.fullmatch(r"\d+\.\d+", cell)
            else cell
            for cell in row
        ]
        writer.writerow(cells + [""] * (width - len(cells)))
    return out.getvalue().encode()


ANY_LOG: dict[str, Callable[[str], bytes]] = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "no final line end": lambda text: re.sub(r"(\D)\n\Z", r"\1", text).encode(),
    "UTF-8 mark": lambda text: text.encode("utf-8-sig"),
    "PowerShell": lambda text: ("nvprof : " + text).replace("\n", "\r\n").encode("utf-16"),
    "big-endian UTF-16": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "gzip of UTF-16": lambda text: gzip.compress(text.encode("utf-16")),
    "title": lambda text: ("Results, second try\n" + "x" * 9000 + "\n" + text).encode(),
    "blank rows": lambda text: each_line(text, lambda line: line + "\n"),
    "upper-case headers": lambda text: each_line(
        text, lambda line: line.upper() if is_header(line) else line
    ),
    "colour": lambda text: each_line(text, lambda line: f"\033[1;31m{line}\033[0m"),
    "mpirun": lambda text: each_line(text, lambda line: "[1,0]<stderr>:" + line),
    "srun": lambda text: each_line(text, lambda line: " 3: " + line),
}
SPREADSHEETS: dict[str, Callable[[str], bytes]] = {
    "commas": lambda text: spreadsheet(text, ","),
    "all quoted": lambda text: spreadsheet(text, ",", quote_all=True),
    "semicolons and decimal commas": lambda text: spreadsheet(text, ";", ","),
    "quoted decimal commas": lambda text: spreadsheet(text, ",", ","),
    "tabs": lambda text: spreadsheet(text, "\t"),
}


def cap_memory() -> None:
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (GIB, GIB))


class Reading(unittest.TestCase):
    def setUp(self) -> None:
        self.path = scratch(self) / "profile"

    def runs(self, data: bytes, *options: str) -> list[dict[str, Any]]:
        self.path.write_bytes(data)
        runs: list[dict[str, Any]] = json.loads(
            umscope("summary", "--json", self.path, *options, preexec_fn=cap_memory).stdout
        )["runs"]
        return runs

    def refusal(self, data: bytes) -> str:
        self.path.write_bytes(data)
        return str(umscope("summary", self.path, status=(2,), preexec_fn=cap_memory).stderr)

    def essence(self, data: bytes) -> list[tuple[object, ...]]:
        return [
            (
                run["totals"],
                run["devices"],
                run["pid"],
                bool(run["synthetic"]),
                [note["id"] for note in run["notes"]],
            )
            for run in self.runs(data)
        ]

    def test_saved_forms(self) -> None:
        for path in LOGS:
            text = path.read_text(encoding="utf-8")
            clean = self.essence(text.encode())
            for name, save in (ANY_LOG | (SPREADSHEETS if path in TABLES else {})).items():
                with self.subTest(file=path.name, form=name):
                    self.assertEqual(self.essence(save(text)), clean)

    def test_interleaved_ranks(self) -> None:
        texts = [path.read_text(encoding="utf-8") for path in LOGS]
        lines = sorted(
            (number, f"{rank}: {line}\n")
            for rank, text in enumerate(texts)
            for number, line in enumerate(text.splitlines())
        )
        mixed = self.runs("".join(line for _, line in lines).encode())
        apart = [self.runs(text.encode())[0] for text in texts]
        self.assertCountEqual([run["totals"] for run in mixed], [run["totals"] for run in apart])

    def test_a_cut_inside_a_row_is_noted(self) -> None:
        for path in LOGS:
            data = path.read_bytes()
            row = data.index(b"Memcpy DtoH" if b"Memcpy DtoH" in data else b"Device To Host")
            for cut in range(data.rindex(b"\n", 0, row) + 9, row + 11, 7):
                with self.subTest(file=path.name, cut=cut):
                    (run,) = self.runs(data[:cut])
                    self.assertIn("truncated", [note["id"] for note in run["notes"]])
                    self.assertGreater(run["totals"]["um_htod_bytes"], 0)

    def test_archives(self) -> None:
        rows = "".join(f'{i},5,,"G (0)","k{i}"\n' for i in range(1, 40001))
        packed = gzip.compress((HEADER + rows).encode())
        (run,) = self.runs(packed[: len(packed) // 2])
        self.assertEqual([note["id"] for note in run["notes"]], ["truncated"])
        self.assertTrue(15000 < run["totals"]["kernel_count"] < 25000)
        self.assertIn("cannot decompress", self.refusal(packed[:-8] + bytes(8)))
        self.assertIn("cut short", self.refusal(packed[:12]))

    def test_limits(self) -> None:
        name = "k" * ((1 << 20) - len('1,2,,"G",""'))
        self.assertEqual(self.runs(f'{HEADER}1,2,,"G","{name}"\n'.encode())[0]["totals"]["kernel_count"], 1)
        self.assertIn(
            ":3: the line is longer than the limit of 1 MiB",
            self.refusal(f'{HEADER}1,2,,"G","{name}k"\n'.encode()),
        )
        self.assertIn("1 MiB", self.refusal(gzip.compress(b"x" * (1 << 24)) * 200))
        self.assertIn(
            "8,192 columns", self.refusal(("Start,Duration,Device,Name" + ",x" * 8189 + "\n").encode())
        )
        self.assertIn("8,192 columns", self.refusal((HEADER + "1,2" + "," * 9000 + "k\n").encode()))
        self.assertIn("1 TiB", self.refusal(f'{HEADER}1,2,{(1 << 40) + 1},"G","[CUDA memset]"\n'.encode()))
        self.assertIn("add up to more", self.refusal((HEADER + '1,1e18,,"G","k"\n' * 5).encode()))

    def test_many_runs_and_many_ranks(self) -> None:
        count = 20000
        chatter = "".join(f"{i}: step\n" for i in range(10 * count))
        runs = "".join(
            f'=={i}== Profiling result:\n{HEADER}1,{i},,"G (0)","k"\n' for i in range(1, count + 1)
        )
        self.path.write_text(chatter + runs, encoding="utf-8")
        done = umscope("summary", "--json", f"{self.path}#{count}", preexec_fn=cap_memory)
        self.assertEqual(json.loads(done.stdout)["runs"][0]["totals"]["kernel_ns"], count)
