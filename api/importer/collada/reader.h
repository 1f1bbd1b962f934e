/* The Collada reader's state, shared by its files. It walks the visual scene, and reads each geometry,
 * controller and material when it is first needed. */
#pragma once

#include "api/importer/collada/dom.h"
#include "api/importer/common/polygon_mesh.h"
#include "api/model/asset/affine.h"

/* What is made of a <node>. It has several numbers if it is instanced. */
struct collada_node {
    LIST(int) numbers;
    struct lookup joints; /* the first number of each node from here down, by sid, once a skin has asked */
};

struct instance {
    struct dom_element *element; /* an <instance_geometry> or an <instance_controller> */
    int node;
};

struct collada {
    struct dom document;
    LIST(struct instance) instances;
    struct lookup nodes_by_name; /* by sid and by name */
    struct lookup materials;     /* by effect and uv sets */
    bool transparency_inverted;
    double metres; /* in the file's unit */
};

/* sources.c */

enum { SOURCE_WIDTH = 16 };

/* A <source> of numbers, through its accessor. */
struct source {
    const double *numbers;
    size_t count, stride;
    size_t width, places[SOURCE_WIDTH]; /* of an item's numbers */
};

/* Of no items if there is no such element. */
struct source collada_source(const struct collada *collada, struct dom_element *element);
/* The <source> behind an element's <input> with this semantic, or NULL. */
struct dom_element *collada_input(const struct collada *collada, const struct dom_element *element,
                                  const char *semantic);
/* 0 past the item's width. */
double source_number(const struct source *source, size_t item, size_t place);

struct words {
    char **items;
    size_t count;
};

/* The names or ids in a <source>. */
struct words collada_words(struct dom_element *element);

/* geometry.c */

/* The primitives that share a material's symbol. A piece's material is the number of its slot. */
struct slot {
    const char *symbol;
    size_t second_set; /* the `set` of the input behind the second uvs, or SIZE_MAX */
};

struct geometry {
    struct polygon_mesh mesh;
    LIST(struct slot) slots;
    struct lookup slots_by_symbol;
};

/* Reads a <geometry>, with a <morph> at its weights if there is one. A skinned one keeps its origin at zero.
 */
struct geometry *collada_geometry_read(struct collada *collada, struct dom_element *element,
                                       struct dom_element *morph, bool skinned);

/* materials.c */

/* Some exporters write 0 for opaque, against the standard. Nobody means a material to be invisible. */
bool collada_inverts_transparency(const struct dom_element *root);
/* The material of an <instance_material>, which may be NULL, for a slot. Sends it if need be. */
int collada_material_for(struct collada *collada, const struct dom_element *binding, const struct slot *slot);

/* instances.c */

/* Sends the parts of an instance, once all the nodes have been sent. */
void collada_instance_send(struct collada *collada, const struct instance *instance);

/* fixtures.c */

/* Sends the camera or the light of an <instance_camera> or an <instance_light>. */
void collada_fixture_send(const struct collada *collada, const struct dom_element *instance, int node);

/* transforms.c */

/* How many numbers a transform element has, or 0 if it is none. */
size_t transform_width(const struct dom_element *element);
struct affine transform_of(const struct dom_element *element, const double *numbers);
/* Of a <matrix> or the like, or the identity if it is absent. */
struct affine transform_of_matrix(struct numbers numbers);
/* Drops any shear. */
struct placement placement_of(const struct affine *transform);
struct link_record collada_link(const struct affine *transform, int node);

/* animations.c */

void collada_animations_send(struct collada *collada);
