"""Fragment spectra propose fills and weigh them."""

from collections.abc import Sequence

import numpy as np

from gapfill_gui.common.errors import LimitError
from gapfill_gui.filling.evidence.lattice import Lattice
from gapfill_gui.filling.evidence.remainder import (
    log_ratios,
    log_unlisted_prior,
    log_unlisted_weight,
)
from gapfill_gui.filling.evidence.spectra.cleavages import precursor_tolerance
from gapfill_gui.filling.evidence.spectra.index import SpectrumIndex
from gapfill_gui.filling.evidence.spectra.matching import Chains, SpectrumMatch, Weigher
from gapfill_gui.filling.evidence.spectra.placements import (
    Flanks,
    PeptidePlacement,
    find_placements,
)
from gapfill_gui.filling.evidence.spectra.proposals import (
    PEPTIDE_END,
    UNSEEN_BOND,
    chance_score,
    spell_peaks,
)
from gapfill_gui.filling.evidence.spectra.views import AnnotatedSpectrum
from gapfill_gui.filling.mass_target import Doubles, MassTarget
from gapfill_gui.filling.results import ResidueSource
from gapfill_gui.filling.site import EvidenceWeights, GapSite, surroundings
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.residues import ALPHABET
from gapfill_gui.sequences.spectra import MAX_SPECTRA, Spectrum
from gapfill_gui.sequences.types import Scaffold

_COARSE_FROM = 0.2
_PROPOSALS, _GUIDES, _MASSES_TRIED, _MASSES_SPELLED = 150, 4, 60, 2
_TRUST = 0.99
# Log-odds from which a spectrum is no chance match, and from which a bond is shown.
_BELIEVED, _PROVEN = 3.0, 1.0
_LOG_SAME_MASS = -5.0


class SpectrumEvidence:
    """Built once for a sample's spectra, whatever the scaffold and the chemistry."""

    source = ResidueSource.SPECTRA

    def __init__(self, spectra: Sequence[Spectrum]) -> None:
        if len(spectra) > MAX_SPECTRA:
            raise LimitError("The number of spectra in all files", MAX_SPECTRA, "spectra")
        self._index = SpectrumIndex(spectra)

    def _place(
        self, weigher: Weigher, flanks: Flanks, fills: Sequence[str]
    ) -> list[PeptidePlacement]:
        """The gap's own mass is searched if it is exact, or else those of the first fills."""
        chemistry = weigher.chemistry
        coarse = not chemistry.ppm and chemistry.tolerance >= _COARSE_FROM
        if target := _exact_target(weigher):
            masses, slack = np.array([target.value]), target.window
        else:
            totals = weigher.fills(fills).sum(axis=1).round(3).tolist()
            masses, slack = np.array([*dict.fromkeys(totals)][:_MASSES_TRIED]), 0
        return find_placements(self._index, flanks, masses, slack, coarse) if len(masses) else []

    def propose(self, site: GapSite) -> Sequence[str]:
        weigher = Weigher(site.scaffold, site.gap_index, site.chemistry)
        flanks = weigher.flanks(site.left, site.right)
        placements = self._place(weigher, flanks, site.fills)
        if target := _exact_target(weigher):
            lattice, guides = Lattice.of(target), _guides(placements, target.value)
            return spell_peaks(lattice, target.value, flanks, guides, _PROPOSALS) if guides else []
        fills: list[str] = []
        spelled: list[float] = []
        for placement in placements:
            mass, reading = placement.gap_mass, placement.reading
            if (
                mass
                and len(spelled) < _MASSES_SPELLED
                and all(abs(mass - m) > 0.5 for m in spelled)
            ):
                spelled.append(mass)
                window = float(precursor_tolerance(reading.mass, reading.coarse))
                lattice = Lattice(weigher.fills([ALPHABET])[0], mass, window, np.zeros(1))
                fills += spell_peaks(lattice, mass, flanks, _guides(placements, mass), _PROPOSALS)
        return fills

    def _matches(
        self, weigher: Weigher, left: str, right: str, fills: Sequence[str]
    ) -> tuple[Chains, list[SpectrumMatch]]:
        """The spectra that some fill explains better than chance, best first."""
        flanks = weigher.flanks(left, right)
        chains = Chains(flanks, fills, weigher.fills(fills))
        matches = map(chains.match, self._place(weigher, flanks, fills))
        best: dict[Spectrum, SpectrumMatch] = {}
        for match in sorted(matches, key=_weakness):
            reading = match.placement.reading
            if match.scores.max() > 0 and reading.spectrum not in best:
                chance = chance_score(reading, weigher.fills([ALPHABET])[0])
                best[reading.spectrum] = match._replace(scores=match.scores - chance)
        return chains, sorted((m for m in best.values() if m.scores.max() > 0), key=_weakness)

    def weigh(self, site: GapSite, fills: Sequence[str]) -> EvidenceWeights:
        weigher = Weigher(site.scaffold, site.gap_index, site.chemistry)
        chains, matches = self._matches(weigher, site.left, site.right, fills)
        if not matches:
            return EvidenceWeights.silent(fills)
        # Spectra of one stretch miss the same bonds, so each further one counts for less.
        weights = np.arange(1, len(matches) + 1) ** -0.75
        scores = np.array([match.scores for match in matches])
        totals = _allowing_deamidation(weights @ np.logaddexp(0, scores), fills)
        priors = site.log_prior(fills)
        best = int(np.argmax(priors + totals))

        bonds = np.array([_bond_gains(match) for match in matches])[..., chains.first :]
        believed = weights * (scores[:, best] > 0)
        inner = (believed @ bonds[:, best])[1 : len(fills[best])] - UNSEEN_BOND
        outer = totals[best] - inner.sum() + (0 if _exact_target(weigher) else _LOG_SAME_MASS)
        ends = [np.cumsum([0, *side, 0]) for side in (inner, inner[::-1])]
        gap = site.scaffold.gaps[site.gap_index]
        unlisted = log_unlisted_weight(gap, fills, priors, best, (outer + ends[0], ends[1]))
        unlisted = np.logaddexp(unlisted, log_unlisted_prior(priors))

        shown = ((bonds > _PROVEN) & (scores > _BELIEVED)[..., None]).max(axis=0)
        witnesses = (scores > _BELIEVED).sum(axis=0).tolist()
        covered = []
        for row, fill, count in zip(shown, fills, witnesses, strict=True):
            # The flanks fix the fill's own ends.
            edges = np.array([count, *row[1 : len(fill)], count], bool)
            covered.append((edges[:-1] & edges[1:]).tolist())
        return EvidenceWeights(log_ratios(totals, priors, unlisted, _TRUST), witnesses, covered)

    def annotate(
        self, scaffold: Scaffold, fills: Sequence[str], gap_index: int, chemistry: Chemistry
    ) -> list[AnnotatedSpectrum]:
        """The spectra of one of `fills`, best first. `fills` has one fill a gap, or ""."""
        if not (fill := fills[gap_index]):
            return []
        around = surroundings(scaffold, gap_index, [other or "X" for other in fills])
        chains, matches = self._matches(Weigher(scaffold, gap_index, chemistry), *around, [fill])
        annotated = []
        for match in matches:
            reading, start, stop = (
                match.placement.reading,
                int(match.starts[0]),
                int(match.stops[0]),
            )
            ions = reading.ions(chains.masses[0, start:stop])
            broken = {ion.cleavage for ion in ions}
            gains = enumerate(match.gains[0, start + 1 : stop].tolist(), 1)
            annotated.append(
                AnnotatedSpectrum(
                    reading.spectrum,
                    chains.texts[0][start:stop],
                    max(chains.first - start, 0),
                    min(chains.first + len(fill), stop) - start,
                    reading.charge,
                    ions,
                    tuple(gain > _PROVEN and bond in broken for bond, gain in gains),
                    float(match.scores[0]),
                )
            )
        return [one for one in annotated if one.score > _BELIEVED]


