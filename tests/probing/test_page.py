"""The report's page in a real browser, at a phone's width and a laptop's, from a copied file."""

from dataclasses import replace

import pytest

from equisolve import probing
from tests.helpers import ROOT

NAME = "</script><img src=x onerror=alert(1)> $data"


@pytest.fixture(scope="module")
def report():
    settings = probing.ProbeSettings(states=300, features=3, cubes=1, beam=16, effort=0.05)
    subject = probing.Subject("cube-48", points=["layers.0", "layers.1"])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("equisolve.probing.linear.MAX_UNITS", 500)  # a fit costs their cube
        found = probing.probe(subject, settings, scrambles=["R U F'", "L2"])
    return replace(found, about=found.about | {"model": NAME})


@pytest.fixture(scope="module")
def copied(report, tmp_path_factory):
    return probing.write_report(report, tmp_path_factory.mktemp("out")).rename(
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
    assert page.inner_text("h1") == f"What {NAME} has learned"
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
    for key in ["Tab"] * 8 + ["ArrowDown", "Enter"]:  # past three links and four fields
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
    page.click("#drivers a")
    shows(
        page,
        next(row for row in report.features if [row["point"], row["channel"]] == steps[0]["drivers"][0][:2]),
    )
    page.go_back()
    page.select_option("#scramble", "1")
    page.click("#moves a:text-is('end')")
    page.wait_for_selector("#step h2:text-is('Solved')")
    assert page.inner_text("#given") == "L2"


def test_the_whole_network_and_a_damaged_link(page, copied):
    page.click("text=The whole network")
    page.wait_for_selector("#statements td:text-is('all')")
    assert page.locator("#network .chart").count() == 4 + 5
    assert fits(page)
    page.goto(f"{copied.as_uri()}#view=constructor&feature=gone&sort=x&step=99")
    page.wait_for_selector("#list a")
    assert len(listed(page)) == 6


def test_a_report_of_version_1(page, tmp_path):
    old = probing.Report.load(ROOT / "tests/data/formats/v1/report.json")
    page.goto(probing.write_report(old, tmp_path).as_uri())
    assert len(listed(page)) == len(old.features)
    page.click("#list a")
    page.wait_for_selector("#detail .lit")
    page.click("text=Follow a solution")
    page.wait_for_selector("text=This report follows no solution")
