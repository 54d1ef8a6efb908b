#include "analyze/ranks.h"
#include "cli/console.h"
#include "cli/figure_options.h"
#include "cli/output.h"
#include "cli/publish.h"
#include "cli/study.h"
#include "os/files.h"
#include "plots/figures.h"
#include "plots/sweep_words.h"
#include "report/study.h"
#include "trace/suggest.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* In the order of the command's first words. */
enum kind {
    TIMELINE,
    SLOWDOWN,
    RATIOS,
    BREAKDOWN,
    PAGES,
    RANKS,
    SWEEP
};

/* Of the analysis. The figures that need the matches are those that need the events. */
static const unsigned PARTS[SWEEP + 1] = {
    [TIMELINE] = ANALYSIS_MATCHES | ANALYSIS_PLATFORM,
    [BREAKDOWN] = ANALYSIS_TRAFFIC | ANALYSIS_PLATFORM,
    [PAGES] = ANALYSIS_MATCHES | ANALYSIS_TRAFFIC | ANALYSIS_ARRAYS | ANALYSIS_PLATFORM,
};

struct job {
    const struct arguments *arguments;
    const char *path;
    enum figure_format format;
    bool script_only;
    struct figure_style style;
    struct sweep_request sweep;
    struct sweep_axes axes;
    struct loaded_study loaded;
    /* Those that --only leaves. The study's pairs are borrowed. */
    struct study study;
    const struct analysis **runs;
    size_t run_count;
    struct document result; /* printed once the figure is written */
};

static void add_run(struct job *job, const struct analysis *run)
{
    for (size_t i = 0; i < job->run_count; i++)
        if (job->runs[i] == run)
            return;
    job->runs[job->run_count++] = run;
}

/* Different programs of a folder have no time scale in common, so the first that has a trace is drawn. */
static bool build_timeline(struct figure *figure, struct job *job, struct error *error)
{
    const struct comparison *end = job->study.pairs + job->study.pair_count;
    const struct comparison *first = job->study.pairs;
    while (first < end && !run_has(first->candidate.run, DETAIL_TIMELINE) &&
           !run_has(first->baseline.run, DETAIL_TIMELINE))
        first++;
    size_t all = job->run_count;
    if (first < end && job->loaded.inputs.table.rows->origin.in_folder) {
        job->run_count = 0;
        for (const struct comparison *pair = first; pair < end; pair++)
            if (same_text(pair->name, first->name)) {
                add_run(job, pair->baseline.analysis);
                add_run(job, pair->candidate.analysis);
            }
    }
    if (job->run_count < all)
        say("drawing %s; choose another program with --only NAME", name_of_text(first->name).text);
    return figure_timeline(figure, &job->style, job->runs, job->run_count, error);
}

static bool build_ranks(struct figure *figure, struct job *job, struct error *error)
{
    const char *only = option_text(job->arguments, "only");
    bool by_metric = job->loaded.study.metric.id != MEASURE_ACTIVE_NS;
    size_t metric = by_metric ? job->loaded.study.metric.id : MEASURES_OF_RANKS;
    if (by_metric && metric >= MEASURES_OF_RANKS)
        return error_set(error, "ranks are compared by their totals, and %s is not one",
                         option_text(job->arguments, "metric"));
    struct rank_sets sets = rank_sets_of(&job->loaded.inputs.table, NULL);
    const struct rank_set *chosen = NULL;
    for (const struct rank_set *set = sets.items; set < sets.items + sets.count && !chosen; set++)
        if (!only || same_text(set->title, only) || same_text(set->members[0]->run->label.name, only))
            chosen = set;
    if (chosen && sets.count > 1 && !same_text(chosen->title, only))
        say("drawing %s, one of %zu sets; choose another with --only, as in --only %s",
            name_of_text(chosen->title).text, sets.count,
            name_of_text(sets.items[chosen == sets.items].title).text);
    bool built = chosen
                     ? figure_ranks(figure, &job->style, chosen, metric, error)
                     : error_set(error,
                                 "found no ranks%s: give files named like NAME.rank0.csv and NAME.rank1.csv, "
                                 "or four or more repeats",
                                 only ? " of that name" : "");
    rank_sets_free(&sets);
    return built;
}

