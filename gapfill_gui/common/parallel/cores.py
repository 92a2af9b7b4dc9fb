"""How many threads one job may use."""

import os
from functools import cache


@cache
def thread_count() -> int:
    """The physical cores, or fewer in a batch's worker processes, which set the variable."""
    if (stated := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        return max(int(stated), 1)
    from joblib import cpu_count

    return cpu_count(only_physical_cores=True)
