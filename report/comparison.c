#include "report/comparison/parts.h"
#include "report/counters.h"
#include "report/platform.h"

#include <math.h>
#include <stdlib.h>

static const char *what_else_lies_in(enum part part, const struct side *side)
{
    if (part == PART_KERNEL && !side->part_recorded[PART_GPU_FAULT])
        return ", which includes any GPU faults";
    if (part == PART_GAP && known(side->time.clipped) && run_shows(side->run, KIND(EVENT_CPU_FAULT)))
        return ", which is where the time of CPU faults falls";
    return "";
}

static void add_largest_change(struct text *text, const struct comparison *pair)
{
    static const char *const PLACES[PART_COUNT] = {"migration", "GPU faults", "kernel time",
                                                   "explicit copies", "idle gaps"};
    int64_t sign = pair->reading == READING_SLOWER ? 1 : -1;
    int largest = 0;
    for (int part = 1; part < PART_COUNT; part++)
        if (sign * pair->delta[part] > sign * pair->delta[largest])
            largest = part;
    const struct side *lesser = sign > 0 ? &pair->baseline : &pair->candidate;
    if (!lesser->part_recorded[largest]) {
        text_addf(text, " The largest %s may be in %s (up to %s), but that part is not recorded for %s.",
                  sign > 0 ? "rise" : "saving", PLACES[largest],
                  format_time(sign * pair->delta[largest]).text, lesser->variant);
        return;
    }
    text_addf(text, " The largest %s is in %s (%s)%s.", sign > 0 ? "rise" : "saving", PLACES[largest],
              format_time_change(pair->delta[largest]).text,
              what_else_lies_in(largest, sign > 0 ? &pair->candidate : &pair->baseline));
}

static bool has_grave_warning(const struct comparison *pair)
{
    for (size_t i = 0; i < pair->warning_count; i++)
        if (warning_remark(&pair->warnings[i]))
            return true;
    return false;
}

/* "did my prefetch help?", from two pasted memory tables. */
static char *conclude_from_transfers(const struct comparison *pair)
{
    bool copies = known(side_tally(&pair->baseline, KINDS_COPY).count) &&
                  known(side_tally(&pair->candidate, KINDS_COPY).count);
    struct tally before = side_tally(&pair->baseline, KINDS_MIGRATION | (copies ? KINDS_COPY : 0));
    struct tally after = side_tally(&pair->candidate, KINDS_MIGRATION | (copies ? KINDS_COPY : 0));
    struct text text = {0};
    text_addf(&text, "Only %s can be compared", copies ? "transfers" : "migrations");
    if (known(before.count) && known(after.count))
        text_addf(&text, ": %s made %s against %s in %s", shorten(pair->candidate.variant).text,
                  format_count(after.count).text, format_count(before.count).text,
                  shorten(pair->baseline.variant).text);
    if (known(before.bytes) && known(after.bytes))
        text_addf(&text, ", moving %s against %s", format_bytes(after.bytes).text,
                  format_bytes(before.bytes).text);
    if (known(before.ns) && known(after.ns))
        text_addf(&text, ", in %s against %s", format_time(after.ns).text, format_time(before.ns).text);
    text_add(&text, ". Most of what paging costs lies in kernel times, which are not here.");
    return text_take(&text);
}

static void add_result(struct text *text, const struct comparison *pair)
{
    struct formatted baseline = metric_format(&pair->metric, pair->baseline.sample.value);
    struct formatted candidate = metric_format(&pair->metric, pair->candidate.sample.value);
    const char *what = pair->by_metric ? pair->metric.key : "time";
    text_addf(text, "%s %s ", shorten(pair->candidate.variant).text, pair->metric.is_time ? "took" : "has");
    if (isnan(pair->slowdown)) {
        text_addf(text, "%s of %s, and %s %s (no ratio", candidate.text, what,
                  shorten(pair->baseline.variant).text, baseline.text);
        return;
    }
    text_addf(text, "%s%s the %s of %s (%s against %s",
              pair->spread == SPREAD_ESTIMATE ? "an estimated " : "", format_ratio(pair->slowdown).text, what,
              shorten(pair->baseline.variant).text, candidate.text, baseline.text);
    if (pair->spread)
        text_addf(text, "; %s %s to %s", pair->spread == SPREAD_BOOTSTRAP ? "95% interval" : "range",
                  format_ratio(pair->low).text, format_ratio(pair->high).text);
    else
        text_add(text, "; one run each");
}

