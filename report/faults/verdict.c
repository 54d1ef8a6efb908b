#include "report/faults.h"
#include "report/platform.h"

static void add_prediction(struct text *text, const struct ledger *ledger)
{
    if (!known(ledger->faults_as_predicted))
        return;
    if (ledger->faults_as_predicted == ledger->faults_moving_data)
        text_addf(text, ", %sas the %s rule predicts", ledger->faults_moving_data > 1 ? "each " : "",
                  fault_rule_id(ledger->rule));
    else
        text_addf(text, ", %s of them as the %s rule predicts",
                  format_count(ledger->faults_as_predicted).text, fault_rule_id(ledger->rule));
}

static void add_matched(struct text *text, const struct ledger *ledger)
{
    static const char *const OTHERS[CAUSE_COUNT] = {[CAUSE_USER] = "The program's prefetches",
                                                    [CAUSE_EVICTION] = "Eviction",
                                                    [CAUSE_ACCESS_COUNTERS] = "Access counters"};
    const int64_t *bytes = ledger->to_cpu.by_cause;
    if (ledger->faults_moving_data > 0) {
        if (ledger->faults_moving_data < ledger->cpu_faults)
            text_addf(text, "%s of ", format_count(ledger->faults_moving_data).text);
        text_addf(text, "%s moved %s to the CPU", format_counted(ledger->cpu_faults, "CPU fault").text,
                  format_bytes(bytes[CAUSE_FAULT] + bytes[CAUSE_PREFETCH]).text);
        add_prediction(text, ledger);
        text_add(text, ".");
        if (ledger->faults_moving_nothing > 0)
            text_addf(text, " The other %s moved nothing, as a first touch does.",
                      format_count(ledger->faults_moving_nothing).text);
    } else if (ledger->cpu_faults) {
        text_addf(text, "the %s moved nothing.", format_counted(ledger->cpu_faults, "CPU fault").text);
    } else {
        text_add(text, "there were no CPU faults.");
    }
    for (int cause = 0; cause < CAUSE_COUNT; cause++)
        if (OTHERS[cause] && bytes[cause] > 0)
            text_addf(text, " %s moved %s to the CPU.", OTHERS[cause], format_bytes(bytes[cause]).text);
}

static void add_bounds(struct text *text, const struct ledger *ledger)
{
    const int64_t *bounds = ledger->moving_data_bounds;
    text_addf(text, "the totals are consistent with the tree rule, but cannot confirm it. Of %s, %s",
              format_counted(ledger->cpu_faults, "CPU fault").text, format_count(bounds[0]).text);
    if (bounds[1] > bounds[0])
        text_addf(text, " to %s", format_count(bounds[1]).text);
    text_addf(text, " moved the %s that went to the CPU.", format_bytes(ledger->to_cpu.bytes).text);
}

static void add_contradiction(struct text *text, const struct ledger *ledger)
{
    const char *rule = fault_rule_id(ledger->rule);
    if (ledger->to_cpu.by_cause[CAUSE_UNKNOWN] > 0 && known(ledger->faults_moving_data))
        text_addf(text, "by the %s rule, %s account%s for %s of the %s that moved to the CPU, leaving %s.",
                  rule, format_counted(ledger->cpu_faults, "CPU fault").text,
                  ledger->cpu_faults == 1 ? "s" : "",
                  format_bytes(ledger->to_cpu.bytes - ledger->to_cpu.by_cause[CAUSE_UNKNOWN]).text,
                  format_bytes(ledger->to_cpu.bytes).text,
                  format_bytes(ledger->to_cpu.by_cause[CAUSE_UNKNOWN]).text);
    else if (ledger->basis == BASIS_RECORDS)
        text_addf(text, "of %s that moved data, %s did not move what the %s rule predicts.",
                  format_counted(ledger->faults_moving_data, "CPU fault").text,
                  format_count(ledger->faults_moving_data - ledger->faults_as_predicted).text, rule);
    else if (ledger->rule == RULE_PAGE)
        text_addf(
            text, "by the page rule, %s would move %s to the CPU, which is %s more than the %s that moved.",
            format_counted(ledger->cpu_faults, "CPU fault").text, format_bytes(ledger->product_bytes).text,
            format_bytes(ledger->product_bytes - ledger->to_cpu.by_cause[CAUSE_FAULT]).text,
            format_bytes(ledger->to_cpu.by_cause[CAUSE_FAULT]).text);
    else
        text_addf(text, "the tree rule does not give %s records for sweeping %s to the CPU.",
                  format_count(ledger->dtoh_records).text, format_bytes(ledger->to_cpu.bytes).text);
}

