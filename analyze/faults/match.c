#include "analyze/faults/match.h"

#include "analyze/driver/causes.h"
#include "analyze/faults/bursts.h"

#include <stdlib.h>

enum {
    BLOCK_COPY_LIMIT = 1 << 18 /* members, which bounds the memory */
};

/*
 * A block's events lie scattered over the run, often a power of two apart, where they push each other out of
 * the cache. Matching makes many passes over them, so it works on a dense copy.
 */
struct block_copy {
    struct address_block block;
    uint32_t *partners; /* among the copied events */
    struct event *events;
    uint32_t *members;
    size_t capacity;
};

struct matcher {
    struct clock_estimate estimate;
    struct pairing pairing;
    uint32_t *partners;
    const struct address_block *block;
    struct address_block pairable; /* the block without its evident first touches */
    struct address_block returns;  /* and of that, the migrations to the host */
    uint32_t *return_room;
    size_t return_capacity;
    bool has_causes;
};

static void block_copy_fill(struct block_copy *copy, const struct address_block *original)
{
    if (!copy->members || original->count > copy->capacity) {
        copy->events = memory_reserve(copy->events, &copy->capacity, original->count, sizeof *copy->events);
        copy->members = memory_resize(copy->members, copy->capacity, sizeof *copy->members);
        copy->partners = memory_resize(copy->partners, copy->capacity, sizeof *copy->partners);
    }
    for (size_t i = 0; i < original->count; i++) {
        copy->events[i] = *block_event_streamed(original, i);
        copy->members[i] = (uint32_t)i;
        copy->partners[i] = NO_PARTNER;
    }
    copy->block = *original;
    copy->block.events = copy->events;
    copy->block.members = copy->members;
}

/* An event that is in several blocks has a partner in none, so no block undoes another's work. */
static void block_copy_return(const struct block_copy *copy, const struct address_block *original,
                              uint32_t *partners)
{
    for (size_t i = 0; i < original->count; i++) {
        uint32_t alone = -(uint32_t)(copy->partners[i] == NO_PARTNER); /* NO_PARTNER or 0, without a branch */
        partners[original->members[i]] = original->members[copy->partners[i] & ~alone] | alone;
    }
}

static void block_copy_free(struct block_copy *copy)
{
    free(copy->events);
    free(copy->members);
    free(copy->partners);
}

/* A fault well before the block's first upload had nothing to fetch, however near a later record is. */
static struct address_block without_first_touches(struct address_block block,
                                                  const struct clock_estimate *estimate)
{
    const struct event *upload = block_opening_upload(&block);
    if (!upload)
        return block;
    int64_t margin = 2 * estimate->jitter + estimate->drift + SERVICE_GAP;
    int64_t limit = upload->start - margin - estimate->clock.offset;
    while (block_event(&block, 0) < upload && block_event(&block, 0)->start < limit) {
        block.members++;
        block.count--;
    }
    return block;
}

static void pair_block(struct matcher *matcher, struct fault_clock clock)
{
    const struct address_block *block = &matcher->pairable;
    pairing_run(&matcher->pairing, clock, matcher->partners);
    if (bursts_attach(block, &matcher->returns, matcher->partners) &&
        pair_wide_records(block, clock, matcher->partners) > 0)
        bursts_attach(block, &matcher->returns, matcher->partners);
}

static void pair_afresh(struct matcher *matcher, struct fault_clock clock)
{
    for (size_t i = 0; i < matcher->pairable.count; i++)
        matcher->partners[matcher->pairable.members[i]] = NO_PARTNER;
    pair_block(matcher, clock);
}

static bool has_stray_pair(const struct matcher *matcher, struct fault_clock clock)
{
    const struct address_block *returns = &matcher->returns;
    for (size_t i = 0; i < returns->count; i++) {
        uint32_t fault = matcher->partners[returns->members[i]];
        if (fault != NO_PARTNER &&
            llabs(block_event(returns, i)->start - returns->events[fault].start - clock.offset) >
                clock.tolerance &&
            brought_faulting_page(matcher->partners, returns->members[i]))
            return true;
    }
    return false;
}

static struct fault_clock narrowed(struct fault_clock clock, int64_t tolerance)
{
    return (struct fault_clock){clock.offset, min64(tolerance, clock.tolerance)};
}

static int64_t bytes_left_over(const struct cpu_services *services)
{
    return services->dtoh_bytes - services->page_bytes - services->prefetch_bytes;
}

static int64_t faults_against_both_rules(const struct cpu_services *services)
{
    return services->faults - max64(services->as_tree_rule, services->as_page_rule);
}

