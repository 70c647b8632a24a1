import json
import re
import socket
from threading import Thread

import numpy as np
import pytest
from hypothesis import given, strategies as st

from equisolve import InputError, sudoku
from equisolve.sudoku.unsolve import Game, Server
from tests.sudoku.grids import SEVENTEEN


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
    assert answer["solutions"] == sudoku.count(puzzle, limit=1000).count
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


def test_the_command_keeps_its_port_and_serves_on_loopback_until_ctrl_c(run, server, monkeypatch):
    def interrupted(self):
        raise KeyboardInterrupt

    monkeypatch.setattr(Server, "serve_forever", interrupted)
    with Server(server.game) as first:
        port = first.server_address[1]
        monkeypatch.setattr("equisolve.sudoku.unsolve.server.USUAL_PORT", port)
        status, _, err = run("sudoku", "unsolve", "--port", port)
        assert (status, "cannot listen on port" in err) == (2, True)
        status, out, err = run("sudoku", "unsolve")
        other = re.fullmatch(r"http://127\.0\.0\.1:(\d+)/\n", out)[1]
        assert (status, other != str(port), f"change its port to {other}" in err) == (0, True, True)
    assert run("sudoku", "unsolve")[:2] == (0, f"{first.url}\n")


def toggled(grid, cells):
    """The clues that are left when each of the cells is chosen in turn."""
    return "".join("." if cells.count(cell) % 2 else digit for cell, digit in enumerate(grid))


def losing_moves(game, seed):
    """Random removals, of which only the last leaves several solutions."""
    grid, order = game.grid(seed)["grid"], np.random.default_rng(seed).permutation(81).tolist()
    puzzles = [sudoku.parse_grid(toggled(grid, order[: move + 1])) for move in range(81)]
    return order[: np.count_nonzero(sudoku.solve_exactly(puzzles).counts == 1) + 1]


def test_a_hint_restores_uniqueness_whenever_one_clue_can(server):
    aims = set()
    for seed in range(8):
        grid, lost = server.game.grid(seed)["grid"], losing_moves(server.game, seed)
        for moves in (lost, sorted({*lost, *range(18)})):
            restored = [sudoku.parse_grid(toggled(grid, [*moves, cell])) for cell in moves]
            cures = np.array(moves)[sudoku.solve_exactly(restored).counts == 1].tolist()
            hint = server.game.hint(seed, toggled(grid, moves))
            assert (hint["action"], hint["aim"]) == ("restore", "unique" if cures else "fewer")
            assert hint["cell"] in (cures or moves)
            aims.add(hint["aim"])
    assert aims == {"unique", "fewer"}


@given(seed=st.integers(0, 99), kept=st.floats(0, 1))
def test_following_the_hints_wins_from_any_position(server, seed, kept):
    grid = sudoku.parse_grid(server.game.grid(seed)["grid"])
    clues = grid * (np.random.default_rng(seed).random(81) < kept)
    for _ in range(100):
        if (cell := server.game.hint(seed, sudoku.to_line(clues))["cell"]) is None:
            break
        clues[cell] = grid[cell] - clues[cell]
    assert sudoku.to_line(clues) == server.game.reveal(seed)["puzzle"]


@pytest.fixture(
    params=[(375, 667), pytest.param((1366, 650), marks=pytest.mark.slow)],
    ids=["phone", "laptop"],
)
def page(request, server, browser):
    """The game with seed 1. It must raise no error, and ask nothing of another site."""
    page, events = browser.new_page(viewport=dict(zip(("width", "height"), request.param, strict=True))), []
    page.on("pageerror", lambda error: events.append(error))
    page.on("request", lambda request: request.url.startswith(server.url) or events.append(request))
    page.goto(server.url + "?seed=1")
    expect(page.locator("#board button")).to_have_text(list(server.game.grid(1)["grid"]))
    yield page
    page.close()
    assert events == []


