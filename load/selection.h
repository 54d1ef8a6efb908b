/* --where and --label: reading them, and holding labels to them. */
#ifndef UMSCOPE_LOAD_SELECTION_H
#define UMSCOPE_LOAD_SELECTION_H

#include "trace/error.h"
#include "trace/label.h"

/* "F=V[,V]...". An item with its own = starts another factor. */
bool selection_add_where(struct selection *selection, const char *text, struct error *error);
/* "F:V=TEXT" */
bool selection_add_label(struct selection *selection, const char *text, struct error *error);

/* False, with what there is instead, unless some run has the factor and, if it is not NULL, the value. */
bool offer_check(const struct offer *offer, const char *factor, const char *value, struct error *error);

/* With `so_far`, a factor that the label lacks is one that reading the file may yet give. */
bool selection_admits(const struct selection *selection, const struct run_label *label, bool so_far);

#endif
