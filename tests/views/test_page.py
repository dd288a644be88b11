"""The explain page in a real browser."""

import json
import re
import shlex
from fractions import Fraction
from random import Random

import pytest
from click.testing import CliRunner

from exactref import explain
from exactref.cli import main
from exactref.reports.explanations import render_explanation

pytestmark = pytest.mark.slow
on_a_phone = pytest.mark.parametrize("open_page", ["phone"], indirect=True)


def race(*values):
    return "race_to_settle", dict(zip(["M", "start", "lr", "beta", "tol"], values, strict=True))


def descent(*values):
    names = ["curvature", "w0", "lr", "beta", "steps"]
    return "momentum_descent", dict(zip(names, values, strict=True))


ORDINARY = race([[3, 1.2], [1.2, 0.8]], [-4.2, 1.6], 0.037, 0.85, 1e-6)
AWKWARD = {
    "diverging": race([[1, 0], [0, 1]], [1.0, 0.0], 2.0, 0.0, 0.25),
    "woken mode": race([[5, 2], [2, 2]], [-0.1, 0.2], 0.43, 0.3, 0.001),
    "at rest": race([[1, 0], [0, 2]], [0, 0], 0.1, 0.5, 1),
    "huge": race([[3e200, 1e200], [1e200, 1e200]], ["4e300", "1e300"], 3e-202, 0.8, "1e794"),
    "tiny": descent([1, 20], ["-4e-400", "1e-400"], 0.09, 0.6, 30),
    "lands on zero": descent([10], [0.3], 0.1, 0, 5),
    "saddle": descent([-1, 3, 0], [0.1, 2, 1], 0.1, 0.5, 25),
    "flat": descent([0, 0], [1, 2], 0.1, 0.5, 3),
    "no steps": descent([1, 2], [1, 1], 0.1, 0.5, 0),
    "many steps": descent([50], [1], 0.09, 0.6, 10**9),
    "one leap": descent([1, 2], [1, 1], "1e400", 0.5, 3),
}


@pytest.fixture(scope="module")
def rendered():
    return {}


@pytest.fixture
def open_case(open_page, rendered):
    def open_once_rendered(case, **options):
        if (key := repr((case, options))) not in rendered:
            rendered[key] = render_explanation(explain(*case, **options), "html")
        return open_page(rendered[key])

    return open_once_rendered


def exact_run(page):
    words = shlex.split(page.inner_text("#command"))
    assert words[0] == "exactref"
    return json.loads(CliRunner().invoke(main, [*words[1:], "--format", "json"]).stdout)


def centre(page, selector):
    box = page.locator(selector).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def vertices(page, selector):
    path = page.locator(selector).get_attribute("d")
    return [(float(x), float(y)) for x, y in re.findall(r"([-\d.]+),([-\d.]+)", path)]


def drag_start_halfway_home(page):
    page.locator("#preview").scroll_into_view_if_needed()
    (x, y), (home_x, home_y) = centre(page, "#preview .start"), centre(page, "#preview > rect")
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move((x + home_x) / 2, (y + home_y) / 2, steps=2)
    page.mouse.up()


def test_each_curve_meets_tol_at_its_settling_step(open_case):
    page = open_case(ORDINARY)
    tol = vertices(page, "#near-tol .tol")[0][1]
    for name, count in [("plain", 365), ("momentum", 107)]:
        curve = vertices(page, f"#near-tol .{name} .exact")
        assert vertices(page, f"#near-tol .{name} .settles")[1] == (curve[count][0], tol)
        assert curve[count - 1][1] <= tol <= min(y for _, y in curve[count:])  # y runs down.
        # Away from overflow and underflow the preview retraces the exact path.
        exact, live = (vertices(page, f"{s} .{name} .exact") for s in ("#exact-paths", "#preview"))
        assert sum(live, ()) == pytest.approx(sum(exact, ()), abs=0.11)


def test_a_contour_has_one_loss_all_along(open_case):
    page = open_case(race([[3, 1.2], [1.2, 0.8]], [-4.2, 1.6], 0.037, 0.85, 2))
    frame, start = page.locator("#exact-paths > rect"), page.locator("#exact-paths .start")
    home_x, home_y = (float(frame.get_attribute(side)) / 2 for side in ("width", "height"))
    unit = (home_x - float(start.get_attribute("cx"))) / 4.2
    for quarter in range(4):
        for across, down in vertices(page, f"#exact-paths .tol >> nth={quarter}"):
            x, y = (across - home_x) / unit, (home_y - down) / unit
            assert 3 * x * x + 2.4 * x * y + 0.8 * y * y == pytest.approx(2, rel=0.01)


