import json
import re
import sys
from functools import partial

import numpy as np
import pytest
import torch
import yaml

from equisolve import EquisolveError, InputError
from equisolve.benchmark import run_benchmark, run_config
from equisolve.language import (
    CubeExamples,
    LanguageModel,
    MazeExamples,
    Reply,
    attention,
    draw_steps,
    write_archive,
)
from equisolve.language.benchmark import LanguageSolver
from equisolve.language.training import LanguageTask
from equisolve.maze.benchmark import GeneratedMazes
from equisolve.storage.files import read_lines
from equisolve.storage.tensors import read_tensors, write_tensors
from equisolve.training import train
from tests.helpers import ROOT

pytest.importorskip("transformers")


@pytest.fixture(params=["scratch", "spaced", "merged"])
def model(request, source, pretrained):
    if request.param == "scratch":
        return LanguageModel.from_scratch(source.puzzle, layers=2, heads=2, width=8).eval()
    return LanguageModel.from_pretrained(pretrained, source.puzzle, spaced=request.param == "spaced")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    return learn_two_paths(tmp_path_factory.mktemp("language"), seed=0)


def learn_two_paths(folder, seed):
    """A model that has learned the two 2×2 paths by heart. A 3×3 maze does not fit its context."""
    examples = {
        "class_path": "equisolve.language.MazeExamples",
        "init_args": {"sizes": [2, 3], "drawn": False},
    }
    settings = {"examples": examples, "layers": 1, "heads": 4, "width": 32, "context": 40, "batch_size": 16}
    config = {
        "model": {"class_path": "equisolve.language.training.LanguageTask", "init_args": settings},
        "evaluations": 1,
    }
    (folder / "c.yaml").write_text(yaml.safe_dump(config))
    more = [
        f"--seed_everything={seed}",
        "--trainer.max_steps=240",
        "--model.optimizer=torch.optim.Adam",
        "--model.optimizer.lr=0.003",
        "--wandb.mode=disabled",
        "--trainer.accelerator=cpu",
    ]
    return train(["-c", folder / "c.yaml", "--trainer.default_root_dir", folder / "run", *more])


def test_tokens_decode_to_the_answer_and_attention_lands_on_the_symbols(model, source):
    [example] = source.draw(1, 0, start=3)
    prompt, response = model.encode(example)
    assert model._reply(response).answer == example.answer
    assert model._reply(response[:-1]).answer.endswith("…")
    weights = attention(model, example.problem, Reply("", response[:3]))
    assert weights.shape == (2, 2, 3, len(model.alphabet.places(example.problem)))
    assert 0 < weights.min() <= weights.sum(3).max() <= 1 + 1e-5
    if model.tokenizer.get_vocab_size() < 30:
        model.body.set_attn_implementation("eager")
        raw = model.body(torch.tensor([prompt]), output_attentions=True).attentions[1][0, :, -1, 1:-1]
        np.testing.assert_allclose(weights[1, :, 0], raw.detach(), atol=1e-6)


def test_the_loss_is_on_the_responses_alone(pretrained):
    model = LanguageModel.from_pretrained(pretrained, "cube", spaced=False)
    examples, total = list(map(model.encode, CubeExamples().draw(4, 0))), 0
    assert len({len(prompt) for prompt, _ in examples}) > 1
    for prompt, response in examples:
        labels = torch.tensor([[-100] * len(prompt) + response])
        total += model.body(torch.tensor([prompt + response]), labels=labels).loss * len(response)
    torch.testing.assert_close(model(examples), total / sum(len(response) for _, response in examples))


def test_a_batch_generates_each_prompts_likeliest_tokens(pretrained):
    model, examples = LanguageModel.from_pretrained(pretrained, "cube"), CubeExamples().draw(6, 0)
    problems = [example.problem for example in examples]
    end = model.generate(problems[:1], max_tokens=3)[0].tokens[-1]  # so that some rows end early
    model.end = end
    replies = model.generate(problems, max_tokens=12)
    for example, reply in zip(examples, replies, strict=True):
        prompt, written = model.encode(example).prompt, []
        while len(written) < 12 and end not in written:
            written.append(model.body(torch.tensor([prompt + written])).logits[0, -1].argmax().item())
        assert reply.tokens == written
    assert len({len(reply.tokens) for reply in replies}) > 1


def test_a_model_learns_and_what_is_too_long_is_reported(trained, tmp_path):
    metrics = list(read_lines(trained.parent / "metrics.jsonl"))[-1]
    assert (metrics["val/solve_rate"], metrics["train/too_long"]) == (1, 240 * 8)
    results = run_benchmark(GeneratedMazes([2, 3], count=2), {"lm": LanguageSolver(trained)}, tmp_path)
    assert [row["status"] for row in results.rows] == ["solved", "error"] * 2
    assert results.rows[1]["error"].endswith("takes 57 tokens, and the context is 40")
    assert (results.summary()[0]["2×2"], results.summary()[0]["3×3"]) == (1, 0)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(1, 6))
