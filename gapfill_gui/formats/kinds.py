"""What a file or a pasted text is: the one place that tells kinds of file apart.

Content decides, whatever the name: first magic bytes, then the signature of a format, then what
the lines look like. Names are believed only where opening every file would take too long.
"""

import re
import zlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import islice
from pathlib import Path
from statistics import median

from gapfill_gui.common.errors import InputError
from gapfill_gui.common.files import GZIP_MAGIC, decode
from gapfill_gui.formats.sequences.entries import HEADER_START, TextEntry, split_entries
from gapfill_gui.formats.sequences.tables import sequence_columns, table_entries
from gapfill_gui.formats.tables import SPACES, find_delimiter, head_of, outside_cells, table_rows
from gapfill_gui.sequences.pasted import HYPHENS, LONG_DASHES, THREE_LETTER, is_nucleotide, tidy

PROJECT_SUFFIX = ".gapfill"
MODEL_SUFFIX = ".gapfill-model"

# The bytes of a file that are looked at. This and every other number here is set by hand.
HEAD_SIZE = 2**16
_SAMPLE_ROWS = 60
_SAMPLE_SEQUENCES = 40
# De novo reads are shorter than this; proteins and their domains are longer.
_LONGEST_READ = 40
# A FASTA file holds reads if it has this many sequences, and their median is shorter than this.
_FEWEST_FASTA_READS = 20
_TYPICAL_FASTA_READ = 24
# Up to this many sequences with gap marks are scaffolds, unless they are aligned.
_FEW_SCAFFOLDS = 4
# With fewer lines or rows than this, what they have in common may be chance.
_FEW_LINES = 10


class Kind(Enum):
    """Where an input belongs. TABLE may be reads under unknown headings; OTHER has no place."""

    SCAFFOLDS = "scaffolds"
    SEQUENCES = "sequences"
    READS = "reads"
    SPECTRA = "spectra"
    STRUCTURE = "structure"
    PROJECT = "project"
    MODEL = "model"
    TABLE = "table"
    OTHER = "other"


class FileFormat(Enum):
    """How an input is written, which chooses its reader.

    The kind is only a guess at what the user means by it: FASTA may hold scaffolds, homologs or
    reads. So a reader goes by the format alone.
    """

    FASTA = auto()
    BARE_SEQUENCES = auto()  # Sequences without > lines.
    TEXT = auto()  # Any other lines: a list of reads, or prose.
    SEQUENCE_TABLE = auto()  # A table with a column of whole proteins.
    TABLE = auto()
    XLSX = auto()
    CLUSTAL = auto()
    STOCKHOLM = auto()
    MSF = auto()
    PIR = auto()
    GENPEPT = auto()
    EMBL = auto()
    UNIPROT_TEXT = auto()
    UNIPROT_XML = auto()
    BLAST_TEXT = auto()
    BLAST_XML = auto()
    BLAST_JSON = auto()
    PEPNOVO = auto()
    LUTEFISK = auto()
    MGF = auto()
    MZML = auto()
    PDB = auto()
    MMCIF = auto()


# Text with no signature: its kind is guessed, and the user may know better.
UNSIGNED_FORMATS = frozenset(
    {FileFormat.BARE_SEQUENCES, FileFormat.TEXT, FileFormat.SEQUENCE_TABLE, FileFormat.TABLE}
)


@dataclass(frozen=True)
class Identity:
    """What an input is. `label` completes "The file is ..."; `format` is None if none is read."""

    kind: Kind
    label: str
    advice: str = ""
    format: FileFormat | None = None

    def refusal(self, name: str, wanted: str = "") -> InputError:
        """The error for a reader that was handed this in place of `wanted` ("a structure")."""
        contrast = f", not {wanted}" if wanted else ""
        return InputError(f"{name} is {self.label}{contrast}. {self.advice}".rstrip())


def _sequences(label: str, written_as: FileFormat | None = None) -> Identity:
    return Identity(Kind.SEQUENCES, label, "Open it as homologs.", written_as)


def _reads(label: str, written_as: FileFormat | None = None) -> Identity:
    return Identity(Kind.READS, label, "Open it as reads.", written_as)