def slow_at(*sizes):
    """Run a slow test of the page at these window sizes alone."""
    return pytest.mark.parametrize(
        "page", [pytest.param(size, marks=pytest.mark.slow) for size in sizes], indirect=True, ids=str
    )


def saved(server, moves, rest=""):
    return f"{server.url}?seed=1#moves={'-'.join(map(str, moves))}{rest}"


def expect(locator):
    return pytest.importorskip("playwright.sync_api").expect(locator)


def test_a_game_is_won_in_a_browser(server, page):
    cells, status = page.locator("#board button"), page.locator("#status")
    page.fill("#seed", seed := "<b>ur</b>")
    page.keyboard.press("Enter")
    grid, best = server.game.grid(seed)["grid"], server.game.reveal(seed)["puzzle"]
    expect(cells).to_have_text(list(grid))
    expect(page.locator("#target")).to_have_text("18")
    for cell in range(80):  # by keyboard, without waiting for the answers
        removing = [["Enter", "Space", "Delete"][cell % 3]] * (best[cell] == ".")
        for key in [*removing, "ArrowRight", *["ArrowDown"] * (cell % 9 == 8)]:
            page.keyboard.press(key)
    if best[80] == ".":
        cells.nth(80).click()
    expect(status).to_have_text("You win! The target is 18 clues, and you reached 18.")
    expect(cells).to_have_text([digit.strip(".") for digit in best])
    expect(page.locator(".needed")).to_have_count(18)
    for part in (status, page.locator("#board")):
        expect(part).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    fatal = next(cell for cell in range(81) if best[cell] != ".")
    cells.nth(fatal).click()
    count = sudoku.count(fewer := best[:fatal] + "." + best[fatal + 1 :], limit=1000)
    expect(status).to_contain_text(f"There are {'1,000 or more' if count.capped else count.count} solutions")
    other = "".join(
        text[-1] if "/" in text else digit for text, digit in zip(cells.all_inner_texts(), grid, strict=True)
    )
    assert other[fatal] != grid[fatal]
    assert sudoku.is_solution(sudoku.parse_grid(fewer), sudoku.parse_grid(other))[0]
    page.keyboard.press("u")
    cells.nth(best.index(".")).click()  # the first clue that was removed, and not the last
    expect(page.locator("#clues")).to_have_text("19")
    page.keyboard.press("h")
    expect(cells.nth(best.index("."))).to_have_class(re.compile("hinted"))
    expect(status).to_contain_text("a step towards the target")
    page.click("#reveal")
    expect(status).to_contain_text("The target puzzle has 18 clues: best known")
    page.click("#finish")
    expect(status).to_have_text(
        "Finished. The target is 18 clues, and you reached 18 with 1 hint and Reveal."
    )


def test_a_game_survives_a_reload_and_is_discarded_only_with_consent(server, page):
    cells, grid = page.locator("#board button"), server.game.grid(1)["grid"]
    expect(page.locator("#undo")).to_have_css("opacity", "0.45")
    for cell in (0, 1):
        cells.nth(cell).click()
    expect(page.locator("#fewest")).to_have_text("79")
    page.reload()
    expect(cells).to_have_text(["", "", *grid[2:]])
    page.once("dialog", lambda dialog: dialog.dismiss())
    page.click("#random")
    page.click("#undo")
    expect(cells).to_have_text(["", *grid[1:]])
    page.once("dialog", lambda dialog: dialog.accept())
    page.click("#random")
    expect(page.locator("#clues")).to_have_text("81")
    assert "".join(cells.all_inner_texts()) == server.game.grid(page.input_value("#seed"))["grid"] != grid


