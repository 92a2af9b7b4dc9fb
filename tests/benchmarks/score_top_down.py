"""Gaps in a chain of 259 residues with simulated top-down scans, and the time that 400 take."""

import time

import numpy as np

from gapfill_gui.evaluation.trials import judge_fills
from gapfill_gui.filling.evidence.spectra.sample import SampleSpectra
from gapfill_gui.filling.mosaic.filler import MosaicFiller
from gapfill_gui.formats.sequences.files import parse_scaffolds
from gapfill_gui.sequences.chemistry import Chemistry
from tests.benchmarks.score_gaps import fill_figures
from tests.benchmarks.scoring import show
from tests.filling.evidence.top_down_samples import ANHYDRASE, scans_of, with_gaps


def judge(seed, scans, reach):
    """Ten gaps of 3 to 8 residues, with no homologs. Ions thin out over `reach` Da."""
    rng = np.random.default_rng(seed)
    starts = np.arange(8, 240, 24) + rng.integers(0, 8, 10)
    spans = list(zip(starts, starts + rng.integers(3, 9, 10), strict=True))
    (scaffold,) = parse_scaffolds(with_gaps(ANHYDRASE, spans), "simulated").items
    spectra = SampleSpectra({"scans": scans_of(ANHYDRASE, scans, reach, seed=seed)})
    result = MosaicFiller([], Chemistry(), evidence=spectra.kinds).fill(scaffold)
    return [
        judge_fills(gap.candidates, ANHYDRASE[start:stop], False)
        for gap, (start, stop) in zip(result.gaps, spans, strict=True)
    ]


def simulated_figures(seeds, scans=40, reach=2500):
    return fill_figures([gap for seed in range(seeds) for gap in judge(seed, scans, reach)])


def main():
    for scans, reach in ((3, 2500), (40, 2500), (400, 2500)):
        start = time.process_time()
        figures = simulated_figures(8, scans, reach)
        show(f"{scans} scans", figures | {"seconds_a_chain": (time.process_time() - start) / 8})


if __name__ == "__main__":
    main()
