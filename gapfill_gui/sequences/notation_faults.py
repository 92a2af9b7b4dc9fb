"""What the scaffold reader says when it refuses a text, and which letters could be words."""

import re
from dataclasses import dataclass

from gapfill_gui.common.errors import InputError
from gapfill_gui.sequences.modifications import Modification
from gapfill_gui.sequences.pasted import BRACKETS_OR_MASS, CODE, THREE_LETTER, UNKNOWN_CODE
from gapfill_gui.sequences.questions import Answers, Question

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

# What people write beside residues: tags, regions, ends, unnatural residues, and words for a gap.
_KNOWN = (
    "(?i:flag|his|myc|gst|mbp|sumo|e?gfp|strep|avi|tev|fc|ha|(?:his|flag|strep|avi)?tag|linker"
    "|signal|biotin|fitc|amide|acetyl|[hl]c|v[hlk]|vhh|cdr[hl]?|stop|end|aib|nle|orn|hyp|cit"
    "|gap|unknown|missing)"
)
# A word stands apart: by a space, or by the one hyphen that ties it on.
_BEFORE, _AFTER = r"(?:\A|(?<=[\w\])])-|(?<=[ \t*]))", r"(?:-(?=\w)|(?=[ \t*]|\s*\Z))"
_SHORT = r"(?![Xx]+\b)(?:[A-Za-z]{1,9}|(?=[A-Z]*[BOUZ])[A-Z]{10,19})"
_WORD = re.compile(
    rf"(?P<word>{_BEFORE}{_KNOWN}{_AFTER}|\b[NC][- ]?(?i:term(?:inus|inal)?)(?![a-z])-?"
    r"|S(?:TOP|top)(?=\W*\Z)|(?<=\n)FLAG(?=\W*\Z)|(?<=[-.]{2})GAP(?=[-.]{2})"
    # Anything short that a space parts from either end of a long run.
    rf"|\A\s*+{_SHORT}(?:[ \t]+[A-Za-z]{{1,19}})*?(?=\s+[-A-Z]{{20}})"
    rf"|(?<=[-A-Z]{{20}})[ \t]+(?:{_SHORT}|\(\d+ ?aa\))(?=\s*\Z))"
    rf"|{BRACKETS_OR_MASS.pattern}|Xaa"
    rf"|(?P<amid_capitals>{_BEFORE}(?![Xx]+\b)(?=[A-Z]?[a-z])[A-Za-z]{{2,9}}{_AFTER}|Xn(?![a-z])"
    rf"|(?:(?<![a-z])|(?=[A-Z]))(?=[A-Za-z][a-z]{{2}})(?:{_KNOWN}|{CODE.title()}|xaa)(?![a-z]))"
    rf"|(?P<tied>\A{_SHORT}-(?=[A-Z]{{10}})|(?<=[A-Z]{{10}})-{_SHORT}(?=\s*\Z))"
    r"|[A-Z]+(?=[A-Z]{4})"  # No word starts inside a run of capitals, so it is passed at once.
)
# The ends that a chemist writes, which the scaffold reader knows or refuses by name.
_END_GROUP = re.compile(r"(?:Ac|H|N|pyro\w*|pGlu|pE|pQ)-|-(?:C|OH|COOH)")
_NO_WORD = re.compile(r"(?:[A-Z]{20}[A-Z\n]*+|[a-z]{20}[a-z\n]*+)(?<!STOP|FLAG)\*?")


def without_words(text: str, first_line: int, answers: Answers) -> str:
    """A sequence with what the user calls words blanked out. Raises a `Question` for any other."""
    if _NO_WORD.fullmatch(text.rstrip()) or THREE_LETTER.match(text.lstrip()):
        return text
    *blocks, _ = re.findall(r"[^\s\d]+", text) or [""]
    # Where blocks or lines have one width, a word that is one of them is a coincidence.
    width = len(blocks[0]) if len({*map(len, blocks)}) == 1 < len(blocks) else 0
    kinds = ["word"]
    if re.search("[A-Z]{10}", text):
        kinds.append("amid_capitals")
    if "--" not in text and re.search(r"XX|X[\[{]", text):  # Its gaps are not written with dashes.
        kinds.append("tied")
    for match in _WORD.finditer(text):
        word = match[0].strip() if match.lastgroup in kinds else ""
        start, stop = match.end() - len(word), match.end()
        is_block = len(word) <= width and word.isalpha() and text[start - 1].isspace()
        if not word or is_block or _END_GROUP.fullmatch(word):
            continue
        if word not in answers:
            before, after = "".join(text[:start].split())[-12:], "".join(text[stop:].split())[:12]
            place = first_line + text.count("\n", 0, start), start - text.rfind("\n", 0, start)
            raise Question(
                word,
                str(NotationError(f'"{word}" could be a word or residues.', *place)),
                (f"A word, left out: {before}{after}", f"Residues: {before}{word.upper()}{after}"),
                "Delete it, or join it to its neighbours in capitals, with X for a gap.",
            )
        if not answers[word]:
            text = text[:start] + " " * len(word) + text[stop:]
    return text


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
