import pytest

from equisolve import EquisolveError, InputError
from equisolve.records.text import read_text
from equisolve.storage.configs import read_config
from equisolve.storage.files import append_line, header, read_lines, write_atomically, write_json
from equisolve.storage.folders import claim_folder, lock_folder


def test_a_failed_write_keeps_the_old_file_and_leaves_nothing_else(tmp_path, full_disk):
    write_atomically(tmp_path / "a", "old")
    full_disk()
    with pytest.raises(EquisolveError, match=r"cannot write .*a: No space left"):
        write_atomically(tmp_path / "a", "new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_torn_line_spoils_no_other(tmp_path):
    (tmp_path / "log").write_text('{"a": 1}\n{"a": ')
    append_line(tmp_path / "log", {"a": 3})
    assert list(read_lines(tmp_path / "log")) == [{"a": 1}, {"a": 3}]


def test_a_folder_has_one_writer(tmp_path):
    with lock_folder(tmp_path), pytest.raises(InputError, match="in use"):
        lock_folder(tmp_path)
    lock_folder(tmp_path).close()


def test_a_folder_is_claimed_if_it_is_empty_or_ours(tmp_path):
    (tmp_path / ".DS_Store").write_text("hidden")
    with claim_folder(tmp_path, "solver.json"):
        write_json(tmp_path / "solver.json", header("solver", 1))
        (tmp_path / "puzzle.json").write_text("ours")
        with pytest.raises(InputError, match="in use"):
            claim_folder(tmp_path, "solver.json")
    claim_folder(tmp_path, "solver.json").close()


@pytest.mark.parametrize("name", ["puzzle.json", "solver.json"])
def test_a_folder_is_refused_untouched_if_a_users_file_is_in_the_way(tmp_path, name):
    (tmp_path / name).write_text('{"mine": 1}')
    with pytest.raises(InputError, match=name):
        claim_folder(tmp_path, "solver.json")
    assert [path.name for path in tmp_path.iterdir()] == [name]
    claim_folder(tmp_path, "report.json", ["*.png"]).close()


def test_a_file_past_the_limit_is_refused(tmp_path):
    (tmp_path / "big").write_bytes(b"R" * (2**20 + 1))
    with pytest.raises(InputError, match="limit of 1 MB"):
        read_text(tmp_path / "big", 2**20)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\n\tb: 2", "line 2: bad YAML"),
        ("- a", "not a config"),
        ("version: 2", "version 2"),
        ("a: " + "[" * 99 + "]" * 99, "limit of 32"),
        ("a: &a [*a, *a]", "expands past the limit"),
    ],
)
def test_bad_configs(tmp_path, text, message):
    (tmp_path / "c.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_config(tmp_path / "c.yaml")
