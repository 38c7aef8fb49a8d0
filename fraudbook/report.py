"""One HTML file of words, tables and figures, for someone who will not open a notebook."""

import base64
import io
from collections.abc import Collection, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import TypeAlias

import pandas as pd
from IPython.display import HTML
from matplotlib.figure import Figure

from fraudbook.privacy import mask_identifiers, mask_text
from fraudbook.sources import write_whole

Part: TypeAlias = str | pd.DataFrame | tuple[Figure, str] | HTML
# The policy lets the page load nothing, so opening it tells nobody anything.
PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width,initial-scale=1">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{title}</title><style>
body {{font:16px/1.5 system-ui,sans-serif;color:#222;background:#fff;
 max-width:76em;margin:auto;padding:1em}}
h2 {{margin-top:1.8em;border-bottom:2px solid #332288}} p {{max-width:46em}}
img {{width:100%;max-width:44em}} .table {{overflow-x:auto;margin:1em 0}}
.table table {{border-collapse:collapse;font-size:.88em;font-variant-numeric:tabular-nums}}
.table :is(th,td) {{padding:.3em .6em;text-align:left;vertical-align:top;
 border-bottom:1px solid #ccc}} .table td {{white-space:nowrap}}
.prose td:last-child {{white-space:normal;min-width:24em}}
</style></head><body><main><h1>{title}</h1>
{body}
</main></body></html>
"""


def write_report(
    path: str | Path,
    title: str,
    sections: Mapping[str, Sequence[Part]],
    whole: Collection[str] = (),
) -> None:
    """Write a new page that needs no other file and no network, with a heading for each section.

    A part is a paragraph, a table, a figure with its description, or `IPython.display.HTML` such as
    a slider. Only that last is taken as markup. Identifiers are masked as by `mask_identifiers`,
    except in the columns listed in `whole`.

    >>> from tempfile import mkdtemp
    >>> path = Path(mkdtemp(), "report.html")
    >>> write_report(path, "Alerts", {"Queue": [pd.DataFrame({"card": ["4111<b>x"]})]})
    >>> "…&lt;b&gt;x" in path.read_text(encoding="utf-8")
    True
    """
    path = Path(path).expanduser()
    if path.exists():
        raise ValueError(f"{path} exists already. Choose another name, or delete it first.")
    body = []
    for heading, parts in sections.items():
        body += [f"<h2>{_text(heading)}</h2>", *(_markup(part, whole) for part in parts)]
    write_whole(path, PAGE.format(title=_text(title), body="\n".join(body)).encode())


def _text(words: str) -> str:
    return escape(mask_text(words))


def _markup(part: Part, whole: Collection[str]) -> str:
    if isinstance(part, HTML):
        return part.data
    if isinstance(part, pd.DataFrame):
        labelled = not pd.api.types.is_integer_dtype(part.index) or part.index.name is not None
        table = mask_identifiers(part, whole).to_html(index=labelled, border=0, na_rep="")
        wordy = part.size and max(len(str(cell)) for cell in part.iloc[:, -1]) > 40
        return f'<div class="table{" prose" if wordy else ""}" tabindex="0">{table}</div>'
    if isinstance(part, tuple):
        figure, description = part
        figure.savefig(picture := io.BytesIO(), format="png", dpi=160, facecolor="white")
        source = base64.b64encode(picture.getvalue()).decode()
        return f'<img alt="{_text(description)}" src="data:image/png;base64,{source}">'
    return f"<p>{_text(part)}</p>"
