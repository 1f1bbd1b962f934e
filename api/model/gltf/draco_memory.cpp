/* Draco grows its arrays by counts from the stream, so one damaged byte can cost it seconds and
 * hundreds of MiB. It has no allocator hook, but it is the program's only C++: replacing operator new bounds
 * it. */
#include "api/model/gltf/draco.h"

#include <cstdlib>
#include <new>

static thread_local size_t largest_allocation = SIZE_MAX;

void draco_limit_allocations(size_t largest_bytes)
{
    largest_allocation = largest_bytes;
}

void *operator new(size_t size, const std::nothrow_t &) noexcept
{
    return size <= largest_allocation ? malloc(size ? size : 1) : nullptr;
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
