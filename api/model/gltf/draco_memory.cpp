/* Draco grows its arrays by counts from the stream, so one damaged byte can cost it seconds and
 * hundreds of MiB. It has no allocator hook, but it is the program's only C++: replacing operator new bounds
 * it. */
#include "api/model/gltf/draco_memory.h"

#include <cstdlib>
#include <new>

static thread_local allowance *current;

allowance_scope::allowance_scope(allowance *allowed)
{
    current = allowed;
}

allowance_scope::~allowance_scope()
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
