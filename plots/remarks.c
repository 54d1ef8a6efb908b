#include "plots/remarks.h"

#include "plots/parts/naming.h"
#include "trace/text.h"

#include <string.h>

enum {
    MOST_REMARKS = 2,
    MOST_NAMED_LINES = 6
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

char *comparison_remark(const struct comparison *comparison)
{
    struct text text = {0};
    const char *last = NULL;
    if (comparison->reading >= READING_NO_DIFFERENCE)
        text_add(&text, reading_text(comparison->reading, &comparison->metric));
    size_t count = text.length > 0;
    for (size_t i = 0; i < comparison->warning_count && count < MOST_REMARKS; i++) {
        const char *remark = warning_remark(&comparison->warnings[i]);
        if (remark && remark != last) {
            text_join(&text, "; ", remark);
            last = remark;
            count++;
        }
    }
    if (comparison->within_noise && count < MOST_REMARKS)
        text_join(&text, "; ", "may be noise");
    return text_take(&text);
}

static char *unlike_windows(const struct run *run, const struct run *first)
{
    const struct run *ranged = run->window.range ? run : first;
    const struct run *other = ranged == run ? first : run;
    if (!ranged->window.range)
        return string_format(
            "%s and %s are not limited to the same stretch of time. Give both the same --from and "
            "--to; a saved baseline keeps those that it was saved with.",
            run_title(first), run_title(run));
    return string_format("%s is limited to the range '%s' and %s is not. Give both the same --range; a saved "
                         "baseline keeps the range that it was saved with.",
                         run_title(ranged), ranged->window.range, run_title(other));
}

char *comparison_obstacle(const struct comparison *comparison)
{
    static const char *const LACKS[] = {
        [OBSTACLE_ONLY_COUNTERS] = "holds hardware counters but no kernel times",
        [OBSTACLE_KERNELS_UNTIMED] = "gives no time for its kernels",
        [OBSTACLE_ONLY_CALLS] = "holds only API calls, and nothing that the GPU did",
        [OBSTACLE_KERNELS_NOT_RECORDED] = "does not record kernels",
    };
    if (!comparison->obstacle)
        return NULL;
    const struct run *run = comparison->obstructed->run;
    switch (comparison->obstacle) {
    case OBSTACLE_UNLIKE_WINDOWS:
        return unlike_windows(run, comparison->baseline.runs[0]->run);
    case OBSTACLE_EMPTY_WINDOW:
        return string_format("%s has no kernel in the chosen stretch of time.", run_title(run));
    case OBSTACLE_NO_KERNEL:
        return string_format("%s holds no kernel, so there is no GPU work to time.", run_title(run));
    case OBSTACLE_METRIC_NOT_RECORDED:
        return string_format("%s does not record %s; `umscope table` shows what each run does.",
                             run_title(run), comparison->metric.key);
    case OBSTACLE_CAP_NOT_SAVED:
        return string_format(
            "%s was saved with a gap cap of %s, and cannot give %s. Save it again with this --gap.",
            run_title(run), format_time(comparison->obstructed->digest->timing.gap_cap).text,
            format_time(comparison->gap_cap).text);
    default:
        return string_format(
            "%s %s. %s", run_title(run), LACKS[comparison->obstacle],
            run->profiler == PROFILER_NSYS
                ? "Export the whole report with `nsys export --type sqlite`, or its cuda_gpu_trace table."
                : "Profile it again with `nvprof --print-gpu-trace`, `nsys profile` or `umscope record`.");
    }
}

static void add_line_name(struct text *text, const struct sweep_panel *panel, const struct sweep_line *line)
{
    text_addf(text, "%s%s%s", panel->name, *panel->name && *line->name ? " " : "", line->name);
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

char *sweep_crossing_remark(const struct sweep *sweep, const struct sweep_panel *panel,
                            const struct sweep_crossing *crossing)
{
    const struct comparison *pair = sweep->study->pairs;
    const char *other = crossing->other ? crossing->other->name : pair->baseline.variant;
    struct text text = {0};
    add_line_name(&text, panel, crossing->line);
    if (!crossing->other && study_has_one_candidate(sweep->study))
        text_join(&text, ": ", pair->candidate.variant);
    text_addf(&text, " is %s than %s at %s=%s, and %s at %s.",
              reading_text(crossing->falls ? READING_SLOWER : READING_FASTER, &sweep->metric), other,
              sweep->x->name, crossing->before->label,
              reading_text(crossing->falls ? READING_FASTER : READING_SLOWER, &sweep->metric),
              crossing->after->label);
    return text_take(&text);
}

char *sweep_eviction_remark(const struct sweep *sweep)
{
    struct text text = {0};
    for (const struct level *x = sweep->x->levels; x < sweep->x->levels + sweep->x->level_count; x++) {
        struct text names = {0};
        size_t count = 0;
        for (const struct sweep_panel *panel = sweep->panels; panel < sweep->panels + sweep->panel_count;
             panel++)
            for (const struct sweep_line *line = panel->lines; line < panel->lines + panel->line_count;
                 line++)
                if (line->eviction_start && line->eviction_start->x == x && count++ < MOST_NAMED_LINES) {
                    text_add(&names, count > 1 ? ", " : "");
                    add_line_name(&names, panel, line);
                }
        if (count > MOST_NAMED_LINES)
            text_addf(&names, " and %zu more", count - MOST_NAMED_LINES);
        if (count)
            text_addf(&text, "%s at %s=%s%s%s", text.length ? ";" : "Eviction is first seen", sweep->x->name,
                      x->label, names.length ? " for " : "", names.length ? names.data : "");
        text_free(&names);
    }
    if (text.length)
        text_add(&text, ".");
    return text.data;
}
