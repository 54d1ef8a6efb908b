#include "report/explain/parts.h"
#include "report/platform.h"

#include <stdlib.h>
#include <string.h>

enum {
    ARRAYS_SHOWN = 4
};

/* "12.0 ms (34% of active time)" */
static char *saving_of(const struct finding *finding, const struct attribution *attribution)
{
    if (!known(finding->at_most_ns))
        return string_copy("the profile cannot tell");
    if (!finding->at_most_ns)
        return string_copy("no active time");
    if (finding->at_most_ns > attribution->active_ns || !active_time_is_whole(attribution))
        return string_copy(format_time(finding->at_most_ns).text);
    return string_format("%s (%s of active time)", format_time(finding->at_most_ns).text,
                         format_percent(known_ratio(finding->at_most_ns, attribution->active_ns)).text);
}

static void conclude_nothing(struct document *document, const struct attribution *attribution)
{
    if (platform_blind_spot(attribution->run, attribution->platform))
        document_add(document, BLOCK_CONCLUSION, "No findings in what can be seen.");
    else if (!attribution_knows(attribution, EVENT_UM_HTOD) && !attribution_knows(attribution, EVENT_UM_DTOH))
        document_add(document, BLOCK_CONCLUSION, "No findings: this profile does not record migrations.");
    else if (!attribution->traffic.classified)
        document_add(document, BLOCK_CONCLUSION,
                     "No findings, but without addresses most of the rules cannot be applied.");
    else
        document_add(document, BLOCK_CONCLUSION, "No findings: nothing in this profile calls for a change.");
}

static void conclude(struct document *document, const struct explanation *explanation)
{
    const struct attribution *attribution = &explanation->attribution;
    const struct findings *findings = &explanation->findings;
    const struct finding *top = &findings->items[0];
    struct text text = {0};
    text_addf(&text, "%zu finding%s", findings->count, plural((int64_t)findings->count));
    if (top->at_most_ns > 0) {
        char *saving = saving_of(top, attribution);
        text_addf(&text, "%s could save at most %s%s", findings->count > 1 ? "; the first" : ", which",
                  saving,
                  top->confidence == CONFIDENCE_LOW
                      ? ", but its confidence is low and the real saving may be nothing"
                      : "");
        free(saving);
    }
    document_add(document, BLOCK_CONCLUSION, "%s.", text.data);
    text_free(&text);
}

static void describe_slow_launch(struct document *document, const struct run *run)
{
    struct slow_launch launch;
    if (!slow_launch_find(run, &launch))
        return;
    struct text verdict = {0};
    if (!known(launch.paging_ns))
        text_add(&verdict, "GPU faults were not timed, so the profile cannot tell whether that is paging");
    else
        text_addf(&verdict, "Paging %s account for that: %s %s", launch.explained ? "can" : "cannot",
                  launch.explained ? "GPU faults took" : "all GPU faults took only",
                  format_time(launch.paging_ns).text);
    document_add(document, BLOCK_PARAGRAPH, "The slowest launch of %s took %s, against %s for %s. %s.",
                 shorten(names_text(&run->names, launch.name)).text, format_time(launch.ns).text,
                 format_time(known(launch.fastest_ns) ? launch.fastest_ns : launch.usual_ns).text,
                 known(launch.fastest_ns) ? "the fastest" : "the others on average", verdict.data);
    text_free(&verdict);
}

