"""The blocks of one function, with the values that dominate the current one."""

from dataclasses import dataclass, field
from itertools import pairwise

from assembly import VOID, Module, Type, Value, pointer
from choices import Choices


@dataclass
class Edge:
    source: str
    pool: list[Value]
    registers: list[Value]


@dataclass
class Label:
    name: str
    edges: list[Edge] = field(default_factory=list)

    def __str__(self) -> str:
        return self.name


class Body:
    """`pool` has the blocks, values and initialized pointers that dominate the current block.
    `registers` are variables that live in phis from the start."""

    def __init__(self, module: Module, choices: Choices) -> None:
        self.module = module
        self.choices = choices
        self.variables: list[str] = []
        self.lines: list[str] = []
        self.entry = self.block = module.fresh("entry")
        self.is_open = self.knows_dominators = True
        self.pool: list[Value] = []
        self.registers: list[Value] = []
        self.starts: list[tuple[int, int]] = []  # Each block's first line and count of dominators.

    def do(self, opcode: str, *operands: object) -> None:
        self.lines.append(" ".join(["Op" + opcode, *map(str, operands)]))

    def new_value(self, of: Type, prefix: str = "v") -> Value:
        return Value(self.module.fresh(prefix), self.module.type(of), self.choices.bits())

    def op(self, opcode: str, of: Type, *operands: object) -> Value:
        """An opcode that starts with a dot is one of GLSL.std.450."""
        result = self.new_value(of)
        head = f"ExtInst {of} %glsl {opcode[1:]}" if opcode[0] == "." else f"{opcode} {of}"
        self.lines.append(" ".join([f"{result} = Op{head}", *map(str, operands)]))
        return result

    def variable(self, of: Type, initializer: Value | None = None) -> Value:
        result = self.new_value(pointer("Function", of), "local")
        self.variables.append(f"{result} = OpVariable {result.type} Function {initializer or ''}")
        return result

    def load(self, source: Value) -> Value:
        return self.op("Load", source.type.parts[0], source)

    def chain(self, base: Value, target: Type, *indices: Value) -> Value:
        opcode = "InBoundsAccessChain" if self.choices.chance(5) else "AccessChain"
        return self.op(opcode, pointer(base.type.storage, target), base, *indices)

    def label(self, prefix: str) -> Label:
        return Label(self.module.fresh(prefix))

    def here(self) -> Edge:
        return Edge(self.block, self.pool[:], self.registers[:])

    def end(self, opcode: str, *operands: object) -> None:
        self.do(opcode, *operands)
        for target in {id(each): each for each in operands if isinstance(each, Label)}.values():
            target.edges.append(self.here())
        self.is_open = False

    def branch(self, target: Label) -> None:
        if self.is_open:
            self.end("Branch", target)

    def open(self, label: Label, state: Edge) -> None:
        self.block, self.is_open = label.name, True
        self.pool, self.registers = state.pool[:], state.registers[:]
        for edge in label.edges[1:]:
            shared = set(edge.pool)
            self.pool = [value for value in self.pool if value in shared]
        self.pool.append(Value(label.name, VOID))
        self.starts.append((len(self.lines), sum(each.type is VOID for each in self.pool)))
        self.lines.append(f"{label} = OpLabel")

    def start(self, label: Label, header: Edge | None = None) -> None:
        """`header` gives the state of a block that nothing branches to."""
        edges = label.edges
        self.open(label, edges[0] if edges or not header else header)
        self.choices.node(lambda: self.join(edges, True), lambda: self.join(edges, False))

    def join(self, edges: list[Edge], adds_needless_phis: bool) -> None:
        adds_needless_phis &= self.choices.chance(10) and bool(edges)
        for index, register in enumerate(self.registers):
            if adds_needless_phis or any(edge.registers[index] is not register for edge in edges):
                self.registers[index] = self.op("Phi", register.type, phi_operands(edges, index))

    def start_loop(self, header: Label) -> tuple[int, list[Value]]:
        """Leaves room for the phis that `finish_loop` writes."""
        self.open(header, header.edges[0])
        self.registers = [self.new_value(register.type) for register in self.registers]
        self.lines.append("")
        return len(self.lines) - 1, self.registers[:]

    def finish_loop(self, header: Label, phis: tuple[int, list[Value]]) -> None:
        self.lines[phis[0]] = "\n".join(
            f"{phi} = OpPhi {phi.type} {phi_operands(header.edges, index)}"
            for index, phi in enumerate(phis[1])
        )

    def text(self) -> list[str]:
        """Any order of blocks is legal in which each follows its dominators."""
        starts = [(0, 0), *self.starts, (len(self.lines), 0)]
        blocks = [(depth, -start, end) for (start, depth), (end, _) in pairwise(starts)]
        if self.choices.maybe(15) and self.knows_dominators:
            blocks.sort()
        lines = [line for _, start, end in blocks for line in self.lines[-start:end] if line]
        return [f"{self.entry} = OpLabel", *self.variables, *lines]


def phi_operands(edges: list[Edge], index: int) -> str:
    return " ".join(f"{edge.registers[index]} {edge.source}" for edge in edges)
