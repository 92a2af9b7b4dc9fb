import csv
import gzip
import re
from dataclasses import replace

import gemmi
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gapfill_gui.common.errors import InputError, LimitError
from gapfill_gui.formats.structures import files
from gapfill_gui.formats.structures.files import parse_structure, read_structure
from gapfill_gui.formats.structures.writing import coordinate_text, domain_model
from gapfill_gui.structures.blocks import protein_blocks
from gapfill_gui.structures.geometry import breaks
from tests.structures.entries import (
    CAPSID,
    CAPSID_SEQUENCE,
    UROKINASE,
    capsid_lines,
    example_chain,
    moved,
    number,
    parse,
    put,
    renumbered,
)

LINES = capsid_lines()
UNNAMED = [put(line, 21, " ") for line in LINES]
PLAIN = example_chain(CAPSID, "A")


def renamed(names):
    return [put(line, 17, names.get(line[17:20], line[17:20]).ljust(4)) for line in LINES]


def as_cif(lines, without=()):
    structure = gemmi.read_pdb_string("\n".join(lines))
    structure.setup_entities()
    document = structure.make_mmcif_document()
    loop = document[0].find_mmcif_category("_atom_site.").loop
    for tag in without:
        loop.remove_column(f"_atom_site.{tag}")
    return document.as_string().splitlines()


def test_reads_author_numbers_and_modified_residues():
    assert (PLAIN.sequence, PLAIN.numbers[0], PLAIN.numbers[-1]) == (CAPSID_SEQUENCE, "151", "220")
    assert PLAIN.plddt is None


def test_agrees_with_gemmi_on_insertion_codes_and_coordinates():
    chain = example_chain(UROKINASE, "U")
    residues = gemmi.read_structure(str(UROKINASE))[0]["U"].get_polymer()
    assert chain.numbers == tuple(str(residue.seqid) for residue in residues)
    assert "60A" in chain.numbers
    expected = [residue["CA"][0].pos.tolist() for residue in residues]
    np.testing.assert_allclose(chain.alpha_carbons, expected, atol=1e-3)


SAME_CHAIN = {
    "short lines": [line[:54] for line in LINES],
    "left-justified atoms": [put(line[:66], 12, line[12:16].strip().ljust(4)) for line in LINES],
    "legacy columns": [put(line, 72, f"1A8O{i:4}") for i, line in enumerate(LINES)],
    "copied from the web": [line.replace(" ", "\N{NO-BREAK SPACE}") for line in LINES],
    "AMBER": renamed({"CYS": "CYX", "ASP": "ASH", "GLU": "GLH", "LYS": "LYN"}),
    "GROMACS": renamed({"CYS": "CYS2", "ASP": "ASPH", "LYS": "LYSH"}),
    "declared parent": ["MODRES 1A8O QQQ A  151  MET  INVENTED", *renamed({"MSE": "QQQ"})],
    "PQR": [f"{line[:54]} -0.3000 1.8500" for line in LINES],
    "calcium": [*LINES, "HETATM  900 CA    CA A 301      10.000  10.000  10.000  1.00 20.00"],
    "free amino acid": [
        *LINES,
        *(
            put(put(line, 0, "HETATM"), 22, " 400")
            for line in moved(LINES, 9)
            if number(line) == 152
        ),
    ],
    "mmCIF": as_cif(LINES),
    "mmCIF with few columns": as_cif(
        LINES, ["id", "type_symbol", "label_alt_id", "label_asym_id", "occupancy", "B_iso_or_equiv"]
    ),
    "mmCIF after a comment": ["# made by a predictor", "", *as_cif(LINES)],
}


@pytest.mark.parametrize("lines", SAME_CHAIN.values(), ids=SAME_CHAIN)
def test_dialects_give_the_same_chain(lines):
    (chain,) = parse(lines).chains
    assert (chain.name, chain.sequence, chain.numbers) == ("A", CAPSID_SEQUENCE, PLAIN.numbers)
    np.testing.assert_allclose(chain.backbone, PLAIN.backbone, atol=1e-3)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_as_editors_save_it(encoding, newline):
    data = newline.join(["REMARK 1.7 Å", *LINES, ""]).encode(encoding)
    assert parse_structure(gzip.compress(data), "x.txt").chains[0].sequence == CAPSID_SEQUENCE


def in_segment(lines, segment):
    return [put(line, 72, segment.ljust(4)) for line in lines]


TWO_CHAINS = {
    "CHARMM segments": (
        in_segment(UNNAMED, "PROA") + in_segment(moved(UNNAMED, 50), "PROB"),
        "A B",
    ),
    "VMD segments": (in_segment(UNNAMED, "P1") + in_segment(moved(UNNAMED, 50), "P2"), "P1 P2"),
    "AMBER": ([*UNNAMED, "TER", *renumbered(moved(UNNAMED, 50), lambda n: n + 70)], " _-2"),
    "GROMACS": (UNNAMED + moved(UNNAMED, 50), " _-2"),
    "assembly copies": ([*LINES, "TER", *moved(LINES, 50)], "A A-2"),
    "two-letter ids": (LINES + [put(line, 20, "BA") for line in moved(LINES, 50)], "A BA"),
}


