#include "tests/support/story.h"

#include <string.h>

struct story story;

int end_story(__attribute__((unused)) void **state)
{
    run_free(story.run);
    memset(&story, 0, sizeof story);
    return 0;
}

void begin(const char *gpu)
{
    end_story(NULL);
    story.run = test_run();
    story.run->details |= DETAIL_CAUSES | DETAIL_ACCESS_TYPES;
    story.gpu = run_add_device(story.run, gpu, strlen(gpu), 0);
    story.now = STEP;
}

void add(struct event event)
{
    event.start = story.now;
    event.device = event.kind == EVENT_CPU_FAULT ? DEVICE_NONE : story.gpu;
    event.duration = event_is(&event, KIND(EVENT_CPU_FAULT) | KINDS_ALLOCATION) ? 0 : STEP;
    story.now += event.duration;
    test_add(story.run, &event, 1);
}

void move(enum event_kind kind, uint64_t address, int64_t bytes, enum cause cause)
{
    add((struct event){.kind = kind, .address = address, .bytes = bytes, .cause = cause});
}

void launch(void)
{
    story.kernel_start = story.now;
}

void finish(void)
{
    story.now += STEP;
    struct event kernel = {.kind = EVENT_KERNEL,
                           .start = story.kernel_start - 1,
                           .duration = story.now - story.kernel_start + 1,
                           .device = story.gpu,
                           .name = names_intern_string(&story.run->names, "step")};
    test_add(story.run, &kernel, 1);
}

void gpu_touches(uint64_t address, enum access access)
{
    launch();
    add((struct event){.kind = EVENT_GPU_FAULT, .address = address, .faults = 1, .access = access});
    move(EVENT_UM_HTOD, address, PIECE, CAUSE_FAULT);
    finish();
}

void cpu_touches(uint64_t address, enum access access)
{
    add((struct event){
        .kind = EVENT_CPU_FAULT, .address = address, .pc = 0x400000 + access, .access = access});
    move(EVENT_UM_DTOH, address, PIECE, CAUSE_FAULT);
}

void round_trips(uint64_t address, int count, enum access gpu, enum access cpu)
{
    for (int i = 0; i < count; i++) {
        gpu_touches(address, gpu);
        cpu_touches(address, cpu);
    }
}

void kernel(void)
{
    launch();
    finish();
}

void call(const char *function)
{
    add((struct event){.kind = EVENT_API, .name = names_intern_string(&story.run->names, function)});
}

void total(enum event_kind kind, int64_t count, int64_t ns, int64_t bytes)
{
    struct total row = {.kind = (uint8_t)kind, .device = (uint8_t)story.gpu, .tally = TALLY_UNKNOWN};
    row.tally.count = count;
    row.tally.ns = ns;
    row.tally.bytes = bytes;
    story.run->details = 0;
    assert_true(sink_total(story.run, &row, &(struct error){0}));
}