def _spectra(label: str, written_as: FileFormat) -> Identity:
    return Identity(Kind.SPECTRA, label, "Open it as spectra.", written_as)


def _structure(label: str, written_as: FileFormat) -> Identity:
    return Identity(Kind.STRUCTURE, label, "Classify it instead.", written_as)


def _other(label: str, advice: str = "", written_as: FileFormat | None = None) -> Identity:
    return Identity(Kind.OTHER, label, advice, written_as)


_AS_TEXT = "Save it as plain text, or copy the sequences and paste them."
AS_MZML = "Convert it to mzML or MGF, for example with ProteoWizard's msconvert."
_AS_CSV = "Save the sheet as CSV."
_AS_FASTA = "Download or export the sequences as FASTA."

_EMPTY = _other("an empty file", "Check that it was saved or downloaded in full.")
_BINARY = _other("not a text file", "Export its content as plain text.")
_NO_SEQUENCE = _other("text with no sequence in it", "", FileFormat.TEXT)
_NUCLEOTIDES = _other("a nucleotide sequence", "Translate it first.")
_SCAFFOLDS = Identity(Kind.SCAFFOLDS, "a scaffold with gaps", "Open it as a scaffold.")
_PLAIN_SEQUENCES = _sequences("a sequence file")
_ALIGNMENT = _sequences("an alignment")
ALIGNED_FASTA = replace(_ALIGNMENT, format=FileFormat.FASTA)
_MMCIF = _structure("an mmCIF structure file", FileFormat.MMCIF)
_BINARY_CIF = _other("a BinaryCIF structure", "Download it as mmCIF or PDB.")
_MMTF = _other("an MMTF structure", "Download it as mmCIF or PDB.")
_FOLDCOMP = _other("a Foldcomp structure", 'Unpack it to PDB with "foldcomp decompress".')

_STRUCTURE_SUFFIX = r"\.(?:pdb\d*|ent|(?:mm)?cif|pqr)"
_FASTA_SUFFIX = r"\.(?:fasta|faa?|fas|pep|seq)"
_GZIP_END = r"(?:\.gz)?$"
_STRUCTURE_NAME = re.compile(_STRUCTURE_SUFFIX + _GZIP_END, re.IGNORECASE)
_FASTA_NAME = re.compile(_FASTA_SUFFIX + _GZIP_END, re.IGNORECASE)
_ALIGNMENT_NAME = re.compile(r"\.(?:a[23]m|afa|aln|mfa)" + _GZIP_END, re.IGNORECASE)
_TELLING_SUFFIX = re.compile(f"(?:{_STRUCTURE_SUFFIX}|{_FASTA_SUFFIX})?{_GZIP_END}", re.IGNORECASE)
_ARCHIVE_NAME = re.compile(r"\.(?:zip|tgz|tar(?:\.(?:gz|bz2|xz))?)$", re.IGNORECASE)
_VAGUE_NAME = re.compile(r"^[^.]+$|\.(?:txt|gz|dat|download)$", re.IGNORECASE)

_BY_SUFFIX = {
    PROJECT_SUFFIX: Identity(Kind.PROJECT, "a GapFill project", "Open it in the window."),
    MODEL_SUFFIX: Identity(Kind.MODEL, "a GapFill model", "Open it under Models."),
    ".bcif": _BINARY_CIF,
    ".mmtf": _MMTF,
    ".fcz": _FOLDCOMP,
    ".pse": _other("a PyMOL session", "Export the molecule as mmCIF or PDB."),
    ".wiff": _other("a vendor's raw spectra file", AS_MZML),
}

