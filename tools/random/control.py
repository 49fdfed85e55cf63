"""Structured control flow, in more shapes than a front end emits. Every loop ends."""

from dataclasses import dataclass, replace

from assembly import BOOL, UINT, VOID, Type, Value, literal
from body import Edge, Label
from statements import Statements


@dataclass(frozen=True)
class Scope:
    depth: int
    exits: tuple[Label, ...] = ()  # The breaks and continues that are legal here.
    switch_merge: Label | None = None
    may_return: bool = True
    selection_merge: Label | None = None

    @property
    def inner(self) -> "Scope":
        return replace(self, depth=self.depth - 1, selection_merge=None)

    @property
    def targets(self) -> tuple[Label, ...]:
        return (*self.exits, *filter(None, [self.switch_merge, self.selection_merge]))


@dataclass
class Counter:
    """Lives in `variable`, or else in the register at `index`."""

    type: Type
    index: int
    variable: Value | None
    step: int
    limit: Value
    comparison: str


class Control:
    def __init__(self, statements: Statements, result: Type, is_main: bool) -> None:
        self.statements, self.result, self.is_main = statements, result, is_main
        self.world, self.body, self.make = statements.world, statements.body, statements.make
        self.choices, self.number = statements.choices, statements.number
        self.simple_kinds = statements.kinds()

    def block(self, scope: Scope, most: int = 3) -> None:
        for _ in range(self.choices.between(0 if most < 3 else 1, most)):
            self.choices.optional(lambda: self.statement(scope))

    def statement(self, scope: Scope) -> None:
        if not self.body.is_open:
            return
        self.statements.debug.mark_line()
        kinds = [self.selection] * 4 + [self.loop] * 3
        kinds += [self.switch, self.switch, self.guard, self.guard, self.diamond, self.late_value]
        kinds += [kinds[self.world.favourite_construct % len(kinds)]] * 5
        if scope.depth > 0 and self.choices.chance(60 if self.world.is_mostly_control else 40):
            self.choices.pick(kinds)(scope)
        elif scope.depth == 0 and self.choices.chance(15):
            self.guard(scope)
        else:
            self.choices.pick(self.simple_kinds)()

    def leave_function(self) -> None:
        if self.is_main:
            self.statements.publish()
        if self.result == VOID:
            self.body.end("Return")
        else:
            self.body.end("ReturnValue", self.make.value(self.result, 1))

    def discard(self) -> None:
        self.statements.publish()
        kind = self.choices.below(3) if self.world.environment == "vulkan1.3" else 0
        if kind == 2:
            self.world.module.require("DemoteToHelperInvocation")
            self.body.do("DemoteToHelperInvocation")
        else:
            self.body.end("TerminateInvocation" if kind else "Kill")

    def leave(self, scope: Scope) -> None:
        if not self.body.is_open:
            return
        if len(scope.targets) > 1 and self.choices.chance(15):
            first = self.choices.pick(scope.targets)
            second = self.choices.pick([each for each in scope.targets if each is not first])
            self.body.end("BranchConditional", self.make.condition(), first, second)
        elif scope.targets and self.choices.chance(75 if self.is_main else 45):
            self.body.branch(self.choices.pick(scope.targets))
        elif scope.may_return and self.world.is_fragment and self.choices.chance(30):
            self.discard()
        elif scope.may_return and (not self.is_main or self.choices.chance(40)):
            self.leave_function()

    def arm(self, label: Label, scope: Scope, successor: Label, leaves: int = 25) -> None:
        self.body.start(label)
        self.block(scope, 2)
        if self.choices.chance(leaves):
            self.choices.optional(lambda: self.leave(scope))
        self.body.branch(successor)

    def merge(self, label: Label, header: Edge) -> None:
        self.body.start(label, header)
        del self.body.registers[len(header.registers) :]
        if not label.edges and not self.choices.maybe(15):
            self.body.end("Unreachable")
        elif not label.edges:
            self.body.knows_dominators = False  # Edges from dead code narrow the pool too far.

    def fork(self, condition: Value, first: Label, second: Label, merge: Label) -> Edge:
        self.body.do(
            "SelectionMerge", merge, self.choices.pick(["None"] * 6 + ["Flatten", "DontFlatten"])
        )
        self.body.end(
            "BranchConditional", condition, first, second, *[3, 1] * self.choices.chance(5)
        )
        return self.body.here()

    def selection(self, scope: Scope) -> None:
        merge = self.body.label("merge")
        arms = [
            self.body.label("arm"),
            self.body.label("arm") if self.choices.chance(55) else merge,
        ]
        arms = arms[:: self.choices.pick([1, 1, -1])]
        header = self.fork(self.make.condition(), arms[0], arms[1], merge)
        inner = replace(scope.inner, selection_merge=merge if self.choices.maybe(25) else None)
        for label in arms:
            if label is not merge:
                self.arm(label, inner, merge)
        self.merge(merge, header)

    def diamond(self, scope: Scope) -> None:
        """Arms that are cheap enough to become selects."""
        merge, arms = self.body.label("merge"), [self.body.label("arm") for _ in range(2)]
        header = self.fork(self.make.condition(), arms[0], arms[1], merge)
        for label in arms:
            self.body.start(label)
            self.choices.optional(self.statements.assign)
            self.body.branch(merge)
        self.merge(merge, header)

    def late_value(self, scope: Scope) -> None:
        """A variable that is written, and later read, only under one condition."""
        body, condition = self.body, self.make.condition()
        variable = body.variable(self.statements.any_type())
        for is_read in False, True:
            arm, merge = body.label("arm"), body.label("merge")
            header = self.fork(condition, arm, merge, merge)
            body.start(arm)
            if is_read:
                self.statements.record(body.load(variable))
            else:
                body.do("Store", variable, self.make.value(variable.type.parts[0], 1))
            body.branch(merge)
            self.merge(merge, header)

    def guard(self, scope: Scope) -> None:
        body, condition, rest = self.body, self.make.condition(), self.body.label("rest")
        if scope.targets and self.choices.chance(40):
            targets = [self.choices.pick(scope.targets), rest][:: self.choices.pick([1, -1])]
            body.end("BranchConditional", condition, *targets)
            body.start(rest)
            return
        arm = body.label("guard")
        header = self.fork(condition, arm, rest, rest)
        self.arm(arm, replace(scope.inner, depth=-1), rest, leaves=100)
        self.merge(rest, header)

    def switch(self, scope: Scope) -> None:
        body, choices = self.body, self.choices
        of = choices.pick(self.world.integers)
        selector = self.make.value(of, 1)
        offset = choices.pick([0, 0, -2])
        if choices.maybe(85):
            selector = body.op("BitwiseAnd", of, selector, self.number(of, 3))
            selector = (
                body.op("IAdd", of, selector, self.number(of, offset)) if offset else selector
            )
        merge = body.label("merge")
        cases = [body.label("case") for _ in range(choices.between(1, 4))]
        default = choices.pick([merge, cases[-1], choices.pick(cases)])
        numbers = sorted(range(offset, offset + 6), key=lambda n: n + choices.below(4))
        operands: list[object] = []
        for case in [*cases, merge]:
            is_optional = case is merge or case is default
            if not is_optional or choices.chance(30):
                operands += [literal(of, numbers.pop(0)), case]
        body.do("SelectionMerge", merge, "None")
        body.end("Switch", selector, default, *operands)
        header, inner = body.here(), replace(scope.inner, switch_merge=merge)
        for case, following in zip(cases, [*cases[1:], merge], strict=True):
            self.arm(case, inner, following if choices.maybe(30) else merge)
        self.merge(merge, header)

    def new_counter(self) -> Counter:
        choices, body = self.choices, self.body
        of = choices.pick([UINT, *self.world.integers])
        step, trips = choices.pick([1, 1, 1, 2, 3, -1, -2]), choices.between(1, 4)
        sign = choices.pick("US")
        start = choices.pick([0, 0, 1, -2 if sign == "S" else 5]) + (12 if step < 0 else 0)
        limit = self.number(of, start + step * trips)
        if choices.maybe(30):
            count = body.op("BitwiseAnd", of, self.make.value(of, 0), self.number(of, 3))
            distance = body.op("IMul", of, count, self.number(of, step))
            limit = body.op("IAdd", of, distance, self.number(of, start + step))
        order = sign + ("LessThan" if step > 0 else "GreaterThan")
        comparison = choices.pick([order, order, order + "Equal", "INotEqual"])
        variable = body.variable(of) if choices.chance(50) else None
        if variable:
            body.do("Store", variable, self.number(of, start))
        else:
            body.registers.append(self.number(of, start))
        return Counter(of, len(body.registers) - 1, variable, step, limit, comparison)

    def count(self, counter: Counter) -> Value:
        body = self.body
        return body.load(counter.variable) if counter.variable else body.registers[counter.index]

    def advance(self, counter: Counter) -> None:
        opcode, sign = self.choices.pick([("IAdd", 1), ("IAdd", 1), ("ISub", -1)])
        step = self.number(counter.type, sign * counter.step)
        value = self.body.op(opcode, counter.type, self.count(counter), step)
        if counter.variable:
            self.body.do("Store", counter.variable, value)
        else:
            self.body.registers[counter.index] = value

    def test(self, counter: Counter, again: Label, out: Label) -> tuple[object, ...]:
        """The operands of the branch that ends the loop."""
        goes_on = self.body.op(counter.comparison, BOOL, self.count(counter), counter.limit)
        if self.choices.maybe(25):
            return self.body.op("LogicalNot", BOOL, goes_on), out, again
        return goes_on, again, out

    def loop(self, scope: Scope) -> None:
        body, choices = self.body, self.choices
        before, counter = body.here(), self.new_counter()
        header, merge = body.label("loop"), body.label("merge")
        hint = choices.pick(["None", "Unroll", "Unroll", "Unroll", "DontUnroll"])
        if choices.maybe(10):  # The header is also a merge block.
            arm = body.label("arm")
            self.fork(self.make.condition(), arm, header, header)
            self.arm(arm, Scope(-1), header, leaves=0)
        body.branch(header)
        phis = body.start_loop(header)
        body.pool.append(self.count(counter))
        shape = choices.pick(["header", "block", "block", "guard", "latch", "latch", "single"])
        if shape == "single" or choices.chance(15):
            self.block(Scope(-1), 3)
        if shape == "single":
            self.advance(counter)
            operands = self.test(counter, header, merge)
            body.do("LoopMerge", merge, header, hint)
            body.end("BranchConditional", *operands)
        else:
            self.loop_blocks(scope, counter, (header, merge), shape, hint)
        body.finish_loop(header, phis)
        self.merge(merge, before)

    def loop_blocks(
        self, scope: Scope, counter: Counter, ends: tuple[Label, Label], shape: str, hint: str
    ) -> None:
        body, (header, merge) = self.body, ends
        first, latch = body.label("body"), body.label("latch")
        operands = self.test(counter, first, merge) if shape == "header" else ()
        if not operands and shape == "latch" and self.choices.maybe(20):
            operands = self.make.condition(), first, latch
        body.do("LoopMerge", merge, latch, hint)
        body.end("BranchConditional" if operands else "Branch", *operands or [first])
        top = body.here()
        body.start(first)
        if shape in ("block", "guard"):
            self.test_in_body(counter, merge, shape == "guard")
        inner = Scope(scope.depth - 1, (merge, latch), None, scope.may_return)
        self.block(inner)
        if self.choices.chance(20) and body.is_open:
            self.choices.optional(lambda: self.guard(inner))
        if self.choices.chance(10):
            self.choices.optional(lambda: self.leave(inner))
        body.branch(latch)
        body.start(latch, top)
        if not latch.edges:
            body.branch(header)
            return
        if self.choices.chance(10):
            self.choices.optional(self.statements.call)
        if self.choices.chance(25):
            self.block(Scope(min(scope.depth - 1, 1), may_return=False), 2)
        self.advance(counter)
        if shape == "latch" and body.is_open:
            body.end("BranchConditional", *self.test(counter, header, merge))
        elif body.is_open and self.choices.maybe(10):
            body.end("BranchConditional", self.make.condition(), merge, header)
        body.branch(header)

    def test_in_body(self, counter: Counter, merge: Label, is_selection: bool) -> None:
        body, rest = self.body, self.body.label("rest")
        out = body.label("break") if is_selection else merge
        operands = self.test(counter, rest, out)
        if is_selection:
            body.do("SelectionMerge", rest, "None")
        body.end("BranchConditional", *operands)
        if is_selection:
            self.arm(out, Scope(-1), merge, leaves=0)
        body.start(rest)
