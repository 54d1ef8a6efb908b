#include "cli/console.h"
#include "cli/known_traffic.h"
#include "cli/output.h"
#include "os/interrupt.h"
#include "os/process.h"
#include "trace/version.h"

#include <stdlib.h>

static const struct option OPTIONS[] = {
    {.name = "run", .help = "also record small programs of known traffic, and check the results"},
    {.name = "no-managed", .help = "run none that uses managed memory"},
    {.name = "output",
     .letter = 'o',
     .type = OPTION_PATH,
     .value = "DIR",
     .help = "keep their profiles here"},
    {.name = "benchmarks",
     .type = OPTION_PATH,
     .value = "DIR",
     .help = "where the benchmarks are [installed with umscope]"},
    {.name = "with",
     .type = OPTION_CHOICE,
     .value = "nvprof|nsys|cupti|auto",
     .help = "only this profiler [all]"},
    {.name = "profiler-path", .type = OPTION_PATH, .value = "PATH", .help = "where that profiler is"},
    {.name = "json", .help = "print JSON"},
    {.name = "markdown", .help = "print Markdown, for a bug report"},
    {0},
};

static const char *const RECORDS[] = {
    [ROUTE_NVPROF] = "migrations, faults and thrashing; no call sites",
    [ROUTE_NSYS] = "migrations and faults, with call sites on request; no thrashing or remote mappings",
    [ROUTE_CUPTI] = "migrations, faults, thrashing, call sites, variables and the arguments of hints",
};

static const struct {
    const char *program, *needed_for;
} HELPERS[] = {{"gnuplot", "figures"}, {"addr2line", "source lines"}};

static struct table *gpu_table(const struct gpu_survey *survey)
{
    static const struct column COLUMNS[] = {
        {"index", "GPU", COLUMN_COUNT},
        {"name", "Name", COLUMN_TEXT},
        {"compute", "Compute", COLUMN_TEXT},
        {"memory_bytes", "Memory", COLUMN_BYTES},
        {"managed", "Managed", COLUMN_FLAG},
        {"demand_paging", "Demand paging", COLUMN_FLAG},
        {"hmm", "HMM", COLUMN_FLAG},
        {"ats", "ATS", COLUMN_FLAG},
        {"integrated", "Integrated", COLUMN_FLAG},
    };
    struct table *table = table_new(COLUMNS, COUNT_OF(COLUMNS));
    for (size_t i = 0; !*survey->problem && i < survey->count; i++) {
        const struct surveyed_gpu *gpu = &survey->gpus[i];
        table_integer(table, (int64_t)i);
        table_text(table, gpu->name);
        table_textf(table, "%d.%d", gpu->capability / 10, gpu->capability % 10);
        table_integer(table, (int64_t)gpu->memory_bytes);
        table_integer(table, gpu->managed);
        table_integer(table, gpu->demand_paging);
        table_integer(table, gpu->pageable_access && !gpu->host_page_tables);
        table_integer(table, gpu->pageable_access && gpu->host_page_tables);
        table_integer(table, gpu->integrated);
    }
    return table;
}

static bool is_installed(const char *program)
{
    char *path = program_find(program);
    bool found = path;
    free(path);
    return found;
}

static const char *managed_memory_here(const struct machine *machine)
{
    const struct surveyed_gpu *gpu = machine->survey.gpus;
    if (!gpu->managed)
        return "has no managed memory";
    if (gpu->integrated)
        return "shares the CPU's memory, so nothing migrates";
    if (machine->survey.wsl)
        return "runs under WSL, which has no demand paging, prefetching or faults to record";
    if (!gpu->demand_paging)
        return "does not page on demand: managed memory moves at each launch, and hints do not apply";
    if (gpu->pageable_access && gpu->host_page_tables)
        return "pages on demand, and reaches any host memory by ATS, which leaves no record";
    return gpu->pageable_access ? "pages on demand, plain malloc memory included (HMM)" : "pages on demand";
}

