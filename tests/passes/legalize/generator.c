#include "tests/passes/legalize/generator.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/passes/legalize/shaders.h"

enum { MAX_FUNCTIONS = 3, MAX_PARAMETERS = 3, MAX_VARIABLES = 16, MAX_DEPTH = 3 };

/* Each module leaves some of these out, so that the others meet more often. */
typedef enum {
    LOOPS,
    SWITCHES,
    RETURNS,
    STATICS,
    AGGREGATES,
    HEAP,
    NON_UNIFORM,
    DIVERGENCE,
} Feature;

typedef enum { RESOURCE, SAMPLER, WORD, ROW, MATERIAL, MATERIALS, TYPE_COUNT, VOID } TypeIndex;

static const struct {
    const char *name;
    unsigned count;
    bool is_array;
    TypeIndex members[4];
} TYPES[] = {
    [RESOURCE] = {.name = "%handle"},
    [SAMPLER] = {.name = "%sampler"},
    [WORD] = {.name = "%uint"},
    [ROW] = {"%row", 3, true, {RESOURCE, RESOURCE, RESOURCE}},
    [MATERIAL] = {"%material", 4, false, {RESOURCE, WORD, SAMPLER, ROW}},
    [MATERIALS] = {"%materials", 2, true, {MATERIAL, MATERIAL}},
    [VOID] = {.name = "%void"},
};

/* Each gives the first texel or word, whose value names the resource. */
static const char *const READERS[] = {
    "sample",     "sample",       "fetch",       "sample combined", "fetch combined",
    "read image", "image atomic", "fetch texel", "read constant",   "read buffer block",
    "read buffer"};

typedef const char *Id;

typedef struct {
    Id id;
    TypeIndex type;
    const char *storage;
} Variable;

typedef struct {
    TypeIndex result, parameters[MAX_PARAMETERS];
    unsigned parameter_count;
} Signature;

typedef struct {
    FILE *file;
    char *text;
    size_t size;
} Section;

typedef struct {
    uint64_t state;
    unsigned features, next_id;
    const Consumer *consumer;
    bool is_buffer, has_buffers; /* They differ in the twin, which must draw the same numbers. */
    Section annotations, declarations, functions, locals, code;
    Signature signatures[MAX_FUNCTIONS];
    unsigned function_count; /* Those that are finished, and so may be called. */
    Variable variables[MAX_VARIABLES];
    unsigned variable_count;
    /* The function at hand. */
    TypeIndex result;
    unsigned depth, calls_left;
    Id counter, merge, latch; /* Of the innermost loop. */
} Generator;

static unsigned below(Generator *g, unsigned limit)
{
    g->state = g->state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(g->state >> 33) % limit;
}

static bool has(const Generator *g, Feature feature)
{
    return g->features >> feature & 1;
}

static void open_section(Section *section)
{
    section->file = open_memstream(&section->text, &section->size);
}

static const char *close_section(Section *section)
{
    cr_assert(fclose(section->file) == 0);
    const char *text = format_text("%s", section->text);
    free(section->text);
    return text;
}

static void put(const Section *section, const char *text)
{
    cr_assert(fprintf(section->file, "%s\n", text) > 0);
}

#define emit_to(section, ...) put(&(section), format_text(__VA_ARGS__))
#define emit(g, ...) emit_to((g)->code, __VA_ARGS__)
#define compute(g, ...) define(g, &(g)->code, format_text(__VA_ARGS__))

static Id new_id(Generator *g)
{
    return format_text("%%v%u", g->next_id++);
}

static Id define(Generator *g, const Section *section, const char *instruction)
{
    Id id = new_id(g);
    emit_to(*section, "%s = %s", id, instruction);
    return id;
}

static Id constant(Generator *g, unsigned value)
{
    return define(g, &g->declarations, format_text("OpConstant %%uint %u", value));
}

static Id new_local(Generator *g, TypeIndex type)
{
    return define(g, &g->locals, format_text("OpVariable %%Function%u Function", type));
}

static bool diverges(Generator *g)
{
    return has(g, DIVERGENCE) && below(g, 2);
}

