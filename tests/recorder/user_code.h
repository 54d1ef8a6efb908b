#ifndef UMSCOPE_TESTS_RECORDER_USER_CODE_H
#define UMSCOPE_TESTS_RECORDER_USER_CODE_H

/* "arrays", "launches", "hints", "pool", or a benchmark's variant. */
void run_user_code(const char *part);

#endif
