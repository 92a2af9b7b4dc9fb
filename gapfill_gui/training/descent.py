"""The optimiser and schedule that the fitting scripts share."""

from collections.abc import Sequence

import torch

_WARM_UP = 30


class Descent:
    """Muon for `matrices`, which then need far fewer steps, and Adam for `others`.

    The rate holds for the first 30% of the steps, and then falls to zero.
    """

    def __init__(
        self,
        matrices: Sequence[torch.Tensor],
        others: Sequence[torch.Tensor],
        steps: int,
        rate: float,
        decay: float,
        other_decay: float | None = None,
    ) -> None:
        other_decay = decay if other_decay is None else other_decay
        self._optimisers = [
            torch.optim.AdamW(others, rate, (0.9, 0.98), 1e-8, other_decay, fused=True)
        ]
        if matrices:
            self._optimisers.append(
                torch.optim.Muon(
                    matrices, rate, decay, momentum=0.9, ns_steps=4, adjust_lr_fn="match_rms_adamw"
                )
            )
        self._schedules = [
            torch.optim.lr_scheduler.LambdaLR(
                optimiser, lambda step: min((step + 1) / _WARM_UP, 1, (1 - step / steps) / 0.7)
            )
            for optimiser in self._optimisers
        ]

    def step(self) -> None:
        """Follow the gradients, and clear them."""
        for optimiser, schedule in zip(self._optimisers, self._schedules, strict=True):
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
