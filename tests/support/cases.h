/* The shaders of tests/data. Relative paths start there.
 *
 * A case is a .spvasm, GLSL or HLSL file that opens with comments of the form `key: value`:
 *
 *   compile   More arguments for glslang; for NAME.hlsl, those that made NAME.raw.spv with DXC
 *   env       The target environment
 *   flags     The optimizer's flags
 *   input     The words at set 0 binding 1
 *   output    The words expected at set 0 binding 0
 *   entry     The entry point to run
 *   validity  Why the input is not valid Vulkan SPIR-V
 *   heavy     It takes a careless optimizer much time or memory
 *   right     What the optimized module must be like */
#ifndef TESTS_SUPPORT_CASES_H
#define TESTS_SUPPORT_CASES_H

#include <criterion/parameterized.h>

#include "tests/support/module.h"

typedef struct {
    Module module;
    const char *flags, *input, *output, *entry; /* Null if the header lacks the key. */
} Case;

Case load_case(const char *path);

/* The first line of a key's value, or null. */
const char *case_header(const char *path, const char *key);

/* A binary of tests/data/dxc, such as "dxc/engine/taa.raw.spv", with the environment that the
 * manifest gives it. NAME.raw.spv is from `dxc -spirv -fcgl -Vd` and skips the test on old
 * packages, NAME.dxc.spv is from `dxc -spirv -Vd`, and NAME.ref.spv is from NAME.ref.hlsl. */
Module load_dxc_module(const char *path);

/* Declares a test that runs once for each file that matches a glob pattern, which may hold {a,b}.
 * Its body sees the file as `file->path`. */
#define TestEachFile(suite, name, pattern)                                                         \
    ParameterizedTestParameters(suite, name)                                                       \
    {                                                                                              \
        return find_data_files(pattern);                                                           \
    }                                                                                              \
    ParameterizedTest(const DataFile *file, suite, name)

typedef struct {
    char path[256];
} DataFile;

struct criterion_test_params find_data_files(const char *pattern);

#endif
