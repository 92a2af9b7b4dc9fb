"""The ways in which a fill may be modified, and the prior probability of each."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations, combinations_with_replacement, product
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.filling.chemistry.rates import Rates
from gapfill_gui.sequences.alphabet import padded_codes
from gapfill_gui.sequences.chemistry import FREE_THIOL, Chemistry, MassScale
from gapfill_gui.sequences.modifications import (
    VARIABLE_MODIFICATIONS,
    Modification,
    PlacedModification,
)
from gapfill_gui.sequences.residues import ALPHABET, SYMBOLS, Codes, encode
from gapfill_gui.sequences.types import Scaffold

(OXIDATION,) = VARIABLE_MODIFICATIONS["oxidation"]
(DEAMIDATION,) = VARIABLE_MODIFICATIONS["deamidation"]
_PYRO_FROM_Q, _PYRO_FROM_E = VARIABLE_MODIFICATIONS["pyroglutamate"]
(_TERMINAL_ACETYL,) = (m for m in VARIABLE_MODIFICATIONS["acetyl"] if m.n_terminal_only)

# The most modifications in one fill, apart from the treatment of its cysteines.
MAX_MODIFICATIONS = 3  # by hand
# The least odds that a residue carries a declared modification. At the N terminus they are common.
_DECLARED_ODDS = 0.05  # by hand
_DECLARED_TERMINAL_ODDS = 0.3  # by hand
# The odds of undeclared ones on a chain's first residue.
_TERMINAL_ODDS = {
    _PYRO_FROM_Q: {"Q": 1.0},
    _PYRO_FROM_E: {"E": 0.05},
    _TERMINAL_ACETYL: dict.fromkeys("AMS", 0.3) | dict.fromkeys("GTV", 0.05),
}  # by hand
# Factors on odds: W oxidises less than M, Q deamidates less than N, and N most before a
# small residue.
_TRYPTOPHAN_FACTOR = 0.1  # by hand
_GLUTAMINE_FACTOR = 0.3  # by hand, after the annotated spectra: 13 of 353 Q, and 34 of 316 N
_NEXT_RESIDUE_FACTORS = {"G": 4.0, "S": 2.0}  # by hand
# Searches leave out what has lower odds. Fills that come from elsewhere may still have it.
SEARCHED_FROM = 0.008  # by hand

_CYSTEINE, _ASPARAGINE = encode("CN").tolist()
_BY_NEXT_RESIDUE = np.array([_NEXT_RESIDUE_FACTORS.get(residue, 1) for residue in f"{ALPHABET}X"])
_DEAMIDATED = {"N": "D", "Q": "E"}  # physical


def after_deamidation(fill: str, modifications: Sequence[PlacedModification]) -> str:
    """A fill with each deamidated residue written as the one that it has become.

    >>> after_deamidation("NNS", [PlacedModification(1, DEAMIDATION)])
    'NDS'
    """
    letters = list(fill)
    for placed in modifications:
        if placed.modification == DEAMIDATION:
            letters[placed.position] = _DEAMIDATED[fill[placed.position]]
    return "".join(letters)


class ResidueForms(NamedTuple):
    """What a search may add at each step: the 20 residues, and then their modified forms.

    By form: its residue's code, its mass, and the `shares` of that residue that have it, which are
    `first_shares` at a fill's first place. A `counted` form is one of the `MAX_MODIFICATIONS`.
    """

    residues: Codes
    masses: Doubles
    shares: Doubles
    first_shares: Doubles
    counted: NDArray[np.bool_]

    @classmethod
    def plain(cls, masses: Doubles) -> "ResidueForms":
        """The 20 residues alone, with `masses` by residue code."""
        ones = np.ones(len(ALPHABET))
        return cls(encode(ALPHABET), masses[: len(ALPHABET)], ones, ones, ones == 0)


class Variants(NamedTuple):
    """Fills, each with a number of each modification and one treatment of its cysteines.

    By variant: its row among the fills, its indices into the `ModificationPrior`'s `sets` and
    `treatments`, how many cysteines carry that treatment, and its weight.
    """

    rows: NDArray[np.int_]
    sets: NDArray[np.int_]
    treatments: NDArray[np.int_]
    treated: NDArray[np.int_]
    weights: Doubles

    def take(self, chosen: NDArray, factors: Doubles | float = 1.0) -> "Variants":
        taken = Variants(*(field[chosen] for field in self))
        return taken._replace(weights=taken.weights * factors)

    def sums(self, groups: NDArray[np.int_], count: int = 0) -> Doubles:
        """The weight of each group of variants, for at least `count` groups."""
        return np.bincount(groups, self.weights, count).astype(float)


class ModifiedFill(NamedTuple):
    """One form of a fill: its share of the fill's probability, and where its modifications are."""

    share: float
    modifications: tuple[PlacedModification, ...]


