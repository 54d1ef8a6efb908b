#include "os/process.h"

#include "os/descendants.h"
#include "os/files.h"
#include "os/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    CAPTURE_LIMIT = 1 << 20,
    CAPTURE_HEAD = 1 << 16,
    READ_BLOCK = 1 << 16,
    POLL_MS = 20,
    GRACE_MS = 2000,
    NS_PER_MS = 1000000,
    READ_END = 0,
    WRITE_END = 1
};

static size_t count_entries(const char *const *entries)
{
    size_t count = 0;
    while (entries && entries[count])
        count++;
    return count;
}

/* Built before the fork, since a threaded process must not allocate between fork and exec. */
static const char **build_environment(const char *const *changes)
{
    size_t changed = count_entries(changes);
    size_t inherited = count_entries((const char *const *)environ);
    const char **entries = calloc(changed + inherited + 1, sizeof(char *));
    if (!entries)
        return NULL;
    size_t count = 0;
    for (; count < changed; count++)
        entries[count] = changes[count];
    for (size_t i = 0; i < inherited; i++) {
        bool replaced = false;
        for (size_t j = 0; j < changed; j++)
            replaced |= strncmp(environ[i], changes[j], strcspn(changes[j], "=") + 1) == 0;
        if (!replaced)
            entries[count++] = environ[i];
    }
    return entries;
}

static _Noreturn void become(const struct process *process, const char **environment, int output, int verdict)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    bool ready = !process->folder || chdir(process->folder) == 0;
    if (ready && process->capture) {
        int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
        ready = nothing >= 0 && dup2(nothing, STDIN_FILENO) >= 0 &&
                dup2(process->answer ? fileno(process->answer) : output, STDOUT_FILENO) >= 0 &&
                dup2(output, STDERR_FILENO) >= 0;
    }
    if (ready)
        execvpe(process->arguments[0], (char *const *)process->arguments, (char *const *)environment);
    int failure = errno;
    _exit(write(verdict, &failure, sizeof failure) < 0 ? 126 : 127);
}

static ssize_t read_again(int descriptor, void *buffer, size_t size)
{
    ssize_t length;
    do
        length = read(descriptor, buffer, size);
    while (length < 0 && errno == EINTR);
    return length;
}

/* The start of a log says what ran, and its end why it stopped. */
struct capture {
    int source; /* -1 once it has ended */
    char *text; /* with room for twice the limit, so that the tail is seldom moved */
    size_t length;
    unsigned long long left_out;
};

static void trim_middle(struct capture *capture)
{
    size_t excess = capture->length > CAPTURE_LIMIT ? capture->length - CAPTURE_LIMIT : 0;
    memmove(capture->text + CAPTURE_HEAD, capture->text + CAPTURE_HEAD + excess,
            excess ? CAPTURE_LIMIT - CAPTURE_HEAD : 0);
    capture->length -= excess;
    capture->left_out += excess;
}

static size_t capture_block(struct capture *capture)
{
    if (capture->length + READ_BLOCK > 2 * (size_t)CAPTURE_LIMIT)
        trim_middle(capture);
    char *block = capture->text + capture->length;
    ssize_t length = read_again(capture->source, block, READ_BLOCK);
    if (length <= 0) {
        capture->source = -1;
        return 0;
    }
    /* A NUL would hide all that follows it. */
    for (char *at = block; (at = memchr(at, '\0', (size_t)(block + length - at))) != NULL;)
        *at = ' ';
    capture->length += (size_t)length;
    return (size_t)length;
}

static void capture_for(struct capture *capture, int milliseconds)
{
    if (poll(&(struct pollfd){.fd = capture->source, .events = POLLIN}, 1, milliseconds) > 0 && capture->text)
        capture_block(capture);
}

/* Takes only what is waiting: a process that the child left behind may hold the pipe for ever. */
static char *capture_end(struct capture *capture)
{
    int waiting = 0;
    if (capture->source >= 0)
        ioctl(capture->source, FIONREAD, &waiting);
    while (waiting > 0 && capture->source >= 0)
        waiting -= (int)capture_block(capture);
    trim_middle(capture);
    capture->text[capture->length] = '\0';
    if (!capture->left_out)
        return capture->text;
    char *output = NULL;
    if (asprintf(&output, "%.*s\n[umscope left out %llu bytes here]\n%s", CAPTURE_HEAD, capture->text,
                 capture->left_out, capture->text + CAPTURE_HEAD) < 0)
        output = NULL;
    free(capture->text);
    return output;
}

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / NS_PER_MS;
}

struct child {
    const struct process *process;
    pid_t pid;
    bool ended;
    int status; /* from waitpid() */
    struct descendants descendants;
    struct capture capture;
};

/* A stoppable child's orphans are ours to reap too. */
static void reap(struct child *child, int options)
{
    int status = 0;
    pid_t pid;
    do {
        pid = waitpid(child->process->stoppable && options ? -1 : child->pid, &status, options);
        if (pid == child->pid)
            child->status = status;
        child->ended |= pid == child->pid || (pid < 0 && errno != EINTR);
    } while (pid > 0 && pid != child->pid);
    if (child->ended)
        interrupt_watch_child(0);
}

