"""`umscope export`, read by the standard library as another tool would."""

import collections
import contextlib
import csv
import json
import resource
import signal
import sqlite3
import unittest

from generated import BASE, MIGRATIONS, Record, random_run, totals_of, write_nsys, write_nvprof
from harness import FIXTURES, scratch, umscope, umscope_json
from recordings import read_recording

KERNEL = Record("kernel", 1000, 100, name="k")
HOSTILE = '=cmd("x"), \\ \x1b[31m\n</script>'


def query(path, statement):
    with contextlib.closing(sqlite3.connect(path)) as connection:
        return connection.execute(statement).fetchall()


class ExportTest(unittest.TestCase):
    def setUp(self):
        self.folder = scratch(self)
        self.profile = self.folder / "profile"

    def export(self, name, *options):
        umscope("export", self.profile, "-o", self.folder / name, *options)
        return self.folder / name

    def timeline(self):
        """With times in nanoseconds, converted as Perfetto does."""
        text = self.export("trace.json").read_text()
        return json.loads(text, parse_float=lambda time: int(float(time) * 1000))["traceEvents"]


class EventTable(ExportTest):
    def test_sums_equal_the_summary_and_the_traffic_classes(self):
        for seed in range(5):
            records = random_run(seed, count=400)
            write_nvprof(self.profile, records)
            table = self.export("events.sqlite")
            sums = (
                "SELECT kind, sum(part = 0), sum(duration_ns), sum(bytes), sum(faults) FROM events GROUP BY 1"
            )
            for kind, count, ns, size, faults in query(table, sums):
                ours = [record for record in records if record.kind == kind]
                amount = sum(record.amount for record in ours)
                self.assertEqual((count, ns), (len(ours), sum(record.duration for record in ours)))
                self.assertEqual(
                    (size, faults), {"gpu_fault": (0, amount), "cpu_fault": (0, count)}.get(kind, (amount, 0))
                )
            classes = umscope_json("explain", self.profile)["runs"][0]["traffic_bytes"]
            found = dict(
                query(table, "SELECT traffic_class, sum(bytes) FROM events WHERE kind LIKE 'um%' GROUP BY 1")
            )
            self.assertEqual(found, {name: size for name, size in classes.items() if size})
            self.assertTrue(query(table, "SELECT 1 FROM events WHERE part > 0"))

    def test_a_migration_that_spans_classes_is_split(self):
        middle = Record("um_htod", 2000, 10, 4096, BASE + 4096)
        write_nsys(self.profile, [KERNEL, middle, Record("um_htod", 3000, 100, 16384, BASE)])
        columns = f"part, start_ns, duration_ns, address - {BASE}, bytes, traffic_class"
        self.assertEqual(
            query(self.export("events.db"), f"SELECT {columns} FROM events WHERE event = 2"),
            [
                (0, 3000, 25, 0, 4096, "first"),
                (1, 3025, 25, 4096, 4096, "repeat"),
                (2, 3050, 50, 8192, 8192, "first"),
            ],
        )

    def test_csv_and_sqlite_hold_the_same_table(self):
        write_nsys(self.profile, [*random_run(7), KERNEL._replace(pid=9)])
        database = self.export("events.sqlite")
        header, *rows = csv.reader(self.export("events.csv").read_text().splitlines())
        self.assertEqual(header, [column[1] for column in query(database, "PRAGMA table_info(events)")])
        stored = query(database, "SELECT * FROM events")
        self.assertEqual(rows, [["" if cell is None else str(cell) for cell in row] for row in stored])
        self.assertEqual(
            query(database, "SELECT DISTINCT run, synthetic, incomplete FROM events"), [(1, 1, 0), (2, 1, 0)]
        )
        self.assertEqual(
            query(database, "SELECT pid, recorded LIKE '%um_htod%' FROM runs"), [(4242, 1), (9, 0)]
        )
        self.assertEqual(
            query(database, "SELECT run, id FROM notes"), [(2, "ranks_inferred"), (2, "um_not_traced")]
        )

    def test_names_stay_text(self):
        write_nsys(self.profile, [KERNEL._replace(name=HOSTILE)])
        clean = HOSTILE.replace("\x1b", "\ufffd").replace("\n", " ")
        (row,) = csv.DictReader(self.export("events.csv").read_text().splitlines())
        self.assertEqual(row["name"], f"'{clean}")
        self.assertEqual(query(self.export("events.db"), "SELECT name FROM events"), [(clean,)])
        self.assertEqual([event["name"] for event in self.timeline() if event["ph"] == "X"], [clean])
        self.assertEqual(
            read_recording(self.export("old", "--format", "nvprof-csv")).rows[0]["Name"], f"'{clean}"
        )


