"""What the pages of campaigns, comparisons and the dashboard share."""

import functools
from pathlib import Path
from typing import NamedTuple

import jinja2
import msgspec

from repro.render.quoting import fenced, inline
from repro.render.text import printable

SUMMARY = "summary.json"
_PAGES = ("junit.xml", "summary.md", "report.html")
RUN_FILES = (SUMMARY, *_PAGES)
_TEMPLATES = Path(__file__).with_name("templates")


class JUnitTest(NamedTuple):
    group: str  # the last part of its class name
    name: str
    failure: str = ""  # the message, if it fails
    text: str = ""
    skipped: str = ""  # the message, if it is skipped


class JUnit(NamedTuple):
    """A run in JUnit's terms: one test for the run itself, with its `name` and `output`, and then `tests`."""

    command: str
    name: str
    output: str
    tests: list[JUnitTest]


def render_run(folder: Path, run: msgspec.Struct, junit: JUnit, **context: object) -> dict[str, str]:
    """Return the text of each of RUN_FILES for a campaign or a comparison, from the templates in `folder`."""
    templates = templates_in(folder)
    return {SUMMARY: msgspec.json.format(msgspec.json.encode(run)).decode() + "\n"} | {
        name: templates.get_template(f"{name}.j2").render(run=run, junit=junit, **context) for name in _PAGES
    }


@functools.cache
def templates_in(folder: Path) -> jinja2.Environment:
    """Return the templates of `folder` and the shared ones. They escape HTML, XML and control codes."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([folder, _TEMPLATES]),
        autoescape=jinja2.select_autoescape(("html.j2", "xml.j2")),
        finalize=lambda value: printable(value) if type(value) is str else value,  # XML has no control codes
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"md": inline, "fenced": fenced}
    return environment
