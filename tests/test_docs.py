import re
from pathlib import Path

import pytest
import typer

from frbwatch import __version__
from frbwatch.cli import app
from frbwatch.columns import COLUMNS
from frbwatch.results.tables import TABLES
from frbwatch.settings import Settings
from frbwatch.settings.section import Section

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def test_every_command_is_documented():
    commands = typer.main.get_command(app).commands
    assert set(commands) - set(re.findall(r"`frbwatch ([a-z-]+)", text_of("commands.md"))) == set()


def test_every_table_and_column_is_documented():
    page = text_of("tables.md")
    assert [name for name in TABLES if f"| `{name}` |" not in page] == []
    assert [name for name, column in COLUMNS.items() if column.description not in page] == []


def code_words(text):
    """The words inside backticks, fenced or not. Prose would find `port` in "report"."""
    return {
        word for _, code in re.findall(r"(`+)(.+?)\1", text, re.DOTALL) for word in re.findall(r"\w+", code)
    }


def test_only_a_whole_word_of_code_documents_a_setting():
    assert code_words("A port, `report`, `[pull] only`.\n```\nseed = 1\n```") == {
        "report",
        "pull",
        "only",
        "seed",
        "1",
    }


def test_every_setting_is_documented():
    documented = {word for page in PAGES for word in code_words(page.read_text(encoding="utf-8"))}
    settings = [(name, name) for name in Settings.model_fields] + [
        (f"{section}.{name}", name)
        for section, field in Settings.model_fields.items()
        if isinstance(field.default, Section)
        for name in type(field.default).model_fields
    ]
    assert [setting for setting, word in settings if word not in documented] == []


def prose_of(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors_of(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose_of(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(link)
    return broken


def test_a_link_needs_its_page_and_its_heading(tmp_path):
    page = tmp_path / "page.md"
    links = ["#is-gcns-up", "page.md#is-gcns-up", "#a-comment", "page.md#down", "gone.md"]
    page.write_text("## Is `GCN`'s up?\n```\n# a comment\n```\n" + " ".join(f"[x]({x})" for x in links))
    assert broken_links(page) == links[2:]


every_page = pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: str(page.relative_to(ROOT))
)


@every_page
def test_links_lead_somewhere(page):
    assert broken_links(page) == []


@every_page
def test_no_page_names_a_folder_that_readers_lack(page):
    assert "../shared" not in page.read_text(encoding="utf-8")


def test_the_contents_name_every_page():
    linked = {"README.md", *re.findall(r"\]\(([\w-]+\.md)", text_of("README.md"))}
    assert {page.name for page in PAGES} == linked


def test_every_page_that_the_code_names_exists():
    folders = ("frbwatch", "benchmarks", "scripts")
    files = [*(x for folder in folders for x in (ROOT / folder).rglob("*.py")), *ROOT.glob("deployments/*.*")]
    named = {x for file in files for x in re.findall(r"docs/[\w-]+\.md", file.read_text(encoding="utf-8"))}
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_the_citation_is_of_this_version():
    assert f"\nversion: {__version__}\n" in (ROOT / "CITATION.cff").read_text(encoding="utf-8")
