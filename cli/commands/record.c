#include "collect/record.h"
#include "cli/console.h"
#include "cli/publish.h"

static const struct option OPTIONS[] = {
    {.name = "output",
     .letter = 'o',
     .type = OPTION_PATH,
     .value = "FILE",
     .help = "where to write the profile"},
    /* In the order of enum route_kind. */
    {.name = "with",
     .type = OPTION_CHOICE,
     .value = "nvprof|nsys|cupti|auto",
     .help = "the profiler; cupti is umscope's own recorder [auto]"},
    {.name = "profiler-path",
     .type = OPTION_PATH,
     .value = "FILE",
     .help = "that profiler's program, or the recorder's library [searched for]"},
    {.name = "call-chains",
     .help = "have nsys note which function made each allocation and launch, which slows them; the recorder "
             "always does"},
    {0},
};

/* A program that failed keeps its status even if no profile came of it. */
static int record_with(const struct chosen_profiler *profiler, const struct record_request *request)
{
    struct error error = {0};
    struct record_result result;
    say("recording with %s", profiler->description);
    if (request->call_chains && profiler->kind == ROUTE_NVPROF)
        say("warning: nvprof collects no call chains; `--with cupti` and `--with nsys` do");
    bool recorded = record_program(profiler, request, &result, &error);
    for (size_t i = 0; i < result.warnings.count; i++)
        say("warning: %s", result.warnings.items[i]);
    for (size_t i = 0; i < result.files.count; i++)
        say("wrote %s", result.files.items[i]);
    int status = recorded ? STATUS_OK : refuse_error(NULL, &error);
    if (result.status)
        status = result.status;
    record_result_free(&result);
    return status;
}

static int run(const struct arguments *arguments)
{
    struct record_request request = {.arguments = arguments->operands,
                                     .output = option_text(arguments, "output"),
                                     .call_chains = option_given(arguments, "call-chains"),
                                     .guard = &RECORDING_GUARD};
    if (!arguments->operand_count)
        return refuse_usage(arguments, "name the program to record");
    if (!request.output)
        return refuse_usage(arguments, "say where to write the profile: -o FILE, before the program");

    struct error error = {0};
    struct chosen_profiler profiler;
    struct profiler_wish wish = {
        .kind = (enum route_kind)option_number(arguments, "with", ROUTE_AUTO),
        .path = option_text(arguments, "profiler-path"),
        .output = request.output,
    };
    if (!profiler_choose(&wish, &profiler, &error))
        return refuse_error(NULL, &error);
    int status = record_with(&profiler, &request);
    profiler_free(&profiler);
    return status;
}

const struct command command_record = {
    .name = "record",
    .summary = "profile a program with nvprof, nsys or umscope's own recorder",
    .usage = "-o FILE [--with TOOL] -- PROGRAM [ARGUMENT...]",
    .description =
        "Runs an unmodified program under a profiler, with the settings that a complete Unified Memory "
        "profile needs. By default it takes a profiler that works on this GPU, and says which.\n"
        "The program's output and exit status pass through. If the program succeeds and no profile could be "
        "written, the status is 2. After a crash or Ctrl-C, what had been flushed is kept.\n"
        "Each MPI rank gets a file, FILE with .rankN before its extension, and each further process one with "
        ".pidN; nsys keeps a process and its children in one file. nvprof's database, which alone has the "
        "causes of migrations, is kept beside FILE as .nvvp.",
    .examples = "umscope record -o app-managed.csv -- ./app --size 4096\n"
                "umscope record --with nsys -o train.sqlite -- python3 train.py\n"
                "mpirun -n 4 umscope record -o app.csv -- ./app",
    .wraps_program = true,
    .options = {OPTIONS},
    .run = run,
};
