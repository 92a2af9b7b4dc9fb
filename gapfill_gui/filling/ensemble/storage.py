"""A trained ensemble as a model file, with its homologs, settings and results."""

from dataclasses import dataclass, fields
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

from gapfill_gui.common.errors import InputError, LimitError
from gapfill_gui.common.files import MAX_UNPACKED_MB
from gapfill_gui.common.forest import Forest
from gapfill_gui.common.model_files import StoredModel, save_model
from gapfill_gui.filling.ensemble.model import Ensemble, Member
from gapfill_gui.filling.ensemble.predictors import (
    BoostedTrees,
    DensePredictor,
    Neighbours,
    Predictor,
)
from gapfill_gui.filling.ensemble.reports import ModelScore
from gapfill_gui.filling.ensemble.samples import CLASSES, WIDTH
from gapfill_gui.filling.ensemble.settings import ModelName, SearchSettings, TrainingSettings
from gapfill_gui.filling.ensemble.training import TrainedModel
from gapfill_gui.sequences.types import Record

KIND = "ensemble"
_PREDICTORS: dict[str, type[Predictor]] = {
    "trees": Forest,
    "boosted": BoostedTrees,
    "network": DensePredictor,
    "neighbours": Neighbours,
}
_FORMS = {kind: form for form, kind in _PREDICTORS.items()}
# Room for the header, which holds the homologs. Set by hand.
_HEADER_MB = 128


class NotAnEnsembleError(InputError):
    """A sound model file, of another kind."""


@dataclass(frozen=True)
class _StoredMember:
    name: ModelName
    weight: float
    form: str


@dataclass(frozen=True)
class _Details:
    """The file's header. Its field names are part of the format: `standings` are the results."""

    settings: TrainingSettings
    homologs: tuple[Record, ...]
    standings: tuple[ModelScore, ...]
    members: tuple[_StoredMember, ...]
    search: SearchSettings


def _arrays(member: Member) -> dict[str, NDArray]:
    predictor = member.predictor
    if isinstance(predictor, DensePredictor):
        own = {f"layer{depth}": layer for depth, layer in enumerate(predictor.layers)}
    else:
        own = {field.name: getattr(predictor, field.name) for field in fields(predictor)}
    return {"projection": member.projection, **own}


def save_ensemble(model: TrainedModel, path: Path, compress: bool = True) -> None:
    members = model.ensemble.members
    arrays = {
        f"{place}.{name}": array
        for place, member in enumerate(members)
        for name, array in _arrays(member).items()
    }
    # Refused now rather than when someone comes to open it.
    if sum(array.nbytes for array in arrays.values()) > (MAX_UNPACKED_MB - _HEADER_MB) * 2**20:
        raise LimitError("This model", MAX_UNPACKED_MB - _HEADER_MB, "MB")
    listed = tuple(
        _StoredMember(member.name, weight, _FORMS[type(member.predictor)])
        for member, weight in zip(members, model.ensemble.weights, strict=True)
    )
    details = _Details(model.settings, model.homologs, model.results, listed, model.search)
    save_model(
        path, KIND, arrays, msgspec.to_builtins(details, enc_hook=np.ndarray.tolist), compress
    )


def _counts(_: type, rows: object) -> NDArray[np.int64]:
    """A confusion matrix: the one thing in the header that msgspec cannot read by itself."""
    return np.array(rows, np.int64).reshape(CLASSES, CLASSES)


def _member(stored: _StoredMember, arrays: dict[str, NDArray]) -> Member:
    """A member from its arrays, checked, and tried on two windows."""
    projection, kind = arrays.pop("projection"), _PREDICTORS[stored.form]
    parts = {"layers": tuple(map(arrays.get, sorted(arrays)))} if kind is DensePredictor else arrays
    predictor = kind(**parts)
    if any(np.isnan(array).any() for array in arrays.values()):
        raise ValueError("some of its numbers are lost")
    predictor.check(projection.shape[1])
    member = Member(stored.name, projection, predictor)
    tried = member.predict(np.arange(2 * WIDTH, dtype=np.uint8).reshape(2, WIDTH) % CLASSES)
    if not np.allclose(tried.sum(axis=1), 1, atol=1e-3):
        raise ValueError("it gives no probabilities")
    return member


def from_stored(stored: StoredModel, name: str) -> TrainedModel:
    """The model that the file called `name` holds."""
    if stored.kind != KIND:
        raise NotAnEnsembleError(f"{name} is a model for Classify, not for filling gaps.")
    try:
        details = msgspec.convert(stored.details, _Details, dec_hook=_counts)
        members = []
        for place, member in enumerate(details.members):
            prefix = f"{place}."
            own = {
                k.removeprefix(prefix): a for k, a in stored.arrays.items() if k.startswith(prefix)
            }
            members.append(_member(member, own))
        if not (members and details.homologs):
            raise ValueError("it is empty")
    except (IndexError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{name} is a damaged model. Train and save it again.") from error
    ensemble = Ensemble(tuple(members), tuple(member.weight for member in details.members))
    return TrainedModel(
        details.settings, details.homologs, details.standings, ensemble, details.search
    )
