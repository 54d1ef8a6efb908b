#include "analyze/simulation/simulation.h"

#include "trace/sink.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_ADDRESS UINT64_C(0x7f0000000000)
#define PAUSE (10 * MICROSECOND)
#define FAULT_LATENCY (3 * MICROSECOND)
#define KERNEL_WORK (100 * MICROSECOND)

enum {
    /* One for each statement run and each extent that it passes. It also keeps sums far from overflowing. */
    WORK_LIMIT = 1000000,
    BYTES_PER_NS = 12,
    RECORD_LIMIT = 10000000,
    KEPLER = 35,
    PASCAL = 60,
};

/* A run of identical blocks, so that an access costs the same at any size. */
struct extent {
    int64_t first, count; /* in blocks */
    struct model_block block;
};

/* An array's: ascending, with no gaps. */
struct extents {
    struct extent *items;
    size_t count, capacity;
};

static void append(struct extents *extents, int64_t first, int64_t count, int64_t bytes,
                   const struct model *model)
{
    if (count == 0 || bytes == 0)
        return;
    extents->items =
        memory_reserve(extents->items, &extents->capacity, extents->count + 1, sizeof *extents->items);
    struct extent *extent = &extents->items[extents->count++];
    *extent = (struct extent){.first = first, .count = count};
    extent->block.page_count = (unsigned)((bytes + model->page_size - 1) / model->page_size);
    for (unsigned page = 0; page < extent->block.page_count; page++)
        extent->block.states[page] = model->kind == MODEL_CUDA6 ? STATE_INVALID : STATE_UNTOUCHED;
}

/* An array starts on a block of its own, and its last block may be short. */
static struct extents extents_of_array(int64_t bytes, const struct model *model)
{
    struct extents extents = {0};
    append(&extents, 0, bytes / DRIVER_BLOCK, DRIVER_BLOCK, model);
    append(&extents, bytes / DRIVER_BLOCK, 1, bytes % DRIVER_BLOCK, model);
    return extents;
}

/* Makes an extent start at the block, and returns its position; `count` if the array ends before it. */
static size_t extents_cut(struct extents *extents, int64_t block)
{
    size_t at = 0;
    while (at < extents->count && extents->items[at].first + extents->items[at].count <= block)
        at++;
    if (at == extents->count || extents->items[at].first == block)
        return at;
    extents->items =
        memory_reserve(extents->items, &extents->capacity, extents->count + 1, sizeof *extents->items);
    struct extent *lower = &extents->items[at];
    memmove(lower + 1, lower, (extents->count++ - at) * sizeof *lower);
    lower->count = block - lower->first;
    lower[1].first = block;
    lower[1].count -= lower->count;
    return at + 1;
}

static void extents_join(struct extents *extents)
{
    size_t last = 0;
    for (size_t i = 1; i < extents->count; i++) {
        if (memcmp(&extents->items[last].block, &extents->items[i].block, sizeof(struct model_block)) == 0)
            extents->items[last].count += extents->items[i].count;
        else if (++last != i)
            extents->items[last] = extents->items[i];
    }
    extents->count = last + 1;
}

/*
 * Turns faults and migrations into a synthetic run, with invented times. After a failure, which goes to
 * `error`, it records nothing more.
 */
