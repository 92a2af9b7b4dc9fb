"""The formats that give themselves away: by suffix, by magic bytes, or by a signature in text."""

import re
from pathlib import Path

from gapfill_gui.formats.kinds.identity import (
    AS_FASTA,
    AS_MZML,
    FileFormat,
    Identity,
    Kind,
    as_other,
    as_reads,
    as_sequences,
    as_spectra,
    as_structure,
)

PROJECT_SUFFIX = ".gapfill"
MODEL_SUFFIX = ".gapfill-model"

_AS_TEXT = "Save it as plain text, or copy the sequences and paste them."
_AS_CSV = "Save it as CSV or XLSX."

_MMCIF = as_structure("an mmCIF structure file", FileFormat.MMCIF)
HIT_TABLE = as_other("a BLAST hit table, which holds no hit's sequence", AS_FASTA, FileFormat.TABLE)
_BINARY_CIF = as_other("a BinaryCIF structure", "Download it as mmCIF or PDB.")
_MMTF = as_other("an MMTF structure", "Download it as mmCIF or PDB.")
_FOLDCOMP = as_other("a Foldcomp structure", 'Unpack it to PDB with "foldcomp decompress".')

_BY_SUFFIX = {
    PROJECT_SUFFIX: Identity(Kind.PROJECT, "a GapFill project", "Open it in the window."),
    MODEL_SUFFIX: Identity(Kind.MODEL, "a GapFill model", "Open it under Models."),
    ".bcif": _BINARY_CIF,
    ".mmtf": _MMTF,
    ".fcz": _FOLDCOMP,
    ".pse": as_other("a PyMOL session", "Export the molecule as mmCIF or PDB."),
    ".wiff": as_other("a vendor's raw spectra file", AS_MZML),
}

_BY_MAGIC = (
    (rb"%PDF-", as_other("a PDF document", "Copy the sequences and paste them.")),
    (rb"PK\x03\x04.*word/", Identity(Kind.SEQUENCES, "a Word document", "", FileFormat.DOCX)),
    (
        rb"(?=PK\x03\x04).*PK\x03\x04.{26}xl/",
        Identity(Kind.TABLE, "an Excel workbook", "", FileFormat.XLSX),
    ),
    (rb"PK\x03\x04.*opendocument\.spread", as_other("a LibreOffice spreadsheet", _AS_CSV)),
    (rb"PK\x03\x04.*opendocument\.text", as_other("a LibreOffice document", _AS_TEXT)),
    (rb"\xd0\xcf\x11\xe0", as_other("an old Word or Excel file", "Save it as DOCX or XLSX.")),
    (
        rb"PK\x03\x04|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|.{257}ustar",
        as_other("an archive", "Unpack it, and open the files inside."),
    ),
    (rb"\x83.{0,200}\xaadataBlocks", _BINARY_CIF),
    (rb"\xde.{0,40}mmtfVersion", _MMTF),
    (rb"FCMP.{0,8}\x00", _FOLDCOMP),
    (
        rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*",
        as_other("an image", "Bring the text that it shows."),
    ),
    (rb"\x01\xa1F\x00i\x00n\x00n", as_other("a Thermo raw file", AS_MZML)),
    (
        rb"\t\x00\x00\x00\x0eSnapGene",
        as_other("a SnapGene file", "Export it as GenBank, or the protein as FASTA."),
    ),
    (rb"\x00\x05\x16\x07|\x00\x00\x00\x01Bud1", as_other("a macOS bookkeeping file", "Ignore it.")),
)

