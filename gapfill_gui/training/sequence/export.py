"""From fitted torch modules to the arrays of a model file."""

import numpy as np
import torch

from gapfill_gui.cath.sequence.classifier import SequenceClassifier
from gapfill_gui.training.sequence.examples import SequenceExample
from gapfill_gui.training.sequence.language_head import LanguageHead
from gapfill_gui.training.sequence.network import ConvolutionalNetwork, Labels
from gapfill_gui.training.sequence.votes import fit_votes

_AS_BYTES = ("superfamily", "language_superfamily")
_AS_THEY_ARE = ("language_centre", "vote_chance", "prior", "blend", "language_blend")


def _scale_and_shift(norm: torch.nn.BatchNorm1d) -> tuple[torch.Tensor, torch.Tensor]:
    assert norm.running_mean is not None and norm.running_var is not None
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
        if "superfamily" in name:
            array = array[..., families]
        elif "architecture" in name:
            array = array[..., architectures]
        weights[name] = array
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
