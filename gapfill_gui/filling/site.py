"""How measurements of the sample itself, reads and spectra, enter a fill's probability."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.filling.chemistry.counts import ChemistryCounts
from gapfill_gui.filling.chemistry.variants import ModificationPrior
from gapfill_gui.filling.mass_target import MassTarget
from gapfill_gui.filling.results import ResidueSource, WIon
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.modifications import PlacedModification
from gapfill_gui.sequences.types import Gap, GapMass, Scaffold

# The natural log of each fill's probability.
LogPrior = Callable[[Sequence[str]], Doubles]


@dataclass(frozen=True)
class GapSite:
    """A gap as evidence sees it.

    `left` and `right` run to the chain's ends, with the other gaps' likeliest fills in lower case.
    `fills` are those listed so far, best first. `log_prior` gives the log-probability of any
    fills from homologs, length and mass: minus infinity for one that the gap rules out.
    `modifications` says how a fill may be modified, and `target` which forms meet the gap's mass.
    """

    scaffold: Scaffold
    gap_index: int
    modifications: ModificationPrior
    target: MassTarget | None
    left: str
    right: str
    fills: Sequence[str]
    log_prior: LogPrior

    @property
    def gap(self) -> Gap:
        return self.scaffold.gaps[self.gap_index]

    @property
    def chemistry(self) -> Chemistry:
        return self.modifications.chemistry


@dataclass(frozen=True)
class EvidenceWeights:
    """What one kind of evidence says of each of some fills.

    `log_ratio` is its log-likelihood under the fill, against that under a fill that nobody
    listed. `counts` are of agreeing reads or spectra; `covered` marks the residues they show.
    `note` tells the user why the evidence counts for less than it might. Evidence that can
    place modifications gives each fill's likeliest `modifications`, or None where it shows nothing.
    Evidence that can tell I from L gives the `w_ions` of the fill in any row that is asked for.
    Evidence that only leans to one gives that fill's log-odds of `isoleucine`, by position.
    """

    log_ratio: Doubles
    counts: Sequence[int]
    covered: Sequence[Sequence[bool]]
    note: str = ""
    modifications: Sequence[tuple[PlacedModification, ...] | None] = ()
    w_ions: Callable[[int], Iterable[WIon]] | None = None
    isoleucine: Callable[[int], Doubles] | None = None

    @classmethod
    def silent(cls, fills: Sequence[str], note: str = "") -> "EvidenceWeights":
        """Weights that change no probability."""
        nothing = [[False] * len(fill) for fill in fills]
        return cls(np.zeros(len(fills)), [0] * len(fills), nothing, note)


class Evidence(Protocol):
    """A kind of measurement that proposes fills and weighs them, with I and L as one.

    A fill's posterior is its prior times the likelihood ratio from each kind.
    """

    @property
    def source(self) -> ResidueSource:
        """What the residues that it shows are said to rest on."""

    @property
    def chemistry_counts(self) -> ChemistryCounts:
        """The modifications that it shows anywhere in the sample."""

    def propose(self, site: GapSite) -> Sequence[str]:
        """Fills that homologs may not have suggested. Those that the gap rules out are dropped."""

    def weigh(self, site: GapSite, fills: Sequence[str]) -> EvidenceWeights:
        """The likelihood ratios of all the fills listed or proposed, by any kind of evidence.

        Here `site.log_prior` answers only for `fills`, and includes the kinds weighed before.
        """


@runtime_checkable
class MeasuresGaps(Protocol):
    """Evidence that can weigh a gap before any fill is sought."""

    def gap_masses(self, scaffold: Scaffold, chemistry: Chemistry) -> dict[int, GapMass]:
        """By gap index, the masses that it has for gaps without an exact one."""


def surroundings(scaffold: Scaffold, gap_index: int, fills: Sequence[str]) -> tuple[str, str]:
    """All that lies on each side of a gap, with the other gaps' fills in lower case."""
    left = (scaffold.flanks(i)[0] + fills[i].lower() for i in range(gap_index))
    right = (fills[i].lower() + scaffold.flanks(i)[1] for i in range(gap_index + 1, len(fills)))
    nearest_left, nearest_right = scaffold.flanks(gap_index)
    return "".join(left) + nearest_left, nearest_right + "".join(right)
