"""Teaching a causal language model to answer puzzles."""

from typing import Any

import torch
from torch import Tensor

from equisolve.cayley.networks import evaluating
from equisolve.errors import InputError
from equisolve.language import Example, Examples, LanguageModel, judge
from equisolve.language.model import Encoded
from equisolve.runtime.progress import notice
from equisolve.training.task import Task


class LanguageTask(Task):
    """Fine-tunes a pretrained language model, or trains a small GPT-2 from scratch, to answer puzzles.

    The loss covers the answers' tokens only. An example longer than the model's context is left out rather
    than truncated, and is counted in ``too_long``.

    Args:
        examples: The source of examples, such as an `equisolve.language.Archive`.
        pretrained: A causal model's name on the Hugging Face hub, or its folder. By default a GPT-2 is
            trained from scratch, with one token for each symbol.
        layers: The number of transformer layers in a model from scratch.
        heads: The number of attention heads in each layer of a model from scratch.
        width: The size of the embeddings in a model from scratch.
        context: The context length of a model from scratch, in tokens.
        spaced: Give a pretrained model a space before each symbol, so that no token spans two cells.
        dropout: The dropout probability, which replaces the model's own. Short runs do not need any.
        validation_examples: The number of examples that validation answers.
        batch_size: The number of examples in a batch, on each device.
        **kwargs: Any other arguments of `equisolve.training.Task`.
    """

    network: LanguageModel

    def __init__(
        self,
        examples: Examples,
        *,
        pretrained: str | None = None,
        layers: int = 4,
        heads: int = 4,
        width: int = 128,
        context: int = 512,
        spaced: bool = True,
        dropout: float = 0.0,
        validation_examples: int = 32,
        batch_size: int = 16,
        **kwargs: Any,
    ) -> None:
        super().__init__(batch_size=batch_size, **kwargs)
        if validation_examples < 1 or not 0 <= dropout < 1:
            raise InputError("need validation_examples ≥ 1 and 0 ≤ dropout < 1")
        if not pretrained and not spaced:
            raise InputError("a model from scratch has one token for each symbol, so it must be spaced")
        self.examples, self.too_long = examples, 0
        self._validation = examples.validation(validation_examples)  # a bad archive fails before any download
        if pretrained:
            self.network = LanguageModel.from_pretrained(
                pretrained, examples.puzzle, spaced=spaced, dropout=dropout
            ).train()
        else:
            sizes = {"layers": layers, "heads": heads, "width": width, "context": context}
            self.network = LanguageModel.from_scratch(examples.puzzle, dropout=dropout, **sizes)
        self._validation = [example for example in self._validation if self._fits(example)]
        if not self._validation:
            raise InputError(f"no validation example fits the context of {self.network.context:,} tokens")

    def _fits(self, example: Example) -> Encoded | None:
        encoded = self.network.encode(example)
        return encoded if len(encoded.prompt) + len(encoded.response) <= self.network.context else None

    def loss_on(self, generator: torch.Generator) -> Tensor:
        """Return the loss on the next batch. The run's seed picks it, so ``generator`` is not used."""
        start = self.samples - self.batch_size * (self.trainer.world_size - self.global_rank)
        examples = self.examples.draw(self.batch_size, self.seed, start)
        batch = list(filter(None, map(self._fits, examples)))
        if len(batch) < len(examples) and not self.too_long:
            notice(f"note: examples longer than the context of {self.network.context:,} tokens are left out")
        self.too_long += len(examples) - len(batch)
        if not batch:  # every rank must still take part in the backward pass
            return 0 * self.network([self.network.encode(self._validation[0])])
        return self.network(batch)

    def evaluate(self) -> dict[str, float]:
        """Return the validation loss, the shares of solved and malformed answers, and ``too_long``."""
        encoded = list(map(self.network.encode, self._validation))
        longest, verdicts, total = max(len(response) for _, response in encoded), [], 0.0
        for first in range(0, len(encoded), self.batch_size):
            part = slice(first, first + self.batch_size)
            with evaluating(self.network):
                total += self.network(encoded[part]).item() * sum(len(e.response) for e in encoded[part])
            problems = [example.problem for example in self._validation[part]]
            replies = self.network.generate(problems, max_tokens=2 * longest)
            for problem, reply in zip(problems, replies, strict=True):
                verdicts.append(judge(self.examples.puzzle, problem, reply.answer))
        return {
            "val/loss": total / sum(len(response) for _, response in encoded),
            "val/solve_rate": verdicts.count("solved") / len(verdicts),
            "val/malformed": verdicts.count("malformed") / len(verdicts),
            "train/too_long": self.too_long,
        }

    def describe(self) -> dict[str, Any]:
        """Return the description of the model and tokenizer that a model file stores."""
        return self.network.describe() | {"too_long": self.too_long}

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        """Restore the run's counters, including ``too_long``, from Lightning's ``checkpoint``."""
        super().on_load_checkpoint(checkpoint)
        self.too_long = checkpoint["equisolve"]["record"]["too_long"]
