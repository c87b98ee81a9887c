"""Starting, finding, changing and deleting pools."""

import pytest
from playwright.sync_api import expect

from tests.files import workbook
from tests.samples import reviews, texts
from tests.web.people import HeldRequests, button, card, choose_file, open_tab, pool_id_of, visit, write_table


def test_a_workbook_asks_for_its_sheet_and_menus_keep_their_choice_and_focus(server, page, tmp_path):
    sheets = {"May": [["text"], ["one"]], "June": [["text", "end"], ["two", "!"], ["three"]]}
    (tmp_path / "pool.xlsx").write_bytes(workbook(**sheets))
    visit(page, server)
    choose_file(page, tmp_path / "pool.xlsx")
    expect(page.get_by_role("alert")).to_contain_text("'May', 'June'")
    page.get_by_label("Sheet").select_option("June")
    page.get_by_label("Text column").select_option("text")
    page.get_by_label("Joined with").focus()
    page.get_by_label("Joined with").select_option("end")
    expect(page.locator("td.text")).to_have_text(["two !", "three"])
    expect(page.get_by_label("Joined with")).to_be_focused()
    button(page, "Create pool").click()
    expect(page.get_by_role("navigation")).to_be_visible()
    assert [item["text"] for item in server.items(pool_id_of(page))] == ["two !", "three"]


def test_a_corrected_file_is_read_again(server, page, tmp_path):
    visit(page, server)
    choose_file(page, write_table(tmp_path / "pool.csv", [("a", "b"), ("one", "two")]))
    expect(page.get_by_role("alert")).to_contain_text("“Text column”")
    expect(page.get_by_role("alert")).not_to_contain_text("text_column")
    choose_file(page, write_table(tmp_path / "pool.csv", [("text", "b"), ("one", "two")]))
    expect(page.locator("td.text")).to_have_text(["one"])
    expect(page.get_by_role("alert")).to_have_count(0)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("text,label\n", "This file holds no texts."),
        ("text,label\none,two,three\n", "set “Separator” and “Quotes”"),
        ("text,shop\none,north\n", "“shop” will be kept beside the text"),
        ("text,text\none,two\n", "Choose one under “Text column”."),
        ('text,label\n"one,a\ntwo",b\n', "Lines 2 to 3 are one row with a quoted cell"),
        ('text,label\n"one"!,a\n', "set “Quotes” to “Are plain text”"),
        ("text,split\none,left\n", "set “Ignore the column” to “split”"),
    ],
)
def test_messages_name_the_apps_controls(server, page, tmp_path, content, words):
    (tmp_path / "pool.csv").write_text(content)
    visit(page, server)
    choose_file(page, tmp_path / "pool.csv")
    expect(page.locator(".notice").first).to_contain_text(words)


# The names of the service's fields, and phrases of its messages.
OWN_WORDS = ["simulate", "round_size", "text_column", "header=false", "purpose check", "went to meta", "Complete again"]


def test_columns_named_like_the_services_fields_stay_as_the_user_wrote_them(server, page, tmp_path):
    visit(page, server)
    choose_file(page, write_table(tmp_path / "pool.csv", [OWN_WORDS, ["one"] * len(OWN_WORDS)]))
    expect(page.get_by_role("alert")).to_contain_text(", ".join(f"“{name}”" for name in OWN_WORDS))
    page.get_by_label("Text column").select_option("text_column")
    expect(page.locator(".notice")).to_contain_text("“simulate”, “round_size”, “header=false”")


def test_classes_named_like_the_services_fields_stay_as_the_user_wrote_them(server, page, tmp_path):
    pool_id = server.pool(texts("a"), classes=OWN_WORDS)
    visit(page, server, pool_id, "settings")
    choose_file(page, write_table(tmp_path / "more.csv", [("text", "label"), ("one", "prune: true")]))
    button(page, "Add these texts").click()
    known = ", ".join(f"'{name}'" for name in OWN_WORDS)
    expect(page.get_by_role("alert")).to_contain_text(f"'prune: true' is not one of the pool's classes: {known}.")
    assert "422" in page.faults.pop()  # The browser logs the refusal.


def test_a_warning_that_the_app_words_keeps_a_class_named_simulate(server, page):
    pool_id = server.pool([{"text": "one", "label": "simulate"}, {"text": "two", "label": "simulate."}])
    visit(page, server, pool_id, "settings")
    expect(page.locator(".notice")).to_contain_text("These are separate classes: “simulate”, “simulate.”.")


def test_a_warning_that_was_stored_without_params_shows_its_detail(server, page):
    pool_id = server.pool(texts("a"))
    stored = {"code": "similar_labels", "detail": "These are separate classes: 'simulate', 'simulate.'.", "params": {}}
    pool = server.call("GET", f"/v1/pools/{pool_id}") | {"warnings": [stored]}
    page.route(f"**/pools/{pool_id}", lambda route: route.fulfill(json=pool))
    visit(page, server, pool_id, "settings")
    expect(page.locator(".notice")).to_have_text(stored["detail"])


