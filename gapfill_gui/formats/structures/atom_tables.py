"""The atoms of a PDB or mmCIF file's first model, as text in file order.

gemmi's own structures join residues that share a number, which merges the chains that force fields
and assemblies leave unnamed, and they need columns that predictors omit. So gemmi parses the CIF
syntax and the grouping is ours. A field is cut out only for the rows that ask for it.
"""

import re
from enum import Enum
from itertools import compress
from typing import Protocol

import gemmi
import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.errors import InputError
from gapfill_gui.formats.kinds import FileFormat, structure_format
from gapfill_gui.formats.structures.chain_ids import take_chain_ids
from gapfill_gui.formats.structures.titles import Titles, cif_titles, pdb_titles

Rows = NDArray[np.integer]

_PDB_LINE_WIDTH = 80

_FIRST_ATOM = re.compile(r"^(?:ATOM|HETATM)[ \t\d]", re.MULTILINE)
_MODEL_END = re.compile(r"\n(?:END(?:MDL)?|MODEL)\b")
_RESIDUE_TAGS = "label_asym_id", "auth_asym_id", "label_seq_id", "auth_seq_id", "pdbx_PDB_ins_code"
# A predictor's name may be that of a starting model. Only its own title declares a prediction.
_PREDICTION_TITLE = re.compile(r"(?im)^TITLE +(?:\w+FOLD\d?|BOLTZ|CHAI)\b.{0,30}\bPREDICTION\b")
_EXPERIMENT = re.compile(r"(?i)RAY|NMR|ELECTRON|NEUTRON|DIFFRACTION|SCATTERING")
# What refinement leaves in a file that was not deposited: its remarks, or a crystal's symmetry.
_REFINED = re.compile(
    r"(?m)^REMARK   3.*(?:R VALUE|REFINEMENT)|^CRYST1.{49}(?!P 1(?:  | ?$))[A-R] \d"
)
_REFINED_TAGS = "_refine.ls_R_factor_R_work", "_refine.ls_d_res_high", "_refine_ls_restr.type"


class AtomField(Enum):
    """What a file says of an atom: each field's columns in a PDB line, and its mmCIF tags.

    Of several tags, the first with a value counts.
    """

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

    def __init__(self, columns: slice, *tags: str) -> None:
        self.columns, self.tags = columns, tags


class AtomTable(Protocol):
    """The atoms of a file's first model, a row each.

    `starts` holds the first row of each residue, `terminated` the rows after a TER record.
    `predicted` is what the header says, or None if it is silent. `parents` maps modified residues.
    """

    format: str
    names: NDArray[np.bytes_]
    starts: Rows
    terminated: Rows
    models: int
    predicted: bool | None
    parents: dict[str, str]
    titles: Titles

    def values(self, field: AtomField, rows: Rows) -> list[str]:
        """The field's text in each row; empty where the file has none."""
        ...

    def numbers(self, field: AtomField, rows: Rows) -> NDArray[np.float32]:
        """NaN where the file has none. Raises `ValueError` at anything else but a number."""
        ...


def _changes(keys: NDArray) -> Rows:
    """The first row of each run of equal keys."""
    return np.flatnonzero(np.concatenate([[len(keys) > 0], keys[1:] != keys[:-1]]))


def _is_prediction(method: str, is_refined: bool, is_declared: bool) -> bool | None:
    return False if is_refined or _EXPERIMENT.search(method) else is_declared or None


def _is_squeezed(line: bytes) -> bool:
    """Whether an atom's runs of spaces have become single ones or tabs, as in a web page."""
    has_tab = b"\t" in line[: AtomField.Z.columns.stop]
    return has_tab or b"  " not in line[: AtomField.X.columns.start]


