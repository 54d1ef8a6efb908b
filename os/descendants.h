/*
 * Every process that a child of ours has started, even one that left its group or session, as nsys makes the
 * profiled program do. For one child at a time.
 */
#ifndef UMSCOPE_OS_DESCENDANTS_H
#define UMSCOPE_OS_DESCENDANTS_H

#include <stddef.h>
#include <sys/types.h>

struct descendants {
    pid_t *earlier; /* children that we had already, whose families are left alone */
    size_t earlier_count;
};

/* Call before starting the child. Until the end, orphans become our children, and the caller reaps them. */
void descendants_begin(struct descendants *descendants);
/* Sends a signal (0: none) to those that still run, and counts them. */
size_t descendants_signal(const struct descendants *descendants, int number);
void descendants_end(struct descendants *descendants);

#endif
