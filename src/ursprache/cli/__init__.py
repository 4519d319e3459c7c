"""The command line: flags in, text out."""

import gc
import io
import os
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from ursprache.cli.flags import as_flags
from ursprache.commands import COMMANDS
from ursprache.core.errors import UrspracheError
from ursprache.core.parsing import texts
from ursprache.core.version import __version__


def _shown(default: object) -> str | None:
    """Leave out of the help the defaults that only say that an option is not given."""
    return None if isinstance(default, bool) else " ".join(texts(default)) or None


def build_app() -> App:
    """Assemble the commands. They import nothing heavy until they run."""
    app = App(
        name="ursprache",
        help="Infer how features of languages change, and what proto-languages were like.",
        version=__version__,
        default_parameter=Parameter(
            negative=(), allow_leading_hyphen=False, consume_multiple=True, show_default=_shown
        ),
        suppress_keyboard_interrupt=False,
        result_action="return_value",
    )
    for order, name in enumerate(COMMANDS):
        app.command(as_flags(name), name=name, sort_key=order)
    return app


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status: 2 for bad input, 130 if interrupted."""
    # The matrices are small, and idle threads of the linear algebra library would spin beside the workers.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and tables make many objects that stay, and searching them for cycles slows a short run.
    gc.set_threshold(100_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        build_app()(arguments, exit_on_error=False)
    except CycloptsError:
        return 2
    except (UrspracheError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130
    return 0
