"""How often fills from reads are right, and how honest their probabilities are.

    python -m tests.benchmarks.score_reads RUN [--count N] [--cases]

Run         Cuts gaps from                          Gives
real        four samples of `assembly`              their real reads, and nothing else
loops       the CDRs of `assembly`'s antibodies     germlines, and a share of their real reads
frameworks  the known residues of `peptide_cases`   a share of their real reads, and nothing else
simulated   proteins of `families`                  simulated reads, and mostly 30 homologs
unrelated   the same, but for antibodies            homologs, and trastuzumab's real reads

The filler was fitted on `families`, and the simulated errors were measured on `peptide_cases`: tune
on those. With `--cases`, `simulated` and `unrelated` take the test cases' targets; never tune on
them. Two constants that temper the reads were fitted on other cuts of the samples of `real` and
`loops`. I and L count as one.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle, islice, product
from pathlib import Path

import numpy as np

from gapfill_gui.antibodies.annotation import annotate
from gapfill_gui.antibodies.germlines import may_be_antibody
from gapfill_gui.evaluation.simulated_gaps import GapKind, SimulatedScaffold, choose_spans, hide
from gapfill_gui.evaluation.trials import Judgement, judge_fills
from gapfill_gui.filling.evidence.reads.evidence import ReadEvidence
from gapfill_gui.formats.reads.files import load_reads
from gapfill_gui.formats.sequences.files import read_records, read_scaffolds
from gapfill_gui.jobs.fill.fillers import FillSettings, make_filler
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.reads import ReadSet
from gapfill_gui.sequences.residues import ALPHABET
from gapfill_gui.sequences.types import Record, Scaffold
from gapfill_gui.training import simulated_reads
from gapfill_gui.training.data import data_folder
from tests.benchmarks.score_assembly import read_files, read_truths
from tests.benchmarks.score_gaps import cases_in, fill_figures
from tests.benchmarks.scoring import Figures, parser_for, show

KINDS = (GapKind.MASS, GapKind.LENGTH)
GAP_LENGTHS, SPACING = (5, 16), (14, 30)
HOMOLOGS, RELATIVES, RESIDUES, WORD = 30, 300, 130, 5
# The samples of `assembly` whose proteins are not those of `peptide_cases`.
REAL_SAMPLES = ("2b4", "albumin", "binder", "wigg1")


@dataclass(frozen=True)
class Setting:
    """What a run draws on.

    `count` sets its size, `cases` takes the test cases' proteins, and `baseline` also fills each
    gap without its reads.
    """

    data: Path
    count: int
    cases: bool = False
    baseline: bool = False
    rng: np.random.Generator = field(default_factory=lambda: np.random.default_rng(1))


def first_fills(
    task: SimulatedScaffold,
    homologs: Sequence[Record] = (),
    chemistry: Chemistry | None = None,
    germlines: bool = False,
    **evidence,
) -> list[Judgement]:
    """Judge each hidden stretch. `evidence` is `reads` or `spectra`."""
    settings = FillSettings(chemistry=chemistry or Chemistry(), germlines=germlines)
    gaps = make_filler(settings, homologs, **evidence).fill(task.scaffold).gaps
    answers = task.answers.items()
    return [judge_fills(gaps[i].candidates, truth, isoleucine_apart=False) for i, truth in answers]


def tasks(scaffold, rng) -> list[tuple[GapKind, SimulatedScaffold]]:
    spans = choose_spans(scaffold, rng, GAP_LENGTHS, SPACING)
    return [(kind, hide(scaffold, spans, kind, rng)) for kind in KINDS]


def _summary(judged: dict[str, list[Judgement]]) -> dict[str, Figures]:
    return {label: fill_figures(judged[label]) for label in sorted(judged)}


def real(setting: Setting) -> dict[str, Figures]:
    judged = defaultdict(list)
    for name in REAL_SAMPLES:
        sample = setting.data / "assembly" / name
        reads = ReadEvidence([load_reads(path) for path in read_files(sample)])
        for truth in read_truths(sample) * setting.count:
            # No stretch is hidden that holds a lower-case residue, whose truth is in doubt.
            spans = choose_spans(Scaffold(name, truth.residues), setting.rng, GAP_LENGTHS, SPACING)
            for kind in KINDS:
                task = hide(Scaffold(name, truth.residues.upper()), spans, kind, setting.rng)
                found = first_fills(task, reads=reads)
                judged[f"{kind}, all samples"] += found
                judged[f"{kind}, of {name}"] += found
                judged["both kinds"] += found
                if setting.baseline:
                    judged[f"{kind}, without reads"] += first_fills(task)
    return _summary(judged)


def loops(setting: Setting) -> dict[str, Figures]:
    judged, rng = defaultdict(list), setting.rng
    for sample in sorted((setting.data / "assembly").iterdir()):
        chains = [each.residues[: each.v_end].upper() for each in read_truths(sample) if each.v_end]
        every_read = [read for path in read_files(sample) if chains for read in load_reads(path)]
        for share in (1, 0.2, 0.05)[: setting.count]:
            reads = ReadEvidence([ReadSet.of([r for r in every_read if rng.random() < share])])
            for chain, kind in product((Scaffold("", each) for each in chains), KINDS):
                spans = [(cdr.start, cdr.stop) for cdr in annotate(chain).domains[0].cdrs]
                found = first_fills(hide(chain, spans, kind, rng), germlines=True, reads=reads)
                judged[f"{kind}, {share:4.0%} of the reads"] += found
                judged["all"] += found
    return _summary(judged)


def frameworks(setting: Setting) -> dict[str, Figures]:
    judged, rng = defaultdict(list), setting.rng
    for case in cases_in(setting.data / "gaps/peptide_cases"):
        every_read = list(load_reads(case / "peptides.csv"))
        for share in (1, 0.1, 0.02) * setting.count:
            reads = ReadEvidence([ReadSet.of([r for r in every_read if rng.random() < share])])
            for scaffold in read_scaffolds(case / "length.fasta").items:
                for kind, task in tasks(scaffold, rng):
                    found = first_fills(task, reads=reads)
                    judged[f"{kind}, {share:4.0%} of the reads"] += found
                    judged[f"{kind}, all shares"] += found
    return _summary(judged)


def _validation_proteins(families, antibodies, rng) -> Iterator[list[Record]]:
    """A protein and then its relatives, without end. Half are antibodies."""
    for is_antibody in cycle((True, True, False, False)):
        family = antibodies if is_antibody else families[rng.integers(len(families))]
        yield [family[i] for i in rng.permutation(len(family))[:RELATIVES]]


def _case_proteins(data, rng) -> Iterator[list[Record]]:
    """The same, from each test case in turn."""
    cases = []
    for case in cases_in(data / "gaps/cases"):
        homologs = read_records(case / "homologs.fasta.gz").items
        plain = [homolog for homolog in homologs if set(homolog.residues) <= set(ALPHABET)]
        cases.append((cycle(read_records(case / "targets.fasta").items), plain))
    for targets, homologs in cycle(cases):
        yield [next(targets), *(homologs[i] for i in rng.permutation(len(homologs))[:RELATIVES])]


def experiments(setting: Setting):
    """A protein, its relatives nearest first, a profile of errors, and contaminants' reads."""
    data, rng = setting.data, setting.rng
    profiles, by_name = simulated_reads.real_profiles(data), simulated_reads.families(data)
    families = simulated_reads.scoring_half(by_name)
    others = [family[0].residues for family in families]
    backgrounds = [simulated_reads.contaminants(others, profile, rng) for profile in profiles]
    if setting.cases:
        proteins = _case_proteins(data, rng)
    else:
        proteins = _validation_proteins(families, by_name["therapeutic_antibodies"][1::2], rng)
    for number, (protein, *rest) in enumerate(islice(proteins, setting.count)):
        protein = replace(protein, residues=protein.residues[:RESIDUES])
        words = {protein.residues[i : i + WORD] for i in range(RESIDUES - WORD + 1)}
        rest.sort(key=lambda other: -sum(word in other.residues for word in words))
        rest = [other for other in rest if protein.residues not in other.residues]
        tool = number % len(profiles)
        yield protein, rest, profiles[tool], backgrounds[tool]


