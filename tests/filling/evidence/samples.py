"""A protein, with reads and spectra made to order."""

import numpy as np

from gapfill_gui.evaluation.simulated_gaps import GapKind, hide
from gapfill_gui.filling.mosaic.filler import MosaicFiller
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.reads import Read, ReadSet
from gapfill_gui.sequences.residues import MONOISOTOPIC_MASS, PROTON, WATER, merge_isoleucine
from gapfill_gui.sequences.spectra import Spectrum, strongest_peaks
from gapfill_gui.sequences.types import Scaffold

# Human ubiquitin.
PROTEIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"


def cut(*spans, kind=GapKind.MASS, protein=PROTEIN):
    return hide(Scaffold("ubiquitin", protein), spans, kind, np.random.default_rng(0)).scaffold


def tiled(protein=PROTEIN, size=11, step=1):
    peptides = (protein[max(at, 0) : at + size] for at in range(6 - size, len(protein) - 5, step))
    return [merge_isoleucine(peptide) for peptide in peptides]


def read_set(peptides):
    return ReadSet.of(Read(peptide, (0.95,) * len(peptide)) for peptide in peptides)


def spectrum_of(peptide, shifts=(0, WATER), missing=(), charge=2, activation=""):
    """Both ions of each bond but the `missing`, among weaker noise."""
    edges, rng = np.cumsum([MONOISOTOPIC_MASS[r] for r in peptide]), np.random.default_rng(1)
    prefixes = np.delete(edges[:-1], [bond - 1 for bond in missing])
    ions = np.append(prefixes + shifts[0], edges[-1] - prefixes + shifts[1]) + PROTON
    heights = np.append(rng.uniform(20, 100, len(ions)), rng.uniform(1, 15, 40))
    peaks = strongest_peaks(np.append(ions, rng.uniform(100, edges[-1], 40)), heights)
    return Spectrum(peptide, (edges[-1] + WATER) / 2 + PROTON, charge, *peaks, activation)


def fill(scaffold, *evidence, homologs=(), chemistry=None):
    filler = MosaicFiller(homologs, chemistry or Chemistry(), evidence=evidence, germlines=False)
    return filler.fill(scaffold)


def first(gap):
    """The first fill with I written L, and the probability of all its spellings."""
    best = merge_isoleucine(gap.candidates[0].sequence)
    return best, sum(c.probability for c in gap.candidates if merge_isoleucine(c.sequence) == best)
