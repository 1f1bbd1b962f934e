#pragma once

#include <atomic>
#include <cstddef>

struct allowance {
    size_t largest_bytes;
    const std::atomic<bool> *given_up; /* once it is set, nothing is allowed; may be null */
    bool system_refused;
};

/* While it lives, this thread's C++ allocations fail beyond the allowance. */
struct allowance_scope {
    explicit allowance_scope(allowance *allowed);
    ~allowance_scope();
};
