/* Text of any kind: finds the profilers' tables and messages among whatever else was printed. */
#ifndef UMSCOPE_PARSE_LOG_LOG_H
#define UMSCOPE_PARSE_LOG_LOG_H

#include "parse/format.h"
#include "parse/log/section.h"
#include "parse/text/splitter.h"

/* How a log is read. It changes the speed and never the result. */
struct log_tuning {
    const struct splitter *splitter; /* NULL sends every row through libcsv */
    size_t block_bytes;
};

bool log_read(struct source *source, const struct log_tuning *tuning, const struct read_options *options,
              struct sink *sink, struct error *error);
/* With the fastest tuning. */
bool log_load(struct source *source, const struct read_options *options, struct sink *sink,
              struct error *error);

/* For log_read(): takes each line that the fast path leaves into `line`, and has it read. */
struct log;
bool pipeline_run(struct source *source, const struct log_tuning *tuning, const struct readers *readers,
                  struct line *line, bool (*read_line)(struct log *log), struct log *log);

#endif
