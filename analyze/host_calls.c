#include "analyze/host_calls.h"

#include "trace/text.h"

#include <math.h>

/* Creating a context takes from tens of milliseconds to seconds; no other set-up call of fixed cost does. */
#define SHORTEST_CONTEXT_CREATION (40 * MILLISECOND)

enum call {
    CALL_LAUNCH,
    CALL_TRANSFER, /* issues a copy, memset or prefetch, and may wait for earlier work */
    CALL_WAIT,
    CALL_SIZED, /* pins or releases memory, which takes as long as the memory is large */
    CALL_SET_UP
};

enum call_trait {
    TRAIT_COPIES = 1 << 0,
    TRAIT_SETS = 1 << 1,
    TRAIT_PREFETCHES = 1 << 2,
    TRAIT_STREAMS = 1 << 3
};

struct call_word {
    const char *text;
    enum call call;
    unsigned traits;
};

/* Of those in a name, the first here gives its call. */
static const struct call_word WORDS[] = {{"HostFunc", CALL_SET_UP, 0},
                                         {"Launch", CALL_LAUNCH, 0},
                                         {"Memcpy", CALL_TRANSFER, TRAIT_COPIES},
                                         {"Memset", CALL_TRANSFER, TRAIT_SETS},
                                         {"Prefetch", CALL_TRANSFER, TRAIT_PREFETCHES},
                                         {"Synchronize", CALL_WAIT, 0},
                                         {"Host", CALL_SIZED, 0},
                                         {"Free", CALL_SIZED, 0},
                                         {"Reset", CALL_SIZED, 0},
                                         {"Release", CALL_SIZED, 0},
                                         {"Destroy", CALL_SIZED, 0},
                                         {"Exit", CALL_SIZED, 0},
                                         {"Module", CALL_SIZED, 0},
                                         {"Library", CALL_SIZED, 0},
                                         {"Link", CALL_SIZED, 0},
                                         {"StreamCreate", CALL_SET_UP, TRAIT_STREAMS},
                                         {"GraphLaunch", CALL_SET_UP, TRAIT_STREAMS},
                                         {"_ptsz", CALL_SET_UP, TRAIT_STREAMS}};

/* A study asks this of millions of names, so words are tried only where one can begin. */
static struct call_word classify(const char *name)
{
    size_t first = COUNT_OF(WORDS);
    unsigned traits = 0;
    for (const char *at = name; *at; at++) {
        if (*at >= 'a')
            continue;
#pragma GCC unroll 32
        for (size_t i = 0; i < COUNT_OF(WORDS); i++) {
            if (at[0] != WORDS[i].text[0] || at[1] != WORDS[i].text[1] || !string_starts(at, WORDS[i].text))
                continue;
            first = i < first ? i : first;
            traits |= WORDS[i].traits;
        }
    }
    return (struct call_word){name, first < COUNT_OF(WORDS) ? WORDS[first].call : CALL_SET_UP, traits};
}

static int64_t slowest_of(const struct tally *tally)
{
    if (known(tally->max_ns))
        return min64(tally->max_ns, tally->ns);
    return tally->count > 0 ? tally->ns / tally->count : 0;
}

static void note_use(struct host_calls *host, unsigned traits, const struct tally *tally)
{
    host->streams |= (traits & TRAIT_STREAMS) != 0;
    host->prefetches |= (traits & TRAIT_PREFETCHES) != 0;
    if (traits & TRAIT_COPIES)
        host->copies = min64(host->copies + min64(max64(tally->count, 1), TIME_LIMIT), TIME_LIMIT);
}

/*
 * A module is loaded inside its first launch. The context is created inside whichever call comes first: where
 * no set-up call is slow enough to be that one, the slowest transfer is taken for it.
 */
struct host_calls host_calls_read(const struct run *run, int64_t work_ns)
{
    struct host_calls host = {.contexts = 1};
    const struct tally *start_up = NULL;
    bool start_up_seen = false;
    int64_t slowest_transfer = 0;
    for (size_t i = 0; i < run->totals.count; i++) {
        const struct total *row = &run->totals.rows[i];
        if (row->kind != EVENT_API)
            continue;
        struct call_word meaning = classify(names_text(&run->names, row->name));
        note_use(&host, meaning.traits, &row->tally);
        if (!known(row->tally.ns))
            continue;
        host.timed = true;
        enum call call = meaning.call;
        int64_t slowest = slowest_of(&row->tally);
        bool outlasts_work = slowest - work_ns >= SHORTEST_CONTEXT_CREATION / 4;
        int64_t ns =
            row->tally.ns - (call == CALL_LAUNCH || (call <= CALL_WAIT && outlasts_work) ? slowest : 0);
        *(call <= CALL_WAIT ? &host.driving_ns : &host.other_ns) += ns;
        host.launch_ns += call == CALL_LAUNCH ? ns : 0;
        host.memset_ns += meaning.traits & TRAIT_SETS ? ns : 0;
        if (slowest < SHORTEST_CONTEXT_CREATION)
            continue;
        start_up_seen |= call == CALL_SET_UP || outlasts_work;
        if (call == CALL_TRANSFER)
            slowest_transfer = max64(slowest_transfer, slowest);
        if (call == CALL_SET_UP && (!start_up || row->tally.ns > start_up->ns))
            start_up = &row->tally;
    }
    host.driving_ns -= start_up_seen ? 0 : slowest_transfer;
    if (start_up)
        host.other_ns -= start_up->ns;
    /* Contexts take about as long as each other, so the calls sum to just under so many of the slowest. */
    if (start_up && start_up->max_ns > 0)
        host.contexts = (size_t)fmax(1, floor(known_ratio(start_up->ns, start_up->max_ns) + 0.75));
    return host;
}
