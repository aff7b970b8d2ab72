"""`xindaya serve`: run the HTTP server."""

from pathlib import Path
from typing import Annotated

from typer import Option

import xindaya
from xindaya.cli import options


def serve(
    models: Annotated[
        list[str] | None,
        Option(
            "--model",
            "-m",
            metavar="MODEL",
            help="A model to offer: best, fast, a name, a folder or a GGUF file. "
            "Repeatable. Default: all that are installed.",
        ),
    ] = None,
    host: Annotated[
        str, Option(metavar="H", help="Where to listen. 0.0.0.0 is every network.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", help="0 takes any free port.")] = 5000,
    api_keys: Annotated[
        list[str] | None,
        Option(
            "--api-key", metavar="KEY", envvar="XINDAYA_API_KEYS", help="A key that callers need. Repeatable."
        ),
    ] = None,
    api_key_file: Annotated[Path | None, Option(metavar="FILE", help="More keys, one on each line.")] = None,
    cors_origins: Annotated[
        list[str] | None,
        Option("--cors-origin", metavar="URL", help="A site or an extension that may call it. Repeatable."),
    ] = None,
    allowed_hosts: Annotated[
        list[str] | None,
        Option("--allow-host", metavar="NAME", help="Another name by which callers reach it. Repeatable."),
    ] = None,
    manage_models: Annotated[
        bool | None,
        Option(
            "--manage-models/--no-manage-models",
            show_default=False,
            help="Let every caller, or none, install and remove models. Default: only on this computer.",
        ),
    ] = None,
    memories: options.Memories = None,
    endpoint: options.Endpoint = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
    quiet: options.Quiet = False,
) -> None:
    """Serve the workbench, and translation over HTTP.

    It speaks the protocols of LibreTranslate and DeepL, and one of its own under /api.
    """
    keys = [*(api_keys or ()), *(_read_keys(api_key_file) if api_key_file else ())]
    xindaya.serve(
        *models or (),
        host=host,
        port=port,
        api_keys=keys,
        cors_origins=cors_origins or (),
        allowed_hosts=allowed_hosts or (),
        memory=memories or (),
        device=device,
        threads=threads,
        endpoint=endpoint,
        manage_models=manage_models,
    )


def _read_keys(path: Path) -> list[str]:
    from xindaya.formats.plain import read_lines

    keys = [key for line in read_lines(path) if (key := line.strip()) and not key.startswith("#")]
    if not keys:
        raise xindaya.InputError(f"{path} holds no key, which would let everyone in. Put one on each line.")
    return keys
