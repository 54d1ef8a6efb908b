#include "os/files.h"
#include "parse/read.h"
#include "tests/support/testing.h"

#include <stdlib.h>
#include <string.h>

#define OLD_TRACE "Start,Duration,Size,Throughput,Device,Context,Stream,Name\n"
#define UM_TRACE "Start,Duration,Device,Unified Memory,Virtual Address,Name\nns,ns,,B,,\n"
#define MIGRATION "5,2,G (0),4096,0x1000,[Unified Memory Memcpy HtoD]\n"
#define SUMMARY "            Type  Time(%)      Time     Calls       Avg       Min       Max  Name\n"
#define ONE_KERNEL " GPU activities:  100.00%  2.0000ms         4  500.00us  400.00us  600.00us  k(int)\n"
#define ONE_CALL(name)                                                                                       \
    "      API calls:  100.00%  1.0000ms         1  1.0000ms  1.0000ms  1.0000ms  " name "\n"
#define STARTED(pid, command) "==" #pid "== NVPROF is profiling process " #pid ", command: " command "\n"
#define RESULT(pid) "==" #pid "== Profiling result:\n"

static struct sink sink;
static struct error error;

static int forget(__attribute__((unused)) void **state)
{
    sink_free(&sink);
    sink.keep = KINDS_ALL;
    error = (struct error){0};
    return 0;
}

static bool try_text(const char *text)
{
    forget(NULL);
    return read_profile_memory(text, strlen(text), &(struct read_options){0}, &sink, &error);
}

static const struct run *read_runs(const char *text, size_t count)
{
    if (!try_text(text))
        fail_msg("line %d: %s", (int)error.line, error.message);
    assert_int_equal(sink.run_count, count);
    return sink.runs[0];
}

static const struct run *read_file(const char *path)
{
    forget(NULL);
    assert_true(read_profile(path, &(struct read_options){0}, &sink, &error));
    assert_int_equal(sink.run_count, 1);
    return sink.runs[0];
}

static struct tally of(const struct run *run, enum event_kind kind)
{
    return run_tally(run, KIND(kind));
}

/* The line of the note, 0 if it has none, or -1 if it was not raised. */
static int64_t noted(const struct run *run, const char *id)
{
    const struct note *note = notes_find(&run->notes, id);
    return note ? note->first_line : -1;
}

static void assert_refused(const char *text, int64_t line, const char *words)
{
    assert_false(try_text(text));
    assert_int_equal(error.line, line);
    if (!strstr(error.message, words))
        fail_msg("\"%s\" is not in: %s", words, error.message);
}

TEST(four_layouts_of_one_run_agree)
{
    static const char *const PATHS[] = {
        "tests/fixtures/nvprof/every-kind.trace.csv", "tests/fixtures/nvprof/every-kind.trace.txt",
        "tests/fixtures/nvprof/every-kind.summary.csv", "tests/fixtures/nvprof/every-kind.summary.txt"};
    for (size_t i = 0; i < COUNT_OF(PATHS); i++) {
        const struct run *run = read_file(PATHS[i]);
        assert_non_null(run->synthetic);
        assert_null(notes_loss(&run->notes));
        assert_int_equal(of(run, EVENT_KERNEL).ns, 1273200000);
        assert_int_equal(of(run, EVENT_UM_HTOD).bytes, 2 * MIB);
        assert_int_equal(of(run, EVENT_UM_HTOD).ns, 177000);
        assert_int_equal(of(run, EVENT_UM_DTOH).bytes, 2 * MIB + 4 * KIB);
        assert_int_equal(of(run, EVENT_UM_DTOD).bytes, 8 * KIB);
        assert_int_equal(of(run, EVENT_CPU_FAULT).count, 2);
        assert_int_equal(of(run, EVENT_GPU_FAULT).count, 3);
        assert_int_equal(of(run, EVENT_THROTTLE).count, 2);
        assert_int_equal(of(run, EVENT_THRASH).bytes, 8 * KIB);
        assert_int_equal(of(run, EVENT_REMOTE_MAP).bytes, 8 * KIB);
        assert_int_equal(of(run, EVENT_GPU_FAULT).faults, i < 2 ? 21 : UNKNOWN);
        assert_int_equal(of(run, EVENT_COPY_DTOH).bytes, i < 2 ? 4 : UNKNOWN);
        assert_int_equal(run_has(run, DETAIL_TIMELINE | DETAIL_ADDRESSES), i < 2);
    }
}

