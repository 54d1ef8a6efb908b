#include "cli/collection.h"
#include "cli/console.h"
#include "cli/output.h"
#include "collect/collection/catalog.h"
#include "os/files.h"

#include <stdlib.h>
#include <string.h>

enum {
    USUAL_REPEATS = 5,
    USUAL_WARMUPS = 1,
    MOST_ROUNDS = 1000,
    PAIR_WORDS = 3
};

static const struct option OPTIONS[] = {
    {.name = "output", .letter = 'o', .type = OPTION_PATH, .value = "DIR", .help = "the collection's folder"},
    {.name = "list", .help = "list the benchmarks that are built"},
    {.name = "variants",
     .type = OPTION_TEXT,
     .value = "LIST",
     .help = "benchmark variants, with commas between [all that are built]"},
    {.name = "size", .type = OPTION_COUNT, .value = "N", .help = "problem size; see a benchmark's --help"},
    {.name = "steps",
     .type = OPTION_COUNT,
     .value = "N",
     .help = "iterations, for benchmarks that take them"},
    {.name = "benchmarks",
     .type = OPTION_PATH,
     .value = "DIR",
     .help = "where the benchmarks are [installed with umscope]"},
    {.name = "pair",
     .type = OPTION_TEXT,
     .value = "NAME CMD_A CMD_B",
     .repeats = true,
     .help = "two commands of your own, the baseline first"},
    {.name = "labels",
     .type = OPTION_TEXT,
     .value = "A,B",
     .help = "variant names for a pair's commands [explicit,managed]"},
    {.name = "param",
     .type = OPTION_TEXT,
     .value = "NAME=LIST",
     .repeats = true,
     .help =
         "run at each of these values, as {NAME} in a pair's commands, or as the benchmarks' size or steps"},
    {.name = "timeout",
     .type = OPTION_TIME,
     .value = "TIME",
     .help = "stop a run that takes longer, and count it as failed [none]"},
    {.name = "repeats", .type = OPTION_COUNT, .value = "N", .help = "recorded runs of each variant [5]"},
    {.name = "warmups",
     .type = OPTION_COUNT,
     .value = "N",
     .help = "discarded runs of each variant before those [1]"},
    {.name = "fresh", .help = "replace earlier runs of the chosen benchmarks and pairs instead of resuming"},
    {.name = "dry-run", .letter = 'n', .help = "print the commands and run nothing"},
    {.name = "with", .type = OPTION_CHOICE, .value = "nvprof|nsys|cupti|auto", .help = "the profiler [auto]"},
    {.name = "profiler-path", .type = OPTION_PATH, .value = "PATH", .help = "where that profiler is"},
    {.name = "slurm", .help = "submit a job array, and a job that writes DIR/report after it"},
    {.name = "sbatch",
     .type = OPTION_TEXT,
     .value = "OPTION",
     .repeats = true,
     .help = "for both jobs, as --sbatch=--partition=gpu"},
    {.name = "report-sbatch",
     .type = OPTION_TEXT,
     .value = "OPTION",
     .repeats = true,
     .help = "for the report job alone"},
    {0},
};

static bool read_catalog(const struct arguments *arguments, struct catalog *catalog, struct error *error)
{
    struct words choices = {0};
    words_add_all(&choices, arguments->operands);
    /* Not all of them: the microbenchmarks' ratios would swamp the mean that is compared with the paper's. */
    if (!choices.count)
        words_add(&choices, option_given(arguments, "list") ? "all" : "paper");
    bool read = catalog_read(catalog, option_text(arguments, "benchmarks"), &choices, error);
    words_free(&choices);
    return read;
}

static int print_catalog(const struct arguments *arguments, const struct catalog *catalog)
{
    static const struct column COLUMNS[] = {
        {.title = "Benchmark", .type = COLUMN_TEXT},
        {.title = "Group", .type = COLUMN_TEXT},
        {.title = "What it does", .type = COLUMN_TEXT},
    };
    struct table *table = table_new(COLUMNS, COUNT_OF(COLUMNS));
    struct words variants = {0};
    for (size_t i = 0; i < catalog->count; i++) {
        const struct catalog_entry *entry = &catalog->entries[i];
        table_text(table, entry->name);
        table_text(table, entry->group);
        table_text(table, entry->description);
        for (size_t j = 0; j < entry->variants.count; j++)
            if (!words_contain(&variants, entry->variants.items[j]))
                words_add(&variants, entry->variants.items[j]);
    }
    char *names = words_quote(&variants);
    struct document document = {0};
    document_table(&document, table);
    document_fact(&document, "Variants", "%s", names);
    free(names);
    words_free(&variants);
    return print_document(arguments, &document);
}

static int list_benchmarks(const struct arguments *arguments)
{
    struct catalog catalog;
    struct error error = {0};
    int status = read_catalog(arguments, &catalog, &error) ? print_catalog(arguments, &catalog)
                                                           : refuse_error(NULL, &error);
    catalog_free(&catalog);
    return status;
}

static bool wants_benchmarks(const struct arguments *arguments)
{
    return arguments->operand_count > 0 || !option_given(arguments, "pair");
}

