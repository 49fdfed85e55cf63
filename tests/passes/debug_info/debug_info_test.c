/* Debug information survives the passes, and never changes what they do. */

#include <string.h>

#include "tests/support/support.h"

static const char *const RECIPES[] = {"-O", "-Os", "--fix-dxc", "--for=glsl"};

static const char *const PROGRAM = "#version 450\n"
                                   "#extension GL_EXT_control_flow_attributes : require\n"
                                   "layout(local_size_x = 1) in;\n"
                                   "layout(binding = 0) buffer Dst { int dst[]; };\n"
                                   "layout(binding = 1) buffer Src { int src[]; };\n"
                                   "layout(binding = 2) buffer Unused { int unusedMember; };\n"
                                   "int inner(int x) { if (x > 9) return 0; return x * src[1]; }\n"
                                   "int outer(int y) { return inner(y) + inner(y + 1); }\n"
                                   "void main() {\n"
                                   "    int ignored = unusedMember, sum = 0;\n"
                                   "    [[unroll]] for (int i = 0; i < 2; i++)\n"
                                   "        sum += outer(src[0] + i);\n"
                                   "    dst[0] = sum;\n"
                                   "}\n";

static Module compile(const char *debug_flag)
{
    skip_without_current_packages();
    return compile_glsl("vulkan1.1", format_text("comp %s", debug_flag), PROGRAM);
}

static void assert_code_is_the_same(Module module)
{
    Module stripped = optimize_unchecked(module, "--skip-validation --strip-debug");
    for (size_t i = 0; i < COUNT_OF(RECIPES); i++)
        assert_equivalent(optimize(stripped, RECIPES[i]),
                          optimize(optimize(module, RECIPES[i]), "--strip-debug"));
}

TestEachFile(debug_info, does_not_change_code_from_dxc, "dxc/engine/*debug*.raw.spv")
{
    assert_code_is_the_same(load_dxc_module(file->path));
}

Test(debug_info, does_not_change_code_from_glslang)
{
    assert_code_is_the_same(compile("-g"));
    assert_code_is_the_same(compile("-gVS"));
}

/* Only accesses and arithmetic are counted. */
static void assert_lines_remain(Module module)
{
    char *rest = format_text("%s", strstr(disassemble(optimize(module, "-O")), " = OpFunction "));
    unsigned with_line = 0, total = 0;
    bool has_line = false;
    for (const char *line; (line = strsep(&rest, "\n"));) {
        if (strstr(line, "OpLine ") || strstr(line, " DebugLine "))
            has_line = true;
        else if (strstr(line, "NoLine") || strstr(line, "OpLabel"))
            has_line = false;
        if (strstr(line, " = OpF") || strstr(line, " = OpI") || strstr(line, "OpStore ") ||
            strstr(line, " = OpSelect ") || strstr(line, " = OpVector")) {
            with_line += has_line;
            total += !strstr(line, "OpFunction");
        }
    }
    cr_assert_gt(total, 0);
    cr_assert_geq(100 * with_line, 95 * total, "%u of %u have a line", with_line, total);
}

TestEachFile(debug_info, keeps_the_lines_of_dxc, "dxc/engine/*debug*.raw.spv")
{
    assert_lines_remain(load_dxc_module(file->path));
}

Test(debug_info, keeps_the_lines_of_glslang)
{
    assert_lines_remain(compile("-g"));
    assert_lines_remain(compile("-gVS"));
}

Test(debug_info, chains_the_calls_that_were_inlined)
{
    Module module = optimize_keeping_behaviour(compile("-gVS"), "-O", .input = "3 5");
    /* One call of outer, on line 12, and within it two of inner, on line 8. */
    assert_match_count(module, "DebugInlinedAt %uint_12 %[0-9]+$", 1);
    assert_match_count(module, "DebugInlinedAt %uint_8 %[0-9]+ %[0-9]+$", 2);
    assert_match_count(module, "DebugInlinedAt ", 3);
    assert_match_count(module, "DebugFunctionDefinition", 1);
}

Test(debug_info, keeps_no_resource_alive)
{
    Module module = optimize(compile("-gV"), "-O");
    assert_no_match(module, "Binding 2");
    assert_no_match(module, "unusedMember");
    assert_match_count(module, "DebugGlobalVariable", 3); /* Two buffers, and gl_WorkGroupSize. */
}

Test(debug_info, describes_the_members_of_a_struct_that_is_gone)
{
    skip_without_current_packages();
    Module module = optimize(load_case("cases/debug-values-of-struct-members.comp").module, "-Os");
    assert_matches(module, "DebugValue %[0-9]+ %[0-9]+ %[0-9]+ %uint_0 %uint_1$");
    assert_opcode_count(module, SpvOpUndef, 0);
}

Test(debug_info, is_stripped_without_a_trace)
{
    Module module = optimize(compile("-gVS"), "--strip-debug");
    assert_no_match(module, "OpString|OpName|OpSource|OpLine|OpExtension|NonSemantic|inner");
    assert_output(module, "80", .input = "3 5");
}

Test(debug_info, printf_stays_until_it_is_stripped_by_name)
{
    Module module = compile_glsl("vulkan1.1", "comp -g",
                                 "#version 450\n#extension GL_EXT_debug_printf : require\n"
                                 "layout(local_size_x = 1) in;\n"
                                 "void say(int x) { debugPrintfEXT(\"second %d\", x); }\n"
                                 "void main() { debugPrintfEXT(\"first\"); say(4); }\n");
    Module stripped = optimize(module, "-O --strip-debug");
    assert_opcode_count(stripped, SpvOpString, 2);
    assert_matches(stripped,
                   "OpExtInst %void %[0-9]+ (1|DebugPrintf) %[0-9]+\n.*OpExtInst .* %int_4$");
    stripped = optimize(module, "-O --strip-nonsemantic --strip-debug");
    assert_no_match(stripped, "OpString|OpExtInst |NonSemantic");
}
