"""Exact first fills of mass gaps of 3 to 6 residues, cut from the peptides of `spectra/`.

    python -m tests.benchmarks.score_spectra [--cuts N] [--kind length] [--ion-trap]

There are no homologs, every spectrum of the file is given, and I and L count as the same. Only the
half of the peptides that the network was not fitted on is scored, unless `--fitted` is given.
"""

import argparse

import numpy as np

from gapfill_gui.evaluation.simulated_gaps import GapKind, hide
from gapfill_gui.filling.evidence.spectra.evidence import SpectrumEvidence
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.types import Scaffold
from gapfill_gui.training.annotated_spectra import blurred, halves
from gapfill_gui.training.data import data_folder
from tests.benchmarks.score_reads import first_fills, summarise


def cut(residues, kind, rng):
    size = int(rng.integers(3, 7))
    start = int(rng.integers(1, len(residues) - size))
    return hide(Scaffold("peptide", residues), [(start, start + size)], kind, rng)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cuts", type=int, default=1, help="gaps cut from each peptide")
    parser.add_argument("--kind", type=GapKind, default=GapKind.MASS)
    parser.add_argument("--ion-trap", action="store_true", help="blur the peaks by 0.12 Da")
    parser.add_argument("--fitted", action="store_true")
    args, rng = parser.parse_args(), np.random.default_rng(1)
    fitted, held_out = halves(data_folder())
    scored = [p for p in fitted if len(p.residues) >= 8 and not p.modifications]
    scored, others = (scored, held_out) if args.fitted else (held_out, fitted)
    spectra = [peptide.spectrum for peptide in (*fitted, *held_out)]
    chemistry = Chemistry(tolerance=0.5) if args.ion_trap else Chemistry()
    if args.ion_trap:
        spectra = [blurred(spectrum, rng, 0.12, 60) for spectrum in spectra]
    tasks = [cut(p.residues, args.kind, rng) for _ in range(args.cuts) for p in scored]
    for label, evidence in (
        ("with the spectra", [SpectrumEvidence(spectra)]),
        ("without spectra", []),
        ("with other peptides' spectra", [SpectrumEvidence([p.spectrum for p in others])]),
    ):
        summarise(label, [first_fills(task, [], evidence, chemistry)[0] for task in tasks])


if __name__ == "__main__":
    main()
