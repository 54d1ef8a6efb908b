/*
 * Moves a log's blocks through three stages: read, preview, consume. Reading and consuming each happen on one
 * thread at a time and in file order; previews run side by side. Memory is a few blocks for each thread.
 */
#include "os/threads.h"
#include "parse/log/log.h"
#include "parse/nvprof/fast_path.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    MOST_THREADS = 8, /* beyond this they only wait for the stages that run in order */
    SLOTS_PER_THREAD = 2
};

struct slot {
    struct line_block block;
    struct preview preview;
    struct layout_guess *guess; /* that the preview was made on */
    int64_t position;           /* in the source, after this block */
    bool ready;
};

struct pipeline {
    struct block_reader blocks;
    struct fast_path fast; /* its splitter may be NULL */
    bool (*read_line)(struct log *log);
    struct log *log;
    struct slot *slots;
    size_t slot_count;
    struct error read_error; /* it counts only if all that came before is sound */

    pthread_mutex_t lock; /* guards all below, and `ready` */
    pthread_cond_t changed;
    size_t read_count, consumed_count;
    bool reading, consuming, at_end, failed;
    struct layout_guess *guess; /* after the latest block consumed; those of the slots lie behind it */
};

static bool read_block(struct pipeline *pipeline, struct slot *slot)
{
    bool read = blocks_next(&pipeline->blocks, &slot->block, &pipeline->read_error);
    slot->position = pipeline->blocks.source->position;
    return read && slot->block.length;
}

static bool consume_block(struct pipeline *pipeline, struct slot *slot)
{
    struct reader *reader = pipeline->fast.readers->unranked;
    const struct line_block *block = &slot->block;
    for (size_t offset = 0; offset < block->length;) {
        if (pipeline->fast.splitter && !fast_path_take(&pipeline->fast, &slot->preview, block, &offset))
            return false;
        if (offset < block->length && (!line_take(pipeline->fast.line, block, &offset, reader->error) ||
                                       !pipeline->read_line(pipeline->log)))
            return false;
    }
    const struct read_options *options = reader->options;
    if (options->progress)
        options->progress(options->progress_context, slot->position, pipeline->blocks.source->size);
    return true;
}

/* The two stages below are entered and left with the lock held. */
static void consume_stage(struct pipeline *pipeline, struct slot *slot)
{
    pipeline->consuming = true;
    pthread_mutex_unlock(&pipeline->lock);
    bool consumed = consume_block(pipeline, slot);
    pthread_mutex_lock(&pipeline->lock);
    layout_guess_make(pipeline->guess, pipeline->fast.readers);
    slot->ready = pipeline->consuming = false;
    pipeline->failed = !consumed;
    pipeline->consumed_count++;
    pthread_cond_broadcast(&pipeline->changed);
}

static void read_and_preview_stage(struct pipeline *pipeline, struct slot *slot)
{
    pipeline->reading = true;
    pthread_mutex_unlock(&pipeline->lock);
    bool more = read_block(pipeline, slot);
    pthread_mutex_lock(&pipeline->lock);
    pipeline->reading = false;
    pipeline->at_end = !more;
    pipeline->read_count += more;
    pthread_cond_broadcast(&pipeline->changed);
    if (!more)
        return;
    layout_guess_copy(slot->guess, pipeline->guess);
    pthread_mutex_unlock(&pipeline->lock);
    preview_decode(&slot->preview, pipeline->fast.splitter, slot->guess, &slot->block);
    pthread_mutex_lock(&pipeline->lock);
    slot->ready = true;
}

static void work(void *context, size_t index)
{
    (void)index;
    struct pipeline *pipeline = context;
    pthread_mutex_lock(&pipeline->lock);
    while (!pipeline->failed && !(pipeline->at_end && pipeline->consumed_count == pipeline->read_count)) {
        struct slot *oldest = &pipeline->slots[pipeline->consumed_count % pipeline->slot_count];
        bool has_room = pipeline->read_count - pipeline->consumed_count < pipeline->slot_count;
        if (oldest->ready && !pipeline->consuming)
            consume_stage(pipeline, oldest);
        else if (has_room && !pipeline->reading && !pipeline->at_end)
            read_and_preview_stage(pipeline, &pipeline->slots[pipeline->read_count % pipeline->slot_count]);
        else
            pthread_cond_wait(&pipeline->changed, &pipeline->lock);
    }
    pthread_mutex_unlock(&pipeline->lock);
}

/* Threads start only once a trace runs on past the end of a block, so most logs never need them. */
static bool run_in_parallel(struct pipeline *pipeline, unsigned threads)
{
    if (!pipeline->guess)
        pipeline->guess = memory_zeroed(1 + pipeline->slot_count, sizeof *pipeline->guess);
    layout_guess_make(pipeline->guess, pipeline->fast.readers);
    if (!pipeline->guess->count)
        return false;
    for (size_t i = 0; i < pipeline->slot_count; i++)
        pipeline->slots[i].guess = pipeline->guess + 1 + i;
    pipeline->slots->ready = true;
    pipeline->read_count = 1;
    parallel_for(threads, threads, work, pipeline);
    return true;
}

static void run_stages(struct pipeline *pipeline, unsigned threads)
{
    for (bool first = true; !pipeline->failed && read_block(pipeline, pipeline->slots); first = false) {
        if (!first && threads > 1 && pipeline->fast.splitter && run_in_parallel(pipeline, threads))
            return;
        pipeline->failed = !consume_block(pipeline, pipeline->slots);
    }
}

bool pipeline_run(struct source *source, const struct log_tuning *tuning, const struct readers *readers,
                  struct line *line, bool (*read_line)(struct log *log), struct log *log)
{
    unsigned threads = (unsigned)min64(max64(readers->unranked->options->threads, 1), MOST_THREADS);
    struct pipeline pipeline = {
        .blocks = blocks_open(source, tuning->block_bytes),
        .fast = {.splitter = tuning->splitter, .readers = readers, .line = line},
        .read_line = read_line,
        .log = log,
        .slot_count = (size_t)threads * SLOTS_PER_THREAD,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
    };
    pipeline.slots = memory_zeroed(pipeline.slot_count, sizeof *pipeline.slots);
    run_stages(&pipeline, threads);
    for (size_t i = 0; i < pipeline.slot_count; i++) {
        free(pipeline.slots[i].block.data);
        preview_free(&pipeline.slots[i].preview);
    }
    preview_free(&pipeline.fast.in_turn);
    free(pipeline.guess);
    free(pipeline.slots);
    blocks_close(&pipeline.blocks);
    pthread_cond_destroy(&pipeline.changed);
    pthread_mutex_destroy(&pipeline.lock);
    if (!pipeline.failed && pipeline.read_error.message[0])
        return error_set(readers->unranked->error, "%s", pipeline.read_error.message);
    return !pipeline.failed;
}
