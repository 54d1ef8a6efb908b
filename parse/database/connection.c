#include "parse/database/connection.h"

#include "trace/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    /* Reading a profile takes about one step of SQLite's machine for each byte. */
    STEPS_PER_BYTE = 100,
    STEPS_PER_CHECK = 10000,
    LONGEST_VALUE = 16 << 20,
    HEADER_SIZE = 100,
};

static int64_t big_endian(const unsigned char *bytes, size_t count)
{
    int64_t value = 0;
    for (size_t i = 0; i < count; i++)
        value = value << 8 | bytes[i];
    return value;
}

/* The size that the header promises, or else the next whole page. SQLite reads a cut page as zeros. */
static int64_t promised_size(const unsigned char header[HEADER_SIZE], int64_t size)
{
    enum {
        PAGE_SIZE_AT = 16,
        CHANGES_AT = 24,
        PAGE_COUNT_AT = 28,
        VALID_FOR_AT = 92
    };
    int64_t page = big_endian(header + PAGE_SIZE_AT, 2);
    page = page == 1 ? 65536 : max64(page, 512);
    int64_t pages = big_endian(header + PAGE_COUNT_AT, 4);
    bool counted = pages && memcmp(header + CHANGES_AT, header + VALID_FOR_AT, 4) == 0;
    return counted ? pages * page : (size + page - 1) / page * page;
}

static void measure_file(struct database *database)
{
    unsigned char header[HEADER_SIZE] = {0};
    struct stat status;
    FILE *file = fopen(database->path, "rbe");
    if (!file || fstat(fileno(file), &status) != 0) {
        database_fail(database, "cannot open it: %s", strerror(errno));
    } else {
        database->size = status.st_size;
        bool whole = fread(header, sizeof header, 1, file) == 1;
        int64_t promised = promised_size(header, database->size);
        if (!whole || promised > database->size)
            database_fail(
                database,
                "the database is cut short: it has %s of at least %s bytes; copy or record it again",
                format_count(database->size).text, format_count(promised).text);
    }
    if (file)
        fclose(file);
}

static char *immutable_uri(const char *path)
{
    struct text uri = {0};
    text_add(&uri, path[0] == '/' ? "file://" : "file:./");
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        text_addf(&uri, isalnum(*at) || *at == '/' ? "%c" : "%%%02X", *at);
    text_add(&uri, "?immutable=1");
    return text_take(&uri);
}

void database_spend(struct database *database, int64_t steps)
{
    database->work_left -= steps;
    if (database->work_left < 0)
        database_fail(database,
                      "the database is damaged: reading it takes far more work than its size explains");
}

static int spend_work(void *context)
{
    struct database *database = context;
    database_spend(database, STEPS_PER_CHECK);
    return database->failed;
}

static void distrust(struct database *database)
{
    static const int OFF[] = {SQLITE_DBCONFIG_TRUSTED_SCHEMA, SQLITE_DBCONFIG_ENABLE_VIEW,
                              SQLITE_DBCONFIG_ENABLE_TRIGGER, SQLITE_DBCONFIG_DQS_DML};
    sqlite3 *handle = database->handle;
    for (size_t i = 0; i < COUNT_OF(OFF); i++)
        sqlite3_db_config(handle, OFF[i], 0, NULL);
    sqlite3_db_config(handle, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_drop_modules(handle, NULL);
    sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, LONGEST_VALUE);
    sqlite3_limit(handle, SQLITE_LIMIT_ATTACHED, 0);
    database->work_left = STEPS_PER_BYTE * (database->size + 64 * KIB);
    sqlite3_progress_handler(handle, STEPS_PER_CHECK, spend_work, database);
}

static void report_failure(struct database *database)
{
    int code = sqlite3_errcode(database->handle);
    const char *message = sqlite3_errmsg(database->handle);
    if (code == SQLITE_TOOBIG)
        database_fail(database, "the database holds a value over the limit of %s",
                      format_bytes(LONGEST_VALUE).text);
    else if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB)
        database_fail(database, "the database is damaged (%s); copy or record it again", message);
    else
        database_fail(database, "the database cannot be read: %s", message);
}

bool database_open(struct database *database, const char *path, struct error *error)
{
    *database = (struct database){.path = path, .error = error};
    measure_file(database);
    if (database->failed)
        return false;
    char *uri = immutable_uri(path);
    int flags = SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2(uri, &database->handle, flags, NULL) == SQLITE_OK)
        distrust(database);
    else
        report_failure(database);
    free(uri);
    /* Tables are read once, in order, so a small cache serves. */
    database_one_integer(database, database_prepare(database, "PRAGMA cache_size = -512"));
    database_one_integer(database, database_prepare(database, "PRAGMA cell_size_check = ON"));
    return !database->failed;
}