struct trace_recorder {
    struct sink sink;
    struct run *run;
    struct error *error;
    bool failed;
    unsigned gpu;
    int64_t now;
    int64_t kernel_start;
    uint64_t *addresses; /* of the arrays */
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

static void recorder_begin(struct trace_recorder *recorder, const struct script *script,
                           const struct model *model, struct error *error)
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

/* The outcome's records, once for each of `count` blocks from the array's block `first`. */
static void recorder_add_blocks(struct trace_recorder *recorder, const struct block_outcome *outcome,
                                size_t array, int64_t first, int64_t count)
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

static void recorder_end_kernel(struct trace_recorder *recorder, const char *name)
{
    recorder->now += KERNEL_WORK;
    add_event(recorder, (struct event){.kind = EVENT_KERNEL,
                                       .start = recorder->kernel_start,
                                       .duration = recorder->now - recorder->kernel_start,
                                       .name = names_intern_string(&recorder->run->names, name),
                                       .device = recorder->gpu});
}

/* Hands over the run, or NULL after a failure, and frees the rest. */
static struct run *recorder_finish(struct trace_recorder *recorder)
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

struct simulator {
    struct simulation *result;
    const struct script *script;
    struct extents *arrays;
    struct trace_recorder *recorder; /* or NULL */
    struct block_outcome outcome;
    bool *has_run; /* by statement */
    int64_t work;
};

static void add_change(struct simulation *result, struct state_change change)
{
    change.step = result->steps;
    APPEND(result->changes, result->change_count, result->change_capacity, change);
    simulated_cost_add(&result->total, &change.cost, 1);
    if (change.from == STATE_INVALID)
        result->faults_moving_data += change.cost.cpu_faults;
}

/* The pages of the extent's first block that the access covers. */
static struct page_interval pages_covered(const struct extent *extent, const struct script_access *access,
                                          int64_t page_size)
{
    int64_t base = extent->first * DRIVER_BLOCK;
    int64_t end = min64(access->end - base, DRIVER_BLOCK);
    return (struct page_interval){(unsigned)(max64(access->start - base, 0) / page_size),
                                  (unsigned)((end + page_size - 1) / page_size)};
}

struct cost_matrix {
    struct simulated_cost cells[STATE_COUNT][STATE_COUNT];
};

static void touch_extent(struct simulator *simulator, struct extent *extent,
                         const struct script_access *access, bool by_gpu, struct cost_matrix *costs)
{
    const struct model *model = &simulator->result->model;
    struct touch touch = {by_gpu, access->writes, pages_covered(extent, access, model->page_size)};
    model_touch(model, &extent->block, touch, &simulator->outcome);
    for (size_t from = 0; from < STATE_COUNT; from++)
        for (size_t to = 0; to < STATE_COUNT; to++)
            simulated_cost_add(&costs->cells[from][to], &simulator->outcome.costs[from][to], extent->count);
    if (simulator->recorder)
        recorder_add_blocks(simulator->recorder, &simulator->outcome, access->array, extent->first,
                            extent->count);
}

static void run_access(struct simulator *simulator, const struct statement *statement,
                       const struct script_access *access)
{
    if (simulator->work > WORK_LIMIT)
        return;
    /* The first and last blocks may be covered in part, so each becomes an extent of its own. */
    struct extents *extents = &simulator->arrays[access->array];
    int64_t first = access->start / DRIVER_BLOCK;
    int64_t last = (access->end - 1) / DRIVER_BLOCK;
    size_t begin = extents_cut(extents, first);
    if (access->start % DRIVER_BLOCK != 0)
        extents_cut(extents, first + 1);
    if (access->end % DRIVER_BLOCK != 0)
        extents_cut(extents, last);
    size_t end = extents_cut(extents, last + 1);

    struct cost_matrix costs = {0};
    for (size_t i = begin; i < end; i++)
        touch_extent(simulator, &extents->items[i], access, statement->kind == STATEMENT_GPU, &costs);
    simulator->work += (int64_t)extents->count;
    extents_join(extents);

    struct state_change change = {.statement = statement, .array = &simulator->script->arrays[access->array]};
    for (change.from = 0; change.from < STATE_COUNT; change.from++) {
        for (change.to = 0; change.to < STATE_COUNT; change.to++) {
            change.cost = costs.cells[change.from][change.to];
            if (change.cost.pages > 0)
                add_change(simulator->result, change);
        }
    }
}

static void run_step(struct simulator *simulator, size_t position)
{
    const struct script *script = simulator->script;
    const struct statement *statement = &script->statements[position];
    struct simulation *result = simulator->result;
    bool is_kernel = statement->kind == STATEMENT_GPU;
    bool takes_all = is_kernel && result->model.kind == MODEL_CUDA6;
    size_t changes_before = result->change_count;
    result->steps++;

    for (size_t i = 0; takes_all && i < script->array_count; i++)
        run_access(simulator, statement, &(struct script_access){.array = i, .end = script->arrays[i].bytes});
    if (is_kernel && simulator->recorder)
        simulator->recorder->kernel_start = simulator->recorder->now += PAUSE;
    for (size_t i = 0; !takes_all && i < statement->access_count; i++)
        run_access(simulator, statement, &script->accesses[statement->first_access + i]);
    if (is_kernel && simulator->recorder)
        recorder_end_kernel(simulator->recorder, statement->text);

    if (result->change_count == changes_before && !simulator->has_run[position])
        add_change(result, (struct state_change){.statement = statement});
    simulator->has_run[position] = true;
}

static bool run_statements(struct simulator *simulator, struct error *error)
{
    struct {
        size_t position;
        int64_t times_left;
    } loops[SCRIPT_NESTING_LIMIT] = {0};
    size_t depth = 0;
    for (size_t position = 0; position < simulator->script->statement_count; position++) {
        const struct statement *statement = &simulator->script->statements[position];
        if (statement->kind == STATEMENT_REPEAT) {
            loops[depth].position = position;
            loops[depth++].times_left = statement->times;
        } else if (statement->kind != STATEMENT_END) {
            run_step(simulator, position);
        } else if (depth > 0 && --loops[--depth].times_left > 0) {
            position = loops[depth++].position;
        }
        if (++simulator->work > WORK_LIMIT)
            return error_at(
                error, statement->line,
                "over the limit of %s steps, counting each part of an array that a statement passes; "
                "repeat fewer times and scale the result",
                format_count(WORK_LIMIT).text);
    }
    return true;
}

bool simulate(struct simulation *simulation, const struct script *script, const struct model *model,
              bool with_trace, struct error *error)
{
    *simulation = (struct simulation){.model = *model};
    struct trace_recorder recorder = {0};
    struct simulator simulator = {
        .result = simulation,
        .script = script,
        .arrays = memory_zeroed(script->array_count, sizeof(struct extents)),
        .recorder = with_trace ? &recorder : NULL,
        .has_run = memory_zeroed(script->statement_count, sizeof(bool)),
    };
    for (size_t i = 0; i < script->array_count; i++)
        simulator.arrays[i] = extents_of_array(script->arrays[i].bytes, model);
    if (with_trace)
        recorder_begin(&recorder, script, model, error);

    bool ok = run_statements(&simulator, error);

    if (with_trace)
        simulation->trace = recorder_finish(&recorder);
    for (size_t i = 0; i < script->array_count; i++)
        free(simulator.arrays[i].items);
    free(simulator.arrays);
    free(simulator.has_run);
    free(simulator.outcome.records);
    return ok && !recorder.failed;
}

void simulation_free(struct simulation *simulation)
{
    free(simulation->changes);
    run_free(simulation->trace);
    *simulation = (struct simulation){0};
}
