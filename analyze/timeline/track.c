#include "analyze/timeline/track.h"

static const struct event *first_of(const struct run *run, unsigned kinds)
{
    if (!run_shows(run, kinds))
        return NULL;
    for (size_t i = 0; i < run->event_count; i++)
        if (event_is(&run->events[i], kinds))
            return &run->events[i];
    return NULL;
}

bool run_holds(const struct run *run, unsigned kinds)
{
    return first_of(run, kinds) != NULL;
}

struct track track_of(const struct analysis *analysis)
{
    const struct run *run = analysis->run;
    static const unsigned PREFERRED[] = {KIND(EVENT_KERNEL), KINDS_GPU_SIDE, KINDS_UM};
    const struct event *zero = NULL;
    for (size_t i = 0; !zero && i < COUNT_OF(PREFERRED); i++)
        zero = first_of(run, PREFERRED[i]);
    struct fault_matches matches = analysis->matches;
    /* In a long trace one offset is as good as the eye can tell, and far quicker to draw. */
    if (run->event_count > MATCHED_EVENT_LIMIT)
        matches.partners = NULL;
    return (struct track){.analysis = analysis,
                          .run = run,
                          .origin = zero ? zero->start : 0,
                          .at_kernel = zero && zero->kind == EVENT_KERNEL,
                          .matches = matches};
}
