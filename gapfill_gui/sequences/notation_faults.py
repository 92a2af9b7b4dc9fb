"""What the scaffold reader says when it refuses a text."""

import re
from dataclasses import dataclass

from gapfill_gui.common.errors import InputError
from gapfill_gui.sequences.modifications import Modification
from gapfill_gui.sequences.pasted import UNKNOWN_CODE

_LONGEST_SHOWN = 40

# Text that would read as residues and gaps. Each pattern's group is the place of the fault.
MISLEADING_HABITS = (
    (
        re.compile(r"[^a-z]*+(p)[STY](?:[^a-z]|p[STY])*+\Z"),
        "This p could be a proline or a phosphate. Write P, or S[Phospho].",
    ),
    (
        re.compile(r"\s*(pyro|pGlu|pE|pQ)(?=[-A-Z])"),
        "Write pyroglutamate as Q[Gln->pyro-Glu] or E[Glu->pyro-Glu].",
    ),
    (
        re.compile(r"\s*[A-Z]{10,}+(-) *\n(?:[A-Z]{10,}+- *\n)+[A-Z]+\s*\Z"),
        "Each line ends in a hyphen. Delete those that only break the line; write gaps with X.",
    ),
)


@dataclass
class NotationError(InputError):
    """A fault at `character` of `line`, both counted from 1. Line 0 is an unknown one."""

    cause: str
    line: int
    character: int

    def __str__(self) -> str:
        place = f"Line {self.line}, character" if self.line else "Character"
        return f"{place} {self.character}: {self.cause}"


def stray_text(typed: str, position: int) -> str:
    """Why a number or a character cannot stand at a residue position, counted from 1."""
    if typed[0].isdecimal():
        number = shown(typed)
        return (
            f"{number} is not the position of a residue here. For a gap of that mass write "
            f"[{number}], for one of that length X{{{number}}}; otherwise delete it."
        )
    if typed in "[({":
        return f"This {typed} is unclosed. Close it after the mass or the name."
    if typed in "])}":
        return f"This {typed} closes a bracket that was never opened."
    if typed == "*":
        return (
            f"There is a stop sign (*) at position {position}, inside the sequence. "
            "Delete what follows it, or give each side a >name line of its own."
        )
    if typed == UNKNOWN_CODE:
        return "The sequence is in three-letter codes, but this is not one of them."
    if typed == "<":
        return "Neither HTML tags nor ProForma's rules in <...> are read. Delete this one."
    if typed.isalpha():
        return f"{typed} (U+{ord(typed):04X}) is not a Latin letter. Type it again."
    return f"{typed!r} is neither a residue nor a gap. Delete it."


def both_spellings(typed: str, residue: str, mass: str, modification: Modification) -> str:
    """Why a mass after a residue is refused, with the spelling of each thing that it may mean."""
    return (
        f"{residue}{typed} could be a modified residue or a gap. Write "
        f"{residue}[{modification.name}] for the modification, or {residue}X[+{mass}] for a gap."
    )


def shown(text: str) -> str:
    """A user's text as a message quotes it: on one line, and cut short."""
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST_SHOWN else f"{text[: _LONGEST_SHOWN - 3]}..."
