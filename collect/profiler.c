#include "collect/profiler.h"

#include "collect/recorder/environment.h"
#include "os/files.h"
#include "os/process.h"
#include "trace/text.h"
#include "trace/units.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    PASCAL = 60,
    TURING = 75,
    AMPERE = 80,
    FIRST_CUDA_FROM_TURING = 13,
    MOST_PARANOIA_FOR_SAMPLING = 2
};
#define VERSION_TIMEOUT_NS (20 * SECOND)

const char *const ROUTE_NAMES[] = {
    [ROUTE_NVPROF] = "nvprof", [ROUTE_NSYS] = "nsys", [ROUTE_CUPTI] = "cupti", [ROUTE_AUTO] = "auto", NULL};

static char *find_vendor_tool(const char *name)
{
    const char *toolkits[] = {getenv("CUDA_HOME"), getenv("CUDA_PATH"), "/usr/local/cuda"};
    char *found = program_find(name);
    for (size_t i = 0; i < COUNT_OF(toolkits) && !found; i++) {
        if (!toolkits[i] || !*toolkits[i])
            continue;
        char *path = string_format("%s/bin/%s", toolkits[i], name);
        found = program_find(path);
        free(path);
    }
    return found;
}

static char *find(enum route_kind kind, const char *given)
{
    if (kind == ROUTE_CUPTI)
        return given ? realpath(given, NULL) : program_companion("libumscope-recorder.so");
    return given ? program_find(given) : find_vendor_tool(ROUTE_NAMES[kind]);
}

/* Why the tool at `path` cannot be used, or NULL. */
static char *objection(enum route_kind kind, const char *path, const struct gpu_survey *gpu)
{
    int capability = gpu->gpus[gpu->newest].capability;
    if (!path && kind == ROUTE_CUPTI)
        return string_copy(
            "umscope's recorder (cupti) is not built: run `make recorder` where CUDA 12 or 13 is installed");
    if (!path)
        return string_format("%s is not installed, or not on PATH", ROUTE_NAMES[kind]);
    if (kind == ROUTE_CUPTI && *gpu->recorder_problem)
        return string_format("umscope's recorder (cupti) does not load: %s", gpu->recorder_problem);
    if (*gpu->problem)
        return NULL;
    if (kind == ROUTE_NVPROF && capability >= AMPERE)
        return string_copy("nvprof refuses GPUs of compute capability 8.0 and higher");
    if (kind == ROUTE_NSYS && capability < PASCAL)
        return string_copy("nsys needs a GPU of compute capability 6.0 or higher");
    if (kind == ROUTE_CUPTI && gpu->recorder_cuda >= FIRST_CUDA_FROM_TURING && capability < TURING)
        return string_format(
            "umscope's recorder (cupti) was built with CUDA %d, which needs a GPU of compute "
            "capability 7.5 or higher: build it with CUDA 12",
            gpu->recorder_cuda);
    if (kind == ROUTE_CUPTI && gpu->recorder_cuda > gpu->driver_cuda / 1000)
        return string_format(
            "umscope's recorder (cupti) was built with CUDA %d, and the driver runs CUDA %d at most",
            gpu->recorder_cuda, gpu->driver_cuda / 1000);
    return NULL;
}

/*
 * The vendor's tools go first: the recorder's Unified Memory rows have not been checked on a GPU. Ends in
 * AUTO.
 */
static const enum route_kind *preference(const char *output)
{
    static const enum route_kind usual[] = {ROUTE_NVPROF, ROUTE_NSYS, ROUTE_CUPTI, ROUTE_AUTO};
    static const enum route_kind csv[] = {ROUTE_NVPROF, ROUTE_CUPTI, ROUTE_NSYS, ROUTE_AUTO};
    static const enum route_kind sqlite[] = {ROUTE_NSYS, ROUTE_NVPROF, ROUTE_CUPTI, ROUTE_AUTO};
    if (output && path_ends_with(output, ".csv"))
        return csv;
    return output && path_ends_with(output, ".sqlite") ? sqlite : usual;
}

static char *describe(const struct chosen_profiler *profiler, const struct gpu_survey *gpu,
                      const char *passed_over)
{
    int capability = gpu->gpus[gpu->newest].capability;
    struct text text = {0};
    text_addf(&text, "%s (%s)", ROUTE_NAMES[profiler->kind], profiler->path);
    if (!*gpu->problem)
        text_addf(&text, " on %s, compute capability %d.%d", gpu->gpus[gpu->newest].name, capability / 10,
                  capability % 10);
    if (!*gpu->problem && profiler->kind == ROUTE_NSYS && capability < TURING)
        text_add(&text, ", which recent releases of nsys do not support");
    if (profiler->kind == ROUTE_NSYS)
        text_add(&text, "; it does not record thrashing or remote mappings");
    if (passed_over)
        text_addf(&text, "; %s", passed_over);
    return text_take(&text);
}

static bool take_first_usable(const enum route_kind *kinds, const char *given, const struct gpu_survey *gpu,
                              struct chosen_profiler *profiler, struct text *objections)
{
    for (; *kinds != ROUTE_AUTO; kinds++) {
        char *path = find(*kinds, given);
        char *reason = given && !path ? string_format("%s is not a file that can be run", given)
                                      : objection(*kinds, path, gpu);
        if (!reason) {
            *profiler = (struct chosen_profiler){.kind = *kinds, .path = path};
            profiler->gpu_problem = *gpu->problem && !gpu->blind ? string_copy(gpu->problem) : NULL;
            profiler->gpu = *gpu->problem ? NULL : string_copy(gpu->gpus[gpu->newest].name);
            profiler->platform = gpu_platform_words(gpu);
            profiler->description = describe(profiler, gpu, objections->data);
            return true;
        }
        text_join(objections, "; ", reason);
        free(reason);
        free(path);
    }
    return false;
}

