#include "os/descendants.h"

#include "os/files.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

struct kin {
    pid_t pid, parent;
    bool ours;
};

/* False for what is not a running process. The name, in brackets, may itself hold anything. */
static bool read_kin(const char *entry, struct kin *kin)
{
    char text[512];
    *kin = (struct kin){.pid = (pid_t)strtol(entry, NULL, 10)};
    snprintf(text, sizeof text, "/proc/%d/stat", (int)kin->pid);
    FILE *file = kin->pid > 0 ? fopen(text, "re") : NULL;
    if (!file)
        return false;
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    const char *state = strrchr(text, ')');
    if (!state || strlen(state) < strlen(") S 1") || state[2] == 'Z')
        return false;
    kin->parent = (pid_t)strtol(state + strlen(") S"), NULL, 10);
    return true;
}

/* In order of process id, as folder_list() sorts numbers. */
static struct kin *list_processes(size_t *count)
{
    struct listing entries = {0};
    folder_list("/proc", &entries);
    struct kin *all = calloc(entries.count + 1, sizeof *all);
    *count = 0;
    for (size_t i = 0; all && i < entries.count; i++)
        *count += read_kin(entries.names[i], &all[*count]);
    listing_free(&entries);
    return all;
}

void descendants_begin(struct descendants *descendants)
{
    size_t count;
    struct kin *all = list_processes(&count);
    *descendants = (struct descendants){.earlier = calloc(count + 1, sizeof(pid_t))};
    for (size_t i = 0; descendants->earlier && i < count; i++)
        if (all[i].parent == getpid())
            descendants->earlier[descendants->earlier_count++] = all[i].pid;
    free(all);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

static bool is_earlier(const struct descendants *descendants, pid_t pid)
{
    for (size_t i = 0; i < descendants->earlier_count; i++)
        if (descendants->earlier[i] == pid)
            return true;
    return false;
}

static int compare_pids(const void *left, const void *right)
{
    return ((const struct kin *)left)->pid - ((const struct kin *)right)->pid;
}

size_t descendants_signal(const struct descendants *descendants, int number)
{
    size_t count;
    size_t found = 0;
    struct kin *all = list_processes(&count);
    /* Process ids wrap around, so a child can come before its parent. */
    for (size_t before = SIZE_MAX; found != before;) {
        before = found;
        for (struct kin *kin = all; all && kin < all + count; kin++) {
            const struct kin *parent =
                bsearch(&(struct kin){.pid = kin->parent}, all, count, sizeof *all, compare_pids);
            bool ours = kin->parent == getpid() ? !is_earlier(descendants, kin->pid) : parent && parent->ours;
            if (ours && !kin->ours) {
                kin->ours = true;
                found++;
                kill(kin->pid, number);
            }
        }
    }
    free(all);
    return found;
}

void descendants_end(struct descendants *descendants)
{
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    free(descendants->earlier);
    *descendants = (struct descendants){0};
}
