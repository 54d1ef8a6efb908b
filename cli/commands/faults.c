#include "report/faults.h"

#include "cli/console.h"
#include "cli/inputs.h"
#include "cli/ledger_options.h"
#include "cli/output.h"
#include "report/identity.h"

enum {
    MOST_DETAILED_RUNS = 2,
    MOST_LISTED_RUNS = 40
};

static int print_ledgers(const struct arguments *arguments, const struct analysis *const *analyses,
                         size_t count)
{
    if (option_given(arguments, "csv"))
        return print_csv(faults_table(analyses, count));
    if (option_given(arguments, "json")) {
        json_t *json = json_document();
        json_t *entries = json_set_array(json, "runs");
        for (size_t i = 0; i < count; i++)
            json_array_append_new(entries, faults_json(analyses[i]));
        return print_json(json);
    }
    struct document document = {0};
    bool detailed = count <= MOST_DETAILED_RUNS || option_given(arguments, "details");
    if (!detailed)
        faults_overview(&document, analyses, count, MOST_LISTED_RUNS);
    for (size_t i = 0; detailed && i < count; i++) {
        if (analyses[i]->run)
            identity_heading(&document, analyses[i]->run);
        faults_describe(&document, analyses[i]);
    }
    return print_document(arguments, &document);
}

/* A mismatch in any run outweighs a run that cannot be checked. */
static int conclude(const struct arguments *arguments, const struct analysis *const *analyses, size_t count)
{
    int status = print_ledgers(arguments, analyses, count);
    if (status != STATUS_OK)
        return status;
    for (size_t i = 0; i < count; i++) {
        if (analyses[i]->ledger->verdict == VERDICT_MISMATCH)
            return STATUS_FAILED;
        if (analyses[i]->ledger->verdict == VERDICT_NOT_CHECKABLE)
            status = STATUS_UNDECIDED;
    }
    return status;
}

static int check_numbers(const struct arguments *arguments, const struct ledger_options *options)
{
    if (!option_given(arguments, "count"))
        return refuse_usage(arguments, "--bytes needs --count, the number of CPU faults");
    if (arguments->operand_count > 0)
        return refuse_usage(arguments, "give either a profile or --count, not both");
    for (const struct option *option = INPUT_OPTIONS; option->name; option++)
        if (option_given(arguments, option->name))
            return refuse_usage(arguments, "--%s is for a profile, and does nothing with --count",
                                option->name);
    struct ledger ledger = ledger_of_numbers(option_number(arguments, "count", 0),
                                             option_number(arguments, "bytes", UNKNOWN), options);
    if (!known(ledger.product_bytes))
        return refuse_usage(arguments, "--count times the page size is beyond the limit of 2^63 bytes");
    const struct analysis *analysis = &(struct analysis){.ledger = &ledger};
    return conclude(arguments, &analysis, 1);
}

static int check_profiles(const struct arguments *arguments, const struct ledger_options *options)
{
    struct input_request request = {.operands = arguments->operands,
                                    .operand_count = arguments->operand_count,
                                    .parts = ANALYSIS_LEDGER,
                                    .options =
                                        &(struct analysis_options){DEFAULT_GAP_CAP, .ledger = *options}};
    struct inputs inputs;
    int status = inputs_load(&inputs, arguments, &request);
    if (status == STATUS_OK)
        status = conclude(arguments, inputs.analyses, inputs.count);
    inputs_free(&inputs);
    return status;
}

static int run_faults(const struct arguments *arguments)
{
    struct ledger_options options;
    int status = read_ledger_options(arguments, &options);
    if (status != STATUS_OK)
        return status;
    bool bare = option_given(arguments, "count") || option_given(arguments, "bytes");
    return bare ? check_numbers(arguments, &options) : check_profiles(arguments, &options);
}

static const struct option OPTIONS[] = {
    {.name = "count",
     .type = OPTION_COUNT,
     .value = "N",
     .help = "take this many CPU faults instead of a profile"},
    {.name = "bytes",
     .type = OPTION_SIZE,
     .value = "SIZE",
     .help = "with --count, the bytes that moved to the CPU"},
    {0},
};

const struct command command_faults = {
    .name = "faults",
    .summary = "account for CPU faults, and for the bytes that migrated each way",
    .usage = "[OPTION]... FILE|FOLDER...\n"
             "[OPTION]... --count N [--bytes SIZE]",
    .description = "Prints CPU faults × page size, and why the bytes moved to the CPU and to the GPU: "
                   "faulting pages, the driver's prefetch, the program's prefetch, eviction and access "
                   "counters. More than two runs get a row each, unless --details is given.\n"
                   "The verdict, on the CPU's side, is exact or explained (exit 0), mismatch (exit 1) or "
                   "not-checkable (exit 3). With several runs, a mismatch in any gives 1; failing that, any "
                   "that is not checkable gives 3.",
    .examples = "umscope faults managed.csv --array-size 256x256x256x4\n"
                "umscope faults --count 32768 --bytes 128MB --array-size 64MB",
    .options = {LEDGER_OPTIONS, OPTIONS, TABLE_OPTIONS, INPUT_OPTIONS},
    .run = run_faults,
};
