#include "load/naming.h"
#include "load/steps.h"
#include "os/files.h"
#include "trace/combine.h"
#include "trace/keyed.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A sibling larger than this is not read merely to be mentioned. */
#define LARGEST_PROBED (16 * MIB)

static const struct note_type NOTE_SAME_STEM = {"same_stem", NOTE_INFO,
                                                "Name a file outright to read it instead."};
static const struct note_type NOTE_RICHER_FILE = {"richer_file", NOTE_INFO, "Give that file, or the folder."};

static struct run *first_run(const struct opened_file *opened)
{
    for (size_t i = 0; i < opened->sink.run_count; i++)
        if (opened->sink.runs[i])
            return opened->sink.runs[i];
    return NULL;
}

/* What the GPU did counts most, then a timeline of it, then each further detail and kind. */
static int richness(const struct opened_file *opened)
{
    const struct run *run = first_run(opened);
    if (!run)
        return -1;
    return (int)run_shows(run, KINDS_GPU_ACTIVITY | KINDS_UM) << 12 |
           (int)run_has(run, DETAIL_TIMELINE) << 11 | (int)!notes_loss(&run->notes) << 10 |
           __builtin_popcount(run->details) << 5 | __builtin_popcount(run->recorded);
}

static struct run *run_of_process(const struct opened_file *opened, int64_t pid)
{
    for (size_t i = 0; known(pid) && i < opened->sink.run_count; i++)
        if (opened->sink.runs[i] && opened->sink.runs[i]->pid == pid)
            return opened->sink.runs[i];
    return first_run(opened);
}

/* nvprof prints its warnings, and keeps none in its database. A loss in reading is the sibling's alone. */
static void take_over_losses(const struct opened_file *richest, const struct opened_file *opened)
{
    for (size_t i = 0; i < opened->sink.run_count; i++) {
        const struct run *run = opened->sink.runs[i];
        for (size_t j = 0; run && j < run->notes.count; j++) {
            const struct note *note = &run->notes.items[j];
            struct notes *notes = &run_of_process(richest, run->pid)->notes;
            if (note->severity == NOTE_PROFILER_LOSS && !notes_find(notes, note->id))
                notes_add(notes, &(struct note_type){note->id, note->severity, note->advice}, note->count, 0,
                          "according to %s, %s", path_base(opened->file->path), note->message);
        }
    }
}

static void yield_to(struct opened_file *opened, const struct opened_file *richest)
{
    notes_add(&first_run(richest)->notes, &NOTE_SAME_STEM, 1, 0,
              "%s is taken to be the same run, and was passed over: %s", path_base(opened->file->path),
              opened_file_failed(opened) ? opened->error.message : "it records no more");
    take_over_losses(richest, opened);
    sink_free(&opened->sink);
    opened->error = (struct error){0};
}

static bool is_report(const struct opened_file *opened)
{
    const struct run *run = first_run(opened);
    return run && opened->sink.run_count == 1 && strcmp(run->format, NSYS_STATS_FORMAT) == 0;
}

static void add_combined(struct run *run, const char *name)
{
    const char *earlier = run_fact(run, "combined with");
    char *names = string_format("%s%s%s", earlier ? earlier : "", earlier ? ", " : "", name);
    run_set_fact(run, "combined with", names);
    free(names);
}

static void combine_into(struct opened_file *opened, const struct opened_file *richest)
{
    struct run *run = first_run(richest);
    const struct run *other = first_run(opened);
    if (run_combine(run, other, &opened->error)) {
        run_settle_reports(run);
        sink_end(run);
        if (other->synthetic && !run->synthetic)
            run->synthetic = string_copy(other->synthetic);
        add_combined(run, path_base(opened->file->path));
    }
    sink_free(&opened->sink);
}

