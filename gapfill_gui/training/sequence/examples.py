"""The domains that the sequence models are fitted on, and validation sets carved from them."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyopal
from Bio.Align import substitution_matrices
from scipy.spatial.distance import cdist

from gapfill_gui.formats.cath_folder import read_chains, read_rows
from gapfill_gui.sequences.residues import ALPHABET, UNKNOWN, encode, spell

BLOSUM = np.array(substitution_matrices.load("BLOSUM62").select(ALPHABET), np.float32)
# About the raw score at which a search of 50,000 domains reports a hit.
_SIGNIFICANT_SCORE = 85
GEOMETRY_COLUMNS = 9


@dataclass
class SequenceExample:
    """A labelled domain, with ESM-2's `embedding` and its `local_geometry` where they are known."""

    id: str
    cath: str
    split: str
    codes: np.ndarray
    embedding: np.ndarray | None = None
    geometry: np.ndarray | None = None
    weight: float = 1.0


def local_geometry(trace: np.ndarray) -> np.ndarray:
    """[residue, `GEOMETRY_COLUMNS`]: helix, strand, turn, burial and how strands pair."""
    count = len(trace)
    distance = np.nan_to_num(cdist(trace, trace), nan=99)
    ahead, behind = np.roll(trace, -1, 0), np.roll(trace, 1, 0)
    along, outward = ahead - behind, 2 * trace - ahead - behind
    along = np.nan_to_num(along / (np.linalg.norm(along, axis=1, keepdims=True) + 1e-6))
    index = np.arange(count)
    span = distance[np.maximum(index - 2, 0), np.minimum(index + 2, count - 1)].clip(0, 14)
    short = distance[np.maximum(index - 1, 0), np.minimum(index + 2, count - 1)].clip(0, 11)
    apart = np.abs(index[:, None] - index)
    facing = outward @ trace.T > (outward * trace).sum(1, keepdims=True)
    near, paired, cosine = distance < 12, (distance < 5.6) & (apart > 2), along @ along.T
    strand = span > 11.5
    columns = [
        (span < 6.9) & (short < 5.9),
        strand,
        span / 7,
        short / 6,
        (near & facing).sum(1) / 16,
        (near & ~facing).sum(1) / 16,
        (near & (apart > 24)).sum(1) / 24,
        strand & (paired & (cosine > 0.6)).any(1),
        strand & (paired & (cosine < -0.6)).any(1),
    ]
    return np.stack(columns, 1).astype(np.float16)


def load_examples(folder: Path) -> list[SequenceExample]:
    """A row for each domain of either table; where both have it, the structure's residues."""
    with np.load(folder / "esm2_35m.npz") as stored:
        embeddings = (stored["codes"] * stored["scale"] + stored["offset"]).astype(np.float16)
    examples = {
        row["id"]: SequenceExample(
            row["id"], row["cath"], row["split"], encode(row["sequence"]), embedding
        )
        for row, embedding in zip(read_rows(folder, "sequences"), embeddings, strict=True)
    }
    for row, chain in read_chains(folder, "structures"):
        name, codes = row["id"], encode(row["sequence"])
        known = examples.get(name)
        if row["split"] != "train" and known:
            continue
        example = examples.setdefault(name, SequenceExample(name, row["cath"], row["split"], codes))
        if example.split == row["split"]:
            example.codes, example.geometry = codes, local_geometry(chain.alpha_carbons)
    return list(examples.values())


def weigh_by_redundancy(examples: list[SequenceExample]) -> None:
    """Let near copies share one unit of weight, judged by how often their 7-mers recur."""
    line = np.concatenate([example.codes for example in examples]).astype(np.int64)
    words = np.zeros_like(line)
    for offset in range(7):
        words += np.roll(line, -offset) * 21**offset
    _, inverse, counts = np.unique(words, return_inverse=True, return_counts=True)
    lengths = np.array([len(example.codes) for example in examples])
    shares = np.add.reduceat(1 / counts[inverse], np.cumsum(lengths) - lengths) / lengths
    for example, share in zip(examples, shares, strict=True):
        example.weight = float(share)


