"""The first ten layers of the ESM-2 language model (Lin et al. 2023), run with numpy.

States are held as [feature, token], so that each head, and each half of it that the rotary
embedding turns, is a contiguous block of rows.
"""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from math import ceil

import numpy as np
from threadpoolctl import ThreadpoolController

from gapfill_gui.cath.sequence.esm_files import obtain_checkpoint
from gapfill_gui.cath.sequence.network import Matrix
from gapfill_gui.common.parallel.cores import thread_count
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.sequences.residues import ALPHABET, encode

# Set by hand: the layer whose states the head was fitted on.
LAYERS_USED = 10

# Facts of the published model.
MAX_CONTEXT = 1022
_HEADS = 20
_NORM_EPSILON = 1e-5
_START, _END, _FIRST_RESIDUE = 0, 2, 4
_VOCABULARY = "LAGVSERTIDPKQNFYMHWCX"
_TOKENS = np.array([_FIRST_RESIDUE + _VOCABULARY.index(letter) for letter in f"{ALPHABET}X"])
# Training masked 12% of the tokens, and the model scales its input to make up for that.
_INPUT_SCALE = 0.88

# A standard approximation: the normal distribution function is the logistic of this cubic, to
# within 0.0002. GELU needs that function, and numpy has none.
_GELU_LINEAR, _GELU_CUBIC = 1.5976, 0.070566

# Set by hand, for speed alone. Elementwise steps work on blocks of `_BLOCK` numbers, or on one of
# `_ROTARY_BLOCKS` groups of heads, which stay in the processor's cache.
_BATCH_TOKENS = 1200
_BLOCK = 2**16
_ROTARY_BLOCKS = 8


