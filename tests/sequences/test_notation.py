from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gapfill_gui.common.errors import InputError, LimitError
from gapfill_gui.sequences.gap_text import parse_gap, write_gap
from gapfill_gui.sequences.modifications import PlacedModification, read_modification
from gapfill_gui.sequences.notation import parse_scaffold, write_scaffold
from gapfill_gui.sequences.residues import ALPHABET
from gapfill_gui.sequences.types import Gap, GapMass, Scaffold

SPELLINGS = {
    "PEPXXXXXTIDE": ["PEP-----TIDE", "pepxxxxxtide", "PEP?????TIDE", "PEP.....TIDE", "PEP…..TIDE",
                     "PEP–––––TIDE", "PEP - - - - - TIDE", "PEP--\n---TIDE", "PEPX{5}TIDE",
                     "PEP[XXXXX]TIDE", "PEP_____TIDE", "PEP-----TIDE*", "PE\u200bP-----TI\xa0DE",
                     "Pro-Glu-Pro-Xaa-Xaa-Xaa-Xaa-Xaa-Thr-Ile-Asp-Glu"],
    "PEPX[+420.18]TIDE": ["PEP[420.18]TIDE", "PEP[420,18]TIDE", "PEP {420.18 Da} TIDE",
                          "PEP(420.18)TIDE", "PEP-[420.18]-TIDE", "PEPX[420.18]TIDE",
                          "PEP 420.18 Da TIDE", "PEPX[+420.\n18]TIDE", "PEP[0.42018 kDa]TIDE",
                          "Pro-Glu-Pro-[420.18]-Thr-Ile-Asp-Glu", "PEP?[420.18]TIDE"],
    "PEPX[+5775]TIDE": ["PEP{5775 Dalton}TIDE", "PEP[5,775]TIDE", "PEP[5 775 Da]TIDE"],
    "PEPX[+1419.7]TIDE": ["PEP[1,419.7]TIDE", "PEP[1.419,7]TIDE", "PEP[1'419.7]TIDE"],
    "PEP(XXXXX)[+513.24]TIDE": ["PEPXXXXX[+513.24]TIDE", "PEP-----[513.24]TIDE",
                                "PEPX{5}[+513.24]TIDE"],
    "PEP(XXX)[+285.1]": ["PEP---[+285.1]"],
    "PEP(X)[+113.08]TIDE": [],
    "PEPX{3,8}TIDE": ["PEPX{3-8}TIDE", "PEPXXX{1, 6}TIDE"],
    "PEPX{3,8}[+513.24]TIDE": [],
    "PEPX{?}TIDE": ["PEP[?]TIDE", "PEP{?}TIDE"],
    "X[+420.18]PEP": ["[420.18]PEP", "[420.18]-PEP"],
    "PEPX[+420.18]": ["PEP[420.18]", "PEP-[420.18]"],
    "PEPX[+400.2]TIDE": ["PEP[200.1][200.1]TIDE"],
    "M[Oxidation]PEP": ["M(+15.99)PEP", "M[UNIMOD:35]PEP", "M(ox)PEP", "M(Oxidation (M))PEP",
                        "M[+16]PEP", "M[15.99]PEP", "M[U:Oxidation]PEP", "M(+15,99)PEP"],
    "PEN[Deamidated]K": ["PEN(+.98)K"],
    "Q[Gln->pyro-Glu]PEP": ["Q(-17.03)PEP", "Q(−17.03)PEP", "Q[pyro-Glu]PEP"],
    "[Acetyl]-MPEP": ["[+42.011]-MPEP", "(ac)MPEP", "[Acetyl]–MPEP"],
    "[Acetyl]-XXXPEP-[Amidated]": ["[Acetyl]-???PEP-[-0.984]"],
    "PEPK[+12.345]": ["PEPK(+12.345)"],
    "PE(?DQ)JK": ["pe(?dq)jk", "PE(?DQ)[I/L]K"],
    "PEPXXTIDE": ["H-PEP--TIDE-OH", "NH2-PEP--TIDE-COOH", "N-PEP--TIDE-C", "PEP[2 aa]TIDE",
                  "H-Pro-Glu-Pro-X-X-Thr-Ile-Asp-Glu-OH", "P-E-P-X-X-T-I-D-E"],
    "[Acetyl]-PEPK-[Amidated]": ["Ac-PEPK-NH2", "Ac-Pro-Glu-Pro-Lys-NH2"],
    "PE(TIDE)[+14.0157]XXK": ["PE(TIDE)[14.0157]--K", "K.PE(TIDE)[+14.0157]XXK.-"],
    "(AC[Carbamidomethyl]MK)[+12.5][Oxidation]XK": ["(AC(Cam)MK)[+15.995][+12.5]XK"],
    "PEC[Carbamidomethyl]K": ["PE(C)[Carbamidomethylation]K"],
    "DY[Sulfo]DY[Phospho]S[Phospho]": ["DY(+79.96)DY(+79.97)S(+79.96)"],
    "[Ammonia-loss]-LQ[-17.03]K": ["[-17.027]-LQ(-17.03)K"],
    "NXPEPXK": ["N-PEP-K"],
}  # fmt: skip


