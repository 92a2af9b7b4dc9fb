"""Everything that the workspace works out in the background."""

from collections.abc import Callable, Sequence
from functools import partial

from gapfill_gui.common.progress import Progress
from gapfill_gui.common.tables import Table
from gapfill_gui.filling.results import Correction, ScaffoldResult
from gapfill_gui.jobs.fill.bench import Bench
from gapfill_gui.jobs.fill.entry import ScaffoldEntry
from gapfill_gui.jobs.fill.inputs import FillInputs
from gapfill_gui.jobs.fill.numbering import number_antibody
from gapfill_gui.jobs.fill.review import Review, unlisted
from gapfill_gui.sequences.types import Scaffold
from gapfill_gui.ui.fill.lookup import Lookup, Reply
from gapfill_gui.ui.fill.sequence.tracks import Tracks
from gapfill_gui.ui.fill.topics import FillTopic
from gapfill_gui.ui.workspace import Workspace


def _compare(review: Review, progress: Progress) -> Table:
    from gapfill_gui.evaluation.reference import compare_with_reference

    assert review.result and review.entry.reference
    references = [review.entry.reference]
    return compare_with_reference([review.result], references, review.chemistry, [review.fills()])


class Answers:
    def __init__(self, workspace: Workspace, on_reply: Callable[[], object]) -> None:
        self.bench = bench = Bench()
        self._workspace, self._on_reply = workspace, on_reply
        self._review: Review | None = None
        lookup = partial(Lookup, workspace, on_reply=on_reply)
        # Apart from filling, so that an edit to a gap does not start a training over.
        self._ready = lookup("Preparing", bench.prepare, keep=1)
        self._results = lookup("Filling", bench.fill, keep=64)
        self._accepted = lookup("Checking the accepted fills", bench.rate_each)
        self._corrections = lookup("Checking the known residues", bench.correct, keep=64)
        self._numberings = lookup("", lambda scaffold, fills, _: number_antibody(scaffold, fills))
        self._depths = lookup("", bench.depth)
        self.typed = lookup("Scoring your fill", bench.rate)
        self.stacks = lookup("Stacking the reads", bench.stack)
        self.spectra = lookup("Matching the spectra", bench.match_spectra)
        self.combinations = lookup("Ranking combinations", bench.combine)
        self.comparisons = lookup("Comparing with the reference", _compare)

    def result(self, inputs: FillInputs, scaffold: Scaffold) -> Reply[ScaffoldResult]:
        if known := self._results.known(inputs, scaffold):
            return known
        ready = self._ready.ask(inputs)
        if not ready.answer:
            return Reply(failure=ready.failure, pending=ready.pending)
        return self._results.ask(inputs, scaffold)

    def review(self, inputs: FillInputs, entry: ScaffoldEntry) -> Review:
        """The same object for as long as nothing in it changes."""
        result = self.result(inputs, entry.scaffold).answer
        chemistry, last = inputs.settings.chemistry, self._review
        same = (
            last and last.entry is entry and last.result is result and last.chemistry == chemistry
        )
        if last and same and last.rated:
            return last
        fills = unlisted(entry, result) if result else ()
        rated = self._accepted.ask(inputs, entry.scaffold, fills).answer if fills else ()
        if last and same and not rated:
            return last
        self._review = Review(entry, chemistry, result, rated or ())
        return self._review

    def corrections(self, inputs: FillInputs, review: Review) -> Reply[tuple[Correction, ...]]:
        return (
            self._corrections.ask(inputs, review.result) if review.result else Reply(pending=True)
        )

    def tracks(self, inputs: FillInputs, review: Review) -> Tracks:
        """As many of them as are known so far."""
        if not review.result:
            return Tracks.of(review)
        return Tracks.of(
            review,
            self.corrections(inputs, review).answer,
            self._numberings.ask(review.entry.scaffold, review.fills()).answer,
            self._depths.ask(inputs, review.completed()).answer if inputs.reads else None,
        )

    def is_numbering(self, review: Review) -> bool:
        return not self._numberings.known(review.entry.scaffold, review.fills())

    def review_all(
        self,
        inputs: FillInputs,
        entries: Sequence[ScaffoldEntry],
        then: Callable[[list[Review]], object],
    ) -> None:
        """Fill whichever entries have no results yet, and hand them all to `then`."""
        known = [result for (asked, _), result in self._results.answered() if asked == inputs]
        job = partial(self.bench.review, inputs, entries, known)
        self._workspace.run(FillTopic.REVIEW, "Filling", job, then)

    def forget_failures(self) -> None:
        for lookup in vars(self).values():
            if isinstance(lookup, Lookup):
                lookup.forget_failures()

    def retry(self) -> None:
        self.forget_failures()
        self._on_reply()
