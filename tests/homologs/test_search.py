import numpy as np
import pytest

from gapfill_gui.evaluation.simulated_gaps import GapKind, cut_gaps
from gapfill_gui.formats.sequences.files import read_scaffolds
from gapfill_gui.homologs import shards
from gapfill_gui.homologs.database import open_database
from gapfill_gui.homologs.hits import hits_among, matches_none
from gapfill_gui.homologs.search import homologs_in, search
from gapfill_gui.sequences.alphabet import FREQUENCIES
from gapfill_gui.sequences.notation import parse_scaffold
from gapfill_gui.sequences.residues import ALPHABET
from gapfill_gui.sequences.types import Record
from tests.filling.globins import BETA, GLOBINS, SCAFFOLD_FILE, mass_of
from tests.homologs.small_database import STRANGERS, random_protein, write_database

[SCAFFOLD] = read_scaffolds(SCAFFOLD_FILE).items
LONG = Record("long", random_protein(1000, 4000))
TAGGED = Record("tagged", random_protein(1001, 90) + "GGGGSGGGGSGGGGSHHHHHHHH")
HALF = Record("half", BETA[:60])


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    path = write_database(tmp_path_factory.mktemp("db") / "db.fasta", [LONG, TAGGED, HALF])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shards, "SHARD_BYTES", 60_000)
        return open_database(path)


def names(hits):
    return [hit.record.name for hit in hits]


def test_it_finds_what_aligning_every_protein_finds_and_no_stranger(database):
    hits = search(database, SCAFFOLD)
    everything = [*STRANGERS, *GLOBINS, LONG, TAGGED, HALF]
    assert len(hits) > len(GLOBINS) / 2 and {hit.record for hit in hits} <= {*GLOBINS, HALF}
    assert set(names(hits)) == set(names(hits_among(SCAFFOLD, everything)))
    assert set(homologs_in(database, SCAFFOLD)) == {hit.record for hit in hits}
    evalues = [hit.evalue(database.residues) for hit in hits]
    assert evalues == sorted(evalues) and evalues[-1] < 0.01


def test_a_hit_says_what_it_covers(database):
    scaffold = parse_scaffold(f"{BETA[:20]}-----{BETA[25:100]}{mass_of(BETA[100:106])}{BETA[106:]}")
    [half] = (hit for hit in search(database, scaffold) if hit.record == HALF)
    assert (half.spans, half.gaps, half.identity) == (((0, 55),), (0,), 1)


@pytest.mark.parametrize("kind", GapKind)
def test_each_kind_of_gap_and_de_novo_errors(database, kind):
    scaffold = cut_gaps(STRANGERS[7], kind, np.random.default_rng(0)).scaffold
    [hit] = search(database, scaffold)
    assert hit.record == STRANGERS[7] and hit.gaps == tuple(range(len(scaffold.gaps)))


def test_no_word_need_be_read_right(database):
    swapped = "".join(
        r[:2] + r[3] + r[2] for r in (STRANGERS[3].residues[n : n + 4] for n in range(0, 200, 4))
    )
    assert names(search(database, parse_scaffold(swapped))) == ["random3"]


@pytest.mark.parametrize(("tag", "count"), [(3, 5), (4, 3)])
def test_tags_shorter_than_a_word_with_masses_between(database, tag, count):
    residues, step = STRANGERS[9].residues, tag + 17
    starts = range(30, 30 + count * step, step)
    text = "".join(residues[n : n + tag] + mass_of(residues[n + tag : n + step]) for n in starts)
    assert names(search(database, parse_scaffold(text)))[0] == "random9"
    assert names(hits_among(parse_scaffold(text), STRANGERS[:50])) == ["random9"]
    assert not matches_none([parse_scaffold(text)], STRANGERS[:50])


def test_a_long_scaffold_has_one_hit_over_all_its_stretches(database):
    text = f"{LONG.residues[500:1900]}------{LONG.residues[1906:2500]}"
    [hit] = search(database, parse_scaffold(text))
    assert (hit.record, hit.aligned, hit.identity, hit.gaps) == (LONG, 1994, 1, (0,))
    assert homologs_in(database, parse_scaffold(text)) == [LONG]


@pytest.mark.parametrize(
    "text",
    [random_protein(2000, 90) + TAGGED.residues[90:], "G---S", "QQQQQQQQQQQQQQQQ--Q"],
    ids=["shared linker", "tiny", "repeat"],
)
def test_an_unrelated_scaffold_has_no_hit(database, text):
    assert search(database, parse_scaffold(text)) == []
    assert homologs_in(database, parse_scaffold(text)) == []


def test_more_equal_copies_than_there_are_seeds(tmp_path, monkeypatch):
    monkeypatch.setattr("gapfill_gui.homologs.search._MOST_SEEDS", 4)
    residues = random_protein(3000, 63)
    copies = [Record(f"copy{number}", residues) for number in range(50)]
    database = open_database(write_database(tmp_path / "db.fasta", copies))
    assert {hit.residues for hit in homologs_in(database, parse_scaffold(residues))} == {residues}


def test_homologs_that_match_nothing():
    assert matches_none([SCAFFOLD], STRANGERS)
    assert not matches_none([SCAFFOLD], [*STRANGERS, GLOBINS[0]])
    assert not matches_none([], STRANGERS)


def test_most_relatives_of_half_identity_are_found_among_thousands(tmp_path):
    rng = np.random.default_rng(0)
    proteins = rng.choice(list(ALPHABET), (4000, 200), p=FREQUENCIES)
    records = [Record(str(number), "".join(each)) for number, each in enumerate(proteins)]
    database, found = open_database(write_database(tmp_path / "db.fasta", records)), 0
    for number in range(20):
        relative = np.where(rng.random(200) < 0.47, proteins[number], proteins[-1 - number][::-1])
        scaffold = cut_gaps(Record("", "".join(relative)), GapKind.MASS, rng).scaffold
        found += str(number) in names(search(database, scaffold))
    # Changes that are spread evenly, and to any residue, leave fewer words than evolution does.
    assert found >= 16
