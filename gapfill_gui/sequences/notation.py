"""Scaffolds as text: every notation in docs/using/notation.md is read, and ProForma is written."""

import re
from dataclasses import replace
from enum import Enum
from typing import NamedTuple

from gapfill_gui.common.errors import InputError, LimitError
from gapfill_gui.sequences.gap_text import check_gap, read_lengths, read_mass, squeeze, write_mass
from gapfill_gui.sequences.limits import MAX_GAPS, MAX_RESIDUES
from gapfill_gui.sequences.modifications import (
    BRACKETED,
    Modification,
    PlacedModification,
    read_modification,
    unsigned_modification,
)
from gapfill_gui.sequences.notation_faults import (
    MISLEADING_HABITS,
    NotationError,
    both_spellings,
    shown,
    stray_text,
)
from gapfill_gui.sequences.pasted import HYPHENS, LONG_DASHES, plain_letters, tidy, without_brackets
from gapfill_gui.sequences.proforma import write_scaffold
from gapfill_gui.sequences.residues import NOMINAL_MASS
from gapfill_gui.sequences.types import Gap, GapMass, Scaffold

__all__ = ["parse_scaffold", "write_scaffold"]

_STRETCH = re.compile(rf"\(\s*[A-Z](?:[A-Z\s]|{BRACKETED})*+\)")
_MARK = f"[{HYPHENS}{LONG_DASHES}Xx?._…BbZz]"
_TOKEN = re.compile(
    rf"(?P<residues>[AC-WYac-wy]+)|(?P<marks>{_MARK}(?:\s*+{_MARK})*+)|(?P<bracket>{BRACKETED})"
    r"|(?P<mass>\d[\d.,]*+\s*(?:k?Da|Daltons?)\b)|(?P<number>\d[\d.,]*)|(?P<other>\S)"
)
# Notation, spaces and numbering may make a text this many times longer than its residues.
_MAX_CHARACTERS = 20 * MAX_RESIDUES


class _TokenKind(Enum):
    """What a token is, by its group in `_TOKEN`."""

    RESIDUES = "residues"
    MARKS = "marks"  # Dashes, X and the like, a missing residue each.
    BRACKET = "bracket"
    MASS = "mass"  # A number with a unit, outside brackets.
    NUMBER = "number"
    OTHER = "other"
    END = "end"


class _Token(NamedTuple):
    """A piece of a scaffold's text, and its offset there."""

    kind: _TokenKind
    text: str
    start: int

    @property
    def inside(self) -> str:
        """The text without its brackets, nor a ProForma remark."""
        return self.text[1:-1].partition("|")[0] if self.kind is _TokenKind.BRACKET else self.text

    @property
    def is_hyphen(self) -> bool:
        return self.kind is _TokenKind.MARKS and self.text in set(HYPHENS)


_END = _Token(_TokenKind.END, "", 0)


def parse_scaffold(
    text: str, name: str = "scaffold", notes: list[str] | None = None, first_line: int = 1
) -> Scaffold:
    """One scaffold, without a header. What had to be interpreted is appended to `notes`.

    >>> scaffold = parse_scaffold("MQIF---LTGK[420.18]EVE")
    >>> scaffold.residues, [gap.position for gap in scaffold.gaps]
    ('MQIFLTGKEVE', [4, 8])
    """
    if len(text) > _MAX_CHARACTERS:
        raise LimitError("The sequence", MAX_RESIDUES, "residues")
    notes = [] if notes is None else notes
    return _Reader(plain_letters(tidy(text), notes), notes, first_line).read(name)


