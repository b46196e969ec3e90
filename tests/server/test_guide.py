"""The commands in the guide to going live run, and print what it shows."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.postgres import free_port


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_the_steps(root, tmp_path):
    guide = (root / "docs/guides/going-live.md").read_text("utf-8")
    lines = "".join(re.findall(r"```shell-session\n(.*?)```", guide, re.DOTALL)).splitlines()
    commands = [line[2:] for line in lines if line.startswith("$ ")]
    script = "\n".join(["set -e; trap 'kill $(jobs -p)' EXIT", *commands])
    script = script.replace("nlpext ", f"'{sys.executable}' -m spacy_nlpext ")
    (tmp_path / "assets").symlink_to(root / "assets")
    done = subprocess.run(
        ["bash", "-c", script.replace("5005", str(free_port()))],
        cwd=tmp_path,
        env=os.environ | {"no_proxy": "*"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    assert [line for line in lines if line[:2] != "$ " and line not in done.stdout] == []
