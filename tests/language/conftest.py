import pytest
import torch

from equisolve.language import CubeExamples, MazeExamples, SudokuExamples

SOURCES = {
    "cube": CubeExamples(),
    "sudoku": SudokuExamples(),
    "maze": MazeExamples(sizes=[2, 3]),
    "maze arrows": MazeExamples(sizes=[3], drawn=False),
}


@pytest.fixture(params=SOURCES)
def source(request):
    return SOURCES[request.param]


@pytest.fixture(scope="session")
def pretrained(tmp_path_factory):
    """A folder like GPT-2's own: a tiny random model, and a byte-level tokenizer that merges cells."""
    transformers, tokenizers = pytest.importorskip("transformers"), pytest.importorskip("tokenizers")
    folder, bpe = tmp_path_factory.mktemp("pretrained"), tokenizers.ByteLevelBPETokenizer()
    texts = [text for source in SOURCES.values() for example in source.draw(9, 0) for text in example[:2]]
    texts += [" " + " ".join(text) for text in texts]
    bpe.train_from_iterator(texts, vocab_size=400, special_tokens=["<|endoftext|>"], show_progress=False)
    bpe.save(str(folder / "tokenizer.json"))
    file = str(folder / "tokenizer.json")
    transformers.PreTrainedTokenizerFast(tokenizer_file=file, eos_token="<|endoftext|>").save_pretrained(
        folder
    )
    sizes = {"vocab_size": 400, "n_positions": 256, "n_embd": 16, "n_layer": 2, "n_head": 2}
    torch.manual_seed(0)
    config = transformers.GPT2Config(**sizes, bos_token_id=0, eos_token_id=0, initializer_range=0.5)
    transformers.GPT2LMHeadModel(config).save_pretrained(folder)
    return str(folder)
