"""Measure the share of other talk that is taken for foreground speech, which calibration needs."""

import argparse
from pathlib import Path

from training.corpora import common_voice_untranscribed
from uvplugin import Recognizer
from uvplugin.audio.files import read_audio
from uvplugin.streaming.recognizer import OnlineRecognizer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("common_voice", type=Path)
    parser.add_argument("intents", type=Path)
    parser.add_argument("--every", type=int, default=3, metavar="N", help="take every Nth clip")
    args = parser.parse_args()
    recognizer = Recognizer(args.intents)
    recordings = list(common_voice_untranscribed(args.common_voice))[:: args.every]
    stream = OnlineRecognizer(lambda: recognizer.state)
    heard = stream.through(read_audio(recording.path) for recording in recordings)
    flags = [one.evidence.segment.is_foreground for one in heard if one.evidence.has_phones]
    print(f"{sum(flags)} of {len(flags)} segments, in {stream.time_s / 3600:.1f} hours")


if __name__ == "__main__":
    main()