/* The richest so far of the files that are one run with it; NULL for a file that stands alone. */
static struct opened_file **richest_of(struct keyed *runs, const struct opened_file *opened, bool one_run)
{
    const struct input_file *file = opened->file;
    if (one_run && is_report(opened))
        return keyed_item(runs, "/");
    /* nsys leaves an empty file for a report that it skipped. */
    if (!file->folder && !is_report(opened) && !(opened_file_failed(opened) && path_is_regular(file->path)))
        return NULL;
    return keyed_item(runs, "%zu/%.*s", file->folder, (int)file->stem_end, file->path);
}

/* A summary and a trace of one thing may well have been told to write different files, by a last argument. */
static bool may_name_an_output(const char *word)
{
    return *word != '-' && strchr(word, '.') && !strpbrk(path_base(word), "0123456789");
}

/* nsys may give a program without its folder or its arguments. */
static bool commands_differ(const struct run *one, const struct run *other)
{
    if (!one || !other || !one->command || !other->command)
        return false;
    char *copies[] = {string_copy(one->command), string_copy(other->command)};
    char *rests[] = {copies[0], copies[1]};
    bool differ = strcmp(path_base(strsep(&rests[0], " ")), path_base(strsep(&rests[1], " "))) != 0;
    while (!differ && rests[0] && rests[1]) {
        const char *words[] = {strsep(&rests[0], " "), strsep(&rests[1], " ")};
        differ = !rests[0] != !rests[1] ||
                 (strcmp(words[0], words[1]) != 0 &&
                  (rests[0] || !may_name_an_output(words[0]) || !may_name_an_output(words[1])));
    }
    free(copies[0]);
    free(copies[1]);
    return differ;
}

/* For each file, the one that it yields to or is combined into; NULL if it stands. */
static struct opened_file **choose(struct opened_file *files, size_t count, bool one_run)
{
    struct keyed runs = {.size = sizeof(struct opened_file *)};
    for (size_t i = 0; i < count; i++) {
        struct opened_file **best = richest_of(&runs, &files[i], one_run);
        if (best && richness(&files[i]) > (*best ? richness(*best) : -1))
            *best = &files[i];
    }
    struct opened_file **chosen = memory_zeroed(count, sizeof(struct opened_file *));
    for (size_t i = 0; i < count; i++) {
        struct opened_file **best = richest_of(&runs, &files[i], one_run);
        if (best && *best && *best != &files[i] && !commands_differ(first_run(*best), first_run(&files[i])))
            chosen[i] = *best;
    }
    keyed_free(&runs);
    return chosen;
}

static bool names_a_report(const struct opened_file *opened)
{
    char *name = string_copy(path_base(opened->file->path));
    while (naming_cut_extension(name))
        continue;
    bool found = naming_cut_report(name);
    free(name);
    return found;
}

/* Whether the file may well be passed over, so that its events would only take up memory. */
static bool is_in_doubt(const struct opened_file *opened, size_t count)
{
    return count > 1 && opened->file->folder && !names_a_report(opened);
}

void siblings_name(struct opened_file *files, size_t count)
{
    struct run *run = NULL;
    for (struct opened_file *opened = files; opened < files + count; opened++) {
        const char *path = opened->file->path;
        if (strcmp(path, "-") != 0 && !path_exists(path)) {
            error_record(&opened->error, 0, "%s", strerror(ENOENT));
        } else if (run && (opened->file->folder || names_a_report(opened))) {
            add_combined(run, path + opened->file->stem_end);
        } else {
            run = sink_begin(&opened->sink, "unopened");
            run->source = string_copy(path);
        }
    }
}

