"""Rebuild resources/models/read_changes.npz.

    GAPFILL_DATA=FOLDER python -m gapfill_gui.training.read_changes

The network learns which of the changes that reads propose are right. It is given the real reads of
`assembly`, thinned at random, and their true chains with simulated errors. It sees counts of reads
and the kind of each change, and no sequence.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from Bio import SeqIO
from Bio.Align import PairwiseAligner

from gapfill_gui.common.model_files import shipped_path
from gapfill_gui.common.perceptron import Perceptron
from gapfill_gui.filling.evidence.reads.change_model import (
    FEATURES,
    MODEL_KIND,
    Rewrite,
    features,
    with_error_rate,
)
from gapfill_gui.filling.evidence.reads.corrections import candidate_changes
from gapfill_gui.filling.evidence.reads.draft import Draft
from gapfill_gui.formats.reads.files import load_reads
from gapfill_gui.reads.index import ReadIndex
from gapfill_gui.reads.survey import survey
from gapfill_gui.sequences.reads import ReadSet
from gapfill_gui.sequences.residues import merge_isoleucine
from gapfill_gui.training.data import data_folder
from gapfill_gui.training.perceptron import as_perceptron, fit, new_network
from gapfill_gui.training.simulated_errors import with_errors

# All set by hand: how often each sample's reads are drawn, and the least share of them; the errors
# a residue that each of its chains is then given in turn; and the network's size.
DRAWS = 24
LEAST_SHARE = 0.02
ERROR_RATES = (0.002, 0.015, 0.05, 0.05)
HIDDEN_LAYERS = (24,)

_EDITS = PairwiseAligner(match_score=0, mismatch_score=-1, gap_score=-1)


class Examples(NamedTuple):
    """Proposed changes: their features, and whether each is right."""

    features: np.ndarray
    right: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence["Examples"]) -> "Examples":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def _distance(first: str, second: str) -> float:
    """In edits. D counts as N, since the choice between them is made apart."""
    if not first or not second:
        return len(first + second)
    return -_EDITS.score(first.replace("D", "N"), second.replace("D", "N"))


def examples(index: ReadIndex, truth: str, rate: float, rng: np.random.Generator) -> Examples:
    """A change is right if each of its edits brings the scaffold nearer to the truth."""
    scaffold = merge_isoleucine(with_errors(truth, rate, rng).residues)
    is_fixed = np.array([residue == "X" for residue in scaffold])
    changes = candidate_changes(index, Draft.of(scaffold), survey(index, scaffold), is_fixed)
    before = _distance(scaffold, truth)
    right = [
        before - _distance(scaffold[:start] + new + scaffold[stop:], truth)
        == _distance(scaffold[start:stop], new)
        > 0
        for start, stop, new in changes
    ]
    rewrites = [Rewrite.of(change, scaffold) for change in changes]
    return Examples(with_error_rate(features(index, rewrites), rate), np.array(right))


def true_chains(sample: Path) -> list[str]:
    """With I as L, and X where the truth is in doubt."""
    records = SeqIO.parse(sample / "truth.fasta", "fasta")
    return [merge_isoleucine("".join(r if r.isupper() else "X" for r in each)) for each in records]


def sample_examples(sample: Path, draws: int) -> Iterator[Examples]:
    rng = np.random.default_rng(0)
    reads = [read for path in sorted(sample.glob("reads*")) for read in load_reads(path)]
    for share in np.geomspace(1, LEAST_SHARE, draws):
        kept = np.flatnonzero(rng.random(len(reads)) < share)
        index = ReadIndex.of([ReadSet.of(reads[row] for row in kept)])
        for truth in true_chains(sample):
            yield from (examples(index, truth, rate, rng) for rate in ERROR_RATES)


def fitted(given: Examples, epochs: int = 12) -> Perceptron:
    inputs, right = (torch.from_numpy(part).float() for part in given)

    def loss(network: torch.nn.Module, chosen: torch.Tensor) -> torch.Tensor:
        logits = network(inputs[chosen])[:, 0]
        return torch.nn.functional.binary_cross_entropy_with_logits(logits, right[chosen])

    network = new_network([len(FEATURES), *HIDDEN_LAYERS])
    fit(network, loss, len(right), epochs, batch=256, decay=0.05)
    return as_perceptron(network)


def refit(samples: Sequence[Path], output: Path, draws: int = DRAWS) -> None:
    given = Examples.joined([part for sample in samples for part in sample_examples(sample, draws)])
    fitted(given).save(output, MODEL_KIND, FEATURES)


if __name__ == "__main__":
    refit(sorted((data_folder() / "assembly").iterdir()), shipped_path(MODEL_KIND))
