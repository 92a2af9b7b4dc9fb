"""The likeliest fills of a gap, given homologs and the gap's own length and mass."""

from collections.abc import Sequence

import numpy as np

from gapfill_gui.common.probabilities import Doubles, normal_density
from gapfill_gui.common.progress import Progress
from gapfill_gui.filling.chemistry.variants import ModificationPrior
from gapfill_gui.filling.mass_target import MassTarget
from gapfill_gui.filling.mosaic.backward_table import BackwardTable, MassGrid
from gapfill_gui.filling.mosaic.beam import Width, search, search_by_mass
from gapfill_gui.filling.mosaic.gap_model import GapModel, is_plain
from gapfill_gui.filling.mosaic.hints import expected_fills, other_readings
from gapfill_gui.filling.mosaic.initiator import with_and_without_initiator
from gapfill_gui.filling.results import Hint
from gapfill_gui.sequences.lengths import LONGEST_FILL, mass_density
from gapfill_gui.sequences.types import Gap, GapMass

# The width of the beam for the likeliest length; less likely lengths get narrower ones.
_WIDEST_BEAM = 120  # by hand
# Every beam keeps twice the fills that are asked for, and this many more.
_SPARE_FILLS = 4  # by hand
# How many lengths are searched, and how many while no fill has been found.
_MOST_LENGTHS = 6  # by hand
_MOST_FRUITLESS_LENGTHS = 18  # by hand
# Once there are enough fills, a length needs this share of the weight so far to be searched.
_WORTH_A_SEARCH = 0.01  # by hand
# The chance that a mass is simply wrong, spread over the 300 Da in which it would look right.
_WRONG_MASS_DENSITY = 0.002 / 300  # by hand
# Another reading of the mass is shown if it has this share of the weight of the stated one.
_HINTED_FROM = 0.3  # by hand
# The weight of the unlisted fills is an estimate, so listing more leaves at least this share of it.
LEAST_UNLISTED_SHARE = 0.1  # by hand


