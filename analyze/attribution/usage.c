#include "analyze/attribution/usage.h"

static void see_gpu(struct usage *usage, unsigned gpu)
{
    if (gpu == usage->gpu || gpu == DEVICE_NONE)
        return;
    usage->several_gpus |= usage->gpu != DEVICE_NONE;
    usage->gpu = gpu;
}

static bool still_waiting(const struct usage *usage, const struct gpu_activity *activity)
{
    return usage->waiting_since == activity->work_count && usage->waiting.bytes;
}

static void await_use(struct usage *usage, const struct cost *upload, const struct gpu_activity *activity)
{
    if (!still_waiting(usage, activity))
        usage->waiting = (struct cost){0};
    usage->waiting_since = activity->work_count;
    cost_add(&usage->waiting, upload);
}

/* Only an upload without holes proves that a page inside its bounds was part of it. */
static void take_back(struct usage *usage, const struct cost *taken)
{
    struct cost *waiting = &usage->waiting;
    if (taken->low < waiting->low || taken->high > waiting->high ||
        waiting->high - waiting->low != (uint64_t)waiting->bytes)
        return;
    struct cost both_ways = *taken;
    int64_t upload_ns = share_of(waiting->ns, taken->bytes, waiting->bytes);
    both_ways.ns += upload_ns;
    both_ways.time.start = waiting->time.start;
    cost_add(&usage->unused, &both_ways);
    waiting->ns -= upload_ns;
    waiting->bytes -= taken->bytes;
    waiting->low = taken->low == waiting->low ? taken->high : waiting->low;
}

void usage_migrate(struct usage *usage, const struct traffic_piece *piece, const struct cost *cost,
                   const struct gpu_activity *activity)
{
    enum direction direction = direction_of(piece->event);
    cost_add(&usage->costs[direction][piece->class], cost);
    if (activity->on_demand && piece->class == TRAFFIC_FIRST)
        cost_add(&usage->paged[direction], cost);
    if (activity->on_demand && piece->class == TRAFFIC_REPEAT)
        usage->paged_repeat_bytes += piece->size;
    if (direction == TO_CPU) {
        if (activity->in_kernel && piece->class == TRAFFIC_REPEAT)
            usage->returned_in_kernel_bytes += piece->size;
        if (usage->array && still_waiting(usage, activity))
            take_back(usage, cost);
        return;
    }
    see_gpu(usage, piece->to);
    if (direction == TO_GPU && !activity->on_demand && !activity->working && !piece->event->untimed)
        await_use(usage, cost, activity);
}

void usage_gpu_fault(struct usage *usage, const struct event *fault, struct crossing serving,
                     const struct cost *cost)
{
    usage->gpu_faults[fault->access < ACCESS_COUNT ? fault->access : ACCESS_UNKNOWN]++;
    see_gpu(usage, fault->device);
    cost_add(&usage->costs[serving.direction][serving.class], cost);
    if (serving.class == TRAFFIC_FIRST)
        cost_add(&usage->paged[serving.direction], cost);
}

void usage_cpu_fault(struct usage *usage, const struct event *fault)
{
    usage->cpu_faults++;
    usage->cpu_faults_after_upload += usage->costs[TO_GPU][TRAFFIC_FIRST].bytes != 0;
    if (usage->costs[TO_CPU][TRAFFIC_FIRST].bytes)
        usage->cpu_faults_after_return[fault->access < ACCESS_COUNT ? fault->access : ACCESS_UNKNOWN]++;
}

void usage_close(struct usage *usage, const struct gpu_activity *activity)
{
    if (still_waiting(usage, activity))
        cost_add(&usage->unused, &usage->waiting);
    usage->waiting = (struct cost){0};
}

struct cost usage_in_direction(const struct usage *usage, enum direction direction)
{
    struct cost sum = {0};
    for (int class = 0; class < TRAFFIC_CLASS_COUNT; class ++)
        cost_add(&sum, &usage->costs[direction][class]);
    return sum;
}

struct cost usage_of_class(const struct usage *usage, enum traffic_class class)
{
    struct cost sum = {0};
    for (int direction = 0; direction < DIRECTION_COUNT; direction++)
        cost_add(&sum, &usage->costs[direction][class]);
    return sum;
}

int64_t usage_paging_ns(const struct usage *usage)
{
    int64_t ns = 0;
    for (int direction = 0; direction < DIRECTION_COUNT; direction++)
        ns += usage_in_direction(usage, direction).ns;
    return ns;
}

int64_t usage_fault_groups(const struct usage *usage)
{
    int64_t groups = 0;
    for (int access = 0; access < ACCESS_COUNT; access++)
        groups += usage->gpu_faults[access];
    return groups;
}
