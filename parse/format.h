/* What a format supplies to the table in parse/read.c. */
#ifndef UMSCOPE_PARSE_FORMAT_H
#define UMSCOPE_PARSE_FORMAT_H

#include "parse/bytes/source.h"
#include "parse/read.h"

struct format {
    /* Whether the data is of this format, sound or not, going by its head. False tries the next one. */
    bool (*sniff)(const char *head, size_t length);
    /* Adds at least one run and ends each, or says what is damaged or missing. No other format is tried. */
    bool (*load)(struct source *source, const struct read_options *options, struct sink *sink,
                 struct error *error);
};

/* Saved baselines, as `umscope check --save` writes them. docs/regression-gate.md describes the format. */
bool sniff_baseline(const char *head, size_t length);
bool load_baseline(struct source *source, const struct read_options *options, struct sink *sink,
                   struct error *error);

/* SQLite files of nvprof and Nsight Systems, told apart by their tables. */
bool sniff_database(const char *head, size_t length);
bool load_database(struct source *source, const struct read_options *options, struct sink *sink,
                   struct error *error);
bool read_database(const char *path, const struct read_options *options, struct sink *sink,
                   struct error *error);

/* .nsys-rep and .qdrep, which only nsys can decode. */
bool sniff_nsys_report(const char *head, size_t length);
bool load_nsys_report(struct source *source, const struct read_options *options, struct sink *sink,
                      struct error *error);

#endif
