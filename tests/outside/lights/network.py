"""The network, and the solver that runs it."""

import torch
from torch import nn

from equisolve.models import default_model, load_model
from equisolve.solving import Attempt, BatchSolver
from lights.rules import LIGHTS, SIZE, LightsDomain


class LightsNetwork(nn.Sequential):
    """From lights [batch, 5] to a logit for pressing each."""

    def __init__(self, width: int = 64):
        super().__init__(nn.Linear(SIZE, width), nn.ReLU(), nn.Linear(width, SIZE))
        self.settings = {"width": width}

    def forward(self, lights):
        return super().forward(2.0 * lights - 1)


class LightsSolver(BatchSolver):
    def __init__(self, model: str | None = None):
        self.network = load_model(model or default_model(LIGHTS).name, puzzle=LIGHTS).network
        super().__init__(LightsDomain(), self._press, batch_size=16)

    def _press(self, job):
        rows = (self.network(torch.tensor(job.problems)) > 0).tolist()
        return [Attempt(" ".join(str(i) for i in range(SIZE) if row[i]), nodes=1) for row in rows]
