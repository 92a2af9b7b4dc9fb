"""A small folder of CATH tables: bent copies of the shipped examples, under invented labels."""

import gzip
from dataclasses import replace

import numpy as np

from gapfill_gui.sequences.residues import ALPHABET
from gapfill_gui.structures.types import Domain
from gapfill_gui.training.structure.samples import distorted
from tests.structures.entries import RECEPTOR_COMPLEX, example_chain

ARCHITECTURES = {"R": "1.20", "N": "2.60", "A": "3.40"}
LENGTH = 50


def invented_domains(random):
    """Each superfamily is a stretch of a chain, with two close members and two remote ones."""
    for name, architecture in ARCHITECTURES.items():
        chain = example_chain(RECEPTOR_COMPLEX, name)
        for family in range(7):
            start = family * (len(chain) - LENGTH) // 7
            stretch = chain.part(Domain(((start, start + LENGTH),)))
            for member in range(4):
                copy = distorted(stretch, random)
                if member > 1:
                    copy = replace(copy, sequence="".join(random.choice(list(ALPHABET), len(copy))))
                yield f"{architecture}.{10 * (family // 2 + 1)}.{family + 1}", copy


def write_folder(folder):
    codes, chains = zip(*invented_domains(np.random.default_rng(0)), strict=True)
    ids = [f"{number:04}A00" for number in range(len(chains))]
    splits = ["remote" if code == codes[-1] else "train" for code in codes]
    rows = zip(ids, codes, splits, chains, strict=True)
    text = "id\tcath\tsplit\tinferred\tsequence\n" + "".join(
        f"{name}\t{code}\t{split}\tno\t{chain.sequence}\n" for name, code, split, chain in rows
    )
    for table in ("structures", "sequences"):
        (folder / f"{table}.tsv.gz").write_bytes(gzip.compress(text.encode()))
    np.savez(
        folder / "structures.npz",
        ids=ids,
        coords=(100 * np.concatenate([chain.backbone for chain in chains])).astype(np.int16),
        offsets=np.cumsum([0, *map(len, chains)]),
    )
    return codes, chains
