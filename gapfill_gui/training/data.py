"""The folder of public data that models are fitted on and benchmarks are scored on."""

import os
from pathlib import Path


def data_folder() -> Path:
    """The folder that GAPFILL_DATA names. Without one, the program fails and says why."""
    folder = os.environ.get("GAPFILL_DATA")
    if not folder or not Path(folder).is_dir():
        raise SystemExit(
            "GAPFILL_DATA does not name the data folder. tests/benchmarks/README.md describes it."
        )
    return Path(folder).resolve()
