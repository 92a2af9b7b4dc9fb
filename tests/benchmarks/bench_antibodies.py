"""IMGT numbering beside `anarcism` (if installed), and filling antibodies with germlines alone."""

from collections import Counter
from functools import partial

import numpy as np

from gapfill_gui.antibodies.annotation import annotate
from gapfill_gui.antibodies.templates import germline_homologs
from gapfill_gui.evaluation.simulated_gaps import GapKind, choose_spans, hide
from gapfill_gui.evaluation.trials import judge_fills
from gapfill_gui.formats.sequences.files import read_records
from gapfill_gui.jobs.fill.fillers import FillSettings, make_filler
from gapfill_gui.sequences.types import Scaffold
from gapfill_gui.training.data import data_folder
from tests.benchmarks.measure import measure_call, report
from tests.benchmarks.score_gaps import fill_figures, hidden_scaffolds
from tests.benchmarks.scoring import show


def whole(path, chosen):
    return [Scaffold(record.name, record.residues) for record in read_records(path).items[chosen]]


def each(function, items):
    return [function(item) for item in items]


def compare_numbering(chains):
    ours = measure_call(partial(each, annotate, chains))
    try:
        import anarcism
    except ImportError:
        report(f"GapFill: number {len(chains)} domains (no anarcism to compare)", ours)
        return
    peer = measure_call(partial(each, anarcism.number_sequence, [c.residues for c in chains]))
    report(f"anarcism: number {len(chains)} domains", peer)
    report(f"GapFill: number {len(chains)} domains and name genes", ours, peer)
    tally = Counter()
    for chain, antibody, theirs in zip(chains, ours.result, peer.result, strict=True):
        positions = {r.sequence_index: r.position for r in theirs.domains[0].numbering}
        at = {number: chain.residues[index] for index, number in positions.items()}
        if [at.get(23), at.get(41), at.get(104)] != list("CWC"):
            tally["left out: the peer lacks Cys 23, Trp 41 or Cys 104"] += 1
            continue
        numbers = antibody.numbers if antibody else {}
        same = all(numbers.get(i, "").split(".")[0] == str(n) for i, n in positions.items())
        tally["numbered alike throughout" if same else "numbered differently somewhere"] += 1
    print(dict(tally))


def number_with_gaps(chains):
    random = np.random.default_rng(0)
    for kind in (GapKind.LENGTH, GapKind.MASS):
        tally = Counter()
        for chain in chains:
            spans = choose_spans(chain, random)
            kept = [i for i in range(len(chain.residues)) if not any(a <= i < b for a, b in spans)]
            antibody = annotate(hide(chain, spans, kind, random).scaffold)
            numbers, truth = antibody.numbers if antibody else {}, annotate(chain).numbers
            for position, original in enumerate(kept):
                number = numbers.get(position)
                tally[
                    "none" if not number else "same" if number == truth.get(original) else "other"
                ] += 1
        shares = ", ".join(f"{key} {count / tally.total():.1%}" for key, count in tally.items())
        print(f"Numbers with {kind} gaps, against the whole chain's: {shares}")


def fill_without_homologs(case):
    filler = make_filler(FillSettings(), [])
    for kind in (GapKind.LENGTH, GapKind.MASS):
        judged = []
        for hidden in hidden_scaffolds(case, kind):
            gaps = filler.fill(hidden.scaffold).gaps
            for index, truth in hidden.answers.items():
                judged.append(judge_fills(gaps[index].candidates, truth, isoleucine_apart=True))
        show(f"{case.name}, {kind}", fill_figures(judged))


def main():
    gaps = data_folder() / "gaps"
    antibodies = gaps / "families/therapeutic_antibodies.fasta.gz"
    families = sorted(set(antibodies.parent.iterdir()) - {antibodies})
    others = [scaffold for path in families for scaffold in whole(path, slice(100))]
    cost = measure_call(partial(each, germline_homologs, others))
    report(f"Pass over {len(others)} other proteins ({sum(map(bool, cost.result))} taken)", cost)
    chains = whole(antibodies, slice(2, None, 5))
    report(
        "Templates for 100 domains", measure_call(partial(each, germline_homologs, chains[:100]))
    )
    compare_numbering(chains)
    number_with_gaps(chains[::4])
    for case in ("antibody_heavy", "kappa_light_mab"):
        fill_without_homologs(gaps / "cases" / case)


if __name__ == "__main__":
    main()
