"""Fragment spectra propose fills and weigh them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.filling.chemistry.counts import ChemistryCounts
from gapfill_gui.filling.chemistry.rates import Rates
from gapfill_gui.filling.chemistry.variants import ModificationPrior
from gapfill_gui.filling.evidence.lattice import Lattice
from gapfill_gui.filling.evidence.remainder import (
    log_ratios,
    log_unlisted_prior,
    log_unlisted_weight,
)
from gapfill_gui.filling.evidence.spectra.chain import Chain
from gapfill_gui.filling.evidence.spectra.coverage import PROVEN, map_peptides
from gapfill_gui.filling.evidence.spectra.cysteines import count_treatments
from gapfill_gui.filling.evidence.spectra.index import SpectrumIndex
from gapfill_gui.filling.evidence.spectra.matching import (
    ExactMasses,
    FillForms,
    FlankedFills,
    SpectrumMatch,
)
from gapfill_gui.filling.evidence.spectra.placements import (
    SAME_MASS,
    Flanks,
    PeptidePlacement,
    SoughtMasses,
    find_placements,
)
from gapfill_gui.filling.evidence.spectra.proposals import (
    PEPTIDE_END,
    UNSEEN_BOND,
    null_score,
    spell_peaks,
)
from gapfill_gui.filling.evidence.spectra.views import AnnotatedSpectrum
from gapfill_gui.filling.evidence.spectra.w_ions import peptide_w_ions
from gapfill_gui.filling.fragment_map import FragmentMap
from gapfill_gui.filling.mass_target import MassTarget
from gapfill_gui.filling.results import ResidueSource, WIon
from gapfill_gui.filling.site import EvidenceWeights, GapSite, surroundings
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.spectra import Spectrum
from gapfill_gui.sequences.types import Scaffold

# From this tolerance of gaps' masses, in Da, the spectra are taken for an ion trap's.
_LOW_RESOLUTION_FROM = 0.2  # by hand
# Without an exact mass: of how many listed fills the masses are searched, and for how many of the
# masses that spectra then suggest fills are proposed.
_MASSES_SEARCHED = 60  # by hand
_MASSES_SEQUENCED = 2  # by hand
# The fills proposed for one mass, and the placements that guide them. A guide leaves the gap its
# mass to within so many Da. Unless it is significant, it is at most this far behind the best.
_PROPOSALS = 150  # by hand
_GUIDES = 4  # by hand
_GUIDE_MASS_ERROR = 1.2  # by hand
_GUIDE_MARGIN = 4  # by hand

# The most log-odds that ladders give a treatment of cysteine: some arise from other ions.
_LADDERS_WORTH = 3.0  # by hand
# The chance that spectra which match are the scaffold's own.
_TRUST = 0.99  # by hand
# Spectra of one stretch miss the same bonds, so the n-th best counts for n to this power.
_REPEAT_EXPONENT = -0.75  # by hand
# Modified flanks are not tried once a peptide across the gap has these log-odds without them.
_FOUND_UNMODIFIED = 15.0  # by hand
# Log-odds from which a spectrum is no chance match.
_SIGNIFICANT = 3.0  # by hand
# The log-probability that another fill has the best one's mass, if the gap's is not exact.
_LOG_SAME_MASS = -5.0  # by hand


class SpectrumEvidence:
    """A sample's bottom-up MS2 spectra as `Evidence`, with what the window shows of them.

    It is built once, whatever the scaffold and the chemistry.
    """

    source = ResidueSource.SPECTRA

    def __init__(self, spectra: Sequence[Spectrum]) -> None:
        self._index = SpectrumIndex(spectra)

    @cached_property
    def chemistry_counts(self) -> ChemistryCounts:
        return ChemistryCounts("the spectra", count_treatments(self._index), _LADDERS_WORTH)

    def _place(
        self, masses: ExactMasses, flanks: Flanks, fills: Sequence[str]
    ) -> dict[Flanks, list[PeptidePlacement]]:
        """The spectra at a gap, found by its mass if that is exact, or else by the first fills'.

        They are listed under the flanks that they need, which may be modified.
        """
        if target := masses.exact_target:
            sought = SoughtMasses(target.value - np.array([*target.excesses]), target.window, True)
        elif fills:
            totals = masses.forms(fills, most=1).masses.sum(axis=1).round(3).tolist()
            searched = [*dict.fromkeys(totals)][:_MASSES_SEARCHED]
            sought = SoughtMasses(np.array(searched), 0, exhaustive=len(searched) == 1)
        else:
            return {}
        low_resolution = _is_low_resolution(masses.modifications.chemistry)
        plain = find_placements(self._index, flanks, sought, low_resolution)
        found = {flanks: plain}
        if not any(one.score > _FOUND_UNMODIFIED and _spans(one, target) for one in plain):
            for log_odds, other in masses.modified_flanks(flanks):
                found[other] = [
                    replace(one, prior=one.prior + log_odds, score=one.score + log_odds)
                    for one in find_placements(self._index, other, sought, low_resolution)
                    if not any(map(one.is_same, plain))
                ]
        return found

    def propose(self, site: GapSite) -> Sequence[str]:
        """The fills that best follow the peaks, of the gap's mass or one that spectra suggest."""
        masses = ExactMasses(site.scaffold, site.gap_index, site.modifications, site.target)
        found = self._place(masses, masses.flanks(site.left, site.right), site.fills)
        placements = sorted(chain(*found.values()), key=lambda one: -one.score)
        if target := masses.exact_target:
            if guides := _guides(placements, target.value):
                lattice = Lattice(target.forms, target.value, target.window, target.excesses)
                return spell_peaks(lattice, target.value, guides, _PROPOSALS)
            return []
        fills = []
        for mass, tolerance in _suggested_masses(placements).items():
            lattice = Lattice(masses.residue_forms, mass, tolerance)
            fills += spell_peaks(lattice, mass, _guides(placements, mass), _PROPOSALS)
        return fills

    def _matches(
        self, masses: ExactMasses, left: str, right: str, fills: Sequence[str]
    ) -> tuple[FillForms, int, list[list[SpectrumMatch]]]:
        """The fills' forms, the place where they start, and the matches of each spectrum.

        Only spectra that some form explains better than chance are given. The best come first.
        """
        flanks, forms = masses.flanks(left, right), masses.forms(fills)
        matches: list[SpectrumMatch] = []
        for needed, placements in self._place(masses, flanks, fills).items():
            if placements:
                matches += map(FlankedFills(needed, forms.residues, forms.masses).match, placements)
        by_spectrum: dict[Spectrum, list[SpectrumMatch]] = defaultdict(list)
        for match in _good_ones_first(matches):
            by_spectrum[match.placement.precursor.spectrum].append(match)
        groups = (_against_null(group, masses.of_residues) for group in by_spectrum.values())
        ranked = sorted(filter(None, groups), key=lambda group: -group[0].scores.max())
        return forms, len(flanks.left.residues), ranked

    def weigh(self, site: GapSite, fills: Sequence[str]) -> EvidenceWeights:
        """A form's log-likelihood is a weighted sum over the spectra that match any.

        A fill's likelihood is the mean of its forms', and the likeliest form stands for the fill.
        """
        masses = ExactMasses(site.scaffold, site.gap_index, site.modifications, site.target)
        forms, first, matches = self._matches(masses, site.left, site.right, fills)
        if not matches:
            return EvidenceWeights.silent(fills)
        weights = np.arange(1, len(matches) + 1) ** _REPEAT_EXPONENT
        scores, bonds = map(np.array, zip(*map(_best_for_each_form, matches), strict=True))
        totals, chosen = forms.by_fill(weights @ np.logaddexp(0, scores))
        # [spectrum, fill], and [spectrum, fill, bond] from the bond before the fill on.
        scores, bonds = scores[:, chosen], bonds[:, chosen, first:]
        priors = site.log_prior(fills)
        best = int(np.argmax(priors + totals))

        # An unlisted fill earns what the best does outside the gap, and for the bonds it shares.
        agreeing = np.where(scores[:, best] > 0, weights, 0)
        inner = (agreeing @ bonds[:, best])[1 : len(fills[best])] - UNSEEN_BOND
        outer = totals[best] - inner.sum() + (0 if masses.exact_target else _LOG_SAME_MASS)
        starts, ends = outer + np.cumsum([0, *inner, 0]), np.cumsum([0, *inner[::-1], 0])
        unlisted = log_unlisted_weight(site.gap, fills, priors, best, starts, ends)
        unlisted = np.logaddexp(unlisted, log_unlisted_prior(priors))
        ratios = log_ratios(totals, priors, unlisted, _TRUST)
        counts, covered = _support(fills, scores > _SIGNIFICANT, bonds > PROVEN)
        placed = [
            forms.modifications[at] if n else None for at, n in zip(chosen, counts, strict=True)
        ]

        def w_ions(row: int) -> Iterator[WIon]:
            for group in matches:
                yield from _w_ions(group, chosen[row], fills[row], first)

        return EvidenceWeights(ratios, counts, covered, modifications=placed, w_ions=w_ions)

    def fragment_map(self, scaffold: Scaffold, chemistry: Chemistry) -> FragmentMap:
        """That of the known residues, with each gap as one position."""
        low_resolution = _is_low_resolution(chemistry)
        return map_peptides(self._index, Chain.of(scaffold, chemistry), low_resolution)

    def annotate(
        self, scaffold: Scaffold, fills: Sequence[str], gap_index: int, chemistry: Chemistry
    ) -> list[AnnotatedSpectrum]:
        """The spectra of one of `fills`, best first. `fills` has one fill a gap, or ""."""
        if not (fill := fills[gap_index]):
            return []
        prior = ModificationPrior(scaffold, gap_index, chemistry, Rates.usual(chemistry))
        mass = scaffold.gaps[gap_index].mass
        masses = ExactMasses(scaffold, gap_index, prior, MassTarget(mass, prior) if mass else None)
        left, right = surroundings(scaffold, gap_index, [other or "X" for other in fills])
        _, first, matches = self._matches(masses, left, right, [fill])
        text = (left[len(left) - first :] + fill + right).upper()
        return [
            _annotated(text, first, first + len(fill), best)
            for best, *_ in matches
            if best.scores.max() > _SIGNIFICANT
        ]


