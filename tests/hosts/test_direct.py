"""The hosts that need no hub, against servers and programs of the tests' own."""

import json
import sys

import pytest

from tests.delivery.test_calls import DISTRESS, doctor, run
from tests.helpers import documented, spoken
from tests.support.programs import eventually, listen
from tests.support.servers import mail_server
from tests.support.tls import tls_proxy
from uvplugin.config import load_config
from uvplugin.errors import InputError

FAN = "turn on the fan"
ODD = "<b>a</b> $(touch x)/../?&#%41 {room}\r\nBcc: é"
ARGV = """import json, sys
print(json.dumps([sys.argv[1:], json.load(sys.stdin)]), file=open("ran", "a"))"""


def with_slot(folder, value):
    data = {"sentences": FAN, "slots": {"v": value}}
    (folder / "intents/own.yaml").write_text(
        json.dumps({"intents": {"Fan": {"data": data}, "Help": {"data": {"sentences": "help me"}}}})
    )
    return folder


def program(*arguments):
    return json.dumps([sys.executable, "record.py", *arguments])


@pytest.fixture
def ran(folder):
    (folder / "record.py").write_text(ARGV)
    (folder / "ran").touch()
    return lambda: list(map(json.loads, (folder / "ran").read_text().splitlines()))


def test_a_webhook_gets_each_command_once_and_says_which_were_confirmed(home, web):
    done = run(home("say: 'true'\nhosts: {webhook: HOOK}"), FAN, "unlock the front door", "yes")
    fan, unlock = web.taken()
    assert fan.keys() - json.loads(done.stdout.splitlines()[0]).keys() == {
        "id",
        "time",
        "confirmed",
    }
    assert (fan["confirmed"], unlock["confirmed"], unlock["slots"]) == (
        False,
        True,
        {"door": "front"},
    )


@pytest.mark.parametrize("status", [302, 401, 500])
def test_only_success_is_delivery_and_a_command_is_not_sent_again(home, web, status):
    web.status = status
    assert (run(home("hosts: {webhook: HOOK}"), FAN).returncode, len(web.requests)) == (1, 1)


@pytest.mark.parametrize(
    ("value", "in_url", "in_header"),
    [
        (
            ODD,
            "%3Cb%3Ea%3C%2Fb%3E%20%24%28touch%20x%29%2F..%2F%3F%26%23%2541%20%7Broom%7D%0D%0ABcc%3A%20%C3%A9",
            "<b>a</b> $(touch x)/../?&#%2541 {room}%0D%0ABcc: %C3%A9",
        ),
        ("..", "%252E%252E", ".."),
        (0, "0", "0"),
    ],
)
def test_a_slot_stays_text_in_a_url_and_a_header(home, web, monkeypatch, value, in_url, in_header):
    monkeypatch.setenv("KEY", "Bearer {v}")
    monkeypatch.setenv("http_proxy", "http://127.0.0.1:1")
    folder = home(
        f"hosts:\n  webhook:\n    url: http://{web.address}/a/{{v}}/?q={{v}}&r={{unsaid}}\n"
        "    intents: Fan\n    headers: {X-V: '{v}', Authorization: {env: KEY}}"
    )
    run(with_slot(folder, value), FAN, "turn on the lights")
    [request] = web.requests
    assert (request.path, request.body["slots"]) == (f"/a/{in_url}/?q={in_url}&r=", {"v": value})
    assert (request.headers["X-V"], request.headers["Authorization"]) == (in_header, "Bearer {v}")


@pytest.mark.parametrize("is_trusted", [True, False])
def test_https_with_a_secret_url(home, folder, web, is_trusted):
    with tls_proxy(folder, web.server_port) as port:
        (folder / "url").write_text(f"https://127.0.0.1:{port}/hunter2")
        home(f"hosts: {{webhook: {{url: {{file: url}}{', ca_file: cert.pem' * is_trusted}}}}}")
        done = run(folder, FAN)
    assert (len(web.taken("/hunter2")), b"hunter2" in done.stderr) == (is_trusted, False)


def test_a_program_gets_slots_as_text_and_the_command_on_its_input(home, ran):
    folder = home(f"hosts: {{run: {{Fan: {program('{v}', 'x={v}', '{{v}}', '{unsaid}')}}}}}")
    assert run(with_slot(folder, ODD), FAN).returncode == 0
    [(arguments, fields)] = ran()
    assert (arguments, fields["slots"]) == ([ODD, f"x={ODD}", "{v}", ""], {"v": ODD})
    assert not (folder / "x").exists()


@pytest.mark.parametrize("value", ["--force", -5])
def test_a_slot_never_becomes_an_option(home, ran, value):
    done = run(with_slot(home(f"hosts: {{run: {{Fan: {program('{v}')}}}}}"), value), FAN)
    assert (done.returncode, b"would be an option" in done.stderr, ran()) == (1, True, [])
    run(home(f"hosts: {{run: {{Fan: {program('--v={v}', '--', '{v}')}}}}}"), FAN)
    assert ran()[0][0] == [f"--v={value}", "--", str(value)]


