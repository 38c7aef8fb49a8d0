"""Pandoc, run so that a formula or an image that it cannot take stops the build."""

import subprocess
from pathlib import Path

import pypandoc


def pandoc(text: str, folder: Path, *options: str) -> str:
    command = [pypandoc.get_pandoc_path(), "--fail-if-warnings", "--wrap=none", *options]
    run = subprocess.run(command, input=text, cwd=folder, capture_output=True, encoding="utf-8")
    if run.returncode:
        raise RuntimeError(f"Pandoc could not convert the book:\n{run.stderr}")
    return run.stdout
