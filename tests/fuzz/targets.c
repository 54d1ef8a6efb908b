#include "tests/fuzz/targets.h"

#include "analyze/arrays.h"
#include "analyze/gate.h"
#include "analyze/simulation/simulation.h"
#include "cli/pair_list.h"
#include "load/pattern.h"
#include "parse/format.h"
#include "parse/text/splitter.h"
#include "report/simulation.h"
#include "tests/fuzz/views.h"
#include "tests/support/outcome.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

enum {
    MOST_EVENTS = 20000, /* an archive or a script can stand for any number, and each costs time */
    LARGE_BLOCK = 1 << 16,
};

static bool read_into(struct sink *sink, const char *data, size_t length)
{
    struct error error = {0};
    bool read = read_profile_memory(data, length, &(struct read_options){0}, sink, &error);
    if (read ? !sink->run_count : !*error.message) {
        fprintf(stderr, "Reading gave neither a run nor a reason.\n");
        abort();
    }
    return read;
}

/* The format is found from the content, so the targets for profiles differ only in their seeds. */
static void fuzz_profile(const char *data, size_t length)
{
    if (sniff_nsys_report(data, length)) /* nsys would be run on it */
        return;
    struct memory_budget budget = {.limit = 256 * MIB};
    struct sink sink = {.keep = KINDS_ALL, .budget = &budget};
    bool read = read_into(&sink, data, length) && sink.runs[0]->event_count <= MOST_EVENTS;
    struct span extent = read ? sink.runs[0]->extent : (struct span){0};
    if (read)
        view_runs(sink.runs, sink.run_count);
    sink_free(&sink);

    /* One input in four goes through again as with --from. */
    if (extent.end <= extent.start || length % 4)
        return;
    struct window window = {.limited = true};
    window_add(&window, (struct span){extent.start + (extent.end - extent.start) / 2, extent.end});
    sink = (struct sink){.keep = KINDS_ALL, .windows = &window, .window_count = 1};
    if (read_into(&sink, data, length))
        view_runs(sink.runs, sink.run_count);
    sink_free(&sink);
    window_free(&window);
}

static void expect_same(const char *expected, char *actual, const char *way)
{
    if (strcmp(expected, actual) != 0) {
        fprintf(stderr, "Read plainly, it gives:\n%s\nbut %s:\n%s\n", expected, way, actual);
        abort();
    }
    free(actual);
}

static void fuzz_fast_path(const char *data, size_t length)
{
    char *expected = log_outcome(data, length, (struct log_tuning){NULL, LARGE_BLOCK}, 1);
    const struct splitter *splitter;
    for (size_t i = 0; (splitter = splitter_available(i)); i++)
        expect_same(expected, log_outcome(data, length, (struct log_tuning){splitter, LARGE_BLOCK}, 1),
                    "through the fast path");
    struct log_tuning small_blocks = {splitter_available(0), 64 + length % 512};
    expect_same(expected, log_outcome(data, length, small_blocks, length % 8 ? 1 : 3), "in small blocks");
    free(expected);
}

/* Checksums stop most changes to an archive early, so text is also packed here, after it was changed. */
static void fuzz_archive(const char *data, size_t length)
{
    struct log_tuning tuning = {splitter_available(0), LARGE_BLOCK};
    struct sink sink = {0};
    bool is_text = length && *data == '=';
    if (!sniff_nsys_report(data, length))
        read_into(&sink, data, length);
    sink_free(&sink);
    if (!is_text)
        return;
    size_t room = ZSTD_compressBound(length);
    char *packed = memory_zeroed(room, 1);
    size_t packed_length = ZSTD_compress(packed, room, data, length, 1);
    char *expected = log_outcome(data, length, tuning, 1);
    expect_same(expected, log_outcome(packed, packed_length, tuning, 1), "compressed");
    free(expected);
    free(packed);
}