class _Kind(NamedTuple):
    """A modification, on cysteine or on other residues. On cysteine it displaces the treatment."""

    modification: Modification
    on_cysteine: bool


class _Form(NamedTuple):
    """One modified form among `ResidueForms`."""

    residue: str
    modification: Modification
    odds: float
    counted: bool


@lru_cache(maxsize=64)
def _sets(kinds: tuple[_Kind, ...]) -> NDArray[np.int_]:
    """[set, kind]: every number of each kind that one fill may have, starting with none."""
    sets = [
        np.bincount(np.array(chosen, int), minlength=len(kinds))
        for count in range(MAX_MODIFICATIONS + 1)
        for chosen in combinations_with_replacement(range(len(kinds)), count)
        if sum(kinds[index].modification.n_terminal_only for index in chosen) <= 1
    ]
    return np.array(sets)


def _residue_odds(chemistry: Chemistry, rates: Rates) -> dict[Modification, dict[str, float]]:
    """The odds that each residue carries each modification, declared or not."""
    odds = {m: dict(sites) for m, sites in _TERMINAL_ODDS.items()} if rates.termini else {}
    if rates.oxidation:
        methionine = rates.oxidation / (1 - rates.oxidation)
        odds[OXIDATION] = {"M": methionine, "W": _TRYPTOPHAN_FACTOR * methionine}
    if rates.deamidation:
        asparagine = rates.deamidation / (1 - rates.deamidation)
        odds[DEAMIDATION] = {"N": asparagine, "Q": _GLUTAMINE_FACTOR * asparagine}
    for declared in chemistry.variable:
        least = _DECLARED_TERMINAL_ODDS if declared.n_terminal_only else _DECLARED_ODDS
        sites = odds.setdefault(declared, {})
        sites |= {r: max(sites.get(r, 0), least) for r in declared.residues or ALPHABET}
    return odds


