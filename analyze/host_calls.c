#include "analyze/host_calls.h"

#include <math.h>
#include <string.h>

/* Creating a context takes from tens of milliseconds to seconds; no other set-up call of fixed cost does. */
#define SHORTEST_CONTEXT_CREATION (40 * MILLISECOND)

enum call {
    CALL_LAUNCH,
    CALL_TRANSFER, /* issues a copy, memset or prefetch, and may wait for earlier work */
    CALL_WAIT,
    CALL_SIZED, /* pins or releases memory, which takes as long as the memory is large */
    CALL_SET_UP
};

static enum call classify(const char *name)
{
    static const struct {
        const char *word;
        enum call call;
    } WORDS[] = {{"HostFunc", CALL_SET_UP}, {"Launch", CALL_LAUNCH},     {"Memcpy", CALL_TRANSFER},
                 {"Memset", CALL_TRANSFER}, {"Prefetch", CALL_TRANSFER}, {"Synchronize", CALL_WAIT},
                 {"Host", CALL_SIZED},      {"Free", CALL_SIZED},        {"Reset", CALL_SIZED},
                 {"Release", CALL_SIZED},   {"Destroy", CALL_SIZED},     {"Exit", CALL_SIZED},
                 {"Module", CALL_SIZED},    {"Library", CALL_SIZED},     {"Link", CALL_SIZED}};
    for (size_t i = 0; i < COUNT_OF(WORDS); i++)
        if (strstr(name, WORDS[i].word))
            return WORDS[i].call;
    return CALL_SET_UP;
}

static int64_t slowest_of(const struct tally *tally)
{
    if (known(tally->max_ns))
        return min64(tally->max_ns, tally->ns);
    return tally->count > 0 ? tally->ns / tally->count : 0;
}

static void note_use(struct host_calls *host, const char *name, const struct tally *tally)
{
    host->streams |= strstr(name, "StreamCreate") || strstr(name, "GraphLaunch") || strstr(name, "_ptsz");
    host->prefetches |= strstr(name, "Prefetch") != NULL;
    if (strstr(name, "Memcpy"))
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
        const char *name = names_text(&run->names, row->name);
        note_use(&host, name, &row->tally);
        if (!known(row->tally.ns))
            continue;
        host.timed = true;
        enum call call = classify(name);
        int64_t slowest = slowest_of(&row->tally);
        bool outlasts_work = slowest - work_ns >= SHORTEST_CONTEXT_CREATION / 4;
        int64_t ns =
            row->tally.ns - (call == CALL_LAUNCH || (call <= CALL_WAIT && outlasts_work) ? slowest : 0);
        *(call <= CALL_WAIT ? &host.driving_ns : &host.other_ns) += ns;
        host.launch_ns += call == CALL_LAUNCH ? ns : 0;
        host.memset_ns += strstr(name, "Memset") ? ns : 0;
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
