"""The default filler: a scaffold as a mosaic of homologs, checked by mass, reads and spectra."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from itertools import islice

from gapfill_gui.antibodies.templates import germline_homologs
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.filling.chemistry.counts import counts_in_scaffolds
from gapfill_gui.filling.chemistry.sample import SampleChemistry, SurveyedGap, infer_chemistry
from gapfill_gui.filling.chemistry.variants import ModificationPrior
from gapfill_gui.filling.mosaic.features import GapView
from gapfill_gui.filling.mosaic.gap_model import GapModel, is_plain
from gapfill_gui.filling.mosaic.germline_trust import germline_identities, germline_trust
from gapfill_gui.filling.mosaic.homolog_features import HomologFeatures
from gapfill_gui.filling.mosaic.listed_fills import ListedFills
from gapfill_gui.filling.mosaic.network import MosaicNetwork, shipped_network
from gapfill_gui.filling.mosaic.posterior import with_evidence, without_evidence
from gapfill_gui.filling.mosaic.presenting import Presenter
from gapfill_gui.filling.results import Candidate, GapResult, ScaffoldResult, check_fill
from gapfill_gui.filling.site import Evidence, MeasuresGaps, surroundings
from gapfill_gui.homologs.alignment import HomologSet
from gapfill_gui.homologs.columns import RoughAlignment, Stretch, stretches
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.lengths import permitted_lengths
from gapfill_gui.sequences.residues import spell
from gapfill_gui.sequences.types import Record, Scaffold

_REMEMBERED_STRETCHES = 256  # by hand
# The sample's chemistry is judged from the mass gaps of its first few stretches: this many, or as
# many as take so many comparisons with a homolog.
_SURVEYED_STRETCHES = 40  # by hand
_SURVEYED_COMPARISONS = 200_000  # by hand


class MosaicFiller:
    """The default `Filler`: it lists each gap's `ranks` likeliest fills, with probabilities.

    A fitted network gives the prior from the homologs. The gap's mass and each kind of `evidence`
    give likelihoods. With `germlines`, an antibody has the shipped germlines among its homologs.
    A scaffold is taken for a sample of its own, unless the filler was made `for_sample`.
    """

    gives_probabilities = True
    uses_evidence = True
    needs_training = False

    def __init__(
        self,
        homologs: Iterable[Record],
        chemistry: Chemistry,
        ranks: int = 10,
        evidence: Sequence[Evidence] = (),
        germlines: bool = True,
        network: MosaicNetwork | None = None,
    ) -> None:
        self.network, self.chemistry = network or shipped_network(), chemistry
        self._homologs, self._ranks = HomologSet(homologs), ranks
        self._evidence, self._germlines = evidence, germlines
        self._sample: SampleChemistry | None = None
        # An edit to a long scaffold leaves most of its stretches as they were.
        self._done: dict[object, ScaffoldResult] = {}
        self._rough: dict[Scaffold, tuple[RoughAlignment, set[Record]]] = {}

    def _align_roughly(self, scaffold: Scaffold) -> tuple[RoughAlignment, set[Record]]:
        """With the germlines that were among the homologs. Filling reuses what the survey did."""
        if (found := self._rough.get(scaffold)) is None:
            germlines = germline_homologs(scaffold) if self._germlines else []
            found = RoughAlignment.of(scaffold, self._homologs, germlines), set(germlines)
            if len(self._rough) >= _REMEMBERED_STRETCHES:
                self._rough.clear()
            self._rough[scaffold] = found
        return found

    def align(self, scaffold: Scaffold) -> HomologFeatures:
        """The nearest homologs, aligned to a scaffold and described for the network."""
        rough, germlines = self._align_roughly(scaffold)
        return HomologFeatures(*rough.refined(self.chemistry), germlines, self.chemistry)

    def _survey(self, scaffolds: Sequence[Scaffold], progress: Progress) -> Iterator[SurveyedGap]:
        weighed = (
            stretch
            for scaffold in scaffolds
            for stretch in stretches(scaffold)
            if any(stretch.scaffold.gaps[index].mass for index in stretch.gaps)
        )
        affordable = 1 + _SURVEYED_COMPARISONS // (1 + len(self._homologs.records))
        for stretch in islice(weighed, min(_SURVEYED_STRETCHES, affordable)):
            progress.check()
            rough, _ = self._align_roughly(stretch.scaffold)
            for index in stretch.gaps if rough.alignment.records else ():
                segments, held = rough.segments(index), defaultdict[str, float](float)
                for row, weight in enumerate((rough.weights / rough.weights.sum()).tolist()):
                    held[segments.text(row)] += weight
                yield stretch.scaffold, index, {f: w for f, w in held.items() if is_plain(f)}

    def infer_chemistry(
        self, scaffolds: Sequence[Scaffold], progress: Progress = UNWATCHED
    ) -> SampleChemistry:
        """That of the sample that all these scaffolds, and the evidence, come from."""
        counts = [kind.chemistry_counts.beside(scaffolds) for kind in self._evidence]
        counts.append(counts_in_scaffolds(scaffolds))
        return infer_chemistry(self.chemistry, self._survey(scaffolds, progress), counts)

    def for_sample(self, sample: SampleChemistry) -> "MosaicFiller":
        filler = copy(self)
        filler._sample, filler.chemistry = sample, sample.chemistry
        return filler

    def _present(
        self,
        scaffold: Scaffold,
        sample: SampleChemistry,
        aligned: HomologFeatures,
        gaps: Sequence[int],
        progress: Progress,
        asked: Sequence[str] = (),
        filled: Iterable[tuple[int, str]] = (),
    ) -> Iterator[Presenter]:
        """Fill `gaps` left to right. Each best fill is a flank for the evidence at the next.

        `filled` has the best fills of other gaps, by index.
        """
        layout = aligned.layout
        drafts = [spell(layout.codes[start:stop]) for start, stop in layout.spans]
        for index, fill in filled:
            drafts[index] = fill or drafts[index]
        has_germlines = aligned.overall["is_germline"].any()
        identities = germline_identities(scaffold) if has_germlines else [1.0] * len(drafts)
        for index in gaps:
            gap = scaffold.gaps[index]
            view = GapView(aligned, *layout.spans[index])
            model = GapModel(self.network, view, permitted_lengths(gap))
            modifications = ModificationPrior(scaffold, index, self.chemistry, sample.rates_at(gap))
            listed = ListedFills(model, gap, modifications, self._ranks, progress)
            trust = germline_trust(view, identities[index])
            listed.discount(trust.share)
            listed.add(asked)
            if self._evidence:
                flanks = surroundings(scaffold, index, drafts)
                posterior = with_evidence(
                    listed, self._evidence, (scaffold, index), flanks, self._ranks, asked
                )
            else:
                posterior = without_evidence(listed)
            drafts[index] = next(iter(posterior.probabilities), drafts[index])
            yield Presenter(listed, posterior, self._homologs, trust.note)

    def _fill_stretch(
        self, stretch: Stretch, sample: SampleChemistry, progress: Progress
    ) -> ScaffoldResult:
        part, core = stretch.scaffold, stretch.core
        aligned = self.align(part)
        results: list[GapResult] = []
        for index, presenter in zip(
            stretch.gaps, self._present(part, sample, aligned, stretch.gaps, progress), strict=True
        ):
            results.append(presenter.result(self._ranks, part.flanks(index)))
        conservation = aligned.conservation[aligned.layout.known][core.start : core.stop]
        return ScaffoldResult(part, tuple(results), tuple(conservation.tolist()))

    def _remembered(
        self, stretch: Stretch, sample: SampleChemistry, progress: Progress
    ) -> ScaffoldResult:
        key = stretch, self.chemistry, *map(sample.rates_at, stretch.scaffold.gaps)
        result = self._done.get(key) or self._fill_stretch(stretch, sample, progress)
        if len(self._done) >= _REMEMBERED_STRETCHES:
            self._done.clear()
        self._done[key] = result
        return result

    def _with_measured_masses(self, scaffold: Scaffold) -> Scaffold:
        gaps = list(scaffold.gaps)
        for kind in self._evidence:
            if isinstance(kind, MeasuresGaps):
                for index, mass in kind.gap_masses(scaffold, self.chemistry).items():
                    gaps[index] = replace(gaps[index], mass=mass)
        return replace(scaffold, gaps=tuple(gaps))

    def fill(self, scaffold: Scaffold, progress: Progress = UNWATCHED) -> ScaffoldResult:
        """The ranked fills of every gap of a scaffold."""
        if not (sample := self._sample):
            return self.for_sample(self.infer_chemistry([scaffold], progress)).fill(
                scaffold, progress
            )
        gaps: list[GapResult] = []
        conservation: list[float] = []
        measured = self._with_measured_masses(scaffold)
        for stretch in stretches(measured):
            progress.report(len(gaps), len(scaffold.gaps), "Filling")
            result = self._remembered(stretch, sample, progress)
            gaps += result.gaps
            conservation += result.conservation
        for index, (gap, written) in enumerate(zip(measured.gaps, scaffold.gaps, strict=True)):
            if gap.mass and gap != written:
                note = f"Fragments of the chain give this gap a mass of {gap.mass.value:.3f} Da."
                gaps[index] = replace(gaps[index], note=f"{note} {gaps[index].note}".strip())
        return ScaffoldResult(scaffold, tuple(gaps), tuple(conservation))

    def rate(self, scaffold: Scaffold, gap_index: int, sequence: str) -> Candidate:
        """A fill that the user typed, with the probability that `fill` would give it."""
        return self.rate_each(scaffold, gap_index, [sequence])[0]

    def rate_each(
        self, scaffold: Scaffold, gap_index: int, typed: Sequence[str]
    ) -> list[Candidate]:
        """`rate` for many fills of one gap, in one pass."""
        if not (sample := self._sample):
            alone = self.for_sample(self.infer_chemistry([scaffold]))
            return alone.rate_each(scaffold, gap_index, typed)
        fills = [*map(check_fill, typed)]
        scaffold = self._with_measured_masses(scaffold)
        places = [(stretch, index) for stretch in stretches(scaffold) for index in stretch.gaps]
        stretch, index = places[gap_index]
        aligned = self.align(stretch.scaffold)
        # Earlier gaps have their fills, as in `fill`, since evidence reads across them.
        earlier = [i for i in stretch.gaps if self._evidence and i < index]
        firsts = self._remembered(stretch, sample, UNWATCHED).first_sequences if earlier else ()
        filled = zip(earlier, firsts, strict=False)
        (presenter,) = self._present(
            stretch.scaffold, sample, aligned, [index], UNWATCHED, fills, filled
        )
        return presenter.candidates(fills)
