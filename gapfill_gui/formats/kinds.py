"""What a file or a pasted text is, told from its first lines whatever its name."""

import re
import zlib
from collections import Counter
from dataclasses import dataclass, replace
from enum import Enum
from itertools import islice
from pathlib import Path
from statistics import median

from gapfill_gui.common.errors import InputError
from gapfill_gui.common.files import GZIP_MAGIC, decode
from gapfill_gui.formats.sequences.records import READERS, is_sequence_table
from gapfill_gui.sequences.pasted import HYPHENS, LONG_DASHES, THREE_LETTER, is_nucleotide, tidy

PROJECT_SUFFIX = ".gapfill"
MODEL_SUFFIX = ".gapfill-model"

_HEAD_SIZE = 2**16
_SAMPLE = 40
# De novo reads are shorter than this; proteins and their domains are longer.
_LONGEST_PEPTIDE = 40


class Kind(Enum):
    """Where an input belongs. TABLE may be peptides under unknown headings; OTHER has no place."""

    SCAFFOLDS = "scaffolds"
    SEQUENCES = "sequences"
    READS = "reads"
    SPECTRA = "spectra"
    STRUCTURE = "structure"
    PROJECT = "project"
    MODEL = "model"
    TABLE = "table"
    OTHER = "other"


@dataclass(frozen=True)
class Identity:
    """`label` completes "The file is ...". `reader` is a key of `formats.READERS`, or empty."""

    kind: Kind
    label: str
    advice: str = ""
    reader: str = ""

    def refusal(self, name: str, wanted: str = "") -> InputError:
        """The error for a reader that was handed this in place of `wanted` ("a structure")."""
        contrast = f", not {wanted}" if wanted else ""
        return InputError(f"{name} is {self.label}{contrast}. {self.advice}".rstrip())


def _sequences(label: str, reader: str) -> Identity:
    return Identity(Kind.SEQUENCES, label, "Open it as homologs.", reader)


def _peptides(label: str, reader: str = "") -> Identity:
    return Identity(Kind.READS, label, "Open it as peptides.", reader)


def _spectra(label: str) -> Identity:
    return Identity(Kind.SPECTRA, label, "Open it as spectra.")


def _structure(label: str) -> Identity:
    return Identity(Kind.STRUCTURE, label, "Classify it instead.")


def _other(label: str, advice: str) -> Identity:
    return Identity(Kind.OTHER, label, advice)


_AS_TEXT = "Save it as plain text, or copy the sequences and paste them."
_AS_MZML = "Convert it to mzML or MGF, for example with ProteoWizard's msconvert."
_AS_CSV = "Save the sheet as CSV."
_AS_FASTA = "Download or export the sequences as FASTA."

_EMPTY = _other("an empty file", "Check that it was saved or downloaded in full.")
_BINARY = _other("not a text file", "Export its content as plain text.")
_NO_SEQUENCE = _other("text with no sequence in it", "")
_NUCLEOTIDES = Identity(Kind.OTHER, "a nucleotide sequence", "Translate it first.", "text")
_SCAFFOLDS = Identity(Kind.SCAFFOLDS, "a scaffold with gaps", "Open it as a scaffold.", "text")
_PLAIN_SEQUENCES = _sequences("a sequence file", "text")
ALIGNED_FASTA = _sequences("an alignment", "text")

_BY_SUFFIX = {
    PROJECT_SUFFIX: Identity(Kind.PROJECT, "a GapFill project", "Open it in the window."),
    MODEL_SUFFIX: Identity(Kind.MODEL, "a GapFill model", "Open it under Models."),
    ".bcif": _other("a BinaryCIF structure", "Download it as mmCIF or PDB."),
    ".mmtf": _other("an MMTF structure", "Download it as mmCIF or PDB."),
    ".pse": _other("a PyMOL session", "Export the molecule as mmCIF or PDB."),
    ".wiff": _other("a vendor's raw spectra file", _AS_MZML),
}

