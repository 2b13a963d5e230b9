"""`assignable serve`: the endpoint and the upload page."""

import argparse

from assignable.cli.arguments import Subparsers, positive_int, whole_number

_EXAMPLES = """\
examples:
  assignable serve                        the champion of the workspace in this folder
  assignable serve line4.assignable --port 8080 --workers 2
  ASSIGNABLE_TOKEN=... assignable serve line4 --host 0.0.0.0
"""


def register(subparsers: Subparsers) -> None:
    parser = subparsers.add_parser(
        "serve",
        help="serve a model over HTTP, with a page for uploads",
        description="Serve a model over HTTP, with a page for uploads. A new champion is taken up at once.",
        epilog=_EXAMPLES,
    )
    parser.add_argument(
        "model",
        metavar="DIR|MODEL",
        nargs="?",
        default=".",
        help="a workspace (default: here) or a saved model",
    )
    parser.add_argument(
        "--host", default="127.0.0.1", help="default 127.0.0.1; any other needs a token in ASSIGNABLE_TOKEN"
    )
    parser.add_argument(
        "--port", metavar="N", type=whole_number, default=3000, help="default 3000; 0 takes a free one"
    )
    parser.add_argument("--workers", metavar="N", type=positive_int, help="processes that answer (default 1)")
    parser.set_defaults(run=_serve)


def _serve(args: argparse.Namespace) -> None:
    from pathlib import Path

    from assignable_serving.launch import serve

    def announce(url: str) -> None:
        print(f"Serving on {url}\n  Drop a file there, or see {url}/docs. Ctrl+C stops.", flush=True)

    serve(Path(args.model), args.host, args.port, args.workers, announce)
