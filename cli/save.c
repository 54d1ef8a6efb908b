#include "cli/save.h"

#include "cli/console.h"
#include "cli/output.h"
#include "cli/publish.h"
#include "cli/study.h"
#include "os/files.h"
#include "report/baseline.h"

#include <string.h>

/*
 * `compare` limits runs to the measured range unasked, and `summary` does not. A baseline stands in for the
 * profile in both, so it then holds the whole runs too.
 */
static bool wants_whole_runs(const struct arguments *arguments, const struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->file_count; i++)
        if (strcmp(inputs->files[i], "-") == 0 || !path_is_regular(inputs->files[i]))
            return false;
    return inputs->runs[0]->window.range && !option_given(arguments, "range");
}

/* With BASELINE CANDIDATE there is no telling which was meant, and saving both would fail later checks. */
static bool looks_like_a_pair(const struct arguments *arguments, const struct inputs *inputs)
{
    const struct run_label *last = &inputs->runs[inputs->count - 1]->label;
    return arguments->operand_count == 2 && last->rank < 0 && last->repeat < 0;
}

static int write_file(const struct arguments *arguments, const char *path, const struct text *text,
                      const struct inputs *inputs)
{
    struct staging staging;
    int status = output_begin_beside(&staging, path);
    int failure =
        status == STATUS_OK ? staging_write(&staging, path_base(path), text->data, text->length) : 0;
    if (failure)
        status = refuse("cannot write %s in %s: %s", path_base(path), staging.destination, strerror(failure));
    if (status == STATUS_OK)
        status = output_publish(&staging, arguments, inputs->files, inputs->file_count);
    staging_end(&staging);
    if (status == STATUS_OK)
        say("saved %zu run%s to %s (%s)", inputs->count, plural((int64_t)inputs->count), path,
            format_bytes((int64_t)text->length).text);
    return status;
}

static void warn_of_loss(const struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++)
        if (notes_loss(&inputs->runs[i]->notes)) {
            say("%s is incomplete, so every check against it will be inconclusive", inputs->runs[i]->source);
            return;
        }
}

int save_baseline(const struct arguments *arguments, const char *path)
{
    struct inputs inputs;
    struct inputs whole = {0};
    int status = study_load_digests(&inputs, arguments, true);
    if (status == STATUS_OK && looks_like_a_pair(arguments, &inputs))
        status =
            refuse_usage(arguments, "--save checks nothing: give it the one profile to save, or a folder.");
    if (status == STATUS_OK && wants_whole_runs(arguments, &inputs))
        status = study_load_digests(&whole, arguments, false);
    if (status == STATUS_OK) {
        struct text text = {0};
        baseline_render(&text, inputs.analyses, whole.count == inputs.count ? whole.analyses : NULL,
                        inputs.count);
        status = strcmp(path, "-") == 0 ? print_text(&text) : write_file(arguments, path, &text, &inputs);
        text_free(&text);
        warn_of_loss(&inputs);
    }
    inputs_free(&inputs);
    inputs_free(&whole);
    return status;
}