_BY_MAGIC = (
    (rb"%PDF-", _other("a PDF document", "Copy the sequences and paste them.")),
    (rb"PK\x03\x04.*word/", _other("a Word document", _AS_TEXT)),
    (rb"PK\x03\x04.*xl/w", Identity(Kind.TABLE, "an Excel workbook", _AS_CSV)),
    (rb"PK\x03\x04.*opendocument\.spread", _other("a LibreOffice spreadsheet", _AS_CSV)),
    (rb"PK\x03\x04.*opendocument\.text", _other("a LibreOffice document", _AS_TEXT)),
    (rb"\xd0\xcf\x11\xe0", _other("an old Word or Excel file", "Save it as plain text or CSV.")),
    (
        rb"PK\x03\x04|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|.{257}ustar",
        _other("an archive", "Unpack it, and open the files inside."),
    ),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*", _other("an image", _AS_TEXT)),
    (rb"\x01\xa1F\x00i\x00n\x00n", _other("a Thermo raw file", _AS_MZML)),
    (rb"\t\x00\x00\x00\x0eSnapGene", _other("a SnapGene file", "Export the protein as FASTA.")),
    (rb"\x00\x05\x16\x07|\x00\x00\x00\x01Bud1", _other("a macOS bookkeeping file", "Ignore it.")),
)

# In order: the first to match wins. \A anchors at the start of the file, ^ at that of a line.
_BY_SIGNATURE = (
    (r"\A\{\\rtf", _other("rich text (RTF)", _AS_TEXT)),
    (r"\A<(?s:.{0,2000}?)<(?:\w+:)?mzML\b|\A<mzML", _spectra("an mzML spectra file")),
    (r"\A<(?s:.{0,2000}?)(?:mzXML|mzData)\b", _other("an mzXML spectra file", _AS_MZML)),
    (r"\A<(?s:.{0,2000}?)Blast(?:Output|XML)", _sequences("a BLAST report", "blast xml")),
    (r"\A(?:<\?xml.*\s*)?<uniprot\b", _sequences("a UniProt XML file", "uniprot-xml")),
    (
        r"\A(?=<)(?is:.{0,2000}?<(?:!doctype html|html|head|body|div|pre)\b)",
        _other("an HTML web page", "The download may have failed: fetch the file itself."),
    ),
    (r"\A<\?xml", _other("an XML file of a kind that GapFill does not read", "")),
    (r'\A\{\s*"BlastOutput2"', _sequences("a BLAST report", "blast json")),
    (r'\A(?:\[\s*)?\{\s*"', _other("a JSON file of a kind that GapFill does not read", "")),
    (r"\Aversion https://git-lfs", _other("a Git LFS pointer", "Fetch the file itself.")),
    (r"\AHMMER\d", _other("an HMMER profile", "Use the alignment that it was built from.")),
    (r"\A# (?:phmmer|jackhmmer|hmmsearch|hmmscan) ::|\AQuery .*\nMatch_columns|^ *\d*>>>\S",
     _other("a search program's report", _AS_FASTA)),
    (r"\A@.*\n[A-Za-z]+\n\+", _other("a FASTQ file of nucleotide reads", "")),
    (r"^BEGIN IONS", _spectra("an MGF spectra file")),
    (r"^MTD\s+mzTab", _peptides("an mzTab peptide table")),
    (r"\APepNovo|^#Index\s+RnkScr|\ALutefisk", _peptides("a list of de novo peptides")),
    (r"^(?:ATOM|HETATM)[ \d]{2}.{15,}\d\.\d|^(?:HEADER {4}|CRYST1 |REMARK +\d|SEQRES +\d)",
     _structure("a PDB structure file")),
    (r"^data_\S*\s+(?:#.*\s+)*(?:_|loop_)|^_atom_site\.", _structure("an mmCIF structure file")),
    (r"\A(?i:CLUSTAL|MUSCLE \(|PROBCONS|MSAPROBS|Kalign|T-COFFEE)",
     _sequences("a Clustal alignment", "clustal")),
    (r"^# STOCKHOLM", _sequences("a Stockholm alignment", "stockholm")),
    (r"\bMSF: *\d+ .*\.\.", _sequences("an MSF alignment", "msf")),
    (r"\A(?i:#NEXUS)", _other("a NEXUS file", _AS_FASTA)),
    (r"\A\d+ +\d+ *\n+\S+ +[-A-Za-z]", _other("a PHYLIP alignment", _AS_FASTA)),
    (r"\A>(?:P1|F1|DL);", _sequences("a PIR sequence file", "pir")),
    (r"^LOCUS {2,}\S|^ORIGIN\s*\n\s*1 ", _sequences("a GenPept record", "genpept")),
    (r"^ID {3}\S+.*(?:AA|BP)\.\s*$", _sequences("a UniProt record", "uniprot")),
    (r"^Sbjct:? +\d|\AT?BLAST[PNX] \d|\ARID: ", _sequences("a BLAST report", "blast text")),
)  # fmt: skip