TEST(a_trace_gives_every_field)
{
    const struct run *run = read_file("tests/fixtures/nvprof/every-kind.trace.csv");
    const struct event *events = run->events;
    assert_int_equal(run->event_count, 19);
    assert_true(events[0].source_memory == MEMORY_PAGEABLE && events[0].target_memory == MEMORY_DEVICE);
    assert_true(events[2].context == 1 && events[2].stream == 7);
    assert_string_equal(names_text(&run->names, events[2].name), "void add<float>(int, float*, float*)");
    assert_true(events[4].pc == 0x401234 && events[4].address == 0x7f0000200000 &&
                events[4].device == DEVICE_NONE);
    assert_true(events[13].device == DEVICE_CPU && events[13].peer == 1);
    assert_true(events[18].device == 1 && events[18].peer == 2 && run_device(run, 2)->index == 1);
    assert_int_equal(noted(read_file("tests/fixtures/nvprof/every-kind.coarse-trace.csv"), "coarse_times"),
                     0);
}

TEST(a_recording_gives_what_nvprof_leaves_out)
{
    const struct run *run = read_file("tests/fixtures/recording/every-row.csv");
    assert_true(run->profiler == PROFILER_UMSCOPE && run->pid == 4242 && run->page_size == 4096);
    assert_true(run->recorded == KINDS_ALL && run_has(run, DETAIL_CAUSES | DETAIL_ACCESS_TYPES));
    assert_true(run->device_count == 2 && run->devices[0].compute_capability == 70);
    assert_string_equal(run_fact(run, "host"), "node1");
    assert_int_equal(run->notes.count, 1);
    assert_int_equal(notes_find(&run->notes, "dropped_records")->count, 3);
    assert_string_equal(names_text(&run->names, run->events[4].name), "step \"one\", timed");
    assert_string_equal(names_text(&run->names, run->events[5].name), "fill(float*, int) (main.cu:12)");
    assert_true(run->events[5].access == ACCESS_WRITE && run->events[15].cause == CAUSE_PREFETCH);

    run = read_file("tests/fixtures/recording/killed.csv");
    assert_int_equal(noted(run, "truncated"), 12);
    assert_int_equal(of(run, EVENT_UM_HTOD).bytes, UNKNOWN);
    run = read_runs("======== umscope: format 1\n" UM_TRACE MIGRATION "======== umscope: end: 2 rows\n", 1);
    assert_int_equal(noted(run, "row_count"), 5);
    assert_refused("======== umscope: format 2\n", 1, "update umscope");
}

#define ONE_GIGABYTE OLD_TRACE "s,ms,GB,GB/s,,,,\n1,200.000001,1.000000,5.000000,G,1,7,[CUDA memcpy HtoD]\n"

TEST(a_run_that_hides_the_base_of_a_kilobyte_takes_that_of_its_file)
{
    const struct run *run = read_runs(ONE_GIGABYTE, 1);
    assert_int_equal(of(run, EVENT_COPY_HTOD).bytes, GIB);
    assert_int_equal(noted(run, "size_base_assumed"), 0);
    read_runs(ONE_GIGABYTE OLD_TRACE
              "s,us,MB,GB/s,,,,\n2,100.001,1.048576,10.485655,G,1,7,[CUDA memcpy HtoD]\n" ONE_GIGABYTE,
              3);
    for (size_t i = 0; i < 3; i += 2) {
        assert_int_equal(of(sink.runs[i], EVENT_COPY_HTOD).bytes, 1000000000);
        assert_int_equal(noted(sink.runs[i], "size_base_assumed"), -1);
    }
}

