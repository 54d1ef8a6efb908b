/* From the addresses in a run's code log to functions, lines and variables. A failure gets a note. */
#ifndef UMSCOPE_PARSE_CODE_RESOLVE_H
#define UMSCOPE_PARSE_CODE_RESOLVE_H

#include "trace/error.h"
#include "trace/run.h"

/* For a run just recorded on this machine: opens the modules that its frames name. */
void code_resolve_here(struct run *run);
/* For ended runs, with the user's copy of the program. Fails only if that file cannot be read. */
bool code_resolve_with(struct run *const *runs, size_t count, const char *binary, struct error *error);

/* "gemm" for "void blas::gemm<float>(float*)". The caller frees it. */
char *function_plain_name(const char *function);

/*
 * Drops the frames that are not the program's own, and sets each chain's place. With `read_sources`, the
 * files that the frames name are opened for the variables: only for frames that come from the user's binary.
 */
void code_choose_places(struct run *run, bool read_sources);

#endif
