/* The importer's only contact with the world: its socket, and its end. A fuzz target has its own. */
#pragma once

#include <stddef.h>

void receive(void *bytes, size_t size);
void send_bytes(const void *bytes, size_t size);
_Noreturn void leave(int status);
