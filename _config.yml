title: Fraudbook
author: the Fraudbook authors
copyright: "2026"
logo: book/_static/icon.png
html:
  favicon: book/_static/icon.png

repository:
  # The repository's address. Setting it turns on the repository and launch buttons.
  url: ""
  branch: main

only_build_toc_files: true
# only_build_toc_files does not look inside dot-folders such as .venv.
exclude_patterns: [".*", _build, "my-*", "**.ipynb_checkpoints"]

execute:
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [dollarmath, linkify]

sphinx:
  recursive_update: true
  extra_extensions: [sphinx.ext.autodoc, sphinx-mathjax-offline, fraudbook_press.site]
  config:
    language: en_GB
    html_static_path: [book/_static]
    html_css_files: [book.css]
    html_js_files: [book.js, search.js]
    templates_path: [book/_templates]
    html_show_copyright: false
    html_theme_options:
      # Otherwise the search box is doubled, and the menu button is dead on phones.
      navbar_persistent: []
      logo: {text: Fraudbook}
    myst_heading_anchors: 3
    myst_linkify_fuzzy_links: false
    nb_render_markdown_format: myst
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    autodoc_member_order: bysource
    autodoc_typehints: none
    default_role: code
    autodoc_inherit_docstrings: false
    autodoc_default_options:
      # scikit-learn adds these to every estimator.
      exclude-members: set_fit_request, set_score_request