static void describe_context(struct document *document, const struct explanation *explanation)
{
    const struct attribution *attribution = &explanation->attribution;
    const char *blind_spot = platform_blind_spot(attribution->run, attribution->platform);
    if (blind_spot)
        document_add(document, BLOCK_WARNING, "%s", blind_spot);
    bool inferred = false;
    for (size_t i = 0; i < attribution->arrays->count; i++)
        inferred |= attribution->arrays->items[i].origin == ARRAY_INFERRED;
    if (inferred && run_is_part(attribution->run))
        document_add(
            document, BLOCK_WARNING,
            "Arrays are inferred from this window alone, so their letters and bounds may not be the whole "
            "run's. To keep those, pass them with --name.");
    bool named = false;
    for (size_t i = 0; i < explanation->findings.count; i++)
        named |= explanation->findings.items[i].kind == FINDING_EVICTION;
    if (run_evicted(attribution->eviction) && !named)
        document_add(document, BLOCK_WARNING,
                     "GPU memory was oversubscribed: at least %s was evicted, though none was fetched again.",
                     format_bytes(attribution->eviction->least_bytes).text);
    if (run_shows(attribution->run, KINDS_UM) && attribution->platform->demand_paging != ABILITY_NO)
        describe_slow_launch(document, attribution->run);
}

static void describe_place(struct document *document, const struct finding *finding)
{
    struct text text = {0};
    for (size_t i = 0; i < finding->share_count && i < ARRAYS_SHOWN; i++) {
        const struct finding_share *share = &finding->shares[i];
        text_join(&text, ", ", shorten(share->usage->array->name).text);
        if (finding->share_count == 1)
            text_addf(&text, ", %s at %s", format_bytes(finding->size).text,
                      format_address(finding->address).text);
        else if (known(share->at_most_ns))
            text_addf(&text, " (%s)", format_time(share->at_most_ns).text);
    }
    if (finding->share_count > ARRAYS_SHOWN)
        text_addf(&text, " and %s more", format_count((int64_t)finding->share_count - ARRAYS_SHOWN).text);
    if (text.data)
        document_fact(document, "Where", "%s", text.data);
    text_free(&text);
}

/* With as many digits as tell its two ends apart. */
static void describe_time(struct document *document, const struct finding *finding)
{
    struct span time = finding->cost.time;
    int decimals = time.end - time.start < 10 * MILLISECOND ? 6 : 3;
    document_fact(document, "When", "from %.*f s to %.*f s", decimals, (double)time.start / SECOND, decimals,
                  (double)time.end / SECOND);
}

static void describe_finding(struct document *document, const struct explanation *explanation, size_t index)
{
    const struct finding *finding = &explanation->findings.items[index];
    document_add(document, BLOCK_SUBHEADING, "%zu. %s", index + 1, finding_title(finding->kind));
    if (finding->size || finding->cost.time.end != finding->cost.time.start)
        document_focus(document, (struct focus){finding->cost.time, finding->address, finding->size});
    char *saving = saving_of(finding, &explanation->attribution);
    if (finding->overlaps && known(finding->at_most_ns))
        document_fact(document, "Saves at most", "%s, overlapping finding %zu", saving, finding->overlaps);
    else
        document_fact(document, "Saves at most", "%s", saving);
    free(saving);
    describe_place(document, finding);
    if (finding_has_time(finding))
        describe_time(document, finding);
    document_fact(document, "Confidence", "%s", confidence_id(finding->confidence));
    struct finding_words words = finding_words(&explanation->attribution, finding);
    /* The plan has said it. */
    char *caveat = strstr(words.fix, " " NEEDS_DEMAND_PAGING);
    if (caveat && plan_needs_demand_paging(&explanation->plan))
        *caveat = '\0';
    document_fact(document, "Evidence", "%s", words.evidence);
    document_fact(document, "Try", "%s", words.fix);
    free(words.evidence);
    free(words.fix);
}

void findings_describe(struct document *document, const struct explanation *explanation, size_t limit)
{
    size_t count = explanation->findings.count;
    if (count)
        conclude(document, explanation);
    else
        conclude_nothing(document, &explanation->attribution);
    describe_context(document, explanation);
    for (size_t i = 0; i < count && i < limit; i++)
        describe_finding(document, explanation, i);
    if (count > limit)
        document_add(document, BLOCK_PARAGRAPH,
                     "%zu more finding%s not shown; umscope explain --top %zu lists all.", count - limit,
                     count - limit == 1 ? " is" : "s are", count);
}
