#include "tests/support/inspect.h"

#include <regex.h>
#include <spirv-tools/libspirv.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/text.h"

size_t count_instructions(Module module)
{
    size_t count = 0;
    module_foreach (module, instruction)
        count++;
    return count;
}

size_t count_opcode(Module module, SpvOp opcode)
{
    size_t count = 0;
    module_foreach (module, instruction)
        count += opcode_of(instruction) == opcode;
    return count;
}

void assert_opcode_count(Module module, SpvOp opcode, size_t expected)
{
    size_t count = count_opcode(module, opcode);
    if (count != expected)
        fail_test("%s has Op%s %zu times, not %zu:\n%s", module.name, spvOpcodeString(opcode),
                  count, expected, disassemble(module));
}

size_t count_matches(Module module, const char *pattern)
{
    regex_t regex;
    if (regcomp(&regex, pattern, REG_EXTENDED | REG_NEWLINE) != 0)
        fail_test("bad regular expression: %s", pattern);
    const char *text = disassemble(module);
    size_t count = 0;
    int flags = 0;
    for (regmatch_t match; *text && regexec(&regex, text, 1, &match, flags) == 0; count++) {
        text += match.rm_eo ? match.rm_eo : 1;
        flags = text[-1] == '\n' ? 0 : REG_NOTBOL;
    }
    regfree(&regex);
    return count;
}

void assert_match_count(Module module, const char *pattern, size_t expected)
{
    size_t count = count_matches(module, pattern);
    if (count != expected)
        fail_test("%s matches \"%s\" %zu times, not %zu:\n%s", module.name, pattern, count,
                  expected, disassemble(module));
}

void assert_matches(Module module, const char *pattern)
{
    if (count_matches(module, pattern) == 0)
        fail_test("%s does not match \"%s\":\n%s", module.name, pattern, disassemble(module));
}

void assert_no_match(Module module, const char *pattern)
{
    assert_match_count(module, pattern, 0);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static const char *sort_names(char *list)
{
    char **names = allocate_for_test((strlen(list) + 1) * sizeof *names);
    size_t count = 0;
    char *rest;
    for (char *name = strtok_r(list, " ", &rest); name; name = strtok_r(nullptr, " ", &rest))
        names[count++] = name;
    qsort(names, count, sizeof *names, compare_names);
    const char *sorted = "";
    for (size_t i = 0; i < count; i++)
        sorted = format_text("%s%s%s", sorted, i ? " " : "", names[i]);
    return sorted;
}

void assert_interface(Module module, const char *entry, const char *expected)
{
    const char *text = disassemble(module);
    const char *quoted = format_text("\"%s\"", entry);
    char *lines = format_text("%s", text), *rest;
    for (char *line = strtok_r(lines, "\n", &rest); line; line = strtok_r(nullptr, "\n", &rest)) {
        char *name = strstr(line, quoted);
        if (!name || strstr(line, "OpEntryPoint ") != line)
            continue;
        const char *listed = sort_names(name + strlen(quoted));
        if (strcmp(listed, expected) != 0)
            fail_test("%s of %s lists \"%s\", not \"%s\":\n%s", quoted, module.name, listed,
                      expected, text);
        return;
    }
    fail_test("%s has no entry point %s:\n%s", module.name, quoted, text);
}

void assert_no_opaque_values(Module module)
{
    bool *is_opaque = allocate_for_test(id_bound_of(module));
    bool *points_to_opaque = allocate_for_test(id_bound_of(module));
    module_foreach (module, words) {
        bool offends = false;
        switch (opcode_of(words)) {
        case SpvOpTypeImage:
        case SpvOpTypeSampler:
        case SpvOpTypeSampledImage:
        case SpvOpTypeAccelerationStructureKHR:
            is_opaque[words[1]] = true;
            break;
        case SpvOpTypeArray:
            is_opaque[words[1]] = is_opaque[words[2]];
            break;
        case SpvOpTypeStruct:
            for (uint32_t i = 2; i < length_of(words); i++)
                is_opaque[words[1]] |= is_opaque[words[i]];
            break;
        case SpvOpTypePointer:
            is_opaque[words[1]] = words[2] != SpvStorageClassPhysicalStorageBuffer;
            points_to_opaque[words[1]] = is_opaque[words[3]];
            break;
        case SpvOpPhi:
        case SpvOpSelect:
        case SpvOpUndef:
            offends = is_opaque[words[1]];
            break;
        case SpvOpVariable:
            offends = points_to_opaque[words[1]] &&
                      (words[3] == SpvStorageClassFunction || words[3] == SpvStorageClassPrivate);
            break;
        default:
            break;
        }
        if (offends)
            fail_test("%s has an opaque Op%s, id %u:\n%s", module.name,
                      spvOpcodeString(opcode_of(words)), words[2], disassemble(module));
    }
}
