"""Turns `spvopt --help`, which the flag table makes, into a reference or into completion.

spvopt --help | describe_flags.py markdown|man|bash|zsh
"""

import re
import sys
from dataclasses import dataclass


@dataclass
class Flag:
    spelling: str  # "--for=hlsl|msl|glsl", "-o OUTPUT", "-h, --help"
    help: str = ""

    def words(self) -> list[str]:
        """What completion offers."""
        if ", " in self.spelling:
            return self.spelling.split(", ")
        name, equals, value = self.spelling.partition("=")
        if "|" in value:
            return [f"{name}={choice}" for choice in value.split("|")]
        return [name.split()[0] + equals]


@dataclass
class Help:
    usages: list[str]
    summary: str
    flags: list[Flag]


def parse(text: str) -> Help:
    head, _, listing = text.partition("\nFlags:\n")
    usage, _, summary = head.removeprefix("Usage:").partition("\n\n")
    flags: list[Flag] = []
    for line in listing.splitlines():
        if line.startswith("  -"):
            flags.append(Flag(line.strip()))
        else:
            flags[-1].help = f"{flags[-1].help} {line.strip()}".strip()
    if not flags:
        sys.exit("describe_flags.py: the input is not the help of spvopt")
    return Help([line.strip() for line in usage.splitlines()], " ".join(summary.split()), flags)


def table(flags: list[Flag]) -> list[str]:
    def row(flag: Flag) -> str:
        text = re.sub(r"(?<!\S)(--?[A-Za-z](?:[\w-]*\w)?)", r"`\1`", flag.help)
        return "| " + f"`{flag.spelling}`\0{text}".replace("|", r"\|").replace("\0", " | ") + " |"

    return ["| Flag | What it does |", "|---|---|", *map(row, flags)]


def markdown(page: Help) -> list[str]:
    missing = [flag for flag in page.flags if flag.help.startswith("Not implemented")]
    return [
        "<!-- Made by `make flags-page` from the flag table in opt/flags.c. -->",
        "# Flags",
        "",
        "```",
        *page.usages,
        "```",
        "",
        page.summary,
        "",
        *table([flag for flag in page.flags if flag not in missing]),
        "",
        "## Flags of spirv-opt that are not implemented",
        "",
        *table(missing),
    ]


def man(page: Help) -> list[str]:
    def escape(text: str) -> str:
        return r"\&" + text.replace("\\", r"\e").replace("-", r"\-")

    lines = [".TH SPVOPT 1", ".SH NAME", r"spvopt \- repair and optimize SPIR-V modules"]
    lines += [".SH SYNOPSIS", ".nf", *map(escape, page.usages), ".fi"]
    lines += [".SH DESCRIPTION", escape(page.summary), ".SH OPTIONS"]
    for flag in page.flags:
        lines += [".TP", rf"\fB{escape(flag.spelling)}\fR", escape(flag.help)]
    lines += [".SH EXIT STATUS", "0 on success, and 1 after an error, which standard error names."]
    return [*lines, ".SH SEE ALSO", r"\fBspirv\-val\fR(1), \fBspirv\-dis\fR(1)"]


def offered(page: Help) -> list[str]:
    usable = [flag for flag in page.flags if not flag.help.startswith("Not implemented")]
    return [word for flag in usable for word in flag.words()]


def bash(page: Help) -> list[str]:
    return [
        "_spvopt() {",
        '    local line="${COMP_LINE:0:COMP_POINT}"',
        '    local word="${line##* }"',
        "    COMPREPLY=()",
        '    [[ "$word" == -* ]] || return 0',
        f'    mapfile -t COMPREPLY < <(compgen -W "{" ".join(offered(page))}" -- "$word")',
        '    if [[ "$word" == *=* ]]; then',
        "        # Bash replaces only what follows the sign. With no choice, it offers files.",
        '        COMPREPLY=("${COMPREPLY[@]#*=}")',
        '        [[ -n "${COMPREPLY[0]-}" ]] || COMPREPLY=()',
        '    elif [[ "${COMPREPLY[0]-}" == *= ]]; then',
        "        compopt -o nospace 2>/dev/null",
        "    fi",
        "}",
        "complete -o default -F _spvopt spvopt",
    ]


def zsh(page: Help) -> list[str]:
    words = offered(page)
    return [
        "#compdef spvopt",
        "if [[ $PREFIX == -* ]]; then",
        "    compadd -- " + " ".join(word for word in words if not word.endswith("=")),
        "    compadd -S '' -- " + " ".join(word for word in words if word.endswith("=")),
        "    compset -P '*=' && _files",
        "else",
        "    _files",
        "fi",
    ]


if __name__ == "__main__":
    formats = {"markdown": markdown, "man": man, "bash": bash, "zsh": zsh}
    print("\n".join(formats[sys.argv[1]](parse(sys.stdin.read()))))
