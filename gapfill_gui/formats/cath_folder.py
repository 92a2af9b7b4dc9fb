"""Labelled chains and domains from a folder of CATH tables, for fitting and scoring."""

import csv
import io
from pathlib import Path

import numpy as np

from gapfill_gui.common.files import read_bytes
from gapfill_gui.structures.types import Chain, Domain

Row = dict[str, str]
# Coordinates are stored as whole hundredths of an angstrom, with this for a missing atom.
_STEPS_PER_ANGSTROM = 100
_ABSENT = -32768


def read_rows(folder: str | Path, table: str) -> list[Row]:
    """The rows of "structures", "chains" or "sequences", all as text: 1.10 is not 1.1."""
    text = read_bytes(Path(folder, f"{table}.tsv.gz")).decode()
    return list(csv.DictReader(io.StringIO(text), delimiter="\t"))


def read_chains(folder: str | Path, table: str) -> list[tuple[Row, Chain]]:
    """Each row of a table with its chain, which has a backbone unless the table is "sequences"."""
    rows = read_rows(folder, table)
    backbones = {}
    if table != "sequences":
        with np.load(Path(folder, f"{table}.npz")) as stored:
            packed = stored["coords"][:, :3]
            atoms = packed / np.float32(_STEPS_PER_ANGSTROM)
            atoms[packed == _ABSENT] = np.nan
            pieces = np.split(atoms, stored["offsets"][1:-1])
            backbones = dict(zip(stored["ids"].tolist(), pieces, strict=True))
    return [(row, Chain(row["id"], row["sequence"], backbones.get(row["id"]))) for row in rows]


def parse_domains(text: str) -> list[Domain]:
    """The `domains` column of the chains table.

    >>> [domain.spans for domain in parse_domains("1..50,90..120;51..89")]
    [((0, 50), (89, 120)), ((50, 89),)]
    """
    domains = ([span.split("..") for span in domain.split(",")] for domain in text.split(";"))
    return [Domain(tuple((int(first) - 1, int(last)) for first, last in d)) for d in domains]
