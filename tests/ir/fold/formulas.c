#include "tests/ir/fold/formulas.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/ir/fold/operands.h"

/* One invocation for each draw. A slot of the input holds one operand of every draw. */
enum { DRAWS = 16, MAX_SLOTS = 128, MAX_STACK = 8 };
static const char LETTERS[] = "abcdestfgxyzp", UNKNOWNS[] = "xyzp";
enum { LETTER_COUNT = sizeof LETTERS - 1 };

typedef struct {
    Scalar type;
    unsigned id;
} Value;

typedef struct {
    Scalar type;
    FloatMode mode;
    const char *execution_mode;
    uint64_t slots[MAX_SLOTS][DRAWS]; /* The letters, then the numbers. */
    unsigned slot_count, next_id;
    Value loads[MAX_SLOTS];
    FILE *notes, *constants, *code;
} Writer;

static const Scalar U32 = {'u', 32}, U64 = {'u', 64}, BOOLEAN = {'b', 1};

static Scalar parse_type(const char *name)
{
    return (Scalar){name[0], (unsigned)strtoul(name + 1, nullptr, 10)};
}

static Value start_instruction(Writer *writer, FILE *section, const char *opcode, Scalar type)
{
    Value value = {type, ++writer->next_id};
    fprintf(section, "\n%%v%u = Op%s %%%c%u", value.id, opcode, type.kind, type.width);
    return value;
}

static Value convert(Writer *writer, const char *opcode, Scalar type, Value value)
{
    Value result = start_instruction(writer, writer->code, opcode, type);
    fprintf(writer->code, " %%v%u", value.id);
    return result;
}

/* Between a type and the 64 bits that hold it in a buffer. */
static Value move_bits(Writer *writer, Scalar type, Value value)
{
    if (value.type.kind != 'u')
        value = convert(writer, "Bitcast", (Scalar){'u', value.type.width}, value);
    if (value.type.width != type.width)
        value = convert(writer, "UConvert", (Scalar){'u', type.width}, value);
    return type.kind == 'u' ? value : convert(writer, "Bitcast", type, value);
}

/* The assembler takes raw words after "!", which NaN needs. */
static Value constant(Writer *writer, Scalar type, uint64_t bits)
{
    if (type.kind == 'i' && type.width < 32 && bits >> (type.width - 1))
        bits |= UINT64_MAX << type.width;
    Value value = start_instruction(writer, writer->constants, "Constant", type);
    fprintf(writer->constants, " !%u", (uint32_t)bits);
    if (type.width == 64)
        fprintf(writer->constants, " !%u", (uint32_t)(bits >> 32));
    return value;
}

static unsigned slot_pointer(Writer *writer, const char *buffer, unsigned slot)
{
    unsigned id = ++writer->next_id;
    fprintf(writer->code, "\n%%v%u = OpAccessChain %%slot %%%s %%zero %%v%u %%draw", id, buffer,
            constant(writer, U32, slot).id);
    return id;
}

static unsigned slot_of(Writer *writer, const char *token)
{
    if (isalpha(token[0]))
        return strchr(LETTERS, token[0]) - LETTERS;
    uint64_t bits = bits_of_number(writer->type, strtod(token, nullptr));
    unsigned slot = LETTER_COUNT;
    while (slot < writer->slot_count && writer->slots[slot][0] != bits)
        slot++;
    for (unsigned draw = 0; draw < DRAWS; draw++)
        writer->slots[slot][draw] = bits;
    writer->slot_count += slot == writer->slot_count;
    return slot;
}

/* With a `draw` of DRAWS, nothing is a constant. */
static Value operand(Writer *writer, const char *token, unsigned draw)
{
    unsigned slot = slot_of(writer, token);
    if (draw < DRAWS && !strchr(UNKNOWNS, token[0]))
        return constant(writer, writer->type, writer->slots[slot][draw]);
    if (!writer->loads[slot].id) {
        Value pointer = {U64, slot_pointer(writer, "src", slot)};
        writer->loads[slot] =
            move_bits(writer, writer->type, convert(writer, "Load", U64, pointer));
    }
    return writer->loads[slot];
}

static bool is_among(const char *name, const char *names)
{
    return strstr(names, format_text(" %s ", name));
}

static unsigned operand_count(const char *name)
{
    if (!strcmp(name, "BitFieldInsert"))
        return 4;
    if (strstr(name, "Clamp") || strstr(name, "BitField") ||
        is_among(name, " Select .FMix .Fma .SmoothStep "))
        return 3;
    if (name[0] == '.')
        return strstr(name, "Min") || strstr(name, "Max") || is_among(name, " .Step .Pow .Atan2 ")
                   ? 2
                   : 1;
    return strstr(name, "Convert") || strstr(name, "Negate") ||
                   is_among(name, " Not LogicalNot Bitcast BitCount BitReverse IsNan IsInf ")
               ? 1
               : 2;
}

