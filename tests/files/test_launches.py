import math

import numpy as np
import polars as pl
import pytest

import carom
from carom import InputError, Launch
from carom.files.launches.reader import LaunchTable
from carom.files.tables import delimited

MPH = 0.44704
FOOT = 0.3048
# 100 mph, 12 degrees up and 3 to the right, curving right: 2,600 rpm about an axis tilted 22.62 degrees.
SLICE = Launch.aimed(100 * MPH, 12, heading_deg=-3, backspin_rpm=2400, sidespin_rpm=-1000)
TILT = math.degrees(math.atan2(1000, 2400))


def joined(values):
    return ",".join(map(str, values))


@pytest.fixture
def table(tmp_path):
    def open_content(content, **options):
        path = tmp_path / "launches.csv"
        path.write_text(content, encoding="utf-8")
        return list(LaunchTable(path, **options).chunks(4))

    return open_content


FORMS = {
    "our own": ("speed,elevation_deg,heading_deg,backspin_rpm,sidespin_rpm\n44.704,12,-3,2400,-1000", {}),
    "vectors": (f"vx,vy,vz,wx,wy,wz\n{joined(SLICE.velocity)},{joined(SLICE.spin)}", {}),
    "robot log": (f"id,vel_x,vel_y,vel_z,w_vel_x,w_vel_y,w_vel_z\n7,{joined(SLICE.velocity)},{joined(SLICE.spin)}", {}),
    "vector and a player's spin": (f"vx,vy,vz,backspin,sidespin\n{joined(SLICE.velocity)},2400,-1000", {}),
    "suffixes": (
        f"speed_km_h,angle_rad,heading,topspin_rps,sidespin_rad_s\n160.9344,{math.radians(12)},-3,-40,"
        f"{-1000 * math.tau / 60}",
        {},
    ),
    "monitor with sidespin": (
        "Ball Speed (mph),Launch Angle,Launch Direction,Back Spin,Side Spin,Height (ft)\n100,12,3,2400,1000,90",
        {},
    ),
    "monitor with an axis": (
        f"Ball Speed,Launch Angle,HLA,Total Spin,Spin Axis\n[mph],[deg],[deg],[rpm],[deg]\n100,12,3,2600,{TILT}",
        {},
    ),
    "garmin, whose sidespin alone counts left": (
        "Ball Speed (mph),Launch Angle,Launch Direction,Backspin,Sidespin,Spin Rate Type\n100,12,3,2400,-1000,A",
        {},
    ),
    "sides in cells": ("Ball Speed,Launch Angle,Side Angle,Backspin,Sidespin\n100 mph,12°,3R,2400,R 1000", {}),
    "sides beside units": (
        f"Ball Speed (mph),Launch Ang.,Launch Dir.,Spin Rate,Spin Axis\n100,12,3.0° R,2600,Right {TILT}",
        {},
    ),
    "told apart by their units": ("BALL,LAUNCH,BACK,SIDE,SIDE\nMPH,DEG,RPM,RPM,DEG\n100,12,2400,1000,3", {}),
    "negative powers": ("v (m s⁻¹),angle,heading,backspin (rev.s-1),sidespin_rpm\n44.704,12,-3,40,-1000", {}),
    "german": ("speed (mph);angle;heading;backspin;sidespin\n100,0;12,0;-3,0;2.400;-1.000", {}),
    "told which side": ("v (mph),angle,direction,backspin,sidespin\n100,12,3,2400,1000", {"positive": "right"}),
    "mapped": (
        "Tempo,Winkel,Rechts,backspin,sidespin\n100,12,3,2400,-1000",
        {"columns": {"speed": "Tempo:mph", "elevation_deg": 2, "heading": "-Rechts"}},
    ),
    "numbered launches": ("launch,speed,angle,heading,spin,sidespin\n1,44.704,12,-3,2600,-1000", {}),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_launch(table, form):
    content, options = FORMS[form]
    (rows,) = table(content, **options)
    np.testing.assert_allclose(rows.velocity, [SLICE.velocity], atol=1e-9)
    np.testing.assert_allclose(rows.spin, [SLICE.spin], atol=1e-9)
    assert rows.position is None


def test_two_dimensions_are_a_side_view_unless_seen_from_above(table):
    content = "x,y,vx,vy,wz\n1,2,3,4,5"
    (side,), (top,) = table(content), table(content, from_above=True)
    # Anticlockwise in a side view of a ball that goes right is backspin, which is about -y.
    assert np.vstack([side.position, side.velocity, side.spin]).tolist() == [[1, 0, 2], [3, 0, 4], [0, -5, 0]]
    assert np.vstack([top.position, top.velocity, top.spin]).tolist() == [[1, 2, 0], [3, 4, 0], [0, 0, 5]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Ball Speed,Launch Angle,Club Speed\n40,12,30", "'speed=Ball Speed:mph'"),
        ("launch_speed,launch_angle\n95,12", "no unit"),
        ("Speeds in km/h\nspeed,angle\n95,12", "'speed=speed:km/h'"),
        ("speed_mph,speed_kmh,angle\n1,2,3", "could be speed"),
        ("speed,spin\n20,100", "--column elevation="),
        ("vx,note\n20,100", "nor vx, vy and vz"),
        ("pace,loft\n20,10", "'pace', 'loft'"),
        ("speed,angle,x,y\n20,10,0,2", "--column 'z=y'"),
        ('speed,angle,spin\n20,10,"2,500"', "--decimal"),
        ("speed\tangle\tspin\n20\t10\t2.500", "--decimal"),
        ("speed,theta\n20,0.26\n20,0.52\n20,0.79", "'elevation=theta:rad'"),
        ("speed,angle,range,height\n20,45,40.8,10.2", "--column z=none"),
        ("vx,vy,height\n10,5,2", "'vz=vy'"),
        ("speed,angle,Drall (rpm)\n20,10,2500", "'backspin=Drall"),
        ("speed,unit,angle\n50,mph,10", "'speed=speed:mph'"),
        ("speed,angle\n20,10\nangle,speed\n10,20", "Line 3 .* another table"),
    ],
)
def test_an_ambiguous_table_is_refused(table, content, message):
    with pytest.raises(InputError, match=message):
        table(content)


