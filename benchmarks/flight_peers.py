"""The benchmark's flight in other libraries: dv/dt = -drag |v| v + lift (w x v) - g, from height 0 back to it.

Each has the loosest setting that keeps its worst landing within a millimetre.
"""

import math

import numpy as np
from scipy.integrate import solve_ivp

from benchmarks.numpy_rk4 import touchdown


def scipy_landing(velocity, spin, drag, lift, gravity, method="RK45", rtol=1e-5):
    wx, wy, wz = (lift * spin).tolist()

    def rates(_, state):
        vx, vy, vz = state[3:].tolist()
        k = -drag * math.sqrt(vx * vx + vy * vy + vz * vz)
        return (
            vx,
            vy,
            vz,
            k * vx + wy * vz - wz * vy,
            k * vy + wz * vx - wx * vz,
            k * vz + wx * vy - wy * vx - gravity,
        )

    def lands(_, state):
        return state[2]

    lands.terminal, lands.direction = True, -1
    options = {"method": method, "rtol": rtol, "atol": rtol, "events": lands}
    return solve_ivp(rates, (0, 60), [0, 0, 0, *velocity], **options).y[:2, -1]


def diffrax_landing(drag, lift, gravity):
    """Compiled functions for one flight and for many."""
    import diffrax
    import jax
    import jax.numpy as jnp
    import optimistix

    jax.config.update("jax_enable_x64", True)

    def rates(_, state, spin):
        velocity = state[3:]
        air = lift * jnp.cross(spin, velocity) - drag * jnp.linalg.norm(velocity) * velocity
        return jnp.concatenate([velocity, air - jnp.array([0, 0, gravity])])

    def landing(velocity, spin):
        lands = diffrax.Event(lambda t, y, args, **_: y[2], optimistix.Newton(1e-6, 1e-6), direction=False)
        start = jnp.concatenate([jnp.array([0, 0, 1e-12]), velocity])
        options = {"event": lands, "stepsize_controller": diffrax.PIDController(1e-5, 1e-5), "throw": False}
        term, adjoint = diffrax.ODETerm(rates), diffrax.ForwardMode()
        return diffrax.diffeqsolve(term, diffrax.Tsit5(), 0, 60, 0.1, start, spin, adjoint=adjoint, **options).ys[0, :2]

    one, many = jax.jit(landing), jax.jit(jax.vmap(landing))
    return lambda v, w: np.asarray(one(v, w)), lambda v, w: np.asarray(many(v, w))


def mujoco_landings(velocity, spin, ball, density, gravity, step=0.1):
    """MuJoCo's ellipsoid fluid model has the same two forces. All steps run in C, on every core."""
    import mujoco
    from mujoco import rollout

    # Its drag is rho A c v^2, and its Magnus force rho V c (w x v) for a volume V.
    coefficients = f"{ball.aero.drag / 2} 0 0 0 {3 / 8 * ball.aero.lift_slope}"
    model = mujoco.MjModel.from_xml_string(f"""
        <mujoco><option timestep="{step}" integrator="RK4" density="{density}" gravity="0 0 {-gravity}"/>
        <worldbody><body><freejoint/><geom size="{ball.radius}" mass="{ball.mass}" contype="0"
        fluidshape="ellipsoid" fluidcoef="{coefficients}"/></body></worldbody></mujoco>""")
    model.geom_fluid[0, 6:] = 0  # no added mass
    starts = np.zeros((len(velocity), 14))
    starts[:, 4], starts[:, 8:11], starts[:, 11:] = 1, velocity, spin
    states, _ = rollout.rollout(model, [mujoco.MjData(model) for _ in range(2)], starts, nstep=round(8 / step))
    states = np.concatenate([starts[:, None], states], axis=1)
    after, rows = np.argmax(states[:, :, 3] < 0, axis=1), np.arange(len(states))
    first, last = states[rows, after - 1].T, states[rows, after].T
    return touchdown(first[1:4], last[1:4], first[8:11], last[8:11], step)[:2].T
