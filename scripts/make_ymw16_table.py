"""Rebuilds frbwatch/physics/ymw16_table.npz. Needs the `pygedm` extra; see docs/architecture.md."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

TABLE = Path(__file__).resolve().parents[1] / "frbwatch" / "physics" / "ymw16_table.npz"
DISTANCE_PC = 25_000
DISTANCE_TO_DM, GALACTIC_MODE, QUIET = 2, 1, 0


def pygedm_dm(gl_deg: np.ndarray, gb_deg: np.ndarray) -> np.ndarray:
    """YMW16 along each sightline. `import pygedm` fails with today's SciPy, but its compiled module works."""
    import ymw16

    model_folder = str(Path(find_spec("pygedm").origin).parent)
    return np.array(
        [
            ymw16.dmdtau(gl, gb, DISTANCE_PC, 0, DISTANCE_TO_DM, GALACTIC_MODE, QUIET, model_folder, "")["DM"]
            for gl, gb in np.broadcast(gl_deg, gb_deg)
        ]
    )


def main() -> None:
    # Half a degree apart, and a quarter across the sharp rim of the Gum Nebula.
    gl_deg = np.union1d(np.linspace(0, 360, 721), np.linspace(240, 290, 201))
    # Steps grow from 0.07 degrees in the plane, where DM changes fastest, to 1.8 at the poles.
    gb_deg = 90 * (np.sinh(np.linspace(-4, 4, 361)) / np.sinh(4))
    meridians = Parallel(n_jobs=-1, verbose=1)(delayed(pygedm_dm)(gl, gb_deg) for gl in gl_deg[:-1])
    dm = np.array([*meridians, meridians[0]], dtype=np.float32)
    np.savez_compressed(TABLE, gl_deg=gl_deg, gb_deg=gb_deg, dm_pc_cm3=dm)


if __name__ == "__main__":
    main()
