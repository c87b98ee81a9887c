"""Every screen, empty and full of text that holds markup, for its width, its words and its accessibility."""

import re

import pytest
from playwright.sync_api import expect

from tests.samples import ROOT, reviews
from tests.servers import missing
from tests.team import Person
from tests.web.people import PHONE, button, choose_file, visit, write_table

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"
LONG_WORD = "W" * 60
AXE = ROOT / "web/node_modules/axe-core/axe.min.js"
PROGRAMMERS_WORDS = re.compile(
    r"curl|/v1/|JSON field|successor|\b[a-z]+_[a-z]+(=|: true)|\b(items?|candidates?|audit|nats|undefined|NaN)\b"
)
# For each address, the last thing to appear there.
FULL_SCREENS = {
    "label": ".desk .full-text",
    "progress": "text=Each class",
    "browse": "text=Edits and deletions",
    "review": ".review >> text=The model says",
    "cut": ".texts li",
    "cut/test": "iframe",
    "team": ".people >> text=New link",
    "settings": ".class-list",
    "settings/topics": "text=More topics",
}
EMPTY_SCREENS = {
    "label": ".empty-desk h3",
    "progress": "text=How it stands",
    "browse": "text=no texts yet",
    "review": "text=No dispute",
    "cut": "text=Pick the texts",
    "cut/test": "text=Run the test",
    "team": ".people li",
    "settings": "text=Delete this pool",
}


@pytest.fixture(scope="module")
def full_pool(server):
    items = reviews(60) + reviews(30, labeled=False)
    items[0]["label"] = "neg"
    pool_id = server.pool([item | {"text": f"{item['text']} {MARKUP} {LONG_WORD}"} for item in items])
    server.label(pool_id, {"u0": "pos"}, annotator=MARKUP)
    server.label(pool_id, {"u0": "neg"}, annotator=LONG_WORD)
    server.delete(pool_id, "u1")
    server.change(
        pool_id,
        name=MARKUP + LONG_WORD,
        guidelines=MARKUP,
        rename_classes={"pos": MARKUP, "neg": LONG_WORD},
        class_descriptions={MARKUP: MARKUP},
    )
    server.select(pool_id, size=5, purpose="train")
    evaluation = {
        "repeats": 2,
        "simulate": True,
        "sizes": [10],
        "strategies": ["auto"],
        "successor": {"kind": "linear"},
    }
    for kind, request in {"audits": {}, "topics": {"count": 3}, "evaluations": evaluation}.items():
        server.result(server.start(pool_id, kind, **request))
    return pool_id


@pytest.fixture(scope="module")
def invitation(server, full_pool):
    return Person(server, full_pool, MARKUP).invitation


def check_screen(page):
    expect(page.locator("[aria-busy=true]").or_(page.get_by_text("Loading…"))).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
    assert page.locator("main img, main b").count() == 0
    assert not PROGRAMMERS_WORDS.search(page.locator("main").inner_text())

    if not AXE.exists():
        missing("axe is not installed. Run scripts/setup-web.")
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text())
    violations = page.evaluate("axe.run({iframes: false, resultTypes: ['violations']}).then((run) => run.violations)")
    serious = [violation for violation in violations if violation["impact"] in ("serious", "critical")]
    assert [(violation["id"], violation["nodes"][0]["html"]) for violation in serious] == []


def check_screens(page, pool_id, screens):
    for address, last_to_appear in screens.items():
        page.evaluate("(address) => { location.hash = address }", f"{pool_id}/{address}")
        expect(page.locator(last_to_appear).first).to_be_visible()
        check_screen(page)


@pytest.mark.parametrize(
    "device", [{"color_scheme": "light"}, {"color_scheme": "dark", **PHONE}], ids=["wide and light", "phone and dark"]
)
def test_every_full_screen(server, open_page, full_pool, invitation, device, tmp_path):
    page = open_page(**device)
    visit(page, server)
    choose_file(page, write_table(tmp_path / "pool.csv", [("text", "label", MARKUP), (MARKUP, LONG_WORD, "")]))
    expect(page.locator("td.text")).to_have_text(MARKUP)
    check_screen(page)

    page.on("dialog", lambda question: question.accept())  # The form asks before it is left.
    check_screens(page, full_pool, FULL_SCREENS)

    visit(page, server, full_pool, "browse", "id=l1")
    button(page.locator(".texts"), MARKUP, exact=False).click()
    expect(page.get_by_role("dialog")).to_contain_text("The label came with the upload")
    check_screen(page)

    page.goto(invitation["link"])
    expect(page.get_by_role("navigation").get_by_role("link")).to_have_text(["Label", "Progress"])
    check_screens(page, full_pool, {"progress": "text=How it stands"})


@pytest.mark.parametrize(
    "device", [{"color_scheme": "dark"}, {"color_scheme": "light", **PHONE}], ids=["wide and dark", "phone and light"]
)
def test_every_empty_screen(server, open_page, device):
    pool_id = server.pool(reviews(1, labeled=False))
    server.delete(pool_id, "u0")
    page = open_page(**device)
    visit(page, server, pool_id, "browse")
    check_screens(page, pool_id, EMPTY_SCREENS)
