"""Holding a chain's fills against an intact mass, which reweighs them and forces none."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from gapfill_gui.common.errors import InputError
from gapfill_gui.common.progress import Progress
from gapfill_gui.filling.comparing import same_fill
from gapfill_gui.filling.intact import IntactMass, as_weighed, check_state
from gapfill_gui.filling.intact_forms import nearest_declared
from gapfill_gui.filling.intact_posterior import MOST_BY_MASS, FilledChain, Fills, IntactPosterior
from gapfill_gui.filling.results import Candidate, GapResult, ScaffoldResult
from gapfill_gui.jobs.fill.assembled import with_assembled_fills, within_remainders
from gapfill_gui.jobs.fill.entry import Accepted, ScaffoldEntry, accept
from gapfill_gui.jobs.fill.prepared import PreparedInputs
from gapfill_gui.jobs.fill.review import Review
from gapfill_gui.jobs.fill.weighing import ChosenFill, Explanation, Weighing, holds_a_pair
from gapfill_gui.sequences.gap_text import check_gap
from gapfill_gui.sequences.types import GapMass, Scaffold

# Set by hand: more fills a gap than are listed, as an intact mass can single out an unlikely one,
# and how many more are sought by their mass.
_FILLS_WEIGHED, _FILLS_SOUGHT = 100, 10
# Set by hand: past the first few, an explanation is listed only from this probability.
_LEAST_EXPLANATIONS, _MOST_EXPLANATIONS, _EXPLAINS_FROM = 3, 12, 0.001
# Physical: the ratio of average to monoisotopic mass in proteins of usual composition.
_AVERAGE_RATIO = 1.00063
# Set by hand: how far a peptide strays from that ratio.
_RATIO_SPREAD = 0.0002


def with_intact_mass(
    prepared: PreparedInputs, review: Review, partner: Review | None, progress: Progress
) -> Review:
    """The review reweighed by its entry's intact mass or, failing that, by its partner's."""
    owner = review if review.entry.intact or not partner else partner
    if not (intact := owner.entry.intact):
        return review
    # In the same order for both chains, so that they reach the same answer.
    reviews = [owner]
    if partner and intact.molecule.is_paired:
        reviews.append(partner if owner is review else review)
    mine = 0 if owner is review else 1
    try:
        _check(reviews, intact)
    except InputError as fault:
        return replace(review, weighing=Weighing(intact, owner.scaffold.name, str(fault)))
    chains = _with_more_fills(prepared, reviews, intact, progress)
    for place, each in enumerate(reviews[1:], 1):
        if each.entry.intact and not holds_a_pair(each.entry):
            chains[place] = _reweighed_alone(chains[place], each)
    posterior = IntactPosterior(chains, intact, review.chemistry.cysteine)
    # An accepted fill keeps the figures that it had while no fill was accepted.
    unbound = posterior
    if any(review.entry.fills):
        free = [chain.reopened() for chain in chains]
        unbound = IntactPosterior(free, intact, review.chemistry.cysteine)
    gaps = [
        (unbound if accepted else posterior).gap_result(mine, index)
        for index, accepted in enumerate(review.entry.fills)
    ]
    weighing = _weighing(posterior, chains, mine, gaps, intact)
    return _shortened(review, gaps, weighing, prepared.settings.ranks)


def applied(
    entry: ScaffoldEntry, weighing: Weighing, each: Explanation, basis: str
) -> ScaffoldEntry:
    """Any entry with its part of an explanation: the form declared, and the fills accepted."""
    name = entry.scaffold.name
    fills = {c.gap: Accepted(c.fill, basis=basis) for c in each.chosen if c.scaffold == name}
    entry = accept(entry, fills) if fills else entry
    return replace(entry, intact=each.form) if name == weighing.owner else entry


def _check(reviews: Sequence[Review], intact: IntactMass) -> None:
    if intact.molecule.is_paired and len(reviews) < 2:
        raise InputError("It is of two chains. Add the other one, or name it as the partner.")
    for review in reviews:
        if not all(review.fills()):
            raise InputError(f"A gap of {review.scaffold.name} has no fill yet.")
    check_state([as_weighed(each.scaffold, each.fills()) for each in reviews], intact)


def _with_more_fills(
    prepared: PreparedInputs, reviews: Sequence[Review], intact: IntactMass, progress: Progress
) -> list[FilledChain]:
    """Each chain with many fills a gap, among them the accepted ones."""
    settings, chains = prepared.settings, []
    for review in reviews:
        assert review.result
        result = review.result
        if settings.filler_type.gives_probabilities:
            result = prepared.fill(review.scaffold, max(settings.ranks, _FILLS_WEIGHED), progress)
            has_spectra = prepared.spectra is not None
            result = with_assembled_fills(result, review.entry, has_spectra, prepared.rate)
            more = [*review.rated, *_sought(prepared, review, reviews, intact, progress)]
            result = _including(result, within_remainders(more, result, review.entry))
        chains.append(FilledChain(result, review.fills(best=False)))
    return chains


def _sought(
    prepared: PreparedInputs,
    review: Review,
    reviews: Sequence[Review],
    intact: IntactMass,
    progress: Progress,
) -> Iterator[tuple[int, Candidate]]:
    """Fills that weigh what is left for the only gap in question, rated without that mass."""
    scaffold = review.scaffold
    unweighed = [index for index, gap in enumerate(scaffold.gaps) if not gap.mass]
    still_open = [index for index in unweighed if not review.entry.fills[index]] or unweighed
    if len(still_open) != 1:
        return
    (index,) = still_open
    first = review.fills()[index]
    assert first
    _, weighed = nearest_declared(
        [as_weighed(each.scaffold, each.fills()) for each in reviews], intact
    )
    copies = intact.molecule.copies
    left = intact.scale.weigh(first.sequence) + (intact.mass - weighed) / copies
    uncertainty = intact.window / copies
    if intact.average != review.chemistry.average:
        left *= 1 / _AVERAGE_RATIO if intact.average else _AVERAGE_RATIO
        uncertainty += _RATIO_SPREAD * abs(left)
    gaps = list(scaffold.gaps)
    try:
        gaps[index] = check_gap(replace(gaps[index], mass=GapMass(left, 2, uncertainty)))
    except InputError:
        return
    found = prepared.fill(replace(scaffold, gaps=tuple(gaps)), _FILLS_SOUGHT, progress)
    if sequences := [fill.sequence for fill in found.gaps[index].candidates]:
        yield from ((index, fill) for fill in prepared.rate_each(scaffold, index, sequences))


def _including(result: ScaffoldResult, more: Sequence[tuple[int, Candidate]]) -> ScaffoldResult:
    gaps = list(result.gaps)
    for index, fill in more:
        if not any(same_fill(fill, each) for each in gaps[index].candidates):
            gaps[index] = replace(gaps[index], candidates=(*gaps[index].candidates, fill))
    return replace(result, gaps=tuple(gaps))


def _reweighed_alone(chain: FilledChain, review: Review) -> FilledChain:
    """The other chain of a pair, given the mass that was measured of it alone."""
    assert review.entry.intact
    posterior = IntactPosterior([chain], review.entry.intact, review.chemistry.cysteine)
    gaps = tuple(posterior.gap_result(0, index) for index in range(len(chain.accepted)))
    return replace(chain, result=replace(chain.result, gaps=gaps))


def _weighing(
    posterior: IntactPosterior,
    chains: Sequence[FilledChain],
    mine: int,
    gaps: Sequence[GapResult],
    intact: IntactMass,
) -> Weighing:
    scaffolds = [chain.result.scaffold for chain in chains]

    def chosen(fills: Fills) -> Iterator[ChosenFill]:
        for scaffold, chain, own in zip(scaffolds, chains, fills, strict=True):
            for index, (first, fill) in enumerate(zip(chain.firsts, own, strict=True)):
                if not same_fill(first, fill):
                    yield ChosenFill(scaffold.name, index, fill)

    best = tuple(
        next((each for each in found.candidates if same_fill(each, fill)), fill)
        for found, fill in zip(gaps, posterior.best[mine], strict=True)
    )
    partner: Scaffold | None = None
    partner_aided = False
    if len(chains) > 1:
        other = 1 - mine
        partner = as_weighed(scaffolds[other], posterior.best[other])
        unaided = chains[other].reopened().firsts
        partner_aided = is_aided(intact, scaffolds[other], posterior.best[other], unaided)
    explanations = []
    for rank, each in enumerate(posterior.readings(_MOST_EXPLANATIONS)):
        if rank < _LEAST_EXPLANATIONS or each.probability >= _EXPLAINS_FROM:
            others = tuple(chosen(each.fills))
            probability = min(each.probability, MOST_BY_MASS if others else 1)
            explanations.append(Explanation(each.form, others, probability, each.error))
    return Weighing(
        intact,
        scaffolds[0].name,
        unaided=chains[mine].reopened().firsts,
        best=best,
        explanations=tuple(explanations),
        partner=partner,
        partner_aided=partner_aided,
    )


def is_aided(
    intact: IntactMass,
    scaffold: Scaffold,
    fills: Sequence[Candidate | None],
    unaided: Sequence[Candidate],
) -> bool:
    """Whether the intact mass may have had a part in choosing these fills.

    It may if one weighs otherwise than the gap's first, even if the user accepted it herself. It
    has if a gap's own mass was worked out from it, as in projects of format 1.
    """
    if any(gap.mass and gap.mass.uncertainty for gap in scaffold.gaps):
        return True
    pairs = zip(fills, unaided, strict=True)
    return not all(fill and intact.weighs_alike(fill, first) for fill, first in pairs)


def _shortened(review: Review, gaps: Sequence[GapResult], weighing: Weighing, ranks: int) -> Review:
    """The review with each gap's first fills, and today's figures for accepted ones past them."""
    assert review.result
    rated = tuple(
        (index, fill)
        for index, (found, accepted) in enumerate(zip(gaps, review.entry.fills, strict=True))
        for fill in found.candidates[ranks:]
        if same_fill(fill, accepted)
    )

    def shortened(found: GapResult) -> GapResult:
        if found.remainder is None:
            return found
        listed = found.candidates[:ranks]
        remainder = max(1 - sum(fill.probability or 0 for fill in listed), 0.0)
        return replace(found, candidates=listed, remainder=remainder)

    result = replace(review.result, gaps=tuple(map(shortened, gaps)))
    return replace(review, result=result, rated=(*rated, *review.rated), weighing=weighing)