/* A run-time number below `limit`, which changes from one iteration to the next. */
static Id number(Generator *g, unsigned limit, bool by_lane)
{
    Id word = compute(g, "OpLoad %%uint %s", compute(g, "OpAccessChain %%push_word %%push %%u0"));
    if (by_lane)
        word = compute(g, "OpIAdd %%uint %s %s", word, compute(g, "OpLoad %%uint %%lane"));
    if (g->counter)
        word = compute(g, "OpIAdd %%uint %s %s", word, compute(g, "OpLoad %%uint %s", g->counter));
    word = compute(g, "OpIMul %%uint %s %s", word, constant(g, below(g, INT32_MAX) | 1));
    word = compute(g, "OpShiftRightLogical %%uint %s %%u8", word);
    return compute(g, "OpUMod %%uint %s %%u%u", word, limit);
}

static Id condition(Generator *g)
{
    return compute(g, "OpIEqual %%bool %s %%u0", number(g, 2, diverges(g)));
}

/* HLSL wants NonUniformResourceIndex on an index of a descriptor that differs by invocation. */
static Id index_below(Generator *g, unsigned limit, bool is_descriptor)
{
    if (below(g, 2))
        return format_text("%%u%u", below(g, limit));
    bool by_lane = diverges(g) && (!is_descriptor || has(g, NON_UNIFORM));
    Id index = number(g, limit, by_lane);
    if (by_lane && has(g, NON_UNIFORM)) {
        index = compute(g, "OpCopyObject %%uint %s", index);
        emit_to(g->annotations, "OpDecorate %s NonUniform", index);
    }
    return index;
}

static bool holds(TypeIndex outer, TypeIndex inner)
{
    return outer == inner || (outer >= MATERIAL && inner < outer) ||
           (outer == ROW && inner == RESOURCE);
}

/* A pointer to a variable or a part of one, or null if none has that type. */
static Id place(Generator *g, TypeIndex type)
{
    unsigned start = below(g, MAX_VARIABLES);
    for (unsigned i = 0; i < g->variable_count; i++) {
        Variable at = g->variables[(start + i) % g->variable_count];
        if (!holds(at.type, type))
            continue;
        while (at.type != type) {
            unsigned member = below(g, TYPES[at.type].count);
            TypeIndex inner = TYPES[at.type].members[member];
            if (!holds(inner, type))
                continue;
            Id index = TYPES[at.type].is_array ? index_below(g, TYPES[at.type].count, false)
                                               : format_text("%%u%u", member);
            at.id = compute(g, "OpAccessChain %%%s%u %s %s", at.storage, inner, at.id, index);
            at.type = inner;
        }
        return at.id;
    }
    return nullptr;
}

static TypeIndex any_type(Generator *g)
{
    return below(g, 2) ? RESOURCE : (TypeIndex)below(g, has(g, AGGREGATES) ? TYPE_COUNT : ROW);
}

static Id global_resource(Generator *g)
{
    Id pointer = has(g, HEAP) && below(g, 2)
                     ? compute(g, "OpAccessChain %%descriptor %%heap %s", index_below(g, 3, true))
                     : format_text("%%r%u", below(g, 3));
    return g->is_buffer ? pointer : compute(g, "OpLoad %%handle %s", pointer);
}

/* A value that takes nothing from variables. */
static Id fresh_value(Generator *g, TypeIndex type)
{
    if (type == RESOURCE)
        return global_resource(g);
    if (type == SAMPLER)
        return compute(g, "OpLoad %%sampler %%s%u", below(g, 3));
    if (type == WORD)
        return constant(g, below(g, 100));
    /* After this copy, an index into a local array may be one of a descriptor. */
    bool marks_indices = has(g, NON_UNIFORM) || !has(g, DIVERGENCE);
    if (type == ROW && has(g, HEAP) && marks_indices && !g->has_buffers && !below(g, 3))
        return compute(g, "OpLoad %%row %%heap");
    const char *members = "";
    for (unsigned i = 0; i < TYPES[type].count; i++)
        members = format_text("%s %s", members, fresh_value(g, TYPES[type].members[i]));
    return compute(g, "OpCompositeConstruct %s%s", TYPES[type].name, members);
}

static Id value(Generator *g, TypeIndex type);

