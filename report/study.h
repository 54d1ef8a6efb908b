/* Many pairs at a glance: a row each or a ranking, their geometric means, and the runs left over. */
#ifndef UMSCOPE_REPORT_STUDY_H
#define UMSCOPE_REPORT_STUDY_H

#include "analyze/sweep.h"
#include "report/identity.h"

struct study_view {
    const char *const *links; /* where each pair's row leads, on a page; or NULL */
    bool every_pair;          /* otherwise a large study gives only its means and winners */
};

/* For two or more pairs: the headline, best and worst, what a sweep shows, the means, then the pairs. */
void study_describe(struct document *document, const struct study *study, struct study_view view);
/* Its far end, then crossings, eviction, doubts and gaps. */
void sweep_describe(struct document *document, const struct sweep *sweep);
/* A warning for each kind of doubt, with how many pairs it touches and one of them. */
void study_describe_doubts(struct document *document, const struct study *study);
/* One of those. Frees the message. */
void study_add_doubt(struct document *document, const struct comparison *first, size_t count, char *message);
/* No capital, no full stop. */
NEVER_NULL char *unpaired_reason(const struct study *study, const struct unpaired *unpaired);
/* For a study with no pair: a sentence on how to get one. */
NEVER_NULL char *study_pairing_advice(const struct study *study);
/* Adds nothing if every run was paired. */
void study_describe_unpaired(struct document *document, const struct study *study);
json_t *study_json(const struct study *study);
json_t *study_unpaired_json(const struct study *study);
/* A row per pair, for CSV. */
NEVER_NULL struct table *study_table(const struct study *study);

#endif
