"""Everything that the workspace works out in the background."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from gapfill_gui.common.progress import Progress
from gapfill_gui.filling.flags import Audit
from gapfill_gui.filling.results import Candidate
from gapfill_gui.jobs.exports.fills import comparison_table
from gapfill_gui.jobs.fill.checklist import Check, checklist
from gapfill_gui.jobs.fill.entry import ScaffoldEntry
from gapfill_gui.jobs.fill.evidence_views import read_depths, reads_under, spectra_across
from gapfill_gui.jobs.fill.inputs import FillInputs
from gapfill_gui.jobs.fill.job import Correcting, fill_entries, fill_entry
from gapfill_gui.jobs.fill.numbering import number_antibody
from gapfill_gui.jobs.fill.prepared import InputCache, PreparedInputs
from gapfill_gui.jobs.fill.review import Review
from gapfill_gui.jobs.fill.weighing import partners
from gapfill_gui.sequences.types import Scaffold
from gapfill_gui.ui.fill.lookup import Lookup, Reply
from gapfill_gui.ui.fill.sequence.tracks import Tracks
from gapfill_gui.ui.fill.topics import FillTopic
from gapfill_gui.ui.workspace import Workspace

if TYPE_CHECKING:
    from gapfill_gui.filling.chemistry.sample import SampleChemistry

Answer = TypeVar("Answer")


def _as_asked(entry: ScaffoldEntry) -> ScaffoldEntry:
    """Without what filling does not read, so that typing a note asks nothing new."""
    return replace(entry, note="", reference=None)


def _in_sample(step: Callable[..., Answer]) -> Callable[..., Answer]:
    """A step on prepared inputs, as one that is told the sample's chemistry next."""
    return lambda prepared, sample, *rest: step(prepared.for_sample(sample), *rest)


def _fill_pair(
    prepared: PreparedInputs,
    entry: ScaffoldEntry,
    partner: ScaffoldEntry | None,
    progress: Progress,
) -> Review:
    return fill_entry(prepared, entry, progress, partner=partner)