def _exact_target(weigher: Weigher) -> MassTarget | None:
    gap, chemistry = weigher.scaffold.gaps[weigher.gap_index], weigher.chemistry
    if gap.mass and chemistry.scale(gap.mass).kind == "monoisotopic":
        return MassTarget(gap.mass, chemistry, opens_chain=not gap.position)
    return None


def _weakness(match: SpectrumMatch) -> float:
    return -match.scores.max()


def _guides(placements: Sequence[PeptidePlacement], mass: float) -> list[PeptidePlacement]:
    """The placements that suit a gap of that mass, leaving out those far worse than the best."""
    suited = [one for one in placements if abs((one.gap_mass or mass) - mass) < 1.2]
    return [one for one in suited if one.score > min(suited[0].score - 4, _BELIEVED)][:_GUIDES]


def _bond_gains(match: SpectrumMatch) -> Doubles:
    """A peptide that ends inside the fill shows that bond too."""
    gains, rows = match.gains.copy(), np.arange(len(match.scores))
    for ends in (match.starts, match.stops):
        gains[rows, ends] = match.scores.clip(0, PEPTIDE_END)
    return gains


def _allowing_deamidation(totals: Doubles, fills: Sequence[str]) -> Doubles:
    """Spectra that show D may come from N, where the gap's mass leaves room for either."""
    known = dict(zip(fills, totals.tolist(), strict=True))

    def deamidated(fill: str) -> float:
        places = [place for place, residue in enumerate(fill) if residue == "N"]
        forms = ((fill[:at] + "D" + fill[at + 1 :], fill[at + 1 : at + 2]) for at in places)
        return max(
            (known.get(form, 0) - (1 if after == "G" else 3) for form, after in forms), default=0
        )

    return np.maximum(totals, [deamidated(fill) for fill in fills])
