"""Shapes by name, and from files of regions."""

import pytest

from equisolve import InputError
from equisolve.sudoku import load_shape


@pytest.mark.parametrize(
    "text",
    [
        "1122\n1122\n3344\n3344",
        "My regions\r\na,a,b,b\r\na,a,b,b\r\nc,c,d,d\r\nc,c,d,d\r\n",
        "# the boxes\nrows, columns\nr1c1 r1c2 r2c1 r2c2\nR1C3,R1C4,R2C3,R2C4\n"
        "left: r3c1 r3c2 r4c1 r4c2\nr3c3 r3c4 r4c3 r4c4",
        '{"regions": ["rows", "columns", "boxes", ["r1c1", "r1c2", "r2c1", "r2c2"]]}',
        "[[1, 1, 2, 2], [1, 1, 2, 2], [3, 3, 4, 4], [3, 3, 4, 4]]",
    ],
)
def test_a_file_of_regions(tmp_path, text):
    (tmp_path / "mine.txt").write_text(text)
    assert load_shape(tmp_path / "mine.txt") == load_shape("4x4") != load_shape("latin-4x4")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "rows\ncolumns\nr1c1 r1c2 r2c1 r2c2\nr1c3 r1c4 r2c3 r2c4\nr3c1 r3c2 r4c1",
            "needs 4 cells, but the region on line 5 has 3",
        ),
        ("rows\nr1c1 r1c1 r2c1 r2c2", "the region on line 2 lists r1c1 twice"),
        (
            "rows columns\nr1c1 r1c2 r1c3 r2c4",
            "row 1 and the region on line 2 share all cells but r1c4 and r2c4",
        ),
        (
            "rows columns\nr1c1 r1c2 r2c1 r2c2\nr1c3 r1c4 r2c3 r2c2\n"
            "r3c1 r3c2 r4c1 r4c2\nr3c3 r3c4 r4c3 r4c4",
            "line 2 and the region on line 3 overlap in r2c2, and r2c4 is in no region",
        ),
        ("r1c1 r1c2 r2c1 oops", "line 1: 'oops' is not a cell"),
        ("r1c1 r1c2 r2c1 r0c2", "outside r1c1"),
        ("1122\n112\n3344\n3344", "line 2 has 3"),
        ("", "at least one region"),
    ],
)
def test_bad_regions_are_named(tmp_path, text, message):
    (tmp_path / "mine.txt").write_text(text)
    with pytest.raises(InputError, match=f"mine.txt: .*{message}"):
        load_shape(tmp_path / "mine.txt")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("7x7", "has no boxes"),
        ("36x36", "from 4 to 25"),
        ("6x6:2x2", "cannot have boxes"),
        ("hex", "no shape or file"),
        ("jigsaw", "its own regions"),
    ],
)
def test_bad_names_are_refused(name, message):
    with pytest.raises(InputError, match=message):
        load_shape(name)
