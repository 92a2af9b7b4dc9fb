"""Which domains are fitted on and how often, their distorted copies, and the held-out sets."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyopal

from gapfill_gui.cath.names import level
from gapfill_gui.cath.structure.features import describe
from gapfill_gui.cath.structure.graph import Graph
from gapfill_gui.formats.cath_folder import parse_domains, read_chains, read_rows
from gapfill_gui.structures.types import Chain, Domain


def distorted(chain: Chain, rng: np.random.Generator) -> Chain:
    """A copy as a relative or an imperfect cut might be: cropped, bent and jittered."""
    size = len(chain)
    kept = np.ones(size, bool)
    head, tail, hole = (rng.random(3) ** 2 * 0.13 * size).astype(int)
    kept[:head] = kept[size - tail :] = False
    if rng.random() < 0.4:
        start = rng.integers(size)
        kept[start : start + hole] = False
    part = chain.part(Domain.of(np.flatnonzero(kept)))
    points = part.alpha_carbons
    waves = np.sin(points @ rng.normal(0, 0.05, (3, 6)) + rng.uniform(0, 2 * np.pi, 6))
    shift = waves @ rng.normal(0, 0.45, (6, 3)) + rng.normal(0, 0.13, points.shape)
    assert part.backbone is not None
    return replace(part, backbone=(part.backbone + shift[:, None]).astype(np.float32))


def sampling_weights(folder: Path, codes: list[str]) -> np.ndarray:
    """A superfamily counts as the root of its size, and an architecture as it does among sequences.

    The structures under-represent mainly-beta domains; the sequences do not.
    """
    known = Counter(
        row["cath"] for row in read_rows(folder, "sequences") if row["split"] == "train"
    )
    sizes = Counter(codes)
    wanted: dict[str, float] = defaultdict(float)
    present: dict[str, float] = defaultdict(float)
    for totals, counts in ((wanted, known | sizes), (present, sizes)):
        for code, count in counts.items():
            totals[level(code, 2)] += count**0.5
    boost = {code: min(wanted[code] / present[code], 4) for code in present}
    weights = np.array([boost[level(code, 2)] / sizes[code] ** 0.5 for code in codes])
    return weights / weights.mean()


@dataclass
class DomainSamples:
    """Features of every row of the structures table, then of the copies; `source` is the row."""

    source: np.ndarray
    histograms: np.ndarray
    starts: np.ndarray
    geometry: np.ndarray
    composition: np.ndarray
    edges: np.ndarray
    neighbours: np.ndarray

    @classmethod
    def cached(cls, folder: Path, cache: Path) -> "DomainSamples":
        paths = {name: cache / f"{name}.npy" for name in cls.__annotations__}
        if not all(path.exists() for path in paths.values()):
            for name, values in vars(cls._computed(folder)).items():
                np.save(paths[name], values)
        return cls(**{name: np.asarray(np.load(p, mmap_mode="r")) for name, p in paths.items()})

    @classmethod
    def _computed(cls, folder: Path) -> "DomainSamples":
        rows, chains = zip(*read_chains(folder, "structures"), strict=True)
        rng = np.random.default_rng(0)
        weights = sampling_weights(folder, [row["cath"] for row in rows])
        copies = np.minimum(weights + rng.random(len(rows)), 4).astype(int)
        source = np.concatenate([np.arange(len(rows)), np.repeat(np.arange(len(rows)), copies)])
        histograms, graphs = [], []
        for index, row in enumerate(source):
            counts, graph = describe(chains[row] if index == row else distorted(chains[row], rng))
            histograms.append(counts.astype(np.float16))
            graphs.append(halved(graph))
        starts = np.cumsum([0, *(len(graph.neighbours) for graph in graphs)])
        del chains
        parts = (np.concatenate(part) for part in zip(*graphs, strict=True))
        return cls(source, np.stack(histograms), starts, *parts)

    def graph(self, index: int) -> Graph:
        span = slice(*self.starts[index : index + 2])
        return Graph(
            self.geometry[span], self.composition[span], self.edges[span], self.neighbours[span]
        )


def halved(graph: Graph) -> Graph:
    geometry, composition, edges = (part.astype(np.float16) for part in graph[:-1])
    return Graph(geometry, composition, edges, graph.neighbours.astype(np.int16))


def held_out(folder: Path, rows: list[dict[str, str]]) -> dict[str, np.ndarray]:
    """Rows of `train` that stand for its three test splits, and those left to fit on ("fit")."""
    rng = np.random.default_rng(0)
    families = defaultdict(list)
    for index, row in enumerate(rows):
        if row["split"] == "train":
            families[row["cath"]].append(index)
    per_architecture = Counter(level(code, 2) for code in families)
    sets: dict[str, list[int]] = {"novel": [], "remote": [], "close": []}
    for code, members in list(families.items()):
        if len(members) < 60 and per_architecture[level(code, 2)] > 4 and rng.random() < 0.12:
            sets["novel"] += rng.permutation(families.pop(code))[:3].tolist()

    fitted = {index for members in families.values() for index in members}
    pool = np.array(sorted(i for i in fitted if rows[i]["inferred"] == "no"))
    chances = np.sqrt(sampling_weights(folder, [row["cath"] for row in rows])[pool])
    drawn = rng.choice(pool, min(1900, len(pool)), replace=False, p=chances / chances.sum())
    for index in drawn.tolist():
        others = [i for i in families[rows[index]["cath"]] if i in fitted and i != index]
        if index not in fitted or not others:
            continue
        identities = _identities(rows[index]["sequence"], [rows[i]["sequence"] for i in others])
        relatives = np.array(others)[identities >= 0.3].tolist()
        if len(relatives) < min(len(others), 3) and len(sets["remote"]) < 800:
            sets["remote"].append(index)
            fitted -= {index, *relatives}
        elif identities.max() >= 0.4:
            sets["close"].append(index)
            fitted.remove(index)
    return {name: np.array(sorted(found)) for name, found in {**sets, "fit": fitted}.items()}


def _identities(query: str, targets: list[str]) -> np.ndarray:
    """Identical residues in a local alignment, over the length of the shorter sequence."""
    aligner = pyopal.Aligner(gap_open=11, gap_extend=1)
    hits = aligner.align(query, pyopal.Database(targets), mode="full", algorithm="sw")
    matches = np.array([hit.alignment.count("M") for hit in hits])
    return matches / np.minimum(len(query), [len(target) for target in targets])


def domains_of_chains(rows: list[dict[str, str]], chains: list[dict[str, str]]) -> list[list[int]]:
    """For each row of the chains table, the rows of the structures table that are part of it."""
    by_key = defaultdict(list)
    for index, row in enumerate(rows):
        by_key[row["id"][:5]].append(index)
        by_key[row["sequence"]].append(index)
    found = []
    for row in chains:
        chain = Chain(row["id"], row["sequence"])
        keys = [row["id"], *(chain.part(d).sequence for d in parse_domains(row["domains"]))]
        found.append([index for key in keys for index in by_key.get(key, ())])
    return found
