"""The README and docs/ against each other, and against the command line."""

import re
from pathlib import Path

import pytest
import typer.main

from repro.cli.main import app

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = typer.main.get_command(app).commands
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text())


def links(page):
    """Each link within the repository, as a path and an anchor."""
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    assert not [
        f"{path}#{anchor}"
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]


def test_every_page_is_linked_from_another():
    linked = {path for page in PAGES for path, _ in links(page) if path != page}
    assert set(PAGES[1:]) - linked == set()


@each_page
def test_the_commands_shown_exist_with_their_options(page):
    for name, rest in re.findall(r"(?m)(?:^|[ `])(?<!from )repro ([a-z]+)([^`#|\n]*)", page.read_text()):
        assert name in COMMANDS
        options = {flag for each in COMMANDS[name].params for flag in (*each.opts, *each.secondary_opts)}
        assert set(re.findall(r"(?<= )--?[a-z][a-z-]*", rest)) <= options, f"repro {name}{rest}"


def test_every_command_is_listed():
    table = (ROOT / "docs/commands.md").read_text()
    assert not [name for name in COMMANDS if f"`repro {name}" not in table]


def test_the_files_that_the_architecture_names_exist():
    named = re.findall(r"`([\w/]+/[\w.]*)`", (ROOT / "docs/architecture.md").read_text())
    assert len(named) > 30 and not [path for path in named if not (ROOT / path).exists()]
