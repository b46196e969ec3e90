"""Fetch some files of a repository at a pinned commit."""

import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from spacy_nlpext.core.errors import DataError


def download(folder: Path, repository: str, commit: str, paths: Sequence[str]) -> Path:
    """Check `paths` (gitignore patterns) of a GitHub repository out into a new `folder`.

    Only those files are transferred. Git derives the commit's id from their content, so a file
    that differs from the pinned one fails the checkout.
    """
    url = f"https://github.com/{repository}"
    folder.mkdir()
    for arguments in (
        ["init", "--quiet"],
        ["remote", "add", "origin", url],
        ["sparse-checkout", "set", "--no-cone", *(f"/{path}" for path in paths)],
        ["fetch", "--quiet", "--depth=1", "--filter=blob:none", "origin", commit],
        ["-c", "core.autocrlf=false", "-c", "core.eol=lf", "checkout", "--quiet", commit],
    ):
        done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True)
        # A checkout that lacks a file says so, but may exit with 0.
        if done.returncode or "error:" in done.stderr:
            raise DataError(f"cannot download {url} at {commit}: {done.stderr.strip()}")
    shutil.move(folder / ".git", folder.with_suffix(".git"))
    return folder
