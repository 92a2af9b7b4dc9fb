"""De novo reads simulated with the error rates of real ones.

Rates are measured on the known residues of `peptide_cases`: framework and constant regions. Reads
that reach into a CDR are left out.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby, product
from pathlib import Path

import numpy as np
from numpy.random import Generator

from gapfill_gui.formats.reads.files import load_reads
from gapfill_gui.formats.sequences.files import read_records, read_scaffolds
from gapfill_gui.reads.index import ReadIndex
from gapfill_gui.reads.stack import align_reads
from gapfill_gui.reads.views import Agreement
from gapfill_gui.sequences.alphabet import BACKGROUND
from gapfill_gui.sequences.chemistry import MassScale
from gapfill_gui.sequences.reads import Read, ReadSet
from gapfill_gui.sequences.residues import ALPHABET, merge_isoleucine, spell
from gapfill_gui.sequences.types import Record, Scaffold

# Errors that every read of a site shares were too rare in the real files to measure, so these
# rates a residue are set above what was seen: a bond that never breaks, and an unknown adduct.
BLIND_BONDS, ADDUCTS = 0.008, 0.002
_ACIDS = {"N": "D", "Q": "E"}
_NEAR = {"E": "QK", "K": "QE", "Q": "KE"}


@dataclass(frozen=True)
class ErrorProfile:
    """`blocks` and `junk` are chances of an error starting at a read's start, middle and end."""

    lengths: np.ndarray
    right_confidence: np.ndarray
    wrong_confidence: np.ndarray
    blocks: np.ndarray
    junk: np.ndarray
    deamidation: float
    amidation: float
    near_misses: float
    per_residue: bool

    def varied(self, rng: Generator) -> "ErrorProfile":
        """Another instrument's or tool's profile."""
        blocks, junk, near = np.exp(rng.normal(-0.2, 0.6, 3))
        return replace(
            self,
            blocks=self.blocks * blocks,
            junk=self.junk * junk,
            near_misses=self.near_misses * near,
        )


def known_stretches(scaffold: Scaffold) -> list[str]:
    return [scaffold.flanks(0)[0], *(scaffold.flanks(i)[1] for i in range(len(scaffold.gaps)))]


def _zone(place: int, length: int) -> int:
    """0 at the start of a read, 1 in its middle and 2 at its end."""
    return 0 if place < 2 else 2 if place >= length - 3 else 1


def measure_profile(case: Path) -> ErrorProfile:
    index = ReadIndex.of([load_reads(case / "peptides.csv")])
    seen, lengths, flat = np.zeros(3), [], 0
    starts: dict[Agreement, np.ndarray] = defaultdict(lambda: np.zeros(3))
    confidence: dict[bool, list[float]] = {}
    pairs: Counter[tuple[str, str]] = Counter()
    for scaffold in read_scaffolds(case / "length.fasta").items:
        for known in known_stretches(scaffold):
            for read in align_reads(index, known, most=5000):
                if read.columns[0] < 0 or read.columns[-1] >= len(known):
                    continue
                lengths.append(length := len(read.residues))
                flat += len(set(read.confidence)) == 1
                for place, how in enumerate(read.agreement):
                    seen[_zone(place, length)] += 1
                    confidence.setdefault(how == Agreement.SAME, []).append(read.confidence[place])
                    pairs[known[read.columns[place]], read.residues[place]] += 1
                for how, run in groupby(range(length), read.agreement.__getitem__):
                    starts[how][_zone(next(run), length)] += 1

    def rate(mistakes: Mapping[str, str]) -> float:
        total = sum(count for (true, _), count in pairs.items() if true in mistakes)
        return sum(pairs[true, read] for true in mistakes for read in mistakes[true]) / total

    return ErrorProfile(
        np.array(lengths),
        np.sort(confidence[True]),
        np.sort(confidence[False]),
        starts[Agreement.SAME_MASS] / seen,
        starts[Agreement.DIFFERENT] / seen,
        rate({"N": "D"}),
        rate({"D": "N"}),
        rate(_NEAR),
        flat < len(lengths) / 2,
    )


