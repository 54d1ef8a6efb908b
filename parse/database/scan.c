/*
 * Most of the time goes to decoding rows. So each worker decodes a chunk of rowids on a connection of its
 * own, and then waits its turn to deliver it: the result cannot depend on the number of threads. A chunk that
 * the fast path declines is read through SQLite.
 */
#include "parse/database/scan.h"

#include "os/threads.h"
#include "parse/database/pages.h"
#include "trace/text.h"

#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define OUT_OF_ORDER "the database is damaged (the rows of %s are out of order); copy or record it again"

enum {
    CHUNK_ROWS = 4096,
    /* Delivery is serial, so more workers would only wait. */
    WORKER_LIMIT = 8,
    CHUNKS_PER_WORKER = 4,
};

/* One pass over a table. */
struct table_pass {
    struct database *database;
    const struct scan *scan;
    const struct read_options *options;
    void *context;
    struct text columns; /* as a list */
    size_t width;
    int64_t first, last; /* rowids */
    struct table_pages pages;

    pthread_mutex_t lock; /* over the four below; `database` belongs to whoever has the turn */
    pthread_cond_t turn_passed;
    int64_t next_rowid;
    bool finished;
    size_t claimed, turn;
    int64_t delivered;
};

struct scan_worker {
    struct table_pass *pass;
    struct database *database;
    size_t number; /* of its chunk */
    struct row_block block;
    const char *bad_column; /* in the row after the last that was kept */
};

/* Programs that rewrite a table, such as pandas, turn integer columns with NULLs into reals. */
static bool read_cell(sqlite3_value *value, const char *column, int64_t *cell)
{
    int type = sqlite3_value_type(value);
    *cell = type == SQLITE_INTEGER ? sqlite3_value_int64(value) : UNKNOWN;
    double real = type == SQLITE_FLOAT ? sqlite3_value_double(value) : NAN;
    if (fabs(real) < 0x1p53 && real == floor(real))
        *cell = (int64_t)real;
    return known(*cell) || (type == SQLITE_NULL && strchr(column, '?'));
}

static void step_through_chunk(struct scan_worker *worker, sqlite3_stmt *rows)
{
    const struct table_pass *pass = worker->pass;
    struct row_block *block = &worker->block;
    block->count = 0;
    for (bool more = database_find_pair(worker->database, rows, block->first, block->last); more;
         more = database_next(worker->database, rows)) {
        if (block->count == block->capacity) {
            database_fail(worker->database, OUT_OF_ORDER, pass->scan->table);
            return;
        }
        int64_t *row = block->cells + block->count * pass->width;
        for (size_t i = 0; i < pass->width; i++) {
            if (!read_cell(sqlite3_column_value(rows, (int)i), pass->scan->columns[i], &row[i])) {
                worker->bad_column = pass->scan->columns[i];
                return;
            }
        }
        block->count++;
    }
}

/* Each chunk starts at a row that exists, so that gaps in the rowids cost nothing. */
static bool claim_chunk(struct scan_worker *worker, sqlite3_stmt *seek)
{
    struct table_pass *pass = worker->pass;
    pthread_mutex_lock(&pass->lock);
    bool claimed = !pass->finished;
    if (claimed) {
        int64_t first = pass->next_rowid;
        bool found = database_find(worker->database, seek, first);
        first = found ? max64(first, cell_integer(seek, 0)) : first;
        pass->finished = !found || first >= pass->last || (uint64_t)pass->last - (uint64_t)first < CHUNK_ROWS;
        worker->number = pass->claimed++;
        worker->block.first = first;
        worker->block.last = pass->finished ? pass->last : first + CHUNK_ROWS - 1;
        pass->next_rowid = worker->block.last + !pass->finished;
    }
    pthread_mutex_unlock(&pass->lock);
    return claimed;
}

static void deliver_rows(const struct scan_worker *worker)
{
    struct table_pass *pass = worker->pass;
    struct database *database = pass->database;
    const char *table = pass->scan->table;
    for (size_t i = 0; i < worker->block.count && !database->failed; i++) {
        pass->delivered++;
        const char *problem = pass->scan->row(pass->context, worker->block.cells + i * pass->width);
        if (problem)
            database_fail(database, "row %" PRId64 " of %s cannot be used: %s", pass->delivered, table,
                          problem);
    }
    if (worker->bad_column)
        database_fail(database, "row %" PRId64 " of %s cannot be used: its %.*s is not an integer in range",
                      pass->delivered + 1, table, (int)strcspn(worker->bad_column, "?"), worker->bad_column);
    if (worker->database != database && worker->database->failed)
        database_fail(database, "%s", worker->database->error->message);
}

static void show_progress(const struct table_pass *pass, int64_t rowid)
{
    double done = ((double)rowid - (double)pass->first) / ((double)pass->last - (double)pass->first + 1);
    int64_t size = pass->database->size;
    pass->options->progress(pass->options->progress_context, (int64_t)(fmin(done, 1) * (double)size), size);
}

