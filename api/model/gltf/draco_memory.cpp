/* Draco grows its arrays by counts from the stream, so one damaged byte can cost it seconds and
 * hundreds of MiB. It has no allocator hook, but it is the program's only C++: replacing operator new bounds
 * it. */
#include "api/model/gltf/draco_memory.h"

#include <cstdlib>
#include <new>

static thread_local allowance *current;

allowance::allowance(size_t largest_bytes, const std::atomic<bool> *given_up)
    : largest_bytes(largest_bytes), given_up(given_up)
{
    current = this;
}

allowance::~allowance()
{
    current = nullptr;
}

void *operator new(size_t size, const std::nothrow_t &) noexcept
{
    if (current && (size > current->largest_bytes || (current->given_up && *current->given_up)))
        return nullptr;
    void *memory = malloc(size ? size : 1);
    if (current && !memory)
        current->system_refused = true;
    return memory;
}

void *operator new(size_t size)
{
    void *memory = operator new(size, std::nothrow);
    if (!memory)
        throw std::bad_alloc();
    return memory;
}

void operator delete(void *memory) noexcept
{
    free(memory);
}

void operator delete(void *memory, size_t) noexcept
{
    free(memory);
}