def _spans(placement: PeptidePlacement, target: MassTarget | None) -> bool:
    """Whether a peptide spans the gap and leaves it the stated mass, if that is exact."""
    if placement.gap_mass is None or not target:
        return placement.gap_mass is not None
    return abs(placement.gap_mass - target.value) <= target.window + placement.precursor.tolerance


def _against_null(matches: Sequence[SpectrumMatch], residue_masses: Doubles) -> list[SpectrumMatch]:
    """One spectrum's matches at the charge of its best, less what it would score anyway."""
    precursor = matches[0].placement.precursor
    null = null_score(precursor, residue_masses)
    return _good_ones_first(
        match._replace(scores=match.scores - null)
        for match in matches
        if match.placement.precursor.charge == precursor.charge
    )


def _best_for_each_form(matches: Sequence[SpectrumMatch]) -> tuple[Doubles, Doubles]:
    """[form] scores and [form, bond] log-odds, each from the spectrum's match that suits it."""
    scores = np.array([match.scores for match in matches])
    best = scores.argmax(axis=0), np.arange(scores.shape[1])
    return scores[best], np.array([*map(_bond_log_odds, matches)])[best]


def _w_ions(matches: Sequence[SpectrumMatch], form: int, fill: str, first: int) -> Iterator[WIon]:
    """What one spectrum says of each I or L of a fill, which starts at the place `first`."""
    match = max(matches, key=lambda match: match.scores[form])
    if match.scores[form] > _SIGNIFICANT:
        start, stop = int(match.starts[form]), int(match.stops[form])
        # Only the fill's residues are asked about.
        residues = ("X" * first + fill).ljust(stop, "X")[start:stop]
        masses = match.masses[form, start:stop]
        yield from peptide_w_ions(match.placement.precursor, residues, masses, start - first)


