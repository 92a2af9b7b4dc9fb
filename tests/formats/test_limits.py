import re
from pathlib import Path

import pytest

from gapfill_gui.common import files
from gapfill_gui.formats.structures import limits as structure_limits
from gapfill_gui.sequences import limits, reads, spectra

PAGE = Path(__file__).parents[2] / "docs/using/limits.md"


@pytest.mark.parametrize(
    ("row", "limit"),
    [
        ("Known residues", limits.MAX_RESIDUES),
        ("Gaps in", limits.MAX_GAPS),
        ("One gap", limits.MAX_GAP_RESIDUES),
        ("One gap", limits.MAX_GAP_DALTONS),
        ("Scaffolds in", limits.MAX_SCAFFOLDS),
        ("Homologs", limits.MAX_RECORDS),
        ("Reads,", reads.MAX_READS),
        ("Residues in a read", reads.MAX_READ_RESIDUES),
        ("Spectra,", spectra.MAX_SPECTRA),
        ("A structure file", structure_limits.MAX_FILE_MB),
        ("Protein chains", structure_limits.MAX_CHAINS),
        ("Residues in one of its chains", structure_limits.MAX_CHAIN_RESIDUES),
        ("Files in a zip", structure_limits.MAX_ZIPPED_FILES),
        ("A sequence file", files.MAX_UNPACKED_MB),
    ],
)
def test_the_manual_states_the_limit_that_the_readers_keep(row, limit):
    (stated,) = re.findall(rf"(?m)^\| {row}.*?\|(.*)\|$", PAGE.read_text("utf-8"))
    assert f"{limit:,}" in stated.split()