class Perfetto(ExportTest):
    def assert_spans_nest(self, events):
        open_ends = collections.defaultdict(list)
        for event in (event for event in events if event["ph"] == "X"):
            ends, end = open_ends[event["pid"], event["tid"]], event["ts"] + event["dur"]
            while ends and ends[-1] <= event["ts"]:
                ends.pop()
            self.assertTrue(not ends or end <= ends[-1], event)
            ends.append(end)

    def test_every_span_survives_on_a_named_track(self):
        ranges = [Record("range", 10 * i, 7919 * i % 3000, name="r") for i in range(1, 300)]
        crowd = [Record("um_htod", i, 500, 4096, BASE) for i in range(1, 1400)]
        records = random_run(4, count=500) + ranges + crowd
        write_nsys(self.profile, records)
        events = self.timeline()
        self.assert_spans_nest(events)
        shown = [event for event in events if event["ph"] in "Xi"]
        self.assertCountEqual(
            [(event["cat"], event["ts"], event.get("dur", 0)) for event in shown],
            [(record.kind, record.start, record.duration) for record in records],
        )
        titles = {event["tid"]: event["args"]["name"] for event in events if event["ph"] == "M"}
        self.assertLessEqual({event["tid"] for event in shown}, titles.keys())
        for title in (
            "SYNTHETIC profile",
            "Stream 8 (gpu1)",
            "Migration to CPU (gpu0)",
            "GPU fault group (gpu1)",
            "CPU fault",
        ):
            self.assertIn(title, titles.values())
        self.assertEqual(sum(title.startswith("Migration to GPU (gpu0)") for title in titles.values()), 500)

    def test_the_counter_follows_a_model_of_pages(self):
        records = [Record("allocate", 10, 1_500_000, 40 * 4096, BASE), *random_run(5, count=300)]
        write_nsys(self.profile, records)
        places, expected, levels = {}, [], {0: 0, 1: 0}
        free = Record("free", 1_500_010, 0, 40 * 4096, BASE)
        for record in sorted([free, *(r for r in records if r.kind in MIGRATIONS)], key=lambda r: r.start):
            to = {"um_htod": record.device, "um_dtod": 1 - record.device}.get(record.kind)
            places |= dict.fromkeys(range(record.address, record.address + record.amount, 4096), to)
            for gpu, before in levels.items():
                levels[gpu] = 4096 * list(places.values()).count(gpu)
                expected += [(record.start, f"Resident on gpu{gpu}", levels[gpu])] * (levels[gpu] != before)
        found = [(e["ts"], e["name"], e["args"]["bytes"]) for e in self.timeline() if e["ph"] == "C"]
        self.assertCountEqual(found, expected)

    def test_without_addresses_the_counter_is_net_migration(self):
        write_nsys(self.profile, [Record("um_htod", -500, 5, 8192), Record("um_dtoh", 20, 5, 4096)])
        query(self.profile, "ALTER TABLE CUPTI_ACTIVITY_KIND_MEMCPY DROP COLUMN virtualAddress")
        found = [(e["ts"], e["name"], e["args"]["bytes"]) for e in self.timeline() if e["ph"] == "C"]
        self.assertEqual(found, [(0, "Net migration to gpu0", 8192), (520, "Net migration to gpu0", 4096)])


