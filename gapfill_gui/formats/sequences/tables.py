"""Tables with a column of whole proteins: UniProt's downloads, BLAST's, or a user's own."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import median

from gapfill_gui.formats.sequences.blast import hit_table_entries, is_hit_row
from gapfill_gui.formats.sequences.entries import TextEntry
from gapfill_gui.formats.tables import Row, table_rows
from gapfill_gui.sequences.modifications import BRACKETED
from gapfill_gui.sequences.pasted import without_brackets

# Set by hand: a column whose median cell is shorter holds names or reads.
_SHORTEST_PROTEIN = 40
# Set by hand: no word is as long as this, and no sequence is as short as that.
_LONGEST_WORD, _SHORTEST_SEQUENCE = 20, 5
_SAMPLE_ROWS = 200

_SEQUENCE_CELL = re.compile(
    rf"(?=.*(?:[A-Z]{{10}}|[a-z]{{30}}))(?:[-–—….?*:A-Za-z\s]|{BRACKETED})++"
)
_NAME_HEADING = re.compile(r"(?i)(?:\w+[ _])?(?:name|id)|entry|accession")


def read_table(text: str, notes: list[str]) -> Iterator[TextEntry]:
    """The sequences in the text of a table."""
    return table_entries(table_rows(text, "It"), notes)


def sequence_columns(rows: Sequence[Row], shortest: int = _SHORTEST_PROTEIN) -> list[int]:
    """The columns that hold whole proteins, from 0."""
    lengths = defaultdict(list)
    for row in rows[:_SAMPLE_ROWS]:
        for column, cell in enumerate(row):
            if _is_sequence(cell):
                lengths[column].append(len(cell))
    return sorted(column for column, found in lengths.items() if median(found) >= shortest)


def _is_sequence(cell: str) -> bool:
    """Whether a cell holds residues, and not a remark that may quote some."""
    if not _SEQUENCE_CELL.fullmatch(cell):
        return False
    *words, last = without_brackets(cell).split() or [""]
    if len(set(map(len, words))) < 2:  # One run, or blocks of one width.
        return True
    is_prose = sum(word.islower() and word.isalpha() for word in words) > 1
    has_gaps = re.search(r"XX|--|\d", cell)
    return not is_prose and (bool(has_gaps) or max(map(len, [*words, last])) > _LONGEST_WORD)


def _placeholder_fault(cell: str) -> str:
    """Why a cell among sequences is none, if it holds something like "TBD" or "not sequenced"."""
    letters = "".join(cell.split())
    is_word = len(letters) < (_SHORTEST_SEQUENCE if letters.isupper() else _LONGEST_WORD)
    return f'"{cell}" is a word, not a sequence.' if is_word and letters.isalpha() else ""


def table_entries(rows: Sequence[Row], notes: list[str]) -> Iterator[TextEntry]:
    """A sequence for each cell of those columns, named by its row and, of several, its column."""
    if not (columns := sequence_columns(rows)):
        return
    first = next(n for n, row in enumerate(rows) if any(map(_is_sequence, row[columns[0] :])))
    headings = dict(enumerate(rows[first - 1])) if first else {}
    if not headings and is_hit_row(rows[first]):
        yield from hit_table_entries(rows, columns, notes)
        return
    others = (column for column in range(len(rows[first])) if column not in columns)
    naming = sorted(others, key=lambda n: not _NAME_HEADING.fullmatch(headings.get(n, "").strip()))
    for line, row in enumerate(rows[first:], first + 1):
        if not "".join(row).strip():
            continue
        cells = dict(enumerate(row))
        name = next((cells[n] for n in naming if cells.get(n, "").strip()), "")
        for column in columns:
            suffix = headings.get(column, str(column + 1)) if len(columns) > 1 else ""
            cell = cells.get(column, "")
            yield TextEntry(
                "_".join(f"{name} {suffix}".split()), cell, line, _placeholder_fault(cell)
            )
