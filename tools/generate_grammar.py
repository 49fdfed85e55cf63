"""Writes the C tables that ir/grammar.h and ir/shapes.h declare.

Usage: generate_grammar.py GRAMMAR_DIR EFFECTS_FILE OUTPUT_FILE

Names and lists are stored as offsets into pools, so that the tables need no relocations.
"""

import json
import sys
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

Json = dict[str, Any]

GLSL_BASE = 0x4000
UNBOUNDED = 0xFFFF
# As in ir/grammar.h.
OPTIONAL = 0x2000
STEP_BACK = 0x4000
# As in ir/shapes.h.
SHAPED_OPCODES = 512
SHAPED_COUNTS = 8
# These kinds are spelled as the kinds of their words.
PAIRS = {
    "PairLiteralIntegerIdRef": ["LiteralInteger", "IdRef"],
    "PairIdRefLiteralInteger": ["IdRef", "LiteralInteger"],
}
NUMBER = "LiteralContextDependentNumber"
# In the order of IrKind; enumerations follow.
BASIC_KINDS = [
    "None",
    "IdRef",
    "LiteralInteger",
    "LiteralString",
    "LiteralSpecConstantOpInteger",
    "Capability",
    "ExecutionModel",
    "StorageClass",
    "Decoration",
]
# Their value, or the type of an operand, decides what the words mean.
DECIDING_KINDS = ["LiteralString", "LiteralSpecConstantOpInteger", "LiteralExtInstInteger", *PAIRS]
# These are larger than an instruction.
SHAPELESS = ["OpLabel", "OpFunction"]
SETS_WITH_LITERALS = ["opencl.std.100", "debuginfo", "opencl.debuginfo.100"]
# Compilers and the validator already know these, though the packaged grammar may not.
LATE_ENUMERANTS = {
    "TensorAddressingOperands": [
        {"enumerant": "DecodeVectorFunc", "value": 4, "parameters": [{"kind": "IdRef"}]}
    ]
}


def number(value: int | str) -> int:
    return value if isinstance(value, int) else int(value, 0)


def is_id(kind: str) -> bool:
    return kind.startswith("Id") or kind == "PairIdRefIdRef"


def id_mask(operands: list[Json]) -> int:
    mask = 0
    for index, operand in enumerate(operands[:16]):
        if operand["kind"] in PAIRS:
            mask |= 0x5555 << index + PAIRS[operand["kind"]].index("IdRef")
        elif is_id(operand["kind"]):
            mask |= (0xFFFF if operand.get("quantifier") == "*" else 1) << index
    return mask & 0xFFFF


def proper_operands(entry: Json) -> list[Json]:
    return [o for o in entry.get("operands", []) if not o["kind"].startswith("IdResult")]


def min_count(operands: list[Json]) -> int:
    return sum("quantifier" not in operand for operand in operands)


def read_effects(path: Path) -> list[tuple[str, list[str]]]:
    """Returns each heading's flags as a C expression, with the patterns under it."""
    groups: list[tuple[str, list[str]]] = []
    for line in path.read_text().splitlines():
        text = line.split("#")[0].strip()
        if text.startswith("["):
            groups.append(("|".join(f"IR_{word.upper()}" for word in text[1:-1].split()), []))
        elif text:
            groups[-1][1].extend(text.split())
    return groups