static bool build_sweep(struct figure *figure, struct job *job, struct error *error)
{
    struct sweep sweep;
    enum sweep_obstacle obstacle = sweep_make(&sweep, &job->loaded.study, job->sweep);
    bool built = obstacle ? sweep_refuse(&sweep, obstacle, error)
                          : figure_sweep(figure, &job->style, &sweep, &job->axes, error);
    if (built)
        sweep_describe(&job->result, &sweep);
    sweep_free(&sweep);
    return built;
}

static bool build(struct figure *figure, enum kind kind, struct job *job, struct error *error)
{
    switch (kind) {
    case TIMELINE:
        return build_timeline(figure, job, error);
    case SLOWDOWN:
        return figure_slowdown(figure, &job->style, &job->study, error);
    case RATIOS:
        return figure_ratios(figure, &job->style, &job->study, error);
    case BREAKDOWN:
        return figure_breakdown(figure, &job->style, &job->study, job->runs, job->run_count, error);
    case PAGES:
        return figure_pages(figure, &job->style, job->runs, job->run_count, error);
    case RANKS:
        return build_ranks(figure, job, error);
    default:
        return build_sweep(figure, job, error);
    }
}

/* Files named one by one are all drawn; a folder's repeats and ranks are stood for by one run each. */
static int choose_runs(struct job *job)
{
    const char *only = option_text(job->arguments, "only");
    const struct inputs *inputs = &job->loaded.inputs;
    const struct study *all = &job->loaded.study;
    job->runs = memory_zeroed(inputs->count, sizeof *job->runs);
    for (size_t i = 0; i < inputs->count; i++)
        if (!inputs->table.rows[i].origin.in_folder &&
            (!only || same_text(inputs->runs[i]->label.name, only)))
            add_run(job, inputs->analyses[i]);

    job->study = *all;
    job->study.outright = all->outright && !only;
    job->study.pairs = memory_zeroed(all->pair_count, sizeof *all->pairs);
    job->study.pair_count = 0;
    for (const struct comparison *pair = all->pairs; pair && pair < all->pairs + all->pair_count; pair++) {
        if (only && !same_text(pair->name, only))
            continue;
        job->study.pairs[job->study.pair_count++] = *pair;
        add_run(job, pair->baseline.analysis);
        add_run(job, pair->candidate.analysis);
    }
    for (size_t i = 0; i < all->unpaired_count; i++)
        if (!only || same_text(all->unpaired[i].run->label.name, only))
            add_run(job, all->unpaired[i].analysis);
    return job->run_count ? STATUS_OK
                          : refuse("--only %s: no program has that name; `umscope compare` lists them", only);
}

static bool choose_format(struct job *job)
{
    const char *dot = job->path ? strrchr(path_base(job->path), '.') : NULL;
    job->script_only = dot && strcasecmp(dot, ".gp") == 0;
    while (dot && !job->script_only && strcmp(dot + 1, figure_format_extension(job->format)) != 0)
        if (++job->format == FIGURE_FORMAT_COUNT)
            return false;
    return dot;
}

static int write_figure(const struct job *job, const struct figure *figure, struct staging *staging)
{
    const char *path = job->path;
    int stem = (int)(strrchr(path, '.') - path);
    char *name = string_slice(path_base(path), (size_t)(path + stem - path_base(path)));
    struct error error = {0};
    bool written = figure_write(figure, staging, name, job->format, &error);
    bool drawn = written && (job->script_only ||
                             figure_render(staging->folder, name, job->format, &error) == RENDER_DONE);
    free(name);
    const struct inputs *inputs = &job->loaded.inputs;
    int status = written ? output_publish(staging, job->arguments, inputs->files, inputs->file_count)
                         : refuse_error(NULL, &error);
    if (status != STATUS_OK)
        return status;
    if (!drawn)
        return refuse("%s. Wrote %.*s.gp and %.*s.dat; to draw %s, run: gnuplot %.*s.gp", error.message, stem,
                      path, stem, path, path, stem, path);
    struct name caption = figure->needs_caption
                              ? named("; its caption is in %.*s.caption.txt and .tex", stem, path)
                              : (struct name){""};
    if (job->script_only)
        say("wrote %s and %.*s.dat%s; to draw the figure, run: gnuplot %s", path, stem, path, caption.text,
            path);
    else
        say("wrote %s, with its script %.*s.gp and data %.*s.dat%s", path, stem, path, stem, path,
            caption.text);
    for (char *rest = figure->note, *line; (line = strsep(&rest, "\n"));)
        say("note: %s", line);
    return STATUS_OK;
}

