"""Records of sequence databases, read by Biopython: GenBank, GenPept, UniProt, EMBL and PIR.

It refuses a whole flat-file record over any annotation that departs from the format as it knows
it. So it is given only the lines that we use: the name, the description and the sequence.
"""

import io
import re
from collections.abc import Callable, Iterator
from typing import IO

from gapfill_gui.common.errors import InputError
from gapfill_gui.formats.sequences.biopython import CUT_OFF, parsing
from gapfill_gui.formats.sequences.entries import TextEntry, unpadded_entry

_GENPEPT_FIELD = re.compile(r"(?m)^(LOCUS|DEFINITION|VERSION) +(.*\n(?: {12}.*\n)*)")
_GENPEPT_ROW = re.compile(r"(?m)^[^\S\n]*+(\d*+)[^\S\n]*(\S.*\n)")
# GenPept's layout, from which Biopython cuts by column. Copying from a page can lose it.
_KEYWORD_WIDTH = 12
_POSITION_WIDTH = 9

_TRANSLATION = '/translation="'
_CDS_NAMES = ("protein_id", "locus_tag", "gene", "label", "product")

_UNIPROT_FIELD = re.compile(r"(?m)^(?:ID|DE)   .*")
_UNIPROT_INDENT = " " * 5
_UNIPROT_TITLE = re.compile(r"(?:\w+: Full=)?([^;{]*)")


def read_genpept(text: str, notes: list[str]) -> Iterator[TextEntry]:
    """NCBI's flat file, or the part of one from ORIGIN on. Of a gene, its stated translations."""
    if _TRANSLATION in text:
        return _translations(text[text.find("LOCUS  ") :], "genbank-cds", notes)
    if not re.search(r"(?m)^LOCUS  ", text):
        text = f"LOCUS  \n{text}"
    return _each_record(text, "LOCUS  ", _genpept_entry)


def read_uniprot_text(text: str, notes: list[str]) -> Iterator[TextEntry]:
    """UniProt's flat file."""
    return _each_record(text, "ID   ", _uniprot_entry)


def read_uniprot_xml(text: str, notes: list[str]) -> Iterator[TextEntry]:
    """UniProt's XML."""
    return _named_sequences(io.BytesIO(text.encode()), "uniprot-xml")


def read_embl(text: str, notes: list[str]) -> Iterator[TextEntry]:
    """The flat file of the European Nucleotide Archive, which has the proteins of patents too."""
    if _TRANSLATION in text:
        return _translations(text.lstrip(), "embl-cds", notes)
    return _named_sequences(io.StringIO(text), "embl")


def read_pir(text: str, notes: list[str]) -> Iterator[TextEntry]:
    """The PIR format, in which MODELLER takes alignments."""
    return _named_sequences(io.StringIO(text.lstrip()), "pir")


def _named_sequences(stream: IO, biopython_format: str) -> Iterator[TextEntry]:
    from Bio import SeqIO

    with parsing():
        for record in SeqIO.parse(stream, biopython_format):
            yield unpadded_entry(record.id, str(record.seq))


def _translations(text: str, biopython_format: str, notes: list[str]) -> Iterator[TextEntry]:
    from Bio import SeqIO

    notes.append("The proteins are the record's /translation fields, not translated anew.")
    with parsing():
        for record in SeqIO.parse(io.StringIO(text), biopython_format):
            about = record.annotations
            name = next((str(about[key]) for key in _CDS_NAMES if key in about), "CDS")
            if record.seq is not None:  # A pseudogene has none.
                header = f"{'_'.join(name.split())} {about.get('product', '')}"
                yield unpadded_entry(header, str(record.seq))


def _each_record(text: str, opening: str, read: Callable[[str], TextEntry]) -> Iterator[TextEntry]:
    """Records one at a time, so that a damaged one does not cost the others."""
    for record in re.split(rf"(?m)^{opening}", text)[1:]:
        # Closed anew: a copied record often lacks its //, and its stated length shows a cut.
        content = record.partition("\n//")[0].rstrip()
        try:
            with parsing():
                entry = read(f"{opening}{content}\n")
        except InputError as error:
            entry = TextEntry("".join(content.split()[:1]), "", 0, str(error))
        yield entry


def _genpept_entry(text: str) -> TextEntry:
    from Bio import GenBank

    annotation, _, sequence = text.partition("\nORIGIN")
    fields = _GENPEPT_FIELD.findall(f"{annotation}\n")
    rows = _GENPEPT_ROW.findall(sequence.partition("\n")[2])
    lines = [
        *(keyword.ljust(_KEYWORD_WIDTH) + value for keyword, value in fields),
        "ORIGIN\n",
        *(f"{position:>{_POSITION_WIDTH}} {residues}" for position, residues in rows),
        "//\n",
    ]
    record = GenBank.read(io.StringIO("".join(lines)))
    # A lone full stop is an empty field. Biopython takes off the one that ends a definition.
    name = record.version.strip(".") or record.locus
    definition = f"{record.definition}." if record.definition else ""
    return _whole_entry(f"{name} {definition}", record.sequence, int(record.size or 0))


def _uniprot_entry(text: str) -> TextEntry:
    from Bio import SwissProt

    annotation, _, sequence = text.partition("\nSQ   ")
    _, *rows = sequence.split("\n")
    lines = [*_UNIPROT_FIELD.findall(annotation), *(_UNIPROT_INDENT + row for row in rows), "//"]
    record = SwissProt.read(io.StringIO("\n".join(lines)))
    title = _UNIPROT_TITLE.findall(record.description)[0]
    return _whole_entry(f"{record.entry_name} {title}", record.sequence, record.sequence_length)


def _whole_entry(header: str, residues: str, stated_length: int) -> TextEntry:
    """An entry, with a fault if it has fewer residues than its record states."""
    fault = ""
    if not residues:
        fault = "It has no sequence: it is cut off, or lists other records. Download it as FASTA."
    elif len(residues) < stated_length:
        fault = f"It has {len(residues)} of {stated_length} residues. {CUT_OFF}"
    return unpadded_entry(header, residues)._replace(fault=fault)