TEST(the_base_of_a_kilobyte_is_found_for_each_run)
{
    const struct run *run = read_runs(
        OLD_TRACE "s,us,MB,GB/s,,,,\n1,3,2.000000,0.000000,G,1,7,[CUDA memcpy "
                  "HtoD]\n2,100.001,1.048576,10.485655,G,1,7,[CUDA memcpy HtoD]\n" OLD_TRACE
                  "s,us,MB,GB/s,,,,\n1,100.001,1.000000,9.765527,G,1,7,[CUDA memcpy HtoD]\n" OLD_TRACE
                  "s,us,KB,KB/s,,,,\n1,100,262.144000,,G,1,7,[CUDA memcpy HtoD]\n",
        3);
    assert_int_equal(of(run, EVENT_COPY_HTOD).bytes, 2000000 + MIB);
    assert_int_equal(of(sink.runs[1], EVENT_COPY_HTOD).bytes, MIB);
    assert_int_equal(of(sink.runs[2], EVENT_COPY_HTOD).bytes, 256 * KIB);
    for (size_t i = 0; i < 3; i++)
        assert_int_equal(noted(sink.runs[i], "size_base_assumed"), -1);
}

TEST(silence_about_unified_memory_is_zero_only_with_evidence)
{
    assert_int_equal(of(read_runs(SUMMARY ONE_KERNEL ONE_CALL("cudaMalloc"), 1), EVENT_UM_HTOD).bytes, 0);
    assert_int_equal(of(read_runs(SUMMARY ONE_KERNEL, 1), EVENT_UM_HTOD).bytes, UNKNOWN);
    const struct run *run = read_runs(SUMMARY ONE_KERNEL ONE_CALL("cudaMallocManaged"), 1);
    assert_int_equal(of(run, EVENT_UM_HTOD).bytes, UNKNOWN);
    assert_int_equal(noted(run, "unified_memory_not_traced"), 0);
    run = read_runs(
        SUMMARY ONE_KERNEL ONE_CALL("cudaMalloc") "======== Error: unified memory profiling failed.\n", 1);
    assert_int_equal(of(run, EVENT_CPU_FAULT).count, UNKNOWN);
    run = read_runs(SUMMARY ONE_KERNEL
                    "      API calls:   60.00%  1.0000ms  1  1.0000ms  1.0000ms  1.0000ms  cudaFree\n",
                    1);
    assert_int_equal(of(run, EVENT_UM_HTOD).bytes, UNKNOWN);
    assert_int_equal(noted(run, "summary_incomplete"), 0);
    run = read_runs(SUMMARY ONE_KERNEL "      API ca", 1);
    assert_int_equal(noted(run, "truncated"), 3);
    assert_int_equal(read_runs(SUMMARY ONE_KERNEL "me@host:~$ ", 1)->notes.count, 0);
}

TEST(what_was_not_traced_is_unknown)
{
    assert_int_equal(of(read_runs(STARTED(1, "./a") UM_TRACE MIGRATION, 1), EVENT_CPU_FAULT).count, 0);
    const struct run *run = read_runs(STARTED(1, "a.exe") UM_TRACE MIGRATION, 1);
    assert_true(run->windows && !known(of(run, EVENT_CPU_FAULT).count));
    run = read_runs("Start,Duration,Name\nus,us,\n1,2,cudaLaunch (k(int) [5])\n1,2,3\n", 1);
    assert_true(run->recorded == KIND(EVENT_API) && run->event_count == 1);
    assert_string_equal(names_text(&run->names, run->events[0].name), "cudaLaunch");
    run = read_runs("==1== Warning: 12 records have invalid timestamps due to X.\n" UM_TRACE MIGRATION, 1);
    assert_int_equal(of(run, EVENT_KERNEL).count, UNKNOWN);
    assert_int_equal(notes_find(&run->notes, "dropped_records")->count, 12);
    run = read_runs(RESULT(1) "No kernels were profiled.\n" SUMMARY ONE_CALL("cudaLaunchKernel"), 1);
    assert_true(!known(of(run, EVENT_KERNEL).count) && noted(run, "kernels_missing") == 0);
    run =
        read_runs("==1== Device \"G (0)\"\n" SUMMARY ONE_KERNEL "==1== Device \"G (1)\"\n" SUMMARY ONE_KERNEL
                  "==1== Unified Memory profiling result:\nTotal CPU throttles: 1\n",
                  1);
    assert_true(of(run, EVENT_KERNEL).count == 8 && run->device_count == 2);
    assert_true(!known(of(run, EVENT_CPU_FAULT).count) && !known(of(run, EVENT_UM_DTOD).bytes));
}

