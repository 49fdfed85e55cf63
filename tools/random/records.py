"""Structs and arrays in buffers, and the copies between their layout and that of variables."""

from assembly import INT, UINT, Type, Value, array
from expressions import Expressions
from world import INVOCATIONS, Buffer, World

ALIGNMENT = 16  # Enough for every rule of layout.


def is_storable(of: Type) -> bool:
    return all(map(is_storable, of.parts)) if of.parts else of in (INT, UINT)


def size_of(of: Type) -> int:
    return sum(map(size_of, of.parts)) if of.is_aggregate else ALIGNMENT


def laid_out(world: World, of: Type) -> Type:
    if not of.is_aggregate:
        return of
    result = Type("laid_" + of.name, of.kind, parts=tuple(laid_out(world, p) for p in of.parts))
    module = world.module
    if result not in module.types:
        module.type(result)
        if of.kind == "array":
            module.decorate(result, f"ArrayStride {size_of(of.parts[0])}")
        for index in range(len(of.parts) if of.kind == "struct" else 0):
            offset = sum(map(size_of, of.parts[:index]))
            module.decorations.append(f"OpMemberDecorate {result} {index} Offset {offset}")
    return result


class Records:
    """Each buffer is an array with one record for each invocation."""

    def __init__(self, make: Expressions) -> None:
        self.make, self.world, self.body = make, make.world, make.body
        self.choices = make.choices
        storable = [each for each in self.world.types if each.is_aggregate and is_storable(each)]
        self.type = storable[-1] if storable else array(UINT, 3)

    def record(self, buffer: Buffer) -> Value:
        table = array(self.type, INVOCATIONS)
        block = laid_out(self.world, Type("records", "struct", parts=(table,)))
        variable = self.world.buffer(buffer, block)
        row = self.make.invocation if buffer is Buffer.RECORDS else self.make.index(INVOCATIONS)
        return self.body.chain(variable, block.parts[0].parts[0], self.make.number(INT, 0), row)

    def convert(self, of: Type, value: Value, by_members: bool) -> Value:
        if value.type == of:
            return value
        if not by_members:
            return self.body.op("CopyLogical", of, value)
        members = [
            self.convert(part, self.body.op("CompositeExtract", source, value, index), True)
            for index, (part, source) in enumerate(zip(of.parts, value.type.parts, strict=True))
        ]
        return self.body.op("CompositeConstruct", of, *members)

    def copy(self, of: Type, value: Value) -> Value:
        return self.convert(of, value, not self.world.is_modern or self.choices.chance(40))

    def write(self) -> None:
        target = self.record(Buffer.RECORDS)
        if self.choices.chance(50):
            value = self.copy(target.type.parts[0], self.make.value(self.type, 1))
        else:
            part = self.make.any_part(self.type, 100)
            target, value = self.make.descend(target, part), self.make.value(part, 1)
        self.body.do("Store", target, value)

    def read(self) -> Value:
        """Copies a record to a new variable, and returns some of it."""
        body, choices = self.body, self.choices
        source = self.record(choices.pick([Buffer.RECORDS, Buffer.UNIFORM, Buffer.RESTRICTED]))
        whole, part = body.load(source), self.make.any_part(self.type, 100)
        if choices.maybe(40):
            self.write()
        if choices.chance(25):
            indices = [index for _, index in self.make.path(whole.type, part)]
            return body.op("CompositeExtract", part, whole, *indices)
        variable = body.variable(self.type)
        body.do("Store", variable, self.copy(self.type, whole))
        if choices.chance(50):
            body.pool.append(variable)
        return body.load(self.make.descend(variable, part))
