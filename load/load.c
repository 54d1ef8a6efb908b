#include "load/load.h"

#include "load/guess.h"
#include "load/repeats.h"
#include "load/selection.h"
#include "load/siblings.h"
#include "os/files.h"
#include "os/staging.h"
#include "os/threads.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

/* Files are read side by side only while they are this small, so that memory follows the largest run. */
#define MOST_EVENT_BYTES_IN_PARALLEL (16 * MIB)

enum {
    /* Looking for richer siblings lists a folder for each. */
    MOST_FILES_LOOKED_BESIDE = 8
};

static const struct note_type NOTE_PARTLY_MEASURED = {"partly_measured", NOTE_INFO, NULL};

enum progress_of_file {
    FILE_WAITING,
    FILE_TOO_LARGE,    /* for its share of memory, or for all of it */
    FILE_HAS_MEASURED, /* to be read again once it is known whether all have the measured range */
    FILE_DONE,
    FILE_UNWANTED
};

/* Beside each input file. Siblings are read together, and the first of them stands for all. */
struct file_outcome {
    enum progress_of_file state;
    size_t first_sibling, next_sibling; /* the next is 0 for the last */
    struct loaded_run *runs;
    size_t run_count;
    bool has_factors; /* of the pattern, if there is one */
    char *failure;
    int64_t failure_line;
};

struct loader {
    struct load *load;
    const struct load_request *request; /* while loading */
    int64_t memory_limit;
    bool one_run;
    struct input_files files;
    struct file_outcome *outcomes;
    struct read_plan reading;
    struct offer offer;
    struct staging spools;
    bool seeking_measured_range, in_parallel;
    atomic_bool any_without_range;
    atomic_int_least64_t held; /* bytes of the events that runs have kept */
    atomic_int_least64_t files_read;
};

void load_add_error(struct load *load, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    load->errors = memory_resize(load->errors, load->error_count + 1, sizeof(char *));
    load->errors[load->error_count++] = string_vformat(format, arguments);
    va_end(arguments);
}

struct unread *load_add_unread(struct load *load, enum unread_kind kind, const char *source, size_t below,
                               const char *reason)
{
    load->unread =
        memory_reserve(load->unread, &load->unread_capacity, load->unread_count + 1, sizeof *load->unread);
    load->unread[load->unread_count] =
        (struct unread){kind, string_copy(source), below, string_copy(reason), 0, LABEL_NONE};
    return &load->unread[load->unread_count++];
}

/* A pipe gives its bytes once, so it is copied if it may be read again. */
static bool spool_pipes(struct loader *loader)
{
    bool rereads = loader->request->may_read_again || loader->seeking_measured_range ||
                   reading_is_limited(&loader->reading) ||
                   (loader->reading.keep_events && loader->in_parallel);
    for (size_t i = 0; rereads && i < loader->files.count; i++) {
        struct input_file *file = &loader->files.items[i];
        if (file->folder ||
            (strcmp(file->path, "-") != 0 && (path_is_regular(file->path) || !path_exists(file->path))))
            continue;
        int failure = loader->spools.folder ? 0 : staging_scratch(&loader->spools);
        if (!failure) {
            file->spool = string_format("%s/%zu", loader->spools.folder, i);
            failure = file_copy(file->path, file->spool);
        }
        if (failure) {
            load_add_error(loader->load, "%s: cannot copy it to TMPDIR: %s", file->path, strerror(failure));
            return false;
        }
    }
    return true;
}

/* A pattern tells which files --where keeps before any is opened. */
static bool is_unwanted(struct loader *loader, const struct input_file *file)
{
    const struct load_request *request = loader->request;
    if (!file->fits || !request->selection || !request->selection->wanted_count)
        return false;
    struct run_label label = LABEL_NONE;
    input_file_label(&loader->files, file, request->pattern, &label);
    bool unwanted = !selection_admits(request->selection, &label, true);
    if (unwanted)
        offer_add(&loader->offer, &label);
    label_free(&label);
    return unwanted;
}

