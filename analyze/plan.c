#include "analyze/plan.h"

#include "analyze/plan/forecast.h"
#include "analyze/plan/places.h"
#include "trace/host.h"

#include <stdlib.h>

/* A finding worth less than this share of the first is not worth a line of code. */
#define LEAST_SHARE_OF_FIRST 0.05
/* Runs of the same program differ by about this much. */
#define NOISE 0.05

struct planning {
    const struct attribution *attribution;
    struct change_plan plan;
    struct plan_effect effect;
    bool *has_home; /* by usage: a step decides where it stays, and a prefetch would undo that */
    const struct finding *finding;
    const struct finding_share *share;
};

static uint8_t *removed_of(const struct planning *planning, const struct usage *usage)
{
    return &planning->effect.removed[usage - planning->attribution->usages];
}

static struct plan_step *add_step(struct planning *planning, struct hint hint, enum step_position position)
{
    struct change_plan *plan = &planning->plan;
    const struct finding_share *share = planning->share;
    const struct array *array = share->usage ? share->usage->array : NULL;
    plan->steps = memory_reserve(plan->steps, &plan->capacity, plan->count + 1, sizeof *plan->steps);
    struct plan_step *step = &plan->steps[plan->count++];
    *step = (struct plan_step){.hint = hint,
                               .finding = planning->finding->kind,
                               .array = array,
                               .offset = array ? 0 : UNKNOWN,
                               .size = !array              ? UNKNOWN
                                       : array->exact_size ? array->exact_size
                                                           : array->size,
                               .bytes = share->cost.bytes,
                               .place = {.position = position, .time = share->cost.time.start}};
    if (array && position == AT_ALLOCATION)
        step->place.code = array->place;
    if (array && position == AFTER_WORK)
        step->place.code =
            code_fault(planning->attribution->run, share->usage->reader.pc, share->usage->reader.name);
    return step;
}

static void narrow(struct plan_step *step, struct address_span extent)
{
    if (!step->array)
        return;
    int64_t offset = (int64_t)(extent.low - step->array->address);
    int64_t end = min64((int64_t)(extent.high - step->array->address), step->size);
    step->offset = offset < end ? offset : 0;
    step->size = offset < end ? end - offset : step->size;
}

static void add_copies(struct planning *planning, enum direction direction, struct bulk_copies copies)
{
    struct bulk_copies *sum = &planning->effect.added[direction];
    sum->calls += copies.most_bytes ? copies.calls : 0;
    sum->bytes = min64(sum->bytes + copies.bytes, TIME_LIMIT);
    sum->most_bytes = min64(sum->most_bytes + copies.most_bytes, TIME_LIMIT);
}

static struct plan_step *add_prefetch(struct planning *planning, unsigned processor, const struct cost *cost)
{
    struct plan_step *step = add_step(planning, (struct hint){HINT_PREFETCH, processor},
                                      processor == DEVICE_CPU ? AFTER_WORK : BEFORE_WORK);
    narrow(step, usage_extent(planning->share->usage, cost));
    step->bytes = step->array ? cost->bytes : step->bytes;
    /* Without addresses, one call stands for all that is read, so it follows the last of that. */
    step->place.time = processor == DEVICE_CPU && !step->array ? cost->time.end : cost->time.start;
    step->timed = true;
    return step;
}

static void leave_part_open(struct plan_step *step)
{
    step->offset = step->size = UNKNOWN;
}

static void plan_prefetch(struct planning *planning)
{
    const struct usage *usage = planning->share->usage;
    enum direction direction = planning->share->hint.processor == DEVICE_CPU ? TO_CPU : TO_GPU;
    enum paging_role role = direction == TO_CPU ? ROLE_FIRST_OUT : ROLE_FIRST_IN;
    const struct cost *cost = &planning->share->cost;
    bool shared = direction == TO_GPU && usage->several_gpus;
    bool covered =
        (*removed_of(planning, usage) & role) && planning->finding->kind != FINDING_ACCESS_COUNTERS;
    if (covered || planning->has_home[usage - planning->attribution->usages])
        return;
    *removed_of(planning, usage) |= role;
    bool in_parts = shared && usage_splits_between_gpus(usage);
    bool piecewise = usage_pages_piecewise(usage, direction);
    size_t calls = in_parts ? usage->part_count : 1;
    for (size_t i = 0; i < calls; i++) {
        struct plan_step *step = in_parts ? add_prefetch(planning, usage->parts[i].gpu, &usage->parts[i].cost)
                                          : add_prefetch(planning, planning->share->hint.processor, cost);
        step->place.repeats = piecewise || (usage->array && usage->array->allocations > 1);
        if (piecewise || (shared && !in_parts))
            leave_part_open(step);
    }
    struct prefetched_bytes moved = usage_prefetched_bytes(planning->attribution, usage, direction, cost);
    add_copies(planning, direction,
               (struct bulk_copies){max64((int64_t)calls, piecewise ? usage->rounds[direction].count : 0),
                                    moved.likely, moved.most});
}

