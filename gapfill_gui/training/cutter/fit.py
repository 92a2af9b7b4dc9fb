"""Refit the cutter of structures. Needs torch, 4 GB and 20 minutes of a core that has bfloat16.

    python -m gapfill_gui.training.cutter.fit DATA/cath

It sees only `train`, so the shipped cutter can be scored on the other splits.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from gapfill_gui.cath.structure import cutting
from gapfill_gui.common.layers import Weights
from gapfill_gui.common.model_files import save_model
from gapfill_gui.structures.disorder import ordered_residues
from gapfill_gui.training.boundaries import Outcome, calibrate_boundaries
from gapfill_gui.training.cutter.chains import (
    Sources,
    calibration_chains,
    fitted_chains,
    read_sources,
)
from gapfill_gui.training.cutter.examples import examples_of
from gapfill_gui.training.cutter.labelled import LabelledChain
from gapfill_gui.training.cutter.network import fit_network

# Set by hand: how many chains are drawn, and the steps of the fit.
CHAINS, STEPS = 30000, 11000


def _outcome(labelled: LabelledChain, weights: Weights) -> Outcome:
    chain = labelled.chain
    found = cutting.domains_with_evidence(chain, ordered_residues(chain), weights)
    return list(found), labelled.domains


def save_calibrated(network: Weights, chains: Sequence[LabelledChain], output: Path) -> None:
    weights = {**network, **calibrate_boundaries(_outcome(chain, network) for chain in chains)}
    save_model(output, cutting.KIND, {n: w.astype(np.float16) for n, w in weights.items()}, {})


def refit(fitted: Sources, held_out: Sources, chains: int, steps: int, output: Path) -> None:
    torch.manual_seed(0)
    examples = [each for chain in fitted_chains(fitted, chains) for each in examples_of(chain)]
    save_calibrated(fit_network(examples, steps), calibration_chains(held_out), output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    torch.set_flush_denormal(True)
    refit(*read_sources(parser.parse_args().folder), CHAINS, STEPS, cutting.MODEL_FILE)


if __name__ == "__main__":
    main()
