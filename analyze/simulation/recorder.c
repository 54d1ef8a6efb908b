#include "analyze/simulation/recorder.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_ADDRESS UINT64_C(0x7f0000000000)
#define PAUSE (10 * MICROSECOND)
#define FAULT_LATENCY (3 * MICROSECOND)
#define KERNEL_WORK (100 * MICROSECOND)

enum {
    BYTES_PER_NS = 12,
    RECORD_LIMIT = 10000000,
    KEPLER = 35,
    PASCAL = 60,
};

static void add_event(struct trace_recorder *recorder, struct event event)
{
    if (!recorder->failed)
        recorder->failed = !sink_events(&recorder->sink, recorder->run, &event, 1, recorder->error);
}

static void describe_run(struct trace_recorder *recorder, const struct model *model)
{
    static const char GPU_NAME[] = "Simulated GPU";
    struct run *run = recorder->run;
    run->synthetic =
        string_format("the %s model of umscope simulate; all times are invented", model_id(model->kind));
    run->profiler = PROFILER_UMSCOPE;
    run->page_size = model->page_size;
    run->details = DETAIL_TIMELINE | DETAIL_ADDRESSES | DETAIL_CAUSES | DETAIL_ACCESS_TYPES;
    run->recorded = KINDS_GPU_ACTIVITY | KINDS_MIGRATION | KINDS_FAULT | KINDS_ALLOCATION;
    recorder->gpu = run_add_device(run, GPU_NAME, strlen(GPU_NAME), 0);
    run_device(run, recorder->gpu)->compute_capability = model->kind == MODEL_CUDA6 ? KEPLER : PASCAL;
}

void recorder_begin(struct trace_recorder *recorder, const struct script *script, const struct model *model,
                    struct error *error)
{
    recorder->sink.keep = KINDS_ALL;
    recorder->run = sink_begin(&recorder->sink, "simulation");
    recorder->error = error;
    describe_run(recorder, model);
    recorder->addresses = memory_zeroed(script->array_count, sizeof *recorder->addresses);
    uint64_t address = FIRST_ADDRESS;
    for (size_t i = 0; i < script->array_count; i++) {
        const struct script_array *array = &script->arrays[i];
        recorder->now += PAUSE;
        recorder->addresses[i] = address;
        add_event(recorder, (struct event){.kind = EVENT_ALLOCATE,
                                           .start = recorder->now,
                                           .address = address,
                                           .bytes = array->bytes,
                                           .name = names_intern_string(&recorder->run->names, array->name),
                                           .target_memory = MEMORY_MANAGED});
        address += (uint64_t)((array->bytes + DRIVER_BLOCK - 1) / DRIVER_BLOCK * DRIVER_BLOCK);
    }
}

static int64_t copy_time(const struct event *migration)
{
    return MICROSECOND + migration->bytes / BYTES_PER_NS;
}

/* A GPU's fault lasts until the migrations that follow it are done. */
static int64_t gpu_fault_time(const struct block_outcome *outcome, size_t fault)
{
    int64_t ns = FAULT_LATENCY;
    for (size_t i = fault + 1; i < outcome->record_count && event_is(&outcome->records[i], KINDS_MIGRATION);
         i++)
        ns += copy_time(&outcome->records[i]);
    return ns;
}

static void add_block(struct trace_recorder *recorder, const struct block_outcome *outcome, uint64_t address)
{
    for (size_t i = 0; i < outcome->record_count; i++) {
        struct event event = outcome->records[i];
        bool is_fault = event_is(&event, KINDS_FAULT);
        event.address += address;
        event.start = recorder->now + (is_fault || i == 0 ? PAUSE : 0);
        if (event.kind != EVENT_CPU_FAULT) {
            event.device = recorder->gpu;
            event.duration = is_fault ? gpu_fault_time(outcome, i) : copy_time(&event);
        }
        recorder->now = is_fault ? event.start + FAULT_LATENCY : event_end(&event);
        add_event(recorder, event);
    }
}

void recorder_add_blocks(struct trace_recorder *recorder, const struct block_outcome *outcome, size_t array,
                         int64_t first, int64_t count)
{
    if (recorder->failed || outcome->record_count == 0)
        return;
    if (recorder->run->event_count + outcome->record_count * (size_t)count > RECORD_LIMIT) {
        error_record(recorder->error, 0, "the trace would pass the limit of %s records; use smaller arrays",
                     format_count(RECORD_LIMIT).text);
        recorder->failed = true;
        return;
    }
    for (int64_t block = first; block < first + count; block++)
        add_block(recorder, outcome, recorder->addresses[array] + (uint64_t)(block * DRIVER_BLOCK));
}

void recorder_begin_kernel(struct trace_recorder *recorder)
{
    recorder->now += PAUSE;
    recorder->kernel_start = recorder->now;
}

void recorder_end_kernel(struct trace_recorder *recorder, const char *name)
{
    recorder->now += KERNEL_WORK;
    add_event(recorder, (struct event){.kind = EVENT_KERNEL,
                                       .start = recorder->kernel_start,
                                       .duration = recorder->now - recorder->kernel_start,
                                       .name = names_intern_string(&recorder->run->names, name),
                                       .device = recorder->gpu});
}

struct run *recorder_finish(struct trace_recorder *recorder)
{
    struct run *run = NULL;
    if (!recorder->failed) {
        run = recorder->run;
        sink_end(run);
        recorder->sink.runs[0] = NULL;
    }
    sink_free(&recorder->sink);
    free(recorder->addresses);
    return run;
}
