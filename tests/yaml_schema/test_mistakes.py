"""Each mistake in a YAML file is named with its line and what was expected."""

import re

import pytest

from tests.helpers import reader, write_intents
from uvplugin.config import load_config
from uvplugin.errors import InputError

HEAD = "intents:\n  Do:\n    data:\n"
GO = HEAD + '      - sentences: ["go {x}"]\n'  # four lines


def sentence(text):
    return f'{HEAD}      - sentences:\n          - "{text}"\n'


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("intents:\n\tDo: 1", 2, "spaces, not tabs"),
        ('intents:\n  Do: "open\n', 3, "quoted scalar from line 2"),
        ("- a\n- b", 1, "expected a mapping with the keys language"),
        ("language: en\nintent: {}", 2, "unknown key 'intent'; expected 'intents'"),
        ("language: de", 1, "expected 'en'"),
        (sentence("go") + "  Do: {}", 6, "'Do' is also on line 2"),
        ("intents:\n  Do:\n    risk: high", 3, "expected the key 'data'"),
        (HEAD, 3, "at least one entry"),
        (HEAD + "      - sentences: []", 4, "at least one sentence"),
        (HEAD + "      - sentences:\n        - {x}", 5, "put quotes around"),
        (sentence("go") + "    risk: hihg", 6, "expected 'high', found 'hihg'"),
        (sentence("go") + "    urgent: very", 6, "expected true or false"),
        (sentence("go") + "        requires_context: light", 6, "expected a mapping"),
        (sentence("go") + "groups: {alarn: off}", 6, "no intent is in 'alarn'"),
        (sentence("go") + "risks: {door: hihg}", 6, "expected 'high'"),
        (sentence("go (on"), 5, "expected matching"),
        (sentence("go ()"), 5, "expected matching"),
        (sentence("[go]"), 5, "not optional"),
        (sentence("go 灯"), 5, "cannot say '灯'"),
        (sentence("o" * 61), 5, "at most 60 characters"),
        (sentence("go " * 2000), 5, "at most 5,000 characters"),
        (sentence("(a;b;c;d;e;f;g;h;i)"), 5, "at most 8 items"),
        (sentence("go" + "(a|b)" * 20), 5, "too large"),
        (sentence("go <far>"), 5, "unknown rule <far>"),
        (sentence("<a>") + "expansion_rules:\n  a: x [<a>]", 7, "<a> refers to itself"),
        (GO + "lists: {xs: {values: [a]}}", 4, "unknown list {x}; expected 'xs'"),
        (GO + "lists:\n  x: {}", 6, "either 'values' or 'range'"),
        (GO + "lists:\n  x: {values: []}", 6, "at least one value"),
        (GO + "lists:\n  x: {values: [{out: 1}]}", 6, "the key 'in'"),
        (GO + "lists:\n  x: {values: ['a {x}']}", 6, "inside a list value"),
        (GO + "lists:\n  x: {range: {from: 1}}", 6, "the key 'to'"),
        (GO + "lists:\n  x: {range: {from: 1, to: ten}}", 6, "a number, found 'ten'"),
        (GO + "lists:\n  x: {range: {from: 1, to: 2, step: 0}}", 6, "a step above 0"),
        (GO + "lists:\n  x: {range: {from: 9, to: 1}}", 6, "from low to high"),
        (GO + "lists:\n  x: {range: {from: 0, to: 999999999999}}", 6, "at most 10,001"),
        (GO + "lists:\n  x: {range: {from: 0, to: 9999, fractions: tenths}}", 6, "at most 10,001"),
        (sentence("go") + "pronunciations:\n  go: /G QQ/", 7, "phones between slashes"),
        (sentence("go") + "pronunciations:\n  go on: goon", 7, "one word"),
        (sentence("go") + "expansion_rules:\n  a: <b>\n  b: <a>", 8, "<a> refers to itself"),
        (HEAD + "      - recordings: [absent.wav]", 4, "absent.wav does not exist"),
        (HEAD + "      - sentenses: [go]", 4, "unknown key 'sentenses'; expected 'sentences'"),
        ("language: de\n" + sentence("Licht an"), 1, "other languages as 'recordings'"),
        (sentence("включи свет"), 5, "or 'recordings' instead of a sentence"),
        (sentence("go") + "pronunciations:\n  go:", 7, "a respelling"),
        ("responses: &a [*a]", 1, "levels of nesting"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_mistake_names_file_line_and_what_was_expected(tmp_path, text, line, message):
    (path := tmp_path / "bad.yaml").write_text(text, "utf-8")
    with pytest.raises(InputError, match=f"bad.yaml:{line}: .*{re.escape(message)}") as caught:
        reader(path)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "no commands"),
        (b"language: en\n# caf\xe9 noir\n", ":2: expected UTF-8"),
        (b"#" * 2_000_001, "too large"),
        (b"[" * 5000, "levels of nesting"),
        (
            b"responses:\n- &0 [a]\n"
            + b"".join(b"- &%d [*%d, *%d, *%d]\n" % (i + 1, i, i, i) for i in range(25)),
            "aliases expanded",
        ),
    ],
    ids=range(5),
)
def test_unusable_files(tmp_path, data, message):
    (path := tmp_path / "bad.yaml").write_bytes(data)
    with pytest.raises(InputError, match=f"bad.yaml.*{message}"):
        reader(path)


