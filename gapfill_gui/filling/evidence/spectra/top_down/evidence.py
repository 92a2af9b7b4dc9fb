"""Fragments of the whole chain propose fills, weigh them, and give gaps their masses."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.filling.chemistry.counts import ChemistryCounts
from gapfill_gui.filling.evidence.lattice import Lattice
from gapfill_gui.filling.evidence.remainder import (
    log_ratios,
    log_unlisted_prior,
    log_unlisted_weight,
)
from gapfill_gui.filling.evidence.spectra.ions import BELOW_ANY_RESIDUE, Side
from gapfill_gui.filling.evidence.spectra.matching import ExactMasses, FillForms
from gapfill_gui.filling.evidence.spectra.top_down.bonds import FORMS, SHOWN_FROM, Halves
from gapfill_gui.filling.evidence.spectra.top_down.fit import ChainFit, fit_chain
from gapfill_gui.filling.evidence.spectra.top_down.scans import ScanFile
from gapfill_gui.filling.results import ResidueSource, WIon
from gapfill_gui.filling.site import EvidenceWeights, GapSite
from gapfill_gui.sequences.alphabet import padded_codes
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.lengths import LONGEST_FILL
from gapfill_gui.sequences.residues import ALPHABET, MONOISOTOPIC_MASS
from gapfill_gui.sequences.spectra import Spectrum
from gapfill_gui.sequences.types import Gap, GapMass, Scaffold

_REMEMBERED_FITS = 16  # by hand
_PROPOSALS = 300  # by hand
# The first so many `FORMS` propose bonds, each as wide as so many standard errors of its peak.
_PROPOSING_FORMS = 5  # by hand
_PROPOSED_WIDTH = 1.5  # by hand
# The chance that scans which match the known residues are also of the same residues in a gap.
_TRUST = 0.995  # by hand
# A peptide's exact mass over its nominal one, and how far in Da a gap's may be from that.
_EXACT_OVER_NOMINAL = 1.0005  # derived from the residues' formulas and frequencies
_NOMINAL_WITHIN = 0.6  # by hand

_PROLINE, _PHENYLALANINE = map(ALPHABET.index, "PF")
_F_OVER_M = MONOISOTOPIC_MASS["F"] - MONOISOTOPIC_MASS["M"]


class FragmentEvidence:
    """A sample's deconvolved spectra as `Evidence`. They come with the name of their file."""

    source = ResidueSource.SPECTRA
    # The whole chain need not have been treated as its digest was.
    chemistry_counts = ChemistryCounts("the fragments", Counter(), most_log_odds=0)

    def __init__(self, files: Sequence[tuple[str, Sequence[Spectrum]]]) -> None:
        self.files = [ScanFile(name, spectra) for name, spectra in files]
        self._fits: dict[tuple[Scaffold, Chemistry], ChainFit | None] = {}

    def fit(self, scaffold: Scaffold, chemistry: Chemistry) -> ChainFit | None:
        """The scans laid along a scaffold, or None if none is its own."""
        key = scaffold, chemistry
        fits = self._fits if len(self._fits) < _REMEMBERED_FITS or key in self._fits else {}
        if key not in fits:
            fits[key] = fit_chain(self.files, scaffold, chemistry)
        self._fits = fits
        return fits[key]

    def gap_masses(self, scaffold: Scaffold, chemistry: Chemistry) -> dict[int, GapMass]:
        """By gap index, what the ladders give the gaps that have no mass or only a nominal one."""
        wanted = [i for i, gap in enumerate(scaffold.gaps) if not (gap.mass and gap.mass.decimals)]
        if chemistry.average or not wanted or not (fit := self.fit(scaffold, chemistry)):
            return {}
        measured = {index: fit.gap_mass(index) for index in wanted}
        return {i: m for i, m in measured.items() if m and _suits(scaffold.gaps[i], m.value)}

    def propose(self, site: GapSite) -> Sequence[str]:
        """The fills of the gap's mass that best follow the peaks."""
        masses = ExactMasses(site.scaffold, site.gap_index, site.modifications, site.target)
        fit = self.fit(site.scaffold, site.chemistry)
        if not fit or not (target := masses.exact_target):
            return []
        lattice = Lattice(target.forms, target.value, target.window, target.excesses)
        _GapLadders(fit, site.gap_index).mark_bonds(lattice, target.value)
        return lattice.likeliest(target.value, _PROPOSALS)

    def weigh(self, site: GapSite, fills: Sequence[str]) -> EvidenceWeights:
        """A form's log-likelihood is the sum over its bonds; a fill's is the mean of its forms'."""
        if not (fit := self.fit(site.scaffold, site.chemistry)):
            return EvidenceWeights.silent(fills)
        masses = ExactMasses(site.scaffold, site.gap_index, site.modifications, site.target)
        forms = masses.forms(fills)
        ladders = _GapLadders(fit, site.gap_index)
        bonds, unseen = ladders.log_odds(forms)
        totals, chosen = forms.by_fill(bonds.sum(axis=1))
        bonds, priors = bonds[chosen], site.log_prior(fills)
        best = int(np.argmax(priors + totals))

        # An unlisted fill earns what the best does for the bonds that it shares.
        inner = (bonds[best] - unseen[chosen[best]])[1 : len(fills[best])]
        outer = totals[best] - inner.sum()
        starts, ends = outer + np.cumsum([0, *inner, 0]), np.cumsum([0, *inner[::-1], 0])
        unlisted = log_unlisted_weight(site.gap, fills, priors, best, starts, ends)
        unlisted = np.logaddexp(unlisted, log_unlisted_prior(priors) + unseen[chosen[best]].sum())
        ratios = log_ratios(totals, priors, unlisted, _TRUST)

        covered = []
        for fill, shown in zip(fills, bonds > SHOWN_FROM, strict=True):
            # With its mass, the flanks fix the fill's own ends.
            fixed = np.array([True, *shown[1 : len(fill)], bool(masses.exact_target)])
            covered.append((fixed[:-1] & fixed[1:] & shown.any()).tolist())
        scans = sum(len(reading.scans) for reading in fit.scans.readings)
        counts = [scans * any(residues) for residues in covered]
        placed = [
            forms.modifications[at] if n else None for at, n in zip(chosen, counts, strict=True)
        ]

        def w_ions(row: int) -> Iterator[WIon]:
            return ladders.w_ions(fills[row], forms.masses[chosen[row], : len(fills[row])])

        return EvidenceWeights(ratios, counts, covered, modifications=placed, w_ions=w_ions)


