from dataclasses import replace

import pytest

from gapfill_gui import assemble
from gapfill_gui.jobs.assemble.job import Assembly
from gapfill_gui.jobs.fill.entry import Assembled, ScaffoldEntry
from gapfill_gui.sequences.types import Scaffold
from gapfill_gui.ui.fill import assembling
from gapfill_gui.ui.fill.topics import FillTopic
from tests.assembly.samples import HEAVY_DOMAIN, tiled


@pytest.fixture
def drop_reads(user, tmp_path):
    def drop(*chains):
        path = tmp_path / "reads.txt"
        path.write_text("\n".join(read for chain in chains for read in tiled(chain)))
        user.window.open_paths([path])
        user.settle()
        return path

    return drop


def names(user):
    return [scaffold.name for scaffold in user.session.document.scaffolds]


def test_dropped_reads_offer_to_be_assembled_and_give_what_the_api_does(
    user, drop_reads, tmp_path, monkeypatch
):
    path = drop_reads(HEAVY_DOMAIN)
    user.click(user.workspace.assemble_page.buttons["Assemble"])
    assert names(user) == ["heavy"]
    assert "Assembled 1 chain" in user.workspace.messages.text()

    tables = []
    monkeypatch.setattr(user.workspace, "export_table", lambda table, name: tables.append(table))
    user.menu("Assembled residues")
    assert tables[0].records() == assemble(path).records()

    user.workspace.undo_stack.undo()
    assert user.workspace.assemble_page.isVisible()


def test_cancelling_leaves_the_reads_and_no_chain(user, drop_reads):
    drop_reads(HEAVY_DOMAIN)
    user.workspace.assemble_page.buttons["Assemble"].click()
    assert user.workspace.is_running(FillTopic.ASSEMBLE)
    user.workspace.cancel(FillTopic.ASSEMBLE)
    user.settle()
    assert not names(user) and user.workspace.assemble_page.isVisible()


def test_a_mixture_is_offered_again_and_work_on_a_chain_is_kept(user, drop_reads, monkeypatch):
    def stand_in(inputs, antibodies, database, progress):
        chains = ["heavy", "light"] if antibodies == 1 else ["heavy_1", "heavy_2", "light"]
        rated = tuple(Assembled(position, 0.99) for position in range(4))
        entries = (ScaffoldEntry(Scaffold(name, "PEPK"), (), assembled=rated) for name in chains)
        return Assembly(tuple(entries), (), holds_more=antibodies == 1)

    monkeypatch.setattr(assembling, "_assemble", stand_in)
    drop_reads(HEAVY_DOMAIN)
    user.click(user.workspace.assemble_page.buttons["Assemble"])
    light = replace(user.session.document.entries[1], note="checked")
    user.session.edit("write a note", user.session.document.with_entry(1, light))
    user.click(user.workspace.messages.banners[FillTopic.ASSEMBLE].buttons["Assemble 2 antibodies"])
    assert names(user) == ["light", "heavy_1", "heavy_2", "light_2"]


def test_the_example_says_that_it_is_simulated_and_gives_way_to_real_reads(user, drop_reads):
    user.click(user.workspace.empty.buttons["Antibody example"])
    assert names(user) == ["simulated_heavy", "simulated_light"]
    assert "simulated" in user.workspace.messages.text()
    assert not user.workspace.has_own_work()
    path = drop_reads(HEAVY_DOMAIN)
    assert not names(user)
    assert [file.path for file in user.session.document.inputs.reads] == [str(path)]
