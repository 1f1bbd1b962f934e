/* Our stand-ins for Unity's stock shaders, which Fallback and UsePass name. */
#pragma once

struct stock;

/* NULL if there is none. */
const struct stock *stock_find(const char *name);
/* UsePass names its ForwardAdd pass so. */
const char *stock_added_pass_name(const struct stock *stock);
const char *stock_nearest(const char *wrong);
/* Its ShaderLab, for the caller to free; NULL if memory ran out. */
char *stock_text(const struct stock *stock);
