"""What word processors, web pages and databases add to a sequence, and how to see through it."""

import re
from itertools import pairwise

from Bio.Data.IUPACData import protein_letters_3to1_extended

from gapfill_gui.sequences.modifications import BRACKETED

HYPHENS = "-‐‑‒–−﹣－"
LONG_DASHES = "—―"
# Stands in for a word that is no three-letter code, so that the scaffold reader refuses it.
UNKNOWN_CODE = "¿"

# Set by hand. A title is judged by its first characters, and no word of it is as long as a run
# of residues is.
_LONGEST_TITLE = 500
_RESIDUE_RUN = 25
# Set by hand: how many letters there must be, and how many of them bases, to be taken for a gene.
_SHORTEST_GENE = 30
_LEAST_BASE_FRACTION = 0.9

# IUPAC's codes, with the PDB's for an unknown residue and selenomethionine, and a stop's.
_THREE_LETTER_CODES = {
    code.upper(): letter for code, letter in protein_letters_3to1_extended.items()
} | {"UNK": "X", "MSE": "M", "TER": "*"}
CODE = "|".join(_THREE_LETTER_CODES)
# Upper-case codes run together need a longer run: ALASERMET could be nine residues.
THREE_LETTER = re.compile(
    rf"(?:H-|H2N-|NH2-|Ac-)?[\s\d]*+"
    rf"(?:(?i:(?:(?:{CODE})(?:{BRACKETED})?[-\s,.]+){{2}}(?:{CODE})(?![A-Z]))"
    rf"|(?:(?:{CODE.title()})(?:{BRACKETED})?){{3}}|(?i:(?:{CODE}){{5}}))"
)
# A peptide chemist's ends. H-...-OH and N-...-C count only in pairs: alone they are residues.
_FREE_ENDS = re.compile(
    r"\A\s*(?:(?:H2N|NH2)-|H-(?=.*-(?:OH|NH2)\s*\Z)|N-(?=.*\w-C\s*\Z))|-(?:CO)?OH\s*\Z", re.DOTALL
)
# As search engines and TopPIC write a peptide: between dots, beyond which stand its neighbours.
FLANKED = re.compile(
    r"(?s)(\s*(?:[-A-Z]|\[[-A-Z]+\])?\.)([^.].*[^.])(\.(?:[-A-Z]|\[[-A-Z]+\])?\s*)"
)
_INVISIBLE = re.compile("[\ufeff\u200b-\u200f\u2060\u00ad\u202a-\u202e\x00\x1a]")
_LINE_END = re.compile("\r+\n|[\r\x0b\x0c\x85\u2028\u2029]")
_REGION_LABEL = re.compile(r"\((?:CDR|FR|Conserved|Glycosylation)\w*[ \t]+([A-Z\s]+)\)")
BRACKETS_OR_MASS = re.compile(rf"{BRACKETED}|(?<![\d.,])\d[\d.,]*+\s*(?:k?Da|Daltons?)\b")
_POSITION = re.compile(r"(?<!\S)\d{1,6}(?!\S)|^\d{1,6}(?=[A-Za-z]{10})", re.MULTILINE)
_LABEL_WORD = re.compile(r"(?i)\b(?:chains?|heavy|light|proteins?|sequences?|scaffolds?|seq ?id)\b")
_CAPITAL_RUN = re.compile(f"[A-Z]{{{_RESIDUE_RUN}}}")


def tidy(text: str) -> str:
    """The text with plain line ends and without invisible characters."""
    if not text.isascii() or any(mark in text for mark in "\r\x0b\x0c\x00\x1a"):
        return _LINE_END.sub("\n", _INVISIBLE.sub("", text.replace("\r\n", "\n")))
    return text


def without_brackets(text: str) -> str:
    """The text with masses and modifications blanked out, each character in its place."""
    return BRACKETS_OR_MASS.sub(_blanked, text)


def _blanked(match: re.Match[str]) -> str:
    return re.sub(r"\S", " ", match[0])


def is_nucleotide(letters: str) -> bool:
    """Whether upper-case letters are DNA or RNA. A short peptide may be spelled with ACGT."""
    # Nearly every protein is let go at once for a letter that no base has.
    if len(letters) < _SHORTEST_GENE or "L" in letters or "E" in letters:
        return False
    bases = sum(map(letters.count, "ACGTUN"))
    return bases >= _LEAST_BASE_FRACTION * len(letters) and len(set(letters)) > 2


