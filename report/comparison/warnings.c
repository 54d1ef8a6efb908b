#include "report/comparison.h"
#include "report/platform.h"

#include <stdlib.h>
#include <string.h>

static struct short_name kernel_for_sentence(const struct kernel_change *kernel)
{
    char *bare = kernel_bare_name(kernel->name);
    struct short_name name = shorten(bare);
    free(bare);
    return name;
}

static const char *part_held(const struct run *run)
{
    const struct note *note = notes_find(&run->notes, NOTE_ID_EXPORTED_WITH);
    note = note ? note : notes_find(&run->notes, NOTE_ID_EXPORTED_PART);
    return note ? note->message : "it holds the whole run";
}

static char *say_synthetic(const struct comparison *pair)
{
    const char *said =
        pair->candidate.run->synthetic ? pair->candidate.run->synthetic : pair->baseline.run->synthetic;
    char *text = text_clean(said ? said : "", 300);
    char *message = string_format("This data is synthetic, not measured%s%s.", *text ? ": " : "", text);
    free(text);
    return message;
}

static char *say_exceeds_link(const struct side *side, enum event_kind transfers)
{
    struct bandwidth bandwidth = bandwidth_of(side->run, transfers);
    char *sentence = bandwidth_sentence(&bandwidth);
    char *message = string_format("In %s: %s", side->variant, sentence);
    free(sentence);
    return message;
}

