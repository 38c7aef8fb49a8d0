name: Book

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    outputs:
      colab: ${{ steps.colab.outputs.artifact-id }}
    env:
      FRAUDBOOK_DATA: ${{ github.workspace }}/.cache/ulb
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: requirements*.txt
      - uses: actions/cache@v5
        with:
          path: ${{ env.FRAUDBOOK_DATA }}
          key: ulb-${{ hashFiles('fraudbook/ulb.py') }}
      - run: make data
      - run: make lint
      - run: make deep INDEX=https://download.pytorch.org/whl/cpu
      - run: make test TEST_OPTIONS=--no-skips
      - run: make book
      - run: make browser-test
      - run: make wheel-test
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html
      - uses: actions/upload-artifact@v6
        id: colab
        with:
          name: colab
          path: _build/html/colab
          if-no-files-found: ignore

  colab-versions:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: make colab-test TESTS="tests fraudbook $(echo notebooks/{05,08,11}_*.ipynb)"

  # These have not been run yet, so publishing does not wait for them.
  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
          cache: pip
      - if: runner.os == 'macOS'
        run: brew install libomp
      - run: python -m pip install -r requirements.txt
      - run: fraudbook check
      - run: python -m pytest tests fraudbook notebooks/01_first_detector.ipynb

  publish:
    if: github.event_name == 'push'
    needs: test
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v5

  # Colab opens notebooks only from GitHub. There are copies for it once repository.url is set.
  colab-copies:
    if: github.event_name == 'push' && needs.test.outputs.colab
    needs: test
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
      - run: git switch --orphan colab
      - uses: actions/download-artifact@v7
        with:
          name: colab
      - run: |
          git add .
          git -c user.name=github-actions -c user.email= commit --message "Publish the copies for Colab"
          git push --force origin colab
