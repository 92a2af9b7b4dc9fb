import doctest

from gapfill_gui.common.shipped import MANUAL, RESOURCES


def test_the_manuals_examples_run(monkeypatch):
    monkeypatch.chdir(RESOURCES / "examples")
    page = str(MANUAL / "using/python.md")
    outcome = doctest.testfile(page, False, optionflags=doctest.ELLIPSIS, encoding="utf-8")
    assert outcome.attempted > 8 and not outcome.failed
