/* Records programs whose traffic is known, and holds what umscope makes of each profile to that. */
#ifndef UMSCOPE_CLI_KNOWN_TRAFFIC_H
#define UMSCOPE_CLI_KNOWN_TRAFFIC_H

#include "collect/record.h"
#include "report/render/table.h"

struct known_traffic_request {
    const char *benchmarks; /* their folder, or NULL for umscope's own */
    const char *keep;       /* a folder for the profiles, or NULL */
    bool no_managed;
};

/* Starts as {0}. */
struct known_traffic {
    struct table *checks; /* a row for each */
    size_t passed, failed;
    struct words troubles; /* sentences: why a program gave no profile, and what a profile lacks */
    struct words left_out; /* likewise */
    bool managed_checked;
};

/* Uses the first GPU and each usable profiler. False if it could not start; stops at an interrupt. */
bool known_traffic_check(const struct machine *machine, const struct known_traffic_request *request,
                         struct known_traffic *result, struct error *error);
void known_traffic_free(struct known_traffic *result);

#endif
