/* A plan as code to paste, under the time that it should give. */
#include "analyze/plan/places.h"
#include "report/explain/parts.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    STEPS_SHOWN = 24
};

static char *step_call(const struct explanation *explanation, const struct plan_step *step)
{
    const struct change_plan *plan = &explanation->plan;
    const char *stream = plan->several_streams ? "stream" : "0";
    if (step->hint.kind == HINT_SYNCHRONISE && step->finding != FINDING_CONCURRENT_ACCESS)
        return string_format("cudaStreamSynchronize(%s);", stream);
    char *name = step->array ? array_expression(step->array) : string_copy("ptr");
    char *pointer = !step->array || !step->offset ? string_copy(name)
                    : known(step->offset)         ? string_format("(char *)%s + %" PRId64, name, step->offset)
                                                  : string_format("(char *)%s + offset", name);
    char *size = known(step->size) ? string_format("%" PRId64, step->size) : string_copy("size");
    char *code = hint_code(&explanation->attribution, step->hint, plan->cuda_major,
                           (struct call_operands){pointer, size, stream});
    free(size);
    free(pointer);
    free(name);
    return code;
}

/* Without its parameters. */
static void add_kernel(struct text *text, const struct run *run, uint32_t kernel)
{
    const char *name = names_text(&run->names, kernel);
    name += strncmp(name, "void ", strlen("void ")) == 0 ? strlen("void ") : 0;
    char *bare = string_slice(name, strcspn(name, "(") ? strcspn(name, "(") : strlen(name));
    text_add(text, shorten(bare).text);
    free(bare);
}

static void add_work(struct text *text, const struct run *run, const struct step_place *place)
{
    bool before = place->position == BEFORE_WORK;
    text_add(text, before ? "before " : "after ");
    if (place->work != EVENT_KERNEL) {
        text_addf(text, "the %s at %s", place->work == EVENT_MEMSET ? "memset" : "copy",
                  format_time(place->time).text);
        return;
    }
    if (place->repeats)
        text_add(text, "each launch");
    else if (place->launches == 1)
        text_add(text, "the launch");
    else if (!place->launch || place->launch == (before ? 1 : place->launches))
        text_add(text, before ? "the first launch" : "the last launch");
    else
        text_addf(text, "launch %s", format_count(place->launch).text);
    if (place->kernel) {
        text_add(text, " of ");
        add_kernel(text, run, place->kernel);
    } else {
        text_add(text, before ? " that uses it" : " that writes it");
    }
    if (place->repeats && place->kernel)
        text_add(text, before ? ", if the CPU has used it" : ", if the CPU uses it next");
    else if (place->on_each_gpu)
        text_add(text, " on each GPU");
}

static char *step_place_text(const struct run *run, const struct plan_step *step)
{
    const struct step_place *place = &step->place;
    struct text text = {0};
    if (place->position == BEFORE_WORK || place->position == AFTER_WORK)
        add_work(&text, run, place);
    else if (step->hint.kind == HINT_PIN || step->hint.kind == HINT_ALLOCATE_ONCE)
        text_add(&text, step->hint.kind == HINT_PIN ? "in place of its allocation"
                                                    : "once, in place of the allocations in the loop");
    else
        text_add(&text, place->position == AT_ALLOCATION   ? "where it is allocated"
                        : place->position == AFTER_FILLING ? "where the CPU fills it"
                                                           : "throughout");
    char *code = code_place_text(run, place->code);
    if (code)
        text_addf(&text, ", %s%s %s", place->position == AFTER_WORK ? "before the CPU's access " : "",
                  place->code.file && place->code.line ? "at" : "in", shorten(code).text);
    free(code);
    return text_take(&text);
}

static bool has_call(const struct plan_step *step)
{
    enum hint_kind kind = step->hint.kind;
    return kind != HINT_NONE && kind != HINT_DROP_PREFETCH && kind != HINT_DROP_READ_MOSTLY &&
           kind != HINT_DROP_REMOTE_ACCESS;
}

