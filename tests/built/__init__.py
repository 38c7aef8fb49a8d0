"""Tests of what `make book` builds, and of JupyterLab, as their users meet them."""