class ModificationPrior:
    """The probability of each way to modify any fill of one gap.

    `sets` is [set, one of `modifications`]: the numbers that one fill may have, starting with none.
    `treatments` are those that its cysteines may have, the same on all of them.
    """

    def __init__(
        self, scaffold: Scaffold, gap_index: int, chemistry: Chemistry, rates: Rates
    ) -> None:
        self.chemistry, self.rates, self._place = chemistry, rates, (scaffold, gap_index)
        self._next_residue = scaffold.flanks(gap_index)[1][:1] or "X"
        opens_chain = scaffold.gaps[gap_index].position == 0
        by_kind: dict[_Kind, Doubles] = {}
        for modification, sites in _residue_odds(chemistry, rates).items():
            if opens_chain or not modification.n_terminal_only:
                for residue, odds in sites.items():
                    kind = _Kind(modification, residue == "C")
                    by_kind.setdefault(kind, np.zeros(SYMBOLS))[ALPHABET.index(residue)] = odds
        self.modifications = [kind.modification for kind in by_kind]
        self.sets = _sets(tuple(by_kind))
        # [kind, residue]
        self._odds = np.array([*by_kind.values()]).reshape(-1, SYMBOLS)
        self._terminal = np.array([m.n_terminal_only for m in self.modifications], bool)
        self._displaced = self.sets @ np.array([kind.on_cysteine for kind in by_kind], int)
        chances = dict(rates.treatments) or {chemistry.cysteine: 1.0}
        self.treatments, self._treatment_chances = [*chances], np.array([*chances.values()])

    def under(self, chemistry: Chemistry, rates: Rates) -> "ModificationPrior":
        """That of the same gap, with other settings."""
        return ModificationPrior(*self._place, chemistry, rates)

    def _site_odds(self, fills: Sequence[str], codes: Codes) -> Doubles:
        """[kind, fill, place]: the odds of each modification on each residue."""
        odds = self._odds[:, codes]
        odds[self._terminal, :, 1:] = 0
        if DEAMIDATION in self.modifications:
            factors = _BY_NEXT_RESIDUE[padded_codes([f[1:] + self._next_residue for f in fills])]
            odds[self.modifications.index(DEAMIDATION)] *= np.where(
                codes == _ASPARAGINE, factors, 1
            )
        return odds

    def _contested(self, odds: Doubles, set_odds: Doubles) -> list[list[int]]:
        """The pairs of a fill and a set in which two kinds of modification want one residue."""
        rows = np.flatnonzero((np.count_nonzero(odds, axis=0) > 1).any(axis=1))
        if not len(rows):
            return []
        claims = np.tensordot(self.sets.clip(max=1), odds[:, rows] > 0, axes=1)
        contested = np.zeros(set_odds.shape, bool)
        contested[rows] = (claims > 1).any(axis=2).T
        return np.argwhere(contested & (set_odds > 0)).tolist()

    def variants(self, fills: Sequence[str]) -> Variants:
        """All that some fills may be, weighted by their probability given the fill."""
        codes = padded_codes(fills)
        odds = self._site_odds(fills, codes)
        # [number, kind, fill]: the odds of that many of a kind, summed over their places.
        by_number = np.ones((MAX_MODIFICATIONS + 1, *odds.shape[:2]))
        ending_here = odds
        for number in range(1, MAX_MODIFICATIONS + 1):
            so_far = np.cumsum(ending_here, axis=2)
            by_number[number] = so_far[..., -1]
            ending_here = odds[..., number:] * so_far[..., :-1]
            if not ending_here.size:
                by_number[number + 1 :] = 0
                break
        set_odds = by_number[self.sets, np.arange(len(odds))].prod(axis=1).T
        for row, index in self._contested(odds, set_odds):
            set_odds[row, index] = sum(w for w, _ in self._placements(odds[:, row], index))
        set_chances = set_odds / set_odds.sum(axis=1, keepdims=True)

        treated = (codes == _CYSTEINE).sum(axis=1)[:, None] - self._displaced
        # A fill with no cysteine to treat has one variant for all the treatments.
        only_first = np.arange(len(self.treatments)) == 0
        chances = np.where(treated[..., None] > 0, self._treatment_chances, only_first)
        weights = set_chances[..., None] * chances
        rows, sets, treatments = np.nonzero(weights)
        return Variants(rows, sets, treatments, treated[rows, sets], weights[weights > 0])

    def masses(self, fills: Sequence[str], variants: Variants, scale: MassScale) -> Doubles:
        """Of each variant, in Da. The treatment is the variant's own and not the scale's."""
        plain = MassScale(scale.kind).array(unknown=0)[padded_codes(fills)].sum(axis=1)
        by_set = self.sets @ np.array([scale.shift(m) for m in self.modifications])
        by_treatment = np.array([scale.shift(t) if t else 0 for t in self.treatments])
        on_cysteines = variants.treated * by_treatment[variants.treatments]
        return plain[variants.rows] + by_set[variants.sets] + on_cysteines

    def _placements(self, odds: Doubles, index: int) -> Iterator[tuple[float, dict[int, int]]]:
        """Each way to put a set on one fill, one a residue: its odds, and the kind at each place.

        `odds` is [kind, place].
        """
        numbers = {kind: n for kind, n in enumerate(self.sets[index].tolist()) if n}
        sites = (combinations(np.flatnonzero(odds[k]).tolist(), n) for k, n in numbers.items())
        for chosen in product(*sites):
            kinds = {at: kind for kind, ats in zip(numbers, chosen, strict=True) for at in ats}
            if len(kinds) == sum(numbers.values()):
                yield prod(odds[kind, at] for at, kind in kinds.items()), kinds

    def modified(
        self, fills: Sequence[str], variants: Variants, most: int
    ) -> list[list[ModifiedFill]]:
        """Each fill's `most` likeliest forms among `variants`, best first."""
        found: list[list[ModifiedFill]] = [[] for _ in fills]
        totals = variants.sums(variants.rows, len(fills))
        shares = variants.weights / totals[variants.rows]
        for at in np.argsort(-shares, kind="stable").tolist():
            row, index, treatment = variants.rows[at], variants.sets[at], variants.treatments[at]
            if len(found[row]) < most:
                ways = self._placed(fills[row], index, treatment, most)
                found[row] += [ModifiedFill(shares[at] * share, placed) for share, placed in ways]
        return [sorted(forms, key=lambda form: -form.share)[:most] for forms in found]

    def _placed(self, fill: str, index: int, treatment: int, most: int) -> list[ModifiedFill]:
        """The likeliest placements of a set. A treatment is named unless the user chose it."""
        named = self.treatments[treatment] or (FREE_THIOL if self.chemistry.cysteine else None)
        on_cysteines = {}
        if named and self.rates.treatments:
            on_cysteines = {at: named for at, residue in enumerate(fill) if residue == "C"}
        ways: list[tuple[float, dict[int, int]]] = [(1.0, {})]
        if index:
            odds = self._site_odds([fill], padded_codes([fill]))[:, 0]
            ways = sorted(self._placements(odds, index), key=lambda way: -way[0])
        total, found = sum(weight for weight, _ in ways), []
        for weight, kinds in ways[:most]:
            carried = on_cysteines | {at: self.modifications[kind] for at, kind in kinds.items()}
            placed = tuple(PlacedModification(at, carried[at]) for at in sorted(carried))
            found.append(ModifiedFill(weight / total, placed))
        return found

    def forms(self, scale: MassScale) -> ResidueForms:
        """For a search, which takes each cysteine's treatment to be independent of the others'."""
        others = dict(zip(self.treatments, self._treatment_chances.tolist(), strict=True))
        plain = ResidueForms.plain(scale.array())
        plain.shares[_CYSTEINE] = others.pop(self.chemistry.cysteine, SEARCHED_FROM)
        modified = [
            _Form(ALPHABET[code], self.modifications[kind], self._odds[kind, code], counted=True)
            for kind, code in np.argwhere(self._odds).tolist()
        ]
        modified += [_Form("C", t or FREE_THIOL, odds, counted=False) for t, odds in others.items()]
        modified = [form for form in modified if form.odds >= SEARCHED_FROM]

        residues = encode(ALPHABET + "".join(form.residue for form in modified))
        masses = [scale.weigh(f.residue, [PlacedModification(0, f.modification)]) for f in modified]
        first_odds = np.append(plain.shares, [form.odds for form in modified])
        inner = [0 if form.modification.n_terminal_only else form.odds for form in modified]
        odds = np.append(plain.shares, inner)
        return ResidueForms(
            residues,
            np.append(plain.masses, masses),
            odds / np.bincount(residues, odds)[residues],
            first_odds / np.bincount(residues, first_odds)[residues],
            np.array([*plain.counted, *(form.counted for form in modified)]),
        )
