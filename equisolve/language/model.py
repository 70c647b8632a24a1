"""A causal language model that reads a puzzle and writes its answer."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from equisolve.cayley.networks import device_of, evaluating
from equisolve.errors import EquisolveError, InputError, one_line
from equisolve.language import backends
from equisolve.language.alphabets import PuzzleName, alphabet_of
from equisolve.language.archives import PROMPT, RESPONSE, START, Example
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
    """What a language model wrote for one problem.

    Attributes:
        answer: The answer as text, not yet checked by `judge`. It ends in "…" if the model ran out of tokens.
        tokens: The ids of the generated tokens, including any end-of-text token.
    """

    answer: str
    tokens: list[int]


class LanguageModel(nn.Module):
    """A causal language model with its tokenizer, which reads a puzzle as text and writes an answer.

    Build one with `from_pretrained`, `from_scratch` or `load`. It needs the ``transformers`` package.

    Args:
        backend: The Hugging Face model, its tokenizer and its end-of-text token.
        puzzle: The kind of puzzle: "cube", "sudoku" or "maze".
        spaced: Put a space before each symbol, such as a cell or a move, so that no token spans two.
    """

    def __init__(self, backend: backends.Backend, puzzle: PuzzleName, *, spaced: bool = True) -> None:
        super().__init__()
        self.backend, self.body, self.puzzle, self.spaced = backend, backend.model, puzzle, spaced
        self.alphabet = alphabet_of(puzzle)
        self.context: int = getattr(self.body.config, "max_position_embeddings", None) or 1 << 30
        self.record: dict[str, Any] = {}

    @classmethod
    def from_pretrained(
        cls, name: str, puzzle: PuzzleName, *, spaced: bool = True, dropout: float | None = None
    ) -> LanguageModel:
        """Load a pretrained causal model from Hugging Face. No code that comes with it is run.

        Args:
            name: The model's name on the hub, or its folder.
            puzzle: The kind of puzzle: "cube", "sudoku" or "maze".
            spaced: Put a space before each symbol. Without it, a token may span several cells.
            dropout: The probability of every dropout in training. By default, the model's own.
        """
        return cls(backends.pretrained(name, dropout), puzzle, spaced=spaced)

    @classmethod
    def from_scratch(
        cls,
        puzzle: PuzzleName,
        *,
        layers: int = 4,
        heads: int = 4,
        width: int = 128,
        context: int = 512,
        dropout: float | None = None,
    ) -> LanguageModel:
        """Build a small GPT-2 with random weights, and one token for each of the puzzle's symbols.

        Args:
            puzzle: The kind of puzzle: "cube", "sudoku" or "maze".
            layers: The number of transformer layers.
            heads: The number of attention heads in each layer. It must divide ``width``.
            width: The size of the embeddings.
            context: The most tokens in a prompt and its answer together.
            dropout: The probability of every dropout in training. By default, the model's own.
        """
        symbols = alphabet_of(puzzle).vocabulary
        return cls(backends.untrained(symbols, layers, heads, width, context, dropout), puzzle)

    @classmethod
    def load(cls, source: PathLike, *, device: str | torch.device = "cpu") -> LanguageModel:
        """Load a trained model. Its file holds the tokenizer too, so nothing is downloaded.

        Args:
            source: A model file or a run folder.
            device: The device to load it on: "cpu", "cuda", "cuda:N" or "auto".
        """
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
        """Return the description of the model and tokenizer that a model file stores for `load`."""
        stored = self.backend.describe() | {"puzzle": self.puzzle, "spaced": self.spaced}
        description = describe_network(self, Rules(f"{self.puzzle} text", "text"))
        return description | {"architecture": LANGUAGE_MODEL, "language": stored}

    def prompt_text(self, problem: str) -> str:
        """Return the prompt that the model reads, which is the problem between the archive format's markers.

        Args:
            problem: The puzzle in standard form. See `Example`.
        """
        return f"{START}{PROMPT} {self._written(problem)} {RESPONSE}"

    def encode(self, example: Example) -> Encoded:
        """Tokenize an example for `forward`.

        Args:
            example: The problem, in standard form, and its answer.

        Returns:
            The token ids of the ``prompt``, and those of the ``response`` with its end-of-text token.
        """
        return Encoded(
            self._tokens(self.prompt_text(example.problem)),
            [*self._tokens(f" {self._written(example.answer)}".rstrip()), self.backend.end],
        )

    def forward(self, examples: Sequence[Encoded]) -> Tensor:
        """Return the mean cross-entropy of the responses' tokens. The prompts add nothing to the loss.

        Args:
            examples: A batch of examples from `encode`.
        """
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
        """Answer problems by greedy decoding. Prompts of equal length are run as one batch.

        Args:
            problems: The puzzles, as text in any form that the library reads.
            max_tokens: The most tokens in an answer. By default, three times as many as in its prompt. An
                answer also stops at the end of the context.

        Returns:
            One `Reply` for each problem, in order.

        Raises:
            InputError: If a problem cannot be read, or its prompt fills the context.
        """
        if max_tokens is not None and max_tokens < 1:
            raise InputError(f"max_tokens must be at least 1, not {max_tokens}")
        prompts = [self._tokens(self.prompt_text(self.alphabet.standard(problem))) for problem in problems]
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
        answer = self.alphabet.join(text.split()) if self.spaced else text.strip()
        return Reply(answer if ended else answer + CUT_OFF, tokens)

    def _written(self, text: str) -> str:
        return " ".join(self.alphabet.split(text)) if self.spaced else text

    def _tokens(self, text: str) -> list[int]:
        return list(self.backend.tokenizer.encode(text, add_special_tokens=False).ids)
