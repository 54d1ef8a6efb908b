#include "analyze/gate.h"

#include "analyze/comparison/side.h"
#include "trace/text.h"

#include <stdlib.h>
#include <string.h>

const char *gate_verdict_id(enum gate_verdict verdict)
{
    static const char *const IDS[] = {"pass", "inconclusive", "regression"};
    return IDS[verdict];
}

const char *standing_id(enum standing standing)
{
    static const char *const IDS[] = {"within", "over", "missing", "not_gated"};
    return IDS[standing];
}

static void add_doubt(struct gate *gate, const char *id, char *message)
{
    gate->doubts[gate->doubt_count++] = (struct doubt){id, message};
}

static void adopt_warnings(struct gate *gate)
{
    static const char *const FATAL[] = {"incomplete", "different_gpus", "different_rank_counts"};
    for (size_t i = 0; i < gate->pair->warning_count; i++) {
        const struct warning *warning = &gate->pair->warnings[i];
        for (size_t j = 0; j < COUNT_OF(FATAL); j++)
            if (strcmp(warning->id, FATAL[j]) == 0)
                add_doubt(gate, FATAL[j], string_copy(warning->message));
    }
}

static bool lacks_kernels(const struct run *run, const struct run *baseline)
{
    return run_shows(baseline, KIND(EVENT_KERNEL)) && !run_shows(run, KIND(EVENT_KERNEL));
}

/*
 * Only our own recorder says whether it was tracing Unified Memory; from the others, silence may mean either.
 */
static bool lacks_unified_memory(const struct run *run, const struct run *baseline)
{
    if (run_shows(run, KINDS_UM) || run->profiler == PROFILER_UMSCOPE ||
        !(run->recorded & KIND(EVENT_UM_HTOD)))
        return false;
    bool copies_instead = run_shows(run, KIND(EVENT_COPY_HTOD) | KIND(EVENT_COPY_DTOH));
    return run_uses_managed_memory(run) || (run_shows(baseline, KINDS_UM) && !copies_instead);
}

/* The title of the first candidate run that lacks something, or NULL. */
static const char *first_that(bool (*lacks)(const struct run *, const struct run *),
                              const struct comparison *pair)
{
    const struct side *baseline = &pair->baseline;
    for (size_t i = 0; i < pair->candidate.run_count; i++) {
        const struct run *run = pair->candidate.runs[i]->run;
        /* A rank that does no GPU work is held against its like. */
        if (lacks(run,
                  baseline->rank_count > 1 ? baseline->runs[i % baseline->run_count]->run : baseline->run))
            return run_title(run);
    }
    return NULL;
}

/* A profile that lacks whole kinds of record is under every budget, for the wrong reason. */
static void doubt_silence(struct gate *gate)
{
    const char *title = first_that(lacks_kernels, gate->pair);
    if (title)
        add_doubt(
            gate, "no_kernels",
            string_format("%s shows no kernel, though the baseline does: the program may have stopped early.",
                          title));
    title = first_that(lacks_unified_memory, gate->pair);
    if (title)
        add_doubt(
            gate, "um_not_traced",
            string_format("%s has no Unified Memory record at all, though it seems to use managed memory: "
                          "that was probably not traced.",
                          title));
}

static void doubt_windows(struct gate *gate)
{
    const struct window *baseline = &gate->pair->baseline.run->window;
    const struct window *candidate = &gate->pair->candidate.run->window;
    if (baseline->limited != candidate->limited || !baseline->range != !candidate->range ||
        (baseline->range && strcmp(baseline->range, candidate->range) != 0))
        add_doubt(
            gate, "different_windows",
            string_copy("The two sides are not limited to the same range. A saved baseline keeps the --range "
                        "that it was saved with: give the same one here."));
}

static struct gate_line judge(const struct comparison *pair, size_t number, const struct budget *budget)
{
    struct gate_line line = {number, *budget, UNKNOWN, UNKNOWN, UNKNOWN, STANDING_MISSING};
    if (number != BUDGET_SLOWDOWN) {
        line.baseline = side_median(&pair->baseline, number);
        line.candidate = side_median(&pair->candidate, number);
    } else if (pair->basis) {
        line.baseline = pair->baseline.time.total;
        line.candidate = pair->candidate.time.total;
    }
    bool is_class = number < MEASURE_COUNT && MEASURES[number].source == FROM_TRAFFIC;
    line.limit = budget_limit(budget, is_class && !classes_mean_the_same(pair) ? UNKNOWN : line.baseline);
    if (known(line.limit) && known(line.candidate))
        line.standing = line.candidate > line.limit ? STANDING_OVER : STANDING_WITHIN;
    else if (budget->if_recorded && !known(line.baseline))
        line.standing = STANDING_LAPSED;
    return line;
}