/* Each argument is copied in, and may be copied out to where it came from. */
static Id call(Generator *g, unsigned function)
{
    const Signature *signature = &g->signatures[function];
    Id copies[MAX_PARAMETERS], places[MAX_PARAMETERS];
    const char *arguments = "";
    g->calls_left--;
    for (unsigned i = 0; i < signature->parameter_count; i++) {
        TypeIndex type = signature->parameters[i];
        copies[i] = new_local(g, type);
        places[i] = below(g, 2) ? place(g, type) : nullptr;
        emit(g, "OpStore %s %s", copies[i],
             places[i] ? compute(g, "OpLoad %s %s", TYPES[type].name, places[i]) : value(g, type));
        arguments = format_text("%s %s", arguments, copies[i]);
    }
    Id result = compute(g, "OpFunctionCall %s %%function%u%s", TYPES[signature->result].name,
                        function, arguments);
    for (unsigned i = 0; i < signature->parameter_count; i++)
        if (places[i])
            emit(g, "OpStore %s %s", places[i],
                 compute(g, "OpLoad %s %s", TYPES[signature->parameters[i]].name, copies[i]));
    return result;
}

static Id ternary(Generator *g, TypeIndex type)
{
    Id test = condition(g);
    if (type < ROW && below(g, 2)) {
        Id first = value(g, type), second = value(g, type);
        return compute(g, "OpSelect %s %s %s %s", TYPES[type].name, test, first, second);
    }
    Id result = new_local(g, type), merge = new_id(g), arms[2];
    arms[0] = new_id(g);
    arms[1] = new_id(g);
    emit(g, "OpSelectionMerge %s None OpBranchConditional %s %s %s", merge, test, arms[0], arms[1]);
    for (unsigned i = 0; i < 2; i++) {
        emit(g, "%s = OpLabel", arms[i]);
        emit(g, "OpStore %s %s OpBranch %s", result, value(g, type), merge);
    }
    emit(g, "%s = OpLabel", merge);
    return compute(g, "OpLoad %s %s", TYPES[type].name, result);
}

static Id value(Generator *g, TypeIndex type)
{
    unsigned way = below(g, 8);
    for (unsigned i = 0; way < 2 && g->calls_left && i < g->function_count; i++)
        if (g->signatures[i].result == type)
            return call(g, i);
    if (way == 2)
        return ternary(g, type);
    Id pointer = way < 6 ? place(g, type) : nullptr;
    return pointer ? compute(g, "OpLoad %s %s", TYPES[type].name, pointer) : fresh_value(g, type);
}

static void add_to_checksum(Generator *g, Id word)
{
    Id scaled = compute(g, "OpIMul %%uint %s %%u7", compute(g, "OpLoad %%uint %%checksum"));
    emit(g, "OpStore %%checksum %s", compute(g, "OpIAdd %%uint %s %s", scaled, word));
}

static void read_resource(Generator *g)
{
    Id resource = new_local(g, RESOURCE), sampler = new_local(g, SAMPLER);
    emit(g, "OpStore %s %s", resource, value(g, RESOURCE));
    emit(g, "OpStore %s %s", sampler, value(g, SAMPLER));
    for (unsigned count = below(g, 4) ? 1 : 2; count--;) {
        const char *prefix = new_id(g) + 1;
        put(&g->code, consume(g->consumer, resource, sampler, prefix));
        add_to_checksum(g, format_text("%%%sresult", prefix));
    }
    if (!below(g, 4))
        add_to_checksum(g, value(g, WORD));
}

static void assign(Generator *g)
{
    TypeIndex type = any_type(g);
    Id assigned = value(g, type), pointer = place(g, type);
    if (pointer)
        emit(g, "OpStore %s %s", pointer, assigned);
}

static void leave_function(Generator *g)
{
    if (g->result == VOID)
        emit(g, "OpReturn");
    else
        emit(g, "OpReturnValue %s", value(g, g->result));
}

static void statements(Generator *g, unsigned count);

static void arm(Generator *g, Id label, Id next, bool may_leave)
{
    emit(g, "%s = OpLabel", label);
    statements(g, 1 + below(g, 2));
    unsigned ending = may_leave ? below(g, 6) : UINT32_MAX;
    if (ending == 0 && has(g, RETURNS))
        leave_function(g);
    else if (ending <= 2 && g->merge)
        emit(g, "OpBranch %s", ending == 2 ? g->latch : g->merge);
    else
        emit(g, "OpBranch %s", next);
}

static void branch(Generator *g)
{
    Id merge = new_id(g), first = new_id(g), second = below(g, 2) ? new_id(g) : merge;
    Id test = condition(g);
    emit(g, "OpSelectionMerge %s None OpBranchConditional %s %s %s", merge, test, first, second);
    arm(g, first, merge, true);
    if (second != merge)
        arm(g, second, merge, false);
    emit(g, "%s = OpLabel", merge);
}

