/* The reasons to doubt a comparison. */
#include "analyze/bandwidth.h"
#include "analyze/comparison/steps.h"
#include "trace/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What a test looks at, and the warning whose details it fills in. */
struct suspect {
    const struct comparison *pair;
    const struct side *side, *other; /* the baseline and the candidate, for a test of the pair */
    struct warning *warning;
};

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

static bool same_file(const struct suspect *it)
{
    const struct run *a = it->side->run;
    const struct run *b = it->other->run;
    if (a == b || (a->source && b->source && strcmp(a->source, b->source) == 0))
        return true;
    return a->totals.magnitude && a->totals.magnitude == b->totals.magnitude && a->pid == b->pid &&
           a->extent.start == b->extent.start && a->extent.end == b->extent.end &&
           it->side->kernel_ns == it->other->kernel_ns;
}

/*
 * An export may hold only a window of its run. Equal options give other times in other runs, so two exports
 * are held to their options, where they say them. A range that is asked for now cuts both alike.
 */
static bool different_parts(const struct suspect *it)
{
    const struct notes *own = &it->side->run->notes;
    const struct notes *other = &it->other->run->notes;
    const struct note *options[] = {notes_find(own, NOTE_ID_EXPORTED_WITH),
                                    notes_find(other, NOTE_ID_EXPORTED_WITH)};
    if (it->side->run->window.range)
        return false;
    return !notes_find(own, NOTE_ID_EXPORTED_PART) != !notes_find(other, NOTE_ID_EXPORTED_PART) ||
           (options[0] && options[1] && strcmp(options[0]->message, options[1]->message) != 0);
}

static bool different_gpus(const struct suspect *it)
{
    return gpus_differ(it->side->run, it->other->run);
}

/* An estimate takes one GPU for granted where nothing shows more. */
static bool different_gpu_counts(const struct suspect *it)
{
    return it->side->gpus && it->other->gpus && it->side->gpus != it->other->gpus;
}

static bool different_rank_counts(const struct suspect *it)
{
    return it->side->rank_count != it->other->rank_count;
}

static bool different_kernels(const struct suspect *it)
{
    for (size_t i = 0; i < it->pair->kernel_count; i++) {
        const struct kernel_change *kernel = &it->pair->kernels[i];
        int64_t by_other = it->warning->of_candidate ? kernel->baseline_launches : kernel->candidate_launches;
        if (by_other == 0 && !it->warning->count++)
            it->warning->kernel = kernel;
    }
    return it->warning->count > 0;
}

