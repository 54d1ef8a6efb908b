/* The reasons to doubt a comparison. */
#include "analyze/bandwidth.h"
#include "analyze/comparison/steps.h"
#include "trace/host.h"
#include "trace/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *run_arguments(const struct run *run)
{
    if (!run->command)
        return NULL;
    const char *end = run->command + strcspn(run->command, " ");
    return end + strspn(end, " ");
}

static int64_t launches(const struct run *run)
{
    return run_tally(run, KIND(EVENT_KERNEL)).count;
}

static bool same_file(const struct side *side, const struct side *other)
{
    const struct run *a = side->run;
    const struct run *b = other->run;
    if (a == b || (a->source && b->source && strcmp(a->source, b->source) == 0))
        return true;
    return a->totals.magnitude && a->totals.magnitude == b->totals.magnitude && a->pid == b->pid &&
           a->extent.start == b->extent.start && a->extent.end == b->extent.end &&
           side->kernel_ns == other->kernel_ns;
}

/*
 * An export may hold only a window of its run. Equal options give other times in other runs, so two exports
 * are held to their options, where they say them. A range that is asked for now cuts both alike.
 */
static bool different_parts(const struct side *side, const struct side *other)
{
    const struct notes *own = &side->run->notes;
    const struct notes *others = &other->run->notes;
    const struct note *options[] = {notes_find(own, NOTE_ID_EXPORTED_WITH),
                                    notes_find(others, NOTE_ID_EXPORTED_WITH)};
    if (side->run->window.range)
        return false;
    return !notes_find(own, NOTE_ID_EXPORTED_PART) != !notes_find(others, NOTE_ID_EXPORTED_PART) ||
           (options[0] && options[1] && strcmp(options[0]->message, options[1]->message) != 0);
}

static bool different_kernels(const struct comparison *pair, struct warning *warning)
{
    for (size_t i = 0; i < pair->kernel_count; i++) {
        const struct kernel_change *kernel = &pair->kernels[i];
        int64_t by_other = warning->of_candidate ? kernel->baseline_launches : kernel->candidate_launches;
        if (by_other == 0 && !warning->count++)
            warning->kernel = kernel;
    }
    return warning->count > 0;
}

static bool different_launch_counts(const struct comparison *pair, struct warning *warning)
{
    for (size_t i = 0; i < pair->kernel_count; i++) {
        const struct kernel_change *kernel = warning->kernel = &pair->kernels[i];
        if (kernel->baseline_launches > 0 && kernel->candidate_launches > 0 &&
            kernel->baseline_launches != kernel->candidate_launches)
            return true;
    }
    return false;
}

