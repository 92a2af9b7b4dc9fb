"""The rows of Clustal, MSF and Stockholm alignments, read by Biopython.

It refuses a whole alignment over a banner that it does not know, or over annotation whose spaces
a web page or an editor has changed. So it is given its own banner, and no line that we do not use.
"""

import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from gapfill_gui.formats.sequences.biopython import parsing
from gapfill_gui.formats.sequences.entries import TextEntry, unpadded_entry

# A name, residues (perhaps in tens) and their count: neither conservation marks nor a sentence.
_CLUSTAL_ROW = re.compile(r"(?P<name>[*:.]*+\S+) (?P<aligned>(?:\S{10} )*?\S+)(?: \d+)?")
_MSF_LENGTH = re.compile(r"\b(MSF:|Len:) *(\d+)")
_STOCKHOLM_BANNER = "# STOCKHOLM"
_STOCKHOLM_DESCRIPTION = re.compile(r"#=GS \S+ DE ")


def read_clustal(text: str, notes: list[str]) -> Iterator[TextEntry]:
    """Clustal's format, as other aligners write it too."""
    from Bio import AlignIO

    _, *lines = _stripped_lines(text)
    rows = [_CLUSTAL_ROW.fullmatch(line) for line in lines]
    width = max((len(row["name"]) for row in rows if row), default=0)
    lined_up = (
        f"{row['name']:{width}} {row['aligned'].replace(' ', '')}" if row else "" for row in rows
    )
    with parsing():
        for record in AlignIO.read(_stream("CLUSTAL", lined_up), "clustal"):
            yield unpadded_entry(record.id, str(record.seq))


def read_msf(text: str, notes: list[str]) -> Iterator[TextEntry]:
    """GCG's multiple sequence format."""
    # Not through Align.read, which imports it by a name that a bundler cannot follow.
    from Bio.Align.msf import AlignmentIterator

    heading, _, blocks = text.partition("\n//")
    # Biopython leaves dashes out of a row's stated length, which counts all padding.
    split = [line.partition(" ") for line in _stripped_lines(blocks)]
    rows = (name + space + aligned.replace("-", ".") for name, space, aligned in split)
    # Kalign states the first row's length without its padding. Only a longer one shows a cut.
    widths = Counter[str]()
    for name, _, aligned in split:
        widths[name] += len(re.sub(r"[\s\d]", "", aligned))
    width = max(widths.values())
    heading = _MSF_LENGTH.sub(lambda stated: f"{stated[1]} {max(int(stated[2]), width)}", heading)
    lines = [*_stripped_lines(heading), "//", "", *rows]
    with parsing():
        for record in next(AlignmentIterator(_stream("PileUp", lines))).sequences:
            yield unpadded_entry(record.id, str(record.seq))


def read_stockholm(text: str, notes: list[str]) -> Iterator[TextEntry]:
    """Pfam's and HMMER's format, with one alignment or several."""
    from Bio import AlignIO

    *alignments, rest = re.split(r"(?m)^//", text[text.index(_STOCKHOLM_BANNER) :])
    if rest.strip():
        notes.append("The alignment lacks its closing //, so it may be cut off.")
    for alignment in (*alignments, rest):
        lines = _stripped_lines(alignment)
        used = (line for line in lines if line[:1] != "#" or _STOCKHOLM_DESCRIPTION.match(line))
        with parsing():
            for records in AlignIO.parse(_stream(f"{_STOCKHOLM_BANNER} 1.0", used), "stockholm"):
                for record in records:
                    # Without a description of its own, a record has its name for one.
                    description = "" if record.description == record.id else record.description
                    yield unpadded_entry(f"{record.id} {description}", str(record.seq))


def _stripped_lines(text: str) -> list[str]:
    """Each line with single spaces between its words, and none around them."""
    return [" ".join(line.split()) for line in text.strip().split("\n")]


def _stream(banner: str, lines: Iterable[str]) -> io.StringIO:
    return io.StringIO("\n".join([banner, *lines, "", ""]))
