"""Browsing, reviewing and cutting, alone and while a colleague changes the pool."""

from playwright.sync_api import expect

from tests.samples import reviews
from tests.web.people import (
    PHONE,
    READING_MS,
    button,
    card,
    downloaded_rows,
    labels_by_text,
    look_again,
    type_class,
    visit,
)


def stop_following(page):
    """A hidden tab asks for no news, so its view goes stale."""
    page.evaluate("Object.defineProperty(document, 'hidden', {value: true, configurable: true})")


def catch_up(page):
    page.evaluate("delete document.hidden")
    look_again(page)


def expect_refusal(page, words):
    expect(page.get_by_role("alert").filter(visible=True)).to_contain_text(words)
    assert all("409" in fault for fault in page.faults)  # The browser logs the refused request.
    page.faults.clear()


def test_a_text_is_found_unskipped_relabeled_edited_and_deleted(server, page):
    zebras = [{"id": "x", "text": "zebras in the foyer"}, {"id": "y", "text": "a zebra crossing"}]
    pool_id = server.pool(reviews(60) + zebras)
    server.skip(pool_id, "x", annotator="bob")
    visit(page, server, pool_id, "browse")
    page.get_by_label("Search", exact=True).fill("zebra")
    expect(page.get_by_text("2 texts match.")).to_be_visible()
    page.reload()
    expect(page.get_by_label("Search", exact=True)).to_have_value("zebra")
    button(page, "zebras", exact=False).press("Enter")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("bob skipped it")
    button(dialog, "Unskip").click()
    expect(dialog.get_by_role("status")).to_have_text("No label")
    type_class(page, "neg")
    expect(dialog).to_contain_text("ann settled it as “neg”")

    button(dialog, "Edit").press("Enter")
    dialog.get_by_label("Text", exact=True).fill(" ")
    expect(button(dialog, "Save the text")).to_be_disabled()
    dialog.get_by_label("Text", exact=True).fill("2 horses in the foyer")
    with page.expect_event("dialog"):
        page.once("dialog", lambda question: question.dismiss())
        button(dialog, "Close").click()
    expect(dialog.get_by_label("Text", exact=True)).to_have_value("2 horses in the foyer")
    stop_following(page)
    server.edit(pool_id, {"id": "x", "text": "mules in the foyer"})
    button(dialog, "Save the text").click()
    expect_refusal(page, "Someone has just edited this text")
    expect(dialog.locator(".full-text")).to_have_text("mules in the foyer")
    button(dialog, "Replace theirs with mine").press("Enter")
    expect(dialog).to_contain_text("ann edited it")
    assert labels_by_text(server, pool_id)["2 horses in the foyer"] == "neg"

    button(dialog, "Delete").press("Enter")
    button(dialog, "Delete for good").press("Enter")
    expect(page.get_by_text("1 text matches.")).to_be_visible()
    page.get_by_text("Edits and deletions").click()
    expect(page.locator("details li")).to_contain_text(["ann deleted 1 text"])


def test_a_second_tap_on_a_row_gives_no_label(server, open_page):
    pool_id = server.pool(reviews(12, labeled=False), classes=[f"class {letter}" for letter in "abcdefghijkl"])
    page = open_page(**PHONE)
    visit(page, server, pool_id, "browse")
    row = page.locator(".texts button").first
    expect(row).to_be_in_viewport(ratio=1)
    # Both clicks get one time, so that a slow machine cannot pull them apart.
    page.evaluate("Object.defineProperty(MouseEvent.prototype, 'timeStamp', {value: 1000})")
    box = row.bounding_box()
    spot = (box["x"] + 60, box["y"] + box["height"] / 2)
    page.touchscreen.tap(*spot)
    expect(page.get_by_role("dialog")).to_contain_text("Nobody has answered yet")
    assert page.evaluate("([x, y]) => document.elementFromPoint(x, y).closest('.classes button') !== null", spot)
    page.touchscreen.tap(*spot)
    page.keyboard.type("class l\n")
    expect(page.get_by_role("dialog").get_by_role("listitem")).to_contain_text(["settled it as “class l”"])
    assert len(server.call("GET", f"/v1/pools/{pool_id}/history")["history"]) == 1