static void profiler_survey(const struct profiler_wish *wish, struct gpu_survey *gpu)
{
    bool wanted = wish->kind == ROUTE_CUPTI || (wish->kind == ROUTE_AUTO && !wish->path);
    char *recorder = wanted ? find(ROUTE_CUPTI, wish->path) : NULL;
    gpu_survey(recorder, gpu);
    free(recorder);
}

static bool profiler_choose_for(const struct gpu_survey *gpu, const struct profiler_wish *wish,
                                struct chosen_profiler *profiler, struct error *error)
{
    bool automatic = wish->kind == ROUTE_AUTO;
    *profiler = (struct chosen_profiler){0};
    if (automatic && wish->path)
        return error_set(error, "say which tool %s is: --with nvprof, nsys or cupti", wish->path);
    if (automatic && *gpu->problem)
        return error_set(error, "%s", gpu->problem);

    const enum route_kind only[] = {wish->kind, ROUTE_AUTO};
    struct text objections = {0};
    bool found = take_first_usable(automatic ? preference(wish->output) : only, wish->path, gpu, profiler,
                                   &objections);
    if (!found)
        error_record(error, 0, "%s%s", automatic ? "no profiler works here: " : "", objections.data);
    text_free(&objections);
    return found;
}

bool profiler_choose(const struct profiler_wish *wish, struct chosen_profiler *profiler, struct error *error)
{
    struct gpu_survey gpu;
    profiler_survey(wish, &gpu);
    return profiler_choose_for(&gpu, wish, profiler, error);
}

void profiler_free(struct chosen_profiler *profiler)
{
    free(profiler->path);
    free(profiler->description);
    free(profiler->gpu);
    free(profiler->platform);
    free(profiler->gpu_problem);
    *profiler = (struct chosen_profiler){0};
}

const char *profiler_extension(const struct chosen_profiler *profiler)
{
    return profiler->kind == ROUTE_NSYS ? ".sqlite" : ".csv";
}

/* Whether the number after `label` in a file of the kernel's is at most `most`. It does not bind root. */
static int64_t setting_allows(const char *path, const char *label, long most)
{
    char text[8192] = "";
    const char *found = file_read_part(path, 0, text, sizeof text - 1) ? strstr(text, label) : NULL;
    return found ? geteuid() == 0 || strtol(found + strlen(label), NULL, 10) <= most : UNKNOWN;
}

/* "Release version 12.9.79 (21)", "NVIDIA Nsight Systems version 2025.3.1.90-253135822126v0" */
static char *version_of(const struct chosen_profiler *profiler, const struct gpu_survey *survey)
{
    if (profiler->kind == ROUTE_CUPTI)
        return survey->recorder_cuda ? string_format("for CUDA %d", survey->recorder_cuda) : NULL;
    struct process_result said = {0};
    process_run(&(struct process){.arguments = (const char *[]){profiler->path, "--version", NULL},
                                  .capture = true,
                                  .stoppable = true,
                                  .timeout_ns = VERSION_TIMEOUT_NS},
                &said);
    const char *word = said.output && !said.status ? strstr(said.output, " version ") : NULL;
    const char *number = word ? word + strlen(" version ") : "";
    size_t length = strspn(number, "0123456789.");
    char *version = length ? string_slice(number, length) : NULL;
    free(said.output);
    return version;
}

void machine_examine(struct machine *machine, const struct profiler_wish *wish)
{
    *machine = (struct machine){
        .page_size = sysconf(_SC_PAGESIZE),
        .may_profile = setting_allows("/proc/driver/nvidia/params", "RmProfilingAdminOnly:", 0),
        .may_sample = setting_allows("/proc/sys/kernel/perf_event_paranoid", "", MOST_PARANOIA_FOR_SAMPLING),
        .preferred = ROUTE_AUTO};
    if (!environment_driver(machine->driver))
        machine->driver[0] = '\0';
    profiler_survey(wish, &machine->survey);
    for (enum route_kind kind = 0; kind < ROUTE_AUTO; kind++) {
        struct local_profiler *tool = &machine->profilers[kind];
        tool->asked = wish->kind == ROUTE_AUTO || wish->kind == kind;
        tool->usable = tool->asked &&
                       profiler_choose_for(&machine->survey, &(struct profiler_wish){kind, wish->path, NULL},
                                           &tool->chosen, &tool->objection);
        if (tool->usable)
            tool->version = version_of(&tool->chosen, &machine->survey);
    }
    struct chosen_profiler preferred;
    if (profiler_choose_for(&machine->survey, wish, &preferred, &(struct error){0}) && !preferred.gpu_problem)
        machine->preferred = preferred.kind;
    profiler_free(&preferred);
}

void machine_free(struct machine *machine)
{
    for (enum route_kind kind = 0; kind < ROUTE_AUTO; kind++) {
        profiler_free(&machine->profilers[kind].chosen);
        free(machine->profilers[kind].version);
    }
}
