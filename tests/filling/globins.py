"""The shipped example, as material for tests."""

from gapfill_gui.common.shipped import RESOURCES
from gapfill_gui.formats.sequences.files import read_records
from gapfill_gui.sequences.chemistry import Chemistry
from gapfill_gui.sequences.notation import parse_scaffold

SCAFFOLD_FILE = RESOURCES / "examples" / "haemoglobin_beta.fasta"
HOMOLOG_FILE = RESOURCES / "examples" / "globins.fasta"
ANSWERS = ["TALWGK", "FGDLSTPD", "KGTFAT", "CVLAHHF"]
GLOBINS = read_records(HOMOLOG_FILE).items
BETA = (
    "VHLTPEEKSAVTALWGKVNVDEVGGEALGRLLVVYPWTQRFFESFGDLSTPDAVMGNPKVKAHGKKVLGAFSDGLAHLDNLKGTFATLSELHC"
    "DKLHVDPENFRLLGNVLVCVLAHHFGKEFTPPVQAAYQKVVAGVANALAHKYH"
)


def beta_with(hidden, written):
    """Haemoglobin beta with one stretch written as a gap, or as other residues."""
    assert BETA.count(hidden) == 1
    return parse_scaffold(BETA.replace(hidden, written), "beta")


def mass_of(residues, shift=0.0, chemistry=None):
    return f"X[+{(chemistry or Chemistry()).scale().weigh(residues) + shift:.4f}]"
