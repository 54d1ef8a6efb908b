// managed.h for MANAGED=0: every request is refused.
#include "collect/benchmarks/support/failure.h"
#include "collect/benchmarks/support/managed.h"

[[noreturn]] static void refuse()
{
    throw Failure(Status::Unsupported, "built with MANAGED=0, which leaves this variant out");
}

bool managed_is_built()
{
    return false;
}

void managed_require_support(Variant)
{
    refuse();
}

void *managed_allocate(size_t)
{
    refuse();
}

void managed_advise(void *, size_t, Use)
{
    refuse();
}

void managed_set_read_mostly(void *, size_t, bool)
{
    refuse();
}

void managed_prefetch(void *, size_t, Side)
{
    refuse();
}
