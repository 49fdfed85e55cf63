/* Files as users have them. */

#include "tests/support/support.h"

static void write_input(void)
{
    save_module(compute_glsl("void main() { int copy = src[0]; dst[0] = copy; }"), "in.spv");
    shell_output("spvopt -O in.spv -o expected.spv");
}

TestSuite(input_file, .init = write_input);

static void assert_refused(const char *producer, const char *message)
{
    ShellResult result = shell(format_text("{ %s; } >bad; spvopt -O bad -o out.spv", producer));
    cr_assert_eq(result.status, 1, "exit status %d for: %s", result.status, producer);
    assert_contains(result.err, "spvopt: error: bad: ");
    assert_contains(result.err, message);
    assert_lacks(shell_output("ls"), "out.spv");
}

Test(input_file, may_be_hexadecimal_text)
{
    static const char *const SPELLINGS[] = {
        "-tx1 | tr -d ' '",
        "-tx1",
        "-tx4",
        "-tx1 | sed 's/ \\(..\\)/0x\\1, /g'",
        "-tx1 | sed 's/ 0\\?/ x/g'",
        "-tx4 | sed 's/ \\([^ ]*\\)/0x\\1,/g'",
        "-tx4 | sed 's/ 0\\{0,7\\}/ 0x/g' | tr a-z A-Z",
        "-tx4 --endian=big | sed 's/ /\\t0x/g'",
    };
    for (size_t i = 0; i < COUNT_OF(SPELLINGS); i++)
        shell_output(
            format_text("od in.spv -v -An %s >text && spvopt -O text -o - | cmp - expected.spv &&"
                        "{ printf '\\xEF\\xBB\\xBF'; sed 's/$/\\r/' text; } | spvopt -O -o - | cmp "
                        "- expected.spv",
                        SPELLINGS[i]));
}

Test(input_file, has_faults_in_hexadecimal_text_located)
{
    assert_refused("printf '03022307\\n000'", "line 2 of the hexadecimal text has an odd number");
    assert_refused("printf '03022307\\n\\n0g'", "line 3 of the hexadecimal text has a character");
    assert_refused("printf '0x07230203, 0x123456789'", "too long");
    assert_refused("printf '0x03,0x02,0x23,0x07,0x100'", "too long");
    assert_refused("printf '0x07230203, 0x'", "without digits");
    assert_refused("printf '0x07230203, 0'", "a number with 0x");
    assert_refused("printf '0x07230203, 0x00010000'", "truncated");
}

Test(input_file, is_told_apart_from_a_module)
{
    assert_refused(":", "empty");
    assert_refused("head -c 10 in.spv", "truncated");
    assert_refused("head -c -6 in.spv", "truncated");
    assert_refused("spirv-dis in.spv", "assemble it with spirv-as");
    assert_refused("echo 'OpCapability Shader OpSource \"#version 450\"'", "SPIR-V assembly");
    assert_refused("printf '// sky\\n#version 450\\nvoid main() {}'", "GLSL source");
    assert_refused("echo 'float4 main() : SV_Target { return 0; }'", "HLSL source");
    assert_refused("printf 'DXBC\\1\\0\\0\\0'", "dxc -spirv");
    assert_refused("printf 'BC\\xC0\\xDE\\1'", "DXIL");
    assert_refused("echo 'const uint32_t code[] = {0x07230203, 0x00010000};'",
                   "nothing but the numbers");
    assert_refused("echo 'version https://git-lfs.github.com/spec/v1'", "git lfs pull");
    assert_refused("gzip <in.spv", "unpack it");
    assert_refused("printf '\\xFF\\xFE\\3\\0'", "UTF-16");
    assert_refused("printf '\\1\\2\\3\\4'", "magic number");
    assert_refused("echo hello", "this is text");
}

Test(input_file, has_a_bad_header_or_opcode_named)
{
    assert_refused("head -c4 in.spv; printf '\\0\\7\\1\\0'; tail -c+9 in.spv", "SPIR-V 1.7");
    assert_refused("cat in.spv; printf '\\xF0\\xFF\\1\\0'", "unknown opcode 65520");
    assert_refused("head -c12 in.spv; printf '\\xFF\\xFF\\xFF\\xFF'; tail -c+17 in.spv;"
                   "printf '\\x14\\0\\2\\0\\0\\0\\0\\x70'",
                   "beyond the limit");
    ShellResult result = shell("spvopt -O --target-env=vulkan1.0 in.spv -o out.spv");
    cr_assert_eq(result.status, 1);
    assert_contains(result.err, "1.3 for target environment");
}

Test(input_file, may_have_an_odd_path)
{
    shell_output("mkdir 'a b' && for name in 'a b/größe 影.spv' '%s%n' @home ./-O; do\n"
                 "cp in.spv \"$name\" && spvopt -O \"$name\" -o \"$name\" &&"
                 "cmp \"$name\" expected.spv || exit; done");
}