def real_profiles(data: Path) -> list[ErrorProfile]:
    return [measure_profile(case) for case in sorted((data / "gaps/peptide_cases").iterdir())]


def families(data: Path) -> dict[str, list[Record]]:
    """Each family's sequences that have only the twenty residues, by name."""
    return {
        path.name.split(".")[0]: [
            record
            for record in read_records(path).items
            if len(record.residues) >= 90 and set(record.residues) <= set(ALPHABET)
        ]
        for path in sorted((data / "gaps/families").iterdir())
    }


def fitting_half(by_name: Mapping[str, list[Record]]) -> list[list[Record]]:
    """Every other sequence of each family; `scoring_half` has the rest."""
    return [records[::2] for records in by_name.values() if len(records) > 20]


def scoring_half(by_name: Mapping[str, list[Record]]) -> list[list[Record]]:
    return [records[1::2] for records in by_name.values() if len(records) > 20]


@cache
def _equal_masses() -> dict[str, list[str]]:
    blocks = defaultdict(list)
    for length in (1, 2, 3):
        for letters in product(ALPHABET.replace("I", "").replace("C", ""), repeat=length):
            blocks[round(MassScale().weigh("".join(letters)) * 20)].append("".join(letters))
    return {block: others for others in blocks.values() for block in others}


def random_residues(count: int, rng: Generator) -> str:
    return spell(np.searchsorted(np.cumsum(BACKGROUND), rng.random(count) * 0.999999))


def _misread_block(residues: str, rng: Generator) -> tuple[int, str]:
    """How many leading residues are misread, and as what of the same mass."""
    size = (1, 2, 2, 2, 2, 2, 2, 3, 3, 4)[rng.integers(10)]
    size = 2 if size == 1 and residues[0] not in "NQRW" else size
    block = residues[:size]
    others = [other for other in _equal_masses().get(block, ()) if other != block]
    if others and (size == 1 or rng.random() < 0.35):
        return len(block), others[rng.integers(len(others))]
    return len(block), block[1:] + block[0] if rng.random() < 0.5 else block[-1] + block[:-1]


