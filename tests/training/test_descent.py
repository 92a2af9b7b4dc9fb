import pytest

torch = pytest.importorskip("torch")

from gapfill_gui.training.descent import Descent, OneCycle  # noqa: E402

STEPS = 200


@pytest.mark.parametrize("muon", [False, True])
def test_a_linear_map_is_recovered_over_two_epochs(muon):
    inputs, truth = torch.randn(2, 8, 8, generator=torch.Generator().manual_seed(0))
    matrix, bias = torch.zeros(8, 8, requires_grad=True), torch.zeros(8, requires_grad=True)
    optimiser = (
        Descent([matrix], [bias], STEPS, rate=0.2, decay=0)
        if muon
        else OneCycle([matrix, bias], STEPS, rate=0.2, decay=0)
    )

    def loss(batch):
        return (batch @ matrix + bias - batch @ truth).square().mean()

    first, second = (optimiser.minimise(loss, [inputs] * (STEPS // 2)) for _ in range(2))
    assert loss(inputs) < 0.01
    assert second < first / 10


def test_gradients_are_clipped_and_a_constraint_holds_after_each_step(monkeypatch):
    weight, norms = torch.ones(2, requires_grad=True), []
    optimiser = OneCycle([weight], STEPS, rate=0.5, decay=0)
    step = optimiser.step
    monkeypatch.setattr(optimiser, "step", lambda: (norms.append(weight.grad.norm()), step()))
    optimiser.minimise(
        lambda scale: scale * weight.sum(),
        [100] * STEPS,
        largest_gradient=2,
        after_step=lambda: weight.data.clamp_(min=0.5),
    )
    assert max(norms) == pytest.approx(2)
    assert weight.tolist() == [0.5, 0.5]
