/* Runs a script under a model: what each access should fault on and move. */
#ifndef UMSCOPE_ANALYZE_SIMULATION_SIMULATION_H
#define UMSCOPE_ANALYZE_SIMULATION_SIMULATION_H

#include "analyze/simulation/model.h"
#include "analyze/simulation/script.h"

/* Some pages of one array that went from one state to another. */
struct state_change {
    int64_t step; /* counts the cpu and gpu statements that have run, from 1 */
    const struct statement *statement;
    const struct script_array *array; /* NULL: the statement changed nothing, which is noted the first time */
    enum page_state from, to;
    struct simulated_cost cost;
};

/* Points into its script. */
struct simulation {
    struct model model;
    struct state_change *changes;
    size_t change_count, change_capacity;
    int64_t steps;
    struct simulated_cost total;
    int64_t faults_moving_data; /* the CPU faults whose own page came from the GPU */
    struct run *trace;          /* labelled synthetic; NULL unless asked for */
};

/* Fails only on a limit. Free the result either way. */
bool simulate(struct simulation *simulation, const struct script *script, const struct model *model,
              bool with_trace, struct error *error);
void simulation_free(struct simulation *simulation);

#endif