def test_dragging_and_tuning_preview_what_the_command_then_confirms(open_case):
    page = open_case(ORDINARY)
    drag_start_halfway_home(page)
    page.locator("#beta").fill("0.5")
    command = page.inner_text("#command")
    assert json.loads(re.search(r"start=(.*?)'", command)[1]) == pytest.approx(
        [-2.1, 0.8], abs=0.03
    )
    assert "beta=0.5 " in command
    counts = [int(n) for n in re.findall(r"\d+", page.inner_text("#readout"))]
    assert exact_run(page)["expected"] == counts != [365, 107]
    page.locator("#preview .start").press("ArrowUp")
    assert page.inner_text("#command") != command
    page.get_by_text("Reset").click()
    assert exact_run(page)["expected"] == [365, 107]


def test_the_preview_gives_the_numbers_of_the_exercises_own_figure(open_case):
    page = open_case(descent([1, 20], [-4.2, 1.6], 0.09, 0.6, 30))
    assert page.inner_text("#readout").splitlines() == [
        "plain     (-0.248, 0.00198), loss 0.0308",
        "momentum  (-0.00257, 9.10e-5), loss 3.38e-6",
    ]
    assert page.get_by_text("float preview", exact=True).is_visible()


def test_the_command_keeps_spelling_options_and_scale(open_case):
    case = descent([3, "1/3", 7, 20], ["9e-50", "4e-50", 0, "2e-50"], 0.01, "2/3", 0)
    page = open_case(case, precision="float32")
    data = exact_run(page)
    assert (data["expected"], data["precision"]) == ([9e-50, 4e-50, 0, 2e-50], "float32")
    assert "2/3" in page.inner_text("#command")
    drag_start_halfway_home(page)
    assert [Fraction(w) * 10**50 for w in exact_run(page)["expected"]] == pytest.approx(
        [9, 2, 0, 1], 0.03
    )


@pytest.mark.parametrize("name", AWKWARD)
def test_an_awkward_case_draws_only_finite_shapes(open_case, name):
    page = open_case(AWKWARD[name])
    page.locator("#beta").fill("0.99")
    for svg in page.locator("figure > svg").all():
        assert not re.search("NaN|Infinity|undefined", svg.inner_html())
    assert vertices(page, "#whole-run .momentum .exact")
    assert vertices(page, "#exact-paths .momentum .exact")
    assert not re.search("NaN|undefined", page.inner_text("#readout"))


def test_no_weights_make_a_page_without_pictures(open_case):
    page = open_case(descent([], [], 0.1, 0.5, 3))
    assert page.inner_text(".verdict") == "safe in float64"
    assert page.locator("svg").count() == 0


def previewed(page):
    """Read the readout: for each run, its count or its numbers."""
    lines = page.inner_text("#readout").splitlines()
    return [[float(n) for n in re.findall(r"-?\d[\d.]*(?:e[-+]?\d+)?", line)] for line in lines]


def extreme_race(seed):
    rng = Random(seed)
    m, w = rng.randint(-40, 40), rng.randint(-100, 100)
    M = [[f"{entry}e{m}" for entry in row] for row in [[1.5, 0.15], [0.15, 1.1]]]
    start = [f"{rng.randint(1, 9)}e{w - rng.choice([0, 150])}" for _ in range(2)]
    return race(M, start, f"0.355e{-m}", 0.047, f"2e{rng.randint(-280, 200)}")


@pytest.mark.parametrize(
    "case",
    [
        race([[1.5, 0.15], [0.15, 1.1]], [-2.9e150, -1.5e150], 0.355, 0.047, 2e-290),
        race([[5.0, 0.0], [0.0, 26.97]], [-2.3, -1.4e-300], 0.1, 0.05, 1e280),
        race([[1, 0], [0, 1]], [-3e6, 9e6], 0.1875, 0.125, 9e13),  # A tie, until it is rescaled.
        *map(extreme_race, range(3)),
    ],
)
def test_the_first_preview_of_a_safe_race_is_its_exact_answer(open_page, case):
    why = explain(*case)
    assert why.result.verdict == "safe"
    page = open_page(render_explanation(why, "html"))
    assert [run[0] if run else None for run in previewed(page)] == why.result.expected


@pytest.mark.parametrize(
    "case",
    [
        descent([3, 1, 7, 20], [9, 4, -5, 2], 0.01, 0.5, 12),
        descent([1e-6, 3e-6, 2e-6], [1, 2, 3], 1e-3, 0.5, 10**9),
        descent([-1, 2], [1e-250, 1e250], 0.5, 0.1, 1500),
    ],
)
def test_the_command_gives_every_previewed_value_of_a_descent(open_case, case):
    page = open_case(case)
    for _ in range(2):
        exact = [[*end["weights"].values(), end["loss"]] for end in exact_run(page)["endings"]]
        for seen, wanted in zip(previewed(page), exact, strict=True):
            assert seen == pytest.approx(list(map(float, wanted)), rel=0.006, abs=1e-300)
        page.locator("#preview .start").press("ArrowUp")
        page.locator("#beta").press("ArrowRight")


