"""From fitted torch modules and counts to the arrays of a model file."""

import numpy as np
import torch

from gapfill_gui.cath.sequence.classifier import SequenceClassifier
from gapfill_gui.cath.sequence.network import lay_out
from gapfill_gui.cath.sequence.votes import FAMILY_BITS, PATTERNS, WORDS, words
from gapfill_gui.training.sequence.examples import BACKGROUND, SequenceExample, sampling_odds
from gapfill_gui.training.sequence.language_head import LanguageHead
from gapfill_gui.training.sequence.network import ConvolutionalNetwork, Labels

_AS_BYTES = ("superfamily", "language_superfamily")
_AS_THEY_ARE = ("language_centre", "vote_chance", "prior", "blend", "language_blend")


def fit_votes(examples: list[SequenceExample], labels: Labels) -> dict[str, np.ndarray]:
    """Give each word to the superfamily that holds it most, as strongly as it is enriched there."""
    family, count = labels.number(examples), len(labels.superfamilies)
    assert count <= 2**FAMILY_BITS
    weight = np.array([example.weight for example in examples], np.float32)
    lengths = np.array([len(example.codes) for example in examples])
    residues = np.bincount(family, weight * lengths) + 300
    line, starts = lay_out([example.codes for example in examples])
    owner = np.repeat(np.arange(len(examples), dtype=np.int32), np.diff(starts, append=len(line)))
    shares = BACKGROUND / BACKGROUND.sum()
    expected = np.einsum("a,b,c,d,e->abcde", *[shares] * 5).ravel()
    table, chance = np.zeros((len(PATTERNS), WORDS + 1), np.uint16), np.zeros(count)
    for row, pattern in zip(table, PATTERNS, strict=True):
        found = words(line, pattern).astype(np.int64)
        holder = owner[found < WORDS]
        pairs, pair = np.unique(found[found < WORDS] * count + family[holder], return_inverse=True)
        held, (word, voted) = np.bincount(pair, weight[holder]), np.divmod(pairs, count)
        claim = held / residues[voted] ** 0.25
        firsts = np.flatnonzero(np.diff(word, prepend=-1))
        best = np.repeat(np.maximum.reduceat(claim, firsts), np.diff(firsts, append=len(word)))
        held, word, voted = (column[claim == best] for column in (held, word, voted))
        enrichment = held / residues[voted] / expected[word]
        strength = np.clip(np.rint(1.5 * np.log1p(0.03 * enrichment)), 1, 7).astype(int)
        row[word] = voted | strength << FAMILY_BITS
        chance += np.bincount(
            row[:-1] % 2**FAMILY_BITS, (row[:-1] >> FAMILY_BITS) * expected, count
        )
    size = np.bincount(family, weight)
    return {
        "votes": table,
        "vote_chance": chance,
        "family_size": np.log1p(size),
        "family_length": np.exp(np.bincount(family, weight * np.log(lengths)) / size),
        "prior": np.bincount(labels.architecture_of[family], sampling_odds(examples)),
    }


def _scale_and_shift(norm: torch.nn.BatchNorm1d) -> tuple[torch.Tensor, torch.Tensor]:
    scale = norm.weight / (norm.running_var + norm.eps).sqrt()
    return scale, norm.bias - norm.running_mean * scale


@torch.no_grad()
def _tensors(network: ConvolutionalNetwork, head: LanguageHead) -> dict[str, np.ndarray]:
    """Normalisation and whitening are folded into the neighbouring matrices."""
    layers = {
        "summary": network.summary,
        "architecture": network.architecture,
        "superfamily": network.superfamily,
        "language_hidden": head.hidden,
        "language_summary": head.summary,
        "language_broad": head.broad,
        "language_architecture": head.architecture,
    }
    found = {name: layer.weight.T.clone() for name, layer in layers.items()}
    found |= {f"{name}_bias": layer.bias for name, layer in layers.items()}
    for name in ("language_hidden", "language_summary", "language_broad"):
        found[name][: len(head.axes)] = head.axes @ found[name][: len(head.axes)]
    for number, (layer, norm) in enumerate(zip(network.convolutions, network.norms, strict=True)):
        scale, found[f"layer{number}_bias"] = _scale_and_shift(norm)
        found[f"layer{number}"] = layer.weight.T * scale
    scale, shift = _scale_and_shift(network.pooled_norm)
    found |= {
        "embedding": network.embedding.weight,
        "hidden": (network.hidden.weight * scale).T,
        "hidden_bias": network.hidden(shift),
        "language_centre": head.centre,
        "language_superfamily": head.directions().T,
    }
    return {name: tensor.detach().numpy() for name, tensor in found.items()}


def assemble(
    network: ConvolutionalNetwork, head: LanguageHead, examples: list[SequenceExample]
) -> SequenceClassifier:
    """A classifier of the superfamilies among `examples`, as yet without blend or windows."""
    everything, labels = head.labels, Labels(examples)
    families = np.isin(everything.superfamilies, labels.superfamilies)
    architectures = np.isin(everything.architectures, labels.architectures)
    weights = {}
    for name, array in _tensors(network, head).items():
        kept = (
            families if "superfamily" in name else architectures if "architecture" in name else ...
        )
        weights[name] = array[..., kept] if kept is not ... else array
    for name, array in fit_votes(examples, labels).items():
        weights[name] = array.astype(np.float32) if array.dtype == float else array
    weights["architecture_of"] = labels.architecture_of
    return SequenceClassifier(weights, labels.architectures.tolist(), labels.superfamilies)


def compact(weights: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The inverse of `classifier.from_stored`."""
    arrays = {}
    for name, array in weights.items():
        array = np.ascontiguousarray(array)
        if name in _AS_BYTES:
            step = arrays[f"{name}_step"] = np.abs(array).max(0) / 63
            array = np.rint(array / step).astype(np.int8)
        elif array.dtype == np.float32 and name not in _AS_THEY_ARE:
            array = array.astype(np.float16)
        arrays[name] = array
    return arrays
