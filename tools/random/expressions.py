"""Expressions with one defined result. Their operands lean toward what folding rules look for.

Any float that leaves this file is a whole number of at most TAME in magnitude, and the sign of a
zero is never observed. floats.py has the reason.
"""

from collections.abc import Callable

from assembly import BOOL, INT, UINT, Type, Value, scalar, vector
from body import Body
from floats import TAME, Floats
from world import ROW_WORDS, SPECIALIZATION_IDS, Buffer, World

ARITHMETIC = ["IAdd", "IAdd", "ISub", "ISub", "IMul", "BitwiseAnd", "BitwiseOr", "BitwiseXor"]
EXTREMES = [".UMin", ".UMax", ".SMin", ".SMax"]
SHIFTS = ["ShiftLeftLogical", "ShiftRightLogical", "ShiftRightArithmetic"]
ORDERS = ["LessThan", "LessThanEqual", "GreaterThan", "GreaterThanEqual"]
COMPARISONS = ["IEqual", "INotEqual"] * 2 + [sign + order for sign in "US" for order in ORDERS]
FLOAT_COMPARISONS = [
    k + order for k in ("FOrd", "FUnord") for order in [*ORDERS, "Equal", "NotEqual"]
]
LOGIC = ["LogicalAnd", "LogicalOr", "LogicalAnd", "LogicalOr", "LogicalEqual", "LogicalNotEqual"]
UNDEFINED_LANE = 0xFFFFFFFF

Maker = Callable[[Type, int], Value]


