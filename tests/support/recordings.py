"""Reads a CSV trace the way a script written for nvprof does, independently of umscope's reader."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

KEY_PREFIX = "======== umscope: "


@dataclass
class Recording:
    keys: list[str]
    rows: list[dict[str, str]]

    def values(self, key: str) -> list[str]:
        return [line.removeprefix(f"{key}: ") for line in self.keys if line.startswith(f"{key}: ")]

    def named(self, name: str) -> list[dict[str, str]]:
        return [row for row in self.rows if row["Name"] == name]

    def copied(self, direction: str) -> int:
        return sum(int(row["Size"]) for row in self.named(f"[CUDA memcpy {direction}]"))

    def kernels(self) -> list[dict[str, str]]:
        return [row for row in self.rows if row["Device"] and not row["Name"].startswith("[")]

    def is_complete(self) -> bool:
        return self.keys[-1] == f"end: {len(self.rows)} rows"


def read_recording(path: Path) -> Recording:
    lines = path.read_text().splitlines()
    _units, *rows = csv.DictReader(line for line in lines if not line.startswith("=="))
    return Recording([line.removeprefix(KEY_PREFIX) for line in lines if line.startswith(KEY_PREFIX)], rows)


def _fields(line: str) -> dict[str, str]:
    pairs = re.findall(r'(\w+)=(?:"((?:[^"]|"")*)"|(\S+))', line)
    return {key: bare or quoted.replace('""', '"') for key, quoted, bare in pairs}


def calls(recording: Recording, kind: str) -> list[dict[str, str]]:
    """The `call` lines of one kind in order of time, each with the fields of its chain's chosen frame."""
    frames = {frame["chain"]: frame for frame in map(_fields, recording.values("frame")) if "chosen" in frame}
    found = [frames.get(call.get("chain", ""), {}) | call for call in map(_fields, recording.values("call"))]
    return sorted((call for call in found if call["kind"] == kind), key=lambda call: int(call.get("end", 0)))


def source_line(call: dict[str, str]) -> str:
    return Path(call["file"]).read_text().splitlines()[int(call["line"]) - 1].strip()
