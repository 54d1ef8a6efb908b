#include "plots/parts/traffic_reading.h"

static struct name repeats(const struct analysis *analysis, int64_t bytes)
{
    int64_t moved = 0;
    for (size_t i = 0; i < DIRECTION_COUNT; i++)
        moved += max64(0, analysis->traffic->moved[i]);
    bool may_be_eviction = !known(traffic_class_bytes(analysis->traffic, TRAFFIC_EVICTION)) &&
                           analysis->eviction.evidence != EVICTION_NONE;
    return named("%s (%s) crosses again%s", format_bytes(bytes).text,
                 format_percent(known_ratio(bytes, moved)).text,
                 may_be_eviction ? ": repeat or eviction" : "");
}

struct name traffic_reading(const struct analysis *analysis)
{
    const struct traffic *traffic = analysis->traffic;
    if (!run_shows(analysis->run, KINDS_MIGRATION))
        return named("no page migrates");
    if (!traffic->classified)
        return named("repeats cannot be checked");
    int64_t repeated = traffic_class_bytes(traffic, TRAFFIC_REPEAT);
    int64_t copied_back = traffic_class_bytes(traffic, TRAFFIC_COPY_BACK);
    int64_t evicted = traffic_class_bytes(traffic, TRAFFIC_EVICTION);
    int64_t refetched = traffic_class_bytes(traffic, TRAFFIC_REFETCH);
    if (evicted > 0 && evicted + refetched >= max64(repeated, copied_back))
        return refetched ? named("%s evicted, %s fetched again", format_bytes(evicted).text,
                                 format_bytes(refetched).text)
                         : named("%s evicted, none fetched again", format_bytes(evicted).text);
    if (copied_back > 0 && copied_back >= repeated)
        return named("%s copied back before any GPU work", format_bytes(copied_back).text);
    if (repeated > 0)
        return repeats(analysis, repeated);
    if (traffic->round_trip_bytes > 0)
        return named("%s goes there and back, only once", format_bytes(traffic->round_trip_bytes).text);
    return named("no page crosses twice%s", traffic->most_crossings > 1 ? " the same way" : "");
}
