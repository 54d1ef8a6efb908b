#include "parse/read.h"

#include "parse/code/resolve.h"
#include "parse/foreign.h"
#include "parse/format.h"
#include "parse/log/log.h"
#include "parse/text/blocks.h"

/* The first that claims the data reads it. */
static const struct format FORMATS[] = {

    {sniff_baseline, load_baseline},
    {sniff_database, load_database},
    {sniff_nsys_report, load_nsys_report},
};

static bool load_any(struct source *source, const struct read_options *options, struct sink *sink,
                     struct error *error)
{
    const char *head = source->head;
    size_t length = source->head_length;
    if (!length && source->cut)
        return error_set(error, "its compressed data is cut short before any content; copy it again");
    if (!length)
        return error_set(error, "it is empty; nvprof prints to standard error, so save its output with "
                                "`--log-file FILE` or `2> FILE`");
    for (const struct format *format = FORMATS; format < FORMATS + COUNT_OF(FORMATS); format++)
        if (format->sniff(head, length))
            return format->load(source, options, sink, error);
    const char *refusal = foreign_signature(head, length);
    if (refusal)
        return error_set(error, "%s", refusal);
    /* Logs have no signature. */
    if (looks_like_text(head, length))
        return log_load(source, options, sink, error);
    return error_set(error, "it is not a profile: expected output of nvprof, nsys or `umscope record`, as a "
                            "database, as UTF-8, or as UTF-16 with a byte-order mark");
}

static bool read_source(struct source *source, const struct read_options *options, struct sink *sink,
                        struct error *error)
{
    if (!source)
        return false;
    size_t earlier = sink->run_count;
    bool loaded = load_any(source, options, sink, error);
    source_close(source);
    if (loaded && options->binary && sink->keep)
        return code_resolve_with(sink->runs + earlier, sink->run_count - earlier, options->binary, error);
    return loaded;
}

bool read_profile(const char *path, const struct read_options *options, struct sink *sink,
                  struct error *error)
{
    return read_source(source_open(path, error), options, sink, error);
}

bool read_profile_memory(const void *data, size_t length, const struct read_options *options,
                         struct sink *sink, struct error *error)
{
    return read_source(source_open_memory(data, length, error), options, sink, error);
}
