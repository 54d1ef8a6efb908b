/* --join: the columns of a user's CSV as further measures of a study, and where they disagree with it. */
#ifndef UMSCOPE_CLI_JOIN_H
#define UMSCOPE_CLI_JOIN_H

#include "analyze/study.h"
#include "trace/error.h"

/* Fills the table's joined columns, and notes what did not match and which times cannot be right. Rows may
 * well fit no run if the runs were `selected`. */
bool join_file(struct run_table *table, const char *path, bool selected, struct notes *notes,
               struct error *error);
/* Notes the pairs to which a joined time gives another ratio than the profiles do. */
void join_check_pairs(const struct study *study, struct notes *notes);

#endif
