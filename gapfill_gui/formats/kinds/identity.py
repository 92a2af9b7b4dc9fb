"""What an input may be: its kind, its format, and the words for it."""

from dataclasses import dataclass
from enum import Enum, auto

from gapfill_gui.common.errors import InputError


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
    OWN_TABLE = auto()  # One that GapFill wrote.
    XLSX = auto()
    DOCX = auto()
    CLUSTAL = auto()
    STOCKHOLM = auto()
    MSF = auto()
    PIR = auto()
    GENPEPT = auto()
    EMBL = auto()
    UNIPROT_TEXT = auto()
    UNIPROT_XML = auto()
    PATENT_TEXT = auto()  # WIPO ST.25.
    PATENT_XML = auto()  # WIPO ST.26.
    BLAST_TABLE = auto()
    BLAST_TEXT = auto()
    BLAST_XML = auto()
    BLAST_JSON = auto()
    PEPNOVO = auto()
    LUTEFISK = auto()
    MGF = auto()  # Or msalign.
    MASS_LIST = auto()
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


def as_sequences(label: str, written_as: FileFormat | None = None) -> Identity:
    return Identity(Kind.SEQUENCES, label, "Open it as homologs.", written_as)


def as_reads(label: str, written_as: FileFormat | None = None) -> Identity:
    return Identity(Kind.READS, label, "Open it as reads.", written_as)


def as_spectra(label: str, written_as: FileFormat) -> Identity:
    return Identity(Kind.SPECTRA, label, "Open it as spectra.", written_as)


def as_structure(label: str, written_as: FileFormat) -> Identity:
    return Identity(Kind.STRUCTURE, label, "Classify it instead.", written_as)


def as_other(label: str, advice: str = "", written_as: FileFormat | None = None) -> Identity:
    return Identity(Kind.OTHER, label, advice, written_as)


AS_MZML = "Convert it to mzML or MGF, for example with ProteoWizard's msconvert."
AS_FASTA = "Download or export the sequences as FASTA."
