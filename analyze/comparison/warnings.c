#include "analyze/comparison/warnings.h"

#include "analyze/bandwidth.h"
#include "analyze/comparison/kernels.h"
#include "analyze/comparison/side.h"
#include "trace/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_NAME = 60,
    ENOUGH_REPEATS = 5
};

struct warning_type {
    const char *id;
    const char *remark;
    bool unlike_work;
    /* One of these; each returns the message, or NULL if there is nothing to warn about. */
    char *(*of_pair)(const struct comparison *pair);
    char *(*of_side)(const struct comparison *pair, const struct side *side);
};

const char *run_arguments(const struct run *run)
{
    if (!run->command)
        return NULL;
    const char *end = run->command + strcspn(run->command, " ");
    return end + strspn(end, " ");
}

static const struct side *other_side(const struct comparison *pair, const struct side *side)
{
    return side == &pair->baseline ? &pair->candidate : &pair->baseline;
}

static bool was_traced(const struct run *run)
{
    return run->saved || run_has(run, DETAIL_TIMELINE);
}

static int64_t launches(const struct run *run)
{
    return run_tally(run, KIND(EVENT_KERNEL)).count;
}

static char *same_file(const struct comparison *pair)
{
    const struct run *a = pair->baseline.run;
    const struct run *b = pair->candidate.run;
    bool same_source = a == b || (a->source && b->source && strcmp(a->source, b->source) == 0);
    bool same_content = a->totals.magnitude == b->totals.magnitude && a->pid == b->pid &&
                        a->extent.start == b->extent.start && a->extent.end == b->extent.end &&
                        pair->baseline.kernel_ns == pair->candidate.kernel_ns && a->totals.magnitude;
    if (!same_source && !same_content)
        return NULL;
    return string_copy(same_source ? "Both sides are the same file."
                                   : "Both sides are copies of the same run.");
}

static char *different_gpus(const struct comparison *pair)
{
    if (!gpus_differ(pair->baseline.run, pair->candidate.run))
        return NULL;
    return string_format("The sides ran on different GPUs, %s and %s, so the ratio compares machines too.",
                         gpu_of_run(pair->baseline.run).name, gpu_of_run(pair->candidate.run).name);
}

/* 0 if the kernels' rows name none. */
static size_t gpus_with_kernels(const struct run *run)
{
    bool seen[DEVICE_CPU + 1] = {[DEVICE_NONE] = true};
    size_t count = 0;
    for (size_t i = 0; i < run->totals.count; i++) {
        const struct total *row = &run->totals.rows[i];
        if (row->kind == EVENT_KERNEL && !seen[row->device]) {
            seen[row->device] = true;
            count++;
        }
    }
    return count;
}

static char *different_gpu_counts(const struct comparison *pair)
{
    size_t a = gpus_with_kernels(pair->baseline.run);
    size_t b = gpus_with_kernels(pair->candidate.run);
    if (!a || !b || a == b || !was_traced(pair->baseline.run) || !was_traced(pair->candidate.run))
        return NULL;
    return string_format("The sides ran kernels on different numbers of GPUs: %zu and %zu.", a, b);
}

static char *different_rank_counts(const struct comparison *pair)
{
    if (pair->baseline.rank_count == pair->candidate.rank_count)
        return NULL;
    return string_format("The sides have different numbers of ranks: %zu and %zu.", pair->baseline.rank_count,
                         pair->candidate.rank_count);
}

static char *kernel_for_sentence(const char *name)
{
    char *bare = kernel_bare_name(name);
    char *clean = text_clean(bare, LONGEST_NAME);
    free(bare);
    return clean;
}

static char *different_kernels(const struct comparison *pair, const struct side *side)
{
    const struct kernel_change *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < pair->kernel_count; i++) {
        const struct kernel_change *kernel = &pair->kernels[i];
        if ((side == &pair->baseline ? kernel->candidate_launches : kernel->baseline_launches) == 0 &&
            !count++)
            first = kernel;
    }
    if (!first)
        return NULL;
    char *name = kernel_for_sentence(first->name);
    char *message =
        count == 1 ? string_format("Only %s ran the kernel %s.", side->variant, name)
                   : string_format("Only %s ran the kernel %s and %zu more.", side->variant, name, count - 1);
    free(name);
    return message;
}

