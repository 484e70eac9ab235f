"""config.yaml is read with its defaults, and its mistakes are named without secrets."""

import re

import pytest

from tests.helpers import ROOT, documented
from uvplugin.config import Config, load_config
from uvplugin.config.hosts import Hosts, OvosSettings
from uvplugin.errors import InputError


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "config.yaml").write_text(text)
        return load_config(tmp_path / "config.yaml")

    return load


def test_defaults_and_paths(load, tmp_path):
    config = load("intents: [a, /b]\nmodel:\nhosts:\n  ovos:\n")
    assert config == Config((tmp_path / "a", tmp_path / "/b"), hosts=Hosts(OvosSettings()))
    assert load("hosts: {wyoming: {}}").hosts.wyoming.uri[1:3] == ("127.0.0.1", 10300)


def test_the_commented_settings_and_the_manuals_work(load):
    text = re.sub(r"(?m)^# (\w+:|  )", r"\1", (ROOT / "config.yaml").read_text())
    assert all(vars(load(text).hosts).values())
    assert load(f"hosts:\n  {documented('home-assistant.md', 'yaml', 1)}").hosts.wyoming.allow


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ovs: {}", "expected 'ovos'"),
        ("ovos: {url: 127.0.0.1}", "expected a URL"),
        ("ovos: {url: 'ws://127.0.0.1:port'}", "expected a URL"),
        ("mqtt: {url: 'mqtt://me:hunter2@127.0.0.1'}", "with no password"),
        ("mqtt: {username: me, password: hunter2}", "not the secret itself"),
        ("mqtt: {username: me, password: {hunter2: x}}", "not the secret itself"),
        ("mqtt: {password: {env: X}}", "expected 'username'"),
        ("mqtt: {ca_file: a.pem}", "mqtts://"),
        ("mqtt: {site_id: a/#}", "without /"),
        ("home_assistant: {}", "the key 'token'"),
        ("home_assistant: {token: {env: X}, events: no, intents: no}", "'events' or 'intents'"),
        ("home_assistant: {token: {env: X}, speaker: media_player.a}", "expected 'tts'"),
        ("home_assistant: {token: {env: X}, speaker: ../a}", "a satellite or a media player"),
        ("home_assistant: {token: {env: X}, ca_file: a.pem}", "https://"),
        ("wyoming: {allow: [hub.local]}", "an IP address"),
    ],
)
def test_mistakes_in_hosts_name_the_line_and_never_a_secret(load, text, message):
    with pytest.raises(InputError, match=f"config.yaml:2: .*{re.escape(message)}") as caught:
        load(f"hosts:\n  {text}")
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize("text", ["answer_seconds: 0", "answer_seconds: 61", "say: a 'b"])
def test_other_mistakes(load, text):
    with pytest.raises(InputError, match=r"config\.yaml:1: expected"):
        load(text)


def test_secrets(load, tmp_path, monkeypatch):
    def read(source):
        return load(
            f"hosts: {{home_assistant: {{token: {source}}}}}"
        ).hosts.home_assistant.token.read()

    monkeypatch.setenv("TOKEN", "a b")
    (tmp_path / "saved").write_text("a b\r\n", "utf-8-sig")
    (tmp_path / "two").write_text("hunter2\nmore")
    assert read("{env: TOKEN}") == read("{file: saved}") == "a b"
    for source in ("{env: hunter2}", "{file: hunter2}", "{file: two}"):
        with pytest.raises(InputError, match=r"config\.yaml:1: ") as caught:
            read(source)
        assert "hunter2" not in str(caught.value)