class NvprofCsv(ExportTest):
    def read_back(self):
        return umscope_json("summary", self.export("trace.csv", "--format", "nvprof-csv"))["runs"]

    def test_an_old_script_gets_the_same_sums(self):
        records = random_run(6)
        write_nsys(self.profile, records)
        recording = read_recording(self.export("trace.csv", "--format", "nvprof-csv"))
        totals = totals_of(records)
        self.assertTrue(recording.is_complete())
        self.assertEqual(recording.copied("HtoD"), totals["copy_htod_bytes"])
        self.assertEqual(sum(int(row["Duration"]) for row in recording.kernels()), totals["kernel_ns"])
        migrations = recording.named("[Unified Memory Memcpy DtoH]")
        self.assertEqual(sum(int(row["Unified Memory"]) for row in migrations), totals["um_dtoh_bytes"])
        fault = recording.named("[Unified Memory CPU page faults]")[0]
        self.assertEqual((fault["Function"], fault["File"], fault["Line"]), ("main", "solver.cu", "57"))

    def test_every_kind_of_row_reads_back_the_same(self):
        self.profile = FIXTURES / "recording/every-row.csv"
        before = self.export("before.csv").read_text()
        self.profile = self.export("trace.csv", "--format", "nvprof-csv")
        self.assertEqual(self.export("after.csv").read_text(), before)

    def test_unknowns_losses_and_processes_survive(self):
        untimed = KERNEL._replace(start=0, duration=0, pid=9)
        write_nsys(
            self.profile,
            [KERNEL, Record("um_htod", -5, 10, 4096, BASE), untimed, Record("copy_htod", 9, -1, 7)],
        )
        query(self.profile, "DROP TABLE META_DATA_CAPTURE")
        before, after = umscope_json("summary", self.profile)["runs"], self.read_back()
        self.assertEqual((before[0]["totals"]["cpu_faults"], before[1]["totals"]["kernel_ns"]), (None, None))
        for key in ("totals", "pid", "devices", "synthetic"):
            self.assertEqual([run[key] for run in after], [run[key] for run in before])
        for old, new in zip(before, after):
            self.assertCountEqual(
                *([(note["id"], note["count"]) for note in run["notes"]] for run in (old, new))
            )

    def test_an_export_of_a_damaged_profile_is_still_incomplete(self):
        write_nsys(self.profile, [KERNEL, Record("copy_htod", 9, 1, 7)])
        with contextlib.closing(sqlite3.connect(self.profile)) as connection, connection:
            connection.execute("UPDATE CUPTI_ACTIVITY_KIND_MEMCPY SET copyKind = 99")
        done = umscope("summary", "--strict", self.export("trace.csv", "--format", "nvprof-csv"), status=(2,))
        self.assertIn("unknown kind 99", done.stderr)


class Outputs(ExportTest):
    def test_an_input_is_never_replaced(self):
        write_nsys(self.profile, [KERNEL])
        before = self.profile.read_bytes()
        umscope("export", self.profile, "--format", "sqlite", "-o", self.profile, status=(2,))
        self.assertEqual(self.profile.read_bytes(), before)

    def test_a_failed_write_leaves_nothing(self):
        def limit_file_size():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

        write_nsys(self.profile, random_run(1, count=3000))
        for name in ("out.json", "out.csv", "out.db"):
            done = umscope(
                "export", self.profile, "-o", self.folder / name, status=(2,), preexec_fn=limit_file_size
            )
            self.assertIn("cannot write", done.stderr)
            self.assertEqual(list(self.folder.iterdir()), [self.profile])

    def test_a_summary_has_no_records_to_export(self):
        self.profile.write_text(
            "==1== Profiling result:\n"
            '"Time(%)","Time","Calls","Avg","Min","Max","Name"\n'
            '%,ms,,ms,ms,ms,\n100,1,1,1,1,1,"k"\n'
        )
        self.assertIn(
            "no single records",
            umscope("export", self.profile, "-o", self.folder / "x.csv", status=(2,)).stderr,
        )
