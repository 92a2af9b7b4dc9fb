"""One length gap and an intact mass that hides an ordinary change: does the mass mislead?

python -m tests.benchmarks.score_intact           the validation families: tune on these
python -m tests.benchmarks.score_intact --cases   the test cases: never tune on these

`kept` is the share of true fills, among those first without the mass, that are first with it, and
`kept_or_shared` also counts those with a third of the leader's probability. `made_sure_wrong`
counts wrong fills that are sure only with the mass. Masses come from pyteomics, not the product.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from pyteomics.mass import Composition

from gapfill_gui.common.progress import UNWATCHED
from gapfill_gui.evaluation.simulated_gaps import GapKind, choose_spans, hide
from gapfill_gui.filling.intact import IntactMass
from gapfill_gui.filling.results import SURE, Candidate
from gapfill_gui.jobs.fill.entry import ScaffoldEntry
from gapfill_gui.jobs.fill.inputs import FillInputs, HomologFile
from gapfill_gui.jobs.fill.intact_words import Verdict, mass_check
from gapfill_gui.jobs.fill.job import fill_entry
from gapfill_gui.jobs.fill.prepared import InputCache
from gapfill_gui.sequences.residues import ALPHABET
from gapfill_gui.sequences.types import Record, Scaffold
from gapfill_gui.training.data import data_folder
from tests.benchmarks.scoring import Figures, answer_figures, mean, parser_for, show
from tests.benchmarks.validate_filler import case_families, validation_families

NOTHING, UNLISTED = "nothing", "phosphate (not ordinary)"
# A measurement's standard error, as a share of its tolerance.
NOISE = 0.3
SHARED_LEAD = 1 / 3


class Outcome(NamedTuple):
    """A gap's fills without and with the mass, and whether the mass was said to agree."""

    truth: str
    before: Sequence[Candidate]
    after: Sequence[Candidate]
    agrees: bool


def hidden_changes(residues: str) -> Iterator[tuple[str, str, Composition]]:
    """Each change that a protein can have: its name, the sequence, and the atoms that it adds.

    An end is given the residue that a change needs, as few of these domains have it.
    """
    yield NOTHING, residues, Composition()
    if (pairs := residues.count("C") // 2) >= 1:
        yield "one disulfide", residues, Composition(H=-2)
        yield "all disulfides", residues, Composition(H=-2 * pairs)
    if "M" in residues:
        yield "oxidation", residues, Composition(O=1)
    yield "pyroglutamate", f"Q{residues[1:]}", Composition(N=-1, H=-3)
    yield "Met loss", f"M{residues[1:]}", Composition(C=-5, H=-9, N=-1, O=-1, S=-1)
    yield "acetyl", residues, Composition(C=2, H=2, O=1)
    yield "lysine loss", f"{residues[:-1]}K", Composition(C=-6, H=-12, N=-2, O=-1)
    yield "G1F", f"{residues}NGT", Composition(C=62, H=102, N=4, O=44)
    yield "sodium", residues, Composition(Na=1, H=-1)
    yield UNLISTED, residues, Composition(H=1, P=1, O=3)


def outcomes(
    targets: Sequence[tuple[Record, Sequence[Record]]], average: bool, tolerance: float
) -> dict[str, list[Outcome]]:
    """By hidden change, one gap of each protein, filled from its homologs."""
    rng, found = np.random.default_rng(0), defaultdict(list)
    for protein, homologs in targets:
        spans = choose_spans(Scaffold("", protein.residues[:-2]), rng)
        if not spans or not set(protein.residues) <= set(ALPHABET):
            continue
        span = spans[rng.integers(len(spans))]
        prepared = InputCache().prepare(FillInputs((HomologFile("", tuple(homologs)),)), UNWATCHED)
        for name, residues, atoms in hidden_changes(protein.residues):
            hidden = hide(Scaffold(protein.name, residues), [span], GapKind.LENGTH, rng)
            mass = (Composition(sequence=residues) + atoms).mass(average=average)
            intact = IntactMass(mass + rng.normal(0, NOISE * tolerance), average, tolerance)
            entry = ScaffoldEntry.of(hidden.scaffold)
            before = fill_entry(prepared, entry)
            after = fill_entry(prepared, replace(entry, intact=intact))
            fills = before.gaps[0].candidates, after.gaps[0].candidates
            agrees = mass_check(after).verdict is Verdict.AGREES
            found[name].append(Outcome(hidden.answers[0], *fills, agrees))
    return found


def intact_figures(found: Sequence[Outcome]) -> Figures:
    def leads(each: Outcome, share: float) -> bool:
        least = share * each.after[0].probability
        return any(f.sequence == each.truth and f.probability >= least for f in each.after)

    def is_sure_and_wrong(fills: Sequence[Candidate], truth: str) -> bool:
        return fills[0].probability >= SURE and fills[0].sequence != truth

    led = [each for each in found if each.before[0].sequence == each.truth]
    wrong = [each for each in found if is_sure_and_wrong(each.after, each.truth)]
    firsts = [(each.after[0].sequence == each.truth, each.after[0].probability) for each in found]
    return {
        **answer_figures(firsts),
        "accuracy_without": len(led) / len(found),
        "kept": mean([leads(each, 1) for each in led]),
        "kept_or_shared": mean([leads(each, SHARED_LEAD) for each in led]),
        "sure_wrong": len(wrong),
        "sure_wrong_without": sum(is_sure_and_wrong(each.before, each.truth) for each in found),
        "made_sure_wrong": sum(not is_sure_and_wrong(each.before, each.truth) for each in wrong),
        "wrong_said_to_agree": sum(e.agrees and e.after[0].sequence != e.truth for e in found),
    }


def ordinary(found: dict[str, list[Outcome]]) -> list[Outcome]:
    """The outcomes with an ordinary change hidden."""
    return [each for name in found if name not in (NOTHING, UNLISTED) for each in found[name]]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--cases", action="store_true")
    parser.add_argument("--targets", type=int, default=15, help="of each family")
    parser.add_argument("--monoisotopic", action="store_true", help="to 0.05 Da, not 1 Da")
    arguments = parser.parse_args()
    source = case_families if arguments.cases else validation_families
    families = source(data_folder(), arguments.targets)
    targets = [(each.protein, each.homologs) for family in families for each in family]
    found = outcomes(targets, not arguments.monoisotopic, 0.05 if arguments.monoisotopic else 1)
    for name, each in found.items():
        show(f"  {name}", intact_figures(each))
    show("any ordinary change", intact_figures(ordinary(found)))


if __name__ == "__main__":
    main()
