"""Where the built site is, what it holds, and how to open a page of it."""

from tools.chapters import ROOT, SCRIPTS

SITE = ROOT / "_build" / "html"
CHAPTERS = [f"notebooks/{script.stem}.html" for script in SCRIPTS]
PAGES = [f"book/{page.stem}.html" for page in sorted(ROOT.glob("book/*.md"))] + CHAPTERS
WIDE, PHONE = {"width": 1400, "height": 900}, {"width": 375, "height": 700}


def visit(page, url):
    page.goto(url)
    page.evaluate("window.MathJax?.startup?.promise")
    page.evaluate("document.querySelectorAll('article details').forEach(d => d.open = true)")
    # Unfolded code fades in, and has too little contrast until it has.
    page.wait_for_function("document.getAnimations().every(a => a.playState != 'running')")
