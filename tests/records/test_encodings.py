import gzip

import pytest

from equisolve import InputError
from equisolve.records.text import read_text

SHORT = [
    "",
    "R",
    "U’",
    "F’\n",
    "R´ U´\n",
    "1\xa02\xa03\n",
    "é",
    "Größe;scramble\n1;R U’\n",
    "5 3 · · 7\n" * 9,
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_short_files_read_in_every_encoding(tmp_path, encoding):
    for text in [*SHORT, "R U\n" * 60_000 + "R’\n"]:
        (tmp_path / "f").write_bytes(text.encode(encoding))
        (tmp_path / "f.gz").write_bytes(gzip.compress(text.encode(encoding)))
        assert read_text(tmp_path / "f") == read_text(tmp_path / "f.gz") == text


@pytest.mark.parametrize(
    "text",
    [
        "R" * 2**20 + "’",
        "’" * 2**19,
        "R\u200b U",
        "\x1b[1mR’\x1b[0m",
        "\x1b[1mR",
        "魔方,R U",
        "┌─┐\n│1│\n└─┘",
    ],
    ids=len,
)
def test_utf_8_is_never_taken_for_another_encoding(tmp_path, text):
    (tmp_path / "f").write_bytes(text.encode())
    assert read_text(tmp_path / "f") == text


def test_the_end_mark_of_dos_is_dropped(tmp_path):
    (tmp_path / "f").write_bytes(b"R U\r\n\x1a")
    assert read_text(tmp_path / "f") == "R U\n"


def test_a_picture_is_refused(tmp_path):
    (tmp_path / "f").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)))
    with pytest.raises(InputError, match="not a text file"):
        read_text(tmp_path / "f")