def _is_low_resolution(chemistry: Chemistry) -> bool:
    return not chemistry.ppm and chemistry.tolerance >= _LOW_RESOLUTION_FROM


def _annotated(text: str, first: int, beyond: int, match: SpectrumMatch) -> AnnotatedSpectrum:
    """The best form of a single fill, `text[first:beyond]`, for a person to judge."""
    precursor, form = match.placement.precursor, int(match.scores.argmax())
    start, stop = int(match.starts[form]), int(match.stops[form])
    ions = precursor.ions(match.masses[form, start:stop])
    with_ions = {ion.cleavage for ion in ions}
    bonds = enumerate(match.log_odds[form, start + 1 : stop].tolist(), 1)
    return AnnotatedSpectrum(
        precursor.spectrum,
        text[start:stop],
        max(first - start, 0),
        min(beyond, stop) - start,
        precursor.charge,
        ions,
        tuple(log_odds > PROVEN and bond in with_ions for bond, log_odds in bonds),
        float(match.scores[form]),
    )


def _good_ones_first(matches: Iterable[SpectrumMatch]) -> list[SpectrumMatch]:
    """Those in which some fill has a positive score, best first."""
    good = (match for match in matches if match.scores.max() > 0)
    return sorted(good, key=lambda match: -match.scores.max())


