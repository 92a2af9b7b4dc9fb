"""The batched filler against the paper's algorithms, written out one window at a time."""

from math import log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gapfill_gui.filling.ensemble.filler import EnsembleFiller
from gapfill_gui.filling.ensemble.retrieval import HomologText
from gapfill_gui.filling.ensemble.samples import tokens
from gapfill_gui.filling.ensemble.settings import SearchSettings
from gapfill_gui.sequences.chemistry import Chemistry, MassScale
from gapfill_gui.sequences.modifications import CARBAMIDOMETHYL
from gapfill_gui.sequences.notation import parse_scaffold
from gapfill_gui.sequences.residues import ALPHABET
from gapfill_gui.sequences.types import Record
from tests.filling.ensemble.small_model import ANCESTOR, HOMOLOGS, small_model

NOMINAL = MassScale("nominal")
LEFT, TRUTH, RIGHT = ANCESTOR[22:30], ANCESTOR[30:35], ANCESTOR[35:]


def filler(homologs=HOMOLOGS, chemistry=None, **options):
    return EnsembleFiller(small_model().ensemble, homologs, chemistry or Chemistry(), **options)


def fill(gap, by=None, left=LEFT, right=RIGHT):
    return (by or filler()).fill(parse_scaffold(f"{left}{gap}{right}", "s")).gaps[0]


def chances(window):
    return dict(zip(ALPHABET, small_model().ensemble.predict(tokens(window)[None])[0], strict=True))


def occurrences(text, homologs=HOMOLOGS):
    return sum(h.residues.startswith(text, at) for h in homologs for at in range(len(h.residues)))


def stretches(homologs):
    texts = [homolog.residues for homolog in homologs]
    return {t[a : a + n] for t in texts for a in range(len(t)) for n in range(1, 13)}


def test_a_known_length_follows_algorithm_2():
    beam = [("", 0.0)]
    for _ in TRUTH:
        extended = []
        for prefix, so_far in beam:
            given = chances((LEFT + prefix)[-10:].rjust(10, "-") + "-")
            for residue in sorted(given, key=lambda r: -given[r])[:5]:
                extended.append((prefix + residue, so_far + log(given[residue] + 1e-9)))
        beam = sorted(extended, key=lambda pair: -pair[1])[:5]
    expected = {}
    for each, left in beam:
        windows = ["-" + (each + RIGHT)[at + 1 : at + 11] for at in range(len(each))]
        right = sum(log(chances(w)[r] + 1e-9) for w, r in zip(windows, each, strict=True))
        expected[each] = 0.7 * left + 0.3 * right

    found = fill("-----").candidates
    assert {each.sequence: each.score for each in found} == pytest.approx(expected, abs=1e-4)
    assert found[0].sequence == TRUTH
    assert all(each.probability is None for each in found)


def test_a_known_mass_follows_algorithm_3():
    mass, expected = NOMINAL.weigh(TRUTH), {}
    for each in (text for text in stretches(HOMOLOGS) if NOMINAL.weigh(text) == mass):
        before, after = LEFT[-3:], RIGHT[:3]
        context = occurrences(each) + 6 * occurrences(before + each + after)
        context += 3 * occurrences(before + each) + 3 * occurrences(each + after)
        text = LEFT[-5:] + each + RIGHT[:5]
        windows = [f"{text[at : at + 5]}-{text[at + 6 : at + 11]}" for at in range(len(each))]
        likelihood = np.mean([chances(w)[r] for w, r in zip(windows, each, strict=True)])
        expected[each] = 3 + log(1 + occurrences(each)) + 4 * log(1 + context) + 3 * likelihood
        expected[each] -= 0.5 * abs(len(each) - round(mass / 110))

    best = sorted(expected, key=expected.get, reverse=True)[:3]
    found = fill(f"{{{mass:.0f} Da}}", filler(ranks=3)).candidates
    assert [each.sequence for each in found] == best
    assert [each.score for each in found] == pytest.approx([expected[each] for each in best])
    assert found[0].sequence == TRUTH
    assert found[0].support == len({h.residues for h in HOMOLOGS if ANCESTOR[27:38] in h.residues})


@given(
    st.lists(st.text("GANX", max_size=12), min_size=1, max_size=4),
    st.integers(50, 400),
    st.sampled_from([0.5, 60]),
)
def test_retrieval_finds_what_a_full_scan_does(texts, mass, window):
    homologs = [Record("h", text) for text in texts]
    fitting = (
        t for t in stretches(homologs) if "X" not in t and abs(NOMINAL.weigh(t) - mass) <= window
    )
    expected = {
        text: tuple(
            occurrences(form.format(text), homologs) for form in ("{}", "G{}", "{}A", "G{}A")
        )
        for text in fitting
    }
    index = HomologText(homologs)
    found = index.with_mass(mass, window, NOMINAL, "G", "A")
    assert {text: seen[:4] for text, seen in found.items()} == expected
    assert all(index.occurrences(text, "G", "A") == seen for text, seen in found.items())


def test_chemistry_length_and_j_are_honoured():
    homologs = [Record("a", "WWIWCAWWW"), Record("b", "HHHGCAHHH")]
    alkylated = filler(homologs, Chemistry(CARBAMIDOMETHYL))
    first = fill("X[+231.068]", alkylated, "WWJW", "WWW").candidates[0]
    assert (first.sequence, first.support) == ("CA", 1)
    assert [each.sequence for each in fill("X[+231.068]", filler(homologs)).candidates] == ["GCA"]
    assert not fill("(XX)[+231.068]", filler(homologs)).candidates


@pytest.mark.parametrize(
    ("gap", "reason"),
    [("X{3,8}", "exact length"), ("X{?}", "exact length"), ("X[+400.5]", "No homolog")],
)
def test_a_gap_that_the_paper_cannot_fill_says_why(gap, reason):
    result = fill(gap)
    assert not result.candidates
    assert reason in result.note


def test_at_a_chains_end_the_missing_flank_supports_nothing():
    seen = HomologText([Record("a", "WWKASFK"), Record("b", "KASFK")]).occurrences(
        "KASFK", "WW", ""
    )
    assert (seen.anywhere, seen.after_left, seen.before_right, seen.between) == (2, 1, 0, 1)


def test_a_fill_in_a_foreign_protein_is_a_guess():
    assert fill("-----", left="WWWWWWWW", right="WWWWWWWW").guess
    assert not fill("-----").guess


def test_gaps_filled_together_get_what_they_get_alone():
    weighed = f"X[+{MassScale().weigh(ANCESTOR[45:49]):.3f}]"
    text = f"{ANCESTOR[:12]}---{ANCESTOR[15:30]}-------{ANCESTOR[37:45]}{weighed}{ANCESTOR[49:]}"
    scaffold, wide = parse_scaffold(text, "s"), filler(settings=SearchSettings(beam_width=8))
    gaps = wide.fill(scaffold).gaps
    assert [len(gap.candidates) for gap in gaps[:2]] == [8, 8]
    for index, gap in enumerate(gaps):
        for each in gap.candidates:
            assert wide.rate(scaffold, index, each.sequence).score == pytest.approx(
                each.score, 1e-4
            )
