"""Runs the examples in the README and the docs, and checks their outputs and links.

An example's output is the text block right under it, or a comment after `print` that is not prose.
"""

import io
import re
import shlex
import shutil
from contextlib import redirect_stdout
from itertools import pairwise
from pathlib import Path

import matplotlib
import pytest
from command_line import printed

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PRINTED_REMARK = re.compile(r"^ *print\(.*\)  # (?![A-Za-z]+,? [a-z]+)(.+)$", re.MULTILINE)


def examples(page):
    """Each block of Python or shell, with the output that the page shows for it, or None."""
    text = page.read_text("utf-8")
    for block, following in pairwise([*BLOCK.finditer(text), None]):
        if block[1] in ("python", "sh"):
            adjoins = following and following[1] == "text" and not text[block.end() : following.start()].strip()
            yield block[1], block[2], following[2] if adjoins else None


def output_of(language, code, namespace):
    if language == "python":
        with redirect_stdout(io.StringIO()) as out:
            exec(compile(code, "example", "exec"), namespace)
        return out.getvalue()
    lines = [line for line in code.replace("\\\n", " ").splitlines() if line.startswith("carom ")]
    return "".join(printed("", *shlex.split(line, comments=True)[1:]) for line in lines)


def shows(shown, output):
    """Whether they have the same words and figures. "..." stands for any that are left out."""
    pattern = ".*".join(re.escape(" ".join(part.split())) for part in shown.split("..."))
    return bool(re.fullmatch(pattern, " ".join(output.split())))


def faults(page):
    namespace = {"__name__": "__example__"}
    for language, code, shown in examples(page):
        output = output_of(language, code, namespace)
        if shown is not None and not shows(shown, output):
            yield f"{code}\nis shown to print\n{shown}\nbut prints\n{output}"
        for remark in PRINTED_REMARK.findall(code):
            if not any(shows(remark, line) for line in output.splitlines()):
                yield f"{code}\nis said to print {remark}, but prints\n{output}"


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.name)
def test_examples_run_and_print_what_is_shown(page, tmp_path, monkeypatch):
    matplotlib.use("Agg")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    for name in ("SDL_VIDEODRIVER", "SDL_AUDIODRIVER"):
        monkeypatch.setenv(name, "dummy")
    if found := list(faults(page)):
        pytest.fail("\n".join(found), pytrace=False)


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("```python\nprint(6 * 7, 'm')\n```\n\n```text\n42 ...\n```", 0),
        ("```python\nprint(6 * 7, 'm')\n```\n\n```text\n43 m\n```", 1),
        ("```python\nprint(6 * 7)  # 4\n```", 1),
        ("```python\nprint(6 * 7)  # the answer\n```", 0),
        ("```sh\ncarom deflect 0,0 2,1 --edge 90\n```\n```text\nIncoming direction 26.566° ...\n```", 1),
    ],
)
def test_a_wrong_output_is_noticed(text, count, tmp_path):
    (page := tmp_path / "page.md").write_text(text, "utf-8")
    assert len(list(faults(page))) == count


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text("utf-8"))):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
