/* Draws 21 triangles with vertex, tessellation, geometry and fragment stages on lavapipe.
 *
 * Each of 16 vertex attributes is four floats. They and all descriptors hold repeatable random
 * floats between -1 and 1, except that uniform buffers hold 4x4 matrices close to the identity. The
 * colour output at location 0 makes the picture. */
#ifndef TESTS_SUPPORT_DRAW_H
#define TESTS_SUPPORT_DRAW_H

#include "tests/support/module.h"

enum { PICTURE_SIDE = 32, PICTURE_VALUES = PICTURE_SIDE * PICTURE_SIDE * 4 };

typedef struct {
    float values[PICTURE_VALUES];
} Picture;

/* The stages must be valid, and the picture must show many colours: draw(vertex, fragment). */
#define draw(...)                                                                                  \
    draw_stages((Module[]){__VA_ARGS__}, sizeof((Module[]){__VA_ARGS__}) / sizeof(Module))

const Picture *draw_stages(const Module *stages, uint32_t count);

/* Apart from rounding. */
bool is_same_picture(const Picture *a, const Picture *b);

#endif
