"""nvprof databases and Nsight Systems exports: what is read from them, and what bad ones do."""

import contextlib
import csv
import gzip
import os
import random
import re
import resource
import sqlite3
import unittest

from generated import BASE, PID, Record, global_id, random_run, totals_of, write_nsys, write_nvprof
from harness import SANITIZED, scratch, umscope, umscope_json

COPIES = "CUPTI_ACTIVITY_KIND_MEMCPY"
CALLS = "CUPTI_ACTIVITY_KIND_RUNTIME"
UM = "CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER"
MALLOC = Record("api", 1000, 100, name="cudaMalloc")
MANAGED = MALLOC._replace(name="cudaMallocManaged")
KERNEL = Record("kernel", 5000, 700, name="_Z3addIfEviPT_")
COPY = Record("copy_htod", 3000, 500, 1000)
MIGRATION = Record("um_htod", 5100, 200, 8192, BASE, flags=3, device=1)


def cap_memory():
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


def edit(path, script):
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def summary(path, *options):
    (run,) = umscope_json("summary", path, *options)["runs"]
    return run


def notes(run):
    return {note["id"]: note for note in run["notes"]}


def events(path):
    return list(csv.DictReader(umscope("export", path, "--format", "csv", "-o", "-").stdout.splitlines()))


def cells(rows, kind, *columns):
    return [tuple(row[column] for column in columns) for row in rows if row["kind"] == kind]


class DatabaseTest(unittest.TestCase):
    def database(self, write, records, script=""):
        path = scratch(self) / "profile"
        write(path, records)
        edit(path, script)
        return path

    def assert_refused(self, path, message, *options, **process):
        done = umscope("summary", path, *options, status=(2,), preexec_fn=cap_memory, **process)
        self.assertIn(message, done.stderr)