@pytest.mark.parametrize(
    ("typed", "written"), [(t, w) for w, others in SPELLINGS.items() for t in (w, *others)]
)
def test_each_spelling_reads_as_its_proforma(typed, written):
    assert write_scaffold(parse_scaffold(typed)) == written


def test_a_stretch_s_modification_sits_where_it_can_and_outlives_the_stretch():
    scaffold = parse_scaffold("A(CAMK)[Oxidation](CG)[+12.5]")
    assert [(m.position, m.reach) for m in scaffold.modifications] == [(3, (2, 1)), (6, (1, 0))]
    opened = replace(scaffold, gaps=(Gap(2, (1, 1)),))
    assert write_scaffold(opened) == "ACXAM[Oxidation]K(CG)[+12.5]"


def test_a_scaffold_holds_what_was_typed():
    scaffold = parse_scaffold("--AS[+79.966]K(XXX)[+300.1](?DQ)X{?}")
    assert scaffold.residues == "ASKDQ"
    assert scaffold.gaps == (Gap(0, (2, 2)), Gap(3, (3, 3), GapMass(300.1, 1)), Gap(5))
    assert [(m.position, m.modification.mass) for m in scaffold.modifications] == [(1, 79.966331)]
    assert scaffold.unordered == ((3, 5),)


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("PEC[57.02]K", r"C\[Carbamidomethyl\].*CX\[\+57.02\]"),
        ("PEM[147]K", r"M\[Oxidation\].*MX\[\+147\]"),
        ("PEC[160]K", "modified residue or a gap"),
        ("PEP\nTIX[+513.2DE[420]K", r"Line 2, character 4: This \[ is unclosed"),
        ("PEP]TIDE", "never opened"),
        ("PEP[30.0]TIDE", "lighter than glycine"),
        ("PEPXXXXX[+200]TIDE", "lighter than 5 glycines"),
        ("PEP 513 TIDE", r"\[513\].*X\{513\}"),
        ("PEP420.18TIDE", "not the position"),
        ("PEP[Sparkle]TIDE", "neither a mass nor a known modification"),
        ("PEPX{8,3}TIDE", "least first"),
        ("PEP[420.18]---TIDE", "touches one without"),
        ("[Acetyl]---PEP", "may belong to the modification"),
        ("PEP*TIDE", "position 4"),
        ("PEPТIDE", "U\\+0422"),
        ("Met-Gln-Ile-Nle-Val", "three-letter"),
        ("PEPpSK--K", "proline or a phosphate"),
        ("pyroGlu-VQL--K", "pyroglutamate"),
        ("MQIFVKTLTG-\nKTITLEVEPS-\nDTIENV", "ends in a hyphen"),
        ("[Phospho]?PEPSK", "has no place"),
        ("PE(TXDE)[+14.02]K", "cannot hold a gap"),
        ("PEP[5]K", r"X\{5\}"),
        ("-----", "no known residues"),
    ],
)
def test_faults_are_named(typed, message):
    with pytest.raises(InputError, match=message):
        parse_scaffold(typed)