def test_a_program_that_fails_is_run_again_only_for_a_call(home):
    script = "sh -c 'echo $0 >> ran; test $(grep -c $0 ran) = 2' "
    folder = home(
        json.dumps({"run": {"Fan": script + "fan", "Help": script + "{room}"}}).join(
            ["hosts: ", ""]
        )
    )
    run(folder, FAN, "help me")
    assert sorted((folder / "ran").read_text().split()) == ["bedroom", "bedroom", "fan"]


def test_a_hung_program_or_server_delays_nothing_else(home, web, ran):
    """What hangs does so for longer than this test waits, or a command lives."""
    web.status = lambda r: None if r.path == "/contact" or r.body["intent"] == "Fan" else 200
    folder = home(
        "say: 'true'\nhosts: {webhook: HOOK, notify: CONTACT, "
        f"run: {{Fan: sleep 50, Help: sleep 50, Unlock: {program()}}}}}"
    )
    with listen(folder) as listening:
        listening.hear(*map(spoken, [FAN, "help me", FAN, "unlock the back door", "yes"]))
        eventually(lambda: sorted(body["intent"] for body in web.taken()) == ["Help", "Unlock"])
        assert eventually(ran)[0][1]["intent"] == "Unlock"
        listening.logs("I have called for help.")


def test_mail_reaches_a_real_smtp_server_as_text(home, folder):
    with mail_server() as server:
        url = f"mailto://127.0.0.1:{server.port}?from=home@example.org&to=carer@example.org&format=html"
        (folder / "contact").write_text(url)
        home("hosts: {notify: {urls: CONTACT, intents: Fan}}")
        assert run(with_slot(folder, ODD), FAN, DISTRESS).returncode == 0
    mails = {mail["Subject"]: mail for to, mail in server.mails if to == ["carer@example.org"]}
    assert mails.keys() == {"Voice command: Fan", "Unconfirmed call for help (bedroom)"}
    page = mails["Voice command: Fan"].get_body(["html"]).get_content()
    assert ("&lt;b&gt;" in page, "<b>" in page, mails["Voice command: Fan"]["Bcc"]) == (
        True,
        False,
        None,
    )


def test_the_carers_page_leads_to_a_test_call_by_ntfy(home, folder, web):
    (folder / "config.yaml").write_text(documented("carer.md", "yaml").replace("espeak-ng", "true"))
    url = documented("carer.md", "text").strip().replace("ntfys://ntfy.sh", f"ntfy://{web.address}")
    (folder / "contact").write_text(f"{url}\n")
    assert doctor(folder, "--test-call")[-1][0] == "ok"
    [request] = web.requests
    assert (request.body["title"], request.headers["X-Priority"]) == (
        "TEST: Call for help (bedroom)",
        "max",
    )
    run(folder, FAN)
    assert len(web.requests) == 1


def test_a_contact_that_is_no_url_is_named_but_not_repeated(home, folder):
    (folder / "contact").write_text("hunter2")
    done = run(home("hosts: {notify: [CONTACT]}"))
    assert (done.returncode, b"config.yaml:3: expected one Apprise URL" in done.stderr) == (1, True)
    assert b"hunter2" not in done.stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("hosts: {notify: ['ntfy://hunter2']}", "not the secret itself"),
        ("hosts: {notify: }", "at least one Apprise URL"),
        ("hosts: {notify: {intents: A}}", "the key 'urls'"),
        ("hosts: {webhook: {}}", "the key 'url'"),
        ("hosts: {webhook: {url: 'http://me:hunter2@a/'}}", "with no password"),
        ("hosts: {webhook: {url: 'file:///a'}}", "expected a URL"),
        ("hosts: {webhook: {url: 'http://{room}.example/'}}", "only in the path"),
        ("hosts: {webhook: {url: 'http://a', headers: {a b: c}}}", "the name of a header"),
        ("hosts: {webhook: {url: 'http://a', headers: {a: é}}}", "ASCII"),
        ("hosts: {run: {A: []}}", "a program and its arguments"),
        *(
            (f"hosts: {{run: {{A: {json.dumps(line)}}}}}", "would let speech choose")
            for line in ("{v} a", "bin/{v}", "a --{v}", "sh -c 'echo {v}'", "sudo env A=1 {v}")
        ),
        ("acknowledge: {repeats: 1.5}", "a whole number"),
        ("acknowledge: {repeats: 5, seconds: 180}", "less than 900"),
        ("heartbeat: soon", "expected a URL"),
    ],
)
def test_mistakes_name_the_line_and_never_a_secret(tmp_path, text, message):
    (path := tmp_path / "config.yaml").write_text(text)
    with pytest.raises(InputError, match=f"config.yaml:1: .*{message}") as caught:
        load_config(path)
    assert "hunter2" not in str(caught.value)


def test_the_manuals_settings_load(tmp_path):
    pages = [("contacts.md", n) for n in range(4)] + [("calls.md", n) for n in (1, 2)]
    for page, number in pages:
        (path := tmp_path / "config.yaml").write_text(documented(page, "yaml", number))
        config = load_config(path)
        assert any([*vars(config.hosts).values(), config.acknowledge, config.heartbeat])