static void link_siblings(struct loader *loader)
{
    struct names stems = {0};
    size_t *last_of_stem = memory_zeroed(loader->files.count + 1, sizeof *last_of_stem);
    for (size_t i = 0; i < loader->files.count; i++) {
        const struct input_file *file = &loader->files.items[i];
        if (is_unwanted(loader, file)) {
            loader->outcomes[i].state = FILE_UNWANTED;
            continue;
        }
        size_t *last = &last_of_stem[loader->one_run ? 0 : names_intern(&stems, file->path, file->stem_end)];
        if (*last)
            loader->outcomes[*last - 1].next_sibling = i;
        loader->outcomes[i].first_sibling = *last ? loader->outcomes[*last - 1].first_sibling : i;
        *last = i + 1;
    }
    free(last_of_stem);
    names_free(&stems);
}

static char *title_of(const struct loader *loader, const struct input_file *file, const struct run *run)
{
    const char *group = run->label.group;
    const char *subfolder = file->folder ? loader->files.folders[file->folder - 1].path : "";
    size_t start = (size_t)max64(file->below, file->folder ? (int64_t)strlen(subfolder) : 0);
    start += file->folder && file->path[start] == '/';
    bool piped = strcmp(file->path, "-") == 0;
    return string_format("%s%s%.*s%s", group ? group : "", group ? "/" : "",
                         piped ? (int)strlen("stdin") : (int)(file->stem_end - start),
                         piped ? "stdin" : file->path + start, run->source + strlen(file->path));
}

static bool has_factors_of(const struct run_label *label, const struct pattern *pattern)
{
    const char *factor;
    for (size_t i = 0; pattern && (factor = pattern_factor(pattern, i)); i++)
        if (!label_factor(label, factor))
            return false;
    return true;
}

/* A saved baseline lists only some, and a run that lost data may lack some. */
static uint64_t hash_kernel_names(const struct run *run)
{
    uint64_t sum = 0;
    if (run->saved || notes_loss(&run->notes))
        return 0;
    bool *seen = memory_zeroed(run->names.count + 1, sizeof *seen);
    for (const struct total *row = run->totals.rows; row < run->totals.rows + run->totals.count; row++) {
        if (row->kind != EVENT_KERNEL || row->name == NAME_NONE || seen[row->name])
            continue;
        seen[row->name] = true;
        /* Profilers spell parameters differently. */
        const char *name = names_text(&run->names, row->name);
        sum += crc32_z(1, (const unsigned char *)name, strcspn(name, "(<"));
    }
    free(seen);
    return sum;
}

static void keep_runs(struct loader *loader, struct opened_file *opened, struct memory_budget *budget)
{
    const struct load_request *request = loader->request;
    const struct input_file *file = opened->file;
    size_t index = (size_t)(file - loader->files.items);
    struct file_outcome *outcome = &loader->outcomes[index];
    if (!file->folder && loader->files.count <= MOST_FILES_LOOKED_BESIDE && !request->names_only)
        siblings_mention_richer(&loader->files, &loader->reading, opened);
    if (opened->sink.run_count)
        outcome->runs = memory_zeroed(opened->sink.run_count, sizeof *outcome->runs);
    for (size_t i = 0; i < opened->sink.run_count; i++) {
        struct run *run = opened->sink.runs[i];
        if (!run)
            continue;
        opened->sink.runs[i] = NULL;
        input_file_label(&loader->files, file, request->pattern, &run->label);
        run->label.title = title_of(loader, file, run);
        run->label.kernels = hash_kernel_names(run);
        if (!outcome->run_count)
            outcome->has_factors = has_factors_of(&run->label, request->pattern);
        struct loaded_run *loaded = &outcome->runs[outcome->run_count++];
        *loaded =
            (struct loaded_run){run,
                                {file->operand, index, file->folder != 0, file->folder ? file->below : 0},
                                run_tally(run, KIND(EVENT_KERNEL)).count,
                                NULL};
        if (request->reduce)
            request->reduce(request->context, loaded, loader->reading.options.threads);
        memory_budget_take(budget, (int64_t)(loaded->run->event_count + loaded->run->untimed_count));
    }
}

