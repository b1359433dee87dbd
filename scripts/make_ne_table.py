"""Rebuilds the NE2001 or NE2025 table in frbwatch/physics from mwprop; see docs/architecture.md.

mwprop takes about a second for a sightline, so its density functions are compiled and summed here.
"""

import argparse
import warnings
from importlib import import_module
from pathlib import Path
from types import ModuleType

import numba
import numpy as np

FOLDER = Path(__file__).resolve().parents[1] / "frbwatch" / "physics"
DISTANCE_KPC = 30
# Steps grow from 1 pc, for the local bubbles, to 150 pc.
EDGES_KPC = np.geomspace(0.2, DISTANCE_KPC + 0.2, 1001) - 0.2
ARMS_RADIUS_KPC, ARMS_STEP_KPC = 18, 0.15
ARMS_HEIGHT_KPC, ARMS_LEVELS = 3, 100
CLUMP_ANGLES = 101


def part(name: str) -> ModuleType:
    return import_module(f"mwprop.nemod.{name}")


def compiled(module_name: str, *names: str) -> ModuleType:
    """Compiles these functions of one of mwprop's modules in place, and gives the module."""
    module = part(module_name)
    for name in names:
        setattr(module, name, numba.njit(getattr(module, name)))
    return module


def arms_cube() -> np.ndarray:
    """The spiral arms do not compile, but are smooth, and take all heights in one call."""
    arms, samples = part("ne_arms").ne_arms_ne2001p, part("config_nemod").Ncoarse
    axis = np.arange(-ARMS_RADIUS_KPC, ARMS_RADIUS_KPC + 1.5 * ARMS_STEP_KPC, ARMS_STEP_KPC)
    heights = ARMS_HEIGHT_KPC * (np.arange(ARMS_LEVELS + 1) / ARMS_LEVELS) ** 2
    cube = np.zeros((len(axis), len(axis), len(heights)))
    for i, j in np.argwhere(np.hypot(*np.meshgrid(axis, axis)) < ARMS_RADIUS_KPC):
        cube[i, j] = arms(axis[i], axis[j], heights, Ncoarse=samples)[0]
    return cube


@numba.njit
def arms_density(cube: np.ndarray, x: float, y: float, z: float) -> float:
    if np.hypot(x, y) >= ARMS_RADIUS_KPC or abs(z) >= ARMS_HEIGHT_KPC:
        return 0.0
    u, v = (x + ARMS_RADIUS_KPC) / ARMS_STEP_KPC, (y + ARMS_RADIUS_KPC) / ARMS_STEP_KPC
    w = ARMS_LEVELS * np.sqrt(abs(z) / ARMS_HEIGHT_KPC)
    total = 0.0
    for i in (int(u), int(u) + 1):
        for j in (int(v), int(v) + 1):
            for k in (int(w), int(w) + 1):
                total += cube[i, j, k] * (1 - abs(u - i)) * (1 - abs(v - j)) * (1 - abs(w - k))
    return total


def dm_without_clumps(gl_deg: np.ndarray, gb_deg: np.ndarray) -> np.ndarray:
    discs = compiled("density_components", "sech2", "ne_outer", "ne_inner", "ne_gc")
    thick, thin, centre = discs.ne_outer, discs.ne_inner, discs.ne_gc
    local = compiled("ne_lism", "neLDRQ1", "neLSB", "neLHB2", "neLOOPI", "ne_lism").ne_lism
    void = compiled("nevoidN", "nevoidN").nevoidN
    sun_kpc = part("config_nemod").rsun
    middles, steps_pc = (EDGES_KPC[1:] + EDGES_KPC[:-1]) / 2, 1000 * np.diff(EDGES_KPC)

    @numba.njit
    def density(cube: np.ndarray, x: float, y: float, z: float) -> float:
        """A void replaces all else, and the local medium replaces the Galaxy at large."""
        in_void, nearby = void(x, y, z), local(x, y, z)
        if in_void[3]:
            return in_void[0]
        if nearby[2]:
            return nearby[0]
        return thick(x, y, z)[0] + thin(x, y, z)[0] + centre(x, y, z)[0] + arms_density(cube, x, y, z)

    @numba.njit
    def sightline(cube: np.ndarray, gl: float, gb: float) -> float:
        x, y, z = np.cos(gb) * np.sin(gl), -np.cos(gb) * np.cos(gl), np.sin(gb)
        dm = 0.0
        for step, s in enumerate(middles):
            dm += steps_pc[step] * density(cube, s * x, sun_kpc + s * y, s * z)
        return dm

    cube = arms_cube()
    return np.array([[sightline(cube, gl, gb) for gb in np.radians(gb_deg)] for gl in np.radians(gl_deg)])


