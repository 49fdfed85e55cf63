"""Lines and source-level debug information, which must change nothing."""

from assembly import UINT, VOID, Module, Value
from body import Body

FILE, TEXT = "%file", "%text"
LINES = 6


def describe(module: Module, instruction: str, *operands: object) -> str:
    """Numbers among the operands become constants."""
    ids = [module.constant(UINT, each) if isinstance(each, int) else each for each in operands]
    return " ".join([f"OpExtInst {module.type(VOID)} %debug Debug{instruction}", *map(str, ids)])


class NoDebug:
    def __init__(self, body: Body) -> None:
        self.body = body

    def start_function(self, name: str) -> None:
        pass

    def mark_line(self) -> None:
        pass

    def name(self, value: Value) -> None:
        pass


class Lines(NoDebug):
    def start_function(self, name: str) -> None:
        self.body.module.strings[f'{FILE} = OpString "random.comp"'] = None
        self.body.module.names.append(f'OpName {name} "{name[1:]}"')

    def mark_line(self) -> None:
        line = self.body.choices.below(LINES)
        self.body.lines.append(f"OpLine {FILE} {line} 0" if line else "OpNoLine")

    def name(self, value: Value) -> None:
        self.body.module.names.append(f'OpName {value} "{value.name[1:]}"')


class SourceLevel(Lines):
    def declare(self, instruction: str, *operands: object) -> str:
        module = self.body.module
        return module.declare(describe(module, instruction, *operands), "debug")

    def declare_anew(self, instruction: str, *operands: object) -> str:
        module = self.body.module
        name = module.fresh("debug")
        module.declarations.append(f"{name} = {describe(module, instruction, *operands)}")
        return name

    def emit(self, instruction: str, *operands: object) -> None:
        module = self.body.module
        self.body.lines.append(
            f"{module.fresh('note')} = {describe(module, instruction, *operands)}"
        )

    def start_function(self, name: str) -> None:
        super().start_function(name)
        module = self.body.module
        module.extensions["SPV_KHR_non_semantic_info"] = None
        module.imports['%debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"'] = None
        module.strings[f'{TEXT} = OpString "' + "line\n" * LINES + '"'] = None
        self.source = self.declare("Source", FILE, TEXT)
        unit = self.declare("CompilationUnit", 1, 4, self.source, 2)
        signature = self.declare("TypeFunction", 3, VOID)
        self.scope = self.declare_anew(
            "Function", FILE, signature, self.source, 1, 0, unit, FILE, 3, 1
        )
        self.emit("Scope", self.scope)
        self.emit("FunctionDefinition", self.scope, name)

    def mark_line(self) -> None:
        line = self.body.choices.between(1, LINES)
        self.emit("Scope", self.scope)
        self.emit("Line", self.source, line, line, 0, 0)

    def name(self, value: Value) -> None:
        word = self.declare("TypeBasic", FILE, 32, 6, 0)
        local = self.declare_anew("LocalVariable", FILE, word, self.source, 1, 0, self.scope, 4)
        self.emit(
            "Declare" if value.type.storage else "Value", local, value, self.declare("Expression")
        )
