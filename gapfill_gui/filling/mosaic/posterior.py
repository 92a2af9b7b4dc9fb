"""One probability for each fill, from homologs, mass, reads and spectra together."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from gapfill_gui.common.probabilities import Doubles
from gapfill_gui.filling.evidence.spectra.w_ions import pooled
from gapfill_gui.filling.mosaic.gap_model import GapModel
from gapfill_gui.filling.mosaic.listed_fills import LEAST_UNLISTED_SHARE, ListedFills
from gapfill_gui.filling.results import ResidueSource, WIon
from gapfill_gui.filling.site import Evidence, EvidenceWeights, GapSite, LogPrior
from gapfill_gui.sequences.modifications import PlacedModification
from gapfill_gui.sequences.residues import merge_isoleucine
from gapfill_gui.sequences.types import Scaffold

# The site of one gap, given its fills so far and their prior.
_SiteWith = Callable[[Sequence[str], LogPrior], GapSite]
# What each kind of evidence has said. Two kinds may have one source.
_Weighed = list[tuple[ResidueSource, EvidenceWeights]]


@dataclass(frozen=True)
class FillSupport:
    """The number of reads or spectra that agree with a fill, and the residues that they show."""

    count: int
    covered: Sequence[bool]


@dataclass(frozen=True)
class Posterior:
    """The final probabilities of one gap's fills.

    `probabilities` run from the best fill down, and leave `unlisted` to all other fills.
    `support`, `w_ions` and the evidence's `modifications` are keyed by fills with I written L.
    """

    probabilities: dict[str, float]
    unlisted: float
    support: dict[str, dict[ResidueSource, FillSupport]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    modifications: dict[str, tuple[PlacedModification, ...]] = field(default_factory=dict)
    w_ions: dict[str, tuple[WIon, ...]] = field(default_factory=dict)


def without_evidence(listed: ListedFills) -> Posterior:
    """The posterior from homologs, length and mass alone."""
    total = sum(listed.weights.values()) + listed.unlisted
    return Posterior(_ranked(listed.weights, total), listed.unlisted / total)


def with_evidence(
    listed: ListedFills,
    evidence: Sequence[Evidence],
    where: tuple[Scaffold, int],
    flanks: tuple[str, str],
    ranks: int,
    asked: Sequence[str] = (),
) -> Posterior:
    """The posterior by Bayes' rule: each kind of evidence proposes fills, then all weigh them all.

    Evidence sees I as L. The fills that were `asked` about are kept, however unlikely.
    """

    def site_with(fills: Sequence[str], log_prior: LogPrior) -> GapSite:
        return GapSite(*where, listed.modifications, listed.target, *flanks, fills, log_prior)

    prior = _MergedPrior(listed)
    fills = _distinct(list(without_evidence(listed).probabilities))
    for kind in evidence:
        fills = _distinct([*fills, *kind.propose(site_with(fills, prior.log))])
        fills = [fill for fill, chance in zip(fills, prior(fills), strict=True) if chance > 0]
    if not fills:
        return Posterior({}, 1.0)
    least_unlisted = LEAST_UNLISTED_SHARE * listed.unlisted / listed.total
    log_unlisted = np.log(max(1 - prior(fills).sum(), least_unlisted, 1e-12))
    scores, weighed = _weigh_in_turn(evidence, site_with, fills, prior.log(fills), log_unlisted)
    notes = tuple(weights.note for _, weights in weighed if weights.note)
    if not any(weights.log_ratio.any() for _, weights in weighed):
        # Silent evidence changes nothing, not even how I and L are summed.
        return replace(without_evidence(listed), notes=notes)
    shares = np.exp(_normalised(scores, log_unlisted))

    wanted = set(map(merge_isoleucine, asked))
    order = np.argsort(-scores, kind="stable").tolist()
    kept = [row for rank, row in enumerate(order) if rank < 2 * ranks or fills[row] in wanted]
    readers = [weights.w_ions for _, weights in weighed if weights.w_ions]
    w_ions = {fills[row]: pooled(ion for read in readers for ion in read(row)) for row in kept}
    merged = {fills[row]: float(shares[row]) for row in kept}
    leaning = [weights.isoleucine for _, weights in weighed if weights.isoleucine]
    isoleucine = {
        fills[row]: sum((lean(row) for lean in leaning), np.zeros(len(fills[row])))
        for row in kept
        if "L" in fills[row]
    }
    spelled = _spell_out(listed.model, merged, asked, w_ions, isoleucine)
    return Posterior(
        _ranked(spelled),
        max(1 - sum(spelled.values()), 0.0),
        {fills[row]: _support(weighed, row) for row in kept},
        notes,
        {
            fill: placed
            for _, weights in weighed
            for fill, placed in zip(fills, weights.modifications, strict=False)
            if placed is not None
        },
        w_ions,
    )


class _MergedPrior:
    """Fills' probabilities before the evidence, with I and L as one, each worked out once."""

    def __init__(self, listed: ListedFills) -> None:
        self._listed = listed
        self._known: dict[str, float] = {}

    def __call__(self, fills: Sequence[str]) -> Doubles:
        merged = [merge_isoleucine(fill) for fill in fills]
        new = list(set(merged) - self._known.keys())
        self._known.update(zip(new, self._listed.weigh(new, either_leucine=True), strict=True))
        return np.array([self._known[fill] for fill in merged]) / self._listed.total

    def log(self, fills: Sequence[str]) -> Doubles:
        with np.errstate(divide="ignore"):
            return np.log(self(fills))


