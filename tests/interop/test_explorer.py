"""The explorer page in headless Chromium, on a daemon that needs a token."""

import json
import os
import shutil
import subprocess

import numpy as np
import pytest
import safetensors.numpy
from PIL import Image
from selenium import webdriver
from selenium.webdriver.support.expected_conditions import alert_is_present
from selenium.webdriver.support.wait import WebDriverWait

from service import PATIENCE, Daemon

TOKEN = "a-token-for-the-explorer"
MARKUP = "<img src=x onerror=alert(1)>"
AWKWARD = 'it\'s $(echo) `x` "{a,b}" [1] #?%&+é'


class Page:
    def __init__(self, browser):
        self.browser = browser
        self.run = browser.execute_script

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def wait(self, condition):
        WebDriverWait(self.browser, PATIENCE, 0.05).until(lambda _: condition())

    def expect(self, selector, text):
        self.wait(lambda: text in self.find(selector).text)

    def type(self, selector, text):
        self.find(selector).clear()
        self.find(selector).send_keys(text)

    def click(self, text):
        self.browser.find_element("xpath", f"//*[text()='{text}']").click()

    def image_size(self, selector):
        script = "const [i] = arguments; return i.hidden ? [] : [i.naturalWidth, i.naturalHeight]"
        return self.run(script, self.find(selector))

    def drop(self, name, body):
        script = """const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([new Uint8Array(arguments[1])], arguments[0]));
            document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}))"""
        self.run(script, name, list(body))

    def run_command(self, selector, folder):
        variables = os.environ | {"TENSORD_TOKEN": TOKEN, "no_proxy": "*"}
        command = self.find(selector).text
        assert TOKEN not in command
        return subprocess.check_output(command, shell=True, cwd=folder, env=variables)


@pytest.fixture(scope="module")
def browser():
    driver = shutil.which("chromedriver") or pytest.skip("chromium-driver is not installed")
    options = webdriver.ChromeOptions()
    options.add_argument("--headless")
    options.add_argument("--no-sandbox")  # it cannot start as root otherwise
    options.add_argument("--disable-dev-shm-usage")
    options.add_argument("--no-proxy-server")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as running:
        yield running


@pytest.fixture
def page(browser):
    with Daemon(variables={"TENSORD_TOKEN": TOKEN}) as daemon:
        browser.get(f"http://127.0.0.1:{daemon.port}/")
        opened = Page(browser)
        opened.expect("#login", "needs its token")
        opened.type("#token", "wrong\n")
        opened.expect("#login", "not its token")
        opened.type("#token", TOKEN + "\n")
        opened.expect("#status", "version")
        yield opened
        # A refusal is logged as a network error. Any other is the script's or the policy's.
        assert [line for line in browser.get_log("browser") if line["source"] != "network"] == []
        browser.get("about:blank")


def test_facts_follow_what_is_typed(page, tmp_path):
    page.click("Collision")
    page.expect("#collision", "[0, 4] and [3, 0] share an address")
    page.wait(lambda: any(page.image_size("#drawing")))

    page.type("[name=shape]", f"min(N, 8), {2**53 + 1}")
    page.expect("#layout-error", "N has no value")
    assert page.image_size("#drawing") == []
    page.type("[name=bindings]", "N=4")
    page.type("[name=ops]", "subview 1, 0; 2, 9007199254740993\ntranspose")
    page.expect("#layout-text", f"shape=[{2**53 + 1}, 2] strides=[3, 4] offset=4")
    page.expect("#facts", f"count\n{2**54 + 2}")
    assert json.loads(page.run_command("#layout-curl", tmp_path))["count"] == 2**54 + 2
    page.find("#layout-curl + button").click()
    page.expect("#layout-curl + button", "Copied")

    page.type("[name=ops]", "<b>it's")
    page.expect("#layout-error", '"<b>it\'s" is not one of')
    assert "<b>it's" in json.loads(page.run_command("#layout-curl", tmp_path))["detail"]


@pytest.mark.parametrize("name", [MARKUP, AWKWARD])
def test_a_dropped_file_is_listed_sliced_and_drawn(page, tmp_path, name):
    file = tmp_path / f"{name}.npy"
    np.save(file, np.arange(120, dtype=np.int16).reshape(2, 6, 10))
    page.drop(file.name, file.read_bytes())
    page.expect("#array-name", name)
    page.expect("#names", f"{name}\nint16 [2, 6, 10]")
    assert page.find("#progress").get_property("value") == 1
    page.wait(lambda: page.image_size("#heat-map") == [10, 6])

    page.type("[name=slice]", "1, ::3, -3:")
    page.expect("#values", "67  68  69\n97  98  99")
    page.wait(lambda: page.image_size("#heat-map") == [3, 2])
    assert [page.find(end).text for end in ("#lowest", "#highest")] == ["67", "99"]
    assert page.run("return document.querySelectorAll('img:not([id])').length") == 0

    page.run_command("#view-curl", tmp_path)
    assert Image.open(tmp_path / "view.png").size == (3, 2)
    assert json.loads(page.run_command("#upload-curl", tmp_path))["name"] == name


def test_a_dropped_checkpoint_becomes_a_group_and_replaces_only_with_consent(page):
    def drop(size):
        page.drop("model.safetensors", safetensors.numpy.save({"w": np.zeros(size)}))

    drop(3)
    page.expect("#array-name", "model:w")
    page.wait(lambda: page.image_size("#heat-map") == [3, 1])
    drop(5)
    question = WebDriverWait(page.browser, PATIENCE, 0.05).until(alert_is_present())
    assert question.text == 'Replace "model"?'
    question.accept()
    page.expect("#names", "model:w\nfloat64 [5]")


def test_the_policy_stops_markup_and_stray_loads(page):
    script = (
        """try { document.body.innerHTML = arguments[0] } catch (error) { return error.name }"""
    )
    assert page.run(script, MARKUP) == "TypeError"
    page.run("document.body.append(Object.assign(new Image(), {src: 'healthz'}))")
    refused = []
    page.wait(lambda: refused.extend(page.browser.get_log("browser")) or "img-src" in str(refused))