class Tables:
    def __init__(self, core: Json) -> None:
        self.text = bytearray(b"\0")
        self.lists: list[int] = [0]
        self.list_offsets: dict[tuple[int, ...], int] = {(): 0}
        self.enumerations = {k["kind"]: k for k in core["operand_kinds"] if "enumerants" in k}
        self.kinds = BASIC_KINDS + [k for k in self.enumerations if k not in BASIC_KINDS]
        self.capabilities = {
            name: number(entry["value"])
            for entry in self.enumerations["Capability"]["enumerants"]
            for name in [entry["enumerant"], *entry.get("aliases", [])]
        }

    def add_text(self, text: str) -> int:
        offset = len(self.text)
        self.text += text.encode() + b"\0"
        return offset

    def add_list(self, values: list[int]) -> int:
        key = tuple(values)
        if key not in self.list_offsets:
            self.list_offsets[key] = len(self.lists)
            self.lists += [*values, 0]
        return self.list_offsets[key]

    def kind(self, name: str) -> int:
        if name in self.kinds:
            return self.kinds.index(name)
        return self.kinds.index("IdRef" if is_id(name) else "LiteralInteger")

    def entries(self, operand: Json) -> list[int]:
        kinds = [self.kind(name) for name in PAIRS.get(operand["kind"], [operand["kind"]])]
        if operand["kind"] == NUMBER:
            return [kinds[0], kinds[0] | OPTIONAL | STEP_BACK]
        if "quantifier" in operand:
            kinds[0] |= OPTIONAL
        if operand.get("quantifier") == "*":
            kinds[-1] |= STEP_BACK * len(kinds)
        return kinds

    def add_operands(self, operands: list[Json]) -> int:
        return self.add_list([entry for operand in operands for entry in self.entries(operand)])

    def add_capabilities(self, entry: Json) -> int:
        names = [n for n in entry.get("capabilities", []) if n in self.capabilities]
        return self.add_list([self.capabilities[name] + 1 for name in names])

    def has_parameters(self, kind: str) -> bool:
        enumerants = self.enumerations.get(kind, {}).get("enumerants", [])
        return any(entry.get("parameters") for entry in enumerants)

    def plain_count(self, operands: list[Json]) -> int:
        """How many leading operands take one word each, whatever their values."""
        for index, operand in enumerate(operands):
            if operand["kind"] in DECIDING_KINDS or self.has_parameters(operand["kind"]):
                return index
            if operand.get("quantifier") == "*" or operand["kind"] == NUMBER:
                return UNBOUNDED
        return len(operands)

    def max_count(self, operands: list[Json]) -> int:
        """A string counts once, however many words it has."""
        as_words = [o if o["kind"] != "LiteralString" else {**o, "kind": "IdRef"} for o in operands]
        return len(operands) if self.plain_count(as_words) == len(operands) else UNBOUNDED

    def literal_count(self, operands: list[Json]) -> int:
        is_plain = self.plain_count(operands) == len(operands) and not id_mask(operands)
        return len(operands) if is_plain else UNBOUNDED

    def instruction(self, name: str, entry: Json, is_extended: bool) -> str:
        kinds = [operand["kind"] for operand in entry.get("operands", [])]
        operands = proper_operands(entry)
        has_type = int(is_extended or "IdResultType" in kinds)
        has_result = int(is_extended or "IdResult" in kinds)
        fields = [
            self.add_text(name),
            self.add_operands(operands),
            self.add_capabilities(entry),
            id_mask(operands),
            self.plain_count(operands),
            self.max_count(operands),
            min_count(operands),
            1 + has_type + has_result,
            has_type,
            has_result,
        ]
        return braces(fields)

    def enumerant(self, entry: Json) -> str:
        return braces(
            [
                number(entry["value"]),
                self.add_text(entry["enumerant"]),
                self.add_text(" ".join(entry.get("extensions", []))),
                self.add_operands(entry.get("parameters", [])),
                self.add_capabilities(entry),
                self.literal_count(entry.get("parameters", [])),
            ]
        )


def braces(fields: list[int]) -> str:
    return "{" + ", ".join(map(str, fields)) + "}"


def array(declaration: str, rows: list[str]) -> str:
    return f"const {declaration} = {{\n" + "".join(f"    {row},\n" for row in rows) + "};\n"


def instruction_tables(tables: Tables, core: Json, glsl: Json, effects_path: Path) -> list[str]:
    entries: dict[int, tuple[str, Json]] = {}
    for entry in core["instructions"]:
        assert entry["opcode"] < GLSL_BASE, "core opcodes have reached the pseudo-opcodes"
        entries.setdefault(entry["opcode"], (entry["opname"], entry))
    for entry in glsl["instructions"]:
        entries[GLSL_BASE + entry["opcode"]] = ("Glsl" + entry["opname"], entry)
    groups = read_effects(effects_path)
    rows, indices, effects = ["{0}"], [], []
    for opcode, (name, entry) in entries.items():
        indices.append(f"[{opcode}] = {len(rows)}")
        rows.append(tables.instruction(name, entry, opcode >= GLSL_BASE))
        short = name.removeprefix("Op")
        flags = [flag for flag, globs in groups if any(fnmatchcase(short, g) for g in globs)]
        if flags:
            effects.append(f"[{opcode}] = {'|'.join(flags)}")
    indices.append(f"[IR_PICK] = {len(rows)}")
    rows.append("{.id_mask = 0xFFFF}")
    effects += ["[IR_DEBUG] = IR_NO_WRITE", "[IR_PICK] = IR_PURE"]
    return [
        array("IrOpcodeInfo ir_opcode_infos[]", rows),
        array("uint16_t ir_opcode_indices[IR_OPCODE_LIMIT]", indices),
        array("uint16_t ir_opcode_effects[IR_OPCODE_LIMIT]", effects),
    ]