static void deliver_in_turn(const struct scan_worker *worker)
{
    struct table_pass *pass = worker->pass;
    pthread_mutex_lock(&pass->lock);
    while (pass->turn != worker->number)
        pthread_cond_wait(&pass->turn_passed, &pass->lock);
    pthread_mutex_unlock(&pass->lock);

    deliver_rows(worker);
    if (pass->options->progress && worker->number)
        show_progress(pass, worker->block.last);

    pthread_mutex_lock(&pass->lock);
    pass->finished |= pass->database->failed;
    pass->turn++;
    pthread_cond_broadcast(&pass->turn_passed);
    pthread_mutex_unlock(&pass->lock);
}

static void read_chunks(struct table_pass *pass, struct database *database)
{
    size_t cell_count = CHUNK_ROWS * pass->width;
    struct scan_worker worker = {
        .pass = pass,
        .database = database,
        .block = {.cells = memory_resize(NULL, cell_count, sizeof(int64_t)), .capacity = CHUNK_ROWS}};
    for (size_t i = 0; i < cell_count; i++)
        worker.block.cells[i] = UNKNOWN;
    const char *table = pass->scan->table;
    sqlite3_stmt *seek = database_prepare(
        database, "SELECT _rowid_ FROM [%s] NOT INDEXED WHERE _rowid_ >= ? ORDER BY _rowid_ LIMIT 1", table);
    sqlite3_stmt *rows = database_prepare(
        database, "SELECT %s FROM [%s] NOT INDEXED WHERE _rowid_ BETWEEN ? AND ?", pass->columns.data, table);
    while (claim_chunk(&worker, seek)) {
        if (!rows || !table_pages_read(&pass->pages, &worker.block))
            step_through_chunk(&worker, rows);
        deliver_in_turn(&worker);
    }
    free(worker.block.cells);
}

static void read_on_own_connection(void *context, size_t index)
{
    (void)index;
    struct table_pass *pass = context;
    struct error error = {0};
    struct database database;
    database_open(&database, pass->database->path, &error);
    read_chunks(pass, &database);
    database_close(&database);
}

static void choose_columns(struct table_pass *pass)
{
    const struct scan *scan = pass->scan;

    while (pass->width < SCAN_COLUMN_LIMIT && scan->columns[pass->width])
        pass->width++;
    table_pages_open(&pass->pages, pass->database, scan->table, pass->width);
    for (size_t i = 0; i < pass->width; i++) {
        size_t length = strcspn(scan->columns[i], "?");
        char *name = string_slice(scan->columns[i], length);
        bool optional = scan->columns[i][length];
        int64_t number = database_column_number(pass->database, scan->table, name);
        text_addf(&pass->columns, known(number) ? "%s[%s]" : "%sNULL AS [%s]", i ? ", " : "", name);
        if (known(number))
            table_pages_want(&pass->pages, number, i, optional);
        else if (!optional)
            database_fail(pass->database, "its table %s has no column %s", scan->table, name);
        free(name);
    }
}

static int64_t over_rowids(const struct table_pass *pass, const char *function)
{
    return database_one_integer(pass->database,
                                database_prepare(pass->database, "SELECT %s(_rowid_) FROM [%s] NOT INDEXED",
                                                 function, pass->scan->table));
}

/* Damaged rowids hide rows from a search by rowid, though not from a plain walk. */
static void check_nothing_was_missed(const struct table_pass *pass)
{
    if (pass->first == 1 && pass->delivered == pass->last)
        return;
    if (over_rowids(pass, "count") != pass->delivered)
        database_fail(pass->database, OUT_OF_ORDER, pass->scan->table);
}

void scan_table(struct database *database, const struct scan *scan, const struct read_options *options,
                void *context)
{
    if (!database_has_rows(database, scan->table))
        return;
    struct table_pass pass = {.database = database,
                              .scan = scan,
                              .options = options,
                              .context = context,
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .turn_passed = PTHREAD_COND_INITIALIZER};
    choose_columns(&pass);
    pass.next_rowid = pass.first = over_rowids(&pass, "min");
    pass.last = over_rowids(&pass, "max");
    uint64_t worth = ((uint64_t)pass.last - (uint64_t)pass.first) / CHUNK_ROWS / CHUNKS_PER_WORKER;
    unsigned workers = (unsigned)min64(min64(options->threads, WORKER_LIMIT), (int64_t)worth);
    if (workers > 1 && !database->failed && sqlite3_threadsafe())
        parallel_for(workers, workers, read_on_own_connection, &pass);
    else
        read_chunks(&pass, database);
    check_nothing_was_missed(&pass);
    table_pages_close(&pass.pages);
    text_free(&pass.columns);
}