@pytest.mark.parametrize(("lines", "names"), TWO_CHAINS.values(), ids=TWO_CHAINS)
def test_chains_without_ids_of_their_own_stay_apart(lines, names):
    chains = parse(lines).chains
    assert [(chain.name, chain.sequence) for chain in chains] == [
        (name, CAPSID_SEQUENCE) for name in names.split(" ")
    ]


def test_a_terminator_at_a_gap_does_not_split_a_named_chain():
    before = [line for line in LINES if number(line) < 180]
    after = [line for line in LINES if number(line) > 185]
    (chain,) = parse([*before, "TER", *after]).chains
    assert [chain.numbers[i] for i in breaks(chain.alpha_carbons)] == ["179"]


@pytest.mark.parametrize("between", [["ENDMDL", "MODEL        2"], ["END"]])
def test_only_the_first_model_is_read(between):
    structure = parse([*LINES, *between, *moved(LINES, 5), "END"])
    np.testing.assert_array_equal(structure.chains[0].backbone, PLAIN.backbone)
    assert structure.notes == ("model 1 of 2 used",)


def test_unplaced_residues_are_left_out():
    lines = [put(line, 30, 3 * "   0.000") if number(line) < 154 else line for line in LINES]
    assert parse(lines).chains[0].sequence == CAPSID_SEQUENCE[3:]


def with_column(values):
    return [put(line, 60, f"{values[number(line) - 151]:6.2f}") for line in LINES]


RADII = np.linalg.norm(PLAIN.alpha_carbons - PLAIN.alpha_carbons.mean(axis=0), axis=1)
CONFIDENCE = np.round(100 - 2 * RADII)


DECLARED = "TITLE     ALPHAFOLD MONOMER V2.0 PREDICTION FOR A CAPSID"


def test_a_declared_prediction_is_believed_whatever_its_trend():
    cell = "CRYST1    1.000    1.000    1.000  90.00  90.00  90.00 P 1           1"
    assert parse([DECLARED, cell, *with_column(30 + 2 * RADII)]).chains[0].plddt is not None


def test_plddt_that_rises_outwards_is_known_by_its_ceiling():
    outwards = RADII.argsort().argsort() / len(RADII)
    assert parse(with_column(85 - 45 * (1 - outwards) ** 3)).chains[0].plddt is not None


@pytest.mark.parametrize("name", ["HA", "H1", "AB", "NB"])
def test_a_two_letter_chain_keeps_every_residue(name):
    """With H, the names of D, E, K and C become those that GROMACS has for protonated ones."""
    other = [put(line, 20, f"L{name[1]}") for line in moved(LINES, 90)]
    chains = parse([*(put(line, 20, name) for line in LINES), *other]).chains
    assert [chain.name for chain in chains] == [name, f"L{name[1]}"]
    assert {chain.sequence for chain in chains} == {CAPSID_SEQUENCE}


def test_a_long_chain_id_may_push_the_columns():
    pushed = [f"{line[:21]}gag24{line[22:]}" for line in LINES]
    chains = parse([*pushed, *moved(LINES, 90)]).chains
    assert [(chain.name, chain.numbers) for chain in chains] == [
        ("gag24", PLAIN.numbers),
        ("A", PLAIN.numbers),
    ]
    np.testing.assert_array_equal(chains[0].backbone, PLAIN.backbone)


@pytest.mark.parametrize("scale", [1, 100])
def test_plddt_is_found_without_a_header_on_either_scale(scale):
    chain = parse(with_column(CONFIDENCE / scale)).chains[0]
    np.testing.assert_allclose(chain.plddt, CONFIDENCE, atol=1e-3)


@pytest.mark.parametrize(
    "lines",
    [
        LINES,
        with_column(30 + 2 * RADII),
        with_column(RADII > 10),
        with_column(0 * RADII + 50),
        [
            "EXPDTA    X-RAY DIFFRACTION",
            "REMARK   STARTED FROM ALPHAFOLD",
            *with_column(CONFIDENCE),
        ],
        ["TITLE     REBUILT FROM AN ALPHAFOLD MODEL", *with_column(30 + 2 * RADII)],
        [DECLARED, "REMARK   3   R VALUE (WORKING SET) : 0.2", *with_column(CONFIDENCE)],
        [DECLARED, f"{'CRYST1   41.980':55}P 21 21 21", *with_column(CONFIDENCE)],
    ],
    ids=[
        "B-factors",
        "grouped B-factors",
        "flags",
        "constant",
        "an experiment",
        "a starting model",
        "refined",
        "a crystal",
    ],
)
def test_other_values_are_not_plddt(lines):
    assert parse(lines).chains[0].plddt is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("<!DOCTYPE html><html>404</html>", "HTML"),
        (">a\n" + CAPSID_SEQUENCE, "sequence file"),
        ("HEADER    VIRAL PROTEIN\nEND\n", "no coordinates"),
        ("data_x\nloop_\n_refln.index_h\n1\n", "diffraction data"),
        ("\n".join(as_cif(LINES))[:-30], "incomplete mmCIF"),
        ("\n".join(LINES)[:-40], "cut short"),
        ("\n".join([*(" ".join(line.split()) for line in LINES), "END"]), "columns"),
        ("HETATM    1 FE   HEM A   1       1.000   2.000   3.000\n", "only ligand HEM"),
        ("ATOM      1  P    DG A   1       1.000   2.000   3.000\n", "only DNA"),
        ("\n".join(put(line, 30, "   1.000   1.000   1.000") for line in LINES), "Å apart"),
    ],
    ids=lambda value: value[:18],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_structure(text.encode(), "sample.pdb")


