"""A causal language model that reads a puzzle and writes its answer."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from equisolve.cayley.networks import device_of, evaluating
from equisolve.errors import EquisolveError, InputError, one_line
from equisolve.language import backends
from equisolve.language.archives import PROMPT, RESPONSE, START, Example
from equisolve.language.notations import PuzzleName, notation_of
from equisolve.models.files import LANGUAGE_MODEL, Rules, check_types, describe_network, read_model
from equisolve.runtime.machine import resolve_device
from equisolve.runtime.paths import PathLike

CUT_OFF = " …"
"""Ends an answer that ran out of tokens, so that it is never taken for a whole one."""


class Encoded(NamedTuple):
    """An example's tokens. The response includes the end of text."""

    prompt: list[int]
    response: list[int]


class Reply(NamedTuple):
    """An answer, not yet checked, and the tokens that were generated for it."""

    answer: str
    tokens: list[int]


class LanguageModel(nn.Module):
    """Build one with `from_pretrained`, `from_scratch` or `load`."""

    def __init__(self, backend: backends.Backend, puzzle: PuzzleName, *, spaced: bool = True) -> None:
        super().__init__()
        self.backend, self.body, self.puzzle, self.spaced = backend, backend.model, puzzle, spaced
        self.notation = notation_of(puzzle)
        self.context: int = getattr(self.body.config, "max_position_embeddings", None) or 1 << 30
        self.record: dict[str, Any] = {}

    @classmethod
    def from_pretrained(cls, name: str, puzzle: PuzzleName, *, spaced: bool = True) -> LanguageModel:
        """Any causal model, by its name on the hub or its folder.

        ``spaced`` puts a space before each symbol. Without it, a token may span several cells.
        """
        return cls(backends.pretrained(name), puzzle, spaced=spaced)

    @classmethod
    def from_scratch(
        cls, puzzle: PuzzleName, *, layers: int = 4, heads: int = 4, width: int = 128, context: int = 512
    ) -> LanguageModel:
        """A small GPT-2 with random weights, and one token for each symbol."""
        return cls(backends.untrained(notation_of(puzzle).vocabulary, layers, heads, width, context), puzzle)

    @classmethod
    def load(cls, source: PathLike, *, device: str | torch.device = "cpu") -> LanguageModel:
        """A model file or run folder. It holds the tokenizer too, so nothing is downloaded."""
        state, record = read_model(source)
        if record["architecture"] != LANGUAGE_MODEL:
            raise InputError(f"{source} is not a language model")
        try:
            stored = record.pop("language")
            model = cls(backends.rebuild(stored), stored["puzzle"], spaced=stored["spaced"])
            model.load_state_dict(state)
            check_types(state, model)
        except EquisolveError:
            raise
        except Exception as error:  # tokenizers raises the base class
            raise InputError(f"cannot rebuild the model in {source}: {one_line(error)[:300]}") from None
        model.record = record
        return model.to(resolve_device(device)).eval()

    def describe(self) -> dict[str, Any]:
        """The part of a model file's record that `load` depends on."""
        stored = self.backend.describe() | {"puzzle": self.puzzle, "spaced": self.spaced}
        description = describe_network(self, Rules(f"{self.puzzle} text", "text"))
        return description | {"architecture": LANGUAGE_MODEL, "language": stored}

    def prompt_text(self, problem: str) -> str:
        return f"{START}{PROMPT} {self._written(problem)} {RESPONSE}"

    def encode(self, example: Example) -> Encoded:
        return Encoded(
            self._tokens(self.prompt_text(example.problem)),
            [*self._tokens(f" {self._written(example.answer)}".rstrip()), self.backend.end],
        )

    def forward(self, examples: Sequence[Encoded]) -> Tensor:
        """The mean cross-entropy of the responses' tokens. The prompts are read, and not predicted."""
        length = max(len(prompt) + len(response) for prompt, response in examples)
        tokens = torch.full((len(examples), length), self.backend.end)  # padding at the end needs no mask
        targets = torch.full_like(tokens, -1)
        for row, (prompt, response) in enumerate(examples):
            tokens[row, : len(prompt) + len(response)] = torch.tensor(prompt + response)
            targets[row, len(prompt) : len(prompt) + len(response)] = torch.tensor(response)
        kept, device = length - min(len(prompt) for prompt, _ in examples), device_of(self)
        inputs = tokens[:, :-1].to(device)
        output = self.body(
            inputs, attention_mask=torch.ones_like(inputs), use_cache=False, logits_to_keep=kept
        )
        logits = output.logits[:, -kept:].flatten(0, 1).float()
        return nn.functional.cross_entropy(logits, targets[:, -kept:].flatten().to(device), ignore_index=-1)

    def generate(self, problems: Sequence[str], *, max_tokens: int | None = None) -> list[Reply]:
        """The likeliest token at each step, for all problems with prompts of one length at once.

        An answer stops at ``max_tokens`` (by default three times its prompt), or at the end of the context.
        """
        if max_tokens is not None and max_tokens < 1:
            raise InputError(f"max_tokens must be at least 1, not {max_tokens}")
        prompts = [self._tokens(self.prompt_text(self.notation.standard(problem))) for problem in problems]
        replies: dict[int, Reply] = {}
        for length in sorted(set(map(len, prompts)), reverse=True):
            if length >= self.context:
                raise InputError(f"the problem takes {length:,} tokens, and the context is {self.context:,}")
            rows = [row for row, prompt in enumerate(prompts) if len(prompt) == length]
            limit = min(max_tokens or 3 * length, self.context - length)
            written = self._continue([prompts[row] for row in rows], limit)
            replies |= dict(zip(rows, map(self._reply, written), strict=True))
        return [replies[row] for row in range(len(prompts))]

    def _continue(self, prompts: list[list[int]], limit: int) -> list[list[int]]:
        tokens, end = torch.tensor(prompts, device=device_of(self)), self.backend.end
        options = {"max_new_tokens": limit, "do_sample": False, "eos_token_id": end, "pad_token_id": end}
        with evaluating(self):
            output = self.body.generate(tokens, attention_mask=torch.ones_like(tokens), **options)
        rows = output[:, tokens.shape[1] :].tolist()
        return [row[: row.index(end) + 1] if end in row else row for row in rows]

    def _reply(self, tokens: list[int]) -> Reply:
        ended = tokens[-1] == self.backend.end
        text = self.backend.tokenizer.decode(tokens[:-1] if ended else tokens, skip_special_tokens=False)
        answer = self.notation.join(text.split()) if self.spaced else text.strip()
        return Reply(answer if ended else answer + CUT_OFF, tokens)

    def _written(self, text: str) -> str:
        return " ".join(self.notation.split(text)) if self.spaced else text

    def _tokens(self, text: str) -> list[int]:
        return list(self.backend.tokenizer.encode(text, add_special_tokens=False).ids)
