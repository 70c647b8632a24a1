"""Boards as text and as images."""

from equisolve import sudoku


def test_drawings_follow_the_regions(tmp_path):
    drawn = sudoku.draw_text(
        "1............... 1112132233424344".replace("1112132233424344", "1112312233423444"),
        shape="jigsaw-4x4",
    )
    assert drawn.splitlines()[:4] == [
        "+-----------+---+",
        "| 1   .   . | . |",
        "+---+   +---+   |",
        "| . | . | .   . |",
    ]
    assert sudoku.draw_text("." * 81, shape="x").splitlines()[1] == "|*.  .  . | .  .  . | .  . *. |"
    result = sudoku.solve(sudoku.generate(1, shape="samurai", seed=0).lines()[0][0], record=True, steps=2)
    assert "step 2: unsolved" in sudoku.draw_text(result)
    sudoku.draw_image(tmp_path / "a.svg", result)
    assert (tmp_path / "a.svg").stat().st_size > 10_000
