import gzip

from PySide6.QtWidgets import QRadioButton

from gapfill_gui.ui.fill.topics import FillTopic
from gapfill_gui.ui.shell.routing import Place
from tests.filling.globins import HOMOLOG_FILE

UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"


def test_homologs_wait_for_their_scaffold(user, drop, tmp_path):
    packed = tmp_path / "globins.fasta.gz"
    packed.write_bytes(gzip.compress(HOMOLOG_FILE.read_bytes()))
    drop(user.workspace, packed)
    assert "Holding 45 homologs" in user.workspace.messages.text()
    drop(user.workspace, "GGEALGRLLVVY---QRFFESFGDLSTPDAVMGNPKVKAHGKKVLGAF")
    assert user.column("sequence")[0] == "PWT"
    assert not user.workspace.messages.text()


def test_bad_input_is_explained_and_the_work_stays(example, drop, tmp_path):
    before = example.session.document
    bad = tmp_path / "bad.fasta"
    bad.write_text(">bad\nMQIFVKTLTG[420.18]KTITL[oops]EVEPSD\n")
    drop(example.workspace, bad)
    message = example.workspace.messages.text()
    assert "bad.fasta" in message and "Line 2" in message
    assert example.session.document is before and example.editor.fills.table.isVisible()


def test_a_whole_sequence_is_given_another_role_with_one_click(example, drop):
    drop(example.workspace, f">ubiquitin\n{UBIQUITIN}")
    assert len(example.session.document.homologs) == 46
    example.click(example.workspace.messages.banners[FillTopic.ROLE].buttons["Use as a scaffold"])
    assert len(example.session.document.homologs) == 45
    assert example.scaffold.name == "ubiquitin"
    scaffolds = example.editor.sidebar.scaffolds
    example.click(scaffolds.viewport(), scaffolds.visualRect(scaffolds.items.index(0)).center())
    assert example.scaffold.name == "HBB_HUMAN"


def test_an_unknown_table_asks_for_its_peptide_column(example, drop, tmp_path):
    table = tmp_path / "mine.csv"
    rows = (f"{n},run{n},SAVTALWGKVNVDE{'ACDEFG'[n]}K\n" for n in range(6))
    table.write_text("n,where,what\n" + "".join(rows))
    drop(example.workspace, table)
    assert example.prompt.field.currentText() == "what"
    example.prompt.accept()
    example.settle()
    assert [len(file.reads) for file in example.session.document.inputs.reads] == [6]


def test_a_damaged_spectra_file_is_not_added(example, drop, tmp_path):
    spectra = tmp_path / "cut.mgf"
    spectra.write_text("BEGIN IONS\nTITLE=a\n")
    drop(example.workspace, spectra)
    assert "cut.mgf" in example.workspace.messages.text()
    assert not example.session.document.inputs.spectra


def test_the_example_makes_way_for_ones_own_scaffold(example, drop):
    drop(example.workspace, f">mine\n{UBIQUITIN}XXX")
    example.click(
        example.workspace.messages.banners[FillTopic.EXAMPLE].buttons["Close the example"]
    )
    document = example.session.document
    assert ([each.name for each in document.scaffolds], document.homologs) == (["mine"], [])


def answer(user, reading):
    """Tick the reading that starts with these words, and press OK."""
    prompt = user.prompt
    next(b for b in prompt.findChildren(QRadioButton) if b.text().startswith(reading)).click()
    prompt.accept()
    user.settle()


def test_text_with_two_readings_is_asked_about_until_it_has_one(user, drop):
    gapped = UBIQUITIN.replace("PSD", "---")
    drop(user.workspace, f"{gapped[:31]}\n{gapped[31:]}-FLAG")
    user.prompt.accept()
    assert "Choose" in user.prompt.error.text() and user.session.document.is_empty
    answer(user, "One sequence")
    answer(user, "A word")
    assert user.scaffold.residues == UBIQUITIN.replace("PSD", "") and len(user.scaffold.gaps) == 1


def test_a_question_that_is_declined_leaves_its_advice(user, drop):
    drop(user.workspace, f"His-{UBIQUITIN}")
    user.prompt.reject()
    assert "Line 1, character 1" in user.workspace.messages.text()
    assert user.session.document.is_empty


def test_classify_asks_too(user, drop, tmp_path):
    (path := tmp_path / "two.txt").write_text(f"{UBIQUITIN}\n{UBIQUITIN[::-1][:70]}")
    classify = user.window.show_place(Place.CLASSIFY)
    drop(classify, path)
    answer(user, "2 sequences")
    assert [len(chain.first.sequence) for chain in classify.document().chains] == [76, 70]


def test_reads_that_reach_no_gap_are_named_as_unused(example, drop):
    drop(example.workspace, "TITLEVEPSDTIENVK\nEGIPPDQQR")
    assert "No read runs" in example.editor.fills.messages.text()
    drop(example.workspace, "TPEEKSAVTALWGKVNVDEVGGEALGR\nLLVVYPWTQR")
    assert "No read runs" not in example.editor.fills.messages.text()
