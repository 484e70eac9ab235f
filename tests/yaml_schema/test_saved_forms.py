"""Files as people really save them give the same result as clean ones, and fit the schemas."""

import dataclasses
import json
import re
import shutil

import jsonschema
import pytest
import yaml

from tests.helpers import ROOT, documented, reader, uvplugin
from uvplugin.config import load_config
from uvplugin.errors import InputError
from uvplugin.grammar.assist import stock_english
from uvplugin.grammar.cache import description
from uvplugin.grammar.loader import load_intents
from uvplugin.schemas import schemas

CONFIG = re.sub(r"(?m)^# (\w+:|  )", r"\1", (ROOT / "config.yaml").read_text())


def quoted(opening, closing):
    return lambda text: re.sub('"(.*?)"', f"{opening}\\1{closing}", text).encode()


def dumped(**style):
    return lambda text: yaml.serialize(yaml.compose(text), **style).encode()


SAVED = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "Notepad's Unicode": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "curly quotes": quoted("\u201c", "\u201d"),
    "curly quotes and CRLF": lambda text: quoted("\u201c", "\u201d")(text.replace("\n", "\r\n")),
    "low quotes": quoted("\u201e", "\u201c"),
    "one quote curled": quoted("\u201c", '"'),
    "single curly quotes": quoted("\u2018", "\u2019"),
    "pasted from a page": lambda text: text.replace("  ", "\u00a0 ").encode(),
    "trailing spaces, no last break": lambda text: text.replace("\n", "  \n").rstrip().encode(),
    "document markers": lambda text: f"---\n{text}...\n".encode(),
    "wider and folded": dumped(indent=4, width=40),
}


def meaning(folder):
    vocabulary = load_intents([folder])
    options = [dataclasses.astuple(intent) for intent in vocabulary.intents.values()]
    return f"{description(vocabulary, vocabulary.blocks, {})} {options}".split()


@pytest.mark.parametrize("form", SAVED)
def test_the_starter_intents(tmp_path, form):
    for file in (ROOT / "intents").glob("*.yaml"):
        (tmp_path / f"{file.stem}.yml").write_bytes(SAVED[form](file.read_text()))
    assert meaning(tmp_path) == meaning(ROOT / "intents")


@pytest.mark.parametrize("form", SAVED)
def test_the_config(tmp_path, form):
    def loaded(data):
        (tmp_path / "config.yaml").write_bytes(data)
        config = load_config(tmp_path / "config.yaml")
        settings = dataclasses.replace(
            config.settings, wake=[w.text() for w in config.settings.wake]
        )
        return repr(dataclasses.replace(config, settings=settings))

    assert loaded(SAVED[form](CONFIG)) == loaded(CONFIG.encode())


def test_backups_and_empty_files_do_no_harm(tmp_path):
    shutil.copytree(ROOT / "intents", tmp_path / "intents")
    for name in [
        *("a.yaml~", "#a.yaml#", ".#a.yaml", ".a.yaml.swp", "a.yaml.bak", "a.bak.yaml", "._a.yaml"),
        *("a.sync-conflict-20270101-ABC.yaml", "a (conflicted copy 2027).yaml", "a_BASE_12.yaml"),
    ]:
        (tmp_path / "intents" / name).write_text("intents: {")
    for name, data in {"e.yaml": b"", "f.YML": b"\xef\xbb\xbf", "g.yaml": b"# later\n"}.items():
        (tmp_path / "intents" / name).write_bytes(data)
    assert meaning(tmp_path / "intents") == meaning(ROOT / "intents")
    (tmp_path / "config.yml").write_text("intents: intents")
    assert b"accept Dim" in uvplugin("check", "--text", "dim the lights", cwd=tmp_path).stdout


def test_quotes_inside_text_stay(tmp_path):
    question = "Say, \u201cyes\u201d, or no: \u2018why\u2019"
    data = "data: {sentences: \u2018it\u2019s me\u2019}"
    (path := tmp_path / "a.yaml").write_text(f'intents: {{A: {{question: "{question}", {data}}}}}')
    intent = load_intents([path]).intents["A"]
    assert (intent.question, intent.typed) == (question, ["it\u2019s me"])


def test_words_and_numbers_stay_as_typed(tmp_path):
    (path := tmp_path / "a.yaml").write_text(
        "intents:\n  On: {data: {sentences: [on, 'set {x}'], slots: {at: 7:30, to: off, n: 010}}}\n"
        "  No: {data: {sentences: no}}\nlists: {x: {values: [yes, no, off, 7:30, 010, 0]}}"
    )
    read, fixed = reader(path), {"at": "7:30", "to": "off", "n": "010"}
    assert (read("on"), read("no")) == (("On", fixed), ("No", {}))
    said = ("yes", "no", "off", "seven thirty", "oh one oh", "zero")
    assert [read(f"set {x}")[1]["x"] for x in said] == ["yes", "no", "off", "7:30", "010", 0]


def test_merge_keys(tmp_path):
    text = "intents:\n  A: &a {data: [{sentences: café}]}\n  B: {<<: *a, data: {sentences: go}}\n"
    (path := tmp_path / "a.yaml").write_text(text, "utf-8")
    assert [reader(path)(said) for said in ("cafe", "go")] == [("A", {}), ("B", {})]


def validator(name):
    schema = json.loads((ROOT / "schemas" / f"{name}.schema.json").read_text())
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


def test_the_published_schemas_are_up_to_date():
    assert {file.name: file.read_text() for file in (ROOT / "schemas").iterdir()} == schemas()


def test_the_schemas_pass_good_files():
    texts = [file.read_text() for file in (ROOT / "intents").glob("*.yaml")]
    for text in [*texts, documented("intents.md", "yaml")]:
        validator("intents").validate(yaml.safe_load(text))
    validator("intents").validate(stock_english(True).value())
    for text in (CONFIG, "hosts: {ovos: }\nmodel:", "wake: hey you"):
        validator("config").validate(yaml.safe_load(text))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("intents", "intent: {}"),
        ("intents", "intents: {A: {risk: huge, data: {sentences: go}}}"),
        ("intents", "intents: {A: {data: []}}"),
        ("intents", "lists: {x: {range: {from: 1}}}"),
        ("intents", "lists: {x: {values: [{inn: a}]}}"),
        ("config", "false_accepts_per_hour: 0"),
        ("config", "wake: {text: hi}"),
        ("config", "hosts: {home_assistant: {token: secret}}"),
        ("config", "hosts: {mqtt: {site_id: a/b}}"),
    ],
)
def test_the_schemas_refuse_what_the_reader_refuses(tmp_path, name, text):
    assert not validator(name).is_valid(yaml.safe_load(text))
    (path := tmp_path / "a.yaml").write_text(text)
    with pytest.raises(InputError, match=r"a\.yaml:1: "):
        load_config(path) if name == "config" else load_intents([path])
