"""What a file or a pasted text is: the one place that tells kinds of file apart.

Content decides, whatever the name: first magic bytes, then the signature of a format, then what
the lines look like.
"""

import re
import zlib
from dataclasses import replace
from pathlib import Path

from gapfill_gui.common.errors import InputError
from gapfill_gui.common.files import GZIP_MAGIC, decode, read_bytes
from gapfill_gui.formats.documents import document_text, workbook_sheets
from gapfill_gui.formats.kinds.identity import (
    AS_MZML,
    UNSIGNED_FORMATS,
    FileFormat,
    Identity,
    Kind,
    as_other,
)
from gapfill_gui.formats.kinds.lines import ALIGNED_FASTA, by_lines
from gapfill_gui.formats.kinds.names import (
    is_named_as_archive,
    is_named_as_fasta,
    is_named_as_structure,
    is_vaguely_named,
    without_suffix,
)
from gapfill_gui.formats.kinds.signatures import (
    MODEL_SUFFIX,
    PROJECT_SUFFIX,
    by_magic,
    by_signature,
    by_suffix,
    is_named_as_unread_structure,
    structure_format,
)
from gapfill_gui.sequences.pasted import tidy

__all__ = [
    "ALIGNED_FASTA", "AS_MZML", "HEAD_SIZE", "MODEL_SUFFIX", "PROJECT_SUFFIX", "UNSIGNED_FORMATS",
    "FileFormat", "Identity", "Kind", "identify_bytes", "identify_file", "identify_text",
    "is_named_as_archive", "is_named_as_fasta", "is_named_as_structure",
    "is_named_as_unread_structure", "is_vaguely_named", "structure_format", "without_suffix",
]  # fmt: skip

# Set by hand: the bytes of a file, and the rows of a sheet, that are looked at.
HEAD_SIZE = 2**16
_HEAD_ROWS = 200
# A workbook goes by the first of these that any of its sheets is.
_KINDS_OF_SHEETS = (Kind.SCAFFOLDS, Kind.READS, Kind.SEQUENCES, Kind.TABLE)

_EMPTY = as_other("an empty file", "Check that it was saved or downloaded in full.")
_BINARY = as_other("not a text file", "Export its content as plain text.")


def identify_file(path: str | Path) -> Identity:
    """What a file is, gzipped or not. Only its head is read, unless it is an Office document."""
    path = Path(path)
    try:
        with path.open("rb") as stream:
            identity = identify_bytes(stream.read(HEAD_SIZE), path.name)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if identity.format is FileFormat.DOCX:
        inside = [identify_text(document_text(read_bytes(path), path.name))]
    elif identity.format is FileFormat.XLSX:
        sheets = workbook_sheets(read_bytes(path), path.name, _HEAD_ROWS)
        inside = [identify_text(text) for text in sheets.values()]
    else:
        return identity
    telling = (each for kind in _KINDS_OF_SHEETS for each in inside if each.kind is kind)
    return replace(next(telling, inside[0]), format=identity.format)


def identify_bytes(data: bytes, name: str = "") -> Identity:
    """What a file is, from its content or at least the first `HEAD_SIZE` bytes of it."""
    if named := by_suffix(name):
        return named
    head = data[:HEAD_SIZE]
    if head.startswith(GZIP_MAGIC):
        try:
            head = zlib.decompressobj(wbits=16 + zlib.MAX_WBITS).decompress(head, HEAD_SIZE)
        except zlib.error:
            return as_other("a damaged gzip file", "Download or copy it again.")
    if identity := by_magic(head):
        return identity
    if len(head) == HEAD_SIZE:  # The cut may have split a character.
        head = head.rstrip(bytes(range(128, 256)))
    try:
        return identify_text(decode(head, name), name)
    except InputError:
        return _BINARY


def identify_text(text: str, name: str = "") -> Identity:
    """What a text is. `name` settles only whether the dashes of FASTA are an alignment's.

    >>> identify_text("MQIFVKTL[513.24]ENVKAK").kind, identify_text("BEGIN IONS").label
    (<Kind.SCAFFOLDS: 'scaffolds'>, 'an MGF spectra file')
    """
    head = tidy(text[:HEAD_SIZE]).strip()
    if not head:
        return _EMPTY
    if _has_control_characters(head):
        return _BINARY
    # The head of a UTF-16 file has half as many characters as bytes, less a byte order mark.
    is_whole = len(text) < HEAD_SIZE // 2 - 8
    return by_signature(head) or by_lines(head, name, is_whole)


def _has_control_characters(head: str) -> bool:
    """Whether over one in a hundred of the first characters is none that text has."""
    return len(re.findall("[\x01-\x08\x0e-\x1f]", head[:2000])) > 20
