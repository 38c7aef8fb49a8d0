"""An anchor for each term of the glossary, whose source stays plain Markdown."""

from docutils import nodes
from sphinx.application import Sphinx


def anchor_terms(app: Sphinx, tree: nodes.document) -> None:
    if app.env.docname != "book/glossary":
        return
    for entry in list(tree.findall(nodes.paragraph)):
        if entry.astext().startswith("A B C "):
            entry["classes"].append("letters")
        first = next((child for child in entry.children if child.astext()), None)
        if isinstance(first, nodes.strong) and isinstance(entry.parent, nodes.section):
            anchor = nodes.make_id(f"term {first.astext()}")
            entry["ids"].append(anchor)
            entry["classes"].append("term")
            link = f'<a class="headerlink" href="#{anchor}" title="Link to this term">#</a>'
            entry += nodes.raw("", link, format="html")
