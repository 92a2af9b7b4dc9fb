"""Test on my protein: hide known residues, fill them by each method, and see which was right."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from gapfill_gui.common.errors import GapFillError, InputError
from gapfill_gui.common.knobs import check_ranges, knob
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.evaluation.simulated_gaps import GAP_LENGTHS, GapKind, hide
from gapfill_gui.evaluation.trials import Trial, choose_stretches, try_filler
from gapfill_gui.filling.ensemble.training import TrainedModel
from gapfill_gui.filling.results import Filler
from gapfill_gui.homologs.clusters import hold_out_clusters
from gapfill_gui.jobs.fill.fillers import METHODS, FillSettings, make_filler
from gapfill_gui.jobs.train.ensemble import trained_filler
from gapfill_gui.sequences.residues import merge_isoleucine
from gapfill_gui.sequences.types import Record, Scaffold

_HELD_OUT_SHARE = 0.1
_LEAST_RANKS = 10
_EASIER = (
    "Residues that were sequenced tend to be the conserved ones, so real gaps, and above all "
    "those in CDRs, can be harder than these."
)


class Subject(StrEnum):
    """Whose residues are hidden."""

    SCAFFOLDS = "scaffolds"
    HOMOLOGS = "homologs"


@dataclass(frozen=True)
class SelfTestSettings:
    subject: Subject = Subject.SCAFFOLDS
    methods: tuple[str, ...] = METHODS
    kinds: tuple[GapKind, ...] = (GapKind.LENGTH, GapKind.MASS)
    gaps: int = knob(200, "Stretches to hide", 1, 20_000)
    shortest: int = knob(GAP_LENGTHS[0], "Shortest stretch", 1, 60)
    longest: int = knob(GAP_LENGTHS[1], "Longest stretch", 1, 60)
    cluster_identity: float = knob(0.95, "Identity that joins a cluster", 0.6, 1)
    seed: int = knob(42, "Random seed", 0, 2**31 - 1)

    def __post_init__(self) -> None:
        if not (self.methods and self.kinds):
            raise InputError("Choose at least one method and one kind of gap.")
        check_ranges(self)
        if self.shortest > self.longest:
            raise InputError("The shortest stretch is longer than the longest.")


@dataclass(frozen=True)
class SelfTest:
    """`notes` say how to read the figures, and `failures` why a method is missing."""

    trials: tuple[Trial, ...]
    notes: tuple[str, ...]
    failures: tuple[str, ...]


class _Unheard(Progress):
    """Hears a cancel and reports nothing, so that a filler's own counts do not disturb ours."""

    def __init__(self, whole: Progress) -> None:
        super().__init__()
        self._whole = whole

    @property
    def cancelled(self) -> bool:
        return self._whole.cancelled


def _self_matches(scaffolds: Sequence[Scaffold], homologs: Sequence[Record]) -> list[str]:
    """A homolog that is the protein itself gives every answer away."""
    texts = {merge_isoleucine(homolog.residues): homolog.name for homolog in homologs}
    for scaffold in scaffolds:
        tags = [scaffold.flanks(i)[0] for i in range(len(scaffold.gaps))]
        tags = [*map(merge_isoleucine, [*tags, scaffold.residues[sum(map(len, tags)) :]])]
        for text, name in texts.items():
            if all(tag in text for tag in tags):
                return [
                    f"The homolog {name} has all the known residues of {scaffold.name}, which "
                    "makes this test easy. Real gaps are as easy only if it matches there too."
                ]
    return []


def _filler(
    settings: FillSettings,
    homologs: Sequence[Record],
    trained: TrainedModel | None,
    progress: Progress,
) -> Filler:
    if trained and settings.method == "ensemble":
        return trained_filler(trained, homologs, settings.chemistry, settings.ranks)
    return make_filler(settings, homologs, progress=progress)


def run_self_test(
    scaffolds: Sequence[Scaffold],
    homologs: Sequence[Record],
    settings: FillSettings,
    test: SelfTestSettings,
    progress: Progress = UNWATCHED,
    on_trials: Callable[[list[Trial]], object] = lambda _: None,
    trained: TrainedModel | None = None,
) -> SelfTest:
    """Every method gets the same gaps, and no reads: known residues are known because of them.

    `trained` stands in for `settings.model`. If one method fails, the other's trials stay.
    """
    settings = replace(settings, ranks=max(settings.ranks, _LEAST_RANKS))
    if test.subject == Subject.HOMOLOGS:
        homologs, held_out = hold_out_clusters(
            homologs, _HELD_OUT_SHARE, test.cluster_identity, test.seed, progress
        )
        scaffolds = [Scaffold(record.name, record.residues) for record in held_out]
        notes = [
            f"{len(held_out):,} homologs were held out, and {len(homologs):,} used to fill them."
        ]
        if (trained or settings.model) and "ensemble" in test.methods:
            notes.append("The trained model may have seen them, so the ensemble was fitted afresh.")
        settings, trained = replace(settings, model=None), None
    elif scaffolds:
        notes = [*_self_matches(scaffolds, homologs), _EASIER]
        if trained and "ensemble" in test.methods:
            notes.append("The ensemble is the one trained under Gap-filling models.")
    else:
        raise InputError("There is no scaffold to test on. Open one, or test on held-out homologs.")

    rng = np.random.default_rng(test.seed)
    stretches = choose_stretches(scaffolds, test.gaps, (test.shortest, test.longest), rng)
    questions = [
        (kind, hide(scaffold, spans, kind, rng, settings.chemistry))
        for scaffold, spans in stretches
        for kind in test.kinds
    ]
    trials: list[Trial] = []
    failures = []
    for method in test.methods:
        try:
            filler = _filler(replace(settings, method=method), homologs, trained, progress)
            for done, question in enumerate(questions):
                progress.report(done, len(questions), f"Testing the {method} method")
                batch = try_filler(method, filler, *question, _Unheard(progress))
                trials += batch
                on_trials(batch)
        except GapFillError as error:
            failures.append(f"The {method} method could not be tested. {error}")
    if not trials:
        raise GapFillError(failures[0])
    return SelfTest(tuple(trials), tuple(notes), tuple(failures))
