import numpy as np
import pytest

from gapfill_gui.common.errors import InputError
from gapfill_gui.filling.ensemble.samples import MaskedWindows, masked_windows, split_samples
from gapfill_gui.filling.ensemble.settings import TrainingSettings, ValidationSplit
from gapfill_gui.formats.sequences.files import read_records
from gapfill_gui.sequences.residues import ALPHABET
from gapfill_gui.sequences.types import Record
from tests.filling.ensemble.small_model import HOMOLOGS


def spelt(windows, labels):
    pairs = zip(windows, labels, strict=True)
    return [("".join(f"-{ALPHABET}"[code] for code in w), ALPHABET[label]) for w, label in pairs]


def test_each_window_is_masked_first_middle_and_last():
    assert spelt(*masked_windows([Record("a", "ACDEFGHIKLMN")], 4, first=True)) == [
        ("-CDEFGHIKLM", "A"),
        ("ACDEF-HIKLM", "G"),
        ("ACDEFGHIKL-", "M"),
        ("-DEFGHIKLMN", "C"),
    ]


def test_no_window_bridges_an_unknown_residue_or_two_homologs():
    homologs = [Record("a", "ACDEFGXHIKLMNPQRST"), Record("b", "VWY")]
    assert {label for _, label in spelt(*masked_windows(homologs, 100))} == {"H", "N", "T"}


def test_the_default_sample_is_seeded_and_not_the_first_windows():
    first, one, again, other = (
        spelt(*masked_windows(HOMOLOGS, 200, *how))
        for how in ((True, 1), (False, 1), (False, 1), (False, 2))
    )
    assert one == again
    assert first != one != other


def test_merging_repeats_loses_no_sample():
    windows, labels = masked_windows(HOMOLOGS, 10_000)
    merged = MaskedWindows.counted(windows, labels)
    restored = (each.repeat(merged.repeats, axis=0) for each in (merged.windows, merged.labels))
    assert len(merged.labels) < len(labels)
    assert sorted(spelt(*restored)) == sorted(spelt(windows, labels))


@pytest.mark.parametrize("residues", ["ACDEF", "X" * 40, "A" * 40])
def test_homologs_with_nothing_to_learn_are_refused(residues):
    with pytest.raises(InputError, match="homologs"):
        split_samples([Record("a", residues)], ValidationSplit.RANDOM, TrainingSettings())


def test_the_split_has_the_supports_of_the_papers_table_10(data):
    records = read_records(data / "gaps/published/mabcampath_homologs.txt").items
    clean = [record for record in records if set(record.residues) <= set(ALPHABET)]
    training, validation = split_samples(
        clean, ValidationSplit.RANDOM, TrainingSettings(first_windows=True)
    )
    support = dict(zip(ALPHABET, np.bincount(validation.labels, validation.repeats), strict=True))
    assert (len(clean), training.total, validation.total) == (992, 120_000, 30_000)
    assert [support[residue] for residue in "ACMSY"] == [1906, 637, 80, 4530, 1429]
