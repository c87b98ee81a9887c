"""Browsing, reviewing, and the picks of a selection."""

from playwright.sync_api import expect

from tests.samples import reviews, true_class
from tests.web.people import (
    READING_MS,
    button,
    card,
    downloaded_rows,
    label_texts,
    labels_by_text,
    open_tab,
    type_class,
    visit,
)


def test_a_text_is_found_unskipped_relabeled_edited_and_deleted(server, page):
    pool_id = server.pool([*reviews(60), {"id": "x", "text": "a zebra in the foyer"}])
    server.skip(pool_id, "x", annotator="bob")
    visit(page, server, pool_id, "browse")
    page.get_by_label("Search", exact=True).fill("zebra")
    expect(page.locator(".texts li")).to_have_count(1)
    button(page, "a zebra", exact=False).click()
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("bob skipped it")
    button(dialog, "Unskip").click()
    expect(dialog.get_by_role("status")).to_have_text("Open")
    type_class(page, "neg")
    expect(dialog).to_contain_text("ann settled it as “neg”")

    button(dialog, "Edit").click()
    dialog.get_by_label("Text", exact=True).fill("2 horses in the foyer")
    button(dialog, "Save the text").click()
    expect(dialog.locator(".full-text")).to_have_text("2 horses in the foyer")
    assert labels_by_text(server, pool_id)["2 horses in the foyer"] == "neg"
    button(dialog, "Delete").click()
    button(dialog, "Delete for good").click()
    expect(page.get_by_text("60 of 60 labeled")).to_be_visible()
    expect(dialog).to_have_count(0)


def test_every_suspect_is_shown_and_undo_restores_its_own_text(server, page):
    items = reviews(300, classes=("pos", "neg", "odd"))
    for item in items[0:36:3]:
        item["label"] = "neg"
    pool_id = server.pool(items)
    before = labels_by_text(server, pool_id)
    visit(page, server, pool_id, "review")
    button(page, "Look for wrong labels").click()
    suspects = card(page, "Suspect labels").get_by_role("listitem")
    expect(suspects.nth(4)).to_be_visible()
    texts = suspects.locator(".full-text").all_inner_texts()
    expect(card(page, "Suspect labels")).to_contain_text(f"{len(texts)} are suspect")

    for row, name in ((0, "Change to pos"), (1, "Change to pos"), (2, "Confirm neg"), (0, "Undo")):
        page.wait_for_timeout(READING_MS)
        button(suspects.nth(row), name).click()
        expect(button(suspects.nth(row), name)).to_have_count(0)
    button(suspects.nth(3), "Another class…").click()
    type_class(page, "odd")
    expect(button(suspects.nth(3), "Undo")).to_be_visible()
    assert labels_by_text(server, pool_id) == before | {texts[1]: "pos", texts[3]: "odd"}


def test_an_audits_warnings_are_shown(server, page):
    pool_id = server.pool(reviews(30) + reviews(1, classes=("odd",), prefix="odd"))
    visit(page, server, pool_id, "review")
    button(page, "Look for wrong labels").click()
    expect(card(page, "Suspect labels").locator(".notice").first).to_be_visible()


def test_picks_show_their_labels_and_their_form_comes_back_with_them(server, page):
    pool_id = server.pool(reviews(20) + reviews(30, labeled=False))
    visit(page, server, pool_id, "select")
    page.get_by_label("How many").fill("3")
    page.get_by_label("Strategy").select_option("margin")
    button(page, "Select").click()
    page.get_by_role("link", name="Label these").click()
    (text,) = label_texts(page, 1)
    open_tab(page, "Select")
    page.reload()
    expect(page.get_by_label("Strategy")).to_have_value("margin")
    expect(page.locator(".texts .tag")).to_have_text([true_class(text)])
    assert [row["label"] for row in downloaded_rows(page, "Download")] == [true_class(text), "", ""]
    page.get_by_label("Content").select_option("Only the open picks")
    assert len(downloaded_rows(page, "Download")) == 2

    page.route("**/export?*", lambda route: route.abort())
    button(page, "Download").click()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    expect(page.locator(".texts li")).to_have_count(3)
    page.faults.clear()  # The browser logs the failed request.
    page.get_by_label("How many").fill("4")
    expect(page.get_by_text("with other settings than those above")).to_be_visible()
