"""Work for the batch tests, in a module that worker processes can import."""

import os
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gapfill_gui.common.errors import InputError


@dataclass(frozen=True)
class Scale:
    factor: int = 2
    seconds: float = 0.0
    tags: frozenset = frozenset("abcdef")

    def __call__(self, number):
        time.sleep(self.seconds)
        return [number * self.factor, os.getpid(), time.time()]


@dataclass(frozen=True)
class Weighed:
    name: str
    masses: tuple[float, ...]
    when: float


def weigh(name):
    return [Weighed(name, (np.float32(0.5), float("inf")), time.time())]


def refuse(number):
    raise InputError(f"item {number} is unusable")


def die_once(marker: Path, number):
    if number == 20 and not marker.exists():
        marker.touch()
        os._exit(1)
    time.sleep(0.01)
    return [f"item {number}", number / 7]
