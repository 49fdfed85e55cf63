"""Lets both tools specialize a module with the same values."""

import struct
from collections.abc import Iterator
from pathlib import Path

HEADER_WORDS = 5
OP_SPEC_CONSTANT = 50
OP_DECORATE = 71
SPEC_ID = 1


def _instructions(words: list[int]) -> Iterator[tuple[int, int, int]]:
    """Yields the place, opcode and length of each."""
    at = HEADER_WORDS
    while at < len(words):
        yield at, words[at] & 0xFFFF, words[at] >> 16
        at += words[at] >> 16


def _read(module: Path) -> tuple[list[int], dict[int, int]]:
    """Returns the words, and the SpecId of each result that has one."""
    words = [word for (word,) in struct.iter_unpack("=I", module.read_bytes())]
    return words, {
        words[at + 1]: words[at + 3]
        for at, opcode, _ in _instructions(words)
        if opcode == OP_DECORATE and words[at + 2] == SPEC_ID
    }


def has_spec_constants(module: Path) -> bool:
    return bool(_read(module)[1])


def unify_defaults(module: Path) -> None:
    """Gives constants that share a SpecId the largest of their defaults.

    An application sets them all at once, while freezing would keep each one's own. glslang declares
    such a second constant, with a default of 1, for a workgroup size.
    """
    words, ids = _read(module)
    places: dict[int, list[int]] = {}
    for at, opcode, length in _instructions(words):
        if opcode == OP_SPEC_CONSTANT and length == 4 and words[at + 2] in ids:
            places.setdefault(ids[words[at + 2]], []).append(at + 3)
    for group in places.values():
        largest = max(words[place] for place in group)
        for place in group:
            words[place] = largest
    module.write_bytes(struct.pack(f"={len(words)}I", *words))
