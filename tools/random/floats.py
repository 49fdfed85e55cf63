"""Float expressions that every correct optimizer and driver must agree on.

Plain arithmetic may be fused and rearranged, so it stays with numbers that are exact in any order.
Arithmetic that rounds is marked NoContraction.
"""

from collections.abc import Callable
from dataclasses import dataclass

from assembly import BOOL, INT, Type, Value, array, scalar, vector
from body import Body

TAME = 7
SIGNIFICANT_BITS = {16: 10, 32: 23, 64: 30}
FACTORS = [0, 1, 1, -1, 2, -2, 3, 4, 0.5, -0.25, 1.5]
ROUNDINGS = [".Floor", ".Ceil", ".Trunc", ".RoundEven", ".FAbs", "FNegate", "FNegate", "FNegate"]


@dataclass
class Exact:
    """A multiple of 1 / `scale` that is at most `bound` in magnitude."""

    value: Value
    bound: float = TAME
    scale: int = 1


class Floats:
    def __init__(self, body: Body, value: Callable[[Type, int], Value]) -> None:
        self.body, self.value = body, value
        self.choices, self.op, self.number = body.choices, body.op, body.module.constant

    def constant(self, of: Type) -> Exact:
        if of.parts and self.choices.chance(35):
            lanes = [self.number(of.lane, self.choices.pick([0, 0, 1, 1, 2, -3])) for _ in of.parts]
            return Exact(self.body.module.composite(of, lanes), 3)
        number = self.choices.pick(FACTORS)
        return Exact(self.number(of, number), max(abs(number), 1), number.as_integer_ratio()[1])

    def exact(self, of: Type, depth: int) -> Exact:
        result = Exact(self.value(of, depth - 1))
        first = result
        for _ in range(self.choices.between(1, 4)):
            step = self.choices.node(lambda: self.step(result, first), lambda: result)  # noqa: B023
            if step.bound * step.scale < 1 << SIGNIFICANT_BITS[of.width]:
                result = step
        return result

    def operand(self, of: Type) -> Exact:
        if self.choices.chance(60):
            return self.constant(of)
        value = self.value(of, 0)
        return Exact(self.op("FNegate", of, value) if self.choices.chance(25) else value)

    def step(self, a: Exact, first: Exact) -> Exact:
        choices, of = self.choices, a.value.type
        kind = choices.below(20)
        if kind < 3:
            return Exact(self.op(choices.pick(ROUNDINGS), of, a.value), a.bound + 1, a.scale)
        if kind < 5:
            divisor = choices.pick([1, -1, 2, 4, -2, 0.5])
            quotient = self.op("FDiv", of, a.value, self.number(of, divisor))
            return Exact(quotient, a.bound * 2, a.scale * 4)
        if kind < 7 and of.parts:
            return self.vector_step(a)
        b = first if choices.chance(10) else self.operand(of)
        if choices.chance(35):
            a, b = b, a
        scale = max(a.scale, b.scale)
        if kind < 13:
            total = self.op(choices.pick(["FAdd", "FSub"]), of, a.value, b.value)
            return Exact(total, a.bound + b.bound, scale)
        if kind < 17:
            return Exact(
                self.op("FMul", of, a.value, b.value), a.bound * b.bound, a.scale * b.scale
            )
        if kind < 18:
            opcode = choices.pick([".FMin", ".FMax", ".NMin", ".NMax", ".Step"])
            return Exact(self.op(opcode, of, a.value, b.value), a.bound + b.bound, scale)
        c = self.operand(of)
        result = self.op(choices.pick([".Fma", ".FMix"]), of, a.value, b.value, c.value)
        bound = (a.bound + 1) * (b.bound + 1) * (c.bound + 1)
        return Exact(result, bound, a.scale * b.scale * c.scale)

    def vector_step(self, a: Exact) -> Exact:
        of = a.value.type
        kind = self.choices.below(4)
        if kind < 2:
            b = self.operand(of.lane)
            result = self.op("VectorTimesScalar", of, a.value, b.value)
        elif kind == 2:
            b = self.operand(of)
            dot = self.op("Dot", of.lane, *[a.value, b.value][:: self.choices.pick([1, -1])])
            result = self.op("CompositeConstruct", of, *[dot] * of.lanes)
        else:
            b = Exact(self.value(array(of, of.lanes, "matrix"), 0))
            result = self.op("MatrixTimesVector", of, b.value, a.value)
        return Exact(result, a.bound * b.bound * of.lanes, a.scale * b.scale)

    def whole(self, of: Type, depth: int) -> Value:
        """An integer that keeps every digit of an exact expression."""
        exact = self.exact(of, depth)
        value = exact.value
        if exact.scale > 1:
            value = self.op("FMul", of, value, self.number(of, exact.scale))
        return self.op("ConvertFToS", vector(INT, of.lanes), value)

    def tame(self, of: Type, depth: int) -> Value:
        if self.choices.chance(50):
            whole = self.whole(of, depth)
            low = self.op("BitwiseAnd", whole.type, whole, self.number(whole.type, TAME))
            return self.op("ConvertSToF", of, low)
        if self.choices.chance(25):
            width = self.choices.pick([each for each in SIGNIFICANT_BITS if each != of.width])
            other = vector(scalar("float", width), of.lanes)
            return self.op("FConvert", of, self.op("FConvert", other, self.value(of, depth)))
        exact = self.exact(of, depth)
        value = self.op(".Floor", of, exact.value) if exact.scale > 1 else exact.value
        return self.op(".FClamp", of, value, self.number(of, -TAME), self.number(of, TAME))

    def compare(self, of: Type, lane: Type, opcodes: list[str]) -> Value:
        compared = vector(lane, of.lanes)
        first, second = self.exact(compared, 1), self.operand(compared)
        return self.op(self.choices.pick(opcodes), of, first.value, second.value)

    def rounded(self, of: Type, depth: int) -> Value:
        """The bits of a precise expression."""
        choices = self.choices
        result = self.value(of, depth - 1)
        for remaining in reversed(range(choices.between(2, 4))):
            number = choices.pick([0.1, 0.7, 1.3, -3.3, 1, 9.9])
            other = self.number(of, number) if choices.chance(75) else self.value(of, 0)
            opcode = choices.pick(["FAdd", "FSub", "FMul"])
            result = self.op(opcode, of, *[result, other][:: choices.pick([1, 1, -1])])
            if remaining or choices.chance(50):  # The last has nothing left to combine with.
                self.body.module.decorate(result, "NoContraction")
        bits = self.op("Bitcast", vector(scalar("uint", of.width), of.lanes), result)
        is_zero = self.op("FOrdEqual", vector(BOOL, of.lanes), result, self.number(of, 0))
        return self.op("Select", bits.type, is_zero, self.number(bits.type, 0), bits)
