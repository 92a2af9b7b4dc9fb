"""Writing FASTA."""

from collections.abc import Iterable
from typing import NamedTuple

# Residues a line where sequences are wrapped: the custom of UniProt and CATH.
FASTA_WIDTH = 60


class FastaEntry(NamedTuple):
    """One sequence to write. `sequence` is plain residues or scaffold notation."""

    name: str
    sequence: str
    description: str = ""


def fasta_text(entries: Iterable[FastaEntry], width: int | None = None) -> str:
    """The text of a FASTA file: each sequence on one line, or wrapped at `width` characters.

    Wrap only plain residues: other programs cannot read a bracket that spans two lines.

    >>> fasta_text([FastaEntry("light", "DIQMTQ", "kappa"), FastaEntry("heavy", "EVQ")], width=4)
    '>light kappa\\nDIQM\\nTQ\\n>heavy\\nEVQ\\n'
    """
    lines = []
    for name, sequence, description in entries:
        lines.append(f">{name} {description}".rstrip())
        if width is None:
            lines.append(sequence)
        else:
            lines += [sequence[start : start + width] for start in range(0, len(sequence), width)]
    return "".join(f"{line}\n" for line in lines)
