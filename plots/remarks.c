#include "plots/remarks.h"

#include "trace/text.h"

enum {
    MOST_REMARKS = 2
};

const char *part_title(enum part part)
{
    static const char *const TITLES[PART_COUNT] = {"Migration", "GPU faults", "Kernels", "Copies", "Gaps"};
    return TITLES[part];
}

const char *reading_text(enum reading reading, const struct metric *metric)
{
    static const char *const TEXTS[] = {NULL, "slower", "faster", "no difference", "direction unclear"};
    if (!metric->is_time && (reading == READING_SLOWER || reading == READING_FASTER))
        return reading == READING_SLOWER ? "more" : "less";
    return TEXTS[reading];
}

const char *mechanism_remark(const struct comparison *comparison)
{
    static const char *const CHANGES[MECHANISM_COUNT][2] = {
        [MECHANISM_FEWER_GPUS] = {"fewer GPUs", "more GPUs"},
        [MECHANISM_EVICTION] = {"eviction", "less eviction"},
        [MECHANISM_THRASHING] = {"thrashing", "less thrashing"},
        [MECHANISM_REMOTE_ACCESS] = {"remote access", "less remote access"},
        [MECHANISM_GPU_FAULTS] = {"GPU faults", "less time in GPU faults"},
        [MECHANISM_MIGRATION] = {"migration", "less time migrating"},
        [MECHANISM_STALLED_KERNELS] = {"kernels waiting for pages", "less waiting for pages"},
        [MECHANISM_KERNELS] = {"longer kernels", "shorter kernels"},
        [MECHANISM_COPIES] = {"copies", "less time copying"},
        [MECHANISM_CPU_FAULTS] = {"CPU faults", "fewer CPU faults"},
        [MECHANISM_IDLE] = {"idle gaps", "less idle time"},
        [MECHANISM_INFERRED_IDLE] = {"inferred idle time", "less inferred idle time"},
    };
    return CHANGES[comparison->mechanism][comparison->reading == READING_FASTER];
}

const char *warning_remark(const struct warning *warning)
{
    static const char *const REMARKS[WARNING_KIND_COUNT] = {
        [WARNING_SAME_FILE] = "same file",
        [WARNING_DIFFERENT_PARTS] = "windows differ",
        [WARNING_DIFFERENT_GPUS] = "different GPUs",
        [WARNING_DIFFERENT_GPU_COUNTS] = "GPU counts differ",
        [WARNING_DIFFERENT_RANK_COUNTS] = "rank counts differ",
        [WARNING_DIFFERENT_KERNELS] = "different kernels",
        [WARNING_DIFFERENT_LAUNCH_COUNTS] = "launch counts differ",
        [WARNING_DIFFERENT_ARGUMENTS] = "arguments differ",
        [WARNING_WORK_GROWS] = "work grows with GPUs",
        [WARNING_READS_BACK_LESS] = "results not read",
        [WARNING_UNLIKE_REPEATS] = "repeats differ",
        [WARNING_INCOMPLETE] = "incomplete",
        [WARNING_EXCEEDS_LINK] = "impossible bandwidth",
        [WARNING_MIGRATIONS_NOT_RECORDED] = "migrations not recorded",
        [WARNING_COPIES_NOT_RECORDED] = "copies not recorded",
        [WARNING_COARSE_STARTS] = "rounded times",
        [WARNING_KERNELS_REPLAYED] = "kernels replayed",
        [WARNING_WARM_UP] = "mostly warm-up",
        [WARNING_FEW_REPEATS] = "few repeats",
    };
    return REMARKS[warning->kind];
}

static char *gravest_remarks(const struct comparison *comparison, size_t most)
{
    struct text text = {0};
    const char *last = NULL;
    if (comparison->reading >= READING_NO_DIFFERENCE)
        text_add(&text, reading_text(comparison->reading, &comparison->metric));
    size_t count = text.length > 0;
    for (size_t i = 0; i < comparison->warning_count && count < most; i++) {
        const char *remark = warning_remark(&comparison->warnings[i]);
        if (remark && remark != last) {
            text_join(&text, "; ", remark);
            last = remark;
            count++;
        }
    }
    if (comparison->within_noise && count < most)
        text_join(&text, "; ", "may be noise");
    return text_take(&text);
}

char *comparison_remark(const struct comparison *comparison)
{
    return gravest_remarks(comparison, MOST_REMARKS);
}

char *comparison_remark_whole(const struct comparison *comparison)
{
    return gravest_remarks(comparison, SIZE_MAX);
}

static struct name unlike_windows(const struct run *run, const struct run *first, const char **advice)
{
    const struct run *ranged = run->window.range ? run : first;
    if (!ranged->window.range) {
        *advice =
            ". Give both the same --from and --to; a saved baseline keeps those that it was saved with.";
        return named("%s and %s are not limited to the same stretch of time", run_title(first),
                     run_title(run));
    }
    *advice = ". Give both the same --range; a saved baseline keeps the range that it was saved with.";
    return named("%s is limited to the range '%s' and %s is not", run_title(ranged), ranged->window.range,
                 run_title(ranged == run ? first : run));
}

