"""Settings that declare their own title and range, for both a flag and a control."""

from dataclasses import field, fields
from typing import Any, NamedTuple

from gapfill_gui.common.errors import InputError


class Knob(NamedTuple):
    """How a setting is offered, as a flag and as a control: a number in a range, or a switch."""

    title: str
    low: float = 0
    high: float = 1


def knob(default: Any, title: str, low: float = 0, high: float = 1) -> Any:
    return field(default=default, metadata={"knob": Knob(title, low, high)})


def knobs(settings: Any) -> dict[str, Knob]:
    """The settings of a dataclass that have a `Knob`, by field name."""
    return {f.name: f.metadata["knob"] for f in fields(settings) if f.metadata}


def check_ranges(settings: Any) -> None:
    for name, offer in knobs(settings).items():
        if not offer.low <= getattr(settings, name) <= offer.high:
            raise InputError(f"{offer.title} must be from {offer.low:,} to {offer.high:,}.")