char *warning_message(const struct comparison *pair, const struct warning *warning)
{
    const struct side *side = warning->of_candidate ? &pair->candidate : &pair->baseline;
    const struct side *other = warning->of_candidate ? &pair->baseline : &pair->candidate;
    const struct kernel_change *kernel = warning->kernel;
    switch (warning->kind) {
    case WARNING_SAME_FILE:
        return string_copy(side->run->source && other->run->source &&
                                   strcmp(side->run->source, other->run->source) != 0
                               ? "The two are copies of the same run."
                               : "The two are the same file.");
    case WARNING_DIFFERENT_PARTS:
        return string_format("The two do not hold the same stretch of their runs. %s: %s. %s: %s.",
                             run_title(side->run), part_held(side->run), run_title(other->run),
                             part_held(other->run));
    case WARNING_DIFFERENT_GPUS:
        return string_format("The two ran on different GPUs, %s and %s, so the ratio compares machines too.",
                             gpu_of_run(side->run).name, gpu_of_run(other->run).name);
    case WARNING_DIFFERENT_GPU_COUNTS:
        return string_format(
            "The two ran kernels on different numbers of GPUs: %zu and %zu%s.", side->gpus, other->gpus,
            side->gpus_inferred || other->gpus_inferred ? ", going by the contexts created" : "");
    case WARNING_DIFFERENT_RANK_COUNTS:
        return string_format("The two have different numbers of ranks: %zu and %zu.", side->rank_count,
                             other->rank_count);
    case WARNING_DIFFERENT_KERNELS:
        if (warning->count == 1)
            return string_format("Only %s ran the kernel %s.", side->variant,
                                 kernel_for_sentence(kernel).text);
        return string_format("Only %s ran the kernel %s and %s more.", side->variant,
                             kernel_for_sentence(kernel).text, format_count(warning->count - 1).text);
    case WARNING_DIFFERENT_LAUNCH_COUNTS:
        return string_format("The launch counts differ: %s has %s in %s and %s in %s.",
                             kernel_for_sentence(kernel).text, format_count(kernel->baseline_launches).text,
                             side->variant, format_count(kernel->candidate_launches).text, other->variant);
    case WARNING_DIFFERENT_ARGUMENTS:
        return string_format("The programs were given different numbers: '%s' and '%s'.",
                             shorten(run_arguments(side->run)).text, shorten(run_arguments(other->run)).text);
    case WARNING_WORK_GROWS:
        return string_format("%s has %s the summed kernel time of %s. That is weak scaling, whose ideal "
                             "ratio is 1, or else its GPUs slow each other.",
                             side->variant, format_ratio(known_ratio(side->kernel_ns, other->kernel_ns)).text,
                             other->variant);
    case WARNING_READS_BACK_LESS:
        return string_format(
            "%s brings %s back to the CPU and %s %s, so this may not be the same work: managed "
            "results that the CPU never reads are never moved.",
            side->variant, format_bytes(side->bytes[ROUTE_TO_CPU]).text, other->variant,
            format_bytes(side_tally(other, KIND(EVENT_COPY_DTOH)).bytes).text);
    case WARNING_UNLIKE_REPEATS:
        if (!warning->run)
            return string_format("The repeats of %s have different numbers of ranks.", side->variant);
        return string_format("%s and %s are taken as repeats, but differ in launch count, arguments or GPU.",
                             run_title(side->run), run_title(warning->run));
    case WARNING_INCOMPLETE:
        return string_format("%s is incomplete (note %s), so its figures may be too low.",
                             run_title(warning->run), notes_loss(&warning->run->notes)->id);
    case WARNING_SYNTHETIC:
        return say_synthetic(pair);
    case WARNING_EXCEEDS_LINK:
        return say_exceeds_link(side, warning->transfers);
    case WARNING_MIGRATIONS_NOT_RECORDED:
        return string_format(
            "Migration times are not recorded for %s. Any that a kernel waited for lie in its "
            "kernel time; the rest are %s.",
            side->variant,
            pair->basis == BASIS_RANGE         ? "among the gaps"
            : side->time.parts[PART_MIGRATION] ? "inferred from the host's waits"
                                               : "missing from its total");
    case WARNING_MEMSETS_NOT_RECORDED:
        return string_format(
            "Memset times are not recorded for %s, so its calls stand in for them, as kernel time.",
            side->variant);
    case WARNING_COPIES_NOT_RECORDED:
        return string_format("Copy times are not recorded for %s, so %s.", side->variant,
                             side->time.parts[PART_COPY] ? "the host's waits stand in for them"
                                                         : "any copies are missing from its parts");
    case WARNING_COARSE_STARTS:
        return string_format(
            "The start times of %s are rounded to 1 ms or more, so its gaps and overlaps, and "
            "with them its time, are inexact. nvprof's `--csv -u ns` keeps them.",
            side->variant);
    case WARNING_KERNELS_REPLAYED:
        return string_format(
            "%s was profiled with hardware counters, which serialise and replay kernels, so its "
            "times are not those of a normal run.",
            side->variant);
    case WARNING_WARM_UP:
        return string_format("Warm-up: the first launch and any memset before it take %s longer, against a "
                             "difference of %s in all. A longer run would probably show a smaller slowdown.",
                             format_time(other->warm_up_ns - side->warm_up_ns).text,
                             format_time(other->time.total - side->time.total).text);
    case WARNING_DEPENDS_ON_GAPS:
        return string_format(
            "The direction depends on how idle time is counted: gap caps from 0 to 1 ms give %s to %s.",
            format_ratio(pair->cap_low).text, format_ratio(pair->cap_high).text);
    case WARNING_FEW_REPEATS:
        return string_format(
            "An interval from %zu and %zu repeats is too narrow; collect at least %d of each.",
            side->repeat_count, other->repeat_count, ENOUGH_REPEATS);
    case WARNING_GPUS_MAY_BE_SERIAL:
        return string_format(
            "The estimate for %s has its %zu GPUs working at once. Totals cannot show that they "
            "did, so its bounds allow for their taking turns.",
            side->variant, side->gpus);
    case WARNING_FAULTS_NOT_RECORDED:
        return string_format("GPU faults are not recorded for %s, so their time lies in its kernel time.",
                             side->variant);
    case WARNING_ESTIMATE:
        return string_copy("These times are estimated from totals. Traces of both runs would measure them.");
    case WARNING_TRACE_REDUCED:
        return string_format("The trace of %s was reduced to totals, so that the two are timed alike.",
                             side->variant);
    case WARNING_COPY_SIZES_NOT_RECORDED:
        return string_format(
            "Explicit copy sizes are not recorded for %s, so bytes cannot be set against bytes.",
            side->variant);
    case WARNING_KIND_COUNT:
        break;
    }
    return string_copy("");
}

char *pairing_message(const struct comparison *pair)
{
    static const char *const CLUES[] = {"arguments", "launch count", "order"};
    struct text clues = {0};
    for (size_t i = 0; i < COUNT_OF(CLUES); i++)
        if (pair->clues & MATCHED_BY_ARGUMENTS << i)
            text_join(&clues, " and ", CLUES[i]);
    struct text text = {0};
    if (clues.length)
        text_addf(&text, "%s and %s were matched by %s.", run_title(pair->baseline_row->run),
                  run_title(pair->candidate_row->run), clues.data);
    text_free(&clues);
    if (pair->clues & (REPEATS_IN_ONE_FILE | REPEATS_OF_SAME_FACTORS))
        text_addf(&text, "%sRuns %s with the same command and launch count are taken as repeats.",
                  text.length ? " " : "",
                  pair->clues & REPEATS_IN_ONE_FILE ? "in one file" : "of the same factors");
    return text.data;
}
