/* The push-constant modules of tests/data/dxc/interface, each held to its `right:` header. */

#include "tests/support/support.h"

static const char *const RECIPES[] = {"-O", "--preserve-interface -O",
                                      "--preserve-interface --fix-dxc"};

static Module load(const char *name)
{
    return load_case(format_text("dxc/interface/%s.spvasm", name)).module;
}

Test(push_constant_cases, listed_on_both_entry_points)
{
    for (size_t i = 0; i < COUNT_OF(RECIPES); i++) {
        Module module = optimize(load("push-constants-listed-on-both-spv15"), RECIPES[i]);
        assert_interface(module, "scale", "%result %scaleArgs");
        assert_interface(module, "offset", "%offsetArgs %result");
    }
}

Test(push_constant_cases, one_for_each_entry_point_before_version_1_4)
{
    for (size_t i = 0; i < COUNT_OF(RECIPES); i++) {
        Module module = optimize(load("push-constants-per-entry-point-spv13"), RECIPES[i]);
        assert_match_count(module, "^%(scale|offset)Args = OpVariable", 2);
        assert_interface(module, "scale", "");
        assert_interface(module, "offset", "");
        assert_output(module, "9", .entry = "scale", .push_constants = "3 0 0 0 5");
        assert_output(module, "5", .entry = "offset", .push_constants = "3 0 0 0 5");
    }
}

Test(push_constant_cases, second_in_a_dead_branch)
{
    for (size_t i = 0; i < COUNT_OF(RECIPES); i++) {
        Module module = optimize(load("push-constants-second-in-dead-branch"), RECIPES[i]);
        assert_interface(module, "main", "%result %scaleArgs");
        assert_no_match(module, "offsetArgs");
        assert_output(module, "3", .push_constants = "3 0 0 0 5");
    }
}

Test(push_constant_cases, two_through_calls)
{
    for (size_t i = 0; i < COUNT_OF(RECIPES); i++) {
        const char *error = optimize_error(load("push-constants-two-through-calls"), RECIPES[i]);
        assert_contains(error, "scaleArgs");
        assert_contains(error, "offsetArgs");
        assert_contains(error, "main, adjust, readOffset");
    }
}

Test(push_constant_cases, with_a_binding)
{
    for (size_t i = 0; i < COUNT_OF(RECIPES); i++) {
        const char *error = optimize_error(load("push-constant-with-binding"), RECIPES[i]);
        assert_contains(error, "offsetArgs");
        assert_contains(error, "Binding");
        assert_contains(error, "DescriptorSet");
    }
}

Test(push_constant_cases, without_a_layout)
{
    for (size_t i = 0; i < COUNT_OF(RECIPES); i++) {
        const char *error = optimize_error(load("push-constant-without-layout"), RECIPES[i]);
        assert_contains(error, "offsetArgs");
        assert_contains(error, "Block");
        assert_contains(error, "Offset");
    }
}
