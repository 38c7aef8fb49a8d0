"""The ULB card data, collected by Worldline and the Université Libre de Bruxelles."""

import gzip
import hashlib
import io
import os
import zipfile
import zlib
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pooch

from fraudbook.table import identical_rows

CLOCK, LABEL = "Time", "Class"
URLS = (
    "https://storage.googleapis.com/download.tensorflow.org/data/creditcard.csv",
    "https://zenodo.org/api/records/7395559/files/creditcard.csv/content",
)
SHA256 = "76274b691b16a6c49d3f159c883398e03ccd6d1ee12d9d8ee38f4b4b98551a89"
SIZE = 150_828_752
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
        return pd.read_parquet(path, page_checksum_verification=True)
    except (OSError, ValueError):
        raise ValueError(f"{path} is damaged. To replace it, run: fraudbook data") from None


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
    target = ulb_path()
    target.parent.mkdir(parents=True, exist_ok=True)
    # Each attempt works in its own folder and ends in one atomic rename, so an interrupted or
    # simultaneous attempt never leaves half a file in place.
    with TemporaryDirectory(dir=target.parent, prefix="partial-") as scratch:
        content = _download(Path(scratch)) if source is None else _verified(Path(source))
        frame = pd.read_csv(io.BytesIO(content), dtype={CLOCK: float})
        draft = Path(scratch) / target.name
        frame.to_parquet(draft, write_page_checksum=True)
        draft.replace(target)
    return target


def _download(folder: Path) -> bytes:
    mirror = os.environ.get("FRAUDBOOK_ULB_URL")
    cause = "no connection"
    for url in [mirror] if mirror else URLS:
        file = folder / "creditcard.csv"
        try:
            pooch.HTTPDownloader(progressbar=True, timeout=20, chunk_size=2**16)(url, file, None)
            return _verified(file)
        except ValueError:
            cause = "the copy sent was corrupt"
        except OSError as error:
            if getattr(error, "response", None) is not None:
                cause = "the server refused"
    raise ConnectionError(f"The ULB data could not be downloaded: {cause}. {HOW_TO_GET}")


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
