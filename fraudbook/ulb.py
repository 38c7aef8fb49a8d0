"""The ULB card data, collected by Worldline and the Université Libre de Bruxelles."""

import gzip
import hashlib
import io
import os
import shutil
import time
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import pooch
import requests

from fraudbook.sources import remove_drafts, write_whole
from fraudbook.table import identical_rows

CLOCK, LABEL = "Time", "Class"
URLS = (
    "https://storage.googleapis.com/download.tensorflow.org/data/creditcard.csv",
    "https://zenodo.org/api/records/7395559/files/creditcard.csv/content",
)
SHA256 = "76274b691b16a6c49d3f159c883398e03ccd6d1ee12d9d8ee38f4b4b98551a89"
SIZE = 150_828_752
ROWS = 284_807
COLUMNS = [CLOCK, *(f"V{number}" for number in range(1, 29)), "Amount", LABEL]
HEADERS = {"User-Agent": "fraudbook"}  # Zenodo has blocked the agent that Requests sends
PAUSES = (0, 1, 3)  # seconds before each try of the addresses
HOW_TO_GET = (
    "Get creditcard.csv from Kaggle (mlg-ulb/creditcardfraud) or from a colleague, "
    "then run: fraudbook data --from FILE"
)


def ulb_path() -> Path:
    """Return where the Parquet copy belongs: in `FRAUDBOOK_DATA`, or the user's cache folder."""
    folder = os.environ.get("FRAUDBOOK_DATA") or pooch.os_cache("fraudbook")
    return Path(folder).expanduser() / "creditcard.parquet"


def load_ulb() -> pd.DataFrame:
    """Return the 284,807 ULB payments under their own headings: Time, V1 to V28, Amount, Class.

    The first call downloads 151 MB, unless `fraudbook data` has already stored the file. With no
    network it raises a `ConnectionError` that says how to get it.

    >>> load_ulb().shape
    (284807, 31)
    """
    path = ulb_path() if ulb_path().exists() else store_ulb()
    try:
        ulb = pd.read_parquet(path, page_checksum_verification=True)
    except PermissionError:
        raise
    except (OSError, ValueError):
        damage = "it is cut short or corrupt"
    else:
        if len(ulb) == ROWS and list(ulb) == COLUMNS:
            return ulb
        damage = "its columns differ" if len(ulb) == ROWS else f"it has {len(ulb)} rows, not {ROWS}"
    raise ValueError(f"{path} is damaged: {damage}. The command `fraudbook data` replaces it.")


def twin_groups(ulb: pd.DataFrame) -> np.ndarray:
    """Return a number for each row, which twins share. Use it as `groups`.

    Rows are twins when their inputs differ in nothing but `Time`, because a model that ignores the
    clock cannot tell them apart.

    >>> twin_groups(pd.DataFrame({"Time": [0, 5, 9], "V1": [1.5, 2.0, 1.5]})).tolist()
    [0, 1, 0]
    """
    return identical_rows(ulb.drop(columns=[CLOCK, LABEL], errors="ignore"))


def store_ulb(source: str | Path | None = None) -> Path:
    """Verify the ULB file and keep it as Parquet. `source` is a CSV, gz or zip; None downloads."""
    ulb_path().parent.mkdir(parents=True, exist_ok=True)  # fail before the download, not after
    content = _download() if source is None else _verified(Path(source))
    # The default engine of pandas 2 gets some last digits wrong, so copies would differ.
    frame = pd.read_csv(io.BytesIO(content), dtype={CLOCK: float}, engine="pyarrow")
    try:
        write_whole(ulb_path(), frame.to_parquet(write_page_checksum=True))
    except OSError as error:
        raise OSError(f"{error} To use another folder, set FRAUDBOOK_DATA.") from None
    remove_leftovers()
    return ulb_path()


def remove_leftovers() -> None:
    """Remove what killed attempts left beside a good copy, version 0.1.0's folders included."""
    remove_drafts(ulb_path())
    for folder in ulb_path().parent.glob("partial-????????/"):
        # The folder may be the user's own, if it holds anything else.
        if {file.name for file in folder.glob("*")} <= {"creditcard.csv", ulb_path().name}:
            shutil.rmtree(folder, ignore_errors=True)


def _download() -> bytes:
    mirror = os.environ.get("FRAUDBOOK_ULB_URL")
    fetch = pooch.HTTPDownloader(progressbar=True, timeout=20, chunk_size=2**16, headers=HEADERS)
    causes = {}
    for pause in PAUSES:
        time.sleep(pause)
        for url in [mirror] if mirror else URLS:
            received = io.BytesIO()
            try:
                fetch(url, received, None)
            except ValueError:
                raise ValueError(f"{url!r} is no web address. Check FRAUDBOOK_ULB_URL.") from None
            except requests.RequestException as error:
                causes[url] = _cause(error)
            else:
                if hashlib.sha256(received.getvalue()).hexdigest() == SHA256:
                    return received.getvalue()
                causes[url] = "the copy sent was corrupt"
    tried = "".join(f"{url}: {cause}. " for url, cause in causes.items())
    raise ConnectionError(f"The ULB data could not be downloaded. {tried}{HOW_TO_GET}")


def _cause(error: requests.RequestException) -> str:
    if error.response is not None:
        return f"the server refused, with status {error.response.status_code}"
    if isinstance(error, requests.exceptions.SSLError):
        return "no secure connection"
    return "no connection, or a broken one"


def _verified(file: Path) -> bytes:
    file = file.expanduser()
    if not file.is_file():
        raise ValueError(f"There is no file at {file}.")
    try:
        content = _unpacked(file)
    except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise ValueError(f"{file} is not a whole {file.suffix} archive: {error}.") from None
    if hashlib.sha256(content).hexdigest() != SHA256:
        raise ValueError(
            f"{file} is not the original ULB file: its SHA-256 differs. It may be cut short, or "
            f"saved again by a spreadsheet. {HOW_TO_GET}"
        )
    return content


def _unpacked(file: Path) -> bytes:
    """Read just past the known size, so that a huge wrong file is refused quickly."""
    suffix = file.suffix.lower()
    if suffix != ".zip":
        with gzip.open(file) if suffix == ".gz" else file.open("rb") as stream:
            return stream.read(SIZE + 1)
    with zipfile.ZipFile(file) as archive:
        for name in archive.namelist():
            if Path(name).name == "creditcard.csv":
                with archive.open(name) as member:
                    return member.read(SIZE + 1)
    raise ValueError(f"{file} holds no creditcard.csv.")