@given(st.booleans(), st.lists(st.tuples(st.integers(0, 9000), st.binary(max_size=6)), max_size=6))
def test_damage_is_read_or_refused(cif, damage):
    data = bytearray("\n".join(as_cif(LINES[:110]) if cif else LINES[:110]).encode())
    for place, bytes_ in damage:
        data[place : place + 3] = bytes_
    try:
        chains = parse_structure(bytes(data), "sample").chains
    except InputError as error:
        assert "sample" in str(error)
    else:
        assert all(np.isfinite(chain.alpha_carbons).all() for chain in chains)


def test_a_complex_of_many_chains_and_the_limits(monkeypatch):
    alphas = [line for line in LINES if line[12:16] == " CA "]
    lines = [line for copy in range(150) for line in moved(alphas, 40 * copy)]
    assert len({chain.name for chain in parse(lines).chains}) == 150
    monkeypatch.setattr(files, "MAX_CHAINS", 100)
    with pytest.raises(LimitError, match="100 protein chains"):
        parse(lines)
    monkeypatch.setattr(files, "MAX_CHAIN_RESIDUES", 60)
    with pytest.raises(InputError, match="limit of 60 residues"):
        parse(LINES)


def test_every_shared_input_gives_its_expected_result(data):
    with (data / "inputs" / "expected.tsv").open(encoding="utf-8") as stream:
        rows = [r for r in csv.DictReader(stream, delimiter="\t") if r["file"].startswith("struct")]
    assert rows
    for row in rows:
        path, expected = data / "inputs" / row["file"], row["right_result"]
        if expected.startswith("refuse"):
            cause = re.search("no protein chain|no coordinates|gzip|HTML", expected)[0]
            with pytest.raises(InputError, match=cause):
                read_structure(path)
            continue
        chains = read_structure(path).chains
        assert " ".join(f"{c.name or '_'}={c.sequence}" for c in chains) == row["true_sequences"]
        for chain in chains:
            after = ",".join(chain.numbers[i] for i in breaks(chain.alpha_carbons))
            summary = (
                f"chain {chain.name or '(blank)'}: {len(chain)} residues ({chain.numbers[0]}.."
                f"{chain.numbers[-1]}), {f'breaks after {after}' if after else 'no break'}"
            )
            if chain.plddt is not None:
                summary += f", mean pLDDT {chain.plddt.mean():.1f}, {sum(chain.plddt >= 70)} resid"
            assert summary in expected
            assert (chain.plddt is not None) == ("mean pLDDT" in expected)
            if blocks := re.search(rf"PB (?:model 1 )?chain {chain.name} = (\w+)", expected):
                # PBxplore takes the last of two alternative atoms at the start of one chain.
                skip = 3 if "position 3" in expected and chain.name == "B" else 0
                assert protein_blocks(chain)[skip:] == blocks[1][skip:]


def test_a_damaged_coordinate_costs_the_export_only_its_own_residue():
    side_chain = next(n for n, line in enumerate(LINES) if line[12:16] == " CB ")
    lines = [put(line, 30, "********") if n == side_chain else line for n, line in enumerate(LINES)]
    structure = parse(lines)
    [chain] = structure.chains
    [written] = domain_model(structure, chain, chain.whole)
    spared = [line for line in LINES if number(line) != number(LINES[side_chain])]
    assert [atom.pos.x for residue in written for atom in residue] == pytest.approx(
        [float(line[30:38]) for line in spared], abs=1e-3
    )


def test_numbers_past_9999_are_never_written_as_pdb():
    structure = parse(LINES)
    numbers = tuple(str(9950 + n) for n in range(len(PLAIN)))
    chain = replace(structure.chains[0], numbers=numbers)
    model = domain_model(structure, chain, chain.whole)
    with pytest.raises(InputError, match=r"\.cif"):
        coordinate_text([model], "capsid", as_cif=False)
    written = coordinate_text([model], "capsid", as_cif=True)
    assert parse(written.splitlines()).chains[0].numbers == numbers
