"""Score the assembly of mixtures of antibodies: simulated ones, and real samples pooled.

    python -m tests.benchmarks.score_mixtures
    python -m tests.benchmarks.score_mixtures --tuning --trials 1

Each mixture is assembled twice: with its true number of antibodies, and with the default of one.
`--tuning` has seeds of its own, and antibodies that the models were fitted on. The others have
antibodies that no model has seen. Change nothing to suit those.

The figures are of the variable domains, with I and L as one, apart from `all_sure_right`: that is
of whole chains, with I for L as an error. A chain that was asked for is `lost` if none has four
fifths of its domain. The `errors` of the others are counted by cause:

  wrong_link   a sibling's CDR3
  overridden   elsewhere, a residue of a sibling that is read more deeply
  crossed      elsewhere, a residue of a sibling that is not
  misread      any other
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gapfill_gui.antibodies.matching import match_germlines
from gapfill_gui.evaluation.trials import SURE
from gapfill_gui.jobs.assemble.job import assemble_reads
from gapfill_gui.jobs.exports.residues import residues_table
from gapfill_gui.jobs.fill.assembled import as_assembled
from gapfill_gui.jobs.fill.review import Review
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.reads import ReadSet
from gapfill_gui.sequences.residues import merge_isoleucine
from gapfill_gui.sequences.types import Scaffold
from gapfill_gui.training import simulated_mixtures, simulated_reads
from gapfill_gui.training.assembly import real_case
from gapfill_gui.training.data import data_folder
from gapfill_gui.training.variable_domains import is_scored, therapeutic_antibodies
from tests.benchmarks import score_assembly
from tests.benchmarks.measure import measure_call
from tests.benchmarks.score_assembly import ALIGNER, Assembled, Truth
from tests.benchmarks.scoring import Figures, answer_figures, parser_for, show

# Reads over each residue, for the first, second and third antibody.
DEPTHS = {"even": (60, 60, 60), "uneven": (100, 45, 20)}
CLASSES = tuple(product((2, 3), ("unlike", "alike"), DEPTHS))
# Real samples with the share of the reads that each gives, and the depths of simulated antibodies
# like the first. Trastuzumab and the nanobody are both near IGHV3.
POOLS = (
    ({"2b4": 0.5, "wigg1": 0.5, "trastuzumab": 0.5}, ()),
    ({"trastuzumab": 0.8, "wigg1": 0.4, "2b4": 0.2}, ()),
    ({"trastuzumab": 0.5, "nanobody_nb6": 0.5}, ()),
    ({"trastuzumab": 0.8}, (45, 20)),
)
CAUSES = ("wrong_link", "overridden", "crossed", "misread")
_LOST_FROM = 0.2
# A wrong residue is a sibling's if that has it with so many residues on one side.
_CONTEXT = 3


class Mixture(NamedTuple):
    """`depths` has a number for each true chain that rises with how deeply it is read."""

    name: str
    reads: Sequence[ReadSet]
    truths: Sequence[Truth]
    depths: Sequence[float]
    antibodies: int


class Outcome(NamedTuple):
    """Counts, and for each residue of a variable domain whether it is right and its probability."""

    counts: Counter
    answers: list[tuple[bool, float]]


def simulated_truth(domain: str) -> Truth:
    start, stop = match_germlines(Scaffold("", domain)).domains[0].placement.loops["CDR3"]
    return Truth(simulated_mixtures.with_constant(domain), len(domain), domain[start:stop])


def simulated(name, antibodies, depths, profile, rng) -> Mixture:
    truths = [simulated_truth(domain) for domains in antibodies for domain in domains]
    of_chains = [depth for domains, depth in zip(antibodies, depths, strict=True) for _ in domains]
    reads = simulated_mixtures.mixed_reads([t.residues for t in truths], of_chains, profile, rng)
    return Mixture(name, [ReadSet.of(reads)], truths, of_chains, len(antibodies))


def _antibodies(data: Path, tuning: bool) -> list[Sequence[str]]:
    records = therapeutic_antibodies(data)
    return simulated_mixtures.paired_domains(r for r in records if is_scored(r) != tuning)


def simulated_classes(data: Path, tuning: bool, trials: int, wanted=CLASSES) -> Iterator[Mixture]:
    antibodies, profiles = _antibodies(data, tuning), simulated_reads.real_profiles(data)
    for trial, (count, likeness, balance) in product(range(trials), wanted):
        rng = np.random.default_rng([tuning, trial, CLASSES.index((count, likeness, balance))])
        first = antibodies[rng.integers(len(antibodies))]
        rest = simulated_mixtures.companions(first, antibodies, count - 1, likeness == "alike", rng)
        profile = profiles[rng.integers(len(profiles))].varied(rng)
        name = f"{count} {likeness} {balance}"
        yield simulated(name, [first, *rest], DEPTHS[balance][:count], profile, rng)


def pools(data: Path, tuning: bool) -> Iterator[Mixture]:
    for number, (shares, added) in enumerate(POOLS):
        rng, reads, truths, depths = np.random.default_rng([tuning, number]), [], [], []
        for name, share in shares.items():
            reads += real_case(data / "assembly" / name, share, rng).reads
            truths += (chains := score_assembly.read_truths(data / "assembly" / name))
            depths += [share * max(DEPTHS["uneven"])] * len(chains)
        if added:
            first = [truth.residues[: truth.v_end] for truth in truths]
            like = simulated_mixtures.companions(
                first, _antibodies(data, tuning), len(added), True, rng
            )
            more = simulated("", like, added, simulated_reads.real_profiles(data)[0], rng)
            reads, depths = reads + more.reads, depths + more.depths
            # These are Fabs, and no read can say that the real antibody's Fc is not theirs too.
            truths += [truth._replace(partial=True) for truth in more.truths]
        name = "real and simulated" if added else "real"
        yield Mixture(name, reads, truths, depths, len(shares) + len(added))


def assemble(reads: Sequence[ReadSet], antibodies: int) -> list[Assembled]:
    """The chains, as the table of residues has them."""
    entries = assemble_reads(reads, antibodies=antibodies).entries
    reviews = (Review(entry, Chemistry(), as_assembled(entry)) for entry in entries)
    tables = (residues_table([review]).records() for review in reviews)
    return [
        Assembled("".join(r["residue"] for r in rows), [float(r["probability"]) for r in rows])
        for rows in tables
    ]


def _cause(mixture: Mixture, number: int, place: int, sequence: str, given: int) -> str:
    truth = mixture.truths[number]
    words = sequence[max(given - _CONTEXT, 0) : given + 1], sequence[given : given + _CONTEXT + 1]
    own = merge_isoleucine(truth.residues.upper())
    for other, depth in zip(mixture.truths, mixture.depths, strict=True):
        domain = merge_isoleucine(other.residues[: other.v_end].upper())
        if any(word in domain and word not in own for word in words):
            if 0 <= place - truth.residues.find(truth.cdr3) < len(truth.cdr3):
                return "wrong_link"
            return "overridden" if depth > mixture.depths[number] else "crossed"
    return "misread"


def _judged(mixture: Mixture, number: int, chain: Assembled) -> Outcome:
    truth, sequence = mixture.truths[number], merge_isoleucine(chain.residues)
    wanted = merge_isoleucine(truth.residues.upper())
    causes, right, place, last = Counter(), {}, 0, 0
    for true, given in ALIGNER.align(wanted, sequence)[0].indices.T.tolist():
        place, last = max(place, true), max(last, given)
        if place >= truth.v_end:
            break
        is_right = min(true, given) >= 0 and (
            wanted[true] == sequence[given] or truth.residues[true].islower()
        )
        causes[_cause(mixture, number, place, sequence, last)] += not is_right
        # A missing residue is flagged by doubt on either side of the place.
        at = given if given >= 0 else last + int(np.argmin(chain.stated[last : last + 2]))
        right[at] = right.get(at, True) and is_right
    answers = [(is_right, chain.stated[at]) for at, is_right in right.items()]
    is_lost = causes.total() > _LOST_FROM * truth.v_end
    return Outcome(Counter() if is_lost else causes + Counter(found=1), answers)


def judge(mixture: Mixture, chains: Sequence[Assembled], asked: int) -> Outcome:
    partners = score_assembly.pair_chains(mixture.truths, chains)
    whole = score_assembly.assembly_figures(
        [mixture.truths[true] for true in partners], [chains[each] for each in partners.values()]
    )
    counts, answers = Counter(extra=len(chains) - len(partners)), []
    counts.update(chains=len(mixture.truths) if asked > 1 else 2, cdr3_right=whole["cdr3_right"])
    counts.update(all_sure=whole["sure"], all_sure_errors=whole["sure_errors"])
    for true, given in partners.items():
        outcome = _judged(mixture, true, chains[given])
        counts.update(outcome.counts)
        answers += outcome.answers
    return Outcome(counts, answers)


def mixture_figures(outcomes: Sequence[Outcome]) -> Figures:
    counts = sum((outcome.counts for outcome in outcomes), Counter())
    answers = [answer for outcome in outcomes for answer in outcome.answers]
    residues = answer_figures(answers)
    return {
        "chains": counts["chains"],
        "lost": counts["chains"] - counts["found"],
        "extra": counts["extra"],
        "cdr3_right": counts["cdr3_right"],
        "errors": sum(counts[cause] for cause in CAUSES),
        **{cause: counts[cause] for cause in CAUSES},
        "sure_errors": sum(stated >= SURE and not right for right, stated in answers),
        **{name: residues[name] for name in ("sure_share", "sure_right", "ece")},
        "all_sure_right": 1 - counts["all_sure_errors"] / max(counts["all_sure"], 1),
        "cpu_seconds": counts["cpu_seconds"] / len(outcomes),
    }


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--tuning", action="store_true", help="the mixtures to try changes on")
    parser.add_argument("--trials", type=int, default=2, help="mixtures of each simulated class")
    arguments, data = parser.parse_args(), data_folder()
    mixtures = simulated_classes(data, arguments.tuning, arguments.trials)
    outcomes = {}
    for mixture in (*mixtures, *pools(data, arguments.tuning)):
        for label, asked in (("all asked", mixture.antibodies), ("one asked", 1)):
            cost = measure_call(partial(assemble, mixture.reads, asked))
            outcome = judge(mixture, cost.result, asked)
            outcome.counts["cpu_seconds"] = cost.cpu
            for name in (mixture.name, "every mixture"):
                outcomes.setdefault(f"{label}: {name}", []).append(outcome)
    for label in sorted(outcomes):
        show(label, mixture_figures(outcomes[label]))


if __name__ == "__main__":
    main()
