/* Compares two modules without regard to ids.
 *
 * Each instruction gets a hash of its literals, of the hashes of what it refers to, of its names
 * and decorations, and of the instruction that follows it in its block. A few rounds spread these
 * far enough to tell instructions apart. The two modules must then hold the same hashes. */

#include <spirv-tools/libspirv.h>
#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>
#include <string.h>

#include "tests/support/inspect.h"
#include "tests/support/text.h"

enum { ROUNDS = 6 };

/* What instructions such as OpLine put in force until the end of the block. */
typedef enum { CORE_LINE, DEBUG_LINE, DEBUG_SCOPE, LOCATION_KIND_COUNT } LocationKind;

typedef struct {
    const uint32_t *words; /* Null for a location that is not in force. */
    const bool *is_id;     /* For each word. */
} Operands;

typedef struct {
    Operands operands;
    Operands location[LOCATION_KIND_COUNT];
    uint32_t result;
    bool in_function;
    uint64_t hash;
} Instruction;

typedef struct {
    Module module;
    Instruction *instructions;
    size_t count;
    uint64_t *hash_of_id;
    const uint32_t *next_words;
    Operands location[LOCATION_KIND_COUNT];
    uint32_t debug_set;
    bool in_function;
} Graph;

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9e3779b97f4a7c15u + 1;
    return hash ^ hash >> 29;
}

static bool refers_to_id(spv_operand_type_t type)
{
    return type == SPV_OPERAND_TYPE_ID || type == SPV_OPERAND_TYPE_TYPE_ID ||
           type == SPV_OPERAND_TYPE_RESULT_ID || type == SPV_OPERAND_TYPE_SCOPE_ID ||
           type == SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID;
}

static bool ends_block(SpvOp opcode)
{
    return (opcode >= SpvOpBranch && opcode <= SpvOpUnreachable) ||
           opcode == SpvOpTerminateInvocation || opcode == SpvOpIgnoreIntersectionKHR ||
           opcode == SpvOpTerminateRayKHR || opcode == SpvOpEmitMeshTasksEXT;
}

static bool update_location(Graph *graph, Operands operands)
{
    const uint32_t *words = operands.words;
    bool is_debug = opcode_of(words) == SpvOpExtInst && words[3] == graph->debug_set;
    uint32_t debug_opcode = is_debug ? words[4] : 0;
    if (opcode_of(words) == SpvOpLine)
        graph->location[CORE_LINE] = operands;
    else if (opcode_of(words) == SpvOpNoLine)
        graph->location[CORE_LINE].words = nullptr;
    else if (debug_opcode == NonSemanticShaderDebugInfo100DebugLine)
        graph->location[DEBUG_LINE] = operands;
    else if (debug_opcode == NonSemanticShaderDebugInfo100DebugNoLine)
        graph->location[DEBUG_LINE].words = nullptr;
    else if (debug_opcode == NonSemanticShaderDebugInfo100DebugScope)
        graph->location[DEBUG_SCOPE] = operands;
    else if (debug_opcode == NonSemanticShaderDebugInfo100DebugNoScope)
        graph->location[DEBUG_SCOPE].words = nullptr;
    else
        return false;
    return true;
}

static spv_result_t add_instruction(void *context, const spv_parsed_instruction_t *parsed)
{
    Graph *graph = context;
    bool *is_id = allocate_for_test(parsed->num_words);
    for (size_t i = 0; i < parsed->num_operands; i++)
        is_id[parsed->operands[i].offset] = refers_to_id(parsed->operands[i].type);
    Operands operands = {graph->next_words, is_id};
    graph->next_words += parsed->num_words;
    if (update_location(graph, operands))
        return SPV_SUCCESS;

    SpvOp opcode = opcode_of(operands.words);
    if (opcode == SpvOpExtInstImport &&
        strstr((const char *)&operands.words[2], "Shader.DebugInfo"))
        graph->debug_set = parsed->result_id;
    if (opcode == SpvOpFunction || opcode == SpvOpFunctionEnd)
        graph->in_function = opcode == SpvOpFunction;
    Instruction *instruction = &graph->instructions[graph->count++];
    *instruction = (Instruction){
        .operands = operands, .result = parsed->result_id, .in_function = graph->in_function};
    if (graph->in_function && opcode != SpvOpLabel)
        memcpy(instruction->location, graph->location, sizeof graph->location);
    if (ends_block(opcode))
        memset(graph->location, 0, sizeof graph->location);
    return SPV_SUCCESS;
}

