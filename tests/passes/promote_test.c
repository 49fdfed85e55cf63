#include "tests/support/snippet.h"

#define LOCAL_VARIABLE "OpVariable [^ ]+ Function"

Test(promote, swaps_values_through_a_loop)
{
    Module before = compute_glsl("void main() { int a = 1, b = 2;\n"
                                 "for (int i = 0; i < src[0]; i++) { int t = a; a = b; b = t; }\n"
                                 "dst[0] = a; dst[1] = b; }\n");
    Module after = optimize(before, "-O");
    assert_no_match(after, LOCAL_VARIABLE);
    assert_opcode_count(after, SpvOpPhi, 3);
    assert_output(after, "2 1", .input = "3");
}

Test(promote, keeps_only_the_indexed_member_in_memory)
{
    Module before = compute_glsl("struct S { int a; int list[3]; ivec2 v; };\n"
                                 "void main() { S s = S(src[0], int[](1, 2, 3), ivec2(4, 5));\n"
                                 "s.list[src[1]] = 9; s.v.y += s.a;\n"
                                 "dst[0] = s.list[src[2]] + s.list[0]; dst[1] = s.v.y; }\n");
    Module after = optimize(before, "-O");
    assert_match_count(after, LOCAL_VARIABLE, 1);
    assert_matches(after, "OpVariable %_ptr_Function__arr_int");
    assert_output(after, "10 15", .input = "10 2 2");
}

Test(promote, takes_private_variables_and_drops_unread_shared_ones)
{
    Module before = compute_glsl("int total = 5; shared int unread;\n"
                                 "void add(int v) { total += v; unread = v; }\n"
                                 "void main() { add(src[0]); add(src[1]); dst[0] = total; }\n");
    Module after = optimize(before, "-O");
    assert_opcode_count(after, SpvOpVariable, 2);
    assert_output(after, "12", .input = "3 4");
}

Test(promote, makes_one_table_of_a_constant_array)
{
    Module before = compute_glsl("const int primes[] = int[](2, 3, 5, 7);\n"
                                 "void main() { dst[0] = primes[src[0]] * primes[src[1]]; }\n");
    Module after = optimize(before, "-O");
    assert_opcode_count(after, SpvOpVariable, 3);
    assert_opcode_count(after, SpvOpStore, 1);
    assert_output(after, "21", .input = "1 3");
}

Test(promote, keeps_a_copy_whose_source_or_self_changes)
{
    Module before =
        compute_glsl("layout(std430, binding = 2) buffer A { int changing[3]; };\n"
                     "layout(std430, binding = 3) restrict readonly buffer B { int fixed_[3]; };\n"
                     "void main() { int a[3] = changing, b[3] = fixed_;\n"
                     "changing[1] = 0; b[1] = 8;\n"
                     "dst[0] = a[src[0]]; dst[1] = b[src[0]]; }\n");
    assert_output(optimize(before, "-O"), "20001 8", .input = "1");
}

Test(promote, does_not_split_an_array_by_the_default_of_its_size)
{
    Module before = compute_glsl("layout(constant_id = 1) const int size = 2;\n"
                                 "void main() { int list[size];\n"
                                 "[[unroll]] for (int i = 0; i < size; i++) list[i] = src[i];\n"
                                 "dst[0] = list[size - 1] + list[0]; }\n");
    assert_output(optimize(before, "-O"), "41", .input = "1 2 3 40", .specialization = "1:4");
}

Test(promote, takes_a_variable_that_is_set_on_one_path_only)
{
    Module before = compute_glsl("void main() { int late; bool on = src[0] > 0;\n"
                                 "if (on) late = src[1] / src[0];\n"
                                 "dst[1] = 1;\n"
                                 "if (on) dst[0] = late; }\n");
    Module after = optimize(before, "-O");
    assert_no_match(after, LOCAL_VARIABLE);
    assert_output(after, "4 1", .input = "3 12");
}
