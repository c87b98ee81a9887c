"""The labeling desk, under quick, slow and clumsy hands."""

import pytest
from playwright.sync_api import expect

from tests.samples import reviews, tagged
from tests.web.people import (
    PHONE,
    READING_MS,
    HeldRequests,
    button,
    card,
    label_texts,
    labels_by_text,
    look_again,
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
    page.locator("h1").click()  # A name is typed anywhere, and none of its letters is a shortcut.
    type_class(page, "  bil")
    third = shown_text(page)
    page.keyboard.press("4")
    page.keyboard.press("Enter")  # out of habit
    saved(page, 3)
    assert labels_by_text(server, pool_id) == {text: "refunds", second: "billing", third: "refunds"}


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


def test_enter_adds_the_first_two_classes_and_a_double_tap_labels_one_text(server, page):
    pool_id = server.pool(reviews(30, labeled=False))
    visit(page, server, pool_id)
    expected = {}
    for name in ("billing", "top_up"):
        expected[shown_text(page)] = name
        type_class(page, name)
        saved(page, len(expected))
    expected[shown_text(page)] = "billing"
    page.wait_for_timeout(READING_MS)
    button(page, "billing").dblclick()
    saved(page, 3)
    assert labels_by_text(server, pool_id) == expected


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


def test_an_answer_never_lands_on_unseen_wording_or_under_a_final_label(server, page):
    pool_id = server.pool(reviews(2, labeled=False), classes=["account", "billing"])
    visit(page, server, pool_id)
    first = shown_text(page)
    [first_id] = [item["id"] for item in server.items(pool_id) if item["text"] == first]
    server.edit(pool_id, {"id": first_id, "text": "new wording"})
    page.keyboard.press("1")
    expect(page.get_by_role("alert")).to_contain_text("Someone had edited the text")
    assert labels_by_text(server, pool_id) == {}
    second = shown_text(page)
    page.keyboard.press("2")
    expect(page.get_by_text(f"Before the edit, it read: {first}")).to_be_visible()
    assert label_texts(page, class_of=lambda text: "billing") == ["new wording"]
    expect(page.get_by_role("alert")).to_have_count(0)

    server.label(pool_id, {first_id: "billing"}, final=True, annotator="reviewer")
    page.keyboard.press("ArrowLeft")
    type_class(page, "account")
    expect(page.get_by_role("alert")).to_contain_text("A reviewer has given it a final label")
    assert labels_by_text(server, pool_id) == {"new wording": "billing", second: "billing"}
    page.faults.clear()  # The browser logs each refusal.


def test_ticks_wait_during_a_look_back_and_are_not_left_without_a_question(server, page):
    pool_id = server.pool(tagged(12, labeled=False), multi_label=True, classes=["pos", "neg", "odd"])
    visit(page, server, pool_id)
    first = shown_text(page)
    for key in ("1", "Enter"):
        page.keyboard.press(key)
    second = shown_text(page)
    for key in ("2", "3", "ArrowLeft", "ArrowRight"):
        page.keyboard.press(key)
    page.once("dialog", lambda question: question.dismiss())
    with page.expect_event("dialog"):
        open_tab(page, "Browse")
    expect(page.locator("[aria-pressed=true] bdi")).to_have_text(["neg", "odd"])
    button(page, "Save: neg, odd").click(delay=READING_MS)
    saved(page, 2)
    assert labels_by_text(server, pool_id) == {first: ["pos"], second: ["neg", "odd"]}


def test_the_classes_stay_in_place_on_a_phone_and_enter_takes_the_guess(server, open_page):
    unlabeled = [item | {"text": f"{item['text']} " * (1 + n)} for n, item in enumerate(reviews(80, labeled=False))]
    pool_id = server.pool(unlabeled, classes=["great", "awful, under a name that is too long for two lines of a phone"])
    page = open_page(**PHONE)
    visit(page, server, pool_id)
    classes_top, tops, guessed = "document.querySelector('.classes').offsetTop", set(), {}
    for _ in range(3):
        guessed[shown_text(page).strip()] = button(page, "Accept the guess", exact=False).locator("bdi").inner_text()
        tops.add(page.evaluate(classes_top))
        press_after_reading(page, "Enter")
    page.keyboard.press("ArrowLeft")  # An earlier answer has no guess.
    expect(page.get_by_text("You answered")).to_be_visible()
    assert tops == {page.evaluate(classes_top)}
    saved(page, 3)
    page.keyboard.press("ArrowRight")
    head = page.locator(".desk-head")
    expect(head).to_contain_text("Which class is this?")
    head.locator("span").evaluate("count => { count.textContent = '1,000 answered · all saved' }")
    assert head.evaluate("head => [...head.children].every((part) => part.scrollWidth <= part.clientWidth)")
    assert guessed.items() <= {text.strip(): label for text, label in labels_by_text(server, pool_id).items()}.items()


def test_a_done_desk_goes_on_when_texts_are_added(server, page):
    pool_id = server.pool(reviews(10))
    visit(page, server, pool_id)
    expect(page.get_by_text("This work is done")).to_be_visible()
    [added] = reviews(1, labeled=False)
    server.call("POST", f"/v1/pools/{pool_id}/items", json={"items": [added]})
    look_again(page)
    assert shown_text(page) == added["text"]
    type_class(page, "pos")
    expect(page.get_by_text("Done: 11 texts labeled")).to_be_visible()


def test_a_search_that_has_met_its_goal_asks_for_no_more_until_the_lead_reads_on(server, page):
    pool_id = server.pool(reviews(80) + reviews(2, labeled=False))
    server.change(pool_id, target="pos")
    with page.expect_response("**/release"):
        visit(page, server, pool_id)
    expect(page.get_by_text("This work is done")).to_be_visible()
    server.label(pool_id, {"u0": "pos"})
    look_again(page)
    expect(page.get_by_text("Done: 41 found, 1 unread")).to_be_visible()
    assert len(server.call("GET", "/v1/jobs", params={"pool_id": pool_id})["jobs"]) == 1
    button(page, "Read on anyway").click()
    assert shown_text(page) == server.items(pool_id, id="u1")[0]["text"]
