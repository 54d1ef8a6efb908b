/* Files that people mistake for usable profiles: what each is, and what to bring instead. */
#ifndef UMSCOPE_PARSE_FOREIGN_H
#define UMSCOPE_PARSE_FOREIGN_H

#include <stddef.h>

#define ROCM_REFUSAL                                                                                         \
    "it is output of AMD's ROCm profiler; umscope reads only CUDA profiles, of nvprof, nsys or `umscope "    \
    "record`"

/* By the signature at the start of a file, which has a NUL after it. NULL if it has none of those. */
const char *foreign_signature(const char *head, size_t length);
/* By words that only another tool prints, for text that turned out to hold no profile. NULL without them. */
const char *foreign_text(const char *text);

#endif