@pytest.mark.parametrize("block", [1, 30, 10_000])
def test_bad_rows_get_their_line_and_a_reason(table, monkeypatch, block):
    monkeypatch.setattr(delimited, "_BLOCK_CHARACTERS", block)
    content = (
        'Title\n\nnote,speed,angle\n"two\nlines",10,0\n\nb,,5\nc,fast,5\nd,-1,5\ne,1,91\nf,inf,5\ng,1,2,3\n'
        'note,speed,angle\n"stray quote,20,0\nh,30,\ntee,40,0\n'
    )
    chunks = table(content)
    lines = pl.concat(chunk.lines for chunk in chunks)
    assert dict(zip(lines, pl.concat(chunk.problems for chunk in chunks), strict=True)) == {
        4: None,
        7: "speed is empty",
        8: "speed is 'fast', which is not a finite number",
        9: "speed is -1, outside 0 to 1e+06 m/s",
        10: "angle is 91, outside -90 to 90 deg",
        11: "speed is 'inf', which is not a finite number",
        12: "its cells don't line up with the 3 columns of the header",
        14: None,
        15: "angle is empty",
        16: None,
    }
    ahead = np.concatenate([chunk.velocity[:, 0] for chunk in chunks])
    assert ahead[np.isfinite(ahead)].tolist() == [10, 20, 40]


def test_closing_averages_are_not_launches(table):
    (rows,) = table("kick,speed,angle\naverage,10,5\nhard,30,5\nAverage,20,5\nStd. Dev.,10,0\n")
    assert rows.problems.to_list() == [None, None, *["it sums up the rows above it"] * 2]


def test_averages_after_each_club_are_not_launches(table):
    content = "date,club,speed,angle\n1,7i,50,16\n,Average,50,16\n,Consistency,1,1\n2,PW,40,24\n"
    assert table(content)[0].problems.is_null().to_list() == [True, False, False, True]


@pytest.mark.parametrize(
    ("short", "sound"),
    [("3,21,31,205", True), ("3,21,31", False), ("3,31,205", False), ("3,31,205,ok", False), ("21,31,205,", False)],
)
def test_a_short_row_is_trusted_only_if_no_number_can_have_moved(table, short, sound):
    (rows,) = table(f"id,speed,angle,score,note\n1,20,30,200,ok\n2,22,33,210,\n{short}\n4,19,29,190,ok\n")
    assert rows.problems.is_null().to_list() == [True, True, sound, True]