/* The one sentence that answers the question, or says why it cannot be answered. */
static char *comparison_conclusion(const struct comparison *pair)
{
    if (pair->obstacle && pair->counter_count)
        return counter_changes_conclusion(pair);
    if (comparison_has_only_transfers(pair))
        return conclude_from_transfers(pair);
    struct text text = {0};
    if (pair->obstacle) {
        char *obstacle = comparison_obstacle(pair);
        text_addf(&text, "These runs cannot be compared: %s", obstacle);
        free(obstacle);
        return text_take(&text);
    }
    if (pair->reading == READING_NO_DIFFERENCE)
        text_add(&text, "No difference: ");
    if (pair->reading == READING_UNCLEAR)
        text_add(&text, "Direction unclear: ");
    add_result(&text, pair);
    text_add(&text, has_grave_warning(pair) ? "), but see the warnings before you quote it." : ").");
    if (pair->within_noise)
        text_add(&text, " Runs this long often differ by as much, so it may be noise.");
    if (pair->reading == READING_UNCLEAR && pair->spread == SPREAD_ESTIMATE &&
        (pair->low >= 1 || pair->high <= 1))
        text_add(&text, " Noise between runs could carry the near end of that range past 1.");
    if (pair->mechanism == MECHANISM_FEWER_GPUS || pair->mechanism == MECHANISM_EVICTION ||
        pair->mechanism == MECHANISM_THRASHING || pair->mechanism == MECHANISM_REMOTE_ACCESS)
        text_addf(&text, " The change is mainly %s.", mechanism_remark(pair));
    else if (!pair->by_metric && (pair->reading == READING_SLOWER || pair->reading == READING_FASTER))
        add_largest_change(&text, pair);
    return text_take(&text);
}

static void describe_side(struct document *document, const char *role, const struct side *side)
{
    struct text text = {0};
    text_add(&text, side->run->source ? side->run->source : run_title(side->run));
    struct gpu gpu = gpu_of_run(side->run);
    if (*gpu.name)
        text_addf(&text, " on %s", gpu.name);
    if (side->rank_count > 1 && side->times.count)
        text_addf(&text, ", the slowest of %zu ranks", side->rank_count);
    if (side->repeat_count > 1 && side->times.count)
        text_addf(&text, ", %s of %zu repeats (%s to %s)",
                  side->repeat_count % 2 ? "the median" : "just below the median", side->repeat_count,
                  format_time((int64_t)side->times.repeats[0]).text,
                  format_time((int64_t)side->times.repeats[side->repeat_count - 1]).text);
    document_fact(document, role, "%s", text.data);
    text_free(&text);
}

static void describe_basis(struct document *document, const struct comparison *pair)
{
    const struct window *window = &pair->candidate.run->window;
    if (pair->basis == BASIS_RANGE)
        document_fact(document, "Basis", "wall time of the range '%s', nothing clipped",
                      shorten(window->range).text);
    else if (pair->basis == BASIS_SUMMARY)
        document_fact(document, "Basis", "active time, estimated from totals: %s to %s, and %s to %s",
                      format_time(side_bound_ns(&pair->baseline, 0)).text,
                      format_time(side_bound_ns(&pair->baseline, 1)).text,
                      format_time(side_bound_ns(&pair->candidate, 0)).text,
                      format_time(side_bound_ns(&pair->candidate, 1)).text);
    else
        document_fact(
            document, "Basis",
            "active time%s, counting idle gaps up to %s each; caps of 0, 100 µs and 1 ms give %s to %s",
            window->limited ? " between --from and --to" : "", format_time(pair->gap_cap).text,
            format_ratio(pair->cap_low).text, format_ratio(pair->cap_high).text);
    if (pair->spread == SPREAD_BOOTSTRAP)
        document_fact(document, "Repeats", "the ratio of the medians, with a 95%% bootstrap interval");
    else if (pair->basis != BASIS_SUMMARY)
        document_fact(document, "Repeats", "one run a side, so noise is not measured");
    if (pair->baseline.rank_count > 1 || pair->candidate.rank_count > 1)
        document_fact(
            document, "Ranks",
            "a job takes as long as its slowest rank; bytes, faults and kernels are summed over ranks");
    if (!isnan(pair->rank_ratios[0]))
        document_fact(document, "Rank by rank", "from %s to %s, median %s",
                      format_ratio(pair->rank_ratios[0]).text, format_ratio(pair->rank_ratios[2]).text,
                      format_ratio(pair->rank_ratios[1]).text);
}

