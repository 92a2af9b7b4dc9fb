"""The training loop that the fitting scripts share, with its two choices of optimiser."""

import time
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean
from typing import TypeVar

import torch

Batch = TypeVar("Batch")

# Set by hand, as are the optimisers' own settings below.
_WARM_UP_STEPS = 30
_FALLING_SHARE = 0.7
_STEPS_A_REPORT = 400


class Optimiser:
    """One or more of torch's optimisers, each under its schedule of learning rates."""

    def __init__(self, *schedules: torch.optim.lr_scheduler.LRScheduler) -> None:
        self._schedules = schedules

    def minimise(
        self,
        loss: Callable[[Batch], torch.Tensor],
        batches: Iterable[Batch],
        largest_gradient: float | None = None,
        after_step: Callable[[], None] | None = None,
    ) -> float:
        """Take one step on each batch, and return the mean loss.

        The gradient is clipped to a norm of `largest_gradient`. The schedule goes on from one call
        to the next, so each call may be an epoch.
        """
        groups = (group for each in self._schedules for group in each.optimizer.param_groups)
        parameters = [parameter for group in groups for parameter in group["params"]]
        losses = []
        for step, batch in enumerate(batches, 1):
            value = loss(batch)
            value.backward()
            if largest_gradient:
                torch.nn.utils.clip_grad_norm_(parameters, largest_gradient)
            self.step()
            if after_step:
                after_step()
            losses.append(value.item())
            if step % _STEPS_A_REPORT == 0:
                recent = fmean(losses[-_STEPS_A_REPORT:])
                print(f"  step {step}: loss {recent:.3f}, {time.process_time():.0f} s", flush=True)
        return fmean(losses)

    def step(self) -> None:
        """Follow the gradients, and clear them."""
        for schedule in self._schedules:
            schedule.optimizer.step()
            schedule.optimizer.zero_grad()
            schedule.step()


class Descent(Optimiser):
    """For deep networks: Muon for `matrices`, which then need far fewer steps; AdamW for `others`.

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
        optimisers: list[torch.optim.Optimizer] = [
            torch.optim.AdamW(others, rate, (0.9, 0.98), 1e-8, other_decay, fused=True)
        ]
        if matrices:
            optimisers.append(
                torch.optim.Muon(
                    matrices, rate, decay, momentum=0.9, ns_steps=4, adjust_lr_fn="match_rms_adamw"
                )
            )

        def share_of_rate(step: int) -> float:
            return min((step + 1) / _WARM_UP_STEPS, 1, (1 - step / steps) / _FALLING_SHARE)

        super().__init__(
            *(torch.optim.lr_scheduler.LambdaLR(each, share_of_rate) for each in optimisers)
        )


class OneCycle(Optimiser):
    """For small networks: AdamW, at a rate that rises over `rising_share` of the steps, then falls.

    `memory` is how slowly Adam forgets the size of past gradients (its second beta).
    """

    def __init__(
        self,
        parameters: Iterable[torch.Tensor],
        steps: int,
        rate: float,
        decay: float,
        rising_share: float = 0.1,
        memory: float = 0.999,
    ) -> None:
        optimiser = torch.optim.AdamW(
            parameters, betas=(0.9, memory), weight_decay=decay, fused=True
        )
        super().__init__(
            torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, steps, pct_start=rising_share)
        )
