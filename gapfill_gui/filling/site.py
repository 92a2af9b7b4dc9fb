"""How measurements of the sample itself, reads and spectra, enter a fill's probability."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from gapfill_gui.filling.results import ResidueSource
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.types import Scaffold


@dataclass(frozen=True)
class GapSite:
    """A gap as evidence sees it.

    `left` and `right` run to the chain's ends, with the other gaps' likeliest fills in lower case.
    `fills` are the finalists so far, best first. `log_prior` gives the log-probability of any
    fills from homologs, length and mass: minus infinity for one that the gap rules out.
    """

    scaffold: Scaffold
    gap_index: int
    chemistry: Chemistry
    left: str
    right: str
    fills: Sequence[str]
    log_prior: Callable[[Sequence[str]], NDArray[np.float64]]


@dataclass(frozen=True)
class EvidenceWeights:
    """What one kind of evidence says of each of some fills.

    `log_ratio` is its log-likelihood under the fill, against that under a fill that nobody
    listed. `witnesses` counts agreeing reads or spectra; `covered` marks the residues they show.
    `note` tells the user why the evidence counts for less than it might.
    """

    log_ratio: NDArray[np.float64]
    witnesses: Sequence[int]
    covered: Sequence[Sequence[bool]]
    note: str = ""

    @classmethod
    def silent(cls, fills: Sequence[str], note: str = "") -> "EvidenceWeights":
        nothing = [[False] * len(fill) for fill in fills]
        return cls(np.zeros(len(fills)), [0] * len(fills), nothing, note)


class Evidence(Protocol):
    """Posterior = prior x likelihood ratios, over the model's finalists and all proposals."""

    @property
    def source(self) -> ResidueSource: ...

    def propose(self, site: GapSite) -> Sequence[str]: ...

    def weigh(self, site: GapSite, fills: Sequence[str]) -> EvidenceWeights: ...


def surroundings(scaffold: Scaffold, gap_index: int, fills: Sequence[str]) -> tuple[str, str]:
    """All that lies on each side of a gap, with the other gaps' fills in lower case."""
    left = (scaffold.flanks(i)[0] + fills[i].lower() for i in range(gap_index))
    right = (fills[i].lower() + scaffold.flanks(i)[1] for i in range(gap_index + 1, len(fills)))
    nearest_left, nearest_right = scaffold.flanks(gap_index)
    return "".join(left) + nearest_left, nearest_right + "".join(right)
