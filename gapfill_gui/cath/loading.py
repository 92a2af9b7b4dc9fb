"""A classifier from a model file of any kind."""

import importlib
from pathlib import Path

from gapfill_gui.cath.types import Classifier
from gapfill_gui.common.errors import InputError
from gapfill_gui.common.files import read_bytes
from gapfill_gui.common.model_files import read_model

# Each module has `from_stored(StoredModel) -> Classifier`, and is imported only when needed.
KINDS = {
    "structure": "gapfill_gui.cath.structure.classifier",
    "sequence": "gapfill_gui.cath.sequence.classifier",
    "kmers": "gapfill_gui.cath.kmers.classifier",
}


def load_classifier(path: Path) -> Classifier:
    return parse_classifier(read_bytes(path), path.name)


def parse_classifier(data: bytes, name: str) -> Classifier:
    stored = read_model(data, name)
    if stored.kind not in KINDS:
        raise InputError(
            f'{name} holds a "{stored.kind}" model, not a classifier that this GapFill knows.'
        )
    try:
        return importlib.import_module(KINDS[stored.kind]).from_stored(stored)
    except InputError:
        raise
    except (IndexError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{name} is a damaged model. Copy or train it again.") from error
