"""Refit the ends of domains cut from sequences, and the confidence in them. Needs torch.

    python -m gapfill_gui.training.sequence.boundaries DATA/cath

It takes a minute. Run it after any refit of the sequence classifier, whose windows it corrects.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from gapfill_gui.cath.sequence import cutting, ends
from gapfill_gui.cath.sequence.classifier import shipped_classifier
from gapfill_gui.cath.sequence.features import SequenceFeatures, sequence_features
from gapfill_gui.cath.sequence.votes import cast_votes
from gapfill_gui.cath.sequence.windows import scored_windows
from gapfill_gui.common.layers import Weights
from gapfill_gui.common.model_files import save_model
from gapfill_gui.formats.cath_folder import read_rows
from gapfill_gui.sequences.residues import encode
from gapfill_gui.structures.types import Domain
from gapfill_gui.training.boundaries import calibrate_boundaries
from gapfill_gui.training.descent import OneCycle
from gapfill_gui.training.sequence.cutting import Labelled, joined_chains, real_chains
from gapfill_gui.training.sequence.examples import SequenceExample, mutate

# All set by hand.
_HIDDEN, _BATCH = 24, 64
# CATH's own ends are only good to a residue or two.
_END_SPREAD = 1.0
# In residues, and as a share of the ends of chains.
_MEAN_TAIL, _SHARE_WITH_TAIL = 35, 0.5
# The real chains that are held out to calibrate on, and the chains that are joined to fit on.
_HELD_OUT_CHAINS, _JOINED_CHAINS = 500, 3000


def _as_if_new(weights: Weights, codes: NDArray, random: np.random.Generator) -> SequenceFeatures:
    """The classifier has seen these domains, so it reads a copy that is mutated, often heavily.

    A relative's substitutions keep the fold, which random ones do not: the network is given fewer.
    """
    distance = np.clip(random.uniform(-0.15, 1), 0, 0.85)
    [features] = sequence_features(weights, [mutate(codes, 0.5 * distance, random)])
    return replace(features, votes=cast_votes(weights["votes"], mutate(codes, distance, random)))


def _domains(owners: NDArray) -> list[Domain]:
    return [Domain.of(np.flatnonzero(owners == number)) for number in range(1, owners.max() + 1)]


def _end_examples(
    weights: Weights, features: SequenceFeatures, owners: NDArray
) -> Iterator[tuple[str, NDArray, NDArray]]:
    """The side, inputs and right shares of the places, for each end that is near a true one."""
    [(windows, match)] = scored_windows(weights, [features])
    spans, truth = cutting.approximate_spans(weights, features, windows, match), _domains(owners)
    if not (spans and truth):
        return
    for index, side in enumerate(ends.SIDES):
        places = ends.places_of(weights, features, spans, side)
        inputs = ends.place_inputs(places).astype(np.float16)
        for span, positions, rows in zip(spans, places.positions, inputs, strict=True):
            counts = np.bincount(owners[span.start : span.stop], minlength=2)[1:]
            true_ends = np.array(truth[counts.argmax()].spans)[:, index]
            errors = abs(positions[:, None] - true_ends).min(axis=1)
            if errors.min() == 0:
                shares = (
                    np.exp(-errors / _END_SPREAD) * (positions >= 0) * (positions <= len(owners))
                )
                yield side, rows, shares / shares.sum()


def _fit_side(side: str, inputs: NDArray, shares: NDArray, steps: int) -> dict[str, NDArray]:
    width = inputs.shape[-1]
    fitted = {
        f"{side}_hidden": torch.randn(width, _HIDDEN) / width,
        f"{side}_hidden_bias": torch.zeros(_HIDDEN),
        f"{side}_score": torch.randn(_HIDDEN) / _HIDDEN**0.5,
    }
    centre = torch.from_numpy(inputs[::10].mean(axis=(0, 1), dtype=np.float32))

    def loss(drawn: NDArray) -> torch.Tensor:
        logits = ends.place_logits(fitted, side, torch.from_numpy(inputs[drawn]).float() - centre)
        return functional.cross_entropy(logits, torch.from_numpy(shares[drawn]).float())

    optimiser = OneCycle([each.requires_grad_() for each in fitted.values()], steps, 0.01, 0.3)
    optimiser.minimise(loss, np.random.default_rng(0).integers(len(inputs), size=(steps, _BATCH)))
    fitted[f"{side}_hidden_bias"] = (
        fitted[f"{side}_hidden_bias"] - centre @ fitted[f"{side}_hidden"]
    )
    return {name: tensor.detach().numpy() for name, tensor in fitted.items()}


def refit(
    weights: Weights,
    chains: Sequence[Labelled],
    held_out: Sequence[Labelled],
    steps: int,
    output: Path,
) -> None:
    """For the classifier with these `weights`: fit on `chains`, and calibrate on `held_out`."""
    torch.manual_seed(0)
    random, examples = np.random.default_rng(0), defaultdict(list)
    for codes, owners in chains:
        for side, *example in _end_examples(weights, _as_if_new(weights, codes, random), owners):
            examples[side].append(example)
    fitted: dict[str, NDArray] = {}
    for side, found in examples.items():
        inputs, shares = map(np.array, zip(*found, strict=True))
        fitted |= _fit_side(side, inputs, shares, steps)
    every = [_as_if_new(weights, codes, random) for codes, _ in held_out]
    truths = [_domains(owners) for _, owners in held_out]
    cut = cutting.domains_with_evidence({**weights, **fitted}, every)
    fitted |= calibrate_boundaries(zip(cut, truths, strict=True))
    save_model(output, cutting.KIND, {n: a.astype(np.float32) for n, a in fitted.items()}, {})


def _with_tails(chain: Labelled, source: NDArray, random: np.random.Generator) -> Labelled:
    """A whole protein's signal peptide, propeptide or tail is often of ordinary residues.

    A stretch of the `source` protein, backwards, stands for one.
    """
    codes, owners = chain
    sizes = random.geometric(1 / _MEAN_TAIL, 2) * (random.random(2) < _SHARE_WITH_TAIL)
    head, tail = source[::-1][: sizes[0]], source[: sizes[1]][::-1]
    return np.concatenate([head, codes, tail]), np.pad(owners, (len(head), len(tail)))


def _chains(folder: Path) -> tuple[list[Labelled], list[Labelled]]:
    """To fit on and to hold out: real chains, and chains joined from any domains or from kin."""
    rows = [row for row in read_rows(folder, "sequences") if row["split"] == "train"]
    domains = [SequenceExample(r["id"], r["cath"], "train", encode(r["sequence"])) for r in rows]
    families = defaultdict(list)
    for domain in domains:
        families[domain.cath].append(domain)
    largest = sorted(families.values(), key=len)[-100:]
    strings = [chain for members in largest for chain in joined_chains(members, 3)]
    real, joined = real_chains(folder, {"train"}, set()), joined_chains(domains, _JOINED_CHAINS)
    random = np.random.default_rng(0)
    real = [real[index] for index in random.permutation(len(real))]
    joined, tailed = (
        [_with_tails(chain, domains[random.integers(len(domains))].codes, random) for chain in some]
        for some in (joined, real)
    )
    # Real chains are few and harder to cut, so each is read several times, with other mutations.
    return (
        [
            *real[_HELD_OUT_CHAINS:],
            *tailed[_HELD_OUT_CHAINS:],
            *joined[_HELD_OUT_CHAINS:],
            *strings,
        ],
        [*2 * (real[:_HELD_OUT_CHAINS] + tailed[:_HELD_OUT_CHAINS]), *joined[:_HELD_OUT_CHAINS]],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    chains = _chains(parser.parse_args().folder)
    refit(shipped_classifier().weights, *chains, 1200, cutting.MODEL_FILE)


if __name__ == "__main__":
    main()
