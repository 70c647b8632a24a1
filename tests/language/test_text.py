import pytest

from equisolve import InputError
from equisolve.language import Archive, MazeExamples, SudokuExamples, judge, read_archive, write_archive
from equisolve.language.benchmark import ArchiveSet
from equisolve.language.paper import KociembaExamples, split_examples
from tests.helpers import SOLVED


def test_generated_answers_are_right_and_read_back(source, tmp_path):
    examples = source.draw(7, seed=3)
    assert examples == source.draw(7, seed=3) != source.draw(7, seed=3, start=7)
    write_archive(tmp_path / "a", examples)
    assert read_archive(tmp_path / "a", source.puzzle) == examples
    cases = ArchiveSet(tmp_path / "a", source.puzzle)
    for case, (problem, answer, _) in zip(cases.cases(), examples, strict=True):
        for given, verdict in ((answer, "solved"), (answer + " …", "malformed")):
            assert judge(source.puzzle, problem, given) == cases.check(case, given).status == verdict
    assert "wrong" in {judge(source.puzzle, e.problem, examples[0].answer) for e in examples}


def test_the_papers_layout_and_bad_examples(tmp_path):
    [(puzzle, solution, _)] = SudokuExamples().draw(1, 0)
    write_archive(tmp_path / "a", [(puzzle, solution)])
    line = f"<|startoftext|>[WP] {puzzle} [RESPONSE] {solution}<|endoftext|>\n"
    assert (tmp_path / "a").read_text() == line
    wrapped = f"<|startoftext|>[WP]\n{puzzle[:47]}\n{puzzle[47:]} [RESPONSE]\n"
    wrapped += f"{solution[:47]}\n{solution[47:]}<|endoftext|>\n"
    text = (
        "\ufeffMy archive\n"
        + wrapped
        + line[:-14]
        + "\n"
        + line.replace(puzzle, "123")
        + line[15:]
        + line.upper()
    )
    (tmp_path / "a").write_bytes(text.replace("\n", "\r\n").encode())
    examples = read_archive(tmp_path / "a", "sudoku")
    assert [e.error and e.error[:7] for e in examples] == [None, "line 7:", "line 8:", "line 9:", None]
    assert examples[0] == examples[-1] == (puzzle, solution, None)
    assert [case.error for case in ArchiveSet(tmp_path / "a", "sudoku").cases()] == [
        e.error for e in examples
    ]


def test_an_archive_gives_each_example_once_a_pass_and_never_the_held_out(tmp_path):
    examples = SudokuExamples().draw(9, 0)
    write_archive(tmp_path / "a", examples)
    archive = Archive(tmp_path / "a", "sudoku", held_out=2)
    drawn = [example for start in range(0, 15, 3) for example in archive.draw(3, 0, start)]
    assert drawn[:7] != drawn[7:14]
    assert sorted(drawn[:7]) == sorted(drawn[7:14]) == sorted(examples[:7])
    assert archive.validation(5) == examples[7:]
    with pytest.raises(InputError, match=r"cannot hold out 32 of the 0 examples.*line 1"):
        Archive(tmp_path / "a", "maze").validation(1)


def test_a_split_shares_no_problem():
    train, test = split_examples(MazeExamples(sizes=[3]), 200)
    assert len(test) == (len(train) + len(test)) // 5 > 0
    assert len({example.problem for example in train + test}) == len(train) + len(test) < 200


def test_the_papers_cubes(run, tmp_path):
    pytest.importorskip("kociemba")
    assert run("language", "archive", "cube", "--out=a", "--count=10")[0] == 0
    examples = [e for name in ("train", "test") for e in read_archive(tmp_path / f"a/{name}.txt", "cube")]
    assert set(examples) == set(KociembaExamples().draw(10, 0))
    assert all(e.problem != SOLVED and judge("cube", *e[:2]) == "solved" for e in examples)
    assert {1, 2} <= {len(example.answer.split()) for example in examples}


def test_an_archive_replaces_only_its_own_files(run, tmp_path):
    words = ("language", "archive", "maze", "--count=10")
    (tmp_path / "test.txt").write_text("mine")
    assert [run(*words, f"--out={out}")[0] for out in ("a", "a", ".")] == [0, 0, 2]
    assert (tmp_path / "test.txt").read_text() == "mine"