def test_no_reviewer_overrules_another_unseen(server, page):
    pool_id = server.pool(reviews(2, labeled=False))
    server.label(pool_id, {"u0": "pos", "u1": "pos"}, annotator="bob")
    server.label(pool_id, {"u0": "neg", "u1": "neg"}, annotator="cy")
    visit(page, server, pool_id, "review")
    disputes = card(page, "Disputed labels")
    first, second = disputes.get_by_role("listitem").first, disputes.get_by_role("listitem").last
    expect(disputes).to_contain_text("People disagree on 2 texts")
    expect(first.get_by_role("button")).to_have_text(["Choose pos", "Choose neg", "Another class…"])  # It is a tie.

    stop_following(page)
    server.label(pool_id, {"u0": "pos"}, final=True, annotator="dee")
    button(first, "Choose neg").click()
    expect_refusal(page, "Someone has just settled this text")
    expect(first).to_contain_text("Settled by dee")
    assert server.items(pool_id)[0]["label"] == "pos"

    server.label(pool_id, {"u1": "pos"}, final=True, annotator="dee")
    catch_up(page)
    expect(disputes).to_contain_text("All of these are settled now")
    expect(second.get_by_role("button")).to_have_text(["Another class…"])


def test_settled_suspects_stay_gone_and_undo_restores_its_own_text(server, page):
    items = reviews(300, classes=("pos", "neg", "odd"))
    for item in items[0:36:3]:
        item["label"] = "neg"
    pool_id = server.pool([*items, {"id": "typo", "text": "a lone text", "label": "poss"}])
    before = labels_by_text(server, pool_id)
    visit(page, server, pool_id, "review", name="")
    button(page, "Look for wrong labels").click()
    audit = card(page, "Suspect labels")
    suspects = audit.get_by_role("listitem")
    expect(suspects.nth(4)).to_be_visible()
    texts = suspects.locator(".full-text").all_inner_texts()
    expect(audit).to_contain_text(f"{len(texts)} are left to review")
    expect(audit).to_contain_text("Is the class a typo?")

    for row, name in ((0, "Change to pos"), (1, "Change to pos"), (2, "Confirm neg"), (0, "Undo")):
        page.wait_for_timeout(READING_MS)
        button(suspects.nth(row), name).click()
        expect(button(suspects.nth(row), name)).to_have_count(0)
    button(suspects.nth(3), "Another class…").click()
    type_class(page, "odd")
    expect(button(suspects.nth(3), "Undo")).to_be_visible()
    assert labels_by_text(server, pool_id) == before | {texts[1]: "pos", texts[3]: "odd"}

    page.reload()
    expect(suspects.locator(".full-text")).to_have_text([texts[0], *texts[4:]])
    expect(audit).to_contain_text(f"{len(texts) - 3} are left to review")


def test_a_cut_passes_over_a_blank_label_and_downloads_todays_labels(server, page):
    pool_id = server.pool(reviews(60) + reviews(1, labeled=False))
    visit(page, server, pool_id, "cut")
    page.get_by_label("How many").fill("20")
    button(page, "Pick the texts").click()
    expect(card(page, "12 picks")).to_be_visible()
    server.change(pool_id, rename_classes={"pos": "good"})
    page.reload()
    expect(page.get_by_label("How many")).to_have_value("20")
    expect(page.locator(".texts .tag", has_text="good").first).to_be_visible()
    assert {row["label"] for row in downloaded_rows(page, "Download")} == {"good", "neg"}

    page.route("**/export?*", lambda route: route.abort(), times=1)
    button(page, "Download").click()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    page.faults.clear()  # The browser logs the failed request.
    assert len(downloaded_rows(page, "Download")) == 12
    expect(page.get_by_role("alert")).to_have_count(0)
    page.get_by_label("How many").fill("4")
    expect(page.get_by_text("with other settings than those above")).to_be_visible()