def test_a_long_vector_is_saved_as_a_file_for_the_command(open_case, tmp_path, monkeypatch):
    page = open_case(descent([f"{n}/30" for n in range(1, 301)], [1] * 300, 0.05, 0.5, 9))
    drag_start_halfway_home(page)
    with page.expect_download() as download:
        page.get_by_text("save this case").click()
    download.value.save_as(tmp_path / download.value.suggested_filename)
    monkeypatch.chdir(tmp_path)
    ending = exact_run(page)["endings"][1]
    exact = [*ending["weights"].values(), ending["loss"]]
    assert previewed(page)[1] == pytest.approx(exact, rel=0.006)


@pytest.mark.parametrize(
    "case", [race([[2, 1], [1, 2]], [1, -1], 0.4, 0.1, 1e-6), AWKWARD["woken mode"]]
)
def test_the_witness_is_the_run_drawn_and_its_crossing_is_marked(open_page, case):
    why = explain(*case)
    page = open_page(render_explanation(why, "html"))
    assert why.result.fragility.witness in page.inner_text(".key.float")
    tol = vertices(page, "#near-tol .tol")[0][1]
    marks = page.locator("#near-tol .crossing").all()
    assert marks
    for mark in marks:
        floats = vertices(page, f"#near-tol .{mark.locator('..').get_attribute('class')} .float")
        at = [x for x, _ in floats].index(float(mark.get_attribute("cx")))
        assert floats[at][1] <= tol <= floats[at - 1][1]


def test_arrow_keys_work_after_a_click_and_change_one_value(open_case):
    page = open_case(race([[3, 1], [1, 3]], ["1/3", 1.23456789], 0.0011, 0.9914, 0.0481))

    def after(key):
        top = page.evaluate("scrollY")
        page.keyboard.press(key)
        assert page.evaluate("scrollY") == top
        return dict(word.split("=") for word in shlex.split(page.inner_text("#command"))[3:])

    page.locator("#preview .start").click()
    x, y = json.loads(after("ArrowDown")["start"])
    assert x == "1/3" and 1.1 < y < 1.23
    page.locator("#preview").click(position={"x": 200, "y": 100})
    (x, y), (new_x, new_y) = (json.loads(after("ArrowRight")["start"]) for _ in range(2))
    assert new_x > x and new_y == y
    page.locator("#beta").focus()
    keys = ["ArrowRight", "ArrowLeft", "ArrowLeft", "ArrowLeft"]
    assert [after(key)["beta"] for key in keys] == ["0.995", "0.9914", "0.99", "0.98"]


@pytest.mark.parametrize("open_page", ["desktop", "phone"], indirect=True)
def test_labels_keep_their_size_at_any_width(open_case):
    page = open_case(ORDINARY)
    scales = "[...document.querySelectorAll('svg text')].map((text) => text.getScreenCTM())"
    full_size = f"() => {scales}.every(({{a, b}}) => Math.abs(Math.hypot(a, b) - 1) < 0.02)"
    for size in (page.viewport_size, {"width": 700, "height": 400}):
        page.set_viewport_size(size)
        page.wait_for_function(full_size, timeout=3000)
        assert page.evaluate("document.documentElement.scrollWidth") == size["width"]


@on_a_phone
def test_a_swipe_scrolls_unless_it_begins_on_the_start(open_case):
    page = open_case(ORDINARY)
    browser = page.context.new_cdp_session(page)

    def swipe(selector):
        """Tell whether the page scrolled, and whether the case changed."""
        page.locator("#preview").scroll_into_view_if_needed()
        (x, y), top = centre(page, selector), page.evaluate("scrollY")
        command = page.inner_text("#command")
        moves = [("touchMove", [{"x": x, "y": y + 15 * n}]) for n in range(1, 6)]
        for kind, points in [("touchStart", [{"x": x, "y": y}]), *moves, ("touchEnd", [])]:
            browser.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        page.wait_for_timeout(200)
        return page.evaluate("scrollY") != top, page.inner_text("#command") != command

    assert swipe("#preview .start") == (False, True)
    assert swipe("#preview > rect") == (True, False)


def test_a_tol_that_is_stored_as_zero_is_still_a_race(open_case):
    page = open_case(race([[1, 0], [0, 1]], [3, -1], 0.45, 0.8, "1e-400"), reading="stored")
    assert page.inner_text("#readout").count("never settles") == 2
    assert exact_run(page)["expected"] == [None, None]
