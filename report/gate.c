#include "report/gate.h"

#include "report/comparison.h"
#include "report/study.h"
#include "trace/keyed.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_DETAILED_PAIRS = 4,
    MOST_CULPRITS = 2,
    MOST_CHANGES_SHOWN = 8,
    MOST_CHANGES_LISTED = 1000
};

static const struct {
    const char *word, *title, *key;
    const char *link; /* between an amount and its culprit */
} TOPICS[CHANGE_TOPIC_COUNT] = {{"cause", "Cause", "by_cause", "from "},
                                {"class", "Class", "by_class", ""},
                                {"kernel", "Kernel", "by_kernel", "for "},
                                {"array", "Array", "by_array", "of "}};

#define GATE_TIME "--max slowdown=%g would hold it."

static const char *const ROUTE_TITLES[] = {"to the GPU", "to the CPU", "GPU to GPU", ""};

static struct formatted format_value(const struct gate_line *line, int64_t value)
{
    return line->number == BUDGET_SLOWDOWN ? format_time(value) : measure_format(line->number, value);
}

static struct formatted format_growth(const struct gate_line *line)
{
    struct formatted out = {""};
    double ratio = known_ratio(line->candidate, line->baseline);
    if (!known(line->baseline) || !known(line->candidate))
        return out;
    if (line->number == BUDGET_SLOWDOWN || ratio >= 2)
        return format_ratio(ratio);
    if (line->candidate == line->baseline || !line->baseline)
        snprintf(out.text, sizeof out.text, "%s", line->candidate == line->baseline ? "none" : "new");
    else
        snprintf(out.text, sizeof out.text, "%+.*f%%", ratio > 0.999 && ratio < 1.001 ? 3 : 1,
                 (ratio - 1) * 100);
    return out;
}

static const char *change_title(enum change_topic topic, const char *name)
{
    static const char *const CAUSES[CAUSE_COUNT] = {"unknown causes",  "prefetch calls", "page faults",
                                                    "driver prefetch", "evictions",      "access counters"};
    for (int cause = 0; topic == CHANGE_CAUSE && cause < CAUSE_COUNT; cause++)
        if (strcmp(name, cause_id(cause)) == 0)
            return CAUSES[cause];
    if (topic == CHANGE_CLASS)
        return MEASURES[measure_find(name)].title;
    return *name ? name : "(outside kernels)";
}

static void add_culprits(struct text *text, const struct gate *gate, enum change_topic topic)
{
    const struct changes *changes = &gate->changes[topic];
    size_t count = 0;
    for (; count < changes->count && count < MOST_CULPRITS; count++) {
        const struct change *change = &changes->items[count];
        if (change->candidate < change->baseline)
            break;
        if (!count)
            text_addf(text, " By %s:", TOPICS[topic].word);
        text_addf(text, "%s +%s %s %s%s", count ? "," : "",
                  format_bytes(change->candidate - change->baseline).text, ROUTE_TITLES[change->route],
                  *change->name ? TOPICS[topic].link : "", shorten(change_title(topic, change->name)).text);
    }
    text_add(text, count ? "." : "");
}

static void add_outside(struct text *text, const struct gate *gate)
{
    const struct window *window = &gate->pair->candidate.run->window;
    if (gate->outside_bytes[0] <= 0 && gate->outside_bytes[1] <= 0)
        return;
    if (window->range)
        text_addf(text, " Outside '%s'", shorten(window->range).text);
    else
        text_add(text, " Outside the window");
    text_addf(text, " the candidate moved %s (baseline: %s)", format_bytes(gate->outside_bytes[1]).text,
              format_bytes(gate->outside_bytes[0]).text);
    bool gated = false;
    for (size_t i = 0; i < gate->line_count; i++)
        gated |= gate->lines[i].number == MEASURE_OUTSIDE_BYTES;
    text_add(text, gated ? "." : ", which no budget holds; --max outside_bytes=+5% would.");
}

