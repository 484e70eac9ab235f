"""The report of `uvplugin evaluate`, in a real browser."""

import shutil

from tests.helpers import ROOT, uvplugin, write_intents
from tests.support.programs import eventually

ODD = "<img src=x onerror=alert(1)>"


def test_the_report_stands_alone_and_its_worst_clips_play(browser, tmp_path):
    intents = {
        ODD: {"data": [{"sentences": ["turn on the fan"]}]},
        "Lights": {"data": [{"sentences": ["turn on the lights"]}]},
    }
    rows = {
        "turn-on-the-fan": ODD,
        "turn-on-the-lights": ODD,
        "stop": "Lights",
        "dont-turn-on-the-fan": "",
        "hey-computer": "",
    }
    shutil.copytree(ROOT / "tests" / "speech", tmp_path / "clips")
    lines = "".join(f"clips/{name}.opus\t{intent}\n" for name, intent in rows.items())
    (tmp_path / "m.tsv").write_text(f"file\tintent\n{lines}")
    path = write_intents(tmp_path, intents=intents)
    assert (
        uvplugin("evaluate", "m.tsv", "--report", "--intents", path, cwd=tmp_path).returncode == 0
    )
    shutil.rmtree(tmp_path / "clips")

    browser.get((tmp_path / "report.html").as_uri())
    cells = """return [...document.querySelectorAll(arguments[0])]
        .map(row => [...row.cells].map(cell => cell.textContent))"""
    assert browser.execute_script(cells, "#matrix tr") == [
        ["", ODD, "Lights", "(not accepted)"],
        [ODD, "1", "1", ""],
        ["Lights", "", "", "1"],
        ["(no command)", "", "", "2"],
    ]
    assert [row[1] for row in browser.execute_script(cells, "#worst tr")[1:]] == ["wrong", "missed"]
    assert browser.execute_script("return [...document.images].map(i => i.naturalWidth > 0)") == [
        True
    ]
    browser.execute_script("document.querySelector('audio').load()")
    assert (
        0.8
        < eventually(
            lambda: browser.execute_script("return document.querySelector('audio').duration || 0")
        )
        < 4
    )