class Expressions:
    def __init__(self, world: World, body: Body) -> None:
        self.world, self.body = world, body
        self.choices, self.module = world.choices, world.module
        self.op, self.number = body.op, world.module.constant
        self.floats = Floats(body, self.value)
        position = body.load(world.position)
        if world.is_fragment:
            x = self.op("CompositeExtract", position.type.lane, position, 0)
            position = self.op("ConvertFToU", UINT, x)
        self.invocation = position

    def value(self, of: Type, depth: int = 2) -> Value:
        return self.choices.node(lambda: self.new_value(of, depth), lambda: self.number(of, 1))

    def new_value(self, of: Type, depth: int) -> Value:
        if depth <= 0 or self.choices.chance(12):
            return self.leaf(of)
        makers: list[Maker] = [self.select, self.extract]
        if of.parts:
            makers += [self.construct, self.construct, self.insert, self.insert, self.rebuild]
        if of.kind == "vector":
            makers += [self.shuffle] * 4
        if of.is_integer:
            makers += [self.integer] * 7 + [self.conversion, self.neighbours]
        elif of.lane == BOOL:
            makers += [self.comparison] * 5 + [self.logic] * 3
        elif of.lane.kind == "float":
            makers += [self.floats.tame] * 4
        result = self.choices.pick(makers)(of, depth - 1)
        self.body.pool.append(result)
        return result

    def constant(self, of: Type) -> Value:
        choices = self.choices
        if choices.chance(5):
            return self.module.null(of)
        if of.is_aggregate or (of.parts and choices.chance(50)):
            return self.module.composite(of, [self.constant(part) for part in of.parts])
        if of.lane == BOOL:
            return self.number(of, choices.below(2))
        if not of.is_integer:
            return self.number(of, choices.between(-TAME, TAME))
        power = 1 << choices.pick([choices.below(of.width), of.width - 1, choices.below(5)])
        small = choices.below(8)
        return self.number(
            of, choices.pick([0, 1, -1, small, small, -small, power, power - 1, choices.bits()])
        )

    def leaf(self, of: Type) -> Value:
        choices, body = self.choices, self.body
        kind = choices.below(20)
        if kind < 3:
            return self.constant(of)
        if kind < 6 and (found := choices.pick_stable([v for v in body.registers if v.type == of])):
            return found
        if kind < 12 and (found := self.place(of)):
            body.pool.append(body.load(found))
            return body.pool[-1]
        if kind < 19 and (found := choices.pick_stable([v for v in body.pool if v.type == of])):
            return self.op("CopyObject", of, found) if choices.maybe(4) else found
        if of.parts:
            return self.construct(of, 0)
        body.pool.append(self.from_word(of, self.unknown_word()))
        return body.pool[-1]

    def unknown_word(self) -> Value:
        choices = self.choices
        if choices.chance(15):
            word = self.world.specialization_constant(choices.below(SPECIALIZATION_IDS))
            if choices.chance(50):
                return word
            operation = f"{choices.pick(ARITHMETIC)} {word} {self.constant(UINT)}"
            return Value(self.module.declare(f"OpSpecConstantOp {UINT} {operation}"), UINT)
        row = self.invocation if choices.chance(70) else self.number(UINT, 0)
        column = self.number(UINT, choices.below(ROW_WORDS))
        return self.body.load(self.word(Buffer.INPUT, row, column))

    def word(self, buffer: Buffer, row: Value, column: Value) -> Value:
        return self.body.chain(self.world.buffer(buffer), UINT, self.number(INT, 0), row, column)

    def from_word(self, of: Type, word: Value) -> Value:
        if of.is_integer:
            return self.resize(of, word, "SConvert")
        low = self.op("BitwiseAnd", UINT, word, self.number(UINT, 1 if of == BOOL else TAME))
        if of == BOOL:
            return self.op("INotEqual", of, low, self.number(UINT, 0))
        return self.op("ConvertUToF", of, low)

    def resize(self, of: Type, value: Value, opcode: str) -> Value:
        if value.type.width != of.width:
            unsigned = vector(scalar("uint", of.width), of.lanes)
            value = self.op(opcode, unsigned if opcode == "UConvert" else of, value)
        return value if value.type == of else self.op("Bitcast", of, value)

    def index(self, count: int) -> Value:
        """An index below `count`."""
        if self.choices.maybe(35):
            return self.op("UMod", UINT, self.value(UINT, 0), self.number(UINT, count))
        return self.number(self.choices.pick([INT, UINT]), self.choices.below(count))

    def path(self, whole: Type, part: Type) -> list[tuple[Type, int]]:
        """The composites on a way down to `part`, each with the index to take."""
        steps = []
        while whole != part:
            index = self.choices.pick([i for i, p in enumerate(whole.parts) if holds(p, part)])
            steps.append((whole, index))
            whole = whole.parts[index]
        return steps

    def any_part(self, whole: Type, percent: int = 60) -> Type:
        while whole.parts and self.choices.chance(percent):
            whole = self.choices.pick(whole.parts)
        return whole

    def place(self, of: Type) -> Value | None:
        """A pointer to initialized memory that only this invocation touches."""
        pointers = [v for v in self.body.pool if v.type.storage and holds(v.type.parts[0], of)]
        base = self.choices.pick_stable(pointers)
        return self.descend(base, of) if base else None

    def descend(self, base: Value, of: Type) -> Value:
        indices: list[Value] = []
        for whole, index in self.path(base.type.parts[0], of):
            if indices and self.choices.chance(25):
                base, indices = self.body.chain(base, whole, *indices), []
            is_fixed = whole.kind == "struct"
            indices.append(self.number(INT, index) if is_fixed else self.index(len(whole.parts)))
        if indices:
            base = self.body.chain(base, of, *indices)
            if self.choices.chance(30):
                self.body.pool.append(base)
        return base

    def condition(self) -> Value:
        return self.value(BOOL, self.choices.pick([0, 1, 1, 2]))

    def select(self, of: Type, depth: int) -> Value:
        if of.is_aggregate and not self.world.is_modern:
            return self.insert(of, depth)
        is_scalar = self.world.is_modern and self.choices.chance(50)
        condition = self.value(vector(BOOL, 1 if is_scalar else of.lanes), depth)
        first, second = self.operand(of, depth), self.operand(of, depth)
        if self.choices.maybe(15):
            arms = [first, self.operand(of, 0)][:: self.choices.pick([1, -1])]
            first = self.op("Select", of, condition, *arms)
        return self.op("Select", of, condition, *[first, second][:: self.choices.pick([1, -1])])

    def operand(self, of: Type, depth: int) -> Value:
        return self.constant(of) if self.choices.chance(35) else self.value(of, depth)

    def extract(self, of: Type, depth: int) -> Value:
        wholes = [each for each in self.world.types if each != of and holds(each, of)]
        if not wholes:
            return self.select(of, depth) if not of.is_aggregate else self.construct(of, depth)
        whole = self.value(self.choices.pick(wholes), depth + self.choices.below(2))
        if whole.type.kind == "vector" and self.choices.chance(25):
            return self.op("VectorExtractDynamic", of, whole, self.index(whole.type.lanes))
        return self.op("CompositeExtract", of, whole, *[i for _, i in self.path(whole.type, of)])

    def construct(self, of: Type, depth: int) -> Value:
        parts = list(of.parts)
        if of.kind != "struct" and self.choices.chance(20):
            return self.op("CompositeConstruct", of, *[self.value(parts[0], depth)] * len(parts))
        if of.lanes > 2 and self.choices.chance(40):
            start = self.choices.below(of.lanes - 1)
            parts[start : start + 2] = [vector(of.lane, 2)]
        depth = min(depth, 1)
        return self.op("CompositeConstruct", of, *[self.value(part, depth) for part in parts])

    def insert(self, of: Type, depth: int) -> Value:
        whole = self.value(of, depth)
        for _ in range(self.choices.between(1, 3)):
            part = self.value(self.any_part(self.choices.pick(of.parts), 40), depth - 1)
            if of.kind == "vector" and self.choices.chance(20):
                whole = self.op("VectorInsertDynamic", of, whole, part, self.index(of.lanes))
            else:
                indices = [index for _, index in self.path(of, part.type)]
                whole = self.op("CompositeInsert", of, part, whole, *indices)
        return whole

    def rebuild(self, of: Type, depth: int) -> Value:
        """Takes composites apart and puts them together again, nearly as they were."""
        choices = self.choices
        sources = [self.value(of, depth), self.value(of, 0)]
        result, parts = self.module.undefined(of), []
        for index, part in enumerate(of.parts):
            others = [i for i, other in enumerate(of.parts) if other == part]
            taken = choices.pick(others) if choices.chance(25) else index
            parts.append(self.op("CompositeExtract", part, sources[choices.chance(20)], taken))
        if choices.chance(60):
            return self.op("CompositeConstruct", of, *parts)
        for index, value in enumerate(parts):
            result = self.op("CompositeInsert", of, value, result, index)
        return result

    def shuffle(self, of: Type, depth: int) -> Value:
        choices = self.choices
        types = [vector(of.lane, choices.pick([of.lanes, choices.between(2, 4)])) for _ in "ab"]
        first = self.value(types[0], depth)
        second = first if choices.chance(40) else self.value(types[1], depth)
        count = first.type.lanes + second.type.lanes
        lanes = [i if choices.chance(30) else choices.below(count) for i in range(of.lanes)]
        if not choices.maybe(10):
            return self.op("VectorShuffle", of, first, second, *lanes)
        gap = choices.below(of.lanes)
        lanes[gap] = UNDEFINED_LANE
        partial = self.op("VectorShuffle", of, first, second, *lanes)
        return self.op("CompositeInsert", of, self.value(of.lane, 0), partial, gap)

    def integer(self, of: Type, depth: int) -> Value:
        """A chain of operations that tend to repeat an opcode or an operand."""
        choices = self.choices
        seen = [self.value(of, depth)]
        result, opcode = seen[0], ""
        for _ in range(choices.pick([1, 1, 2, 2, 3])):
            if not opcode or choices.chance(60):
                opcode = choices.pick(choices.pick(INTEGER_FAMILIES))
            result = choices.node(
                lambda: self.integer_step(opcode, result, seen, depth),  # noqa: B023
                lambda: result,  # noqa: B023
            )
        return result

    def neighbours(self, of: Type, depth: int) -> Value:
        """One operation on x and on x + c, as in the addresses of an unrolled loop."""
        x, opcode = self.value(of, depth), self.choices.pick(ARITHMETIC + SHIFTS)
        y = self.in_range(of, 0, of.width - 1) if opcode in SHIFTS else self.operand(of, 0)
        first = self.op(opcode, of, x, y)
        second = self.op(opcode, of, self.op("IAdd", of, x, self.constant(of)), y)
        return self.op("BitwiseXor", of, first, second)

    def integer_step(self, opcode: str, value: Value, seen: list[Value], depth: int) -> Value:
        choices, of = self.choices, value.type
        if opcode in UNARY or opcode in WORD_UNARY:
            return self.op(opcode if of.width == 32 or opcode in UNARY else "Not", of, value)
        if opcode in SHIFTS:
            return self.op(opcode, of, value, self.in_range(of, 0, of.width - 1))
        if opcode in DIVISIONS:
            return self.divide(opcode, value)
        if opcode in FIELDS:
            return self.bit_field(opcode, value)
        other = choices.pick(seen) if choices.chance(25) else self.operand(of, depth - 1)
        seen.append(other)
        if choices.chance(8):
            twin = vector(scalar("int" if of.lane.kind == "uint" else "uint", of.width), of.lanes)
            other = other if opcode in EXTREMES else self.op("Bitcast", twin, other)
        return self.op(opcode, of, *[value, other][:: choices.pick([1, 1, -1])])

    def in_range(self, of: Type, low: int, mask: int) -> Value:
        """From `low`, which is 0 or 1, to `mask`."""
        choices = self.choices
        if choices.maybe(25):
            masked = self.op("BitwiseAnd", of, self.value(of, 0), self.number(of, mask))
            return self.op("BitwiseOr", of, masked, self.number(of, low)) if low else masked
        wanted = choices.pick([low, mask, 1 << choices.below(5), choices.below(8), choices.bits()])
        return self.number(of, wanted & mask or low)

    def divide(self, opcode: str, value: Value) -> Value:
        of = value.type
        positive = (1 << of.width - 1) - 1
        if opcode[0] == "U":
            unsigned = vector(scalar("uint", of.width), of.lanes)
            operands = (
                self.resize(unsigned, value, ""),
                self.in_range(unsigned, 1, 2 * positive + 1),
            )
            return self.resize(of, self.op(opcode, unsigned, *operands), "")
        if opcode != "SDiv":  # Vulkan leaves the remainders of negative numbers undefined.
            value = self.op("BitwiseAnd", of, value, self.number(of, positive))
        elif self.choices.chance(25):
            return self.op(opcode, of, value, self.number(of, -self.choices.between(2, 9)))
        return self.op(opcode, of, value, self.in_range(of, 1, positive))

    def bit_field(self, opcode: str, value: Value) -> Value:
        of = value.type
        if of.width != 32:
            return value
        inserted = [self.operand(of, 0)] if opcode == "BitFieldInsert" else []
        offset, count = self.in_range(UINT, 0, 15), self.in_range(UINT, 0, 15)
        return self.op(opcode, of, value, *inserted, offset, count)

    def conversion(self, of: Type, depth: int) -> Value:
        choices = self.choices
        kind = choices.below(5)
        if kind < 2:
            source = vector(choices.pick(self.world.floats), of.lanes)
            word = (self.floats.rounded if kind else self.floats.whole)(source, depth + 1)
            return self.resize(of, word, "SConvert")
        width, lanes = choices.pick(self.world.integers).width, of.lanes
        if kind == 2 and width != of.width and of.width * lanes in (width, 2 * width, 4 * width):
            source = vector(scalar("uint", width), of.width * lanes // width)
            return self.op("Bitcast", of, self.value(source, depth))
        value = self.value(vector(choices.pick(self.world.integers), lanes), depth)
        for target in vector(scalar(choices.pick(["int", "uint"]), width), lanes), of:
            value = self.resize(target, value, choices.pick(["UConvert", "SConvert"]))
        return value

    def comparison(self, of: Type, depth: int) -> Value:
        choices = self.choices
        if choices.chance(15):
            return self.floats.compare(of, choices.pick(self.world.floats), FLOAT_COMPARISONS)
        compared = vector(choices.pick(self.world.integers), of.lanes)
        first = self.value(compared, depth)
        second = first if choices.chance(4) else self.operand(compared, depth)
        if choices.maybe(40):
            first = self.op("BitwiseAnd", compared, first, self.number(compared, 3))
            second = self.number(compared, choices.below(5))
        return self.op(choices.pick(COMPARISONS), of, *[first, second][:: choices.pick([1, 1, -1])])

    def logic(self, of: Type, depth: int) -> Value:
        choices = self.choices
        if of == BOOL and choices.chance(15):
            lanes = self.value(vector(BOOL, choices.between(2, 4)), depth + 1)
            return self.op(choices.pick(["Any", "All"]), of, lanes)
        if choices.chance(35):
            return self.op("LogicalNot", of, self.value(of, depth + 1))
        return self.op(choices.pick(LOGIC), of, self.value(of, depth), self.value(of, depth))

    def digest(self, value: Value) -> Value:
        """A word that depends on all of a value."""
        of = value.type
        if of.parts:
            words = [
                self.digest(self.op("CompositeExtract", part, value, index))
                for index, part in enumerate(of.parts)
                if self.choices.maybe(85)
            ]
            total = words.pop() if words else self.number(UINT, 0)
            for word in words:
                total = self.mix(total, word)
            return total
        if of == BOOL:
            return self.op("Select", UINT, value, self.number(UINT, 5), self.number(UINT, 2))
        if of.kind == "float":
            value = self.op("ConvertFToS", INT, value)
        elif of.width == 64:
            return self.digest(self.op("Bitcast", vector(UINT, 2), value))
        return self.resize(UINT, value, "UConvert")

    def mix(self, total: Value, word: Value) -> Value:
        return self.op("IAdd", UINT, self.op("IMul", UINT, total, self.number(UINT, 31)), word)


UNARY = ["SNegate", "Not", "SNegate", "Not", ".SAbs", ".SSign"]
WORD_UNARY = ["BitCount", "BitReverse", ".FindILsb", ".FindUMsb", ".FindSMsb"]
DIVISIONS = ["UDiv", "UDiv", "UMod", "UMod", "SDiv", "SRem", "SMod"]
FIELDS = ["BitFieldInsert", "BitFieldUExtract", "BitFieldSExtract"]
INTEGER_FAMILIES = [ARITHMETIC] * 6 + [SHIFTS, SHIFTS, UNARY, DIVISIONS, EXTREMES]
INTEGER_FAMILIES.append(WORD_UNARY + FIELDS)


def holds(whole: Type, part: Type) -> bool:
    distinct = whole.parts if whole.kind == "struct" else whole.parts[:1]
    return whole == part or any(holds(each, part) for each in distinct)
