#include "report/explain.h"
#include "report/explain/code.h"

#include <stdlib.h>
#include <string.h>

/* "12.0 ms (34% of active time)" */
static char *saving_of(const struct finding *finding, const struct attribution *attribution)
{
    if (finding->at_most_ns > attribution->active_ns || attribution->active_ns <= 0)
        return string_copy(format_time(finding->at_most_ns).text);
    return string_format("%s (%s of active time)", format_time(finding->at_most_ns).text,
                         format_percent(known_ratio(finding->at_most_ns, attribution->active_ns)).text);
}

static void conclude_nothing(struct document *document, const struct attribution *attribution)
{
    if (!attribution_knows(attribution, EVENT_UM_HTOD) && !attribution_knows(attribution, EVENT_UM_DTOH))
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
    if (known(top->at_most_ns)) {
        char *saving = saving_of(top, attribution);
        text_addf(&text, "%s could save at most %s%s", findings->count > 1 ? "; the first" : ", which",
                  saving,
                  top->confidence == CONFIDENCE_LOW
                      ? ", but its confidence is low and the real saving may be nothing"
                      : "");
        free(saving);
    }
    bool slight = known(top->at_most_ns) && known_ratio(top->at_most_ns, attribution->active_ns) < 0.01;
    document_add(document, BLOCK_CONCLUSION, "%s.%s", text.data,
                 slight ? " There is little to gain here." : "");
    text_free(&text);
    if (!known(top->at_most_ns))
        return;
    if (attribution->tallies[EVENT_KERNEL].count <= 0 ||
        (!attribution->from_totals && !attribution->kernels.first.count))
        document_add(document, BLOCK_WARNING,
                     "The profile times no kernels, so shares of active time leave them out.");
    if (attribution->from_totals)
        document_add(document, BLOCK_WARNING,
                     "These times are estimates from totals, which miss the time spent in CPU faults.");
}

static void describe_place(struct document *document, const struct finding *finding)
{
    if (finding->share_count > 1)
        document_fact(document, "Where", "%s more ranges", format_count((int64_t)finding->share_count).text);
    if (!finding->size)
        return;
    const char *label = finding->share_count ? finding->usage->array->label : NULL;
    document_fact(document, "Where", "%s + %s%s%s", format_address(finding->address).text,
                  format_bytes(finding->size).text, label ? ", in " : "", label ? shorten(label).text : "");
}

static void describe_calls(struct document *document, const struct attribution *attribution, struct hint hint)
{
    bool two_forms = hint_has_two_forms(attribution, hint);
    struct text code = {0};
    for (int form = FORM_CUDA12; form <= (two_forms ? FORM_CUDA13 : FORM_CUDA12); form++) {
        if (two_forms)
            text_join(&code, "\n", form == FORM_CUDA13 ? "// CUDA 13" : "// CUDA 12 and earlier");
        hint_code(&code, "\n", attribution->run, hint, form);
    }
    for (char *rest, *line = code.data ? strtok_r(code.data, "\n", &rest) : NULL; line;
         line = strtok_r(NULL, "\n", &rest))
        document_add(document, BLOCK_CODE, "%s", line);
    text_free(&code);
}

static void describe_finding(struct document *document, const struct explanation *explanation, size_t index)
{
    const struct finding *finding = &explanation->findings.items[index];
    document_add(document, BLOCK_SUBHEADING, "%zu. %s", index + 1, finding_title(finding->kind));
    if (finding->size || finding->time.end != finding->time.start)
        document_focus(document, (struct focus){finding->time, finding->address, finding->size});
    char *saving = saving_of(finding, &explanation->attribution);
    if (finding->overlaps)
        document_fact(document, "Saves at most", "%s, overlapping finding %zu", saving, finding->overlaps);
    else
        document_fact(document, "Saves at most", "%s", saving);
    free(saving);
    describe_place(document, finding);
    document_fact(document, "Confidence", "%s", confidence_id(finding->confidence));
    char *evidence = finding_evidence(&explanation->attribution, finding);
    char *fix = finding_fix(&explanation->attribution, finding);
    document_fact(document, "Evidence", "%s", evidence);
    document_fact(document, "Try", "%s", fix);
    free(evidence);
    free(fix);
    describe_calls(document, &explanation->attribution, finding->hint);
}

void findings_describe(struct document *document, const struct explanation *explanation, size_t limit)
{
    size_t count = explanation->findings.count;
    if (!count) {
        conclude_nothing(document, &explanation->attribution);
        return;
    }
    conclude(document, explanation);
    for (size_t i = 0; i < count && i < limit; i++)
        describe_finding(document, explanation, i);
    if (count > limit)
        document_add(document, BLOCK_PARAGRAPH,
                     "%zu more finding%s not shown; umscope explain --top %zu lists all.", count - limit,
                     count - limit == 1 ? " is" : "s are", count);
}
