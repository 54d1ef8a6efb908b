#include "analyze/attribution/usage.h"

#include <stdlib.h>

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

static void count_round(struct rounds *rounds, int64_t launch)
{
    rounds->count += !rounds->count || rounds->last_launch != launch;
    rounds->last_launch = launch;
}

static void add_to_part(struct usage *usage, unsigned gpu, const struct cost *cost)
{
    size_t i = 0;
    while (i < usage->part_count && usage->parts[i].gpu != gpu)
        i++;
    if (i == usage->part_count) {
        usage->parts = memory_reserve(usage->parts, &usage->part_capacity, i + 1, sizeof *usage->parts);
        usage->parts[usage->part_count++] = (struct gpu_part){.gpu = gpu};
    }
    cost_add(&usage->parts[i].cost, cost);
}

static uint8_t page_in(struct usage *usage, unsigned gpu, const struct cost *cost,
                       const struct gpu_activity *activity)
{
    count_round(&usage->rounds[TO_GPU], activity->launches);
    if (!usage->costs[TO_CPU][TRAFFIC_FIRST].bytes)
        usage->late_fills = usage->cpu_faults_after_upload;
    if (activity->several_gpus)
        add_to_part(usage, gpu, cost);
    return ROLE_FIRST_IN;
}

/* A GPU wants a block that the CPU took from it during this same launch. */
static void see_contest(struct usage *usage, uint64_t address, const struct gpu_activity *activity)
{
    if (!usage->taken.bytes || usage->taken_in != activity->launches || !activity->in_kernel ||
        usage->taken.low / DRIVER_BLOCK != address / DRIVER_BLOCK)
        return;
    cost_add(&usage->contested, &usage->taken);
    usage->taken = (struct cost){0};
}

static void see_return(struct usage *usage, const struct traffic_piece *piece, const struct cost *cost,
                       const struct gpu_activity *activity)
{
    const struct event *event = piece->event;
    usage->gpu = usage->gpu == DEVICE_NONE ? event->device : usage->gpu;
    if (activity->cause == CAUSE_EVICTION && piece->class == TRAFFIC_REPEAT)
        usage->evicted_repeat_bytes += piece->size;
    if (activity->on_demand && piece->class == TRAFFIC_FIRST)
        count_round(&usage->rounds[TO_CPU], activity->launches);
    if (activity->on_demand)
        count_round(&usage->rounds_returned, activity->launches);
    if (usage->array && activity->on_demand && activity->in_kernel && !event->untimed) {
        usage->taken = *cost;
        usage->taken_in = activity->launches;
    }
    if (usage->array && still_waiting(usage, activity))
        take_back(usage, cost);
}

uint8_t usage_migrate(struct usage *usage, const struct traffic_piece *piece, const struct cost *cost,
                      const struct gpu_activity *activity)
{
    enum direction direction = direction_of(piece->event);
    bool first = piece->class == TRAFFIC_FIRST;
    bool counted = first && direction == TO_GPU && activity->cause == CAUSE_ACCESS_COUNTERS;
    uint8_t role = piece->class == TRAFFIC_COPY_BACK                             ? ROLE_COPY_BACK
                   : piece->class == TRAFFIC_REPEAT && direction != BETWEEN_GPUS ? ROLE_REPEAT
                                                                                 : 0;
    cost_add(&usage->costs[direction][piece->class], cost);
    if (counted || (activity->on_demand && first))
        cost_add(counted ? &usage->counted : &usage->paged[direction], cost);
    if (activity->on_demand && piece->class == TRAFFIC_REPEAT)
        usage->paged_repeat_bytes += piece->size;
    if (direction == TO_CPU) {
        see_return(usage, piece, cost, activity);
        return activity->on_demand && first ? ROLE_FIRST_OUT : role;
    }
    see_gpu(usage, piece->to);
    if (direction != TO_GPU)
        return role;
    see_contest(usage, piece->address, activity);
    if (!activity->on_demand && !activity->working && !piece->event->untimed)
        await_use(usage, cost, activity);
    return counted || (activity->on_demand && first) ? page_in(usage, piece->to, cost, activity) : role;
}

static void see_fault(struct usage *usage, const struct event *fault)
{
    const struct event *last = usage->last_fault;
    usage->fault_turns +=
        last && ((last->kind != fault->kind) & (last->address / BIG_PAGE == fault->address / BIG_PAGE));
    usage->last_fault = fault;
}

uint8_t usage_gpu_fault(struct usage *usage, const struct event *fault, struct crossing serving,
                        const struct cost *cost, const struct gpu_activity *activity)
{
    usage->gpu_faults[fault->access < ACCESS_COUNT ? fault->access : ACCESS_UNKNOWN]++;
    see_gpu(usage, fault->device);
    see_fault(usage, fault);
    cost_add(&usage->costs[serving.direction][serving.class], cost);
    if (serving.class == TRAFFIC_FIRST)
        cost_add(&usage->paged[serving.direction], cost);
    if (serving.direction != TO_GPU)
        return 0;
    return serving.class == TRAFFIC_FIRST    ? page_in(usage, fault->device, cost, activity)
           : serving.class == TRAFFIC_REPEAT ? ROLE_REPEAT
                                             : 0;
}

void usage_add_time(struct usage *usage, struct crossing crossing, int64_t ns, int64_t unseen_ns)
{
    const struct cost time = {.ns = ns, .unseen_ns = unseen_ns};
    cost_add(&usage->costs[crossing.direction][crossing.class], &time);
    if (crossing.class == TRAFFIC_FIRST)
        cost_add(&usage->paged[crossing.direction], &time);
}

