"""A causal language model that reads a puzzle and writes its answer."""

from __future__ import annotations

import json
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from equisolve.cayley.networks import device_of, evaluating
from equisolve.errors import EquisolveError, InputError, one_line
from equisolve.language.alphabets import PuzzleName, alphabet_of
from equisolve.language.archives import END, PROMPT, RESPONSE, START, Example
from equisolve.models.catalogue import Rules
from equisolve.models.files import LANGUAGE_MODEL, check_types, describe_network, read_model
from equisolve.runtime.machine import resolve_device
from equisolve.runtime.paths import PathLike

CUT_OFF = " …"
"""Ends an answer that ran out of tokens, so that it is never taken for a whole one."""

# Keys of a config that can name code to fetch or run. A model file is never trusted with them.
_CODE = ("auto_map", "implementation", "quantization", "kernel")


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
        body: The Hugging Face model.
        tokenizer: Its ``tokenizers.Tokenizer``.
        end: The token that ends a text.
        puzzle: The kind of puzzle: "cube", "sudoku" or "maze".
        spaced: Put a space before each symbol, such as a cell or a move, so that no token spans two.
    """

    def __init__(self, body: Any, tokenizer: Any, end: int, puzzle: PuzzleName, spaced: bool = True) -> None:
        super().__init__()
        self.body, self.tokenizer, self.end, self.puzzle, self.spaced = body, tokenizer, end, puzzle, spaced
        self.alphabet = alphabet_of(puzzle)
        self.context: int = getattr(self.body.config, "max_position_embeddings", None) or 1 << 30
        self.record: dict[str, Any] = {}

    @classmethod
    def from_pretrained(
        cls, name: str, puzzle: PuzzleName, *, spaced: bool = True, dropout: float | None = None
    ) -> LanguageModel:
        """Load a causal model by its name on the Hugging Face hub, or its folder. None of its code is run.

        ``dropout`` is the probability of every dropout in training. By default it is the model's own.
        """
        transformers, options = _transformers(), {"trust_remote_code": False}
        try:
            config = transformers.AutoConfig.from_pretrained(name, **options)
            _set_dropout(config, dropout)
            if getattr(config, "activation_function", None) == "gelu_new":
                config.activation_function = "gelu_pytorch_tanh"  # the same function, in one operation
            # On a CPU, fused attention has a slow backward pass in bfloat16, and these texts are short.
            model = transformers.AutoModelForCausalLM.from_pretrained(
                name, config=config, dtype=torch.float32, attn_implementation="eager", **options
            )
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, **options)
        except Exception as error:  # the hub's client and the model's loaders share no base class
            place = "in that folder" if Path(name).is_dir() else "as a folder or on Hugging Face"
            reason = one_line(error)[:200]
            raise InputError(f"cannot find a causal model and tokenizer {name} {place}: {reason}") from None
        end = tokenizer.eos_token_id
        if end is None or len(tokenizer) < 2 or not hasattr(tokenizer, "backend_tokenizer"):
            raise InputError(f"{name} needs a tokenizer.json, with a token that ends a text")
        model.generation_config = transformers.GenerationConfig()  # its own may sample, or penalise repeats
        return cls(model, tokenizer.backend_tokenizer, end, puzzle, spaced)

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
            layers: The number of transformer layers.
            heads: The number of attention heads in each layer. It must divide ``width``.
            width: The size of the embeddings.
            context: The most tokens in a prompt and its answer together.
            dropout: As for `from_pretrained`.
        """
        transformers = _transformers()
        import tokenizers

        if min(layers, heads, width, context) < 1 or width % heads:
            raise InputError(f"need sizes ≥ 1 and a width that the heads divide, not {width} and {heads}")
        symbols = [END, START + PROMPT, RESPONSE, *alphabet_of(puzzle).vocabulary]
        words = {symbol: number for number, symbol in enumerate(symbols)}
        tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel(words))
        tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
        config = transformers.GPT2Config(
            vocab_size=len(words),
            n_positions=context,
            n_embd=width,
            n_layer=layers,
            n_head=heads,
            activation_function="gelu",  # one operation, where GPT-2's own takes eight
            initializer_range=width**-0.5,  # at 0.02, attention starts too even to find a cell soon
            bos_token_id=1,
            eos_token_id=0,
        )
        _set_dropout(config, dropout)
        return cls(transformers.GPT2LMHeadModel(config), tokenizer, words[END], puzzle)

    @classmethod
    def load(cls, source: PathLike, *, device: str | torch.device = "cpu") -> LanguageModel:
        """Load a model file or a run folder. The file holds the tokenizer too, so nothing is downloaded."""
        state, record = read_model(source)
        if record["architecture"] != LANGUAGE_MODEL:
            raise InputError(f"{source} is not a language model")
        transformers = _transformers()
        import tokenizers

        try:
            stored = record.pop("language")
            config = transformers.AutoConfig.for_model(**_without_code(stored["config"]))
            with torch.random.fork_rng(devices=[]):
                body = transformers.AutoModelForCausalLM.from_config(config, trust_remote_code=False)
            tokenizer = tokenizers.Tokenizer.from_str(stored["tokenizer"])
            model = cls(body, tokenizer, stored["end"], stored["puzzle"], stored["spaced"])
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
        stored = {
            "config": json.loads(self.body.config.to_json_string(use_diff=False)),
            "tokenizer": self.tokenizer.to_str(),
            "end": self.end,
            "puzzle": self.puzzle,
            "spaced": self.spaced,
        }
        description = describe_network(self, Rules(f"{self.puzzle} text", "text"))
        return description | {"architecture": LANGUAGE_MODEL, "language": stored}

    def prompt_text(self, problem: str) -> str:
        """Return what the model reads for an `Example`'s problem, which is that between the markers."""
        return f"{START}{PROMPT} {self._written(problem)} {RESPONSE}"

    def encode(self, example: Example) -> Encoded:
        """Return the token ids of the ``prompt``, and of the ``response`` with its end-of-text token."""
        return Encoded(
            self._tokens(self.prompt_text(example.problem)),
            [*self._tokens(f" {self._written(example.answer)}".rstrip()), self.end],
        )

    def forward(self, examples: Sequence[Encoded]) -> Tensor:
        """Return the mean cross-entropy of the responses' tokens, for examples from `encode`."""
        length = max(len(prompt) + len(response) for prompt, response in examples)
        tokens = torch.full((len(examples), length), self.end)  # padding at the end needs no mask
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
        tokens, end = torch.tensor(prompts, device=device_of(self)), self.end
        options = {"max_new_tokens": limit, "do_sample": False, "eos_token_id": end, "pad_token_id": end}
        with evaluating(self):
            output = self.body.generate(tokens, attention_mask=torch.ones_like(tokens), **options)
        rows = output[:, tokens.shape[1] :].tolist()
        return [row[: row.index(end) + 1] if end in row else row for row in rows]

    def _reply(self, tokens: list[int]) -> Reply:
        ended = tokens[-1] == self.end
        text = self.tokenizer.decode(tokens[:-1] if ended else tokens, skip_special_tokens=False)
        answer = self.alphabet.join(text.split()) if self.spaced else text.strip()
        return Reply(answer if ended else answer + CUT_OFF, tokens)

    def _written(self, text: str) -> str:
        return " ".join(self.alphabet.split(text)) if self.spaced else text

    def _tokens(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False).ids)


def _set_dropout(config: Any, dropout: float | None) -> None:
    """Set every dropout rate of a config. Many models keep theirs as numbers, and have no `nn.Dropout`."""
    if dropout is None:
        return
    for key, value in vars(config).items():
        if hasattr(value, "to_dict"):  # the config of a part
            _set_dropout(value, dropout)
        elif type(value) in (int, float) and ("dropout" in key or "pdrop" in key):
            setattr(config, key, dropout)


def _without_code(config: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: _without_code(value) if isinstance(value, Mapping) else value
        for key, value in config.items()
        if not key.startswith("_") and not any(word in key for word in _CODE)
    }


def _transformers() -> Any:
    try:
        import transformers
    except ImportError:
        raise EquisolveError("language models are an extra: run `pip install transformers`") from None
    if not sys.stderr.isatty():
        transformers.logging.disable_progress_bar()
    return transformers
