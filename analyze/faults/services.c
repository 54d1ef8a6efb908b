#include "analyze/faults/services.h"

#include "analyze/driver/tree.h"

/* The records that serve one fault. */
struct service {
    uint32_t fault;
    unsigned page;
    struct tree_block before;
    struct page_mask predicted, moved;
    int64_t bytes;
    bool wide_prefetch;
};

struct block_state {
    const struct address_block *block;
    const uint32_t *partners;
    struct cpu_services result;
    struct tree_block host;
    /* Known to be there: uploaded, or yet to make a first move that is to the host. */
    struct page_mask on_gpu;
    unsigned used_pages;
    struct service service;
};

/* A trace does not show where an allocation ends, so the tree may span the block or only its used pages. */
static struct page_mask predict_for_short_block(const struct block_state *state)
{
    struct tree_block block = state->service.before;
    block.page_count = state->used_pages;
    return tree_fetch(&block, state->service.page);
}

static bool is_as_predicted(const struct block_state *state)
{
    const struct service *service = &state->service;
    if (masks_equal(&service->predicted, &service->moved))
        return true;
    if (state->used_pages == state->host.page_count)
        return false;
    struct page_mask predicted = predict_for_short_block(state);
    return masks_equal(&predicted, &service->moved);
}

static void end_service(struct block_state *state)
{
    const struct service *service = &state->service;
    if (service->fault == NO_PARTNER)
        return;
    state->result.faults++;
    bool as_tree_rule = is_as_predicted(state);
    bool as_page_rule = service->bytes == state->host.page_size;
    state->result.as_tree_rule += as_tree_rule;
    state->result.as_page_rule += as_page_rule;
    state->result.as_either_rule += as_tree_rule || as_page_rule;
    state->result.on_thrashing_pages += mask_has(&service->before.thrashing, service->page);
    state->result.with_wide_prefetch += service->wide_prefetch;
}

static void begin_service(struct block_state *state, uint32_t fault)
{
    struct service *service = &state->service;
    service->fault = fault;
    service->page = block_page(state->block, &state->block->events[fault]);
    /* A page that we have on the host can come from the GPU only if the block was freed and used again. */
    if (mask_has(&state->host.resident, service->page))
        state->host.resident = state->host.thrashing = (struct page_mask){0};
    service->before = state->host;
    service->predicted = tree_fetch(&state->host, service->page);
    mask_remove(&service->predicted, (struct page_interval){state->used_pages, state->host.page_count});
    service->moved = (struct page_mask){0};
    service->bytes = 0;
    service->wide_prefetch = false;
}

/*
 * Nearness alone is not enough for a lone page, which may be a lost fault's, or for a page that moves twice.
 */
static bool passes_for_prefetch(const struct block_state *state, struct page_interval pages)
{
    const struct service *service = &state->service;
    if (mask_meets(&service->moved, pages) || (pages.first <= service->page && service->page < pages.end))
        return false;
    if (pages.end - pages.first > 1 || mask_has(&service->predicted, pages.first))
        return true;
    struct page_mask predicted = predict_for_short_block(state);
    return mask_has(&predicted, pages.first);
}

/* No record marks the end of thrashing. A page has left it if the tree would then bring it, and it came. */
static void notice_end_of_thrashing(struct block_state *state, struct page_interval pages)
{
    struct service *service = &state->service;
    if (!mask_meets(&service->before.thrashing, pages) || mask_has(&service->before.thrashing, service->page))
        return;
    struct tree_block calm = service->before;
    mask_remove(&calm.thrashing, pages);
    struct page_mask predicted = tree_fetch(&calm, service->page);
    mask_remove(&predicted, (struct page_interval){state->used_pages, calm.page_count});
    if (mask_meets(&predicted, pages)) {
        mask_remove(&state->host.thrashing, pages);
        service->before = calm;
        service->predicted = predicted;
    }
}