static bool lies_within(const struct cost *part, const struct cost *whole)
{
    return !part->high || (part->low >= whole->low && part->high <= whole->high);
}

/* In bulk at each hand-over, which also takes in the first crossings of the same pages. */
static void plan_hand_overs(struct planning *planning)
{
    const struct finding_share *share = planning->share;
    const struct usage *usage = share->usage;
    bool prefetches = share->hint.kind == HINT_PREFETCH_EACH_WAY;
    struct address_span extent = usage_extent(usage, &share->cost);
    int64_t turns = max64(usage->most_crossings - 2, 2) / 2;
    int64_t each = prefetches ? (int64_t)(extent.high - extent.low) : share->cost.bytes / turns / 2;
    *removed_of(planning, usage) |= ROLE_REPEAT;
    for (int direction = TO_GPU; direction <= TO_CPU; direction++) {
        struct plan_step *step =
            add_prefetch(planning, direction == TO_GPU ? share->hint.processor : DEVICE_CPU, &share->cost);
        step->place.repeats = true;
        step->bytes = usage->costs[direction][TRAFFIC_REPEAT].bytes;
        if (!prefetches) {
            step->hint.kind = HINT_COPY_VALUES;
            leave_part_open(step);
        }
        bool takes_first =
            (prefetches || direction == TO_CPU) && lies_within(&usage->paged[direction], &share->cost);
        if (takes_first)
            *removed_of(planning, usage) |= direction == TO_GPU ? ROLE_FIRST_IN : ROLE_FIRST_OUT;
        int64_t calls = turns + takes_first;
        int64_t bytes = each > TIME_LIMIT / calls ? TIME_LIMIT : calls * each;
        add_copies(planning, direction, (struct bulk_copies){calls, bytes, bytes});
    }
}

/* Without addresses, neither the part to move nor what that would take is known. */
static void plan_untraced_hand_overs(struct planning *planning)
{
    struct hint hint = planning->share->hint;
    hint.kind = hint.kind == HINT_PREFETCH_EACH_WAY ? HINT_PREFETCH : hint.kind;
    for (int direction = TO_GPU; direction <= TO_CPU; direction++) {
        hint.processor = direction == TO_CPU ? DEVICE_CPU : hint.processor;
        struct plan_step *step = add_step(planning, hint, direction == TO_CPU ? AFTER_WORK : BEFORE_WORK);
        step->place.repeats = true;
        step->bytes = planning->share->usage->costs[direction][TRAFFIC_REPEAT].bytes;
    }
}

static const struct code_action *advice_behind(const struct finding_share *share)
{
    const struct code_action *const *advice = share->usage->advice;
    if (share->hint.kind == HINT_DROP_READ_MOSTLY)
        return advice[SET_READ_MOSTLY];
    return advice[SET_PREFERRED_LOCATION] ? advice[SET_PREFERRED_LOCATION] : advice[SET_ACCESSED_BY];
}

