#include "analyze/simulation/model.h"

#include "analyze/driver/tree.h"

struct visit {
    const struct model *model;
    struct model_block *block;
    struct touch touch;
    struct block_outcome *outcome;
};

static void add_record(struct block_outcome *outcome, struct event record)
{
    struct event *last = outcome->record_count > 0 ? &outcome->records[outcome->record_count - 1] : NULL;
    if (last && event_is(last, KINDS_MIGRATION) && last->kind == record.kind && last->cause == record.cause &&
        last->address + (uint64_t)last->bytes == record.address) {
        last->bytes += record.bytes;
        return;
    }
    APPEND(outcome->records, outcome->record_count, outcome->record_capacity, record);
}

static void take_fault(const struct visit *visit, unsigned page, enum page_state to)
{
    struct simulated_cost *cost = &visit->outcome->costs[visit->block->states[page]][to];
    bool by_gpu = visit->touch.by_gpu;
    cost->gpu_faults += by_gpu;
    cost->cpu_faults += !by_gpu;
    add_record(visit->outcome, (struct event){.kind = by_gpu ? EVENT_GPU_FAULT : EVENT_CPU_FAULT,
                                              .address = page * (uint64_t)visit->model->page_size,
                                              .faults = by_gpu,
                                              .access = visit->touch.writes ? ACCESS_WRITE : ACCESS_READ});
}

/* The page is copied if only the other processor has it. */
static void change_state(const struct visit *visit, unsigned page, enum page_state to, enum cause cause)
{
    enum page_state from = visit->block->states[page];
    struct simulated_cost *cost = &visit->outcome->costs[from][to];
    bool by_gpu = visit->touch.by_gpu;
    int64_t bytes = visit->model->page_size;
    visit->block->states[page] = (uint8_t)to;
    cost->pages++;
    if (from != (by_gpu ? STATE_DIRTY : STATE_INVALID))
        return;
    *(by_gpu ? &cost->htod_bytes : &cost->dtoh_bytes) += bytes;
    add_record(visit->outcome, (struct event){.kind = by_gpu ? EVENT_UM_HTOD : EVENT_UM_DTOH,
                                              .address = page * (uint64_t)bytes,
                                              .bytes = bytes,
                                              .cause = cause});
}

static void touch_under_cuda6(const struct visit *visit)
{
    enum page_state to = visit->touch.writes ? STATE_DIRTY : STATE_VALID;
    if (visit->touch.by_gpu)
        to = STATE_INVALID;
    for (unsigned page = visit->touch.pages.first; page < visit->touch.pages.end; page++) {
        enum page_state from = visit->block->states[page];
        if (from == to || (from == STATE_DIRTY && to == STATE_VALID))
            continue;
        if (from == STATE_INVALID)
            take_fault(visit, page, to);
        change_state(visit, page, to, from == STATE_INVALID ? CAUSE_FAULT : CAUSE_UNKNOWN);
    }
}

static void fetch_with_tree(const struct visit *visit, struct tree_block *tree, unsigned page,
                            enum page_state to)
{
    struct page_mask fetched = tree_fetch(tree, page);
    mask_unite(&tree->resident, &fetched);
    for (unsigned other = 0; other < tree->page_count; other++)
        if (mask_has(&fetched, other))
            change_state(visit, other, to, other == page ? CAUSE_FAULT : CAUSE_PREFETCH);
}

static void touch_on_demand(const struct visit *visit)
{
    enum page_state to = visit->touch.by_gpu ? STATE_INVALID : STATE_DIRTY;
    struct tree_block tree = {.page_size = visit->model->page_size, .page_count = visit->block->page_count};
    for (unsigned page = 0; page < tree.page_count; page++)
        if (visit->block->states[page] == to)
            mask_add(&tree.resident, (struct page_interval){page, page + 1});
    for (unsigned page = visit->touch.pages.first; page < visit->touch.pages.end; page++) {
        if (visit->block->states[page] == to)
            continue;
        take_fault(visit, page, to);
        if (visit->model->rule == RULE_TREE)
            fetch_with_tree(visit, &tree, page, to);
        else
            change_state(visit, page, to, CAUSE_FAULT);
    }
}

void model_touch(const struct model *model, struct model_block *block, struct touch touch,
                 struct block_outcome *outcome)
{
    *outcome =
        (struct block_outcome){.records = outcome->records, .record_capacity = outcome->record_capacity};
    struct visit visit = {model, block, touch, outcome};
    if (model->kind == MODEL_CUDA6)
        touch_under_cuda6(&visit);
    else
        touch_on_demand(&visit);
}

void simulated_cost_add(struct simulated_cost *sum, const struct simulated_cost *part, int64_t times)
{
    sum->pages += part->pages * times;
    sum->cpu_faults += part->cpu_faults * times;
    sum->gpu_faults += part->gpu_faults * times;
    sum->htod_bytes += part->htod_bytes * times;
    sum->dtoh_bytes += part->dtoh_bytes * times;
}

const char *model_id(enum model_kind kind)
{
    return kind == MODEL_CUDA6 ? "cuda6" : "on-demand";
}

const char *page_state_name(enum page_state state)
{
    static const char *const NAMES[] = {"Untouched", "Invalid", "Valid", "Dirty"};
    return NAMES[state];
}
