"""Ranks as a launcher would start them, forked from one process that has done the slow imports."""

import multiprocessing
import os
import sys

from equisolve.cli import main


def run_ranks(words, variables, log):
    """Each rank's exit status, and what they wrote to standard error. Each has its own ``variables``."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["equisolve.training.launcher", "e3nn.o3", "torch._dynamo"])
    ranks = [context.Process(target=_rank, args=(words, own, log)) for own in variables]
    for rank in ranks:
        rank.start()
    for rank in ranks:
        rank.join(120)
        rank.kill()
    return [rank.exitcode for rank in ranks], log.read_text()


def _rank(words, variables, log):
    os.environ.update(variables)
    os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), 2)
    sys.argv = ["equisolve", "train", *map(str, words)]
    sys.exit(main(sys.argv[1:]))
