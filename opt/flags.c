/* One row for each flag. The same table gives the help text. */
#include "ir/cfg.h"
#include "ir/debug.h"
#include "opt/arguments.h"
#include "opt/linking.h"
#include "opt/recipes.h"
#include "opt/spec_values.h"
#include "opt/specializing.h"
#include "opt/steps.h"
#include "passes/encoding/encoding.h"
#include "passes/inline/inline.h"
#include "passes/legalize/legalize.h"
#include "passes/rewrites/rewrites.h"
#include "passes/specialize/specialize.h"

/* The help text comes last, but for members that few flags have. */
#define STEP(flag, function, features, flag_traits, ...)                                           \
    {.info.name = (flag),                                                                          \
     .step = (function),                                                                           \
     .bits = (features),                                                                           \
     .traits = (flag_traits),                                                                      \
     .info.help = __VA_ARGS__}
#define ON_MODULE(flag, pass, flag_traits, ...)                                                    \
    {.info.name = (flag), .module_pass = (pass), .traits = (flag_traits), .info.help = __VA_ARGS__}
#define ON_FUNCTIONS(flag, pass, flag_traits, ...)                                                 \
    {.info.name = (flag),                                                                          \
     .function_pass = (pass),                                                                      \
     .traits = (flag_traits),                                                                      \
     .info.help = __VA_ARGS__}
#define STEP_WITH(name, argument, parser, function, help, ...)                                     \
    {{name, argument, help}, .parse = (parser), .step_with = (function), __VA_ARGS__}
#define IGNORED(name, argument, bit)                                                               \
    {{name, argument, "Not implemented. It only tunes, so it is accepted with a warning."},        \
     .parse = parse_count,                                                                         \
     .bits = 1 << (bit),                                                                           \
     .support = IS_IGNORED}
#define REFUSED(name) {{name, nullptr, "Not implemented, and an error."}, .support = IS_REFUSED}
#define SWITCH(name, bit, help) {{name, nullptr, help}, .bits = (bit)}
#define VALUE(name, argument, function, help) {{name, argument, help}, .read = (function)}

enum { SIMPLIFY_INSTRUCTIONS = IR_FOLD_CONSTANTS | IR_FOLD_STRUCTURE | IR_FOLD_ALGEBRA };

