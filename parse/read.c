#include "parse/read.h"

#include "parse/baseline/baseline.h"
#include "parse/code/resolve.h"
#include "parse/database/formats.h"
#include "parse/format.h"
#include "parse/log/log.h"
#include "parse/text/blocks.h"

#include <string.h>

static bool sniff_empty(const char *head, size_t length)
{
    (void)head;
    return length == 0;
}

static bool refuse_empty(struct source *source, const struct read_options *options, struct sink *sink,
                         struct error *error)
{
    (void)options;
    (void)sink;
    if (source_was_cut(source))
        return error_set(error, "its compressed data is cut short before any content; copy it again");
    return error_set(error, "it is empty; nvprof prints to standard error, so save its output with "
                            "`--log-file FILE` or `2> FILE`");
}

/* The first that claims the data reads it. Logs have no signature, so they come last. */
static const struct format FORMATS[] = {
    {"empty", sniff_empty, refuse_empty},
    {"saved baseline", sniff_baseline, load_baseline},
    {"database", sniff_database, load_database},
    {"nsys report", sniff_nsys_report, load_nsys_report},
    {"unreadable profile", sniff_unreadable_profile, refuse_unreadable_profile},
    {"log", looks_like_text, log_load},
};

/* Files that people mistake for profiles, or pack them in. */
#define MAGIC(bytes) bytes, sizeof(bytes) - 1
static const struct {
    const char *magic;
    size_t length;
    const char *message;
} FOREIGN[] = {
    {MAGIC("PK\3\4"), "it is a zip archive or a spreadsheet; unpack it, or save the sheet as CSV"},
    {MAGIC("\xd0\xcf\x11\xe0"), "it is a spreadsheet or another Office file; save it as CSV"},
    {MAGIC("\3757zXZ"), "it is compressed with xz; use `xz -dc FILE | umscope COMMAND -`"},
    {MAGIC("BZh"), "it is compressed with bzip2; use `bzip2 -dc FILE | umscope COMMAND -`"},
    {MAGIC("\x1f\x8b"), "it is compressed twice; decompress it once"},
    {MAGIC("\x28\xb5\x2f\xfd"), "it is compressed twice; decompress it once"},
    {MAGIC("\177ELF"), "it is a program; profile it with `umscope record -o FILE -- PROGRAM`"},
};

static bool refuse_unknown(const char *head, size_t length, struct error *error)
{
    enum {
        TAR_MAGIC_AT = 257
    };
    for (size_t i = 0; i < COUNT_OF(FOREIGN); i++)
        if (length >= FOREIGN[i].length && memcmp(head, FOREIGN[i].magic, FOREIGN[i].length) == 0)
            return error_set(error, "%s", FOREIGN[i].message);
    if (length > TAR_MAGIC_AT && strncmp(head + TAR_MAGIC_AT, "ustar", strlen("ustar")) == 0)
        return error_set(error, "it is a tar archive; unpack it and give the folder");
    return error_set(error, "it is not a profile: expected output of nvprof, nsys or `umscope record`");
}

static bool read_source(struct source *source, const struct read_options *options, struct sink *sink,
                        struct error *error)
{
    if (!source)
        return false;
    size_t length;
    size_t earlier = sink->run_count;
    const char *head = source_head(source, &length);
    const struct format *format = FORMATS;
    while (format < FORMATS + COUNT_OF(FORMATS) && !format->sniff(head, length))
        format++;
    bool loaded = format < FORMATS + COUNT_OF(FORMATS) ? format->load(source, options, sink, error)
                                                       : refuse_unknown(head, length, error);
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
