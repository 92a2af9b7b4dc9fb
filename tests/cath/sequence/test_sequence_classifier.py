import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gapfill_gui.cath.kmers.shipped import SHIPPED
from gapfill_gui.cath.loading import load_classifier
from gapfill_gui.cath.sequence import esm_files, votes
from gapfill_gui.cath.sequence.classifier import MODEL_FILE, shipped_classifier
from gapfill_gui.cath.sequence.domains import APPROXIMATE, choose_classifier, classify_chains
from gapfill_gui.cath.sequence.windows import MAX_STEPS, STEP, Windows, best_spans
from gapfill_gui.common.errors import InputError
from gapfill_gui.common.model_files import read_model, save_model
from gapfill_gui.sequences.residues import encode
from gapfill_gui.structures.types import Chain

UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"
MYOGLOBIN = (
    "VLSEGEWQLVLHVWAKVEADVAGHGQDILIRLFKSHPETLEKFDRFKHLKTEAEMKASEDLKKHGVTVLTALGAILKKKGHHEAELKPLAQSH"
    "ATKHKIPIKYLEFISEAIIHVLHSRHPGDFGADAQGAMNKALELFRKDIAAKYKELGYQG"
)
LINKER = "GSPEQSPSKEGSAPTEESGPGSQPEKSSPAEGSPTSTEEGKSAPGSEPAESGSKTPGSSEQSPAGSPEK"


def predict(*sequences, language_model=False):
    classifier = choose_classifier(None, language_model)
    return classifier.predict([Chain("", sequence) for sequence in sequences])


def cut(sequence):
    [found] = classify_chains([Chain("", sequence)], shipped_classifier(), whole=False)
    return [(each.domain, prediction) for each, prediction in found]


@pytest.mark.parametrize("language_model", [False, True])
def test_known_proteins(language_model):
    if language_model and not esm_files.is_available():
        pytest.skip("ESM-2 has not been downloaded")
    ubiquitin, myoglobin = predict(UBIQUITIN, MYOGLOBIN, language_model=language_model)
    assert ubiquitin.architectures[0][0] == "3.10"
    assert myoglobin.architectures[0] == ("1.10", pytest.approx(1, abs=0.05))
    assert myoglobin.superfamily[0] == "1.10.490.10"
    assert ("ESM-2" in myoglobin.method) == language_model


@given(
    st.lists(st.text("ACDEFGHIKLMNPQRSTVWYXU", min_size=30, max_size=70), min_size=1, max_size=2)
)
def test_an_answer_does_not_depend_on_its_batch(others):
    unsure = MYOGLOBIN[::-1][:61]
    alone, among = predict(unsure)[0], predict(*others, unsure, *others)[len(others)]
    assert dict(among.architectures) == pytest.approx(dict(alone.architectures), abs=1e-4)


def test_shuffled_sequences_are_rarely_sure():
    random = np.random.default_rng(0)
    shuffled = ["".join(random.permutation(list(s))) for s in (UBIQUITIN, MYOGLOBIN) * 50]
    assert sum(answer.architectures[0][1] >= 0.9 for answer in predict(*shuffled)) <= 3


@pytest.mark.parametrize(
    "sequence",
    [MYOGLOBIN * 5, "AEKL" * 20, "X" * 90, "X" * 90 + UBIQUITIN, MYOGLOBIN[20:37] * 9],
    ids=["long", "few letters", "unknown", "mostly unknown", "repeated peptide"],
)
def test_what_is_unlike_a_domain_is_never_confident(sequence):
    [answer] = predict(sequence)
    assert answer.architectures[0][1] < 0.6
    assert answer.superfamily is None


def test_nor_is_a_long_chain_with_a_kmer_model():
    chains = [Chain("", MYOGLOBIN), Chain("", MYOGLOBIN * 5)]
    [[(_, one)], [(_, five)]] = classify_chains(
        chains, load_classifier(SHIPPED[0].path), whole=True
    )
    assert one.architectures[0][1] > 0.6 > five.architectures[0][1]


def test_a_fusion_is_cut_and_its_disordered_linker_left_out():
    (first, roll), (second, bundle) = cut(UBIQUITIN + LINKER * 2 + MYOGLOBIN)
    assert (roll.architectures[0][0], bundle.architectures[0][0]) == ("3.10", "1.10")
    assert first.spans[0] == pytest.approx((0, 76), abs=2 * STEP)
    assert second.spans[0] == pytest.approx((214, 367), abs=2 * STEP)
    assert APPROXIMATE in roll.method


def test_a_disordered_chain_has_no_domain():
    assert cut(LINKER * 3) == []


def test_a_long_chain_gets_many_domains_in_order():
    spans = [domain.spans[0] for domain, _ in cut((MYOGLOBIN + UBIQUITIN) * 12)]
    assert len(spans) >= 12
    assert all(30 <= stop - start < (MAX_STEPS + 1) * STEP for start, stop in spans)
    assert all(a[1] <= b[0] for a, b in itertools.pairwise(spans))


def test_the_best_windows_are_those_that_together_cover_most():
    windows = Windows(np.zeros((8, 1)), np.array([0, 1, 0, 3]), np.array([3, 5, 6, 6]), None)
    assert best_spans(windows, np.array([0.7, 0.9, 0.6, 0.7]), 90) == [(0, 48), (48, 90)]
    assert best_spans(windows, np.array([0.2, 0.9, 0.3, 0.2]), 96) == [(16, 80)]
    assert best_spans(windows, np.zeros(4), 96) == []


def test_a_word_with_an_unknown_residue_casts_no_vote():
    found = votes.words(encode("ACXDXEFXG"), (0, 1, 3, 5, 6))
    assert found.tolist() == [int("01234", 20), *[votes.WORDS] * 8]


def test_the_model_fits_its_budget_and_a_damaged_one_is_refused(tmp_path):
    assert MODEL_FILE.stat().st_size < 15e6
    stored = read_model(MODEL_FILE.read_bytes(), "")
    del stored.arrays["window_match"]
    save_model(tmp_path / "model", stored.kind, stored.arrays, stored.details, compress=False)
    with pytest.raises(InputError, match="damaged"):
        load_classifier(tmp_path / "model")
