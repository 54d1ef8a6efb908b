/* A --pattern to try, for a folder whose names the usual naming does not fit. */
#ifndef UMSCOPE_LOAD_GUESS_H
#define UMSCOPE_LOAD_GUESS_H

#include "load/load.h"

/* Once its runs are labelled: notes what varies between the folder's names, if a pattern would do better. */
void pattern_suggest(struct load *load, const char *folder);

#endif
