"""A classifier from a model file of any kind."""

from pathlib import Path

from gapfill_gui.cath.families import classifier as by_profiles
from gapfill_gui.cath.sequence import classifier as by_sequence
from gapfill_gui.cath.structure import classifier as by_structure
from gapfill_gui.cath.types import Classifier
from gapfill_gui.common.errors import InputError
from gapfill_gui.common.files import read_bytes
from gapfill_gui.common.model_files import StoredModel, read_model


def load_classifier(path: Path) -> Classifier:
    return parse_classifier(read_bytes(path), path.name)


def parse_classifier(data: bytes, name: str) -> Classifier:
    """The classifier in the bytes of the file called `name`."""
    stored = read_model(data, name)
    try:
        return _from_stored(stored, name)
    except InputError:
        raise
    except (IndexError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{name} is a damaged model. Copy or train it again.") from error


def _from_stored(stored: StoredModel, name: str) -> Classifier:
    if stored.kind == by_structure.KIND:
        return by_structure.from_stored(stored)
    if stored.kind == by_profiles.KIND:
        return by_profiles.from_stored(stored)
    if stored.kind == by_sequence.KIND:
        return by_sequence.from_stored(stored)
    # Only now, since its sparse matrices take longer to import than a sequence to classify.
    from gapfill_gui.cath.kmers import classifier as by_kmers

    if stored.kind == by_kmers.KIND:
        return by_kmers.from_stored(stored)
    raise InputError(
        f'{name} holds a "{stored.kind}" model, not a classifier that this GapFill knows.'
    )