def shape_tables(tables: Tables, core: Json) -> list[str]:
    by_length: list[str] = []
    by_count: list[str] = []
    masks: list[str] = []
    for opcode, entry in {entry["opcode"]: entry for entry in core["instructions"]}.items():
        if opcode >= SHAPED_OPCODES or entry["opname"] in SHAPELESS:
            continue
        operands = proper_operands(entry)
        head = 1 + len(entry.get("operands", [])) - len(operands)
        masks.append(f"[{opcode}] = {id_mask(operands)}")
        end = min(tables.plain_count(operands) + 1, SHAPED_COUNTS - head)
        for count in range(min_count(operands), end):
            shape = f"SHAPE(0x{head}{count}{id_mask(operands) % (1 << count):02x})"
            by_length.append(f"[{opcode}][{head + count}] = {shape}")
            if entry["opname"] != "OpPhi":  # In the IR it names edges, not blocks.
                by_count.append(f"[{opcode}][{count}] = {shape}")
    return [
        "#define MATCH(head, count, id_mask, key) "
        "((head) << 12 | (count) << 8 | (id_mask)) == (key) ? IR_SHAPE(head, count, id_mask) :",
        "#define SHAPE(key) (IR_FOREACH_SHAPE(MATCH, key) IR_OTHER_SHAPE)\n",
        array("uint8_t ir_shapes_by_length[IR_SHAPED_OPCODES][IR_SHAPED_COUNTS]", by_length),
        array("uint8_t ir_shapes_by_count[IR_SHAPED_OPCODES][IR_SHAPED_COUNTS]", by_count),
        array("uint16_t ir_shaped_id_masks[IR_SHAPED_OPCODES]", masks),
    ]


def kind_tables(tables: Tables) -> list[str]:
    kinds: list[str] = []
    enumerants: list[str] = []
    for name in tables.kinds:
        kind = tables.enumerations.get(name, {})
        entries = kind.get("enumerants", []) + LATE_ENUMERANTS.get(name, [])
        by_value = {number(entry["value"]): entry for entry in reversed(entries)}
        is_mask = kind.get("category") == "BitEnum"
        fields = [tables.add_text(name), len(enumerants), len(by_value), int(is_mask)]
        kinds.append(braces([*fields, int(tables.has_parameters(name))]))
        enumerants += [tables.enumerant(by_value[value]) for value in sorted(by_value)]
    return [array("IrKindInfo ir_kinds[]", kinds), array("IrEnumerant ir_enumerants[]", enumerants)]


def main() -> None:
    folder, effects, output = map(Path, sys.argv[1:])

    def load(name: str) -> Json:
        grammar: Json = json.loads((folder / f"{name}.grammar.json").read_text())
        return grammar

    core = load("spirv.core")
    tables = Tables(core)
    parts = ['/* Generated by tools/generate_grammar.py. */\n#include "ir/grammar.h"']
    parts.append('#include "ir/shapes.h"\n')
    parts += instruction_tables(tables, core, load("extinst.glsl.std.450"), effects)
    parts += shape_tables(tables, core)
    parts += kind_tables(tables)
    masks = [
        f"[{index}][{entry['opcode']}] = {id_mask(entry.get('operands', []))}"
        for index, name in enumerate(SETS_WITH_LITERALS)
        for entry in load(f"extinst.{name}")["instructions"]
    ]
    parts.append(array("uint16_t ir_extended_id_masks[][IR_EXTENDED_LIMIT]", masks))
    parts.append(array("uint16_t ir_grammar_lists[]", [str(value) for value in tables.lists]))
    parts.append(array("char ir_grammar_text[]", [str(byte) for byte in tables.text]))
    output.write_text("\n".join(parts))


if __name__ == "__main__":
    main()