static void stop(struct child *child)
{
    size_t left = descendants_signal(&child->descendants, SIGTERM);
    /* One that is stuck in the driver cannot be killed, and is given up. */
    for (int killing = 0; killing <= 1; killing++) {
        const int64_t until_ms = now_ms() + GRACE_MS;
        for (bool late = false; (left || !child->ended) && !late; late = now_ms() >= until_ms) {
            capture_for(&child->capture, POLL_MS);
            reap(child, WNOHANG);
            left = descendants_signal(&child->descendants, killing ? SIGKILL : 0);
        }
    }
    reap(child, WNOHANG);
    if (!child->ended)
        child->status = SIGKILL;
}

static bool must_stop(const struct process *process, int64_t started_ms)
{
    return process->stoppable &&
           (interrupt_received() ||
            (process->timeout_ns && now_ms() - started_ms > process->timeout_ns / NS_PER_MS));
}

static int supervise(struct child *child, int verdict, struct process_result *result)
{
    const struct process *process = child->process;
    const int64_t started_ms = now_ms();
    interrupt_watch_child(child->pid);
    int failure = 0;
    if (read_again(verdict, &failure, sizeof failure) > 0)
        child->capture.source = -1;
    while (!child->ended && !result->stopped) {
        bool must_poll = child->capture.source >= 0 || process->stoppable;
        if (must_poll)
            capture_for(&child->capture, POLL_MS);
        reap(child, must_poll ? WNOHANG : 0);
        result->stopped = (!child->ended || interrupt_received()) && must_stop(process, started_ms);
    }
    if (result->stopped)
        stop(child);
    interrupt_watch_child(0);
    result->signal = WIFSIGNALED(child->status) ? WTERMSIG(child->status) : 0;
    result->status = result->signal ? STATUS_SIGNALLED + result->signal : WEXITSTATUS(child->status);
    if (failure || !child->capture.text)
        return failure;
    result->output = capture_end(&child->capture);
    child->capture.text = NULL;
    return result->output ? 0 : ENOMEM;
}

static void close_if_open(int descriptor)
{
    if (descriptor >= 0)
        close(descriptor);
}

int process_run(const struct process *process, struct process_result *result)
{
    *result = (struct process_result){0};
    int output[2] = {-1, -1};
    int verdict[2] = {-1, -1}; /* closed by a successful exec; otherwise it carries errno */
    const char **environment = build_environment(process->environment);
    struct child child = {.process = process, .pid = -1};
    child.capture.text = process->capture ? malloc(2 * (size_t)CAPTURE_LIMIT + 1) : NULL;
    if (process->stoppable)
        descendants_begin(&child.descendants);
    fflush(NULL);
    if (environment && pipe2(verdict, O_CLOEXEC) == 0 &&
        (!process->capture || (child.capture.text && pipe2(output, O_CLOEXEC) == 0)))
        child.pid = fork();
    if (child.pid == 0)
        become(process, environment, output[WRITE_END], verdict[WRITE_END]);
    int failure = child.pid < 0 ? errno : 0;
    free((void *)environment);
    close_if_open(output[WRITE_END]);
    close_if_open(verdict[WRITE_END]);
    child.capture.source = output[READ_END];
    if (child.pid > 0)
        failure = supervise(&child, verdict[READ_END], result);
    if (process->stoppable)
        descendants_end(&child.descendants);
    free(child.capture.text);
    close_if_open(output[READ_END]);
    close_if_open(verdict[READ_END]);
    return failure;
}

static bool is_program(const char *path)
{
    return path && path_is_regular(path) && access(path, X_OK) == 0;
}

char *program_find(const char *name)
{
    if (strchr(name, '/'))
        return is_program(name) ? strdup(name) : NULL;
    for (const char *at = getenv("PATH"); at && *at;) {
        size_t length = strcspn(at, ":");
        char *folder = length ? strndup(at, length) : strdup(".");
        char *path = folder ? path_join(folder, name) : NULL;
        free(folder);
        if (is_program(path))
            return path;
        free(path);
        at += length + (at[length] == ':');
    }
    return NULL;
}

char *program_self(void)
{
    return realpath("/proc/self/exe", NULL);
}

char *program_companion(const char *name)
{
    static const char *const PLACES[] = {".", "../lib/umscope"};
    char *self = program_self();
    char *folder = self ? path_folder(self) : NULL;
    char *found = NULL;
    for (size_t i = 0; folder && !found && i < sizeof PLACES / sizeof *PLACES; i++) {
        char *path;
        if (asprintf(&path, "%s/%s/%s", folder, PLACES[i], name) < 0)
            break;
        found = realpath(path, NULL);
        free(path);
    }
    free(folder);
    free(self);
    return found;
}
