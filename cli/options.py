"""The options and arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from seqassist.cli.arguments import decode_argument, expand_path, validate_encoding
from seqassist.engine.options import MAX_THREAD_COUNT, Device

ModelOption = Annotated[
    Path | None,
    typer.Option(
        "--model", metavar="DIR", callback=expand_path, help="A model directory to use instead of the bundled one."
    ),
]
ThreadCountOption = Annotated[
    int | None, typer.Option("--threads", min=1, max=MAX_THREAD_COUNT, metavar="N", help="CPU threads to use.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object per result, with the word alignment.")]
DeviceOption = Annotated[Device, typer.Option("--device", help="The device that runs the model.")]
EncodingOption = Annotated[
    str | None,
    typer.Option(
        "--encoding",
        metavar="NAME",
        callback=validate_encoding,
        help="The input encoding, such as cp932. [default: UTF-8]",
    ),
]
OptionalTextArgument = Annotated[str | None, typer.Argument(callback=decode_argument)]
TextArgument = Annotated[str, typer.Argument(callback=decode_argument)]