class PdbAtoms:
    """The `AtomTable` of a PDB file, held as a block of characters."""

    format = "pdb"

    def __init__(self, text: str, name: str) -> None:
        first = _FIRST_ATOM.search(text)
        start = first.start() if first else len(text)
        end = _MODEL_END.search(text, start)
        header, rest = text[:start], text[end.start() :] if end else ""
        self.models = 1 + sum(bool(_FIRST_ATOM.search(model)) for model in _MODEL_END.split(rest))
        body = text[start : len(text) - len(rest)].encode("ascii", "replace")
        # Each line is about to take a full width of memory, however short it is.
        if body.count(b"\n") > len(body) // 20 + 1000:
            raise InputError(f"{name} is not a PDB file: its lines are too short to hold atoms.")
        texts = body.split(b"\n")
        lines = np.array(texts, f"S{_PDB_LINE_WIDTH}")
        records = lines.astype("S4")
        is_atom = (records == b"ATOM") | (records == b"HETA")
        if is_atom[-1] and not end and len(lines[-1]) < AtomField.Z.columns.stop:
            raise InputError(f"{name} is cut short within an atom. Download or copy it again.")
        if is_atom.any() and _is_squeezed(lines[is_atom.argmax()]):
            raise InputError(f"{name} has lost the fixed columns of a PDB file. Export it again.")
        self._characters = lines[is_atom].view(np.uint8).reshape(-1, _PDB_LINE_WIDTH)
        self.terminated: Rows = np.cumsum(is_atom)[records.astype("S3") == b"TER"]
        self.names = np.strings.strip(self._cut(AtomField.NAME.columns))
        self._chains = take_chain_ids(self._characters, lambda: compress(texts, is_atom))
        number = slice(AtomField.NUMBER.columns.start, AtomField.INSERTION.columns.stop)
        self.starts = np.union1d(_changes(self._chains), _changes(self._cut(number)))
        method = re.search(r"^EXPDTA.*", header, re.MULTILINE)
        self.predicted = _is_prediction(
            method[0] if method else "",
            bool(_REFINED.search(header)),
            bool(_PREDICTION_TITLE.search(header)),
        )
        self.titles = pdb_titles(header)
        self.parents = dict(re.findall(r"(?m)^MODRES.{6}(\w{3}).{9}(\w{3})", header))

    def values(self, field: AtomField, rows: Rows) -> list[str]:
        if field is AtomField.CHAIN:
            return np.strings.strip(self._chains[rows]).astype(str).tolist()
        return np.strings.strip(self._cut(field.columns, rows, np.uint32)).tolist()

    def numbers(self, field: AtomField, rows: Rows) -> NDArray[np.float32]:
        texts = np.strings.strip(self._cut(field.columns, rows))
        return np.fromiter(map(float, np.where(texts == b"", b"nan", texts).tolist()), np.float32)

    def _cut(
        self, columns: slice, rows: Rows | slice = slice(None), unit: type = np.uint8
    ) -> NDArray:
        """Bytes, or with a `unit` of four bytes, text."""
        block: NDArray = np.ascontiguousarray(self._characters[:, columns][rows], unit)
        return block.view(f"{'S' if unit is np.uint8 else 'U'}{block.shape[1]}")[:, 0]


class CifAtoms:
    """The `AtomTable` of an mmCIF file, left in gemmi's document."""

    format = "cif"
    terminated: Rows = np.arange(0)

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
        self._rows = np.arange(len(block.find_values("_atom_site.Cartn_x")))
        if len(set(models)) > 1:
            self._rows = np.flatnonzero([model == models[0] for model in models])
        names = self.values(AtomField.NAME, np.arange(len(self._rows)))
        self.names = np.array([name.encode() for name in names], "S8")
        self.starts: Rows = np.arange(min(len(self._rows), 1))
        for tag in _RESIDUE_TAGS:
            if len(column := block.find_values(f"_atom_site.{tag}")) > self._rows.max(initial=0):
                changes = _changes(np.array(list(column), object)[self._rows])
                self.starts = np.union1d(self.starts, changes)
        metrics = (block.find_values(f"_ma_qa_metric.{tag}") for tag in ("name", "type"))
        refined = (value for tag in _REFINED_TAGS for value in block.find_values(tag))
        self.predicted = _is_prediction(
            " ".join(block.find_values("_exptl.method")),
            not all(map(gemmi.cif.is_null, refined)),
            any("plddt" in value.lower() for values in metrics for value in values),
        )
        modified = block.find("_pdbx_struct_mod_residue.", ["label_comp_id", "parent_comp_id"])
        self.titles = cif_titles(block)
        self.parents = {row.str(0): row.str(1) for row in modified}

    def values(self, field: AtomField, rows: Rows) -> list[str]:
        found, own = [""] * len(rows), self._rows[rows].tolist()
        for tag in field.tags:
            column = self._block.find_values(f"_atom_site.{tag}")
            if len(column) > max(own, default=0) and not all(found):
                text = column.str
                found = [value or text(row) for value, row in zip(found, own, strict=True)]
        return found

    def numbers(self, field: AtomField, rows: Rows) -> NDArray[np.float32]:
        return np.array([float(text or "nan") for text in self.values(field, rows)], np.float32)


def read_atoms(text: str, name: str) -> AtomTable:
    """The atoms of a PDB or mmCIF text."""
    text = text.replace("\N{NO-BREAK SPACE}", " ")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if structure_format(text) is FileFormat.MMCIF:
        return CifAtoms(text, name)
    return PdbAtoms(text, name)
