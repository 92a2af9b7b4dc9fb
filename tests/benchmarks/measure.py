"""What the benchmarks share. `python -m tests.benchmarks.measure [TOPIC...]` reruns them."""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

GAPFILL = [sys.executable, "-m", "gapfill_gui"]
_RSS_UNITS_PER_MB = 2**20 if sys.platform == "darwin" else 2**10


@dataclass(frozen=True)
class Cost:
    """Seconds of CPU (children included) and of wall clock, and the largest process's peak MB."""

    cpu: float
    wall: float
    peak_mb: float
    result: Any = None

    def __str__(self):
        return f"{self.cpu:8.3f} s CPU {self.wall:8.3f} s wall {self.peak_mb:6.0f} MB"


def _cpu_seconds():
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def _peak_mb():
    if sys.platform == "win32":
        import psutil

        return psutil.Process().memory_info().peak_wset / 2**20
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / _RSS_UNITS_PER_MB


def measure_call(call: Callable[[], Any], repeats: int = 1) -> Cost:
    """The cheapest of `repeats` calls. The peak is this process's since it started."""
    costs = []
    for _ in range(repeats):
        cpu, wall = _cpu_seconds(), time.perf_counter()
        result = call()
        cpu, wall = _cpu_seconds() - cpu, time.perf_counter() - wall
        costs.append(Cost(cpu, wall, _peak_mb(), result))
    return min(costs, key=lambda cost: cost.cpu)


def measure_command(command, repeats: int = 1, **popen_options) -> Cost:
    """The cheapest of `repeats` runs, start-up included. Standard output is discarded."""
    command = [str(word) for word in command]
    costs = []
    for _ in range(repeats):
        start = time.perf_counter()
        with subprocess.Popen(command, **{"stdout": subprocess.DEVNULL, **popen_options}) as child:
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            raise subprocess.CalledProcessError(child.returncode, command)
        wall, peak = time.perf_counter() - start, usage.ru_maxrss / _RSS_UNITS_PER_MB
        costs.append(Cost(usage.ru_utime + usage.ru_stime, wall, peak))
    return min(costs, key=lambda cost: cost.cpu)


def report(label: str, cost: Cost, baseline: Cost | None = None) -> None:
    """Print one line, with the speed-up in CPU time over `baseline`."""
    gain = f"  {baseline.cpu / cost.cpu:.1f}x the baseline" if baseline and cost.cpu else ""
    print(f"{label:52}{cost}{gain}", flush=True)


def main():
    scripts = {
        path.stem.removeprefix("bench_"): path
        for path in sorted(Path(__file__).parent.glob("bench_*.py"))
    }
    parser = argparse.ArgumentParser(description="Run the benchmarks, one process each.")
    parser.add_argument("topics", nargs="*", help=f"of {', '.join(scripts)} (default: all)")
    parser.add_argument("--full", action="store_true", help="add the slow baselines")
    arguments = parser.parse_args()
    if unknown := set(arguments.topics) - set(scripts):
        parser.error(f"no such benchmark: {', '.join(sorted(unknown))}")
    # As the application sets it. The baselines of scikit-learn and torch use OpenMP instead.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    failed = []
    for topic in arguments.topics or scripts:
        print(f"\n== {topic}", flush=True)
        full = ["--full"] if arguments.full and "--full" in scripts[topic].read_text() else []
        command = [sys.executable, "-m", f"tests.benchmarks.bench_{topic}", *full]
        if subprocess.run(command, cwd=Path(__file__).parents[2]).returncode:
            failed.append(topic)
    if failed:
        raise SystemExit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
