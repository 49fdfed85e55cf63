/* Each shader runs with indices out of range, and must reach the nearest element. */

#include "tests/support/support.h"

static Module robust(const char *source)
{
    return optimize(compute_glsl(source), "--graphics-robust-access");
}

Test(robust_access, clamps_arrays_matrices_and_vectors)
{
    Module module =
        robust("void main() { int a[3] = int[](10, 11, 12); mat2 m = mat2(1, 2, 3, 4);\n"
               "  int i = src[0]; dst[0] = a[i]; dst[1] = int(m[i][i]); dst[2] = (ivec3(20, 21, "
               "22) + src[1])[i]; }");
    assert_output(module, "11 4 21", .input = "1");
    assert_output(module, "12 4 22", .input = "1000000");
    assert_output(module, "10 1 20", .input = "-5");
}

Test(robust_access, a_store_stays_out_of_the_next_member)
{
    Module module = robust("layout(binding = 2) buffer B { int a[2], guard; };\n"
                           "void main() { a[src[0]] = 7; dst[0] = a[1]; dst[1] = guard; }");
    assert_output(module, "7 20002", .input = "2");
}

Test(robust_access, clamps_to_the_length_of_a_buffer_in_an_array)
{
    Module module = robust("layout(binding = 2) buffer B { int head, tail[]; } b[2];\n"
                           "void main() { dst[0] = b[src[0]].tail[src[1]]; }");
    assert_output(module, "20195", .input = "9 2147483647");
    assert_output(module, "20001", .input = "-1 -1");
}

Test(robust_access, clamps_to_a_specialized_length)
{
    Module module =
        robust("layout(constant_id = 0) const int n = 2; shared int a[n];\n"
               "void main() { for (int i = 0; i < n; i++) a[i] = i; dst[0] = a[src[0]]; }");
    assert_output(module, "4", .input = "100", .specialization = "0:5");
}

Test(robust_access, fails_where_no_length_is_known)
{
    const char *flag = "--graphics-robust-access";
    assert_contains(optimize_error(compute_glsl("#extension GL_EXT_nonuniform_qualifier : require\n"
                                                "layout(binding = 2) buffer B { int a; } "
                                                "b[];\nvoid main() { dst[0] = b[src[0]].a; }"),
                                   flag),
                    "length of its array");
    assert_contains(optimize_error(compute_glsl("#extension GL_EXT_buffer_reference : require\n"
                                                "layout(buffer_reference) buffer R { int a; }; "
                                                "layout(push_constant) uniform P { R r; };\n"
                                                "void main() { dst[0] = r.a; }"),
                                   flag),
                    "physical addresses");
}
