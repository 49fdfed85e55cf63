"""Statements without control flow: memory, calls, atomics and subgroup operations."""

from collections.abc import Callable

from assembly import BOOL, UINT, VOID, Type, Value, array, vector
from body import Body
from debug import Lines, NoDebug, SourceLevel
from expressions import Expressions
from records import Records
from world import INVOCATIONS, ROW_WORDS, SHARED_ROW, Buffer, World

DEVICE, WORKGROUP, SUBGROUP = 1, 2, 3
ACQUIRE_RELEASE_WORKGROUP_MEMORY = 0x108
ATOMICS = ["AtomicIAdd", "AtomicExchange", "AtomicXor", "AtomicUMax", "AtomicAnd"]
REGISTERS = 2
HASH_COLUMN = ROW_WORDS - 1


class Statements:
    def __init__(self, world: World, body: Body) -> None:
        self.world, self.body, self.choices = world, body, world.choices
        self.make = Expressions(world, body)
        self.records = Records(self.make)
        self.debug = [NoDebug, Lines, SourceLevel][world.debug_level](body)
        self.number = world.module.constant

    def kinds(self) -> list[Callable[[], None]]:
        kinds = [self.observe] * 4 + [self.store] * 4 + [self.call] * 3 + [self.assign] * 2
        kinds += [self.declare] * 2 + [self.copy, self.update, self.use_buffers, self.atomic]
        kinds.append(lambda: self.record(self.records.read()))
        if not self.world.is_fragment:
            kinds.append(self.subgroup)
        kinds += [kinds[self.world.favourite_statement % len(kinds)]] * 8
        return kinds + [self.trace, self.trace, self.call] * 25 * self.world.is_mostly_control

    def any_type(self) -> Type:
        return self.make.any_part(self.choices.pick(self.world.types), 25)

    def record(self, value: Value) -> None:
        word = self.make.digest(value)
        self.body.do("Store", self.world.hash, self.make.mix(self.body.load(self.world.hash), word))

    def publish(self) -> None:
        self.body.do(
            "Store", self.own_word(Buffer.OUTPUT, HASH_COLUMN), self.body.load(self.world.hash)
        )

    def own_word(self, buffer: Buffer, column: int) -> Value:
        return self.make.word(buffer, self.make.invocation, self.number(UINT, column))

    def trace(self) -> None:
        """Shows that this place was reached, at little cost."""
        self.record(self.number(UINT, self.choices.below(1000)))

    def observe(self) -> None:
        self.record(self.make.value(self.any_type(), self.choices.below(4)))

    def observe_state(self) -> None:
        """Reads most of what the function may have written."""
        for register in self.body.registers:
            self.choices.optional(lambda: self.record(register))  # noqa: B023
        for _ in range(3):
            self.choices.optional(self.observe_memory)

    def observe_memory(self) -> None:
        if source := self.any_pointer():
            self.record(self.body.load(self.make.descend(source, self.part_behind(source, 20))))

    def any_pointer(self) -> Value | None:
        return self.choices.pick_stable([each for each in self.body.pool if each.type.storage])

    def part_behind(self, base: Value, percent: int = 60) -> Type:
        return self.make.any_part(base.type.parts[0], percent)

    def declare(self) -> None:
        body, choices = self.body, self.choices
        of = choices.pick(self.world.types)
        kind = choices.below(4)
        variable = body.variable(of, self.make.constant(of) if kind == 0 else None)
        if kind == 1 and of.parts:
            for index, part in enumerate(of.parts):
                target = body.chain(variable, part, self.number(UINT, index))
                body.do("Store", target, self.make.value(part, 1))
        elif kind:
            body.do("Store", variable, self.make.value(of, 1))
        self.debug.name(variable)
        body.pool.append(variable)

    def store(self) -> None:
        if base := self.any_pointer():
            of = self.part_behind(base)
            self.body.do("Store", self.make.descend(base, of), self.make.value(of))

    def update(self) -> None:
        """Stores an old value back, with something in between."""
        if base := self.any_pointer():
            target = self.make.descend(base, self.part_behind(base))
            old = self.body.load(target)
            self.choices.optional(self.choices.pick([self.store, self.call, self.observe_memory]))
            if old.type.is_integer and self.choices.chance(60):
                old = self.body.op("IAdd", old.type, old, self.make.value(old.type, 0))
            self.body.do("Store", target, old)

    def copy(self) -> None:
        """Copies memory, perhaps to a new variable, and may change the source afterwards."""
        body, choices = self.body, self.choices
        if not (base := self.any_pointer()):
            return
        of = self.part_behind(base, 20)
        source = self.make.descend(base, of)
        target = self.make.place(of) if choices.chance(40) else None
        if not target and choices.chance(30):
            target = body.variable(of)
            body.do("CopyMemory", target, source)
        else:
            target = target or body.variable(of)
            body.do("Store", target, body.load(source))
        if choices.maybe(40):
            part = self.make.any_part(of)
            body.do("Store", self.make.descend(source, part), self.make.value(part, 0))
        if choices.maybe(60):
            self.record(body.load(self.make.descend(target, self.make.any_part(of, 80))))
        body.pool.append(target)

    def assign(self) -> None:
        index = self.choices.below(REGISTERS)
        self.body.registers[index] = self.make.value(self.body.registers[index].type)
        self.debug.name(self.body.registers[index])
        first, second = self.body.registers[:2]
        if first.type == second.type and self.choices.maybe(30):
            self.body.registers[:2] = second, first

    def use_buffers(self) -> None:
        """Few words, so that accesses through different variables meet."""
        for _ in range(self.choices.between(1, 4)):
            self.choices.optional(self.access_buffer)

    def access_buffer(self) -> None:
        buffer = self.choices.pick([Buffer.OUTPUT, *[Buffer.ALIAS, Buffer.OTHER_ALIAS] * 2])
        target = self.make.word(buffer, self.make.invocation, self.make.index(2))
        if self.choices.maybe(10):
            self.world.module.require("VariablePointersStorageBuffer")
            other = self.own_word(buffer, self.choices.below(2))
            target = self.body.op("Select", target.type, self.make.condition(), target, other)
        if self.choices.chance(50):
            access = self.choices.pick([""] * 6 + ["Volatile", "Aligned 4"])
            self.body.do("Store", target, self.make.value(UINT, 1), access)
        else:
            self.record(self.body.load(target))
        if self.choices.chance(40):
            self.body.pool.append(target)

    def atomic(self) -> None:
        make, output = self.make, Buffer.OUTPUT
        operands = self.number(UINT, DEVICE), self.number(UINT, 0), make.value(UINT, 1)
        if self.choices.chance(30):  # Sums are the same in any order.
            counter = make.word(output, self.number(UINT, SHARED_ROW), make.index(2))
            self.body.op("AtomicIAdd", UINT, counter, *operands)
            return
        target = self.own_word(output, self.choices.below(2))
        if self.choices.maybe(50):
            self.body.do("Store", target, make.value(UINT, 0))
        self.body.pool.append(self.body.op(self.choices.pick(ATOMICS), UINT, target, *operands))
        if self.choices.maybe(50):
            self.record(self.body.load(target))

    def subgroup(self) -> None:
        """Mostly of one operand, so that equal instructions run with different invocations."""
        module, scope = self.world.module, self.number(UINT, SUBGROUP)
        operand = self.make.invocation if self.choices.chance(60) else self.make.value(UINT, 1)
        if self.choices.chance(70):
            module.require("GroupNonUniformArithmetic")
            result = self.body.op("GroupNonUniformIAdd", UINT, scope, "Reduce", operand)
        else:
            module.require("GroupNonUniformBallot")
            votes = self.body.op(
                "GroupNonUniformBallot", vector(UINT, 4), scope, self.number(BOOL, 1)
            )
            result = self.body.op("CompositeExtract", UINT, votes, 0)
        self.body.pool.append(result)
        if self.choices.maybe(70):
            self.record(result)

    def share(self) -> Value:
        """Gives each invocation an element of a Workgroup array, and returns the array."""
        of = self.world.shared_type
        shared = self.world.variable("Workgroup", array(of, INVOCATIONS), "shared")
        own = self.body.chain(shared, of, self.make.invocation)
        self.body.do("Store", own, self.make.value(of, 1))
        self.body.pool.append(own)
        return shared

    def exchange(self, shared: Value) -> None:
        """Reads what another invocation wrote. All of them must get here."""
        scope = self.number(UINT, WORKGROUP)
        barrier = scope, scope, self.number(UINT, ACQUIRE_RELEASE_WORKGROUP_MEMORY)
        of = self.world.shared_type
        own = self.body.chain(shared, of, self.make.invocation)
        self.body.do("Store", own, self.make.value(of, 1))
        self.body.do("ControlBarrier", *barrier)
        self.record(self.body.load(self.body.chain(shared, of, self.number(UINT, 1))))
        self.body.do("ControlBarrier", *barrier)

    def call(self) -> None:
        function = self.choices.pick_stable(self.world.functions)
        if not function:
            return
        arguments = [self.argument(of) for of in function.parameters]
        result = self.body.op("FunctionCall", function.result, function.name, *arguments)
        if function.result != VOID:
            self.body.pool.append(result)
            if self.choices.maybe(70):
                self.record(result)
        for argument in arguments:
            if argument.type.storage and self.choices.maybe(50):
                self.record(self.body.load(argument))

    def argument(self, of: Type) -> Value:
        if not of.storage:
            return self.make.value(of, 1)
        whole = [v for v in self.body.pool if v.type == of and not v.name.startswith("%v")]
        variable = self.choices.pick_stable(whole)
        if not variable or self.choices.chance(30):
            variable = self.body.variable(of.parts[0])
            self.body.do("Store", variable, self.make.value(of.parts[0], 1))
            self.body.pool.append(variable)
        return variable