static const char *how_to_record(const struct run *run, size_t number)
{
    if (number >= MEASURE_ACTIVE_NS)
        return "Traffic classes need a trace with addresses, and evictions one with causes: an nvprof "
               "database, an "
               "nsys export or a recording";
    if (number < MEASURES_IN_TOTALS && !(MEASURES[number].kinds & KINDS_UM))
        return "Give a GPU trace rather than a summary";
    if (run->profiler == PROFILER_NSYS)
        return "Profile with --cuda-um-cpu-page-faults=true --cuda-um-gpu-page-faults=true and give the "
               "report or "
               "its SQLite export";
    return "Profile with Unified Memory tracing on";
}

/*
 * Why a line's measure is unknown, and what to do; both NULL for a line that is missing for another reason.
 */
struct absence {
    const char *where, *remedy;
};

static struct absence absence_of(const struct comparison *pair, const struct gate_line *line)
{
    if (line->standing != STANDING_MISSING || line->number == BUDGET_SLOWDOWN ||
        (known(line->baseline) && known(line->candidate)))
        return (struct absence){0};
    if (known(line->candidate))
        return (struct absence){"the baseline", how_to_record(pair->baseline.run, line->number)};
    return (struct absence){known(line->limit) ? "the candidate" : "either side",
                            how_to_record(pair->candidate.run, line->number)};
}

/* Names together all the lines from `first` on that are absent alike, and marks them as `told`. */
static char *why_absent(const struct gate *gate, size_t first, bool *told)
{
    struct absence absence = absence_of(gate->pair, &gate->lines[first]);
    struct text keys = {0};
    struct text options = {0};
    size_t count = 0;
    for (size_t i = first; i < gate->line_count; i++) {
        struct absence other = absence_of(gate->pair, &gate->lines[i]);
        if (!other.where || strcmp(other.where, absence.where) != 0 ||
            strcmp(other.remedy, absence.remedy) != 0)
            continue;
        told[i] = true;
        count++;
        text_join(&keys, ", ", budget_key(gate->lines[i].number));
        text_addf(&options, " --max %s=off", budget_key(gate->lines[i].number));
    }
    char *message = string_format("%s %s not recorded in %s. %s, or leave %s out with%s.", keys.data,
                                  count > 1 ? "are" : "is", absence.where, absence.remedy,
                                  count > 1 ? "them" : "it", options.data);
    text_free(&keys);
    text_free(&options);
    return message;
}

static char *why_missing(const struct gate *gate, size_t index, bool *told)
{
    const struct gate_line *line = &gate->lines[index];
    if (absence_of(gate->pair, line).where)
        return why_absent(gate, index, told);
    if (line->number == BUDGET_SLOWDOWN)
        return string_format("There is no slowdown: %s", gate->pair->obstacle);
    return string_format("Only one side records causes, so %s means different things in the two.",
                         budget_key(line->number));
}

static void doubt_missing_lines(struct gate *gate)
{
    bool told[BUDGET_COUNT] = {false};
    for (size_t i = 0; i < gate->line_count; i++)
        if (gate->lines[i].standing == STANDING_MISSING && !told[i])
            add_doubt(gate, "not_recorded", why_missing(gate, i, told));
}

struct gate gate_apply(const struct comparison *pair, const struct budgets *budgets)
{
    struct gate gate = {.pair = pair};
    adopt_warnings(&gate);
    doubt_silence(&gate);
    doubt_windows(&gate);
    bool trusted = !gate.doubt_count;
    size_t standings[STANDING_LAPSED + 1] = {0};
    for (size_t number = 0; number < BUDGET_COUNT; number++) {
        if (budgets->items[number].kind == BUDGET_OFF)
            continue;
        struct gate_line *line = &gate.lines[gate.line_count++];
        *line = judge(pair, number, &budgets->items[number]);
        standings[line->standing]++;
    }
    doubt_missing_lines(&gate);
    if (standings[STANDING_LAPSED] == gate.line_count)
        add_doubt(&gate, "nothing_gated", string_copy("No budget applies to what these profiles record."));
    if (trusted && standings[STANDING_OVER])
        gate.verdict = GATE_REGRESSION;
    else if (gate.doubt_count)
        gate.verdict = GATE_INCONCLUSIVE;
    for (int topic = 0; topic < CHANGE_TOPIC_COUNT; topic++)
        gate.changes[topic] = changes_find(pair, topic);
    return gate;
}

void gate_free(struct gate *gate)
{
    for (size_t i = 0; i < gate->doubt_count; i++)
        free(gate->doubts[i].message);
    for (int topic = 0; topic < CHANGE_TOPIC_COUNT; topic++)
        changes_free(&gate->changes[topic]);
}
