"""Starting, finding, changing and deleting pools."""

from playwright.sync_api import expect

from tests.files import workbook
from tests.samples import reviews, texts
from tests.web.people import (
    HeldRequests,
    button,
    card,
    choose_file,
    downloaded,
    open_tab,
    pool_id_of,
    visit,
    write_table,
)

# Playwright cannot pass a request with a file on, so the answer is lost inside the page.
LOSSY_FETCH = """
const realFetch = window.fetch;
window.fetch = async (request, ...rest) => {
  const response = await realFetch(request, ...rest);
  const { method, path } = window.toLose ?? {};
  if (request.method !== method || !request.url.includes(path)) return response;
  window.toLose = undefined;
  throw new TypeError("Failed to fetch");
};
"""


def lose_an_answer(page, method, path):
    """The next such request reaches the service, and its answer does not reach the app."""
    page.evaluate("([method, path]) => { window.toLose = {method, path} }", [method, path])


def test_a_workbook_asks_for_its_sheet_and_menus_keep_their_choice_and_focus(server, page, tmp_path):
    sheets = {"May": [["text"], ["one"]], "June": [["text", "end"], ["two", "!"], ["three"]]}
    (tmp_path / "pool.xlsx").write_bytes(workbook(**sheets))
    visit(page, server)
    choose_file(page, tmp_path / "pool.xlsx")
    expect(page.get_by_role("alert")).to_contain_text("“May”, “June”")
    page.get_by_label("Sheet").select_option("June")
    page.get_by_label("Text column").select_option("text")
    page.get_by_label("Joined with").focus()
    page.get_by_label("Joined with").select_option("end")
    expect(page.locator("td.text")).to_have_text(["two !", "three"])
    expect(page.get_by_label("Joined with")).to_be_focused()
    button(page, "Create pool").click()
    expect(page.get_by_role("navigation")).to_be_visible()
    assert [item["text"] for item in server.items(pool_id_of(page))] == ["two !", "three"]


def test_a_file_alone_leads_through_its_topics_to_labeling(server, page, tmp_path):
    kinds = ["my card was lost or stolen near", "the parcel delivery came late to", "reset the login password for"]
    rows = [(f"T-{number}", f"{kinds[number % 3]} place{number}") for number in range(45)]
    visit(page, server)
    choose_file(page, write_table(tmp_path / "tickets of May.csv", [("Report",), ("ticket", "message"), *rows]))
    expect(page.get_by_label("Text column")).to_have_value("message")
    page.get_by_label("The model may get wrong").select_option("0.1")
    button(page, "Create pool").click()
    page.get_by_label("Name of topic 1", exact=True).fill("first")
    page.get_by_label("Name of topic 2", exact=True).fill("second")
    expect(page.locator(".topics .example").first).to_contain_text("place")
    button(page, "Add 3 classes and label").click()
    expect(page.locator(".desk .full-text")).to_contain_text("place")

    pool = server.call("GET", f"/v1/pools/{pool_id_of(page)}")
    assert (pool["name"], pool["goal"]["max_error"]) == ("tickets of May", 0.1)
    assert pool["classes"] == ["first", "other", "second"]
    assert pool["class_descriptions"].keys() == {"first", "second"}


def test_a_replaced_file_is_read_again_and_what_was_typed_stays(server, page, tmp_path):
    visit(page, server)
    choose_file(page, write_table(tmp_path / "pool.csv", [("a", "b"), ("1", "2")]))
    expect(page.get_by_role("alert")).to_contain_text("“Text column”")
    page.get_by_label("Classes").fill("billing, shipping, account")
    page.get_by_label("Label column").select_option("b")
    choose_file(page, write_table(tmp_path / "pool.csv", [("text", "c"), ("one", "two")]))
    expect(page.locator("td.text")).to_have_text(["one"])
    expect(page.get_by_role("alert")).to_have_count(0)

    for content, words in [
        ("text,label\none,two,three\n", "set “Separator” and “Quotes”"),
        ("text,label\n", "This file holds no texts."),
        ("text,text\none,two\n", "Choose one under “Text column”."),
        ('text,label\n"one,a\ntwo",b\n', "Lines 2 to 3 are one row with a quoted cell"),
        ("text,split\none,left\n", "set “Ignore the column” to “split”"),
    ]:
        (tmp_path / "other.csv").write_text(content)
        choose_file(page, tmp_path / "other.csv")
        expect(page.get_by_role("alert")).to_contain_text(words)
    page.get_by_label("Ignore the column").select_option("split")  # The message has brought it into view.
    expect(page.locator("td.text")).to_have_text(["one"])
    expect(page.locator(".tag")).to_have_text(["billing", "shipping", "account"])


