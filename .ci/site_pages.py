"""The pages of the site that are not files in docs/: the README, the changelog and the reference."""

import ast
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

ROOT = Path(__file__).parents[1]
_OUT_OF_DOCS = re.compile(r"(?<=\]\()\.\./([^)#]+)")


def _reference() -> str:
    """Calls first, then their classes, and then the modules."""
    stub = ast.parse((ROOT / "python/flukecheck/__init__.pyi").read_text())
    names = [alias.name for line in stub.body if isinstance(line, ast.ImportFrom) for alias in line.names]
    names.sort(key=lambda name: (name in ("formulas", "plot"), not name.islower(), name != "gate", name))
    return "# Reference\n\n" + "".join(f"::: flukecheck.{name}\n\n" for name in names if not name.startswith("_"))


def _linked_from_the_root(name: str) -> str:
    text = (ROOT / name).read_text(encoding="utf-8")
    return re.sub(r"\]\((?!https?:|#)(docs/)?", lambda link: "](" if link[1] else "](../", text)


def _place_of(path: str) -> str:
    """Other files of the project are served as plain text, so that a browser shows them."""
    return {"README.md": "index.md", "CHANGELOG.md": "changelog.md"}.get(path, f"source/{path}.txt")


def on_files(files: Files, config: MkDocsConfig) -> Files:
    pages = {_place_of(name): _linked_from_the_root(name) for name in ("README.md", "CHANGELOG.md")}
    for place, text in (pages | {"reference.md": _reference()}).items():
        files.append(File.generated(config, place, content=text))
    linked = {path for page in files.documentation_pages() for path in _OUT_OF_DOCS.findall(page.content_string)}
    for path in sorted(linked - {"README.md", "CHANGELOG.md"}):
        files.append(File.generated(config, _place_of(path), content=(ROOT / path).read_bytes()))
    return files


def on_page_markdown(markdown: str, **_: object) -> str:
    return _OUT_OF_DOCS.sub(lambda link: _place_of(link[1]), markdown)
