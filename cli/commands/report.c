#include "cli/console.h"
#include "cli/figure_options.h"
#include "cli/ledger_options.h"
#include "cli/leftovers.h"
#include "cli/output.h"
#include "cli/publish.h"
#include "cli/study.h"
#include "os/files.h"
#include "plots/sweep_words.h"
#include "report/html/page.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

struct report {
    const struct arguments *arguments;
    struct loaded_study loaded;
    struct report_request request;
    struct outline outline;
    struct sweep sweep;
    struct gallery gallery;
    struct staging staging;
};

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
        run = load_again(&inputs->load, run, inputs->origins[row], (int64_t)held_events, &why);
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

static int load(struct report *report)
{
    const struct arguments *arguments = report->arguments;
    struct analysis_options options = ANALYSIS_DEFAULTS;
    bool once = is_read_once(arguments);
#ifdef M_MMAP_THRESHOLD
    /* Left to itself, glibc raises this as traces are freed, and its heap then holds more than any pair
     * needs. */
    if (!once)
        mallopt(M_MMAP_THRESHOLD, (int)MIB);
#endif
    struct study_request request = {.operands = arguments->operands,
                                    .operand_count = arguments->operand_count,
                                    .keep_events = once,
                                    .parts = once ? ANALYSIS_ALL : ANALYSIS_TRAFFIC | ANALYSIS_PLATFORM,
                                    .options = &options,
                                    .may_read_again = !once};
    int status = read_ledger_options(arguments, &options.ledger);
    return status == STATUS_OK ? study_load(&report->loaded, arguments, &request) : status;
}

/* A study that can be swept is, unasked. */
static int make_sweep(struct report *report)
{
    struct sweep_request request;
    int status =
        read_sweep_options(report->arguments, &report->loaded.inputs.table, &request, &report->request.axes);
    if (status != STATUS_OK)
        return status;
    enum sweep_obstacle obstacle = sweep_make(&report->sweep, &report->loaded.study, request);
    report->request.sweep = obstacle ? NULL : &report->sweep;
    if (!obstacle || !sweep_option_given(report->arguments))
        return STATUS_OK;
    struct error error = {0};
    sweep_refuse(&report->sweep, obstacle, &error);
    return refuse_error(NULL, &error);
}

static int announce(const struct report *report, const char *folder)
{
    if (report->gallery.lacks_gnuplot)
        say("gnuplot is not installed, so the page has no figures. Install it (Debian: gnuplot-nox) and run "
            "this again, or draw each script in %s with: gnuplot NAME.gp",
            folder);
    char *page = path_join(folder, page_file(0).text);
    say("wrote %s", page ? page : folder);
    free(page);
    return *report->gallery.failure.message ? refuse_error(NULL, &report->gallery.failure) : STATUS_OK;
}

static int write_pages(struct report *report)
{
    progress_step("Writing the report");
    const struct inputs *inputs = &report->loaded.inputs;
    outline_make(&report->outline, &report->loaded.study);
    struct report_request *request = &report->request;
    request->outline = &report->outline;
    request->lender = (struct run_lender){borrow, give_back, &report->loaded.inputs};
    request->threads = inputs_threads(report->arguments);
    report->gallery.folder = report->staging.folder;
    report->gallery.extra_format = (enum figure_format)option_number(report->arguments, "format", FIGURE_SVG);
    report->gallery.threads = request->threads;
    struct document conclusion = {0};
    struct error error = {0};
    int status = pages_write(&report->staging, request, &report->gallery, &conclusion, &error)
                     ? STATUS_OK
                     : refuse_error(NULL, &error);
    outline_free(&report->outline);
    char *leftovers = leftovers_find(&report->staging);
    if (status == STATUS_OK)
        status = output_publish(&report->staging, report->arguments, inputs->files, inputs->file_count);
    if (status == STATUS_OK)
        status = print_document(report->arguments, &conclusion);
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
    struct report report = {.arguments = arguments};
    int status = read_figure_options(arguments, &report.request.style);
    if (status == STATUS_OK)
        status = load(&report);
    if (status == STATUS_OK)
        status = make_sweep(&report);
    if (status == STATUS_OK)
        status = output_begin(&report.staging, folder);
    if (status == STATUS_OK)
        status = write_pages(&report);
    if (status == STATUS_OK)
        status = announce(&report, folder);

    staging_end(&report.staging);
    sweep_free(&report.sweep);
    study_unload(&report.loaded);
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