_BY_MAGIC = (
    (rb"%PDF-", _other("a PDF document", "Copy the sequences and paste them.")),
    (rb"PK\x03\x04.*word/", _other("a Word document", _AS_TEXT)),
    (
        rb"(?=PK\x03\x04).*PK\x03\x04.{26}xl/",
        Identity(Kind.TABLE, "an Excel workbook", _AS_CSV, FileFormat.XLSX),
    ),
    (rb"PK\x03\x04.*opendocument\.spread", _other("a LibreOffice spreadsheet", _AS_CSV)),
    (rb"PK\x03\x04.*opendocument\.text", _other("a LibreOffice document", _AS_TEXT)),
    (rb"\xd0\xcf\x11\xe0", _other("an old Word or Excel file", "Save it as plain text or CSV.")),
    (
        rb"PK\x03\x04|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|.{257}ustar",
        _other("an archive", "Unpack it, and open the files inside."),
    ),
    (rb"\x83.{0,200}\xaadataBlocks", _BINARY_CIF),
    (rb"\xde.{0,40}mmtfVersion", _MMTF),
    (rb"FCMP.{0,8}\x00", _FOLDCOMP),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*", _other("an image", _AS_TEXT)),
    (rb"\x01\xa1F\x00i\x00n\x00n", _other("a Thermo raw file", AS_MZML)),
    (rb"\t\x00\x00\x00\x0eSnapGene", _other("a SnapGene file", "Export the protein as FASTA.")),
    (rb"\x00\x05\x16\x07|\x00\x00\x00\x01Bud1", _other("a macOS bookkeeping file", "Ignore it.")),
)

_MMCIF_START = r"\A(?:\s|#.*\n)*+(?i:data_\S*\s+(?:#.*\s+)*+(?:_|loop_))"
# In order: the first to match wins. \A anchors at the start of the file, ^ at that of a line.
_BY_SIGNATURE = (
    (r"\A\{\\rtf", _other("rich text (RTF)", _AS_TEXT)),
    (r"\A(?=<)(?s:.{0,4000}?)<(?:\w+:)?(?:indexed)?mzML\b",
     _spectra("an mzML spectra file", FileFormat.MZML)),
    (r"\A<(?s:.{0,2000}?)(?:mzXML|mzData)\b", _other("an mzXML spectra file", AS_MZML)),
    (r"\A<(?s:.{0,2000}?)Blast(?:Output|XML)", _sequences("a BLAST report", FileFormat.BLAST_XML)),
    (r"\A(?:<\?xml.*\s*)?<uniprot\b", _sequences("a UniProt XML file", FileFormat.UNIPROT_XML)),
    (r"\A(?=<)(?is:.{0,2000}?<(?:!doctype html|html|head|body|div|pre)\b)",
     _other("an HTML web page", "The download may have failed: fetch the file itself.")),
    (r"\A<\?xml",
     _other("an XML file of a kind that GapFill does not read",
            "Export sequences as FASTA, and reads as a CSV table.")),
    (r'\A\{\s*"BlastOutput2"', _sequences("a BLAST report", FileFormat.BLAST_JSON)),
    (r'\A(?:\[\s*)?\{\s*"', _other("a JSON file of a kind that GapFill does not read")),
    (r"\Aversion https://git-lfs", _other("a Git LFS pointer", "Fetch the file itself.")),
    (r"\AHMMER\d", _other("an HMMER profile", "Use the alignment that it was built from.")),
    (r"\A# (?:phmmer|jackhmmer|hmmsearch|hmmscan) ::|\AQuery .*\nMatch_columns|^ *\d*>>>\S",
     _other("a search program's report", _AS_FASTA)),
    (r"\A@.*\n[A-Za-z]+\n\+", _other("a FASTQ file of nucleotide reads")),
    # Mascot Distiller's settings can fill the head before the first spectrum.
    (r"^(?:[ \t]*BEGIN IONS|_DISTILLER_\w+(?:\[\d+\])?=)",
     _spectra("an MGF spectra file", FileFormat.MGF)),
    (r"^MTD\s+mzTab", _reads("an mzTab table of reads", FileFormat.TABLE)),
    (r"^[ \t]*(?:PepNovo\+? |#Index\s+RnkScr)", _reads("a PepNovo report", FileFormat.PEPNOVO)),
    (r"^[ \t]*(?:Lutefisk|Sequence\s+Rank\s+Pr\(c\))",
     _reads("a Lutefisk report", FileFormat.LUTEFISK)),
    (_MMCIF_START, _MMCIF),
    (r"^(?:ATOM|HETATM)[ \d]{2}.{15,}\d\.\d|^(?:HEADER {4}|CRYST1 |REMARK +\d|SEQRES +\d)",
     _structure("a PDB structure file", FileFormat.PDB)),
    (r"^data_\S*\s+(?:#.*\s+)*(?:_|loop_)|^_atom_site\.", _MMCIF),
    (r"\A(?i:CLUSTAL|MUSCLE \(|PROBCONS|MSAPROBS|Kalign\b|T-COFFEE)",
     _sequences("a Clustal alignment", FileFormat.CLUSTAL)),
    (r"^# STOCKHOLM", _sequences("a Stockholm alignment", FileFormat.STOCKHOLM)),
    (r"\bMSF: *\d+ .*\.\.", _sequences("an MSF alignment", FileFormat.MSF)),
    (r"\A(?i:#NEXUS)", _other("a NEXUS file", _AS_FASTA)),
    (r"\A\d+ +\d+ *\n+\S+ +[-A-Za-z]", _other("a PHYLIP alignment", _AS_FASTA)),
    (r"\A>(?:P1|F1|DL);", _sequences("a PIR sequence file", FileFormat.PIR)),
    (r"^LOCUS {2,}\S|^ORIGIN\s*\n\s*1 ", _sequences("a GenPept record", FileFormat.GENPEPT)),
    (r"^ID {3}\S.*(?:(?:;.*){3}AA|BP)\.\s*$", _sequences("an EMBL record", FileFormat.EMBL)),
    (r"^ID {3}\S.*AA\.\s*$", _sequences("a UniProt record", FileFormat.UNIPROT_TEXT)),
    (r"^Sbjct:? +\d|\AT?BLAST[PNX] \d|\ARID: ",
     _sequences("a BLAST report", FileFormat.BLAST_TEXT)),
)  # fmt: skip