def test_columns_keep_their_meaning_without_a_header_and_are_not_asked_of_plain_text(server, page, tmp_path):
    visit(page, server)
    choose_file(page, write_table(tmp_path / "pool.csv", [("3", "my card", "x"), ("1", "is lost", "y")]))
    expect(page.locator("td.text")).to_have_text(["my card", "is lost"])
    page.get_by_text("More about the file", exact=True).click()
    page.get_by_label("First row").select_option("true")
    page.get_by_label("Label column").select_option("3")
    expect(page.locator("td .tag")).to_have_text(["1"])
    page.get_by_label("First row").select_option("false")
    expect(page.locator("td .tag")).to_have_text(["3", "1"])
    button(page, "Create pool").click()

    open_tab(page, "Settings")
    choose_file(page, write_table(tmp_path / "same.csv", [("1", "a new text", "x"), ("3", "and more", "y")]))
    expect(page.locator("td .tag")).to_have_text(["1", "3"])
    (tmp_path / "plain.txt").write_text("well, one line\nand another\n")
    choose_file(page, tmp_path / "plain.txt")
    button(page, "Add these texts").click()
    expect(card(page, "Add texts")).to_contain_text("which makes 4 texts")
    assert [item["text"] for item in server.items(pool_id_of(page))][2:] == ["well, one line", "and another"]


def test_lost_answers_and_a_second_upload_double_nothing(server, page, tmp_path):
    page.add_init_script(LOSSY_FETCH)
    visit(page, server)
    choose_file(page, write_table(tmp_path / "once only.csv", [("text",), ("one",)]))
    page.get_by_label("Classes").fill("a, b")
    for method in ("POST", "PATCH"):
        expect(page.locator("td.text")).to_be_visible()
        lose_an_answer(page, method, "/v1/pools")
        button(page, "Create pool").click()
        page.wait_for_function("() => !window.toLose")
        expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    button(page, "Create pool").click()
    open_tab(page, "Settings")
    [pool] = server.call("GET", "/v1/pools?q=once only")["pools"]

    more = write_table(tmp_path / "more.csv", [("text",), ("two",), ("three",)])
    choose_file(page, more)
    expect(page.locator("td.text")).to_have_count(2)
    lose_an_answer(page, "POST", "/items")
    button(page, "Add these texts").click()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    button(page, "Add these texts").click()
    expect(card(page, "Add texts")).to_contain_text("which makes 3 texts")

    choose_file(page, more)
    expect(card(page, "Add texts")).to_contain_text("It seems to have been added before.")
    button(page, "Add these texts").click()
    expect(page.get_by_role("alert")).to_contain_text("Nothing was added.")
    assert len(server.items(pool["id"])) == 3
    page.get_by_label("Add them again").check()
    button(page, "Add these texts").click()
    expect(card(page, "Add texts")).to_contain_text("which makes 5 texts")


def test_a_downloaded_pool_comes_back_with_its_name_goal_and_keys(server, page, tmp_path):
    pool_id = server.pool(reviews(3, classes=("pos", "neg", "odd")), name="Q3: who's in?", goal={"max_error": 0.03})
    server.change(pool_id, guidelines="Be kind.")
    visit(page, server, pool_id, "settings")
    (tmp_path / "Q3 who s in (1).csv").write_bytes(downloaded(page, "Download pool"))
    page.get_by_role("link", name="Entropick").click()
    expect(card(page, "Start a pool")).to_be_visible()
    choose_file(page, tmp_path / "Q3 who s in (1).csv")
    expect(page.get_by_role("link", name="a pool of this name")).to_be_visible()
    button(page, "Create pool").click()
    expect(page.get_by_role("navigation")).to_be_visible()
    original, copy = (server.call("GET", f"/v1/pools/{each}") for each in (pool_id, pool_id_of(page)))
    assert copy["id"] != original["id"]
    for field in ("name", "goal", "guidelines", "class_keys", "class_counts"):
        assert copy[field] == original[field]


def test_joined_labels_are_told_of_and_added_texts_are_read_like_the_first(server, page, tmp_path):
    rows = [("body", "label"), *[("one", "a")] * 9, ("two", "b"), ("three", "a; b")]
    visit(page, server)
    choose_file(page, write_table(tmp_path / "pool.csv", rows))
    expect(card(page, "Start a pool")).to_contain_text("type ; under “Between labels”")
    page.get_by_label("Several labels for a text").check()
    page.get_by_label("Between labels").fill(";")
    button(page, "Create pool").click()
    open_tab(page, "Settings")
    choose_file(page, write_table(tmp_path / "more.csv", [rows[0], ("four", "b; a")]))
    button(page, "Add these texts").click()
    expect(card(page, "Add texts")).to_contain_text("which makes 12 texts")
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

    page.get_by_label("Guidelines").fill("Mine.")
    with page.expect_event("dialog"):
        page.once("dialog", lambda question: question.dismiss())
        open_tab(page, "Browse")
    server.change(pool_id, guidelines="Written again.")
    button(page, "Save").click(force=True)
    expect(page.get_by_role("alert")).to_contain_text("Written again.")
    assert server.call("GET", f"/v1/pools/{pool_id}")["guidelines"] == "Written again."
    page.faults[:] = [fault for fault in page.faults if "409" not in fault]  # The browser logs a refusal.
    button(page, "Go on with mine").click()
    button(page, "Save").click()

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
    expect(card(page, "Add texts")).to_contain_text("which makes 7 texts")

    pool = server.call("GET", f"/v1/pools/{pool_id}")
    assert (pool["name"], pool["class_counts"]) == ("Movies", {"good": 2, "neg": 4, "mixed": 0})
    assert pool["guidelines"] == "Mine."
    assert pool["class_descriptions"] == {"good": "praise", "mixed": "a bit of both"}
    open_tab(page, "Browse")
    expect(page.locator(".texts li")).to_have_count(7)
