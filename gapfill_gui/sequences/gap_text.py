"""One gap as text: its length and mass, as typed in an editor or inside a scaffold's brackets."""

import re

from gapfill_gui.common.errors import InputError, LimitError
from gapfill_gui.sequences.limits import MAX_GAP_DALTONS, MAX_GAP_RESIDUES
from gapfill_gui.sequences.residues import MONOISOTOPIC_MASS, NOMINAL_MASS
from gapfill_gui.sequences.types import Gap, GapMass

# Physical: no gap weighs less than a glycine, in Da.
_LIGHTEST = NOMINAL_MASS["G"]
_MASS = re.compile(r"\+?(?P<number>[.,]?\d[\d.,]*)(?P<unit>k?da|daltons?|u|amu)?")
_GROUPED = re.compile(r"(\d{1,2})(?:,(\d{3})\.|\.(\d{3}),)(\d+)")
_THOUSANDS = re.compile(r"[1-9]\d?,\d{3}")
_RANGE = re.compile(r"(\d{1,9})(?:(?:[-–—,]|\.\.|to)(\d{1,9}))?(?:aa|res|residues?)?")
_LENGTH_AND_MASS = re.compile(
    r"(\d+(?:\s*(?:[-–—]|\.\.|to)\s*\d+)?(?:\s*(?:aa|residues?))?)(?:\s*[,;]\s+|\s*;|\s+)(\+?\d.*)"
)


def squeeze(text: str) -> str:
    """Lower-case text, without the spaces and apostrophes that wrap lines or group digits."""
    return re.sub(r"[\s'’]", "", text.lower())


def read_mass(text: str, notes: list[str] | None = None) -> GapMass | None:
    """The mass that `text` spells, with either decimal mark and an optional unit, if it is one.

    >>> read_mass("420,18 Da").value, read_mass("1,419").value
    (420.18, 1419.0)
    """
    match = _MASS.fullmatch(squeeze(text))
    if not match:
        return None
    number, kilo = match["number"], match["unit"] == "kda"
    if grouped := _GROUPED.fullmatch(number):
        number = f"{grouped[1]}{grouped[2] or grouped[3]}.{grouped[4]}"
    elif not kilo and _THOUSANDS.fullmatch(number) and int(number[:-4]) < _LIGHTEST:
        if notes is not None:
            notes.append(f"Read {number} as {number.replace(',', '')} Da: no gap is that light.")
        number = number.replace(",", "")
    whole, _, fraction = number.replace(",", ".").partition(".")
    if "." in fraction:
        return None
    exponent = 3 if kilo else 0
    if len(fraction) < exponent:
        raise InputError(f"{text.strip()} is too rough a mass for a gap. Give it in Da.")
    return GapMass(float(f"{whole}.{fraction}e{exponent}"), len(fraction) - exponent)


def read_lengths(text: str) -> tuple[int, int] | None:
    """The least and the most residues that "5", "3-8" or "3,8" spells, if it spells any."""
    match = _RANGE.fullmatch(squeeze(text))
    return (int(match[1]), int(match[2] or match[1])) if match else None


def check_gap(gap: Gap) -> Gap:
    """The gap itself, unless no residues could fill it or it is past a limit."""
    least, most = gap.lengths or (1, 1)
    if least > most:
        raise InputError(f"A gap cannot hold {least} to {most} residues. Put the least first.")
    if least < 1:
        raise InputError("A gap holds at least one residue.")
    if most > MAX_GAP_RESIDUES:
        raise LimitError(f"A gap of {most:,} residues", MAX_GAP_RESIDUES, "residues")
    if gap.mass:
        mass = write_mass(gap.mass)
        if gap.mass.value > MAX_GAP_DALTONS:
            raise LimitError(f"A gap of {mass} Da", MAX_GAP_DALTONS, "Da")
        if gap.mass.value < _LIGHTEST * least:
            what = "glycine" if least == 1 else f"{least} glycines"
            hint = "" if gap.mass.decimals or gap.lengths else f" For a length, write X{{{mass}}}."
            raise InputError(
                f"A gap of {mass} Da is lighter than {what} "
                f"({MONOISOTOPIC_MASS['G'] * least:.4f} Da), so nothing can fill it.{hint}"
            )
    return gap


def parse_gap(text: str, position: int = 0) -> Gap:
    """A gap as typed in an editor: "5", "3-8", "?", "420.18", "420 Da" or "5, 513.24 Da".

    >>> parse_gap("3-8").lengths, parse_gap("5, 513.24 Da").mass.value
    ((3, 8), 513.24)
    """
    typed = text.strip().lower()
    if typed in ("?", "unknown"):
        return Gap(position)
    if re.fullmatch(r"[-x?.]+", typed):
        return check_gap(Gap(position, (len(typed), len(typed))))
    if typed.isdecimal() and _LIGHTEST <= float(typed) <= MAX_GAP_RESIDUES:
        raise InputError(f"{typed} could be a length or a mass. Type {typed} aa or {typed} Da.")
    both = _LENGTH_AND_MASS.fullmatch(typed)
    # "1 419 Da" is one mass with its digits grouped, not one residue of 419 Da.
    if both and not re.match(r"1 [2-9]\d\d(?!\d)", typed) and (mass := read_mass(both[2])):
        return check_gap(Gap(position, read_lengths(both[1]), mass))
    lengths, mass = read_lengths(typed), read_mass(typed.removeprefix("x").strip("[]{}()"))
    if lengths and not (mass and mass.value >= _LIGHTEST):
        return check_gap(Gap(position, lengths))
    if mass:
        return check_gap(Gap(position, mass=mass))
    raise InputError("Type a length (5), a range (3-8), a mass (420.18 Da), both, or ? if unknown.")


def write_mass(mass: GapMass) -> str:
    """A mass with the decimals that were typed, which say how exact it is."""
    return f"{mass.value:.{mass.decimals}f}"


def write_gap(gap: Gap) -> str:
    """What `parse_gap` reads back as the same gap.

    >>> write_gap(Gap(0, (5, 5), GapMass(513.24, 2))), write_gap(Gap(0))
    ('5 aa, 513.24 Da', '?')
    """
    parts = []
    if gap.lengths:
        parts.append(f"{gap.length or '-'.join(map(str, gap.lengths))} aa")
    if gap.mass:
        parts.append(f"{write_mass(gap.mass)} Da")
    return ", ".join(parts) or "?"
