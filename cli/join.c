#include "cli/join.h"

#include "parse/spreadsheet.h"
#include "parse/text/number.h"
#include "trace/keyed.h"
#include "trace/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct note_type NOTE_UNMATCHED_RUNS = {"join_lacks_runs", NOTE_INFO,
                                                     "Their joined values are left empty."};
static const struct note_type NOTE_UNMATCHED_ROWS = {"join_unmatched_rows", NOTE_INFO, NULL};
static const struct note_type NOTE_NO_NUMBER = {"join_not_a_number", NOTE_INFO, "It is left empty."};
static const struct note_type NOTE_SHARED_VALUES = {
    "join_shared_values", NOTE_INFO, "Add that column, or no spread or difference along it is real."};
static const struct note_type NOTE_MEDIANS = {"join_medians", NOTE_INFO, NULL};
static const struct note_type NOTE_TOO_SHORT = {
    "join_time_too_short", NOTE_INFO,
    "The timer may stop before the GPU finishes or cover only a part, or the profiler slowed the run."};
static const struct note_type NOTE_OTHER_RATIO = {
    "join_disagrees", NOTE_INFO,
    "The timer may include set-up, or leave out transfers; `--metric` compares by it."};

/* Runs under a profiler differ from those without by more than from each other. */
#define DISAGREEMENT 1.25

struct joining {
    struct run_table *table;
    const char *path;
    struct notes *notes;
    struct error *error;
    struct spreadsheet sheet;
    size_t header;
    uint32_t factors;
    size_t factor_columns[FACTOR_LIMIT];
    bool counts_repeats;                      /* a column that is no factor numbers them */
    size_t columns[SPREADSHEET_COLUMN_LIMIT]; /* of the joined measures */
    char decimal_mark;
    struct row_sets sets; /* the runs that agree in those factors */
    size_t *first_row;    /* by set: its first row of the sheet, or 0 */
    size_t unmatched_row; /* likewise of no set */
    size_t *next_row;     /* by row: the next of the same set, or 0 */
};

static bool find_header(struct joining *joining)
{
    const struct run_table *table = joining->table;
    for (; joining->header < joining->sheet.row_count; joining->header++) {
        for (size_t column = joining->sheet.rows[joining->header].count; column-- > 0;)
            for (size_t i = 0; i < table->factor_count; i++)
                if (strcasecmp(spreadsheet_cell(&joining->sheet, joining->header, column),
                               table->factors[i].name) == 0) {
                    joining->factors |= FACTOR_BIT(i);
                    joining->factor_columns[i] = column;
                }
        if (joining->factors)
            return true;
    }
    struct text names = {0};
    for (size_t i = 0; i < table->factor_count; i++)
        text_join(&names, ", ", table->factors[i].name);
    error_record(joining->error, 0,
                 "no column is named like a factor (%s); rename the columns, or the factors in --pattern",
                 names.length ? names.data : "there is none");
    text_free(&names);
    return false;
}

/* A spreadsheet saves 04 as 4, so a number also fits the one level that has its amount. */
struct amount {
    uint32_t level, level_count;
};

static uint32_t level_in(const struct joining *joining, const struct keyed *amounts, size_t factor,
                         const char *cell)
{
    uint32_t level = factor_level(&joining->table->factors[factor], cell);
    struct number number;
    if (level != NO_LEVEL || number_read(cell_of(cell), joining->decimal_mark, &number) != NUMBER_OK ||
        number.suffix.length)
        return level;
    const struct amount *amount = keyed_find(amounts, "%zu %a", factor, number_real(&number));
    return amount && amount->level_count == 1 ? amount->level : NO_LEVEL;
}

static const struct row_set *runs_of_row(struct joining *joining, const struct keyed *amounts, size_t row)
{
    uint32_t levels[FACTOR_LIMIT];
    for (uint32_t left = joining->factors; left; left &= left - 1) {
        size_t factor = (size_t)__builtin_ctz(left);
        const char *cell = spreadsheet_cell(&joining->sheet, row, joining->factor_columns[factor]);
        levels[factor] = level_in(joining, amounts, factor, cell);
        if (*cell && levels[factor] == NO_LEVEL)
            return NULL;
    }
    return row_sets_find(&joining->sets, levels, joining->factors, 0);
}