static char *different_launch_counts(const struct comparison *pair)
{
    for (size_t i = 0; i < pair->kernel_count; i++) {
        const struct kernel_change *kernel = &pair->kernels[i];
        if (kernel->baseline_launches <= 0 || kernel->candidate_launches <= 0 ||
            kernel->baseline_launches == kernel->candidate_launches)
            continue;
        char *name = kernel_for_sentence(kernel->name);
        char *message = string_format("The launch counts differ: %s has %s in %s and %s in %s.", name,
                                      format_count(kernel->baseline_launches).text, pair->baseline.variant,
                                      format_count(kernel->candidate_launches).text, pair->candidate.variant);
        free(name);
        return message;
    }
    return NULL;
}

/* Sizes and iteration counts. Words and paths are how a program is told which variant to be. */
static char *numbers_among_arguments(const struct run *run)
{
    struct text numbers = {0};
    for (const char *word = run_arguments(run); word && *word; word += strspn(word, " =")) {
        size_t length = strcspn(word, " =");
        if (length && strspn(word, "0123456789.x") >= length && *word >= '0' && *word <= '9')
            text_addf(&numbers, "%s%.*s", numbers.length ? " " : "", (int)length, word);
        word += length;
    }
    char *clean = text_clean(numbers.length ? numbers.data : "", 0);
    text_free(&numbers);
    return clean;
}

static bool numbers_differ(const struct run *a, const struct run *b)
{
    char *left = numbers_among_arguments(a);
    char *right = numbers_among_arguments(b);
    bool differ = *left && *right && strcmp(left, right) != 0;
    free(left);
    free(right);
    return differ;
}

static char *different_arguments(const struct comparison *pair)
{
    if (!numbers_differ(pair->baseline.run, pair->candidate.run))
        return NULL;
    char *left = text_clean(run_arguments(pair->baseline.run), LONGEST_NAME);
    char *right = text_clean(run_arguments(pair->candidate.run), LONGEST_NAME);
    char *message = string_format("The programs were given different numbers: '%s' and '%s'.", left, right);
    free(left);
    free(right);
    return message;
}

static char *reads_back_less(const struct comparison *pair, const struct side *side)
{
    const struct side *other = other_side(pair, side);
    int64_t own = side->bytes[ROUTE_TO_CPU];
    int64_t others = other->bytes[ROUTE_TO_CPU];
    /* Against migrations, moving less is a saving; only a copy shows that the program wanted the data. */
    int64_t copied = run_tally(other->run, KIND(EVENT_COPY_DTOH)).bytes;
    if (!run_uses_managed_memory(side->run) || !known(own) || copied < 64 * KIB || own >= others / 2 ||
        own / (int64_t)side->rank_count >= copied / 2)
        return NULL;
    return string_format(
        "%s reads back %s against %s in %s, so this may not be the same work: managed results "
        "that the CPU never touches are never moved.",
        side->variant, format_bytes(own).text, format_bytes(others).text, other->variant);
}

static char *unlike_repeats(__attribute__((unused)) const struct comparison *pair, const struct side *side)
{
    for (size_t i = 0; i < side->run_count; i++) {
        const struct run *run = side->runs[i]->run;
        if (run->label.rank == side->run->label.rank &&
            (launches(run) != launches(side->run) || numbers_differ(run, side->run) ||
             gpus_differ(run, side->run)))
            return string_format(
                "%s and %s are taken as repeats, but differ in launch count, arguments or GPU.",
                run_title(side->run), run_title(run));
    }
    if (side->run_count != side->repeat_count * side->rank_count)
        return string_format("The repeats of %s have different numbers of ranks.", side->variant);
    return NULL;
}

static char *incomplete(__attribute__((unused)) const struct comparison *pair, const struct side *side)
{
    for (size_t i = 0; i < side->run_count; i++) {
        const struct note *loss = notes_loss(&side->runs[i]->run->notes);
        if (loss)
            return string_format("%s is incomplete (note %s), so its figures may be too low.",
                                 run_title(side->runs[i]->run), loss->id);
    }
    return NULL;
}

