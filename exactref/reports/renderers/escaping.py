"""Keeping untrusted strings as text, on a terminal and in a CI log."""

import re
from collections.abc import Iterable

from exactref.reports.document import Item

# GitHub's runner obeys a line that starts with "::" after any blanks, and "##[" anywhere.
_LEADING_COLONS = re.compile(r"^([^\S\n]*):(?=:)", re.MULTILINE)

# How a format spells an ASCII character by its code.
BACKSLASH = "\\x{:02x}"
REFERENCE = "&#{};"
JSON_ESCAPE = "\\u{:04x}"


def printable(text: str) -> str:
    r"""Spell out what is no visible character: controls, direction marks, lone surrogates.

    >>> print(printable("caf\xe9 \x1b[2J\n"))
    café \x1b[2J\n
    """
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def printable_lines(texts: Iterable[str]) -> list[str]:
    """Like `printable`, but a text of several lines, such as a traceback, keeps them."""
    return [printable(line) for text in texts for line in text.split("\n")]


def item_text(item: Item) -> str:
    """Give the headline and the details, a printable line each."""
    return "\n".join(printable_lines([item.headline, *item.details]))


def log_safe(output: str, spelling: str) -> str:
    """Respell whatever a CI runner would take for a command, since any format may be logged."""
    if "::" in output:
        output = _LEADING_COLONS.sub(lambda match: match[1] + spelling.format(ord(":")), output)
    return output.replace("##[", "##" + spelling.format(ord("[")))