_PEPTIDE_HEADING = re.compile(r"(?i)peptide|de ?novo|predict|\bpreds\b|\bALC\b|\bscan|\bm/z")
_HIT_ROW = re.compile(r"(?m)^\S+[,\t]\S+[,\t][\d.]+(?:[,\t]\d+){7}[,\t][\d.e+-]+[,\t]|Query Cover")
_MASS_GAP = re.compile(
    r"[Xx)]\[\+?\d|[Xx]\{|[\[{(]\s*\d{2}[\d.,\s]{0,20}(?:[\]})]|k?Da)|\[\d,|\d ?Da\b"
)
_BLOCKS = re.compile(r"[\s\d]*+(?:[-A-Za-z]{10}\s++)*[-A-Za-z]*+[\s\d]*+")
_SENTENCE = re.compile(r"\b(?:the|and|of|for|with|is|to) [a-z]")
_GAP_MARKS = re.compile(rf"[{HYPHENS}{LONG_DASHES}…?]+|\.\.+|[Xx]{{2,}}")


def identify_file(path: Path) -> Identity:
    """Reads only the head of the file, gzipped or not."""
    try:
        with path.open("rb") as stream:
            return identify_bytes(stream.read(_HEAD_SIZE), path.name)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def identify_bytes(data: bytes, name: str = "") -> Identity:
    """`data` is a file's content, or at least its head."""
    if by_suffix := _BY_SUFFIX.get(Path(name.lower().removesuffix(".gz")).suffix):
        return by_suffix
    head = data[:_HEAD_SIZE]
    if head.startswith(GZIP_MAGIC):
        try:
            head = zlib.decompressobj(wbits=31).decompress(head, _HEAD_SIZE)
        except zlib.error:
            return _other("a damaged gzip file", "Download or copy it again.")
    for magic, identity in _BY_MAGIC:
        if re.match(magic, head, re.DOTALL):
            return identity
    if len(head) == _HEAD_SIZE:  # The cut may have split a character.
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
    head = tidy(text[:_HEAD_SIZE]).strip()
    if not head:
        return _EMPTY
    if len(re.findall("[\x01-\x08\x0e-\x1f]", head[:2000])) > 20:
        return _BINARY
    is_fasta = re.match(r">(?!>|P1;|F1;|DL;)", head) and "\nSbjct" not in head
    if not is_fasta:
        for signature, identity in _BY_SIGNATURE:
            if re.search(signature, head, re.MULTILINE):
                return identity
    # The head of a UTF-16 file has half as many characters as bytes.
    is_whole = len(text) < _HEAD_SIZE // 2 - 8
    if not re.search(r'(?m)^[^\S\n]*+"?>', head):
        if rows := _table_rows(head):
            return _identify_table(head, rows, is_whole)
        if _is_peptide_list(head.split("\n")):
            return _peptides("a list of peptides")
        if len(_SENTENCE.findall(head)) > 2 and not re.search("[A-Z]{25}|[a-z]{30}", head):
            return _NO_SEQUENCE
    return _identify_sequences(head, "text", name, is_whole)


def _table_rows(head: str) -> list[str]:
    """The first rows, if the text is a table."""
    lines = [line for line in head.split("\n")[:60] if line.strip()]
    # A comma inside brackets is a decimal mark, and one inside quotation marks is text.
    bare = [re.sub(r'"[^"]*"|[\[{(][^\])}]{0,60}[\])}]', "", line).strip(" ") for line in lines]
    if THREE_LETTER.match(head) or all(_BLOCKS.fullmatch(line) for line in bare):
        return []
    shapes = Counter((mark, line.count(mark)) for mark in "\t;," for line in bare if mark in line)
    if not shapes:
        return []
    (separator, width), rows = max(shapes.items(), key=lambda shape: (shape[1], shape[0][1]))
    if 2 * rows <= len(lines) and (rows < 2 or width < 3):
        return []
    return [line for line in lines if separator in line]


