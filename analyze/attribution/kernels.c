#include "analyze/attribution/kernels.h"

#include <stdlib.h>

struct launch {
    uint32_t row; /* ROW_NO_KERNEL for none */
    bool first;
    bool paged;
    int64_t end, duration;
};

struct gpu_state {
    struct launch latest;
    struct launch outer;           /* an earlier one that outlasts it */
    struct kernel_traffic waiting; /* for the next launch */
};

struct kernel_tracker {
    struct kernel_table table;
    uint32_t *row_of_name; /* 0 until its first launch */
    bool one_gpu;
    struct gpu_state gpus[DEVICE_CPU + 1];
};

enum paging_pattern paging_pattern_of(const struct launches *first, const struct launches *later)
{
    if (!first->paging_count && !later->paging_count)
        return PAGING_NONE;
    if (!later->count)
        return PAGING_ONE_LAUNCH;
    if (later->inbound_bytes <= first->inbound_bytes / 10 && later->inbound_ns <= first->inbound_ns / 10)
        return PAGING_WARM_UP;
    return 2 * later->paging_count >= later->count ? PAGING_EVERY_STEP : PAGING_SOME_LAUNCHES;
}

const char *paging_pattern_id(enum paging_pattern pattern)
{
    static const char *const IDS[] = {"none", "one_launch", "warm_up", "some_launches", "every_step"};
    return IDS[pattern];
}

static uint32_t add_row(struct kernel_table *table, enum kernel_row row, uint32_t name)
{
    table->rows = memory_reserve(table->rows, &table->capacity, table->count + 1, sizeof *table->rows);
    table->rows[table->count] = (struct kernel_traffic){.row = row, .name = name};
    return (uint32_t)table->count++;
}

struct kernel_tracker *kernels_begin(const struct run *run)
{
    struct kernel_tracker *tracker = memory_zeroed(1, sizeof *tracker);
    tracker->row_of_name = memory_zeroed(run->names.count + 1, sizeof *tracker->row_of_name);
    tracker->one_gpu = run->device_count <= 1;
    add_row(&tracker->table, ROW_NO_KERNEL, NAME_NONE);
    add_row(&tracker->table, ROW_OTHER_KERNELS, NAME_NONE);
    return tracker;
}

static void charge_inbound(struct kernel_traffic *row, struct launch *launch, int64_t bytes, int64_t ns)
{
    struct launches *launches = launch->first ? &row->first : &row->later;
    launches->paging_count += !launch->paged;
    launches->inbound_bytes += bytes;
    launches->inbound_ns += ns;
    row->paged_kernel_ns += launch->paged ? 0 : launch->duration;
    launch->paged = true;
}

static bool has_traffic(const struct kernel_traffic *row)
{
    return row->bytes[TO_GPU] || row->bytes[TO_CPU] || row->bytes[BETWEEN_GPUS] || row->fault_groups;
}

static void hand_over(struct kernel_traffic *waiting, struct kernel_traffic *row)
{
    for (int direction = 0; direction < DIRECTION_COUNT; direction++)
        row->bytes[direction] += waiting->bytes[direction];
    row->fault_groups += waiting->fault_groups;
    row->paging_ns += waiting->paging_ns;
    *waiting = (struct kernel_traffic){0};
}

void kernels_launch(struct kernel_tracker *tracker, const struct event *kernel)
{
    uint32_t *index = &tracker->row_of_name[kernel->name];
    bool fresh = !*index;
    if (fresh)
        *index = tracker->table.count < ROW_KERNEL + KERNEL_ROW_LIMIT
                     ? add_row(&tracker->table, ROW_KERNEL, kernel->name)
                     : ROW_OTHER_KERNELS;
    struct kernel_traffic *row = &tracker->table.rows[*index];
    /* Where a text trace cuts GPU names short, only the context tells two GPUs apart. */
    uint64_t context_bit = UINT64_C(1) << (kernel->device + 8 * kernel->context) % 61;
    struct launch launch = {.row = *index,
                            .first = fresh || (row->row == ROW_KERNEL && !(row->contexts_seen & context_bit)),
                            .end = event_end(kernel),
                            .duration = kernel->duration};
    row->contexts_seen |= context_bit;
    struct launches *launches = launch.first ? &row->first : &row->later;
    launches->count++;
    launches->kernel_ns += kernel->duration;

    struct gpu_state *gpu = &tracker->gpus[tracker->one_gpu ? 0 : kernel->device];
    if (has_traffic(&gpu->waiting)) {
        charge_inbound(row, &launch, gpu->waiting.bytes[TO_GPU] + gpu->waiting.bytes[BETWEEN_GPUS],
                       gpu->waiting.paging_ns);
        hand_over(&gpu->waiting, row);
    }
    if (gpu->latest.row && (!gpu->outer.row || gpu->latest.end > gpu->outer.end))
        gpu->outer = gpu->latest;
    gpu->latest = launch;
}

bool kernels_charge(struct kernel_tracker *tracker, const struct event *event, int64_t ns)
{
    unsigned processor = event->kind == EVENT_UM_DTOD && event->peer ? event->peer : event->device;
    struct gpu_state *gpu = &tracker->gpus[tracker->one_gpu ? 0 : processor];
    struct launch *launch = &gpu->latest;
    if (launch->end <= event->start && gpu->outer.row && gpu->outer.end > launch->end)
        launch = &gpu->outer;
    bool running = launch->row && event->start < launch->end;
    bool inbound = event->kind != EVENT_UM_DTOH;
    struct kernel_traffic *row = &tracker->table.rows[event->untimed ? ROW_NO_KERNEL : launch->row];
    int64_t bytes = event->kind == EVENT_GPU_FAULT ? 0 : max64(event->bytes, 0);
    if (inbound && !event->untimed) {
        if (running)
            charge_inbound(row, launch, bytes, ns);
        else
            row = &gpu->waiting;
    }
    if (event->kind == EVENT_GPU_FAULT)
        row->fault_groups++;
    else
        row->bytes[direction_of(event)] += bytes;
    row->paging_ns += ns;
    return running && !event->untimed;
}

static void add_launches(struct launches *sum, const struct launches *part)
{
    sum->count += part->count;
    sum->paging_count += part->paging_count;
    sum->kernel_ns += part->kernel_ns;
    sum->inbound_bytes += part->inbound_bytes;
    sum->inbound_ns += part->inbound_ns;
}

static int compare_rows(const void *a, const void *b)
{
    const struct kernel_traffic *left = a;
    const struct kernel_traffic *right = b;
    if (left->paging_ns != right->paging_ns)
        return left->paging_ns > right->paging_ns ? -1 : 1;
    if (left->row != right->row)
        return left->row > right->row ? -1 : 1;
    return (left->name > right->name) - (left->name < right->name);
}

struct kernel_table kernels_end(struct kernel_tracker *tracker)
{
    struct kernel_table table = tracker->table;
    for (size_t i = 0; i < COUNT_OF(tracker->gpus); i++)
        hand_over(&tracker->gpus[i].waiting, &table.rows[ROW_NO_KERNEL]);
    size_t kept = 0;
    for (size_t i = 0; i < table.count; i++) {
        add_launches(&table.first, &table.rows[i].first);
        add_launches(&table.later, &table.rows[i].later);
        if (has_traffic(&table.rows[i]))
            table.rows[kept++] = table.rows[i];
    }
    table.count = kept;
    qsort(table.rows, table.count, sizeof *table.rows, compare_rows);
    free(tracker->row_of_name);
    free(tracker);
    return table;
}