def clump_profiles() -> dict[str, np.ndarray]:
    """Most clumps would fall between a grid's points. Each is round, so its DM depends on one angle."""
    model, density = part("config_nemod"), part("neclumpN_fast").neclumpN
    radii_kpc = model.rcmult * model.rc
    reach = np.arcsin(radii_kpc / model.dc)
    profiles = np.zeros((model.nclumps, CLUMP_ANGLES))
    for number, radius in enumerate(radii_kpc):
        x, y, z = model.xc[number], model.yc[number], model.zc[number]
        along, step = np.linspace(0, radius, 100, endpoint=False, retstep=True)
        for place, miss in enumerate(model.dc[number] * np.sin(np.linspace(0, reach[number], CLUMP_ANGLES))):
            half = sum(density(x + s, y + miss, z, [[number]])[0] for s in along + step / 2)
            profiles[number, place] = 2 * half * step * 1000
    return {
        "clump_gl_deg": model.lc % 360,
        "clump_gb_deg": model.bc,
        "clump_reach_deg": np.degrees(reach),
        "clump_dm_pc_cm3": profiles.astype(np.float16),
    }


def mwprop_dm(gl_deg: float, gb_deg: float) -> float:
    """By mwprop's own integrator, which shares no step with the table's."""
    gl, gb = np.radians([gl_deg, gb_deg])
    distance_kpc = min(DISTANCE_KPC, 10 / abs(np.sin(gb)))
    integrate = part("dmdsm").dmdsm_d2dm
    return integrate(gl, gb, distance_kpc, 0.1, 0.005, 10, d2dm_only=True, do_analysis=False)[2]


def print_sightlines(count: int) -> None:
    rng = np.random.default_rng(0)
    print("gl_deg,gb_deg,dm_pc_cm3")
    for gl, sine in rng.uniform([0, -1], [360, 1], (count, 2)):
        gl, gb = round(gl, 3), round(np.degrees(np.arcsin(sine)), 3)
        print(f"{gl},{gb},{mwprop_dm(gl, gb):.2f}", flush=True)


def write_table(model: str) -> None:
    # Half a degree apart, and a tenth across the Galactic centre.
    gl_deg = np.unique(
        np.r_[np.linspace(0, 360, 721), np.linspace(0, 2, 21), np.linspace(358, 360, 21)].round(6)
    )
    gb_deg = 90 * (np.sinh(np.linspace(-4, 4, 481)) / np.sinh(4))
    clumps = clump_profiles()
    dm = dm_without_clumps(gl_deg, gb_deg).astype(np.float16)
    np.savez_compressed(
        FOLDER / f"{model.lower()}_table.npz", gl_deg=gl_deg, gb_deg=gb_deg, dm_pc_cm3=dm, **clumps
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=["NE2001", "NE2025"])
    parser.add_argument(
        "--sightlines", type=int, help="print this many random ones, to check the table against"
    )
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    # This import chooses the model through a file inside mwprop, so run one model at a time.
    part(arguments.model)
    if arguments.sightlines:
        print_sightlines(arguments.sightlines)
    else:
        write_table(arguments.model)


if __name__ == "__main__":
    main()