TEST(old_summaries_and_nvtx_tables_count_nothing_twice)
{
#define OLD_SUMMARY "Time(%)      Time     Calls       Avg       Min       Max  Name\n"
    const struct run *run = read_runs(OLD_SUMMARY "100.00%  1ms  2  1ms  1ms  1ms  _Z1kPf\n" OLD_SUMMARY
                                                  "100.00% 1ms 3 1ms 1ms 1ms cudaFree\n",
                                      1);
    assert_true(of(run, EVENT_KERNEL).count == 2 && of(run, EVENT_API).count == 3);
    assert_int_not_equal(names_find(&run->names, "k(float*)"), NAME_NONE);
    run = read_runs(RESULT(1) SUMMARY ONE_KERNEL
                    "==1== NVTX result:\n==1==   Range \"r\"\n" SUMMARY
                    "          Range:  100.00%  9.0000ms  1  9.0000ms  9.0000ms  9.0000ms  r\n" ONE_KERNEL,
                    1);
    assert_true(of(run, EVENT_KERNEL).count == 4 && of(run, EVENT_RANGE).ns == 9 * MILLISECOND);
    run = read_runs(
        "Type Time(%) Time Calls Avg Min Max Name\nGPU activities: 100.00% 1ms 2 1ms 1ms 1ms k(int, int)\n",
        1);
    assert_int_equal(of(run, EVENT_KERNEL).ns, MILLISECOND);
}

TEST(the_unified_memory_block_survives_rounding)
{
    const struct run *run =
        read_runs("Device,Count,Avg Size,Min Size,Max Size,Total Size,Total Time,\n"
                  "G (0),1,1020KB,1020KB,1020KB,0.996094MB,0.000000,Host To Device\n"
                  "G (0),2,4KB,4KB,4KB,,0.000008s,Memory thrashes\nTotal CPU Page faults: 23",
                  1);
    assert_true(of(run, EVENT_UM_HTOD).bytes == 1020 * KIB && !known(of(run, EVENT_UM_HTOD).ns));
    assert_int_equal(of(run, EVENT_THRASH).bytes, 8 * KIB);
    assert_true(of(run, EVENT_CPU_FAULT).count == 23 && noted(run, "open_end") == 4);
}

/* The fixture without the first line that holds these words. */
static const struct run *read_without(const char *path, const char *words)
{
    char *text;
    assert_int_equal(file_read(path, &text, &(size_t){0}), 0);
    char *start = strstr(text, words);
    assert_non_null(start);
    const char *rest = strchr(start, '\n');
    while (*start != '\n')
        start--;
    memmove(start, rest, strlen(rest) + 1);
    const struct run *run = read_runs(text, 1);
    free(text);
    return run;
}

TEST(a_deleted_row_is_missed_where_the_block_counts_it_again)
{
    static const char *const PATHS[] = {"tests/fixtures/nvprof/every-kind.summary.csv",
                                        "tests/fixtures/nvprof/every-kind.summary.txt"};
    for (size_t i = 0; i < COUNT_OF(PATHS); i++) {
        const struct run *run = read_without(PATHS[i], "Transfers from Device");
        assert_true(noted(run, "summary_incomplete") >= 0 && !known(of(run, EVENT_UM_DTOD).bytes));
        run = read_without(PATHS[i], "Memory thrashes");
        assert_true(noted(run, "summary_incomplete") >= 0 && !known(of(run, EVENT_THRASH).count));
        assert_int_equal(of(run, EVENT_UM_HTOD).bytes, 2 * MIB);
        assert_true(noted(read_without(PATHS[i], "Remote mapping to device"), "summary_incomplete") >= 0);
        assert_true(noted(read_without(PATHS[i], "Transfers to Device"), "summary_incomplete") >= 0);
        assert_null(notes_loss(&read_without(PATHS[i], "Total CPU thrashes")->notes));
    }
    const struct run *run = read_runs("==1== Unified Memory profiling result:\nDevice \"G (0)\"\n"
                                      "Count  Avg Size  Min Size  Max Size  Total Size  Total Time  Name\n"
                                      "Total CPU Page faults: 3\n",
                                      1);
    assert_true(noted(run, "summary_incomplete") > 0 && !known(of(run, EVENT_UM_HTOD).bytes));
}

