"""A deep perceptron and an LSTM, on PyTorch. They expect standardised data."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

import numpy as np
import torch
from sklearn.base import BaseEstimator, RegressorMixin
from torch import nn

_TORCH_STATE = threading.Lock()


@contextmanager
def _one_thread() -> Iterator[None]:
    """Run PyTorch on one thread. More threads would sum in another order, so the result would depend on the process."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


class _TorchRegressor(RegressorMixin, BaseEstimator):
    epochs: int
    batch_size: int
    learning_rate: float
    random_state: int

    def _build(self, n_inputs: int) -> nn.Module:
        raise NotImplementedError

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        inputs, target = torch.tensor(X, dtype=torch.float32), torch.tensor(y, dtype=torch.float32)
        weights = torch.tensor(np.ones(len(y)) if sample_weight is None else sample_weight, dtype=torch.float32)
        # Layers and dropout draw from PyTorch's global generator, so its state is saved and restored.
        with _TORCH_STATE, torch.random.fork_rng(devices=[]), _one_thread():
            torch.manual_seed(self.random_state)
            module = self._build(inputs.shape[1])
            optimiser = torch.optim.AdamW(module.parameters(), lr=self.learning_rate, weight_decay=0.05)
            schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, self.epochs)
            for _ in range(self.epochs):
                for rows in torch.randperm(len(target)).split(self.batch_size):
                    optimiser.zero_grad()
                    (weights[rows] * (module(inputs[rows]).squeeze(-1) - target[rows]) ** 2).mean().backward()
                    optimiser.step()
                schedule.step()
        self.module_ = module.double().eval()
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        with torch.no_grad():
            return self.module_(torch.tensor(X, dtype=torch.float64)).squeeze(-1).numpy()


class DeepPerceptron(_TorchRegressor):
    """Several fully connected hidden layers of one width, with dropout."""

    def __init__(
        self,
        layers: int = 3,
        width: int = 64,
        dropout: float = 0.1,
        activation: str = "SiLU",
        epochs: int = 150,
        batch_size: int = 128,
        learning_rate: float = 0.01,
        random_state: int = 0,
    ):
        self.layers = layers
        self.width = width
        self.dropout = dropout
        self.activation = activation
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.random_state = random_state

    def _build(self, n_inputs: int) -> nn.Module:
        stack: list[nn.Module] = []
        for size in (n_inputs, *[self.width] * (self.layers - 1)):
            stack += [
                nn.Linear(size, self.width),
                {"SiLU": nn.SiLU, "Tanh": nn.Tanh, "ReLU": nn.ReLU}[self.activation](),
                nn.Dropout(self.dropout),
            ]
        return nn.Sequential(*stack, nn.Linear(self.width, 1))


class FeatureLSTM(_TorchRegressor):
    """An LSTM whose sequence is the inputs of one test, one per step, each with a code that identifies the input.

    Tests have no order in time, so no state passes from one row to another.
    """

    def __init__(
        self,
        layers: int = 1,
        dropout: float = 0.0,
        width: int = 24,
        epochs: int = 150,
        batch_size: int = 128,
        learning_rate: float = 0.01,
        random_state: int = 0,
    ) -> None:
        self.layers = layers
        self.dropout = dropout
        self.width = width
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.random_state = random_state

    def _build(self, n_inputs: int) -> nn.Module:
        return _ReadsInputsInTurn(n_inputs, self.width, self.layers, self.dropout)


class _ReadsInputsInTurn(nn.Module):
    def __init__(self, n_inputs: int, width: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.cell, self.head = (
            nn.LSTM(2 * n_inputs, width, layers, batch_first=True, dropout=dropout),
            nn.Linear(width, 1),
        )

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        steps = torch.cat([torch.diag_embed(rows), torch.diag_embed(torch.ones_like(rows))], dim=-1)
        return self.head(self.cell(steps)[0][:, -1])
