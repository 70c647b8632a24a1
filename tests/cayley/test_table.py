import pytest

from equisolve.cayley import endgame_table, table
from equisolve.cube import Cube
from equisolve.cube.puzzle import shared_cube

QUARTER_TURNS = [1, 12, 114, 1068, 10011, 93840, 878880, 8221632]


def test_the_default_table_has_the_published_counts():
    assert endgame_table(shared_cube("qtm")).counts == QUARTER_TURNS


def test_half_turn_counts():
    assert endgame_table(Cube("htm"), 5).counts == [1, 18, 243, 3240, 43239, 574908]


@pytest.fixture
def cached(tmp_path, monkeypatch):
    monkeypatch.setenv("EQUISOLVE_CACHE", str(tmp_path))
    endgame_table(Cube(), 5)
    [path] = tmp_path.iterdir()
    return path


def test_the_table_is_built_once(cached, monkeypatch):
    monkeypatch.delattr(table, "_build")
    assert endgame_table(Cube(), 5).counts == QUARTER_TURNS[:6]


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-9], lambda data: data[:-1] + b"\x01", lambda data: b"x" + data],
    ids=["empty", "truncated", "one byte", "shifted"],
)
def test_a_damaged_cache_is_repaired(cached, damage):
    size = cached.stat().st_size
    cached.write_bytes(damage(cached.read_bytes()))
    assert endgame_table(Cube(), 5).counts == QUARTER_TURNS[:6]
    assert cached.stat().st_size == size


def test_an_unwritable_cache_costs_only_a_note(unwritable, monkeypatch, capsys):
    monkeypatch.setenv("EQUISOLVE_CACHE", str(unwritable))
    assert endgame_table(Cube(), 5).counts == QUARTER_TURNS[:6]
    assert "not cached" in capsys.readouterr().err
