"""All that `gapfill fill` does to one scaffold, in a form that can be sent to a worker."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NotRequired, TypedDict

from gapfill_gui.antibodies.annotation import annotate
from gapfill_gui.common.errors import InputError
from gapfill_gui.common.tables import Cell, Column
from gapfill_gui.filling.completion import complete
from gapfill_gui.filling.intact import IntactMass, chain_mass, open_gap_mass, rank_combinations
from gapfill_gui.filling.results import Candidate, Correction, Filler, ScaffoldResult
from gapfill_gui.jobs.exports.fills import (
    alternatives_fasta,
    candidate_rows,
    fasta_text,
    first_fills,
    proforma_text,
)
from gapfill_gui.jobs.fill.cells import DOUBTFUL_BELOW
from gapfill_gui.jobs.fill.entry import ScaffoldEntry, apply_corrections
from gapfill_gui.jobs.fill.fillers import (
    FillSettings,
    for_combining,
    make_filler,
    suggest_corrections,
)
from gapfill_gui.sequences.types import Record, Scaffold

if TYPE_CHECKING:
    from gapfill_gui.filling.evidence.reads.evidence import ReadEvidence
    from gapfill_gui.filling.evidence.spectra.evidence import SpectrumEvidence

CORRECTION_COLUMNS = (
    Column("scaffold"),
    Column("first_residue"),
    Column("written"),
    Column("suggested"),
    Column("probability", spec=".3f"),
    Column("reason"),
)


class FillOutcome(TypedDict):
    """Plain data, so that an interrupted run can be resumed; all but `result`."""

    rows: list[list[Cell]]
    corrections: list[list[Cell]]
    notes: list[str]
    texts: dict[str, str]
    result: NotRequired[ScaffoldResult]


@dataclass
class FillJob:
    """`texts` names the wanted of "fasta", "proforma" and "alternatives".

    `trained` is a filler that is too costly to build on every worker.
    """

    settings: FillSettings
    homologs: Sequence[Record]
    reads: "ReadEvidence | None" = None
    spectra: "SpectrumEvidence | None" = None
    trained: Filler | None = None
    intact: IntactMass | None = None
    suggest: bool = False
    correct: bool = False
    texts: tuple[str, ...] = ()
    keep_result: bool = False

    @cached_property
    def _filler(self) -> Filler:
        return self.trained or make_filler(self.settings, self.homologs, self.reads, self.spectra)

    @cached_property
    def _threads(self) -> Any:
        from threadpoolctl import ThreadpoolController

        return ThreadpoolController()

    def __call__(self, scaffold: Scaffold) -> FillOutcome:
        # The matrices are small: more threads would only spin.
        with self._threads.limit(limits=1, user_api="blas"):
            antibody = annotate(scaffold)
            notes = [antibody.summary] if antibody else []
            result = self._filler.fill(self._with_intact_mass(scaffold, notes))
            changes: Sequence[Correction] = ()
            if self.suggest or self.correct:
                changes = suggest_corrections(result, self.settings, self.homologs, self.reads)
            if self.correct and changes:
                result = self._filler.fill(_corrected(result.scaffold, changes, notes))
        fills = self._check_intact_mass(result, notes) or first_fills(result)
        notes += _warnings(result, fills, exported=bool(self.texts))
        whole = complete(result.scaffold, fills)
        writers = {
            "fasta": lambda: fasta_text([whole]),
            "proforma": lambda: proforma_text([whole], self.settings.chemistry),
            "alternatives": lambda: alternatives_fasta([result], [fills]),
        }
        outcome = FillOutcome(
            rows=list(candidate_rows(result)),
            corrections=[
                [
                    scaffold.name,
                    c.start + 1,
                    scaffold.residues[c.start : c.stop],
                    c.replacement,
                    c.probability,
                    c.reason,
                ]
                for c in changes
            ],
            notes=[f"{scaffold.name}: {note}" for note in notes],
            texts={name: writers[name]() for name in self.texts},
        )
        if self.keep_result:
            outcome["result"] = result
        return outcome

    def _with_intact_mass(self, scaffold: Scaffold, notes: list[str]) -> Scaffold:
        """Give a scaffold's only gap the mass that the intact mass leaves for it."""
        if not self.intact or len(scaffold.gaps) != 1 or scaffold.gaps[0].mass:
            return scaffold
        mass = open_gap_mass(scaffold, [None], self.settings.chemistry, self.intact)
        notes.append(f"the intact mass leaves {mass.value} ± {mass.uncertainty} Da for the gap.")
        return replace(scaffold, gaps=(replace(scaffold.gaps[0], mass=mass),))

    def _check_intact_mass(self, result: ScaffoldResult, notes: list[str]) -> Sequence[Candidate]:
        """The best fills that together meet the intact mass, if any do."""
        if not self.intact:
            return ()
        chemistry, gaps = self.settings.chemistry, len(result.gaps)
        mass = chain_mass(result.scaffold, first_fills(result), chemistry, self.intact)
        if mass is not None:
            error = mass - self.intact.mass
            verdict = "meets" if abs(error) <= self.intact.tolerance else "misses"
            notes.append(
                f"with the first fills the chain weighs {mass:.2f} Da, "
                f"and {verdict} the intact mass ({error:+.2f} Da)."
            )
        if not gaps or self.settings.method == "ensemble":
            return ()
        wide = make_filler(for_combining(self.settings), self.homologs, self.reads, self.spectra)
        combinations = rank_combinations(
            wide.fill(result.scaffold), [None] * gaps, chemistry, self.intact, 5
        )
        for rank, each in enumerate(combinations, 1):
            fills = " + ".join(fill.sequence for fill in each.fills)
            notes.append(
                f"combination {rank} that meets it: {fills}, "
                f"probability {each.probability:.3g}, {each.error:+.2f} Da."
            )
        return combinations[0].fills if combinations else ()


def _corrected(scaffold: Scaffold, changes: Sequence[Correction], notes: list[str]) -> Scaffold:
    entry, made = ScaffoldEntry.of(scaffold), []
    for change in reversed(changes):
        text = (
            f"{scaffold.residues[change.start : change.stop]}{change.start + 1}{change.replacement}"
        )
        try:
            entry = apply_corrections(entry, [change])
            made.append(text)
        except InputError as error:
            notes.append(f"{text} was not made. {error}")
    if made:
        notes.append(f"corrected, counting known residues: {', '.join(reversed(made))}.")
    return entry.scaffold


def _warnings(
    result: ScaffoldResult, fills: Sequence[Candidate | None], exported: bool
) -> list[str]:
    notes = [] if result.gaps else ["has no gap. Mark one with dashes or a mass in brackets."]
    for number, (gap, fill) in enumerate(zip(result.gaps, fills, strict=True), 1):
        notes += [f"gap {number}: {hint.message}" for hint in gap.hints]
        if not fill:
            notes.append(f"gap {number} stays open. {gap.note}")
        elif gap.guess:
            notes.append(f"gap {number}: {gap.note}")
        elif exported and fill.probability is not None and fill.probability < DOUBTFUL_BELOW:
            notes.append(
                f"gap {number} is written with a fill of probability {fill.probability:.2g}."
            )
    return notes