def sampling_odds(examples: list[SequenceExample]) -> np.ndarray:
    """Chances that draw each superfamily by the square root of its non-redundant size."""
    weights = np.array([example.weight for example in examples])
    _, family = np.unique([example.cath for example in examples], return_inverse=True)
    odds = weights / np.sqrt(np.bincount(family, weights))[family]
    return odds / odds.sum()


def _relatives(query: SequenceExample, family: list[SequenceExample]) -> set[str]:
    """Those with a significant local alignment of 30% identity or more, the query included."""
    aligner = pyopal.Aligner("BLOSUM62", gap_open=12, gap_extend=1)
    text = spell(query.codes)
    scores = aligner.align(text, pyopal.Database([spell(m.codes) for m in family]), algorithm="sw")
    hits = [family[hit.target_index] for hit in scores if hit.score >= _SIGNIFICANT_SCORE]
    database = pyopal.Database([spell(hit.codes) for hit in hits])
    alignments = aligner.align(text, database, mode="full", algorithm="sw") if hits else []
    return {query.id} | {
        hits[found.target_index].id
        for found in alignments
        if found.alignment.count("M") >= 0.3 * len(found.alignment)
    }


def carve(
    train: list[SequenceExample], size: int
) -> tuple[list[SequenceExample], dict[str, list[SequenceExample]]]:
    """What is left to fit on, and the held-out `novel`, `remote` and `close` sets."""
    random = np.random.default_rng(0)
    families = defaultdict(list)
    for example in train:
        families[example.cath].append(example)
    held: dict[str, list[SequenceExample]] = {"novel": [], "remote": [], "close": []}
    gone: set[str] = set()
    anchors: set[str] = set()

    def usable(example: SequenceExample) -> bool:
        return example.embedding is not None and len(example.codes) >= 40

    for cath in random.permutation(sorted(families)):
        members = [member for member in families[cath] if usable(member)]
        if len(held["novel"]) < 0.7 * size and 0 < len(members) <= 30:
            held["novel"] += [members[i] for i in random.permutation(len(members))[:2]]
            gone.update(member.id for member in families[cath])
    for index in random.choice(len(train), 12 * size, replace=False, p=sampling_odds(train)):
        query = train[index]
        if query.id in gone or query.id in anchors or not usable(query):
            continue
        family = [member for member in families[query.cath] if member.id not in gone]
        relatives = _relatives(query, family)
        others = [member.id for member in family if member.id not in relatives]
        if len(held["remote"]) < size:
            if others and len(relatives) <= 12 and not relatives & anchors:
                held["remote"].append(query)
                gone |= relatives
                anchors.add(others[0])
        elif len(relatives) > 1:
            held["close"].append(query)
            gone.add(query.id)
            anchors |= relatives
            if len(held["close"]) >= 0.6 * size:
                break
    return [example for example in train if example.id not in gone], held


def _substitution_table() -> np.ndarray:
    """For each residue, 256 equally likely replacements in BLOSUM62's proportions."""
    odds = 2 ** (BLOSUM / 2) * BACKGROUND
    np.fill_diagonal(odds, 0)
    steps = np.cumsum(odds / odds.sum(1, keepdims=True), 1)
    rows = [np.searchsorted(row, (np.arange(256) + 0.5) / 256) for row in steps]
    return np.array([*rows, np.full(256, UNKNOWN)], np.uint8)


# Residue frequencies of Swiss-Prot, in per cent.
BACKGROUND = np.array(
    [8.3, 1.4, 5.5, 6.7, 3.9, 7.1, 2.3, 5.9, 5.8, 9.7,
     2.4, 4.1, 4.7, 3.9, 5.5, 6.6, 5.3, 6.9, 1.1, 2.9]
)  # fmt: skip
_SUBSTITUTES = _substitution_table()


def mutate(codes: np.ndarray, rate: float, random: np.random.Generator) -> np.ndarray:
    replaced = _SUBSTITUTES[codes, random.integers(256, size=len(codes))]
    return np.where(random.random(len(codes)) < rate, replaced, codes)


def training_examples(folder: Path, examples: list[SequenceExample]) -> list[SequenceExample]:
    """The `train` rows, less the domains of the chains that cutting is scored on."""
    scored = {row["id"] for row in read_rows(folder, "chains") if row["split"] == "test"}
    return [e for e in examples if e.split == "train" and e.id[:5] not in scored]