static bool different_launch_counts(const struct suspect *it)
{
    for (size_t i = 0; i < it->pair->kernel_count; i++) {
        const struct kernel_change *kernel = it->warning->kernel = &it->pair->kernels[i];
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

static bool different_arguments(const struct suspect *it)
{
    return numbers_differ(it->side->run, it->other->run);
}

/* Strong scaling keeps summed kernel time level, and weak scaling multiplies it: this is between the two. */
bool side_work_grows(const struct side *side, const struct side *other, double more_gpus)
{
    return more_gpus > 1 && known_ratio(side->kernel_ns, other->kernel_ns) > pow(more_gpus, 0.75);
}

static bool work_grows(const struct suspect *it)
{
    return side_work_grows(it->side, it->other,
                           known_ratio((int64_t)(it->side->gpus * it->side->rank_count),
                                       (int64_t)(it->other->gpus * it->other->rank_count)));
}

/* Against migrations, moving less is a saving; only a copy shows that the program wanted the data. */
static bool reads_back_less(const struct suspect *it)
{
    int64_t own = it->side->bytes[ROUTE_TO_CPU];
    int64_t copied = side_tally(it->other, KIND(EVENT_COPY_DTOH)).bytes;
    return run_uses_managed_memory(it->side->run) && known(own) &&
           copied / (int64_t)it->other->rank_count >= 64 * KIB && own < copied / 2;
}

static bool unlike_repeats(const struct suspect *it)
{
    const struct side *side = it->side;
    for (size_t i = 0; i < side->run_count; i++) {
        const struct run *run = it->warning->run = side->runs[i]->run;
        if (run->label.rank == side->run->label.rank &&
            (launches(run) != launches(side->run) || numbers_differ(run, side->run) ||
             gpus_differ(run, side->run)))
            return true;
    }
    it->warning->run = NULL;
    return side->run_count != side->repeat_count * side->rank_count;
}

static bool incomplete(const struct suspect *it)
{
    for (size_t i = 0; i < it->side->run_count; i++) {
        it->warning->run = it->side->runs[i]->run;
        if (notes_loss(&it->warning->run->notes))
            return true;
    }
    return false;
}

static bool synthetic(const struct suspect *it)
{
    return it->pair->synthetic;
}

static bool exceeds_link(const struct suspect *it)
{
    static const enum event_kind KINDS[] = {EVENT_COPY_HTOD, EVENT_UM_HTOD, EVENT_COPY_DTOH, EVENT_UM_DTOH};
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        it->warning->transfers = KINDS[i];
        if (bandwidth_of(it->side->run, KINDS[i]).hint == BANDWIDTH_EXCEEDS_LINK)
            return true;
    }
    return false;
}

static bool migrations_not_recorded(const struct suspect *it)
{
    return it->pair->basis && !it->side->part_recorded[PART_MIGRATION];
}

static bool copies_not_recorded(const struct suspect *it)
{
    return it->pair->basis &&
           !known(side_tally(it->side, KIND(EVENT_COPY_HTOD) | KIND(EVENT_COPY_DTOH)).ns) &&
           (it->pair->basis == BASIS_SUMMARY || !it->side->part_recorded[PART_COPY]);
}

static bool coarse_starts(const struct suspect *it)
{
    return it->pair->basis != BASIS_SUMMARY && notes_find(&it->side->run->notes, NOTE_ID_COARSE_STARTS);
}

static bool kernels_replayed(const struct suspect *it)
{
    return it->pair->basis && it->side->run->counters.count;
}

static bool warm_up(const struct suspect *it)
{
    int64_t difference = it->other->time.total - it->side->time.total;
    int64_t first = known_difference(it->other->warm_up_ns, it->side->warm_up_ns);
    bool iterates = launches(it->other->run) >= 2 * (int64_t)it->pair->kernel_count;
    return it->pair->reading == READING_SLOWER && iterates && first > difference / 2;
}

static bool depends_on_gaps(const struct suspect *it)
{
    const struct comparison *pair = it->pair;
    return pair->spread == SPREAD_BOOTSTRAP && pair->reading == READING_UNCLEAR && pair->cap_low < 1 &&
           pair->cap_high > 1;
}

static bool few_repeats(const struct suspect *it)
{
    size_t a = it->side->repeat_count;
    size_t b = it->other->repeat_count;
    return it->pair->reading && (a > 1 || b > 1) && (a < ENOUGH_REPEATS || b < ENOUGH_REPEATS);
}

static bool gpus_may_be_serial(const struct suspect *it)
{
    return it->side->may_be_serial;
}

static bool faults_not_recorded(const struct suspect *it)
{
    return it->pair->basis && !it->side->part_recorded[PART_GPU_FAULT] &&
           it->side->part_recorded[PART_MIGRATION];
}

static bool estimate(const struct suspect *it)
{
    return it->pair->basis == BASIS_SUMMARY;
}

static bool trace_reduced(const struct suspect *it)
{
    return it->pair->basis == BASIS_SUMMARY &&
           (it->side->run->saved || run_has(it->side->run, DETAIL_TIMELINE));
}

static bool copy_sizes_not_recorded(const struct suspect *it)
{
    unsigned kinds = KIND(EVENT_COPY_HTOD) | KIND(EVENT_COPY_DTOH);
    return run_shows(it->side->run, kinds) && !known(run_tally(it->side->run, kinds).bytes);
}

enum scope {
    OF_PAIR,
    OF_EACH_SIDE
};

static const struct {
    const char *id;
    enum scope scope;
    bool (*applies)(const struct suspect *it);
} TESTS[WARNING_KIND_COUNT] = {
    [WARNING_SAME_FILE] = {"same_file", OF_PAIR, same_file},
    [WARNING_DIFFERENT_PARTS] = {"different_windows", OF_PAIR, different_parts},
    [WARNING_DIFFERENT_GPUS] = {"different_gpus", OF_PAIR, different_gpus},
    [WARNING_DIFFERENT_GPU_COUNTS] = {"different_gpu_counts", OF_PAIR, different_gpu_counts},
    [WARNING_DIFFERENT_RANK_COUNTS] = {"different_rank_counts", OF_PAIR, different_rank_counts},
    [WARNING_DIFFERENT_KERNELS] = {"different_kernels", OF_EACH_SIDE, different_kernels},
    [WARNING_DIFFERENT_LAUNCH_COUNTS] = {"different_launch_counts", OF_PAIR, different_launch_counts},
    [WARNING_DIFFERENT_ARGUMENTS] = {"different_arguments", OF_PAIR, different_arguments},
    [WARNING_WORK_GROWS] = {"work_grows", OF_EACH_SIDE, work_grows},
    [WARNING_READS_BACK_LESS] = {"reads_back_less", OF_EACH_SIDE, reads_back_less},
    [WARNING_UNLIKE_REPEATS] = {"unlike_repeats", OF_EACH_SIDE, unlike_repeats},
    [WARNING_INCOMPLETE] = {"incomplete", OF_EACH_SIDE, incomplete},
    [WARNING_SYNTHETIC] = {"synthetic", OF_PAIR, synthetic},
    [WARNING_EXCEEDS_LINK] = {"exceeds_link", OF_EACH_SIDE, exceeds_link},
    [WARNING_MIGRATIONS_NOT_RECORDED] = {"migrations_not_recorded", OF_EACH_SIDE, migrations_not_recorded},
    [WARNING_COPIES_NOT_RECORDED] = {"copies_not_recorded", OF_EACH_SIDE, copies_not_recorded},
    [WARNING_COARSE_STARTS] = {"coarse_starts", OF_EACH_SIDE, coarse_starts},
    [WARNING_KERNELS_REPLAYED] = {"kernels_replayed", OF_EACH_SIDE, kernels_replayed},
    [WARNING_WARM_UP] = {"warm_up", OF_PAIR, warm_up},
    [WARNING_DEPENDS_ON_GAPS] = {"depends_on_gaps", OF_PAIR, depends_on_gaps},
    [WARNING_FEW_REPEATS] = {"few_repeats", OF_PAIR, few_repeats},
    [WARNING_GPUS_MAY_BE_SERIAL] = {"gpus_may_be_serial", OF_EACH_SIDE, gpus_may_be_serial},
    [WARNING_FAULTS_NOT_RECORDED] = {"faults_not_recorded", OF_EACH_SIDE, faults_not_recorded},
    [WARNING_ESTIMATE] = {"estimate", OF_PAIR, estimate},
    [WARNING_TRACE_REDUCED] = {"trace_reduced", OF_EACH_SIDE, trace_reduced},
    [WARNING_COPY_SIZES_NOT_RECORDED] = {"copy_sizes_not_recorded", OF_EACH_SIDE, copy_sizes_not_recorded},
};

const char *warning_id(enum warning_kind kind)
{
    return TESTS[kind].id;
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
    if (level->number == (double)side->rank_count || level->number == (double)(side->gpus * side->rank_count))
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
    const struct side *sides[] = {&comparison->baseline, &comparison->candidate};
    struct warning found[2 * WARNING_KIND_COUNT];
    size_t count = 0;
    for (enum warning_kind kind = 0; kind < WARNING_KIND_COUNT; kind++)
        for (size_t which = 0; which < (TESTS[kind].scope == OF_EACH_SIDE ? 2 : 1); which++) {
            found[count] = (struct warning){
                .kind = kind, .of_candidate = which, .unlike_work = kind <= WARNING_UNLIKE_REPEATS};
            count += !(needless & WARNING_BIT(kind)) &&
                     TESTS[kind].applies(
                         &(struct suspect){comparison, sides[which], sides[!which], &found[count]});
        }
    comparison->warnings = memcpy(memory_zeroed(count + 1, sizeof *found), found, count * sizeof *found);
    comparison->warning_count = count;
}
