"""Fit the head that reads ESM-2's embeddings; `blend.language_logits` runs it."""

import numpy as np
import torch
from scipy import linalg
from torch import nn
from torch.nn import functional

from gapfill_gui.cath.sequence.network import LENGTH_BINS, length_features
from gapfill_gui.training.descent import OneCycle
from gapfill_gui.training.sequence.examples import SequenceExample, sampling_odds
from gapfill_gui.training.sequence.network import Labels, whitening

# ESM-2's width, and then layers and gains that are set by hand.
_EMBEDDING = 480
_INPUTS = _EMBEDDING + LENGTH_BINS
_HIDDEN = 512
_SUMMARY = 224
_BROAD = 512
_LENGTH_GAIN = 3
_COSINE_GAIN = 20
_BATCH = 256


class LanguageHead(nn.Module):
    """One branch for the architecture; one whose direction is compared with each superfamily's."""

    centre: torch.Tensor
    axes: torch.Tensor

    def __init__(self, examples: list[SequenceExample], labels: Labels) -> None:
        super().__init__()
        self.labels = labels
        centre, axes = whitening(_embedded(examples), _EMBEDDING, 0.6)
        self.register_buffer("centre", torch.from_numpy(centre))
        self.register_buffer(
            "axes", torch.block_diag(torch.from_numpy(axes), _LENGTH_GAIN * torch.eye(LENGTH_BINS))
        )
        self.broad = nn.Linear(_INPUTS, _BROAD)
        self.architecture = nn.Linear(_BROAD, len(labels.architectures))
        self.hidden = nn.Linear(_INPUTS, _HIDDEN)
        self.summary = nn.Linear(_INPUTS + _HIDDEN, _SUMMARY)
        self.superfamily = nn.Parameter(torch.zeros(len(labels.superfamilies), _SUMMARY))
        self._start_from_discriminants(_embedded(examples))

    def inputs(self, examples: list[SequenceExample]) -> torch.Tensor:
        embeddings = torch.from_numpy(np.array([e.embedding for e in examples])) - self.centre
        lengths = length_features(np.array([len(example.codes) for example in examples]))
        return torch.cat([embeddings, torch.from_numpy(lengths)], 1) @ self.axes

    def direction(self, inputs: torch.Tensor) -> torch.Tensor:
        hidden = functional.dropout(self.hidden(inputs).relu(), 0.2, self.training)
        return functional.normalize(self.summary(torch.cat([inputs, hidden], 1)))

    def directions(self) -> torch.Tensor:
        return _COSINE_GAIN * functional.normalize(self.superfamily)

    def _family_means(self, rows: torch.Tensor, examples: list[SequenceExample]) -> torch.Tensor:
        family = torch.from_numpy(self.labels.number(examples))
        weights = torch.tensor([[example.weight] for example in examples])
        sums = torch.zeros(len(self.superfamily), rows.shape[1] + 1)
        sums.index_add_(0, family, torch.cat([rows * weights, weights], 1))
        return sums[:, :-1] / sums[:, -1:].clip(1e-9)

    @torch.no_grad()
    def _start_from_discriminants(self, examples: list[SequenceExample]) -> None:
        """Most superfamilies have too few members to be learnt from a random start."""
        rows = self.inputs(examples)
        within = (rows - self._family_means(rows, examples)[self.labels.number(examples)]).T.cov()
        _, axes = linalg.eigh(rows.T.cov().numpy(), within.numpy() + 0.05 * np.eye(_INPUTS))
        self.summary.weight.mul_(0.1)
        self.summary.weight[:, :_INPUTS] = torch.from_numpy(axes[:, -_SUMMARY:].T) / 2

    @torch.no_grad()
    def start_new_superfamilies(self, examples: list[SequenceExample], seen: np.ndarray) -> None:
        means = self._family_means(self.eval().direction(self.inputs(examples)), examples)
        self.superfamily[~seen] = functional.normalize(means[~seen]) + 1e-3


def _embedded(examples: list[SequenceExample]) -> list[SequenceExample]:
    return [example for example in examples if example.embedding is not None]


def fit_language_head(
    head: LanguageHead,
    examples: list[SequenceExample],
    steps: int,
    seen: np.ndarray,
    rate: float = 1.0,
) -> None:
    """`seen` marks the superfamilies that earlier fits of this head had examples of."""
    examples = _embedded(examples)
    head.start_new_superfamilies(examples, seen)
    inputs, family = head.inputs(examples), head.labels.number(examples)
    architecture = torch.from_numpy(head.labels.architecture_of[family])
    random = np.random.default_rng(steps)
    draws = random.choice(len(examples), (steps, _BATCH), p=sampling_odds(examples))

    def loss(drawn: np.ndarray) -> torch.Tensor:
        noise = torch.randn(_BATCH, _INPUTS)
        broad = functional.dropout(head.broad(inputs[drawn] + noise).relu(), 0.3)
        cosines = head.direction(inputs[drawn] + 0.4 * noise) @ head.directions().T
        of_architecture = functional.cross_entropy(head.architecture(broad), architecture[drawn])
        return of_architecture + functional.cross_entropy(cosines, torch.from_numpy(family[drawn]))

    head.train()
    OneCycle(head.parameters(), steps, 3e-3 * rate, decay=0.1).minimise(loss, draws)
    head.eval()