def test_a_model_learns_with_any_seed(tmp_path, seed):
    metrics = list(read_lines(learn_two_paths(tmp_path, seed).parent / "metrics.jsonl"))[-1]
    assert metrics["val/solve_rate"] == 1


def test_the_command_plays_the_answer_out_and_draws_it(trained, run, tmp_path):
    [example] = MazeExamples([2], drawn=False).draw(1, 5)
    words = ["language", "solve", example.problem, "--model", trained]
    assert run(*words, "--image=a.png", "--attention=b.png", "--token=1")[:2] == (0, example.answer + "\n")
    assert len(list(tmp_path.glob("?.png"))) == 2
    status, out, _ = run(*words, "--max-tokens=2", "--json")
    assert (status, json.loads(out)["verdict"], json.loads(out)["solution"]) == (1, "malformed", None)
    assert "is a language model" in run("cube", "solve", "R", "--model", trained)[2]


def test_any_answer_can_be_drawn(source, tmp_path):
    [(problem, answer, _)] = source.draw(1, 0)
    draw_steps(tmp_path / "a.svg", source.puzzle, problem, answer[:12] + " $x")
    assert "<svg" in (tmp_path / "a.svg").read_text()


def test_a_model_file_cannot_name_code(trained, tmp_path):
    state, record = read_tensors(trained, "model", 1)
    named = {
        "_attn_implementation": "none/such",
        "attn_implementation": "none/such",
        "auto_map": {"x": "y.Z"},
    }
    record["language"]["config"] |= named
    write_tensors(tmp_path / "m", state, "model", 1, record)
    config = LanguageModel.load(tmp_path / "m").body.config
    assert (config._attn_implementation, hasattr(config, "auto_map")) == ("sdpa", False)


def test_what_is_missing_is_named(tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"cannot find a causal model and tokenizer .* in that folder"):
        LanguageModel.from_pretrained(str(tmp_path), "cube")
    with pytest.raises(InputError, match="cube-24 is not a language model"):
        LanguageModel.load("cube-24")
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(EquisolveError, match="pip install transformers"):
        LanguageModel.from_scratch("cube")


@pytest.mark.parametrize(
    "config", sorted((ROOT / "configs/language").glob("*.yaml")), ids=lambda path: path.stem
)
def test_every_config_trains(config, pretrained, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_archive("runs/archives/cube/train.txt", CubeExamples().draw(70, 0))
    write_archive("runs/archives/maze/train.txt", MazeExamples([2]).draw(140, 0))
    small = ["--trainer.max_steps=1", "--model.batch_size=2", "--evaluations=0", "--wandb.mode=disabled"]
    small += [f"--model.pretrained={pretrained}"] * ("pretrained:" in config.read_text())
    file = train(["--config", config, "--trainer.accelerator=cpu", *small])
    assert read_tensors(file, "model", 1)[1]["puzzle"]["name"].startswith(config.stem.split("-")[0])


@pytest.mark.parametrize(
    "config", sorted((ROOT / "configs/benchmark/language").iterdir()), ids=lambda p: p.stem
)
def test_every_benchmark_runs(config, public_sudokus, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_archive("runs/archives/cube/test.txt", CubeExamples().draw(1, 0))
    write_archive("runs/archives/maze/test.txt", MazeExamples([2]).draw(1, 0))
    for folder in set(re.findall(r"model: (runs/[\w-]+)", config.read_text())):
        model = LanguageModel.from_scratch(config.stem.split("-")[0], layers=1, width=8)
        write_tensors(folder, model.state_dict(), "model", 1, model.describe())
    results = run_config(config, data=public_sudokus, limit=1, wandb_mode="disabled")
    assert results.rows[0]["status"] in ("wrong", "malformed")
    assert "error" not in {row["status"] for row in results.rows}


@pytest.mark.parametrize(("own", "wanted"), [(0.5, 0.0), (0.0, 0.5)])
def test_dropout_reaches_a_model_that_keeps_its_rate_as_a_number(pretrained, tmp_path, own, wanted):
    import transformers

    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.LlamaConfig(vocab_size=400, attention_dropout=own, **sizes)
    transformers.LlamaForCausalLM(config).save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(pretrained).save_pretrained(tmp_path)
    for source in (str(tmp_path), None):
        network = LanguageTask(CubeExamples(), pretrained=source, dropout=wanted).network
        batch = [network.encode(example) for example in CubeExamples().draw(1, 0)]
        assert (network(batch) == network(batch)) == (wanted == 0)


@pytest.mark.filterwarnings("ignore:.*LeafSpec")
def test_a_fused_optimisers_gradients_are_clipped_in_bfloat16():
    from lightning import Trainer

    optimizer = partial(torch.optim.AdamW, fused=True)
    task = LanguageTask(CubeExamples(), layers=1, width=8, batch_size=2, optimizer=optimizer)
    limits = {"max_steps": 1, "limit_val_batches": 0, "gradient_clip_val": 0.01}
    Trainer(accelerator="cpu", precision="bf16-mixed", barebones=True, **limits).fit(task)
    assert torch.nn.utils.get_total_norm([p.grad for p in task.parameters()]) == pytest.approx(0.01, rel=0.01)