def test_joined_labels_are_told_of_and_added_texts_are_read_like_the_first(server, page, tmp_path):
    rows = [("body", "label"), *[("one", "a")] * 9, ("two", "b"), ("three", "a; b")]
    visit(page, server)
    choose_file(page, write_table(tmp_path / "pool.csv", rows))
    page.get_by_label("Text column").select_option("body")
    expect(page.locator(".notice")).to_contain_text("type ; under “Between labels”")
    page.get_by_label("Several labels for a text").check()
    page.get_by_label("Between labels").fill(";")
    button(page, "Create pool").click()
    open_tab(page, "Settings")
    choose_file(page, write_table(tmp_path / "more.csv", [rows[0], ("four", "b; a")]))
    button(page, "Add these texts").click()
    expect(page.get_by_text("12 of 12 labeled")).to_be_visible()
    assert server.call("GET", f"/v1/pools/{pool_id_of(page)}")["class_counts"] == {"a": 11, "b": 3}


def test_a_doubtful_class_far_down_the_file_is_told_of_when_the_pool_opens(server, page, tmp_path):
    rows = [("text", "label"), *[("one", "good")] * 600, ("two", "-1")]
    visit(page, server)
    choose_file(page, write_table(tmp_path / "pool.csv", rows))
    button(page, "Create pool").click()
    expect(page.locator(".toast")).to_contain_text("If so, type “-1” under “Label that means unlabeled”")


def test_a_slow_preview_does_not_undo_a_later_choice(server, page, tmp_path):
    visit(page, server)
    choose_file(page, write_table(tmp_path / "pool.csv", [("text", "mood", "topic"), ("one", "glad", "sport")]))
    expect(page.locator("td.text")).to_have_text(["one"])
    previews = HeldRequests(page, "**/previews", "POST")
    page.get_by_label("Label column").select_option("mood")
    previews.hold_no_more()
    page.get_by_label("Label column").select_option("topic")
    expect(page.locator("td .tag")).to_have_text("sport")
    with page.expect_response("**/previews"):
        previews.let_go()
    button(page, "Create pool").click()
    expect(page.get_by_role("navigation")).to_be_visible()
    assert server.items(pool_id_of(page))[0]["label"] == "sport"


def test_pools_go_past_100_and_can_be_searched(api_alone, page):
    for number in range(105):
        api_alone.pool(texts("a"), name=f"Survey {number}")
    visit(page, api_alone)
    pools = card(page, "Pools").get_by_role("link")
    for shown in (30, 60, 90):
        expect(pools).to_have_count(shown)
        button(page, "Show more").click()
    page.get_by_role("link", name="Survey 0 ").click()
    expect(page.get_by_role("heading", name="Survey 0")).to_be_in_viewport()
    page.go_back()
    page.get_by_label("Search pools").fill("survey 104")
    expect(pools).to_have_count(1)


def test_a_slow_pool_does_not_take_the_place_of_the_one_to_delete(server, page):
    kept, doomed = server.pool(texts("a"), name="Keep me"), server.pool(texts("a"), name="Scratch")
    slow = HeldRequests(page, f"**/pools/{kept}", "GET")
    visit(page, server, kept, "settings")
    slow.hold_no_more()
    visit(page, server, doomed, "settings")
    expect(page.get_by_role("heading", name="Scratch")).to_be_visible()
    with page.expect_response(f"**/pools/{kept}"):
        slow.let_go()
    button(page, "Delete this pool…").click()
    button(page.get_by_role("dialog", name="Delete “Scratch”?"), "Delete for good").click()
    expect(page.get_by_role("link", name="Keep me")).to_be_visible()
    server.call("GET", f"/v1/pools/{doomed}", 404)


def test_settings_change_a_pool_and_leave_what_others_changed(server, page, tmp_path):
    pool_id = server.pool(reviews(6, classes=("pos", "neg", "odd")), name="Films")
    visit(page, server, pool_id, "settings")
    page.get_by_label("Name", exact=True).fill("Movies")
    server.change(pool_id, guidelines="Written by a colleague.")
    button(page, "Save").click()
    expect(page.get_by_label("Guidelines")).to_have_value("Written by a colleague.")

    button(page, "pos No description").click()
    page.get_by_label("Class name").fill("good")
    page.get_by_label("Description").fill("praise")
    button(page, "Save the class").click()
    button(page, "odd No description").click()
    page.get_by_label("Class name").fill("neg")
    button(page, "Save the class").click()
    button(page.get_by_role("dialog", name="Merge “odd” into “neg”?"), "Merge").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.get_by_label("New classes").fill("mixed: a bit of both\n   \n")
    button(page, "Add classes").click()
    expect(button(page, "mixed a bit of both")).to_be_visible()
    choose_file(page, write_table(tmp_path / "more.csv", [("text",), ("one more",)]))
    button(page, "Add these texts").click()
    expect(page.get_by_text("6 of 7 labeled")).to_be_visible()

    pool = server.call("GET", f"/v1/pools/{pool_id}")
    assert (pool["name"], pool["class_counts"]) == ("Movies", {"good": 2, "neg": 4, "mixed": 0})
    assert pool["class_descriptions"] == {"good": "praise", "mixed": "a bit of both"}
    open_tab(page, "Browse")
    expect(page.locator(".texts li")).to_have_count(7)
