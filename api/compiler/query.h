/* What a parsed unit declares, for the generator of surface shaders. Answers live as long as the unit. */
#pragma once

#include "api/compiler/compiler.h"

/* A member, a parameter or a function's result. */
struct declared {
    const char *name;
    const char
        *type_name; /* a struct's name, or as in "float3", "int" or "float4x4": half and fixed are float */
    const char *semantic; /* in capitals, or NULL */
    int rows, columns;    /* a vector has one row; both are 0 unless it is made of numbers */
    int length;           /* 0 unless it is an array, of the type above */
    bool is_in, is_out, has_default;
    struct place place;
};

struct declared_function {
    struct declared result; /* with the function's name and place */
    const struct declared *parameters;
    int parameter_count;
    bool built_in;
    void *function; /* the compiler's own */
};

/* These give how many there are, or -1: if there is no such struct, or with a problem if memory ran out. */
int unit_struct_members(struct unit *unit, const char *name, const struct declared **members);
int unit_function_overloads(struct unit *unit, const char *name, const struct declared_function **overloads);

/* Whether a global variable, a function or a type has this name. */
bool unit_declares(const struct unit *unit, const char *name);
/* Whether a macro has it at the end of the text. */
bool unit_defines(const struct unit *unit, const char *name);
/* The function that a wrong name was probably meant to be, or NULL. */
const char *unit_nearest_function(const struct unit *unit, const char *wrong);

enum member_access { MEMBER_READ = 1, MEMBER_WRITTEN = 2 };

/* What a function and those it calls may do to a member of a struct parameter. Assigning the whole struct, as
 * in `o = (Input)0`, does not count as a write; copying it counts as a read. Gives -1, with a problem, if one
 * of those functions has a fault. */
int unit_member_access(struct unit *unit, const struct declared_function *function, int parameter,
                       const char *member);

/* After unit_compile has failed: what the shader uses that is not supported, such as "3D textures"; or NULL
 * if the fault is another. */
const char *unit_missing_feature(const struct unit *unit);
