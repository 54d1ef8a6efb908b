#include "cli/console.h"

#include "trace/names.h"
#include "trace/text.h"
#include "trace/units.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    TICKS_PER_SECOND = 5,
    LONGEST_STEP = 60
};

static struct {
    pthread_mutex_t lock;
    bool ticking, shown;
    char *step;
    int64_t done, total;
} progress = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void erase_progress(void)
{
    if (progress.shown)
        fputs("\r\033[K", stderr);
    progress.shown = false;
}

/* A thread draws, so that steps which report nothing, such as sorting or gnuplot, still show life. */
static void *tick(void *unused)
{
    const struct timespec pause = {0, SECOND / TICKS_PER_SECOND};
    for (long ticks = 1; nanosleep(&pause, NULL) == 0; ticks++) {
        pthread_mutex_lock(&progress.lock);
        if (progress.step && ticks >= TICKS_PER_SECOND) {
            fprintf(stderr, "\r\033[K%s", progress.step);
            if (progress.total > 0)
                fprintf(stderr, " %.0f%%", 100 * known_ratio(progress.done, progress.total));
            fprintf(stderr, " (%ld s)", ticks / TICKS_PER_SECOND);
            progress.shown = true;
        }
        pthread_mutex_unlock(&progress.lock);
    }
    return unused;
}

void progress_step(const char *step)
{
    const char *terminal = getenv("TERM");
    if (!isatty(STDERR_FILENO) || (terminal && strcmp(terminal, "dumb") == 0))
        return;
    char *clean = step ? text_clean(step, LONGEST_STEP) : NULL;
    pthread_mutex_lock(&progress.lock);
    free(progress.step);
    progress.step = clean;
    progress.total = 0;
    pthread_t thread;
    if (!step)
        erase_progress();
    else if (!progress.ticking && pthread_create(&thread, NULL, tick, NULL) == 0)
        progress.ticking = pthread_detach(thread) == 0;
    pthread_mutex_unlock(&progress.lock);
}

void progress_abandon(void)
{
    if (pthread_mutex_trylock(&progress.lock) == 0)
        erase_progress();
}

void progress_update(int64_t done, int64_t total)
{
    pthread_mutex_lock(&progress.lock);
    progress.done = done;
    progress.total = total;
    pthread_mutex_unlock(&progress.lock);
}

static __attribute__((format(printf, 1, 0))) void say_list(const char *format, va_list arguments)
{
    char *raw = string_vformat(format, arguments);
    char *message = text_clean(raw, 0);
    pthread_mutex_lock(&progress.lock);
    erase_progress();
    fprintf(stderr, "umscope: %s\n", message);
    pthread_mutex_unlock(&progress.lock);
    free(message);
    free(raw);
}

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say_list(format, arguments);
    va_end(arguments);
}

static struct names waiting;

void say_afterwards(struct document *notes)
{
    for (size_t i = 0; i < notes->count; i++)
        names_intern_string(&waiting, notes->blocks[i].text);
    document_free(notes);
}

void say_what_waits(void)
{
    for (uint32_t id = 1; id <= waiting.count; id++)
        say("%s", names_text(&waiting, id));
    names_free(&waiting);
}

int refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say_list(format, arguments);
    va_end(arguments);
    return STATUS_UNUSABLE;
}

int refuse_error(const char *path, const struct error *error)
{
    char *message = error_describe(error, path);
    say("%s", message);
    free(message);
    return STATUS_UNUSABLE;
}

int refuse_usage(const struct arguments *arguments, const char *format, ...)
{
    progress_step(NULL);
    va_list values;
    va_start(values, format);
    say_list(format, values);
    va_end(values);
    fprintf(stderr, "See 'umscope %s --help'.\n", arguments->command->name);
    return STATUS_UNUSABLE;
}
