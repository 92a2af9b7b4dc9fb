"""What a text without a signature is, from the look of its lines. Every number is set by hand."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from statistics import median

from gapfill_gui.formats.kinds.identity import (
    FileFormat,
    Identity,
    Kind,
    as_other,
    as_reads,
    as_sequences,
)
from gapfill_gui.formats.kinds.names import is_named_as_alignment
from gapfill_gui.formats.kinds.own import OWN_TABLE, is_own_table
from gapfill_gui.formats.kinds.signatures import HIT_TABLE
from gapfill_gui.formats.reads.spelling import is_spelled_apart, parse_peptide
from gapfill_gui.formats.sequences.entries import HEADER_START, TextEntry, split_entries
from gapfill_gui.formats.sequences.tables import sequence_columns, table_entries
from gapfill_gui.formats.tables import (
    SPACES,
    find_delimiter,
    head_of,
    outside_cells,
    table_rows,
)
from gapfill_gui.sequences.pasted import FLANKED, HYPHENS, LONG_DASHES, THREE_LETTER, is_nucleotide

_SAMPLE_ROWS = 60
_SAMPLE_SEQUENCES = 40
# De novo reads are shorter than this; proteins and their domains are longer.
_LONGEST_READ = 40
# Under a heading that speaks of peptides, only cells as long as this are proteins.
_PLAIN_PROTEIN = 60
# A FASTA file holds reads if it has this many sequences, and their median is shorter than this.
_FEWEST_FASTA_READS = 20
_TYPICAL_FASTA_READ = 24
# Up to this many sequences with gap marks are scaffolds, unless they are aligned.
_FEW_SCAFFOLDS = 4
# With fewer lines or rows than this, what they have in common may be chance.
_FEW_LINES = 10

_NO_SEQUENCE = as_other("text with no sequence in it", "", FileFormat.TEXT)
_NUCLEOTIDES = as_other("a nucleotide sequence", "Translate it first.")
_SCAFFOLDS = Identity(Kind.SCAFFOLDS, "a scaffold with gaps", "Open it as a scaffold.")
_PLAIN_SEQUENCES = as_sequences("a sequence file")
_ALIGNMENT = as_sequences("an alignment")
ALIGNED_FASTA = replace(_ALIGNMENT, format=FileFormat.FASTA)

_READS_HEADING = re.compile(r"(?i)de ?novo|\bpreds\b|\bALC\b|\bscan|\bm/z")
# A table of proteins may have such a column too: of signal peptides, or of predicted masses.
_PEPTIDE_HEADING = re.compile(r"(?i)peptid|predict")
_HIT_ROW = re.compile(r"(?m)^\S+[,\t]\S+[,\t][\d.]+(?:[,\t]\d+){7}[,\t][\d.e+-]+[,\t]|Query Cover")
_MASS_GAP = re.compile(
    r"[Xx)]\[\+?\d|[Xx]\{|[\[{(]\s*\d{2}[\d.,\s]{0,20}(?:[\]})]|k?Da)|\[\d,|\d ?Da\b"
)
_BLOCKS = re.compile(r"[\s\d]*+(?:[-A-Za-z]{10}\s++)*[-A-Za-z]*+[\s\d]*+")
_SENTENCE = re.compile(r"\b(?:the|and|of|for|with|is|to) [a-z]")
_GAP_MARKS = re.compile(rf"[{HYPHENS}{LONG_DASHES}…?]+|\.\.+|[Xx]{{2,}}|Xaa")


def by_lines(head: str, name: str, is_whole: bool) -> Identity:
    """What a text is, from its tidied `head`. Unless that `is_whole`, it may end anywhere."""
    if HEADER_START.search(f"\n{head}"):
        written_as = FileFormat.FASTA
    elif rows := _delimited_lines(head):
        return _identify_table(head, rows, is_whole)
    elif _is_list_of_reads(head.split("\n")):
        return as_reads("a list of reads", FileFormat.TEXT)
    elif len(_SENTENCE.findall(head)) > 2 and not re.search("[A-Z]{25}|[a-z]{30}", head):
        return _NO_SEQUENCE
    else:
        written_as = FileFormat.BARE_SEQUENCES
    identity = _identify_sequences(split_entries(head, []), name, is_whole)
    return replace(identity, format=written_as)


def _delimited_lines(head: str) -> list[str]:
    """The first rows, if the text is a table: most lines, or some wide ones, have one width."""
    lines = head_of(head)[:_SAMPLE_ROWS]
    bare = [outside_cells(line).strip(" ") for line in lines]
    if THREE_LETTER.match(head) or all(_BLOCKS.fullmatch(line) for line in bare):
        return []
    if (delimiter := find_delimiter(lines)) == SPACES:
        return []
    widths = Counter(line.count(delimiter) + 1 for line in bare if delimiter in line)
    rows, width = max((rows, width) for width, rows in widths.items())
    if rows > len(lines) / 2 or (rows > 1 and width > 3):
        return [line for line in lines if delimiter in line]
    return []


def _identify_table(head: str, rows: list[str], is_whole: bool) -> Identity:
    cells = table_rows(head, strict=False)
    if is_own_table(cells[:_FEW_LINES]):
        return OWN_TABLE
    headings = "\n".join(row for row in rows[:5] if not re.search("[A-Z]{20}", row))
    if _READS_HEADING.search(headings) or (
        _PEPTIDE_HEADING.search(headings) and not sequence_columns(cells, _PLAIN_PROTEIN)
    ):
        return as_reads("a table of reads", FileFormat.TABLE)
    if sequence_columns(cells):
        identity = _identify_sequences(table_entries(cells, []), "", is_whole)
        return replace(identity, format=FileFormat.SEQUENCE_TABLE)
    if _HIT_ROW.search(head):
        return HIT_TABLE
    return Identity(Kind.TABLE, "a table", "If it lists reads, open it as reads.", FileFormat.TABLE)


def _identify_sequences(entries: Iterable[TextEntry], name: str, is_whole: bool) -> Identity:
    """Whether sequences are scaffolds, homologs, reads or genes. The caller knows the format."""
    bodies = ["".join(entry.body.split()) for entry in islice(entries, _SAMPLE_SEQUENCES)]
    if len(bodies) > 1 and not is_whole:
        bodies.pop()
    bodies = [body for body in bodies if body]
    if not bodies:
        return _NO_SEQUENCE
    if all(is_nucleotide(re.sub("[^A-Z]", "", body.upper())) for body in bodies[:5]):
        return _NUCLEOTIDES
    if (
        len(bodies) >= _FEWEST_FASTA_READS
        and median(map(len, bodies)) < _TYPICAL_FASTA_READ
        and not all(_MASS_GAP.search(body) or _GAP_MARKS.search(body) for body in bodies)
    ):
        return as_reads("a FASTA file of reads")
    marked = [
        body for body in bodies if not body.isalpha() or "XX" in body.upper() or "Xaa" in body
    ]
    if any(_MASS_GAP.search(body) for body in marked):
        return _SCAFFOLDS
    gapped = sum(bool(_GAP_MARKS.search(body)) and not THREE_LETTER.match(body) for body in marked)
    if not gapped:
        return _PLAIN_SEQUENCES
    if _is_alignment(bodies, name):
        return _ALIGNMENT
    if len(bodies) <= _FEW_SCAFFOLDS:
        return _SCAFFOLDS
    # BLAST's aligned hits are ragged, but their indels are mostly shorter than a scaffold's gaps.
    runs = [len(run) for run in _GAP_MARKS.findall(" ".join(bodies))]
    return _SCAFFOLDS if 2 * gapped > len(bodies) and median(runs) > 2 else _PLAIN_SEQUENCES


def _is_list_of_reads(lines: list[str]) -> bool:
    """Whether most lines are short sequences, and neither scaffolds nor one wrapped sequence."""
    lines = [line.strip() for line in lines if line.strip()]
    reads = [parse_peptide(line) if is_spelled_apart(line) else None for line in lines]
    unmodified = [
        read[0] if read else re.sub(r"[\[(].{0,60}?[\])]", "", line)
        for line, read in zip(lines, reads, strict=True)
    ]
    widths = [len(read) for read in unmodified if re.fullmatch(r"[-.A-Z]{4,}", read)]
    if len(widths) < max(2, 0.6 * len(lines)) or median(widths) >= _LONGEST_READ:
        return False
    if all(map(FLANKED.fullmatch, lines)) and not any("X" in line for line in lines):
        return True
    if len(lines) < _FEW_LINES and any(_MASS_GAP.search(line) or "--" in line for line in lines):
        return False
    # Three-letter codes are wrapped at any count, and often numbered or left on a hyphen.
    if any(reads) and any(re.search(r"^\d|[-\d]$", line) for line in lines):
        return False
    is_even = len(widths) > 2 and len(set(widths[:-1])) == 1
    is_wrapped = is_even and (any(reads) or widths[0] % 10 == 0)
    return not is_wrapped


def _is_alignment(bodies: list[str], name: str) -> bool:
    """Whether dashes pad different sequences to one width, rather than mark gaps in scaffolds."""
    if is_named_as_alignment(name):
        return len(bodies) > 1
    # A3M's insertions are in lower case, and outside the columns.
    rows = bodies if len(set(map(len, bodies))) == 1 else [re.sub("[a-z.]", "", b) for b in bodies]
    if len(rows) < 2 or len(set(map(len, rows))) > 1 or not re.search("[-.]", "".join(rows)):
        return False
    columns = [set(column) - set("-.") for column in zip(*rows, strict=True)]
    # Scaffolds of one protein share gaps, or nearly agree wherever they have residues.
    differing = sum(len(column) > 1 and column != {"I", "L"} for column in columns)
    if len(rows) < _FEW_LINES and not all(columns):
        return False
    return differing > (0.1 * len(columns) if len(rows) == 2 else 0)
