/* The rows that binary profiles add to the table of formats. */
#ifndef UMSCOPE_PARSE_DATABASE_FORMATS_H
#define UMSCOPE_PARSE_DATABASE_FORMATS_H

#include "parse/format.h"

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
