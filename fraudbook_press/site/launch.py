"""Once `repository.url` is set in `_config.yml`: the launch buttons, and the copies for Colab."""

import copy
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config

from fraudbook.cli.cells import Cells, code_cell, write_cells
from fraudbook.cli.learner_copy import for_readers
from fraudbook.cli.links import change_links
from fraudbook.sources import benchmark_results

COLAB, GITHUB = "https://colab.research.google.com", "https://github.com"
#: Colab opens notebooks only from GitHub, so the workflow puts the site's `colab/` on this branch.
COLAB_BRANCH = "colab"
#: Binder allows 2 GB, of which JupyterLab's server takes some.
BINDER_GIGABYTES = 1.8


def fits_binder() -> list[int]:
    """Return the chapters that need no more memory than Binder has, and no PyTorch."""
    measured = benchmark_results("chapters").iloc[:-1]
    small = measured.loc[measured["peak GB"] <= BINDER_GIGABYTES, "chapter"]
    return [int(name.split(".")[0]) for name in small if not name.startswith("26.")]


def switch_buttons(app: Sphinx, config: Config) -> None:
    options = config.html_theme_options
    address = options.get("repository_url") or ""
    options["use_repository_button"] = options["use_issues_button"] = bool(address)
    binder = {"binderhub_url": "https://mybinder.org", "notebook_interface": "jupyterlab"}
    options["launch_buttons"] = binder if address else {}
    if address.startswith(GITHUB):
        options["launch_buttons"]["colab_url"] = COLAB


def aim_buttons(
    app: Sphinx, page: str, template: str, context: dict[str, Any], tree: nodes.document | None
) -> None:
    """Send Colab to the chapter's copy, and offer Binder only where the chapter fits."""
    for group in list(context.get("header_buttons", [])):
        if group.get("label") != "launch-buttons":
            continue
        name, buttons = Path(page).name, {button["text"]: button for button in group["buttons"]}
        if "Colab" in buttons:
            buttons["Colab"]["url"] = f"{_on_colab(app)}/{name}.ipynb"
        if int(name[:2]) not in fits_binder():
            group["buttons"].remove(buttons["Binder"])
        if not group["buttons"]:
            context["header_buttons"].remove(group)


def colab_files(app: Sphinx, chapters: dict[str, Cells]) -> dict[str, bytes]:
    address, branch = _repository(app)
    if not address.startswith(GITHUB):
        return {}

    def absolute(name: str, anchor: str) -> str:
        if name.endswith(".ipynb"):
            return f"{_on_colab(app)}/{name}"
        return f"{address}/blob/{branch}/book/{name}" + (f"#{anchor}" if anchor else "")

    files = {}
    for name, chapter in chapters.items():
        cells = for_readers(copy.deepcopy(chapter))
        change_links(cells, absolute)
        for cell in cells:
            if cell.metadata.get("jupyter", {}).get("source_hidden"):
                cell.metadata["cellView"] = "form"  # Colab's way to fold a cell
                cell.source = cell.source.replace("# ", "# @title ", 1)
        install = code_cell(_install(name, address, branch), "install")
        files[f"colab/{name}"] = write_cells([install, *cells])
    return files


def _install(chapter: str, address: str, branch: str) -> str:
    extra = "[dask]" if chapter.startswith("23_") else ""
    return (
        "# Install the book's package. It accepts Colab's libraries, and so replaces none.\n"
        f'%pip install --quiet "fraudbook{extra} @ git+{address}@{branch}"'
    )


def _repository(app: Sphinx) -> tuple[str, str]:
    options = app.config.html_theme_options
    address = (options.get("repository_url") or "").rstrip("/").removesuffix(".git")
    return address, options.get("repository_branch") or "main"


def _on_colab(app: Sphinx) -> str:
    return f"{_repository(app)[0].replace(GITHUB, f'{COLAB}/github')}/blob/{COLAB_BRANCH}"