void usage_cpu_fault(struct usage *usage, const struct event *fault)
{
    usage->cpu_faults++;
    usage->cpu_faults_after_upload += usage->costs[TO_GPU][TRAFFIC_FIRST].bytes != 0;
    if (usage->costs[TO_CPU][TRAFFIC_FIRST].bytes)
        usage->cpu_faults_after_return[fault->access < ACCESS_COUNT ? fault->access : ACCESS_UNKNOWN]++;
    see_fault(usage, fault);
    /* The CPU's clock can lag, and then the last of the filling seems to follow the launch. */
    if (!usage->costs[TO_GPU][TRAFFIC_FIRST].high) {
        usage->filler.pc = fault->pc;
    } else if (!usage->reader.pc || usage->reader.pc == usage->filler.pc) {
        usage->reader.pc = fault->pc;
        usage->reader.name = fault->name;
    }
}

void usage_close(struct usage *usage, const struct gpu_activity *activity)
{
    if (still_waiting(usage, activity))
        cost_add(&usage->unused, &usage->waiting);
    usage->waiting = (struct cost){0};
}

static bool in_lock_step(const struct usage *a, const struct usage *b)
{
    const int64_t several = 8;
    const struct cost *left = &a->paged[TO_GPU];
    const struct cost *right = &b->paged[TO_GPU];
    int64_t both = min64(left->time.end, right->time.end) - max64(left->time.start, right->time.start);
    int64_t either = max64(left->time.end, right->time.end) - min64(left->time.start, right->time.start);
    return a->gpu == b->gpu && min64(left->records, right->records) >= several &&
           both >= either - either / 4 &&
           max64(left->bytes, right->bytes) / 2 <= min64(left->bytes, right->bytes);
}

/* Which of them a kernel happens to wait for first says nothing about their costs. */
void usages_share_lock_step(struct usage *usages, size_t count)
{
    size_t *members = memory_zeroed(count + 1, sizeof *members);
    bool *taken = memory_zeroed(count + 1, sizeof *taken);
    for (size_t first = 0; first < count; first++) {
        struct cost pool = {0};
        size_t member_count = 0;
        for (size_t i = first; i < count && (i == first || member_count); i++) {
            if (taken[i] || !in_lock_step(&usages[first], &usages[i]))
                continue;
            taken[i] = true;
            members[member_count++] = i;
            cost_add(&pool, &usages[i].paged[TO_GPU]);
        }
        for (size_t i = 0; i < member_count; i++) {
            const struct cost *own = &usages[members[i]].paged[TO_GPU];
            int64_t ns = share_of(pool.ns, own->bytes, pool.bytes);
            int64_t unseen_ns = share_of(pool.unseen_ns, own->bytes, pool.bytes);
            cost_add(&pool, &(struct cost){.bytes = -own->bytes, .ns = -ns, .unseen_ns = -unseen_ns});
            usage_add_time(&usages[members[i]], (struct crossing){TO_GPU, TRAFFIC_FIRST}, ns - own->ns,
                           unseen_ns - own->unseen_ns);
        }
    }
    free(taken);
    free(members);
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

void usage_add(struct usage *sum, const struct usage *part)
{
    for (int direction = 0; direction < DIRECTION_COUNT; direction++) {
        for (int class = 0; class < TRAFFIC_CLASS_COUNT; class ++)
            cost_add(&sum->costs[direction][class], &part->costs[direction][class]);
        cost_add(&sum->paged[direction], &part->paged[direction]);
    }
    for (int access = 0; access < ACCESS_COUNT; access++)
        sum->gpu_faults[access] += part->gpu_faults[access];
    for (int cause = 0; cause <= MAP_EVICTION; cause++)
        sum->mappings[cause] += part->mappings[cause];
    cost_add(&sum->contested, &part->contested);
    cost_add(&sum->thrashed, &part->thrashed);
    cost_add(&sum->throttled, &part->throttled);
    cost_add(&sum->mapped, &part->mapped);
    cost_add(&sum->mapped_by_cpu, &part->mapped_by_cpu);
    sum->throttle_ns = known_sum(sum->throttle_ns, part->throttle_ns);
    sum->cpu_faults += part->cpu_faults;
    sum->fault_turns += part->fault_turns;
    sum->most_crossings = max64(sum->most_crossings, part->most_crossings);
    sum->several_gpus |= part->several_gpus;
}

struct address_span usage_extent(const struct usage *usage, const struct cost *cost)
{
    if (!usage->array || !cost->high)
        return (struct address_span){0, (uint64_t)cost->bytes};
    /* A fault group gives one address of many, where migrations give all that moved. */
    uint64_t unit = cost->high - cost->low > (uint64_t)cost->bytes ? DRIVER_BLOCK : 1;
    uint64_t low = cost->low / unit * unit;
    uint64_t high = (cost->high + unit - 1) / unit * unit;
    uint64_t end = array_end(usage->array);
    return (struct address_span){low > usage->array->address ? low : usage->array->address,
                                 high > low && high < end ? high : end};
}

bool usage_splits_between_gpus(const struct usage *usage)
{
    for (const struct gpu_part *a = usage->parts; a && a < usage->parts + usage->part_count; a++)
        for (const struct gpu_part *b = usage->parts; b < a; b++)
            if (a->cost.low < b->cost.high && b->cost.low < a->cost.high)
                return false;
    return usage->array && usage->part_count;
}

bool usage_pages_piecewise(const struct usage *usage, enum direction direction)
{
    const int64_t several = 3;
    bool late = direction == TO_CPU || 2 * usage->late_fills > usage->cpu_faults;
    return usage->array && usage->rounds[direction].count >= several && late;
}
