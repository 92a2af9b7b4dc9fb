"""Whether a fill meets a gap's mass, with up to three variable modifications."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations, combinations_with_replacement, product

import numpy as np

from gapfill_gui.common.probabilities import Doubles, normal_density
from gapfill_gui.sequences.chemistry import Chemistry, MassScale
from gapfill_gui.sequences.modifications import Modification, PlacedModification
from gapfill_gui.sequences.residues import ALPHABET, encode
from gapfill_gui.sequences.types import GapMass

MAX_MODIFICATIONS = 3  # by hand
# The odds that a residue carries a chosen modification. At the N terminus they are common.
SITE_ODDS = 0.05  # by hand
_TERMINAL_ODDS = 0.3  # by hand
# A mass's error is normal but for this share, which is uniform within the tolerance.
_FLAT_SHARE = 0.2  # by hand
# How many standard errors a tolerance spans: fewer for a mass with so few decimals that rounding
# fills the tolerance.
_ERRORS_IN_TOLERANCE = 4  # by hand
_ERRORS_IN_TOLERANCE_IF_ROUNDED = 2  # by hand
_ROUNDED_DECIMALS = 2  # by hand


def modification_odds(modification: Modification) -> float:
    return _TERMINAL_ODDS if modification.n_terminal_only else SITE_ODDS


class ResidueForms:
    """The 20 residues and then their modified forms: what the mass search adds at each step.

    By form: its `residues` code and its mass, whether it is `modified`, and its prior `odds`
    against the plain residue, which are `first_odds` at a fill's first place. `sets` are all the
    combinations of modifications that one fill may have, starting with none, and `set_shifts` the
    mass that each adds.
    """

    def __init__(self, scale: MassScale, variable: tuple[Modification, ...]) -> None:
        forms = [(m, r) for m in variable for r in ALPHABET if r in (m.residues or ALPHABET)]
        self.residues = encode(ALPHABET + "".join(residue for _, residue in forms))
        self.modified = np.arange(len(self.residues)) >= len(ALPHABET)
        self.masses = scale.array()[self.residues]
        self.masses[self.modified] = [scale.weigh(r, [PlacedModification(0, m)]) for m, r in forms]
        self.first_odds, self.odds = np.ones((2, len(self.residues)))
        self.first_odds[self.modified] = [modification_odds(m) for m, _ in forms]
        self.odds[self.modified] = [0 if m.n_terminal_only else SITE_ODDS for m, _ in forms]

        # On an alkylated cysteine, a modification adds another mass than on other residues.
        shifts = (self.masses - self.masses[self.residues])[self.modified]
        choices = sorted(
            {(variable.index(m), round(s, 6)) for (m, _), s in zip(forms, shifts, strict=True)}
        )
        sets = [
            chosen
            for count in range(MAX_MODIFICATIONS + 1)
            for chosen in combinations_with_replacement(choices, count)
        ]
        self.sets = [Counter(variable[index] for index, _ in chosen) for chosen in sets]
        self.set_shifts = np.array([sum(shift for _, shift in chosen) for chosen in sets])


_forms = lru_cache(maxsize=64)(ResidueForms)


def _placements(fill: str, wanted: Counter[Modification]) -> Iterator[list[PlacedModification]]:
    """Each way to put the modifications on the fill, one a residue."""

    def sites(modification: Modification) -> list[int]:
        reach = fill[:1] if modification.n_terminal_only else fill
        return [i for i, r in enumerate(reach) if r in (modification.residues or ALPHABET)]

    for chosen in product(*(combinations(sites(m), count) for m, count in wanted.items())):
        placed = [
            PlacedModification(position, modification)
            for modification, positions in zip(wanted, chosen, strict=True)
            for position in positions
        ]
        if len({p.position for p in placed}) == len(placed):
            yield sorted(placed, key=lambda p: p.position)


class MassTarget:
    """A gap's measured mass, and the likelihood that it gives each fill.

    `window` is the tolerance in Da. Only a gap that `opens_chain` takes N-terminal modifications.
    """

    def __init__(self, mass: GapMass, chemistry: Chemistry, opens_chain: bool) -> None:
        self.value, self.window = mass.value, chemistry.window(mass)
        self.scale = chemistry.scale(mass)
        rounded = mass.decimals <= _ROUNDED_DECIMALS
        errors = _ERRORS_IN_TOLERANCE_IF_ROUNDED if rounded else _ERRORS_IN_TOLERANCE
        self.variance = (self.window / errors) ** 2
        variable = tuple(m for m in chemistry.variable if opens_chain or not m.n_terminal_only)
        self.forms = _forms(self.scale, variable)

    def density(self, errors: Doubles) -> Doubles:
        """The likelihood, per Da, of measuring the gap's mass from a fill that far off."""
        peak = (1 - _FLAT_SHARE) * normal_density(errors, self.variance)
        inside = np.abs(errors) <= self.window + 1e-9
        return np.where(inside, peak + _FLAT_SHARE / (2 * self.window), 0)

    def _set_densities(self, fills: Sequence[str]) -> Doubles:
        """[fill, set of modifications]: `density`, whether or not the fill can carry the set."""
        sizes = np.array([len(fill) for fill in fills])
        masses = self.forms.masses[encode("".join(fills))]
        plain = np.add.reduceat(masses, np.cumsum(sizes) - sizes)
        return self.density(plain[:, None] + self.forms.set_shifts - self.value)

    def _readings(
        self, fill: str, densities: Doubles
    ) -> Iterator[tuple[float, list[PlacedModification]]]:
        """Each way to modify a fill so that it fits, with its prior odds x likelihood."""
        for index in np.flatnonzero(densities):
            for placed in _placements(fill, self.forms.sets[index]):
                if abs(self.scale.weigh(fill, placed) - self.value) <= self.window + 1e-9:
                    odds = [modification_odds(p.modification) for p in placed]
                    yield densities[index] * np.prod(odds), placed

    def likelihoods(self, fills: Sequence[str]) -> Doubles:
        """The likelihood of each fill of the 20 residues, summed over all ways to modify it."""
        if not fills:
            return np.zeros(0)
        densities = self._set_densities(fills)
        unmodified, modified = densities[:, 0], densities[:, 1:]
        totals = unmodified.copy()
        for row in np.flatnonzero(modified.any(axis=1)).tolist():
            totals[row] = sum(weight for weight, _ in self._readings(fills[row], densities[row]))
        return totals

    def modifications(self, fill: str) -> tuple[PlacedModification, ...]:
        """The likeliest way to modify the fill. Mass cannot choose a site: the first is taken."""
        if len(self.forms.sets) == 1:
            return ()
        readings = self._readings(fill, self._set_densities([fill])[0])
        return tuple(max(readings, key=lambda reading: reading[0], default=(0.0, []))[1])