static char *coarse_starts(const struct comparison *pair, const struct side *side)
{
    if (pair->basis == BASIS_SUMMARY || !notes_find(&side->run->notes, NOTE_ID_COARSE_STARTS))
        return NULL;
    return string_format("The start times of %s are rounded to 1 ms or more, so its gaps and overlaps, and "
                         "with them its time, are inexact. nvprof's `--csv -u ns` keeps them.",
                         side->variant);
}

static char *synthetic(const struct comparison *pair)
{
    if (!pair->synthetic)
        return NULL;
    const char *said =
        pair->candidate.run->synthetic ? pair->candidate.run->synthetic : pair->baseline.run->synthetic;
    char *text = text_clean(said ? said : "", 300);
    char *message = string_format("This data is synthetic, not measured%s%s.", *text ? ": " : "", text);
    free(text);
    return message;
}

static char *exceeds_link(__attribute__((unused)) const struct comparison *pair, const struct side *side)
{
    static const enum event_kind KINDS[] = {EVENT_COPY_HTOD, EVENT_UM_HTOD, EVENT_COPY_DTOH, EVENT_UM_DTOH};
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        struct bandwidth bandwidth = bandwidth_of(side->run, KINDS[i]);
        if (bandwidth.hint != BANDWIDTH_EXCEEDS_LINK)
            continue;
        char *sentence = bandwidth_sentence(&bandwidth);
        char *message = string_format("In %s: %s", side->variant, sentence);
        free(sentence);
        return message;
    }
    return NULL;
}

static char *migrations_not_recorded(const struct comparison *pair, const struct side *side)
{
    if (!pair->basis || side->part_recorded[PART_MIGRATION])
        return NULL;
    return string_format(
        "Migration times are not recorded for %s. Any that a kernel waited for lie in its kernel "
        "time; the rest are %s.",
        side->variant, pair->basis == BASIS_RANGE ? "among the gaps" : "missing from its total");
}

static char *copies_not_recorded(const struct comparison *pair, const struct side *side)
{
    if (!pair->basis || side->part_recorded[PART_COPY])
        return NULL;
    return string_format("Copy times are not recorded for %s, so any copies are missing from its parts.",
                         side->variant);
}

static char *faults_not_recorded(const struct comparison *pair, const struct side *side)
{
    if (!pair->basis || side->part_recorded[PART_GPU_FAULT] || !side->part_recorded[PART_MIGRATION])
        return NULL;
    if (pair->basis == BASIS_SUMMARY && side->time.migration[ROUTE_TO_GPU])
        return string_format(
            "GPU faults are not recorded for %s, so their time lies in its kernel time, and up to "
            "%s of migration may be counted twice.",
            side->variant, format_time(side->time.migration[ROUTE_TO_GPU]).text);
    return string_format("GPU faults are not recorded for %s, so their time lies in its kernel time.",
                         side->variant);
}

static char *warm_up(const struct comparison *pair)
{
    int64_t difference = pair->candidate.time.total - pair->baseline.time.total;
    int64_t first = known_difference(pair->candidate.warm_up_ns, pair->baseline.warm_up_ns);
    bool iterates = launches(pair->candidate.run) >= 2 * (int64_t)pair->kernel_count;
    if (pair->reading != READING_SLOWER || !iterates || first < difference / 2 + 1)
        return NULL;
    return string_format(
        "Warm-up: the first launch and any memset before it take %s longer, against a difference "
        "of %s in all. A longer run would probably show a smaller slowdown.",
        format_time(first).text, format_time(difference).text);
}

static char *depends_on_gaps(const struct comparison *pair)
{
    if (pair->spread != SPREAD_BOOTSTRAP || pair->reading != READING_UNCLEAR || !(pair->cap_low < 1) ||
        !(pair->cap_high > 1))
        return NULL;
    return string_format(
        "The direction depends on how idle time is counted: gap caps from 0 to 1 ms give %s to %s.",
        format_ratio(pair->cap_low).text, format_ratio(pair->cap_high).text);
}

static char *few_repeats(const struct comparison *pair)
{
    if (pair->spread != SPREAD_BOOTSTRAP ||
        (pair->baseline.repeat_count >= ENOUGH_REPEATS && pair->candidate.repeat_count >= ENOUGH_REPEATS))
        return NULL;
    return string_format("An interval from %zu and %zu repeats is too narrow; collect at least %d of each.",
                         pair->baseline.repeat_count, pair->candidate.repeat_count, ENOUGH_REPEATS);
}