TEST(shares_may_miss_the_whole_only_by_their_rounding)
{
#define SHARES(first, second)                                                                                \
    RESULT(1)                                                                                                \
    SUMMARY "GPU activities:  " first "%  9.0ms  1  9.0ms  9.0ms  9.0ms  a(int)\n  " second                  \
            "%  1.0ms  1  1.0ms  1.0ms  1.0ms  b(int)\n"
    assert_int_equal(noted(read_runs(SHARES("89.99", "10.00"), 1), "summary_incomplete"), -1);
    assert_int_equal(noted(read_runs(SHARES("89.98", "10.00"), 1), "summary_incomplete"), 0);
    assert_int_equal(noted(read_runs(SHARES("89.995000", "10.000000"), 1), "summary_incomplete"), 0);
    assert_int_equal(noted(read_runs(SHARES("89.97", "10"), 1), "summary_incomplete"), -1);
}

TEST(cuda6_counters)
{
    const struct run *run = read_runs("Device to Host (bytes) 16384\nCPU Page faults      4\n", 1);
    assert_true(run_has(run, DETAIL_CUDA6_COUNTERS) && of(run, EVENT_UM_DTOH).bytes == 16384);
    assert_true(of(run, EVENT_CPU_FAULT).count == 4 && !known(of(run, EVENT_UM_HTOD).bytes));
    run = read_runs("Count  Avg  Min  Max\nHost To Device (bytes)  3  4096  0  8192\n", 1);
    assert_true(of(run, EVENT_UM_HTOD).bytes == 8192 && noted(run, "sampled_counters") == 2);
}

TEST(ranges_are_paired_by_name)
{
    const struct run *run =
        read_runs("Start,Duration,Name\nus,us,\n1,,[Range start] a (Domain: d)\n2,,[Range start] b\n"
                  "3,,[Marker] m\n7,,[Range end] a (Domain: d)\n",
                  1);
    assert_true(run->event_count == 1 && run->events[0].duration == 6 * MICROSECOND);
    assert_string_equal(names_text(&run->names, run->events[0].name), "a");
    assert_true(noted(run, "unpaired_ranges") == 0 && noted(run, "rows_not_used") == 5);
}

TEST(processes_keep_their_own_commands_and_warnings)
{
    read_runs("======== Warning: early\n" STARTED(1, "./a") STARTED(2, "./b")
                  STARTED(3, "./c") "==1== Warning: Auto boost on.\n"
                                    "==2== output\nProfiling application: ./b\n" RESULT(2)
                                        SUMMARY ONE_KERNEL RESULT(1) SUMMARY ONE_KERNEL,
              2);
    assert_true(sink.runs[0]->pid == 2 && sink.runs[0]->notes.count == 0);
    assert_string_equal(sink.runs[1]->command, "./a");
    assert_true(noted(sink.runs[1], "auto_boost") == 5 && noted(sink.runs[1], "profiler_warning") == 1);
    assert_int_equal(notes_find(&sink.runs[1]->notes, "empty_processes")->count, 1);

    read_runs(STARTED(1, "./a") STARTED(2, "./a") RESULT(1) UM_TRACE MIGRATION RESULT(2) UM_TRACE MIGRATION
              "3,2,G (0),4096,0x1000,[Unified Memory Memcpy HtoD]\n",
              2);
    assert_int_equal(noted(sink.runs[1], "interleaved_processes"), 0);

    read_runs("[1,0]<stderr>:==8== [1,1]<stderr>:==9== Profiling result:\n[1,0]<stderr>:Profiling result:\n"
              "[1,0]<stderr>:" SUMMARY "[1,1]<stderr>:" SUMMARY "[1,1]<stderr>:" ONE_KERNEL
              "[1,0]<stderr>:" ONE_KERNEL,
              2);
    assert_true(sink.runs[0]->label.rank == 1 && sink.runs[0]->pid == 9);
    assert_true(sink.runs[1]->label.rank == 0 && sink.runs[1]->pid == 8);
}

