#include "report/comparison.h"
#include "report/gate.h"

#include <stdlib.h>
#include <string.h>

static void add(struct worded_doubts *doubts, const char *id, char *message)
{
    doubts->items[doubts->count].id = id;
    doubts->items[doubts->count++].message = message;
}

static char *unlike_windows(const struct comparison *pair)
{
    char *baseline = identity_window_options(&pair->baseline.run->window);
    char *candidate = identity_window_options(&pair->candidate.run->window);
    char *message = string_format("The two are not limited to the same range: the baseline has %s, and the "
                                  "candidate %s. A saved baseline keeps the options that it was saved with; "
                                  "give the same ones here.",
                                  baseline, candidate);
    free(baseline);
    free(candidate);
    return message;
}

static void add_distrust(struct worded_doubts *doubts, const struct gate *gate)
{
    const struct comparison *pair = gate->pair;
    for (size_t i = 0; i < pair->warning_count; i++)
        if (gate_heeds(&pair->warnings[i]))
            add(doubts, warning_id(pair->warnings[i].kind), warning_message(pair, &pair->warnings[i]));
    if (gate->without_kernels)
        add(doubts, "no_kernels",
            string_format("%s shows no kernel, though the baseline does: the program may have stopped early.",
                          run_title(gate->without_kernels)));
    if (gate->without_unified_memory)
        add(doubts, "um_not_traced",
            string_format("%s has no Unified Memory record at all, though it seems to use managed memory: "
                          "that was probably not traced.",
                          run_title(gate->without_unified_memory)));
    if (gate->unlike_windows)
        add(doubts, "different_windows", unlike_windows(pair));
}

static const char *how_to_record(const struct run *run, const struct measure *measure)
{
    if (measure->source == FROM_TRAFFIC)
        return "Traffic classes need a trace with addresses, and evictions one with causes: an nvprof "
               "database, an nsys export or a recording";
    if (measure->source == FROM_WINDOW)
        return "Save the baseline again from a trace that gives sizes";
    if (measure->source == FROM_TIMING || !(measure->kinds & KINDS_UM))
        return "Give a GPU trace rather than a summary";
    if (run->profiler == PROFILER_NSYS)
        return "Profile with --cuda-um-cpu-page-faults=true --cuda-um-gpu-page-faults=true and give the "
               "report or its SQLite export";
    return "Profile with Unified Memory tracing on";
}

/* Where a line's measure is unknown, and what to do; both NULL if it is missing for another reason. */
struct absence {
    const char *where, *remedy;
};

static struct absence absence_of(const struct comparison *pair, const struct gate_line *line)
{
    if (line->standing != STANDING_MISSING || gate_line_is_timed(line) ||
        (known(line->baseline) && known(line->candidate)))
        return (struct absence){0};
    if (known(line->candidate))
        return (struct absence){"the baseline", how_to_record(pair->baseline.run, &MEASURES[line->number])};
    return (struct absence){known(line->limit) ? "the candidate" : "either side",
                            how_to_record(pair->candidate.run, &MEASURES[line->number])};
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
    if (gate_line_is_timed(line)) {
        char *obstacle = comparison_obstacle(gate->pair);
        char *message = string_format("There is no %s: %s", budget_key(line->number), obstacle);
        free(obstacle);
        return message;
    }
    return string_format("Only one side records causes, so %s means different things in the two.",
                         budget_key(line->number));
}

static char *why_undecided(const struct comparison *pair)
{
    return string_format("Totals put the baseline between %s and %s, and the candidate between %s and %s, "
                         "which may be on either side of the budget. Gate kernel_ns, or give traces.",
                         format_time(side_bound_ns(&pair->baseline, 0)).text,
                         format_time(side_bound_ns(&pair->baseline, 1)).text,
                         format_time(side_bound_ns(&pair->candidate, 0)).text,
                         format_time(side_bound_ns(&pair->candidate, 1)).text);
}

static char *why_repeats_disagree(const struct gate_line *line)
{
    return string_format(
        "The median of %s is within budget, but one run has %s, and none of the baseline over %s. If the "
        "files are sizes or ranks and not repeats, say so with --pattern.",
        budget_key(line->number), measure_format(line->number, line->greatest[1]).text,
        measure_format(line->number, line->greatest[0]).text);
}

struct worded_doubts doubts_word(const struct gate *gate)
{
    struct worded_doubts doubts = {0};
    add_distrust(&doubts, gate);
    bool told[BUDGET_COUNT] = {false};
    for (size_t i = 0; i < gate->line_count; i++)
        if (gate->lines[i].standing == STANDING_MISSING && !told[i])
            add(&doubts, "not_recorded", why_missing(gate, i, told));
    bool said[2] = {false};
    for (const struct gate_line *line = gate->lines; line < gate->lines + gate->line_count; line++) {
        bool timed = gate_line_is_timed(line);
        if (line->standing != STANDING_UNDECIDED || said[timed])
            continue;
        said[timed] = true;
        add(&doubts, timed ? "estimate_undecided" : "repeats_disagree",
            timed ? why_undecided(gate->pair) : why_repeats_disagree(line));
    }
    if (gate->standings[STANDING_LAPSED] == gate->line_count)
        add(&doubts, "nothing_gated", string_copy("No budget applies to what these profiles record."));
    return doubts;
}

void doubts_free(struct worded_doubts *doubts)
{
    for (size_t i = 0; i < doubts->count; i++)
        free(doubts->items[i].message);
}