static void add_both(struct document *document, const struct comparison *pair, const char *label,
                     struct formatted baseline, struct formatted candidate)
{
    document_fact(document, label, "%s in %s, %s in %s", baseline.text, shorten(pair->baseline.variant).text,
                  candidate.text, shorten(pair->candidate.variant).text);
}

static void describe_time(struct document *document, const struct comparison *pair)
{
    document_add(document, BLOCK_SUBHEADING, "Where the time went");
    document_table(document, comparison_parts_table(pair));
    add_both(document, pair, "Kernel time, summed", format_time(pair->baseline.kernel_ns),
             format_time(pair->candidate.kernel_ns));
    if (pair->basis == BASIS_TRACE)
        add_both(document, pair, "Idle time clipped", format_time(pair->baseline.time.clipped),
                 format_time(pair->candidate.time.clipped));
    if (pair->gpu_count) {
        document_add(document, BLOCK_SUBHEADING, "%s time per GPU",
                     pair->basis == BASIS_RANGE ? "Busy" : "Active");
        document_table(document, comparison_gpu_table(pair));
    }
}

static void describe_copies(struct document *document, const struct side *side)
{
    for (enum event_kind kind = EVENT_COPY_HTOD; kind <= EVENT_COPY_DTOH; kind++) {
        struct bandwidth bandwidth = bandwidth_of(side->run, kind);
        char *sentence = bandwidth.hint == BANDWIDTH_EXCEEDS_LINK ? NULL : bandwidth_sentence(&bandwidth);
        if (!sentence && bandwidth.host_memory && bandwidth.bytes >= MIB && !isnan(bandwidth.rate))
            sentence = string_format("Copies to the %s used %s memory, at %s.",
                                     kind == EVENT_COPY_HTOD ? "GPU" : "CPU",
                                     memory_kind_id(bandwidth.host_memory), format_rate(bandwidth.rate).text);
        if (sentence)
            document_add(document, BLOCK_ITEM, "In %s: %s", shorten(side->variant).text, sentence);
        free(sentence);
    }
}

static void describe_bytes(struct document *document, const struct comparison *pair)
{
    document_add(document, BLOCK_SUBHEADING, "Bytes and faults");
    struct table *table = comparison_bytes_table(pair);
    if (!table_rows(table))
        document_add(document, BLOCK_PARAGRAPH, "Neither side shows the size of any transfer.");
    document_table(document, table);
    for (size_t i = 0; i < MEASURES_IN_TOTALS; i++) {
        int64_t baseline = pair->baseline.measures[i];
        int64_t candidate = pair->candidate.measures[i];
        if ((MEASURES[i].kinds & KINDS_FAULT) && (baseline > 0 || candidate > 0))
            add_both(document, pair, MEASURES[i].title, format_count(baseline), format_count(candidate));
    }
    describe_copies(document, &pair->baseline);
    describe_copies(document, &pair->candidate);
}

void comparison_describe(struct document *document, const struct comparison *pair, size_t top_kernels)
{
    char *conclusion = comparison_conclusion(pair);
    document_add(document, BLOCK_CONCLUSION, "%s", conclusion);
    free(conclusion);
    for (size_t i = 0; i < pair->warning_count; i++) {
        char *message = warning_message(pair, &pair->warnings[i]);
        document_add(document, BLOCK_WARNING, "%s", message);
        free(message);
    }
    describe_side(document, "Baseline", &pair->baseline);
    describe_side(document, "Candidate", &pair->candidate);
    char *pairing = pairing_message(pair);
    if (pairing)
        document_fact(document, "Pairing", "%s", pairing);
    free(pairing);
    if (pair->obstacle && !comparison_has_only_transfers(pair))
        return;
    if (pair->basis && !pair->by_metric)
        describe_basis(document, pair);
    progress_describe(document, pair);
    if (pair->basis && !pair->by_metric)
        describe_time(document, pair);
    describe_bytes(document, pair);
    if (!pair->basis)
        document_table(document, comparison_transfers_table(pair));
    if (!pair->kernel_count || !top_kernels)
        return;
    if (pair->kernel_count > top_kernels)
        document_add(document, BLOCK_SUBHEADING, "The %zu of %s kernels that changed most", top_kernels,
                     format_count((int64_t)pair->kernel_count).text);
    else
        document_add(document, BLOCK_SUBHEADING, "Kernels");
    document_table(document, comparison_kernel_table(pair, top_kernels));
}
