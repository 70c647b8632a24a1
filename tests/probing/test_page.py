"""The report's page in a real browser, at a phone's width and a laptop's, from a copied file."""

from copy import deepcopy
from dataclasses import replace

import pytest
import torch

from equisolve import probing, puzzles
from tests.helpers import ROOT, DropoutNetwork

NAME = "</script><img src=x onerror=alert(1)> $data"
LONG = "turn_the_left_wheel_clockwise_once", "<b>turn_the_middle_wheel_clockwise_once", "constructor"
COLOURS = ["red", "green", "light blue", "#ff0", "<i>granite</i>"]


on_a_phone = pytest.mark.parametrize("page", [375], indirect=True)


def page_of(report, folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("equisolve.probing.reports.folder.plots", lambda _: {})  # the page does not show them
        return probing.write_report(report, folder)


@pytest.fixture(scope="module")
def report():
    settings = probing.ProbeSettings(states=300, features=3, cubes=1, beam=16, effort=0.05)
    subject = probing.Subject("cube-48", points=["layers.0", "layers.1"])
    found = probing.probe(subject, settings, scrambles=["R U F'", "L2"])
    return replace(found, about=found.about | {"model": NAME})


@pytest.fixture(scope="module")
def copied(report, tmp_path_factory):
    return page_of(report, tmp_path_factory.mktemp("out")).rename(
        tmp_path_factory.mktemp("copy") / "alone.html"
    )


@pytest.fixture(params=[375, pytest.param(1024, marks=pytest.mark.slow)])
def page(request, browser, copied):
    page, events = browser.new_page(viewport={"width": request.param, "height": 700}), []
    for event in ("pageerror", "console", "dialog"):
        page.on(event, lambda happened: events.append(happened))
    page.on("request", lambda request: request.url.endswith(".html") or events.append(request))
    page.goto(copied.as_uri())
    yield page
    page.close()
    assert events == []


def name_of(row):
    return f"{row['point']} #{row['channel']}"


def listed(page):
    return page.locator("#list b").all_inner_texts()


def fits(page):
    """Nothing is wider than the screen, and no chart's text is drawn smaller than 10 px."""
    return page.evaluate("""document.documentElement.scrollWidth <= innerWidth &&
        [...document.querySelectorAll(".chart")].filter(chart => chart.checkVisibility())
        .every(chart => 12 * chart.getScreenCTM().a >= 10)""")


def shows(page, row):
    heading = page.locator(f"#detail h2:text-is('{name_of(row)}')")
    heading.wait_for()
    assert 0 <= heading.bounding_box()["y"] < 600
    assert row["statement"]["text"] in page.inner_text("#detail .statement")
    assert ("No good statement" in page.inner_text("#detail .statement")) == (
        row["statement"]["quality"] != "good"
    )
    stickers = sum(len(piece["name"]) for piece in row["examples"][0]["pieces"])
    assert page.locator("#detail figure").first.locator(".lit").count() == stickers > 0
    assert sorted(page.locator("#detail figure").first.locator(".label").all_text_contents()) == sorted(
        "URFDLB"
    )
    drawn = page.locator("#detail .state > title").all_text_contents()
    assert len(set(drawn)) == len(drawn)
    assert fits(page)


def test_search_sort_open_and_go_back(page, report):
    page.click("#to-features")
    page.wait_for_selector("#list a")
    assert page.inner_text("#count") == "6 of 76 features."
    assert listed(page) == [
        name_of(row) for row in sorted(report.features, key=lambda row: -row["statement"]["r2"])
    ]
    assert fits(page)
    page.select_option("#sort", "loss")
    page.select_option("#order", "up")
    ranked = sorted(report.features, key=lambda row: row["loss"])
    assert listed(page) == list(map(name_of, ranked))
    assert page.locator("#list .score").first.inner_text().endswith(f"± {ranked[0]['loss_error']:.4f}")
    page.select_option("#point", "layers.1")
    second = [row for row in ranked if row["point"] == "layers.1"]
    page.locator("#list a").last.click()
    shows(page, second[-1])
    page.reload()
    shows(page, second[-1])
    page.go_back()
    assert (page.input_value("#point"), listed(page)) == ("layers.1", list(map(name_of, second)))
    page.go_back()
    assert (page.input_value("#point"), listed(page)) == ("", list(map(name_of, ranked)))
    page.locator("#q").press_sequentially(name_of(ranked[2]).upper())
    assert listed(page) == [name_of(ranked[2])]
    page.fill("#q", "nonsense")
    assert (listed(page), page.inner_text("#count")) == ([], "No feature matches.")


def test_the_keyboard_alone(page, report):
    ranked = sorted(report.features, key=lambda row: -row["statement"]["r2"])
    for key in ["Tab"] * 3 + ["Enter"]:
        page.keyboard.press(key)
    page.wait_for_selector("#list a")
    for key in ["Tab"] * 5 + ["ArrowDown", "Enter"]:  # past four fields
        page.keyboard.press(key)
    shows(page, ranked[1])


def test_following_a_solution_to_a_feature_and_back(page, report):
    steps = report.followed[0]["steps"]
    page.click("text=Follow a solution")
    page.wait_for_selector("#step h2:text-is('Step 1 of 3: F')")
    assert page.locator("#moves a").all_inner_texts() == ["F", "U'", "R'", "end"]
    page.keyboard.press("ArrowRight")
    page.wait_for_selector("#step h2:has-text('Step 2 of 3')")
    assert page.text_content("#step .state > title") == steps[1]["state"]
    assert f"is {steps[1]['value']:.1f}." in page.inner_text("#step")
    assert fits(page)
    page.click("#previous")
    page.wait_for_selector("#step h2:has-text('Step 1 of 3')")
    assert "F U' R' would join" in page.inner_text("#reason")
    marked = [page.locator(f".link.{kind}").count() for kind in ("kept", "parted", "joins")]
    assert marked == [len(steps[0]["reason"][kind]) for kind in ("kept", "parted", "joins")]
    assert sum(marked) == 24
    described = {(row["point"], row["channel"]): row for row in report.features}
    drivers = [described.get((point, channel)) for point, channel, _ in steps[0]["drivers"]]
    assert page.inner_text("#drivers").count("does not describe it") == drivers.count(None) > 0
    page.click("#drivers a")
    shows(page, next(filter(None, drivers)))
    page.go_back()
    page.select_option("#scramble", "1")
    page.click("#moves a:text-is('end')")
    page.wait_for_selector("#step h2:text-is('Solved')")
    assert page.inner_text("#given") == "L2"


def test_it_opens_on_its_findings(page, report):
    assert page.inner_text("h1") == f"What {NAME} has learned about cube-qtm"
    said = page.locator("#said li").all_inner_texts()
    assert f"12 weights, which looks 8 moves ahead, explains {report.explained:.0%} of" in said[0]
    assert "The control cube-24, which had none" in said[2]
    assert f"{1 - report.explained:.0%} of the variance stays unexplained" in said[-1]
    assert "model-labelled" in page.inner_text("#findings")
    assert page.locator("#said").bounding_box()["y"] < 250
    assert all(title.endswith("?") for title in page.locator("#findings h2:visible").all_inner_texts())
    assert page.locator("#findings .chart").count() == 4
    assert fits(page)


@on_a_phone
def test_damaged_links(page, copied):
    for link, expected in (
        ("view=constructor&sort=x&step=99", "#said li"),
        ("view=solution&step=length&scramble=length", "#step h2:text-is('Step 1 of 3: F')"),
        (
            "feature=layers.0/999&sort=x",
            "#detail h2:text-is('layers.0 #999') + p:has-text('does not describe')",
        ),
    ):
        page.goto(f"{copied.as_uri()}#{link}")
        page.wait_for_selector(expected)


@pytest.fixture
def show(page, tmp_path):
    return lambda report, link="": page.goto(f"{page_of(report, tmp_path).as_uri()}#{link}")


@on_a_phone
def test_searching_means_whole_names_and_a_wild_error_sets_no_scale(page, report, show):
    said = {
        "fires when the URF corner is solved": "good",
        "rises with the number of pairs that R would join": "partial",
        "rises with the outlook of R' (2 moves ahead)": "none",
        "fires when the UF edge is solved": "none",
    }
    rows = deepcopy(report.features[:4])
    for row, (text, quality), r2, error in zip(
        rows, said.items(), (0.6, 0.3, 0.1, 0), (0.1, 0.1, 0.1, 50), strict=True
    ):
        row["statement"].update(text=text, quality=quality, r2=r2, error=error)
    show(replace(report, features=rows), "view=features")
    first, second, *_ = (float(dot.get_attribute("cx")) for dot in page.locator("#list circle").all())
    assert first - second > 25
    searches = {"good": [0], "partial": [1], "R": [1], "r'": [2], "UFR": [0], "fu": [3], "ris": [1, 2]}
    for words, found in searches.items():
        page.fill("#q", words)
        assert listed(page) == [name_of(rows[number]) for number in found], words


def test_a_long_solution_of_a_stage_keeps_its_place(page, report, show):
    [first, *_, last] = report.followed[0]["steps"]
    steps = [first | {"stage": 1, "reason": None}] * 62 + [first | {"stage": 2, "solved": 1}] * 40 + [last]
    about = report.about | {"stage": 2, "stage_count": 2}
    show(replace(report, about=about, followed=[report.followed[0] | {"steps": steps}]), "view=solution")
    assert page.inner_text("h1").endswith("about stage 2 of cube-qtm")
    assert page.inner_text("#step h2").startswith("Step 63 of 102")
    assert "1 piece is solved" in page.inner_text("#step")
    page.locator("#drivers").scroll_into_view_if_needed()
    page.evaluate("scrollBy(0, 60)")
    scrolled = page.evaluate("scrollY")
    page.keyboard.press("ArrowRight")
    button = page.locator("#next").bounding_box()
    page.mouse.click(button["x"] + 5, button["y"] + 5)
    assert page.inner_text("#step h2").startswith("Step 65 of 102")
    assert page.evaluate("scrollY") == scrolled > 0
    current = page.locator("#moves [aria-current]").bounding_box()
    assert 0 < current["x"] < button["x"] - current["width"]
    assert 0 <= current["y"] < 200


@pytest.fixture(scope="module")
def own_report():
    cycles = ("(0 1 2 3)", "(2 3 4 5)", "(5 6 7)")
    puzzle = puzzles.CustomPuzzle(
        "my <wheels>", dict(zip(LONG, cycles, strict=True)), goal=COLOURS + COLOURS[:3]
    )
    torch.manual_seed(0)
    network = DropoutNetwork(puzzle, width=2).requires_grad_(False)
    network.body[0].weight[0], network.body[0].bias[0] = 0, -1
    settings = probing.ProbeSettings(states=100, beam=64, effort=0.02)
    return probing.probe(probing.Subject(network, puzzle=puzzle), settings, scrambles=[" ".join(LONG)])


def test_a_users_own_puzzle_keeps_its_colours_and_names(page, own_report, show):
    show(own_report, "view=solution")
    assert page.inner_text("h1").endswith("about my <wheels>")
    assert [item[1:] for item in page.locator("#step .legend li").all_inner_texts()] == COLOURS
    played = own_report.followed[0]["steps"][0]["move"]
    assert played in page.locator("#step .bars > span").all_inner_texts()
    assert page.evaluate("""[...document.querySelectorAll("#step .bars > span")].every((cell, i, all) =>
        cell.scrollWidth <= cell.clientWidth + 1 &&
        (i < 3 || cell.offsetTop >= all[i - 3].offsetTop + all[i - 3].offsetHeight))""")
    assert fits(page)
    page.click("#moves a:text-is('end')")
    fills = [sticker.get_attribute("fill") for sticker in page.locator("#step .state polygon").all()]
    assert fills[:4] + fills[5:] == [
        "#ff0000",
        "#008000",
        "#add8e6",
        "#ffff00",
        "#ff0000",
        "#008000",
        "#add8e6",
    ]
    assert len(set(fills)) == 5
    assert page.locator("#step .state .label").all_text_contents()[:8] == list("12345123")


@on_a_phone
def test_a_feature_favours_one_move_or_never_fires(page, own_report, show):
    silent, active = own_report.features
    assert (silent["examples"], silent["moves"], silent["check"]) == ([], {}, None)
    show(own_report, "feature=body.0/0")
    assert "It never fires" in page.inner_text("#detail")
    assert page.locator("#detail .state, #detail .bars").count() == 0
    favoured = max(active["moves"], key=active["moves"].get)
    show(own_report, "feature=body.0/1")
    page.wait_for_selector("#detail .legend")
    assert f"it favours {favoured} most" in page.inner_text("#detail")
    assert f"the logit of {favoured} by" in page.inner_text("#check")
    assert fits(page)


@on_a_phone
@pytest.mark.parametrize(
    ("path", "solution"),
    [("v1/report.json", "This report follows no solution"), ("v3/probe/report.json", "Only the 3 described")],
)
def test_an_older_report_shows_all_that_it_has(page, show, path, solution):
    old = probing.Report.load(ROOT / "tests/data/formats" / path)
    show(old)
    assert "fitted no program" in page.inner_text("#said")
    assert page.locator("#findings table:visible").count() == 5 + ("statement" in old.features[0])
    page.click("#to-features")
    page.click("#list a")
    page.wait_for_selector("#detail .lit")
    assert len(listed(page)) == len(old.features)
    page.click("text=Follow a solution")
    page.wait_for_selector(f"text={solution}")