static bool fits_better(const struct cpu_services *a, const struct cpu_services *b)
{
    if (bytes_left_over(a) != bytes_left_over(b))
        return bytes_left_over(a) < bytes_left_over(b);
    return faults_against_both_rules(a) < faults_against_both_rules(b);
}

/*
 * Without causes, a lone prefetched page looks like a faulting one, and can draw a fault of that page from
 * milliseconds away. So pairs that stray from the offset are kept only if the block fits no better without
 * them.
 */
static struct cpu_services drop_stray_pairs(struct matcher *matcher, struct cpu_services services)
{
    const struct cpu_services perfect = {0};
    const struct fault_clock loose = matcher->estimate.clock;
    const struct fault_clock stricter[] = {
        narrowed(loose, matcher->estimate.jitter + SERVICE_GAP),
        narrowed(loose, matcher->estimate.jitter),
    };
    const struct fault_clock *best = &loose;
    const struct fault_clock *current = &loose;
    for (size_t i = 0; i < COUNT_OF(stricter) && fits_better(&perfect, &services); i++) {
        if (!has_stray_pair(matcher, stricter[i]))
            continue;
        current = &stricter[i];
        pair_afresh(matcher, *current);
        struct cpu_services other = services_in_block(matcher->block, matcher->partners, loose.offset);
        if (fits_better(&other, &services)) {
            services = other;
            best = current;
        }
    }
    if (best != current)
        pair_afresh(matcher, *best);
    return services;
}

/* Without a `total` to add to, only a block with stray pairs needs its services. */
static void match_block(struct matcher *matcher, const struct address_block *block, uint32_t *partners,
                        struct cpu_services *total)
{
    const struct clock_estimate *estimate = &matcher->estimate;
    matcher->block = block;
    matcher->partners = partners;
    matcher->pairable = without_first_touches(*block, estimate);
    pairing_load(&matcher->pairing, &matcher->pairable);
    matcher->return_room =
        memory_reserve(matcher->return_room, &matcher->return_capacity, block->count + 1, sizeof(uint32_t));
    matcher->returns = block_select(&matcher->pairable, EVENT_UM_DTOH, matcher->return_room);
    pair_block(matcher, estimate->clock);
    bool doubtful =
        !matcher->has_causes && has_stray_pair(matcher, narrowed(estimate->clock, estimate->jitter));
    if (!doubtful && !total)
        return;
    struct cpu_services services = services_in_block(block, matcher->partners, estimate->clock.offset);
    if (doubtful)
        services = drop_stray_pairs(matcher, services);
    if (total)
        services_add(total, &services);
}

static void fill_partners(uint32_t *partners, const struct run *run, const struct address_blocks *blocks,
                          struct cpu_services *total)
{
    for (size_t i = 0; i < run->event_count; i++)
        partners[i] = NO_PARTNER;
    struct matcher *matcher = memory_zeroed(1, sizeof *matcher);
    matcher->has_causes = run_has(run, DETAIL_CAUSES);
    matcher->estimate = clock_estimate(run, blocks, &matcher->pairing);
    struct block_copy copy = {0};
    for (const struct address_block *block = blocks->items; block < blocks->items + blocks->count; block++) {
        if (block->count > BLOCK_COPY_LIMIT) {
            match_block(matcher, block, partners, total);
            continue;
        }
        block_copy_fill(&copy, block);
        match_block(matcher, &copy.block, copy.partners, total);
        block_copy_return(&copy, block, partners);
    }
    block_copy_free(&copy);
    pairing_free(&matcher->pairing);
    free(matcher->return_room);
    free(matcher);
}

struct fault_matches match_faults(const struct run *run, int64_t page_size, bool with_services)
{
    if (!run->event_count || !run_has(run, DETAIL_TIMELINE | DETAIL_ADDRESSES) ||
        !run_shows(run, KIND(EVENT_CPU_FAULT)) || !known(run_tally(run, KIND(EVENT_UM_DTOH)).bytes))
        return (struct fault_matches){.clock_offset = UNKNOWN};
    struct address_blocks blocks =
        blocks_of_run(run, page_size,
                      KIND(EVENT_CPU_FAULT) | KIND(EVENT_THRASH) | KIND(EVENT_UM_HTOD) | KIND(EVENT_UM_DTOH),
                      KIND(EVENT_CPU_FAULT) | KIND(EVENT_UM_DTOH));
    struct fault_matches matches = {.partners = memory_resize(NULL, run->event_count, sizeof(uint32_t)),
                                    .clock_offset = UNKNOWN};
    fill_partners(matches.partners, run, &blocks, with_services ? &matches.services : NULL);
    blocks_free(&blocks);
    if (with_services)
        matches.clock_offset = clock_measure(run, matches.partners, (size_t)matches.services.faults);
    return matches;
}