static bool awaits_measured_range(struct loader *loader, const struct opened_file *files, size_t count)
{
    bool any = false;
    for (const struct opened_file *opened = files; loader->seeking_measured_range && opened < files + count;
         opened++)
        for (size_t i = 0; i < opened->sink.run_count; i++) {
            const struct run *run = opened->sink.runs[i];
            if (run && run_has_range(run, MEASURED_RANGE))
                any = true;
            else if (run)
                loader->any_without_range = true;
        }
    return any;
}

static void read_siblings(struct loader *loader, struct opened_file *files, size_t count,
                          struct memory_budget *budget)
{
    if (loader->request->names_only)
        siblings_name(files, count);
    else
        siblings_read(&loader->reading, budget, files, count, loader->one_run);
}

static struct opened_file *open_siblings(const struct loader *loader, size_t first, size_t *count)
{
    *count = 1;
    for (size_t i = first; (i = loader->outcomes[i].next_sibling);)
        ++*count;
    struct opened_file *files = memory_zeroed(*count, sizeof *files);
    for (size_t i = 0, at = first; i < *count; i++, at = loader->outcomes[at].next_sibling)
        files[i].file = &loader->files.items[at];
    return files;
}

static void read_job(void *context, size_t first)
{
    struct loader *loader = context;
    struct file_outcome *outcomes = loader->outcomes;
    if (outcomes[first].first_sibling != first || outcomes[first].state != FILE_WAITING)
        return;
    size_t count;
    struct opened_file *files = open_siblings(loader, first, &count);
    int64_t limit = loader->memory_limit;
    int64_t share = min64(MOST_EVENT_BYTES_IN_PARALLEL, (limit - loader->held) / loader->request->threads);
    struct memory_budget budget = {loader->in_parallel ? max64(share, 0) : limit,
                                   loader->in_parallel ? 0 : loader->held};
    read_siblings(loader, files, count, &budget);
    outcomes[first].state = budget.used > budget.limit                    ? FILE_TOO_LARGE
                            : awaits_measured_range(loader, files, count) ? FILE_HAS_MEASURED
                                                                          : FILE_DONE;
    budget.used = 0;
    for (size_t i = 0; i < count; i++) {
        struct file_outcome *outcome = &outcomes[files[i].file - loader->files.items];
        free(outcome->failure);
        outcome->failure = opened_file_failed(&files[i]) ? string_copy(files[i].error.message) : NULL;
        outcome->failure_line = files[i].error.line;
        if (outcomes[first].state == FILE_DONE)
            keep_runs(loader, &files[i], &budget);
        sink_free(&files[i].sink);
    }
    loader->held += budget.used;
    free(files);
    int64_t files_read = atomic_fetch_add(&loader->files_read, (int64_t)count) + (int64_t)count;
    if (loader->in_parallel && loader->request->progress_update)
        loader->request->progress_update(files_read, (int64_t)loader->files.count);
}

static void show_bytes_read(void *context, int64_t done, int64_t total)
{
    ((const struct loader *)context)->request->progress_update(done, total);
}

static void announce(const struct loader *loader, const char *what)
{
    char *step = string_format("Reading %s", what);
    if (loader->request->progress_step)
        loader->request->progress_step(step);
    free(step);
}

static void set_waiting(struct loader *loader, enum progress_of_file state)
{
    for (size_t i = 0; i < loader->files.count; i++)
        if (loader->outcomes[i].state == state)
            loader->outcomes[i].state = FILE_WAITING;
}

static bool are_many(const struct loader *loader)
{
    return loader->request->threads > 1 && loader->files.count >= 4 * (size_t)loader->request->threads;
}

