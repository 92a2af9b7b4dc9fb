"""Score assembled chains against the truth of the samples in $GAPFILL_DATA/assembly.

    python -m tests.benchmarks.score_assembly --peer stitch.fasta
    python -m tests.benchmarks.score_assembly wigg1 2b4 -- --database FILE

Without `--peer`, it runs `gapfill assemble`, with the options after `--`.

An error is a wrong, missing or extra residue, with I and L as one. `il` counts the residues that
are right but for I and L. `sure_errors` are faults of either kind at residues stated at 0.9 or
more, and `v_` counts are within the variable domains. True chains are paired one to one with the
assembled ones, and `extra` counts the rest.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from Bio import Align, SeqIO

from gapfill_gui.evaluation.trials import SURE
from gapfill_gui.sequences.residues import merge_isoleucine
from gapfill_gui.training.data import data_folder
from tests.benchmarks.measure import measure_call
from tests.benchmarks.scoring import Figures, Product, parse_with_product, parser_for, show

ALIGNER = Align.PairwiseAligner(
    match_score=2, mismatch_score=-1, open_gap_score=-3, extend_gap_score=-1, end_gap_score=0
)
COUNTS = (
    *("v_errors", "v_il", "cdr3", "cdr3_right", "errors", "il"),
    *("sure", "sure_errors", "residues", "extra"),
)


class Assembled(NamedTuple):
    """A chain, and the probability stated for each residue."""

    residues: str
    stated: Sequence[float]


class Truth(NamedTuple):
    """A true chain, whose lower-case residues are not scored.

    Its variable domain, if any, ends at `v_end`. A `partial` truth is that domain alone.
    """

    residues: str
    v_end: int = 0
    cdr3: str = ""
    partial: bool = False


class Fault(NamedTuple):
    """`kind` is "errors" or "il", and `place` a position in the true chain."""

    kind: str
    place: int
    stated: float


def _merged(residues: str) -> str:
    return merge_isoleucine(residues.upper())


def read_truths(sample: Path) -> list[Truth]:
    truths = []
    for record in SeqIO.parse(sample / "truth.fasta", "fasta"):
        tags = dict(word.partition("=")[::2] for word in record.description.split())
        v_end, cdr3 = int(tags.get("v_end", 0)), tags.get("cdr3", "")
        truths.append(Truth(str(record.seq), v_end, cdr3, "partial" in tags))
    return truths


def read_files(sample: Path) -> list[Path]:
    return sorted(sample.glob("reads*"))


def chain_faults(truth: Truth, chain: Assembled) -> tuple[list[Fault], list[float]]:
    """The chain's faults, and the probabilities of its residues that are scored."""
    columns = ALIGNER.align(_merged(truth.residues), _merged(chain.residues))[0].indices.T.tolist()
    # A column is a position in each sequence, or -1 where one has none.
    while truth.partial and columns[-1][0] < 0:
        columns.pop()
    faults, scored, place, last = [], [], 0, 0
    for true, given in columns:
        place, last = max(place, true), max(last, given)
        if given < 0:
            # A missing residue is flagged by doubt on either side of the place.
            faults.append(Fault("errors", place, min(chain.stated[last : last + 2])))
            continue
        scored.append(chain.stated[given])
        wanted, residue = truth.residues[true] if true >= 0 else "-", chain.residues[given]
        if residue != wanted and not wanted.islower():
            kind = "il" if _merged(residue) == _merged(wanted) else "errors"
            faults.append(Fault(kind, place, chain.stated[given]))
    return faults, scored


def pair_chains(truths: Sequence[Truth], chains: Sequence[Assembled]) -> dict[int, int]:
    """By true chain, its assembled one. Antibodies are paired by their variable domains."""

    def likeness(pair: tuple[int, int]) -> float:
        truth, chain = truths[pair[0]], chains[pair[1]]
        return ALIGNER.score(
            _merged(truth.residues[: truth.v_end or None]), _merged(chain.residues)
        )

    partners: dict[int, int] = {}
    pairs = [(true, given) for true in range(len(truths)) for given in range(len(chains))]
    for true, given in sorted(pairs, key=likeness, reverse=True):
        if true not in partners and given not in partners.values():
            partners[true] = given
    return partners


def _has_cdr3(truth: Truth, chain: Assembled) -> bool:
    """With a residue on either side, so that a longer loop does not pass for it."""
    start = truth.residues.find(truth.cdr3)
    loop = truth.residues[start - 1 : start + len(truth.cdr3) + 1]
    return bool(truth.cdr3) and _merged(loop) in _merged(chain.residues)


def assembly_figures(truths: Sequence[Truth], chains: Sequence[Assembled]) -> Figures:
    partners = pair_chains(truths, chains)
    total = Counter(extra=len(chains) - len(partners))
    for number, truth in enumerate(truths):
        total.update(cdr3=bool(truth.cdr3), residues=len(truth.residues))
        if number not in partners:
            total.update(errors=len(truth.residues), v_errors=truth.v_end)
            continue
        chain = chains[partners[number]]
        faults, scored = chain_faults(truth, chain)
        for fault in faults:
            total[fault.kind] += 1
            total[f"v_{fault.kind}"] += fault.place < truth.v_end
            total["sure_errors"] += fault.stated >= SURE
        total["sure"] += sum(stated >= SURE for stated in scored)
        total["cdr3_right"] += _has_cdr3(truth, chain)
    return {name: total[name] for name in COUNTS}


def assemble(product: Product, sample: Path) -> list[Assembled]:
    """The product's chains, from its table of residues."""
    chains = defaultdict(list)
    for row in product.run("assemble", *read_files(sample)):
        chains[row["chain"]].append(row)
    return [
        Assembled("".join(r["residue"] for r in rows), [float(r["probability"]) for r in rows])
        for rows in chains.values()
    ]


def peer_chains(path: Path) -> list[Assembled]:
    """Another tool's chains. It states no probabilities, so each residue counts as sure."""
    records = SeqIO.parse(path, "fasta")
    return [Assembled(str(r.seq).upper(), [1.0] * len(r)) for r in records if r.seq]


def main():
    parser = parser_for(__doc__)
    parser.add_argument("samples", nargs="*", help="names of folders (default: all)")
    parser.add_argument("--peer", help="score this FASTA file of each sample that has it")
    arguments, product = parse_with_product(parser)
    folder = data_folder() / "assembly"
    samples = [folder / name for name in arguments.samples] or sorted(folder.iterdir())
    if arguments.peer:
        samples = [sample for sample in samples if (sample / arguments.peer).exists()]
        if not samples:
            parser.error(f"no sample has {arguments.peer}")
    for sample in samples:
        if arguments.peer:
            chains, timing = peer_chains(sample / arguments.peer), {}
        else:
            cost = measure_call(partial(assemble, product, sample))
            chains, timing = cost.result, {"cpu_seconds": cost.cpu}
        show(sample.name, assembly_figures(read_truths(sample), chains) | timing)


if __name__ == "__main__":
    main()
