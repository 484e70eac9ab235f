"""Seeded runs of calls, answers and talk amid outages, a full disk and kills: N_RUNS FOLDER.

The dialogue, the delivery and the store are the real ones, with their threads, in a process that
is really killed. Speech is ideal phone scores, the recipients are mocks, and the script moves the
clock. Prints what went wrong, and how often each kind of event came up, as JSON.
"""

import collections
import errno
import functools
import itertools
import json
import logging
import os
import random
import signal
import sys
import time
import traceback
from pathlib import Path
from types import SimpleNamespace

from tests.helpers import recognition_of
from uvplugin import Recognizer
from uvplugin.config.calls import STALE_S, Acknowledgement
from uvplugin.delivery import outbox
from uvplugin.delivery.calls import calls
from uvplugin.delivery.calls.store import CallStore
from uvplugin.delivery.dispatch import Dispatch
from uvplugin.dialogue import dialogue
from uvplugin.dialogue.host_speech import HostSpeech
from uvplugin.dialogue.live_stream import TimedRecognition
from uvplugin.hosts.message import ORDINARY_LIFE_S
from uvplugin.hosts.recipient import Recipient, UnconfirmedError
from uvplugin.service.conversation import Conversation, Origin
from uvplugin.util.health import Health

N_EVENTS, WAIT_S = 16, 6
CALLS = {
    "Help": "somebody help me",
    "Fall": "i have fallen over",
    "Fire": "the house is on fire",
    "Pain": "my chest is hurting",
}
INTENTS = {
    "intents": {
        **{name: {"call": True, "data": {"sentences": text}} for name, text in CALLS.items()},
        "Fan": {"data": {"sentences": "turn on fan {1..20:n}"}},
        "Unlock": {"data": {"sentences": "unlock door {1..20:n}"}},
    }
}
NUMBERS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
OTHER = ["yes", "yes", "no", "no", "oh", "no i am not able to stand", "what a lovely morning it is"]


def script(rng):
    """Events as (seconds since the last, kind, details). No call or number comes twice."""
    names, numbers = rng.sample(list(CALLS), len(CALLS)), list(range(len(NUMBERS), 0, -1))
    events, may_answer = [], False
    for _ in range(N_EVENTS):
        kinds = {
            "call": 3 * bool(names),
            "command": 3 * bool(numbers),
            "other": 2 + 12 * may_answer,
        }
        kinds |= {"host": 4, "disk": 1, "kill": 1.5}
        [kind] = rng.choices(list(kinds), list(kinds.values()))
        gap_s = rng.choice(
            [2.5, 2.5, 3] if may_answer and rng.random() < 0.8 else [2.5, 12, 70, 500]
        )
        details = {
            "call": lambda: (names.pop(), rng.random() < 0.6),
            "command": lambda: (rng.choice(["Fan", "Unlock"]), numbers.pop()),
            "other": lambda: rng.choice(OTHER),
            "host": lambda: (
                rng.choice(["hub", "contact"]),
                rng.choice(["up", "up", "down", "down", "refusing", "mute"]),
            ),
            "disk": lambda: rng.random() < 0.5,
            "kill": lambda: rng.randrange(8),  # after so many more writes, sends and words
        }[kind]()
        events.append((gap_s, kind, details))
        may_answer = kind in ("call", "command") or (may_answer and kind != "other")
    mended = [(1, "disk", False), (1, "host", ("hub", "up")), (1, "host", ("contact", "up"))]
    return [*events, *mended, (70, "kill", -1), (70, "end", None)]


class Speech:
    def __init__(self, folder):
        (folder / "intents.yaml").write_text(json.dumps(INTENTS))
        self.recognizer = Recognizer(folder / "intents.yaml")
        self._recognize = functools.cache(functools.partial(recognition_of, self.recognizer))
        # Each question is compiled once, before the processes are forked.
        questions, make = {}, dialogue.Question
        dialogue.Question = lambda recognition, engine: questions[recognition.commands[0].meaning]
        for event in [
            *(("call", (name, True)) for name in CALLS),
            *(("command", ("Unlock", n + 1)) for n in range(len(NUMBERS))),
        ]:
            recognition = self.recognition(*event)
            assert (recognition.result.decision, recognition.commands[0].intent.name) == (
                "ask",
                event[1][0],
            )
            questions[recognition.commands[0].meaning] = make(recognition, self.recognizer.engine)
        for text in [*OTHER, *CALLS.values(), *(f"turn on fan {n}" for n in NUMBERS)]:
            self._recognize(text)

    def recognition(self, kind, details):
        if kind == "call":
            name, is_doubtful = details
            return self._recognize(
                f"oh dear {CALLS[name]} as you can see" if is_doubtful else CALLS[name]
            )
        if kind == "command":
            words = "turn on fan" if details[0] == "Fan" else "unlock door"
            return self._recognize(f"{words} {NUMBERS[details[1] - 1]}")
        return self._recognize(details)