class BothTools(DatabaseTest):
    def test_records_keep_their_details(self):
        records = [
            MANAGED,
            Record("allocate", 1050, 9000, 1 << 20, BASE),
            Record("range", 4000, 3000, name='step "one"'),
            KERNEL,
            Record("gpu_fault", 5050, 300, 9, BASE, flags=3),
            MIGRATION,
            Record("um_dtod", 6000, 10, 4096, BASE, flags=5, device=1),
            COPY,
        ]
        for write, origin in ((write_nvprof, 1000), (write_nsys, 0)):
            path = self.database(write, records)
            rows = events(path)
            self.assertEqual(cells(rows, "api", "name", "thread"), [("cudaMallocManaged", str(PID))])
            self.assertEqual(
                cells(rows, "kernel", "name", "start_ns"),
                [("void add<float>(int, float*)", str(5000 - origin))],
            )
            self.assertEqual(cells(rows, "um_htod", "cause", "device"), [("driver_prefetch", "gpu1")])
            self.assertEqual(cells(rows, "um_dtod", "device", "peer"), [("gpu1", "gpu0")])
            self.assertEqual(cells(rows, "gpu_fault", "access", "faults"), [("atomic", "9")])
            self.assertEqual(
                cells(rows, "copy_htod", "source_memory", "target_memory"), [("pageable", "device")]
            )
            self.assertEqual(
                cells(rows, "free", "start_ns", "target_memory"), [(str(10050 - origin), "managed")]
            )
            self.assertEqual(cells(rows, "range", "name", "duration_ns"), [('step "one"', "3000")])
            run = summary(path, "--range", 'step "one"')
            self.assertEqual(
                (run["command"], run["pid"], run["synthetic"]), ("./solver --steps 3", PID, True)
            )
            self.assertEqual((run["totals"]["um_htod_bytes"], run["totals"]["copy_htod_bytes"]), (8192, 0))

    def test_no_migrations_is_zero_only_without_managed_memory(self):
        for write in (write_nvprof, write_nsys):
            self.assertEqual(summary(self.database(write, [MALLOC, KERNEL]))["totals"]["um_htod_bytes"], 0)
            for records in ([MALLOC, MANAGED, KERNEL], [KERNEL]):
                run = summary(self.database(write, records))
                self.assertIsNone(run["totals"]["um_htod_bytes"])
                self.assertIsNone(run["totals"]["cpu_faults"])
                self.assertIn("um_not_traced", notes(run))

    def test_records_stamped_zero_are_counted_and_have_no_time(self):
        for write in (write_nvprof, write_nsys):
            kernels = "CONCURRENT_KERNEL" if write is write_nvprof else "KERNEL"
            path = self.database(
                write, [MALLOC, COPY, KERNEL], f"UPDATE CUPTI_ACTIVITY_KIND_{kernels} SET start = 0, end = 0"
            )
            run = summary(path)
            self.assertEqual((run["totals"]["kernel_count"], run["totals"]["kernel_ns"]), (1, None))
            self.assertEqual(cells(events(path), "kernel", "start_ns", "duration_ns"), [("", "")])
            self.assert_refused(path, "time zero", "--strict")

    def test_every_thread_count_gives_the_same_output(self):
        records = random_run(1, count=90_000)
        for write, table in ((write_nvprof, UM), (write_nsys, COPIES)):
            path = self.database(
                write, records, f"UPDATE {table} SET rowid = rowid << 40 WHERE rowid % 999 = 0"
            )
            self.assertEqual(summary(path, "--threads", 3)["totals"], totals_of(records))
            outputs = {
                umscope("export", path, "--format", "csv", "-o", "-", "--threads", n).stdout
                for n in (1, 2, 7)
            }
            self.assertEqual(len(outputs), 1)
            edit(path, f"UPDATE {table} SET start = 'late' WHERE rowid IN (30001, 40001)")
            for threads in (1, 4):
                self.assert_refused(path, f"row 29971 of {table}", "--threads", threads)

    def test_the_fast_path_agrees_with_sqlite(self):
        """A generated column makes the fast path decline a table, and changes nothing else."""
        generator = random.Random(8)
        edges = [sign * (1 << bits) + step for bits in range(63) for sign in (1, -1) for step in (-1, 0)]
        for write, table, address in ((write_nvprof, UM, "address"), (write_nsys, COPIES, "virtualAddress")):
            for page_size in (512, 4096, 65536):
                records = [
                    r._replace(address=generator.choice(edges) % (1 << 62))
                    for r in random_run(page_size, 20_000)
                ]
                script = f"""
                    PRAGMA page_size = {page_size}; VACUUM;
                    UPDATE {table} SET start = -start WHERE rowid % 7 = 0 AND '{table}' = '{COPIES}';
                    UPDATE {table} SET {address} = -(1 << 44 + rowid % 19) WHERE rowid % 5 = 0;
                    DELETE FROM {table} WHERE rowid % 11 = 0 OR rowid BETWEEN 500 AND 900;
                    UPDATE {table} SET streamId = NULL WHERE rowid % 13 = 0;
                    ALTER TABLE {table} ADD COLUMN remark;
                    UPDATE {table} SET remark = zeroblob(rowid % 50) WHERE rowid < 9000;
                    UPDATE {table} SET remark = zeroblob(70000) WHERE rowid = 5000"""
                path = self.database(write, records, script)
                fast = events(path)
                edit(path, f"ALTER TABLE {table} ADD COLUMN derived AS (1)")
                self.assertTrue(fast == events(path), (table, page_size))

    def test_every_table_may_be_one_that_the_fast_path_declines(self):
        for write in (write_nvprof, write_nsys):
            path = self.database(write, random_run(3, 2000))
            fast = events(path)
            with contextlib.closing(sqlite3.connect(path)) as database:
                tables = database.execute(
                    "SELECT name FROM sqlite_master WHERE name GLOB 'CU*' AND type = 'table'"
                )
                script = "".join(f"ALTER TABLE {table} ADD COLUMN derived AS (1);" for (table,) in tables)
            edit(path, script)
            self.assertTrue(fast == events(path))

    def test_compressed_piped_and_oddly_named_files(self):
        path = self.database(write_nvprof, [MALLOC, COPY])
        packed = path.with_name("packed")
        packed.write_bytes(gzip.compress(path.read_bytes()))
        odd = path.rename(path.with_name("file:a?mode=rw&%41 é.db"))
        self.assertEqual(summary(packed)["totals"]["copy_htod_bytes"], 1000)
        self.assertIn("1000 B", umscope("summary", odd.name, cwd=odd.parent).stdout.replace(",", ""))
        with odd.open("rb") as stream:
            self.assertIn("nvprof-db", umscope("summary", "-", stdin=stream).stdout)

    def test_nothing_is_written_beside_an_input(self):
        path = self.database(write_nsys, [MALLOC, COPY], "PRAGMA journal_mode = WAL")
        before = path.read_bytes(), path.parent.stat().st_mtime_ns
        summary(path)
        self.assertEqual((path.read_bytes(), path.parent.stat().st_mtime_ns), before)
        path.with_name("profile-wal").write_bytes(b"more")
        self.assertIn("unfinished_database", notes(summary(path)))