static void match_rows(struct joining *joining)
{
    const struct run_table *table = joining->table;
    const struct spreadsheet *sheet = &joining->sheet;
    struct keyed amounts = {.size = sizeof(struct amount)};
    for (size_t i = 0; i < table->factor_count; i++)
        for (uint32_t level = 0; level < table->factors[i].level_count; level++) {
            struct amount *amount =
                keyed_item(&amounts, "%zu %a", i, factor_number(table->factors[i].levels[level].value));
            *amount = (struct amount){level, amount->level_count + 1};
        }
    joining->sets = run_table_group(table, joining->factors, false);
    joining->first_row = memory_zeroed(joining->sets.count + 1, sizeof *joining->first_row);
    joining->next_row = memory_zeroed(sheet->row_count + 1, sizeof *joining->next_row);
    for (size_t row = sheet->row_count; --row > joining->header;) {
        const struct row_set *runs = runs_of_row(joining, &amounts, row);
        size_t *first = runs ? &joining->first_row[runs - joining->sets.items] : &joining->unmatched_row;
        joining->next_row[row] = *first;
        *first = row;
    }
    for (size_t row = joining->unmatched_row; row; row = joining->next_row[row])
        notes_add(joining->notes, &NOTE_UNMATCHED_ROWS, 1, 0, "%s:%" PRId64 " fits no run that was read",
                  joining->path, sheet->rows[row].line);
    keyed_free(&amounts);
}

/* "Wall time (ms)" is the key Wall_time_ms, and a time in that unit. */
static struct metric column_named(const char *heading)
{
    struct metric column = {.colour = "ratio"};
    struct text key = {0};
    bool is_rate = strpbrk(heading, "/%") || strcasestr(heading, "perc");
    for (const char *at = heading; *at;) {
        size_t length = 0;
        while (isalnum((unsigned char)at[length]) || at[length] & 0x80)
            length++;
        char *word = string_slice(at, length);
        if (length)
            text_join(&key, "_", word);
        int64_t unit = is_one_of(word, "seconds|secs") ? SECOND : time_unit_ns(cell_of(word));
        column.unit_ns = unit ? unit : column.unit_ns;
        column.is_time |=
            unit || strcasestr(word, "time") || is_one_of(word, "wall|elapsed|duration|latency");
        is_rate |= is_one_of(word, "per|gb|mb|kb|gib|mib|gflop|gflops|steps|timesteps|timestamp");
        free(word);
        at += length ? length : 1;
    }
    column.is_time &= !is_rate;
    column.unit_ns *= column.is_time;
    column.key = text_take(&key);
    return column;
}

static bool is_measure_column(const struct joining *joining, size_t column)
{
    for (size_t i = 0; i < joining->table->factor_count; i++)
        if ((joining->factors & FACTOR_BIT(i)) && joining->factor_columns[i] == column)
            return false;
    size_t numbers = 0;
    size_t others = 0;
    for (size_t row = joining->header + 1; row < joining->sheet.row_count; row++) {
        struct number number;
        struct cell cell = cell_of(spreadsheet_cell(&joining->sheet, row, column));
        bool is_number =
            number_read(cell, joining->decimal_mark, &number) != NUMBER_INVALID &&
            (!number.suffix.length || time_unit_ns(number.suffix) || cell_is(number.suffix, "%"));
        numbers += is_number;
        others += !is_number && cell.length;
    }
    return numbers && numbers >= others;
}

