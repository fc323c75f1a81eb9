"""JavaScript without Python: its own worlds and shots, and saves that each language opens."""

import json
import random
import re
import warnings
from collections import Counter
from pathlib import Path

import pytest
from browsers import node  # noqa: F401
from busy_worlds import BUSY, future

import carom
from carom import Box, Capsule, Launch, Scene, World, web
from carom.web.images import world_bytes

OLD_SAVES = sorted((Path(__file__).parents[1] / "scenes").glob("world-format-*.json"))


@pytest.fixture
def script(node, tmp_path):
    web.export_package(tmp_path / "node_modules/carom")

    def script(code, *arguments):
        start = 'import { CaromError, World, simulate } from "carom";\nimport fs from "node:fs";\n'
        (tmp_path / "game.mjs").write_text(start + code, "utf-8")
        return json.loads(node(tmp_path / "game.mjs", *arguments) or "null")

    return script


def test_saves_go_there_and_back_bit_for_bit(script, tmp_path):
    worlds = {tmp_path / f"{name}.json": make() for name, make in BUSY.items()}
    for path, world in worlds.items():
        world.save(path)
        world.advance(0.1)
    code = """for (const path of process.argv.slice(2)) {
      const world = await World.load(fs.readFileSync(path, "utf8"));
      world.advance(0.1);
      fs.writeFileSync(path, world.save());
    }"""
    script(code, *worlds)
    for path, world in worlds.items():
        with warnings.catch_warnings(action="error"):
            loaded = World.load(path)
        assert Counter(loaded.scene.solids) == Counter(world.scene.solids)
        assert future(loaded) == future(world)


def test_an_export_with_large_tables_goes_on_bit_for_bit(script, tmp_path):
    world = BUSY["a_landscape"]()
    (tmp_path / "world.bin").write_bytes(world_bytes(world))
    code = """console.warn = (text) => { throw new Error(text); };
    const world = await World.load(fs.readFileSync(process.argv[2]));
    fs.writeFileSync(process.argv[3], world.save());"""
    script(code, tmp_path / "world.bin", tmp_path / "save.json")
    assert future(World.load(tmp_path / "save.json")) == future(world)


def test_a_joint_may_have_one_stop(script):
    code = """const joint = { kind: "slider", axis: [1, 0, 0], mass: 1, limits: [-0.5, Infinity] };
    const box = { shape: "box", center: [0, 0, 2], size: [1, 1, 1], joint };
    const sled = (name, speed) => ({ ...box, velocity: [speed, 0, 0], name });
    const world = await World.create({ solids: [sled("on", 1), sled("back", -1)] });
    world.advance(100);
    console.log(JSON.stringify([world.pose("on").position, world.pose("back").position]));"""
    assert script(code) == pytest.approx([100, -0.5])


@pytest.mark.filterwarnings("ignore:.*not bit for bit")
@pytest.mark.parametrize("path", OLD_SAVES, ids=lambda path: path.stem)
def test_every_older_format_opens_alike_in_both(script, path):
    record, world = json.loads(path.read_text("utf-8")), World.load(path)
    assert [shape.name for shape in world.scene.solids] == [shape["name"] for shape in record["solids"]]
    for ball in record["balls"]:
        assert world.state(ball["name"]).velocity.tolist() == ball["velocity"]
    for moved in record["moved"]:
        assert world.offset(moved["name"]).tolist() == moved["offset"]
    code = """console.warn = () => {};
    const world = await World.load(fs.readFileSync(process.argv[2]));
    console.log(JSON.stringify([world.advance(1).length, [...world.positions]]));"""
    assert script(code, path) == [len(world.advance(1)), world.positions.ravel().tolist()]


def test_a_world_and_a_shot_of_its_own(script, tmp_path):
    code = """
    const rail = { shape: "capsule", a: [0, 0, 0], b: [1, 0, 0], radius: 0.02, name: "rail" };
    const world = await World.create({ air: null, solids: [rail] });
    world.add({ mass: 0.1, radius: 0.03 }, { position: [0.5, 0, 1] }, { name: "marble" });
    world.add("golf", { velocity: [9, 0, 3] , position: [0, 1, 1] });
    world.addSolid({ shape: "box", center: [3, 0, 1], size: [0.1, 2, 2], surface: "concrete" });
    world.place("box-1", [0, 1, 0], { rotationDeg: [0, 0, 5] });
    for (let count = 0; count < 5000; count++) world.copy(); // which moves it out of the machine's memory
    world.advance(1);
    fs.writeFileSync(process.argv[2], world.save());
    const refusals = [];
    for (const bad of [{ radius: -1 }, { colour: 1 }, { surface: "gras" }, { shape: "cone" }, { a: [0, NaN, 0] }]) {
      try { world.addSolid({ ...rail, name: "new", ...bad }); } catch (error) { refusals.push(error.message); }
    }
    const shot = await simulate("soccer", { velocity: [20, 0, 9], spin: [0, 0, 40] });
    const { vertices, faces } = world.mesh("rail");
    console.log(JSON.stringify([shot.carry, [...vertices], [...faces], refusals]));"""
    carry, vertices, faces, refusals = script(code, tmp_path / "world.json")
    world = World(Scene(air=None, solids=[Capsule((0, 0, 0), (1, 0, 0), 0.02, name="rail")]))
    world.add(carom.Ball(0.1, 0.03), Launch((0, 0, 0), position=(0.5, 0, 1)), name="marble")
    world.add("golf", Launch((9, 0, 3), position=(0, 1, 1)))
    world.place(world.add_solid(Box((3, 0, 1), (0.1, 2, 2), surface="concrete")), (0, 1, 0), rotation_deg=(0, 0, 5))
    world.advance(1)
    assert [vertices, faces] == [part.ravel().tolist() for part in world.mesh("rail")]
    assert future(World.load(tmp_path / "world.json")) == future(world)
    assert carry == carom.simulate("soccer", Launch((20, 0, 9), spin=(0, 0, 40))).carry
    for message, word in zip(refusals, ("radius must be at least 0", "colour", "gras", "cone", "a y"), strict=True):
        assert word in message