static const Flag FLAGS[] = {
    STEP("-O", run_recipe, RECIPE_SPEED, LEGALIZES,
         "Legalize, and optimize for speed. Inlines every call that is not marked DontInline."),
    STEP("-Os", run_recipe, RECIPE_SIZE, LEGALIZES,
         "Legalize, and optimize for size. Functions with several callers stay functions."),
    STEP("--fix-dxc", run_recipe, RECIPE_FIX_DXC, LEGALIZES,
         "Make DXC's output valid and trim its capabilities, optimizing no more than that takes."),
    STEP("--legalize-hlsl", run_recipe, RECIPE_LEGALIZE, LEGALIZES,
         "Make the output of an HLSL front end valid: inline, promote, unroll hinted loops, and "
         "repair resources that are chosen at run time."),
    STEP_WITH("--specialize", "ID=VALUE,...", parse_assignments, specialize_module,
              "Set specialization constants by id or name, freeze them, and remove all that "
              "becomes dead. The others stay specializable.",
              .bind = bind_spec_values, .traits = MOVES_HANDLES),

    STEP("--inline-entry-points-exhaustive", inline_calls, PASS_INLINE_ALL, SETTLES | MOVES_HANDLES,
         "Inline every call that is not marked DontInline.",
         .may_apply = may_have_several_functions),
    STEP("--inline-entry-points-opaque", inline_calls, PASS_INLINE_OPAQUE, SETTLES | MOVES_HANDLES,
         "Inline the calls that pass or return resources, and others that are not legal as calls.",
         .may_apply = may_have_several_functions),
    ON_FUNCTIONS("--merge-return", merge_returns, SETTLES | MOVES_HANDLES | COUNTS_EDITS,
                 "Leave each function with one return."),
    ON_MODULE("--wrap-opkill", pass_wrap_kills, 0,
              "Move each OpKill that a continue construct calls into a function of its own, so "
              "that the rest can be inlined.",
              .needs = {SpvOpKill, SpvOpTerminateInvocation}),
    ON_MODULE("--remove-dont-inline", pass_remove_dont_inline, TAKES_OUTLINES | COUNTS_EDITS,
              "Remove DontInline from all functions."),
    ON_FUNCTIONS("--fix-func-call-param", pass_copy_chain_arguments, SETTLES,
                 "Pass a variable, copied in and out, where a call passes an access chain.",
                 .may_apply = may_have_several_functions, .needs = {SpvOpFunctionCall}),

    STEP("--ssa-rewrite", promote, PASS_MAKE_PHIS, SETTLES | MOVES_HANDLES,
         "Replace local variables by values and phis."),
    STEP("--eliminate-local-multi-store", promote, PASS_MAKE_PHIS, SETTLES | MOVES_HANDLES,
         "The same as --ssa-rewrite."),
    STEP("--eliminate-local-single-store", promote, PASS_PROMOTE_WITHOUT_PHIS,
         SETTLES | MOVES_HANDLES, "Replace local variables by values where that takes no phi."),
    STEP("--eliminate-local-single-block", simplify,
         PASS_FORWARD_LOADS | PASS_FORWARD_ONLY_LOCALS | PASS_MERGE_IN_BLOCK, SETTLES,
         "Within each block, reuse what was stored in or loaded from a local variable."),
    STEP_WITH("--scalar-replacement", "N", parse_count, split_aggregates,
              "Split local structs and arrays of at most N members. 0 is no limit, and without a "
              "value N is 100.",
              .default_text = "100"),
    STEP("--private-to-local", localize_globals, 0, SETTLES | COUNTS_EDITS,
         "Make local each Private variable that only one entry function uses.",
         .may_apply = has_private_or_shared_memory),
    ON_FUNCTIONS("--convert-local-access-chains", pass_convert_local_chains, SETTLES,
                 "Replace constant access chains into local variables by extracts and inserts."),
    STEP("--copy-propagate-arrays", promote, PASS_FORWARD_COPIES, 0,
         "Read from the source in place of a local copy, if neither changes."),
    STEP_WITH("--reduce-load-size", "SHARE", parse_share, narrow_loads,
              "Load just the members in use, if they are less than this share of a struct or "
              "array. Without a value it is 0.9.",
              .default_text = "0.9", .traits = COUNTS_EDITS),
    ON_FUNCTIONS("--combine-access-chains", pass_combine_chains, SETTLES,
                 "Join an access chain with the one that it starts from."),

    STEP("--ccp", simplify, IR_FOLD_CONSTANTS | PASS_FOLD_BRANCHES, SETTLES | COUNTS_EDITS,
         "Compute what depends on constants alone, branches included."),
    STEP("--simplify-instructions", simplify, SIMPLIFY_INSTRUCTIONS, SETTLES | MOVES_HANDLES,
         "Fold constants, copies, composites and algebra."),
    STEP("--eliminate-insert-extract", simplify, SIMPLIFY_INSTRUCTIONS, SETTLES | MOVES_HANDLES,
         "The same as --simplify-instructions."),
    STEP("--redundancy-elimination", simplify, PASS_MERGE_VALUES, SETTLES | MOVES_HANDLES,
         "Merge instructions that compute the same value."),
    STEP("--local-redundancy-elimination", simplify, PASS_MERGE_VALUES | PASS_MERGE_IN_BLOCK,
         SETTLES, "Merge instructions that compute the same value in one block."),
    ON_FUNCTIONS("--strength-reduction", pass_reduce_strength, SETTLES,
                 "Multiply integers by powers of two with shifts."),

    STEP("--eliminate-dead-branches", simplify, PASS_FOLD_CONDITIONS | PASS_FOLD_BRANCHES,
         SETTLES | COUNTS_EDITS,
         "Follow branches whose condition is constant, and remove the code that is left out."),
    STEP("--merge-blocks", flatten, PASS_JOIN_BLOCKS, SETTLES,
         "Join each block with its only successor."),
    ON_FUNCTIONS("--cfg-cleanup", ir_update_cfg, SETTLES | COUNTS_EDITS,
                 "Remove unreachable blocks."),
    STEP("--if-conversion", flatten, PASS_MAKE_SELECTS, 0,
         "Turn selections that only compute cheap values into OpSelect."),
    ON_FUNCTIONS("--loop-unroll", unroll, SETTLES | MOVES_HANDLES,
                 "Unroll the loops that are marked Unroll and have a known trip count."),
    ON_FUNCTIONS("--loop-invariant-code-motion", pass_hoist_invariants, SETTLES,
                 "Move what is the same in each iteration ahead of its loop."),

    STEP("--eliminate-dead-code-aggressive", eliminate_dead_code, 0, SETTLES | COUNTS_EDITS,
         "Remove all code, variables, functions, types and constants that no effect depends on."),
    STEP("--eliminate-dead-functions", sweep_module, PASS_SWEEP_FUNCTIONS,
         SETTLES | TAKES_OUTLINES | COUNTS_EDITS,
         "Remove functions that no entry point or export reaches.",
         .may_apply = may_have_several_functions),
    STEP("--eliminate-dead-variables", sweep_module, PASS_SWEEP_VARIABLES,
         SETTLES | IGNORES_BODIES | COUNTS_EDITS,
         "Remove global variables that nothing refers to."),
    STEP("--eliminate-dead-const", sweep_module, PASS_SWEEP_CONSTANTS,
         SETTLES | IGNORES_BODIES | COUNTS_EDITS, "Remove constants that nothing refers to."),
    ON_FUNCTIONS(
        "--eliminate-dead-inserts", prune_values, SETTLES | COUNTS_EDITS,
        "Remove the members and lanes of values that are never read, and what computes them."),
    ON_FUNCTIONS("--vector-dce", prune_values, SETTLES | COUNTS_EDITS,
                 "The same as --eliminate-dead-inserts."),
    ON_MODULE("--eliminate-dead-members", pass_remove_dead_members, COUNTS_EDITS,
              "Remove unused members of uniform blocks, push constants and the shader's own "
              "structs. The others keep their offsets."),
    STEP("--eliminate-dead-input-components", shorten_input_arrays, 0, 0,
         "Cut the unused elements off the end of a vertex shader's input arrays.",
         .may_apply = may_shorten_input_arrays),
    STEP("--remove-unused-interface-variables", trim_interfaces, 0, COUNTS_EDITS,
         "Make each entry point list just what it must. Outputs, and inputs that turn on sample "
         "shading, stay."),
    ON_MODULE("--trim-capabilities", pass_trim_capabilities, MAY_WAIT | COUNTS_EDITS,
              "Remove unused capabilities, and the extensions that only they needed."),

    ON_MODULE("--strip-debug", pass_strip_debug, TAKES_OUTLINES,
              "Remove names, source text, lines and source-level debug information."),
    ON_MODULE(
        "--strip-nonsemantic", pass_strip_non_semantic, TAKES_OUTLINES | COUNTS_EDITS,
        "Remove non-semantic instructions, DebugPrintf included, and reflection decorations."),
    ON_MODULE("--strip-reflect", pass_strip_non_semantic, TAKES_OUTLINES | COUNTS_EDITS,
              "The same as --strip-nonsemantic."),
    STEP("--compact-ids", compact_ids, 0, IGNORES_BODIES | MAY_WAIT,
         "Number the ids without gaps, as most passes do. It undoes --canonicalize-ids."),
    ON_MODULE("--canonicalize-ids", pass_canonicalize_ids, 0,
              "Derive ids from names and content, so that modules compress better together."),
    STEP("--flatten-decorations", already_done, 0, IGNORES_BODIES | COUNTS_EDITS,
         "Replace decoration groups by plain decorations, as is done whenever a module changes.",
         .needs = {SpvOpDecorationGroup}),
    ON_MODULE("--unify-const", pass_unify_constants, IGNORES_BODIES,
              "Merge equal constants and specialization operations, whatever their names."),
    ON_MODULE("--remove-duplicates", pass_remove_duplicates, IGNORES_BODIES | COUNTS_EDITS,
              "Merge equal types, decorations, capabilities, extensions and imports."),

    STEP_WITH(
        "--set-spec-const-default-value", "\"ID:VALUE ...\"", parse_defaults, set_spec_defaults,
        "Set the defaults of specialization constants. Ids that the module lacks are ignored.",
        .traits = IGNORES_BODIES,
        .needs = {SpvOpSpecConstant, SpvOpSpecConstantTrue, SpvOpSpecConstantFalse}),
    ON_MODULE("--freeze-spec-const", pass_freeze_spec_constants, IGNORES_BODIES | COUNTS_EDITS,
              "Make each specialization constant an ordinary one, with its default.",
              .needs = {SpvOpSpecConstant, SpvOpSpecConstantTrue, SpvOpSpecConstantFalse}),
    ON_MODULE("--fold-spec-const-op-composite", pass_fold_spec_constants,
              IGNORES_BODIES | COUNTS_EDITS,
              "Compute the specialization operations and composites whose operands are constants.",
              .needs = {SpvOpSpecConstantOp, SpvOpSpecConstantComposite}),

    ON_FUNCTIONS("--fix-storage-class", pass_fix_storage_classes, SETTLES,
                 "Give each derived pointer the storage class of its variable."),
    ON_FUNCTIONS("--interpolate-fixup", pass_fix_interpolants, SETTLES,
                 "Give InterpolateAt... a pointer to the input in place of its value."),
    ON_MODULE("--fix-opextinst-opcodes", pass_declare_forward_references, IGNORES_BODIES,
              "Use OpExtInstWithForwardRefsKHR just where debug information refers forward.",
              .may_apply = ir_has_debug_info),
    ON_MODULE("--legalize-multidim-array", pass_flatten_descriptor_arrays, 0,
              "Give each array of arrays of resources one dimension."),
    ON_MODULE("--spread-volatile-semantics", pass_mark_volatile_built_ins, MAY_WAIT,
              "Make volatile the built-ins that can change during an invocation.",
              .may_apply = lists_volatile_built_ins),
    ON_MODULE("--upgrade-memory-model", pass_upgrade_memory_model, 0,
              "Change from the GLSL450 memory model to Vulkan's."),

    STEP("--descriptor-scalar-replacement", split_descriptors,
         PASS_SPLIT_ARRAYS | PASS_SPLIT_STRUCTS, MOVES_HANDLES,
         "Give each resource in an array or struct a variable and a binding of its own. Indices "
         "must be constants."),
    STEP("--descriptor-array-scalar-replacement", split_descriptors, PASS_SPLIT_ARRAYS,
         MOVES_HANDLES, "The same, for arrays alone."),
    STEP("--descriptor-composite-scalar-replacement", split_descriptors, PASS_SPLIT_STRUCTS,
         MOVES_HANDLES, "The same, for structs and arrays of structs alone."),
    ON_FUNCTIONS(
        "--replace-desc-array-access-using-var-index", pass_branch_on_descriptor_indices, SETTLES,
        "Replace each variable index into an array of resources by a branch with constant ones."),
    STEP_WITH("--convert-to-sampled-image", "\"SET:BINDING ...\"", parse_bindings, combine_samplers,
              "Turn the images at those bindings into combined images and samplers.",
              .may_apply = has_separate_images),
    ON_MODULE("--split-combined-image-sampler", pass_split_combined_samplers, 0,
              "Replace each combined image and sampler by NAME_image and NAME_sampler, at the same "
              "binding.",
              .may_apply = has_combined_samplers, .needs = {SpvOpTypeSampledImage}),
    ON_MODULE(
        "--resolve-binding-conflicts", pass_resolve_binding_conflicts,
        IGNORES_BODIES | COUNTS_EDITS,
        "Move bindings up until no entry point uses one twice. A sampler goes after its image.",
        .may_apply = may_share_bindings),
    STEP_WITH("--switch-descriptorset", "FROM:TO", parse_pair, switch_descriptor_set,
              "Move all resources of one descriptor set to another.",
              .traits = TAKES_OUTLINES | COUNTS_EDITS),

    ON_FUNCTIONS("--relax-float-ops", pass_relax_floats, SETTLES,
                 "Mark all 32-bit float operations RelaxedPrecision."),
    ON_MODULE("--convert-relaxed-to-half", pass_relaxed_to_half, 0,
              "Compute in 16-bit floats what is marked RelaxedPrecision."),
    ON_MODULE(
        "--graphics-robust-access", pass_clamp_indices, 0,
        "Clamp each index into an array, matrix or vector. It fails where a size cannot be known."),
    STEP_WITH("--modify-maximal-reconvergence", "add|remove", parse_add_or_remove,
              set_maximal_reconvergence,
              "Add the MaximallyReconvergesKHR execution mode to all entry points, or remove it.",
              .traits = TAKES_OUTLINES),

    VALUE("--entry-point", "NAME[:STAGE]", read_entry_point,
          "Keep this entry point, and remove all that only the others need. May be repeated."),
    VALUE("--rename-entry-point", "OLD:NEW", read_renaming,
          "Rename an entry point. OLD may be NAME:STAGE. May be repeated."),
    VALUE("--for", "hlsl|msl|glsl", read_language,
          "Prepare the module for SPIRV-Cross, after all other passes: repair it, and remove what "
          "is dead, but keep interfaces, names, functions and loops."),
    VALUE("--report", "json|text", read_report_format,
          "Print what each entry point uses, and what was removed or repaired. It needs no -o."),
    VALUE("--uniform-to-push-constant", "SET:BINDING", read_push_constant_buffer,
          "Turn that uniform buffer into a push-constant block with the same offsets, after all "
          "passes. May be repeated."),
    VALUE("--max-push-constant-size", "BYTES", read_push_constant_size,
          "Fail if an entry point uses a larger push-constant block."),
    SWITCH("--preserve-interface", PRESERVE_INTERFACE,
           "Keep the unused inputs, outputs and descriptors that an entry point lists."),
    SWITCH("--preserve-bindings", PRESERVE_BINDINGS, "Keep unused descriptors."),
    SWITCH("--preserve-spec-constants", PRESERVE_SPEC_CONSTANTS,
           "Keep unused specialization constants."),
    VALUE("--target-env", "ENV", read_environment,
          "Validate for this environment, such as vulkan1.3. The default is spv1.6."),
    VALUE("--max-id-bound", "N", read_max_id_bound,
          "Allow ids up to this bound, which is at least the default, 4194303."),
    SWITCH("--skip-validation", SKIP_VALIDATION, "Do not validate the result."),
    SWITCH("--validate-after-all", VALIDATE_AFTER_ALL, "Validate after each pass."),
    SWITCH("--print-all", PRINT_ALL, "Print the module before each pass and after the last."),
    SWITCH("--time-report", TIME_REPORT, "Print the time that each pass takes."),
    SWITCH("--before-hlsl-legalization", BEFORE_HLSL_LEGALIZATION,
           "Let the validator accept a module that has not been legalized yet."),
    SWITCH("--relax-logical-pointer", RELAX_LOGICAL_POINTER,
           "Let the validator accept pointers in variables and as results."),
    SWITCH("--relax-block-layout", RELAX_BLOCK_LAYOUT,
           "Validate with the layout rules of VK_KHR_relaxed_block_layout."),
    SWITCH("--relax-struct-store", RELAX_STRUCT_STORE,
           "Let the validator accept a store to a struct of another type with the same layout."),
    SWITCH("--scalar-block-layout", SCALAR_BLOCK_LAYOUT,
           "Validate with the layout rules of VK_EXT_scalar_block_layout."),
    SWITCH("--workgroup-scalar-block-layout", WORKGROUP_SCALAR_BLOCK_LAYOUT,
           "Validate Workgroup blocks with scalar layout rules."),
    SWITCH("--skip-block-layout", SKIP_BLOCK_LAYOUT, "Do not validate the layout of blocks."),

    IGNORED("--code-sink", nullptr, 0),
    IGNORED("--loop-fission", "N", 1),
    IGNORED("--loop-fusion", "N", 2),
    IGNORED("--loop-peeling", nullptr, 3),
    IGNORED("--loop-peeling-threshold", "N", 4),
    IGNORED("--loop-unroll-partial", "N", 5),
    IGNORED("--loop-unswitch", nullptr, 6),
    REFUSED("--amd-ext-to-khr"),
    REFUSED("--convert-to-untyped"),
    REFUSED("--replace-invalid-opcode"),
    REFUSED("--struct-packing"),
    REFUSED("--workaround-1209"),
};

const Flag *flag_at(size_t index)
{
    return index < IR_LENGTH(FLAGS) ? &FLAGS[index] : nullptr;
}