TEST(bad_rows_are_skipped_and_named)
{
    static const char *const ROWS[] = {
        "5,-2,G,4096,0x1000,[Unified Memory Memcpy HtoD]\n",
        "5,2,G,nan,0x1000,[Unified Memory Memcpy HtoD]\n",
        "1e300,2,G,4096,0x1000,[Unified Memory Memcpy HtoD]\n",
        "5,2,G,4096,,[Unified Memory Memcpy HtoD]\n",
        "5,2,G,4096,0x1000,[Unified Memory Teleport]\n",
        "output5,2,G,,,k\n",
        "5,2,G,,,k(int, int)\n",
        "5,2,G,,,\"k(\n",
        "5,2,,\n",
    };
    for (size_t i = 0; i < COUNT_OF(ROWS); i++) {
        char text[400];
        stpcpy(stpcpy(stpcpy(text, UM_TRACE MIGRATION), ROWS[i]), "step 1, 2\n" MIGRATION "7,8\n");
        const struct run *run = read_runs(text, 1);
        assert_true(run->event_count == 2 && noted(run, "skipped_row") == 4 &&
                    noted(run, "other_output") == 5);
        assert_int_equal(notes_find(&run->notes, "skipped_row")->count, 1);
    }
    const struct run *run = read_runs(UM_TRACE MIGRATION "0,0,G,,,k\n0,3,G,,,k\n6,2,G,," RESULT(2), 1);
    assert_true(run->untimed_count == 2 && noted(run, "skipped_row") == 6);
}

TEST(refusals_say_what_to_do)
{
    assert_refused("x\n======== Error: no application specified.\n", 2, "Put the program after");
    assert_refused(
        "======== Warning: nvprof is not supported on devices with compute capability 8.0 and higher.\n", 1,
        "umscope record");
    assert_refused(STARTED(1, "./a"), 0, "ends before its results");
    assert_refused(RESULT(1) "No kernels were profiled.\n", 2, "cudaDeviceSynchronize");
    assert_refused("1,2,G,[CUDA memset]\n", 1, "no known header");
    assert_refused(OLD_TRACE "1,2,,,G,1,7,k\n", 2, "--time-unit");
    assert_refused(OLD_TRACE "ms,ms,,,,,,\n\"1,500\",2,,,G,1,7,k\n", 3, "decimal mark");
    assert_refused(UM_TRACE "5,2,G,2e12,0x1000,[Unified Memory Memcpy HtoD]\n", 3, "1 TiB");
    assert_refused("Start,Duration,Name,Owner\n1,2,a,b\n", 0, "not a profile");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(four_layouts_of_one_run_agree),
        cmocka_unit_test(a_trace_gives_every_field),
        cmocka_unit_test(a_recording_gives_what_nvprof_leaves_out),
        cmocka_unit_test(the_base_of_a_kilobyte_is_found_for_each_run),
        cmocka_unit_test(a_run_that_hides_the_base_of_a_kilobyte_takes_that_of_its_file),
        cmocka_unit_test(silence_about_unified_memory_is_zero_only_with_evidence),
        cmocka_unit_test(what_was_not_traced_is_unknown),
        cmocka_unit_test(old_summaries_and_nvtx_tables_count_nothing_twice),
        cmocka_unit_test(the_unified_memory_block_survives_rounding),
        cmocka_unit_test(a_deleted_row_is_missed_where_the_block_counts_it_again),
        cmocka_unit_test(shares_may_miss_the_whole_only_by_their_rounding),
        cmocka_unit_test(cuda6_counters),
        cmocka_unit_test(ranges_are_paired_by_name),
        cmocka_unit_test(processes_keep_their_own_commands_and_warnings),
        cmocka_unit_test(bad_rows_are_skipped_and_named),
        cmocka_unit_test(refusals_say_what_to_do),
    };
    return cmocka_run_group_tests(tests, NULL, forget);
}
