/* A study as a table: a row a run, with its factors and measures. Pairs, ranks and sweeps are views of it. */
#ifndef UMSCOPE_ANALYZE_RUN_TABLE_H
#define UMSCOPE_ANALYZE_RUN_TABLE_H

#include "analyze/measures.h"
#include "trace/label.h"

/* For a factor or metric that does not exist. */
#define NOT_IN_TABLE SIZE_MAX
/* For a run that has no value of a factor. */
#define NO_LEVEL UINT32_MAX
/* Sets of factors are masks. */
#define FACTOR_BIT(factor) (UINT32_C(1) << (factor))

/* One value of a factor. */
struct level {
    const char *value; /* as typed, and raw: for JSON, CSV and matching */
    char *label;       /* for people: from --label, or else the part that differs from the other values */
    double number;     /* NaN unless the factor is numeric */
    bool relabelled;
};

struct table_factor {
    char *name;
    bool numeric;         /* every value is a number */
    bool needs_name;      /* a value alone says too little: a number, or one that another factor has too */
    struct level *levels; /* in the order of --where, or else by number, or else as found */
    size_t level_count;
    struct names values; /* each level's, with its number plus one for an id */
};

/* After a row's measures: the bounds of an active time that is an estimate; otherwise UNKNOWN. */
enum {
    ROW_ACTIVE_LOW = MEASURE_COUNT,
    ROW_ACTIVE_HIGH,
    ROW_LENGTH
};

struct run_row {
    /* Never NULL in `rows`. Where `analysis` is NULL, only its identity is left: see run_keep_identity(). */
    const struct run *run;
    const struct analysis *analysis; /* NULL only for `table`, which keeps nothing but the measures */
    struct origin origin;
    uint32_t *levels;  /* by factor; may be NO_LEVEL */
    int64_t *measures; /* by measure_id; UNKNOWN also where the command did not ask for that part */
    double *joined;    /* by joined column; NaN where the file has no value */
};

/* A file whose name fits the study but which could not be read: a gap in a sweep. */
struct failed_row {
    uint32_t *levels;
};

/* Starts as {0}. */
struct run_table {
    /* "group" first, then those of the pattern or name; only those that some run has. At most FACTOR_LIMIT.
     */
    struct table_factor *factors;
    size_t factor_count;
    uint32_t within_runs; /* the factors "repeat" and "rank", which pairs and sweeps sum up */
    uint32_t across_runs; /* all the others */
    bool patterned;       /* the factors came from --pattern */

    struct run_row *rows; /* in the order of the operands, then of the files or, if patterned, the levels */
    size_t row_count;
    struct failed_row *failed;
    size_t failed_count;
    const struct unread *unread; /* all that gave no run */
    size_t unread_count;
    const struct notes *notes; /* on how the files were taken; or NULL */
    struct metric *joined;     /* the columns that --join added; it owns their keys */
    size_t joined_count;
    double *joined_values; /* what the rows point into */
    uint32_t *storage;
};

/*
 * Makes the factors and levels of a table that has only its rows (which it owns, with their measures), and
 * `unread` and `notes` (which are lent).
 */
void run_table_build(struct run_table *table, const struct selection *selection);
/* The same for runs at hand. Without `origins`, they are taken for the files of one folder. */
void run_table_of(struct run_table *table, const struct analysis *const *analyses,
                  const struct origin *origins, size_t count);
NEVER_NULL int64_t *row_measures(const struct analysis *analysis);
void run_table_free(struct run_table *table);

/* Files of a folder that could not be read, and subfolders that were not entered. */
size_t run_table_failure_count(const struct run_table *table);
/* NOT_IN_TABLE if there is none. */
size_t run_table_factor(const struct run_table *table, const char *name);
/* Its FACTOR_BIT, or 0. */
uint32_t run_table_bit(const struct run_table *table, const char *name);
/* NO_LEVEL if there is none. */
uint32_t factor_level(const struct table_factor *factor, const char *value);
/* NULL if the row has no value of that factor. */
const struct level *row_level(const struct run_table *table, const struct run_row *row, size_t factor);
/* The factors with more than one value, less `within_runs`. */
uint32_t run_table_varying(const struct run_table *table);
/* The factors in which two rows have other values, less `within_runs`. */
uint32_t rows_differ_in(const struct run_table *table, const struct run_row *a, const struct run_row *b);
/* Those from a pattern or from folders, and not from the usual naming. */
uint32_t row_own_factors(const struct run_table *table, const struct run_row *row);
/* "GROUP/NAME"; the group may be NULL. */
NEVER_NULL char *name_in_group(const char *group, const char *name);
/* The row's labels of these factors, as "gemm uvm size=256"; "" if it has none of them. */
NEVER_NULL char *row_name(const struct run_table *table, const struct run_row *row, uint32_t factors);

/* NaN unless the value is a plain decimal number. */
double factor_number(const char *value);
/* Replaces each text by one without the whole parts that all begin or end in, if they then still differ. */
void shorten_to_differences(char **texts, size_t count);

/* The id of a metric; NOT_IN_TABLE if there is none. */
size_t run_table_metric(const struct run_table *table, const char *key);
struct metric metric_of(const struct run_table *table, size_t id);
/* NaN if it is not known. */
double row_metric(const struct run_row *row, size_t metric);
/* The name of its first GPU, or "". */
const char *row_gpu(const struct run_row *row);
/* By the first of these factors in which they differ. */
int levels_compare(const uint32_t *left, const uint32_t *right, uint32_t factors);

#endif
