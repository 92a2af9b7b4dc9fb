"""Work for the batch tests, in a module that worker processes can import."""

import os
import secrets
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gapfill_gui.common.errors import InputError


def stamp():
    """Tells one call from any other, which Windows' coarse clock does not."""
    return secrets.randbits(62)


@dataclass(frozen=True)
class Scale:
    factor: int = 2
    seconds: float = 0.0
    tags: frozenset = frozenset("abcdef")

    def __call__(self, number):
        time.sleep(self.seconds)
        return [number * self.factor, os.getpid(), stamp()]


@dataclass(frozen=True)
class Weighed:
    name: str
    masses: tuple[float, ...]
    stamp: int


def weigh(name):
    return [Weighed(name, (np.float32(0.5), float("inf")), stamp())]


def refuse(number):
    raise InputError(f"item {number} is unusable")


def die_once(marker: Path, number):
    if number == 20 and not marker.exists():
        marker.touch()
        os._exit(1)
    time.sleep(0.01)
    return [f"item {number}", number / 7]
