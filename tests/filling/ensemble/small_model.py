"""An invented family and a quickly trained ensemble, for the tests that need one."""

from functools import cache

import numpy as np

from gapfill_gui.filling.ensemble.settings import TrainingSettings, ValidationSplit
from gapfill_gui.filling.ensemble.training import train
from gapfill_gui.sequences.residues import ALPHABET
from gapfill_gui.sequences.types import Record

QUICK = TrainingSettings(splits=tuple(ValidationSplit), trees=8, boosting_rounds=4, epochs=3)
QUICK_FLAGS = ["--trees", "8", "--boosting-rounds", "4", "--epochs", "3"]


def family(count=24, length=70, divergence=0.06, seed=0):
    """An ancestor, and homologs that each differ from it at about `divergence` of its places."""
    rng, letters = np.random.default_rng(seed), np.array(list(ALPHABET))
    ancestor = rng.choice(letters, length)
    changed = np.where(
        rng.random((count, length)) < divergence, rng.choice(letters, (count, length)), ancestor
    )
    return "".join(ancestor), [Record(f"h{i}", "".join(row)) for i, row in enumerate(changed)]


ANCESTOR, HOMOLOGS = family()


def fasta(records):
    return "".join(f">{record.name}\n{record.residues}\n" for record in records)


@cache
def small_model():
    return train(HOMOLOGS, QUICK, cores=1)
