"""Invented superfamilies: mutated copies of random sequences, each with a block string."""

import numpy as np

from gapfill_gui.cath.kmers.data import Labelled, Text
from gapfill_gui.sequences.residues import ALPHABET


def _mutated(letters, alphabet, random):
    changed = random.random(len(letters)) < 0.1
    return "".join(np.where(changed, random.choice(list(alphabet), len(letters)), letters))


def invent(architectures=("1.10", "2.60", "2.130"), families=5, members=5):
    random = np.random.default_rng(0)
    domains = []
    for architecture, shapes in zip(architectures, ("mmmklno", "dddcfeh", "abgijpd"), strict=False):
        for family in range(families):
            residues, blocks = random.choice(list(ALPHABET), 60), random.choice(list(shapes), 56)
            for _ in range(members):
                text = Text(
                    _mutated(residues, ALPHABET, random), f"ZZ{_mutated(blocks, shapes, random)}ZZ"
                )
                domains.append(Labelled(text, f"{architecture}.10.{family + 1}"))
    return domains


def write_files(folder, domains):
    """A FASTA file and its table of labels."""
    fasta, labels = folder / "domains.fasta", folder / "labels.csv"
    fasta.write_text("".join(f">d{i}\n{d.text.residues}\n" for i, d in enumerate(domains)))
    labels.write_text("id,cath\n" + "".join(f"d{i},{d.cath}\n" for i, d in enumerate(domains)))
    return fasta, labels