static void conclude(struct document *document, const struct gate *gate)
{
    const size_t *standings = gate->standings;
    struct text over = {0};
    bool bytes_over = false;
    for (const struct gate_line *line = gate->lines; line < gate->lines + gate->line_count; line++) {
        if (line->standing != STANDING_OVER)
            continue;
        text_join(&over, ", ", budget_key(line->number));
        const struct measure *measure = line->number == BUDGET_SLOWDOWN ? NULL : &MEASURES[line->number];
        bytes_over |= measure && measure->unit == IN_BYTES && !(measure->kinds & ~KINDS_MIGRATION);
    }
    struct text text = {0};
    if (gate->verdict == GATE_PASS)
        text_addf(&text, "Pass: %zu budget%s checked, and none exceeded.", standings[STANDING_WITHIN],
                  plural((int64_t)standings[STANDING_WITHIN]));
    else if (gate->verdict == GATE_INCONCLUSIVE)
        text_add(&text, "Inconclusive: these profiles cannot show whether there is a regression.");
    else
        text_addf(&text, "Regression: over budget in %s.", over.data);
    if (gate->verdict == GATE_REGRESSION && bytes_over) {
        add_culprits(&text, gate, CHANGE_CAUSE);
        add_culprits(&text, gate, CHANGE_KERNEL);
        add_culprits(&text, gate, CHANGE_ARRAY);
    }
    const struct comparison *pair = gate->pair;
    if (gate->ungated_slowdown)
        text_addf(&text, " Time is not gated, and grew to %s%s the baseline's (%s against %s); " GATE_TIME,
                  pair->spread == SPREAD_ESTIMATE ? "an estimated " : "", format_ratio(pair->slowdown).text,
                  format_time(pair->candidate.time.total).text, format_time(pair->baseline.time.total).text,
                  NOTABLE_SLOWDOWN);
    add_outside(&text, gate);
    document_add(document, BLOCK_CONCLUSION, "%s", text.data);
    text_free(&text);
    text_free(&over);
}

/* Warnings about timing matter only if time is gated. */
static void describe_doubts(struct document *document, const struct gate *gate)
{
    struct worded_doubts doubts = doubts_word(gate);
    for (size_t i = 0; i < doubts.count; i++)
        document_add(document, BLOCK_WARNING, "%s", doubts.items[i].message);
    doubts_free(&doubts);
    bool timed = false;
    for (size_t i = 0; i < gate->line_count; i++)
        timed |= gate_line_is_timed(&gate->lines[i]);
    for (size_t i = 0; i < gate->pair->warning_count; i++) {
        const struct warning *warning = &gate->pair->warnings[i];
        char *message = warning_message(gate->pair, warning);
        if (!gate_heeds(warning) && (timed || warning->unlike_work || warning->kind == WARNING_SYNTHETIC))
            document_add(document, BLOCK_WARNING, "%s", message);
        free(message);
    }
}

static void describe_budgets(struct document *document, const struct gate *gate)
{
    static const struct column COLUMNS[] = {{NULL, "Measure", COLUMN_TEXT},   {NULL, "Baseline", COLUMN_TEXT},
                                            {NULL, "Candidate", COLUMN_TEXT}, {NULL, "Change", COLUMN_TEXT},
                                            {NULL, "Budget", COLUMN_TEXT},    {NULL, "Result", COLUMN_TEXT}};
    static const char *const RESULTS[] = {"ok", "OVER", "unknown", "not gated", "cannot tell"};
    struct table *table = table_new(COLUMNS, COUNT_OF(COLUMNS));
    for (const struct gate_line *line = gate->lines; line < gate->lines + gate->line_count; line++) {
        table_text(table, budget_key(line->number));
        table_text(table, format_value(line, line->baseline).text);
        table_text(table, format_value(line, line->candidate).text);
        table_text(table, format_growth(line).text);
        table_text(table, budget_format(&line->budget, line->number).text);
        table_text(table, RESULTS[line->standing]);
    }
    document_table(document, table);
}