/* Sizes and iteration counts. Words and paths are how a program is told which variant to be. */
static char *numbers_among_arguments(const struct run *run)
{
    struct text numbers = {0};
    for (const char *word = run_arguments(run); word && *word; word += strspn(word, " =")) {
        size_t length = strcspn(word, " =");
        if (length && strspn(word, "0123456789.x") >= length && *word >= '0' && *word <= '9')
            text_addf(&numbers, "%.*s ", (int)length, word);
        word += length;
    }
    return text_take(&numbers);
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

/* Strong scaling keeps summed kernel time level, and weak scaling multiplies it: this is between the two. */
bool side_work_grows(const struct side *side, const struct side *other, double more_gpus)
{
    return more_gpus > 1 && known_ratio(side->kernel_ns, other->kernel_ns) > pow(more_gpus, 0.75);
}

/* Against migrations, moving less is a saving; only a copy shows that the program wanted the data. */
static bool reads_back_less(const struct side *side, const struct side *other)
{
    int64_t own = side->bytes[ROUTE_TO_CPU];
    int64_t copied = side_tally(other, KIND(EVENT_COPY_DTOH)).bytes;
    return run_uses_managed_memory(side->run) && known(own) &&
           copied / (int64_t)other->rank_count >= 64 * KIB && own < copied / 2;
}

static bool unlike_repeats(const struct side *side, struct warning *warning)
{
    for (size_t i = 0; i < side->run_count; i++) {
        const struct run *run = warning->run = side->runs[i]->run;
        if (run->label.rank == side->run->label.rank &&
            (launches(run) != launches(side->run) || numbers_differ(run, side->run) ||
             gpus_differ(run, side->run)))
            return true;
    }
    warning->run = NULL;
    return side->run_count != side->repeat_count * side->rank_count;
}

static bool incomplete(const struct side *side, struct warning *warning)
{
    for (size_t i = 0; i < side->run_count; i++) {
        warning->run = side->runs[i]->run;
        if (notes_loss(&warning->run->notes))
            return true;
    }
    return false;
}

static bool exceeds_link(const struct side *side, struct warning *warning)
{
    static const enum event_kind TRANSFERS[] = {EVENT_COPY_HTOD, EVENT_UM_HTOD, EVENT_COPY_DTOH,
                                                EVENT_UM_DTOH};
    for (size_t i = 0; i < COUNT_OF(TRANSFERS); i++) {
        warning->transfers = TRANSFERS[i];
        if (bandwidth_of(side->run, TRANSFERS[i]).hint == BANDWIDTH_EXCEEDS_LINK)
            return true;
    }
    return false;
}

static bool warm_up(const struct comparison *pair, const struct side *side, const struct side *other)
{
    int64_t difference = other->time.total - side->time.total;
    int64_t first = known_difference(other->warm_up_ns, side->warm_up_ns);
    bool iterates = launches(other->run) >= 2 * (int64_t)pair->kernel_count;
    return pair->reading == READING_SLOWER && iterates && first > difference / 2;
}

static bool few_repeats(const struct comparison *pair, const struct side *side, const struct side *other)
{
    size_t a = side->repeat_count;
    size_t b = other->repeat_count;
    return pair->reading && (a > 1 || b > 1) && (a < ENOUGH_REPEATS || b < ENOUGH_REPEATS);
}

static int64_t gpus_in_job(const struct side *side)
{
    return (int64_t)(side->gpus * side->rank_count);
}

/* It fills in the warning's details. For one of the pair, `side` is the baseline. */
static bool applies(const struct comparison *pair, struct warning *warning)
{
    const struct side *side = warning->of_candidate ? &pair->candidate : &pair->baseline;
    const struct side *other = warning->of_candidate ? &pair->baseline : &pair->candidate;
    bool estimated = pair->basis == BASIS_SUMMARY;
    switch (warning->kind) {
    case WARNING_SAME_FILE:
        return same_file(side, other);
    case WARNING_DIFFERENT_PARTS:
        return different_parts(side, other);
    case WARNING_DIFFERENT_GPUS:
        return gpus_differ(side->run, other->run);
    case WARNING_DIFFERENT_GPU_COUNTS:
        /* An estimate takes one GPU for granted where nothing shows more. */
        return side->gpus && other->gpus && side->gpus != other->gpus;
    case WARNING_DIFFERENT_RANK_COUNTS:
        return side->rank_count != other->rank_count;
    case WARNING_DIFFERENT_KERNELS:
        return different_kernels(pair, warning);
    case WARNING_DIFFERENT_LAUNCH_COUNTS:
        return different_launch_counts(pair, warning);
    case WARNING_DIFFERENT_ARGUMENTS:
        return numbers_differ(side->run, other->run);
    case WARNING_WORK_GROWS:
        return side_work_grows(side, other, known_ratio(gpus_in_job(side), gpus_in_job(other)));
    case WARNING_READS_BACK_LESS:
        return reads_back_less(side, other);
    case WARNING_UNLIKE_REPEATS:
        return unlike_repeats(side, warning);
    case WARNING_INCOMPLETE:
        return incomplete(side, warning);
    case WARNING_SYNTHETIC:
        return pair->synthetic;
    case WARNING_EXCEEDS_LINK:
        return exceeds_link(side, warning);
    case WARNING_MIGRATIONS_NOT_RECORDED:
        return pair->basis && !known(side_tally(side, KINDS_HOST_MIGRATION).ns) &&
               (side->time.parts[PART_MIGRATION] ? estimated : !side->part_recorded[PART_MIGRATION]);
    case WARNING_MEMSETS_NOT_RECORDED:
        return estimated && !known(side_tally(side, KIND(EVENT_MEMSET)).ns) && run_calls(side->run, "Memset");
    case WARNING_COPIES_NOT_RECORDED:
        return pair->basis && !known(side_tally(side, KINDS_HOST_COPY).ns) &&
               (estimated || !side->part_recorded[PART_COPY]);
    case WARNING_COARSE_STARTS:
        return !estimated && notes_find(&side->run->notes, NOTE_ID_COARSE_STARTS);
    case WARNING_KERNELS_REPLAYED:
        return pair->basis && side->run->counters.count;
    case WARNING_WARM_UP:
        return warm_up(pair, side, other);
    case WARNING_DEPENDS_ON_GAPS:
        return pair->spread == SPREAD_BOOTSTRAP && pair->reading == READING_UNCLEAR && pair->cap_low < 1 &&
               pair->cap_high > 1;
    case WARNING_FEW_REPEATS:
        return few_repeats(pair, side, other);
    case WARNING_GPUS_MAY_BE_SERIAL:
        return side->may_be_serial;
    case WARNING_FAULTS_NOT_RECORDED:
        return pair->basis && !side->part_recorded[PART_GPU_FAULT] && side->part_recorded[PART_MIGRATION];
    case WARNING_ESTIMATE:
        return estimated;
    case WARNING_TRACE_REDUCED:
        return estimated && (side->run->saved || run_has(side->run, DETAIL_TIMELINE));
    case WARNING_COPY_SIZES_NOT_RECORDED:
        return run_shows(side->run, KINDS_HOST_COPY) && !known(run_tally(side->run, KINDS_HOST_COPY).bytes);
    case WARNING_KIND_COUNT:
        break;
    }
    return false;
}

static const struct {
    const char *id;
    enum {
        OF_PAIR,
        OF_EACH_SIDE
    } scope;
} KINDS[WARNING_KIND_COUNT] = {
    [WARNING_SAME_FILE] = {"same_file", OF_PAIR},
    [WARNING_DIFFERENT_PARTS] = {"different_windows", OF_PAIR},
    [WARNING_DIFFERENT_GPUS] = {"different_gpus", OF_PAIR},
    [WARNING_DIFFERENT_GPU_COUNTS] = {"different_gpu_counts", OF_PAIR},
    [WARNING_DIFFERENT_RANK_COUNTS] = {"different_rank_counts", OF_PAIR},
    [WARNING_DIFFERENT_KERNELS] = {"different_kernels", OF_EACH_SIDE},
    [WARNING_DIFFERENT_LAUNCH_COUNTS] = {"different_launch_counts", OF_PAIR},
    [WARNING_DIFFERENT_ARGUMENTS] = {"different_arguments", OF_PAIR},
    [WARNING_WORK_GROWS] = {"work_grows", OF_EACH_SIDE},
    [WARNING_READS_BACK_LESS] = {"reads_back_less", OF_EACH_SIDE},
    [WARNING_UNLIKE_REPEATS] = {"unlike_repeats", OF_EACH_SIDE},
    [WARNING_INCOMPLETE] = {"incomplete", OF_EACH_SIDE},
    [WARNING_SYNTHETIC] = {"synthetic", OF_PAIR},
    [WARNING_EXCEEDS_LINK] = {"exceeds_link", OF_EACH_SIDE},
    [WARNING_MIGRATIONS_NOT_RECORDED] = {"migrations_not_recorded", OF_EACH_SIDE},
    [WARNING_COPIES_NOT_RECORDED] = {"copies_not_recorded", OF_EACH_SIDE},
    [WARNING_MEMSETS_NOT_RECORDED] = {"memsets_not_recorded", OF_EACH_SIDE},
    [WARNING_COARSE_STARTS] = {"coarse_starts", OF_EACH_SIDE},
    [WARNING_KERNELS_REPLAYED] = {"kernels_replayed", OF_EACH_SIDE},
    [WARNING_WARM_UP] = {"warm_up", OF_PAIR},
    [WARNING_DEPENDS_ON_GAPS] = {"depends_on_gaps", OF_PAIR},
    [WARNING_FEW_REPEATS] = {"few_repeats", OF_PAIR},
    [WARNING_GPUS_MAY_BE_SERIAL] = {"gpus_may_be_serial", OF_EACH_SIDE},
    [WARNING_FAULTS_NOT_RECORDED] = {"faults_not_recorded", OF_EACH_SIDE},
    [WARNING_ESTIMATE] = {"estimate", OF_PAIR},
    [WARNING_TRACE_REDUCED] = {"trace_reduced", OF_EACH_SIDE},
    [WARNING_COPY_SIZES_NOT_RECORDED] = {"copy_sizes_not_recorded", OF_EACH_SIDE},
};

const char *warning_id(enum warning_kind kind)
{
    return KINDS[kind].id;
}

static bool has_number(const struct run *run, double number)
{
    char *numbers = numbers_among_arguments(run);
    bool found = false;
    for (const char *word = numbers; *word && !found; word += strspn(word, " x")) {
        found = strtod(word, NULL) == number;
        word += strcspn(word, " x");
    }
    free(numbers);
    return found;
}

#define WARNING_BIT(kind) (UINT32_C(1) << (kind))

/* The differences that the side's value of a factor is seen to stand for. */
static uint32_t shown_by_level(const struct side *side, const struct level *level)
{
    const uint32_t of_work = WARNING_BIT(WARNING_DIFFERENT_LAUNCH_COUNTS) |
                             WARNING_BIT(WARNING_DIFFERENT_ARGUMENTS) | WARNING_BIT(WARNING_READS_BACK_LESS);
    uint32_t shown = 0;
    if (!level)
        return shown;
    if (level->number == (double)side->rank_count || level->number == (double)gpus_in_job(side))
        shown |= WARNING_BIT(WARNING_DIFFERENT_GPU_COUNTS) | WARNING_BIT(WARNING_DIFFERENT_RANK_COUNTS);
    if (shown || has_number(side->run, level->number))
        shown |= of_work;
    if (strlen(level->value) > 1 && strcasestr(gpu_of_run(side->run).name, level->value))
        shown |= WARNING_BIT(WARNING_DIFFERENT_GPUS);
    return shown;
}

/* Those that the user asked for, as with gpus=1 against gpus=4, or that do not bear on the metric. */
static uint32_t needless_warnings(const struct comparison *pair, const struct comparison_options *options)
{
    uint32_t needless = 0;
    for (uint32_t left = options->intended_factors; left; left &= left - 1) {
        size_t factor = (size_t)__builtin_ctz(left);
        needless |= shown_by_level(&pair->baseline, row_level(options->table, pair->baseline_row, factor)) &
                    shown_by_level(&pair->candidate, row_level(options->table, pair->candidate_row, factor));
    }
    if (!(needless & WARNING_BIT(WARNING_DIFFERENT_GPU_COUNTS)))
        needless |= WARNING_BIT(WARNING_WORK_GROWS);
    if (pair->by_metric)
        needless |= ~(WARNING_BIT(WARNING_EXCEEDS_LINK + 1) - 1) & ~WARNING_BIT(WARNING_FEW_REPEATS) &
                    ~WARNING_BIT(WARNING_KERNELS_REPLAYED);
    return needless;
}

void warnings_find(struct comparison *comparison, const struct comparison_options *options)
{
    uint32_t needless = needless_warnings(comparison, options);
    struct warning found[2 * WARNING_KIND_COUNT];
    size_t count = 0;
    for (enum warning_kind kind = 0; kind < WARNING_KIND_COUNT; kind++)
        for (size_t which = 0; which < (KINDS[kind].scope == OF_EACH_SIDE ? 2 : 1); which++) {
            found[count] = (struct warning){
                .kind = kind, .of_candidate = which, .unlike_work = kind <= WARNING_UNLIKE_REPEATS};
            count += !(needless & WARNING_BIT(kind)) && applies(comparison, &found[count]);
        }
    comparison->warnings = memcpy(memory_zeroed(count + 1, sizeof *found), found, count * sizeof *found);
    comparison->warning_count = count;
}
