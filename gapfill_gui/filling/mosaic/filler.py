"""The default filler: a scaffold as a mosaic of homologs, checked by mass, reads and spectra."""

from collections.abc import Iterable, Iterator, Sequence

from gapfill_gui.antibodies.templates import germline_homologs
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.filling.mosaic.features import GapView
from gapfill_gui.filling.mosaic.gap_model import GapModel
from gapfill_gui.filling.mosaic.homolog_features import HomologFeatures
from gapfill_gui.filling.mosaic.listed_fills import ListedFills
from gapfill_gui.filling.mosaic.network import MosaicNetwork, shipped_network
from gapfill_gui.filling.mosaic.posterior import with_evidence, without_evidence
from gapfill_gui.filling.mosaic.presenting import Presenter
from gapfill_gui.filling.results import Candidate, GapResult, ScaffoldResult, check_fill
from gapfill_gui.filling.site import Evidence, surroundings
from gapfill_gui.homologs.alignment import HomologSet
from gapfill_gui.homologs.columns import Stretch, align_twice, stretches
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.lengths import permitted_lengths
from gapfill_gui.sequences.residues import spell
from gapfill_gui.sequences.types import Record, Scaffold

_REMEMBERED_STRETCHES = 256  # by hand


class MosaicFiller:
    """The default `Filler`: it lists each gap's `ranks` likeliest fills, with probabilities.

    A fitted network gives the prior from the homologs. The gap's mass and each kind of `evidence`
    give likelihoods. With `germlines`, an antibody has the shipped germlines among its homologs.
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
        # An edit to a long scaffold leaves most of its stretches as they were.
        self._done: dict[Stretch, ScaffoldResult] = {}

    def align(self, scaffold: Scaffold) -> HomologFeatures:
        """The nearest homologs, aligned to a scaffold and described for the network."""
        germlines = germline_homologs(scaffold) if self._germlines else []
        layout, alignment = align_twice(scaffold, self._homologs, germlines, self.chemistry)
        return HomologFeatures(layout, alignment, set(germlines), self.chemistry)

    def _present(
        self,
        scaffold: Scaffold,
        aligned: HomologFeatures,
        gaps: Sequence[int],
        progress: Progress,
        asked: Sequence[str] = (),
    ) -> Iterator[Presenter]:
        """Fill `gaps` left to right. Each best fill is a flank for the evidence at the next."""
        layout = aligned.layout
        drafts = [spell(layout.codes[start:stop]) for start, stop in layout.spans]
        for index in gaps:
            gap = scaffold.gaps[index]
            view = GapView(aligned, *layout.spans[index])
            model = GapModel(self.network, view, permitted_lengths(gap))
            listed = ListedFills(model, gap, self.chemistry, self._ranks, progress)
            listed.add(asked)
            if self._evidence:
                flanks = surroundings(scaffold, index, drafts)
                posterior = with_evidence(
                    listed, self._evidence, (scaffold, index), flanks, self._ranks, asked
                )
            else:
                posterior = without_evidence(listed)
            drafts[index] = next(iter(posterior.probabilities), drafts[index])
            yield Presenter(listed, posterior, self._homologs)

    def _fill_stretch(self, stretch: Stretch, progress: Progress) -> ScaffoldResult:
        part, core = stretch.scaffold, stretch.core
        aligned = self.align(part)
        results: list[GapResult] = []
        for index, presenter in zip(
            stretch.gaps, self._present(part, aligned, stretch.gaps, progress), strict=True
        ):
            results.append(presenter.result(self._ranks, part.flanks(index)))
        conservation = aligned.conservation[aligned.layout.known][core.start : core.stop]
        return ScaffoldResult(part, tuple(results), tuple(conservation.tolist()))

    def fill(self, scaffold: Scaffold, progress: Progress = UNWATCHED) -> ScaffoldResult:
        """The ranked fills of every gap of a scaffold."""
        gaps: list[GapResult] = []
        conservation: list[float] = []
        for stretch in stretches(scaffold):
            progress.report(len(gaps), len(scaffold.gaps), "Filling")
            result = self._done.get(stretch) or self._fill_stretch(stretch, progress)
            if len(self._done) >= _REMEMBERED_STRETCHES:
                self._done.clear()
            self._done[stretch] = result
            gaps += result.gaps
            conservation += result.conservation
        return ScaffoldResult(scaffold, tuple(gaps), tuple(conservation))

    def rate(self, scaffold: Scaffold, gap_index: int, sequence: str) -> Candidate:
        """A fill that the user typed, with the probability that `fill` would give it."""
        sequence = check_fill(sequence)
        places = [(stretch, index) for stretch in stretches(scaffold) for index in stretch.gaps]
        stretch, index = places[gap_index]
        aligned = self.align(stretch.scaffold)
        # Earlier gaps are filled first, as in `fill`, since evidence reads across them.
        earlier = [i for i in stretch.gaps if i == index or (self._evidence and i < index)]
        *_, presenter = self._present(stretch.scaffold, aligned, earlier, UNWATCHED, [sequence])
        return presenter.candidate(sequence)
