"""Types, constants and the text of a module."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Type:
    name: str
    kind: str = field(compare=False)
    width: int = field(default=0, compare=False)
    parts: tuple["Type", ...] = field(default=(), compare=False)
    storage: str = field(default="", compare=False)

    def __str__(self) -> str:
        return "%" + self.name

    @property
    def lane(self) -> "Type":
        return self.parts[0] if self.kind == "vector" else self

    @property
    def lanes(self) -> int:
        return len(self.parts) if self.kind == "vector" else 1

    @property
    def is_aggregate(self) -> bool:
        return self.kind in ("array", "struct", "matrix")

    @property
    def is_integer(self) -> bool:
        return self.lane.kind in ("int", "uint")


def scalar(kind: str, width: int) -> Type:
    return Type(f"{kind[0]}{width}", kind, width)


def vector(lane: Type, count: int) -> Type:
    if count == 1:
        return lane
    return Type(f"{lane.name}x{count}", "vector", lane.width, (lane,) * count)


def array(element: Type, count: int, kind: str = "array") -> Type:
    return Type(f"{kind}{count}_{element.name}", kind, parts=(element,) * count)


def pointer(storage: str, target: Type) -> Type:
    return Type(f"{storage}_{target.name}", "pointer", parts=(target,), storage=storage)


BOOL = Type("bool", "bool")
VOID = Type("void", "void")
UINT = scalar("uint", 32)
INT = scalar("int", 32)
FLOAT = scalar("float", 32)
FLOAT_FORMATS = {16: "e", 32: "f", 64: "d"}


@dataclass(frozen=True, eq=False)
class Value:
    name: str
    type: Type
    key: int = 0

    def __str__(self) -> str:
        return self.name


class Module:
    def __init__(self) -> None:
        self.capabilities = {"Shader": None}
        self.extensions: dict[str, None] = {}
        self.imports = {'%glsl = OpExtInstImport "GLSL.std.450"': None}
        self.entry: list[str] = []
        self.strings: dict[str, None] = {}
        self.names: list[str] = []
        self.decorations: list[str] = []
        self.declarations: list[str] = []
        self.code: list[str] = []
        self.declared: dict[str, str] = {}
        self.types: set[Type] = set()
        self.count = 0

    def fresh(self, prefix: str) -> str:
        self.count += 1
        return f"%{prefix}{self.count}"

    def require(self, capability: str) -> None:
        self.capabilities[capability] = None

    def decorate(self, target: object, *decorations: str) -> None:
        self.decorations += [f"OpDecorate {target} {each}" for each in decorations]

    def declare(self, definition: str, prefix: str = "c") -> str:
        """Equal definitions share an id."""
        if definition not in self.declared:
            self.declared[definition] = self.fresh(prefix)
            self.declarations.append(f"{self.declared[definition]} = {definition}")
        return self.declared[definition]

    def type(self, wanted: Type) -> Type:
        if wanted not in self.types:
            self.types.add(wanted)
            definition = self.define(wanted, [str(self.type(part)) for part in wanted.parts])
            self.declarations.append(f"{wanted} = OpType{definition}")
        return wanted

    def define(self, wanted: Type, parts: list[str]) -> str:
        kind, width = wanted.kind, wanted.width
        if kind in ("int", "uint", "float"):
            family = "Float" if kind == "float" else "Int"
            if width != 32:
                self.require(f"{family}{width}")
            return f"Float {width}" if kind == "float" else f"Int {width} {int(kind == 'int')}"
        if kind == "array":
            return f"Array {parts[0]} {self.constant(UINT, len(parts))}"
        if kind in ("vector", "matrix"):
            return f"{kind.title()} {parts[0]} {len(parts)}"
        return " ".join([kind.title(), wanted.storage, *parts])

    def constant(self, of: Type, number: float) -> Value:
        """Every scalar of a composite gets the number."""
        if of.parts:
            return self.composite(of, [self.constant(part, number) for part in of.parts])
        self.type(of)
        if of == BOOL:
            return Value(self.declare(f"OpConstant{bool(number)} {of}"), of)
        text = literal(of, number)
        return Value(self.declare(f"OpConstant {of} {text}"), of)

    def composite(self, of: Type, parts: Sequence[Value]) -> Value:
        operands = " ".join(map(str, parts))
        return Value(self.declare(f"OpConstantComposite {self.type(of)} {operands}"), of)

    def null(self, of: Type) -> Value:
        return Value(self.declare(f"OpConstantNull {self.type(of)}"), of)

    def undefined(self, of: Type) -> Value:
        return Value(self.declare(f"OpUndef {self.type(of)}", "undef"), of)

    def text(self) -> str:
        lines = [f"OpCapability {name}" for name in self.capabilities]
        lines += [f'OpExtension "{name}"' for name in self.extensions]
        lines += [*self.imports, "OpMemoryModel Logical GLSL450", *self.entry]
        lines += [*self.strings, *self.names]
        return "\n".join([*lines, *self.decorations, *self.declarations, *self.code, ""])


def literal(of: Type, number: float) -> str:
    if of.kind == "float":
        layout = FLOAT_FORMATS[of.width]
        return repr(struct.unpack(layout, struct.pack(layout, number))[0])
    bits = int(number) % (1 << of.width)
    is_negative = of.kind == "int" and bits >> (of.width - 1)
    return str(bits - (1 << of.width) if is_negative else bits)
