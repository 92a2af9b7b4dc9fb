import pytest
from hypothesis import given
from hypothesis import strategies as st

from gapfill_gui.common.errors import InputError
from gapfill_gui.structures.edits import SHORTEST_PART, Edge, assign, drag_boundary
from gapfill_gui.structures.ranges import parse_residues
from gapfill_gui.structures.types import Chain, Domain

DOMAINS = (Domain(((4, 40), (90, 120))), Domain(((40, 80),)), Domain(((130, 170),)))
SPANS = [(index, span) for index, each in enumerate(DOMAINS) for span in range(len(each.spans))]
CHAIN = Chain("B", "A" * 30, numbers=(*map(str, range(-4, 25)), "7"))


@pytest.mark.parametrize("edge", Edge)
@pytest.mark.parametrize("span", SPANS)
def test_no_drag_leaves_a_crumb(span, edge):
    for position in range(176):
        domains = drag_boundary(DOMAINS, *span, edge, position, 175)
        spans = sorted(each for domain in domains for each in domain.spans)
        assert min(stop - start for start, stop in spans) >= SHORTEST_PART, position
        ends = [0, *(end for each in spans for end in each), 175]
        linkers = {start - stop for stop, start in zip(ends[::2], ends[1::2], strict=True)}
        assert linkers.isdisjoint({1, 2}), position


@given(st.integers(0, 2), st.integers(0, 170), st.integers(1, 100))
def test_typed_residues_belong_to_one_domain_alone(index, start, size):
    typed = Domain(((start, start + size),))
    domains = assign(DOMAINS, index, typed)
    held = [position for domain in domains for position in domain.positions]
    assert typed in domains and len(held) == len(set(held))


@pytest.mark.parametrize("text", ["-2..3", "−2–3", "B:-2-3", " -2 to 3 ", "0…3; -2...1"])
def test_ranges_as_people_type_them(text):
    assert parse_residues(text, CHAIN) == Domain(((2, 8),))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "first and last"),
        ("1..5, 9", "first and last"),
        ("5..1", "comes after"),
        ("1..99", "no residue 99"),
        ("1..7", "2 residues have the number 7"),
        ("A:1..5", "chain A"),
    ],
)
def test_what_cannot_be_read_names_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_residues(text, CHAIN)
