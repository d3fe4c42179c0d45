"""The page in a real browser: saved by `inspect --html`, and live under `explore`."""

import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import PROMPT, peer, random_model, write
from test_explore import serving

import nextword

TAB, ENTER, LEFT, RIGHT, DOWN = "\ue004", "\ue007", "\ue012", "\ue014", "\ue015"  # WebDriver's keys
HOSTILE = "</script><script>document.title='x'</script> <img/src=x> $given <!-- [/] #&set=1%"


class Page:
    """A browser tab. Whatever is asked of it waits until the page has its answer."""

    def __init__(self, browser):
        self.browser = browser

    def open(self, url, width=1280, height=720):
        phone = width < 500
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": phone}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        self.browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": phone})
        self.browser.get("about:blank")
        self.browser.get(url)

    def open_saved(self, result, *size):
        nextword.save_html(result, "page.html")
        self.open(Path("page.html").resolve().as_uri(), *size)
        assert self.run("return performance.getEntriesByType('resource')") == []

    def run(self, script):
        self.browser.execute_async_script(
            "const wait = () => document.querySelector('[aria-busy=true]')"
            " ? setTimeout(wait, 10) : arguments[0](); setTimeout(wait, 10)"
        )
        return self.browser.execute_script(script)

    def find(self, selector):
        return self.run(f"return document.querySelector({selector!r})")

    def text(self, selector):
        return " ".join(self.find(selector).text.split())

    def box(self, selector):
        return self.run(f"return document.querySelector({selector!r}).getBoundingClientRect()")

    def press(self, *keys):
        for key in keys:
            self.run("return document.activeElement").send_keys(key)

    def tab_to(self, name):
        for _ in range(15):
            self.press(TAB)
            if self.run("return document.activeElement.id") == name:
                return
        pytest.fail(f"Tab does not reach #{name}")

    def shows(self, found, token, unit, layer=1):
        """Whether its controls, diagram and bars are those of `inspect --json` at this place."""
        assert self.find("#unit").get_property("value") == str(unit)
        assert self.find("#layer").get_property("value") == str(layer)
        assert self.find("#words [aria-pressed=true]").get_attribute("id") == f"word-{token}"
        boxes = self.run(
            "return [...boxes.querySelectorAll('b')].map(b => [b.parentNode.id, b.textContent])"
        )
        values = found["tokens"][token - 1]["layers"][layer - 1]
        wanted = {f"box-{k}": f"{v[unit - 1]:z.2f}" for k, v in values.items() if k[:2] != "d_"}
        assert wanted.items() <= dict(boxes).items()
        best = found["suggestions"][0]
        assert f"→ {best['word']} ({best['probability']:.1%})" in self.text("#headline")
        assert self.text("#suggestions-1") == f"{best['word']} {best['probability']:.1%}"
        return True


@pytest.fixture(scope="module")
def browser():
    webdriver = peer("selenium.webdriver")
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not ((chromium and driver) or os.environ.get("NEXTWORD_ALL_TESTS")):
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync" + " no-sandbox" * (os.geteuid() == 0)
    for flag in flags.split():
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield chrome


@pytest.fixture
def page(browser):
    yield Page(browser)
    assert [entry for entry in browser.get_log("browser") if entry["source"] != "network"] == []


@pytest.fixture(scope="module")
def live(demo):
    with serving(demo, PROMPT) as server:
        yield server.url


@pytest.fixture
def inspected(cli, demo_path):
    return lambda *words: cli("inspect", "-m", demo_path, "--json", *words).json


def test_type_shut_a_gate_reload_and_go_back(page, live, inspected):
    page.open(live)
    text = "We live in Japan and we speak"
    page.find("#sentence").send_keys("\ue009a\ue000" + text)  # Ctrl-A, then the text
    plain = inspected(text)
    unit = plain["units"][0]
    assert page.shows(plain, 4, unit)

    page.find("#word-5").click()
    page.find("#box-forget").click()
    shut = inspected(text, "--unit", unit, "--set", "forget=0@5")
    assert page.shows(shut, 5, unit)
    assert page.text("#headline").startswith(f"With forget:{unit}=0@5")
    assert page.text("#before-1") == f"Japanese {plain['probability']:.1%}"
    page.browser.refresh()
    assert page.shows(shut, 5, unit)

    page.find("#box-forget").click()
    assert page.shows(inspected(text, "--unit", unit, "--set", "forget=1@5"), 5, unit)
    page.browser.back()
    assert page.shows(shut, 5, unit)
    page.browser.back()
    assert page.shows(plain, 5, unit)
    page.browser.back()
    page.browser.back()  # all the typing is one step
    assert page.find("#sentence").get_property("value") == PROMPT
    assert "Hindi" in page.text("#headline")