static void add_remainder(struct text *text, const struct ledger *ledger, const char *why)
{
    if (ledger->to_cpu.by_cause[CAUSE_UNKNOWN] < ledger->to_cpu.bytes)
        text_addf(text, "%s of the ", format_bytes(ledger->to_cpu.by_cause[CAUSE_UNKNOWN]).text);
    else
        text_add(text, "the ");
    text_addf(text, "%s that moved to the CPU %s.", format_bytes(ledger->to_cpu.bytes).text, why);
}

static void add_reason(struct text *text, const struct analysis *analysis)
{
    const struct run *run = analysis->run;
    const struct ledger *ledger = analysis->ledger;
    struct formatted faults = format_counted(ledger->cpu_faults, "CPU fault");
    struct formatted bytes = format_bytes(ledger->to_cpu.bytes);
    switch (ledger->reason) {
    case REASON_EXACT:
        if (ledger->cpu_faults == 0)
            text_add(text, "there were no CPU faults, and nothing migrated to the CPU.");
        else
            text_addf(text, "%s × %s is the %s that moved to the CPU.", faults.text,
                      format_bytes(ledger->page.bytes).text, bytes.text);
        break;
    case REASON_MATCHED:
    case REASON_SWEEP:
    case REASON_USER_PREFETCH:
        add_matched(text, ledger);
        break;
    case REASON_NOTHING_MOVED:
        text_addf(text, "nothing moved to the CPU, so the %s moved no data.", faults.text);
        break;
    case REASON_TWO_RECORDS:
        text_addf(text, "%s moved %s to the CPU in two records each: the page, and the driver's prefetch.",
                  faults.text,
                  format_bytes(ledger->to_cpu.by_cause[CAUSE_FAULT] + ledger->to_cpu.by_cause[CAUSE_PREFETCH])
                      .text);
        break;
    case REASON_RULE_CONTRADICTED:
        add_contradiction(text, ledger);
        break;
    case REASON_FAULTS_MISSING:
        add_remainder(text, ledger, "has no CPU fault, though the profile gives a fault as the cause");
        break;
    case REASON_FAULTS_NOT_RECORDED:
        text_add(text, run && (analysis->platform->unseen & KIND(EVENT_CPU_FAULT))
                           ? "no profiler records CPU faults on this platform."
                           : "CPU faults were not recorded.");
        break;
    case REASON_BYTES_NOT_RECORDED:
        text_addf(text, "the bytes that moved to the CPU were not %s.", run ? "recorded" : "given");
        break;
    case REASON_CAUSES_NOT_RECORDED:
        add_remainder(text, ledger, "has no CPU fault and no recorded cause");
        break;
    case REASON_GPU_FAULTS:
        add_remainder(text, ledger, "has no CPU fault, and may have moved for a GPU's fault");
        break;
    case REASON_WITHIN_BOUNDS:
        add_bounds(text, ledger);
        break;
    case REASON_EVICTION:
        text_addf(text,
                  "totals give only a bound. The GPU ran out of room, and eviction moved at least %s of the "
                  "%s that went to the CPU (inferred).",
                  format_bytes(ledger->to_cpu.by_cause[CAUSE_EVICTION]).text, bytes.text);
        break;
    case REASON_NO_RULE_FITS:
        text_addf(text, "the totals, %s and %s to the CPU, fit neither rule.", faults.text, bytes.text);
        break;
    case REASON_RECORDS_LOST:
        text_add(text, "records are missing or have no time, so the sums hold only for what is left.");
        break;
    case REASON_ROUNDED:
        text_addf(text, "%s and %s to the CPU agree with the page rule, but only as far as they are printed.",
                  faults.text, bytes.text);
        break;
    case REASON_WINDOW:
        text_add(
            text,
            "the sums do not close inside the time window, which can part faults from their migrations.");
        break;
    }
}