/* Whether a figure between the bounds means much: not if they allow no gain, or are wide for lack of faults.
 */
static bool has_figure(const struct explanation *explanation)
{
    const int64_t *bounds = explanation->plan.active_bounds_ns;
    const struct attribution *attribution = &explanation->attribution;
    return explanation->plan.verdict == PLAN_FASTER &&
           (attribution->from_totals || known(attribution->tallies[EVENT_GPU_FAULT].ns) ||
            bounds[1] / 4 <= bounds[0]);
}

/* Totals that time no faults allow anything from a loss to the whole run. */
static bool has_bounds(const struct explanation *explanation)
{
    const struct attribution *attribution = &explanation->attribution;
    return known(explanation->plan.saving_bounds_ns[0]) &&
           (!attribution->from_totals || known(attribution->tallies[EVENT_GPU_FAULT].ns) ||
            known(explanation->plan.saving_ns));
}

static char *expected_time(const struct explanation *explanation)
{
    const struct change_plan *plan = &explanation->plan;
    struct formatted now = format_time(explanation->attribution.active_ns);
    /* Most of an estimate's own doubt is the same before and after. */
    bool as_saving = explanation->attribution.from_totals;
    const int64_t *bounds = as_saving ? plan->saving_bounds_ns : plan->active_bounds_ns;
    struct formatted low = format_time(bounds[0]);
    struct formatted high = format_time(bounds[1]);
    if (as_saving && has_figure(explanation))
        return string_format("a saving of about %s (%s to %s) in an estimated %s",
                             format_time(plan->saving_ns).text, low.text, high.text, now.text);
    if (as_saving && known(bounds[0]) && bounds[0] < 0)
        return string_format("anything from a loss of %s to a saving of %s in an estimated %s",
                             format_time(-bounds[0]).text, high.text, now.text);
    if (as_saving)
        return string_format("a saving of anything from %s to %s in an estimated %s", low.text, high.text,
                             now.text);
    if (has_figure(explanation))
        return string_format("about %s instead of %s (%s to %s)", format_time(plan->active_ns).text, now.text,
                             low.text, high.text);
    return string_format("anything from %s to %s instead of %s", low.text, high.text, now.text);
}

static void conclude(struct document *document, const struct explanation *explanation)
{
    const struct change_plan *plan = &explanation->plan;
    size_t lines = 0;
    size_t timed = 0;
    size_t transfers = 0;
    for (const struct plan_step *step = plan->steps; step < plan->steps + plan->count; step++) {
        lines += has_call(step);
        timed += step->timed;
        transfers += step->timed || step->hint.kind == HINT_PREFETCH || step->hint.kind == HINT_COPY_VALUES;
    }
    char *changes = string_format("%zu %s%s", plan->count, lines == plan->count ? "line" : "change",
                                  plural((int64_t)plan->count));
    const char *verb = lines == plan->count ? "Add" : "Make";
    char *time = expected_time(explanation);
    if (plan->verdict == PLAN_FASTER)
        document_add(document, BLOCK_CONCLUSION, "%s %s: %s%s.", verb, changes, time,
                     timed < plan->count ? " from the prefetches and copies alone" : "");
    else if (plan->verdict == PLAN_LITTLE_GAIN)
        document_add(document, BLOCK_CONCLUSION, "There is little to gain: %s would save at most %s of %s.",
                     changes, format_time(max64(plan->saving_bounds_ns[1], 0)).text,
                     format_time(explanation->attribution.active_ns).text);
    else if (timed == plan->count && has_bounds(explanation))
        document_add(document, BLOCK_CONCLUSION,
                     "%s %s, then measure: the profile cannot tell the gain, and allows %s.", verb, changes,
                     time);
    else
        document_add(document, BLOCK_CONCLUSION, "%s %s, then measure: %s.", verb, changes,
                     transfers == plan->count ? "this profile does not time what that would remove"
                                              : "no profile can tell the time that results");
    free(time);
    free(changes);
}