static struct table *changes_table(const struct gate *gate, enum change_topic topic, size_t most)
{
    static const char *const ROUTE_IDS[] = {"htod", "dtoh", "dtod", NULL};
    const struct column columns[] = {{"name", NULL, COLUMN_TEXT},
                                     {"direction", NULL, COLUMN_TEXT},
                                     {NULL, TOPICS[topic].title, COLUMN_TEXT},
                                     {NULL, topic == CHANGE_CLASS ? NULL : "Direction", COLUMN_TEXT},
                                     {"baseline_bytes", "Baseline", COLUMN_BYTES},
                                     {"candidate_bytes", "Candidate", COLUMN_BYTES},
                                     {NULL, "Change", COLUMN_TEXT}};
    struct table *table = table_new(columns, COUNT_OF(columns));
    for (size_t i = 0; i < gate->changes[topic].count && i < most; i++) {
        const struct change *change = &gate->changes[topic].items[i];
        table_text(table, *change->name ? change->name : NULL);
        table_text(table, ROUTE_IDS[change->route]);
        table_text(table, change_title(topic, change->name));
        table_text(table, ROUTE_TITLES[change->route]);
        table_integer(table, change->baseline);
        table_integer(table, change->candidate);
        table_textf(table, "%s%s", change->candidate > change->baseline ? "+" : "-",
                    format_bytes(llabs(change->candidate - change->baseline)).text);
    }
    return table;
}

static void describe_changes(struct document *document, const struct gate *gate)
{
    struct text unrecorded = {0};
    for (int topic = 0; topic < CHANGE_TOPIC_COUNT; topic++) {
        const struct changes *changes = &gate->changes[topic];
        if (!changes->recorded && topic != CHANGE_ARRAY)
            text_join(&unrecorded, " or ", TOPICS[topic].word);
        if (!changes->count)
            continue;
        document_add(document, BLOCK_SUBHEADING, "Migration that changed, by %s", TOPICS[topic].word);
        document_table(document, changes_table(gate, topic, MOST_CHANGES_SHOWN));
        if (changes->count > MOST_CHANGES_SHOWN)
            document_add(document, BLOCK_ITEM, "%zu more rose less, or fell.",
                         changes->count - MOST_CHANGES_SHOWN);
    }
    if (unrecorded.length && gate->verdict == GATE_REGRESSION)
        document_add(
            document, BLOCK_PARAGRAPH,
            "These profiles do not both record enough to break the change down by %s. nvprof databases, nsys "
            "exports and umscope's recordings do.",
            unrecorded.data);
    text_free(&unrecorded);
}

static void describe_source(struct document *document, const char *role, const struct side *side)
{
    struct text text = {0};
    text_add(&text, side->run->source ? side->run->source : run_title(side->run));
    if (side->rank_count > 1)
        text_addf(&text, "; %zu ranks summed", side->rank_count);
    if (side->repeat_count > 1)
        text_addf(&text, "; budgets take the median of %zu repeats", side->repeat_count);
    if (side->run->window.range)
        text_addf(&text, ", within '%s'", shorten(side->run->window.range).text);
    document_fact(document, role, "%s", text.data);
    text_free(&text);
}

static void describe_pair(struct document *document, const struct gate *gate)
{
    conclude(document, gate);
    describe_doubts(document, gate);
    describe_source(document, "Baseline", &gate->pair->baseline);
    describe_source(document, "Candidate", &gate->pair->candidate);
    describe_budgets(document, gate);
    describe_changes(document, gate);
}

static void add_pair_row(struct table *table, const struct gate *gate, bool windowed)
{
    struct text reasons = {0};
    for (const struct gate_line *line = gate->lines; line < gate->lines + gate->line_count; line++)
        if (line->standing == STANDING_OVER)
            text_addf(&reasons, "%s%s %s", reasons.length ? ", " : "", budget_key(line->number),
                      format_growth(line).text);
    table_text(table, gate->pair->title);
    table_textf(table, "%s%s", gate_verdict_id(gate->verdict), gate->pair->synthetic ? " (synthetic)" : "");
    table_text(table, reasons.data);
    if (windowed)
        table_textf(table, "%s (baseline: %s)", format_bytes(gate->outside_bytes[1]).text,
                    format_bytes(gate->outside_bytes[0]).text);
    text_free(&reasons);
}

