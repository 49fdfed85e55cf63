/* DebugValues are true: at each checkpoint of a random program, what a debugger would show for a
 * variable is either unknown or what the variable holds there.
 *
 * One build of the program logs its variables itself. In the other, after optimizing, each
 * DebugValue becomes a store to a shadow of its variable, and each checkpoint logs the shadows. */

#include <stdio.h>
#include <string.h>

#include "tests/support/support.h"

enum { SLOTS = 6, SHADOWS = 8, LOG = 16, MAX_CHECKPOINTS = 600, UNKNOWN = 0x7FEDCBA9 };

static const char *const PLACES[SLOTS] = {"a", "b", "c", "d", "p.x", "p.y"};

static unsigned random_below(uint64_t *state, unsigned count)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(*state >> 33) % count;
}

static const char *random_statements(uint64_t *state, unsigned count, unsigned depth)
{
    const char *text = "";
    while (count--) {
        const char *x = PLACES[random_below(state, SLOTS)], *y = PLACES[random_below(state, SLOTS)],
                   *statement;
        unsigned number = random_below(state, 9), kind = random_below(state, depth ? 10 : 6);
        const char *body =
            kind > 5 ? random_statements(state, 1 + random_below(state, 2), depth - 1) : "";
        if (kind < 2)
            statement = format_text("%s = %s * 3 + src[%u];", x, y, number);
        else if (kind == 2)
            statement = format_text("%s = %u;", x, number);
        else if (kind == 3)
            statement = format_text("%s = bounded(%s);", x, y);
        else if (kind == 4)
            statement = format_text("dst[1] ^= %s;", x);
        else if (kind == 5)
            statement = "CHECKPOINT";
        else if (kind < 8)
            statement = format_text("if ((%s & 1) == 0) {\n%s}", x, body);
        else if (kind == 8)
            statement = format_text("[[unroll]] for (int i = 0; i < 2; i++) {\n%s}", body);
        else
            statement = format_text("for (int i = 0; i < src[0]; i++) {\n%s if (%s > 40) { %s = 1; "
                                    "break; } }",
                                    body, x, y);
        text = format_text("%s%s\n%s", text, statement, depth == 2 ? "CHECKPOINT\n" : "");
    }
    return text;
}

static Module compile(const char *statements, bool logs)
{
    const char *checkpoint = "atomicAdd(dst[0], 1);";
    if (logs)
        checkpoint = format_text("{ int n = %d + %d * atomicAdd(dst[0], 1); dst[n] = a; "
                                 "dst[n + 1] = b; dst[n + 2] = c; dst[n + 3] = d; "
                                 "dst[n + 4] = p.x; dst[n + 5] = p.y; }",
                                 LOG, SLOTS);
    return compile_glsl(
        "vulkan1.1", logs ? "comp" : "comp -gV",
        format_text("#version 450\n#extension GL_EXT_control_flow_attributes : require\n"
                    "#define CHECKPOINT %s\nlayout(local_size_x = 1) in;\n"
                    "layout(binding = 0) buffer Dst { int dst[]; };\n"
                    "layout(binding = 1) buffer Src { int src[]; };\n"
                    "int bounded(int v) { if (v > 50) return 7; return v + 1; }\n"
                    "void main() {\nint a = src[1], b = src[2], c = 3, d = 4;\n"
                    "ivec2 p = ivec2(a, 6);\n%s}\n",
                    checkpoint, statements));
}

/* What follows "id = " in the disassembly. */
static const char *definition_of(const char *text, const char *id)
{
    const char *start = format_text("\n%s = ", id), *found = strstr(text, start);
    cr_assert_not_null(found, "%s is not defined", id);
    return found + strlen(start);
}

/* The first slot of a DebugLocalVariable, or -1. */
static int slot_of(const char *text, const char *local)
{
    char string[64], name[64];
    cr_assert_eq(sscanf(definition_of(text, local), "%*s %*s %*s DebugLocalVariable %63s", string),
                 1);
    cr_assert_eq(sscanf(definition_of(text, string), "OpString \"%63[^\"]", name), 1);
    const char *letters = "abcdp", *found = name[1] ? nullptr : strchr(letters, name[0]);
    return found ? (int)(found - letters) : -1;
}