static bool print_alike(struct formatted a, struct formatted b)
{
    return strcmp(a.text, b.text) == 0;
}

/* A backslash would carry the comment on into the next line of code. */
static void add_code(struct document *document, struct text *line)
{
    for (char *at = line->data; (at = strchr(at, '\\'));)
        *at = '/';
    document_add(document, BLOCK_CODE, "%s", line->data);
    text_free(line);
}

/* Whether the call says `device` for want of a GPU's number. */
static bool leaves_gpu_open(const struct run *run, const struct plan_step *step)
{
    const struct device *device = run_device(run, step->hint.processor);
    return step->array && has_call(step) && hint_needs_demand_paging(step->hint.kind) &&
           step->hint.processor != DEVICE_CPU && (!device || device->index < 0);
}

static void describe_call(struct document *document, const struct explanation *explanation,
                          const struct plan_step *step)
{
    const struct run *run = explanation->attribution.run;
    struct text line = {0};
    if (step == explanation->plan.steps || !has_call(step - 1) ||
        !step_places_match(&step[-1].place, &step->place) || step->place.position == AT_ALLOCATION) {
        char *place = step_place_text(run, step);
        text_addf(&line, "// %s", place);
        add_code(document, &line);
        free(place);
    }
    char *call = step_call(explanation, step);
    text_add(&line, call);
    free(call);
    if (step->array && step->hint.kind != HINT_SYNCHRONISE) {
        char *origin = step->array->label ? code_place_text(run, step->array->place) : NULL;
        text_addf(&line, "  // %s",
                  known(step->size)                     ? format_bytes(step->size).text
                  : step->hint.kind == HINT_COPY_VALUES ? "in place of the CPU's own access"
                                                        : "the part that is needed");
        if (origin)
            text_addf(&line, ", %s", shorten(origin).text);
        free(origin);
        const struct device *device = run_device(run, step->hint.processor);
        if (run->device_count > 1 && leaves_gpu_open(run, step))
            text_addf(&line, ", for %s", device ? shorten(device->name).text : "each GPU that uses it");
    }
    add_code(document, &line);
}

static const struct finding *finding_behind(const struct findings *findings, const struct plan_step *step)
{
    const struct finding *finding = findings->items;
    while (finding->kind != step->finding ||
           (finding->hint.kind != step->hint.kind && finding->hint.kind != HINT_LEAVE_ON_HOST))
        finding++;
    return finding;
}

/* The first sentence of its finding's remedy. */
static char *step_change(const struct explanation *explanation, const struct plan_step *step)
{
    struct finding_words words =
        finding_words(&explanation->attribution, finding_behind(&explanation->findings, step));
    char *end = strstr(words.fix, ". ");
    if (end)
        end[1] = '\0';
    free(words.evidence);
    return words.fix;
}

static void describe_change(struct document *document, const struct explanation *explanation,
                            const struct plan_step *step)
{
    char *change = step_change(explanation, step);
    char *code = code_place_text(explanation->attribution.run, step->place.code);
    if (step->array)
        document_add(document, BLOCK_ITEM, "%s%s%s: %s", shorten(step->array->name).text, code ? ", at " : "",
                     code ? shorten(code).text : "", change);
    else
        document_add(document, BLOCK_ITEM, "%s", change);
    free(code);
    free(change);
}