static void plan_share(struct planning *planning)
{
    const struct finding_share *share = planning->share;
    bool traced = share->usage && share->usage->array && share->cost.bytes;
    struct plan_step *step;
    switch (share->hint.kind) {
    case HINT_PREFETCH:
        plan_prefetch(planning);
        return;
    case HINT_PREFETCH_EACH_WAY:
    case HINT_COPY_VALUES:
        if (traced)
            plan_hand_overs(planning);
        else if (share->usage && !share->usage->array)
            plan_untraced_hand_overs(planning);
        return;
    case HINT_SYNCHRONISE:
        step = add_step(planning, share->hint, AFTER_WORK);
        step->timed = true;
        *removed_of(planning, share->usage) |= ROLE_REPEAT;
        return;
    case HINT_COPY_IN:
        step = add_step(planning, share->hint, AFTER_FILLING);
        step->timed = traced;
        planning->effect.staged_ns += traced ? share->usage->costs[TO_GPU][TRAFFIC_FIRST].ns : 0;
        *removed_of(planning, share->usage) |= traced ? ROLE_COPY_BACK : 0;
        return;
    case HINT_DROP_READ_MOSTLY:
    case HINT_DROP_REMOTE_ACCESS:
        step = add_step(planning, share->hint, THROUGHOUT);
        step->place.code = code_action_place(planning->attribution->run, advice_behind(share));
        return;
    case HINT_NONE:
    case HINT_DROP_PREFETCH:
        add_step(planning, share->hint, THROUGHOUT);
        return;
    default:
        if (traced)
            planning->has_home[share->usage - planning->attribution->usages] = true;
        add_step(planning, share->hint, share->hint.kind == HINT_READ_MOSTLY ? AFTER_FILLING : AT_ALLOCATION);
    }
}

static void plan_finding(struct planning *planning, const struct finding *finding)
{
    planning->finding = finding;
    struct finding_share whole = {.usage = finding->share_count ? finding->shares[0].usage : NULL,
                                  .hint = finding->hint,
                                  .cost = finding->cost};
    if (!whole.usage && finding->usage)
        whole.usage = &planning->attribution->usages[planning->attribution->arrays->count];
    /* No trace shows which data is used little enough to be left on the host. */
    if (finding->hint.kind == HINT_LEAVE_ON_HOST)
        whole.hint.kind = HINT_NONE;
    bool once = !finding->share_count || whole.hint.kind == HINT_NONE;
    if (whole.hint.kind == HINT_NONE)
        whole.usage = finding->share_count == 1 ? whole.usage : NULL;
    for (size_t i = 0; i < (once ? 1 : finding->share_count); i++) {
        planning->share = once ? &whole : &finding->shares[i];
        plan_share(planning);
    }
    planning->share = NULL;
}

/* A hint that hurts, or a full GPU, distorts all else that the profile shows. */
static bool stands_alone(const struct finding *finding)
{
    return finding->kind == FINDING_EVICTION || finding->hint.kind == HINT_DROP_READ_MOSTLY ||
           finding->hint.kind == HINT_DROP_REMOTE_ACCESS;
}

/* Of two findings that count the same time, whether the first one's remedy does for both. */
static bool makes_needless(const struct finding *first, const struct finding *second)
{
    if (first->kind == FINDING_THRASHING || first->kind == FINDING_CONCURRENT_ACCESS)
        return second->hint.kind != HINT_PREFETCH;
    return second->kind != FINDING_REALLOCATION && !(first->signs & SIGN_RACED) &&
           !(second->signs & SIGN_RACED);
}

static bool is_worth_planning(const struct planning *planning, const struct findings *findings, size_t index,
                              const bool *planned)
{
    const struct finding *finding = &findings->items[index];
    if (finding->confidence == CONFIDENCE_LOW ||
        (finding->hint.kind == HINT_PREFETCH && run_evicted(planning->attribution->eviction)))
        return false;
    /* The CPU may be reading results too early, which matters more than the time. */
    if (finding->kind == FINDING_CONCURRENT_ACCESS)
        return true;
    /* Thrashing is a symptom, and the finding that names its cause has the remedy. */
    if (finding->kind == FINDING_THRASHING && finding->hint.kind != HINT_NONE)
        return false;
    if (finding->overlaps && planned[finding->overlaps - 1] &&
        makes_needless(&findings->items[finding->overlaps - 1], finding))
        return false;
    for (size_t first = 0; first < index; first++)
        if (planned[first])
            return (double)finding->rank_ns >= LEAST_SHARE_OF_FIRST * (double)findings->items[first].rank_ns;
    return true;
}

static void choose_steps(struct planning *planning, const struct findings *findings)
{
    bool *planned = memory_zeroed(findings->count + 1, sizeof *planned);
    for (size_t i = 0, count = 0; i < findings->count; i++) {
        count += planned[i] = is_worth_planning(planning, findings, i, planned);
        if (planned[i] && count == 1 && stands_alone(&findings->items[i]))
            break;
    }
    /* Steps at hand-overs come first, since they may make a single prefetch needless. */
    for (int prefetches = 0; prefetches <= 1; prefetches++)
        for (size_t i = 0; i < findings->count; i++)
            if (planned[i] && (findings->items[i].hint.kind == HINT_PREFETCH) == prefetches)
                plan_finding(planning, &findings->items[i]);
    free(planned);
}

