"""A user's program, written from the manual of b011bf7. Run it in a copy of home/.

Never edit it to suit a later release: users' programs will not be edited either.
"""

import dataclasses
import json
import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import soundfile

import uvplugin
from uvplugin import Candidate, Correction, InputError, Recognizer, Result, Settings, Stream

INTENTS = ["intents", "fan.yaml"]


def clip(name):
    return f"../clips/{name}.opus"


def said(*names, dtype="float32"):
    """The clips' samples at 16 kHz, between pauses."""
    sounds = [soundfile.read(clip(name), dtype=dtype)[0] for name in names]
    return np.concatenate([np.pad(sound, (8000, 24_000)) for sound in sounds])


def blocks(samples, size=1600):
    return (samples[start : start + size] for start in range(0, len(samples), size))


def brief(result):
    line = f"{result.decision} ({result.reason})"
    if result.accepted:
        return f"{line} {result.intent} {json.dumps(result.slots, sort_keys=True)}"
    if result.decision == "ask":
        return f"{line} Did you say: {result.candidates[0].text}?"
    return line


def whole(result):
    best = result.candidates[0]
    return {
        "types": [isinstance(result, Result), isinstance(best, Candidate)],
        "file": result.file,
        "accepted": result.accepted,
        "decision": result.decision,
        "reason": result.reason,
        "command": [result.intent, result.slots, result.text],
        "candidate": [best.intent, best.slots, best.text],
        "at most four candidates": len(result.candidates) <= 4,
        "slot_confidence": sorted(result.slot_confidence),
        "probabilities": all(
            0 <= p <= 1
            for p in (result.confidence, best.confidence, *result.slot_confidence.values())
        ),
        "seconds": [result.start_s, result.end_s],
        "decided after the start": result.decided_s > result.start_s,
        "to_json is to_dict": json.loads(result.to_json()) == result.to_dict(),
        "result fields": sorted(field.name for field in dataclasses.fields(result)),
        "to_dict fields": sorted(result.to_dict()),
        "candidate fields": sorted(result.to_dict()["candidates"][0]),
        "measures fields": sorted(result.measures),
    }


def raises(kind, function, *args, **keywords):
    """The lines of the error's message; none if there was no error."""
    try:
        function(*args, **keywords)
    except kind as error:
        return str(error).splitlines()
    return []


def stored(recognizer):
    return {
        "intents": sorted(recognizer.intents),
        "urgent": sorted(recognizer.urgent_intents),
        "sets": [names == set(names) for names in (recognizer.intents, recognizer.urgent_intents)],
        "corrections": [
            [one.id, one.intent, one.slots, one.time, Path(os.path.relpath(one.clip)).as_posix()]
            for one in recognizer.corrections()
        ],
        "heard": {
            name: brief(recognizer.recognize(clip(name)))
            for name in ("phrase", "name", "twin", "hurried", "turn-on-the-fan", "is-it-urgent")
        },
    }


def results(recognizer):
    silence = recognizer.recognize(np.zeros(16000, np.int16))
    return {
        "typed": whole(recognizer.recognize(clip("turn-on-the-lights"))),
        "recorded": whole(recognizer.recognize(clip("phrase"))),
        "asked": whole(recognizer.recognize(clip("unlock-the-front-door"))),
        "silence": [brief(silence), silence.file, silence.start_s, silence.end_s, silence.measures],
        "frozen": bool(raises(dataclasses.FrozenInstanceError, setattr, silence, "text", "")),
    }


def samples(recognizer):
    floats = said("help-me")
    with ThreadPoolExecutor(2) as pool:
        shared = list(pool.map(recognizer.recognize, [Path(clip("phrase")), floats]))
    return {
        "threads": list(map(brief, shared)),
        "int16": brief(recognizer.recognize(said("help-me", dtype="int16"))),
        "stereo": brief(recognizer.recognize(np.stack([floats, floats], axis=1))),
        "48 kHz": brief(recognizer.recognize(floats.repeat(3), sample_rate=48000)),
        "blocks": brief(recognizer.recognize_blocks(blocks(floats), sample_rate=16000)),
    }


