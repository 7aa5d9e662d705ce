"""The `flowviz` command. With no subcommand it serves the dashboard."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module

from flowviz.errors import FlowvizError

# Each is a module here with `add_arguments(parser)` and `run(arguments)`, imported only when it is used.
COMMANDS = {
    "serve": "open the dashboard (the default)",
    "plot": "draw contour maps to SVG, PDF or PNG",
    "modes": "find the populations in many channels at once",
    "spillover": "compute a spillover matrix or spectra from single-stain controls",
    "apply": "write a saved experiment’s tables and figure for new tubes",
    "export": "write a population's events as FCS or CSV, or save an experiment as one file",
    "flowjo": "compare a FlowJo workspace's saved counts with ours",
}


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        # Windows gives redirected output a code page that lacks "−" and most of the world's letters.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    words = list(sys.argv[1:] if argv is None else argv)
    named = bool(words) and words[0] in COMMANDS
    name = words.pop(0) if named else "serve"
    listing = "\n".join(f"  flowviz {command:10}{purpose}" for command, purpose in COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog=f"flowviz {name}" if named else "flowviz",
        description=COMMANDS[name] if named else f"commands:\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    command = import_module(f"{__name__}.{name}")
    command.add_arguments(parser)
    try:
        command.run(parser.parse_args(words))
    except (FlowvizError, OSError) as error:
        print(f"flowviz: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130  # as shells report Ctrl+C
    return 0
