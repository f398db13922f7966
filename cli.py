"""The `throughline` command. Heavy imports wait until a command needs them, so that `--help` is instant."""

import argparse
import json
import sys
from codecs import BOM_UTF8
from pathlib import Path
from typing import TYPE_CHECKING, Any

from components.server import commands
from core.errors import InputError
from core.incidents.options import ReadOptions, pairs
from core.series.settings import CORE_SIZES, LINKAGES, METHODS, SOLVERS, DetectionSettings
from core.words import counted

if TYPE_CHECKING:
    from core.geography.layers import LayerKind
    from core.incidents.table import Incidents
    from core.storage.workspace import Workspace

Arguments = argparse.Namespace
_LAYER_KINDS: tuple["LayerKind", ...] = ("streets", "transit", "population", "water")


class _Reporter:
    """Writes each step of long work to stderr, once."""

    step = ""

    def __call__(self, share_done: float, step: str) -> None:
        if step != self.step:
            self.step = step
            _say(f"{share_done:4.0%} {step}")


def _say(words: str) -> None:
    print(words, file=sys.stderr)


def _read_options(args: Arguments) -> ReadOptions:
    from core.incidents.lookups import read_code_book, read_groups

    return ReadOptions(
        crs=args.crs,
        columns=pairs(args.column, "--column"),
        where=pairs(args.where, "--where"),
        day_first=args.day_first,
        code_book=read_code_book(args.code_book) if args.code_book else {},
        groups=read_groups(args.groups) if args.groups else {},
        people=args.people,
        time_zone=args.time_zone,
        trust_places=args.trust_places,
    )


def _read(path: Path, options: ReadOptions) -> "Incidents":
    from core.incidents.reading import read_incidents

    reading = read_incidents(path, options)
    _say(f"{path.name}: kept {reading.report.kept:,} of {counted(reading.report.rows, 'row')}.")
    for remark in reading.report.notes:
        _say(remark)
    return reading.incidents


def _incidents_and_training(args: Arguments) -> tuple["Incidents", "Incidents | None"]:
    from core.incidents.lookups import with_labels
    from core.series.labels import has_labels

    options = _read_options(args)
    incidents = _read(args.file, options)
    training = _read(args.train, options) if args.train else None
    if args.labels:
        training = with_labels(incidents if training is None else training, args.labels)
    if training is not None and not has_labels(training):
        raise InputError("The training file names no series; give it a `series` column, or add --labels FILE.")
    return incidents, training


def _check(args: Arguments) -> None:
    from core.incidents.reading import read_incidents
    from core.reports.incident_table import write_clean

    reading = read_incidents(args.file, _read_options(args))
    if args.out:
        write_clean(reading.incidents, args.out)
    print(json.dumps(reading.report.as_dict(), indent=2))


def _detect(args: Arguments) -> None:
    from core.series.detection import detect, series_table

    names = ("method", "linkage", "d", "core_size", "threshold", "density", "solver")
    settings = DetectionSettings(**{name: getattr(args, name) for name in names if getattr(args, name) is not None})
    incidents, training = _incidents_and_training(args)
    candidates = detect(incidents, settings, training, _Reporter())
    _write(series_table(candidates), args.out)
    _say(f"{counted(len(candidates), 'candidate')} among {counted(len(incidents.located()), 'incident')}.")


def _similar(args: Arguments) -> None:
    from core.incidents.lookups import read_queries
    from core.series.evidence.model import search_file
    from core.series.evidence.weighing import rank_similar

    if args.top < 1:
        raise InputError("--top must be 1 or more.")
    queries = read_queries(args.queries)
    model = search_file(*_incidents_and_training(args), _Reporter())
    _write(rank_similar(model, queries, args.top, _Reporter()), args.out)


def _write(table: Any, path: Path) -> None:
    from core.reports.spreadsheets import to_csv

    path.write_bytes(to_csv(table).removeprefix(BOM_UTF8))  # scripts would read the mark as part of a name


def _profile(args: Arguments) -> None:
    from core.geography.layer_files import read_layer
    from core.incidents.sites import read_sites
    from core.profiling.batch import write_surfaces
    from core.profiling.settings import ProfileSettings

    names = ("model", "metric", "decay", "buffer_m", "f", "g", "stretch", "bearing_deg", "anchors")
    settings = ProfileSettings(**{name: getattr(args, name) for name in names if getattr(args, name) is not None})
    sites = read_sites(args.file, _read_options(args))
    layers = {
        kind: read_layer(path, kind, args.population_field if kind == "population" else None)
        for kind in _LAYER_KINDS
        if (path := getattr(args, kind))
    }
    if dropped := sites.attrs["dropped"]:
        _say(f"{counted(dropped, 'row')} left out for having no usable place.")
    for remark in (*sites.attrs["notes"], *write_surfaces(sites, args.out, settings, layers, _Reporter())):
        _say(remark)


def _serve(args: Arguments) -> None:
    def prepare(workspace: "Workspace") -> Any:
        from app import server
        from core.demo.install import install_demo

        install_demo(workspace, _Reporter())
        return server

    commands.serve(args, prepare)


