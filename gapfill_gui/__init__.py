"""GapFill: fill gaps in protein scaffolds and classify CATH architectures.

docs/using/python.md describes the API.
"""

from importlib import import_module

__version__ = "0.1.0"

# Each public name and its module, which is imported at first use so that this import is instant.
_EXPORTS = {
    "assemble": "gapfill_gui.api.assemble",
    "AssemblyResult": "gapfill_gui.api.assemble",
    "search": "gapfill_gui.api.search",
    "SearchResult": "gapfill_gui.api.search",
    "fill": "gapfill_gui.api.fill",
    "FillResult": "gapfill_gui.api.fill",
    "classify": "gapfill_gui.api.classify",
    "Classification": "gapfill_gui.api.classify",
    "GapFillError": "gapfill_gui.common.errors",
    "InputError": "gapfill_gui.common.errors",
}
__all__ = list(_EXPORTS)


def __getattr__(name: str) -> object:
    if name not in _EXPORTS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_EXPORTS[name]), name)


def __dir__() -> list[str]:
    return [*globals(), *_EXPORTS]
