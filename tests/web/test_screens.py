"""Every screen, full of text that holds markup, for its width and its accessibility."""

import re

import pytest
from playwright.sync_api import expect

from tests.samples import ROOT, reviews
from tests.servers import missing
from tests.web.people import PHONE, button, choose_file, open_tab, visit, write_table

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"
LONG_WORD = "W" * 60
AXE = ROOT / "web/node_modules/axe-core/axe.min.js"
PROGRAMMERS_WORDS = re.compile(r"curl|/v1/|JSON field|successor|\b[a-z]+_[a-z]+(=|: true)")
LAST_TO_APPEAR = {
    "Label": ".desk .full-text",
    "Browse": ".texts li",
    "Review": ".review >> text=The model says",
    "Progress": ".chart",
    "Finish": "iframe",
    "Select": "text=Strategy",
    "Evaluate": "iframe",
    "Settings": ".class-list",
}


@pytest.fixture(scope="module")
def pool_id(server):
    items = reviews(130) + reviews(150, labeled=False)
    items[0]["label"] = "neg"
    pool_id = server.pool([item | {"text": f"{item['text']} {MARKUP} {LONG_WORD}"} for item in items])
    server.label(pool_id, {"u0": "pos"}, annotator=MARKUP)
    server.label(pool_id, {"u0": "neg"}, annotator="bob")
    server.change(
        pool_id,
        name=MARKUP + LONG_WORD,
        guidelines=MARKUP,
        rename_classes={"pos": MARKUP, "neg": LONG_WORD},
        class_descriptions={MARKUP: MARKUP},
    )
    server.select(pool_id, size=5)
    evaluation = {"repeats": 2, "simulate": True, "sizes": [10, 20], "successor": {"kind": "linear"}}
    jobs = {"audits": {}, "completions": {"max_error": 0.1}, "evaluations": evaluation}
    for kind, body in jobs.items():
        server.result(server.call("POST", f"/v1/pools/{pool_id}/{kind}", 202, json=body)["id"])
    return pool_id


def check_screen(page):
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
    assert page.locator("main img, main b").count() == 0
    assert not PROGRAMMERS_WORDS.search(page.locator("main").inner_text())

    if not AXE.exists():
        missing("axe is not installed. Run scripts/setup-web.")
    page.evaluate(AXE.read_text())
    violations = page.evaluate("axe.run({iframes: false})")["violations"]
    serious = [violation for violation in violations if violation["impact"] in ("serious", "critical")]
    assert [(violation["id"], violation["nodes"][0]["html"]) for violation in serious] == []


@pytest.mark.parametrize(
    "device", [{"color_scheme": "light"}, {"color_scheme": "dark", **PHONE}], ids=["wide", "phone"]
)
def test_every_screen(server, open_page, pool_id, device, tmp_path):
    page = open_page(**device)
    visit(page, server)
    choose_file(page, write_table(tmp_path / "pool.csv", [("text", "label", MARKUP), (MARKUP, LONG_WORD, "")]))
    expect(page.locator("td.text")).to_have_text(MARKUP)
    check_screen(page)

    visit(page, server, pool_id)
    for title, selector in LAST_TO_APPEAR.items():
        open_tab(page, title)
        expect(page.locator(selector).first).to_be_visible()
        check_screen(page)

    open_tab(page, "Browse")
    button(page.locator(".texts"), MARKUP, exact=False).first.click()
    expect(page.get_by_role("dialog")).to_contain_text("The label came with the upload")
    check_screen(page)
