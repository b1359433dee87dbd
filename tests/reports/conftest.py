from datetime import date

import pytest

from frbwatch.reports.site.render import render_site
from frbwatch.warehouse.store import Warehouse
from tests.reports.pages import (
    AFTER,
    BEFORE,
    CATALOG_1,
    CATALOG_2,
    FIFTH,
    FIRST,
    FOURTH,
    HIDDEN,
    LATE,
    MISSED,
    PROMOTED,
    SECOND,
    THIRD,
    Site,
    one_offs_elsewhere,
)
from tests.reports.story import Story, chime_file


@pytest.fixture(scope="session")
def demo_site(demo_home, tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo-site")
    render_site(Warehouse(demo_home).holdings(), folder)
    return folder


@pytest.fixture(scope="session")
def empty(tmp_path_factory):
    return Story(Warehouse(tmp_path_factory.mktemp("empty")).holdings())


@pytest.fixture(scope="session")
def before_catalog_2(empty):
    probable = [(name, PROMOTED, 0.8) for name in (PROMOTED, "FRB20200407X")]
    return (
        empty.release(chime_file("chime-cat1", CATALOG_1), FIRST)
        .release(chime_file("chime-2023", probable), SECOND)
        .study("Early 2022", date(2022, 6, 1), HIDDEN, LATE)
        .study("Late 2024", date(2024, 3, 1), MISSED)
    )


@pytest.fixture(scope="session")
def unanalysed(before_catalog_2):
    """A baseline, a probable source, and then a release with every kind of event but a retraction."""
    return before_catalog_2.release(chime_file("chime-cat2", CATALOG_2), THIRD).kept()


@pytest.fixture(scope="session")
def story(unanalysed):
    return unanalysed.analysis(FIRST, BEFORE).analysis(SECOND, BEFORE).analysis(THIRD, AFTER).kept()


@pytest.fixture(scope="session")
def site(story, tmp_path_factory):
    return Site(story, tmp_path_factory.mktemp("site"))


@pytest.fixture(scope="session")
def quiet_site(story, tmp_path_factory):
    """After two releases that change neither a status nor the methods' sample."""
    story = story.release(one_offs_elsewhere(1), FOURTH).release(one_offs_elsewhere(2), FIFTH)
    return Site(story, tmp_path_factory.mktemp("quiet"))


@pytest.fixture
def site_of(tmp_path):
    return lambda story: Site(story, tmp_path)