class _GapLadders:
    """The two ladders at one gap: the mass that each has reached where it enters."""

    def __init__(self, fit: ChainFit, gap_index: int) -> None:
        self._fit, link = fit, fit.chain.gap_links[gap_index]
        self._before = fit.ladders[Side.LEFT].masses[link]
        self._after = fit.ladders[Side.RIGHT].masses[link + 1]

    def _halves(self, done: Doubles, remaining: Doubles) -> Halves:
        return {Side.LEFT: self._before + done, Side.RIGHT: self._after + remaining}

    def mark_bonds(self, lattice: Lattice, mass: float) -> None:
        """Set the log-odds of a bond at each point of a lattice for fills of that mass."""
        pool, model = self._fit.scans.pool, self._fit.model
        middle = np.array([mass / 2])
        inside = lattice.between(BELOW_ANY_RESIDUE, mass - BELOW_ANY_RESIDUE)
        lattice.log_odds[inside] = model.unseen_log_odds(self._halves(middle, middle))
        for form in FORMS[:_PROPOSING_FORMS]:
            held = pool.masses - form.series.added - form.shift
            is_left = form.series.side is Side.LEFT
            remaining = mass - (held - self._before) if is_left else held - self._after
            within = (remaining > BELOW_ANY_RESIDUE) & (remaining < mass - BELOW_ANY_RESIDUE)
            remaining, widths = remaining[within], pool.error(pool.masses[within])
            log_odds = model.log_odds(self._halves(mass - remaining, remaining))
            lattice.raise_about(remaining, _PROPOSED_WIDTH * widths + lattice.step, log_odds)

    def w_ions(self, fill: str, masses: Doubles) -> Iterator[WIon]:
        done = np.cumsum(masses) - masses
        return self._fit.w_ions.read(fill, self._halves(done, masses.sum() - done))

    def log_odds(self, forms: FillForms) -> tuple[Doubles, Doubles]:
        """[form, bond before each residue]: the log-odds, and what they would be with no peak.

        Every fill has the first bond, which so tells only against a proline there.
        """
        lengths = np.array([*map(len, forms.residues)])
        done = np.cumsum(forms.masses, axis=1) - forms.masses
        remaining = forms.masses.sum(axis=1, keepdims=True) - done
        exists = np.arange(done.shape[1]) < lengths[:, None]
        codes = padded_codes(forms.residues)
        proline = codes == _PROLINE
        halves, model = self._halves(done[exists], remaining[exists]), self._fit.model
        log_odds, unseen = np.zeros(done.shape), np.zeros(done.shape)
        log_odds[exists] = model.log_odds(halves, proline[exists])
        unseen[exists] = model.unseen_log_odds(halves)
        # FP weighs what ML does, and its y ion what ML's z ion does. So a peak that would show the
        # bond of ML cannot make FP sure.
        is_fp = np.pad((codes[:, :-1] == _PHENYLALANINE) & proline[:, 1:], ((0, 0), (1, 0)))
        as_ml = model.log_odds(self._halves(done[is_fp] - _F_OVER_M, remaining[is_fp] + _F_OVER_M))
        log_odds[is_fp] = np.minimum(log_odds[is_fp], np.where(as_ml > 0, as_ml, np.inf))
        log_odds[:, 0] -= log_odds[:, 0].max()
        unseen[:, 0] = 0
        return log_odds, unseen


def _suits(gap: Gap, mass: float) -> bool:
    """Whether a measured mass can be that of a gap as it is written."""
    if gap.mass:
        return abs(mass / _EXACT_OVER_NOMINAL - gap.mass.value) < _NOMINAL_WITHIN
    least, most = gap.lengths or (1, LONGEST_FILL)
    return least * BELOW_ANY_RESIDUE < mass < most * MONOISOTOPIC_MASS["W"] + 1