class _Reader:
    """A parser of one scaffold. Each `_read_` method consumes one thing with its suffixes."""

    def __init__(self, text: str, notes: list[str], first_line: int) -> None:
        self.text, self.notes, self.first_line = text, notes, first_line
        self.residues: list[str] = []
        self.gaps: list[Gap] = []
        self.modifications: list[PlacedModification] = []
        self.unordered: list[tuple[int, int]] = []
        self.tokens = self._tokens(0, len(text.rstrip().removesuffix("*")))
        self.current = _END

    def read(self, name: str) -> Scaffold:
        try:
            self._refuse_misleading_habits()
            self._read_n_terminus()
            self._read_c_terminus()
            while self.tokens:
                self._read_next()
        except LimitError:
            raise
        except InputError as error:
            start = self.current.start
            line = self.first_line + self.text.count("\n", 0, start)
            raise NotationError(str(error), line, start - self.text.rfind("\n", 0, start)) from None
        if not self.residues:
            raise InputError("There are no known residues. A gap needs some beside it.")
        if len(self.residues) > MAX_RESIDUES:
            raise LimitError(f"A sequence of {len(self.residues):,}", MAX_RESIDUES, "residues")
        last = len(self.residues) - 1
        placed = [replace(m, position=last) if m.terminus == "C" else m for m in self.modifications]
        placed.sort(key=lambda m: (m.terminus == "C", m.position))
        return Scaffold(
            name, "".join(self.residues), tuple(self.gaps), tuple(placed), tuple(self.unordered)
        )

    def _tokens(self, start: int, stop: int) -> list[_Token]:
        """The tokens of a span, last first, so that the next one is popped."""
        tokens = []
        for match in _TOKEN.finditer(self.text, start, stop):
            tokens.append(_Token(_TokenKind(match.lastgroup), match[0], match.start()))
            if tokens[-1].kind is _TokenKind.OTHER:  # Reading ends there, with an error.
                break
        return tokens[::-1]

    def _peek(self, ahead: int = 0) -> _Token:
        return self.tokens[-1 - ahead] if ahead < len(self.tokens) else _END

    def _take(self) -> _Token:
        self.current = self.tokens.pop()
        return self.current

    def _note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)

    @property
    def _after_gap(self) -> bool:
        return bool(self.gaps) and self.gaps[-1].position == len(self.residues)

    def _refuse_misleading_habits(self) -> None:
        """Refuse text that would read as residues and gaps, but was probably not meant so."""
        bare = without_brackets(self.text)
        for habit, cause in MISLEADING_HABITS:
            if match := habit.match(bare):
                self.current = _Token(_TokenKind.OTHER, match[1], match.start(1))
                raise InputError(cause)

    def _read_n_terminus(self) -> None:
        first = next(
            (t.text[0].upper() for t in self.tokens[::-1] if t.kind is _TokenKind.RESIDUES), ""
        )
        found = len(self.modifications)
        while modification := self._terminal(self._peek(), first, "N"):
            self._take()
            self.modifications.append(PlacedModification(0, modification, "N"))
        marks = self._peek()
        if len(self.modifications) > found and marks.text.startswith("?"):
            raise InputError("This modification has no place. Put it after its residue.")
        if (
            len(self.modifications) > found
            and marks.kind is _TokenKind.MARKS
            and marks.text[0] in HYPHENS
        ):
            rest = self._take().text[1:].lstrip()
            if rest and rest[0] in HYPHENS:
                raise InputError(
                    "One of these dashes may belong to the modification before them. "
                    "Write the gap with X, as in [Acetyl]-XXX."
                )
            if rest:
                self.tokens.append(_Token(_TokenKind.MARKS, rest, marks.start + 1))

    def _read_c_terminus(self) -> None:
        found = []
        for token in self.tokens:
            if not (modification := self._terminal(token, "", "C")):
                break
            found.append(PlacedModification(0, modification, "C"))
        if not found or len(found) == len(self.tokens):
            return
        marks = self.tokens[len(found)]
        rest = marks.text[:-1].rstrip()
        # In PEP---[+285.1] the mass is the gap's; only a single hyphen ties it to the terminus.
        if (
            marks.kind is _TokenKind.MARKS
            and marks.text[-1] in HYPHENS
            and rest[-1:] not in set(HYPHENS)
        ):
            self.tokens[: len(found) + 1] = [marks._replace(text=rest)] if rest else []
            self.modifications += found[::-1]

    @staticmethod
    def _terminal(token: _Token, residue: str, terminus: str) -> Modification | None:
        if token.kind is not _TokenKind.BRACKET:
            return None
        return read_modification(token.inside, residue, terminus)

    def _read_next(self) -> None:
        token = self._take()
        if token.kind is _TokenKind.RESIDUES:
            self.residues += token.text.upper()
        elif token.kind is _TokenKind.MARKS:
            self._read_marks(token.text)
        elif token.kind in (_TokenKind.BRACKET, _TokenKind.MASS):
            self._read_bracket(token)
        else:
            position = len(self.residues) + sum(gap.length or 0 for gap in self.gaps) + 1
            raise InputError(stray_text(token.text, position))

    def _read_marks(self, text: str) -> None:
        marks = "".join(text.split())
        self._note_conversions(marks)
        marks = marks.replace("…", "...")
        lengths: tuple[int, int] | None
        # A word processor makes one em dash of up to three hyphens.
        lengths = len(marks), len(marks) + 2 * sum(map(marks.count, LONG_DASHES))
        repeat = self._peek()
        if repeat.text.startswith("{") and squeeze(repeat.inside) == "?":
            self._take()
            lengths = None
        elif repeat.text.startswith("{") and marks[-1] in "Xx" and read_lengths(repeat.inside):
            least, most = read_lengths(self._take().inside) or (0, 0)
            lengths = lengths[0] - 1 + least, lengths[1] - 1 + most
        elif lengths == (1, 1) and self._mass_follows():
            lengths = None
        self._read_gap(lengths, joined=marks in set(HYPHENS))

    def _note_conversions(self, marks: str) -> None:
        if marks == ".":
            self._note(f"The dot after residue {len(self.residues)} was read as a gap of one.")
        if "…" in marks:
            self._note("An ellipsis (…) was read as three dots, so as three residues.")
        if set(marks) & set(HYPHENS[1:]):
            self._note("En dashes and minus signs were converted to hyphens, one residue each.")
        if set(marks) & set("BbZz"):
            self._note("B (D or N) and Z (E or Q) have no single mass and were read as gaps.")
        if set(marks) & set(LONG_DASHES):
            self._note(
                f"The gap after residue {len(self.residues)} has em dashes (—), which a word "
                "processor makes of one to three hyphens, so its length is uncertain and was "
                "read as a range. How many residues are missing? Set its length if you know."
            )

    def _mass_follows(self) -> bool:
        token = self._peek()
        return (
            token.kind in (_TokenKind.BRACKET, _TokenKind.MASS)
            and read_mass(token.inside) is not None
        )

    def _read_gap(self, lengths: tuple[int, int] | None, joined: bool = False) -> None:
        """Add a gap of these lengths, with the mass that may follow."""
        mass = read_mass(self._take().inside, self.notes) if self._mass_follows() else None
        self._add_gap(lengths, mass)
        # In PEP-[420.18]-TIDE the hyphens only join the parts.
        if mass and joined and self._peek().is_hyphen:
            self._take()

    def _add_gap(self, lengths: tuple[int, int] | None, mass: GapMass | None) -> None:
        gap = Gap(len(self.residues), lengths, mass)
        if self._after_gap:
            gap = _merged(self.gaps.pop(), gap)
            self._note(f"The gaps that touch after residue {gap.position} were read as one.")
        self.gaps.append(check_gap(gap))
        if len(self.gaps) > MAX_GAPS:
            raise LimitError("The scaffold", MAX_GAPS, "gaps")

    def _read_bracket(self, token: _Token) -> None:
        inside = squeeze(token.inside)
        residue = "" if self._after_gap or not self.residues else self.residues[-1]
        terminus = "N" if len(self.residues) == 1 and not self.gaps else ""
        if re.fullmatch(r"[-x?.]+", inside) and (inside != "?" or token.text[0] == "("):
            if re.match("n(?![a-z])", self._peek().text):
                raise InputError(f"For {token.text}n, a gap of any length, write X{{?}}.")
            self._read_gap((len(inside), len(inside)))
        elif inside in ("i/l", "l/i"):
            self.residues.append("J")
        elif inside.endswith(("aa", "residues")) and read_lengths(inside):
            self._read_gap(read_lengths(inside))
        elif inside == "?":
            self._add_gap(None, None)
        elif _STRETCH.fullmatch(token.text) and self._next_modification(""):
            self._read_stretch(token)
        elif token.text.startswith("(") and inside.startswith("?"):
            self._read_unordered(token)
        elif residue and (modification := read_modification(token.inside, residue, terminus)):
            if token.text.startswith("{") and inside.startswith("+"):
                raise InputError(
                    both_spellings(token.text, residue, inside.strip("+da"), modification)
                )
            self._modify(modification)
        elif mass := read_mass(inside, self.notes):
            self._read_mass(token, mass, residue)
        elif read_modification(token.inside, ""):
            raise InputError(
                f"{token.text} modifies a gap. Leave it out, and allow it under Chemistry instead."
            )
        else:
            raise InputError(
                f"{shown(token.text)} is neither a mass nor a known modification. Write a "
                "modification by its signed mass, as in S[+79.966], and residues of unknown "
                "order as (?DQ)."
            )

    def _modify(self, modification: Modification) -> None:
        self.modifications.append(PlacedModification(len(self.residues) - 1, modification))
        if not modification.residues and modification.mass >= NOMINAL_MASS["G"]:
            self._note(
                f"[{modification.name}] was read as a modification of residue "
                f"{len(self.residues)}. If it is a gap, write X[{modification.name}]."
            )

    def _read_mass(self, token: _Token, mass: GapMass, residue: str) -> None:
        """An unsigned mass: a gap, unless it fits a modification of the residue before it."""
        could_modify = token.text[0] in "[("
        modification = could_modify and unsigned_modification(mass.value, mass.decimals, residue)
        if not modification:
            opens_chain = not self.residues and not self.gaps
            self._add_gap(None, mass)
            if opens_chain and self._peek().is_hyphen:
                self._take()
        elif mass.value >= NOMINAL_MASS["G"]:
            raise InputError(both_spellings(token.text, residue, write_mass(mass), modification))
        else:
            self._modify(modification)
            self._note(
                f"{residue}{token.text} was read as {modification.name}: no gap is so light."
            )

    def _read_unordered(self, token: _Token) -> None:
        start = self._read_group(token, token.text.index("?") + 1, "Residues of unknown order")
        if len(self.residues) > start + 1:
            self.unordered.append((start, len(self.residues)))

    def _read_stretch(self, token: _Token) -> None:
        """Residues in round brackets, with modifications that lie on some one of them."""
        start = self._read_group(token, 1, "A modified stretch")
        sites = range(start, len(self.residues))
        while unsited := self._next_modification(""):
            named = {
                site: self._next_modification(self.residues[site]) or unsited for site in sites
            }
            # Not on a cysteine by default: a modified one loses the cysteine setting.
            site = min(
                sites,
                key=lambda n: (self.residues[n] not in named[n].residues, self.residues[n] == "C"),
            )
            reach = site - start, sites[-1] - site
            self.modifications.append(PlacedModification(site, named[site], reach=reach))
            self._take()

    def _next_modification(self, residue: str) -> Modification | None:
        """What any square brackets that come next mean for a residue of the stretch before."""
        if not self._peek().text.startswith("["):
            return None
        spelling = self._peek().inside
        # TopPIC leaves the sign off. Only a mass that is too light for a gap is sure without it.
        is_light = (mass := read_mass(spelling)) and mass.value < NOMINAL_MASS["G"]
        return read_modification(f"+{spelling.lstrip('+')}" if is_light else spelling, residue)

    def _read_group(self, token: _Token, opening: int, what: str) -> int:
        """Read the residues inside round brackets, and return the position of the first."""
        start, gap_count, outer = len(self.residues), len(self.gaps), self.tokens
        self.tokens = self._tokens(token.start + opening, token.start + len(token.text) - 1)
        while self.tokens:
            if self._peek().text.startswith("(?"):
                raise InputError(f"{what} cannot be nested.")
            self._read_next()
        self.tokens = outer
        if len(self.gaps) > gap_count:
            raise InputError(f"{what} cannot hold a gap. Put it beside the brackets.")
        return start


def _merged(first: Gap, second: Gap) -> Gap:
    """Two gaps with no residue between them, as one."""
    if bool(first.mass) != bool(second.mass):
        raise InputError(
            "A gap with a mass touches one without. For one gap of known length and mass write "
            "(XXXXX)[+513.24]; otherwise remove one of them."
        )
    lengths = mass = None
    if first.lengths and second.lengths:
        lengths = first.lengths[0] + second.lengths[0], first.lengths[1] + second.lengths[1]
    if first.mass and second.mass:
        decimals = min(first.mass.decimals, second.mass.decimals)
        if not decimals and first.mass.decimals + second.mass.decimals:
            raise InputError("A nominal mass touches an exact one. Write them as one gap.")
        mass = GapMass(round(first.mass.value + second.mass.value, decimals), decimals)
    return Gap(first.position, lengths, mass)
