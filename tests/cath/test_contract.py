"""What every classifier promises."""

from dataclasses import replace

import pytest

from gapfill_gui.cath.families import classifier as families
from gapfill_gui.cath.kmers.shipped import CHOICES
from gapfill_gui.cath.loading import load_classifier
from gapfill_gui.cath.names import name
from gapfill_gui.cath.relatives import default_for_structures
from gapfill_gui.cath.sequence import classifier as sequence
from gapfill_gui.cath.structure import classifier as structure
from gapfill_gui.cath.types import InputKind
from gapfill_gui.common.errors import Cancelled
from gapfill_gui.common.progress import Progress
from gapfill_gui.structures.types import Chain, Domain
from tests.structures.entries import CAPSID, RECEPTOR_COMPLEX, example_chain

CLASSIFIERS = [
    structure.MODEL_FILE,
    families.MODEL_FILE,
    sequence.MODEL_FILE,
    *CHOICES.values(),
    None,
]


@pytest.fixture(
    scope="module", params=CLASSIFIERS, ids=lambda path: path.stem if path else "default"
)
def classifier(request):
    return load_classifier(request.param) if request.param else default_for_structures()


@pytest.fixture
def domains(classifier):
    capsid = example_chain(CAPSID, "A")
    chains = [
        capsid,
        example_chain(RECEPTOR_COMPLEX, "N"),
        capsid.part(Domain(((0, 12), (40, 58)))),
        replace(capsid, sequence="XBZUOJ" * 10 + "X" * 10),
    ]
    if InputKind.SEQUENCE in classifier.reads:
        return [Chain(chain.name, chain.sequence) for chain in chains]
    return chains


def test_gives_ranked_probabilities_of_named_architectures(classifier, domains):
    predictions = classifier.predict(domains)
    assert len(predictions) == len(domains)
    for prediction in predictions:
        codes, probabilities = zip(*prediction.architectures, strict=True)
        assert len(set(codes)) == len(codes) >= 3
        assert all(code.count(".") == 1 and name(code) for code in codes)
        assert list(probabilities) == sorted(probabilities, reverse=True)
        assert 0 <= probabilities[-1] <= sum(probabilities) <= 1 + 1e-5
        assert prediction.method


def test_a_superfamily_lies_within_the_best_architecture(classifier, domains):
    for prediction in classifier.predict(domains):
        architecture, probability = prediction.architectures[0]
        family, chance = prediction.superfamily or (f"{architecture}.", 0)
        assert family.startswith(f"{architecture}.")
        assert chance <= probability + 1e-6


def test_an_answer_does_not_depend_on_the_rest_of_the_batch(classifier, domains):
    (alone,), together = classifier.predict(domains[1:2]), classifier.predict(domains)[1]
    assert dict(alone.architectures) == pytest.approx(dict(together.architectures), abs=1e-4)


def test_knows_an_immunoglobulin_domain(classifier, domains):
    assert classifier.predict(domains[1:2])[0].architectures[0][0] == "2.60"


def test_nothing_gives_nothing(classifier):
    assert classifier.predict([]) == []


def test_can_be_cancelled(classifier, domains):
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        classifier.predict(domains, progress)
