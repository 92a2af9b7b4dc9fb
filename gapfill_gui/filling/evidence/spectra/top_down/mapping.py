"""The fragment map of a chain's own deconvolved scans. Positions count the chain's links."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.filling.evidence.spectra.chain import SERIES, Chain
from gapfill_gui.filling.evidence.spectra.ions import Side
from gapfill_gui.filling.evidence.spectra.top_down.amides import amide_shift
from gapfill_gui.filling.evidence.spectra.top_down.bonds import FORMS, SHOWN_FROM
from gapfill_gui.filling.evidence.spectra.top_down.fit import ChainFit
from gapfill_gui.filling.evidence.spectra.top_down.ladders import SAME_SHIFT, Ladder, Run
from gapfill_gui.filling.fragment_map import Cleavage, FileReading, FragmentMap, LadderShift
from gapfill_gui.sequences.residues import ISOTOPE_STEP

# The surprise from which a series shows a bond.
_SERIES_FROM = 2.0  # by hand
# A shift is told if its run has this score.
_TOLD_FROM = 25.0  # by hand
# In Da: an amide, an isotope error and a proton together come to less.
_SLIGHT_SHIFT = 3.2  # derived


class _LadderAsWritten:
    """One ladder against the chain as it is written.

    `masses` are NaN beyond a shift that speaks against the chain, which that of a gap with no mass,
    of a part of the chain or of an isotope error does not. Ions begin at the bond `end`.
    """

    def __init__(self, chain: Chain, ladder: Ladder) -> None:
        self.masses, self.end = ladder.masses.copy(), ladder.bond(0)
        self.shifts: list[LadderShift] = []
        if not ladder.runs:
            return
        first, blocks = ladder.runs[0], chain.open_gaps(ladder.side)
        is_anchored = not blocks[ladder.bond(first.start)]
        lacking = chain.held(ladder.side) + first.shift
        ends = np.flatnonzero(_is_isotope_error(lacking) & (blocks == 0) & is_anchored)
        start, surplus = Run(0, 1, 0.0, np.inf), np.zeros(len(blocks))
        if len(ends):
            self.end, start = int(ends[0]), start._replace(shift=first.shift)
        for before, run in pairwise([start, *ladder.runs]):
            change = run.shift - before.shift
            edges = ladder.bond(before.stop - 1), ladder.bond(run.start)
            if blocks[edges[0]] == blocks[edges[1]] and not _is_isotope_error(np.array(change)):
                beyond = np.array([*map(ladder.bond, range(run.start, len(blocks)))])
                surplus[beyond[blocks[beyond] == blocks[edges[1]]]] += change
                if min(before.score if before.shift else np.inf, run.score) > _TOLD_FROM:
                    self.shifts.append(LadderShift(min(edges), max(edges), change))
        self.masses[~_is_isotope_error(surplus)] = np.nan

    def unshifted(self, held: Doubles) -> Doubles:
        """What the chain holds at each bond, or NaN where the ladder is far from that."""
        return np.where(np.abs(self.masses - held) < _SLIGHT_SHIFT, held, np.nan)


def _is_isotope_error(shifts: Doubles) -> NDArray[np.bool_]:
    """Whether each is none, or one isotope: all heavy fragments of a file may be off so."""
    return np.minimum(np.abs(shifts), np.abs(np.abs(shifts) - ISOTOPE_STEP)) < SAME_SHIFT


def map_fragments(fit: ChainFit) -> FragmentMap:
    """Its w ions are not yet pooled."""
    chain = fit.chain
    written = {side: _LadderAsWritten(chain, ladder) for side, ladder in fit.ladders.items()}
    start, stop = sorted(ladder.end for ladder in written.values())
    before_each = {side: ladder.masses[:-1] for side, ladder in fit.ladders.items()}
    cleavages = _cleavages(fit, {side: ladder.masses for side, ladder in written.items()})
    shifts = _merged(written[Side.LEFT].shifts, written[Side.RIGHT].shifts)
    if amide := amide_shift(fit, {s: each.unshifted(chain.held(s)) for s, each in written.items()}):
        shifts.append(amide)
    return FragmentMap(
        (start, stop),
        tuple(each for each in cleavages if start < each.position < stop),
        tuple(fit.w_ions.read(chain.letters, before_each)),
        tuple(sorted(shifts, key=lambda shift: shift.start)),
        tuple(
            FileReading(each.name, len(each.scans), each.total, each.protonated, each.ppm)
            for each in fit.scans.readings
        ),
    )


def _cleavages(fit: ChainFit, halves: dict[Side, Doubles]) -> Iterator[Cleavage]:
    proline, shown = fit.chain.before_proline, {}
    for series in SERIES:
        shifts = [f.shift for f in FORMS if f.series is series and abs(f.shift) < 2 * ISOTOPE_STEP]
        ions = halves[series.side] + series.added + np.array(shifts)[:, None]
        is_seen = fit.scans.pool.surprise(ions).max(axis=0) > _SERIES_FROM
        shown[series.letter] = is_seen & ~(series.by_electrons & proline)
    for bond in np.flatnonzero(fit.model.log_odds(halves, proline) > SHOWN_FROM).tolist():
        if letters := "".join(letter for letter, seen in shown.items() if seen[bond]):
            yield Cleavage(bond, letters)


def _merged(left: list[LadderShift], right: list[LadderShift]) -> list[LadderShift]:
    """A shift that both ladders show lies where their two stretches overlap."""
    shifts = list(left)
    for shift in right:
        for at, other in enumerate(left):
            start, stop = max(shift.start, other.start), min(shift.stop, other.stop)
            if start < stop and _is_isotope_error(np.array(shift.mass - other.mass)):
                shifts[at] = LadderShift(start, stop, other.mass)
                break
        else:
            shifts.append(shift)
    return shifts
