import argparse
import importlib
import re
import shlex

import pytest

from gapfill_gui.cli.main import COMMANDS
from gapfill_gui.common.shipped import MANUAL

PAGES = [MANUAL.parent / "README.md", MANUAL.parent / "CHANGELOG.md", *sorted(MANUAL.rglob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for name, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.is_file(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_contents_lead_to_every_page():
    linked = re.findall(r"\]\(([\w./-]+\.md)", (MANUAL / "index.md").read_text("utf-8"))
    assert {MANUAL / name for name in linked} == {*MANUAL.glob("*/*.md")}


def test_pages_for_users_have_no_terms_of_the_methods():
    for page in MANUAL.glob("using/*.md"):
        text = page.read_text("utf-8")
        assert not re.search(r"IoU|\bbeam\b|calibration error|`train`", text), page


@pytest.mark.parametrize("name", COMMANDS)
def test_the_commands_that_are_shown_have_only_real_flags(name):
    parser = argparse.ArgumentParser(allow_abbrev=False)
    importlib.import_module(f"gapfill_gui.cli.{name}").add_arguments(parser)
    text = "\n".join(page.read_text("utf-8") for page in PAGES)
    shown = re.findall(rf"(?m)^(?:gapfill|\./run) {name} (?!--help)(.+)$", text)
    assert shown
    for arguments in shown:
        parser.parse_args(shlex.split(arguments, comments=True))
