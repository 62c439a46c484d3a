"""12 + log O/H by NebulaBayes (Thomas et al. 2018) on its H II grid. It needs a SciPy older than ours."""

import json
import time
from pathlib import Path

import numpy as np


def main() -> dict[str, object]:
    import NebulaBayes
    from astropy.table import Table

    given = np.load("in.npz")
    names, estimates = given["names"], []
    grid = Table.read(Path(NebulaBayes.__file__).parent / "grids" / "NB_HII_grid.fits.gz").to_pandas()
    grid["OIII4959"], grid["SII6725"] = grid["OIII5007"] / 2.98, grid["SII6716"] + grid["SII6731"]
    model = NebulaBayes.NB_Model(grid, ["log U", "log P/k", "12 + log O/H"], names.tolist())
    start = time.perf_counter()
    for flux, error in zip(given["flux"], given["error"], strict=True):
        seen = np.isfinite(flux)
        result = model(flux[seen], error[seen], names[seen].tolist(), deredden=False)
        estimates.append(float(result.Posterior.DF_estimates.loc["12 + log O/H", "Estimate"]))
    return {"estimates": estimates, "seconds": (time.perf_counter() - start) / len(estimates)}


if __name__ == "__main__":
    print(json.dumps(main()))
