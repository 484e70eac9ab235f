"""Write the JSON Schemas for editors into a folder, from the schemas that read the files."""

import argparse
import json
from pathlib import Path

from uvplugin.config import CONFIG_FILE
from uvplugin.grammar.schema import INTENTS_FILE

DRAFT = "http://json-schema.org/draft-07/schema#"


def schemas() -> dict[str, str]:
    """Returns the text of each schema, by its file's name."""
    texts = {}
    for name, schema in (("intents", INTENTS_FILE), ("config", CONFIG_FILE)):
        document = {"$schema": DRAFT, "title": f"uvplugin {name}"} | schema.json_schema
        texts[f"{name}.schema.json"] = json.dumps(document, indent=1) + "\n"
    return texts


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    (folder := parser.parse_args().folder).mkdir(parents=True, exist_ok=True)
    for file, text in schemas().items():
        (folder / file).write_text(text)