static Value apply(Writer *writer, char *token, const Value *operands, unsigned count)
{
    const char *name = strsep(&token, ":");
    bool asks = strstr(name, "Equal") || strstr(name, "Than") || !strncmp(name, "Is", 2);
    Scalar type = token ? parse_type(token) : asks ? BOOLEAN : operands[count == 3].type;
    Value result = start_instruction(writer, writer->code, name[0] == '.' ? "ExtInst" : name, type);
    if (name[0] == '.')
        fprintf(writer->code, " %%glsl %s", name + 1);
    for (unsigned i = 0; i < count; i++)
        fprintf(writer->code, " %%v%u", operands[i].id);
    if (writer->mode != FREE && type.kind == 'f')
        fprintf(writer->notes, "OpDecorate %%v%u NoContraction\n", result.id);
    return result;
}

static Value choose(Writer *writer, Value condition, Value a, Value b)
{
    return apply(writer, (char[]){"Select"}, (Value[]){condition, a, b}, 3);
}

static Value evaluate(Writer *writer, const char *formula, unsigned draw)
{
    Value stack[MAX_STACK] = {};
    unsigned depth = 0;
    for (char *rest = format_text("%s", formula), *token; (token = strsep(&rest, " "));) {
        if (!isupper(token[token[0] == '.'])) {
            stack[depth++] = operand(writer, token, draw);
            continue;
        }
        unsigned count = operand_count(format_text("%.*s", (int)strcspn(token, ":"), token));
        cr_assert(count <= depth, "%s lacks operands", formula);
        depth -= count - 1;
        stack[depth - 1] = apply(writer, token, stack + depth - 1, count);
    }
    cr_assert(depth == 1, "%s has too many operands", formula);
    if (stack[0].type.kind == 'b')
        return choose(writer, stack[0], constant(writer, U32, 1), constant(writer, U32, 0));
    return stack[0];
}

/* Each invocation keeps the result of its own draw. */
static Scalar write_rule(Writer *writer, const char *formula, unsigned slot, unsigned folded_draws)
{
    Value result = evaluate(writer, formula, folded_draws ? 0 : DRAWS);
    for (unsigned draw = 1; draw < folded_draws; draw++) {
        Value value = evaluate(writer, formula, draw);
        Value is_mine = start_instruction(writer, writer->code, "IEqual", BOOLEAN);
        fprintf(writer->code, " %%draw %%v%u", constant(writer, U32, draw).id);
        result = choose(writer, is_mine, value, result);
    }
    unsigned bits = move_bits(writer, U64, result).id, pointer = slot_pointer(writer, "dst", slot);
    fprintf(writer->code, "\nOpStore %%v%u %%v%u", pointer, bits);
    return result.type;
}

static const char FRAME[] =
    "OpCapability Shader OpCapability Int8 OpCapability Int16 OpCapability Int64\n"
    "OpCapability Float16 OpCapability Float64 %1$s\n"
    "%%glsl = OpExtInstImport \"GLSL.std.450\" OpMemoryModel Logical GLSL450\n"
    "OpEntryPoint GLCompute %%main \"main\" %%index %%dst %%src\n"
    "OpExecutionMode %%main LocalSize %6$d 1 1 %2$s\n"
    "OpDecorate %%index BuiltIn LocalInvocationIndex\n"
    "OpDecorate %%row ArrayStride 8 OpDecorate %%rows ArrayStride %7$d\n"
    "OpDecorate %%block Block OpMemberDecorate %%block 0 Offset 0\n"
    "OpDecorate %%dst DescriptorSet 0 OpDecorate %%dst Binding 0\n"
    "OpDecorate %%src DescriptorSet 0 OpDecorate %%src Binding 1\n%3$s"
    "%%void = OpTypeVoid %%signature = OpTypeFunction %%void %%b1 = OpTypeBool\n"
    "%%u8 = OpTypeInt 8 0 %%u16 = OpTypeInt 16 0 %%u32 = OpTypeInt 32 0 %%u64 = OpTypeInt 64 0\n"
    "%%i8 = OpTypeInt 8 1 %%i16 = OpTypeInt 16 1 %%i32 = OpTypeInt 32 1 %%i64 = OpTypeInt 64 1\n"
    "%%f16 = OpTypeFloat 16 %%f32 = OpTypeFloat 32 %%f64 = OpTypeFloat 64\n"
    "%%zero = OpConstant %%u32 0 %%draws = OpConstant %%u32 %6$d\n"
    "%%row = OpTypeArray %%u64 %%draws %%rows = OpTypeRuntimeArray %%row\n"
    "%%block = OpTypeStruct %%rows %%buffer = OpTypePointer StorageBuffer %%block\n"
    "%%slot = OpTypePointer StorageBuffer %%u64 %%input = OpTypePointer Input %%u32\n"
    "%%dst = OpVariable %%buffer StorageBuffer %%src = OpVariable %%buffer StorageBuffer\n"
    "%%index = OpVariable %%input Input %4$s\n"
    "%%main = OpFunction %%void None %%signature %%entry = OpLabel\n"
    "%%draw = OpLoad %%u32 %%index %5$s\nOpReturn OpFunctionEnd\n";