def test_the_keyboard_alone_works_it(page, live, inspected):
    page.open(live)
    page.tab_to("word-4")
    page.press(RIGHT)
    page.tab_to("backward")
    page.press(" ")
    page.tab_to("box-forget")
    page.press(ENTER)
    unit = inspected(PROMPT)["units"][0]
    found = inspected(PROMPT, "--set", f"forget:{unit}=0@5", "--backward")
    assert page.shows(found, 5, unit)
    assert f"is {found['backward']['loss']:.4f}" in page.text("#notes")
    page.tab_to("undo-1")
    page.press(ENTER)
    page.tab_to("atlas")
    page.press(DOWN, LEFT)
    assert page.shows(inspected(PROMPT), 6, max(1, unit - 1))


def test_on_a_phone_it_is_legible_and_a_tap_picks_what_is_under_it(page, live, inspected):
    page.open(live, 390, 800)
    assert page.run("return document.documentElement.scrollWidth") == 390
    sizes = "[...result.querySelectorAll('*')].map(e => parseFloat(getComputedStyle(e).fontSize))"
    assert min(page.run(f"return {sizes}")) >= 12
    found = inspected(PROMPT)
    for token, unit in [(2, 11), (7, 60)]:
        page.run("map.scrollIntoView({block: 'center'})")
        box = page.box("#map")
        point = {
            "x": box["x"] + box["width"] * (unit - 0.5) / len(found["contributions"]),
            "y": box["y"] + box["height"] * (token - 0.5) / 7,
        }
        for kind, points in [("touchStart", [point]), ("touchEnd", [])]:
            touch = {"type": kind, "touchPoints": points}
            page.browser.execute_cdp_cmd("Input.dispatchTouchEvent", touch)
        peer("selenium.webdriver.support.wait").WebDriverWait(page.browser, 10, 0.05).until(
            lambda browser, token=token: f"token={token}&" in browser.current_url
        )
        assert page.shows(found, token, unit)


def test_the_first_screen_teaches_and_says_how_to_go_live(page, demo):
    result = nextword.inspect(demo, PROMPT, gradients=True)
    page.open_saved(result)
    assert page.shows(result.to_dict(), 4, result.story.unit)
    gates = [result.layers[0][k][3, result.story.unit - 1] for k in ("forget", "input", "cell")]
    figures = f"{result.influence[3]:.1f} {result.gradients[3]:.1e} "
    assert page.text("#word-4") == "India " + figures + " ".join(f"{v:z.2f}" for v in gates)
    assert "nextword explore" in page.text("main")


def test_a_long_text_keeps_everything_on_one_screen(page):
    model = random_model(layers=1, hidden=256)
    result = nextword.inspect(model, "a b c d " * 50, unit=256, step=200)
    page.open_saved(result)
    for part in ("#headline", "#word-200", "#unit", "#cell", "#atlas", "#cursor", "#key"):
        assert page.box(part)["bottom"] <= 720 and page.box(part)["right"] <= 1280, part
    page.find("#field").send_keys("cell")
    scale = float(page.text("#key").split()[-1])
    assert scale == pytest.approx(np.quantile(abs(result.layers[0]["cell"]), 0.98), rel=0.06)


def test_every_cell_draws_and_every_layer_ranks_its_own_units(page, two_layers):
    model = nextword.load(two_layers)
    first = nextword.inspect(model, PROMPT, layer=1)
    idle = int(nextword.inspect(model, PROMPT).contributions.argmin()) + 1
    page.open_saved(result := nextword.inspect(model, PROMPT, unit=idle, step=2))
    assert page.shows(result.to_dict(), 2, idle, layer=2)
    assert page.text("#unit :checked") == str(idle)  # chosen, but with no rank
    page.find("#layer").send_keys("1")
    assert page.shows(first.to_dict(), 2, int(first.contributions.argmax()) + 1)
    assert not re.search("NaN|undefined", page.text("main"))
    page.browser.back()
    assert page.shows(result.to_dict(), 2, idle, layer=2)


def test_a_verdict_swings_around_a_line_in_both_themes(page, classifier_path):
    model = nextword.load(classifier_path)
    result = nextword.inspect(model, "The soup was tasty, but the waiter was rude")
    page.open_saved(result)
    for position in (4, 10):
        line, bar = page.box(f"#word-{position} .swing"), page.box(f"#word-{position} i")
        p, middle = result.running[position - 1], line["y"] + line["height"] / 2
        assert page.text(f"#word-{position} .swing") == f"{p:.0%}"
        assert bar["bottom" if p > 0.5 else "top"] == pytest.approx(middle, abs=0.1)
    colours = set()
    for scheme in ("dark", "light"):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        page.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        colours.add(page.find("body").value_of_css_property("background-color"))
    assert len(colours) == 2


def test_text_stays_text(page):
    model = nextword.train(write("a.txt", HOSTILE), pretokenized=True, epochs=1).model
    page.open_saved(nextword.inspect(model, HOSTILE))
    assert HOSTILE in page.text("#headline")
    with serving(model, HOSTILE) as server:
        page.open(server.url)
        page.find("#word-2").click()
        page.browser.refresh()
        assert HOSTILE in page.text("#headline")
        page.open(server.url + "#set=<img/src=x>&field=__proto__&unit=x")
        assert "<img/src=x>" in page.text("#error")
        assert page.run("return [document.title, document.images.length]") == [
            "nextword inspect",
            0,
        ]
