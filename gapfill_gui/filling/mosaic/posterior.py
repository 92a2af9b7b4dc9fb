"""One probability for each fill, from homologs, mass, reads and spectra together."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from gapfill_gui.filling.mass_target import Doubles
from gapfill_gui.filling.mosaic.finalists import Finalists
from gapfill_gui.filling.results import ResidueSource
from gapfill_gui.filling.site import Evidence, GapSite
from gapfill_gui.sequences.residues import merge_isoleucine
from gapfill_gui.sequences.types import Scaffold


@dataclass(frozen=True)
class FillSupport:
    """The reads or spectra that agree with a fill, and the residues that they show."""

    witnesses: int
    covered: Sequence[bool]


@dataclass(frozen=True)
class Posterior:
    """`probabilities` run from the best fill down, and leave `unlisted` to all other fills.

    `testimony` is keyed by fills with I written L.
    """

    probabilities: dict[str, float]
    unlisted: float
    testimony: dict[str, dict[ResidueSource, FillSupport]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()


def _ranked(weights: dict[str, float], total: float) -> dict[str, float]:
    order = sorted(weights, key=lambda fill: (-weights[fill], fill))
    return {fill: weights[fill] / total for fill in order}


def without_evidence(finalists: Finalists) -> Posterior:
    total = sum(finalists.weights.values()) + finalists.unlisted
    return Posterior(_ranked(finalists.weights, total), finalists.unlisted / total)


class _Priors:
    """Weights of fills with I and L as one letter, each worked out once."""

    def __init__(self, finalists: Finalists) -> None:
        self._finalists = finalists
        self._known: dict[str, float] = {}

    def __call__(self, fills: Sequence[str]) -> Doubles:
        merged = [merge_isoleucine(fill) for fill in fills]
        new = list(set(merged) - self._known.keys())
        self._known.update(zip(new, self._finalists.weigh(new, either_leucine=True), strict=True))
        return np.array([self._known[fill] for fill in merged]) / self._finalists.total

    def log(self, fills: Sequence[str]) -> Doubles:
        with np.errstate(divide="ignore"):
            return np.log(self(fills))


def _spell_out(
    finalists: Finalists, merged: dict[str, float], asked: Sequence[str]
) -> dict[str, float]:
    """Share each fill's probability among its I/L spellings, as homologs would have them."""
    spellings = list(
        dict.fromkeys([*asked, *(s for m in merged for s in finalists.model.spellings(m))])
    )
    spellings = [spelling for spelling in spellings if merge_isoleucine(spelling) in merged]
    weights = finalists.model.probabilities(spellings).tolist()
    totals: dict[str, float] = defaultdict(float)
    for spelling, weight in zip(spellings, weights, strict=True):
        totals[merge_isoleucine(spelling)] += weight
    return {
        spelling: merged[key] * weight / totals[key]
        for spelling, weight in zip(spellings, weights, strict=True)
        if totals[key := merge_isoleucine(spelling)]
    }


def _looking_up(fills: Sequence[str], values: Doubles) -> Callable[[Sequence[str]], Doubles]:
    known = dict(zip(fills, values.tolist(), strict=True))
    return lambda some: np.array([known[fill] for fill in some])


def with_evidence(
    finalists: Finalists,
    evidence: Sequence[Evidence],
    where: tuple[Scaffold, int],
    flanks: tuple[str, str],
    ranks: int,
    asked: Sequence[str] = (),
) -> Posterior:
    """Each kind of evidence proposes fills; then all of it weighs all of them."""
    priors = _Priors(finalists)
    fills = list(dict.fromkeys(map(merge_isoleucine, without_evidence(finalists).probabilities)))
    for kind in evidence:
        site = GapSite(*where, finalists.chemistry, *flanks, fills, priors.log)
        fills = list(dict.fromkeys([*fills, *map(merge_isoleucine, kind.propose(site))]))
        fills = [fill for fill, prior in zip(fills, priors(fills), strict=True) if prior > 0]
    if not fills:
        return Posterior({}, 1.0)
    unlisted = max(1 - priors(fills).sum(), 0.1 * finalists.unlisted / finalists.total, 1e-12)
    scores, verdicts = priors.log(fills), {}
    for kind in evidence:
        # Each kind starts from what the others have left open, or a stretch that none of them
        # covers would be discounted once by each.
        so_far = scores - np.logaddexp.reduce([*scores, np.log(unlisted)])
        site = GapSite(*where, finalists.chemistry, *flanks, fills, _looking_up(fills, so_far))
        verdicts[kind.source] = kind.weigh(site, fills)
        scores = scores + verdicts[kind.source].log_ratio
    shares = np.exp(scores - np.logaddexp.reduce([*scores, np.log(unlisted)]))
    wanted = set(map(merge_isoleucine, asked))
    order = np.argsort(-scores, kind="stable").tolist()
    kept = [row for rank, row in enumerate(order) if rank < 2 * ranks or fills[row] in wanted]
    spelled = _spell_out(finalists, {fills[row]: float(shares[row]) for row in kept}, asked)
    testimony = {
        fills[row]: {
            s: FillSupport(int(v.witnesses[row]), v.covered[row]) for s, v in verdicts.items()
        }
        for row in kept
    }
    notes = tuple(verdict.note for verdict in verdicts.values() if verdict.note)
    return Posterior(_ranked(spelled, 1.0), max(1 - sum(spelled.values()), 0.0), testimony, notes)
