import os
import shutil
from pathlib import Path

import pytest
from helpers import PROMPT, peer, write

import nextword

RIGHT, DOWN = "\ue014", "\ue015"  # WebDriver's arrow keys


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


def visit(browser, result):
    nextword.save_html(result, "page.html")
    browser.get(Path("page.html").resolve().as_uri())
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
    return lambda selector: browser.find_element("css selector", selector)


def test_the_page_shows_the_real_numbers_by_mouse_and_keyboard(browser, demo):
    result = nextword.inspect(demo, PROMPT, gradients=True)
    find, layer, unit = visit(browser, result), result.layers[0], result.units[0] - 1
    find("#text button:nth-child(4)").click()
    assert f"c = f * c + i * g {layer['cell'][3, unit]:z.2f}" in find("#equations").text
    browser.switch_to.active_element.send_keys(RIGHT)
    assert 'reads "and"' in find("#cell-title").text

    find("#field").send_keys("output")
    assert find("#text button small").text == f"{layer['output'][0, unit]:z.2f}"
    find("#frame").send_keys(DOWN)
    assert f'"I", unit {unit + 1}: forget {layer["forget"][5, unit]:z.2f}' in find("#readout").text
    peer("selenium.webdriver").ActionChains(browser).move_to_element(find("#map")).perform()
    assert find("#readout").text.startswith('"India", unit 3')


def test_every_cell_and_layer_draws(browser, two_layers):
    result = nextword.inspect(nextword.load(two_layers), PROMPT, settings=[])
    find = visit(browser, result)
    find("#layer").send_keys("1")
    find("#text button").click()
    assert f"{result.layers[0]['hidden'][0, result.units[0] - 1]:z.2f}" in find("#cell").text
    assert "NaN" not in find("main").text


def test_a_classifiers_running_verdict_and_the_dark_theme(browser, classifier_path):
    result = nextword.inspect(nextword.load(classifier_path), "The soup was cold")
    find = visit(browser, result)
    assert f"cold {result.probability:.1%}" in find("#running").text
    colours = set()
    for scheme in ("light", "dark"):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        colours.add(find("body").value_of_css_property("background-color"))
    assert len(colours) == 2


def test_text_stays_text(browser):
    text = "</script><script>document.title='x'</script> <img/src=x> $data <!-- [/] =1+1"
    model = nextword.train(write("a.txt", text), pretokenized=True, epochs=1).model
    find = visit(browser, nextword.inspect(model, text))
    assert text in find("#headline").text
    assert browser.title == "nextword inspect"
