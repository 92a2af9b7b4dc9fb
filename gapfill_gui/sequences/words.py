"""Letters in a sequence that could be a word, about which the user is asked."""

import re

from gapfill_gui.sequences.notation_faults import NotationError
from gapfill_gui.sequences.pasted import BRACKETS_OR_MASS, CODE, THREE_LETTER
from gapfill_gui.sequences.questions import NO_ANSWERS, Answers, Question

# What people write beside residues: tags, regions, ends, unnatural residues, and words for a gap.
_KNOWN = (
    "(?i:flag|his|myc|gst|mbp|sumo|e?gfp|strep|avi|tev|fc|ha|(?:his|flag|strep|avi)?tag|linker"
    "|signal|biotin|fitc|amide|acetyl|[hl]c|v[hlk]|vhh|cdr[hl]?|stop|end|aib|nle|orn|hyp|cit"
    "|alfa|ollas|spot|snap|halo|trx|hibit|mcherry|[cry]fp|(?:alfa|halo|snap|spy)tag|peg|tamra"
    "|gap|unknown|missing)"
)
# A word stands apart: by a space, or by the one hyphen that ties it on.
_BEFORE, _AFTER = r"(?:\A|(?<=[\w\])])-|(?<=[ \t*]))", r"(?:-(?=\w)|(?=[ \t*]|\s*\Z))"
# Few letters, or more with one that hardly a protein has. The lengths here are set by hand.
_SHORT = r"(?![Xx]+\b)(?:[A-Za-z]{1,9}|(?=[A-Z]*[BOUZ])[A-Z]{10,19})"
_WORD = re.compile(
    rf"""(?P<anywhere>
        {_BEFORE}{_KNOWN}{_AFTER} | \b[NC][- ]?(?i:term(?:inus|inal)?)(?![a-z])-?
      | (?:S(?:TOP|top)|(?<=\n)FLAG)(?=\W*\Z) | (?<=[-.]{{2}})GAP(?=[-.]{{2}})
      | \A\s*+{_SHORT}(?:[ \t]+[A-Za-z]{{1,19}})*?(?=\s+[-A-Z]{{20}})  # A name before a long run,
      | (?<=[-A-Z]{{20}})[ \t]+(?:{_SHORT}|\(\d+[ ]?aa\))(?=\s*\Z))     # or a remark after one.
    | {BRACKETS_OR_MASS.pattern} | Xaa                                 # Notation is passed over.
    | (?P<amid_capitals>
        {_BEFORE}(?![Xx]+\b)(?=[A-Z]?[a-z])[A-Za-z]{{2,9}}{_AFTER} | Xn(?![a-z])
      | (?:(?<![a-z])|(?=[A-Z]))(?=[A-Za-z][a-z]{{2}})(?:{_KNOWN}|{CODE.title()}|xaa)(?![a-z]))
    | (?P<tied> \A{_SHORT}-(?=[A-Z]{{10}}) | (?<=[A-Z]{{10}})-{_SHORT}(?=\s*\Z))
    # For speed: no word starts amid full lines or blocks, or inside a run of one case.
    | (?:[A-Z]++\s(?=[A-Z]{{20}}|[A-Z]{{10}}\s[A-Z])(?![NC]TERM))+ | [A-Z]+(?=[A-Z]{{4}}) | [a-z]+
    """,
    re.VERBOSE,
)
# The ends that a chemist writes, which the scaffold reader knows or refuses by name.
_END_GROUP = re.compile(r"(?:Ac|H|N|pyro\w*|pGlu|pE|pQ)-|-(?:C|OH|COOH)")
_INNER_DASH = re.compile(r"(?<=.{10}[A-Z])-(?=[A-Z].{10})", re.DOTALL)
_NO_WORD = re.compile(r"(?:[A-Z]{20}[A-Z\n]*+|[a-z]{20}[a-z\n]*+)(?<!STOP|FLAG)\*?")


def without_words(text: str, first_line: int = 1, answers: Answers = NO_ANSWERS) -> str:
    """A sequence with what the user calls words blanked out. Raises a `Question` for any other."""
    if _NO_WORD.fullmatch(text.rstrip()) or THREE_LETTER.match(text.lstrip()):
        return text
    if not (matches := [match for match in _WORD.finditer(text) if match.lastgroup]):
        return text
    *blocks, _ = re.findall(r"[^\s\d]+", text) or [""]
    # Where blocks or lines have one width, a word that is one of them is a coincidence.
    width = len(blocks[0]) if len({*map(len, blocks)}) == 1 < len(blocks) else 0
    kinds = ["anywhere"]
    if re.search("[A-Z]{10}", text):
        kinds.append("amid_capitals")
    # A hyphen near an end may tie on a tag, unless single dashes are gaps further in.
    if not _INNER_DASH.search(text) or ("--" not in text and re.search(r"XX|X[\[{]", text)):
        kinds.append("tied")
    for match in matches:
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
