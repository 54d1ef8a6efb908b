#include "cli/console.h"
#include "cli/figure_options.h"
#include "cli/ledger_options.h"
#include "cli/output.h"
#include "cli/publish.h"
#include "cli/study.h"
#include "os/files.h"
#include "plots/sweep_words.h"
#include "report/html/page.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

/* Only a trace is read again: all else was kept whole. */
static const struct analysis *borrow(void *context, const struct analysis *reduced, size_t held_events,
                                     struct error *error)
{
    const struct inputs *inputs = context;
    const struct run *run = reduced->run;
    if (reduced->parts == ANALYSIS_ALL)
        return reduced;
    if (run_has(run, DETAIL_TIMELINE) && !run->saved) {
        size_t row = 0;
        while (inputs->runs[row] != run)
            row++;
        struct error why = {0};
        run = load_again(&inputs->load, run, inputs->table.rows[row].origin, (int64_t)held_events, &why);
        if (!run)
            error_record(error, 0, "%s: %s", path_for_people(reduced->run->source), why.message);
    }
    return run ? analysis_make(run, ANALYSIS_ALL, &inputs->analysing) : NULL;
}

static void give_back(const struct analysis *whole, const struct analysis *reduced)
{
    struct run *again = whole->run == reduced->run ? NULL : (struct run *)whole->run;
    if (whole != reduced)
        analysis_free(whole);
    run_free(again);
}

/* A file or a pair will be held whole in any case, so it is read once. Under a limit it may not fit so. */
static bool is_read_once(const struct arguments *arguments)
{
    bool once = arguments->operand_count <= 2 && !option_given(arguments, "pairs") &&
                !option_given(arguments, "max-memory");
    for (size_t i = 0; once && i < arguments->operand_count; i++)
        once = !path_is_folder(arguments->operands[i]);
    return once;
}

static int load(struct loaded_study *loaded, const struct arguments *arguments)
{
    struct analysis_options options = ANALYSIS_DEFAULTS;
    bool once = is_read_once(arguments);
#ifdef M_MMAP_THRESHOLD
    /* Left to itself, glibc raises this as traces are freed, and its heap then holds more than any pair
     * needs. */
    if (!once)
        mallopt(M_MMAP_THRESHOLD, (int)MIB);
#endif
    struct input_request request = {.operands = arguments->operands,
                                    .operand_count = arguments->operand_count,
                                    .keep_events = once,
                                    .parts = once ? ANALYSIS_ALL : ANALYSIS_TRAFFIC | ANALYSIS_PLATFORM,
                                    .options = &options,
                                    .may_read_again = !once};
    int status = read_ledger_options(arguments, &options.ledger);
    return status == STATUS_OK ? study_load(loaded, arguments, &request) : status;
}

/* A study that can be swept is, unasked. */
static int make_sweep(struct report *report, struct sweep *sweep, const struct arguments *arguments)
{
    struct sweep_request request;
    int status = read_sweep_options(arguments, report->study->table, &request, &report->axes);
    if (status != STATUS_OK)
        return status;
    enum sweep_obstacle obstacle = sweep_make(sweep, report->study, request);
    report->sweep = obstacle ? NULL : sweep;
    if (!obstacle || !sweep_option_given(arguments))
        return STATUS_OK;
    sweep_refuse(sweep, obstacle, &report->error);
    return refuse_error(NULL, &report->error);
}

static int announce(const struct report *report, const char *folder)
{
    if (report->lacks_gnuplot)
        say("gnuplot is not installed, so the page has no figures. Install it (Debian: gnuplot-nox) and run "
            "this again, or draw each script in %s with: gnuplot NAME.gp",
            folder);
    char *page = path_join(folder, page_file(0).text);
    say("wrote %s", page ? page : folder);
    free(page);
    return *report->undrawn.message ? refuse_error(NULL, &report->undrawn) : STATUS_OK;
}

static int write_pages(struct report *report, const struct inputs *inputs, const struct arguments *arguments)
{
    progress_step("Writing the report");
    struct document conclusion = {0};
    int status = pages_write(report, &conclusion) ? STATUS_OK : refuse_error(NULL, &report->error);
    char *leftovers = leftovers_find(&report->staging);
    if (status == STATUS_OK)
        status = output_publish(&report->staging, arguments, inputs->files, inputs->file_count);
    if (status == STATUS_OK)
        status = print_document(arguments, &conclusion);
    if (status == STATUS_OK && leftovers)
        say("note: the folder also holds earlier figures or pages, which are not of this report: %s",
            leftovers);
    free(leftovers);
    document_free(&conclusion);
    return status;
}

static int run_report(const struct arguments *arguments)
{
    const char *folder = option_text(arguments, "output");
    if (!folder)
        return refuse_usage(arguments, "report needs a folder to write to: add -o DIR.");
    const char *extension = strrchr(path_base(folder), '.');
    if (extension && strcmp(extension, ".html") == 0 && !path_is_folder(folder))
        return refuse_usage(arguments, "-o takes a folder, such as out/, for index.html and its figures.");
    struct loaded_study loaded = {0};
    struct sweep sweep = {0};
    struct report report = {&loaded.study,
                            {borrow, give_back, &loaded.inputs},
                            .extra_format =
                                (enum figure_format)option_number(arguments, "format", FIGURE_SVG),
                            .threads = inputs_threads(arguments)};
    int status = read_figure_options(arguments, &report.style);
    if (status == STATUS_OK)
        status = load(&loaded, arguments);
    if (status == STATUS_OK)
        status = make_sweep(&report, &sweep, arguments);
    if (status == STATUS_OK)
        status = output_begin(&report.staging, folder);
    if (status == STATUS_OK)
        status = write_pages(&report, &loaded.inputs, arguments);
    if (status == STATUS_OK)
        status = announce(&report, folder);

    staging_end(&report.staging);
    sweep_free(&sweep);
    study_unload(&loaded);
    return status;
}

static const struct option OPTIONS[] = {
    {.name = "output",
     .letter = 'o',
     .type = OPTION_PATH,
     .value = "DIR",
     .help = "the folder to write to; it is created if need be"},
    {.name = "format",
     .type = OPTION_CHOICE,
     .value = "svg|png|pdf",
     .help = "draw the figures in this format too, beside the page [svg]"},
    FORCE_OPTION,
    {0},
};

const struct command command_report = {
    .name = "report",
    .summary = "the whole analysis as one page, with its figures",
    .usage = "[OPTION]... BASELINE CANDIDATE... -o DIR\n"
             "[OPTION]... FILE|FOLDER... -o DIR",
    .description = "Writes DIR/index.html: how much slower the candidate was, what to change, whether the "
                   "faults add up, then "
                   "figures, a zoomable timeline, tables and notes. The page needs no other file and no "
                   "network. Each figure's "
                   "gnuplot script and data lie beside it, to edit and run again.\n"
                   "It takes one run, a pair, or folders of pairs or ranks, and prints the conclusion too.",
    .examples = "umscope report explicit.csv managed.csv -o out/\n"
                "umscope report runs/ --format pdf -o out/",
    .options = {OPTIONS, FIGURE_OPTIONS, SWEEP_OPTIONS, STUDY_OPTIONS, LEDGER_OPTIONS, INPUT_OPTIONS},
    .run = run_report,
};