class ListedFills:
    """The fills that a search of one gap has found.

    `weights` are their prior x mass likelihood. `unlisted` is that of everything else, a wrong
    mass included, and `total` is both together as the search left them.
    """

    def __init__(
        self,
        model: GapModel,
        gap: Gap,
        modifications: ModificationPrior,
        ranks: int,
        progress: Progress,
    ) -> None:
        self.model, self.gap, self.modifications = model, gap, modifications
        self.chemistry = modifications.chemistry
        self.target = MassTarget(gap.mass, modifications) if gap.mass else None
        self._grid = MassGrid(self.target) if self.target else None
        self.weights: dict[str, float] = {}
        self.unlisted = 0.0
        self.hints: tuple[Hint, ...] = ()
        # Only a mass can show whether the chain has its initiator.
        self._doubts_initiator = bool(gap.mass and not gap.position and modifications.rates.termini)
        self._search_lengths(ranks, progress)
        if gap.mass:
            self._check_mass_against_homologs(gap.mass)
        self.total = self._total_so_far()

    def _total_so_far(self) -> float:
        return sum(self.weights.values()) + self.unlisted

    def _expected_weights(self) -> Doubles:
        """What each length should be worth, before its search."""
        if not self.target or not self._grid:
            return self.model.lengths
        target, lengths = self.target, np.arange(LONGEST_FILL + 1).clip(1)
        lightest, heaviest = (
            lengths * target.forms.masses.min(),
            lengths * target.forms.masses.max(),
        )
        possible = (lightest <= target.value + target.window) & (
            heaviest >= target.value - target.window
        )
        # Peptide masses cluster near whole numbers, where they are denser than on average.
        variance = target.variance + self._grid.defect_variance * lengths
        clustering = normal_density(0, variance).clip(1)
        expected = self.model.lengths * mass_density(target.value, lengths) * clustering
        return np.where(possible, expected, 0)

    def _search_lengths(self, ranks: int, progress: Progress) -> None:
        """Search the likeliest lengths first. What is expected of the others stays unlisted."""
        expected, found = self._expected_weights(), 0.0
        lengths = np.argsort(-expected)[: np.count_nonzero(expected)].tolist()
        for tried, length in enumerate(lengths):
            progress.check()
            share = expected[length] / (expected[length] + found)
            enough = len(self.weights) >= ranks and share < _WORTH_A_SEARCH
            if enough or tried >= (_MOST_LENGTHS if self.weights else _MOST_FRUITLESS_LENGTHS):
                self.unlisted += expected[length]
                continue
            least = 2 * ranks + _SPARE_FILLS
            self._search(length, Width(least, max(least, int(_WIDEST_BEAM * share**0.5))))
            found = self._total_so_far()

    def _search(self, length: int, width: Width) -> None:
        beam, prior = self.model.beam(length), self.model.lengths[length]
        if self.target and self._grid:
            table = BackwardTable(self.target, self._grid, self.model.encoded(length).profile)
            self.unlisted += prior * search_by_mass(beam, width, self.target, table)
        else:
            self.unlisted += prior * search(beam, width)
        if beam.probabilities.any():
            fills = beam.fills()
            self._keep(fills, prior * beam.probabilities * self._likelihoods(fills))

    def _check_mass_against_homologs(self, mass: GapMass) -> None:
        """List what homologs hold of that mass. If the nearest has another, doubt the mass."""
        view = self.model.view
        fitting = view.segments.have_mass(mass, self.chemistry)
        expected = expected_fills(self.model, mass.value)
        likelihoods = dict(zip(expected, self._likelihoods(expected).tolist(), strict=True))
        # The beam is steered by the homologs' consensus, and can lose a lone homolog's fill. Nor
        # does it try what is rare in this sample, such as an isotope error.
        least = _WORTH_A_SEARCH * self._total_so_far()
        held = [view.segments.text(row) for row in np.flatnonzero(fitting).tolist()]
        held += [fill for fill, likelihood in likelihoods.items() if likelihood > least]
        self.add(held, again=self._doubts_initiator)
        as_stated = self._total_so_far()
        misfits = [fill for fill, likelihood in likelihoods.items() if not likelihood]
        readings = []
        if misfits and not fitting[view.rows[:1]].any():
            readings = other_readings(self.model, mass, self.modifications, misfits)
        self.unlisted += _WRONG_MASS_DENSITY + sum(weight for weight, _ in readings)
        self.hints = tuple(hint for weight, hint in readings if weight > _HINTED_FROM * as_stated)

    def _keep(self, fills: Sequence[str], weights: Doubles) -> None:
        self.weights.update((f, w) for f, w in zip(fills, weights.tolist(), strict=True) if w > 0)

    def _likelihoods(self, fills: Sequence[str]) -> Doubles:
        return self.target.likelihoods(fills) if self.target else np.ones(len(fills))

    def weigh(self, fills: Sequence[str], either_leucine: bool = False) -> Doubles:
        """Prior x mass likelihood of any fills."""
        weights = np.zeros(len(fills))
        rows = [row for row, fill in enumerate(fills) if is_plain(fill)]
        weights[rows] = self._likelihoods([fills[row] for row in rows])
        rows = np.flatnonzero(weights).tolist()
        prior = with_and_without_initiator if self._doubts_initiator else GapModel.probabilities
        weights[rows] *= prior(self.model, [fills[row] for row in rows], either_leucine)
        return weights

    def discount(self, trust: float) -> None:
        """Allow that the homologs bear on the gap with only that probability."""
        self.unlisted += self.total * (1 / trust - 1)
        self.total /= trust

    def add(self, fills: Sequence[str], again: bool = False) -> None:
        """List more fills, which until now were part of `unlisted`. `again` reweighs the rest."""
        new = sorted(set(fills) - self.weights.keys())
        weighed = [*new, *(self.weights if again else ())]
        weights = self.weigh(weighed)
        self._keep(weighed, weights)
        listed = weights[: len(new)].sum()
        self.unlisted = max(self.unlisted - listed, LEAST_UNLISTED_SHARE * self.unlisted)