void database_close(struct database *database)
{
    for (sqlite3_stmt *query; database->handle && (query = sqlite3_next_stmt(database->handle, NULL));)
        sqlite3_finalize(query);
    sqlite3_close(database->handle);
}

sqlite3_stmt *database_prepare(struct database *database, const char *format, ...)
{
    if (database->failed)
        return NULL;
    va_list arguments;
    va_start(arguments, format);
    char *statement = string_vformat(format, arguments);
    va_end(arguments);
    sqlite3_stmt *query = NULL;
    if (sqlite3_prepare_v2(database->handle, statement, -1, &query, NULL) != SQLITE_OK)
        report_failure(database);
    free(statement);
    return query;
}

bool database_next(struct database *database, sqlite3_stmt *query)
{
    if (!query || database->failed)
        return false;
    int result = sqlite3_step(query);
    if (result == SQLITE_ROW)
        return true;
    if (result != SQLITE_DONE)
        report_failure(database);
    sqlite3_reset(query);
    return false;
}

bool database_find_pair(struct database *database, sqlite3_stmt *query, int64_t first, int64_t second)
{
    if (!query)
        return false;
    sqlite3_reset(query);
    sqlite3_bind_int64(query, 1, first);
    if (sqlite3_bind_parameter_count(query) > 1)
        sqlite3_bind_int64(query, 2, second);
    return database_next(database, query);
}

int64_t database_one_integer(struct database *database, sqlite3_stmt *query)
{
    int64_t value = database_next(database, query) ? cell_integer(query, 0) : UNKNOWN;
    sqlite3_finalize(query);
    return value;
}

const char *database_first_text(struct database *database, sqlite3_stmt *query)
{
    return database_next(database, query) && *cell_text(query, 0) ? cell_text(query, 0) : NULL;
}

bool database_has_table(struct database *database, const char *table)
{
    sqlite3_stmt *query = database_prepare(database,
                                           "SELECT type = 'table' AND rootpage > 0 FROM sqlite_master "
                                           "WHERE name = '%s' COLLATE NOCASE AND type IN ('table', 'view')",
                                           table);
    int64_t stored = database_one_integer(database, query);
    if (known(stored) && !stored)
        database_fail(database,
                      "%s is a view or a virtual table, which umscope does not run; "
                      "give it the file as the profiler wrote it",
                      table);
    return stored == 1;
}

bool database_has_rows(struct database *database, const char *table)
{
    return database_has_table(database, table) &&
           known(database_one_integer(database,
                                      database_prepare(database, "SELECT 1 FROM [%s] LIMIT 1", table)));
}

/* table_info leaves out generated columns, whose expressions come from the file. */
int64_t database_column_number(struct database *database, const char *table, const char *column)
{
    sqlite3_stmt *query = database_prepare(database, "PRAGMA table_info([%s])", table);
    int64_t number = UNKNOWN;
    while (!known(number) && database_next(database, query))
        if (strcasecmp(cell_text(query, 1), column) == 0)
            number = cell_integer(query, 0);
    sqlite3_finalize(query);
    return number;
}

sqlite3_stmt *database_select(struct database *database, const char *table, const char *columns,
                              const char *clause)
{
    if (!database_has_table(database, table))
        return NULL;
    struct text list = {0};
    for (const char *at = columns; *at; at += strspn(at, ", ")) {
        size_t length = strcspn(at, ", ");
        char *column = string_slice(at, length);
        text_addf(&list, database_has_column(database, table, column) ? "%s[%s]" : "%sNULL AS [%s]",
                  list.length ? ", " : "", column);
        free(column);
        at += length;
    }
    sqlite3_stmt *query = database_prepare(database, "SELECT %s FROM [%s] %s", list.data, table, clause);
    text_free(&list);
    return query;
}

int64_t cell_integer(sqlite3_stmt *query, int column)
{
    return sqlite3_column_type(query, column) == SQLITE_INTEGER ? sqlite3_column_int64(query, column)
                                                                : UNKNOWN;
}

const char *cell_text(sqlite3_stmt *query, int column)
{
    const unsigned char *text = sqlite3_column_text(query, column);
    return text ? (const char *)text : "";
}
