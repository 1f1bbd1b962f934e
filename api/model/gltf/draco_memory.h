#pragma once

#include <atomic>
#include <cstddef>

/* While it lives, this thread's C++ allocations fail if they are larger, and all do once `given_up` is set.
 */
struct allowance {
    explicit allowance(size_t largest_bytes, const std::atomic<bool> *given_up = nullptr);
    ~allowance();
    allowance(const allowance &) = delete;
    allowance &operator=(const allowance &) = delete;

    const size_t largest_bytes;
    const std::atomic<bool> *const given_up;
    bool system_refused = false;
};
