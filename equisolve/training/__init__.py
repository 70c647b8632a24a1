"""Training with Lightning: the task, its loss and optimiser, and runs that survive interruption."""

from equisolve.training.checkpoints import export_checkpoint
from equisolve.training.launcher import train
from equisolve.training.losses import PolicyLoss
from equisolve.training.muon import Muon
from equisolve.training.policy import PolicyTask
from equisolve.training.supervisor import Interrupted
from equisolve.training.task import Task

__all__ = ["Interrupted", "Muon", "PolicyLoss", "PolicyTask", "Task", "export_checkpoint", "train"]