_MMCIF_START = r"\A(?:\s|#.*\n)*+(?i:data_\S*\s+(?:#.*\s+)*+(?:_|loop_))"
# In order: the first to match wins. \A anchors at the start of the file, ^ at that of a line.
_BY_SIGNATURE = (
    (r"\A\{\\rtf", as_other("rich text (RTF)", _AS_TEXT)),
    (r"^[ \t]*<210>[^<]*<211>",
     as_sequences("a patent's sequence listing", FileFormat.PATENT_TEXT)),
    (r"\A(?=<)(?s:.{0,4000}?)<(?:\w+:)?(?:indexed)?mzML\b",
     as_spectra("an mzML spectra file", FileFormat.MZML)),
    (r"\A<(?s:.{0,2000}?)(?:mzXML|mzData)\b", as_other("an mzXML spectra file", AS_MZML)),
    (r"\A<(?s:.{0,2000}?)Blast(?:Output|XML)",
     as_sequences("a BLAST report", FileFormat.BLAST_XML)),
    (r"\A(?:<\?xml.*\s*)?<uniprot\b", as_sequences("a UniProt XML file", FileFormat.UNIPROT_XML)),
    (r"\A(?=<)(?s:.{0,2000}?)ST26SequenceListing\b",
     as_sequences("a patent's sequence listing", FileFormat.PATENT_XML)),
    (r"\A(?=<)(?is:.{0,2000}?<(?:!doctype html|html|head|body|div|pre)\b)",
     as_other("an HTML web page", "The download may have failed: fetch the file itself.")),
    (r"\A<\?xml",
     as_other("an XML file of a kind that GapFill does not read",
            "Export sequences as FASTA, and reads as a CSV table.")),
    (r'\A\{\s*"BlastOutput2"', as_sequences("a BLAST report", FileFormat.BLAST_JSON)),
    (r'\A(?:\[\s*)?\{\s*"', as_other("a JSON file of a kind that GapFill does not read")),
    (r"\Aversion https://git-lfs", as_other("a Git LFS pointer", "Fetch the file itself.")),
    (r"\AHMMER\d", as_other("an HMMER profile", "Use the alignment that it was built from.")),
    (r"\A# (?:phmmer|jackhmmer|hmmsearch|hmmscan) ::|\AQuery .*\nMatch_columns|^ *\d*>>>\S",
     as_other("a search program's report", AS_FASTA)),
    (r"\A@.*\n[A-Za-z]+\n\+", as_other("a FASTQ file of nucleotide reads")),
    (r"\A#TopFD|^PRECURSOR_MASS=", as_spectra("an msalign spectra file", FileFormat.MGF)),
    # Mascot Distiller's settings can fill the head before the first spectrum.
    (r"^(?:[ \t]*BEGIN IONS|_DISTILLER_\w+(?:\[\d+\])?=)",
     as_spectra("an MGF spectra file", FileFormat.MGF)),
    (r"\A(?i:.*(?:mass|MH).*\n+)?(?:[ \t]*\d{2,6}[.,]\d[-+\d.,;eE \t]*+(?:\n+|\Z)){5}",
     as_spectra("a list of fragment masses", FileFormat.MASS_LIST)),
    (r"^MTD\s+mzTab", as_reads("an mzTab table of reads", FileFormat.TABLE)),
    (r"^[ \t]*(?:PepNovo\+? |#Index\s+RnkScr)", as_reads("a PepNovo report", FileFormat.PEPNOVO)),
    (r"^[ \t]*(?:Lutefisk|Sequence\s+Rank\s+Pr\(c\))",
     as_reads("a Lutefisk report", FileFormat.LUTEFISK)),
    (_MMCIF_START, _MMCIF),
    (r"^(?:ATOM|HETATM)[ \d]{2}.{15,}\d\.\d|^(?:HEADER {4}|CRYST1 |REMARK +\d|SEQRES +\d)",
     as_structure("a PDB structure file", FileFormat.PDB)),
    (r"^data_\S*\s+(?:#.*\s+)*(?:_|loop_)|^_atom_site\.", _MMCIF),
    (r"\A(?i:CLUSTAL|MUSCLE \(|PROBCONS|MSAPROBS|Kalign\b|T-COFFEE)",
     as_sequences("a Clustal alignment", FileFormat.CLUSTAL)),
    (r"^# STOCKHOLM", as_sequences("a Stockholm alignment", FileFormat.STOCKHOLM)),
    (r"\bMSF: *\d+ .*\.\.", as_sequences("an MSF alignment", FileFormat.MSF)),
    (r"\A(?i:#NEXUS)", as_other("a NEXUS file", AS_FASTA)),
    (r"\A\d+ +\d+ *\n+\S+ +[-A-Za-z]", as_other("a PHYLIP alignment", AS_FASTA)),
    (r"\A>(?:P1|F1|DL);", as_sequences("a PIR sequence file", FileFormat.PIR)),
    (r"^LOCUS .* \d+ bp\b", as_sequences("a GenBank record", FileFormat.GENPEPT)),
    (r"^LOCUS {2,}\S|^ORIGIN\s*\n\s*1 ", as_sequences("a GenPept record", FileFormat.GENPEPT)),
    (r"^ID {3}\S.*(?:(?:;.*){3}AA|BP)\.\s*$", as_sequences("an EMBL record", FileFormat.EMBL)),
    (r"^ID {3}\S.*AA\.\s*$", as_sequences("a UniProt record", FileFormat.UNIPROT_TEXT)),
    (r"^# Fields: .*\bsubject seq\b",
     as_sequences("a BLAST table", FileFormat.BLAST_TABLE)),
    (r"^# Fields: .*\bsubject", HIT_TABLE),
    (r"^Sbjct:? +\d|\AT?BLAST[PNX] \d|\ARID: ",
     as_sequences("a BLAST report", FileFormat.BLAST_TEXT)),
)  # fmt: skip


def by_suffix(name: str) -> Identity | None:
    return _BY_SUFFIX.get(Path(name.lower().removesuffix(".gz")).suffix)


def by_magic(head: bytes) -> Identity | None:
    return next((found for magic, found in _BY_MAGIC if re.match(magic, head, re.DOTALL)), None)


def by_signature(head: str) -> Identity | None:
    # A header may say anything, so FASTA is not searched for signatures.
    if re.match(r">(?!>|P1;|F1;|DL;)", head) and "\nSbjct" not in head:
        return None
    matching = (found for mark, found in _BY_SIGNATURE if re.search(mark, head, re.MULTILINE))
    return next(matching, None)


def is_named_as_unread_structure(name: str) -> bool:
    """Whether a file's name promises a structure in a format that is named, but not read."""
    return by_suffix(name) in (_BINARY_CIF, _MMTF, _FOLDCOMP)


def structure_format(text: str) -> FileFormat:
    """PDB or MMCIF, for text that is given as a structure: far quicker than `identify_text`."""
    return FileFormat.MMCIF if re.match(_MMCIF_START, text) else FileFormat.PDB