static void describe_figures(struct document *document, const struct explanation *explanation)
{
    const struct change_plan *plan = &explanation->plan;
    const struct attribution *attribution = &explanation->attribution;
    int64_t kernel_ns = attribution->tallies[EVENT_KERNEL].ns;
    if (has_figure(explanation) && !print_alike(format_time(plan->kernel_ns), format_time(kernel_ns)))
        document_fact(document, "Kernels", "about %s instead of %s (%s to %s)",
                      format_time(plan->kernel_ns).text, format_time(kernel_ns).text,
                      format_time(plan->kernel_bounds_ns[0]).text,
                      format_time(plan->kernel_bounds_ns[1]).text);
    int64_t moved = bytes_moved(&attribution->traffic);
    if (known(plan->bytes) && !print_alike(format_bytes(plan->bytes), format_bytes(moved)))
        document_fact(document, "Moved", "%s instead of %s", format_bytes(plan->bytes).text,
                      format_bytes(moved).text);
    for (enum hint_kind kind = 0; kind < HINT_KIND_COUNT; kind++) {
        int64_t bytes = 0;
        bool used = false;
        for (const struct plan_step *step = plan->steps; step < plan->steps + plan->count; step++) {
            bool counts = step->hint.kind == kind && (kind != HINT_SYNCHRONISE || step->array);
            used |= counts;
            bytes = known_sum(bytes, counts && !step->timed ? step->bytes : 0);
        }
        if (used && bytes > 0 && hint_risk(kind))
            document_fact(document, "At stake", "%s of traffic", format_bytes(bytes).text);
        if (used && hint_risk(kind))
            document_fact(document, "Risk", "%s", hint_risk(kind));
    }
}

static void describe_caveats(struct document *document, const struct explanation *explanation)
{
    const struct change_plan *plan = &explanation->plan;
    const struct attribution *attribution = &explanation->attribution;
    bool inferred = false;
    bool two_forms = false;
    bool gpus_merged = false;
    bool needs_paging = plan_needs_demand_paging(plan);
    for (const struct plan_step *step = plan->steps; step < plan->steps + plan->count; step++) {
        inferred |= step->array && step->array->origin == ARRAY_INFERRED && has_call(step);
        gpus_merged |= step->place.on_each_gpu && attribution->run->device_count <= 1 &&
                       leaves_gpu_open(attribution->run, step);
        two_forms |= hint_has_two_forms(attribution, step->hint);
    }
    struct text text = {0};
    if (has_bounds(explanation))
        text_add(&text, "The bounds leave out noise between runs.");
    if (inferred)
        text_join(&text, " ",
                  "Arrays are inferred from addresses: use your own pointers and sizes, with a call for each "
                  "allocation.");
    if (gpus_merged)
        text_join(
            &text, " ",
            "This profile does not tell its GPUs apart, so it cannot say which array goes to which: pass the "
            "device and stream of the launch that uses each. A trace from `nvprof -o` or nsys can.");
    if (attribution->run->device_count > 1 && plan->several_streams && needs_paging)
        text_join(
            &text, " ",
            "Each GPU has its own streams: pass that of the GPU which uses the array, and wait for each.");
    if (attribution->from_totals && needs_paging && attribution->eviction->evidence == EVICTION_UNKNOWN)
        text_join(&text, " ",
                  "These totals do not show whether the data fits on the GPU; if not, do not prefetch.");
    if (!attribution->from_totals && has_bounds(explanation) && needs_paging &&
        !known(attribution->tallies[EVENT_GPU_FAULT].ns))
        text_join(&text, " ",
                  "GPU faults were not timed, so waits are inferred, and those for first touches missed.");
    if (needs_paging && attribution->platform->demand_paging == ABILITY_UNKNOWN)
        text_join(&text, " ", NEEDS_DEMAND_PAGING);
    if (two_forms)
        text_join(&text, " ",
                  plan->cuda_major >= CUDA_13
                      ? "The calls are CUDA 13's; explain --cuda 12 gives the earlier form."
                      : "For CUDA 13's form of the calls, use explain --cuda 13.");
    if (text.data)
        document_add(document, BLOCK_PARAGRAPH, "%s", text.data);
    text_free(&text);
}

