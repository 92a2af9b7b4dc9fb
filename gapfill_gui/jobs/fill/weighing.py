"""What an intact mass made of a chain's fills, and the other chain that it may include."""

from collections.abc import Sequence
from dataclasses import dataclass

from gapfill_gui.filling.intact import IntactMass
from gapfill_gui.filling.results import Candidate
from gapfill_gui.jobs.fill.entry import ScaffoldEntry
from gapfill_gui.sequences.types import Scaffold


@dataclass(frozen=True)
class ChosenFill:
    """A fill of the named scaffold's gap, by index, that would not be first without the mass."""

    scaffold: str
    gap: int
    fill: Candidate


@dataclass(frozen=True)
class Explanation:
    """One way to meet the mass: a `form` of the molecule, with the first fills or `chosen` ones.

    `error` is the molecule's mass less the measured one, in Da.
    """

    form: IntactMass
    chosen: tuple[ChosenFill, ...]
    probability: float
    error: float


@dataclass(frozen=True)
class Weighing:
    """An intact mass, given with the scaffold named `owner`, beside one chain's fills.

    By gap, `unaided` has the first fill without the mass, and `best` the likeliest with it.
    `partner` is the other chain with its fills, some of which the mass chose if `partner_aided`.
    `fault` says why the mass could not be used.
    """

    intact: IntactMass
    owner: str
    fault: str = ""
    unaided: tuple[Candidate, ...] = ()
    best: tuple[Candidate, ...] = ()
    explanations: tuple[Explanation, ...] = ()
    partner: Scaffold | None = None
    partner_aided: bool = False


def holds_a_pair(entry: ScaffoldEntry) -> bool:
    """Whether its intact mass is that of a heavy and a light chain together."""
    return bool(entry.intact and entry.intact.molecule.is_paired)


def partners(entries: Sequence[ScaffoldEntry]) -> dict[str, ScaffoldEntry]:
    """By a scaffold's name, the other chain of the Fab or IgG whose mass bears on it.

    That is its own intact mass or, if it has none, one that was given with the other chain.
    """
    found = {}
    for owner in filter(holds_a_pair, entries):
        others = [entry for entry in entries if entry is not owner]
        assert owner.intact
        named = [entry for entry in others if entry.scaffold.name == owner.intact.partner]
        if len(possible := named or others) == 1:
            found[owner.scaffold.name] = possible[0]
            if not possible[0].intact:
                found.setdefault(possible[0].scaffold.name, owner)
    return found
