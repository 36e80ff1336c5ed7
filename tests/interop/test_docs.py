"""Runs the ```console blocks of the README and of docs/, with one daemon for each page.

A line that starts with "$ " is a command, and a backslash continues it. The lines after it are
what it prints, where "…" stands for anything. A page's commands share one empty folder, and
`python` and `python3` there have NumPy.
"""

import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from service import PATIENCE, Daemon

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(text):
    """Each command, with its expected output."""
    for _, block in re.findall(r"^( *)```console\n(.*?)^\1```", text, re.MULTILINE | re.DOTALL):
        before, *entries = re.split(r"^\$ ", textwrap.dedent(block), flags=re.MULTILINE)
        assert not before, f"a console block must start with a command: {before}"
        for entry in entries:
            yield re.split(r"(?<!\\)\n", entry, maxsplit=1)


def matches(output, expected):
    def tidy(text):
        return "\n".join(line.rstrip() for line in text.strip().splitlines())

    pattern = ".*".join(map(re.escape, tidy(expected).split("…")))
    return re.fullmatch(pattern, tidy(output), re.DOTALL) is not None


def run(command, folder):
    programs = [Path(sys.executable).parent, Path(os.environ["TENSORD"]).parent]
    path = os.pathsep.join([*map(str, programs), os.environ["PATH"]])
    return subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        cwd=folder,
        env=os.environ | {"PATH": path, "no_proxy": "*"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        check=False,
    )


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if "```console" in page.read_text()],
    ids=lambda page: page.name,
)
def test_a_page_shows_what_its_commands_print(page, tmp_path):
    with Daemon() as daemon:
        text = re.sub(
            r"(localhost|127\.0\.0\.1):7470", f"127.0.0.1:{daemon.port}", page.read_text()
        )
        commands = list(examples(text))
        assert commands, f"{page.name} has a console block that does not end"
        for command, expected in commands:
            result = run(command, tmp_path)
            assert result.returncode == 0, f"$ {command}\n{result.stdout}{result.stderr}"
            assert matches(result.stdout, expected), (
                f"$ {command}\n{result.stdout}\nnot\n{expected}"
            )


def test_blocks_are_read_and_compared_strictly():
    page = "```sh\n$ no\n```\n  ```console\n  $ a \\\n    b\n  1…4\n  $ c\n  ```\n"
    assert list(examples(page)) == [["a \\\n  b", "1…4\n"], ["c", ""]]
    assert matches("1 2\r\n3 4\n", "1…4")
    assert not matches("1 2 3 4 5", "1…4")
    assert not matches("surprise", "")