def streams(recognizer):
    talk = said("phrase", "twin", "turn-on-the-lights")
    listened = recognizer.listen(blocks(talk), sample_rate=16000)
    heard = [next(listened), *listened]
    stream = recognizer.stream(sample_rate=16000)
    pushed = [result for block in blocks(talk, 777) for result in stream.accept(block)]
    pushed += stream.finish()
    stream.reset()
    return {
        "is a Stream": isinstance(stream, Stream),
        "listen": list(map(brief, heard)),
        "cutting changes nothing": pushed == heard,
        "after reset": list(map(brief, [*stream.accept(said("help-me")), *stream.finish()])),
    }


def contexts(recognizer):
    def state():
        heard = [recognizer.recognize(clip(name)).intent for name in ("stop", "phrase", "help-me")]
        return [sorted(recognizer.contexts.active), heard]

    found = {"at first": state()}
    recognizer.contexts.enable("alarm", "doors")
    found["enable"] = state()
    recognizer.contexts.disable("alarm", "doors")
    found["disable"] = state()
    recognizer.contexts.only("alarm")
    found["only"] = state()
    recognizer.contexts.restore()
    found["restore"] = state()
    recognizer.contexts.only("alarm", seconds=0.05)
    time.sleep(0.1)
    found["only, run out"] = sorted(recognizer.contexts.active)
    return found


def settings(plain):
    chosen = Settings(
        false_accepts_per_hour=0.1, pause_seconds=2, wake=("hey computer",), wake_seconds=5
    )
    recognizer = Recognizer("intents", model=None, area="hall", settings=chosen)
    default = Settings()
    return {
        "defaults": [
            float(default.false_accepts_per_hour),
            default.pause_seconds,
            list(default.wake),
            float(default.wake_seconds),
        ],
        "no area": brief(plain.recognize(clip("is-the-front-door-locked"))),
        "asleep": brief(recognizer.recognize(clip("turn-on-the-lights"))),
        "urgent": brief(recognizer.recognize(clip("help-me"))),
        "woken": brief(recognizer.recognize(said("hey-computer", "is-the-front-door-locked"))),
    }


def errors(recognizer):
    return {
        "no intents": bool(raises(InputError, Recognizer, "missing.yaml")),
        "no model": bool(raises(InputError, Recognizer, "fan.yaml", "missing")),
        "not audio": bool(raises(InputError, recognizer.recognize, "config.yaml")),
        "unusable samples": bool(raises(ValueError, recognizer.recognize, np.full(1600, np.nan))),
        "unknown group": bool(raises(ValueError, recognizer.contexts.enable, "nowhere")),
    }


def changes():
    """In a file of its own, so that what b011bf7 stored is only read."""
    path = Path("../new/new.yaml")
    path.parent.mkdir()
    path.write_text("language: en\nintents: {Help: {data: [{sentences: [help me]}]}}\n")
    recognizer = Recognizer(path)
    stream = recognizer.stream()

    def hears():
        heard = [*stream.accept(said("turn-on-the-fan")), *stream.finish()]
        stream.reset()
        return [result.intent for result in heard]

    found = {"at first": hears()}
    path.write_text("language: en\nintents: {Phone: {data: [{sentences: [turn on the phone]}]}}\n")
    recognizer.reload()
    found["reloaded"] = hears()
    none = recognizer.correct(clip("turn-on-the-fan"), None)
    found["corrected"] = hears()
    was = recognizer.correct(said("stop"), "Phone", slots={"n": 1}, sample_rate=16000)
    found["corrections"] = [
        [isinstance(one, Correction), one.intent, one.slots, Path(one.clip).is_file()]
        for one in (none, was)
    ]
    found["listed"] = recognizer.corrections() == [none, was]
    for one in (none, was):
        recognizer.undo(one.id)
    found["undone"] = [hears(), recognizer.corrections(), Path(none.clip).exists()]
    path.write_text("language: en\nintents: {A: {risk: wild, data: [{sentences: ['{no}']}]}}\n")
    found["mistakes"] = len(raises(InputError, recognizer.reload))
    found["after the mistakes"] = hears()
    return found


def main():
    recognizer = uvplugin.Recognizer(INTENTS)
    report = {
        "stored": stored(recognizer),
        "results": results(recognizer),
        "samples": samples(recognizer),
        "streams": streams(recognizer),
        "settings": settings(recognizer),
        "contexts": contexts(recognizer),
        "errors": errors(recognizer),
        "changes": changes(),
    }
    print(json.dumps(report, indent=1))


if __name__ == "__main__":
    main()
