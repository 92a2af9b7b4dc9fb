"""The fragment map of a chain's peptides: its spectra are found by a search of its own sequence."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from gapfill_gui.filling.evidence.spectra.chain import Chain
from gapfill_gui.filling.evidence.spectra.cleavages import Precursor
from gapfill_gui.filling.evidence.spectra.index import SpectrumIndex
from gapfill_gui.filling.evidence.spectra.ions import B_AND_Y, C_AND_Z, Side
from gapfill_gui.filling.evidence.spectra.placements import in_flank
from gapfill_gui.filling.evidence.spectra.w_ions import peptide_w_ions
from gapfill_gui.filling.fragment_map import Cleavage, FragmentMap
from gapfill_gui.filling.results import WIon
from gapfill_gui.sequences.alphabet import seen_codes

_SHORTEST_PEPTIDE, _LONGEST_PEPTIDE = 5, 40  # by hand
# A precursor is scored if it has so many of the ions of its peptide's first so many bonds.
_LEAST_IONS = 4  # by hand
_COUNTED_BONDS = 14  # by hand
# The most spectra that are scored of one peptide, and of the chain.
_SCORED_OF_A_PEPTIDE = 3  # by hand
_MOST_SCORED = 1500  # by hand
# Log-odds from which a spectrum is no chance match, beyond the log of how many were tried, and from
# which a bond is shown.
_SIGNIFICANT = 7.0  # by hand
PROVEN = 1.0  # by hand


def map_peptides(index: SpectrumIndex, chain: Chain, low_resolution: bool) -> FragmentMap:
    """Positions count the chain's links. The w ions are not yet pooled."""
    series: dict[int, set[str]] = {}
    w_ions: dict[object, WIon] = {}
    for start, stop, precursor, log_odds in _matches(index, chain, low_resolution):
        masses = chain.masses[start:stop]
        for ion in precursor.ions(masses):
            if log_odds[ion.cleavage - 1] > PROVEN:
                series.setdefault(start + ion.cleavage, set()).add(ion.series)
        for w_ion in peptide_w_ions(precursor, chain.letters[start:stop], masses, start):
            w_ions[precursor.spectrum, w_ion.position] = w_ion
    cleavages = (Cleavage(at, "".join(sorted(series[at]))) for at in sorted(series))
    return FragmentMap((0, len(chain.letters)), tuple(cleavages), tuple(w_ions.values()))


def _matches(
    index: SpectrumIndex, chain: Chain, low_resolution: bool
) -> Iterator[tuple[int, int, Precursor, np.ndarray]]:
    """Each peptide's start and stop, a spectrum of it, and the log-odds of its bonds."""
    before, codes = chain.held(Side.LEFT), seen_codes(chain.letters)
    found, tried, scored = [], 1, Counter[object]()
    for start in range(len(chain.letters)):
        known = chain.letters[start : start + _LONGEST_PEPTIDE].partition("X")[0]
        prefixes = before[start + 1 : start + len(known) + 1] - before[start]
        extra, rows = index.with_masses(prefixes[_SHORTEST_PEPTIDE - 1 :], 0, low_resolution)
        stops = start + _SHORTEST_PEPTIDE + extra
        tried += len(rows)
        for activation, ruled_out_by, pair in (("HCD", "ETD", B_AND_Y), ("ETD", "HCD", C_AND_Z)):
            if (possible := index.activations[rows] != ruled_out_by).any():
                ions = prefixes[:_COUNTED_BONDS] + pair.left_mass
                one_group = np.zeros(len(ions), int)
                counts = index.count_fragments(ions, one_group, low_resolution)[0, rows] * possible
                found += [
                    (
                        -counts[at],
                        start,
                        stops[at],
                        rows[at],
                        activation,
                    )
                    for at in np.flatnonzero(counts >= _LEAST_IONS)
                ]
    for _, start, stop, row, activation in sorted(found):
        if scored[start, stop, activation] < _SCORED_OF_A_PEPTIDE and scored.total() < _MOST_SCORED:
            scored[start, stop, activation] += 1
            precursor = index.precursor(row, activation, low_resolution)
            inner = before[start + 1 : stop]
            beside = codes[start : stop - 1], codes[start + 1 : stop]
            log_odds = precursor.log_odds(inner - before[start], before[stop] - inner, *beside)
            if in_flank(log_odds).sum() > _SIGNIFICANT + np.log(tried):
                yield start, int(stop), precursor, log_odds
