"""Fitting the domain cutter on the `train` chains."""

from collections.abc import Mapping

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from gapfill_gui.cath.structure import cutting
from gapfill_gui.cath.structure.part_features import part_features
from gapfill_gui.cath.structure.splits import SplitTree
from gapfill_gui.formats.cath_folder import parse_domains, read_chains, read_rows
from gapfill_gui.structures.types import Chain
from gapfill_gui.training.structure.learning import TorchLayers, fit, prefixed
from gapfill_gui.training.structure.members import Corpus
from gapfill_gui.training.structure.samples import domains_of_chains

Arrays = dict[str, NDArray]


def fit_families(corpus: Corpus) -> Arrays:
    """A network that knows families, but no domain of any chain that the cutter is fitted or
    scored on: it would recognise those better than it will a user's."""
    seen = domains_of_chains(corpus.rows, read_rows(corpus.folder, "chains"))
    rows = np.setdiff1d(corpus.train, [row for found in seen for row in found])
    learner = TorchLayers()
    corpus.fit("histogram", learner, rows, np.sqrt(corpus.weights(rows)), steps=900, rate=3e-3)
    families, classes = corpus.labels[2, rows], len(corpus.codes[2])
    sizes = np.log([len(corpus.rows[row]["sequence"]) for row in rows])
    counts = np.bincount(families, minlength=classes)
    typical = np.where(counts, np.bincount(families, sizes, classes) / counts.clip(1), sizes.mean())
    facts = {"log_size": typical, "log_count": np.log1p(counts)}
    return learner.arrays() | facts | {"centre": corpus.centre, "scale": corpus.scale}


class ChainExample:
    """A chain, its candidate parts, and how well each matches a true domain."""

    def __init__(self, row: dict[str, str], chain: Chain) -> None:
        self.chain = chain
        self.family = min(row["cath"].split(";"))
        self.tree = SplitTree(cutting.fine_elements(chain))
        domains = parse_domains(row["domains"])
        self.truth = np.array([np.isin(np.arange(len(chain)), d.positions) for d in domains])
        masks = np.array(self.tree.parts)[:, self.tree.elements.owner]
        overlaps, self.shares = self._overlaps(masks), masks.mean(axis=1)
        # A part that swallows a second domain also costs that domain its match.
        matched = self.truth.mean(axis=1)[overlaps.argmax(axis=1)]
        self.quality = overlaps.max(axis=1) * np.minimum(matched / self.shares, 1)

    def _overlaps(self, masks: NDArray) -> NDArray:
        shared = masks.astype(np.float32) @ self.truth.T
        return shared / (masks.sum(axis=1)[:, None] + self.truth.sum(axis=1) - shared)

    def score(self, owners: NDArray) -> float:
        """Intersection over union of domains paired best first, weighted by their true sizes."""
        overlaps, total = self._overlaps(np.unique(owners)[:, None] == owners), 0.0
        for _ in range(min(overlaps.shape)):
            cut, true = np.unravel_index(overlaps.argmax(), overlaps.shape)
            total += overlaps[cut, true] * self.truth[true].sum()
            overlaps[cut] = overlaps[:, true] = -1
        return total / self.truth.sum()


def read_examples(corpus: Corpus) -> list[ChainExample]:
    """The `train` chains, less those that hold a domain of another split."""
    chains = [pair for pair in read_chains(corpus.folder, "chains") if pair[0]["split"] == "train"]
    inside = domains_of_chains(corpus.rows, [row for row, _ in chains])
    return [
        ChainExample(*pair)
        for pair, rows in zip(chains, inside, strict=True)
        if all(corpus.rows[row]["split"] == "train" for row in rows)
    ]


def _fit_stage(
    stage: str,
    examples: list[ChainExample],
    parts: list[NDArray],
    features: list[NDArray],
    steps: int,
) -> tuple[Arrays, list[NDArray]]:
    """Each network leaves out some families, so that every chain gets logits as a new one would."""
    families = np.unique([example.family for example in examples], return_inverse=True)[1]
    sizes = [len(chosen) for chosen in parts]
    folds = np.repeat(families % cutting.NETWORKS, sizes)
    pairs = list(zip(examples, parts, strict=True))
    quality = torch.tensor(np.concatenate([e.quality[p] for e, p in pairs]), dtype=torch.float32)
    crowding = np.repeat(np.bincount(families)[families] * np.array(sizes), sizes) ** 0.5
    shares = np.concatenate([e.shares[p] for e, p in pairs]) / crowding
    rows = np.concatenate(features)
    arrays = {"centre": rows.mean(axis=0), "scale": 1 / (rows.std(axis=0) + 0.05)}
    scaled = torch.tensor((rows - arrays["centre"]) * arrays["scale"], dtype=torch.float32)
    logits = np.zeros(len(rows))
    for fold in range(cutting.NETWORKS):
        chances = shares * (folds != fold)
        draws = np.random.default_rng(fold).choice(
            len(rows), (steps, 512), p=chances / chances.sum()
        )
        learner = TorchLayers()

        def loss(batch: NDArray, learner: TorchLayers = learner) -> torch.Tensor:
            scores = cutting.part_scores(learner, scaled[batch])
            return functional.binary_cross_entropy_with_logits(scores, quality[batch])

        fit(learner, loss, draws, rate=4e-3, decay=0.3)
        logits[folds == fold] = cutting.part_scores(learner, scaled[folds == fold]).detach().numpy()
        arrays |= prefixed(str(fold), learner.arrays())
    held_out = np.split(logits, np.cumsum(sizes)[:-1])
    scores = np.array(
        [
            e.score(cutting.best_owners(e.tree, p, x))
            for (e, p), x in zip(pairs, held_out, strict=True)
        ]
    )
    several = np.array([len(example.truth) > 1 for example in examples])
    print(
        f"cutter by {stage}, IoU on held-out families: {scores[~several].mean():.3f} for one "
        f"domain, {scores[several].mean():.3f} for several"
    )
    return prefixed(stage, arrays), held_out


def fit_cutter(examples: list[ChainExample], families: Mapping[str, NDArray]) -> Arrays:
    weights = prefixed("families", {n: array.astype(np.float32) for n, array in families.items()})
    every = [np.arange(len(example.shares)) for example in examples]
    features = [part_features(example.tree) for example in examples]
    contacts, logits = _fit_stage("contacts", examples, every, features, steps=200)
    parts = [cutting.contenders(e.tree, x) for e, x in zip(examples, logits, strict=True)]
    features = [
        cutting.second_look(weights, e.chain, e.tree, p, x)
        for e, p, x in zip(examples, parts, logits, strict=True)
    ]
    return weights | contacts | _fit_stage("likeness", examples, parts, features, steps=120)[0]