_READS_HEADING = re.compile(r"(?i)peptide|de ?novo|predict|\bpreds\b|\bALC\b|\bscan|\bm/z")
_HIT_ROW = re.compile(r"(?m)^\S+[,\t]\S+[,\t][\d.]+(?:[,\t]\d+){7}[,\t][\d.e+-]+[,\t]|Query Cover")
_MASS_GAP = re.compile(
    r"[Xx)]\[\+?\d|[Xx]\{|[\[{(]\s*\d{2}[\d.,\s]{0,20}(?:[\]})]|k?Da)|\[\d,|\d ?Da\b"
)
_BLOCKS = re.compile(r"[\s\d]*+(?:[-A-Za-z]{10}\s++)*[-A-Za-z]*+[\s\d]*+")
_SENTENCE = re.compile(r"\b(?:the|and|of|for|with|is|to) [a-z]")
_GAP_MARKS = re.compile(rf"[{HYPHENS}{LONG_DASHES}…?]+|\.\.+|[Xx]{{2,}}")


def is_named_as_structure(name: str) -> bool:
    """Whether a file's name promises a structure, gzipped or not."""
    return bool(_STRUCTURE_NAME.search(name))


def is_named_as_fasta(name: str) -> bool:
    """Whether a file's name promises FASTA, gzipped or not."""
    return bool(_FASTA_NAME.search(name))


def is_named_as_archive(name: str) -> bool:
    """Whether a file is an archive to look into. Word files and projects are zip files too."""
    return bool(_ARCHIVE_NAME.search(name))


def is_named_as_unread_structure(name: str) -> bool:
    """Whether a file's name promises a structure in a format that is named, but not read."""
    return _by_suffix(name) in (_BINARY_CIF, _MMTF, _FOLDCOMP)


def _by_suffix(name: str) -> Identity | None:
    return _BY_SUFFIX.get(Path(name.lower().removesuffix(".gz")).suffix)


def is_vaguely_named(name: str) -> bool:
    """Whether a file's name leaves its kind open, as that of a page saved by a browser does."""
    return bool(_VAGUE_NAME.search(name))


def without_suffix(name: str) -> str:
    """A file's name without the suffix of a structure or of FASTA.

    >>> without_suffix("1ubq.pdb.gz"), without_suffix("P68871.2")
    ('1ubq', 'P68871.2')
    """
    return _TELLING_SUFFIX.sub("", name, count=1)