/* One warning for each kind of doubt, in the words of the first pair that has it. */
static void describe_common_doubts(struct document *document, const struct gate *gates, size_t count)
{
    struct common_doubt {
        char *example;
        size_t first, pairs, last;
    };
    struct keyed kinds = {.size = sizeof(struct common_doubt)};
    for (size_t i = 0; i < count; i++) {
        struct worded_doubts doubts = doubts_word(&gates[i]);
        for (size_t j = 0; j < doubts.count; j++) {
            struct common_doubt *kind = keyed_item(&kinds, "%s", doubts.items[j].id);
            if (!kind->pairs)
                *kind = (struct common_doubt){string_copy(doubts.items[j].message), i, 1, i};
            kind->pairs += kind->last != i;
            kind->last = i;
        }
        doubts_free(&doubts);
    }
    const struct common_doubt *kind = kinds.items;
    for (size_t i = 0; i < kinds.count; i++)
        study_add_doubt(document, gates[kind[i].first].pair, kind[i].pairs, kind[i].example);
    keyed_free(&kinds);
}

static void describe_briefly(struct document *document, const struct gate *gates, size_t count)
{
    static const struct column COLUMNS[] = {{NULL, "Pair", COLUMN_TEXT},
                                            {NULL, "Verdict", COLUMN_TEXT},
                                            {NULL, "Over budget", COLUMN_TEXT},
                                            {NULL, "Moved outside the window", COLUMN_TEXT}};
    bool windowed = false;
    for (size_t i = 0; i < count; i++)
        windowed |= gates[i].outside_bytes[0] > 0 || gates[i].outside_bytes[1] > 0;
    struct table *table = table_new(COLUMNS, COUNT_OF(COLUMNS) - !windowed);
    for (int verdict = GATE_REGRESSION; verdict >= GATE_PASS; verdict--)
        for (size_t i = 0; i < count; i++)
            if ((int)gates[i].verdict == verdict)
                add_pair_row(table, &gates[i], windowed);
    document_table(document, table);
    describe_common_doubts(document, gates, count);
    document_add(document, BLOCK_PARAGRAPH, "--details shows every pair in full.");
}

static void conclude_all(struct document *document, const struct check *check)
{
    static const char *const WORDS[] = {"Pass", "Inconclusive", "Regression"};
    size_t verdicts[COUNT_OF(WORDS)] = {0};
    size_t slower = 0;
    const struct comparison *slowest = NULL;
    for (const struct gate *gate = check->gates; gate < check->gates + check->count; gate++) {
        verdicts[gate->verdict]++;
        slower += gate->ungated_slowdown;
        if (gate->ungated_slowdown && (!slowest || gate->pair->slowdown > slowest->slowdown))
            slowest = gate->pair;
    }
    document_add(document, BLOCK_CONCLUSION, "%s: %zu regressed, %zu inconclusive, %zu passed%s.",
                 WORDS[check->verdict], verdicts[GATE_REGRESSION], verdicts[GATE_INCONCLUSIVE],
                 verdicts[GATE_PASS], check->has_leftovers ? ", and some runs could not be checked" : "");
    if (slowest)
        document_add(document, BLOCK_WARNING,
                     "Time is not gated, and grew in %zu of %zu, most in %s (%s%s); " GATE_TIME, slower,
                     check->count, slowest->title, slowest->spread == SPREAD_ESTIMATE ? "about " : "",
                     format_ratio(slowest->slowdown).text, NOTABLE_SLOWDOWN);
    const struct run_table *table = check->study->table;
    if (run_table_failure_count(table)) {
        const struct unread *first = table->unread;
        while (first->kind == UNREAD_STRAY)
            first++;
        char *failure = unread_describe(first);
        document_add(document, BLOCK_WARNING, "Files that could not be read: %zu, the first being %s",
                     run_table_failure_count(table), failure);
        free(failure);
    }
    study_describe_unpaired(document, check->study);
}

void check_describe(struct document *document, const struct check *check, bool details)
{
    const struct gate *gates = check->gates;
    size_t count = check->count;
    bool headed = count != 1 || check->has_leftovers;
    if (headed)
        conclude_all(document, check);
    bool brief = !details && count > MOST_DETAILED_PAIRS;
    if (brief)
        describe_briefly(document, gates, count);
    size_t left = brief ? MOST_DETAILED_PAIRS : count;
    for (int verdict = GATE_REGRESSION; verdict >= (brief ? GATE_REGRESSION : GATE_PASS); verdict--)
        for (size_t i = 0; i < count && left; i++) {
            if ((int)gates[i].verdict != verdict)
                continue;
            if (headed)
                document_add(document, BLOCK_HEADING, "%s", gates[i].pair->title);
            describe_pair(document, &gates[i]);
            left--;
        }
}

