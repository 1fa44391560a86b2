"""Runs the `console` and `python` examples of the manual, page by page, beside a copy of sample_data."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(console|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def text_of(page):
    return page.read_text(encoding="utf-8")


@pytest.mark.skipif(not shutil.which("sh"), reason="the examples are for a POSIX shell")
@pytest.mark.parametrize(
    "page", [each for each in PAGES if BLOCK.search(text_of(each))], ids=lambda page: page.name
)
def test_examples_run(page, tmp_path, sample_data):
    shutil.copytree(sample_data, tmp_path / "sample_data")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def run(*command):
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, check=False
        )
        assert done.returncode == 0, (command, done.stderr.decode())
        return done.stdout.decode()

    blocks = BLOCK.findall(text_of(page))
    for example in (each for kind, block in blocks if kind == "console" for each in block.split("\n$ ")):
        command, _, shown = example.removeprefix("$ ").replace("\\\n", "").partition("\n")
        printed = run("sh", "-c", command)
        # What a filter is shown to print is a promise; other output holds times and scores.
        if shown.strip() and re.search(r"\| batchpunct (run -|stream)", command):
            assert printed.split() == shown.split()
    run(sys.executable, "-c", "\n".join(block for kind, block in blocks if kind == "python"))


@pytest.mark.parametrize(
    "page",
    [*PAGES, *ROOT.glob("batchpunct/bundled/*/README.md")],
    ids=lambda page: f"{page.parent.name}/{page.name}",
)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", text_of(page))
    assert [target for target in targets if not (page.parent / target).exists()] == []
