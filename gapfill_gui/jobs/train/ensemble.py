"""Trained ensembles for the window and the command line: fitted once, then kept and reused."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from gapfill_gui import __version__
from gapfill_gui.common.errors import GapFillError, InputError
from gapfill_gui.common.files import read_bytes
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

CACHE_MB = 1000


@lru_cache(maxsize=2)
def _parsed(path: Path, stamp: object) -> TrainedModel:
    return from_stored(read_model(read_bytes(path), path.name), path.name)


def load_ensemble(path: Path) -> TrainedModel:
    """Read again only if the file has changed. One that is missing fails in the reading."""
    stamp = (path.stat().st_mtime_ns, path.stat().st_size) if path.is_file() else None
    return _parsed(path, stamp)


def _cache_path(homologs: Sequence[Record], settings: TrainingSettings, detailed: bool) -> Path:
    asked = repr((__version__, settings, detailed, [homolog.residues for homolog in homologs]))
    name = hashlib.sha256(asked.encode()).hexdigest()[:32]
    return cache_folder() / "ensembles" / f"{name}{MODEL_SUFFIX}"


def _keep(model: TrainedModel, path: Path) -> None:
    """The oldest models make way. A cache that cannot be written only costs time."""
    with suppress(GapFillError, OSError):
        # Homologs may be confidential.
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        save_ensemble(model, path, compress=False)
        room = CACHE_MB * 2**20
        for kept in sorted(path.parent.iterdir(), key=lambda file: -file.stat().st_mtime_ns):
            room -= kept.stat().st_size
            if room < 0:
                kept.unlink()


def _recall(paths: Sequence[Path]) -> TrainedModel | None:
    for path in paths:
        with suppress(InputError, OSError):
            return load_ensemble(path)
    return None


def train_ensemble(
    homologs: Sequence[Record],
    settings: TrainingSettings,
    progress: Progress = UNWATCHED,
    on_standing: Callable[[ModelScore], object] = lambda _: None,
    cores: int | None = None,
) -> TrainedModel:
    """With every measure and curve; at once if the homologs and settings are as before."""
    path = _cache_path(homologs, settings, detailed=True)
    if model := _recall([path]):
        return replace(model, homologs=tuple(homologs))
    model = train(homologs, settings, progress, on_standing, cores=cores)
    # A failure, such as a want of memory, may not recur.
    if all(standing.scores for standing in model.standings if standing.name):
        _keep(model, path)
    return model


def _three_winners(homologs: Sequence[Record], progress: Progress) -> TrainedModel:
    settings = TrainingSettings()
    alike = [
        (settings, False),
        (settings, True),
        (replace(settings, splits=tuple(ValidationSplit)), True),
    ]
    paths = [_cache_path(homologs, *each) for each in alike]
    if model := _recall(paths):
        return model
    model = train(homologs, settings, progress, detailed=False)
    for standing in model.standings:
        if not standing.scores:
            raise GapFillError(f"The ensemble is incomplete. {standing.title}: {standing.note}")
    _keep(model, paths[0])
    return model


def ensemble_filler(
    homologs: Sequence[Record],
    chemistry: Chemistry,
    ranks: int = 10,
    model: str | None = None,
    progress: Progress = UNWATCHED,
) -> EnsembleFiller:
    """From a model file, or else from the paper's three winners fitted to `homologs`."""
    if not (model or homologs):
        raise InputError(
            "The ensemble method learns from homologs. Add some, or use the default method."
        )
    trained = load_ensemble(Path(model)) if model else _three_winners(homologs, progress)
    return trained_filler(trained, homologs, chemistry, ranks)


def trained_filler(
    trained: TrainedModel, homologs: Sequence[Record], chemistry: Chemistry, ranks: int
) -> EnsembleFiller:
    """Fills of known mass come from `homologs` or, if none are given, from the model's own."""
    return EnsembleFiller(
        trained.ensemble, homologs or trained.homologs, chemistry, ranks, trained.search
    )
