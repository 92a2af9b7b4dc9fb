"""What a structure file's header calls its molecules."""

import re
from typing import NamedTuple

import gemmi

# AlphaFold DB's title, where it is all that a file has: the protein's name follows.
_PREDICTION_FOR = re.compile(r"^ALPHAFOLD \S+ \S+ PREDICTION FOR ", re.IGNORECASE)
# In a PDB file, a record's text stands in these columns. Old files put the entry's id after 72.
_TEXT = slice(10, 80)
_OLD_ENTRY_ID = re.compile(r"(?<=^.{62})\d\w{3} {0,3}\d{1,4}$")


class Titles(NamedTuple):
    """The entry's title, and the names of its molecules by chain id."""

    entry: str
    molecules: dict[str, str]

    def of(self, chain_id: str) -> str:
        return self.molecules.get(chain_id) or _PREDICTION_FOR.sub("", self.entry)


def _continued(header: str, record: str) -> str:
    """The text of a PDB record that runs on over several lines."""
    lines = (line[_TEXT].rstrip() for line in re.findall(f"(?m)^{record}.*", header))
    return " ".join(" ".join(_OLD_ENTRY_ID.sub("", line) for line in lines).split())


def pdb_titles(header: str) -> Titles:
    r"""From the TITLE and COMPND records.

    >>> pdb_titles("COMPND    MOL_ID: 1;\nCOMPND   2 MOLECULE: BARSTAR;\nCOMPND   3 CHAIN: B, D;")
    Titles(entry='', molecules={'B': 'BARSTAR', 'D': 'BARSTAR'})
    """
    compound = _continued(header, "COMPND")
    molecules: dict[str, str] = {}
    for molecule in compound.split("MOL_ID:")[1:]:
        fields = dict(re.findall(r"(\w+): *([^;]*)", molecule))
        chain_ids = fields.get("CHAIN", "").replace(",", " ").split()
        molecules |= dict.fromkeys(chain_ids, fields.get("MOLECULE", "").strip())
    # Before 1996 the compound was free text, and there was no title.
    return Titles(_continued(header, "TITLE ") or ("" if molecules else compound), molecules)


def cif_titles(block: gemmi.cif.Block) -> Titles:
    def text(value: str | None) -> str:
        return " ".join(gemmi.cif.as_string(value or "").split())

    entities = block.find("_entity.", ["id", "pdbx_description"])
    names = {entity.str(0): text(entity[1]) for entity in entities}
    molecules = {
        chain_id.strip(): names.get(polymer.str(0), "")
        for polymer in block.find("_entity_poly.", ["entity_id", "pdbx_strand_id"])
        for chain_id in polymer.str(1).split(",")
    }
    return Titles(text(next(iter(block.find_values("_struct.title")), None)), molecules)