class Digest:
    """One protein in one experiment: which peptides fly, and which errors each site invites."""

    def __init__(self, protein: str, profile: ErrorProfile, rng: Generator) -> None:
        self.protein = protein = merge_isoleucine(protein)
        self.profile, self.rng, size = profile, rng, len(protein)
        self.weakness = rng.gamma(0.6, 1 / 0.6, size)
        self.blind = rng.random(size) < BLIND_BONDS
        self.adduct = np.where(rng.random(size) < ADDUCTS, 1, rng.beta(0.01, 1.5, size))
        self.favourite = [_misread_block(protein[at : at + 4], rng) for at in range(size)]
        self.shifted = [
            rng.choice([a + "G", "N" if a == "G" else "G" + a, random_residues(1, rng)])
            for a in protein
        ]
        labile = [protein[at : at + 2] == "NG" or rng.random() < 0.08 for at in range(size)]
        mean = profile.deamidation * 0.7
        self.acid = np.where(labile, rng.beta(0.8, 0.5, size), rng.beta(1, 1 / mean, size))
        self.acid *= [{"N": 1, "Q": 0.15}.get(residue, 0) for residue in protein]

    def spans(self, count: int) -> Iterator[tuple[int, int]]:
        rng, size = self.rng, len(self.protein)
        cut = np.exp(rng.normal(0, 1.5, size + 1))
        cut[1:] *= np.where(np.isin(list(self.protein), list("KRFYL")), 4, 1)
        if rng.random() < 0.15:
            cut[1:] *= np.where(np.isin(list(self.protein), list("KR")), 300, 1)
        cut[[0, -1]] = np.quantile(cut, 0.9)
        region = np.exp(
            np.interp(range(size), range(0, size + 12, 12), rng.normal(0, 1.2, -(-size // 12) + 1))
        )
        start = rng.integers(-5, size - 5, 40 * count).clip(0)
        stop = (start + rng.choice(self.profile.lengths, len(start))).clip(max=size)
        odds = cut[start] * cut[stop] * region[(start + stop) // 2]
        chosen = rng.choice(len(start), count, p=odds / odds.sum())
        return zip(start[chosen].tolist(), stop[chosen].tolist(), strict=True)

    def read(self, start: int, stop: int) -> Read:
        rng, profile, protein = self.rng, self.profile, self.protein
        quality = rng.gamma(1.5, 1 / 1.5)
        residues, wrong, at = "", [], start
        while at < stop:
            zone, (block, junk, other, habit) = _zone(at - start, stop - start), rng.random(4)
            taken, text, doubtful = 1, protein[at], True
            if block < (
                0.95 if self.blind[at] else profile.blocks[zone] * self.weakness[at] * quality
            ):
                usual = habit < (0.9 if self.blind[at] else 0.7)
                taken, text = self.favourite[at] if usual else _misread_block(protein[at:stop], rng)
                doubtful = habit < 0.7
            elif junk < profile.junk[zone] * quality * 0.7:
                taken = int(rng.geometric(0.45))
                text = random_residues(max(taken + int(rng.integers(-1, 2)), 1), rng)
            elif other < self.adduct[at]:
                text, doubtful = self.shifted[at], habit < 0.3
            elif text in _ACIDS and other > 1 - self.acid[at]:
                text, doubtful = _ACIDS[text], False
            elif text == "D" and habit < max(profile.amidation, 0.002):
                text = "N"
            elif text in _NEAR and habit < profile.near_misses * self.weakness[at] * 0.7:
                text = _NEAR[text][rng.integers(len(_NEAR[text]))]
            else:
                doubtful = False
            residues += text
            wrong += [doubtful] * len(text)
            at += taken
        return Read(residues, _confidence(np.array(wrong), profile, rng))


def _confidence(wrong: np.ndarray, profile: ErrorProfile, rng: Generator) -> tuple[float, ...]:
    ranks = rng.random(len(wrong))
    right, mistaken = profile.right_confidence, profile.wrong_confidence
    values = np.where(
        wrong,
        mistaken[(ranks * len(mistaken)).astype(int)],
        right[(ranks * len(right)).astype(int)],
    )
    return tuple(
        (values if profile.per_residue else np.full(len(wrong), values[:3].mean())).tolist()
    )


def digest(protein: str, depth: float, profile: ErrorProfile, rng: Generator) -> list[Read]:
    """Reads that cover `protein` about `depth` times over, very unevenly."""
    count = max(round(depth * len(protein) / profile.lengths.mean()), 1)
    experiment = Digest(protein, profile, rng)
    return [experiment.read(*span) for span in experiment.spans(count)]


def noise(count: int, profile: ErrorProfile, rng: Generator) -> list[Read]:
    lengths = rng.choice(profile.lengths, count)
    return [
        Read(random_residues(n, rng), _confidence(np.ones(n, bool), profile, rng)) for n in lengths
    ]


def contaminants(proteins: Sequence[str], profile: ErrorProfile, rng: Generator) -> list[ReadSet]:
    """Digests of other proteins, and reads of nothing."""
    digests = [digest(protein, np.exp(rng.uniform(0, 3.5)), profile, rng) for protein in proteins]
    return [ReadSet.of(reads) for reads in (*digests, *(noise(300, profile, rng) for _ in digests))]


def sample(
    protein: str,
    relative: str,
    background: Sequence[ReadSet],
    depth: float,
    profile: ErrorProfile,
    rng: Generator,
) -> list[ReadSet]:
    """The read sets of one experiment. One in five also holds a little of a related protein."""
    profile = profile.varied(rng)
    reads = digest(protein, depth, profile, rng)
    if rng.random() < 0.2:
        reads += digest(relative, depth * rng.uniform(0.03, 0.4), profile, rng)
    if rng.random() < 0.2:
        reads = [Read(read.residues) for read in reads]
    others = rng.permutation(len(background))[: int(len(background) ** rng.uniform(0.2, 1))]
    return [ReadSet.of(reads), *(background[other] for other in others)]