def _weigh_in_turn(
    evidence: Sequence[Evidence],
    site_with: _SiteWith,
    fills: Sequence[str],
    scores: Doubles,
    log_unlisted: float,
) -> tuple[Doubles, _Weighed]:
    """The log priors `scores` plus every log-likelihood ratio, and what each kind has said."""
    weighed = []
    for kind in evidence:
        # Each kind starts from what the others have left open, or a stretch that none of them
        # covers would be discounted once by each.
        so_far = _looking_up(fills, _normalised(scores, log_unlisted))
        weights = kind.weigh(site_with(fills, so_far), fills)
        weighed.append((kind.source, weights))
        scores = scores + weights.log_ratio
    return scores, weighed


def _normalised(scores: Doubles, log_unlisted: float) -> Doubles:
    return scores - np.logaddexp.reduce([*scores, log_unlisted])


def _looking_up(fills: Sequence[str], values: Doubles) -> LogPrior:
    known = dict(zip(fills, values.tolist(), strict=True))
    return lambda some: np.array([known[fill] for fill in some])


def _distinct(fills: Sequence[str]) -> list[str]:
    """With I written L, each once, in their order."""
    return list(dict.fromkeys(map(merge_isoleucine, fills)))


def _support(weighed: _Weighed, row: int) -> dict[ResidueSource, FillSupport]:
    support: dict[ResidueSource, FillSupport] = {}
    for source, weights in weighed:
        count, covered = int(weights.counts[row]), weights.covered[row]
        if other := support.get(source):
            count, covered = count + other.count, np.logical_or(covered, other.covered).tolist()
        support[source] = FillSupport(count, covered)
    return support


def _spell_out(
    model: GapModel,
    merged: dict[str, float],
    asked: Sequence[str],
    w_ions: dict[str, tuple[WIon, ...]],
    isoleucine: dict[str, Doubles],
) -> dict[str, float]:
    """Share each fill's probability among its I/L spellings, by homologs and by the evidence."""
    likely = (
        spelling
        for fill in merged
        for spelling in model.spellings(fill, [ion.position for ion in w_ions[fill]])
    )
    spellings = [s for s in dict.fromkeys([*asked, *likely]) if merge_isoleucine(s) in merged]
    against = [
        sum(ion.log_odds for ion in w_ions[merge_isoleucine(s)] if s[ion.position] != ion.residue)
        - sum(isoleucine[merge_isoleucine(s)][at] for at, letter in enumerate(s) if letter == "I")
        for s in spellings
    ]
    weights = (model.probabilities(spellings) * np.exp(-np.array(against, float))).tolist()
    totals: dict[str, float] = defaultdict(float)
    for spelling, weight in zip(spellings, weights, strict=True):
        totals[merge_isoleucine(spelling)] += weight
    return {
        spelling: merged[key] * weight / totals[key]
        for spelling, weight in zip(spellings, weights, strict=True)
        if totals[key := merge_isoleucine(spelling)]
    }


def _ranked(weights: dict[str, float], total: float = 1.0) -> dict[str, float]:
    order = sorted(weights, key=lambda fill: (-weights[fill], fill))
    return {fill: weights[fill] / total for fill in order}