static void add_failure_as_error(struct loader *loader, size_t index)
{
    struct error error = {0};
    error_record(&error, loader->outcomes[index].failure_line, "%s", loader->outcomes[index].failure);
    char *described = error_describe(&error, loader->files.items[index].path);
    load_add_error(loader->load, "%s", described);
    free(described);
}

/* Many files get a thread each. A few, and those that turn out to be large, get all threads in turn. */
static bool read_waiting(struct loader *loader)
{
    const struct load_request *request = loader->request;
    struct read_options *options = &loader->reading.options;
    loader->in_parallel = are_many(loader);
    if (loader->in_parallel) {
        options->threads = 1;
        options->progress = NULL;
        loader->files_read = 0;
        announce(loader, "profiles");
        threads_expect_small_survivors();
        parallel_for(loader->files.count, request->threads, read_job, loader);
        set_waiting(loader, FILE_TOO_LARGE);
    }
    loader->in_parallel = false;
    options->threads = request->threads;
    options->progress = request->progress_update ? show_bytes_read : NULL;
    options->progress_context = loader;
    for (size_t i = 0; i < loader->files.count; i++) {
        if (loader->outcomes[i].first_sibling != i || loader->outcomes[i].state != FILE_WAITING)
            continue;
        announce(loader, path_base(loader->files.items[i].path));
        read_job(loader, i);
        /* To go on without it would give a result that depends on the machine's memory. */
        if (loader->outcomes[i].state == FILE_TOO_LARGE) {
            while (!loader->outcomes[i].failure && loader->outcomes[i].next_sibling)
                i = loader->outcomes[i].next_sibling;
            add_failure_as_error(loader, i);
            return false;
        }
    }
    return true;
}

static bool read_all(struct loader *loader)
{
    if (!read_waiting(loader))
        return false;
    bool any = false;
    for (size_t i = 0; i < loader->files.count; i++)
        any |= loader->outcomes[i].state == FILE_HAS_MEASURED;
    if (!any)
        return true;
    if (loader->any_without_range)
        notes_add(&loader->load->notes, &NOTE_PARTLY_MEASURED, 1, 0,
                  "only some runs have the range '%s', so all are taken whole", MEASURED_RANGE);
    else
        loader->reading.range = MEASURED_RANGE;
    loader->seeking_measured_range = false;
    set_waiting(loader, FILE_HAS_MEASURED);
    return read_waiting(loader);
}

static void discard(const struct load *load, struct loaded_run *loaded)
{
    if (load->release && loaded->kept)
        load->release(loaded->kept);
    run_free(loaded->run);
}

/* Only a saved baseline can have a pattern's factors without fitting it. */
static void take_runs(struct loader *loader, size_t index)
{
    struct load *load = loader->load;
    struct file_outcome *outcome = &loader->outcomes[index];
    const char *path = loader->files.items[index].path;
    bool fits = !outcome->run_count || outcome->has_factors;
    if (!fits && run_fact(outcome->runs->run, "saved from"))
        load_add_error(load, "%s: it was not saved with this --pattern; save it again from the profiles",
                       path);
    else if (!fits)
        load_add_unread(load, UNREAD_STRAY, path, 0, "it does not fit the pattern");
    load->runs =
        memory_reserve(load->runs, &load->capacity, load->count + outcome->run_count, sizeof *load->runs);
    for (size_t i = 0; i < outcome->run_count; i++) {
        if (fits)
            load->runs[load->count++] = outcome->runs[i];
        else
            discard(load, &outcome->runs[i]);
    }
}

