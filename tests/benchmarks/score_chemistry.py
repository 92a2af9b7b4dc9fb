"""Mass gaps over the modified residues of the peptides of `spectra/`, with nothing declared.

    python -m tests.benchmarks.score_chemistry [--cuts N] [--seed N]

There are no homologs, every spectrum of the file is given, and each gap is a sample of its own.
Peptides with an N-terminal modification are left out. I and L count as one.
"""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from gapfill_gui.evaluation.simulated_gaps import MASS_NOISE, SimulatedScaffold
from gapfill_gui.filling.evidence.spectra.sample import SampleSpectra
from gapfill_gui.jobs.fill.fillers import FillSettings
from gapfill_gui.sequences.types import Gap, GapMass, Scaffold
from gapfill_gui.training.annotated_spectra import halves
from gapfill_gui.training.data import data_folder
from tests.benchmarks.score_gaps import fill_figures
from tests.benchmarks.score_reads import first_fills
from tests.benchmarks.scoring import Figures, parser_for, show


def cut_over(peptide, position, rng) -> SimulatedScaffold:
    """A gap of 3 to 5 residues that holds `position`. The flanks name no modification."""
    residues = peptide.residues
    size = int(rng.integers(3, 6))
    start = int(np.clip(position - rng.integers(size), 0, len(residues) - size))
    mass = peptide.masses[start : start + size].sum() + rng.normal(0, MASS_NOISE)
    known = Scaffold("peptide", residues[:start] + residues[start + size :])
    gap = Gap(start, mass=GapMass(round(mass, 4), 4))
    return SimulatedScaffold(replace(known, gaps=(gap,)), {0: residues[start : start + size]})


def modified_figures(data, cuts=1, seed=0) -> dict[str, Figures]:
    """By the name of the modification, and for "all"."""
    peptides, rng = [p for half in halves(data) for p in half], np.random.default_rng(seed)
    evidence = SampleSpectra({"spectra": [peptide.spectrum for peptide in peptides]})
    judged = defaultdict(list)
    for peptide in peptides * cuts:
        if not any(placed.terminus for placed in peptide.modifications):
            for placed in peptide.modifications:
                task = cut_over(peptide, placed.position, rng)
                found = first_fills(task, (), FillSettings().chemistry, spectra=evidence)
                judged[placed.modification.name] += found
                judged["all"] += found
    return {name: fill_figures(found) for name, found in sorted(judged.items())}


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--cuts", type=int, default=1, help="gaps cut over each modified residue")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    for name, figures in modified_figures(data_folder(), arguments.cuts, arguments.seed).items():
        show(name, figures)


if __name__ == "__main__":
    main()
