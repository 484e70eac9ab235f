import re

import pytest

from tests.helpers import reader, write_intents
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
        (GO + "  Do: {}", 5, "'Do' is given twice"),
        ("intents:\n  Do:\n    risk: high", 3, "expected the key 'data'"),
        (HEAD, 3, "at least one entry"),
        (HEAD + "      - sentences: []", 4, "at least one sentence"),
        (HEAD + "      - sentences:\n        - {x}", 5, "put quotes around"),
        (GO + "    risk: hihg", 5, "expected 'high', found 'hihg'"),
        (GO + "    urgent: very", 5, "expected true or false"),
        (GO + "        requires_context: light", 5, "expected a mapping"),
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
        (GO + "lists:\n  x: {range: {from: 1, to: 2.5}}", 6, "a whole number"),
        (GO + "lists:\n  x: {range: {from: 9, to: 1}}", 6, "from low to high"),
        (GO + "lists:\n  x: {range: {from: 0, to: 999999999999}}", 6, "at most 20,000"),
        (GO + "lists:\n  x: {range: {from: 0, to: 9999, fractions: tenths}}", 6, "at most 20,000"),
        (sentence("go") + "pronunciations:\n  go: /G QQ/", 7, "phones between slashes"),
        (sentence("go") + "pronunciations:\n  go on: goon", 7, "one word"),
        (sentence("go") + "pronunciations:\n  '!': bang", 7, "one word"),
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


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_windows_files_and_merge_keys(tmp_path, encoding):
    text = "intents:\n  A: &a {data: [{sentences: café}]}\n  B: {<<: *a, data: {sentences: go}}\n"
    (path := tmp_path / "a.yaml").write_text(text, encoding, newline="\r\n")
    assert [reader(path)(said) for said in ("cafe", "go")] == [("A", {}), ("B", {})]
