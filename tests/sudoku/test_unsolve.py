import json
import socket
from threading import Thread

import numpy as np
import pytest
from hypothesis import given, strategies as st

from equisolve import InputError, sudoku
from equisolve.sudoku.unsolve import Game, Server
from tests.sudoku.test_clues import SEVENTEEN


@pytest.fixture(scope="module")
def server():
    with Server(Game()) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def send(server, request):
    with socket.create_connection(server.server_address, timeout=30) as connection:
        connection.sendall(request.encode("latin-1") + b"\r\n\r\n")
        with connection.makefile("rb") as reply:
            head, body = reply.read().split(b"\r\n\r\n", 1)
    return int(head.split()[1]), json.loads(body)


@given(seed=st.integers() | st.text(min_size=1).filter(str.strip), kept=st.floats(0, 0.7))
def test_the_rules(server, seed, kept):
    grid, best = server.game.grid(seed)["grid"], server.game.reveal(seed)
    assert (sudoku.count(best["puzzle"]).solution, best["clues"], best["claim"]) == (grid, 18, "best known")
    puzzle = sudoku.parse_grid(grid) * (np.random.default_rng(0).random(81) < kept)
    answer = server.game.check(seed, sudoku.to_line(puzzle))
    assert answer["unique"] == (sudoku.count(puzzle, limit=2).count == 1)
    if not answer["unique"]:
        assert sudoku.is_solution(puzzle, sudoku.parse_grid(answer["other"]))[0]
        assert answer["cells"] == [i for i in range(81) if grid[i] != answer["other"][i]] != []


def test_a_seed_picks_the_grid(server):
    assert len({server.game.grid(seed)["grid"] for seed in range(50)}) == 50
    assert server.game.grid(7) == Game().grid(" 7")


def test_a_users_puzzles(tmp_path, capsys):
    (tmp_path / "f").write_text(f"{SEVENTEEN}\n{'.' * 81}\n123")
    assert Game(tmp_path / "f").reveal(1)["claim"] == "optimal"
    assert "2 puzzles of" in capsys.readouterr().err
    (tmp_path / "f").write_text("." * 81)
    with pytest.raises(InputError, match="no puzzle with one solution"):
        Game(tmp_path / "f")


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("GET /grid HTTP/1.0", 400, "takes exactly seed"),
        ("GET /grid?seed=1&seed=2 HTTP/1.0", 400, "takes exactly seed"),
        ("GET /grid?seed= HTTP/1.0", 400, "a seed is"),
        (f"GET /reveal?seed={'9' * 101} HTTP/1.0", 400, "a seed is"),
        ("GET /check?seed=1&puzzle=%ff HTTP/1.0", 400, "81 characters"),
        (f"GET /check?seed=1&puzzle={'1' * 81} HTTP/1.0", 400, "not of this seed's grid"),
        (f"GET /grid?seed={'1' * 3000} HTTP/1.0", 414, "limit of 2,000"),
        ("GET /grid?seed=1 HTTP/1.0\r\nContent-Length: 99999999999", 413, "no body"),
        ("GET / HTTP/1.0\r\nHost: elsewhere.invalid", 403, "open the game at"),
        ("GET /../bank.txt HTTP/1.0", 404, "no such route"),
        ("POST /check HTTP/1.0", 405, "only method"),
        ("\xff\x00", 400, "Bad request"),
    ],
    ids=lambda value: str(value)[:30].encode("unicode_escape").decode(),
)
def test_bad_requests_are_refused_and_the_server_goes_on(server, line, status, message):
    refusal = send(server, line)
    assert (refusal[0], message in refusal[1]["error"]) == (status, True)
    assert send(server, "GET /grid?seed=1 HTTP/1.0") == (200, server.game.grid(1))


def test_the_command_serves_on_loopback_until_ctrl_c(run, server, monkeypatch):
    def interrupted(self):
        raise KeyboardInterrupt

    monkeypatch.setattr(Server, "serve_forever", interrupted)
    status, out, _ = run("sudoku", "unsolve")
    assert (status, out.startswith("http://127.0.0.1:")) == (0, True)
    status, _, err = run("sudoku", "unsolve", "--port", server.server_address[1])
    assert (status, "cannot listen on port" in err) == (2, True)


def test_a_whole_game_in_a_browser(server, browser):
    from playwright.sync_api import expect

    page, events = browser.new_page(), []
    page.on("pageerror", lambda error: events.append(error))
    page.on("console", lambda message: events.append(message))
    page.on("request", lambda request: request.url.startswith(server.url) or events.append(request))
    page.goto(server.url + "?seed=1")
    cells, score = page.locator("#board button"), page.locator("#score")
    expect(cells).to_have_text(list(server.game.grid(1)["grid"]))
    page.fill("#seed", seed := "<b>ur</b>")
    page.keyboard.press("Enter")
    grid, best = server.game.grid(seed)["grid"], server.game.reveal(seed)["puzzle"]
    expect(cells).to_have_text(list(grid))

    for cell in range(72):  # by keyboard, without waiting for the answers
        for key in (
            [["Enter", "Space", "Delete"][cell % 3]] * (best[cell] == ".")
            + ["ArrowRight"]
            + ["ArrowDown"] * (cell % 9 == 8)
        ):
            page.keyboard.press(key)
    for cell in range(72, 81):
        if best[cell] == ".":
            cells.nth(cell).click()
    expect(score).to_have_text("63")
    expect(cells).to_have_text([digit.strip(".") for digit in best])

    fatal, spare = [cell for cell in range(81) if best[cell] != "."][:2]
    cells.nth(fatal).click()
    expect(page.locator("#status")).to_contain_text("Game over, with a score of 63")
    shown = cells.all_inner_texts()
    other = "".join(text[-1] if "/" in text else digit for text, digit in zip(shown, grid, strict=True))
    assert other[fatal] != grid[fatal]
    assert sudoku.is_solution(
        sudoku.parse_grid(best[:fatal] + "." + best[fatal + 1 :]), sudoku.parse_grid(other)
    )[0]
    cells.nth(spare).press("Enter")  # the game is over, so this does nothing
    page.click("#undo")
    page.keyboard.press("u")
    expect(score).to_have_text("62")
    page.click("#reveal")
    expect(page.locator("#status")).to_contain_text("18 clues, for a score of 63: best known")
    expect(cells).to_have_text([digit.strip(".") for digit in best])
    page.keyboard.press("r")
    expect(page.locator("#status")).to_have_text("The solution is unique.")
    assert events == []
