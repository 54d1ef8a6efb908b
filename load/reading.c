#include "load/steps.h"
#include "trace/digest.h"
#include "trace/suggest.h"
#include "trace/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const struct note_type NOTE_OUTSIDE_WINDOW = {"runs_outside_window", NOTE_INFO, NULL};

bool reading_is_limited(const struct read_plan *reading)
{
    return reading->range || known(reading->from) || known(reading->to);
}

bool run_has_range(const struct run *run, const char *name)
{
    if (run->saved)
        return run->saved->saved_range && strcmp(run->saved->saved_range, name) == 0;
    uint32_t id = names_find(&run->names, name);
    for (size_t i = 0; id != NAME_NONE && run_has(run, DETAIL_TIMELINE) && i < run->totals.count; i++)
        if (run->totals.rows[i].kind == EVENT_RANGE && run->totals.rows[i].name == id)
            return true;
    return false;
}

static void pass_over(struct sink *sink, size_t index)
{
    run_free(sink->runs[index]);
    sink->runs[index] = NULL;
}

static bool read_picked(const struct read_plan *reading, struct opened_file *opened, struct sink *sink)
{
    const struct input_file *file = opened->file;
    if (!read_profile(file->spool ? file->spool : file->path, &reading->options, sink, &opened->error))
        return false;
    int64_t count = (int64_t)sink->run_count;
    int64_t pick = file->pick || count == 1 ? file->pick : reading->pick;
    if (pick > count)
        return error_set(&opened->error, "there is no run %" PRId64 ": the file holds %" PRId64, pick, count);
    for (int64_t i = 0; i < count; i++) {
        sink->runs[i]->source =
            count > 1 ? string_format("%s#%" PRId64, file->path, i + 1) : string_copy(file->path);
        if (pick && pick != i + 1)
            pass_over(sink, (size_t)i);
    }
    return true;
}

static bool refuse_range(const struct run *run, const char *wanted, struct error *error)
{
    enum {
        MOST_LISTED = 8,
        LONGEST_NAME = 64
    };
    struct text choices = {0};
    struct text list = {0};
    for (size_t i = 0, listed = 0; i < run->totals.count && listed < MOST_LISTED; i++) {
        if (run->totals.rows[i].kind != EVENT_RANGE)
            continue;
        char *name = text_clean(names_text(&run->names, run->totals.rows[i].name), LONGEST_NAME);
        text_join(&choices, "|", name);
        text_addf(&list, "%s'%s'", listed++ ? ", " : "", name);
        free(name);
    }
    if (!list.length)
        return error_set(
            error, "it holds no NVTX ranges, so --range cannot apply; use --from and --to, or give an "
                   "nvprof database, an nsys export made with --trace=cuda,nvtx, or a umscope recording");
    char *hint = suggest("", choices.data, wanted);
    error_record(error, 0, "it has no NVTX range '%s'; its ranges include %s.%s", wanted, list.data, hint);
    free(hint);
    text_free(&choices);
    text_free(&list);
    return false;
}

static bool was_saved_so(const struct read_plan *reading, const struct run *run)
{
    const struct window *saved = &run->window;
    if (reading->range && !run_has_range(run, reading->range))
        return false;
    if (!known(reading->from) && !known(reading->to))
        return true;
    if (!saved->count || (saved->range && !reading->range))
        return false;
    if (saved->has_request)
        return saved->from == reading->from && saved->to == reading->to;
    return (!known(reading->from) || saved->spans[0].start == reading->from) &&
           (!known(reading->to) || saved->spans[saved->count - 1].end == reading->to);
}

/* A saved baseline has its figures ready for one window, and its reader knows the spans. */
static bool find_saved_window(const struct read_plan *reading, const struct run *run, struct window *window,
                              struct error *error)
{
    if (!was_saved_so(reading, run))
        return error_set(error,
                         "it is a saved baseline, and cannot be limited to a range or time that it was not "
                         "saved with; save it again from the profile");
    window_add(window, (struct span){0, 1});
    return true;
}