class Nvprof(DatabaseTest):
    def test_schema_8_has_no_causes_or_fault_counters(self):
        script = f"UPDATE Version SET version = 8; ALTER TABLE {UM} DROP COLUMN flags"
        path = self.database(write_nvprof, [MANAGED, KERNEL, MIGRATION], script)
        self.assertEqual(cells(events(path), "um_htod", "cause", "bytes"), [("", "8192")])
        self.assertIsNone(summary(path)["totals"]["cpu_faults"])

    def test_a_prefetched_run_has_zero_faults(self):
        run = summary(self.database(write_nvprof, [MANAGED, KERNEL, MIGRATION._replace(flags=1)]))
        self.assertEqual((run["totals"]["cpu_faults"], run["totals"]["gpu_faults"]), (0, 0))

    def test_thrashing_records_name_their_processors(self):
        rows = [(5, 2, 0, 1), (6, 1, 0, 0), (7, 0, 0xFFFFFFFF, 2)]
        script = "".join(
            f"INSERT INTO {UM}(counterKind, srcId, dstId, flags, value, start, end) "
            f"SELECT {str(row)[1:-1]}, 4096, start, end FROM {CALLS};"
            for row in rows
        )
        found = events(self.database(write_nvprof, [MANAGED], script))
        self.assertEqual(cells(found, "thrash", "device", "peer", "bytes"), [("cpu", "gpu1", "4096")])
        self.assertEqual(cells(found, "throttle", "device", "duration_ns"), [("gpu1", "100")])
        self.assertEqual(cells(found, "remote_map", "peer", "cause"), [("cpu", "thrashing")])

    def test_unknown_numbers_are_named_or_noted(self):
        path = self.database(
            write_nvprof,
            [MALLOC, COPY, MIGRATION],
            f"UPDATE {CALLS} SET cbid = 99999; UPDATE {UM} SET counterKind = 40",
        )
        self.assertEqual(cells(events(path), "api", "name"), [("runtime API call 99999",)])
        self.assertIn("kind 40", notes(summary(path))["unknown_records"]["message"])

    def test_a_range_left_open_lasts_to_the_end(self):
        records = [MALLOC, Record("range", 2000, 10, name="open"), KERNEL]
        path = self.database(write_nvprof, records, "DELETE FROM CUPTI_ACTIVITY_KIND_MARKER WHERE flags = 4")
        self.assertEqual(cells(events(path), "range", "duration_ns"), [("3700",)])
        self.assertIn("open_ranges", notes(summary(path)))

    def test_a_metrics_run_says_nothing_of_copies(self):
        script = "CREATE TABLE CUPTI_ACTIVITY_KIND_METRIC AS SELECT 1 AS id"
        run = summary(self.database(write_nvprof, [KERNEL], script))
        self.assertIsNone(run["totals"]["copy_htod_bytes"])
        self.assertIn("nvprof -i", notes(run)["counters_not_read"]["advice"])

    def test_a_name_that_would_demangle_to_gigabytes_stays_mangled(self):
        digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
        name = "_Z1f1AIiiE" + "".join(f"S_IS{digit}_S{digit}_E" for digit in digits)
        path = self.database(write_nvprof, [KERNEL._replace(name=name), KERNEL._replace(name=name[:20])])
        names = cells(events(path), "kernel", "name")
        self.assertEqual(names, [(name,), ("f(A<int, int>, A<A<int, int>, A<int, int> >)",)])