/* A file named outright must be readable. In a folder the rest go on, so long as one is left. */
static void gather(struct loader *loader, bool was_read)
{
    struct load *load = loader->load;
    size_t errors_before = load->error_count;
    bool any_wanted = false;
    for (size_t i = 0; i < loader->files.count; i++) {
        const struct input_file *file = &loader->files.items[i];
        struct file_outcome *outcome = &loader->outcomes[i];
        take_runs(loader, i);
        if (was_read && outcome->failure && file->folder) {
            struct unread *unread =
                load_add_unread(load, UNREAD_FAILED, file->path, file->below, outcome->failure);
            unread->line = outcome->failure_line;
            input_file_label(&loader->files, file, loader->request->pattern, &unread->label);
        } else if (was_read && outcome->failure) {
            add_failure_as_error(loader, i);
        }
        any_wanted |= outcome->state != FILE_UNWANTED;
        if (i + 1 == loader->files.count || file[1].operand != file->operand) {
            if (!errors_before && file->folder && any_wanted &&
                (!load->count || load->runs[load->count - 1].origin.operand != file->operand))
                load_add_error(load, "%s: no file in the folder could be read",
                               loader->request->operands[file->operand]);
            any_wanted = false;
        }
        free(outcome->runs);
        free(outcome->failure);
    }
}

static void check_selection(struct loader *loader, const struct selection *selection)
{
    struct error error = {0};
    for (size_t i = 0; i < selection->wanted_count; i++)
        for (size_t j = 0; j < selection->wanted[i].count; j++)
            if (!offer_check(&loader->offer, selection->wanted[i].factor, selection->wanted[i].values[j],
                             &error)) {
                load_add_error(loader->load, "--where: %s", error.message);
                return;
            }
    for (size_t i = 0; i < selection->text_count; i++)
        if (!offer_check(&loader->offer, selection->texts[i].factor, selection->texts[i].value, &error)) {
            load_add_error(loader->load, "--label: %s", error.message);
            return;
        }
}

static void unread_free(struct unread *unread)
{
    free(unread->source);
    free(unread->reason);
    label_free(&unread->label);
}

static void apply_selection(struct loader *loader, const struct selection *selection)
{
    struct load *load = loader->load;
    size_t kept = 0;
    for (size_t i = 0; i < load->count; i++) {
        offer_add(&loader->offer, &load->runs[i].run->label);
        if (selection_admits(selection, &load->runs[i].run->label, false))
            load->runs[kept++] = load->runs[i];
        else
            discard(load, &load->runs[i]);
    }
    load->count = kept;
    kept = 0;
    for (size_t i = 0; i < load->unread_count; i++) {
        offer_add(&loader->offer, &load->unread[i].label);
        if (selection_admits(selection, &load->unread[i].label, true))
            load->unread[kept++] = load->unread[i];
        else
            unread_free(&load->unread[i]);
    }
    load->unread_count = kept;
    if (loader->offer.factors.count)
        check_selection(loader, selection);
    if (!load->error_count && !load->count && loader->offer.factors.count)
        load_add_error(load, "--where: no run that could be read has all these values");
}

static void check_factor_count(struct load *load)
{
    struct names factors = {0};
    for (size_t i = 0; i < load->count; i++)
        for (size_t j = 0; j < load->runs[i].run->label.factor_count; j++)
            names_intern_string(&factors, load->runs[i].run->label.factors[j].name);
    if (factors.count - (names_find(&factors, FACTOR_FOLDER) != NAME_NONE) -
            (names_find(&factors, FACTOR_NUMBER) != NAME_NONE) >
        OWN_FACTOR_LIMIT)
        load_add_error(load, "the runs have more than the limit of %d factors", OWN_FACTOR_LIMIT);
    names_free(&factors);
}

/* Where two stems are equal, only the paths tell the runs apart. */
static void make_titles_distinct(const struct load *load)
{
    struct names titles = {0};
    uint32_t *ids = memory_zeroed(load->count + 1, sizeof *ids);
    uint32_t *uses = memory_zeroed(load->count + 1, sizeof *uses);
    for (size_t i = 0; i < load->count; i++)
        uses[ids[i] = names_intern_string(&titles, load->runs[i].run->label.title)]++;
    for (size_t i = 0; i < load->count; i++) {
        struct run *run = load->runs[i].run;
        if (uses[ids[i]] > 1) {
            free(run->label.title);
            run->label.title = string_copy(run->source);
        }
    }
    free(uses);
    free(ids);
    names_free(&titles);
}

