"""The package's source keeps to what docs/architecture.md says of it."""

import ast
import collections
import re
import subprocess
import sys
from pathlib import Path

import pytest

import uvplugin
from tests.helpers import documented

PACKAGE = Path(uvplugin.__file__).parent


@pytest.fixture(scope="module")
def modules():
    return {
        path.relative_to(PACKAGE).as_posix(): ast.parse(path.read_bytes())
        for path in sorted(PACKAGE.rglob("*.py"))
    }


def bindings(target, value):
    """Each name that an assignment binds, with the source of its value."""
    if isinstance(target, ast.Name):
        yield target.id, ast.unparse(value)
    elif isinstance(target, ast.Tuple):
        for at, part in enumerate(target.elts):
            is_paired = isinstance(value, ast.Tuple) and len(value.elts) == len(target.elts)
            item = value.elts[at] if is_paired else ast.Subscript(value, ast.Constant(at))
            yield from bindings(part, item)


def constants(module):
    for node in module.body:
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                for name, value in bindings(target, node.value):
                    if name.isupper():
                        yield name, value


def test_no_constant_has_two_values(modules):
    values = collections.defaultdict(dict)
    for path, module in modules.items():
        for name, value in constants(module):
            values[name][value] = path
    assert "SAMPLE_RATE" in values
    assert {name: found for name, found in values.items() if len(found) > 1} == {}


def test_every_module_has_a_docstring(modules):
    assert [path for path, module in modules.items() if not ast.get_docstring(module)] == []


def test_each_box_in_the_picture_is_a_folder(modules):
    picture = documented("architecture.md", "text")
    boxes = re.findall(r"(?m)^│ *(\S+?)/? *│", picture)
    assert len(boxes) == picture.count("┌") > 0
    assert [box for box in boxes if f"{box}/__init__.py" not in modules] == []


def sets_a_decision(call):
    """Whether it makes a Result, which must have one, or copies something with another."""
    name = ast.unparse(call.func).rpartition(".")[2]
    is_copy = name in ("replace", "_replace")
    return name == "Result" or (is_copy and any(one.arg == "decision" for one in call.keywords))


def test_only_the_decision_stage_makes_a_result(modules):
    makers = {
        path
        for path, module in modules.items()
        if any(isinstance(node, ast.Call) and sets_a_decision(node) for node in ast.walk(module))
    }
    assert "decision/recognition.py" in makers
    others = {path for path in makers if not path.startswith("decision/")}
    assert others <= {
        "delivery/calls/store.py"
    }  # which reads stored calls back, and makes up test calls


def test_the_config_is_read_without_the_engine():
    script = "import sys, uvplugin.config; print(*sys.modules)"
    command = [sys.executable, "-c", script]
    loaded = subprocess.check_output(command, cwd=PACKAGE.parent, text=True, timeout=60).split()
    assert "uvplugin.config" in loaded and "uvplugin.engine" not in loaded
