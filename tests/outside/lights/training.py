"""Learning the presses that made a row."""

import torch
from torch import nn

from equisolve.models import describe_network
from equisolve.training import Task
from lights.network import LightsNetwork
from lights.rules import LIGHTS, SIZE


class LightsTask(Task):
    def __init__(self, width: int = 64, **kwargs):
        super().__init__(**kwargs)
        self.network = LightsNetwork(width)

    def loss_on(self, generator):
        presses = torch.randint(2, (self.batch_size, SIZE), generator=generator)
        lights = presses ^ nn.functional.pad(presses, (1, -1))
        return nn.functional.binary_cross_entropy_with_logits(self.network(lights), presses.float())

    def evaluate(self):
        return {"val/loss": self.loss_on(torch.Generator().manual_seed(0)).item()}

    def describe(self):
        return describe_network(self.network, LIGHTS)
