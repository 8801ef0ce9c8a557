"""Makes a Typer command from the options that `casino/options.py` declares."""

from collections.abc import Callable
from dataclasses import is_dataclass
from inspect import Parameter, cleandoc, signature
from typing import Annotated, Any

import typer

from casino.options import Argument
from casino.wording.keywords import flag_for

Handler = Callable[..., None]


def command(app: typer.Typer, name: str | None = None) -> Callable[[Handler], None]:
    """Return a decorator that adds a function to `app` as a command.

    Each parameter is annotated with an `Argument` or a `Flag`. The first may instead be a class of
    options, whose fields then come first on the command line.
    """

    def add(handler: Handler) -> None:
        own = list(signature(handler).parameters.values())
        options: Any = own.pop(0).annotation if is_dataclass(own[0].annotation) else None
        declared = signature(options).parameters if options else {}

        def call(**given: object) -> None:
            if options:
                handler(options(**{key: given.pop(key) for key in declared}), **given)
            else:
                handler(**given)

        parameters = [_for_typer(parameter) for parameter in (*declared.values(), *own)]
        vars(call)["__signature__"] = signature(call).replace(parameters=parameters)
        call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        # A paragraph that starts with \b is not wrapped, so the commands can be pasted.
        described = cleandoc(handler.__doc__ or "").replace("Example:", "\b\nExample:")
        app.command(name or handler.__name__, help=described)(call)

    return add


def _for_typer(parameter: Parameter) -> Parameter:
    (shown,) = parameter.annotation.__metadata__
    value_type, default = shown.type, parameter.default
    if isinstance(shown, Argument):
        info = typer.Argument(metavar=shown.metavar, help=shown.help)
    else:
        flag = flag_for(shown.name or parameter.name)
        info = typer.Option(flag, metavar=shown.metavar, help=shown.help)
        if not shown.metavar:
            value_type = bool
        if shown.is_required:
            default = Parameter.empty
    annotation = Annotated[value_type, info]  # type: ignore[valid-type]
    return parameter.replace(kind=Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
