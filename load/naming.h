/* What a file's name says without a pattern: NAME-VARIANT[-REPEAT][.pidN][.rankN], parted by `-`, `_` or `.`.
 */
#ifndef UMSCOPE_LOAD_NAMING_H
#define UMSCOPE_LOAD_NAMING_H

#include "trace/label.h"
#include "trace/memory.h"

#define NAME_SEPARATORS "-_."

/* Each cuts one ending off a file's name, if it has one and something is left, and says whether it did. */
bool naming_cut_extension(char *name); /* a known one, or a compression suffix */
bool naming_cut_report(char *name);    /* the name of a report of `nsys stats` */
/* Cuts .pidN and .rankN, which `umscope record` adds. A rank that the profile gave stands. */
void naming_cut_process(char *stem, struct run_label *label);

/* The name without extensions, and without endings that name a report ("-summary", "_cuda_gpu_trace"). */
NEVER_NULL char *naming_stem(const char *file_name);
/* Fills name, variant, repeat and rank. A stem of one word is a variant. */
void naming_apply(struct run_label *label, const char *stem);
/* A whole number that fits a repeat or rank, or -1. */
int naming_number(const char *digits);

#endif