def test_a_label_that_starts_with_a_digit_is_no_number(table):
    (rows,) = table("speed,angle,carry,club\n20,30,50 m,7i\n21,31,52 m\n22,53,7i\n")
    assert rows.problems.is_null().to_list() == [True, True, False]


def test_a_blank_is_zero_only_in_a_column_that_was_never_filled(table):
    (rows,) = table("speed,angle,heading,backspin\n10,0,,100\n10,0,,\n")
    assert rows.problems.to_list() == [None, "backspin is empty"]


def test_notes_name_the_signs_and_what_was_not_used(tmp_path):
    (tmp_path / "a.csv").write_text("Ball Speed (mph),Launch Angle,Launch Direction,Wind Speed\n100,12,3,5")
    notes = LaunchTable(tmp_path / "a.csv").notes
    assert "speed from 'Ball Speed (mph)' in mph; elevation, heading from 'Launch Angle', " in notes[0]
    assert notes[1].startswith("Positive 'Launch Direction' goes right.")
    assert notes[2] == "Not used: 'Wind Speed'."


def test_a_statcast_pitch_is_recovered_from_its_fitted_parabola(table):
    thrown = Launch([2, -41, -1.5], position=[-0.6, 16.5, 1.8], spin=[-150, 0, -100])
    shot = carom.simulate("baseball", thrown, carom.Scene(ground=None), until=0.4)
    times = np.linspace(0, 0.4, 41)
    path = np.array([shot.at(time).position for time in times]) / FOOT
    half_acceleration, velocity, start = np.polyfit(times, path, 2)
    at_fifty_feet = min(np.roots([half_acceleration[1], velocity[1], start[1] - 50]))
    cells = [*start, *(velocity + 2 * half_acceleration * at_fifty_feet), *(2 * half_acceleration), 2300]
    header = "release_pos_x,release_pos_y,release_pos_z,vx0,vy0,vz0,ax,ay,az,release_spin_rate"
    (rows,) = table(f"{header}\n{joined(cells)}")
    assert np.linalg.norm(rows.spin) == pytest.approx(2300 * math.tau / 60)
    again = Launch(rows.velocity[0], position=rows.position[0], spin=rows.spin[0])
    end = carom.simulate("baseball", again, carom.Scene(ground=None), until=0.4).end.position
    # A parabola fits a pitch to about a centimetre. Without the spin, it would be 30 cm off.
    np.testing.assert_allclose(end, shot.end.position, atol=0.03)


def test_a_statcast_spin_axis_of_180_is_backspin(table):
    (rows,) = table("release_pos_x,release_pos_z,vx0,vy0,vz0,release_spin_rate,spin_axis\n-2,6,0,-130,0,2000,180")
    np.testing.assert_allclose(rows.velocity, [[0, -130 * FOOT, 0]])
    lift = np.cross(rows.spin[0], rows.velocity[0])
    assert lift / np.linalg.norm(lift) == pytest.approx([0, 0, 1])


def test_a_few_of_statcasts_columns_are_enough_to_know_it(table):
    (hit,) = table("player_name,launch_speed,launch_angle\nA,50,0")
    (pitch,) = table("x0,y0,z0,vx0,vy0,vz0\n-2,50,6,0,-130,0")
    np.testing.assert_allclose([*hit.velocity, *pitch.velocity], [[50 * MPH, 0, 0], [0, -130 * FOOT, 0]], atol=1e-9)
    np.testing.assert_allclose(pitch.position, [[-2 * FOOT, 50 * FOOT, 6 * FOOT]])


def test_statcast_batted_balls_are_in_mph_and_go_where_they_were_fielded(table):
    (rows,) = table("launch_speed,launch_angle,hc_x,hc_y\n100,30,25.42,98.27\n100,0,,\n,,,1")
    left_field_line = Launch.aimed(100 * MPH, 30, heading_deg=45).velocity
    np.testing.assert_allclose(rows.velocity[:2], [left_field_line, [100 * MPH, 0, 0]], atol=1e-9)
    assert rows.problems.to_list() == [None, None, "launch_speed is empty"]