static int check_usage(const struct arguments *arguments)
{
    const bool benchmarks = wants_benchmarks(arguments);
    const bool slurm = option_given(arguments, "slurm");
    const struct {
        const char *option, *needs;
        bool has;
    } rules[] = {
        {"variants", "benchmarks; --labels names a pair's variants", benchmarks},
        {"size", "benchmarks", benchmarks},
        {"steps", "benchmarks", benchmarks},
        {"labels", "--pair", option_given(arguments, "pair")},
        {"sbatch", "--slurm", slurm},
        {"report-sbatch", "--slurm", slurm},
        {"profiler-path", "--with nvprof, nsys or cupti",
         option_number(arguments, "with", ROUTE_AUTO) != ROUTE_AUTO},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (option_given(arguments, rules[i].option) && !rules[i].has)
            return refuse_usage(arguments, "--%s is only for use with %s.", rules[i].option, rules[i].needs);

    const char *folder = option_text(arguments, "output");
    int64_t repeats = option_number(arguments, "repeats", USUAL_REPEATS);
    if (!folder || !*folder)
        return refuse_usage(arguments, "collect needs a folder: -o DIR.");
    if (path_exists(folder) && !path_is_folder(folder))
        return refuse("%s is not a folder", folder);
    if (repeats < 1 || repeats > MOST_ROUNDS || option_number(arguments, "warmups", 0) > MOST_ROUNDS)
        return refuse_usage(arguments, "--repeats takes 1 to %d, and --warmups 0 to %d.", MOST_ROUNDS,
                            MOST_ROUNDS);
    if (option_number(arguments, "size", 1) < 1 || option_number(arguments, "steps", 1) < 1)
        return refuse_usage(arguments, "--size and --steps must be at least 1.");
    if (option_number(arguments, "timeout", 1) < 1)
        return refuse_usage(arguments, "--timeout must be more than zero.");
    return STATUS_OK;
}

static bool add_parameters(const struct arguments *arguments, struct collection *collection,
                           struct error *error)
{
    for (size_t i = 0; option_text_at(arguments, "param", i); i++)
        if (!collection_add_parameter(collection, option_text_at(arguments, "param", i), error))
            return false;
    return true;
}

static bool add_benchmarks(const struct arguments *arguments, struct collection *collection,
                           struct error *error)
{
    struct benchmark_settings settings = {.size = option_number(arguments, "size", 0),
                                          .steps = option_number(arguments, "steps", 0)};
    if (option_given(arguments, "variants"))
        words_add_pieces(&settings.variants, option_text(arguments, "variants"), ',');
    struct catalog catalog;
    bool added = read_catalog(arguments, &catalog, error) &&
                 collection_add_benchmarks(collection, &catalog, &settings, error);
    catalog_free(&catalog);
    words_free(&settings.variants);
    return added;
}

static bool add_pairs(const struct arguments *arguments, struct collection *collection, struct error *error)
{
    const char *labels =
        option_given(arguments, "labels") ? option_text(arguments, "labels") : "explicit,managed";
    for (size_t at = 0; option_text_at(arguments, "pair", at); at += PAIR_WORDS) {
        const char *pair[PAIR_WORDS];
        for (size_t i = 0; i < PAIR_WORDS; i++)
            pair[i] = option_text_at(arguments, "pair", at + i);
        if (!collection_add_pair(collection, pair, labels, error))
            return false;
    }
    return true;
}

static char *without_final_slashes(const char *path)
{
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    return string_slice(path, length);
}

static int run(const struct arguments *arguments)
{
    if (option_given(arguments, "list"))
        return list_benchmarks(arguments);
    int status = check_usage(arguments);
    if (status != STATUS_OK)
        return status;

    char *folder = without_final_slashes(option_text(arguments, "output"));
    struct collection collection = {.folder = folder,
                                    .repeats = (int)option_number(arguments, "repeats", USUAL_REPEATS),
                                    .warmups = (int)option_number(arguments, "warmups", USUAL_WARMUPS),
                                    .timeout_ns = option_number(arguments, "timeout", 0),
                                    .fresh = option_given(arguments, "fresh")};
    struct profiler_wish wish = {.kind = (enum route_kind)option_number(arguments, "with", ROUTE_AUTO),
                                 .path = option_text(arguments, "profiler-path")};
    struct error error = {0};
    if (!add_parameters(arguments, &collection, &error) ||
        (wants_benchmarks(arguments) && !add_benchmarks(arguments, &collection, &error)) ||
        !add_pairs(arguments, &collection, &error))
        status = refuse_error(NULL, &error);
    else if (option_given(arguments, "slurm"))
        status = collection_on_slurm(arguments, &collection, &wish);
    else if (option_given(arguments, "dry-run"))
        status = collection_print(&collection, &wish);
    else
        status = collection_here(&collection, &wish);
    collection_free(&collection);
    free(folder);
    return status;
}

const struct command command_collect = {
    .name = "collect",
    .summary = "profile the benchmarks, or your own pairs, with repeats",
    .usage = "-o DIR [BENCHMARK|GROUP...]\n"
             "-o DIR --pair NAME CMD_A CMD_B\n"
             "--list",
    .description = "Records every variant of each benchmark or pair as DIR/NAME-VARIANT-REPEAT, ready for "
                   "`umscope report DIR`. Variants take turns, after a warm-up. The groups are paper (the "
                   "ten of Li et al. 2015, and the default), micro, extra and all.\n"
                   "The same command resumes an interrupted collection, and refuses to if the program, its "
                   "arguments, the profiler or the GPU has changed. A failed run leaves its output in "
                   "DIR/logs and no profile; the rest go on, and the exit status is 1.\n"
                   "A pair's commands are split into words as by a shell, but no shell runs them.\n"
                   "With --param size=256,512 the runs go to DIR/size=256 and DIR/size=512, which every "
                   "command reads as a factor.",
    .examples =
        "umscope collect -o runs && umscope report runs -o out\n"
        "umscope collect -o runs bfs spmv --variants explicit,managed --repeats 10\n"
        "umscope collect -o runs --pair solver './solver-copy 4096' './solver-managed 4096'\n"
        "umscope collect -o runs --param size=256,512,1024 --pair fft './fft-copy {size}' './fft {size}'\n"
        "umscope collect -o runs --slurm --sbatch=--partition=gpu",
    .options = {OPTIONS},
    .run = run,
};
