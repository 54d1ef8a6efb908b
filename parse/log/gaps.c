#include "parse/log/gaps.h"

#include "parse/nsys_stats/nsys_stats.h"
#include "parse/nvprof/nvprof.h"
#include "parse/nvprof/vocabulary.h"

#include <ctype.h>
#include <string.h>

static const struct note_type NOTE_ROWS_WITHOUT_HEADER = {"rows_without_header", NOTE_INFO,
                                                          "Such rows are not counted."};

bool is_elision(struct cell line)
{
    enum {
        LONGEST = 60
    };
    line = cell_trim(line);
    if (!line.length || *line.text == '=' || isdigit((unsigned char)*line.text))
        return false;
    if (cell_is_any(line, ANY_OF(":", ".", "etc", "etc.", "etc...", "and so on", "snip")))
        return true;
    if (isalpha((unsigned char)*line.text))
        return false;
    const char *inner = line.text + strspn(line.text, "[(<{|\",; \t");
    bool dotted = string_starts_any(inner, ANY_OF("..", ". .", "…", "⋮"));
    return (dotted && !inner[strspn(inner, ".…⋮])>}|\",; \t")]) ||
           (line.length <= LONGEST && (dotted || strchr("[(<-", *line.text)) &&
            cell_contains_any(line, ANY_OF("snip", "omit", "truncat", "elid", "more")));
}

unsigned kind_in_row(struct cell line)
{
    unsigned kind = EVENT_KIND_COUNT;
    const char *start = strstr(line.text, "[CUDA ");
    const char *end = start ? strchr(start, ']') : NULL;
    if (end)
        kind = nsys_operation((struct cell){start, (size_t)(end + 1 - start)});
    else if ((start = strstr(line.text, "[Unified Memory")))
        kind = bracketed_kind(cell_of(start));
    else
        kind = unified_row_kind(line);
    return kind < EVENT_KIND_COUNT ? KIND(kind) : 0;
}

size_t numbers_in_row(struct cell line)
{
    size_t count = 0;
    for (size_t at = 0; at < line.length; at++)
        count += isdigit((unsigned char)line.text[at]) && (!at || strchr(" \t,;|\"", line.text[at - 1]));
    return count;
}

void run_mark_lost_rows(struct run *run, unsigned kinds)
{
    for (unsigned kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        if (!run_shows(run, kinds & KIND(kind)))
            continue;
        struct total row = {.kind = (uint8_t)kind, .tally = TALLY_UNKNOWN};
        if (kind == EVENT_KERNEL)
            row.name = names_intern_string(&run->names, "(rows left out)");
        totals_add(&run->totals, &row);
    }
}

/* People quote a row again, and nsys lists the same records in reports that are of no use here. */
static bool is_listed_elsewhere(const struct run *run, enum event_kind kind)
{
    struct tally tally = run_tally(run, KIND(kind));
    bool whole = known(tally.ns) && (known(tally.bytes) || !(KIND(kind) & KINDS_SIZED));
    return run_shows(run, KIND(kind)) && (whole || run->profiler != PROFILER_NSYS);
}

void gaps_apply(const struct gaps *gaps, struct run *run)
{
    unsigned lost = 0;
    for (unsigned kind = 0; (gaps->orphans | gaps->possible | gaps->certain) && kind < EVENT_KIND_COUNT;
         kind++) {
        if ((gaps->orphans & KIND(kind)) && !is_listed_elsewhere(run, kind))
            lost |= KIND(kind);
        if (!run_shows(run, KIND(kind)))
            run->recorded &= ~(KIND(kind) & (lost | gaps->possible | gaps->certain));
    }
    run_mark_lost_rows(run, gaps->certain);
    if (lost)
        notes_add(&run->notes, &NOTE_SKIPPED_ROW, 1, gaps->orphan_line, "a row was skipped: " NO_HEADER);
    else if (gaps->orphans && run->profiler == PROFILER_NVPROF)
        notes_add(&run->notes, &NOTE_ROWS_WITHOUT_HEADER, 1, gaps->orphan_line,
                  "a line looks like a row, but " NO_HEADER);
}