/* Long simulations are sound, but would leave time for little else. */
static bool is_quick(const struct script *script)
{
    double work = 1;
    for (size_t i = 0; i < script->access_count; i++)
        work += 1 + (double)(script->accesses[i].end - script->accesses[i].start) / (4 * KIB);
    for (size_t i = 0; i < script->array_count; i++)
        work += (double)script->arrays[i].bytes / (4 * KIB);
    for (size_t i = 0; i < script->statement_count; i++)
        work *= script->statements[i].kind == STATEMENT_REPEAT ? (double)script->statements[i].times : 1;
    return work <= MOST_EVENTS;
}

static void fuzz_simulate(const char *data, size_t length)
{
    static const struct model MODELS[] = {{MODEL_CUDA6, RULE_PAGE, 4 * KIB},
                                          {MODEL_ON_DEMAND, RULE_PAGE, 64 * KIB},
                                          {MODEL_ON_DEMAND, RULE_TREE, 4 * KIB}};
    char *text = string_slice(data, length);
    struct named_simulation named = {.name = "input"};
    struct error error = {0};
    if (script_parse(&named.script, text, &error) &&
        simulate(&named.result, &named.script, &MODELS[length % COUNT_OF(MODELS)], is_quick(&named.script),
                 &error)) {
        struct document document = {0};
        simulation_describe(&document, &named);
        render_document(&document);
        render_json(simulation_json(&named));
        render_table(simulation_table(&named, 1));
        if (named.result.trace)
            view_runs(&named.result.trace, 1);
    }
    simulation_free(&named.result);
    script_free(&named.script);
    free(text);
}

static void try_budgets(const char *text)
{
    static const int64_t BASELINES[] = {0, 1, 4 * GIB, INT64_MAX / 2, UNKNOWN};
    for (size_t number = 0; number < BUDGET_COUNT; number++) {
        struct budget budget = {0};
        if (!budget_parse(&budget, number, text, &(struct error){0}))
            continue;
        budget_format(&budget, number);
        for (size_t i = 0; budget.kind != BUDGET_OFF && i < COUNT_OF(BASELINES); i++)
            budget_limit(&budget, BASELINES[i]);
    }
}

/* Each line is tried as the value of every option that has a syntax of its own. */
static void try_pattern(const char *text, const char *path)
{
    struct pattern *pattern = pattern_parse(text, &(struct error){0});
    struct run_label label = LABEL_NONE;
    if (pattern)
        pattern_apply(pattern, path, &label);
    label_free(&label);
    pattern_free(pattern);
}

static void fuzz_arguments(const char *data, size_t length)
{
    char *text = string_slice(data, length);
    struct arrays names = {0};
    for (char *rest = text; rest;) {
        const char *line = strsep(&rest, "\n");
        int64_t value;
        if (parse_size(line, &value))
            format_bytes(value);
        if (parse_time(line, &value))
            format_time(value);
        arrays_add_name(&names, line, &(struct error){0});
        try_budgets(line);
        try_pattern(line, rest ? rest : "");
        /* Anything else would be opened as a file. */
        if (strchr(line, ':') && !strchr(line, '/')) {
            struct pair_list pairs = {0};
            pair_list_read(&pairs, line);
            pair_list_free(&pairs);
        }
    }
    arrays_free(&names);
    free(text);
}

fuzz_target *fuzz_target_named(const char *name)
{
    static const struct {
        const char *name;
        fuzz_target *target;
    } TARGETS[] = {
        {"archive", fuzz_archive},    {"arguments", fuzz_arguments},     {"baseline", fuzz_profile},
        {"counters", fuzz_profile},   {"fast_path", fuzz_fast_path},     {"nsys_export", fuzz_profile},
        {"nsys_stats", fuzz_profile}, {"nvprof_database", fuzz_profile}, {"nvprof_text", fuzz_profile},
        {"recording", fuzz_profile},  {"simulate", fuzz_simulate},
    };
    for (size_t i = 0; name && i < COUNT_OF(TARGETS); i++)
        if (strcmp(name, TARGETS[i].name) == 0)
            return TARGETS[i].target;
    fprintf(stderr, "Set FUZZ_TARGET to the name of a folder in tests/fixtures/fuzz.\n");
    exit(2);
}
