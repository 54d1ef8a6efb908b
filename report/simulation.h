/* A simulation for people and for programs. */
#ifndef UMSCOPE_REPORT_SIMULATION_H
#define UMSCOPE_REPORT_SIMULATION_H

#include "analyze/simulation/simulation.h"
#include "report/render/document.h"
#include "report/render/json.h"

/* In the order of PRESETS. */
#define PRESET_NAMES "micro1|micro2|micro3|micro4|micro5|diffusion3d"

enum {
    PRESET_COUNT = 6
};

/*
 * An experiment of Li et al. 2015, "An Evaluation of Unified Memory Technology on NVIDIA GPUs", and what it
 * reports for it under CUDA 6.
 */
struct preset {
    const char *name;
    const char *title;
    const char *script;
    int64_t cpu_faults, htod_bytes, dtoh_bytes; /* as published; UNKNOWN where the paper is silent */
    const char *remark;                         /* on how the CUDA 6 model differs from them, or NULL */
};

extern const struct preset PRESETS[PRESET_COUNT];

struct named_simulation {
    const char *name;
    const struct preset *preset; /* or NULL */
    struct script script;
    struct simulation result;
};

/*
 * A heading, the expected totals, the state changes, and for a preset the published figures beside the
 * model's.
 */
void simulation_describe(struct document *document, const struct named_simulation *simulation);
/* One entry of "simulations". */
json_t *simulation_json(const struct named_simulation *simulation);
/* A row for each state change, then for each simulation its total and any published figures. */
NEVER_NULL struct table *simulation_table(const struct named_simulation *simulations, size_t count);

#endif
