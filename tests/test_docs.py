"""The manual's commands and examples work as printed."""

import doctest
import importlib
import re
import shlex
import shutil
from pathlib import Path

import pytest

from assignable.cli.main import build_parser, main

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
# The other commands start servers or train for minutes; tests/flows and tests/serving run those.
QUICK = {"diagnose", "fit", "capability", "simulate", "chart", "init"}
MODULES = [
    ".".join(path.relative_to(ROOT / "src").with_suffix("").parts)
    for path in sorted((ROOT / "src").rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def commands(text):
    for line in re.findall(
        r"^(?:\$ )?(?:\.venv/bin/)?assignable (.*)", text.replace("\\\n", " "), re.MULTILINE
    ):
        yield shlex.split(re.split(r" [|>&] ?", line)[0], comments=True)


def named(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=named)
def test_commands_and_examples_work(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, text in blocks(page):
        if language == "python" and "mlflow" not in text:
            exec(compile(text, named(page), "exec"), names)
        for arguments in commands(text):
            if language in ("bash", "sh") and arguments[0] in QUICK:
                assert main(arguments) == 0, arguments
            else:
                assert build_parser().parse_args(arguments).run


@pytest.mark.parametrize("page", PAGES, ids=named)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings], (
                anchor
            )


@pytest.mark.parametrize("module", MODULES)
def test_docstring_examples(module):
    assert doctest.testmod(importlib.import_module(module)).failed == 0