static void conclude(struct document *document, const struct machine *machine,
                     const struct known_traffic *ran)
{
    size_t checks = ran->passed + ran->failed;
    struct text text = {0};
    if (ran->failed)
        text_addf(&text, "%zu of %zu checks failed. ", ran->failed, checks);
    else if (checks)
        text_addf(&text, "All %zu checks passed%s. ", checks,
                  ran->managed_checked ? "" : ", but none was of managed memory");
    if (*machine->survey.problem)
        text_addf(&text, "%s: %s.",
                  machine->survey.blind ? "The GPU is unknown" : "Nothing can be recorded here",
                  machine->survey.problem);
    else if (machine->preferred == ROUTE_AUTO)
        text_addf(&text, "No profiler works here. GPU 0 %s.", managed_memory_here(machine));
    else
        text_addf(&text, "GPU 0 %s. umscope would record with %s.", managed_memory_here(machine),
                  ROUTE_NAMES[machine->preferred]);
    document_add(document, BLOCK_CONCLUSION, "%s", text.data);
    text_free(&text);
}

static void describe_machine(struct document *document, const struct machine *machine)
{
    int cuda = machine->survey.driver_cuda;
    document_fact(document, "umscope", "%s", UMSCOPE_VERSION);
    document_fact(document, "System", "%s %s, %s%s", machine->survey.system.sysname,
                  machine->survey.system.release, machine->survey.system.machine,
                  machine->survey.wsl ? ", under WSL" : "");
    document_fact(document, "Page size", "%s", format_bytes(machine->page_size).text);
    if (cuda)
        document_fact(document, "Driver", "%s%sup to CUDA %d.%d", machine->driver,
                      *machine->driver ? ", " : "", cuda / 1000, cuda % 1000 / 10);
    if (known(machine->may_profile))
        document_fact(document, "Permission", "%s",
                      machine->may_profile
                          ? "this user may profile"
                          : "hardware counters, and on some drivers all profiling, need root "
                            "(NVreg_RestrictProfilingToAdminUsers)");
    for (size_t i = 0; i < COUNT_OF(HELPERS); i++)
        if (!is_installed(HELPERS[i].program))
            document_fact(document, HELPERS[i].program, "not installed, so there are no %s",
                          HELPERS[i].needed_for);
    document_table(document, gpu_table(&machine->survey));
    document_add(document, BLOCK_SUBHEADING, "Profilers");
    for (enum route_kind kind = 0; kind < ROUTE_AUTO; kind++) {
        const struct local_profiler *tool = &machine->profilers[kind];
        if (tool->usable)
            document_fact(document, ROUTE_NAMES[kind], "%s%srecords %s%s", tool->version ? tool->version : "",
                          tool->version ? ": " : "", RECORDS[kind],
                          kind == ROUTE_NSYS && !machine->may_sample
                              ? ". Call sites need kernel.perf_event_paranoid of 2 or less"
                              : "");
        else if (tool->asked)
            document_fact(document, ROUTE_NAMES[kind], "%s", tool->objection.message);
    }
}

static void describe_checks(struct document *document, struct known_traffic *ran)
{
    document_add(document, BLOCK_SUBHEADING, "Checks");
    document_table(document, ran->checks);
    ran->checks = NULL;
    for (size_t i = 0; i < ran->troubles.count; i++)
        document_add(document, BLOCK_WARNING, "%s", ran->troubles.items[i]);
    if (ran->left_out.count)
        document_add(document, BLOCK_SUBHEADING, "Left out");
    for (size_t i = 0; i < ran->left_out.count; i++)
        document_add(document, BLOCK_ITEM, "%s", ran->left_out.items[i]);
}

static void set_flag(json_t *object, const char *key, int64_t flag)
{
    json_object_set_new(object, key, known(flag) ? json_boolean(flag) : json_null());
}

static void set_sentences(json_t *object, const char *key, const struct words *sentences)
{
    json_t *list = json_set_array(object, key);
    for (size_t i = 0; i < sentences->count; i++)
        json_array_append_new(list, json_of_text(sentences->items[i]));
}