static void switch_statement(Generator *g)
{
    Id merge = new_id(g), cases[3];
    for (unsigned i = 0; i < 3; i++)
        cases[i] = new_id(g);
    Id selector = number(g, 4, diverges(g));
    emit(g, "OpSelectionMerge %s None OpSwitch %s %s 0 %s 1 %s 2 %s", merge, selector, merge,
         cases[0], cases[1], cases[2]);
    for (unsigned i = 0; i < 3; i++)
        arm(g, cases[i], i < 2 && !below(g, 4) ? cases[i + 1] : merge, true);
    emit(g, "%s = OpLabel", merge);
}

static void loop(Generator *g)
{
    Id outer[] = {g->counter, g->merge, g->latch}, header = new_id(g), body = new_id(g);
    bool unrolls = !below(g, 4);
    Id trips = unrolls ? "%u2" : number(g, 5, diverges(g));
    g->counter = new_local(g, WORD);
    g->merge = new_id(g);
    g->latch = new_id(g);
    emit(g, "OpStore %s %%u0 OpBranch %s %s = OpLabel", g->counter, header, header);
    Id test =
        compute(g, "OpULessThan %%bool %s %s", compute(g, "OpLoad %%uint %s", g->counter), trips);
    emit(g, "OpLoopMerge %s %s %s OpBranchConditional %s %s %s", g->merge, g->latch,
         unrolls ? "Unroll" : "None", test, body, g->merge);
    emit(g, "%s = OpLabel", body);
    statements(g, 2 + below(g, 2));
    emit(g, "OpBranch %s %s = OpLabel", g->latch, g->latch);
    if (!below(g, 4))
        read_resource(g);
    Id next = compute(g, "OpIAdd %%uint %s %%u1", compute(g, "OpLoad %%uint %s", g->counter));
    emit(g, "OpStore %s %s OpBranch %s %s = OpLabel", g->counter, next, header, g->merge);
    g->counter = outer[0];
    g->merge = outer[1];
    g->latch = outer[2];
}

static void statements(Generator *g, unsigned count)
{
    g->depth++;
    while (count--) {
        unsigned kind = below(g, g->depth < MAX_DEPTH ? 11 : 6);
        if (kind == 0)
            read_resource(g);
        else if (kind == 1 && g->calls_left && g->function_count)
            call(g, below(g, g->function_count));
        else if (kind < 6)
            assign(g);
        else if (kind == 6 && has(g, SWITCHES))
            switch_statement(g);
        else if (kind < 9 && has(g, LOOPS))
            loop(g);
        else
            branch(g);
    }
    g->depth--;
}

static void add_variable(Generator *g, Id id, TypeIndex type, const char *storage)
{
    g->variables[g->variable_count++] = (Variable){id, type, storage};
}

static void write_body(Generator *g, bool is_last)
{
    for (unsigned count = 1 + below(g, 2); count--;) {
        TypeIndex type = any_type(g);
        Id local = new_local(g, type);
        emit(g, "OpStore %s %s", local, fresh_value(g, type));
        add_variable(g, local, type, "Function");
    }
    statements(g, is_last ? 4 : 2);
    for (unsigned count = is_last ? 2 : 0; count--;)
        read_resource(g);
    leave_function(g);
}

/* The last function takes and returns nothing, and main calls it. */
static void write_function(Generator *g, bool is_last)
{
    Signature *signature = &g->signatures[g->function_count];
    unsigned static_count = g->variable_count;
    signature->result = g->result = is_last || !below(g, 4) ? VOID : any_type(g);
    /* No two have as many, so that their types differ in the twin too. */
    signature->parameter_count = is_last ? 0 : g->function_count ? 2 : 1 + 2 * below(g, 2);
    const char *types = "", *parameters = "", *result = TYPES[g->result].name;
    for (unsigned i = 0; i < signature->parameter_count; i++) {
        TypeIndex type = signature->parameters[i] = any_type(g);
        Id id = new_id(g);
        types = format_text("%s %%Function%u", types, type);
        parameters = format_text("%s%s = OpFunctionParameter %%Function%u\n", parameters, id, type);
        add_variable(g, id, type, "Function");
    }
    Id type = is_last
                  ? "%action"
                  : define(g, &g->declarations, format_text("OpTypeFunction %s%s", result, types));
    open_section(&g->locals);
    open_section(&g->code);
    g->calls_left = is_last ? 3 : 1;
    write_body(g, is_last);
    emit_to(g->functions, "%%function%u = OpFunction %s None %s\n%s%s = OpLabel\n%s%sOpFunctionEnd",
            g->function_count, result, type, parameters, new_id(g), close_section(&g->locals),
            close_section(&g->code));
    g->function_count++;
    g->variable_count = static_count;
}