void plan_describe(struct document *document, const struct explanation *explanation)
{
    const struct change_plan *plan = &explanation->plan;
    if (!plan->count) {
        if (explanation->findings.count)
            document_add(document, BLOCK_CONCLUSION,
                         "No change is advised: the profile does not show that one would help.");
        return;
    }
    conclude(document, explanation);
    for (size_t i = 0; i < plan->count && i < STEPS_SHOWN; i++)
        (has_call(&plan->steps[i]) ? describe_call : describe_change)(document, explanation, &plan->steps[i]);
    if (plan->count > STEPS_SHOWN)
        document_add(document, BLOCK_CODE, "// and %zu more, which explain --json lists",
                     plan->count - STEPS_SHOWN);
    describe_figures(document, explanation);
    describe_caveats(document, explanation);
}

static void set_owned(json_t *json, const char *key, char *text)
{
    json_set_text(json, key, text);
    free(text);
}

static json_t *step_json(const struct explanation *explanation, const struct plan_step *step)
{
    const struct run *run = explanation->attribution.run;
    json_t *json = json_object();
    set_owned(json, "call", step_call(explanation, step));
    set_owned(json, "change", has_call(step) ? NULL : step_change(explanation, step));
    json_set_text(json, "array", step->array ? step->array->name : NULL);
    set_owned(json, "place", step_place_text(run, step));
    json_set_text(json, "hint", hint_id(step->hint.kind));
    json_set_text(json, "finding", finding_id(step->finding));
    json_set_integer(json, "offset", step->offset);
    json_set_integer(json, "size", step->size);
    json_set_integer(json, "bytes", step->bytes);
    json_object_set_new(json, "timed", json_boolean(step->timed));
    json_set_text(json, "risk",
                  step->hint.kind != HINT_SYNCHRONISE || step->array ? hint_risk(step->hint.kind) : NULL);
    return json;
}

/* For every name in the calls, but those inside the program's own expressions. */
static void set_declarations(json_t *json, const struct change_plan *plan)
{
    json_t *list = json_set_array(json, "declarations");
    json_array_append_new(list, json_string("size_t offset = 0, size = 0, largest_size = 0;"));
    json_array_append_new(list, json_string("int device = 0, peer = 1;"));
    json_array_append_new(list, json_string("cudaStream_t stream = 0;"));
    json_array_append_new(list, json_string("void *host_buffer = nullptr;"));
    struct names declared = {0};
    for (const struct plan_step *step = plan->steps; step && step < plan->steps + plan->count; step++) {
        char *name = step->array ? array_expression(step->array) : string_copy("ptr");
        if (!strpbrk(name, ".[-") && !names_find(&declared, name)) {
            names_intern_string(&declared, name);
            json_array_append_new(list, json_sprintf("float *%s = nullptr;", name));
        }
        free(name);
    }
    names_free(&declared);
}

static void set_with_bounds(json_t *json, const char *stem, int64_t ns, const int64_t bounds[2])
{
    char *key = string_format("%s_ns", stem);
    char *bounds_key = string_format("%s_bounds_ns", stem);
    json_set_integer(json, key, ns);
    json_object_set_new(json, bounds_key,
                        known(bounds[0]) ? json_pack("[II]", (json_int_t)bounds[0], (json_int_t)bounds[1])
                                         : json_null());
    free(bounds_key);
    free(key);
}

json_t *plan_json(const struct explanation *explanation)
{
    const struct change_plan *plan = &explanation->plan;
    json_t *json = json_object();
    json_set_text(json, "verdict", plan_verdict_id(plan->verdict));
    json_t *steps = json_set_array(json, "steps");
    for (size_t i = 0; i < plan->count; i++)
        json_array_append_new(steps, step_json(explanation, &plan->steps[i]));
    json_set_integer(json, "cuda", plan->cuda_major);
    set_declarations(json, plan);
    set_with_bounds(json, "kernel", plan->kernel_ns, plan->kernel_bounds_ns);
    set_with_bounds(json, "active", plan->active_ns, plan->active_bounds_ns);
    set_with_bounds(json, "saving", plan->saving_ns, plan->saving_bounds_ns);
    json_set_integer(json, "bytes", plan->bytes);
    return json;
}
