"""The redshifts of host galaxies that ship with frbwatch, and those in the user's settings."""

import pandas as pd

from frbwatch.catalogs.catalog import Catalog, Role
from frbwatch.physics.hosts import HOST_REDSHIFTS, HOST_REFERENCES
from frbwatch.settings import Settings


def _of_settings(settings: Settings) -> pd.DataFrame:
    return pd.DataFrame(settings.physics.host_redshifts.items(), columns=["source", "redshift_host"])


def _shipped(settings: Settings) -> pd.DataFrame:
    rows = [(name, redshift, HOST_REFERENCES.get(name)) for name, redshift in HOST_REDSHIFTS.items()]
    return pd.DataFrame(rows, columns=["source", "redshift_host", "reference"])


CATALOGS = (
    Catalog("host-settings", "Your settings", "host_redshifts", Role.MEASUREMENTS, 0, shipped=_of_settings),
    Catalog("hosts", "the literature", "See docs/physics.md", Role.MEASUREMENTS, 9, shipped=_shipped),
)
