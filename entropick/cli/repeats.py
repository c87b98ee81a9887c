"""A flag that is given twice is never half ignored. Click would take its last value."""

from copy import copy

import click

from entropick.cli.terminal import printable


def refuse_repeated_flags(command: click.Command, arguments: list[str]) -> None:
    """Parse the arguments as if every flag took several values, to see all that each was given."""
    single = [flag for flag in command.params if isinstance(flag, click.Option) and not flag.multiple]
    parameters = [copy(parameter) for parameter in command.params]
    for parameter in parameters:
        parameter.multiple = isinstance(parameter, click.Option)
    lenient = click.Command(command.name, params=parameters)
    context = click.Context(lenient, resilient_parsing=True)  # The real parse reports any other fault.
    given, _, _ = lenient.make_parser(context).parse_args(list(arguments))
    for flag in single:
        values = list(dict.fromkeys(given.get(flag.name or "", ())))
        if len(values) > 1:
            names = " / ".join([*flag.opts, *flag.secondary_opts])
            raise click.UsageError(printable(f"{names} is given more than once, with different values. It takes one."))
