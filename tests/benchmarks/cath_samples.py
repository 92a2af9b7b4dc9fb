"""Chains whose domains and CATH classes are known, to score cutting and classifying on."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from Bio.SeqUtils import seq3

from gapfill_gui.formats import cath_folder
from gapfill_gui.formats.sequences.files import read_records
from gapfill_gui.formats.structures.files import read_structure
from gapfill_gui.sequences.types import Record
from gapfill_gui.structures.types import Chain
from tests.benchmarks.scoring import identities, read_rows

# By atom name, its place in a chain's backbone.
BACKBONE = {"N": 0, "CA": 1, "C": 2}

# Model-labelled: the families of `gaps/families` that are one domain, each with the superfamily of
# its members' best matches in `cath/sequences.tsv.gz`.
SUPERFAMILIES = {
    "azurin_plastocyanin": "2.60.40.420",
    "beta_lactamase_tem": "3.40.710.10",
    "crystallin_beta_gamma": "2.60.20.10",
    "cytochrome_c3": "3.90.10.10",
    "dhfr": "3.40.430.10",
    "flavodoxin": "3.40.50.360",
    "galectin": "2.60.120.200",
    "kaib": "3.40.30.10",
    "legume_lectin": "2.60.120.200",
    "luciferase_luxa": "3.20.20.30",
    "lumazine_synthase": "3.40.50.960",
    "lysozyme_c": "1.10.530.10",
    "matrix_metalloprotease": "3.40.390.10",
    "nuclear_receptor_lbd": "1.10.565.10",
    "profilin": "3.30.450.30",
    "rnase_a": "3.10.130.10",
    "subtilase": "3.40.50.200",
    "tgf_beta": "2.10.90.10",
    "thymidylate_synthase": "3.30.572.10",
    "tnf": "2.60.120.40",
    "ubiquitin_conjugating": "3.10.110.10",
    "xylanase_gh10": "3.20.20.80",
}


@dataclass(frozen=True)
class Labelled:
    """A chain, its domains as sets of residue numbers from 1, and their CATH codes or "".

    `file` holds the chain with all its atoms, where there is one.
    """

    chain: Chain
    domains: Sequence[set[int]]
    codes: Sequence[str]
    file: Path | None = None

    @classmethod
    def whole(cls, chain: Chain, code: str) -> "Labelled":
        return cls(chain, [set(range(1, len(chain) + 1))], [code])


def residue_set(ranges: str) -> set[int]:
    """The numbers in text such as `A:6..21,311..459`."""
    spans = re.findall(r"(\d+)\.\.(\d+)", ranges)
    return {number for first, last in spans for number in range(int(first), int(last) + 1)}


def _domains(text: str) -> list[set[int]]:
    return [residue_set(domain) for domain in text.split(";")]


def cath_domains(data: Path, splits: Collection[str]) -> list[Labelled]:
    """The domains of CATH's table of structures, each as a chain of its own."""
    rows = cath_folder.read_chains(data / "cath", "structures")
    return [Labelled.whole(chain, row["cath"]) for row, chain in rows if row["split"] in splits]


def propellers(data: Path) -> list[Labelled]:
    """The domains of three to eight blades, of every split."""
    blades = ("2.105.", "2.110.", "2.115.", "2.120.", "2.130.", "2.140.")
    every = cath_domains(data, ["train", "close", "remote", "novel", "excluded"])
    return [item for item in every if item.codes[0].startswith(blades)]


def cath_chains(data: Path, splits: Collection[str]) -> list[Labelled]:
    return [
        Labelled(chain, _domains(row["domains"]), row["cath"].split(";"))
        for row, chain in cath_folder.read_chains(data / "cath", "chains")
        if row["split"] in splits
    ]


def predicted_chains(data: Path, labels: Collection[str]) -> list[Labelled]:
    """Full-length predicted models, by the source of their labels: `ted` or `model`."""
    sample = []
    for row in read_rows(data / "predicted/truth.tsv"):
        if row["labels"] in labels:
            path = data / "predicted" / row["file"]
            (chain,) = (c for c in read_structure(path).chains if c.name == row["chain"])
            codes = row["architectures"].split(";")
            sample.append(Labelled(chain, _domains(row["domains"]), codes, path))
    return sample


def family_members(data: Path, count: int = 20) -> list[Labelled]:
    """Sequences from outside CATH: `count` of each one-domain family, evenly spaced in its file."""
    sample = []
    for family, code in SUPERFAMILIES.items():
        records = read_records(data / f"gaps/families/{family}.fasta.gz").items
        for record in records[:: len(records) // count][:count]:
            sample.append(Labelled.whole(Chain(record.name, record.residues), code))
    return sample


def shuffled(sample: Sequence[Labelled]) -> list[Labelled]:
    """The same residues in random order, of which no architecture should be sure."""
    rng = np.random.default_rng(0)
    orders = ("".join(rng.permutation(list(item.chain.sequence))) for item in sample)
    return [replace(i, chain=Chain("", order)) for i, order in zip(sample, orders, strict=True)]


def unlike_training(sample: Sequence[Labelled], data: Path, limit: float) -> list[Labelled]:
    """The chains with no domain over `limit` identical to a `train` domain of its superfamily.

    A `test` chain's own rows do not count, since the scored models were fitted without them.
    """
    folder, trained = data / "cath", defaultdict(set)
    tested = {r["id"] for r in cath_folder.read_rows(folder, "chains") if r["split"] == "test"}
    for table in ("sequences", "structures"):
        for row in cath_folder.read_rows(folder, table):
            # A domain's id is its chain's and two digits.
            if row["split"] == "train" and row["id"][:-2] not in tested:
                trained[row["cath"]].add(Record("", row["sequence"]))

    def is_known(chain: Chain, domain: set[int], code: str) -> bool:
        residues = "".join(chain.sequence[number - 1] for number in sorted(domain))
        return max(identities(residues, list(trained[code])).values(), default=0) > limit

    return [
        item
        for item in sample
        if not any(is_known(item.chain, *d) for d in zip(item.domains, item.codes, strict=True))
    ]


def pdb_text(chain: Chain, chain_id: str = "A", atoms: Mapping[str, int] = BACKBONE) -> str:
    """The chain's ATOM records, numbered from 1."""
    residues = enumerate(zip(chain.sequence, chain.backbone, strict=True), 1)
    return "".join(
        f"ATOM      1  {atom:3} {seq3(letter, {'X': 'Unk'}).upper()} {chain_id}{number:4}    "
        + "".join(f"{x:8.3f}" for x in points[place])
        + "  1.00 20.00\n"
        for number, (letter, points) in residues
        for atom, place in atoms.items()
        if not np.isnan(points[place, 0])
    )