def is_prose(line: str) -> bool:
    """Whether a line is a title or a remark, whose letters must not become residues.

    >>> [is_prose(line) for line in ("Light chain", "mAb1_LC", "1 mqifvktltg ktitl")]
    [True, True, False]
    """
    if THREE_LETTER.match(line) or _CAPITAL_RUN.search(line):
        return False
    # What follows a bracket that the line leaves open is a mass or a modification.
    bare = re.split(r"[\[{(]", without_brackets(line[:_LONGEST_TITLE]))[0].strip()
    if re.match(r"[^\[{(]*[\])}]", bare):  # The rest of a bracket that the line above opened.
        return False
    words = re.findall(r"[A-Za-z]+", re.sub(r"[Xx]{2,}", "", bare))
    if not words or max(map(len, words)) >= _RESIDUE_RUN:
        return False
    # Residues in lower case come in blocks of five or ten; words have any length.
    spaced = re.findall(r"(?<!\S)[a-z]+(?= [a-z])", bare)
    return bool(
        bare.endswith(":")
        or _LABEL_WORD.search(bare.replace("_", " "))
        or any(word.istitle() and len(word) > 3 for word in words)
        or (spaced and any(len(word) % 5 for word in spaced))
        or (re.search(r"[A-Za-z][-_]?\d", bare) and max(map(len, words)) < 10)
    )


def plain_letters(text: str, notes: list[str]) -> str:
    """A sequence without position numbers and region labels, in one-letter codes.

    What goes is blanked out, so that an error can still name its line and character.
    """
    if _REGION_LABEL.search(text):
        notes.append("Region labels such as (CDR1 ...) were dropped and their residues kept.")
        text = _REGION_LABEL.sub(lambda label: f"{label[1]} ".rjust(len(label[0])), text)
    if flanked := FLANKED.fullmatch(text):
        notes.append("The dots at both ends, and any neighbour beyond them, were dropped.")
        text = re.sub(r"\S", " ", flanked[1]) + flanked[2]
    text = _plain_ends(text, notes)
    if re.fullmatch(r"\s*(?:[A-Z]-\s*){4,}[A-Z]\s*", text):
        notes.append("The hyphens between all residues were read as bonds, not gaps.")
        return text.replace("-", " ")
    if THREE_LETTER.match(text.lstrip().removeprefix("[Ac]-")):
        notes.append("Three-letter codes were read as one residue each.")
        return one_letter(text)
    return _without_positions(text.replace("Xaa", "X  "))


def _plain_ends(text: str, notes: list[str]) -> str:
    """The text with a chemist's end groups blanked out, or written as ProForma has them."""
    plain = _FREE_ENDS.sub(_blanked, text)
    if text.lstrip().startswith("N-") and plain != text:
        plain = plain.rstrip().removesuffix("-C")
    plain = re.sub(r"-(?:CO)?NH2\s*\Z", "-[Amidated]", re.sub(r"\A(\s*)Ac-", r"\1[Ac]-", plain))
    if plain != text:
        notes.append("Groups such as H-, Ac-, -OH and -NH2 were read as the chain's ends.")
    return plain


def one_letter(text: str) -> str:
    """Three-letter codes as letters, without the bonds and numbers between them."""

    def convert(match: re.Match[str]) -> str:
        if code := match["code"]:
            return _THREE_LETTER_CODES.get(code.upper(), code).ljust(len(match[0]))
        return match["kept"] or (UNKNOWN_CODE if match["word"] else "").ljust(len(match[0]))

    bond = f"[{HYPHENS}]"
    return re.sub(
        rf"(?P<kept>\A\s*\[[A-Za-z]+\]-|-\[Amidated\]|{BRACKETS_OR_MASS.pattern})(?:{bond}(?!{bond}))?"
        rf"|(?P<code>(?i:{CODE})|[Xx?])(?:(?:{bond}|[,.])(?!{bond}|\.|\[Amidated))?"
        r"|(?P<word>[A-Za-z]+)|\d+",
        convert,
        text,
    )


def _without_positions(text: str) -> str:
    """Blank out numbers that count residues. Any other number stays, to be refused by name."""
    bare = without_brackets(text)
    numbers = [*map(int, _POSITION.findall(bare))]
    # A ruler rises by a round step from the start of the sequence.
    steps = {after - before for before, after in pairwise(numbers)}
    is_ruler = len(steps) == 1 and min(steps) in range(10, 101, 10) and numbers[0] in (1, *steps)
    if not numbers or not (is_ruler or _counts_residues(numbers, _POSITION.split(bare))):
        return text
    return _POSITION.sub(lambda at: _blanked(at) if bare[at.start()].isdigit() else at[0], text)


def _counts_residues(numbers: list[int], pieces: list[str]) -> bool:
    """Whether each number is the position of a residue beside it. `pieces` lie between them."""
    for counted in (r"[^A-Za-z]", r"\s"):  # Some count gap marks as positions, some do not.
        offsets, seen = [], 0
        for number, piece in zip(numbers, pieces, strict=False):
            seen += len(re.sub(counted, "", piece))
            offsets.append(number - seen)
        # An excerpt may start anywhere, if it opens with its first position.
        first = offsets[0] if len(numbers) > 1 and not pieces[0].strip() else 1
        if set(offsets) <= {first - 1, first}:
            return True
    return False
