/*
 * An SQLite file from a stranger. It is opened read-only and immutable, so that nothing appears beside it.
 * Only stored tables and stored columns are visible, and the work is bounded by the file's size.
 */
#ifndef UMSCOPE_PARSE_DATABASE_CONNECTION_H
#define UMSCOPE_PARSE_DATABASE_CONNECTION_H

#include "trace/error.h"
#include "trace/units.h"

#include <sqlite3.h>

/*
 * Failure is sticky: the first one is recorded in `error`, and from then on every query has no rows. So a
 * reader goes straight through and looks at `failed` once. Each connection belongs to one thread.
 */
struct database {
    sqlite3 *handle;
    const char *path; /* borrowed */
    int64_t size;
    int64_t work_left;
    bool failed;
    struct error *error;
};

/* The record must not move while it is open. Close it whatever the result, which ends its queries. */
bool database_open(struct database *database, const char *path, struct error *error);
void database_close(struct database *database);

/* Marks the database as failed and records why. */
#define database_fail(database, ...)                                                                         \
    ((database)->failed = true, error_record((database)->error, 0, __VA_ARGS__))

/* Counts work done outside SQLite against the same bound. */
void database_spend(struct database *database, int64_t steps);

bool database_has_table(struct database *database, const char *table);
bool database_has_rows(struct database *database, const char *table);
/* Counted from 0, or UNKNOWN if there is no such column. */
int64_t database_column_number(struct database *database, const char *table, const char *column);

static inline bool database_has_column(struct database *database, const char *table, const char *column)
{
    return known(database_column_number(database, table, column));
}

/*
 * Selects `columns`, a comma-separated list, from a table, with `clause` after it. A missing column reads as
 * NULL; a missing table gives NULL, which every function here takes as a query with no rows.
 */
sqlite3_stmt *database_select(struct database *database, const char *table, const char *columns,
                              const char *clause);
/* For statements that database_select cannot make. Format only our own names and numbers into them. */
PRINTF_LIKE(2) sqlite3_stmt *database_prepare(struct database *database, const char *format, ...);
/* Moves to the next row. At the end the query is rewound, and can be bound and run again. */
bool database_next(struct database *database, sqlite3_stmt *query);
/* Runs the query again with these as its parameters, and moves to the first row. */
bool database_find_pair(struct database *database, sqlite3_stmt *query, int64_t first, int64_t second);
#define database_find(database, query, key) database_find_pair(database, query, key, 0)
/* The first column of the first row, or UNKNOWN. Finalizes the query. */
int64_t database_one_integer(struct database *database, sqlite3_stmt *query);
/* The same cell as text, or NULL if there is none. It lasts as long as the database. */
const char *database_first_text(struct database *database, sqlite3_stmt *query);

/* UNKNOWN unless the cell holds an integer. */
int64_t cell_integer(sqlite3_stmt *query, int column);
/* "" for NULL. Valid until the query moves. */
const char *cell_text(sqlite3_stmt *query, int column);

#endif