/* No profile has the program's own version, only the driver's or the recorder's. CUDA 13 needs Turing. */
static int cuda_major_of(const struct attribution *attribution)
{
    const char *version = run_fact(attribution->run, "cuda");
    enum architecture architecture = attribution->platform->gpu.architecture;
    bool too_old = architecture != ARCHITECTURE_UNKNOWN && architecture < ARCHITECTURE_TURING;
    return version && !too_old && strtol(version, NULL, 10) >= CUDA_13 ? CUDA_13 : CUDA_12;
}

static bool is_small(int64_t saving_ns, const struct attribution *attribution)
{
    return known(saving_ns) && (double)saving_ns < NOISE * (double)attribution->active_ns;
}

/* Each verdict goes by the bound that is least in its favour. */
static void judge(struct change_plan *plan, const struct attribution *attribution, size_t timed)
{
    if (!plan->count)
        return;
    if (is_small(plan->saving_bounds_ns[1], attribution)) {
        plan->verdict = timed == plan->count ? PLAN_LITTLE_GAIN : PLAN_UNTIMED;
        return;
    }
    /* Inferred waits that come to nothing are no evidence that the kernels did not wait. */
    if (is_small(plan->saving_ns, attribution) && !known(attribution->tallies[EVENT_GPU_FAULT].ns))
        plan->kernel_ns = plan->active_ns = plan->saving_ns = UNKNOWN;
    plan->verdict = known(plan->saving_ns) && plan->saving_bounds_ns[0] > 0 ? PLAN_FASTER : PLAN_UNTIMED;
}

static bool would_not_help(const struct change_plan *plan)
{
    for (size_t i = 0; i < plan->count; i++)
        if (plan->steps[i].finding == FINDING_CONCURRENT_ACCESS)
            return false;
    return plan->verdict == PLAN_LITTLE_GAIN && known(plan->saving_ns) && plan->saving_ns <= 0;
}

static struct change_plan draft(const struct attribution *attribution, const struct findings *findings)
{
    struct planning planning = {.attribution = attribution,
                                .plan = {.cuda_major = cuda_major_of(attribution),
                                         .several_streams = run_calls(attribution->run, "StreamCreate"),
                                         .kernel_ns = UNKNOWN,
                                         .kernel_bounds_ns = {UNKNOWN, UNKNOWN},
                                         .active_ns = UNKNOWN,
                                         .active_bounds_ns = {UNKNOWN, UNKNOWN},
                                         .saving_ns = UNKNOWN,
                                         .saving_bounds_ns = {UNKNOWN, UNKNOWN},
                                         .bytes = UNKNOWN},
                                .has_home = memory_zeroed(attribution->arrays->count + 1, sizeof(bool)),
                                .effect.removed =
                                    memory_zeroed(attribution->arrays->count + 1, sizeof(uint8_t))};
    struct change_plan *plan = &planning.plan;
    choose_steps(&planning, findings);
    for (size_t i = 0; i < findings->count; i++)
        planning.effect.most_saving_ns =
            known_sum(planning.effect.most_saving_ns, findings->items[i].at_most_ns);
    size_t timed = 0;
    for (size_t i = 0; i < plan->count; i++)
        timed += plan->steps[i].timed;
    if (timed || !plan->count)
        plan_forecast(plan, attribution, &planning.effect);
    judge(plan, attribution, timed);
    free(planning.effect.removed);
    free(planning.has_home);
    return *plan;
}

struct change_plan plan_make(const struct attribution *attribution, const struct findings *findings)
{
    struct change_plan plan = draft(attribution, findings);
    if (would_not_help(&plan)) {
        plan_free(&plan);
        plan = draft(attribution, &(struct findings){0});
    }
    plan_place_steps(&plan, attribution);
    return plan;
}

void plan_free(struct change_plan *plan)
{
    free(plan->steps);
    *plan = (struct change_plan){0};
}

bool plan_needs_demand_paging(const struct change_plan *plan)
{
    for (size_t i = 0; i < plan->count; i++)
        if (hint_needs_demand_paging(plan->steps[i].hint.kind))
            return true;
    return false;
}

const char *plan_verdict_id(enum plan_verdict verdict)
{
    static const char *const IDS[] = {"no_change", "little_gain", "faster", "untimed"};
    return IDS[verdict];
}
