#include "cli/pair_list.h"

#include "cli/command.h"
#include "cli/console.h"
#include "os/files.h"
#include "parse/spreadsheet.h"
#include "parse/text/cell.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    MOST_FIELDS = 3
};

static size_t add_path(struct pair_list *list, const char *folder, const char *path)
{
    char *joined = folder && *path != '/' ? string_format("%s/%s", folder, path) : string_copy(path);
    /* A path typed from the working folder is understood too. */
    bool as_typed = !path_exists(joined) && path_exists(path);
    size_t index = names_intern_string(&list->path_names, as_typed ? path : joined) - 1;
    free(joined);
    return index;
}

/* The last two fields are paths, and a third before them is the name. */
static void add_pair(struct pair_list *list, const char *folder, const char *const *fields, size_t count)
{
    struct named_pair pair = {.name = count == MOST_FIELDS && *fields[0] ? string_copy(fields[0]) : NULL};
    pair.baseline = add_path(list, folder, fields[count - 2]);
    pair.candidate = add_path(list, folder, fields[count - 1]);
    APPEND(list->pairs, list->count, list->capacity, pair);
}

static char *trim(char *field)
{
    field += strspn(field, " \t\r");
    for (char *end = field + strlen(field); end > field && strchr(" \t\r", end[-1]);)
        *--end = '\0';
    return field;
}

/* Counts all the fields that are not empty, and keeps the first few. */
static size_t split(char *line, const char *separators, const char *fields[MOST_FIELDS])
{
    size_t count = 0;
    while (line) {
        char *field = trim(strsep(&line, separators));
        if (*field && count++ < MOST_FIELDS)
            fields[count - 1] = field;
    }
    return count;
}

static bool names_a_path(const struct spreadsheet *sheet, size_t row, size_t column, const char *folder)
{
    const char *cell = spreadsheet_cell(sheet, row, column);
    char *path = string_format("%s/%s", folder ? folder : ".", cell);
    bool exists = strcasecmp(cell, "baseline") != 0 && (path_exists(path) || path_exists(cell));
    free(path);
    return exists;
}

/* The columns of the name, the baseline and the candidate, if the row is a header; the first may be absent.
 */
static bool find_columns(const struct spreadsheet *sheet, size_t row, const char *folder,
                         size_t columns[MOST_FIELDS])
{
    static const char *const HEADINGS[MOST_FIELDS] = {"name|program|app|benchmark",
                                                      "baseline|base|before|old|reference|explicit",
                                                      "candidate|after|new|test|managed"};
    for (size_t i = 0; i < MOST_FIELDS; i++) {
        columns[i] = SIZE_MAX;
        for (size_t column = sheet->rows[row].count; column-- > 0;)
            if (is_one_of(spreadsheet_cell(sheet, row, column), HEADINGS[i]))
                columns[i] = column;
    }
    if (columns[0] == SIZE_MAX && columns[1] && columns[2])
        columns[0] = 0;
    /* Folders may have such names too. */
    return columns[1] != SIZE_MAX && columns[2] != SIZE_MAX && !names_a_path(sheet, row, columns[1], folder);
}

/* Without a header: the cells that are not empty, or else the words of a typed line. `line` is to be freed.
 */
static size_t read_fields(const struct spreadsheet *sheet, size_t row, char **line,
                          const char *fields[MOST_FIELDS])
{
    size_t count = 0;
    for (size_t column = 0; column < sheet->rows[row].count; column++)
        if (*spreadsheet_cell(sheet, row, column) && count++ < MOST_FIELDS)
            fields[count - 1] = spreadsheet_cell(sheet, row, column);
    if (count != 1)
        return count;
    *line = string_copy(fields[0]);
    return split(*line, strchr(*line, '\t') ? "\t" : strchr(*line, ',') ? "," : " ", fields);
}

static int read_rows(struct pair_list *list, const struct spreadsheet *sheet, const char *path,
                     const char *folder)
{
    size_t columns[MOST_FIELDS];
    size_t header = 0;
    while (header < sheet->row_count && !find_columns(sheet, header, folder, columns))
        header++;
    bool headed = header < sheet->row_count;
    for (size_t row = headed ? header + 1 : 0; row < sheet->row_count; row++) {
        const char *fields[MOST_FIELDS];
        char *line = NULL;
        for (size_t i = 0; headed && i < MOST_FIELDS; i++)
            fields[i] = spreadsheet_cell(sheet, row, columns[i]);
        size_t count = headed && *fields[1] && *fields[2]  ? MOST_FIELDS
                       : headed && columns[1] > columns[2] ? 0
                                                           : read_fields(sheet, row, &line, fields);
        bool whole = count >= 2 && count <= MOST_FIELDS;
        if (whole && (list->count || strcasecmp(fields[count - 2], "baseline") != 0 ||
                      strcasecmp(fields[count - 1], "candidate") != 0))
            add_pair(list, folder, fields, count);
        free(line);
        if (!whole)
            return refuse(
                "%s:%lld: expected [NAME] BASELINE CANDIDATE, with blanks, tabs or commas between them", path,
                (long long)sheet->rows[row].line);
    }
    return list->count ? STATUS_OK : refuse("%s: the list holds no pairs", path);
}

static int read_file(struct pair_list *list, const char *path)
{
    struct spreadsheet sheet = {0};
    struct error error = {0};
    const char *name = path_base(path);
    char *folder =
        name > path && path_is_regular(path) ? string_slice(path, (size_t)(name - path - 1)) : NULL;
    int status;
    if (spreadsheet_read(&sheet, path, &error))
        status = read_rows(list, &sheet, path, folder);
    else if (path_exists(path))
        status = refuse_error(path, &error);
    else
        status =
            refuse("--pairs %s: %s; give a file of pairs, or BASELINE:CANDIDATE,...", path, strerror(ENOENT));
    spreadsheet_free(&sheet);
    free(folder);
    return status;
}

static int read_inline(struct pair_list *list, const char *value)
{
    list->text = string_copy(value);
    for (char *rest = list->text; rest;) {
        char *item = strsep(&rest, ",");
        char *equals = memchr(item, '=', strcspn(item, ":/"));
        if (equals)
            *equals = ':';
        const char *fields[MOST_FIELDS];
        size_t count = split(item, ":", fields);
        if (count < 2 || count > MOST_FIELDS)
            return refuse("--pairs %s: expected [NAME=]BASELINE:CANDIDATE, with commas between pairs", value);
        add_pair(list, NULL, fields, count);
    }
    return STATUS_OK;
}

int pair_list_read(struct pair_list *list, const char *value)
{
    int status =
        strchr(value, ':') && !path_exists(value) ? read_inline(list, value) : read_file(list, value);
    list->path_count = list->path_names.count;
    list->paths = memory_zeroed(list->path_count + 1, sizeof *list->paths);
    for (size_t i = 0; i < list->path_count; i++)
        list->paths[i] = names_text(&list->path_names, (uint32_t)i + 1);
    return status;
}

void pair_list_free(struct pair_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free((char *)list->pairs[i].name);
    free(list->pairs);
    free(list->paths);
    free(list->text);
    names_free(&list->path_names);
}
