/* A median hides whatever one run did, so only runs that really are repeats may be labelled as such. */
#ifndef UMSCOPE_LOAD_REPEATS_H
#define UMSCOPE_LOAD_REPEATS_H

#include "load/load.h"

/*
 * Once all runs are read: the processes of one job become its ranks, and a number at the end of a name that
 * does not count repeats becomes the factor "number". Each such decision gets a note.
 */
void repeats_settle(struct load *load);

#endif
