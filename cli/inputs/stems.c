#include "cli/inputs/stems.h"

#include "os/files.h"
#include "trace/combine.h"

#include <stdlib.h>
#include <string.h>

static const struct note_type NOTE_SAME_STEM = {"same_stem", NOTE_INFO,
                                                "Name a file outright to read it instead."};

static struct run *first_run(const struct input_file *file)
{
    for (size_t i = 0; i < file->sink.run_count; i++)
        if (file->sink.runs[i])
            return file->sink.runs[i];
    return NULL;
}

/* What the GPU did counts most, then a timeline of it, then each further detail and kind. */
static int richness(const struct input_file *file)
{
    const struct run *run = first_run(file);
    if (!run)
        return -1;
    return (int)run_shows(run, KINDS_GPU_ACTIVITY | KINDS_UM) << 12 |
           (int)run_has(run, DETAIL_TIMELINE) << 11 | (int)!notes_loss(&run->notes) << 10 |
           __builtin_popcount(run->details) << 5 | __builtin_popcount(run->recorded);
}

static void yield_to(struct input_file *file, const struct input_file *richest)
{
    notes_add(&first_run(richest)->notes, &NOTE_SAME_STEM, 1, 0,
              "%s is taken to be the same run, and was passed over: %s", path_base(file->path),
              input_file_failed(file) ? file->error.message : "it records no more");
    input_file_clear(file);
    file->error = (struct error){0};
}

static bool is_report(const struct input_file *file)
{
    const struct run *run = first_run(file);
    return run && file->sink.run_count == 1 && strcmp(run->format, NSYS_STATS_FORMAT) == 0;
}

static void combine_into(struct input_file *file, const struct input_file *richest)
{
    struct run *run = first_run(richest);
    const struct run *other = first_run(file);
    if (!run_combine(run, other, &file->error))
        return;
    run_settle_reports(run);
    sink_end(run);
    if (other->synthetic && !run->synthetic)
        run->synthetic = string_copy(other->synthetic);
    const char *earlier = run_fact(run, "combined with");
    char *names = string_format("%s%s%s", earlier ? earlier : "", earlier ? ", " : "", path_base(file->path));
    run_set_fact(run, "combined with", names);
    free(names);
    input_file_clear(file);
}

/* Files with equal keys are one run; NULL for a file that stands alone. */
static char *key_of(const struct input_file *file, bool all_reports_together)
{
    if (all_reports_together && is_report(file))
        return string_copy("/");
    if (file->folder)
        return string_format("%zu/%s", file->folder, file->stem);
    /* nsys leaves an empty file for a report that it skipped. */
    if (!is_report(file) && !(input_file_failed(file) && path_is_regular(file->path)))
        return NULL;
    return string_format("named/%.*s%s", (int)(path_base(file->path) - file->path), file->path, file->stem);
}

static void settle(struct input_file *file, const struct input_file *richest)
{
    if (is_report(file) && is_report(richest)) {
        if (!path_is_same(file->path, richest->path))
            combine_into(file, richest);
    } else {
        yield_to(file, richest);
    }
}

void stems_settle(struct input_files *files, bool all_reports_together)
{
    struct names keys = {0};
    uint32_t *key_ids = memory_zeroed(files->count, sizeof *key_ids);
    struct input_file **richest = memory_zeroed(files->count + 1, sizeof(struct input_file *));
    for (size_t i = 0; i < files->count; i++) {
        struct input_file *file = &files->items[i];
        char *key = key_of(file, all_reports_together);
        if (!key)
            continue;
        key_ids[i] = names_intern_string(&keys, key);
        free(key);
        struct input_file **best = &richest[key_ids[i]];
        if (richness(file) > (*best ? richness(*best) : -1))
            *best = file;
    }
    for (size_t i = 0; i < files->count; i++)
        if (richest[key_ids[i]] && richest[key_ids[i]] != &files->items[i])
            settle(&files->items[i], richest[key_ids[i]]);
    free(richest);
    free(key_ids);
    names_free(&keys);
}
