"""Reading a protein database: a FASTA file of any size, one record at a time."""

import gzip
import io
import os
import re
import zlib
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from string import ascii_letters
from typing import NamedTuple

from gapfill_gui.common.errors import InputError
from gapfill_gui.common.files import GZIP_MAGIC
from gapfill_gui.common.progress import Progress

_NOT_LETTERS = bytes(set(range(256)) - set(ascii_letters.encode()))
# How search engines mark the reversed or shuffled copies that they add to a proteome. REV_ with a
# species after it is a viral protein.
_DECOY = re.compile(r"rev_|REV_(_|sp\||tr\|)|XXX_|(?i:#?(decoy|reversed?)[_#:]|\S*_reversed\b)")
# The first header is looked for within this many characters, and DNA in this many records.
_OPENING = 2**16  # by hand
_SAMPLED_RECORDS = 100  # by hand
_NUCLEOTIDE_SHARE = 0.95  # by hand
_RECORDS_A_REPORT = 2000


class DatabaseEntry(NamedTuple):
    """A record's header line in UTF-8, without its ">", and its residues in upper case."""

    header: bytes
    residues: bytes


def read_database(path: Path, progress: Progress) -> Iterator[DatabaseEntry]:
    """The proteins of a FASTA file, gzipped or not, without decoys. Raises `InputError`."""
    try:
        entries = _entries(path, progress)
        first = list(islice(entries, _SAMPLED_RECORDS))
        letters = b"".join(entry.residues for entry in first)
        if not letters:
            raise InputError(
                f"{path.name} is not a protein database. Choose a FASTA file in plain text "
                "(UTF-8), gzipped or not."
            )
        if len(letters.translate(None, b"ACGTUN")) < (1 - _NUCLEOTIDE_SHARE) * len(letters):
            raise InputError(f"{path.name} holds DNA or RNA. Choose a FASTA file of proteins.")
        yield from chain(first, entries)
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(
            f"{path.name} is a truncated or damaged gzip file. Download or copy it again."
        ) from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def _entries(path: Path, progress: Progress) -> Iterator[DatabaseEntry]:
    from Bio.SeqIO.FastaIO import SimpleFastaParser

    with path.open("rb") as raw:
        megabytes = os.fstat(raw.fileno()).st_size // 10**6
        unpacked = gzip.GzipFile(fileobj=raw) if raw.peek().startswith(GZIP_MAGIC) else raw
        with io.TextIOWrapper(unpacked, encoding="utf-8-sig", errors="replace") as text:
            opening = text.read(_OPENING)
            if "\0" in opening or not re.search("(?m)^>", opening):
                return
            text.seek(0)
            for number, (header, sequence) in enumerate(SimpleFastaParser(text)):
                if number % _RECORDS_A_REPORT == 0:
                    progress.report(raw.tell() // 10**6, megabytes, f"Indexing {path.name} (MB)")
                residues = sequence.encode().translate(None, _NOT_LETTERS).upper()
                if residues and not _DECOY.match(header):
                    yield DatabaseEntry(header.encode(), residues)