class Mock(Recipient):
    def __init__(self, name, life):
        self.name, self.is_contact, self._life, self.n_tries = name, name == "contact", life, 0

    def check(self):
        raise NotImplementedError

    def takes(self, intent, is_urgent):
        return is_urgent or not self.is_contact

    def send(self, message):
        self.n_tries += not message.call
        state = self._life.states[self.name]
        if state in ("down", "refusing"):
            raise ConnectionError("down") if state == "down" else PermissionError("refused")
        self._life.may_die()
        self._life.note(
            "got", to=self.name, is_stored=self._life.is_stored(message), **message.fields
        )
        self._life.may_die()
        if state == "mute":
            raise UnconfirmedError("no reply")


class Life:
    """One process, from its start to its kill, or to the end of the script."""

    def __init__(self, speech, folder, log, past, now, wanted):
        self._speech, self._folder, self._log, self.now = speech, folder, log, now
        self.states, self._is_full, self._countdown = {"hub": "up", "contact": "up"}, False, None
        for _, kind, details in past:
            if kind != "kill":
                self._change(kind, details)
        time.monotonic, time.time = lambda: self.now - now + 1000, lambda: self.now
        os.fsync, os.replace, os.unlink = map(self._faulty, (os.fstat, os.replace, os.unlink))
        outbox.RETRY_S, calls.PATIENCE_S = 0.0005, 30
        self._hub = Mock("hub", self)
        voice = SimpleNamespace(say=self._say, beep=lambda: None)
        self._store = CallStore(folder, health := Health())
        recipients = [self._hub, Mock("contact", self)]
        self._dispatch = Dispatch(recipients, self._store, wanted, voice, health)
        talk = dialogue.Dialogue(speech.recognizer, HostSpeech(), WAIT_S, is_stream=True)
        self._conversation = Conversation(self._dispatch, talk, WAIT_S, Origin("hall"))

    def run(self, events, first):
        self._dispatch.calls.restore()
        self._settle()
        for at, (gap_s, kind, details) in enumerate(events[first:], first):
            for step_s in (min(gap_s, 2), min(max(gap_s - 2, 0), 7), max(gap_s - 9, 0)):
                if step_s:
                    self.now += step_s
                    self._conversation.expire(time.monotonic())
                    self._settle()
            self.note("begun", at=at, is_full=self._is_full)
            if kind in ("call", "command", "other"):
                heard = TimedRecognition(
                    self._speech.recognition(kind, details), *[now := time.monotonic()] * 3
                )
                self._conversation.respond([heard], now)
            self._change(kind, details)
            self.note("done", at=at)
            self._settle()

    def note(self, event, **details):
        os.write(
            self._log, json.dumps({"event": event, "now": self.now} | details).encode() + b"\n"
        )

    def is_stored(self, message):
        return (self._folder / f"{message.id}.json").exists()

    def may_die(self):
        if self._countdown is not None and next(self._countdown) == 0:
            self.note("killed", is_full=self._is_full)
            os.kill(os.getpid(), signal.SIGKILL)

    def _change(self, kind, details):
        if kind == "host":
            self.states[details[0]] = details[1]
        elif kind == "disk":
            self._is_full = details
        elif kind == "kill":
            self._countdown = itertools.count(details, -1)
            self.may_die()

    def _faulty(self, function):
        def faulty(*args, **keywords):
            self.may_die()
            if self._is_full and function is os.fstat:  # which stands in for the slow fsync
                raise OSError(errno.ENOSPC, "No space left on device")
            outcome = function(*args, **keywords)
            if function.__name__ == "replace" and Path(args[1]).suffix == ".json":
                self.note(
                    "stored", intent=json.loads(Path(args[1]).read_bytes())["result"]["intent"]
                )
            return outcome

        return faulty

    def _say(self, text, device=None):
        self.may_die()
        self.note("said", text=text)

    def _settle(self):
        """Until the threads have done all that is due at this moment."""
        sending, n_tries = self._dispatch._outboxes[0]._sending, self._hub.n_tries
        while True:
            self._dispatch.calls.step()
            tries = [one for call in self._dispatch.calls._open for one in call.attempts.values()]
            is_blocked = (
                self.states["hub"] in ("down", "refusing") and self._hub.n_tries > n_tries + 1
            )
            if not any(one.is_running for one in tries) and (is_blocked or not len(sending)):
                self._dispatch.calls.step()
                if not any(one.is_running for one in tries):
                    return self._store._worker.unfinished.wait(30)
            time.sleep(0.0002)


