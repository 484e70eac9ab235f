"""A call for help from `listen` to a person: stored, sent, reported, repeated and ended."""

import json
import os
import subprocess
import sys
import time

import numpy as np
import pytest
import soundfile

from tests.helpers import ROOT, documented, json_lines, lacking, spoken, uvplugin
from tests.support.programs import Program, eventually, listen
from uvplugin.delivery.calls.store import calls_folder

DISTRESS = "oh dear somebody help me i am on the floor"
TALK = "what a lovely morning it is for a walk"
WITHDRAW, ARRIVED = "turn on the lights", "hey computer"  # there are no clips of the real words
CALLED, UNDELIVERED = "I have called for help.", "Your call has not got through."
SAY = "say: sh -c 'cat >> said; echo >> said'\n"


def stored(folder):
    return [json.loads(f.read_text()) for f in calls_folder(folder / "config.yaml").glob("*.json")]


def store(folder, age_s, **changes):
    """The manual's example, as an earlier run would have left it."""
    call = json.loads(documented("calls.md", "json", 1)) | {"time": time.time() - age_s} | changes
    (place := calls_folder(folder / "config.yaml")).mkdir(parents=True, exist_ok=True)
    (place / f"{call['id']}.json").write_text(json.dumps(call))
    return call


def said(folder):
    return (folder / "said").read_text().split("\n")[:-1]


def titles(web, contact="/contact"):
    return [body["title"] for body in web.taken(contact)]


def run(folder, *texts, **options):
    clips = [np.zeros(16000), *map(spoken, texts)]
    soundfile.write(folder / "in.wav", np.concatenate(clips), 16000)
    return uvplugin("listen", "--json", "--input", "in.wav", cwd=folder, **options)


@pytest.mark.parametrize(
    ("texts", "flags", "title", "sentence"),
    [
        (["help me"], (False, False), "Call", "It was heard clearly."),
        ([DISTRESS, "yes"], (True, False), "Call", "The caller confirmed it."),
        ([DISTRESS, TALK], (False, True), "Unconfirmed call", "It is unconfirmed"),
    ],
)
def test_everyone_gets_it_once_and_the_caller_is_told(home, web, texts, flags, title, sentence):
    folder = home(SAY + "hosts: {webhook: HOOK, notify: CONTACT}")
    done = run(folder, *texts)
    [body], [note], [line] = web.taken("/hook"), web.taken("/contact"), json_lines(done.stdout)
    assert (body["confirmed"], body["doubtful"], body["room"]) == (*flags, "bedroom")
    assert body | {"age_s": 0} == line | {"age_s": 0}
    assert body.keys() >= json.loads(documented("calls.md", "json")).keys()
    assert (note["title"], sentence in note["message"]) == (f"{title} for help (bedroom)", True)
    assert (done.returncode, said(folder)[-1], stored(folder)) == (0, CALLED, [])


def test_after_a_no_nothing_is_sent_or_left(home, web):
    folder = home(SAY + "hosts: {webhook: HOOK}")
    done = run(folder, DISTRESS, "no")
    assert (done.stdout, web.requests, stored(folder)) == (b"", [], [])
    assert "Nobody has been called." in said(folder)


def test_where_nothing_can_ask_it_is_sent_whatever_follows(home, web):
    run(home("hosts: {webhook: HOOK}"), DISTRESS, "no")
    assert [body["doubtful"] for body in web.taken()] == [True]


def test_a_voice_that_hangs_holds_up_no_call(home, web):
    with listen(home("say: sleep 50\nanswer_seconds: 1\nhosts: {webhook: HOOK}")) as program:
        program.hear(spoken(DISTRESS))
        assert eventually(web.taken, 20)[0]["doubtful"]