static void serve(struct block_state *state, uint32_t index, struct page_interval pages)
{
    const struct event *record = &state->block->events[index];
    struct service *service = &state->service;
    int64_t prefetched = record->bytes;
    notice_end_of_thrashing(state, pages);
    if (brought_faulting_page(state->partners, index)) {
        int64_t own = min64(record->bytes, state->host.page_size);
        state->result.page_bytes += own;
        prefetched -= own;
    } else if (record->cause != CAUSE_PREFETCH && !passes_for_prefetch(state, pages)) {
        return;
    } else if (mask_meets(&state->host.thrashing, pages)) {
        /* Thrashing pages are never prefetched. */
        state->host.thrashing = (struct page_mask){0};
    }
    if (record->cause != CAUSE_PREFETCH)
        state->result.prefetch_bytes += prefetched;
    service->wide_prefetch |= pages.end - pages.first > 1;
    service->bytes += record->bytes;
    mask_add(&service->moved, pages);
}

static void apply_migration(struct block_state *state, uint32_t index)
{
    const struct event *event = &state->block->events[index];
    struct page_interval pages = block_pages(state->block, event);
    if (event->kind == EVENT_UM_HTOD) {
        mask_remove(&state->host.resident, pages);
        mask_add(&state->on_gpu, pages);
        return;
    }
    state->result.dtoh_bytes += could_serve_fault(event) ? event->bytes : 0;
    uint32_t fault = state->partners[index];
    if (fault != NO_PARTNER) {
        if (fault != state->service.fault) {
            end_service(state);
            begin_service(state, fault);
        }
        serve(state, index, pages);
    }
    mask_add(&state->host.resident, pages);
    mask_remove(&state->on_gpu, pages);
}

/* A first touch creates its pages on the host by the same rule. */
static void apply_host_event(struct block_state *state, uint32_t index)
{
    const struct event *event = &state->block->events[index];
    if (event->kind == EVENT_THRASH) {
        mask_add(&state->host.thrashing, block_pages(state->block, event));
        return;
    }
    unsigned page = block_page(state->block, event);
    if (mask_has(&state->host.resident, page) || mask_has(&state->on_gpu, page))
        return;
    struct page_mask created = tree_fetch(&state->host, page);
    mask_subtract(&created, &state->on_gpu);
    mask_unite(&state->host.resident, &created);
}

/* The next thrashing record or fault that moved nothing. Both are on the CPU's clock. */
static size_t next_host_event(const struct block_state *state, size_t position)
{
    const struct address_block *block = state->block;
    while (position < block->count && (state->partners[block->members[position]] != NO_PARTNER ||
                                       event_is(block_event(block, position), KINDS_MIGRATION)))
        position++;
    return position;
}

__attribute__((flatten)) struct cpu_services services_in_block(const struct address_block *block,
                                                               const uint32_t *partners, int64_t clock_offset)
{
    struct block_survey survey = block_survey(block);
    struct block_state state = {
        .block = block,
        .partners = partners,
        .host = {.page_size = block_page_size(block), .page_count = DRIVER_BLOCK >> block->page_shift},
        .on_gpu = survey.first_on_gpu,
        .used_pages = survey.used_pages,
        .service.fault = NO_PARTNER,
    };

    size_t host = next_host_event(&state, 0);
    for (size_t i = 0; i < block->count; i++) {
        const struct event *event = block_event(block, i);
        if (!event_is(event, KINDS_MIGRATION))
            continue;
        while (host < block->count && block_event(block, host)->start + clock_offset <= event->start) {
            apply_host_event(&state, block->members[host]);
            host = next_host_event(&state, host + 1);
        }
        apply_migration(&state, block->members[i]);
    }
    end_service(&state);
    return state.result;
}

void services_add(struct cpu_services *sum, const struct cpu_services *part)
{
    sum->faults += part->faults;
    sum->as_tree_rule += part->as_tree_rule;
    sum->as_page_rule += part->as_page_rule;
    sum->as_either_rule += part->as_either_rule;
    sum->on_thrashing_pages += part->on_thrashing_pages;
    sum->with_wide_prefetch += part->with_wide_prefetch;
    sum->dtoh_bytes += part->dtoh_bytes;
    sum->page_bytes += part->page_bytes;
    sum->prefetch_bytes += part->prefetch_bytes;
}