static Graph parse(Module module)
{
    Graph graph = {
        .module = module,
        .instructions = allocate_for_test(count_instructions(module) * sizeof(Instruction)),
        .hash_of_id = allocate_for_test(id_bound_of(module) * sizeof(uint64_t)),
        .next_words = module.words + MODULE_HEADER_WORDS,
    };
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    if (spvBinaryParse(context, &graph, module.words, module.word_count, nullptr, add_instruction,
                       nullptr) != SPV_SUCCESS)
        fail_test("cannot parse %s", module.name);
    spvContextDestroy(context);
    return graph;
}

static bool annotates_first_operand(SpvOp opcode)
{
    return opcode == SpvOpName || opcode == SpvOpMemberName || opcode == SpvOpDecorate ||
           opcode == SpvOpMemberDecorate;
}

static uint64_t hash_operands(const Graph *graph, Operands operands)
{
    const uint32_t *words = operands.words;
    uint64_t hash = 0;
    for (uint32_t i = 0; words && i < length_of(words); i++)
        hash = mix(hash, operands.is_id[i] ? graph->hash_of_id[words[i]] : words[i]);
    return hash;
}

static void refine_hashes(Graph *graph)
{
    uint64_t *refined = allocate_for_test(id_bound_of(graph->module) * sizeof *refined);
    for (size_t i = 0; i < graph->count; i++) {
        Instruction *instruction = &graph->instructions[i];
        const uint32_t *words = instruction->operands.words;
        uint64_t hash = hash_operands(graph, instruction->operands);
        for (int kind = 0; kind < LOCATION_KIND_COUNT; kind++)
            hash = mix(hash, hash_operands(graph, instruction->location[kind]));
        if (instruction->in_function && !ends_block(opcode_of(words)))
            hash = mix(hash, instruction[1].hash);
        instruction->hash = hash;
        refined[annotates_first_operand(opcode_of(words)) ? words[1] : instruction->result] += hash;
    }
    graph->hash_of_id = refined;
}

static size_t count_hash(const Graph *graph, uint64_t hash)
{
    size_t count = 0;
    for (size_t i = 0; i < graph->count; i++)
        count += graph->instructions[i].hash == hash;
    return count;
}

static const char *find_unmatched(const Graph *graph, const Graph *other)
{
    for (size_t i = 0; i < graph->count; i++) {
        const Instruction *instruction = &graph->instructions[i];
        SpvOp opcode = opcode_of(instruction->operands.words);
        bool may_merge = opcode >= SpvOpConstantTrue && opcode <= SpvOpConstantNull;
        size_t needed = may_merge ? 1 : count_hash(graph, instruction->hash);
        if (count_hash(other, instruction->hash) < needed)
            return format_text("%s has no match for the Op%s at byte %#zx of %s",
                               other->module.name, spvOpcodeString(opcode),
                               (size_t)(instruction->operands.words - graph->module.words) *
                                   sizeof(uint32_t),
                               graph->module.name);
    }
    return nullptr;
}

const char *find_difference(Module before, Module after)
{
    if (before.words[1] != after.words[1])
        return format_text("%s has another SPIR-V version", after.name);
    Graph first = parse(before), second = parse(after);
    const char *difference = nullptr;
    /* Checking every round reports a difference before it has spread to its neighbours. */
    for (int round = 0; round < ROUNDS && !difference; round++) {
        refine_hashes(&first);
        refine_hashes(&second);
        difference = find_unmatched(&first, &second);
        if (!difference)
            difference = find_unmatched(&second, &first);
    }
    return difference;
}

void assert_equivalent(Module before, Module after)
{
    const char *difference = find_difference(before, after);
    if (difference)
        fail_test("%s", difference);
}