@pytest.mark.parametrize("text", ["help me", DISTRESS])
@pytest.mark.parametrize("how", ["kill", "terminate"])
def test_it_outlasts_the_process_with_its_first_id_and_time(home, web, text, how):
    folder, web.status = home(SAY + "answer_seconds: 60\nhosts: {webhook: HOOK}"), 503
    with listen(folder) as program:
        program.hear(spoken(text))
        program.logs("Is it urgent?" if text == DISTRESS else UNDELIVERED)
        [first] = stored(folder)
        getattr(program.process, how)()
        program.process.wait(60)
    web.status = 200
    assert run(folder).returncode == run(folder).returncode == 0
    [body] = web.taken()
    assert (body["id"], body["time"]) == (first["id"], first["time"])
    assert (body["doubtful"], said(folder)[-1], stored(folder)) == (text == DISTRESS, CALLED, [])


def test_only_those_who_lack_it_get_it_after_a_restart(home, web):
    folder = home("hosts: {webhook: HOOK, notify: CONTACT}")
    store(folder, 30, delivered={"webhook": 0})
    run(folder)
    assert [request.path for request in web.requests] == ["/contact"]


def test_a_second_process_leaves_the_first_ones_call_alone(home, web):
    folder = home(SAY + "answer_seconds: 60\nhosts: {webhook: HOOK}")
    with listen(folder) as program:
        program.hear(spoken(DISTRESS))
        program.logs("Is it urgent?")
        assert (run(folder).stdout, web.requests, len(stored(folder))) == (b"", [], 1)


def test_an_old_call_goes_once_to_people_only_and_states_its_age(home, web):
    folder = home(
        "acknowledge: {second_contact: SECOND}\n"
        "hosts: {webhook: HOOK, notify: CONTACT, run: {CallForHelp: touch ran}}"
    )
    store(folder, 20 * 60 + 5)
    assert run(folder).stdout == run(folder).stdout == b""
    assert sorted(request.path for request in web.requests) == ["/contact", "/second"]
    assert "That was 20 minutes ago. This message is late." in web.taken()[0]["message"]
    assert ((folder / "ran").exists(), stored(folder)) == (False, [])


