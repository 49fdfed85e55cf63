"""What the functions of one program share: its features, types and global variables."""

from dataclasses import dataclass
from enum import Enum

from assembly import (
    BOOL,
    FLOAT,
    INT,
    UINT,
    Module,
    Type,
    Value,
    array,
    pointer,
    scalar,
    vector,
)
from choices import Choices

# These agree with device.c.
INVOCATIONS = 4
ROW_WORDS = 16
SPECIALIZATION_IDS = 4

ROW = Type("row", "array", parts=(UINT,) * ROW_WORDS)
ROWS = Type("rows", "array", parts=(ROW,) * (INVOCATIONS + 1))
SHARED_ROW = INVOCATIONS  # Only atomics touch it.
BLOCK = Type("block", "struct", parts=(ROWS,))


class Buffer(Enum):
    """The binding and the decorations."""

    OUTPUT = 0, ()
    INPUT = 1, ()
    RECORDS = 2, ("Restrict",)
    ALIAS = 3, ("Aliased",)
    OTHER_ALIAS = 4, ("Aliased",)
    RESTRICTED = 5, ("Restrict", "NonWritable")
    UNIFORM = 6, ()


@dataclass
class Function:
    name: str
    key: int
    result: Type
    parameters: list[Type]


class World:
    def __init__(self, choices: Choices) -> None:
        self.choices = choices
        self.module = Module()
        self.environment = choices.pick(["vulkan1.1", "vulkan1.1", "vulkan1.2", "vulkan1.3"])
        self.is_modern = self.environment != "vulkan1.1"  # SPIR-V 1.4 or later.
        self.is_fragment = choices.chance(12)
        self.debug_level = choices.pick([1, 2]) * choices.maybe(25)
        # Each program leans one way, since a fault often needs several of a kind together.
        self.is_mostly_control = choices.chance(30)
        self.favourite_statement, self.favourite_construct = choices.bits(), choices.bits()
        self.interface: list[Value] = []
        self.functions: list[Function] = []
        self.choose_types()
        self.lazy: dict[object, Value] = {}
        self.declare_inputs()
        self.hash = self.variable("Private", UINT, "hash", self.module.constant(UINT, 1))
        self.shared_type = choices.pick(self.types)

    def choose_types(self) -> None:
        """Few types to a program, so that its values meet each other."""
        choices = self.choices
        self.integers = [UINT, INT]
        if choices.chance(40):
            kind = choices.pick(["int", "uint"])
            self.integers.append(scalar(kind, choices.pick([8, 16, 64])))
        self.floats = [choices.pick([FLOAT, FLOAT, scalar("float", 16), scalar("float", 64)])]
        scalars = [*self.integers, self.floats[0], BOOL]
        self.types = [UINT, choices.pick(scalars)]
        lane = choices.pick(scalars)
        for _ in range(choices.below(3)):
            self.types.append(vector(lane, choices.between(2, 4)))
        for number in range(choices.below(4)):
            self.types.append(self.new_aggregate(number))

    def new_aggregate(self, number: int) -> Type:
        choices = self.choices
        small = [each for each in self.types if scalar_count(each) <= 6]
        kind = choices.pick(["array", "array", "struct", "struct", "matrix"])
        if kind == "matrix":
            column = vector(self.floats[0], choices.between(2, 3))
            return array(column, choices.between(2, 3), kind)
        if kind == "array":
            return array(choices.pick(small), choices.between(1, 4))
        members = tuple(choices.pick(small) for _ in range(choices.between(1, 3)))
        return Type(f"struct{number}", kind, parts=members)

    def variable(
        self, storage: str, of: Type, prefix: str, initializer: Value | None = None
    ) -> Value:
        module = self.module
        result = Value(module.fresh(prefix), module.type(pointer(storage, of)), self.choices.bits())
        module.declarations.append(
            f"{result} = OpVariable {result.type} {storage} {initializer or ''}"
        )
        if self.is_modern or storage == "Input":
            self.interface.append(result)
        return result

    def buffer(self, buffer: Buffer, block: Type = BLOCK) -> Value:
        if buffer not in self.lazy:
            if f"OpDecorate {block} Block" not in self.module.decorations:
                self.module.decorate(block, "Block")
            storage = "Uniform" if buffer is Buffer.UNIFORM else "StorageBuffer"
            variable = self.lazy[buffer] = self.variable(storage, block, buffer.name.lower())
            binding, decorations = buffer.value
            self.module.decorate(variable, "DescriptorSet 0", f"Binding {binding}", *decorations)
        return self.lazy[buffer]

    def declare_inputs(self) -> None:
        module = self.module
        module.decorate(ROW, "ArrayStride 4")
        module.decorate(ROWS, f"ArrayStride {4 * ROW_WORDS}")
        module.type(BLOCK)
        module.decorations.append(f"OpMemberDecorate {BLOCK} 0 Offset 0")
        position = vector(FLOAT, 4) if self.is_fragment else UINT
        self.position = self.variable("Input", position, "position")
        built_in = "FragCoord" if self.is_fragment else "LocalInvocationIndex"
        module.decorate(self.position, f"BuiltIn {built_in}")

    def specialization_constant(self, number: int) -> Value:
        """The runner overrides the default, which all of them share."""
        name = f"%spec{number}"
        if name not in self.lazy:
            self.lazy[name] = Value(name, UINT)
            self.module.declarations.append(f"{name} = OpSpecConstant {UINT} 1")
            self.module.decorate(name, f"SpecId {number}")
        return self.lazy[name]


def scalar_count(of: Type) -> int:
    return sum(map(scalar_count, of.parts)) or 1
