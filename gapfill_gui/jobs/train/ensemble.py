"""Trained ensembles for the window and the command line: fitted once, then kept and reused."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from gapfill_gui import __version__
from gapfill_gui.common.errors import GapFillError, InputError
from gapfill_gui.common.files import file_signature, read_bytes
from gapfill_gui.common.folders import cache_folder
from gapfill_gui.common.model_files import read_model
from gapfill_gui.common.progress import UNWATCHED, Progress
from gapfill_gui.filling.ensemble.filler import EnsembleFiller
from gapfill_gui.filling.ensemble.reports import ModelScore
from gapfill_gui.filling.ensemble.settings import TrainingSettings, ValidationSplit
from gapfill_gui.filling.ensemble.storage import from_stored, save_ensemble
from gapfill_gui.filling.ensemble.training import TrainedModel, train
from gapfill_gui.formats.kinds import MODEL_SUFFIX
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.types import Record

# Set by hand.
CACHE_MB = 1000


@lru_cache(maxsize=2)
def _parsed(path: Path, content_signature: str) -> TrainedModel:
    return from_stored(read_model(read_bytes(path), path.name), path.name)


def load_ensemble(path: Path) -> TrainedModel:
    """The model in a file, which is parsed again only if it has changed."""
    return _parsed(path, file_signature(path))


def _cache_path(homologs: Sequence[Record], settings: TrainingSettings, detailed: bool) -> Path:
    # A model that a faulty release of numpy has fitted must not outlive that release.
    versions = __version__, np.__version__
    asked = repr((versions, settings, detailed, [homolog.residues for homolog in homologs]))
    name = hashlib.sha256(asked.encode()).hexdigest()[:32]
    return cache_folder() / "ensembles" / f"{name}{MODEL_SUFFIX}"


def _cache(model: TrainedModel, path: Path) -> None:
    """Save a model; the oldest make way. A cache that cannot be written only costs time."""
    with suppress(GapFillError, OSError):
        # Homologs may be confidential.
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        save_ensemble(model, path, compress=False)
        room = CACHE_MB * 2**20
        for kept in sorted(path.parent.iterdir(), key=lambda file: -file.stat().st_mtime_ns):
            room -= kept.stat().st_size
            if room < 0:
                kept.unlink()


def _first_cached(paths: Sequence[Path]) -> TrainedModel | None:
    for path in paths:
        with suppress(InputError, OSError):
            return load_ensemble(path)
    return None


def train_ensemble(
    homologs: Sequence[Record],
    settings: TrainingSettings,
    progress: Progress = UNWATCHED,
    on_result: Callable[[ModelScore], object] = lambda _: None,
    cores: int | None = None,
) -> TrainedModel:
    """An ensemble with every measure and curve; from the cache, if it was trained before."""
    path = _cache_path(homologs, settings, detailed=True)
    if model := _first_cached([path]):
        return replace(model, homologs=tuple(homologs))
    model = train(homologs, settings, progress, on_result, cores=cores)
    # A failure, such as a want of memory, may not recur.
    if all(result.scores for result in model.results if result.name):
        _cache(model, path)
    return model


def _default_ensemble(homologs: Sequence[Record], progress: Progress) -> TrainedModel:
    """The paper's best three models. One trained in more detail, if it is cached, is the same."""
    settings = TrainingSettings()
    alike = [
        (settings, False),
        (settings, True),
        (replace(settings, splits=tuple(ValidationSplit)), True),
    ]
    paths = [_cache_path(homologs, *each) for each in alike]
    if model := _first_cached(paths):
        return model
    model = train(homologs, settings, progress, detailed=False)
    for result in model.results:
        if not result.scores:
            raise GapFillError(f"The ensemble is incomplete. {result.title}: {result.note}")
    _cache(model, paths[0])
    return model


def ensemble_filler(
    homologs: Sequence[Record],
    chemistry: Chemistry,
    ranks: int = 10,
    model: str | None = None,
    progress: Progress = UNWATCHED,
) -> EnsembleFiller:
    """The published method's filler, from a `model` file or else fitted to `homologs`."""
    if not (model or homologs):
        raise InputError(
            "The ensemble method learns from homologs. Add some, or use the default method."
        )
    trained = load_ensemble(Path(model)) if model else _default_ensemble(homologs, progress)
    return trained_filler(trained, homologs, chemistry, ranks)


def trained_filler(
    trained: TrainedModel, homologs: Sequence[Record], chemistry: Chemistry, ranks: int
) -> EnsembleFiller:
    """A model as a filler. Fills of known mass come from `homologs`, or else from its own."""
    return EnsembleFiller(
        trained.ensemble, homologs or trained.homologs, chemistry, ranks, trained.search
    )