def test_an_old_call_waits_for_a_contact_and_shows_in_health(home, web):
    store(folder := home("hosts: {webhook: HOOK}"), 3600)
    with listen(folder) as program:
        program.logs("has not reached anyone")
    assert (web.requests, len(stored(folder))) == ([], 1)
    run(home(f"hosts: {{webhook: {{url: 'http://{web.address}', contact: true}}}}"))
    assert [body["age_s"] // 60 for body in web.taken()] == [60]


@pytest.mark.parametrize("change", [{"version": 2}, {"time": 1e300}, {"result": {"intent": 1}}])
def test_an_unreadable_call_is_reported_and_kept_and_the_others_go(home, web, change):
    folder = home("hosts: {notify: CONTACT}")
    store(folder, 5)
    store(folder, 5, id="other", **change)
    assert b"other.json" in run(folder).stderr
    assert sorted(titles(web)) == ["A call for help may be lost", "Call for help (bedroom)"]
    assert (calls_folder(folder / "config.yaml") / "other.unread").exists()


def test_a_disk_that_cannot_be_written_delays_nothing(home, web):
    folder = home("hosts: {webhook: HOOK}")
    (folder / "state").write_text("no folder")
    done = run(folder, "help me")
    assert (done.returncode, len(web.taken()), b"outlast a restart" in done.stderr) == (0, 1, True)


def test_a_call_is_stored_on_a_disk_that_has_filled_since_the_start(home, web):
    folder, web.status = home("hosts: {webhook: HOOK}"), 503
    (disk := folder / "state").mkdir()
    if (
        os.geteuid()
        or subprocess.run(["mount", "-t", "tmpfs", "-o", "size=512k", "none", disk]).returncode
    ):
        lacking("root on Linux, for a small disk")
    try:
        run(folder)
        with pytest.raises(OSError, match="No space"):
            (disk / "filler").write_bytes(bytes(2**20))
        with listen(folder) as program:
            program.hear(spoken("help me"))
            program.logs(UNDELIVERED)
        web.status = 200
        run(folder)
        assert [body["id"] for body in web.taken()] == [web.requests[0].body["id"]]
    finally:
        subprocess.run(["umount", disk], check=True)


def test_cries_during_an_outage_become_one_call(home, web):
    folder, web.status = home("hosts: {webhook: HOOK}"), 503
    with listen(folder) as program:
        program.hear(cry := np.pad(spoken("help me"), (0, 160_000)))
        assert "\awebhook: urgent Help not delivered" in program.logs("not delivered")
        program.hear(cry, cry, cry, cry)
        program.logs("is waiting already", 3)
        web.status = 200
        assert program.wait() == 0
    assert len(web.taken()) == len({request.body["id"] for request in web.requests}) == 1


def test_a_real_call_never_joins_a_test_that_was_left_behind(home, web):
    folder, web.status = home("hosts: {webhook: HOOK}"), 503
    store(folder, 5, test=True, result={"intent": "Help", "slots": {}, "text": "a test"})
    with listen(folder) as program:
        program.hear(spoken("help me"))
        eventually(lambda: len(program.out) == 2)
        web.status = 200
        assert (program.wait(), sorted(body["test"] for body in web.taken())) == (0, [False, True])


def test_contacts_learn_that_an_unconfirmed_call_was_repeated(home, web):
    with listen(home(SAY + "hosts: {webhook: HOOK, notify: CONTACT}")) as program:
        program.hear(spoken(DISTRESS), spoken(TALK))
        eventually(lambda: len(web.taken()) == 2)
        program.hear(spoken("help me"))
        assert (program.wait(), len(web.taken("/hook"))) == (0, 1)
    assert titles(web) == ["Unconfirmed call for help (bedroom)", "Call for help (bedroom)"]


def test_with_no_host_the_line_is_the_delivery_and_health_says_so(home):
    done = run(folder := home(SAY), "help me")
    assert (done.returncode, len(json_lines(done.stdout)), said(folder)) == (0, 1, [CALLED])
    assert (b"calls for help go nowhere" in done.stderr, run(folder).stdout) == (True, b"")


@pytest.mark.parametrize(("device", "status"), [("/dev/null", 0), ("/dev/full", 1)])
def test_a_line_that_nobody_reads_is_not_reported_as_a_call(home, device, status):
    run(folder := home(SAY), "help me")
    command = f"'{sys.executable}' -m uvplugin listen --input in.wav > {device}"
    assert subprocess.run(command, shell=True, cwd=folder, timeout=60).returncode == status
    assert said(folder) == [CALLED, UNDELIVERED]


@pytest.mark.parametrize("fault", ["full", "closed", "stalled"])
def test_listening_goes_on_whatever_becomes_of_standard_output(home, web, fault):
    folder = home("hosts: {webhook: HOOK}")
    run(folder, "turn on the fan", "help me", "turn on the fan")
    reader, writer = os.pipe()
    if fault == "closed":
        os.close(reader)
    elif fault == "stalled":
        os.set_blocking(writer, False)
        os.write(writer, bytes(2**20))
        os.set_blocking(writer, True)
    command = [sys.executable, "-m", "uvplugin", "listen", "--input", "in.wav"]
    with os.fdopen(
        os.open("/dev/full", os.O_WRONLY) if fault == "full" else writer, "wb"
    ) as output:
        assert subprocess.run(command, stdout=output, cwd=folder, timeout=60).returncode == 0
    assert sorted(body["intent"] for body in web.taken()[3:]) == ["Fan", "Fan", "Help"]


@pytest.mark.parametrize(("texts", "n_repeats"), [(["help me"], 3), ([DISTRESS, TALK], 1)])
def test_it_is_repeated_and_escalated_so_often_and_no_more(home, web, texts, n_repeats):
    folder = home(
        "acknowledge: {repeats: 3, seconds: 2, second_contact: SECOND}\n"
        "hosts: {webhook: HOOK, notify: CONTACT}"
    )
    with listen(folder) as program:
        program.hear(*map(spoken, texts))
        eventually(lambda: web.taken() and not stored(folder))
        assert program.wait() == 0
    assert [body["repeat"] for body in web.taken("/hook")] == list(range(n_repeats + 1))
    assert (len(titles(web)), len(titles(web, "/second"))) == (n_repeats + 1, n_repeats)
    assert "Nobody has acknowledged it" in web.taken("/second")[0]["message"]


@pytest.mark.parametrize(
    ("text", "title"), [(WITHDRAW, "Call withdrawn"), (ARRIVED, "Help has arrived")]
)
def test_ending_a_call_asks_first_and_the_contacts_hear_of_it(home, web, text, title):
    folder = home("say: 'true'\nacknowledge: {second_contact: SECOND}\nhosts: {notify: CONTACT}")
    run(folder, "help me", text, "no", text, TALK, "yes")
    assert (titles(web), len(stored(folder))) == (["Call for help (bedroom)"], 1)
    run(folder, text, "yes")
    assert (titles(web)[1:], titles(web, "/second"), stored(folder)) == ([title], [], [])
    assert "the call for help from bedroom" in web.taken()[-1]["message"]


def doctor(folder, *options):
    lines = json_lines(uvplugin("doctor", "--json", "--seconds=0", *options, cwd=folder).stdout)
    return [(line["status"], line["text"]) for line in lines if "call" in line["check"]]


@pytest.mark.parametrize("hosts", ["", "run: {Fan: 'true'}", "run: {Help: ./missing}"])
def test_doctor_says_when_calls_would_go_nowhere(home, hosts):
    [(status, text)] = doctor(home(f"hosts: {{{hosts}}}"))
    assert (status, "calls for help go nowhere" in text) == ("problem", True)


def test_doctor_sends_nothing_unless_it_is_asked_for_a_test_call(home, web):
    folder = home(
        SAY + "acknowledge: {second_contact: SECOND}\nhosts: {webhook: HOOK, notify: CONTACT}"
    )
    real = store(folder, 5)
    (_, routes), (_, note) = doctor(folder)
    assert (routes, "unproven" in note, web.requests) == (
        "Help goes to webhook, notify 1",
        True,
        [],
    )
    web.status = lambda request: 500 if request.path == "/second" else 200
    assert [status for status, _ in doctor(folder, "--test-call")[2:]] == ["ok", "ok", "problem"]
    assert ([body["test"] for body in web.taken("/hook")], stored(folder)) == ([True], [real])
    assert (titles(web), said(folder)) == (
        ["TEST: Call for help (bedroom)"],
        ["The test call got through."],
    )


def sped_up(folder, *args, **options):
    """`listen`, with seconds in place of the minutes that a microphone may be lost for."""
    script = (
        "from uvplugin.service import watch; watch.DEAF_S, watch.HEARTBEAT_S = 2, 0.2\n"
        "from uvplugin.__main__ import program; program()"
    )
    return Program(sys.executable, "-c", script, "listen", *args, cwd=folder, **options)


def test_contacts_hear_of_a_dead_microphone_and_the_heartbeat_stops(home, web):
    folder = home(f"heartbeat: http://{web.address}/beat?a=1\nhosts: {{notify: CONTACT}}")
    with sped_up(folder, "--input", "-") as program:
        eventually(lambda: titles(web) == ["Not listening (bedroom)"])
        time.sleep(0.5)
        n_beats = len(web.taken("/beat?a=1"))
        time.sleep(1.5)
        assert len(web.taken("/beat")) == n_beats > 0
        program.hear(spoken(TALK))
        eventually(lambda: titles(web)[1:2] == ["Listening again (bedroom)"])
        eventually(lambda: len(web.taken("/beat")) > n_beats)


def test_so_they_do_if_it_is_missing_from_the_start(home, web):
    with sped_up(home("microphone: no such thing\nhosts: {notify: CONTACT}")):
        eventually(lambda: titles(web) == ["Not listening (bedroom)"])


def test_500_runs_with_faults_lose_no_call_and_let_nothing_act_wrongly(tmp_path):
    command = [sys.executable, "-m", "tests.support.fault_runs", "500", tmp_path]
    done = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True, timeout=900)
    report = json.loads(done.stdout)
    print(counts := report["counts"])
    assert report["faults"] == []
    assert counts["delivered"] > 1000
    for kind in ("kills", "cancelled", "late calls", "calls on a full disk", "Unlock acted"):
        assert counts[kind] >= 50