class Nsys(DatabaseTest):
    def test_faults_not_collected_differ_from_none(self):
        path = self.database(write_nsys, [MANAGED, KERNEL, MIGRATION])
        self.assertEqual((summary(path)["totals"]["cpu_faults"], summary(path)["notes"]), (0, []))
        edit(
            path,
            "UPDATE META_DATA_CAPTURE SET value = 'false' WHERE name LIKE '%CPU_PAGE_FAULTS';"
            "CREATE TABLE CUDA_UM_CPU_PAGE_FAULT_EVENTS(start, address)",
        )
        run = summary(path)
        self.assertEqual((run["totals"]["cpu_faults"], run["totals"]["gpu_faults"]), (None, 0))
        self.assertEqual(
            notes(run)["faults_not_collected"]["advice"],
            "Profile with `nsys profile --cuda-um-cpu-page-faults=true`.",
        )
        edit(path, "DROP TABLE META_DATA_CAPTURE")
        self.assertIn("does not say", notes(summary(path))["faults_not_collected"]["message"])

    def test_exports_of_2026_state_fault_collection_for_the_whole_session(self):
        script = """UPDATE META_DATA_CAPTURE SET value = 'false' WHERE name LIKE '%PAGE_FAULTS';
            INSERT INTO META_DATA_CAPTURE VALUES ('COLLECT_UVM_CPU_PAGE_FAULTS', 'true'),
                ('COLLECT_UVM_GPU_PAGE_FAULTS', 'false')"""
        totals = summary(self.database(write_nsys, [MANAGED, KERNEL, MIGRATION], script))["totals"]
        self.assertEqual((totals["cpu_faults"], totals["gpu_faults"]), (0, None))

    def test_a_cpu_fault_names_its_source_line(self):
        path = self.database(write_nsys, [Record("cpu_fault", 10, address=BASE, name="_Z4fillPf")])
        self.assertEqual(cells(events(path), "cpu_fault", "name"), [("fill(float*) (solver.cu:57)",)])

    def test_exports_of_2020_have_no_addresses_and_their_own_gpu_table(self):
        script = f"""
            ALTER TABLE {COPIES} DROP COLUMN virtualAddress; ALTER TABLE {COPIES} DROP COLUMN migrationCause;
            DROP TABLE TARGET_INFO_GPU; DROP TABLE META_DATA_EXPORT; DROP TABLE META_DATA_CAPTURE;
            CREATE TABLE TARGET_INFO_CUDA_GPU AS SELECT 'Old GPU' AS name, 1 AS deviceId, {PID} AS pid,
                16384 AS globalMemorySize, 7 AS computeCapabilityMajor, 5 AS computeCapabilityMinor"""
        path = self.database(write_nsys, [MIGRATION], script)
        self.assertEqual(cells(events(path), "um_htod", "address", "traffic_class"), [("", "")])
        exported = umscope("export", path, "--format", "nvprof-csv", "-o", "-").stdout
        self.assertIn(f"index=1 compute=7.5 memory={16 << 30} name=Old GPU", exported)

    def test_each_process_that_used_a_gpu_is_a_run_with_its_own_numbering(self):
        records = [KERNEL, KERNEL._replace(pid=77, duration=5), KERNEL, MALLOC._replace(pid=5)]
        script = f"""
            UPDATE TARGET_INFO_GPU SET name = 'Second' WHERE id = 1;
            CREATE TABLE TARGET_INFO_CUDA_DEVICE(gpuId, cudaId, pid);
            INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES (0, 0, {PID}), (1, 0, 77)"""
        first, second = umscope_json("summary", self.database(write_nsys, records, script))["runs"]
        self.assertEqual((first["pid"], first["totals"]["kernel_ns"]), (PID, 1400))
        self.assertEqual(
            (second["pid"], second["totals"]["kernel_ns"], second["devices"]), (77, 5, ["Second (0)"])
        )
        self.assertIn("process 5", notes(first)["other_processes"]["message"])

    def test_mpi_ranks_are_read(self):
        script = f"CREATE TABLE MPI_RANKS AS SELECT {global_id(PID, 1)} AS globalTid, 3 AS rank"
        done = umscope(
            "export", self.database(write_nsys, [KERNEL], script), "--format", "nvprof-csv", "-o", "-"
        )
        self.assertIn("umscope: rank: 3\n", done.stdout)

    def ranks(self, records, script=""):
        path = self.database(write_nsys, records, script)
        ranks = {}
        for number, run in enumerate(umscope_json("summary", path)["runs"], 1):
            exported = umscope("export", f"{path}#{number}", "--format", "nvprof-csv", "-o", "-").stdout
            found = re.search(r"umscope: rank: (\d+)", exported)
            ranks[run["pid"]] = found and int(found[1])
        return ranks

    def test_processes_of_one_job_are_ranks_and_those_of_a_loop_are_not(self):
        together = [KERNEL._replace(pid=78), KERNEL._replace(pid=77)]
        in_turn = [KERNEL._replace(pid=77), KERNEL._replace(pid=78, start=90000)]
        mpirun = """
            DROP TABLE IF EXISTS META_DATA_CAPTURE;
            CREATE TABLE META_DATA_CAPTURE AS SELECT 'PROCESS_0:COMMAND' AS name, '/bin/mpirun' AS value"""
        self.assertEqual(self.ranks(together), {77: 0, 78: 1})
        self.assertEqual(self.ranks(in_turn, mpirun), {77: 0, 78: 1})
        self.assertEqual(self.ranks(in_turn), {77: None, 78: None})

    def test_the_command_is_not_that_of_the_launcher(self):
        script = f"""
            DROP TABLE IF EXISTS META_DATA_CAPTURE;
            DROP TABLE IF EXISTS PROCESSES;
            CREATE TABLE PROCESSES(globalPid, name);
            INSERT INTO PROCESSES VALUES ({global_id(PID)}, 'nsys-launcher'), ({global_id(PID)}, 'blend')"""
        self.assertEqual(summary(self.database(write_nsys, [KERNEL], script))["command"], "blend")

    def test_platforms_that_hide_migrations_are_named(self):
        system = """
            DROP TABLE IF EXISTS TARGET_INFO_SYSTEM_ENV;
            CREATE TABLE TARGET_INFO_SYSTEM_ENV AS SELECT 'NvDriverVersion' AS name, '{}' AS value;
            UPDATE TARGET_INFO_GPU SET name = 'NVIDIA GH200 480GB';"""
        blames_peers = """
            CREATE TABLE DIAGNOSTIC_EVENT AS SELECT -1 AS globalPid,
                'Unified Memory cannot be traced on devices that lack peer-to-peer transfers' AS text;"""
        integrated = """
            DROP TABLE TARGET_INFO_GPU;
            CREATE TABLE TARGET_INFO_GPU AS SELECT 0 AS id, 'Orin' AS name, 0 AS isDiscrete"""
        for script, words in [
            (system.format("5509007"), "driver 580"),
            (blames_peers, "peer-to-peer"),
            (blames_peers + "DELETE FROM TARGET_INFO_GPU WHERE id > 0", "WSL2"),
            (integrated, "shares the CPU's memory"),
        ]:
            with self.subTest(words):
                run = summary(self.database(write_nsys, [MALLOC, KERNEL], script))
                self.assertIn(words, notes(run)["um_not_traced"]["message"])
                self.assertIsNone(run["totals"]["um_htod_bytes"])
        run = summary(self.database(write_nsys, [MALLOC, KERNEL], system.format("580.65.06")))
        self.assertEqual(run["totals"]["um_htod_bytes"], 0)

    def test_a_link_does_not_hide_an_unapplied_log(self):
        path = self.database(write_nsys, [KERNEL])
        path.with_name("profile-wal").write_text("pending")
        link = scratch(self) / "link"
        link.symlink_to(path)
        self.assertIn("unfinished_database", notes(summary(link)))

    def test_lost_records_and_whole_graphs_are_noted(self):
        script = f"""
            CREATE TABLE DIAGNOSTIC_EVENT(globalPid, text);
            INSERT INTO DIAGNOSTIC_EVENT VALUES ({global_id(PID)}, 'CUPTI dropped 12 records.'),
                ({global_id(9)}, 'CUPTI dropped 500 records.'),
                (-1, 'CUDA device 0: Unified Memory trace is not supported on this device.');
            CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE
                AS SELECT 1 AS start, {global_id(PID)} AS globalPid"""
        run = summary(self.database(write_nsys, [MALLOC, KERNEL], script))
        self.assertEqual(notes(run)["dropped_records"]["count"], 12)
        self.assertIn("--cuda-graph-trace=node", notes(run)["graphs_not_expanded"]["advice"])
        self.assertIsNone(run["totals"]["um_htod_bytes"])

    def test_the_environment_reaches_no_output(self):
        script = """
            INSERT INTO META_DATA_CAPTURE VALUES ('PROCESS_0:ENVIRONMENT_VARIABLE', 'TOKEN=hunter2');
            CREATE TABLE TARGET_INFO_SYSTEM_ENV
                AS SELECT 'DeviceEnvironment' AS name, 'TOKEN=hunter2' AS value;
            CREATE TABLE DIAGNOSTIC_EVENT
                AS SELECT -1 AS globalPid, 'CUDA started with TOKEN=hunter2' AS text;
            INSERT INTO StringIds VALUES (0, 'TOKEN=hunter2')"""
        path = self.database(write_nsys, random_run(3), script)
        self.assertNotIn("hunter2", str(summary(path)))
        for form in ("perfetto", "sqlite", "csv", "nvprof-csv"):
            done = umscope("export", path, "--format", form, "-o", path.with_name("out"))
            self.assertNotIn(b"hunter2", path.with_name("out").read_bytes() + done.stderr.encode())


