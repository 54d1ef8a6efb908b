/* The fault ledger for people and for programs. For bare numbers, an analysis has nothing but its ledger. */
#ifndef UMSCOPE_REPORT_FAULTS_H
#define UMSCOPE_REPORT_FAULTS_H

#include "analyze/analysis.h"
#include "report/render/document.h"
#include "report/render/json.h"

/* "Explained: ..." Free it. */
NEVER_NULL char *ledger_conclusion(const struct analysis *analysis);
/* What to do next, or why nothing can be done; or NULL. */
const char *ledger_advice(const struct analysis *analysis);

/* The verdict in a sentence, the product, why the bytes crossed each way, and what to collect. */
void faults_describe(struct document *document, const struct analysis *analysis);
/* The verdicts counted, and a row for each of the gravest `most` runs. */
void faults_overview(struct document *document, const struct analysis *const *analyses, size_t count,
                     size_t most);
/* One entry of "runs". */
json_t *faults_json(const struct analysis *analysis);
/* A row for each, of which there must be one or more. */
NEVER_NULL struct table *faults_table(const struct analysis *const *analyses, size_t count);

#endif
