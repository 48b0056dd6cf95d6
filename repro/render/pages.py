"""What the pages of campaigns, comparisons and the dashboard share."""

import functools
import re
from pathlib import Path

import jinja2
import msgspec

from repro.model.record import Record
from repro.render.quoting import fenced
from repro.render.text import printable
from repro.render.verdicts import describe_access, source_in_context

SUMMARY = "summary.json"
PAGES = ("junit.xml", "summary.md", "report.html")
_TEMPLATES = Path(__file__).with_name("templates")


def case_in_words(record: Record) -> dict[str, str | None]:
    kernel, evidence = record.case.kernel or record.frozen, record.evidence
    line = evidence.source_line if evidence else None
    workload = msgspec.to_builtins(record.case.workload) or {"operator": "a raw kernel"}
    return {
        "description": record.description,
        "workload": workload.get("source")
        or ", ".join(f"{name}={value}" for name, value in workload.items()),
        "steps": "\n".join(step.python() for step in record.case.steps),
        "message": "\n".join([evidence.message, *map(describe_access, evidence.accesses)])
        if evidence
        else "",
        "source": source_in_context(kernel.source, {line}) if kernel and line else "",
    }


def _markdown_text(value: object) -> str:
    """On one line, with every character that Markdown or HTML could act on escaped."""
    return re.sub(r"([\\`*_\[\]<>|&~#@!$:])", r"\\\1", " ".join(str(value).split()))


@functools.cache
def templates_in(folder: Path) -> jinja2.Environment:
    """HTML and XML are escaped, and control characters spelled out."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([folder, _TEMPLATES]),
        autoescape=jinja2.select_autoescape(("html.j2", "xml.j2")),
        finalize=lambda value: printable(value) if type(value) is str else value,  # XML has no control codes
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"md": _markdown_text, "fenced": fenced}
    return environment