class BadDatabases(DatabaseTest):
    def test_bad_values_name_their_row(self):
        for value, message in (
            ("bytes = 'many'", "its bytes is not an integer"),
            ("bytes = 1.5", "its bytes is not an integer"),
            ("bytes = 1e300", "its bytes is not an integer"),
            ("bytes = NULL", "its bytes is not an integer"),
            ("bytes = -9223372036854775808", "its bytes is not an integer"),
            ("bytes = -1", "its size or count is negative"),
            ("bytes = 1 << 41", "it is over the limit of 1 TiB"),
            ("end = 9223372036854775807", "its time is beyond the limit"),
            ("start = -9223372036854775807", "its time is beyond the limit"),
        ):
            for write in (write_nvprof, write_nsys):
                path = self.database(
                    write, [MALLOC, COPY, COPY], f"UPDATE {COPIES} SET {value} WHERE rowid = 2"
                )
                self.assert_refused(path, f"row 2 of {COPIES} cannot be used: {message}")

    def test_a_record_that_ends_before_it_starts_keeps_its_bytes(self):
        run = summary(self.database(write_nsys, [COPY._replace(duration=-5)]))
        self.assertEqual(run["totals"]["copy_htod_bytes"], 1000)
        self.assertIn("reversed_times", notes(run))

    def test_sums_that_overflow_are_refused(self):
        self.assert_refused(
            self.database(write_nsys, [KERNEL._replace(duration=(1 << 60) - 1)] * 5), "more than 2^62"
        )

    def test_the_files_own_sql_is_never_run(self):
        endless = "WITH RECURSIVE n(start) AS (SELECT 1 UNION ALL SELECT start FROM n) SELECT * FROM n"
        for replacement, message in (
            (f"CREATE VIEW {COPIES} AS {endless}", "is a view or a virtual table"),
            (f"CREATE VIRTUAL TABLE {COPIES} USING fts4(start)", "is a view or a virtual table"),
            (
                f"CREATE TABLE {COPIES}(start, end, copyKind, bytes AS (start * 2));"
                f"INSERT INTO {COPIES} VALUES (1, 2, 1)",
                "has no column bytes",
            ),
        ):
            self.assert_refused(
                self.database(write_nsys, [COPY], f"DROP TABLE {COPIES}; {replacement}"), message
            )

    def test_a_string_table_without_its_key_cannot_take_quadratic_time(self):
        records = [KERNEL._replace(name=f"k{i}") for i in range(40_000)]
        script = "ALTER TABLE StringIds RENAME TO old; CREATE TABLE StringIds AS SELECT * FROM old"
        self.assert_refused(
            self.database(write_nsys, records, script), "far more work than its size explains"
        )

    def test_one_huge_string_cannot_be_multiplied(self):
        faults = [Record("cpu_fault", 1, name="f" * 1_000_000)] * 5000
        script = "UPDATE CUDA_UM_CPU_PAGE_FAULT_EVENTS SET sourceLine = rowid"
        self.assert_refused(self.database(write_nsys, faults, script), "far more work than its size explains")

    def test_a_cut_file_is_refused(self):
        path = self.database(write_nvprof, random_run(1))
        whole = path.read_bytes()
        for length in (16, 99, 4096, len(whole) // 2, len(whole) - 1):
            path.write_bytes(whole[:length])
            self.assert_refused(path, "cut short")

    def test_random_damage_never_crashes(self):
        generator = random.Random(1)
        for write in (write_nvprof, write_nsys):
            path = self.database(write, [*random_run(2, count=600), Record("range", 5000, 10, name="r")])
            whole = path.read_bytes()
            statuses = set()
            for _ in range(100):
                damaged = bytearray(whole)
                for _ in range(generator.choice((1, 3, 30))):
                    # Half of the damage goes to the headers of pages.
                    offset = generator.randrange(generator.choice((32, 4096)))
                    damaged[4096 * generator.randrange(len(whole) // 4096) + offset] = generator.randrange(
                        256
                    )
                path.write_bytes(damaged)
                statuses.add(
                    umscope(
                        "summary", path, status=(0, 2), preexec_fn=cap_memory, errors="replace"
                    ).returncode
                )
            self.assertEqual(statuses, {0, 2})


class OtherFiles(DatabaseTest):
    def file(self, name, content):
        path = scratch(self) / name
        path.write_bytes(content)
        return path

    def test_each_is_refused_with_what_to_do(self):
        for content, message in (
            (b'<?xml version="1.0"?>\n<session version="2">', "Visual Profiler session"),
            (bytes([0, 4, 0, 0, 4, 0, 0, 0, 1]), "nvprof -i FILE"),
            (b"U3w[END]NVIDIA Nsight Systems Stream 2025", "QdstrmImporter"),
            (b"NVR\0\2\0\0\0", "Nsight Compute"),
        ):
            self.assert_refused(self.file("profile", content), message)
        for table, message in (("profStringTable", "CPU samples"), ("songs", "neither nvprof's")):
            path = self.file("profile", b"")
            edit(path, f"CREATE TABLE {table}(id)")
            self.assert_refused(path, message)
        self.assert_refused(self.database(write_nvprof, []), "no records")
        self.assert_refused(self.database(write_nsys, []), "--trace=cuda")

    def test_a_report_needs_nsys(self):
        report = self.file("my run.nsys-rep", b"NVIDIA Tegra Profiler Report 1.")
        command = "`nsys export --type sqlite -o 'my run.sqlite' 'my run.nsys-rep'`"
        self.assert_refused(report.name, command, cwd=report.parent, env={"PATH": str(report.parent)})

    def test_a_report_is_exported_to_scratch_space(self):
        report = self.file("run.qdrep", b"NVIDIA Tegra Profiler Report 1.")
        export = self.database(write_nsys, [KERNEL])
        nsys = self.file("nsys", f'#!/bin/sh\ngrep -q Tegra "$6" && cp {export} "$5"\n'.encode())
        nsys.chmod(0o755)
        temporary = scratch(self)
        environment = os.environ | {"PATH": f"{nsys.parent}:{os.environ['PATH']}", "TMPDIR": str(temporary)}
        self.assertIn("nsys-sqlite", umscope("summary", report, env=environment).stdout)
        nsys.write_text("#!/bin/sh\necho 'Version too new'\n")
        self.assert_refused(report, "Version too new", env=environment)
        self.assertEqual((list(temporary.iterdir()), list(report.parent.iterdir())), ([], [report]))
