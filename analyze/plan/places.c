#include "analyze/plan/places.h"

#include <stdlib.h>
#include <string.h>

struct launch_mark {
    const struct event *event;
    int64_t number;
    bool first_here; /* on its GPU and context */
};

struct kernel_count {
    int64_t launches, gpus;
    int64_t first_start;
};

struct placing {
    const struct run *run;
    struct launch_mark work[DEVICE_CPU + 1]; /* the latest on each GPU; at DEVICE_NONE, on any */
    struct launch_mark kernel;
    struct kernel_count *kernels; /* by name */
    struct key_map launched;      /* each kernel, GPU and context */
    struct plan_step **waiting;
    size_t waiting_count;
};

static bool is_beside_work(const struct plan_step *step)
{
    return step->place.position == BEFORE_WORK || step->place.position == AFTER_WORK;
}

static int compare_times(const void *a, const void *b)
{
    const struct plan_step *left = a;
    const struct plan_step *right = b;
    return (left->place.time > right->place.time) - (left->place.time < right->place.time);
}

static void put_at(struct step_place *place, struct launch_mark mark)
{
    place->work = mark.event->kind;
    place->kernel = mark.event->kind == EVENT_KERNEL ? mark.event->name : NAME_NONE;
    place->launch = mark.number;
    place->time = mark.event->start;
    place->on_each_gpu = mark.first_here && place->position == BEFORE_WORK;
}

/* Rounded clocks can put a fault just before the work that raised it. */
static void place_step(struct placing *placing, struct plan_step *step)
{
    unsigned gpu = step->hint.processor;
    struct launch_mark work = placing->work[placing->work[gpu].event ? gpu : DEVICE_NONE];
    if (step->place.position == AFTER_WORK && placing->kernel.event)
        put_at(&step->place, placing->kernel);
    else if (work.event && (step->place.position == AFTER_WORK || (step->place.position == BEFORE_WORK &&
                                                                   event_end(work.event) > step->place.time)))
        put_at(&step->place, work);
    else if (step->place.position == BEFORE_WORK)
        placing->waiting[placing->waiting_count++] = step;
}

static struct launch_mark count_launch(struct placing *placing, const struct event *event)
{
    if (event->kind != EVENT_KERNEL)
        return (struct launch_mark){event, 0, false};
    struct kernel_count *kernel = &placing->kernels[event->name];
    uint64_t *seen =
        key_map_put(&placing->launched, (uint64_t)event->name << 38 | (uint64_t)event->device << 30 |
                                            (event->context & 0x3FFFFFFF));
    bool first_here = !(*seen)++;
    kernel->first_start = kernel->launches ? kernel->first_start : event->start;
    kernel->gpus += first_here;
    return (struct launch_mark){event, ++kernel->launches, first_here};
}

static void finish_place(struct step_place *place, const struct placing *placing)
{
    const struct kernel_count *kernel = &placing->kernels[place->kernel];
    if (!place->launch && place->work == EVENT_KERNEL)
        place->time = place->position == AFTER_WORK ? TIME_LIMIT : 0;
    if (!place->kernel)
        return;
    place->launches = kernel->launches;
    /* Steps that repeat with one kernel go together, whichever launch first showed the need. */
    if (place->repeats && place->launch)
        place->time = kernel->first_start;
    if (place->on_each_gpu) {
        place->launch = 1;
        place->time = kernel->first_start;
        place->on_each_gpu = kernel->gpus > 1;
    }
    if (place->position == BEFORE_WORK && place->launch <= 1)
        place->code = code_first_launch(placing->run, place->kernel);
}

static void find_launches(struct change_plan *plan, struct placing *placing, const uint8_t *roles)
{
    const struct run *run = placing->run;
    struct plan_step *step = plan->steps;
    const struct event *last = NULL;
    const uint8_t *end = roles + run->event_count;
    for (const uint8_t *role = roles; (role = memchr(role, ROLE_WORK, (size_t)(end - role))); role++) {
        const struct event *event = event_streamed(&run->events[role - roles]);
        for (; step < plan->steps + plan->count && step->place.time < event->start; step++)
            place_step(placing, step);
        struct launch_mark mark = count_launch(placing, event);
        placing->work[event->device] = placing->work[DEVICE_NONE] = mark;
        while (placing->waiting_count)
            put_at(&placing->waiting[--placing->waiting_count]->place, mark);
        if (event->kind != EVENT_KERNEL)
            continue;
        plan->several_streams |= last && (last->stream != event->stream || last->context != event->context);
        placing->kernel = mark;
        last = event;
    }
    for (; step < plan->steps + plan->count; step++)
        place_step(placing, step);
}