def _suggested_masses(placements: Sequence[PeptidePlacement]) -> dict[float, float]:
    """The first few distinct masses that spanning peptides leave for the gap, with tolerances."""
    found: dict[float, float] = {}
    for placement in placements:
        mass = placement.gap_mass
        if (
            mass
            and len(found) < _MASSES_SEQUENCED
            and all(abs(mass - m) > SAME_MASS for m in found)
        ):
            found[mass] = placement.precursor.tolerance
    return found


def _guides(placements: Sequence[PeptidePlacement], mass: float) -> list[PeptidePlacement]:
    """The placements that suit a gap of that mass, leaving out those far worse than the best."""
    suited = [one for one in placements if abs((one.gap_mass or mass) - mass) < _GUIDE_MASS_ERROR]
    if not suited:
        return []
    least = min(suited[0].score - _GUIDE_MARGIN, _SIGNIFICANT)
    return [one for one in suited if one.score > least][:_GUIDES]


def _bond_log_odds(match: SpectrumMatch) -> Doubles:
    """Those of a match, and of its ends: a peptide that ends in the fill shows that bond too."""
    log_odds, rows = match.log_odds.copy(), np.arange(len(match.scores))
    for ends in (match.starts, match.stops):
        log_odds[rows, ends] = match.scores.clip(0, PEPTIDE_END)
    return log_odds


def _support(
    fills: Sequence[str], significant: NDArray[np.bool_], proven: NDArray[np.bool_]
) -> tuple[list[int], list[list[bool]]]:
    """Each fill's number of significant spectra, and its residues that have both bonds proven."""
    counts = significant.sum(axis=0).tolist()
    shown = np.logical_or.reduce(proven & significant[..., None])
    covered = []
    for fill, count, bonds in zip(fills, counts, shown, strict=True):
        # The flanks fix the fill's own ends.
        fixed = np.array([count > 0, *bonds[1 : len(fill)], count > 0])
        covered.append((fixed[:-1] & fixed[1:]).tolist())
    return counts, covered
