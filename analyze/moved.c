#include "analyze/moved.h"

struct moved moved_by(const struct side *side)
{
    struct moved moved = {.bytes = {side->bytes[0], side->bytes[1], side->bytes[2]}};
    for (size_t i = 0; i < side->rank_count; i++) {
        const struct traffic *traffic = side->ranks[i]->analysis->traffic;
        if (!run_shows(side->ranks[i]->run, KINDS_MIGRATION))
            continue;
        moved.migrates = true;
        moved.unchecked |= !traffic->classified;
        for (int route = 0; route < ROUTE_COUNT && traffic->classified; route++)
            moved.avoidable[route] += max64(0, traffic_avoidable_bytes(traffic, (enum direction)route));
    }
    int64_t migrated[ROUTE_COUNT];
    for (unsigned route = 0; route < ROUTE_COUNT; route++)
        migrated[route] = side_tally(side, KIND(EVENT_UM_HTOD + route)).bytes;
    moved.without_copies =
        run_shows(side->run, KINDS_UM) && !known(routes_sum(moved.bytes)) && known(routes_sum(migrated));
    if (moved.without_copies)
        memcpy(moved.bytes, migrated, sizeof migrated);
    return moved;
}
