"""Where the shipped resources and the manual are."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# The wheel carries both folders inside the package; a checkout has them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent

RESOURCES = _ROOT / "resources"
MANUAL = _ROOT / "docs"
