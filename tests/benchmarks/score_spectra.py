"""Exact first fills of gaps of 3 to 6 residues, cut from the peptides of `spectra/`.

    python -m tests.benchmarks.score_spectra [--cuts N] [--kind length] [--ion-trap]

There are no homologs, every spectrum of the file is given, and I and L count as one. Only the half
of the peptides that the network was not fitted on is scored. Tune with `--fitted`, on the other.
"""

import numpy as np

from gapfill_gui.evaluation.simulated_gaps import GapKind, SimulatedScaffold, hide
from gapfill_gui.filling.evidence.spectra.sample import SampleSpectra
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.types import Scaffold
from gapfill_gui.training.annotated_spectra import blurred, halves
from gapfill_gui.training.data import data_folder
from tests.benchmarks.score_gaps import fill_figures
from tests.benchmarks.score_reads import first_fills
from tests.benchmarks.scoring import Figures, parser_for, show


def cut(residues, kind, rng) -> SimulatedScaffold:
    size = int(rng.integers(3, 7))
    start = int(rng.integers(1, len(residues) - size))
    return hide(Scaffold("peptide", residues), [(start, start + size)], kind, rng)


def spectrum_figures(tasks, spectra, chemistry=None) -> Figures:
    evidence = SampleSpectra({"spectra": spectra}) if spectra else None
    return fill_figures([first_fills(task, (), chemistry, spectra=evidence)[0] for task in tasks])


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--cuts", type=int, default=2, help="gaps cut from each peptide")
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
    for label, given in (
        ("with the spectra", spectra),
        ("without spectra", []),
        ("with other peptides' spectra", [p.spectrum for p in others]),
    ):
        show(label, spectrum_figures(tasks, given, chemistry))


if __name__ == "__main__":
    main()