def play(speech, folder, seed):
    """The script, and the log of all its processes."""
    rng, path = random.Random(seed), folder.with_suffix(".log")
    events, wanted = script(rng), Acknowledgement() if seed % 3 == 0 else None
    log, first, now = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND), 0, 1.8e9
    while first < len(events):
        if not (pid := os.fork()):
            try:
                Life(speech, folder, log, events[:first], now, wanted).run(events, first)
            except BaseException:
                traceback.print_exc()
                os._exit(1)
            os._exit(0)
        assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) in (0, -signal.SIGKILL), seed
        lines = list(map(json.loads, path.read_text().splitlines()))
        first = 1 + max(line["at"] for line in lines if line["event"] == "begun")
        now = lines[-1]["now"] + (rng.choice([2, 2, 60, 2000]) if first < len(events) - 2 else 2)
    os.close(log)
    return events, lines


def faults(events, lines, counts):
    """From the script and the log alone."""
    begun = {line["at"]: n for n, line in enumerate(lines) if line["event"] == "begun"}
    done = {line["at"] for line in lines if line["event"] == "done"}
    kills = [n for n, line in enumerate(lines) if line["event"] == "killed"]
    got = [line for line in lines if line["event"] == "got"]
    counts["kills"] += len(kills)

    def when(at):
        return lines[begun[at]]["now"]

    def answer(at, passing=()):
        """The next utterance, if the same process heard it while the question could be open."""
        for later in range(at + 1, len(events)):
            if when(later) > when(at) + 9 or any(begun[at] < n < begun[later] for n in kills):
                break
            if events[later][1] in ("call", "command", "other") and events[later][2] not in passing:
                return events[later][2], when(later)
        return None, None

    for at, (_, kind, details) in enumerate(events):
        if kind == "command":
            intent, number = details
            reply, acted = answer(at) if intent == "Unlock" else ("yes", when(at))
            arrived = [line for line in got if line["slots"].get("n") == number]
            counts[f"{intent} acted"] += bool(arrived)
            if arrived and reply != "yes":
                yield f"{details} acted unconfirmed"
            elif len(arrived) > 1 or any(one["now"] > acted + ORDINARY_LIFE_S for one in arrived):
                yield f"{details} acted twice or late"
        if kind != "call":
            continue
        name, is_doubtful = details
        arrived, reply = [line for line in got if line["intent"] == name], answer(at, ["oh"])[0]
        counts["calls"] += 1
        if len({(one["id"], one["time"]) for one in arrived}) > 1:
            yield f"{name} changed its id or time"
        if any(one["to"] == "hub" and one["now"] >= when(at) + STALE_S for one in arrived):
            yield f"{name} reached the hub when it was old"
        if any(abs(one["age_s"] - (one["now"] - when(at))) > 1 for one in arrived):
            yield f"{name} misstated its age"
        if any(one["confirmed"] for one in arrived) and not (is_doubtful and reply == "yes"):
            yield f"{name} was confirmed by nobody"
        was_full = lines[begun[at]]["is_full"]
        if arrived and not was_full and not arrived[0]["is_stored"]:
            yield f"{name} was sent before it was stored"
        counts["late calls"] += any(one["age_s"] >= STALE_S for one in arrived)
        counts["calls on a full disk"] += was_full
        if any(one["to"] == "contact" for one in arrived):
            counts["delivered"] += 1
        elif is_doubtful and reply == "no":
            counts["cancelled"] += 1
        elif any(line["event"] == "stored" and line["intent"] == name for line in lines):
            yield f"{name} was lost from the disk"
        elif at not in done:
            counts["killed before it could be stored"] += 1
        elif was_full and _is_killed_while_full(lines, begun[at]):
            counts["killed while the disk was full"] += 1
        else:
            yield f"{name} was lost"
    told = [n for n, line in enumerate(lines) if line.get("text") == "I have called for help."]
    if told and not any(line["event"] == "got" and "room" in line for line in lines[: told[0]]):
        yield "the caller was told of a call that nobody had"


def _is_killed_while_full(lines, start):
    """Or before the write was next tried."""
    full_at = lines[start]["now"]
    for line in lines[start:]:
        if line.get("is_full"):
            full_at = line["now"]
        if line["event"] == "killed":
            return line["now"] <= full_at + 2 * calls.SAVE_AGAIN_S
        if line["now"] > full_at + 2 * calls.SAVE_AGAIN_S and line.get("is_full") is False:
            return False
    return False


def main(n_runs, folder):
    logging.disable()
    speech, counts, found = Speech(folder), collections.Counter(), []
    for seed in range(n_runs):
        events, lines = play(speech, folder / str(seed), seed)
        found += (f"seed {seed}: {fault}" for fault in faults(events, lines, counts))
    print(json.dumps({"faults": found, "counts": counts}))


if __name__ == "__main__":
    main(int(sys.argv[1]), Path(sys.argv[2]))
