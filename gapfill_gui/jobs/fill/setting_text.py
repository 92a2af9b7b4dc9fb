"""Reading a setting as it is typed, in a form or after a flag. Each raises `InputError`."""

import math
import re
from collections.abc import Collection
from dataclasses import replace

from gapfill_gui.common.errors import InputError
from gapfill_gui.filling.intact import GLYCAN_JOIN, GLYCANS, Change
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.gap_text import read_mass
from gapfill_gui.sequences.modifications import (
    CYSTEINE_CHEMISTRIES,
    VARIABLE_MODIFICATIONS,
    Modification,
)
from gapfill_gui.sequences.residues import ALPHABET

DETECT = "detect"
# Set by hand: a custom modification must leave a glycine some mass, and may be a large glycan.
_LEAST_SHIFT_DA, _MOST_SHIFT_DA = -50, 5000
# Set by hand: past this, an intact mass is met by almost any fill.
_WIDEST_INTACT_TOLERANCE_DA = 100


def _number(text: str) -> float:
    try:
        value = float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError(f"{text!r} is not a number.")
    return value


def parse_positive(text: str) -> float:
    if (value := _number(text)) <= 0:
        raise InputError(f"{text} is not above zero.")
    return value


def parse_whole(text: str, least: int, most: float = math.inf) -> int:
    if not text.isdecimal() or not least <= int(text) <= most:
        allowed = f"of {least} or more" if most == math.inf else f"from {least} to {most:,}"
        raise InputError(f"{text!r} is not a whole number {allowed}.")
    return int(text)


def parse_choice(text: str, choices: Collection[str]) -> str:
    if text not in choices:
        raise InputError(f"{text!r} is not one of {', '.join(choices)}.")
    return text


def parse_intact_mass(text: str) -> float:
    """
    >>> parse_intact_mass("23,556.7 Da")
    23556.7
    """
    if not (mass := read_mass(text)) or not mass.value:
        raise InputError("Type the neutral mass in Da, such as 23556.7.")
    return mass.value


def parse_intact_tolerance(text: str) -> float:
    if (value := parse_positive(text)) > _WIDEST_INTACT_TOLERANCE_DA:
        raise InputError(f"A tolerance is at most {_WIDEST_INTACT_TOLERANCE_DA} Da.")
    return value


def parse_glycans(text: str) -> tuple[str, ...]:
    """Alternative glycoforms. The glycans of one are joined by a slash or a plus.

    >>> parse_glycans("g0f, Man5 G0F + g1f")
    ('G0F', 'Man5', 'G0F/G1F')
    """
    known = {name.lower(): name for name in GLYCANS}
    words = re.sub(r"\s*[+/]\s*", "/", text.lower()).replace(",", " ").split()
    forms = [word.split("/") for word in words if word != "or"]
    if unknown := [name for form in forms for name in form if name not in known]:
        raise InputError(f"{unknown[0]!r} is not one of the glycans {', '.join(GLYCANS)}.")
    return tuple(dict.fromkeys(GLYCAN_JOIN.join(known[name] for name in form) for form in forms))


def parse_change(text: str) -> Change:
    return Change(parse_choice(text.lower(), list(Change)))


def parse_ending(text: str) -> str:
    """The last residues of a cut chain."""
    if (residues := "".join(text.upper().split())).strip(f"{ALPHABET}J"):
        raise InputError("Type the last residues in one-letter code, such as KSCDKT.")
    return residues


def _custom(mass: str, residues: str, n_terminal: bool = False) -> Modification:
    shift = _number(mass)
    if not _LEAST_SHIFT_DA <= shift <= _MOST_SHIFT_DA:
        raise InputError(f"A shift must be between {_LEAST_SHIFT_DA} and {_MOST_SHIFT_DA} Da.")
    return Modification(f"{shift:+}", shift, residues, n_terminal_only=n_terminal)


def parse_cysteine(text: str) -> Modification | None:
    """What every cysteine carries, from its name or its mass."""
    if text.lower() in CYSTEINE_CHEMISTRIES:
        return CYSTEINE_CHEMISTRIES[text.lower()]
    if text[:1].isalpha():
        raise InputError(f"Use {', '.join(CYSTEINE_CHEMISTRIES)} or a mass in Da.")
    return _custom(text, "C")


def with_cysteine(chemistry: Chemistry, text: str) -> Chemistry:
    """`chemistry` with the cysteine setting that was typed, which may be to detect it."""
    detects = text.lower() == DETECT
    cysteine = None if detects else parse_cysteine(text)
    return replace(chemistry, cysteine=cysteine, detect_cysteine=detects)


def write_cysteine(cysteine: Modification | None) -> str:
    """The text that `parse_cysteine` reads back."""
    names = {known: name for name, known in CYSTEINE_CHEMISTRIES.items()}
    return str(cysteine.mass) if cysteine and cysteine not in names else names[cysteine]


def parse_variable(text: str) -> tuple[Modification, ...]:
    """The variable modifications that a name stands for, or one such as ST:+203.079."""
    if text.lower() in VARIABLE_MODIFICATIONS:
        return VARIABLE_MODIFICATIONS[text.lower()]
    sites, _, mass = text.upper().partition(":")
    residues = sites.removeprefix("^")
    if not mass or not sites or residues.strip(ALPHABET):
        names = ", ".join(VARIABLE_MODIFICATIONS)
        raise InputError(f"Use {names}, or residues and a mass such as ST:+203.079.")
    return (_custom(mass, residues, n_terminal=sites.startswith("^")),)


def write_variable(variable: Modification) -> str:
    """The text from which `parse_variable` reads it back, with any others of its name."""
    for name, group in VARIABLE_MODIFICATIONS.items():
        if variable in group:
            return name
    sites = f"^{variable.residues}" if variable.n_terminal_only else variable.residues
    return f"{sites}:{variable.mass:+}"
