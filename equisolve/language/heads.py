"""The attention that each head pays to the puzzle while the model writes its answer."""

from pathlib import Path

import numpy as np
import torch

from equisolve.cayley.networks import device_of, evaluating
from equisolve.drawing.figures import new_figure, save_figure
from equisolve.errors import InputError
from equisolve.language.archives import PROMPT, START
from equisolve.language.model import LanguageModel, Reply
from equisolve.runtime.paths import PathLike

_MAX_LABELLED = 24  # panels; with more, the symbols would be too small to read


def attention(model: LanguageModel, problem: str, reply: Reply) -> np.ndarray:
    """Compute the attention that each head pays to the puzzle's symbols for each token of the model's reply.

    A symbol is one facelet, cell or piece of wall. A token that spans several symbols shares its attention
    equally among them. Attention to the prompt's markers and to the answer so far is left out, so a row sums
    to less than 1.

    Returns:
        An array [layers, heads, reply tokens, problem symbols].
    """
    problem = model.alphabet.standard(problem)
    prompt = model.tokenizer.encode(model.prompt_text(problem), add_special_tokens=False)
    tokens = torch.tensor([prompt.ids + reply.tokens[:-1]], device=device_of(model))
    usual = model.body.config._attn_implementation
    model.body.set_attn_implementation("eager")  # the fused kernels return no weights
    try:
        with evaluating(model):
            output = model.body(tokens, attention_mask=torch.ones_like(tokens), output_attentions=True)
    finally:
        model.body.set_attn_implementation(usual)
    size = len(prompt.ids)
    weights = torch.cat(output.attentions)[:, :, size - 1 :, :size].float().cpu().numpy()
    symbols = model.alphabet.split(problem)
    widths = np.array(list(map(len if model.spaced else model.alphabet.width, symbols)))
    ends = len(START + PROMPT) + (widths + model.spaced).cumsum() + (not model.spaced)
    spans = np.array(prompt.offsets)
    overlaps = (spans[:, :1] < ends) & (ends - widths < spans[:, 1:])  # [tokens, symbols]
    return np.asarray(weights @ (overlaps / overlaps.sum(1, keepdims=True).clip(1)))


def draw_attention(
    path: PathLike, model: LanguageModel, problem: str, reply: Reply, *, token: int | None = None
) -> None:
    """Draw the `attention` over the puzzle to an image file, with a panel for each layer and head.

    Args:
        path: The file to write, ending in .png, .svg, .pdf or .jpg.
        token: The index of the reply's token to draw. By default, the mean over all tokens is drawn.
    """
    if token is not None and not 0 <= token < len(reply.tokens):
        raise InputError(f"the reply has tokens 0 to {len(reply.tokens) - 1}, and no token {token}")
    problem, weights = model.alphabet.standard(problem), attention(model, problem, reply)
    weights = weights.mean(2) if token is None else weights[:, :, token]
    places = {index: place for index, place in enumerate(model.alphabet.places(problem)) if place}
    rows, columns = np.array(list(places.values())).T
    symbols, (layers, heads) = model.alphabet.split(problem), weights.shape[:2]
    labelled = layers * heads <= _MAX_LABELLED
    side = 2.2 if labelled else 1.0
    height, width = rows.max() + 1, columns.max() + 1
    figure = new_figure(side * heads + 0.4, side * layers * height / width + 0.3 * layers + 0.5)
    figure.suptitle("Each head's attention, scaled to its largest, and its share on the puzzle", fontsize=9)
    for (layer, head), axes in np.ndenumerate(figure.subplots(layers, heads, squeeze=False)):
        board = np.full((height, width), np.nan)
        board[rows, columns] = weights[layer, head, list(places)]
        axes.imshow(board, cmap="Oranges", vmin=0)
        axes.set_title(f"{layer}.{head}: {weights[layer, head].sum():.0%}", fontsize=8, pad=2)
        axes.set_axis_off()
        for index, (row, column) in places.items() if labelled else ():
            axes.text(column, row, symbols[index].strip("0.:"), ha="center", va="center", fontsize=7)
    save_figure(figure, Path(path))
