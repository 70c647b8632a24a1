"""Other tools' definitions and states. Each sample is one small puzzle, written by hand in every format.

Three pieces with two orientations lie in a row. Move a cycles them; b swaps the first two and flips one.
"""

import gzip
import json
import random
import re
from pathlib import Path

import numpy as np
import pytest

from equisolve import InputError
from equisolve.puzzles import Solver, colouring, describe, load_puzzle, parse_state

A, B = [2, 3, 4, 5, 0, 1], [3, 2, 0, 1, 4, 5]  # new[i] = old[p[i]]
KPUZZLE = {
    "name": "row",
    "orbits": [{"orbitName": "P", "numPieces": 3, "numOrientations": 2}],
    "defaultPattern": {"P": {"pieces": [0, 1, 2], "orientation": [0, 0, 0]}},
    "moves": {
        "a": {"P": {"permutation": [1, 2, 0], "orientationDelta": [0, 0, 0]}},
        "b": {"P": {"permutation": [1, 0, 2], "orientationDelta": [1, 0, 0]}},
    },
}
TWS = "# a row\nName row\nSet P 3 2\nSolved\nP\n1 2 3\n0 0 0\nEnd\n"
TWS += "Move a\nP\n2 3 1\nEnd\nMove b\nP\n2 1 3\n0 1 0\nEnd\n"
SANTA = f'puzzle_type,allowed_moves\nrow,"{ {"a": A, "b": B} }"\n'
SAMPLES = {
    "row.tws": TWS,
    "row.kpuzzle.json": json.dumps(KPUZZLE, indent=1),
    "row.gap": "a:=(1,5,3)(2,6,4);\nb:=(1,3,2,4);\nGen:=[a,b];\n",
    "row.json": json.dumps({"actions": [A, B], "names": ["a", "b"]}),
    "puzzle_info.json": json.dumps({"generators": {"a": A, "b": B}, "central_state": list(range(6))}),
    "puzzle_info.csv": SANTA,
    "row.yaml": "moves:\n  a: (0 4 2)(1 5 3)\n  b: (0 2 1 3)\n",
}
INVERSES = {"row.gap": "a^-1", "row.json": "a a", "puzzle_info.json": "a a", "puzzle_info.csv": "-a"}
each_sample = pytest.mark.parametrize("name", SAMPLES)