static bool choose_columns(struct joining *joining)
{
    struct run_table *table = joining->table;
    const struct spreadsheet *sheet = &joining->sheet;
    table->joined = memory_zeroed(SPREADSHEET_COLUMN_LIMIT, sizeof *table->joined);
    for (size_t column = 0; column < sheet->rows[joining->header].count; column++) {
        const char *heading = spreadsheet_cell(sheet, joining->header, column);
        if (!*heading || !is_measure_column(joining, column))
            continue;
        if (is_one_of(heading, "repeat|rep|repetition|run|trial")) {
            joining->counts_repeats = true;
            continue;
        }
        struct metric joined = column_named(heading);
        while (!*joined.key || run_table_metric(table, joined.key) != NOT_IN_TABLE ||
               run_table_factor(table, joined.key) != NOT_IN_TABLE) {
            char *other = string_format("own_%s", joined.key);
            free((char *)joined.key);
            joined.key = other;
        }
        joined.id = MEASURE_COUNT + table->joined_count;
        joined.title = joined.key;
        joining->columns[table->joined_count] = column;
        table->joined[table->joined_count++] = joined;
    }
    return table->joined_count || error_set(joining->error, "no column but those of factors holds numbers");
}

/* A time that brings its own unit is put into the column's, which is seconds if the heading names none. */
static bool read_value(struct joining *joining, size_t row, size_t index, double *value)
{
    struct metric *column = &joining->table->joined[index];
    const char *cell = spreadsheet_cell(&joining->sheet, row, joining->columns[index]);
    int64_t line = joining->sheet.rows[row].line;
    struct number number;
    enum number_status status = number_read(cell_of(cell), joining->decimal_mark, &number);
    if (status == NUMBER_AMBIGUOUS)
        return error_at(joining->error, line,
                        "the comma in \"%.40s\" may be a decimal mark or may group thousands; save the file "
                        "with decimal points and without grouping",
                        cell);
    int64_t unit = time_unit_ns(number.suffix);
    bool usable = status == NUMBER_OK && (unit || !number.suffix.length || cell_is(number.suffix, "%")) &&
                  isfinite(number_real(&number));
    if (usable && unit && !column->unit_ns) {
        column->is_time = true;
        column->unit_ns = SECOND;
    }
    *value = !usable ? NAN : number_real(&number) * (unit ? (double)unit / (double)column->unit_ns : 1);
    if (!usable && *cell)
        notes_add(joining->notes, &NOTE_NO_NUMBER, 1, 0, "%s:%" PRId64 ": the %s \"%.40s\" is no number",
                  joining->path, line, column->key, cell);
    return true;
}

static bool fill_values(struct joining *joining, size_t first, double *scratch, double *values)
{
    const size_t *next = joining->next_row;
    const struct spreadsheet_row *rows = joining->sheet.rows;
    for (size_t index = 0; index < joining->table->joined_count; index++) {
        size_t count = 0;
        for (size_t row = first; row; row = next[row]) {
            if (!read_value(joining, row, index, &scratch[count]))
                return false;
            count += !isnan(scratch[count]);
            if (count > 1 && scratch[count - 1] != scratch[0] && !joining->counts_repeats)
                return error_at(joining->error, rows[row].line,
                                "this row and line %" PRId64 " fit the same run, and differ in %s; keep one, "
                                "or number repeats in a column named repeat",
                                rows[first].line, joining->table->joined[index].key);
        }
        values[index] = count ? median_real(scratch, count) : NAN;
    }
    if (first && next[first] && joining->counts_repeats && !notes_find(joining->notes, NOTE_MEDIANS.id))
        notes_add(joining->notes, &NOTE_MEDIANS, 1, 0,
                  "%s has several repeats of a run, and their medians are used", joining->path);
    return true;
}

static bool fill_runs(struct joining *joining)
{
    struct run_table *table = joining->table;
    double *scratch = memory_zeroed(joining->sheet.row_count + 1, sizeof *scratch);
    table->joined_values = memory_zeroed(joining->sets.count + 1, table->joined_count * sizeof(double));
    bool filled = true;
    bool matched = false;
    for (size_t i = 0; i < joining->sets.count; i++) {
        const struct row_set *runs = &joining->sets.items[i];
        double *values = table->joined_values + i * table->joined_count;
        filled = filled && fill_values(joining, joining->first_row[i], scratch, values);
        for (size_t j = 0; j < runs->count; j++)
            table->rows[runs->rows[j] - table->rows].joined = values;
        matched |= joining->first_row[i] != 0;
        if (!joining->first_row[i])
            notes_add(joining->notes, &NOTE_UNMATCHED_RUNS, (int64_t)runs->count, 0, "%s has no row for %s",
                      joining->path, run_title(runs->rows[0]->run));
    }
    free(scratch);
    return filled &&
           (matched ||
            error_set(joining->error, "no row has the values of any run's factors; --dry-run lists them"));
}

