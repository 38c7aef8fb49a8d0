"""The `fraudbook` command. Each part imports late, so that `check` survives a broken library."""

import argparse
import subprocess
import sys
from collections.abc import Iterable, Sequence
from importlib.util import find_spec
from pathlib import Path


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line, and return its exit status."""
    parser = argparse.ArgumentParser(prog="fraudbook", description="Tools for the book.")
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    data = commands.add_parser("data", help="get the ULB data that Part IV needs")
    data.add_argument(
        "--from", dest="source", type=Path, metavar="FILE", help="a local CSV, gz or Kaggle zip"
    )
    data.set_defaults(run=_data)
    check = commands.add_parser("check", help="test that this machine can run the chapters")
    check.set_defaults(run=_check)
    lab = commands.add_parser("lab", help="open your own copies of the chapters in JupyterLab")
    lab.add_argument("folder", type=Path, nargs="?", default="my-chapters", metavar="DIR")
    lab.add_argument(
        "--refresh",
        type=int,
        nargs="+",
        default=[],
        metavar="CHAPTER",
        help="set your copy aside, and take a fresh one",
    )
    lab.add_argument("--no-open", action="store_true", help="only write the copies")
    lab.set_defaults(run=_lab)
    workshop = commands.add_parser("workshop", help="write a learner's notebooks and slides")
    workshop.add_argument("folder", type=Path, metavar="DIR")
    workshop.add_argument(
        "--track",
        metavar="NAME",
        help="90-minutes, one-day, two-days or practitioners; by default, every chapter",
    )
    workshop.add_argument(
        "--solutions",
        action=argparse.BooleanOptionalAction,
        help="hand the solutions out, or hold them back; the folder remembers which",
    )
    workshop.set_defaults(run=_workshop)
    _add_capstone(commands.add_parser("capstone", help="set or grade the closing contest"))
    book = commands.add_parser("book", help="write out the book's sources and build the site")
    book.add_argument("folder", type=Path, metavar="DIR")
    book.set_defaults(run=_book)

    arguments = parser.parse_args(argv)
    try:
        return arguments.run(arguments)
    except (OSError, ValueError) as error:
        print(f"fraudbook: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("fraudbook: interrupted.", file=sys.stderr)
        return 130


def _add_capstone(parser: argparse.ArgumentParser) -> None:
    steps = parser.add_subparsers(title="steps", required=True, metavar="STEP")
    new = steps.add_parser("new", help="write the learners' data and starter notebook")
    new.add_argument("folder", type=Path, metavar="DIR")
    new.set_defaults(run=_new_capstone)
    grade = steps.add_parser("grade", help="turn a folder of CSV files into a leaderboard")
    grade.add_argument("folder", type=Path, metavar="DIR")
    grade.add_argument("--save", type=Path, metavar="FILE", help="also write it to a new CSV file")
    grade.set_defaults(run=_grade_capstone)
    for step in (new, grade):
        step.add_argument("--seed", type=int, help="the instructor's secret; alone, leave it out")


def _data(arguments: argparse.Namespace) -> int:
    from fraudbook.ulb import load_ulb, remove_leftovers, store_ulb, ulb_path

    if arguments.source is None and ulb_path().exists():
        try:
            load_ulb()
        except ValueError as damage:
            print(damage, flush=True)
        else:
            remove_leftovers()
            print(f"The ULB data is already in {ulb_path()}")
            return 0
    print(f"The ULB data is verified and stored in {store_ulb(arguments.source)}")
    return 0


def _check(arguments: argparse.Namespace) -> int:
    from fraudbook.cli.health import check_machine

    if not check_machine():
        return 1
    from fraudbook.ulb import load_ulb, ulb_path

    if ulb_path().exists():
        load_ulb()  # raises if the copy is damaged
    print("Ready." if ulb_path().exists() else "Ready. For Part IV only, also run: fraudbook data")
    if not find_spec("torch"):
        print("For chapter 26 only, also install PyTorch: see the Set-up page.")
    return 0


def _workshop(arguments: argparse.Namespace) -> int:
    from fraudbook.cli.workshop import write_workshop

    for note in write_workshop(arguments.folder, arguments.track, arguments.solutions):
        print(note)
    print(f'The workshop is ready. Run jupyter lab "{arguments.folder}", and open start.ipynb.')
    return 0


def _lab(arguments: argparse.Namespace) -> int:
    from fraudbook.cli.lab import write_copies

    for note in write_copies(arguments.folder, arguments.refresh):
        print(note)
    print(f"Your copies are in {arguments.folder.resolve()}", flush=True)
    if not arguments.no_open:
        from jupyterlab.labapp import LabApp

        root = f"--ServerApp.root_dir={arguments.folder.resolve()}"
        LabApp.launch_instance([root, "--LabApp.default_url=/lab/tree/start.ipynb"])
    return 0


def _new_capstone(arguments: argparse.Namespace) -> int:
    from fraudbook.cli.capstone.task import write_task

    _say_kept(write_task(arguments.folder, arguments.seed))
    print(f'The capstone is ready. Run jupyter lab "{arguments.folder}", and open starter.ipynb.')
    if arguments.seed is not None:
        print("Keep the seed: grading needs it, and it is not in the folder.")
    return 0


def _grade_capstone(arguments: argparse.Namespace) -> int:
    from fraudbook.cli.capstone.leaderboard import grade

    grade(arguments.folder, arguments.seed, arguments.save)
    return 0


def _book(arguments: argparse.Namespace) -> int:
    from fraudbook.cli.folder import Folder
    from fraudbook.sources import book_sources

    if not all(map(find_spec, ["jupyter_book", "pypandoc", "typst"])):
        raise ValueError('Building the site needs the book extra: pip install ".[book]"')
    _say_kept(Folder(arguments.folder).update(book_sources()))
    if b"fraudbook_press" not in (arguments.folder / "_config.yml").read_bytes():
        raise ValueError("_config.yml is another edition's. Make your changes in a fresh copy.")
    build = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build"]
    options = ["--warningiserror", "--keep-going", "--quiet"]
    return subprocess.run([*build, *options, arguments.folder.resolve()]).returncode


def _say_kept(names: Iterable[str]) -> None:
    from fraudbook.sources import KEPT

    for name in names:
        print(KEPT.format(name))