static void declare_types(Generator *g)
{
    put(&g->declarations, "%material = OpTypeStruct %handle %uint %sampler %row\n"
                          "%materials = OpTypeArray %material %u2");
    for (unsigned type = 0; type < TYPE_COUNT; type++)
        emit_to(g->declarations,
                "%%Function%u = OpTypePointer Function %s %%Private%u = OpTypePointer Private %s",
                type, TYPES[type].name, type, TYPES[type].name);
    emit_to(g->declarations, "%%checksum = OpVariable %%Private%u Private %%u1", WORD);
}

/* Returns the code that gives them their first values. */
static const char *declare_statics(Generator *g)
{
    open_section(&g->code);
    for (unsigned count = has(g, STATICS) ? 2 : 0; count--;) {
        TypeIndex type = any_type(g);
        Id null = below(g, 2) ? define(g, &g->declarations,
                                       format_text("OpConstantNull %s", TYPES[type].name))
                              : "";
        Id id = define(g, &g->declarations,
                       format_text("OpVariable %%Private%u Private %s", type, null));
        emit(g, "OpStore %s %s", id, fresh_value(g, type));
        add_variable(g, id, type, "Private");
    }
    return close_section(&g->code);
}

static const char *indexing_capabilities(const Generator *g, const ResourceKind *kind)
{
    const char *dynamic = format_text("OpCapability %sArrayDynamicIndexing\n", kind->indexing);
    if (!has(g, NON_UNIFORM))
        return dynamic;
    return format_text("%sOpCapability ShaderNonUniform OpCapability %sArrayNonUniformIndexing\n",
                       dynamic, kind->indexing);
}

static Module generate(uint32_t seed, bool is_twin)
{
    Generator generator = {.state = seed * 0x9E3779B97F4A7C15U}, *g = &generator;
    g->features = below(g, 256);
    g->features |= below(g, 256);
    const Consumer *reader = find_consumer(READERS[seed % COUNT_OF(READERS)]);
    /* Lavapipe can crash on a run-time index, in bounds, into constant buffers inside a loop. */
    if (reader->kind == &CONSTANT_BUFFER && has(g, LOOPS))
        g->features &= ~(1U << HEAP);
    bool samples = strcmp(reader->name, "sample") == 0;
    g->consumer = is_twin ? find_consumer(samples ? "sample number" : "read number") : reader;
    g->has_buffers = reader->kind->is_buffer;
    g->is_buffer = g->consumer->kind->is_buffer;
    open_section(&g->annotations);
    open_section(&g->declarations);
    open_section(&g->functions);
    declare_types(g);
    const char *start = declare_statics(g);
    for (unsigned count = 1 + below(g, MAX_FUNCTIONS); count--;)
        write_function(g, count == 0);
    bool is_old = reader->kind == &BUFFER_BLOCK || seed % 3 == 0;
    Module module = raw_module(
        g->consumer->kind, .env = is_twin || is_old ? "vulkan1.1" : "vulkan1.3",
        .lanes = GENERATED_LANES, .capabilities = indexing_capabilities(g, reader->kind),
        .extensions = "OpExtension \"SPV_EXT_descriptor_indexing\"",
        .annotations = close_section(&g->annotations),
        .declarations = close_section(&g->declarations), .functions = close_section(&g->functions),
        .body = format_text("%s%%done = OpFunctionCall %%void %%function%u\n"
                            "%%sum = OpLoad %%uint %%checksum %%me = OpLoad %%uint %%lane\n"
                            "%%out = OpAccessChain %%io_word %%dst %%u0 %%me OpStore %%out %%sum",
                            start, g->function_count - 1));
    module.name = format_text("%s %u", is_twin ? "the twin of seed" : "seed", seed);
    return module;
}

Generated generate_choices(uint32_t seed)
{
    return (Generated){generate(seed, false), generate(seed, true)};
}