class _Layer:
    """One transformer layer, its biases and normalisation folded into four matrices."""

    def __init__(self, tensors: Mapping[str, Matrix], prefix: str) -> None:
        def affine(name: str, norm: str = "") -> Matrix:
            weight, bias = tensors[f"{prefix}{name}.weight"], tensors[f"{prefix}{name}.bias"]
            if norm:
                bias = bias + weight @ tensors[f"{prefix}{norm}.bias"]
                weight = weight * tensors[f"{prefix}{norm}.weight"]
            return np.column_stack([weight, bias])

        query, key, value = (
            affine(f"attention.self.{part}", "attention.LayerNorm")
            for part in ("query", "key", "value")
        )
        self.attention_in = np.vstack([query * (len(query) // _HEADS) ** -0.5, key, value])
        self.attention_out = affine("attention.output.dense")
        self.widen = affine("intermediate.dense", "LayerNorm")
        self.narrow = affine("output.dense")

    def attend(self, state: Matrix, edges: Sequence[int], cosine: Matrix, sine: Matrix) -> Matrix:
        """Self-attention within each sequence, whose tokens lie between two of `edges`.

        `cosine` and `sine` are the rotary embedding's, as [half of a head, frequency, token].
        """
        width, count = state.shape
        projected = (self.attention_in @ _normalise(state)).reshape(3, _HEADS, -1, count)
        queries_and_keys = projected[:2]
        for heads in queries_and_keys.reshape(_ROTARY_BLOCKS, -1, *cosine.shape):
            from_other_half = heads[:, ::-1] * sine
            heads *= cosine
            heads += from_other_half
        mixed = _with_ones(width, count)
        output = mixed[:-1].reshape(_HEADS, -1, count)
        for first, last in pairwise(edges):
            together = max(1, _BLOCK // (last - first) ** 2)
            for head in range(0, _HEADS, together):
                part = np.s_[head : head + together, :, first:last]
                query, key, value = (matrix[part] for matrix in projected)
                scores = key.transpose(0, 2, 1) @ query
                scores -= scores.max(1, keepdims=True)
                np.exp(scores, out=scores)
                np.divide(value @ scores, scores.sum(1, keepdims=True), out=output[part])
        return self.attention_out @ mixed

    def activate(self, state: Matrix) -> Matrix:
        """The feed-forward block up to its last matrix, with GELU in its logistic form."""
        wide = _with_ones(len(self.widen), state.shape[1])
        values = np.matmul(self.widen, _normalise(state), out=wide[:-1]).ravel()
        for start in range(0, len(values), _BLOCK):
            block = values[start : start + _BLOCK]
            gate = block * block
            gate *= -_GELU_CUBIC
            gate -= _GELU_LINEAR
            gate *= block
            np.exp(gate, out=gate)
            gate += 1
            block /= gate
        return wide


def _with_ones(rows: int, count: int) -> Matrix:
    """Room for `rows` features above a row of ones, which picks up the next matrix's bias."""
    room = np.empty((rows + 1, count), np.float32)
    room[-1] = 1
    return room


def _normalise(state: Matrix) -> Matrix:
    """Layer normalisation. Its gain and bias are folded into the next matrix."""
    room = _with_ones(*state.shape)
    centred = np.subtract(state, state.mean(0), out=room[:-1])
    centred *= (np.einsum("ft,ft->t", centred, centred) / len(state) + _NORM_EPSILON) ** -0.5
    return room


def _batches(pieces: Sequence[str]) -> Iterator[Sequence[str]]:
    first = tokens = 0
    for last, piece in enumerate(pieces, 1):
        tokens += len(piece)
        if tokens >= _BATCH_TOKENS or last == len(pieces):
            yield pieces[first:last]
            first, tokens = last, 0


def _within_context(sequence: str) -> list[str]:
    parts = ceil(len(sequence) / MAX_CONTEXT)
    edges = [len(sequence) * part // parts for part in range(parts + 1)]
    return [sequence[first:last] for first, last in pairwise(edges)]


class LanguageModel:
    """ESM-2 as far as `LAYERS_USED`, from tensors named as in the published checkpoint."""

    def __init__(self, tensors: Mapping[str, Matrix]) -> None:
        self._embedding = tensors["esm.embeddings.word_embeddings.weight"].T * _INPUT_SCALE
        self._frequencies = tensors["esm.encoder.layer.0.attention.self.rotary_embeddings.inv_freq"]
        self._layers = [_Layer(tensors, f"esm.encoder.layer.{i}.") for i in range(LAYERS_USED)]

    def embed(self, sequences: Sequence[str], progress: Progress = UNWATCHED) -> Matrix:
        """Each sequence's mean state, [sequence, 480]; past 1,022 residues, over equal pieces."""
        split = [_within_context(sequence) for sequence in sequences]
        pieces = [piece for parts in split for piece in parts]
        batches = list(_batches(pieces))
        # Whole batches share out the cores better than each matrix product does.
        blas = ThreadpoolController().select(user_api="blas")
        cores = thread_count()
        workers = min(cores, len(batches))
        with blas.limit(limits=cores // workers), ThreadPoolExecutor(workers) as pool:
            means = np.vstack(list(pool.map(lambda batch: self._run(batch, progress), batches)))
        edges = np.cumsum([0, *map(len, split)])
        return np.array([means[first:last].mean(0) for first, last in pairwise(edges)])

    def _run(self, pieces: Sequence[str], progress: Progress) -> Matrix:
        tokens = [np.r_[_START, _TOKENS[encode(piece)], _END] for piece in pieces]
        edges = np.cumsum([0, *map(len, tokens)]).tolist()
        places = np.concatenate([np.arange(len(row), dtype=np.float32) for row in tokens])
        angles = np.outer(self._frequencies, places)
        cosine, sine = np.cos(angles), np.sin(angles)
        cosine, sine = np.array([cosine, cosine]), np.array([-sine, sine])
        averaging = np.zeros((edges[-1], len(pieces)), np.float32)
        for column, (first, last) in enumerate(pairwise(edges)):
            averaging[first + 1 : last - 1, column] = 1 / (last - first - 2)
        state = np.ascontiguousarray(self._embedding[:, np.concatenate(tokens)])
        # Overflow in the gate of a very negative input gives the right answer, zero.
        with np.errstate(over="ignore"):
            for layer in self._layers:
                progress.check()
                state += layer.attend(state, edges, cosine, sine)
                wide = layer.activate(state)
                # The last matrix is linear, so it can act on the means in place of every token.
                if layer is self._layers[-1]:
                    state, wide = state @ averaging, wide @ averaging
                state += layer.narrow @ wide
        return state.T


@cache
def language_model() -> LanguageModel:
    """The published model. Call `obtain_checkpoint` first where someone watches a download."""
    from safetensors.numpy import load_file

    return LanguageModel(load_file(obtain_checkpoint()))