static const struct column LINE_COLUMNS[] = {
    {"key", NULL, COLUMN_TEXT},        {"budget", NULL, COLUMN_TEXT}, {"baseline", NULL, COLUMN_COUNT},
    {"candidate", NULL, COLUMN_COUNT}, {"limit", NULL, COLUMN_COUNT}, {"result", NULL, COLUMN_TEXT}};

static void add_line_cells(struct table *table, const struct gate_line *line)
{
    /* A cell that starts with a sign is a formula to a spreadsheet. */
    struct formatted budget = budget_format(&line->budget, line->number);
    table_text(table, budget_key(line->number));
    table_textf(table, "%s%s", *budget.text == '+' || *budget.text == '-' ? "baseline" : "", budget.text);
    table_integer(table, line->baseline);
    table_integer(table, line->candidate);
    table_integer(table, line->limit);
    table_text(table, standing_id(line->standing));
}

static json_t *gate_json(const struct gate *gate)
{
    json_t *object = json_object();
    json_set_text(object, "name", gate->pair->title);
    json_set_text(object, "verdict", gate_verdict_id(gate->verdict));
    json_t *list = json_set_array(object, "doubts");
    struct worded_doubts doubts = doubts_word(gate);
    for (size_t i = 0; i < doubts.count; i++)
        json_array_append_new(list, json_pack("{ssso}", "id", doubts.items[i].id, "message",
                                              json_of_text(doubts.items[i].message)));
    doubts_free(&doubts);
    json_t *outside = json_set_object(object, "outside_bytes");
    json_set_integer(outside, "baseline", gate->outside_bytes[0]);
    json_set_integer(outside, "candidate", gate->outside_bytes[1]);
    struct table *lines = table_new(LINE_COLUMNS, COUNT_OF(LINE_COLUMNS));
    for (size_t i = 0; i < gate->line_count; i++)
        add_line_cells(lines, &gate->lines[i]);
    json_object_set_new(object, "budgets", json_of_table(lines));
    json_t *changes = json_set_object(object, "changes");
    for (int topic = 0; topic < CHANGE_TOPIC_COUNT; topic++)
        json_object_set_new(changes, TOPICS[topic].key,
                            gate->changes[topic].recorded
                                ? json_of_table(changes_table(gate, topic, MOST_CHANGES_LISTED))
                                : json_null());
    json_object_set_new(object, "comparison", comparison_json(gate->pair));
    return object;
}

json_t *check_json(const struct check *check)
{
    const struct run_table *table = check->study->table;
    json_t *json = json_document();
    json_set_text(json, "verdict", gate_verdict_id(check->verdict));
    json_t *pairs = json_set_array(json, "pairs");
    for (size_t i = 0; i < check->count; i++)
        json_array_append_new(pairs, gate_json(&check->gates[i]));
    json_object_set_new(json, "unpaired", study_unpaired_json(check->study));
    json_t *unreadable = json_set_array(json, "unreadable");
    for (size_t i = 0; i < table->unread_count; i++) {
        char *failure = unread_describe(&table->unread[i]);
        if (table->unread[i].kind != UNREAD_STRAY)
            json_array_append_new(unreadable, json_of_text(failure));
        free(failure);
    }
    return json;
}

struct table *check_table(const struct check *check)
{
    static const struct column COLUMNS[] = {
        {"name", NULL, COLUMN_TEXT}, {"synthetic", NULL, COLUMN_FLAG}, {"verdict", NULL, COLUMN_TEXT}};
    struct table *table = table_new(COLUMNS, COUNT_OF(COLUMNS));
    for (size_t i = 0; i < COUNT_OF(LINE_COLUMNS); i++)
        table_add_column(table, LINE_COLUMNS[i]);
    for (const struct gate *gate = check->gates; gate < check->gates + check->count; gate++)
        for (size_t i = 0; i < gate->line_count; i++) {
            table_text(table, gate->pair->title);
            table_integer(table, gate->pair->synthetic);
            table_text(table, gate_verdict_id(gate->verdict));
            add_line_cells(table, &gate->lines[i]);
        }
    return table;
}
