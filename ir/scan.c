#include "ir/scan.h"

#include <string.h>

bool ir_lacks_opcodes(const void *bytes, size_t size, const IrOpcodeSet *set)
{
    uint32_t header[IR_HEADER_WORDS], first = 0;
    if (size < sizeof header || size % 4)
        return false;
    memcpy(header, bytes, sizeof header);
    if (header[0] != SpvMagicNumber || !ir_is_known_version(header[1]) ||
        header[3] > IR_MAX_ID_BOUND)
        return false;
    size_t at = sizeof header;
    for (; at < size; at += (size_t)(first >> SpvWordCountShift) * 4) {
        memcpy(&first, (const char *)bytes + at, sizeof first);
        if (!(first >> SpvWordCountShift) || ir_may_have_opcode(set, first))
            return false;
    }
    return at == size && (first & SpvOpCodeMask) == SpvOpFunctionEnd;
}

uint32_t ir_count_declarations(const uint32_t *words, size_t count)
{
    uint32_t declarations = 0;
    for (size_t at = IR_HEADER_WORDS; at < count; at += words[at] >> SpvWordCountShift) {
        unsigned op = words[at] & SpvOpCodeMask;
        if (op == SpvOpFunction || words[at] == op)
            break;
        declarations += op >= SpvOpTypeVoid && op <= SpvOpConstantNull;
    }
    return declarations;
}
