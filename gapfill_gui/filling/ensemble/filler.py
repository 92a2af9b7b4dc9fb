"""The published method as a `Filler`: beam search for a length, reranked retrieval for a mass."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from gapfill_gui.common.progress import UNWATCHED, Progress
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


@dataclass(frozen=True)
class _Proposal:
    gap: Gap
    placed: Placed
    seen: Occurrences
    mass: float

    @property
    def error(self) -> float:
        return self.mass - self.gap.mass.value if self.gap.mass else 0.0

    @property
    def anchored(self) -> bool:
        return bool(self.seen.after_left or self.seen.before_right)


class EnsembleFiller:
    """A gap with both a length and a mass is retrieved by mass, among stretches of that length."""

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

    def fill(self, scaffold: Scaffold, progress: Progress = UNWATCHED) -> ScaffoldResult:
        gaps = scaffold.gaps
        by_length = {i: gap.length for i, gap in enumerate(gaps) if gap.length and not gap.mass}
        questions = [(scaffold.flanks(index)[0], length) for index, length in by_length.items()]
        beams = beam_search(self._ensemble, questions, self._settings, progress)
        finalists = dict(zip(by_length, beams, strict=True))
        proposals = []
        for index, gap in enumerate(gaps):
            progress.report(index, len(gaps), "Searching the homologs")
            if gap.mass:
                proposals.append(self._contenders(self._retrieve(scaffold, index)))
            else:
                proposals.append(
                    [self._propose(scaffold, index, f) for f in finalists.get(index, ())]
                )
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

    def _near(self, left: str, right: str) -> tuple[str, str]:
        return left[-self._settings.flank :], right[: self._settings.flank]

    def _propose(self, scaffold: Scaffold, index: int, fill: str) -> _Proposal:
        gap, (left, right) = scaffold.gaps[index], scaffold.flanks(index)
        seen = self._homologs.sightings(fill, *self._near(left, right))
        mass = self._chemistry.scale(gap.mass).weigh(fill)
        return _Proposal(gap, Placed(left, fill, right), seen, mass)

    def _retrieve(self, scaffold: Scaffold, index: int) -> list[_Proposal]:
        gap, (left, right) = scaffold.gaps[index], scaffold.flanks(index)
        assert gap.mass
        scale, window = self._chemistry.scale(gap.mass), self._chemistry.window(gap.mass)
        found = self._homologs.weighing(gap.mass.value, window, scale, *self._near(left, right))
        proposals = [
            _Proposal(gap, Placed(left, fill, right), seen, scale.weigh(fill))
            for fill, seen in found.items()
            if not gap.lengths or gap.lengths[0] <= len(fill) <= gap.lengths[1]
        ]
        proposals.sort(key=lambda each: -scores.retrieval_score(each.seen, each.error))
        return proposals[: max(self._settings.shortlist, self._ranks)]

    def _hybrid_terms(self, proposal: _Proposal, likelihood: float) -> scores.Terms:
        mass, error = proposal.gap.mass, proposal.error
        assert mass
        # The slack covers the rounding of a sum that retrieval found exactly at the window's edge.
        valid = abs(error) <= self._chemistry.window(mass) + 1e-4
        length = len(proposal.placed.fill)
        return scores.hybrid_terms(proposal.seen, length, mass.value, error, valid, likelihood)

    def _contenders(self, proposals: Sequence[_Proposal]) -> list[_Proposal]:
        """Those that could reach the ranks shown, were the ensemble certain of them."""
        without = [scores.total(self._hybrid_terms(proposal, 0)) for proposal in proposals]
        bar = min(sorted(without)[-self._ranks :], default=0) - scores.ML_WEIGHT
        return [each for each, score in zip(proposals, without, strict=True) if score >= bar]

    def _score(self, proposals: Sequence[_Proposal], progress: Progress) -> list[Candidate]:
        weighed = [each.placed for each in proposals if each.gap.mass]
        counted = [each.placed for each in proposals if not each.gap.mass]
        reach = self._settings.right_context
        shortened = [placed._replace(right=placed.right[:reach]) for placed in counted]
        around, from_left, from_right = (
            iter(residue_probabilities(self._ensemble, fills, masked, progress))
            for fills, masked in ((weighed, MIDDLE), (counted, LAST), (shortened, FIRST))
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
                    support=proposal.seen.homologs,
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
        notes = {
            _NO_STRETCH.format(" and length" if gap.lengths else ""): not best,
            _UNSEEN: guess,
            _UNMODIFIED: gap.mass and self._chemistry.variable,
        }
        note = " ".join(note for note, applies in notes.items() if applies)
        return GapResult(tuple(best), guess=guess, note=note)
