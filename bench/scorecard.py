"""Prints Markdown tables as the results come in, and remembers the targets that were missed."""

from measuring import MIB, Series

BASE_MEMORY = 64 * MIB
MEMORY_PER_EVENT = 56


def memory_limit(job: str, events: int) -> int:
    """`summary` keeps no events."""
    return BASE_MEMORY + (0 if job == "summary" else MEMORY_PER_EVENT * events)


def seconds_cell(series: Series) -> str:
    return f"{series.seconds:.2f} s"


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_header(title: str, *columns: str) -> None:
    print(f"\n{title}\n")
    print_row(*columns)
    print("|---" * len(columns) + "|")


class Scorecard:
    def __init__(self) -> None:
        self.misses: list[str] = []
        self.count = 0

    def judge(self, subject: str, value: float, limit: float, unit: str, digits: int = 0) -> str:
        """Returns a cell with the value, and the limit after it."""
        self.count += 1
        shown = f"{value:.{digits}f}{unit}"
        bound = f"{round(limit, digits):g}"
        if value <= limit:
            return f"{shown} (≤ {bound})"
        self.misses.append(f"{subject}: {shown}, over {bound}")
        return f"**{shown} (over {bound})**"

    def judge_memory(self, subject: str, series: Series, limit: int) -> str:
        return self.judge(f"{subject}, memory", series.peak_bytes / MIB, limit / MIB, " MiB")

    def conclude(self) -> None:
        print(f"\n{self.count - len(self.misses)} of {self.count} targets hold.")
        for miss in self.misses:
            print(f"- {miss}")
