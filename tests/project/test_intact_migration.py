import msgspec

from gapfill_gui.filling.intact import IntactMass
from gapfill_gui.project.migrations import fill_from_1
from gapfill_gui.sequences.modifications import CARBAMIDOMETHYL


def test_an_intact_mass_of_format_1_keeps_its_alkylation_and_the_sum_of_its_glycans():
    old = {"mass": 5e4, "average": True, "tolerance": 1.0, "disulfides": 0, "lysine_loss": True}
    chemistry = {"cysteine": msgspec.to_builtins(CARBAMIDOMETHYL)}
    stored = {
        "entries": [{"intact": old | {"glycans": ["G0F", "G1F"]}}, {"intact": None}],
        "inputs": {"settings": {"chemistry": chemistry}},
        "linked_files": [],
    }
    fill_from_1(stored)
    assert msgspec.convert(stored["entries"][0]["intact"], IntactMass) == IntactMass(
        5e4, True, 1.0, None, True, ("G0F/G1F",), CARBAMIDOMETHYL
    )