char *ledger_conclusion(const struct analysis *analysis)
{
    const struct ledger *ledger = analysis->ledger;
    static const char *const TITLES[] = {"Exact", "Explained", "Mismatch", "Not checkable"};
    struct text text = {0};
    const char *doubt = ledger->basis == BASIS_RECORDS ? " (inferred)" : " (inferred from totals)";
    text_addf(&text, "%s%s: ", TITLES[ledger->verdict],
              ledger->verdict == VERDICT_EXPLAINED && ledger->to_cpu.inferred ? doubt : "");
    add_reason(&text, analysis);
    return text_take(&text);
}

#define WITH_NSYS                                                                                            \
    "with `nsys profile --cuda-um-cpu-page-faults=true --cuda-um-gpu-page-faults=true` and give umscope "    \
    "the report or its SQLite export."
#define WITH_NVPROF                                                                                          \
    "with `umscope record -o FILE -- PROGRAM`, or with "                                                     \
    "`nvprof --unified-memory-profiling per-process-device -o FILE.nvvp PROGRAM`."

static const char *advice_for_missing_counters(const struct run *run)
{
    bool managed = run_shows(run, KINDS_UM);
    if (run->profiler == PROFILER_NSYS)
        return managed ? "Collect " WITH_NSYS : "If the program uses managed memory, collect " WITH_NSYS;
    return managed ? "Collect " WITH_NVPROF : "If the program uses managed memory, collect " WITH_NVPROF;
}

static const char *advice_for_more_detail(const struct run *run)
{
    if (run && run->profiler == PROFILER_NSYS)
        return "An nsys report, or its SQLite export, has every fault and each migration's cause: give "
               "umscope that.";
    return "To get every fault and each migration's cause, collect with `nvprof -o FILE.nvvp PROGRAM` or "
           "`umscope record -o FILE -- PROGRAM`.";
}

static const char *advice_for_contradiction(const struct run *run, const struct ledger *ledger)
{
    if (run && run_has(run, DETAIL_CUDA6_COUNTERS))
        return NULL;
    if (run)
        return "Without --rule, first touches, prefetch and eviction are accounted for whichever rule fits.";
    if (ledger->rule == RULE_PAGE)
        return "The page rule is CUDA 6's. Later drivers prefetch around each fault: try --rule tree, or "
               "give the profile itself.";
    return "From bare numbers the tree rule is judged for one sweep in order. Give the profile itself to go "
           "further.";
}

const char *ledger_advice(const struct analysis *analysis)
{
    const struct run *run = analysis->run;
    const struct ledger *ledger = analysis->ledger;
    const char *blind_spot = run ? platform_blind_spot(run, analysis->platform) : NULL;
    if (blind_spot && (analysis->platform->unseen || !run_shows(run, KINDS_UM)))
        return blind_spot;
    switch (ledger->reason) {
    case REASON_RULE_CONTRADICTED:
        return advice_for_contradiction(run, ledger);
    case REASON_FAULTS_MISSING:
        return "The profiler may have dropped faults without saying so, or the file may have been edited. "
               "Profile again and compare.";
    case REASON_FAULTS_NOT_RECORDED:
    case REASON_BYTES_NOT_RECORDED:
        return run ? advice_for_missing_counters(run) : "Add --bytes with the bytes that moved to the CPU.";
    case REASON_CAUSES_NOT_RECORDED:
    case REASON_WITHIN_BOUNDS:
    case REASON_EVICTION:
    case REASON_NO_RULE_FITS:
        return ledger->causes_recorded && ledger->basis == BASIS_RECORDS ? NULL : advice_for_more_detail(run);
    case REASON_GPU_FAULTS:
        return "A page can pass through the host on its way between GPUs, or be sent there by advice or "
               "thrashing. `umscope explain` shows which ranges moved.";
    case REASON_RECORDS_LOST:
        return "The notes on this profile say what was lost and how to collect all of it.";
    case REASON_WINDOW:
        return "Check the whole run, without --range, --from and --to.";
    default:
        return NULL;
    }
}