static int run_plot(const struct arguments *arguments)
{
    enum kind kind = (enum kind)choice_position(arguments->command->first_words, arguments->operands[0]);
    struct job job = {arguments, .path = option_text(arguments, "output")};
    if (arguments->operand_count < 2 && !option_given(arguments, "pairs"))
        return refuse_usage(arguments, "name the profiles to draw, or a folder of them");
    if (kind != SWEEP && sweep_option_given(arguments))
        return refuse_usage(arguments, "--%s is for `plot sweep`", sweep_option_given(arguments));
    if (kind == SWEEP && option_given(arguments, "only"))
        return refuse_usage(arguments, "choose a sweep's runs with --where FACTOR=VALUE, not --only");
    if (!choose_format(&job))
        return refuse_usage(arguments, "give -o with a name that ends in .svg, .png, .pdf or .gp");

    struct staging staging = {0};
    struct figure figure = {0};
    struct error error = {0};
    struct input_request request = {.operands = arguments->operands + 1,
                                    .operand_count = arguments->operand_count - 1,
                                    .keep_events = PARTS[kind] & ANALYSIS_MATCHES,
                                    .parts = PARTS[kind]};
    int status = read_figure_options(arguments, &job.style);
    if (status == STATUS_OK)
        status = output_begin_beside(&staging, job.path);
    if (status == STATUS_OK)
        status = study_load(&job.loaded, arguments, &request);
    if (status == STATUS_OK && kind == SWEEP)
        status = read_sweep_options(arguments, &job.loaded.inputs.table, &job.sweep, &job.axes);
    else if (status == STATUS_OK && kind != RANKS)
        status = choose_runs(&job);
    if (status == STATUS_OK) {
        progress_step("Drawing");
        status = build(&figure, kind, &job, &error) ? write_figure(&job, &figure, &staging)
                                                    : refuse_error(NULL, &error);
    }
    if (status == STATUS_OK && job.result.count)
        status = print_document(arguments, &job.result);
    document_free(&job.result);
    figure_free(&figure);
    staging_end(&staging);
    free(job.study.pairs);
    free((void *)job.runs);
    study_unload(&job.loaded);
    return status;
}

static const struct option OPTIONS[] = {
    {.name = "output",
     .letter = 'o',
     .type = OPTION_PATH,
     .value = "OUT",
     .help = "the figure: a name ending in .svg, .png or .pdf, or in .gp for only its script and data"},
    {.name = "only", .type = OPTION_TEXT, .value = "NAME", .help = "draw only this program of a folder"},
    FORCE_OPTION,
    {0},
};

const struct command command_plot = {
    .name = "plot",
    .summary = "draw one figure, with a gnuplot script and data to edit",
    .usage = "timeline|slowdown|ratios|breakdown|pages|ranks|sweep INPUT... -o OUT.svg|png|pdf|gp",
    .description =
        "timeline: kernels, transfers and faults against time, for runs aligned at their first kernel. Needs "
        "traces.\n"
        "slowdown: each pair's ratio, beside where the time went or the values of --metric.\n"
        "ratios: the slowdowns alone, as columns grouped by program, for a suite of benchmarks.\n"
        "breakdown: bytes moved each way, with avoidable traffic hatched.\n"
        "pages: address against time, showing where each page lives. Needs traces with addresses.\n"
        "ranks: each measure against rank, for a folder of per-rank profiles.\n"
        "sweep: a measure, ratio or speed-up against a numeric factor, in lines and panels.\n"
        "OUT.gp and OUT.dat are written beside the figure, even without gnuplot. Edit them and run `gnuplot "
        "OUT.gp` "
        "to draw it again. Several folders give grouped bars.",
    .examples = "umscope plot timeline explicit.csv managed.csv -o timeline.svg\n"
                "umscope plot slowdown v100/ h100/ --theme paper --width 3.3in -o slowdown.pdf\n"
                "umscope plot sweep runs/ --pattern '{app}_{percent}' --baseline percent=100 -o sweep.pdf\n"
                "umscope plot pages managed.nvvp --from 1.2s --to 1.3s -o pages.png",
    .first_words = "timeline|slowdown|ratios|breakdown|pages|ranks|sweep",
    .options = {OPTIONS, FIGURE_OPTIONS, SWEEP_OPTIONS, STUDY_OPTIONS, INPUT_OPTIONS},
    .run = run_plot,
};
