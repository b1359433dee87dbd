"""The sources of one small history, and a site's pages as text."""

import json
import re
from datetime import date
from html.parser import HTMLParser

from frbwatch.names import discovery_date
from frbwatch.reports.site.render import render_site
from tests.reports.story import blinkverse_file

HIDDEN, MISSED, PROMOTED = "FRB20190301X", "FRB20190302X", "FRB20190101X"
STRANGER, MAYBE, LATE = "FRB20220101X", "FRB20190401X", "FRB20190501X"
KNOWN, JOINER, FORMER, RENAMED = "FRB20181001X", "FRB20190202X", "FRB20181102X", "FRB20181101X"
FIRST, SECOND, THIRD = date(2021, 8, 6), date(2023, 1, 20), date(2024, 1, 1)
FOURTH, FIFTH = date(2024, 6, 1), date(2024, 9, 1)
ONE_OFFS = [(name,) for name in (HIDDEN, MISSED, PROMOTED, MAYBE, LATE, JOINER)]
REPEATS_OF_KNOWN = [(KNOWN, KNOWN), ("FRB20181005X", KNOWN)]
CATALOG_1 = [*ONE_OFFS, *REPEATS_OF_KNOWN, *((name, FORMER, None, RENAMED) for name in (RENAMED, FORMER))]
CATALOG_2 = [
    *((name, name) for name in (HIDDEN, MISSED, PROMOTED, STRANGER, RENAMED)),
    *(("FRB20220405X", HIDDEN), ("FRB20220406X", MISSED), ("FRB20200407X", PROMOTED)),
    *(("FRB20220408X", STRANGER), (FORMER, RENAMED), *REPEATS_OF_KNOWN, (JOINER, KNOWN, None, JOINER)),
    *((MAYBE, MAYBE, 0.8), ("FRB20220409X", MAYBE, 0.8), (LATE,)),
]
BEFORE = {HIDDEN: 0.91, MISSED: 0.12, PROMOTED: None, LATE: 0.33, MAYBE: 0.77, JOINER: 0.7}
AFTER = {LATE: 0.88, MAYBE: 0.22}
VOID_TAGS = {"meta", "link", "img", "input", "br"}
OUTSIDE = ("https://arxiv.org/", "https://www.wis-tns.org/")


class Page(HTMLParser):
    """The text under each `id` and `data-source`, every address, and what each table downloads."""

    def __init__(self, path):
        super().__init__()
        self.open, self.parts, self.links, self.loads, self.tags = [], {}, [], [], []
        self.table, self.values = None, {}
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.tags.append(tag)
        self.table = attributes.get("data-key", self.table)
        if address := attributes.get("href") or attributes.get("src"):
            (self.links if tag == "a" else self.loads).append(address)
        if tag not in VOID_TAGS:
            self.open.append(attributes.get("id") or attributes.get("data-source") or tag)

    def handle_endtag(self, tag):
        self.open.pop()

    def handle_data(self, data):
        if self.open[-1:] == ["script"]:
            header, *rows = json.loads(data)
            self.values[self.table] = [dict(zip(header, row, strict=True)) for row in rows]
            return
        for key in set(self.open):
            self.parts.setdefault(key, []).append(data)

    def __getitem__(self, key):
        return " ".join("".join(self.parts[key]).split())


class Site:
    def __init__(self, story, folder):
        self.story, self.folder = story, folder
        render_site(story.holdings, folder)
        self.index = Page(folder / "index.html")

    def page(self, kind, day):
        return Page(self.folder / kind / f"{self.story.release_id(day)}.html")


def one_offs_elsewhere(count, telescope="ASKAP", **options):
    names = [f"FRB202310{day:02}X" for day in range(1, count + 1)]
    return blinkverse_file(*((name, telescope, discovery_date(name), False) for name in names), **options)


def names_in(text):
    return list(dict.fromkeys(re.findall(r"FRB[0-9]{8}[A-Z]", text)))
