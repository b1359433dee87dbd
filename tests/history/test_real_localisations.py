"""The real FRBs/FRB table over the real catalogs."""

import shutil

import pandas as pd
import pytest

from frbwatch.methods.registry import METHODS
from frbwatch.physics.coordinates import separation_deg
from frbwatch.results.stages import stages_of
from tests.conftest import made_once
from tests.support import frbwatch, results_of


@pytest.fixture(scope="module")
def table(shared):
    if not (path := shared / "live/FRBs_base.csv").exists():
        pytest.skip("the FRBs/FRB table is not in live/ under FRBWATCH_TEST_FILES")
    return path


@pytest.fixture(scope="module")
def before(real_home):
    return results_of(real_home).history


@pytest.fixture(scope="module")
def after(real_home, table, tmp_path_factory):
    def fill(home):
        shutil.copytree(real_home, home)
        assert frbwatch("import", table, "--home", home).status == 0

    return results_of(made_once(tmp_path_factory, "localised", fill)).history


def test_the_real_table_gives_hosts_and_positions(after, table):
    sources = after.sources.set_index("source")
    assert sources["redshift_host"].count() >= 75
    assert sources.loc["FRB20220207A", "redshift_host"] == 0.0433
    held, published = sources.loc[["FRB20201124A"]], pd.read_csv(table).query("Name == 'FRB20201124A'")
    assert 3600 * separation_deg(held["ra_deg"], held["dec_deg"], published["ra"], published["dec"]) < 1
    assert after.bursts.query("source == 'FRB20200120E'")["energy_erg"].isna().all()


def test_askaps_row_leaves_chimes_source_of_that_name_alone(before, after):
    for name in ("sources", "bursts"):
        old, new = (getattr(each, name).query("source == 'FRB20180924A'") for each in (before, after))
        assert len(old) == 1
        pd.testing.assert_frame_equal(new, old)
    assert after.sources.set_index("source").loc["FRB20180924B", "host_origin"] == "localisations"


def test_the_real_table_changes_no_identity_and_makes_no_analysis_due(before, after):
    for name in ("samples", "status_events", "names", "timeline"):
        pd.testing.assert_frame_equal(getattr(after, name), getattr(before, name))
    for method in METHODS.values():
        old, new = (
            [(x.inputs_hash, x.releases) for x in stages_of(method, each)] for each in (before, after)
        )
        assert new == old