bool load_runs(struct load *load, const struct load_request *request)
{
    struct loader *loader = memory_zeroed(1, sizeof *loader);
    *load = (struct load){.release = request->release, .loader = loader};
    *loader = (struct loader){.load = load,
                              .request = request,
                              .memory_limit = request->memory_limit,
                              .one_run = request->one_run,
                              .reading = request->reading};
    loader->seeking_measured_range = request->prefer_measured_range && !reading_is_limited(&request->reading);
    bool found = input_files_find(&loader->files, load, request);
    load->files = memory_zeroed(loader->files.count + 1, sizeof(char *));
    for (; load->file_count < loader->files.count; load->file_count++)
        load->files[load->file_count] = loader->files.items[load->file_count].path;
    loader->in_parallel = are_many(loader);
    if (found && spool_pipes(loader)) {
        loader->outcomes = memory_zeroed(loader->files.count + 1, sizeof *loader->outcomes);
        link_siblings(loader);
        gather(loader, read_all(loader));
    }
    const struct selection *selection = request->selection;
    if (!load->error_count) {
        repeats_settle(load);
        check_factor_count(load);
    }
    bool misfits =
        request->pattern ? !load->count && !loader->offer.factors.count : !request->naming_is_accepted;
    if (misfits && request->operand_count == 1 && loader->files.folder_count)
        pattern_suggest(load, request->operands[0]);
    if (!load->error_count && selection && (selection->wanted_count || selection->text_count))
        apply_selection(loader, selection);
    offer_free(&loader->offer);
    make_titles_distinct(load);
    loader->request = NULL;
    return !load->error_count;
}

struct run *load_again(const struct load *load, const struct run *run, struct origin origin,
                       int64_t held_events, struct error *error)
{
    const struct loader *loader = load->loader;
    struct read_plan reading = loader->reading;
    reading.keep_events = true;
    reading.options.progress = NULL;
    struct memory_budget budget = {loader->memory_limit, loader->held};
    memory_budget_take(&budget, held_events);
    size_t count;
    struct opened_file *files = open_siblings(loader, loader->outcomes[origin.file].first_sibling, &count);
    siblings_read(&reading, &budget, files, count, loader->one_run);
    struct run *again = NULL;
    for (struct opened_file *opened = files; opened < files + count; opened++) {
        for (size_t i = 0; !again && i < opened->sink.run_count; i++)
            if (opened->sink.runs[i] && strcmp(opened->sink.runs[i]->source, run->source) == 0) {
                again = opened->sink.runs[i];
                opened->sink.runs[i] = NULL;
            }
        if (opened_file_failed(opened) &&
            (opened->file == &loader->files.items[origin.file] || budget.used > budget.limit))
            error_record(error, opened->error.line, "%s", opened->error.message);
        sink_free(&opened->sink);
    }
    free(files);
    if (!again || budget.used > budget.limit) {
        error_record(error, 0, "it changed while it was being read");
        run_free(again);
        return NULL;
    }
    label_free(&again->label);
    again->label = label_copy(&run->label);
    return again;
}

void load_free(struct load *load)
{
    for (size_t i = 0; i < load->count; i++)
        discard(load, &load->runs[i]);
    for (size_t i = 0; i < load->unread_count; i++)
        unread_free(&load->unread[i]);
    for (size_t i = 0; i < load->error_count; i++)
        free(load->errors[i]);
    notes_free(&load->notes);
    free(load->runs);
    free(load->files);
    free(load->unread);
    free(load->errors);
    if (load->loader) {
        input_files_free(&load->loader->files);
        staging_end(&load->loader->spools);
        free(load->loader->outcomes);
        free(load->loader);
    }
    *load = (struct load){0};
}
