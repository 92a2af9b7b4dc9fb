"""The likeliest fills of a gap, given homologs and the gap's own length and mass."""

from collections.abc import Sequence

import numpy as np

from gapfill_gui.common.progress import Progress
from gapfill_gui.filling.mass_target import Doubles, MassTarget, normal_density
from gapfill_gui.filling.mosaic.beam import Width, search, search_by_mass
from gapfill_gui.filling.mosaic.gap_model import GapModel, is_plain
from gapfill_gui.filling.mosaic.hints import other_readings
from gapfill_gui.filling.mosaic.reach import MassGrid, Reach
from gapfill_gui.filling.results import Hint
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.lengths import LONGEST_FILL, mass_density
from gapfill_gui.sequences.types import Gap

BEAM = 120
_MOST_LENGTHS = 6
_WORTH_A_SEARCH = 0.01
# The chance that a mass is simply wrong, spread over the 300 Da in which it would look right.
_WRONG_MASS_DENSITY = 0.002 / 300


class Finalists:
    """`weights` are the fills' prior x mass likelihood; `unlisted` is that of all else."""

    def __init__(
        self, model: GapModel, gap: Gap, chemistry: Chemistry, ranks: int, progress: Progress
    ) -> None:
        self.model, self.gap, self.chemistry = model, gap, chemistry
        opens_chain = model.view.segments.opens_chain
        self.target = MassTarget(gap.mass, chemistry, opens_chain) if gap.mass else None
        self.weights: dict[str, float] = {}
        self.unlisted = 0.0
        self.hints: tuple[Hint, ...] = ()
        self._search_lengths(ranks, progress)
        if gap.mass:
            segments = model.view.segments
            fitting = segments.weigh_as(gap.mass, chemistry)
            # The beam is steered by the homologs' consensus, and can lose a lone homolog's fill.
            self.add([segments.text(row) for row in np.flatnonzero(fitting).tolist()])
            explained = sum(self.weights.values()) + self.unlisted
            readings = (
                []
                if fitting[model.view.rows[:1]].any()
                else other_readings(model, gap.mass, chemistry)
            )
            self.unlisted += _WRONG_MASS_DENSITY + sum(weight for weight, _ in readings)
            self.hints = tuple(hint for weight, hint in readings if weight > 0.3 * explained)
        self.total = sum(self.weights.values()) + self.unlisted

    def _expectations(self, grid: MassGrid | None) -> Doubles:
        """What each length should be worth, before its search."""
        if not self.target or not grid:
            return self.model.lengths
        target, lengths = self.target, np.arange(LONGEST_FILL + 1).clip(1)
        masses = target.pieces.masses
        possible = (lengths * masses.min() <= target.value + target.window) & (
            lengths * masses.max() >= target.value - target.window
        )
        clustering = normal_density(0, target.variance + grid.defect_variance * lengths).clip(1)
        return self.model.lengths * mass_density(target.value, lengths) * clustering * possible

    def _search_lengths(self, ranks: int, progress: Progress) -> None:
        grid = MassGrid(self.target) if self.target else None
        expected = self._expectations(grid)
        found = 0.0
        for tried, length in enumerate(
            np.argsort(-expected)[: np.count_nonzero(expected)].tolist()
        ):
            progress.check()
            share = expected[length] / (expected[length] + found)
            enough = len(self.weights) >= ranks and share < _WORTH_A_SEARCH
            if enough or tried >= _MOST_LENGTHS * (1 if self.weights else 3):
                self.unlisted += expected[length]
                continue
            least = 2 * ranks + 4
            width = Width(least, max(least, int(BEAM * share**0.5)))
            walk, prior = self.model.walk(length), self.model.lengths[length]
            if self.target and grid:
                reach = Reach(self.target, grid, self.model.template(length).profile)
                self.unlisted += prior * search_by_mass(walk, width, self.target, reach)
            else:
                self.unlisted += prior * search(walk, width)
            if walk.probabilities.any():
                self._keep(
                    walk.fills(), prior * walk.probabilities * self.likelihoods(walk.fills())
                )
            found = sum(self.weights.values()) + self.unlisted

    def _keep(self, fills: Sequence[str], weights: Doubles) -> None:
        self.weights.update((f, w) for f, w in zip(fills, weights.tolist(), strict=True) if w > 0)

    def likelihoods(self, fills: Sequence[str]) -> Doubles:
        return self.target.likelihoods(fills) if self.target else np.ones(len(fills))

    def weigh(self, fills: Sequence[str], either_leucine: bool = False) -> Doubles:
        """Prior x mass likelihood of any fills."""
        weights = np.zeros(len(fills))
        rows = [row for row, fill in enumerate(fills) if is_plain(fill)]
        weights[rows] = self.likelihoods([fills[row] for row in rows])
        rows = np.flatnonzero(weights).tolist()
        weights[rows] *= self.model.probabilities([fills[row] for row in rows], either_leucine)
        return weights

    def add(self, fills: Sequence[str]) -> None:
        """List more fills, which until now were part of `unlisted`."""
        new = sorted(set(fills) - self.weights.keys())
        weights = self.weigh(new)
        self._keep(new, weights)
        self.unlisted = max(self.unlisted - weights.sum(), 0.1 * self.unlisted)
