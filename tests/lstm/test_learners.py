"""The batched learners. These tests need only torch and Lightning, and use a GPU too where there is one."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

from hazecast.models.lstm.activations import quick_sine, quick_tanh
from hazecast.models.lstm.bag import BagData
from hazecast.models.lstm.hardware import on_this_machine
from hazecast.models.lstm.learners import draw_learner
from hazecast.models.lstm.network import BatchedLstm, Weights, by_step
from hazecast.models.lstm.settings import Training
from hazecast.models.lstm.training import train_bags

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
on_each_device = pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])
TRAINING = Training(
    hidden_units=8,
    activation="sin",
    batch_size=16,
    learning_rate=0.03,
    max_epochs=14,
    max_steps=10_000,
    patience=2,
    device="cpu",
    precision="float32",
    compile=False,
)


def bag_data(samples=100, inputs=5, seeds=range(6), noise=0.3):
    random = np.random.default_rng(samples)
    values = random.uniform(-1, 1, (samples, 15, inputs)).astype("float32")
    targets = (values[..., 0].cumsum(1) / 4 + random.normal(0, noise, (samples, 15))).astype("float32")
    targets[random.random(targets.shape) < 0.2] = np.nan
    return BagData(values, targets, np.arange(samples) // 7, np.array(seeds))


def as_weights(lstms, heads, part):
    gates = [
        torch.cat([part(lstm.weight_ih_l0).T, part(lstm.bias_ih_l0)[None], part(lstm.weight_hh_l0).T]) for lstm in lstms
    ]
    outputs = [torch.cat([part(head.bias)[None], part(head.weight)], 1) for head in heads]
    return Weights(torch.stack(gates), torch.stack(outputs))


@on_each_device
def test_tanh_mode_equals_torch_lstm_with_its_gradients(device):
    torch.manual_seed(0)
    lstms = [torch.nn.LSTM(5, 7, batch_first=True).double() for _ in range(3)]
    heads = [torch.nn.Linear(7, 1).double() for _ in lstms]
    for lstm in lstms:
        torch.nn.init.zeros_(lstm.bias_hh_l0)
    inputs, rows, d_outputs = torch.randn(20, 15, 5).double(), torch.randint(20, (3, 4)), torch.randn(15, 3, 4)
    expected = torch.stack(
        [head(lstm(inputs[batch])[0])[..., 0].T for lstm, head, batch in zip(lstms, heads, rows, strict=True)], 1
    )
    expected.backward(d_outputs.double())

    weights = as_weights(lstms, heads, lambda parameter: parameter.detach().float().to(device))
    network, tape = BatchedLstm("tanh"), []
    outputs = network.outputs(weights, by_step(inputs.float().to(device)), rows.to(device), tape)
    gradients = network.gradients(weights, tape, d_outputs.to(device))

    torch.testing.assert_close(outputs.cpu(), expected.detach().float())
    for ours, theirs in zip(gradients, as_weights(lstms, heads, lambda parameter: parameter.grad.float()), strict=True):
        torch.testing.assert_close(ours.cpu(), theirs)


def test_sine_stands_in_the_cell_gate_and_on_the_cell_state():
    gates = torch.tensor([[[0.3, -0.2, 2.5, 0.7], [0.0] * 4, [0.0] * 4]])
    weights = Weights(gates, torch.tensor([[[0.0, 1.0]]]))
    output = BatchedLstm("sin").outputs(weights, by_step(torch.ones(1, 1, 1)), torch.zeros(1, 1, dtype=torch.long))
    into, _, candidate, out = gates[0, 0]
    assert output.item() == pytest.approx(out.sigmoid() * (into.sigmoid() * candidate.sin()).sin())


@pytest.mark.parametrize(("quick", "exact"), [(quick_sine, torch.sin), (quick_tanh, torch.tanh)])
def test_the_polynomials_are_within_a_millionth(quick, exact):
    values = torch.linspace(-30, 30, 100_001, dtype=torch.float64)
    assert (quick(values) - exact(values)).abs().max() < 1e-6


@pytest.mark.parametrize("activation", ["sin", "tanh"])
def test_a_bag_forecasts_in_numpy_as_it_trained_in_torch(activation):
    data = bag_data(400)
    [bag] = train_bags([data], replace(TRAINING, activation=activation, max_epochs=1))
    weights, rows = Weights(torch.tensor(bag.gates), torch.tensor(bag.head)), torch.arange(400).expand(6, -1)
    expected = BatchedLstm(activation).outputs(weights, by_step(torch.tensor(data.inputs)), rows)
    np.testing.assert_allclose(bag.predict(data.inputs, activation), expected.permute(1, 2, 0), atol=1e-5)


def test_training_equals_autograd_with_torch_adam():
    bag, training = bag_data(seeds=[4]), replace(TRAINING, max_epochs=1)
    learner = draw_learner(bag, 4, training)
    weights = Weights(*(torch.tensor(part[None], requires_grad=True) for part in (learner.gates, learner.head)))
    optimiser = torch.optim.Adam(weights, training.learning_rate)
    for rows in torch.tensor(learner.bootstrap).split(training.batch_size):
        outputs = BatchedLstm("sin").outputs(weights, by_step(torch.tensor(bag.inputs)), rows[None])[:, 0].T
        targets = torch.tensor(bag.targets)[rows]
        optimiser.zero_grad()
        (outputs - targets)[~targets.isnan()].square().mean().backward()
        for part in weights:
            torch.nn.utils.clip_grad_norm_(part, 1)
        optimiser.step()
    [trained] = train_bags([bag], training)
    np.testing.assert_allclose(trained.gates, weights.gates.detach(), atol=1e-5)
    np.testing.assert_allclose(trained.head, weights.head.detach(), atol=1e-5)


@on_each_device
def test_a_learner_in_a_bag_equals_the_same_learner_alone(device):
    training = replace(TRAINING, device=device)
    bags = [bag_data(60, 3, range(4)), bag_data(130, 5, range(4, 8))]
    together = train_bags(bags, training)
    epochs = np.concatenate([np.isfinite(bag.validation_loss).sum(axis=1) for bag in together])
    assert len(set(epochs)) > 2, "the learners should stop at different epochs"
    for data, bag in zip(bags, together, strict=True):
        for index, seed in enumerate(data.seeds):
            [alone] = train_bags([replace(data, seeds=np.array([seed]))], training)
            for name, values in alone.arrays().items():
                np.testing.assert_allclose(values[0], bag.arrays()[name][index], atol=2e-4, err_msg=name)


def test_each_learner_keeps_its_best_epoch_and_stops_when_patience_ends():
    data = bag_data()
    [bag] = train_bags([data], TRAINING)
    outputs = bag.predict(data.inputs, "sin")
    for index, seed in enumerate(data.seeds):
        rows = draw_learner(data, seed, TRAINING).validation
        loss = np.nanmean((outputs[index, rows] - data.targets[rows]) ** 2)
        assert loss == pytest.approx(np.nanmin(bag.validation_loss[index]), rel=1e-4)
    epochs = np.isfinite(bag.validation_loss).sum(axis=1)
    np.testing.assert_array_equal(epochs, np.minimum(bag.best_epochs + TRAINING.patience, TRAINING.max_epochs))


def test_no_learner_takes_more_than_max_steps():
    [bag] = train_bags([bag_data(100)], replace(TRAINING, max_steps=17, patience=99))
    assert (np.isfinite(bag.training_loss).sum(axis=1) == 3).all()  # Five batches an epoch.


def test_validation_takes_whole_blocks_that_training_never_sees():
    data = bag_data(140)
    first, second = (draw_learner(data, seed, TRAINING) for seed in (0, 1))
    assert len(first.validation) == 28
    assert not set(data.blocks[first.validation]) & set(data.blocks[first.bootstrap])
    assert len(set(first.bootstrap)) < len(first.bootstrap)
    assert set(first.validation) != set(second.validation)


@on_each_device
def test_compiled_kernels_give_the_same_bag_every_time(device):
    data, training = bag_data(), replace(TRAINING, device=device, max_epochs=4)
    [plain] = train_bags([data], training)
    [compiled], [again] = (train_bags([data], replace(training, compile=True)) for _ in range(2))
    np.testing.assert_allclose(compiled.gates, plain.gates, atol=2e-4)
    np.testing.assert_array_equal(again.gates, compiled.gates)


@on_each_device
def test_bfloat16_keeps_validation_loss_within_two_percent(device):
    data, training = bag_data(200, seeds=range(8)), replace(TRAINING, device=device, learning_rate=0.01)
    [full], [reduced] = (train_bags([data], replace(training, precision=name)) for name in ("float32", "bfloat16"))
    losses = [np.nanmin(bag.validation_loss, axis=1).mean() for bag in (full, reduced)]
    assert losses[0] < 0.6 * np.nanvar(data.targets)
    assert losses[1] == pytest.approx(losses[0], rel=0.02)
    assert not np.array_equal(full.gates, reduced.gates)


@needs_gpu
def test_a_gpu_is_used_unasked_and_agrees_with_the_cpu():
    training = replace(TRAINING, device="auto", max_epochs=4)
    assert on_this_machine(training).device == "cuda"
    [gpu], [cpu] = train_bags([bag_data()], training), train_bags([bag_data()], replace(training, device="cpu"))
    np.testing.assert_allclose(gpu.gates, cpu.gates, atol=2e-4)


def test_it_needs_no_compiler_kedro_mlflow_or_xgboost(tmp_path):
    script = """
import sys
sys.modules.update(kedro=None, mlflow=None, xgboost=None)
import hazecast.models.lstm.training
from hazecast.models.lstm.kernels import Kernels, compiled_kernels
assert compiled_kernels("cpu") == Kernels()
"""
    environment = os.environ | {"CXX": str(tmp_path / "absent"), "TORCHINDUCTOR_CACHE_DIR": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "without compiled kernels" in done.stderr
