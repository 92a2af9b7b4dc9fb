from types import SimpleNamespace

import pytest

from gapfill_gui.common import shell


@pytest.mark.parametrize(
    ("system", "line"),
    [("posix", "gapfill fill 'my chain.fasta'"), ("nt", 'gapfill fill "my chain.fasta"')],
)
def test_a_command_is_quoted_for_the_systems_shell(monkeypatch, system, line):
    monkeypatch.setattr(shell, "os", SimpleNamespace(name=system))
    assert shell.quote_command(["gapfill", "fill", "my chain.fasta"]) == line
