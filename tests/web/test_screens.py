"""Every screen, empty and full of text that holds markup, for its width, its words and its accessibility."""

import re

import pytest
from playwright.sync_api import expect

from tests.loops import LoopProject
from tests.samples import ROOT, reviews
from tests.servers import missing
from tests.team import Person
from tests.web.people import PHONE, HeldRequests, button, choose_file, shown_text, type_class, visit, write_table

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
    "label": ".empty-desk >> text=no texts yet",
    "progress": "text=This pool has no text to label",
    "browse": "text=no texts yet",
    "review": "text=No dispute",
    "cut": "text=Pick the texts",
    "cut/test": "text=Run the test",
    "team": ".people li",
    "settings": "text=Delete this pool",
}
FINISHED_SCREENS = {
    "label": "text=This work is done",
    "progress": "text=“Missed” estimates",
    "browse/model": ".texts >> text=By the model",
    "cut": "text=The model’s labels are not part of a cut",
}
BOTH_LOOKS = pytest.mark.parametrize(
    "device", [{"color_scheme": "light"}, {"color_scheme": "dark", **PHONE}], ids=["wide and light", "phone and dark"]
)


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


@pytest.fixture(scope="module")
def finished_pool(server):
    project = LoopProject(server, items=reviews(60), goal={"max_error": 0.2})
    project.add(200, "u", vague=0)
    project.run_until("done")
    server.change(project.id, rename_classes={"pos": MARKUP, "neg": LONG_WORD})
    return project.id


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


@BOTH_LOOKS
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


@BOTH_LOOKS
def test_the_screens_of_a_finished_pool(server, open_page, finished_pool, device):
    page = open_page(**device)
    visit(page, server, finished_pool, "progress")
    expect(page.locator(".verdict")).to_contain_text("The pool is done. You can be 95% sure")
    check_screens(page, finished_pool, FINISHED_SCREENS)


def test_the_key_form_and_an_ended_link(keyed_server, open_page):
    pool_id = keyed_server.pool(reviews(3, labeled=False), classes=["pos", "neg"])
    page = open_page(**PHONE)
    visit(page, keyed_server, pool_id)
    page.get_by_label("API key").fill("a wrong key")
    button(page, "Continue").click()
    expect(page.get_by_role("alert")).to_have_text("That key was refused.")
    check_screen(page)

    invitation = Person(keyed_server, pool_id, "first").invitation
    page.goto(invitation["link"])
    shown_text(page)
    saving = HeldRequests(page, "**/labels", "PUT")
    type_class(page, "pos")
    saving.hold_no_more()
    keyed_server.call("DELETE", f"/v1/pools/{pool_id}/members/{invitation['id']}", 204)
    saving.let_go()
    expect(page.get_by_role("heading", name="This link does not work")).to_be_visible()
    expect(page.get_by_role("alert")).to_contain_text("open your new link in it")
    check_screen(page)

    page.goto(Person(keyed_server, pool_id, "first").invitation["link"])
    expect(page.get_by_text("1 of 3 labeled")).to_be_visible()
    page.faults[:] = [fault for fault in page.faults if "401" not in fault]
