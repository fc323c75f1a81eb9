"""`carom export`, and its files in Node and in a browser."""

import base64
import json
import re
import shutil
from pathlib import Path

import pytest
from browsers import browser, node  # noqa: F401
from command_line import refusal, run

import carom
from carom import Ball, Box, InputError, Launch, Scene, World, web
from carom.web import images

ROOT = Path(__file__).parents[2]
BREAK = ROOT / "examples/pool-break.toml"
FILES = ["carom.d.mts", "carom.mjs", "world.bin"]


def test_the_command_takes_a_scene_or_a_save(tmp_path):
    carom.read_scene(BREAK).save(tmp_path / "saved.json")
    (tmp_path / "b").mkdir()
    (tmp_path / "b/game.mjs").write_text("mine")
    assert run("export", BREAK, "-o", tmp_path / "new/a").code == 0
    assert run("export", tmp_path / "saved.json", "--output", tmp_path / "b").code == 0
    assert sorted(path.name for path in (tmp_path / "new/a").iterdir()) == FILES
    assert sorted(path.name for path in (tmp_path / "b").iterdir()) == sorted([*FILES, "game.mjs"])


def test_refusals_leave_the_folder_as_it_was(tmp_path):
    (tmp_path / "carom.mjs").write_text("old")
    (tmp_path / "world.bin").mkdir()
    assert "world.bin" in refusal("export", BREAK, "-o", tmp_path)
    assert "is a file" in refusal("export", BREAK, "-o", tmp_path / "carom.mjs")
    assert "Can't make" in refusal("export", BREAK, "-o", tmp_path / "carom.mjs/deeper")
    assert "none.toml" in refusal("export", tmp_path / "none.toml", "-o", tmp_path / "new")
    assert "--output" in refusal("export", BREAK)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["carom.mjs", "world.bin"]
    assert (tmp_path / "carom.mjs").read_text() == "old"
    with pytest.raises(InputError, match="folder"):
        World().export(None)


def changed_world():
    world = World(Scene(solids=[Box((1, 0, 0), (1, 1, 1), name="gone"), Box((3, 0, 0), (1, 1, 1))]))
    for ball in ("golf", Ball(1, 0.1)):
        world.add(ball, Launch((1, 0, 0), position=(0, 0, 1 + len(world.names))))
    world.advance(0.5)
    world.remove("gone")
    world.remove("ball-2")
    return world


def test_the_same_world_gives_the_same_bytes():
    """So no address of this process is among them."""
    worlds = [changed_world(), changed_world()]
    assert web.world_bytes(worlds[0]) == web.world_bytes(worlds[1])


def test_guards(node, tmp_path, monkeypatch):
    world = carom.billiards.rack(seed=1)
    world.export(tmp_path)
    (tmp_path / "launcher.bin").write_bytes(web.launcher_bytes(["pool"]))
    monkeypatch.setattr(images, "build_id", lambda: "0123456789abcdef")
    (tmp_path / "other-version.bin").write_bytes(web.world_bytes(world))
    assert re.search(r" pass [1-9]", node(shutil.copy(Path(__file__).with_name("guards.mjs"), tmp_path)))


@pytest.fixture
def documented(tmp_path):
    """The manual's example, beside the files that it needs."""
    carom.read_scene(BREAK).export(tmp_path)
    page = (ROOT / "docs/web.md").read_text("utf-8")
    code, shown = re.search(r"```js\n(.*?)```\s*```text\n(.*?)```", page, re.DOTALL).groups()
    (tmp_path / "game.mjs").write_text(code, "utf-8")
    return code, shown


def test_the_manuals_example_prints_what_it_shows(node, documented, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert node("game.mjs") == documented[1]


def test_the_types_take_that_example_and_catch_a_slip(node, documented, tmp_path):
    compiler = ROOT / "node_modules/typescript/bin/tsc"
    if not compiler.exists():
        pytest.skip("needs TypeScript, which `make lint` installs")
    code = documented[0].replace('import { readFile } from "node:fs/promises";', "")
    more = 'declare function readFile(path: string): Promise<Uint8Array>;\n// @ts-expect-error\nworld.kick("cue", 9);'
    (tmp_path / "game.mts").write_text(code + more, "utf-8")
    node(compiler, "--ignoreConfig", "--strict", "--noEmit", "--module", "nodenext", tmp_path / "game.mts")


IN_PAGE = """async ([module, image]) => {
  const { World } = await import(`data:text/javascript;base64,${module}`);
  const world = await World.load(Uint8Array.from(atob(image), (letter) => letter.charCodeAt(0)));
  return JSON.stringify([world.run().length, world.time, [...world.positions]]);
}"""


def test_a_browser_gives_the_same_bits(browser, tmp_path):
    world = carom.read_scene(BREAK)
    world.export(tmp_path)
    files = [base64.b64encode((tmp_path / name).read_bytes()).decode() for name in ("carom.mjs", "world.bin")]
    theirs = json.loads(browser.new_page().evaluate(IN_PAGE, files))
    assert theirs == [len(world.run()), world.time, world.positions.ravel().tolist()]


def test_a_bundle_keeps_modules_apart_and_can_stand_in_a_script_element(node, tmp_path):
    (tmp_path / "a.mjs").write_text('const own = "</script><!--";\nexport function tag() { return own; }\n')
    (tmp_path / "b.mjs").write_text(
        'import {\n  tag as a,\n} from "./a.mjs";\nconst own = 1;\nconsole.log(a(), own);\n'
    )
    text = web.bundle(tmp_path / "b.mjs")
    assert "<" not in text
    assert node("--input-type=module", "-e", text) == "</script><!-- 1\n"
