"""Learning a solver within a budget: plan, train briefly, try each stage, and share out the rest."""

import math
import time
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.models.catalogue import default_model
from equisolve.puzzles.learning.cuts import Chooser, difficulty
from equisolve.puzzles.learning.folder import (
    CHAIN,
    PUZZLE,
    LearnedSolver,
    LearnedStage,
    merged,
    model_source,
    pieces_of,
    save_chain,
    save_solver,
    trained_puzzles,
)
from equisolve.puzzles.learning.lattice import Lattice
from equisolve.puzzles.learning.piece_stage import choose_pieces
from equisolve.puzzles.learning.recipes import configured, network_settings, training_config, walk_length
from equisolve.puzzles.learning.report import PICTURE, draw_stages, settled_text
from equisolve.puzzles.learning.rounds import cores_each, train_round
from equisolve.puzzles.learning.trials import (
    COUNT,
    Lengths,
    is_small,
    score,
    try_learned,
    try_stage,
    try_untrained,
    verdict,
)
from equisolve.puzzles.stages.chains import Chain
from equisolve.puzzles.stages.coset_puzzle import products
from equisolve.runtime.cluster import worker_count
from equisolve.runtime.progress import TIME_BAR, notice, progress_bar
from equisolve.runtime.shards import in_shard, parse_shard
from equisolve.storage.configs import config_text
from equisolve.storage.files import write_atomically

PLANNING, TRYING, FIRST_ROUND = 0.025, 0.015, 0.3  # shares of the budget
_LEAST_TRAINING = 0.3  # of the budget, however long the set-up took
_LEAST_FOR_TWO_ROUNDS = 150  # seconds
_SIDE_BY_SIDE = 3  # networks that a plan counts on training at once, however many workers there are
_SAVE_EVERY = 10  # seconds


class _Work(NamedTuple):
    """A stage, and what its training needs to know."""

    puzzle: Puzzle
    digits: float
    walk: int


