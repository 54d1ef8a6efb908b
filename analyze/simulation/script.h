/* Arrays and a sequence of accesses to them, in the language of docs/faults.md. */
#ifndef UMSCOPE_ANALYZE_SIMULATION_SCRIPT_H
#define UMSCOPE_ANALYZE_SIMULATION_SCRIPT_H

#include "trace/error.h"

enum {
    SCRIPT_NESTING_LIMIT = 16
};

struct script_array {
    char *name;
    int64_t bytes;
};

struct script_access {
    size_t array;
    bool writes;
    int64_t start, end; /* bytes into the array; `end` is exclusive */
};

enum statement_kind {
    STATEMENT_CPU,
    STATEMENT_GPU, /* one kernel */
    STATEMENT_REPEAT,
    STATEMENT_END,
};

struct statement {
    enum statement_kind kind;
    int64_t line;
    char *text; /* its words, one blank apart */
    size_t first_access, access_count;
    int64_t times; /* of a repeat; at least 1 */
};

/* Starts as {0}. */
struct script {
    struct script_array *arrays;
    size_t array_count, array_capacity;
    struct script_access *accesses;
    size_t access_count, access_capacity;
    struct statement *statements;
    size_t statement_count, statement_capacity;
};

/* Free the script even after a failure. */
bool script_parse(struct script *script, const char *text, struct error *error);
void script_free(struct script *script);

#endif
