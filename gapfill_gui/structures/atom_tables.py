"""The atoms of a PDB or mmCIF file's first model, as text in file order.

gemmi's own structures join residues that share a number, which merges the chains that force fields
and assemblies leave unnamed, and they need columns that predictors omit. So gemmi parses the CIF
syntax and the grouping is ours. A field is cut out only for the rows that ask for it.
"""

import re
from collections.abc import Hashable, Sequence
from enum import Enum
from typing import Protocol

import gemmi

from gapfill_gui.common.errors import InputError

_FIRST_ATOM = re.compile(r"^(?:ATOM|HETATM)[ \d]", re.MULTILINE)
_MODEL_END = re.compile(r"\n(?:END(?:MDL)?|MODEL)\b")
_PREDICTORS = re.compile(r"plddt|alphafold|esmfold|colabfold|openfold|boltz|chai-1", re.IGNORECASE)


class Field(Enum):
    """Each field's columns in a PDB line, and its mmCIF tags in order of preference."""

    RECORD = slice(0, 6), "group_PDB"
    NAME = slice(12, 16), "auth_atom_id", "label_atom_id"
    ALTERNATIVE = slice(16, 17), "label_alt_id"
    RESIDUE = slice(17, 21), "auth_comp_id", "label_comp_id"
    CHAIN = slice(21, 22), "auth_asym_id", "label_asym_id"
    NUMBER = slice(22, 26), "auth_seq_id", "label_seq_id"
    INSERTION = slice(26, 27), "pdbx_PDB_ins_code"
    X = slice(30, 38), "Cartn_x"
    Y = slice(38, 46), "Cartn_y"
    Z = slice(46, 54), "Cartn_z"
    OCCUPANCY = slice(54, 60), "occupancy"
    B_FACTOR = slice(60, 66), "B_iso_or_equiv"
    SEGMENT = slice(72, 76), "label_asym_id"
    ELEMENT = slice(76, 78), "type_symbol"


class AtomTable(Protocol):
    """`keys` are equal within a residue; `terminated` holds the rows that follow a TER record.

    `predicted` is what the header says, or None if it is silent. `parents` maps modified residues.
    """

    names: list[str]
    keys: Sequence[Hashable]
    terminated: Sequence[int]
    models: int
    predicted: bool | None
    parents: dict[str, str]

    def values(self, field: Field, rows: Sequence[int]) -> list[str]:
        """The field's text in each row; empty where the file has none."""
        ...


def _is_prediction(method: str, header: str) -> bool | None:
    if re.search("RAY|NMR|ELECTRON|NEUTRON|DIFFRACTION|SCATTERING", method.upper()):
        return False
    return True if _PREDICTORS.search(header) else None


class PdbAtoms:
    def __init__(self, text: str, name: str) -> None:
        first = _FIRST_ATOM.search(text)
        start = first.start() if first else len(text)
        end = _MODEL_END.search(text, start)
        header, rest = text[:start], text[end.start() :] if end else ""
        self.models = 1 + sum(bool(_FIRST_ATOM.search(model)) for model in _MODEL_END.split(rest))
        self._lines: list[str] = []
        self.terminated: Sequence[int] = []
        for part in text[start : len(text) - len(rest)].split("\nTER"):
            self.terminated.append(len(self._lines))
            self._lines += [line for line in part.split("\n") if line[:4] in ("ATOM", "HETA")]
        if self._lines and not end and len(self._lines[-1]) < Field.Z.value[0].stop:
            raise InputError(f"{name} is cut short within an atom. Download or copy it again.")
        self.names = self.values(Field.NAME, range(len(self._lines)))
        self.keys: Sequence[Hashable] = [line[21:27] for line in self._lines]
        method = re.search(r"^EXPDTA.*", header, re.MULTILINE)
        self.predicted = _is_prediction(method[0] if method else "", header)
        self.parents = dict(re.findall(r"\nMODRES.{6}(\w{3}).{9}(\w{3})", header))

    def values(self, field: Field, rows: Sequence[int]) -> list[str]:
        columns, lines = field.value[0], self._lines
        return [lines[row][columns].strip() for row in rows]


class CifAtoms:
    terminated: Sequence[int] = ()

    def __init__(self, text: str, name: str) -> None:
        try:
            document = gemmi.cif.read_string(text, check_level=0)
        except (RuntimeError, ValueError) as error:
            place = re.sub(r"^string:(\d+)\S*", r"line \1:", str(error))
            raise InputError(f"{name} is a damaged or incomplete mmCIF file ({place}).") from error
        blocks = [block for block in document if block.find_values("_atom_site.Cartn_x")]
        if not blocks and any(block.find_mmcif_category("_refln.") for block in document):
            raise InputError(
                f"{name} holds diffraction data (structure factors) and no coordinates. "
                "Download the entry's coordinate file."
            )
        self._block = block = blocks[0] if blocks else gemmi.cif.Block("")
        models = list(block.find_values("_atom_site.pdbx_PDB_model_num"))
        self.models = max(len(set(models)), len(blocks))
        self._rows: Sequence[int] = range(len(block.find_values("_atom_site.Cartn_x")))
        if len(set(models)) > 1:
            self._rows = [row for row, model in enumerate(models) if model == models[0]]
        self.names = self.values(Field.NAME, range(len(self._rows)))
        tags = ("label_asym_id", "auth_asym_id", "label_seq_id", "auth_seq_id", "pdbx_PDB_ins_code")
        columns = [column for tag in tags if (column := block.find_values(f"_atom_site.{tag}"))]
        keys = list(zip(*columns, strict=False))
        self.keys: Sequence[Hashable] = [keys[row] for row in self._rows] if keys else []
        described = ("_ma_qa_metric.name", "_ma_qa_metric.type", "_software.name", "_struct.title")
        header = " ".join(value for tag in described for value in block.find_values(tag))
        self.predicted = _is_prediction(" ".join(block.find_values("_exptl.method")), header)
        modified = block.find("_pdbx_struct_mod_residue.", ["label_comp_id", "parent_comp_id"])
        self.parents = {row.str(0): row.str(1) for row in modified}

    def values(self, field: Field, rows: Sequence[int]) -> list[str]:
        found = [""] * len(rows)
        for tag in field.value[1:]:
            column = self._block.find_values(f"_atom_site.{tag}")
            if column and not all(found):
                text, own = column.str, self._rows
                found = [value or text(own[row]) for value, row in zip(found, rows, strict=True)]
        return found


def read_atoms(text: str, name: str) -> AtomTable:
    """Tell the two formats apart by content, whatever the file's name."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    is_cif = re.match(r"(?:\s|#.*\n)*+data_", text, re.IGNORECASE)
    return CifAtoms(text, name) if is_cif else PdbAtoms(text, name)
