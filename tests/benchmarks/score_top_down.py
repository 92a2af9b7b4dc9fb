"""Gaps filled from top-down scans, with no homologs: two real proteins, and a larger simulated one.

The real ones need the data folder. With the 40 scans of each case, they are `score_gaps`'s.
"""

import time

import numpy as np

from gapfill_gui.evaluation.trials import judge_fills
from gapfill_gui.filling.evidence.spectra.sample import SampleSpectra
from gapfill_gui.filling.mosaic.filler import MosaicFiller
from gapfill_gui.formats.sequences.files import parse_scaffolds
from gapfill_gui.formats.spectra.files import read_spectra
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.training.data import data_folder
from tests.benchmarks.score_gaps import cases_in, fill_figures, hidden_scaffolds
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


def real_figures(data, scans, every=1, swapped=False):
    """With the file `scans` of each gap's own protein or, if `swapped`, of the other."""
    cases, gaps = cases_in(data / "gaps" / "fragment_cases"), []
    for case, source in zip(cases, cases[::-1] if swapped else cases, strict=True):
        evidence = SampleSpectra({scans: read_spectra(source / scans)}).kinds
        filler = MosaicFiller([], Chemistry(detect_cysteine=True), evidence=evidence)
        for hidden in hidden_scaffolds(case, "mass")[::every]:
            found = filler.fill(hidden.scaffold).gaps
            gaps += [
                judge_fills(found[i].candidates, true, False) for i, true in hidden.answers.items()
            ]
    return fill_figures(gaps)


def main():
    show("all real scans", real_figures(data_folder(), "all_scans.msalign.gz"))
    show("the other protein's", real_figures(data_folder(), "all_scans.msalign.gz", swapped=True))
    for scans in (3, 40, 400):
        start = time.process_time()
        figures = simulated_figures(8, scans)
        show(
            f"{scans} simulated scans",
            figures | {"seconds_a_chain": (time.process_time() - start) / 8},
        )


if __name__ == "__main__":
    main()
