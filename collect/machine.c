#include "collect/machine.h"

#include "collect/recorder/environment.h"
#include "os/files.h"
#include "os/process.h"
#include "trace/units.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_PARANOIA_FOR_SAMPLING = 2
};
#define VERSION_TIMEOUT_NS INT64_C(20000000000)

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
