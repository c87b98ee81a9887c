"""The labeling desk, under quick, slow and clumsy hands."""

import pytest
from playwright.sync_api import expect

from tests.samples import reviews
from tests.web.people import (
    PHONE,
    HeldRequests,
    button,
    card,
    label_texts,
    labels_by_text,
    open_tab,
    press_after_reading,
    shown_text,
    type_class,
    visit,
)


@pytest.fixture
def pool_id(server):
    return server.pool(reviews(50, labeled=False), classes=["shipping", "account", "billing"])


def saved(page, count):
    expect(page.get_by_text(f"{count} answered · all saved")).to_be_visible()


def test_a_class_name_typed_anywhere_is_no_shortcut(server, page, pool_id):
    visit(page, server, pool_id)
    expected = {}
    for name in ("shipping", "account"):
        expected[shown_text(page)] = name
        page.locator("h1").click()
        type_class(page, name)
    saved(page, 2)
    assert labels_by_text(server, pool_id) == expected
    assert server.items(pool_id, split="skipped") == []


def test_a_class_is_only_added_when_asked_for(server, page, pool_id):
    visit(page, server, pool_id)
    text = shown_text(page)
    type_class(page, "refunds")
    expect(page.get_by_text("No class has this name.")).to_be_visible()
    assert (shown_text(page), labels_by_text(server, pool_id)) == (text, {})

    button(page, "Add “refunds” as a new class").click()
    expect(page.locator(".highlighted")).to_contain_text("refunds")
    page.keyboard.press("Enter")
    second = shown_text(page)
    type_class(page, "  bil")
    third = shown_text(page)
    page.keyboard.press("4")
    page.keyboard.press("Enter")  # out of habit
    saved(page, 3)
    assert labels_by_text(server, pool_id) == {text: "refunds", second: "billing", third: "refunds"}


def test_any_of_150_classes_takes_a_few_keys(server, page):
    classes = [f"{thing}_{number}" for thing in ("card", "loan", "crédit") for number in range(50)]
    pool_id = server.pool(reviews(20, labeled=False), classes=classes)
    visit(page, server, pool_id)
    expected = {}
    for letters, name in (("37 lo", "loan_37"), ("cre 4", "crédit_4")):
        expected[shown_text(page)] = name
        type_class(page, letters)
    saved(page, 2)
    assert labels_by_text(server, pool_id) == expected


def test_keys_during_a_slow_save_all_count_and_the_next_batch_comes_early(server, page, pool_id):
    visit(page, server, pool_id)
    saves, expected = HeldRequests(page, "**/labels", "PUT"), {}
    with page.expect_response(lambda answer: "/items?" in answer.url and len(expected) >= 12):
        for key, name in [("1", "shipping"), ("2", "account")] * 7:
            expected[shown_text(page)] = name
            page.keyboard.press(key)
    for key, name in [("1", "shipping"), ("2", "account")] * 5:
        expected[shown_text(page)] = name
        page.keyboard.press(key)
    saves.let_go()
    saved(page, 24)
    assert len(expected) == 24
    assert labels_by_text(server, pool_id) == expected


def test_a_double_tap_labels_one_text(server, page, pool_id):
    visit(page, server, pool_id)
    text = shown_text(page)
    button(page, "billing").dblclick()
    saved(page, 1)
    assert labels_by_text(server, pool_id) == {text: "billing"}


def test_a_failed_save_shows_on_a_phone_and_outlives_a_reload(server, open_page, pool_id):
    page = open_page(**PHONE)
    page.on("dialog", lambda dialog: dialog.accept())
    visit(page, server, pool_id)
    text = shown_text(page)
    page.route("**/labels", lambda route: route.fulfill(status=502, body="Bad Gateway"))
    button(page, "account").tap()
    for _ in range(2):
        expect(page.get_by_role("alert")).to_contain_text("1 answer is not saved yet")
        expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
        page.reload()
    expect(page.get_by_text("Saving your answers first")).to_be_visible()
    page.unroute("**/labels")
    saved(page, 0)
    assert shown_text(page) != text
    assert labels_by_text(server, pool_id) == {text: "account"}
    page.faults.clear()  # The browser logs each failed request.


def test_an_earlier_answer_changes_and_the_later_ones_stay(server, page, pool_id):
    visit(page, server, pool_id)
    first, second, third = label_texts(page, 3, lambda text: "account")
    next_text = shown_text(page)
    for _ in range(3):
        page.keyboard.press("ArrowLeft")
    assert shown_text(page) == first
    page.keyboard.press("3")
    assert shown_text(page) == next_text
    card(page, "Earlier answers").get_by_role("button").nth(1).click()
    press_after_reading(page, "Shift+ArrowRight")
    saved(page, 3)
    assert labels_by_text(server, pool_id) == {first: "billing", third: "account"}
    assert [item["text"] for item in server.items(pool_id, split="skipped")] == [second]


def test_classes_and_texts_that_others_change_meanwhile(server, page, pool_id):
    visit(page, server, pool_id)
    first = shown_text(page)
    saves = HeldRequests(page, "**/labels", "PUT")
    page.keyboard.press("1")
    second = shown_text(page)
    page.keyboard.press("2")
    third = shown_text(page)
    server.change(pool_id, rename_classes={"shipping": "delivery"}, remove_classes=["account"])
    saves.let_go()

    expect(page.get_by_role("alert")).to_contain_text("was not saved")
    assert label_texts(page, 2, lambda text: "billing") == [third, second]
    assert labels_by_text(server, pool_id) == {first: "delivery", second: "billing", third: "billing"}
    page.faults.clear()


def test_a_fully_labeled_file_is_not_labeled_again(server, page):
    visit(page, server, server.pool(reviews(10)))
    expect(page.get_by_text("This work is done")).to_be_visible()


def test_passing_through_holds_no_texts(server, page, pool_id):
    visit(page, server, pool_id)
    shown_text(page)
    with page.expect_response("**/release"):
        open_tab(page, "Browse")
    assert len(server.select(pool_id, size=50, annotator="bob")["ids"]) == 50


def test_a_batch_of_one_and_the_end_of_the_work(server, page):
    pool_id = server.pool(reviews(10) + reviews(1, labeled=False))
    visit(page, server, pool_id)
    guess = button(page, "Accept the guess", exact=False).locator("bdi").inner_text()
    page.keyboard.press("Enter")
    expect(page.get_by_text("This work is done")).to_be_visible()
    assert server.items(pool_id, id="u0")[0]["label"] == guess
    page.faults.clear()  # The last request for texts is refused.