@pytest.fixture
def save(tmp_path):
    def saved(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return str(tmp_path / name)

    return saved


@each_sample
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_every_format_gives_the_same_moves(name, encoding, newline, save):
    puzzle = load_puzzle(save(name, SAMPLES[name].replace("\n", newline), encoding))
    assert np.argsort(puzzle.moves[puzzle.indices("ab")]).tolist() == [A, B]
    assert Solver(puzzle).solve("a").solution == INVERSES.get(name, "a'")
    info = describe(puzzle)
    assert (info.states, info.pieces) == (24, 3)


@each_sample
def test_the_format_is_told_from_the_content(name, save, tmp_path):
    (tmp_path / "packed.gz").write_bytes(gzip.compress(SAMPLES[name].encode()))
    assert (
        describe(save("definition.txt", SAMPLES[name])).states
        == describe(tmp_path / "packed.gz").states
        == 24
    )


@pytest.mark.parametrize(
    ("name", "file", "text"),
    [
        ("row.tws", "s.scr", "Scramble one\nP\n3 2 1\n1 0 0\nEnd\n"),
        ("row.tws", "s.scr", "ScrambleState one\nP\n2 1 0\n1 0 0\nEnd\n"),
        ("row.tws", "s.scr", "ScrambleAlg one\na b\nEnd\n"),
        ("row.kpuzzle.json", "s.json", '{"P": {"pieces": [2, 1, 0], "orientation": [1, 0, 0]}}'),
        ("row.gap", "s.txt", "(1,5,2,6)\n"),
        ("puzzle_info.json", "test.csv", 'initial_state_id,initial_state\n0,"5,4,2,3,0,1"\n'),
    ],
)
def test_states_in_a_formats_own_files(name, file, text, save):
    solver = Solver(save(name, SAMPLES[name]))
    [result] = solver.solve_file(save(file, text))
    assert solver.puzzle.is_solved(parse_state(solver.puzzle, f"a b {result.solution}"))
    assert result.moves == (4 if solver.puzzle.unlisted_moves else 2)


def test_santas_rows_bring_their_puzzles_goals_and_wildcards(save):
    info = save("puzzle_info.csv", SANTA + "ring,\"{'l': [1, 2, 3, 0]}\"\n")
    rows = [
        "id,puzzle_type,solution_state,initial_state,num_wildcards",
        "0,row,A;B;C;D;E;F,C;D;E;F;A;B,0",
        "1,ring,A;A;B;B,A;B;B;A,0",
        "2,ring,A;A;A;B,A;B;A;A,2",
        "3,ring,A;A;B;B,A;B;A;B,0",
        "4,globe,A;B,B;A,0",
    ]
    results = list(Solver(info).solve_file(save("puzzles.csv", "\n".join(rows))))
    assert [result.solution for result in results] == ["-a", "-l", "", None, None]
    assert [result.status for result in results[3:]] == ["invalid"] * 2
    rings = map(load_puzzle, [f"{info}:ring", info.replace("_info.csv", "s.csv:2")])
    assert [colouring(ring, ring.solved) for ring in rings] == [list("AABB"), list("AAAB")]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("row.tws", TWS + "Illegal P 1 0\n", "line 18: 'Illegal' is not supported"),
        ("row.tws", TWS.replace("2 3 1", "2 3 3"), "line 9: its pieces of P are not a permutation"),
        ("row.tws", "Set P 9999 3\n", "line 1: it has more than the limit of 20,000 positions"),
        ("row.gap", 'a:=(1,2);\nExec("touch ran");\n', "line 2: the statement .* is not supported"),
        (
            "row.json",
            json.dumps(KPUZZLE | {"bandages": 1}, indent=0),
            r"line \d+: 'bandages' is not supported",
        ),
        ("row.json", '{"actions": [[0, 0]]}', "line 1: move g0 is not a permutation"),
        ("p.csv", "puzzle_type,allowed_moves\nx,\"{'a': open('ran', 'w')}\"\n", "line 2: .* Python literal"),
    ],
)
def test_an_unsupported_feature_is_named_with_its_line(name, text, message, save, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        load_puzzle(save(name, text))
    assert not Path("ran").exists()


def mutations(text, count):
    """Texts with a few tokens dropped, repeated or replaced."""
    generator = random.Random(0)
    odd = [
        "-1",
        "0",
        "7",
        "9" * 30,
        "1.5",
        "null",
        "true",
        "[]",
        "{}",
        '""',
        "?",
        "End",
        "é",
        "\0",
        "\n",
        "(",
    ]
    for _ in range(count):
        tokens = re.findall(r"\w+|\s+|.", text)
        for _ in range(generator.randint(1, 3)):
            place = generator.randrange(len(tokens))
            tokens[place] = generator.choice(
                ["", tokens[place] * 2, *generator.choices(tokens + odd * 3, k=4)]
            )
        yield "".join(tokens)


def outcome(action, *arguments):
    try:
        action(*arguments)
    except InputError as error:
        return "refused" if len(str(error).splitlines()) == 1 else str(error)
    return "read"


@each_sample
def test_a_damaged_definition_gives_a_puzzle_or_one_line(name, save):
    assert {outcome(load_puzzle, save(name, text)) for text in mutations(SAMPLES[name], 300)} == {
        "read",
        "refused",
    }


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("row.tws", "Scramble one\nP\n3 2 1\n0 1 0\nEnd\n"),
        ("row.kpuzzle.json", '{"P": {"pieces": [2, 1, 0], "orientation": [1, 0, 0]}}'),
        ("row.gap", "(1,5,2,6) (3,4)"),
        ("row.yaml", "[a: (b a')2] [a, b]' // note"),
        ("cube4", "1. (Rw U2)3 [2-3Fw: r'] x d2.-f1"),
        ("megaminx", "R++ D-- U' (F BR2')2"),
    ],
)
def test_a_damaged_state_gives_a_state_or_one_line(name, text, save):
    puzzle = load_puzzle(save(name, SAMPLES[name]) if name in SAMPLES else name)
    assert {outcome(parse_state, puzzle, damaged) for damaged in mutations(text, 300)} == {"read", "refused"}


@each_sample
def test_an_inverse_is_a_move_unless_the_format_lists_inverses(name, save):
    unlisted = {"row.json": {"a'", "b'"}, "puzzle_info.json": {"-a", "-b"}}
    assert load_puzzle(save(name, SAMPLES[name])).unlisted_moves == unlisted.get(name, set())