void siblings_read(const struct read_plan *reading, struct memory_budget *budget, struct opened_file *files,
                   size_t count, bool one_run)
{
    struct read_plan scouting = *reading;
    scouting.keep_events = false;
    for (size_t i = 0; i < count; i++)
        reading_read(is_in_doubt(&files[i], count) ? &scouting : reading, budget, &files[i]);
    if (count < 2 || budget->used > budget->limit)
        return;
    struct opened_file **chosen = choose(files, count, one_run);
    for (size_t i = 0; reading->keep_events && i < count; i++) {
        bool used = !chosen[i] || (is_report(&files[i]) && is_report(chosen[i]));
        if (used && first_run(&files[i]) && is_in_doubt(&files[i], count))
            reading_read(reading, budget, &files[i]);
    }
    for (size_t i = 0; i < count; i++) {
        if (!chosen[i] || !first_run(chosen[i]))
            continue;
        if (!is_report(&files[i]) || !is_report(chosen[i]))
            yield_to(&files[i], chosen[i]);
        else if (!path_is_same(files[i].file->path, chosen[i]->file->path))
            combine_into(&files[i], chosen[i]);
    }
    free(chosen);
}

/* In words, or NULL if `other` adds nothing that an analysis would use. */
static const char *gain_over(const struct run *run, const struct run *other)
{
    if (commands_differ(run, other) || !run_shows(other, KINDS_GPU_ACTIVITY | KINDS_UM) ||
        (run_has(run, DETAIL_TIMELINE) && !run_has(other, DETAIL_TIMELINE)))
        return NULL;
    unsigned details = other->details & ~run->details;
    if (details & DETAIL_TIMELINE)
        return "has a timeline";
    if (run_shows(other, KINDS_MIGRATION & ~run->recorded))
        return "records migrations";
    if (run_shows(other, KINDS_FAULT & ~run->recorded))
        return "records page faults";
    if (details & (DETAIL_ADDRESSES | DETAIL_CAUSES) && run_shows(other, KINDS_MIGRATION))
        return details & DETAIL_ADDRESSES ? "records addresses" : "records why pages moved";
    return run_shows(other, KINDS_GPU_ACTIVITY & ~run->recorded) ? "records more of the GPU's work" : NULL;
}

static const char *gain_from(const char *path, const struct read_plan *reading, const struct run *run)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    /* Reading one of nsys's own reports would start nsys. */
    if (status.st_size > LARGEST_PROBED || strstr(path_base(path), ".nsys-rep") ||
        strstr(path_base(path), ".qdrep"))
        return run_has(run, DETAIL_TIMELINE) ? NULL : "may hold its timeline";
    struct opened_file other = {0};
    struct read_options options = reading->options;
    options.progress = NULL;
    const char *gain = read_profile(path, &options, &other.sink, &other.error)
                           ? gain_over(run, run_of_process(&other, run->pid))
                           : NULL;
    sink_free(&other.sink);
    return gain;
}

static bool is_among(const struct input_files *files, const char *path)
{
    for (size_t i = 0; i < files->count; i++)
        if (path_is_same(files->items[i].path, path))
            return true;
    return false;
}

void siblings_mention_richer(const struct input_files *files, const struct read_plan *reading,
                             struct opened_file *opened)
{
    const char *path = opened->file->path;
    struct run *run = first_run(opened);
    if (!run || run->saved || run_has(run, DETAIL_TIMELINE | DETAIL_CAUSES) || !path_is_regular(path))
        return;
    int folder_length = (int)(path_base(path) - path);
    char *folder = string_format("%.*s.", folder_length, path);
    char *stem = naming_stem(path_base(path));
    struct listing listing;
    folder_list(folder, &listing);
    for (size_t i = 0; i < listing.count && !notes_find(&run->notes, NOTE_RICHER_FILE.id); i++) {
        if (strncmp(listing.names[i], stem, strlen(stem)) != 0 || name_is_bystander(listing.names[i]))
            continue;
        char *other_stem = naming_stem(listing.names[i]);
        char *other = string_format("%.*s%s", folder_length, path, listing.names[i]);
        const char *gain =
            strcmp(stem, other_stem) == 0 && !is_among(files, other) ? gain_from(other, reading, run) : NULL;
        if (gain)
            notes_add(&run->notes, &NOTE_RICHER_FILE, 1, 0, "%s lies beside it and %s", listing.names[i],
                      gain);
        free(other);
        free(other_stem);
    }
    listing_free(&listing);
    free(stem);
    free(folder);
}