@pytest.mark.parametrize(
    "section",
    [
        lambda n: {"expansion_rules": {"r": f"word{n}"}},
        lambda n: {"lists": {"x": {"range": {"from": 0, "to": n}}}},
        lambda n: {"intents": {"Do": {"confirm": n == 1, "data": [{"sentences": ["go"]}]}}},
    ],
)
def test_files_may_repeat_but_not_contradict_each_other(tmp_path, section):
    write_intents(tmp_path, ["go"])
    for name in ("a.yaml", "b.yaml"):
        write_intents(tmp_path, name=name, **section(1))
    assert reader(tmp_path)("go") == ("Do", {})
    write_intents(tmp_path, name="b.yaml", **section(2))
    with pytest.raises(InputError, match=r"b\.yaml:\d+: expected"):
        reader(tmp_path)


EVERY_MISTAKE = """\
language: en
intents:
  Light:
    risk: hihg
    data:
      - sentenses: ["turn on {nmae}", "<polite> dim to {level}"]
  Help:
    urgent: true
    urgent: false
    data:
      - recordings: [gone-1.wav, gone-2.wav]
\tconfirm: true
expansion_rules:
  polite: "please <polite>"
lists:
  name: {values: [lamp]}
  level: {range: {from: 0}}
pronunciations: {lamp: /L QQ/}
"""


@pytest.mark.parametrize("has_tab", [False, True])
def test_all_mistakes_come_in_one_run_and_no_others(tmp_path, has_tab):
    text = EVERY_MISTAKE if has_tab else EVERY_MISTAKE.replace("\t", "    ")
    (tmp_path / "a.yaml").write_text(text)
    (tmp_path / "b.yaml").write_text("lists:\n  room: {values: [hall]\n")
    (tmp_path / "c.yaml").write_text(sentence("go {room} {floor}"))
    with pytest.raises(InputError) as caught:
        reader(tmp_path)
    found = [(str(error).split(":")[0][-6:], error.line) for error in caught.value.each]
    # A key may seem to be missing only because its line could not be read, so that waits.
    lines = [4, 6, 6, 9, 11, 11, *([12, 14] if has_tab else [14, 17]), 18]
    assert sorted(found) == [*(("a.yaml", line) for line in lines), ("b.yaml", 3), ("c.yaml", 5)]
    assert all("expected" in line for line in str(caught.value).splitlines())


def test_all_mistakes_of_the_config_come_in_one_run(tmp_path):
    (path := tmp_path / "config.yaml").write_text(
        "intent: a\nwake: [{recordings: gone.wav}]\npause_seconds: long\narea: a\narea: b\n"
        "hosts:\n  mqqt: {url: nowhere}\n  wyoming: {allow: [hub]}\n\tmodel: x\n"
    )
    with pytest.raises(InputError) as caught:
        load_config(path)
    assert [error.line for error in caught.value.each] == [1, 2, 3, 5, 7, 7, 8, 9]


def blow_up(n):
    """The automaton must remember its last n words."""
    return sentence("[a|b] " * n + "a" + " (a|b)" * n)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (blow_up(24), "bad.yaml: too large to compile"),
        (
            sentence(" ".join(f"{{0..9999:n{n}}}" for n in range(200))),
            "bad.yaml:5: too large to compile with {0..9999}",
        ),
        (
            sentence("<r0>")
            + "expansion_rules:\n  r40: go\n"
            + "".join(f"  r{n}: <r{n + 1}> <r{n + 1}>\n" for n in range(40)),
            "bad.yaml:5: too large to compile",
        ),
        (
            sentence("<r0>")
            + "expansion_rules:\n  r3000: go\n"
            + "".join(f"  r{n}: <r{n + 1}>\n" for n in range(3000)),
            "bad.yaml:5: too large to compile",
        ),
        (GO + "lists: {x: {values: [" + "a b c, " * 60_000 + "]}}", "bad.yaml:5: .*150,000 words"),
    ],
    ids=range(5),
)
def test_what_would_take_long_to_compile_is_refused(tmp_path, text, message):
    (path := tmp_path / "bad.yaml").write_text(text)
    with pytest.raises(InputError, match=message.replace("{", r"\{")):
        reader(path)
