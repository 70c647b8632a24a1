"""Causal models and their tokenizers from Hugging Face transformers, which is imported only here."""

import json
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch

from equisolve.errors import EquisolveError, InputError, one_line
from equisolve.language.archives import END, PROMPT, RESPONSE, START

# Keys of a config that can name code to fetch or run. A model file is never trusted with them.
_CODE = ("auto_map", "implementation", "quantization", "kernel")


class Backend(NamedTuple):
    """A causal model, a `tokenizers.Tokenizer`, and the token that ends a text."""

    model: Any
    tokenizer: Any
    end: int

    def describe(self) -> dict[str, Any]:
        """All that `rebuild` needs, as plain data."""
        config = json.loads(self.model.config.to_json_string(use_diff=False))
        return {"config": config, "tokenizer": self.tokenizer.to_str(), "end": self.end}


def pretrained(name: str, dropout: float | None = None) -> Backend:
    """A model on the Hugging Face hub, or in a folder. None of its own code is run."""
    transformers, options = _transformers(), {"trust_remote_code": False}
    try:
        config = transformers.AutoConfig.from_pretrained(name, **options)
        _set_dropout(config, dropout)
        model = transformers.AutoModelForCausalLM.from_pretrained(
            name, config=config, dtype=torch.float32, **options
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **options)
    except Exception as error:  # the hub's client and the model's loaders share no base class
        place = (
            "in that folder"
            if Path(name).is_dir()
            else "as a folder, in the Hugging Face cache or on the hub"
        )
        raise InputError(
            f"cannot find a causal model and tokenizer {name} {place}: {one_line(error)[:200]}"
        ) from None
    if tokenizer.eos_token_id is None or len(tokenizer) < 2 or not hasattr(tokenizer, "backend_tokenizer"):
        raise InputError(f"{name} needs a tokenizer.json, with a token that ends a text")
    model.generation_config = transformers.GenerationConfig()  # its own may sample, or penalise repeats
    return Backend(model, tokenizer.backend_tokenizer, tokenizer.eos_token_id)


def untrained(
    symbols: Sequence[str], layers: int, heads: int, width: int, context: int, dropout: float | None = None
) -> Backend:
    """A GPT-2 with random weights, and one token for each symbol."""
    transformers = _transformers()
    import tokenizers

    if min(layers, heads, width, context) < 1 or width % heads:
        raise InputError(f"need positive sizes, and a width that the heads divide, not {width} and {heads}")
    words = {word: number for number, word in enumerate([END, START + PROMPT, RESPONSE, *symbols])}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel(words))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    config = transformers.GPT2Config(
        vocab_size=len(words),
        n_positions=context,
        n_embd=width,
        n_layer=layers,
        n_head=heads,
        activation_function="gelu",  # one operation, where GPT-2's own takes eight
        initializer_range=width**-0.5,  # at 0.02, attention starts so even that it takes long to find a cell
        bos_token_id=1,
        eos_token_id=0,
    )
    _set_dropout(config, dropout)
    return Backend(transformers.GPT2LMHeadModel(config), tokenizer, 0)


def _set_dropout(config: Any, dropout: float | None) -> None:
    """Set every dropout rate of a config. Many models keep theirs as numbers, and have no `nn.Dropout`."""
    if dropout is None:
        return
    for key, value in vars(config).items():
        if hasattr(value, "to_dict"):  # the config of a part
            _set_dropout(value, dropout)
        elif type(value) in (int, float) and ("dropout" in key or "pdrop" in key):
            setattr(config, key, dropout)


def rebuild(description: Mapping[str, Any]) -> Backend:
    """The architecture that `Backend.describe` recorded, among those that transformers itself has."""
    transformers = _transformers()
    import tokenizers

    config = transformers.AutoConfig.for_model(**_without_code(description["config"]))
    with torch.random.fork_rng(devices=[]):
        model = transformers.AutoModelForCausalLM.from_config(config, trust_remote_code=False)
    return Backend(model, tokenizers.Tokenizer.from_str(description["tokenizer"]), description["end"])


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