@dataclass
class Learner:
    """One call of `learn`, on a folder that it has claimed."""

    solver: LearnedSolver
    puzzle: Puzzle
    began: float
    minutes: float
    settings: list[str]
    dense: bool
    shard: str | None
    progress: bool

    def __post_init__(self) -> None:
        solver, minutes = self.solver, self.minutes
        self.spent = solver.unfinished[1] if solver.unfinished and solver.unfinished[0] == minutes else 0.0
        self.earlier, self.saved = solver.minutes, self.began
        self.budget = 60 * max(0, minutes - self.spent)
        self.cores = cores_each(self.settings)
        self.machines = max(1, worker_count()) * parse_shard(self.shard)[1]
        self.power = self.cores * min(self.machines, _SIDE_BY_SIDE)
        self.taken = set[str]()  # the fingerprints of stages that a merge has given a model
        self.trial = min(60, max(1.5, TRYING * 60 * minutes))
        self.lattice, self.work = Lattice(self.puzzle), list[_Work]()
        self.bar = progress_bar("learning", self.budget, show=self.progress, bar_format=TIME_BAR)

    def run(self, chain: Chain | None, shards: list[LearnedSolver]) -> LearnedSolver:
        with self.bar:
            self._adopt_models()
            if shards:
                save_solver(solver := merged(self.solver, shards))
                self.solver, self.taken = solver, {stage.fingerprint for stage in solver.stages}
            untrained, decided = Lengths([None] * COUNT), {}
            if not (self.shard or self._is_small):
                self.bar.set_postfix_str("trying without training")
                untrained = try_untrained(self.puzzle, self.trial / COUNT)
            chain = self._learn(chain)
            is_whole = not (self.work[1:] or pieces_of(chain))
            if self.shard or not is_whole:
                self._try_stages()
            if not self.shard:
                decided = self._try_solver(untrained, is_whole=is_whole)
            self._tick(save=True)
            self._update(**decided, unfinished=None)
        return self.solver

    def _learn(self, chain: Chain | None) -> Chain:
        """Train the chain or one of its choice, and return that. A shard never changes its mind."""
        chooser = None
        if chain is None and self._is_small:
            chain = save_chain(self.solver.folder, self.puzzle, [])
        elif chain is None:
            self.bar.set_postfix_str("choosing stages")
            chooser = Chooser(self.lattice)
            chooser.explore(self._left() * self.power, self._planning_deadline(), self._tick)
            chain = self._choose(chooser)
        self._prepare(chain)
        untried = any(stage.solved is None for stage in self._networks().values())
        if untried and self._left() > _LEAST_FOR_TWO_ROUNDS:
            self._train(chain, FIRST_ROUND * self._left())
            self._try_stages()
            failed = [number for number, stage in self._networks().items() if not stage.solved]
            if chooser and failed and not self.shard:
                chain = self._choose_again(chooser, failed)
        self._train(chain, max(self._left(), _LEAST_TRAINING * self.budget))
        return chain

    def _try_solver(self, untrained: Lengths, *, is_whole: bool) -> dict[str, Any]:
        self.bar.set_postfix_str("trying the solver")
        learned = try_learned(self.puzzle, self.solver.folder, self.trial / COUNT, untrained)
        if is_whole:
            solved, length = score(learned)
            self._update_stage(0, solved=solved, length=length)
        return verdict(self.puzzle, learned, untrained, self.trial / COUNT)

    @cached_property
    def _is_small(self) -> bool:
        return is_small(self.puzzle, self.lattice.top.digits)

    def _left(self) -> float:
        """The seconds for training, with those for the last trials set aside."""
        aside = 5 * self.trial + 4 + 0.7 * len(self.work)
        return self.began + 0.99 * self.budget - time.perf_counter() - aside

    def _tick(self, *, save: bool = False) -> None:
        now = time.perf_counter()
        self.bar.update(min(self.budget, now - self.began) - self.bar.n)
        if save or now - self.saved > _SAVE_EVERY:
            self.saved, spent = now, (now - self.began) / 60
            self._update(
                minutes=round(self.earlier + spent, 2), unfinished=(self.minutes, self.spent + spent)
            )

    def _update(self, **changes: Any) -> None:
        self.solver = replace(self.solver, **changes)
        save_solver(self.solver)

    def _update_stage(self, number: int, **changes: Any) -> None:
        stages = self.solver.stages
        self._update(stages=(*stages[:number], replace(stages[number], **changes), *stages[number + 1 :]))

    def _networks(self) -> dict[int, LearnedStage]:
        """The stages to train, by index."""
        stages = enumerate(self.solver.stages)
        networks = [
            (n, stage) for n, stage in stages if stage.network and stage.fingerprint not in self.taken
        ]
        return dict(in_shard(networks, self.shard))

    def _planning_deadline(self) -> float:
        return time.perf_counter() + PLANNING * self.budget + 1

    def _choose(self, chooser: Chooser) -> Chain:
        seconds = self._left() * self.power
        subgroups = chooser.choose(seconds, self._planning_deadline())
        pieces = None if chooser.is_learnable(seconds) else choose_pieces(self.puzzle, seconds, chooser.skill)
        return save_chain(self.solver.folder, self.puzzle, [] if pieces else subgroups, None, pieces)

    def _choose_again(self, chooser: Chooser, failed: list[int]) -> Chain:
        """Cut again, in the belief that a network learns less than the stages that failed their trial."""
        each = self._left() * self.power / len(self._networks())
        hard = min(difficulty(self.work[n].digits, self.solver.stages[n].symmetries, each) for n in failed)
        chooser.skill = 0.85 * min(1, max(0.7, hard))
        self._prepare(chain := self._choose(chooser))
        return chain

    def _prepare(self, chain: Chain) -> None:
        """Describe each stage and build its table. A stage that is already in the record keeps its model."""
        self.bar.set_postfix_str("building tables")
        puzzle, lattice = chain.puzzle, Lattice(chain.puzzle) if pieces_of(chain) else self.lattice
        groups = [*(products(puzzle, words) for words in chain.groups), puzzle.no_move]
        counts, known = list(map(lattice.count, groups)), {s.fingerprint: s for s in self.solver.stages}
        stages, self.work = [], []
        for number, stage in enumerate(trained_puzzles(chain)):
            index = counts[number] // counts[number + 1]
            digits, walk, method, model = math.log10(index), 30, "table", None
            if chain.finish and stage is chain.finish.puzzle:
                method, model = "network", default_model(stage).name
            elif pieces_of(chain):
                method, walk = "network", walk_length(stage, digits) or walk
            elif (chain.subgroups or not self._is_small) and (length := walk_length(stage, digits)):
                method, walk = "network", length
            names = stage.move_names
            described = LearnedStage(
                fingerprint=stage.fingerprint,
                moves=tuple(name for i, name in enumerate(names) if i <= stage.inverse_moves[i]),
                index=str(index),
                symmetries=1 if self.dense else max(stage.symmetries),
                settles=settled_text(puzzle, *groups[number : number + 2]),
                method=method,
                model=model,
                max_moves=max(60, 3 * walk),
            )
            earlier = known.get(stage.fingerprint, described)
            stages.append(replace(earlier, moves=described.moves))
            self.work.append(_Work(stage, digits, walk))
            self._tick()
        new = [n for n, stage in enumerate(stages) if stage.method == "network" and not stage.model]
        self._update(stages=tuple(stages), solved=None, length=None)
        for number, share in zip(new, self._shares(new), strict=True):
            seconds = self._left() * self.cores * min(1, self.machines * share)
            self._update_stage(
                number, network=network_settings(self.work[number].puzzle, seconds, dense=self.dense)
            )
        draw_stages(self.solver.folder / PICTURE, puzzle, chain)
        if self.progress:
            sizes = ", ".join(
                f"10^{w.digits:.0f} by a {s.method}" for w, s in zip(self.work, stages, strict=True)
            )
            notice(f"{len(stages)} stage{'s' * (len(stages) > 1)}: {sizes}")

    def _shares(self, numbers: list[int]) -> list[float]:
        """Time goes to long and hard stages, and most of all to those that fail."""
        needs = []
        for number in numbers:
            stage, work = self.solver.stages[number], self.work[number]
            failing = 1 - (1 if stage.solved is None else stage.solved)
            needs.append(
                work.walk * difficulty(max(9, work.digits), stage.symmetries, 120) ** 3 * (1 + 3 * failing)
            )
        floored = np.maximum(needs, 0.1 * max(needs, default=0) + 1e-9)
        return list((floored / floored.sum()).tolist())

    def _train(self, chain: Chain, seconds: float) -> None:
        if not (stages := self._networks()):
            return
        self._update(runs=self.solver.runs + 1)
        self.bar.set_postfix_str("training")
        folder, configs = self.solver.folder, []
        for number, stage in stages.items():
            work, path = self.work[number], self._run_folder(stage)
            parent = stage.model and str(folder / stage.model)
            config = training_config(
                _named(chain, number, folder), work.puzzle, stage.network, work.walk, parent, self.cores
            )
            config["trainer"]["default_root_dir"] = str(path)
            write_atomically(path.with_suffix(".yaml"), config_text(config))
            configs.append(str(path.with_suffix(".yaml")))
        given = train_round(configs, self._shares(list(stages)), self.settings, seconds, self._tick)
        for (number, stage), spent in zip(stages.items(), given, strict=True):
            self._update_stage(number, minutes=round(stage.minutes + self.cores * spent / 60, 2))
        self._adopt_models()

    def _run_folder(self, stage: LearnedStage) -> Path:
        return self.solver.folder / "runs" / f"{self.solver.runs}-{stage.fingerprint[:8]}"

    def _adopt_models(self) -> None:
        """Take each stage's model from the latest round, or its last checkpoint if that was cut short."""
        for number, stage in self._networks().items():
            run, name = self._run_folder(stage), f"{stage.fingerprint[:8]}.safetensors"
            if (run / "model.safetensors").exists():
                write_atomically(self.solver.folder / name, (run / "model.safetensors").read_bytes())
            elif (run / "last.ckpt").exists():
                from equisolve.training import export_checkpoint  # Lightning is slow to import

                export_checkpoint(run, self.solver.folder / name)
            else:
                continue
            self._update_stage(number, model=name)

    def _try_stages(self) -> None:
        self.bar.set_postfix_str("trying the stages")
        end = time.perf_counter() + 1.5 * self.trial
        for number, (stage, work) in enumerate(zip(self.solver.stages, self.work, strict=True)):
            if stage.network and not stage.model:  # another shard's
                continue
            model = stage.model and model_source(self.solver.folder, stage.model)
            seconds = (end - time.perf_counter()) / (len(self.work) - number)
            solved, length = try_stage(work.puzzle, model, stage.max_moves, seconds)
            self._update_stage(number, solved=solved, length=length)
            self._tick()


def _named(chain: Chain, number: int, folder: Path) -> dict[str, Any]:
    """How a training config names the puzzle of a stage."""
    if chain.subgroups:
        return configured("puzzles.Stage", chain=str(folder / CHAIN), number=number + 1)
    if pieces := pieces_of(chain):
        whole = str(folder / PUZZLE) if (folder / PUZZLE).exists() else chain.whole.name
        return configured("puzzles.Pieces", whole=whole, positions=pieces.given)
    if (folder / PUZZLE).exists():
        return configured("puzzles.PuzzleFile", path=str(folder / PUZZLE))
    return configured("puzzles.load_puzzle", source=chain.puzzle.name)
