from .checkpoints import export_checkpoint as export_checkpoint
from .launcher import train as train
from .learners import (
    QLearningTask as QLearningTask,
    SelfSearchTask as SelfSearchTask,
    ValueIterationTask as ValueIterationTask,
)
from .losses import PolicyLoss as PolicyLoss
from .muon import Muon as Muon
from .policy import PolicyTask as PolicyTask
from .supervisor import Interrupted as Interrupted
from .task import Task as Task