static Module write_module(Writer *writer, const Rule *rules, size_t count, unsigned folded_draws,
                           Scalar *result_types)
{
    char *notes, *constants, *code;
    size_t sizes[3];
    writer->notes = open_memstream(&notes, &sizes[0]);
    writer->constants = open_memstream(&constants, &sizes[1]);
    writer->code = open_memstream(&code, &sizes[2]);
    memset(writer->loads, 0, sizeof writer->loads);
    for (size_t i = 0; i < count; i++)
        result_types[i] = write_rule(writer, rules[i].formula, i, folded_draws);
    fclose(writer->notes);
    fclose(writer->constants);
    fclose(writer->code);
    const char *mode = writer->execution_mode, *capability = "";
    if (mode)
        capability = format_text("OpCapability %.*s", (int)strcspn(mode, " "), mode);
    const char *text =
        format_text(FRAME, capability, mode ? format_text("OpExecutionMode %%main %s", mode) : "",
                    notes, constants, code, DRAWS, 8 * DRAWS);
    free(notes);
    free(constants);
    free(code);
    return assemble("vulkan1.2", text);
}

static Writer *new_writer(const char *type, FloatMode mode)
{
    Writer *writer = allocate_for_test(sizeof *writer);
    *writer = (Writer){.type = parse_type(type), .mode = mode, .slot_count = LETTER_COUNT};
    if (mode == STRICT)
        writer->execution_mode = format_text("SignedZeroInfNanPreserve %u", writer->type.width);
    return writer;
}

static const char *input_of(const Writer *writer)
{
    char *text = allocate_for_test(sizeof writer->slots * 3), *end = text;
    for (unsigned slot = 0; slot < writer->slot_count; slot++)
        for (unsigned draw = 0; draw < DRAWS; draw++)
            end += sprintf(end, "%u %u ", (uint32_t)writer->slots[slot][draw],
                           (uint32_t)(writer->slots[slot][draw] >> 32));
    return text;
}

static const char *describe_draw(const Writer *writer, unsigned draw)
{
    const char *text = "";
    for (unsigned slot = 0; slot < LETTER_COUNT; slot++)
        text = format_text("%s %c=%#" PRIx64, text, LETTERS[slot], writer->slots[slot][draw]);
    return text;
}

void assert_folds_like_execution(const char *type, FloatMode mode, const Rule *rules, size_t count)
{
    cr_assert(count <= MAX_SLOTS);
    setenv("GALLIVM_PERF", "nopt", 0); /* Compiling takes nearly all of lavapipe's time. */
    Writer *writer = new_writer(type, mode);
    for (unsigned slot = 0; slot < LETTER_COUNT; slot++)
        for (unsigned draw = 0; draw < DRAWS; draw++)
            writer->slots[slot][draw] = draw_operand(writer->type, mode, LETTERS[slot]);
    Scalar types[MAX_SLOTS];
    Module executed = write_module(writer, rules, count, 0, types);
    Module folded = optimize(write_module(writer, rules, count, DRAWS, types), "-O");
    uint64_t wanted[MAX_SLOTS * DRAWS], found[MAX_SLOTS * DRAWS];
    memcpy(wanted, run_shader(executed, .input = input_of(writer)).output, sizeof wanted);
    memcpy(found, run_shader(folded, .input = input_of(writer)).output, sizeof found);
    for (size_t i = 0; i < count * DRAWS; i++)
        if (!results_agree(types[i / DRAWS], mode, wanted[i], found[i]))
            cr_expect_fail("%s, mode %d: \"%s\" runs to %#" PRIx64 " but folds to %#" PRIx64
                           " for%s",
                           type, mode, rules[i / DRAWS].formula, wanted[i], found[i],
                           describe_draw(writer, i % DRAWS));
}

Module fold_formula(const char *type, const char *formula, const char *execution_mode)
{
    /* No letter is an identity, and every operation is defined. */
    static const double integers[] = {5, 6, 9, 4, 2, 1, 2, 3, 4};
    static const double floats[] = {1.5, 2.75, 3.25, 4, 2, 0.25, 0.75};
    Writer *writer = new_writer(type, FREE);
    writer->execution_mode = execution_mode;
    bool is_float = writer->type.kind == 'f';
    for (size_t i = 0; i < (is_float ? COUNT_OF(floats) : COUNT_OF(integers)); i++)
        writer->slots[i][0] = bits_of_number(writer->type, (is_float ? floats : integers)[i]);
    Scalar result_type;
    return optimize(write_module(writer, &(Rule){formula, nullptr}, 1, 1, &result_type), "-O");
}

static size_t code_size(Module module)
{
    size_t size = 0;
    module_foreach (module, instruction)
        size = opcode_of(instruction) == SpvOpLabel ? 0 : size + 1;
    return size;
}

void assert_rules_apply(const char *type, const Rule *rules, size_t count)
{
    for (const Rule *rule = rules; rule < rules + count; rule++)
        if (rule->simpler)
            cr_expect(code_size(fold_formula(type, rule->formula, nullptr)) <=
                          code_size(fold_formula(type, rule->simpler, nullptr)),
                      "\"%s\" does not become \"%s\"", rule->formula, rule->simpler);
}
