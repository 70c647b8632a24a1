"""Ranks as a launcher would start them, forked from one process that has done the slow imports."""

import gc
import multiprocessing
import os
import sys
from contextlib import contextmanager

from equisolve.cli import main
from equisolve.kinds import kinds

LIBRARIES = ["e3nn.o3", "torch._dynamo", "torch.profiler", "wandb"]


@contextmanager
def started(words, variables, log):
    """A running process for each rank, which has its own ``variables``. Standard error goes to ``log``."""
    context = multiprocessing.get_context("forkserver")
    tasks = [module for kind in kinds() for module in kind.trainable]
    context.set_forkserver_preload(["equisolve.training.launcher", *tasks, *LIBRARIES, "tests.helpers"])
    ranks = [context.Process(target=_rank, args=(words, own, log)) for own in variables]
    for rank in ranks:
        rank.start()
    try:
        yield ranks
    finally:
        for rank in ranks:
            rank.kill()


def _rank(words, variables, log):
    gc.freeze()  # a collection would copy every page that holds an imported object
    os.environ.update(variables)
    os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), 2)
    sys.argv = ["equisolve", "train", *map(str, words)]
    sys.exit(main(sys.argv[1:]))