static void check_runs(const struct joining *joining)
{
    const struct run_table *table = joining->table;
    for (size_t i = 0; i < table->factor_count; i++)
        if (!(joining->factors & FACTOR_BIT(i)) && table->factors[i].level_count > 1 &&
            strcmp(table->factors[i].name, FACTOR_RANK) != 0)
            notes_add(joining->notes, &NOTE_SHARED_VALUES, 1, 0,
                      "%s has no column %s, so runs that differ only in that get the same values",
                      joining->path, table->factors[i].name);
    for (size_t id = MEASURE_COUNT; id < MEASURE_COUNT + table->joined_count; id++) {
        struct metric metric = metric_of(table, id);
        for (const struct run_row *row = table->rows; metric.unit_ns && row < table->rows + table->row_count;
             row++) {
            /* Kernels on several GPUs add up to more than the time that they take. */
            int64_t least =
                row->measures[known(row->measures[ROW_ACTIVE_LOW]) ? ROW_ACTIVE_LOW : MEASURE_ACTIVE_NS];
            least = min64(least, row->measures[MEASURE_KERNEL_NS]);
            double value = row_metric(row, id);
            if (least > 0 && value * (double)metric.unit_ns * DISAGREEMENT < (double)least)
                notes_add(joining->notes, &NOTE_TOO_SHORT, 1, 0,
                          "%s of %s is %s, but its kernels took at least %s", metric.key, run_title(row->run),
                          metric_format(&metric, value).text, format_time(least).text);
        }
    }
}

bool join_file(struct run_table *table, const char *path, bool selected, struct notes *notes,
               struct error *error)
{
    struct joining joining = {.table = table, .path = path, .notes = notes, .error = error};
    bool joined = spreadsheet_read(&joining.sheet, path, error) && find_header(&joining);
    for (uint32_t id = 1; joined && id <= joining.sheet.texts.count && !joining.decimal_mark; id++) {
        struct cell cell = cell_of(names_text(&joining.sheet.texts, id));
        if (cell.length && !cell.text[strspn(cell.text, "0123456789.,+-eE mnus")])
            joining.decimal_mark = number_decimal_mark(cell);
    }
    if (joined && (joined = choose_columns(&joining))) {
        match_rows(&joining);
        joined = fill_runs(&joining);
    }
    if (joined)
        check_runs(&joining);
    if (selected)
        notes_remove(notes, NOTE_UNMATCHED_ROWS.id);
    free(joining.first_row);
    free(joining.next_row);
    row_sets_free(&joining.sets);
    spreadsheet_free(&joining.sheet);
    return joined;
}

static double value_of_side(const struct side *side, const struct metric *metric)
{
    struct sample sample = sample_of(&(struct row_set){side->runs, side->run_count}, metric);
    sample_free(&sample);
    return sample.value;
}

void join_check_pairs(const struct study *study, struct notes *notes)
{
    for (size_t column = 0; column < study->table->joined_count; column++) {
        const struct metric *metric = &study->table->joined[column];
        for (size_t i = 0; metric->is_time && i < study->pair_count; i++) {
            const struct comparison *pair = &study->pairs[i];
            if (pair->obstacle || pair->by_metric)
                continue;
            double ratio = value_of_side(&pair->candidate, metric) / value_of_side(&pair->baseline, metric);
            if (isfinite(ratio) && (ratio * DISAGREEMENT < fmin(pair->low, pair->slowdown) ||
                                    ratio > fmax(pair->high, pair->slowdown) * DISAGREEMENT))
                notes_add(notes, &NOTE_OTHER_RATIO, 1, 0, "for %s, %s gives %s where the profiles give %s",
                          pair->title, metric->key, format_ratio(ratio).text,
                          format_ratio(pair->slowdown).text);
        }
    }
}
