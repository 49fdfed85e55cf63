"""The functions of a disassembled module, in a form that does not depend on its ids."""

import re

ID = re.compile(r"%\d+")


def bodies(text: str) -> list[str]:
    """Each global id gives way to a hash of its definition, and local ones are numbered in turn."""
    names: dict[str, str] = {}
    decorations: dict[str, list[str]] = {}
    code: list[str] = []

    def rename(line: str) -> str:
        return ID.sub(lambda found: names.setdefault(found[0], f"#{len(names) - globals_}"), line)

    globals_ = 0
    for line in text.splitlines():
        words = line.split()
        if code or " = OpFunction " in line:
            code.append(rename(line))
        elif words[0] == "OpDecorate":
            decorations.setdefault(words[1], []).append(" ".join(words[2:]))
        elif words[1:2] == ["="]:
            definition = rename(" ".join(words[2:])), *sorted(decorations.get(words[0], []))
            names[words[0]] = str(hash(definition))
            globals_ = len(names)
    return code
