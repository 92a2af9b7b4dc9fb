"""The published method as a `Filler`: beam search for a length, reranked retrieval for a mass."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from itertools import islice

from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.filling.chemistry.sample import SampleChemistry
from gapfill_gui.filling.ensemble import scores
from gapfill_gui.filling.ensemble.decoding import (
    Placed,
    beam_search,
    log_probability,
    residue_probabilities,
)
from gapfill_gui.filling.ensemble.model import Ensemble
from gapfill_gui.filling.ensemble.retrieval import HomologText, Occurrences
from gapfill_gui.filling.ensemble.samples import FIRST, LAST, MIDDLE
from gapfill_gui.filling.ensemble.settings import SearchSettings
from gapfill_gui.filling.results import (
    Candidate,
    GapResult,
    ResidueSource,
    ScaffoldResult,
    check_fill,
)
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.types import Gap, Record, Scaffold

_NEEDS_MORE = (
    "The ensemble method needs a gap's exact length or its mass. "
    "Give one, or use the default method."
)
_NO_STRETCH = (
    "No homolog has a stretch of this mass{}, and the ensemble method takes such fills only from "
    "homologs. Use the default method."
)
_UNMODIFIED = "The ensemble method tries no variable modifications."
_UNSEEN = "No homolog has the first fill beside either flank: treat it as a guess."

# Covers the rounding of a sum that retrieval found exactly at the window's edge. Set by hand.
_ROUNDING_DA = 1e-4


@dataclass(frozen=True)
class _Proposal:
    """A fill that has been found, and not yet scored by the ensemble."""

    gap: Gap
    placed: Placed
    occurrences: Occurrences
    mass: float

    @property
    def error(self) -> float:
        return self.mass - self.gap.mass.value if self.gap.mass else 0.0

    @property
    def anchored(self) -> bool:
        """Whether a homolog has it beside either flank."""
        return bool(self.occurrences.after_left or self.occurrences.before_right)


class EnsembleFiller:
    """Fills gaps by the published method, with a trained ensemble. It gives scores.

    A gap of known length is filled by beam search, and one of known mass from the stretches of
    `homologs` with that mass. One with both is filled by mass, among stretches of that length.
    """

    gives_probabilities = False
    uses_evidence = False
    needs_training = True

    def __init__(
        self,
        ensemble: Ensemble,
        homologs: Sequence[Record],
        chemistry: Chemistry,
        ranks: int = 10,
        settings: SearchSettings | None = None,
    ) -> None:
        self._ensemble = ensemble
        self._homologs = HomologText(homologs)
        self._chemistry = chemistry
        self._ranks = ranks
        self._settings = settings or SearchSettings()

    def for_sample(self, sample: SampleChemistry) -> "EnsembleFiller":
        """Of the sample's chemistry, the published method has a use only for the cysteine."""
        filler = copy(self)
        filler._chemistry = sample.chemistry
        return filler

    def fill(self, scaffold: Scaffold, progress: Progress = UNWATCHED) -> ScaffoldResult:
        gaps = scaffold.gaps
        by_length = {i: gap.length for i, gap in enumerate(gaps) if gap.length and not gap.mass}
        searches = [(scaffold.flanks(index)[0], length) for index, length in by_length.items()]
        beams = beam_search(self._ensemble, searches, self._settings, progress)
        beam_fills = dict(zip(by_length, beams, strict=True))
        proposals = []
        for index, gap in enumerate(gaps):
            progress.report(index, len(gaps), "Searching the homologs")
            if gap.mass:
                proposals.append(self._worth_scoring(self._retrieve(scaffold, index)))
            else:
                proposals.append(
                    [self._propose(scaffold, index, f) for f in beam_fills.get(index, ())]
                )
        # The fills of all gaps are scored in one call, which is far quicker.
        scored = iter(self._score([each for group in proposals for each in group], progress))
        results = (
            self._result(gap, list(islice(scored, len(group))))
            for gap, group in zip(gaps, proposals, strict=True)
        )
        return ScaffoldResult(scaffold, tuple(results))

    def rate(self, scaffold: Scaffold, gap_index: int, sequence: str) -> Candidate:
        proposal = self._propose(scaffold, gap_index, check_fill(sequence))
        return self._score([proposal], UNWATCHED)[0]

    def retrieved(self, scaffold: Scaffold, gap_index: int) -> list[str]:
        """The fills of a gap of known mass as equation 4 ranks them, before any reranking."""
        return [proposal.placed.fill for proposal in self._retrieve(scaffold, gap_index)]

    def _context_flanks(self, left: str, right: str) -> tuple[str, str]:
        return left[-self._settings.flank :], right[: self._settings.flank]

    def _propose(self, scaffold: Scaffold, index: int, fill: str) -> _Proposal:
        gap, (left, right) = scaffold.gaps[index], scaffold.flanks(index)
        occurrences = self._homologs.occurrences(fill, *self._context_flanks(left, right))
        mass = self._chemistry.scale(gap.mass).weigh(fill)
        return _Proposal(gap, Placed(left, fill, right), occurrences, mass)

    def _retrieve(self, scaffold: Scaffold, index: int) -> list[_Proposal]:
        gap, (left, right) = scaffold.gaps[index], scaffold.flanks(index)
        assert gap.mass
        scale, window = self._chemistry.scale(gap.mass), self._chemistry.window(gap.mass)
        found = self._homologs.with_mass(
            gap.mass.value, window, scale, *self._context_flanks(left, right)
        )
        proposals = [
            _Proposal(gap, Placed(left, fill, right), occurrences, scale.weigh(fill))
            for fill, occurrences in found.items()
            if not gap.lengths or gap.lengths[0] <= len(fill) <= gap.lengths[1]
        ]
        proposals.sort(key=lambda each: -scores.retrieval_score(each.occurrences, each.error))
        return proposals[: max(self._settings.shortlist, self._ranks)]

    def _hybrid_terms(self, proposal: _Proposal, likelihood: float) -> scores.Terms:
        mass, error = proposal.gap.mass, proposal.error
        assert mass
        valid = abs(error) <= self._chemistry.window(mass) + _ROUNDING_DA
        length = len(proposal.placed.fill)
        return scores.hybrid_terms(
            proposal.occurrences, length, mass.value, error, valid, likelihood
        )

    def _worth_scoring(self, proposals: Sequence[_Proposal]) -> list[_Proposal]:
        """The proposals that could reach the ranks shown, were the ensemble certain of them."""
        without = [scores.total(self._hybrid_terms(proposal, 0)) for proposal in proposals]
        bar = min(sorted(without)[-self._ranks :], default=0) - scores.ENSEMBLE_WEIGHT
        return [each for each, score in zip(proposals, without, strict=True) if score >= bar]

    def _score(self, proposals: Sequence[_Proposal], progress: Progress) -> list[Candidate]:
        by_mass = [each.placed for each in proposals if each.gap.mass]
        by_length = [each.placed for each in proposals if not each.gap.mass]
        reach = self._settings.right_context
        shortened = [placed._replace(right=placed.right[:reach]) for placed in by_length]
        around, from_left, from_right = (
            iter(residue_probabilities(self._ensemble, fills, masked, progress))
            for fills, masked in ((by_mass, MIDDLE), (by_length, LAST), (shortened, FIRST))
        )
        candidates = []
        for proposal in proposals:
            gap, fill = proposal.gap, proposal.placed.fill
            if gap.mass:
                terms = self._hybrid_terms(proposal, float(next(around).mean()))
            else:
                terms = scores.beam_terms(
                    *map(log_probability, (next(from_left), next(from_right)))
                )
            unanchored = ResidueSource.MASS if gap.mass else ResidueSource.GUESS
            candidates.append(
                Candidate(
                    fill,
                    proposal.mass,
                    error=proposal.error if gap.mass else None,
                    support=proposal.occurrences.homologs,
                    sources=(ResidueSource.HOMOLOGS if proposal.anchored else unanchored,)
                    * len(fill),
                    score=scores.total(terms),
                    terms=terms,
                )
            )
        return candidates

    def _result(self, gap: Gap, candidates: list[Candidate]) -> GapResult:
        if not (gap.mass or gap.length):
            return GapResult(note=_NEEDS_MORE)
        best = sorted(candidates, key=lambda each: -scores.total(each.terms))[: self._ranks]
        guess = bool(best) and ResidueSource.HOMOLOGS not in best[0].sources
        notes = []
        if not best:
            notes.append(_NO_STRETCH.format(" and length" if gap.lengths else ""))
        if guess:
            notes.append(_UNSEEN)
        if gap.mass and self._chemistry.variable:
            notes.append(_UNMODIFIED)
        return GapResult(tuple(best), guess=guess, note=" ".join(notes))
