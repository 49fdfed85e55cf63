"""A whole shader from a seed."""

from dataclasses import dataclass

from assembly import UINT, VOID, Type, Value, pointer
from body import Body
from choices import Choices
from control import Control, Scope
from statements import REGISTERS, Statements
from world import INVOCATIONS, Function, World


@dataclass
class Program:
    environment: str
    text: str
    has_debug_information: bool
    nodes: list[int]  # What the reducer may drop, outermost first.


class Generator:
    def __init__(self, choices: Choices) -> None:
        self.choices = choices
        self.world = World(choices)
        self.module = self.world.module
        self.privates: list[Value] = []
        self.first_stores: list[str] = []

    def add_private(self) -> None:
        of = self.choices.pick(self.world.types)
        value, is_stored = self.module.constant(of, self.choices.below(4)), self.choices.chance(50)
        self.privates.append(
            self.world.variable("Private", of, "private", None if is_stored else value)
        )
        if is_stored:
            self.first_stores.append(f"OpStore {self.privates[-1]} {value}")

    def add_function(self) -> None:
        choices, types = self.choices, self.world.types
        parameters = [choices.pick(types) for _ in range(choices.below(4))]
        parameters = [pointer("Function", of) if choices.chance(50) else of for of in parameters]
        result = choices.pick([VOID, *types])
        function = Function(self.module.fresh("function"), choices.bits(), result, parameters)
        self.define(function, choices.pick(["None"] * 5 + ["DontInline", "Inline"]))
        self.world.functions.append(function)

    def define(self, function: Function, hint: str) -> None:
        choices, module = self.choices, self.module
        types: list[Type] = [module.type(of) for of in [function.result, *function.parameters]]
        signature = module.declare("OpTypeFunction " + " ".join(map(str, types)), "signature")
        body = Body(module, choices)
        parameters = [body.new_value(of, "parameter") for of in function.parameters]
        body.pool = [*self.privates, *parameters]
        statements = Statements(self.world, body)
        statements.debug.start_function(function.name)
        if function.name == "%main":
            body.lines += self.first_stores
        register_types = [choices.pick(self.world.types), UINT]
        for index in range(REGISTERS):
            body.registers.append(statements.make.value(register_types[index], 0))
        control = Control(statements, function.result, function.name == "%main")
        self.fill(control)
        module.code.append(f"{function.name} = OpFunction {function.result} {hint} {signature}")
        module.code += [f"{each} = OpFunctionParameter {each.type}" for each in parameters]
        module.code += [*body.text(), "OpFunctionEnd"]

    def fill(self, control: Control) -> None:
        choices, statements = self.choices, control.statements
        for _ in range(choices.below(3)):
            choices.optional(statements.declare)
        if control.is_main and not self.world.is_fragment and choices.chance(12):
            choices.optional(lambda: self.use_workgroup(control))
        control.block(Scope(choices.pick([1, 2, 2, 3, 3, 4])), 5 if control.is_main else 3)
        for _ in range(2 if control.is_main and control.body.is_open else 0):
            choices.optional(statements.call)
        if control.body.is_open:
            statements.observe_state()
            control.leave_function()

    def use_workgroup(self, control: Control) -> None:
        shared = control.statements.share()
        for _ in range(2):
            control.block(Scope(1, may_return=False), 2)
            self.choices.optional(lambda: control.statements.exchange(shared))

    def finish(self) -> Program:
        choices, world, module = self.choices, self.world, self.module
        for _ in range(choices.below(3)):
            choices.optional(self.add_private)
        for _ in range(choices.below(4)):
            choices.optional(self.add_function)
        self.define(Function("%main", 0, VOID, []), "None")
        model = "Fragment" if world.is_fragment else "GLCompute"
        mode = "OriginUpperLeft" if world.is_fragment else f"LocalSize {INVOCATIONS} 1 1"
        interface = " ".join(map(str, world.interface))
        module.entry = [f'OpEntryPoint {model} %main "main" {interface}']
        module.entry.append(f"OpExecutionMode %main {mode}")
        if choices.maybe(8):
            module.require("SignedZeroInfNanPreserve")
            module.extensions["SPV_KHR_float_controls"] = None
            module.entry.append("OpExecutionMode %main SignedZeroInfNanPreserve 32")
        return Program(world.environment, module.text(), world.debug_level > 0, choices.nodes)


def generate(seed: int, dropped: frozenset[int] = frozenset()) -> Program:
    return Generator(Choices(seed, dropped)).finish()