def test_a_game_goes_on_after_a_request_fails_or_hangs(page):
    cells, status = page.locator("#board button"), page.locator("#status")
    page.evaluate(
        "{ const timeout = AbortSignal.timeout; AbortSignal.timeout = () => timeout.call(AbortSignal, 1500) }"
    )
    for cell, handler, words in (
        (0, lambda route: route.abort(), "does not answer"),
        (1, lambda route: None, "took too long"),
    ):
        page.route("**/check?*", handler)
        cells.nth(cell).click()
        expect(status).to_contain_text(words)
        expect(page.locator("#state p").first).to_have_text(f"Clues {80 - cell} · your best 81 · target 18")
    page.unroute("**/check?*")
    cells.nth(2).click()
    expect(status).to_have_text("The solution is unique.")
    expect(page.locator("#state p").first).to_have_text("Clues 78 · your best 78 · target 18")


@slow_at((375, 667))
def test_undo_and_finish_do_not_wait_for_a_request_that_hangs(server, page):
    cells, status, held = page.locator("#board button"), page.locator("#status"), []
    page.goto(saved(server, [0, 1]))
    expect(page.locator("#clues")).to_have_text("79")
    page.evaluate("AbortSignal.timeout = () => undefined; null")
    page.route(re.compile("/(check|hint|reveal)"), lambda route: held.append(route))
    cells.nth(2).click()
    expect(status).to_contain_text("Waiting")
    for button in ("#undo", "#undo", "#hint", "#reveal", "#finish"):
        page.click(button)
    expect(cells).to_have_text(["", *server.game.grid(1)["grid"][1:]])
    expect(status).to_contain_text("Finished. The target is 18 clues, and you reached 79.")
    for route in held:
        with page.expect_event("requestfinished"):
            route.continue_()
    expect(status).to_have_text("Finished. The target is 18 clues, and you reached 78.")


@slow_at((375, 667))
def test_a_reload_keeps_the_grey_marks_and_the_help_taken(server, page):
    cells, status = page.locator("#board button"), page.locator("#status")
    *moves, fatal = losing_moves(server.game, 1)
    page.goto(saved(server, moves))
    expect(page.locator("#clues")).to_have_text(str(81 - len(moves)))
    cells.nth(fatal).click()
    page.click("#hint")
    expect(status).to_contain_text("That leaves one solution.")
    page.reload()
    expect(status).to_contain_text("That leaves one solution.")
    for button, words in (("#finish", "with 1 hint."), ("#hint", "Hint:"), ("#reveal", "target puzzle has")):
        page.click(button)
        expect(status).to_contain_text(words)
    page.reload()
    expect(status).to_contain_text("Hint:")
    page.click("#undo")
    page.click("#finish")
    expect(status).to_contain_text(f"you reached {81 - len(moves)} with 1 hint and Reveal.")
    expect(page.locator(".needed")).to_have_count(1)
    expect(cells.nth(fatal)).to_have_class(re.compile("needed"))


@slow_at((375, 667))
def test_a_saved_address_opens_whole_and_back_returns_to_a_game(server, page):
    counts, status, questions = page.locator("#state p").first, page.locator("#status"), []
    page.goto(address := saved(server, [4], "&score=30&hints=35&finished=true"))
    expect(status).to_have_text("Finished. The target is 18 clues, and you reached 51 with 35 hints.")
    expect(counts).to_have_text("Clues 80 · your best 51 · target 18")
    assert page.url == address
    page.click("#undo")
    page.on("dialog", lambda dialog: (questions.append(dialog.message), dialog.accept()))
    page.click("#random")
    expect(counts).to_have_text("Clues 81 · your best 81 · target 18")
    assert len(questions) == 1
    page.go_back()
    expect(counts).to_have_text("Clues 81 · your best 51 · target 18")
    expect(page.locator("#board button")).to_have_text(list(server.game.grid(1)["grid"]))


@slow_at((667, 375))
def test_the_game_fits_a_small_screen_either_way_up(server, page):
    page.goto(saved(server, losing_moves(server.game, 1)))
    expect(page.locator("#status")).to_contain_text("solutions")
    for width, height in ((667, 375), (568, 320), (844, 390), (375, 667)):
        page.set_viewport_size({"width": width, "height": height})
        for part in ("#board", "#state", "#undo", "#reveal"):
            expect(page.locator(part)).to_be_in_viewport(ratio=1)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
