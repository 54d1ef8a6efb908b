/* A run told step by step. Records follow each other without gaps, each taking one STEP. */
#ifndef UMSCOPE_TESTS_SUPPORT_STORY_H
#define UMSCOPE_TESTS_SUPPORT_STORY_H

#include "tests/support/analysed.h"
#include "tests/support/testing.h"

#define A UINT64_C(0x7f0000000000)
#define B (A + GIB)
#define STEP (10 * MICROSECOND)
#define PIECE (64 * KIB)

extern struct story {
    struct run *run;
    int64_t now;
    int64_t kernel_start;
    unsigned gpu;
    struct explanation explanation;
} story;

void begin(const char *gpu);
int end_story(void **state);
void add(struct event event);
void move(enum event_kind kind, uint64_t address, int64_t bytes, enum cause cause);
/* A row of a summary. The first one makes the run a summary. */
void total(enum event_kind kind, int64_t count, int64_t ns, int64_t bytes);
void call(const char *function);
void launch(void);
/* The kernel spans all that was added since launch(), and one step more. */
void finish(void);
void kernel(void);
/* Two steps of paging, and one of work. */
void gpu_touches(uint64_t address, enum access access);
/* One step. */
void cpu_touches(uint64_t address, enum access access);
void round_trips(uint64_t address, int count, enum access gpu, enum access cpu);

#endif
