#pragma once

#include "api/shaderlab/syntax/scanner.h"

/* Starts as zeros, and serves all of a file's Properties blocks. */
struct property_list {
    struct lab_property *items;
    int capacity, read_count;
};

/* Reads the block after "Properties", and adds to the shader's. */
bool lab_read_properties(struct scanner *scanner, struct property_list *list);