def simulated(setting: Setting) -> dict[str, Figures]:
    judged, rng = defaultdict(list), setting.rng
    for number, (protein, rest, profile, background) in enumerate(experiments(setting)):
        depth = (3, 10, 40)[number % 3]
        relative = rest[rng.integers(len(rest))].residues
        reads = ReadEvidence(
            simulated_reads.sample(protein.residues, relative, background, depth, profile, rng)
        )
        homologs = rest[5 : 5 + HOMOLOGS] if number % 5 else []
        for kind, task in tasks(Scaffold(protein.name, protein.residues), rng):
            found = first_fills(task, homologs, reads=reads)
            judged[f"{kind}, depth {depth:2}"] += found
            judged[f"{kind}, all depths"] += found
            judged["both kinds"] += found
            if setting.baseline:
                judged[f"{kind}, without reads"] += first_fills(task, homologs)
    return _summary(judged)


def _before_and_after(protein, homologs, reads, rng) -> list[tuple[Judgement, Judgement]]:
    """Any reads tell the sample's chemistry, such as its alkylation, so both fillers get that."""
    fillers = [make_filler(FillSettings(), homologs, each) for each in (None, reads)]
    pairs = []
    for _, task in tasks(Scaffold(protein.name, protein.residues), rng):
        sample = fillers[1].infer_chemistry([task.scaffold])
        results = [filler.for_sample(sample).fill(task.scaffold) for filler in fillers]
        pairs += [
            tuple(judge_fills(each.gaps[i].candidates, truth, False) for each in results)
            for i, truth in task.answers.items()
        ]
    return pairs


def _harm(pairs: Sequence[tuple[Judgement, Judgement]]) -> Figures:
    """What another protein's reads did to the first fills."""
    shifts = [abs((after.probability or 0) - (before.probability or 0)) for before, after in pairs]
    return {
        "n": len(pairs),
        "changed": sum(before.fill != after.fill for before, after in pairs),
        "largest_shift": max(shifts),
    }


def unrelated(setting: Setting) -> dict[str, Figures]:
    pairs, rng = [], setting.rng
    strangers = [load_reads(path) for path in read_files(setting.data / "assembly/trastuzumab")]
    evidence = ReadEvidence(strangers)
    for protein, rest, _, _ in experiments(setting):
        if not may_be_antibody(protein.residues):
            pairs += _before_and_after(protein, rest[10 : 10 + HOMOLOGS], evidence, rng)
    return {"an unrelated protein's reads": _harm(pairs)}


# Each run with its usual count: of proteins, or of the times that the real proteins are cut.
RUNS = {real: 3, loops: 3, frameworks: 1, simulated: 105, unrelated: 105}


def main():
    runs = {run.__name__: run for run in RUNS}
    parser = parser_for(__doc__)
    parser.add_argument("run", choices=runs)
    parser.add_argument("--count", type=int, help="of proteins, or of cuts of the real ones")
    parser.add_argument("--cases", action="store_true")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    run, rng = runs[arguments.run], np.random.default_rng(arguments.seed)
    count = arguments.count or RUNS[run]
    setting = Setting(data_folder(), count, arguments.cases, baseline=True, rng=rng)
    for label, figures in run(setting).items():
        show(label, figures)


if __name__ == "__main__":
    main()
