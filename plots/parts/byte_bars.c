#include "plots/parts/byte_bars.h"

#include "plots/parts/pair_blocks.h"
#include "plots/parts/traffic_reading.h"
#include "trace/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SAME_WITHIN 0.01
#define KINDS_MOVING (KINDS_MIGRATION | KIND(EVENT_COPY_HTOD) | KIND(EVENT_COPY_DTOH) | KIND(EVENT_COPY_DTOD))

int64_t byte_bar_total(const int64_t bytes[ROUTE_COUNT])
{
    return known_sum(known_sum(bytes[ROUTE_TO_GPU], bytes[ROUTE_TO_CPU]), max64(0, bytes[ROUTE_OTHER]));
}

static int64_t pieces_of(const struct side *side)
{
    int64_t pieces = 0;
    for (size_t i = 0; i < side->rank_count; i++)
        pieces = known_sum(
            pieces, run_tally(side->ranks[i]->run, KINDS_MOVING & side->ranks[i]->run->recorded).count);
    return pieces;
}

static bool is_same(const struct side *side, const struct side *baseline, enum route route)
{
    return side->bytes[route] == baseline->bytes[route] ||
           fabs(known_ratio(side->bytes[route], baseline->bytes[route]) - 1) <= SAME_WITHIN;
}

static void compare_bytes(struct text *reading, const struct side *side, const struct side *baseline)
{
    double ratio = known_ratio(byte_bar_total(side->bytes), byte_bar_total(baseline->bytes));
    if (!(ratio > 0))
        return;
    if (fabs(ratio - 1) > SAME_WITHIN || !is_same(side, baseline, ROUTE_TO_GPU) ||
        !is_same(side, baseline, ROUTE_TO_CPU)) {
        text_addf(reading, "%s the bytes", format_ratio(ratio).text);
        return;
    }
    text_add(reading, "same bytes");
    if (known_ratio(pieces_of(side), pieces_of(baseline)) >= 2)
        text_addf(reading, ", in %s pieces instead of %s", format_count(pieces_of(side)).text,
                  format_count(pieces_of(baseline)).text);
}

/* False, changing nothing, if their sizes are unknown too. */
static bool take_migrations(struct byte_bar *bar, const struct side *side)
{
    int64_t bytes[ROUTE_COUNT] = {0};
    for (size_t i = 0; i < side->rank_count; i++)
        for (unsigned route = 0; route < ROUTE_COUNT; route++)
            bytes[route] =
                known_sum(bytes[route], run_tally(side->ranks[i]->run, KIND(EVENT_UM_HTOD + route)).bytes);
    if (!known(byte_bar_total(bytes)))
        return false;
    memcpy(bar->bytes, bytes, sizeof bytes);
    return true;
}

struct byte_bar byte_bar_of(const struct side *side, const struct comparison *pair)
{
    struct byte_bar bar = {.bytes = {side->bytes[0], side->bytes[1], side->bytes[2]}};
    struct traffic traffic = {0};
    int64_t avoidable = 0;
    for (size_t i = 0; i < side->rank_count; i++) {
        if (!run_shows(side->ranks[i]->run, KINDS_MIGRATION))
            continue;
        traffic = *side->ranks[i]->traffic;
        bar.migrates = true;
        bar.unchecked |= !traffic.classified;
        for (int route = 0; route < ROUTE_COUNT && traffic.classified; route++) {
            int64_t bytes = max64(0, traffic_avoidable_bytes(&traffic, (enum direction)route));
            bar.avoidable[route] += bytes;
            avoidable += bytes;
        }
    }
    struct text reading = {0};
    if (!known(byte_bar_total(bar.bytes)) && bar.migrates && take_migrations(&bar, side))
        text_add(&reading, "migrations only: copy sizes not recorded");
    const struct warning *doubt = pair ? pair_doubt(pair) : NULL;
    if (doubt && warning_remark(doubt))
        text_addf(&reading, "%s%s, so may not be comparable", reading.length ? "; " : "",
                  warning_remark(doubt));
    else if (pair && !avoidable)
        compare_bytes(&reading, side, &pair->baseline);
    if (run_shows(side->run, KIND(EVENT_REMOTE_MAP)) && !avoidable) {
        text_join(&reading, "; ", "remote access is unseen");
    } else if (!byte_bar_total(bar.bytes) && run_shows(side->run, KIND(EVENT_KERNEL))) {
        text_join(&reading, "; ", "any zero-copy access is unseen");
    } else if (side->rank_count > 1) {
        text_addf(&reading, "%s%zu ranks together", reading.length ? "; " : "", side->rank_count);
    } else if (bar.migrates) {
        char *phrase = traffic_reading(side->run, &traffic);
        text_join(&reading, "; ", phrase);
        free(phrase);
    }
    bar.reading = text_take(&reading);
    return bar;
}