class Answers:
    """The fill job and the views of its evidence, each behind a `Lookup`.

    `entries` gives all those of the document: each one's fills depend on their common chemistry.
    """

    def __init__(
        self,
        workspace: Workspace,
        on_reply: Callable[[], object],
        entries: Callable[[], Sequence[ScaffoldEntry]],
    ) -> None:
        self.cache = InputCache()
        self._workspace, self._on_reply, self._entries = workspace, on_reply, entries
        # The review in view, and the job's answer that it was made from.
        self._review: Review | None = None
        self._basis: Review | None = None
        lookup, step = partial(Lookup, workspace, on_reply=on_reply), self._on_prepared
        # Apart from filling, so that an edit to a gap does not start a training over.
        self._ready = lookup("Preparing", self._prepare, keep=1)
        self._samples = lookup(
            "Working out the chemistry", step(PreparedInputs.infer_chemistry, reports=True)
        )
        self._reviews = lookup("Filling", step(_in_sample(_fill_pair), reports=True), keep=64)
        self._audits = lookup(
            "Checking the known residues",
            step(_in_sample(PreparedInputs.audit), reports=True),
            keep=64,
        )
        self._numberings = lookup("", lambda scaffold, fills, _: number_antibody(scaffold, fills))
        self._checklists = lookup("", lambda review, _: tuple(checklist(review)), keep=4)
        self._depths = lookup("", step(read_depths))
        self._typed = lookup("Scoring your fill", step(_in_sample(PreparedInputs.rate)))
        self.stacks = lookup("Stacking the reads", step(reads_under))
        self.spectra = lookup("Matching the spectra", step(spectra_across))
        self.comparisons = lookup(
            "Comparing with the reference", lambda review, _: comparison_table([review])
        )

    def sample(self, inputs: FillInputs) -> "Reply[SampleChemistry]":
        """The chemistry of the document's scaffolds as they now stand."""
        scaffolds = tuple(entry.scaffold for entry in self._entries())
        if known := self._samples.known(inputs, scaffolds):
            return known
        ready = self._ready.ask(inputs)
        if not ready.answer:
            return Reply(failure=ready.failure, pending=ready.pending)
        return self._samples.ask(inputs, scaffolds)

    def _ask(self, lookup: Lookup[Answer], inputs: FillInputs, *question: Any) -> Reply[Answer]:
        """A question whose answer depends on the sample's chemistry."""
        sample = self.sample(inputs)
        if not sample.answer:
            return Reply(failure=sample.failure, pending=sample.pending)
        return lookup.ask(inputs, sample.answer, *question)

    def filled(self, inputs: FillInputs, entry: ScaffoldEntry) -> Reply[Review]:
        """The job's answer for an entry as it now stands."""
        return self._ask(self._reviews, inputs, _as_asked(entry), self._partner(entry))

    def rated(
        self, inputs: FillInputs, scaffold: Scaffold, gap: int, typed: str
    ) -> Reply[Candidate]:
        return self._ask(self._typed, inputs, scaffold, gap, typed)

    def review(self, inputs: FillInputs, entry: ScaffoldEntry) -> Review:
        """What to show for an entry: the same object for as long as nothing in it changes.

        Accepting or reopening a gap leaves the ranked fills true, so they stay in view meanwhile.
        """
        basis = self.filled(inputs, entry).answer or self._before_accepting(inputs, entry)
        chemistry, last = basis.chemistry if basis else inputs.settings.chemistry, self._review
        audit = self.audit(inputs, basis).answer if basis else None
        is_same = basis is self._basis and last and last.audit is audit
        if is_same and last and last.entry is entry and last.chemistry == chemistry:
            return last
        self._basis = basis
        self._review = basis.with_entry(entry) if basis else Review(entry, chemistry)
        if audit:
            self._review = self._review.with_audit(audit)
        return self._review

    def audit(self, inputs: FillInputs, review: Review) -> Reply[Audit]:
        return (
            self._ask(self._audits, inputs, review.result) if review.result else Reply(pending=True)
        )

    def checks(self, review: Review) -> Sequence[Check] | None:
        """The review's checklist; None while it, or the audit, is awaited."""
        if not review.audited:
            return None
        return self._checklists.ask(review.with_entry(_as_asked(review.entry))).answer

    def tracks(self, inputs: FillInputs, review: Review) -> Tracks:
        """As many of them as are known so far."""
        if not review.result:
            return Tracks.of(review)
        return Tracks.of(
            review,
            self._numberings.ask(review.scaffold, review.fills()).answer,
            self._depths.ask(inputs, review.completed()).answer if inputs.reads else None,
        )

    def is_numbering(self, review: Review) -> bool:
        return not self._numberings.known(review.scaffold, review.fills())

    def review_all(
        self,
        inputs: FillInputs,
        entries: Sequence[ScaffoldEntry],
        then: Callable[[list[Review]], object],
    ) -> None:
        """Fill and audit whichever entries are not yet, and hand them all to `then`."""
        sample, scaffolds = self.sample(inputs).answer, [each.scaffold for each in self._entries()]
        answered = [
            review.with_audit(reply.answer)
            for review in self._answered(inputs)
            if (reply := self._audits.known(inputs, sample, review.result)) and reply.answer
        ]
        among = [_as_asked(entry) for entry in self._entries()]

        def job(progress: Progress) -> list[Review]:
            known = {review.entry: review for review in answered}
            asked = [_as_asked(entry) for entry in entries]
            if missing := [entry for entry in asked if entry not in known]:
                prepared = self.cache.prepare(inputs, progress)
                prepared = prepared.for_sample(
                    sample or prepared.infer_chemistry(scaffolds, progress)
                )
                reviews = fill_entries(prepared, missing, progress, Correcting.LIST, among=among)
                known.update(zip(missing, reviews, strict=True))
            return [known[key].with_entry(entry) for key, entry in zip(asked, entries, strict=True)]

        self._workspace.run(FillTopic.REVIEW, "Filling", job, then)

    def forget_failures(self) -> None:
        for lookup in vars(self).values():
            if isinstance(lookup, Lookup):
                lookup.forget_failures()

    def retry(self) -> None:
        self.forget_failures()
        self._on_reply()

    def _prepare(self, inputs: FillInputs, progress: Progress) -> bool:
        self.cache.prepare(inputs, progress)
        return True

    def _on_prepared(
        self, step: Callable[..., Answer], reports: bool = False
    ) -> Callable[..., Answer]:
        """A step on prepared inputs as a lookup's work. One that `reports` takes the progress."""

        def work(inputs: FillInputs, *arguments: Any) -> Answer:
            *question, progress = arguments
            prepared = self.cache.prepare(inputs, progress)
            return step(prepared, *question, progress) if reports else step(prepared, *question)

        return work

    def _answered(self, inputs: FillInputs) -> list[Review]:
        asked = inputs, self.sample(inputs).answer
        return [
            review
            for (*basis, entry, partner), review in self._reviews.answered()
            if tuple(basis) == asked and partner == self._partner(entry)
        ]

    def _partner(self, entry: ScaffoldEntry) -> ScaffoldEntry | None:
        """The other chain, if an intact mass of the two bears on this one."""
        partner = partners(self._entries()).get(entry.scaffold.name)
        return _as_asked(partner) if partner else None

    def _before_accepting(self, inputs: FillInputs, entry: ScaffoldEntry) -> Review | None:
        """The latest answer for this scaffold and intact mass, whatever was accepted then."""
        for review in self._answered(inputs):
            if (review.entry.scaffold, review.entry.intact) == (entry.scaffold, entry.intact):
                return review
        return None