@pytest.mark.parametrize(
    ("typed", "note"),
    [("PEP——TIDE", "uncertain"), ("PEP…TIDE", "three"), ("PEP[1,419]K", "1419"), ("PEBK", "B "),
     ("PEPK[+420.18]", "If it is a gap")],
)  # fmt: skip
def test_interpretations_are_told(typed, note):
    notes = []
    parse_scaffold(typed, notes=notes)
    assert len(notes) == 1 and note in notes[0]


def test_limits_admit_large_scaffolds_and_refuse_past_them():
    large = parse_scaffold(("A" * 175 + "X" * 100) * 199 + "A" * 175 + "[12000]")
    assert (len(large.residues), len(large.gaps)) == (35_000, 200)
    for text in ("A" * 50_001, "AX" * 501, "A" + "X" * 121, "A[15001]", "AX{1,999999999}"):
        with pytest.raises(LimitError):
            parse_scaffold(text)


@st.composite
def gaps(draw, position=0):
    least = draw(st.integers(1, 20))
    lengths = draw(
        st.sampled_from([None, (least, least), (least, least + draw(st.integers(1, 9)))])
    )
    decimals = draw(st.integers(0, 4))
    mass = GapMass(round(draw(st.floats(58.0 * least, 12_000)), decimals), decimals)
    return Gap(position, lengths, draw(st.sampled_from([None, mass])))


@st.composite
def scaffolds(draw):
    residues = draw(st.text(ALPHABET + "JUO", min_size=1, max_size=30))
    size = len(residues)
    places = sorted(draw(st.sets(st.integers(0, size), max_size=4)))
    sites = [(0, "N")] * draw(st.integers(0, 1))
    sites += [(p, "") for p in sorted(draw(st.lists(st.integers(0, size - 1), max_size=3)))]
    sites += [(size - 1, "C")] * draw(st.integers(0, 1))
    spellings = st.sampled_from(["Oxidation", "Gln->pyro-Glu", "+12.345", "-3", "+1444.53"])
    placed = [
        PlacedModification(p, read_modification(draw(spellings), residues[p]), t) for p, t in sites
    ]
    start = draw(st.integers(0, size))
    unordered = ((start, start + 2),) if start + 2 <= size and start + 1 not in places else ()
    return Scaffold(
        "scaffold", residues, tuple(draw(gaps(p)) for p in places), tuple(placed), unordered
    )


@given(scaffolds(), st.integers(1, 80))
def test_what_is_written_reads_back_however_it_is_wrapped(scaffold, width):
    text = write_scaffold(scaffold)
    assert parse_scaffold(text) == scaffold
    wrapped = "\n".join(text[start : start + width] for start in range(0, len(text), width))
    assert parse_scaffold(wrapped) == scaffold


@given(st.text("AXC-.?[](){}+,0123456789 \nDa*…—", max_size=20))
def test_any_text_is_read_or_refused(text):
    try:
        scaffold = parse_scaffold(text)
    except InputError as error:
        assert str(error)
    else:
        assert parse_scaffold(write_scaffold(scaffold)) == scaffold


@pytest.mark.parametrize(
    ("typed", "lengths", "mass"),
    [
        ("5", (5, 5), None), ("3-8", (3, 8), None), ("3 to 8", (3, 8), None), ("?", None, None),
        ("-----", (5, 5), None), ("71 aa", (71, 71), None), ("420", None, (420, 0)),
        ("71 Da", None, (71, 0)), ("420,18", None, (420.18, 2)), ("1 419 Da", None, (1419, 0)),
        ("[420.18]", None, (420.18, 2)), ("5 513.24", (5, 5), (513.24, 2)),
        ("3-8; 513.24 Da", (3, 8), (513.24, 2)), ("5,513.24", None, (5513.24, 2)),
    ],
)  # fmt: skip
def test_a_gap_as_typed_in_an_editor(typed, lengths, mass):
    assert parse_gap(typed, 7) == Gap(7, lengths, mass and GapMass(*mass))


@pytest.mark.parametrize("typed", ["", "0", "71", "8-3", "30.5", "five", "-5", "nan", "1e9"])
def test_an_unclear_gap_is_refused(typed):
    with pytest.raises(InputError):
        parse_gap(typed)


@given(gaps())
def test_a_written_gap_reads_back(gap):
    assert parse_gap(write_gap(gap)) == gap
