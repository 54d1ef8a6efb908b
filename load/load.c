#include "load/selection.h"
#include "load/steps.h"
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

struct loader {
    struct load *load;
    struct load_request request; /* what it points to lasts only while loading */
    struct input_files files;
    struct offer offer; /* also of the runs that --where left out */
    struct staging spools;
    bool seeking_measured_range, in_parallel;
    atomic_bool any_without_range, any_with_range;
    atomic_int_least64_t held; /* bytes of the events that runs have kept */
    atomic_int_least64_t files_read;
};

void load_add_error(struct load *load, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    APPEND(load->errors, load->error_count, load->error_capacity, string_vformat(format, arguments));
    va_end(arguments);
}

struct unread *load_add_unread(struct load *load, enum unread_kind kind, const char *source, size_t below,
                               const char *reason)
{
    APPEND(load->unread, load->unread_count, load->unread_capacity,
           (struct unread){kind, string_copy(source), below, string_copy(reason), 0, LABEL_NONE});
    return &load->unread[load->unread_count - 1];
}

static bool are_many(const struct loader *loader)
{
    return loader->request.threads > 1 && loader->files.count >= 4 * (size_t)loader->request.threads;
}

/* A pipe gives its bytes once, so it is copied if it may be read again. */
static bool spool_pipes(struct loader *loader)
{
    bool rereads = loader->request.may_read_again || loader->seeking_measured_range ||
                   reading_is_limited(&loader->request.reading) ||
                   (loader->request.reading.keep_events && are_many(loader));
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
    const struct load_request *request = &loader->request;
    if (!file->fits || !request->selection->wanted_count)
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
    struct input_file **last_of_stem = memory_zeroed(loader->files.count + 1, sizeof(struct input_file *));
    for (size_t i = 0; i < loader->files.count; i++) {
        struct input_file *file = &loader->files.items[i];
        if (is_unwanted(loader, file)) {
            file->state = FILE_UNWANTED;
            continue;
        }
        struct input_file **last =
            &last_of_stem[loader->request.one_run ? 0 : names_intern(&stems, file->path, file->stem_end)];
        if (*last)
            (*last)->next_sibling = file;
        file->first_sibling = *last ? (*last)->first_sibling : file;
        *last = file;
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
    const struct load_request *request = &loader->request;
    struct input_file *file = opened->file;
    struct origin origin = {file->operand, (size_t)(file - loader->files.items), file->folder != 0,
                            file->folder ? file->below : 0};
    if (!file->folder && loader->files.count <= MOST_FILES_LOOKED_BESIDE && !request->names_only)
        siblings_mention_richer(&loader->files, &request->reading, opened);
    if (opened->sink.run_count)
        file->runs = memory_zeroed(opened->sink.run_count, sizeof *file->runs);
    for (size_t i = 0; i < opened->sink.run_count; i++) {
        struct run *run = opened->sink.runs[i];
        if (!run)
            continue;
        opened->sink.runs[i] = NULL;
        input_file_label(&loader->files, file, request->pattern, &run->label);
        run->label.title = title_of(loader, file, run);
        run->label.kernels = hash_kernel_names(run);
        if (!file->run_count)
            file->has_factors = has_factors_of(&run->label, request->pattern);
        struct loaded_run *loaded = &file->runs[file->run_count++];
        *loaded = (struct loaded_run){run, origin, run_tally(run, KIND(EVENT_KERNEL)).count, NULL};
        request->reduce(request->context, loaded, request->reading.options.threads);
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
    if (any)
        loader->any_with_range = true;
    return any;
}

static struct opened_file *open_siblings(struct input_file *first, size_t *count)
{
    *count = 1;
    for (const struct input_file *file = first; file->next_sibling; file = file->next_sibling)
        ++*count;
    struct opened_file *files = memory_zeroed(*count, sizeof *files);
    for (size_t i = 0; first; first = first->next_sibling)
        files[i++].file = first;
    return files;
}

static bool is_waiting(const struct input_file *file)
{
    return file->first_sibling == file && file->state == FILE_WAITING;
}

static void read_job(void *context, size_t index)
{
    struct loader *loader = context;
    const struct load_request *request = &loader->request;
    struct input_file *first = &loader->files.items[index];
    if (!is_waiting(first))
        return;
    size_t count;
    struct opened_file *files = open_siblings(first, &count);
    int64_t limit = request->memory_limit;
    int64_t share = min64(MOST_EVENT_BYTES_IN_PARALLEL, (limit - loader->held) / request->threads);
    struct memory_budget budget = {loader->in_parallel ? max64(share, 0) : limit,
                                   loader->in_parallel ? 0 : loader->held};
    if (request->names_only)
        siblings_name(files, count);
    else
        siblings_read(&request->reading, &budget, files, count, request->one_run);
    first->state = budget.used > budget.limit                    ? FILE_TOO_LARGE
                   : awaits_measured_range(loader, files, count) ? FILE_HAS_MEASURED
                                                                 : FILE_DONE;
    budget.used = 0;
    for (struct opened_file *opened = files; opened < files + count; opened++) {
        free(opened->file->failure);
        opened->file->failure = opened_file_failed(opened) ? string_copy(opened->error.message) : NULL;
        opened->file->failure_line = opened->error.line;
        if (first->state == FILE_DONE)
            keep_runs(loader, opened, &budget);
        sink_free(&opened->sink);
    }
    if (budget.used)
        loader->held += budget.used;
    free(files);
    int64_t files_read = atomic_fetch_add(&loader->files_read, (int64_t)count) + (int64_t)count;
    if (loader->in_parallel)
        request->progress_update(files_read, (int64_t)loader->files.count);
}

static void show_bytes_read(void *context, int64_t done, int64_t total)
{
    ((const struct load_request *)context)->progress_update(done, total);
}

static void set_waiting(struct loader *loader, enum progress_of_file state)
{
    for (size_t i = 0; i < loader->files.count; i++)
        if (loader->files.items[i].state == state)
            loader->files.items[i].state = FILE_WAITING;
}

static void add_failure_as_error(struct load *load, const struct input_file *file)
{
    APPEND(load->errors, load->error_count, load->error_capacity,
           unread_describe(
               &(struct unread){.source = file->path, .reason = file->failure, .line = file->failure_line}));
}

/* Many files get a thread each. A few, and those that turn out to be large, get all threads in turn. */
static bool read_waiting(struct loader *loader)
{
    struct load_request *request = &loader->request;
    struct read_options *options = &request->reading.options;
    loader->in_parallel = are_many(loader);
    if (loader->in_parallel) {
        options->threads = 1;
        options->progress = NULL;
        loader->files_read = 0;
        request->progress_step("Reading profiles");
        threads_expect_small_survivors();
        parallel_for(loader->files.count, request->threads, read_job, loader);
        set_waiting(loader, FILE_TOO_LARGE);
    }
    loader->in_parallel = false;
    options->threads = request->threads;
    options->progress = show_bytes_read;
    options->progress_context = request;
    for (size_t i = 0; i < loader->files.count; i++) {
        const struct input_file *file = &loader->files.items[i];
        if (!is_waiting(file))
            continue;
        char *step = string_format("Reading %s", path_base(file->path));
        request->progress_step(step);
        free(step);
        read_job(loader, i);
        /* To go on without it would give a result that depends on the machine's memory. */
        if (file->state == FILE_TOO_LARGE) {
            while (!file->failure && file->next_sibling)
                file = file->next_sibling;
            add_failure_as_error(loader->load, file);
            return false;
        }
    }
    return true;
}

static bool read_all(struct loader *loader)
{
    if (!read_waiting(loader))
        return false;
    if (!loader->any_with_range)
        return true;
    if (loader->any_without_range)
        notes_add(&loader->load->notes, &NOTE_PARTLY_MEASURED, 1, 0,
                  "only some runs have the range '%s', so all are taken whole", MEASURED_RANGE);
    else
        loader->request.reading.range = MEASURED_RANGE;
    loader->seeking_measured_range = false;
    set_waiting(loader, FILE_HAS_MEASURED);
    return read_waiting(loader);
}

static void discard(const struct load *load, struct loaded_run *loaded)
{
    if (loaded->kept)
        load->loader->request.release(loaded->kept);
    run_free(loaded->run);
}

/* Only a saved baseline can have a pattern's factors without fitting it. */
static void take_runs(struct load *load, struct input_file *file)
{
    bool fits = !file->run_count || file->has_factors;
    if (!fits && run_fact(file->runs->run, "saved from"))
        load_add_error(load, "%s: it was not saved with this --pattern; save it again from the profiles",
                       file->path);
    else if (!fits)
        load_add_unread(load, UNREAD_STRAY, file->path, 0, "it does not fit the pattern");
    for (size_t i = 0; i < file->run_count; i++)
        if (fits)
            APPEND(load->runs, load->count, load->capacity, file->runs[i]);
        else
            discard(load, &file->runs[i]);
}

/* A file named outright must be readable. In a folder the rest go on, so long as one is left. */
static void gather(struct loader *loader, bool was_read)
{
    struct load *load = loader->load;
    size_t errors_before = load->error_count;
    bool any_wanted = false;
    for (size_t i = 0; i < loader->files.count; i++) {
        struct input_file *file = &loader->files.items[i];
        take_runs(load, file);
        if (was_read && file->failure && file->folder) {
            struct unread *unread =
                load_add_unread(load, UNREAD_FAILED, file->path, file->below, file->failure);
            unread->line = file->failure_line;
            input_file_label(&loader->files, file, loader->request.pattern, &unread->label);
        } else if (was_read && file->failure) {
            add_failure_as_error(load, file);
        }
        any_wanted |= file->state != FILE_UNWANTED;
        if (i + 1 == loader->files.count || file[1].operand != file->operand) {
            if (!errors_before && file->folder && any_wanted &&
                (!load->count || load->runs[load->count - 1].origin.operand != file->operand))
                load_add_error(load, "%s: no file in the folder could be read",
                               loader->request.operands[file->operand]);
            any_wanted = false;
        }
        free(file->runs);
        free(file->failure);
    }
}

static void check_selection(struct loader *loader, const struct selection *selection)
{
    struct error error = {0};
    for (size_t i = 0; i < selection->wanted_count; i++)
        for (size_t j = 0; j < selection->wanted[i].count; j++)
            offer_check(&loader->offer, selection->wanted[i].factor, selection->wanted[i].values[j], &error);
    const char *option = *error.message ? "where" : "label";
    for (size_t i = 0; i < selection->text_count; i++)
        offer_check(&loader->offer, selection->texts[i].factor, selection->texts[i].value, &error);
    if (*error.message)
        load_add_error(loader->load, "--%s: %s", option, error.message);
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

void load_runs(struct load *load, const struct load_request *request)
{
    static char standard_input[] = "/dev/stdin";
    struct loader *loader = memory_zeroed(1, sizeof *loader);
    *load = (struct load){.loader = loader};
    *loader = (struct loader){.load = load, .request = *request};
    loader->seeking_measured_range = request->prefer_measured_range && !reading_is_limited(&request->reading);
    bool found = input_files_find(&loader->files, load, request);
    load->files = memory_zeroed(loader->files.count + 1, sizeof(char *));
    for (; load->file_count < loader->files.count; load->file_count++) {
        char *path = loader->files.items[load->file_count].path;
        load->files[load->file_count] = strcmp(path, "-") == 0 ? standard_input : path;
    }
    if (found && spool_pipes(loader)) {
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
    if (!load->error_count && (selection->wanted_count || selection->text_count))
        apply_selection(loader, selection);
    offer_free(&loader->offer);
    make_titles_distinct(load);
}

struct run *load_again(const struct load *load, const struct run *run, struct origin origin,
                       int64_t held_events, struct error *error)
{
    const struct loader *loader = load->loader;
    struct read_plan reading = loader->request.reading;
    reading.keep_events = true;
    reading.options.progress = NULL;
    struct memory_budget budget = {loader->request.memory_limit, loader->held};
    memory_budget_take(&budget, held_events);
    size_t count;
    struct opened_file *files = open_siblings(loader->files.items[origin.file].first_sibling, &count);
    siblings_read(&reading, &budget, files, count, loader->request.one_run);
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
        free(load->loader);
    }
    *load = (struct load){0};
}