static char *kernels_replayed(const struct comparison *pair, const struct side *side)
{
    if (!pair->basis || !side->run->counters.count)
        return NULL;
    return string_format("%s was profiled with hardware counters, which serialise and replay kernels, so its "
                         "times are not those of a normal run.",
                         side->variant);
}

static char *estimate(const struct comparison *pair)
{
    if (pair->basis != BASIS_SUMMARY)
        return NULL;
    return string_format(
        "This is an estimate from totals: it misses the time of CPU faults and cannot see overlap%s. "
        "Traces of both runs would measure it.",
        pair->baseline.part_recorded[PART_GAP] ? "" : ", and without API times it counts no gaps");
}

static char *trace_reduced(const struct comparison *pair, const struct side *side)
{
    if (pair->basis != BASIS_SUMMARY || !was_traced(side->run))
        return NULL;
    return string_format("The trace of %s was reduced to totals, so that both sides are timed alike.",
                         side->variant);
}

static char *copy_sizes_not_recorded(__attribute__((unused)) const struct comparison *pair,
                                     const struct side *side)
{
    unsigned kinds = KIND(EVENT_COPY_HTOD) | KIND(EVENT_COPY_DTOH);
    if (!run_shows(side->run, kinds) || known(run_tally(side->run, kinds).bytes))
        return NULL;
    return string_format("Explicit copy sizes are not recorded for %s, so bytes cannot be set against bytes.",
                         side->variant);
}

/* Gravest first. */
static const struct warning_type TYPES[] = {
    {"same_file", "same file", true, same_file, NULL},
    {"different_gpus", "different GPUs", true, different_gpus, NULL},
    {"different_gpu_counts", "GPU counts differ", true, different_gpu_counts, NULL},
    {"different_rank_counts", "rank counts differ", true, different_rank_counts, NULL},
    {"different_kernels", "different kernels", true, NULL, different_kernels},
    {"different_launch_counts", "launch counts differ", true, different_launch_counts, NULL},
    {"different_arguments", "arguments differ", true, different_arguments, NULL},
    {"reads_back_less", "reads back less", true, NULL, reads_back_less},
    {"unlike_repeats", "repeats differ", true, NULL, unlike_repeats},
    {"incomplete", "incomplete", false, NULL, incomplete},
    {"synthetic", NULL, false, synthetic, NULL},
    {"exceeds_link", "impossible bandwidth", false, NULL, exceeds_link},
    {"migrations_not_recorded", "migrations not recorded", false, NULL, migrations_not_recorded},
    {"copies_not_recorded", "copies not recorded", false, NULL, copies_not_recorded},
    {"coarse_starts", "rounded times", false, NULL, coarse_starts},
    {"kernels_replayed", "kernels replayed", false, NULL, kernels_replayed},
    {"warm_up", "mostly warm-up", false, warm_up, NULL},
    {"depends_on_gaps", NULL, false, depends_on_gaps, NULL},
    {"few_repeats", "few repeats", false, few_repeats, NULL},
    {"faults_not_recorded", NULL, false, NULL, faults_not_recorded},
    {"estimate", NULL, false, estimate, NULL},
    {"trace_reduced", NULL, false, NULL, trace_reduced},
    {"copy_sizes_not_recorded", NULL, false, NULL, copy_sizes_not_recorded},
};

static void add(struct comparison *pair, const struct warning_type *type, char *message)
{
    if (message)
        pair->warnings[pair->warning_count++] =
            (struct warning){type->id, message, string_copy(type->remark), type->unlike_work};
}

void warnings_find(struct comparison *comparison)
{
    comparison->warnings = memory_zeroed(2 * COUNT_OF(TYPES), sizeof *comparison->warnings);
    for (const struct warning_type *type = TYPES; type < TYPES + COUNT_OF(TYPES); type++) {
        if (type->of_pair) {
            add(comparison, type, type->of_pair(comparison));
            continue;
        }
        add(comparison, type, type->of_side(comparison, &comparison->baseline));
        add(comparison, type, type->of_side(comparison, &comparison->candidate));
    }
}
