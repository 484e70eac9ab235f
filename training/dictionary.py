"""Pack the CMU dictionary that comes with PocketSphinx: sorted lines of a word and its phones."""

import argparse
import gzip
import re
from pathlib import Path

from pocketsphinx import get_model_path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    source = Path(get_model_path("en-us/cmudict-en-us.dict")).read_text()
    entries = (re.sub(r"\(\d+\)", "", line).split(None, 1) for line in source.splitlines())
    plain = [entry for entry in entries if re.fullmatch("[a-z']+", entry[0])]
    # A stable sort keeps each word's main pronunciation first.
    text = "".join(f"{word} {phones}\n" for word, phones in sorted(plain, key=lambda e: e[0]))
    packed = gzip.compress(text.encode(), mtime=0)
    (parser.parse_args().model / "dictionary.txt.gz").write_bytes(packed)


if __name__ == "__main__":
    main()
