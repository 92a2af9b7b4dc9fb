"""Reads that come in no table: typed lists, FASTA, and the reports of PepNovo and Lutefisk.

Each reader takes lines that are not blank, and gives None for a read that it cannot make out.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from gapfill_gui.formats.reads.spelling import is_spelled_apart, parse_peptide
from gapfill_gui.formats.sequences.entries import HEADER_START
from gapfill_gui.sequences.reads import Read

# Set by hand. Longer records are homologs given by mistake, which must not count as measurements.
_LONGEST_IN_FASTA = 60

_LIST_MARKER = re.compile(r"^(?:\d+[.):]?|[-*•–])\s+")
_LIST_SEPARATOR = re.compile(r"[\s,;\"']+(?![^(\[]*[)\]])")
_PEPNOVO_FIRST = re.compile(r"\s*0\s")
_LUTEFISK_FIRST = re.compile(r"\s*(?P<read>\S+)\s+1\s+(?P<probability>[01]\.\d+)\s")


def is_list(lines: Sequence[str]) -> bool:
    """Whether at least half of the lines hold nothing but reads."""
    listed = [reads for reads in map(_line_reads, lines) if reads]
    return sum(map(all, listed)) >= len(listed) / 2


def listed_reads(lines: Iterable[str]) -> Iterator[Read | None]:
    """The reads of a list, with lines, commas or spaces between them."""
    return chain.from_iterable(map(_line_reads, lines))


def fasta_reads(lines: Iterable[str]) -> Iterator[Read | None]:
    """A read for each record."""
    for record in HEADER_START.split("\n".join(["", *lines]))[1:]:
        text = "".join(record.partition("\n")[2].split())
        yield _read(text) if len(text) <= _LONGEST_IN_FASTA else None


def pepnovo_reads(lines: Iterable[str]) -> Iterator[Read | None]:
    """The first of each spectrum's ranked solutions."""
    return (_read(line.split()[-1]) for line in lines if _PEPNOVO_FIRST.match(line))


def lutefisk_reads(lines: Iterable[str]) -> Iterator[Read | None]:
    """The first of each spectrum's ranked solutions, with its probability."""
    firsts = map(_LUTEFISK_FIRST.match, lines)
    # Its masses are always those of residues that it left open, never of modifications.
    return (
        _read(re.sub(r"\[(?=\d)", "X[+", first["read"]), float(first["probability"]))
        for first in firsts
        if first
    )


def _line_reads(line: str) -> list[Read | None]:
    """The reads on a line of a list: none on a comment, and one None if it holds anything else."""
    line = _LIST_MARKER.sub("", line.strip())
    if line.startswith(("#", ">")):
        return []
    peptides = re.split(r"[,;] ?", line)
    if all(map(is_spelled_apart, peptides)):
        return [_read(peptide) for peptide in peptides]
    if is_spelled_apart(line):
        return [_read(line)]
    words = [word for word in _LIST_SEPARATOR.split(line) if word]
    reads = [_read(word) for word in words]
    # Prose, such as a title, is made of letters too.
    is_prose = any(word.istitle() and word.isalpha() and len(word) > 1 for word in words)
    is_prose |= any(map(str.islower, words)) and any(map(str.isupper, words))
    return [None] if is_prose or not all(reads) else reads


def _read(text: str, confidence: float | None = None) -> Read | None:
    if not (peptide := parse_peptide(text)):
        return None
    residues, modifications = peptide
    stated = () if confidence is None else (confidence,) * len(residues)
    return Read(residues, stated, modifications)