static void put_shadow_stores(FILE *out, const char *text, const char *line, unsigned serial)
{
    char local[64], value[64], index[64] = "", op[64], type[64];
    cr_assert_geq(
        sscanf(strstr(line, "DebugValue"), "DebugValue %63s %63s %*s %63s", local, value, index),
        2);
    cr_assert_eq(sscanf(definition_of(text, value), "%63s %63s", op, type), 2);
    int slot = slot_of(text, local), lanes = slot == 4 && !*index ? 2 : 1;
    slot += *index && index[strlen(index) - 1] == '1';
    for (int lane = 0; slot >= 0 && lane < lanes; lane++) {
        const char *name = format_text("%%shadow%u_%d", serial, lane), *shown = value;
        if (!strcmp(op, "OpUndef")) {
            shown = "%unknown";
        } else if (lanes == 2) {
            shown = format_text("%s_lane", name);
            fprintf(out, "%s = OpCompositeExtract %%int %s %d\n", shown, value, lane);
        }
        fprintf(out, "%s = OpAccessChain %%word %%out %%k0 %%k%d\nOpStore %s %s\n", name,
                SHADOWS + slot + lane, name, shown);
    }
}

static void put_logging(FILE *out, const char *line, unsigned serial)
{
    char count[64];
    cr_assert_eq(sscanf(line, "%63s", count), 1);
    fprintf(out, "%%row%u = OpIMul %%int %s %%k%d\n", serial, count, SLOTS);
    for (int slot = 0; slot < SLOTS; slot++) {
        const char *id = format_text("%%log%u_%d", serial, slot);
        fprintf(out, "%sa = OpAccessChain %%word %%out %%k0 %%k%d\n", id, SHADOWS + slot);
        fprintf(out, "%sb = OpLoad %%int %sa\n", id, id);
        fprintf(out, "%sc = OpIAdd %%int %%row%u %%k%d\n", id, serial, LOG + slot);
        fprintf(out, "%sd = OpAccessChain %%word %%out %%k0 %sc\nOpStore %sd %sb\n", id, id, id,
                id);
    }
}

static void put_declarations(FILE *out)
{
    fprintf(out, "%%word = OpTypePointer StorageBuffer %%int\n");
    fprintf(out, "%%unknown = OpConstant %%int %d\n", UNKNOWN);
    for (int i = 0; i < LOG + SLOTS; i++)
        fprintf(out, "%%k%d = OpConstant %%int %d\n", i, i);
}

static Module instrument(Module module)
{
    const char *text = disassemble(module);
    char *result, output[64] = "", *rest = format_text("%s", text);
    size_t size;
    FILE *out = open_memstream(&result, &size);
    unsigned serial = 0;
    for (const char *line; (line = strsep(&rest, "\n")); serial++) {
        if (strstr(line, " Binding 0"))
            cr_assert_eq(sscanf(line, "OpDecorate %63s", output), 1);
        if (strstr(line, " = OpFunction "))
            put_declarations(out);
        fprintf(out, "%s\n", line);
        if (strstr(line, " DebugFunctionDefinition "))
            fprintf(out, "%%out = OpCopyObject %%_ptr_StorageBuffer_Dst %s\n", output);
        else if (strstr(line, " DebugValue "))
            put_shadow_stores(out, text, line, serial);
        else if (strstr(line, " = OpAtomicIAdd "))
            put_logging(out, line, serial);
    }
    fclose(out);
    Module instrumented = assemble(module.env, result);
    free(result);
    return instrumented;
}

Test(debug_values, show_only_what_the_variable_holds)
{
    skip_without_current_packages();
    const char *input = "3 4 9 2 7 11 6 1 8";
    unsigned known = 0, total = 0;
    for (uint64_t seed = 1; seed <= 6; seed++) {
        uint64_t state = seed;
        const char *statements = random_statements(&state, 30, 2);
        const uint32_t *truth = run_shader(compile(statements, true), .input = input).output;
        Module optimized = optimize(compile(statements, false), "-O");
        const uint32_t *shown = run_shader(instrument(optimized), .input = input).output;
        cr_assert_eq(shown[0], truth[0]);
        cr_assert_leq(truth[0], MAX_CHECKPOINTS);
        for (unsigned i = 0; i < SLOTS * truth[0]; i++, total++) {
            known += shown[LOG + i] != UNKNOWN;
            cr_assert(shown[LOG + i] == UNKNOWN || shown[LOG + i] == truth[LOG + i],
                      "seed %d, checkpoint %u: %s is %d but shows %d\n%s", (int)seed, i / SLOTS,
                      PLACES[i % SLOTS], truth[LOG + i], shown[LOG + i], statements);
        }
    }
    cr_assert_gt(2 * known, total, "only %u of %u values are known", known, total);
}
