#include "report/export/event_table.h"
#include "report/export/export.h"
#include "report/export/writer.h"
#include "trace/text.h"

#include <sqlite3.h>
#include <stdlib.h>

/* After the first failure, nothing more is written. */
struct export_database {
    sqlite3 *handle;
    struct error *error;
    bool failed;
};

struct export_table {
    struct export_database *database;
    const struct field_type *fields;
    size_t field_count;
    sqlite3_stmt *insert;
};

static void expect(struct export_database *database, int result, int expected)
{
    if (result != expected && !database->failed)
        database->failed =
            !error_set(database->error, "cannot write the database: %s", sqlite3_errmsg(database->handle));
}

static void execute(struct export_database *database, const char *statements)
{
    if (!database->failed)
        expect(database, sqlite3_exec(database->handle, statements, NULL, NULL, NULL), SQLITE_OK);
}

static struct export_table create_table(struct export_database *database, const char *name,
                                        const struct field_type *fields, size_t count)
{
    struct export_table table = {database, fields, count, NULL};
    struct text create = {0};
    struct text insert = {0};
    text_addf(&create, "CREATE TABLE %s (", name);
    text_addf(&insert, "INSERT INTO %s VALUES (", name);
    for (size_t i = 0; i < count; i++) {
        const char *after = i + 1 < count ? ", " : ")";
        text_addf(&create, "%s %s%s", fields[i].name, fields[i].is_text ? "TEXT" : "INTEGER", after);
        text_addf(&insert, "?%s", after);
    }
    execute(database, create.data);
    expect(database, sqlite3_prepare_v2(database->handle, insert.data, -1, &table.insert, NULL), SQLITE_OK);
    text_free(&create);
    text_free(&insert);
    return table;
}

static void insert_row(void *context, const union field_value *values)
{
    struct export_table *table = context;
    if (table->database->failed)
        return;
    for (size_t i = 0; i < table->field_count; i++) {
        int parameter = (int)i + 1;
        if (table->fields[i].is_text)
            sqlite3_bind_text(table->insert, parameter, values[i].text, -1, SQLITE_STATIC);
        else if (known(values[i].integer))
            sqlite3_bind_int64(table->insert, parameter, values[i].integer);
        else
            sqlite3_bind_null(table->insert, parameter);
    }
    expect(table->database, sqlite3_step(table->insert), SQLITE_DONE);
    sqlite3_reset(table->insert);
}

static char *cleaned(const char *raw)
{
    return raw ? text_clean(raw, 0) : NULL;
}

/* For rows whose text comes raw from the profile. */
static void insert_cleaned(struct export_table *table, const union field_value *values)
{
    union field_value clean[FIELD_COUNT] = {0};
    char *copies[FIELD_COUNT] = {0};
    for (size_t i = 0; i < table->field_count; i++) {
        clean[i] = values[i];
        if (table->fields[i].is_text)
            clean[i].text = copies[i] = cleaned(values[i].text);
    }
    insert_row(table, clean);
    for (size_t i = 0; i < COUNT_OF(copies); i++)
        free(copies[i]);
}

static void insert_run(struct export_table *table, const struct analysis *analysis, int64_t number)
{
    const struct run *run = analysis->run;
    struct text recorded = {0};
    for (int kind = 0; kind < EVENT_KIND_COUNT; kind++)
        if (run->recorded & KIND(kind))
            text_join(&recorded, " ", event_kind_id(kind));
    char *window = describe_window(run);
    insert_cleaned(table, (union field_value[]){{number},
                                                {.text = run->source},
                                                {.text = run->format},
                                                {run->pid},
                                                {.text = run->command},
                                                {.text = recorded.data},
                                                {.text = window},
                                                {.text = run->synthetic}});
    free(window);
    text_free(&recorded);
}

static void insert_devices(struct export_table *table, const struct analysis *analysis, int64_t number)
{
    const struct run *run = analysis->run;
    for (size_t i = 0; i < run->device_count; i++) {
        const struct device *device = &run->devices[i];
        char id[PROCESSOR_ID_SIZE];
        processor_id(run, (unsigned)i + 1, id);
        insert_cleaned(
            table, (union field_value[]){{number},
                                         {.text = id},
                                         {.text = *device->name ? device->name : NULL},
                                         {device->compute_capability ? device->compute_capability : UNKNOWN},
                                         {device->memory_bytes}});
    }
}

static void insert_notes(struct export_table *table, const struct analysis *analysis, int64_t number)
{
    const struct run *run = analysis->run;
    for (size_t i = 0; i < run->notes.count; i++) {
        const struct note *note = &run->notes.items[i];
        insert_cleaned(table, (union field_value[]){{number},
                                                    {.text = note->id},
                                                    {note->count},
                                                    {note->severity != NOTE_INFO},
                                                    {.text = note->message}});
    }
}

static void insert_events(struct export_table *table, const struct analysis *analysis, int64_t number)
{
    event_table_write(analysis, (size_t)number, &(struct event_table_writer){cleaned, insert_row, table});
}

static const struct field_type RUN_FIELDS[] = {{"run", false},       {"source", true},   {"format", true},
                                               {"pid", false},       {"command", true},  {"recorded", true},
                                               {"limited_to", true}, {"synthetic", true}};
static const struct field_type DEVICE_FIELDS[] = {
    {"run", false}, {"device", true}, {"name", true}, {"compute_capability", false}, {"memory_bytes", false}};
static const struct field_type NOTE_FIELDS[] = {
    {"run", false}, {"id", true}, {"count", false}, {"lost_data", false}, {"message", true}};

static const struct {
    const char *name;
    const struct field_type *fields;
    size_t field_count;
    void (*insert)(struct export_table *table, const struct analysis *analysis, int64_t number);
} TABLES[] = {
    {"events", FIELDS, FIELD_COUNT, insert_events},
    {"runs", RUN_FIELDS, COUNT_OF(RUN_FIELDS), insert_run},
    {"devices", DEVICE_FIELDS, COUNT_OF(DEVICE_FIELDS), insert_devices},
    {"notes", NOTE_FIELDS, COUNT_OF(NOTE_FIELDS), insert_notes},
};

bool export_sqlite(const char *path, const struct analysis *const *runs, size_t count, struct error *error)
{
    struct export_database database = {.error = error};
    /* SQLite would take a relative path that starts with "file:" for a URI. */
    char *plain_path = string_format("%s%s", path[0] == '/' ? "" : "./", path);
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    int opened = sqlite3_open_v2(plain_path, &database.handle, flags, NULL);
    free(plain_path);
    expect(&database, opened, SQLITE_OK);
    /* The caller discards the file after a failure, so it needs no journal. */
    execute(&database, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN");
    for (size_t i = 0; i < COUNT_OF(TABLES) && !database.failed; i++) {
        struct export_table table =
            create_table(&database, TABLES[i].name, TABLES[i].fields, TABLES[i].field_count);
        for (size_t at = 0; at < count; at++)
            TABLES[i].insert(&table, runs[at], (int64_t)at + 1);
        sqlite3_finalize(table.insert);
    }
    execute(&database, "COMMIT");
    sqlite3_close(database.handle);
    return !database.failed;
}
