/* Fills the runs' code logs, once their records have been read. */
#ifndef UMSCOPE_PARSE_DATABASE_SITES_H
#define UMSCOPE_PARSE_DATABASE_SITES_H

#include "parse/database/import.h"

void nsys_read_sites(struct import *import);
void nvprof_read_sites(struct import *import);

#endif
