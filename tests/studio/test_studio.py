"""The studio in a real browser, worked by keyboard and read as a screen reader would."""

import http.client
import json
from urllib.parse import urlsplit

import numpy as np
import pytest
from selenium.webdriver import ActionChains, Keys

from tests.helpers import ROOT, spoken
from tests.support.programs import eventually, start
from tests.voices import FIRST, again
from uvplugin.config import Config
from uvplugin.studio.app import make_app
from uvplugin.studio.studio import Studio

OWN = """\
intents:
  "<b>Fan</b>":
    data:
      - sentences: ["turn on the fan"]
  Unlock:
    data:
      - sentences: ["unlock the front door"]
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "intents").mkdir()
    (tmp_path / "intents" / "own.yaml").write_text(OWN)
    return tmp_path


def run_studio(folder):
    program = start("studio", "--intents", "intents", "--port", 0, "--input", "-", cwd=folder)
    program.url = json.loads(eventually(lambda: program.out)[0])["url"]
    return program


@pytest.fixture
def studio(folder):
    with run_studio(folder) as program:
        yield program
        assert (program.stop(), "Traceback" in "".join(program.err)) == (0, False)


class Page:
    def __init__(self, browser, url):
        self.browser = browser
        browser.get(url)
        self.shows("#listening", "Listening")

    def text(self, selector):
        script = """return [...document.querySelectorAll(arguments[0])]
            .map(e => e.tagName == 'TEXTAREA' ? e.value : e.innerText)"""
        return "\n".join(self.browser.execute_script(script, selector))

    def shows(self, selector, text):
        return eventually(lambda: text in (found := self.text(selector)) and found)

    def type(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def control(self, key):
        ActionChains(self.browser).key_down(Keys.CONTROL).send_keys(key).key_up(
            Keys.CONTROL
        ).perform()

    def tab_to(self, name):
        for _ in range(60):
            self.type(Keys.TAB)
            if self.browser.switch_to.active_element.accessible_name.startswith(name):
                return
        raise AssertionError(f"the keyboard cannot reach {name!r}")

    def press(self, name):
        self.tab_to(name)
        self.type(Keys.ENTER)

    def assert_all_named(self):
        roles = {"button", "textbox", "combobox", "radio", "checkbox", "meter", "image", "dialog"}
        nodes = self.browser.execute_cdp_cmd("Accessibility.getFullAXTree", {})["nodes"]
        names = [
            n["name"]["value"] for n in nodes if not n["ignored"] and n["role"]["value"] in roles
        ]
        assert names and all(names)


def stored(folder):
    return sorted(file.suffix for file in folder.rglob("*") if file.is_file())


def test_decisions_come_with_reasons_and_nothing_is_stored(browser, studio, folder):
    page = Page(browser, studio.url)
    studio.hear(*map(spoken, ["turn on the fan", "unlock the front door"]))
    page.shows("#latest", "Would ask first")
    studio.hear(spoken("what a lovely morning it is for a walk"))
    cards = page.shows("#decisions", "Ignored")
    assert cards.index("Ignored") < cards.index("always asks first") < cards.index("(<b>Fan</b>)")
    page.press("Play")
    page.tab_to("That was wrong")
    page.press("Picture")
    eventually(lambda: browser.execute_script("return document.images[0]?.naturalWidth"))
    page.assert_all_named()
    fetched = browser.execute_script("return performance.getEntries().map(e => e.name)")
    assert {urlsplit(name).netloc for name in fetched} <= {"", urlsplit(studio.url).netloc}
    assert (stored(folder), page.text("#live-status"), "#" in browser.current_url) == (
        [".yaml"],
        "",
        False,
    )


def test_that_was_wrong_stores_a_correction_until_it_is_undone(browser, studio, folder):
    page = Page(browser, studio.url)
    studio.hear(spoken("turn on the lights"))
    page.shows("#decisions", "Ignored")
    page.press("That was wrong")
    page.assert_all_named()
    page.tab_to("The other command")
    page.type("feed the cat", Keys.ENTER)
    page.shows("#correction-status", "none of the commands")
    page.control("a")
    page.type("Turn on the fan!", Keys.ENTER)
    page.shows("#corrections", "it was <b>Fan</b>")
    assert stored(folder) == [".json", ".wav", ".yaml"]
    page.press("Undo")
    page.shows("#live-status", "deleted")
    page.press("Forget what was heard")
    eventually(lambda: not page.text("#decisions li"))
    assert stored(folder) == [".yaml"]


def test_an_own_voice_command_is_recorded_and_then_heard(browser, studio, folder):
    page = Page(browser, studio.url)
    page.press("Own voice")
    page.tab_to("What should it do?")
    page.type("turn on the fan", Keys.TAB, "ventilador")
    for number in (1, 2, 3):
        page.type(Keys.ENTER)
        page.shows("#take-status", "Speak now")
        studio.hear(np.pad(again(FIRST, number), (0, 24_000)))
        page.shows("#take-status", f"<b>Fan</b>: {number}.")
    page.shows("#phrases", "Delete take 3")
    page.assert_all_named()
    assert not page.text("#decisions li")
    studio.hear(np.pad(again(FIRST, 9), 32_000))
    eventually(
        lambda: "ventilador" in browser.find_element("id", "decisions").get_property("textContent")
    )
    page.press("Delete take 2")
    browser.switch_to.alert.accept()
    page.shows("#take-status", "deleted")
    assert stored(folder) == [".wav", ".wav", ".yaml", ".yaml"]


def editor(browser, studio):
    page = Page(browser, studio.url)
    page.press("Commands")
    page.shows("#text", "turn on the fan")
    page.tab_to("Its commands")
    page.control(Keys.END)
    return page


def test_mistakes_show_in_place_and_are_not_saved(browser, studio, folder):
    page = editor(browser, studio)
    page.type("    risc: high\n  Dim:\n    data: [{sentences: ['dim {room}']}]\n")
    page.shows("#mistakes", "unknown key 'risc'; expected 'risk'")
    assert page.shows("#gutter mark", "10").split() == ["!", "8", "!", "10"]
    page.control("s")
    page.shows("#file-status", "mend the mistakes")
    page.press("Line 8")
    selected = (
        "const t = document.activeElement; return t.value.slice(t.selectionStart, t.selectionEnd)"
    )
    assert browser.execute_script(selected) == "risc: high"
    assert browser.switch_to.active_element.get_attribute("aria-invalid") == "true"
    assert (folder / "intents/own.yaml").read_text() == OWN
    page.assert_all_named()


def test_a_save_takes_effect_and_keeps_the_files_line_ends_and_mode(browser, studio, folder):
    (path := folder / "intents/own.yaml").write_text(OWN, newline="\r\n")
    path.chmod(0o600)
    page = editor(browser, studio)
    page.type(added := "  Van:\n    data: [{sentences: [turn on the van]}]\n")
    page.press("Save")
    page.shows("#file-status", "Saved.")
    assert path.read_bytes() == (OWN + added).replace("\n", "\r\n").encode()
    assert path.stat().st_mode & 0o777 == 0o600
    page.tab_to("Sentence")
    page.type("turn on the van", Keys.ENTER)
    page.shows("#sentence-result", "(Van)")
    page.press("Check the saved commands")
    page.shows("#findings", "differ only in")


def test_a_change_on_disk_is_never_overwritten_unseen(browser, studio, folder):
    page, path = editor(browser, studio), folder / "intents/own.yaml"
    page.type("# mine\n")
    for theirs, press in (("# theirs\n", "Save"), ("# later\n", "Save mine over it")):
        path.write_text(OWN + theirs)
        page.press(press)
        assert "+# mine" in page.shows("#changes", f"-{theirs}")
        assert (path.read_text(), page.text("#text")) == (OWN + theirs, OWN + "# mine\n")
    page.press("Save mine over it")
    page.shows("#file-status", "Saved.")
    assert path.read_text() == OWN + "# mine\n"
    path.write_text(OWN + "# again\n")
    page.press("Save")
    page.shows("#changes", "-# again")


def test_it_starts_on_a_broken_file_so_that_it_can_be_mended(browser, folder):
    (folder / "intents/own.yaml").write_text(OWN + "    risk: huge\n")
    with run_studio(folder) as studio:
        page = editor(browser, studio)
        page.shows("#problems", "own.yaml:8")
        page.type(Keys.BACKSPACE * 5, "high\n")
        page.control("s")
        eventually(lambda: not page.text("#problems"))
        assert call(studio, "GET", "/api/stored")[1]["intents"] == ["<b>Fan</b>", "Unlock"]


def call(studio, method, path, body=None, **headers):
    url = urlsplit(studio.url)
    headers = {
        "Authorization": f"Bearer {url.fragment}",
        "Content-Type": "application/json",
    } | headers
    connection = http.client.HTTPConnection(url.hostname, url.port, timeout=30)
    connection.request(method, path, body and json.dumps(body), headers)
    answer = connection.getresponse()
    return answer.status, json.load(answer)


def test_it_needs_its_token_and_its_own_origin_and_keeps_to_the_intents(studio, folder):
    assert urlsplit(studio.url).hostname == "127.0.0.1"
    assert call(studio, "GET", "/api/files") == (200, ["intents/own.yaml"])
    assert call(studio, "GET", "/api/files", Authorization="Bearer wrong")[0] == 401
    for origin in ("http://127.0.0.1:1", "null"):
        assert call(studio, "DELETE", "/api/decisions", Origin=origin)[0] == 403
    (folder / "config.yaml").write_text("area: hall")
    assert call(studio, "GET", "/api/file?name=intents/../config.yaml")[0] == 422
    assert call(studio, "PUT", "/api/file", {"name": "a.yaml", "text": "", "version": ""})[0] == 422
    assert call(studio, "PUT", "/api/file", {"name": 1})[0] == 400


def test_sound_goes_to_no_other_machine(folder):
    clip = "tests/speech/turn-on-the-fan.opus"
    studio = Studio(Config((folder / "intents",)), str(ROOT / clip))
    eventually(studio.listening.decisions)
    client, headers = make_app(studio, "t").test_client(), {"Authorization": "Bearer t"}
    statuses = [
        client.get(
            "/api/decisions/1/sound", headers=headers, environ_base={"REMOTE_ADDR": address}
        ).status_code
        for address in ("127.0.0.1", "192.0.2.7")
    ]
    studio.close()
    assert statuses == [200, 403]