/* Totals have no order, so only a program with one kernel shows where a step goes. */
static void find_only_kernel(struct change_plan *plan, const struct run *run)
{
    uint32_t kernel = NAME_NONE;
    for (const struct total *row = run->totals.rows; row < run->totals.rows + run->totals.count; row++) {
        if (row->kind == EVENT_KERNEL && kernel && row->name != kernel)
            return;
        kernel = row->kind == EVENT_KERNEL ? row->name : kernel;
    }
    for (size_t i = 0; i < plan->count; i++)
        plan->steps[i].place.kernel = is_beside_work(&plan->steps[i]) ? kernel : NAME_NONE;
}

static int order_of(int64_t left, int64_t right)
{
    return (left > right) - (left < right);
}

static int compare_places(const struct step_place *a, const struct step_place *b)
{
    bool beside_work = a->position >= BEFORE_WORK && a->position <= AFTER_WORK &&
                       b->position >= BEFORE_WORK && b->position <= AFTER_WORK;
    if (beside_work && a->time != b->time)
        return order_of(a->time, b->time);
    if (a->position != b->position)
        return order_of(a->position, b->position);
    /* What is done once lies outside the loop. */
    return a->position == AFTER_WORK ? order_of(b->repeats, a->repeats) : order_of(a->repeats, b->repeats);
}

bool step_places_match(const struct step_place *a, const struct step_place *b)
{
    return compare_places(a, b) == 0;
}

static int compare_steps(const void *a, const void *b)
{
    const struct plan_step *left = a;
    const struct plan_step *right = b;
    int order = compare_places(&left->place, &right->place);
    if (!order)
        order = order_of(left->hint.kind == HINT_SYNCHRONISE, right->hint.kind == HINT_SYNCHRONISE);
    if (!order && left->array && right->array)
        order = order_of((int64_t)left->array->order, (int64_t)right->array->order);
    if (!order)
        order = order_of(left->offset, right->offset);
    return order ? order : order_of(left->finding, right->finding);
}

/* A prefetch returns at once, and a CPU that does not wait for it faults as before. */
static void wait_once_at_each_place(struct change_plan *plan)
{
    struct plan_step *steps = memory_zeroed(2 * plan->count, sizeof *steps);
    size_t count = 0;
    struct plan_step wait = {0};
    for (const struct plan_step *step = plan->steps; step < plan->steps + plan->count; step++) {
        if (step->hint.kind == HINT_SYNCHRONISE) {
            wait = *step;
        } else {
            steps[count++] = *step;
            if (step->hint.kind == HINT_PREFETCH && step->hint.processor == DEVICE_CPU)
                wait = (struct plan_step){{HINT_SYNCHRONISE, DEVICE_NONE},
                                          step->finding,
                                          NULL,
                                          UNKNOWN,
                                          UNKNOWN,
                                          UNKNOWN,
                                          true,
                                          step->place};
        }
        bool ends = step + 1 == plan->steps + plan->count || !step_places_match(&step->place, &step[1].place);
        if (ends && wait.hint.kind) {
            steps[count++] = wait;
            wait = (struct plan_step){0};
        }
    }
    free(plan->steps);
    plan->steps = steps;
    plan->capacity = 2 * plan->count;
    plan->count = count;
}

void plan_place_steps(struct change_plan *plan, const struct attribution *attribution)
{
    const struct run *run = attribution->run;
    if (!plan->count)
        return;
    struct placing placing = {.run = run,
                              .kernels = memory_zeroed(run->names.count + 1, sizeof *placing.kernels),
                              .waiting = memory_zeroed(plan->count, sizeof(struct plan_step *))};
    qsort(plan->steps, plan->count, sizeof *plan->steps, compare_times);
    if (run->event_count)
        find_launches(plan, &placing, attribution->roles);
    else
        find_only_kernel(plan, run);
    for (size_t i = 0; i < plan->count; i++)
        finish_place(&plan->steps[i].place, &placing);
    free(placing.kernels);
    key_map_free(&placing.launched);
    free(placing.waiting);
    qsort(plan->steps, plan->count, sizeof *plan->steps, compare_steps);
    wait_once_at_each_place(plan);
}
