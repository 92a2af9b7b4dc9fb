"""Rebuild resources/models/unusual.npz.

    GAPFILL_DATA=FOLDER python -m gapfill_gui.training.unusual

The network learns which residues are wrong, in proteins of `families` with simulated errors. Other
proteins are given a few or many homologs. Antibodies are given a constant region and the germlines.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch

from gapfill_gui.antibodies.annotation import annotate
from gapfill_gui.antibodies.germlines import genes
from gapfill_gui.common.model_files import shipped_path
from gapfill_gui.filling.mosaic.filler import MosaicFiller
from gapfill_gui.filling.mosaic.unusual import FEATURES, MODEL_KIND, ColumnComparison
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.types import Record, Scaffold
from gapfill_gui.training import simulated_reads
from gapfill_gui.training.data import data_folder
from gapfill_gui.training.perceptron import as_perceptron, fit, new_network
from gapfill_gui.training.simulated_errors import ASSEMBLY_ERRORS, Spoiled, with_errors

# All set by hand: how many proteins are drawn, and the most residues and homologs of each; the
# errors a residue; the share of antibodies that have homologs too; and the network's size.
PROTEINS = 1400
RESIDUES = 260
MOST_HOMOLOGS = 120
ERROR_RATES = (0.003, 0.02)
WITH_HOMOLOGS = 0.2
HIDDEN_LAYERS = (32, 16)

ANTIBODIES = "therapeutic_antibodies"


def _with_constant_region(variable: str, rng: np.random.Generator) -> str:
    antibody = annotate(Scaffold("", variable))
    if not antibody or not antibody.domains:
        return variable
    regions = genes("constant", antibody.domains[0].chain)
    return variable + regions[rng.integers(len(regions))].residues


def spoiled_proteins(
    antibodies: Sequence[Record], families: Sequence[Sequence[Record]], rng: np.random.Generator
) -> Iterator[tuple[Spoiled, ColumnComparison]]:
    """Without end, an antibody chain and another protein in turn, beside their homologs."""
    while True:
        for family in (antibodies, families[int(rng.integers(len(families)))]):
            count = int(np.exp(rng.uniform(0, np.log(MOST_HOMOLOGS))))
            protein, *homologs = (family[row] for row in rng.permutation(len(family))[: count + 1])
            truth = protein.residues
            if family is antibodies:
                truth = _with_constant_region(truth, rng)
                homologs = homologs if rng.random() < WITH_HOMOLOGS else []
            rate = np.exp(rng.uniform(*np.log(ERROR_RATES)))
            spoiled = with_errors(truth[:RESIDUES], rate, rng, ASSEMBLY_ERRORS)
            aligned = MosaicFiller(homologs, Chemistry()).align(Scaffold("", spoiled.residues))
            yield spoiled, ColumnComparison(aligned)


def refit(data: Path, output: Path, proteins: int = PROTEINS) -> None:
    by_name = simulated_reads.families(data)
    antibodies = by_name.pop(ANTIBODIES)[::2]
    drawn = spoiled_proteins(
        antibodies, simulated_reads.fitting_half(by_name), np.random.default_rng(0)
    )
    examples = [
        (compared.features(), np.array(spoiled.wrong, np.float32))
        for _, (spoiled, compared) in zip(range(proteins), drawn, strict=False)
        if compared.covered.any()
    ]
    inputs, wrong = (torch.from_numpy(np.concatenate(part)) for part in zip(*examples, strict=True))

    def loss(network: torch.nn.Module, chosen: torch.Tensor) -> torch.Tensor:
        logits = network(inputs[chosen])[:, 0]
        return torch.nn.functional.binary_cross_entropy_with_logits(logits, wrong[chosen])

    network = new_network([len(FEATURES), *HIDDEN_LAYERS])
    fit(network, loss, len(wrong), epochs=8, batch=512, decay=0.05)
    as_perceptron(network).save(output, MODEL_KIND, FEATURES)


if __name__ == "__main__":
    refit(data_folder(), shipped_path(MODEL_KIND))