def _file_command(subparsers: Any, name: str, run: Any, about: str, out: str) -> argparse.ArgumentParser:
    parser = subparsers.add_parser(name, help=about, description=about)
    parser.set_defaults(run=run)
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--out", type=Path, metavar=out, required=name != "check")
    reading = parser.add_argument_group("reading the file")
    reading.add_argument("--crs", metavar="EPSG:N", help="the system of projected coordinates, by code or name")
    reading.add_argument("--column", action="append", metavar="ROLE=NAME", help="give a column its role")
    reading.add_argument("--where", action="append", metavar="COLUMN=VALUE", help="keep only these rows")
    order = reading.add_mutually_exclusive_group()
    order.add_argument("--day-first", action="store_const", const=True, help="03/04 is 3 April")
    order.add_argument("--month-first", action="store_const", const=False, dest="day_first", help="03/04 is March 4")
    reading.add_argument("--time-zone", metavar="NAME", help="local zone for times that carry a UTC offset")
    reading.add_argument("--code-book", type=Path, metavar="FILE", help="words for the codes in M.O. lists")
    reading.add_argument("--groups", type=Path, metavar="FILE", help="related M.O. values: field, value, group")
    reading.add_argument("--trust-places", action="store_true", help="use far outliers and very crowded points")
    reading.add_argument("--people", action="store_true", help="score suspect and victim number, sex, age, vehicle")
    return parser


def _add_series_commands(subparsers: Any) -> None:
    detect = _file_command(subparsers, "detect", _detect, "Find candidate series.", "SERIES.csv")
    detect.add_argument("--method", choices=METHODS, help="default: evidence")
    detect.add_argument("--linkage", choices=LINKAGES, help="for hac and nn")
    cores = detect.add_argument_group("cores method (defaults come from the data)")
    cores.add_argument("--d", type=int, help="defining features a core needs")
    cores.add_argument("--core-size", type=int, choices=CORE_SIZES)
    cores.add_argument("--threshold", type=float, help="similarity that makes an edge, 0 to 1")
    cores.add_argument("--density", type=float, help="share of its edges that a core needs")
    cores.add_argument("--solver", choices=SOLVERS)
    similar = _file_command(subparsers, "similar", _similar, "Rank the incidents most like each query.", "RANKED.csv")
    similar.add_argument("--queries", type=Path, metavar="Q.csv", required=True, help="query_id, incident_id")
    similar.add_argument("--top", type=int, default=50, help="incidents a query (default: 50)")
    for parser in (detect, similar):
        parser.add_argument("--train", type=Path, metavar="LABELLED.csv", help="past incidents with a series column")
        parser.add_argument("--labels", type=Path, metavar="FILE", help="incident-to-offender links to learn from")


def _add_profile_command(subparsers: Any) -> None:
    about = "Map where each series' offender is likely based."
    parser = _file_command(subparsers, "profile", _profile, about, "SURFACES.parquet")
    parser.add_argument("--model", choices=("auto", "rossmo", "bayes"), help="default: auto")
    for kind in _LAYER_KINDS:
        parser.add_argument(f"--{kind}", type=Path, metavar="LAYER")
    parser.add_argument("--population-field", metavar="NAME", help="the layer's count of residents")
    fixed = parser.add_argument_group("behaviour fixed by hand (otherwise inferred)")
    fixed.add_argument("--metric", help="manhattan, euclidean, stretched, network or travel_time")
    fixed.add_argument("--decay", help="power, exponential, truncated_exponential, normal, lognormal or linear")
    fixed.add_argument("--buffer", type=float, dest="buffer_m", metavar="METRES")
    fixed.add_argument("--f", type=float, help="Rossmo's exponent outside the buffer")
    fixed.add_argument("--g", type=float, help="Rossmo's exponent inside the buffer")
    fixed.add_argument("--stretch", type=float, help="cost of a metre along the bearing, 0.05 to 1")
    fixed.add_argument("--bearing", type=float, dest="bearing_deg", metavar="DEGREES")
    fixed.add_argument("--anchors", type=int, choices=(1, 2, 3))


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> Any:
        raise InputError(f"{message[0].upper()}{message[1:]}; see `{self.prog} --help`.")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="throughline", description="Find crime series and where to look. With no command: serve.")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    serve = subparsers.add_parser("serve", help="Open the app.")
    serve.set_defaults(run=_serve)
    commands.add_serve_options(serve)
    _file_command(subparsers, "check", _check, "Report how a file reads.", "CLEAN.csv")
    _add_series_commands(subparsers)
    _add_profile_command(subparsers)
    commands.add_to(subparsers)
    return parser


def _check_output(args: Arguments) -> None:
    """Before long work, not after it; and never over an input."""
    paths = {name: path for name, path in vars(args).items() if isinstance(path, Path)}
    if (out := paths.pop("out", None)) is None:
        return
    if out.is_dir() or not out.parent.is_dir():
        raise InputError(f"Nothing can be written to {out}; give --out a file name in a folder that exists.")
    if out.exists() and any(path.exists() and out.samefile(path) for path in paths.values()):
        raise InputError(f"{out} is also an input and would be lost; give --out another name.")


def main(arguments: list[str] | None = None) -> None:
    """Run a command. A fault that the user can mend is one sentence on stderr and exit status 2."""
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("-h", "--help")):
        arguments = ["serve", *arguments]
    try:
        args = _parser().parse_args(arguments)
        _check_output(args)
        args.run(args)
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        from core.storage.faults import explain

        sentence = explain(error)
        if sentence is None and isinstance(error, OSError):
            sentence = f"{error.filename or 'A file'} cannot be used ({error.strerror}); check its name and rights."
        if sentence is None:
            raise
        _say(sentence)
        sys.exit(2)


if __name__ == "__main__":
    main()