/* `advice` goes on from where the result ends. */
static struct name word_obstacle(const struct comparison *comparison, const char **advice)
{
    static const char *const LACKS[] = {
        [OBSTACLE_ONLY_COUNTERS] = "holds hardware counters but no kernel times",
        [OBSTACLE_KERNELS_UNTIMED] = "gives no time for its kernels",
        [OBSTACLE_ONLY_CALLS] = "holds only API calls, and nothing that the GPU did",
        [OBSTACLE_KERNELS_NOT_RECORDED] = "does not record kernels",
    };
    const struct run *run = comparison->obstructed->run;
    switch (comparison->obstacle) {
    case OBSTACLE_UNLIKE_WINDOWS:
        return unlike_windows(run, comparison->baseline.runs[0]->run, advice);
    case OBSTACLE_EMPTY_WINDOW:
        return named("%s has no kernel in the chosen stretch of time", run_title(run));
    case OBSTACLE_NO_KERNEL:
        return named("%s holds no kernel, so there is no GPU work to time", run_title(run));
    case OBSTACLE_METRIC_NOT_RECORDED:
        *advice = "; `umscope table` shows what each run does.";
        return named("%s does not record %s", run_title(run), comparison->metric.key);
    case OBSTACLE_CAP_NOT_SAVED:
        *advice = ". Save it again with this --gap.";
        return named("%s was saved with a gap cap of %s, and cannot give %s", run_title(run),
                     format_time(comparison->obstructed->digest->timing.gap_cap).text,
                     format_time(comparison->gap_cap).text);
    default:
        *advice =
            run->profiler == PROFILER_NSYS
                ? ". Export the whole report with `nsys export --type sqlite`, or its cuda_gpu_trace table."
                : ". Profile it again with `nvprof --print-gpu-trace`, `nsys profile` or `umscope record`.";
        return named("%s %s", run_title(run), LACKS[comparison->obstacle]);
    }
}

struct name obstacle_remark(const struct comparison *comparison)
{
    return comparison->obstacle ? word_obstacle(comparison, &(const char *){0}) : (struct name){""};
}

char *shared_programs_remark(const struct means *means, const char *noun, const char *place)
{
    enum {
        MOST_NAMED = 6
    };
    size_t count = means->shared.count;
    struct text text = {0};
    text_addf(&text, "the %zu of %zu %s that are comparable", count, means->programs.count, noun);
    if (means->count > 1)
        text_addf(&text, " in every %s", place);
    for (uint32_t id = 1; id <= count && id <= MOST_NAMED; id++)
        text_addf(&text, "%s%s", id > 1 ? ", " : ": ", name_of_text(names_text(&means->shared, id)).text);
    if (count > MOST_NAMED)
        text_addf(&text, " and %zu more", count - MOST_NAMED);
    return text_take(&text);
}

char *comparison_obstacle(const struct comparison *comparison)
{
    if (!comparison->obstacle)
        return NULL;
    const char *advice = ".";
    struct name cause = word_obstacle(comparison, &advice);
    return string_format("%s%s", cause.text, advice);
}

static struct name repeats(const struct analysis *analysis, int64_t bytes)
{
    int64_t moved = 0;
    for (size_t i = 0; i < DIRECTION_COUNT; i++)
        moved += max64(0, analysis->traffic->moved[i]);
    bool may_be_eviction = !known(traffic_class_bytes(analysis->traffic, TRAFFIC_EVICTION)) &&
                           analysis->eviction.evidence != EVICTION_NONE;
    return named("%s (%s) crosses again%s", format_bytes(bytes).text,
                 format_percent(known_ratio(bytes, moved)).text,
                 may_be_eviction ? ": repeat or eviction" : "");
}

struct name traffic_reading(const struct analysis *analysis)
{
    const struct traffic *traffic = analysis->traffic;
    if (!run_shows(analysis->run, KINDS_MIGRATION))
        return named("no page migrates");
    if (!traffic->classified)
        return named("repeats cannot be checked");
    int64_t repeated = traffic_class_bytes(traffic, TRAFFIC_REPEAT);
    int64_t copied_back = traffic_class_bytes(traffic, TRAFFIC_COPY_BACK);
    int64_t evicted = traffic_class_bytes(traffic, TRAFFIC_EVICTION);
    int64_t refetched = traffic_class_bytes(traffic, TRAFFIC_REFETCH);
    if (evicted > 0 && evicted + refetched >= max64(repeated, copied_back))
        return refetched ? named("%s evicted, %s fetched again", format_bytes(evicted).text,
                                 format_bytes(refetched).text)
                         : named("%s evicted, none fetched again", format_bytes(evicted).text);
    if (copied_back > 0 && copied_back >= repeated)
        return named("%s copied back before any GPU work", format_bytes(copied_back).text);
    if (repeated > 0)
        return repeats(analysis, repeated);
    if (traffic->round_trip_bytes > 0)
        return named("%s goes there and back, only once", format_bytes(traffic->round_trip_bytes).text);
    return named("no page crosses twice%s", traffic->most_crossings > 1 ? " the same way" : "");
}
