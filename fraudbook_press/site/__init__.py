"""The Sphinx extension that `_config.yml` names. It shapes the pages, then adds all the rest."""

from pathlib import Path

from sphinx.application import Sphinx

from fraudbook.cli.cells import read_cells
from fraudbook.sources import write_whole
from fraudbook_press import gathered
from fraudbook_press.built_pages import built_pages
from fraudbook_press.editions import write_editions
from fraudbook_press.site import chapter_pages, glossary, launch, search
from fraudbook_press.slides import slide_files


def fill_placeholders(app: Sphinx, docname: str, source: list[str]) -> None:
    if docname.startswith("book/") and gathered.PLACEHOLDER.search(source[0]):
        app.env.note_reread()  # the page changes whenever a chapter or a benchmark does
        source[0] = gathered.fill(source[0], Path(app.srcdir))


def finish(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.name != "html":
        return
    root, site = Path(app.srcdir), Path(app.outdir)
    pages = built_pages(root, site)
    chapters = {
        f"{Path(page.name).name}.ipynb": read_cells((root / f"{page.name}.ipynb").read_bytes())
        for page in pages
        if page.name.startswith("notebooks/")
    }
    files = search.index_files(pages) | chapter_pages.saveable_sources(site)
    files |= slide_files(chapters, (root / "book" / "teaching.md").read_text(encoding="utf-8"))
    files |= launch.colab_files(app, chapters)
    for name, content in files.items():
        write_whole(site / name, content)
    write_editions(pages, site)


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("config-inited", launch.switch_buttons)
    app.connect("source-read", fill_placeholders)
    app.connect("source-read", chapter_pages.prepare_chapter)
    app.connect("doctree-read", chapter_pages.let_formulas_stack, priority=400)
    app.connect("doctree-read", glossary.anchor_terms)
    app.connect("html-page-context", chapter_pages.load_plotly_where_needed)
    # After the theme's own handler, which makes the buttons.
    app.connect("html-page-context", launch.aim_buttons, priority=600)
    app.connect("build-finished", finish)
    return {"parallel_read_safe": True}
