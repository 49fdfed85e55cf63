"""Random choices that survive the removal of others.

Each statement and expression is a node with a stream of its own. The reducer names nodes to leave
out and generates the program again, so a reduced program is as well defined as any other.
"""

from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

MASK = (1 << 64) - 1


class Keyed(Protocol):
    @property
    def key(self) -> int: ...


T = TypeVar("T")
K = TypeVar("K", bound=Keyed)


class Choices:
    def __init__(self, seed: int, dropped: frozenset[int] = frozenset()) -> None:
        self.state = seed * 0xD1342543DE82EF95 & MASK
        self.dropped = dropped
        self.nodes: list[int] = []

    def bits(self) -> int:
        """SplitMix64, which unlike `random` is the same in every version of Python."""
        self.state = value = (self.state + 0x9E3779B97F4A7C15) & MASK
        value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9 & MASK
        value = (value ^ value >> 27) * 0x94D049BB133111EB & MASK
        return value ^ value >> 31

    def below(self, limit: int) -> int:
        return self.bits() % limit

    def between(self, low: int, high: int) -> int:
        return low + self.below(high - low + 1)

    def chance(self, percent: int) -> bool:
        return self.below(100) < percent

    def pick(self, items: Sequence[T]) -> T:
        return items[self.below(len(items))]

    def pick_stable(self, items: Sequence[K]) -> K | None:
        """The choice stays the same when other items go."""
        salt = self.bits() | 1
        return max(items, key=lambda item: item.key * salt & MASK) if items else None

    def keeps(self) -> bool:
        """A node without content: true until the reducer drops it."""
        return self.node(lambda: True, lambda: False)

    def maybe(self, percent: int) -> bool:
        """A chance that the reducer can take back."""
        return self.chance(percent) and self.keeps()

    def node(self, full: Callable[[], T], reduced: Callable[[], T]) -> T:
        key = self.bits()
        outer, self.state = self.state, key
        if key in self.dropped:
            result = reduced()
        else:
            self.nodes.append(key)
            result = full()
        self.state = outer
        return result

    def optional(self, action: Callable[[], object]) -> None:
        self.node(action, lambda: None)
