"""The templates of a report's files."""

import functools
import textwrap
from pathlib import Path
from typing import Any

import jinja2

from repro.render import quoting
from repro.report import facts


def render(template: str, **values: Any) -> str:
    return _environment().get_template(f"{template}.j2").render(values)


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    for name in ("anonymous", "one_line", "inline", "code", "link", "fenced", "in_docstring", "in_comment"):
        environment.filters[name] = getattr(quoting, name)
    environment.filters["shorten"] = functools.partial(textwrap.shorten, placeholder=" …")
    environment.globals |= {name: getattr(facts, name) for name in ("CANNOT_TEST", "PROGRAM", "TEST")}
    return environment
