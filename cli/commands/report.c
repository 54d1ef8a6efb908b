#include "cli/console.h"
#include "cli/ledger_options.h"
#include "cli/leftovers.h"
#include "cli/output.h"
#include "cli/publish.h"
#include "cli/study.h"
#include "os/files.h"
#include "report/html/page.h"

#include <stdlib.h>
#include <string.h>

struct report {
    const struct arguments *arguments;
    struct loaded_study loaded;
    struct outline outline;
    const struct analysis *again[CHAPTER_LIMIT][FIGURE_RUN_LIMIT];
    int64_t held_events;
    struct analysis_options analysing;
    struct gallery gallery;
    struct staging staging;
};

/* Runs lost their events as they were read. Those that get a chapter are read again. */
static int restore_events(struct report *report, const struct analysis **shown, const struct analysis **again)
{
    const struct run *run = (*shown)->run;
    if (run->saved || !run_has(run, DETAIL_TIMELINE))
        return STATUS_OK;
    *again = inputs_read_again(&report->loaded.inputs, run, ANALYSIS_ALL, report->held_events);
    if (!*again)
        return STATUS_UNUSABLE;
    report->held_events += (int64_t)(*again)->run->event_count;
    *shown = *again;
    return STATUS_OK;
}

static int load(struct report *report)
{
    const struct arguments *arguments = report->arguments;
    struct study_request request = {.operands = arguments->operands,
                                    .operand_count = arguments->operand_count,
                                    .parts = ANALYSIS_ALL,
                                    .options = &report->analysing,
                                    .may_read_again = true};
    int status = study_load(&report->loaded, arguments, &request);
    if (status != STATUS_OK)
        return status;
    struct outline *outline = &report->outline;
    outline_make(outline, &report->loaded.study, report->loaded.inputs.analyses, report->loaded.inputs.count);
    for (size_t i = 0; i < outline->chapter_count; i++)
        for (size_t j = 0; j < outline->chapters[i].run_count && status == STATUS_OK; j++)
            status = restore_events(report, &outline->chapters[i].runs[j], &report->again[i][j]);
    return status;
}

static int draw(struct report *report)
{
    progress_step("Drawing figures");
    struct error error = {0};
    report->gallery.folder = report->staging.folder;
    report->gallery.extra_format = (enum figure_format)option_number(report->arguments, "format", FIGURE_SVG);
    bool written =
        gallery_draw(&report->gallery, &report->outline, inputs_threads(report->arguments), &error);
    return written ? STATUS_OK : refuse_error(NULL, &error);
}

static int announce(const struct report *report, const char *folder)
{
    const struct picture *failed = gallery_find(&report->gallery, RENDER_FAILED);
    if (gallery_find(&report->gallery, RENDER_NO_GNUPLOT))
        say("gnuplot is not installed, so the page has no figures. Install it (Debian: gnuplot-nox) and run "
            "this again, or draw each script in %s with: gnuplot NAME.gp",
            folder);
    char *page = path_join(folder, "index.html");
    say("wrote %s", page ? page : folder);
    free(page);
    return failed ? refuse("the %s figure is missing from it: %s", failed->stem, failed->error.message)
                  : STATUS_OK;
}

static int write_page(struct report *report)
{
    progress_step("Writing the page");
    const struct inputs *inputs = &report->loaded.inputs;
    struct page_input input = {&report->outline, &report->gallery, inputs->runs,
                               inputs->count,    inputs->failures, inputs->failure_count};
    struct text page = {0};
    struct document conclusion = {0};
    page_write(&page, &input, &conclusion);
    int status = output_write(&report->staging, "index.html", &page);
    char *leftovers = leftovers_find(&report->staging);
    if (status == STATUS_OK)
        status = output_publish(&report->staging, report->arguments, inputs->files, inputs->file_count);
    if (status == STATUS_OK)
        status = print_document(report->arguments, &conclusion);
    if (status == STATUS_OK && leftovers)
        say("note: the folder also holds earlier figures, which are not of this report: %s", leftovers);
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
    report.analysing =
        (struct analysis_options){option_number(arguments, "gap", DEFAULT_GAP_CAP), .names = NULL};
    int status = read_ledger_options(arguments, &report.analysing.ledger);
    if (status == STATUS_OK)
        status = load(&report);
    if (status == STATUS_OK)
        status = output_begin(&report.staging, folder);
    if (status == STATUS_OK)
        status = draw(&report);
    if (status == STATUS_OK)
        status = write_page(&report);
    if (status == STATUS_OK)
        status = announce(&report, folder);

    staging_end(&report.staging);
    gallery_free(&report.gallery);
    for (size_t i = 0; i < report.outline.chapter_count; i++)
        for (size_t j = 0; j < FIGURE_RUN_LIMIT; j++)
            inputs_release(report.again[i][j]);
    outline_free(&report.outline);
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
    .options = {OPTIONS, STUDY_OPTIONS, LEDGER_OPTIONS, INPUT_OPTIONS},
    .run = run_report,
};
