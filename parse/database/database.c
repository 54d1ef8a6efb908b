#include "parse/database/import.h"
#include "parse/foreign.h"
#include "parse/format.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const struct note_type NOTE_UNFINISHED_DATABASE = {
    "unfinished_database", NOTE_READER_LOSS,
    "The profiler is still writing or was killed; umscope does not apply that file, so records may be "
    "missing."};

bool sniff_database(const char *head, size_t length)
{
    static const char MAGIC[] = "SQLite format 3";
    return length >= sizeof MAGIC && memcmp(head, MAGIC, sizeof MAGIC) == 0;
}

/* SQLite would have to write in order to apply these. */
static void note_unapplied_logs(const char *path, struct run *run)
{
    static const char *const SUFFIXES[] = {"-wal", "-journal"};
    /* They lie beside the file itself, not beside a link to it. */
    char *target = realpath(path, NULL);
    for (size_t i = 0; i < COUNT_OF(SUFFIXES); i++) {
        char *log = string_format("%s%s", target ? target : path, SUFFIXES[i]);
        struct stat status;
        if (stat(log, &status) == 0 && status.st_size > 0)
            notes_add(&run->notes, &NOTE_UNFINISHED_DATABASE, 1, 0, "a %s file lies beside the database",
                      SUFFIXES[i]);
        free(log);
    }
    free(target);
}

static void read_tables(struct import *import)
{
    struct database *database = import->database;
    if (database_has_table(database, "StringIds"))
        import_nsys(import);
    else if (database_has_table(database, "StringTable") && database_has_table(database, "Version"))
        import_nvprof(import);
    else if (database_has_table(database, "profStringTable"))
        database_fail(database, "it holds only nvprof's CPU samples, and no GPU activity; profile again with "
                                "`nvprof -o FILE PROGRAM`");
    else if (database_has_table(database, "rocpd_string") || database_has_table(database, "rocpd_metadata"))
        database_fail(database, ROCM_REFUSAL);
    else if (database_has_table(database, "events") &&
             database_has_column(database, "events", "traffic_class"))
        database_fail(database,
                      "it is a table from `umscope export`, which is for other tools; give the profile "
                      "that it came from, or export that with `--format nvprof-csv`");
    else
        database_fail(database,
                      "it is an SQLite database, but neither nvprof's nor an Nsight Systems export");
}

bool read_database(const char *path, const struct read_options *options, struct sink *sink,
                   struct error *error)
{
    size_t first_run = sink->run_count;
    struct database database;
    struct import import = {.database = &database, .options = options, .sink = sink};
    if (database_open(&database, path, error))
        read_tables(&import);
    bool read = import_end(&import);
    database_close(&database);
    for (size_t i = first_run; i < sink->run_count; i++)
        note_unapplied_logs(path, sink->runs[i]);
    return read;
}

bool load_database(struct source *source, const struct read_options *options, struct sink *sink,
                   struct error *error)
{
    const char *path = source_path(source, error);
    return path && read_database(path, options, sink, error);
}
