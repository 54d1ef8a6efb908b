/*
 * Mends a fault of addr2line's (binutils 2.40 and 2.42 at least). In DWARF 5, a sequence of lines is in file
 * 1 until it names another, and addr2line gives file 0: the unit's name, which under nvcc is a temporary
 * file.
 */
#ifndef UMSCOPE_PARSE_CODE_FIRST_FILE_H
#define UMSCOPE_PARSE_CODE_FIRST_FILE_H

#include "parse/code/module.h"

/* `frames` are in order of address. */
void mend_first_files(const struct code_module *module, struct names *names, struct module_frames *frames);

#endif
