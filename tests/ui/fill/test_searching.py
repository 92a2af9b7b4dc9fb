import gzip

import pytest
from PySide6.QtWidgets import QDialogButtonBox

from gapfill_gui.project.fill.storage import from_json, to_json
from gapfill_gui.ui.fill.topics import FillTopic
from gapfill_gui.ui.preferences import chosen_database
from tests.filling.globins import BETA, GLOBINS
from tests.homologs.small_database import (
    STRANGERS,
    as_fasta,
    blast_answer,
    serving,
    write_database,
)

SCAFFOLD = f">beta\n{BETA.replace('PWT', '---')}\n"


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    return write_database(tmp_path_factory.mktemp("db") / "db.fasta")


def take_offer(user, words):
    user.click(user.editor.fills.messages.banners[FillTopic.GAP_NOTE].buttons[words])


@pytest.fixture
def searched(user, drop, answers, database):
    drop(user.workspace, SCAFFOLD)
    answers.choices, answers.paths = ["Choose a file…"], [database]
    take_offer(user, "Find homologs")
    return user


def test_a_gap_with_no_evidence_stays_open_until_its_guesses_are_asked_for(user, drop):
    drop(user.workspace, SCAFFOLD)
    assert not user.editor.fills.table.rows and not user.editor.fills.accept_button.isEnabled()
    assert not user.workspace.commands.accept_best.isEnabled()
    take_offer(user, "List guesses")
    assert user.column("sequence") and "guesses" in user.editor.fills.messages.text()


def test_the_offer_leads_to_fills_and_new_scaffolds_are_searched_by_themselves(searched, drop):
    assert searched.column("sequence")[0] == "PWT"
    other = STRANGERS[4].residues
    drop(searched.workspace, f">other\n{other[:40]}-----{other[45:90]}\n")
    assert searched.column("sequence")[0] == other[40:45]
    searched.show(searched.editor.hits)
    assert searched.column("hit", searched.editor.hits.table) == ["random4"]
    searched.workspace.undo_stack.undo()
    searched.settle()
    assert STRANGERS[4] not in searched.session.document.homologs


def test_a_dropped_hit_is_saved_as_dropped_and_does_not_come_back(searched):
    page, session = searched.editor.hits, searched.session
    searched.show(page)
    first, *others = searched.column("hit", page.table)
    searched.click_row(page.table, 0)
    searched.click(page.drop_button)
    searched.click(page.find_button)
    assert sorted(record.name for record in session.document.homologs) == sorted(others)
    said = f"Found {len(others)} homologs in db.fasta besides 1 that you dropped."
    assert said in searched.workspace.messages.text()
    assert from_json(to_json(session.document)).inputs == session.document.inputs
    assert session.document.inputs.homologs[0].dropped == (first,)


def test_the_gap_that_no_hit_reaches_is_named(searched, drop):
    drop(searched.workspace, f">fused\n{BETA[:70]}----{BETA[74:]}{'WCHMY' * 6}-----KPNC\n")
    searched.show(searched.editor.hits)
    assert searched.editor.hits.summary.text().endswith("None reaches gap 2.")


def test_a_bad_database_is_explained_and_not_chosen(user, answers, tmp_path):
    (tmp_path / "genes.fasta").write_text(">gene\nATGGCGTTTAAC\n")
    answers.paths = [tmp_path / "genes.fasta"]
    user.menu("Choose a database")
    assert "DNA" in user.workspace.messages.text() and not chosen_database()


def test_homologs_of_another_protein_are_warned_of_until_one_matches(user, drop, tmp_path):
    (tmp_path / "wrong.fasta").write_text(as_fasta(STRANGERS[:5]))
    drop(user.workspace, SCAFFOLD)
    drop(user.workspace, tmp_path / "wrong.fasta")
    assert "No homolog in wrong.fasta" in user.workspace.messages.text()
    drop(user.workspace, f">other\n{STRANGERS[0].residues[:60]}---\n")
    assert "No homolog" not in user.workspace.messages.text()


def test_get_swissprot(user, drop, answers):
    drop(user.workspace, SCAFFOLD)
    answers.choices = ["Get Swiss-Prot"]
    with serving(lambda _: gzip.compress(as_fasta(GLOBINS).encode())):
        take_offer(user, "Find homologs")
    assert user.column("sequence")[0] == "PWT" and "sprot" in chosen_database().name


def test_ncbi_gets_what_was_shown_and_only_after_a_yes(user, drop):
    drop(user.workspace, SCAFFOLD)
    with serving(blast_answer(GLOBINS)) as heard:
        user.menu("Search at NCBI")
        user.qtbot.keySequence(user.prompt, "Return")
        user.settle()
        assert not heard
        user.menu("Search at NCBI")
        shown = user.prompt.field.toPlainText()
        user.click(user.prompt.buttons.button(QDialogButtonBox.StandardButton.Ok))
    assert heard[0][1]["QUERY"] == shown and user.column("sequence")[0] == "PWT"
