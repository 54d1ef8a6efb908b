/* Picks the frame of each call chain that a user would edit. */
#ifndef UMSCOPE_PARSE_CODE_PLACES_H
#define UMSCOPE_PARSE_CODE_PLACES_H

#include "trace/run.h"

/* "gemm" for "void blas::gemm<float>(float*)". The caller frees it. */
char *function_plain_name(const char *function);

/*
 * Drops the frames that are not the program's own, and sets each chain's place. With `read_sources`, the
 * files that the frames name are opened for the variables: only for frames that come from the user's binary.
 */
void code_choose_places(struct run *run, bool read_sources);

#endif
