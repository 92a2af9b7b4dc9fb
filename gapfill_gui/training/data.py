"""The folder of public data that models are fitted on and benchmarks are scored on."""

import os
from pathlib import Path


def data_folder() -> Path:
    """The folder that GAPFILL_DATA names. Without one, the benchmark ends here and says so."""
    folder = os.environ.get("GAPFILL_DATA")
    if not folder or not Path(folder).is_dir():
        print("Skipped: GAPFILL_DATA does not name the data folder.")
        raise SystemExit(0)
    return Path(folder).resolve()
