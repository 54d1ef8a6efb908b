#include "analyze/gate.h"

#include "analyze/comparison/side.h"

#include <stdlib.h>

const char *gate_verdict_id(enum gate_verdict verdict)
{
    static const char *const IDS[] = {"pass", "inconclusive", "regression"};
    return IDS[verdict];
}

const char *standing_id(enum standing standing)
{
    static const char *const IDS[] = {"within", "over", "missing", "not_gated", "undecided"};
    return IDS[standing];
}

bool gate_heeds(const struct warning *warning)
{
    return warning->kind == WARNING_INCOMPLETE || warning->kind == WARNING_DIFFERENT_GPUS ||
           warning->kind == WARNING_DIFFERENT_RANK_COUNTS || warning->kind == WARNING_DIFFERENT_PARTS;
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
    bool copies_instead = run_shows(run, KINDS_HOST_COPY);
    return run_uses_managed_memory(run) || (run_shows(baseline, KINDS_UM) && !copies_instead);
}

/* A profile that lacks whole kinds of record is under every budget, for the wrong reason. */
static const struct run *find_silent(const struct comparison *pair,
                                     bool (*lacks)(const struct run *, const struct run *))
{
    const struct side *baseline = &pair->baseline;
    for (size_t i = 0; i < pair->candidate.run_count; i++) {
        const struct run *run = pair->candidate.runs[i]->run;
        /* A rank that does no GPU work is held against its like. */
        if (lacks(run,
                  baseline->rank_count > 1 ? baseline->runs[i % baseline->run_count]->run : baseline->run))
            return run;
    }
    return NULL;
}

static enum standing standing_of_estimates(const struct comparison *pair, const struct budget *budget)
{
    if (side_bound_ns(&pair->candidate, 0) > budget_limit(budget, side_bound_ns(&pair->baseline, 1)))
        return STANDING_OVER;
    bool within =
        side_bound_ns(&pair->candidate, 1) <= budget_limit(budget, side_bound_ns(&pair->baseline, 0));
    return within ? STANDING_WITHIN : STANDING_UNDECIDED;
}

/* The median over repeats, and the greatest. */
static void read_side(const struct side *side, enum measure_id id, int64_t *median, int64_t *greatest)
{
    struct metric metric = metric_of_measure(id);
    struct sample sample = sample_of(&(struct row_set){side->runs, side->run_count}, &metric);
    bool fits = sample.count && sample.repeats[sample.count - 1] <= (double)(INT64_MAX / 2);
    *median = fits ? (int64_t)sample.value : UNKNOWN;
    *greatest = fits ? (int64_t)sample.repeats[sample.count - 1] : UNKNOWN;
    sample_free(&sample);
}

/*
 * Times vary, and a median is there to pass over that. But a run that moves twice what any run of the
 * baseline did is no repeat of them, whatever its name says.
 */
static bool median_hides_a_run(const struct gate_line *line)
{
    return line->standing == STANDING_WITHIN && !gate_line_is_timed(line) &&
           MEASURES[line->number].unit != IN_NS && line->greatest[1] / 2 >= max64(line->greatest[0], 1) &&
           line->greatest[1] > budget_limit(&line->budget, line->greatest[0]);
}

static struct gate_line judge(const struct comparison *pair, size_t number, const struct budget *budget)
{
    struct gate_line line = {number,  *budget,          UNKNOWN,           UNKNOWN,
                             UNKNOWN, STANDING_MISSING, {UNKNOWN, UNKNOWN}};
    if (!gate_line_is_timed(&line)) {
        read_side(&pair->baseline, number, &line.baseline, &line.greatest[0]);
        read_side(&pair->candidate, number, &line.candidate, &line.greatest[1]);
    } else if (pair->basis) {
        line.baseline = pair->baseline.time.total;
        line.candidate = pair->candidate.time.total;
    }
    bool is_class = number < MEASURE_COUNT && MEASURES[number].source == FROM_TRAFFIC;
    line.limit = budget_limit(budget, is_class && !classes_mean_the_same(pair) ? UNKNOWN : line.baseline);
    if (gate_line_is_timed(&line) && pair->basis == BASIS_SUMMARY)
        line.standing = standing_of_estimates(pair, budget);
    else if (known(line.limit) && known(line.candidate))
        line.standing = line.candidate > line.limit ? STANDING_OVER : STANDING_WITHIN;
    else if (budget->if_recorded && !known(line.baseline))
        line.standing = STANDING_LAPSED;
    if (median_hides_a_run(&line))
        line.standing = STANDING_UNDECIDED;
    return line;
}

struct gate gate_apply(const struct comparison *pair, const struct budgets *budgets)
{
    struct gate gate = {.pair = pair,
                        .without_kernels = find_silent(pair, lacks_kernels),
                        .without_unified_memory = find_silent(pair, lacks_unified_memory),
                        .unlike_windows =
                            !windows_alike(&pair->baseline.run->window, &pair->candidate.run->window)};
    bool doubted = gate.without_kernels || gate.without_unified_memory || gate.unlike_windows;
    for (size_t i = 0; i < pair->warning_count; i++)
        doubted |= gate_heeds(&pair->warnings[i]);
    read_side(&pair->baseline, MEASURE_OUTSIDE_BYTES, &gate.outside_bytes[0], &(int64_t){0});
    read_side(&pair->candidate, MEASURE_OUTSIDE_BYTES, &gate.outside_bytes[1], &(int64_t){0});
    for (size_t number = 0; number < BUDGET_COUNT; number++) {
        if (budgets->items[number].kind == BUDGET_OFF)
            continue;
        struct gate_line *line = &gate.lines[gate.line_count++];
        *line = judge(pair, number, &budgets->items[number]);
        gate.standings[line->standing]++;
    }
    gate.ungated_slowdown =
        !budgets->items[BUDGET_SLOWDOWN].kind && !budgets->items[MEASURE_ACTIVE_NS].kind && !doubted &&
        !gate.standings[STANDING_OVER] && comparison_direction(pair) > 0 && pair->slowdown > NOTABLE_SLOWDOWN;
    if (!doubted && gate.standings[STANDING_OVER])
        gate.verdict = GATE_REGRESSION;
    else if (doubted || !gate.standings[STANDING_WITHIN] ||
             gate.standings[STANDING_WITHIN] + gate.standings[STANDING_LAPSED] < gate.line_count)
        gate.verdict = GATE_INCONCLUSIVE;
    for (int topic = 0; topic < CHANGE_TOPIC_COUNT; topic++)
        gate.changes[topic] = changes_find(pair, topic);
    return gate;
}

void gate_free(struct gate *gate)
{
    for (int topic = 0; topic < CHANGE_TOPIC_COUNT; topic++)
        changes_free(&gate->changes[topic]);
}

struct check check_study(const struct study *study, const struct budgets *budgets)
{
    struct check check = {study, memory_zeroed(study->pair_count + 1, sizeof *check.gates), study->pair_count,
                          GATE_PASS, study->unpaired_count || run_table_failure_count(study->table)};
    check.verdict = check.has_leftovers ? GATE_INCONCLUSIVE : GATE_PASS;
    for (size_t i = 0; i < check.count; i++) {
        check.gates[i] = gate_apply(&study->pairs[i], budgets);
        check.verdict = check.gates[i].verdict > check.verdict ? check.gates[i].verdict : check.verdict;
    }
    return check;
}

void check_free(struct check *check)
{
    for (size_t i = 0; i < check->count; i++)
        gate_free(&check->gates[i]);
    free(check->gates);
}