def structure_format(text: str) -> FileFormat:
    """PDB or MMCIF, for text that is given as a structure: far quicker than `identify_text`."""
    return FileFormat.MMCIF if re.match(_MMCIF_START, text) else FileFormat.PDB


def identify_file(path: str | Path) -> Identity:
    """What a file is, gzipped or not. Only its head is read."""
    try:
        with open(path, "rb") as stream:
            return identify_bytes(stream.read(HEAD_SIZE), Path(path).name)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def identify_bytes(data: bytes, name: str = "") -> Identity:
    """What a file is, from its content or at least the first `HEAD_SIZE` bytes of it."""
    if by_suffix := _by_suffix(name):
        return by_suffix
    head = data[:HEAD_SIZE]
    if head.startswith(GZIP_MAGIC):
        try:
            head = zlib.decompressobj(wbits=16 + zlib.MAX_WBITS).decompress(head, HEAD_SIZE)
        except zlib.error:
            return _other("a damaged gzip file", "Download or copy it again.")
    for magic, identity in _BY_MAGIC:
        if re.match(magic, head, re.DOTALL):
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
    # A header may say anything, so FASTA is not searched for signatures.
    opens_as_fasta = re.match(r">(?!>|P1;|F1;|DL;)", head) and "\nSbjct" not in head
    if not opens_as_fasta:
        for signature, identity in _BY_SIGNATURE:
            if re.search(signature, head, re.MULTILINE):
                return identity
    # The head of a UTF-16 file has half as many characters as bytes, less a byte order mark.
    is_whole = len(text) < HEAD_SIZE // 2 - 8
    if HEADER_START.search(f"\n{head}"):
        written_as = FileFormat.FASTA
    elif rows := _delimited_lines(head):
        return _identify_table(head, rows, is_whole)
    elif _is_list_of_reads(head.split("\n")):
        return _reads("a list of reads", FileFormat.TEXT)
    elif len(_SENTENCE.findall(head)) > 2 and not re.search("[A-Z]{25}|[a-z]{30}", head):
        return _NO_SEQUENCE
    else:
        written_as = FileFormat.BARE_SEQUENCES
    identity = _identify_sequences(split_entries(head, []), name, is_whole)
    return replace(identity, format=written_as)


def _has_control_characters(head: str) -> bool:
    """Whether over one in a hundred of the first characters is none that text has."""
    return len(re.findall("[\x01-\x08\x0e-\x1f]", head[:2000])) > 20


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
    headings = (row for row in rows[:5] if not re.search("[A-Z]{20}", row))
    if any(map(_READS_HEADING.search, headings)):
        return _reads("a table of reads", FileFormat.TABLE)
    cells = table_rows(head, strict=False)
    if sequence_columns(cells):
        identity = _identify_sequences(table_entries(cells, []), "", is_whole)
        return replace(identity, format=FileFormat.SEQUENCE_TABLE)
    if _HIT_ROW.search(head):
        return _other("a BLAST hit table, which holds no sequences", _AS_FASTA, FileFormat.TABLE)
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
        return _reads("a FASTA file of reads")
    marked = [body for body in bodies if not body.isalpha() or "XX" in body.upper()]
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
    unmodified = [re.sub(r"[\[(].{0,60}?[\])]", "", line) for line in lines]
    widths = [len(read) for read in unmodified if re.fullmatch(r"[-.A-Z]{4,}", read)]
    if len(widths) < max(2, 0.6 * len(lines)) or median(widths) >= _LONGEST_READ:
        return False
    if len(lines) < _FEW_LINES and any(_MASS_GAP.search(line) or "--" in line for line in lines):
        return False
    is_wrapped = len(widths) > 2 and len(set(widths[:-1])) == 1 and widths[0] % 10 == 0
    return not is_wrapped


def _is_alignment(bodies: list[str], name: str) -> bool:
    """Whether dashes pad different sequences to one width, rather than mark gaps in scaffolds."""
    if _ALIGNMENT_NAME.search(name):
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