def toml(value):
    if isinstance(value, dict):
        return f"{{{', '.join(f'{key} = {toml(it)}' for key, it in value.items())}}}"
    return f"[{', '.join(map(toml, value))}]" if isinstance(value, list) else json.dumps(value)


def a_scene(seed):
    """With the keys that stand for others, and directions that are not of length 1."""
    chance = random.Random(seed)

    def near(*parts):
        return [part + chance.uniform(-0.1, 0.1) for part in parts]

    roof = {"vertices": [[-9, 2, 9], [9, 2, 9], [0, 2, -9]], "faces": [[0, 1, 2]]}
    solids = [
        {"shape": "plane", "point": [1, 0, 0], "normal": near(-2, 0, 0), "one_way": near(-3, 0, 0)},
        {"shape": "mesh", **roof, "y_up": True, "scale": 0.7, "offset": near(0, 0, 0)},
        {"shape": "terrain", "heights": [near(1, 1, 1) for _ in range(3)], "size": [5, 5], "scale": 0.3},
    ]
    balls = [
        {"ball": "golf", "position": near(0, 0), "velocity": near(5, 0, 3)},
        {"ball": "tennis", "set_down": near(0, 1), "velocity": near(5, 0, 1)},
    ]
    return {"air": False, "solids": solids[: 2 + seed % 2], "balls": balls} | ({} if seed % 3 else {"ground": False})


def test_the_keys_of_a_scene_file_give_the_same_bits(script, tmp_path):
    scenes, expected = [a_scene(seed) for seed in range(30)], []
    for scene in scenes:
        lines = ["format = 2", *(f"{key} = {toml(it)}" for key, it in scene.items())]
        (tmp_path / "scene.toml").write_text("\n".join(lines), "utf-8")
        world = carom.read_scene(tmp_path / "scene.toml")
        world.advance(0.6)
        expected.append(world.positions.ravel().tolist())
    in_camel_case = re.sub("_(.)", lambda match: match[1].upper(), json.dumps(scenes))
    code = f"""const worlds = await Promise.all({in_camel_case}.map((scene) => World.create(scene)));
    console.log(JSON.stringify(worlds.map((world) => (world.advance(0.6), [...world.positions]))));"""
    assert script(code) == expected


def test_the_weather_and_a_ball_of_the_world(script):
    code = """
    const world = await World.create({ air: { altitude: 1600, temperatureC: 31, humidity: 0.4 } });
    const first = world.add({ ball: "golf", mass: 0.05, radius: undefined, aero: { drag: undefined } }, { speed: 9 });
    world.add(world.ball(first), { speed: 9, position: [0, 1, world.ball(first).radius] });
    world.advance(1);
    let refusal;
    try { world.set({ air: { density: 1, humidity: 0.5 } }); } catch (error) { refusal = error.message; }
    console.log(JSON.stringify([world.air, [...world.velocities], refusal]));"""
    air, velocities, refusal = script(code)
    expected = carom.Air.at(altitude=1600, temperature_c=31, humidity=0.4)
    assert (air["density"], air["viscosity"]) == pytest.approx((expected.density, expected.viscosity), rel=1e-14, abs=0)
    assert velocities[:3] == pytest.approx(velocities[3:])
    assert refusal == "Give density or humidity, not both."


def test_pushes_fields_and_belts_are_the_same_in_both(script, tmp_path):
    code = """
    const pond = { shape: "box", center: [0, 0, 0], size: [9, 9, 2] };
    const world = await World.create({
      solids: [{ shape: "box", center: [0, 0, 0], size: [9, 1, 0.2], belt: [1, 0, 0] }],
      fields: [{ field: "zone", shape: pond, density: 1000, gravity: 5, ignores: ["ghost"] }],
    });
    const name = world.addField({ field: "attractor", center: [1, 0, 2], strength: 2, reach: Infinity });
    for (const [y, ball] of ["golf", "soccer"].entries()) world.add(ball, { position: [0, y, 2] });
    world.push("ball-2", [0.1, 0, 0], { torque: [0, 0, 0.001] });
    world.advance(1);
    const text = world.save();
    fs.writeFileSync(process.argv[2], text);
    console.warn = () => {};
    const twins = [await World.load(text), await World.load(JSON.stringify({ ...JSON.parse(text), engine: null }))];
    for (const twin of twins) twin.advance(2);
    console.log(JSON.stringify([name, ...twins.map((twin) => [...twin.positions])]));"""
    name, exact, plain = script(code, tmp_path / "save.json")
    pond = carom.Zone(Box((0, 0, 0), (9, 9, 2)), density=1000, gravity=5, ignores=["ghost"])
    world = World(Scene(solids=[Box((0, 0, 0), (9, 1, 0.2), belt=(1, 0, 0))], fields=[pond]))
    assert world.add_field(carom.Attractor((1, 0, 2), 2)) == name
    for y, ball in enumerate(["golf", "soccer"]):
        world.add(ball, Launch((0, 0, 0), position=(0, y, 2)))
    world.push("ball-2", (0.1, 0, 0), torque=(0, 0, 0.001))
    loaded = World.load(tmp_path / "save.json")
    for each in (world, loaded):
        each.run(3)
        assert each.positions.ravel().tolist() == exact == pytest.approx(plain, abs=1e-4)
    assert loaded.scene == world.scene
