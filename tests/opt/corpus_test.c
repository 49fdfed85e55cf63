/* Whole recipes on DXC's output and on the cases. */

#include "tests/support/support.h"

TestEachFile(corpus, raw_modules_come_out_valid, "dxc/{engine,interface}/*.raw.spv")
{
    Module raw = load_dxc_module(file->path);
    Module optimized = optimize(raw, "-O");
    assert_no_opaque_values(optimized);
    assert_opcode_count(optimized, SpvOpEntryPoint, count_opcode(raw, SpvOpEntryPoint));
}

TestEachFile(round_trip, loses_nothing_of_dxc_modules,
             "dxc/{engine/*.raw,interface/*.raw,opaque/*.ref}.spv")
{
    Module module = load_dxc_module(file->path);
    /* Some raw modules are invalid, and stay so without a recipe. */
    const char *flags = validation_error(module, "") ? "--skip-validation" : "";
    assert_equivalent(module, optimize_unchecked(module, flags));
}

TestEachFile(round_trip, loses_nothing_of_glslang_modules, "cases/*.{comp,frag}")
{
    Module module = load_case(file->path).module;
    assert_equivalent(module, optimize(module, ""));
}