static json_t *machine_json(const struct machine *machine, struct known_traffic *ran)
{
    json_t *root = json_document();
    json_set_text(root, "version", UMSCOPE_VERSION);
    json_set_text(root, "kernel", machine->survey.system.release);
    json_set_text(root, "architecture", machine->survey.system.machine);
    set_flag(root, "wsl", machine->survey.wsl);
    json_set_integer(root, "page_size", machine->page_size);
    json_set_text(root, "driver", *machine->driver ? machine->driver : NULL);
    json_set_integer(root, "driver_cuda",
                     machine->survey.driver_cuda ? machine->survey.driver_cuda : UNKNOWN);
    set_flag(root, "may_profile", machine->may_profile);
    set_flag(root, "may_sample", machine->may_sample);
    json_set_text(root, "problem", *machine->survey.problem ? machine->survey.problem : NULL);
    json_object_set_new(root, "gpus", json_of_table(gpu_table(&machine->survey)));
    json_set_text(root, "preferred",
                  machine->preferred == ROUTE_AUTO ? NULL : ROUTE_NAMES[machine->preferred]);
    json_t *profilers = json_set_object(root, "profilers");
    for (enum route_kind kind = 0; kind < ROUTE_AUTO; kind++) {
        const struct local_profiler *tool = &machine->profilers[kind];
        if (!tool->asked)
            continue;
        json_t *entry = json_set_object(profilers, ROUTE_NAMES[kind]);
        json_set_text(entry, "path", tool->chosen.path);
        json_set_text(entry, "version", tool->version);
        json_set_text(entry, "problem", tool->usable ? NULL : tool->objection.message);
    }
    if (ran->checks) {
        json_object_set_new(root, "checks", json_of_table(ran->checks));
        ran->checks = NULL;
        set_sentences(root, "troubles", &ran->troubles);
        set_sentences(root, "left_out", &ran->left_out);
    }
    return root;
}

static int print_findings(const struct arguments *arguments, const struct machine *machine,
                          struct known_traffic *ran)
{
    if (option_given(arguments, "json"))
        return print_json(machine_json(machine, ran));
    struct document document = {0};
    conclude(&document, machine, ran);
    describe_machine(&document, machine);
    if (ran->checks)
        describe_checks(&document, ran);
    return print_document(arguments, &document);
}

static int run(const struct arguments *arguments)
{
    static const char *const FOR_RUN[] = {"no-managed", "output", "benchmarks"};
    struct profiler_wish wish = {.kind = (enum route_kind)option_number(arguments, "with", ROUTE_AUTO),
                                 .path = option_text(arguments, "profiler-path")};
    if (arguments->operand_count)
        return refuse_usage(arguments, "doctor looks at this machine, and takes no files.");
    if (wish.path && wish.kind == ROUTE_AUTO)
        return refuse_usage(arguments, "--profiler-path is only for use with --with nvprof, nsys or cupti.");
    for (size_t i = 0; i < COUNT_OF(FOR_RUN); i++)
        if (option_given(arguments, FOR_RUN[i]) && !option_given(arguments, "run"))
            return refuse_usage(arguments, "--%s is only for use with --run.", FOR_RUN[i]);

    struct machine machine;
    machine_examine(&machine, &wish);
    struct known_traffic_request request = {.benchmarks = option_text(arguments, "benchmarks"),
                                            .keep = option_text(arguments, "output"),
                                            .no_managed = option_given(arguments, "no-managed")};
    struct known_traffic ran = {0};
    struct error error = {0};
    bool can_record = machine.preferred != ROUTE_AUTO;
    int status = STATUS_OK;
    if (can_record && option_given(arguments, "run") &&
        !known_traffic_check(&machine, &request, &ran, &error))
        status = refuse_error(NULL, &error);
    else if (interrupt_received())
        status = STATUS_SIGNALLED + interrupt_received();
    else
        status = print_findings(arguments, &machine, &ran);
    if (status == STATUS_OK && (ran.failed || !can_record))
        status = machine.survey.blind && !ran.failed ? STATUS_UNDECIDED : STATUS_FAILED;
    known_traffic_free(&ran);
    machine_free(&machine);
    return status;
}

const struct command command_doctor = {
    .name = "doctor",
    .summary = "say what this machine can do and record, and test it",
    .usage = "[--run]",
    .description =
        "Lists the GPUs, the driver, the profilers and what each of them can do with Unified Memory. It "
        "allocates nothing on a GPU.\n"
        "With --run it records up to five small programs on the first GPU through each profiler, and checks "
        "bytes, faults and the ledger against the known answers. They are among the benchmarks (`make "
        "benchmarks`), and three use 8 MiB of managed memory, unless built with MANAGED=0.\n"
        "The exit status is 1 if nothing can be recorded here or a check fails.",
    .examples = "umscope doctor\n"
                "umscope doctor --run --markdown",
    .options = {OPTIONS},
    .run = run,
};