def _identify_table(head: str, rows: list[str], is_whole: bool) -> Identity:
    if any(_PEPTIDE_HEADING.search(row) for row in rows[:5] if not re.search("[A-Z]{20}", row)):
        return _peptides("a peptide table")
    if is_sequence_table(head):
        identity = _identify_sequences(head, "table", "", is_whole)
        return replace(identity, reader="table")
    if _HIT_ROW.search(head):
        return _other("a BLAST hit table, which holds no sequences", _AS_FASTA)
    return Identity(Kind.TABLE, "a table", "If it lists peptides, open it as peptides.")


def _identify_sequences(head: str, reader: str, name: str, is_whole: bool) -> Identity:
    bodies = ["".join(entry.body.split()) for entry in islice(READERS[reader](head, []), _SAMPLE)]
    if len(bodies) > 1 and not is_whole:
        bodies.pop()
    bodies = [body for body in bodies if body]
    if not bodies:
        return replace(_NO_SEQUENCE, reader=reader)
    if all(is_nucleotide(re.sub("[^A-Z]", "", body.upper())) for body in bodies[:5]):
        return _NUCLEOTIDES
    if (
        len(bodies) >= 20
        and median(map(len, bodies)) < _LONGEST_PEPTIDE * 0.6
        and not all(_MASS_GAP.search(body) or _GAP_MARKS.search(body) for body in bodies)
    ):
        return _peptides("a FASTA file of peptides", "text")
    marked = [body for body in bodies if not body.isalpha() or "XX" in body.upper()]
    if any(_MASS_GAP.search(body) for body in marked):
        return _SCAFFOLDS
    gapped = sum(bool(_GAP_MARKS.search(body)) and not THREE_LETTER.match(body) for body in marked)
    if not gapped:
        return _PLAIN_SEQUENCES
    if _is_alignment(bodies, name):
        return ALIGNED_FASTA
    if len(bodies) <= 4:
        return _SCAFFOLDS
    # BLAST's aligned hits are ragged, but their indels are mostly shorter than a scaffold's gaps.
    runs = [len(run) for run in _GAP_MARKS.findall(" ".join(bodies))]
    return _SCAFFOLDS if 2 * gapped > len(bodies) and median(runs) > 2 else _PLAIN_SEQUENCES


def _is_peptide_list(lines: list[str]) -> bool:
    lines = [line.strip() for line in lines if line.strip()]
    peptides = [re.sub(r"[\[(].{0,60}?[\])]", "", line) for line in lines]
    widths = [len(peptide) for peptide in peptides if re.fullmatch(r"[-.A-Z]{4,}", peptide)]
    if len(widths) < max(2, 0.6 * len(lines)) or median(widths) >= _LONGEST_PEPTIDE:
        return False
    if len(lines) < 10 and any(_MASS_GAP.search(line) or "--" in line for line in lines):
        return False
    return len(widths) == 2 or len(set(widths[:-1])) > 1 or widths[0] % 10 > 0


def _is_alignment(bodies: list[str], name: str) -> bool:
    """Whether dashes pad different sequences to one width, rather than mark gaps in scaffolds."""
    if re.search(r"\.(?:a[23]m|afa|aln|mfa)(?:\.gz)?$", name.lower()):
        return len(bodies) > 1
    # A3M's insertions are in lower case, and outside the columns.
    rows = bodies if len(set(map(len, bodies))) == 1 else [re.sub("[a-z.]", "", b) for b in bodies]
    if len(rows) < 2 or len(set(map(len, rows))) > 1 or not re.search("[-.]", "".join(rows)):
        return False
    columns = [set(column) - set("-.") for column in zip(*rows, strict=True)]
    # Scaffolds of one protein share gaps, or nearly agree wherever they have residues.
    differing = sum(len(column) > 1 and column != {"I", "L"} for column in columns)
    if len(rows) < 10 and not all(columns):
        return False
    return differing > (0.1 * len(columns) if len(rows) == 2 else 0)
