"""Whether a fill meets a gap's mass, with up to three variable modifications."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations, combinations_with_replacement, product

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.sequences.chemistry import Chemistry, MassScale
from gapfill_gui.sequences.modifications import Modification, PlacedModification
from gapfill_gui.sequences.residues import ALPHABET, encode
from gapfill_gui.sequences.types import GapMass

Doubles = NDArray[np.float64]

MAX_MODIFICATIONS = 3
# The odds that a residue carries a chosen modification. At the N terminus they are common.
_SITE_ODDS, _TERMINAL_ODDS = 0.05, 0.3
_FLAT_SHARE = 0.2


def modification_odds(modification: Modification) -> float:
    return _TERMINAL_ODDS if modification.n_terminal_only else _SITE_ODDS


def normal_density(deviation: Doubles | float, variance: Doubles | float) -> Doubles:
    return np.exp(-0.5 * np.square(deviation) / variance) / np.sqrt(2 * np.pi * variance)


class Pieces:
    """The 20 residues and then their modified forms: what the mass search adds at each step."""

    def __init__(self, scale: MassScale, variable: tuple[Modification, ...]) -> None:
        plain = scale.residue_masses()
        forms = [(m, r) for m in variable for r in ALPHABET if r in (m.residues or ALPHABET)]
        self.residues = encode(ALPHABET + "".join(residue for _, residue in forms))
        self.masses = np.array(
            [*map(plain.get, ALPHABET)]
            + [scale.weigh(residue, [PlacedModification(0, m)]) for m, residue in forms]
        )
        self.modified = np.arange(len(self.masses)) >= len(ALPHABET)
        self.first_odds = np.array([1] * len(ALPHABET) + [modification_odds(m) for m, _ in forms])
        inner = [True] * len(ALPHABET) + [not m.n_terminal_only for m, _ in forms]
        self.odds = self.first_odds * inner

        shifts = self.masses - self.masses[self.residues]
        choices = sorted(
            {(variable.index(m), round(s, 6)) for (m, _), s in zip(forms, shifts[20:], strict=True)}
        )
        sets = [
            chosen
            for count in range(MAX_MODIFICATIONS + 1)
            for chosen in combinations_with_replacement(choices, count)
        ]
        self.sets = [Counter(variable[index] for index, _ in chosen) for chosen in sets]
        self.set_shifts = np.array([sum(shift for _, shift in chosen) for chosen in sets])


_pieces = lru_cache(maxsize=64)(Pieces)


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
    """A gap's measured mass. Only a gap that `opens_chain` takes N-terminal modifications."""

    def __init__(self, mass: GapMass, chemistry: Chemistry, opens_chain: bool) -> None:
        self.value, self.window = mass.value, chemistry.window(mass)
        self.scale = chemistry.scale(mass)
        # A tolerance is set several standard errors wide, unless rounding fills it.
        self.variance = (self.window / (4 if mass.decimals > 2 else 2)) ** 2
        variable = tuple(m for m in chemistry.variable if opens_chain or not m.n_terminal_only)
        self.pieces = _pieces(self.scale, variable)

    def density(self, errors: Doubles) -> Doubles:
        """The likelihood, per Da, of measuring the gap's mass from a fill that far off."""
        peak = (1 - _FLAT_SHARE) * normal_density(errors, self.variance)
        inside = np.abs(errors) <= self.window + 1e-9
        return np.where(inside, peak + _FLAT_SHARE / (2 * self.window), 0)

    def _set_densities(self, fills: Sequence[str]) -> Doubles:
        sizes = np.array([len(fill) for fill in fills])
        masses = self.pieces.masses[encode("".join(fills))]
        plain = np.add.reduceat(masses, np.cumsum(sizes) - sizes)
        return self.density(plain[:, None] + self.pieces.set_shifts - self.value)

    def _readings(
        self, fill: str, densities: Doubles
    ) -> Iterator[tuple[float, list[PlacedModification]]]:
        for index in np.flatnonzero(densities):
            for placed in _placements(fill, self.pieces.sets[index]):
                if abs(self.scale.weigh(fill, placed) - self.value) <= self.window + 1e-9:
                    odds = [modification_odds(p.modification) for p in placed]
                    yield densities[index] * np.prod(odds), placed

    def likelihoods(self, fills: Sequence[str]) -> Doubles:
        """Summed over all ways to modify each fill. Fills hold only the 20 residues."""
        if not fills:
            return np.zeros(0)
        densities = self._set_densities(fills)
        totals = densities[:, 0].copy()
        for row in np.flatnonzero(densities[:, 1:].any(axis=1)).tolist():
            totals[row] = sum(weight for weight, _ in self._readings(fills[row], densities[row]))
        return totals

    def modifications(self, fill: str) -> tuple[PlacedModification, ...]:
        """The likeliest way to modify the fill. Mass cannot choose a site: the first is taken."""
        if len(self.pieces.sets) == 1:
            return ()
        readings = self._readings(fill, self._set_densities([fill])[0])
        return tuple(max(readings, key=lambda reading: reading[0], default=(0.0, []))[1])
