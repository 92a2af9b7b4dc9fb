"""The forms that a weighed molecule may have had: as declared, or with ordinary undeclared changes.

A form is an `IntactMass` that leaves nothing open, so applying one is storing it.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import combinations_with_replacement, product
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.filling.intact import (
    GLYCAN_JOIN,
    Change,
    IntactMass,
    Molecule,
    Sites,
    carried_mass,
    hinge,
    is_written_alkylated,
    weigh_sequences,
)
from gapfill_gui.sequences.modifications import CARBAMIDOMETHYL, CARBOXYMETHYL, Modification
from gapfill_gui.sequences.types import Scaffold

# All set by hand: the odds of an undeclared state against the declared one. They lean high, since
# an explanation that is missed ends as a wrong residue.
_EXPECTED, _COMMON, _OCCASIONAL, _RARE = 2.0, 0.5, 0.2, 0.03
# The odds of a state that goes against what the user said, as a share of its usual odds.
_CONTRADICTING = 0.1
# Each change that is not expected, after the first, lowers a form's odds by this much more.
_COINCIDENCE = 0.2
# The odds that a monoisotopic mass was given as an average one, or the reverse.
_OTHER_SCALE = 0.1
# Past this mass, instruments seldom resolve isotopes.
_HEAVIEST_RESOLVED_DA = 60_000
_LEAST_ODDS = 1e-3
_GLYCAN_ODDS = {
    "G0F": _EXPECTED, "G1F": _EXPECTED, "G2F": _COMMON, "G0": _COMMON, "Man5": _COMMON,
    "G1": _OCCASIONAL, "G2": _OCCASIONAL, "G0F-GlcNAc": _OCCASIONAL, "G2FS1": _OCCASIONAL,
    "G2FS2": _OCCASIONAL, "Man6": _OCCASIONAL, "Man9": _OCCASIONAL, "GnF": _OCCASIONAL,
}  # fmt: skip
_ADDUCT_ODDS: dict[tuple[Change, ...], float] = {
    (Change.SODIUM,): _COMMON,
    (Change.SODIUM,) * 2: _RARE,
    (Change.POTASSIUM,): _OCCASIONAL,
    (Change.GLYCATION,): _OCCASIONAL,
    (Change.SULFATE,): _RARE,
    (Change.TFA,): _RARE,
}
_BY_ONE_ODDS: dict[tuple[Change, ...], float] = {
    (Change.DEAMIDATION,): _OCCASIONAL,
    (Change.PROTON,): _RARE,
}
_ISOTOPE_ODDS: dict[tuple[Change, ...], float] = {
    (Change.ISOTOPE_HIGH,): _OCCASIONAL,
    (Change.ISOTOPE_LOW,): _OCCASIONAL,
}
# From this tolerance on, in Da, a change of 1 Da explains next to nothing.
_WIDEST_FOR_ONE_DA = 2
_OXIDATION_ODDS = {1: _COMMON, 2: _OCCASIONAL, 3: _RARE}

# Physical: what precedes the cut of Lys-C and Kgp, IgdE and papain above the hinge's disulfides,
# and of IdeS and pepsin below them.
_ABOVE_THE_BONDS = re.compile(r"(?:KSCDK|KSCDKT|KSCDKTH|VPRDCG|IEPR)$")
_BELOW_THE_BONDS = re.compile(r"(?:P[EN][LFJ][LJ]G|PPVA|PAP[EN][LFJ][LJ]?)$")
# Enough residues to find an Fd's end again.
_END_RESIDUES = 8

Edit = Callable[[IntactMass], IntactMass]
# Edits that exclude one another, with their odds.
Choices = list[tuple[float, Edit]]


@dataclass(frozen=True)
class _Table:
    """Forms as `shifts` in mass and `odds`. Row i is `base` with edit `picks[i, g]` of group g."""

    base: IntactMass
    groups: Sequence[Choices]
    picks: NDArray[np.int_]
    shifts: Doubles
    odds: Doubles

    def form(self, row: int) -> IntactMass:
        form = self.base
        for choices, pick in zip(self.groups, self.picks[row], strict=True):
            form = choices[pick][1](form)
        return form


class Forms:
    """Every likely form of a molecule, by rising `errors`: its mass less the measured one, in Da.

    `priors` add up to one. `digest_cysteine` is the likeliest alkylation, if there was any.
    """

    def __init__(
        self, chains: Sequence[Scaffold], intact: IntactMass, digest_cysteine: Modification | None
    ) -> None:
        self._tables: list[tuple[str, _Table]] = []
        errors, odds = [], []
        endings = _endings(chains, intact).items()
        for (base, base_odds), (ending, ending_odds) in product(_bases(chains, intact), endings):
            mass, sites = weigh_sequences(chains, replace(base, ends_with=ending))
            table = _table(sites, base, digest_cysteine)
            self._tables.append((ending, table))
            errors.append(mass + table.shifts - intact.mass)
            odds.append(base_odds * ending_odds * table.odds)
        self._starts = np.cumsum([0, *map(len, errors)])
        self._order = np.argsort(np.concatenate(errors), kind="stable")
        self.errors: Doubles = np.concatenate(errors)[self._order]
        self.priors: Doubles = np.concatenate(odds)[self._order]
        self.priors /= self.priors.sum()

    def form(self, index: int) -> IntactMass:
        row = self._order[index]
        number = np.searchsorted(self._starts, row, side="right") - 1
        ending, table = self._tables[number]
        return replace(table.form(row - self._starts[number]), ends_with=ending)


def without_slight_changes(form: IntactMass) -> IntactMass:
    """The form without its changes of 1 Da, which a tolerance of as much cannot tell from it."""
    slight = _BY_ONE_ODDS | _ISOTOPE_ODDS
    return replace(form, changes=tuple(each for each in form.changes if (each,) not in slight))


def nearest_declared(chains: Sequence[Scaffold], intact: IntactMass) -> tuple[IntactMass, float]:
    """Of the forms that the user declared, the nearest to the measured mass, and what it weighs.

    There are several if she gave several glycoforms, or did not say where the hinge was cut.
    """
    weighed = []
    for ending, odds in _endings(chains, intact).items():
        if odds >= 1:
            mass, sites = weigh_sequences(chains, replace(intact, ends_with=ending))
            for glycans in _declared_glycoforms(intact):
                form = replace(intact, ends_with=ending, glycans=glycans)
                weighed.append((form, mass + carried_mass(sites, form)))
    return min(weighed, key=lambda pair: abs(pair[1] - intact.mass))


def _bases(chains: Sequence[Scaffold], intact: IntactMass) -> list[tuple[IntactMass, float]]:
    """The changes that alter what the other changes weigh, with their odds."""
    bases = [(intact, 1.0)]
    is_alkylated = any(map(is_written_alkylated, chains)) and not intact.molecule.is_paired
    if is_alkylated and Change.UNALKYLATED not in intact.changes:
        changes = tuple(sorted([*intact.changes, Change.UNALKYLATED]))
        bases.append((replace(intact, changes=changes), _COMMON))
    if not intact.average or intact.mass < _HEAVIEST_RESOLVED_DA:
        bases += [(replace(b, average=not b.average), odds * _OTHER_SCALE) for b, odds in bases]
    return bases


def _endings(chains: Sequence[Scaffold], intact: IntactMass) -> dict[str, float]:
    """The last residues that an Fd may have, with their odds. Nothing stands for an uncut chain."""
    heavy = next((chain.residues for chain in chains if hinge(chain.residues)), "")
    if not intact.molecule.is_cut or not heavy:
        return {intact.ends_with: 1.0}
    usual = {
        Molecule.FD: (_ABOVE_THE_BONDS, _BELOW_THE_BONDS),
        Molecule.FAB: (_ABOVE_THE_BONDS,),
        Molecule.FAB2: (_BELOW_THE_BONDS,),
    }[intact.molecule]
    endings = {}
    for last in hinge(heavy):
        ending = heavy[: last + 1][-_END_RESIDUES:]
        is_usual = last + 1 == len(heavy) or any(site.search(ending) for site in usual)
        endings[ending] = 1.0 if is_usual else _RARE
    if intact.ends_with:
        others = (ending for ending in endings if not ending.endswith(intact.ends_with))
        return {end: endings[end] * _CONTRADICTING for end in others} | {intact.ends_with: 1.0}
    # In a hinge that no known protease cuts, any place is as likely as another.
    return endings if 1.0 in endings.values() else dict.fromkeys(endings, 1.0)


def _glycoforms(odds: Mapping[str, float], count: int) -> dict[tuple[str, ...], float]:
    """Each way to put `count` glycans on one molecule. The commonest keeps its odds throughout."""
    top = max(odds.values(), default=1)
    return {
        (GLYCAN_JOIN.join(chosen),): top * prod(odds[name] / top for name in chosen)
        for chosen in combinations_with_replacement(odds, count)
    }


def _declared_glycoforms(intact: IntactMass) -> list[tuple[str, ...]]:
    """A glycan named alone is on each heavy chain, beside itself or any other so named."""
    alone = {name: 1.0 for name in intact.glycans if GLYCAN_JOIN not in name}
    whole = [(name,) for name in intact.glycans if name not in alone]
    return [*_glycoforms(alone, intact.molecule.copies), *whole] or [()]


def _choices(
    edit: Callable[[Any, IntactMass], IntactMass],
    declared: Sequence[Any],
    others: Mapping[Any, float],
    stated: bool,
) -> Choices:
    """The `declared` values of one setting and then the `others`, each as an edit."""
    odds = dict.fromkeys(declared, 1.0)
    for value, usual in others.items():
        odds.setdefault(value, usual * _CONTRADICTING if stated else usual)
    return [(each, partial(edit, value)) for value, each in odds.items()]


def _changes(intact: IntactMass, others: Mapping[tuple[Change, ...], float]) -> Choices:
    """Sets of changes that exclude one another."""
    family = {change for changes in others for change in changes}

    def edit(changes: tuple[Change, ...], form: IntactMass) -> IntactMass:
        kept = (change for change in form.changes if change not in family)
        return replace(form, changes=tuple(sorted([*kept, *changes])))

    declared = tuple(sorted(change for change in intact.changes if change in family))
    alternatives = {tuple(sorted(changes)): odds for changes, odds in others.items()}
    return _choices(edit, [declared], {(): 1.0, **alternatives}, stated=bool(declared))


def _cysteine_states(sites: Sites, intact: IntactMass, digest: Modification | None) -> Choices:
    def edit(state: tuple[int, Modification | None], form: IntactMass) -> IntactMass:
        bonds = intact.disulfides if state[0] == sites.bonds(intact) else state[0]
        return replace(form, disulfides=bonds, cysteine=state[1])

    most = sites.cysteines // 2
    if intact.molecule.is_paired:
        counts = dict.fromkeys(range(most), _RARE) | {most: 1.0}
    else:
        counts = dict.fromkeys(range(most), _OCCASIONAL) | {min(1, most): _COMMON, most: _COMMON}
    others = {(count, intact.cysteine): odds for count, odds in counts.items()}
    if sites.cysteines and not intact.molecule.is_paired:
        others |= {(0, reagent): _RARE for reagent in (CARBAMIDOMETHYL, CARBOXYMETHYL)}
        others |= {(0, digest): _COMMON, (0, None): _COMMON}
    stated = intact.disulfides is not None or intact.cysteine is not None
    return _choices(edit, [(sites.bonds(intact), intact.cysteine)], others, stated)


def _n_termini(sites: Sites, intact: IntactMass) -> Choices:
    first = sites.first_residues
    others: dict[tuple[Change, ...], float] = {}
    if "Q" in first or "E" in first:
        others[(Change.PYROGLUTAMATE,)] = _EXPECTED if "Q" in first else _COMMON
    if first and not intact.molecule.is_paired:
        others[(Change.ACETYL,)] = _COMMON
    if "M" in first:
        others |= {(Change.MET_LOSS,): _COMMON, (Change.MET_LOSS, Change.ACETYL): _COMMON}
    return _changes(intact, others)


def _c_termini(sites: Sites, intact: IntactMass) -> Choices:
    def edit(state: tuple[bool, bool], form: IntactMass) -> IntactMass:
        lost, one_kept = state
        changes: list[Change] = [each for each in form.changes if each is not Change.LYSINE]
        changes += [Change.LYSINE] if one_kept else []
        return replace(form, lysine_loss=lost, changes=tuple(sorted(changes)))

    others = {}
    if sites.terminal_lysines:
        # A secreted chain, as a glycosylated one is, seldom keeps it.
        others = {(False, False): 1.0, (True, False): _EXPECTED if sites.sequons else _COMMON}
    if sites.terminal_lysines > 1:
        others[True, True] = _OCCASIONAL
    declared = intact.lysine_loss, Change.LYSINE in intact.changes
    return _choices(edit, [declared], others, stated=any(declared))


def _glycosylation(sites: Sites, intact: IntactMass) -> Choices:
    copies = intact.molecule.copies
    others: dict[tuple[str, ...], float] = {(): 1.0}
    if sites.sequons:
        others |= _glycoforms(_GLYCAN_ODDS, copies)
    # A second site, as in a fifth of variable domains.
    if sites.sequons > copies:
        commonest = {
            name: odds * _OCCASIONAL for name, odds in _GLYCAN_ODDS.items() if odds >= _COMMON
        }
        others |= _glycoforms(commonest, 2 * copies)
    return _choices(
        lambda glycans, form: replace(form, glycans=glycans),
        _declared_glycoforms(intact),
        others,
        stated=bool(intact.glycans),
    )


def _groups(sites: Sites, intact: IntactMass, digest: Modification | None) -> Iterator[Choices]:
    """Independent sets of choices, each beginning with a declared one."""
    yield _glycosylation(sites, intact)
    yield _cysteine_states(sites, intact, digest)
    yield _n_termini(sites, intact)
    yield _c_termini(sites, intact)
    oxidations = {n: odds for n, odds in _OXIDATION_ODDS.items() if n <= sites.oxidisable}
    yield _changes(intact, {(Change.OXIDATION,) * n: odds for n, odds in oxidations.items()})
    yield _changes(intact, _ADDUCT_ODDS)
    if sites.cysteines % 2:
        yield _changes(intact, {(Change.CYSTEINYLATION,): _RARE})
    if sites.written_mass:
        yield _changes(intact, {(Change.UNMODIFIED,): _COMMON})
    if intact.window < _WIDEST_FOR_ONE_DA:
        yield _changes(intact, _BY_ONE_ODDS | ({} if intact.average else _ISOTOPE_ODDS))


@lru_cache(maxsize=256)
def _table(sites: Sites, intact: IntactMass, digest: Modification | None) -> _Table:
    base = replace(intact, glycans=_declared_glycoforms(intact)[0])
    groups = list(_groups(sites, intact, digest))
    base_mass = carried_mass(sites, base)
    shifts, odds = np.array([base_mass]), np.ones(1)
    surprises, picks = np.zeros(1, int), np.zeros((1, 0), int)
    for choices in groups:
        added = np.array([carried_mass(sites, edit(base)) - base_mass for _, edit in choices])
        own_odds = np.array([each for each, _ in choices])
        is_surprise = own_odds < 1
        is_coincidence = np.outer(surprises > 0, is_surprise)
        joint = np.outer(odds, own_odds) * np.where(is_coincidence, _COINCIDENCE, 1)
        earlier, picked = np.nonzero(joint >= _LEAST_ODDS)
        shifts, odds = shifts[earlier] + added[picked], joint[earlier, picked]
        surprises = surprises[earlier] + is_surprise[picked]
        picks = np.column_stack([picks[earlier], picked])
    return _Table(base, groups, picks, shifts, odds)