/* `run` holds only its ranges as events. */
static bool find_window(const struct read_plan *reading, const struct run *run, struct window *window,
                        struct error *error)
{
    *window = (struct window){
        .range = string_copy(reading->range), .has_request = true, .from = reading->from, .to = reading->to};
    if (run->saved)
        return find_saved_window(reading, run, window, error);
    if (!run_has(run, DETAIL_TIMELINE))
        return error_set(error,
                         "it holds only totals, so it cannot be limited to a range or a time; give a trace");
    if (reading->range && !run_has_range(run, reading->range))
        return refuse_range(run, reading->range, error);
    /* One past the end, since the last record may be an instant. */
    struct span bounds = {known(reading->from) ? reading->from : run->extent.start,
                          known(reading->to) ? reading->to : run->extent.end + 1};
    uint32_t name = reading->range ? names_find(&run->names, reading->range) : NAME_NONE;
    for (size_t i = 0; reading->range && i < run->event_count; i++) {
        const struct event *range = &run->events[i];
        if (range->name == name)
            window_add(window,
                       (struct span){max64(range->start, bounds.start), min64(event_end(range), bounds.end)});
    }
    if (!reading->range && bounds.start <= run->extent.end && bounds.end > run->extent.start)
        window_add(window, bounds);
    return window->count ||
           error_set(error, "nothing lies in that stretch of time; its records run from %.6f s to %.6f s",
                     (double)run->extent.start / SECOND, (double)run->extent.end / SECOND);
}

/* Of several processes in one file, those that never enter the window are passed over. */
static void keep_runs_inside(struct sink *sink, const struct window *windows, size_t count)
{
    struct run *kept = NULL;
    int64_t outside = 0;
    for (size_t i = 0; i < sink->run_count; i++) {
        struct run *run = sink->runs[i];
        if (run && (run->serial >= count || !windows[run->serial].count)) {
            pass_over(sink, i);
            outside++;
        } else if (run && !kept) {
            kept = run;
        }
    }
    if (kept && outside)
        notes_add(&kept->notes, &NOTE_OUTSIDE_WINDOW, outside, 0,
                  "other runs in this file have nothing in the range or time asked for, and are left out");
}

static void read_limited(const struct read_plan *reading, struct opened_file *opened)
{
    struct sink scout = {.keep = reading->range ? KIND(EVENT_RANGE) : 0};
    bool read = read_picked(reading, opened, &scout);
    size_t count = scout.begun;
    struct window *windows = memory_zeroed(count, sizeof *windows);
    struct error miss = {0};
    bool found = false;
    for (size_t i = 0; read && i < scout.run_count; i++)
        if (scout.runs[i])
            found |= find_window(reading, scout.runs[i], &windows[scout.runs[i]->serial], &miss);
    sink_free(&scout);
    if (read && !found)
        opened->error = miss;

    opened->sink.windows = windows;
    opened->sink.window_count = count;
    if (found && read_picked(reading, opened, &opened->sink))
        keep_runs_inside(&opened->sink, windows, count);
    opened->sink.windows = NULL;
    opened->sink.window_count = 0;
    for (size_t i = 0; i < count; i++)
        window_free(&windows[i]);
    free(windows);
}

void reading_read(const struct read_plan *reading, struct memory_budget *budget, struct opened_file *opened)
{
    sink_free(&opened->sink);
    opened->sink = (struct sink){.keep = reading->keep_events ? KINDS_ALL : 0, .budget = budget};
    opened->error = (struct error){0};
    if (reading_is_limited(reading))
        read_limited(reading, opened);
    else
        read_picked(reading, opened, &opened->sink);
    if (!opened_file_failed(opened))
        return;
    /* A damaged file must not use up the memory of its siblings. */
    for (size_t i = 0; budget->used <= budget->limit && i < opened->sink.run_count; i++)
        if (opened->sink.runs[i])
            memory_budget_take(budget, -(int64_t)opened->sink.runs[i]->event_count);
    sink_free(&opened->sink);
}
