import csv
from pathlib import Path

from playwright.sync_api import expect

from tests.files import workbook
from tests.samples import reviews, true_class

HOSTILE = "<script>document.title = 'run'</script><img src=x>"
expect.set_options(timeout=60_000)


def test_from_upload_through_labeling_to_download(server, page, tmp_path):
    items = reviews(150) + reviews(30, labeled=False)
    items[0]["label"], items[0]["text"] = "neg", "great lovely superb"
    with (tmp_path / "pool.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [("id", "body", "label"), *((i["id"], f"{i['text']} {HOSTILE}", i.get("label")) for i in items)]
        )
    page.goto(server.url)
    page.get_by_label("File", exact=True).set_input_files(tmp_path / "pool.csv")
    expect(page.get_by_role("alert")).to_contain_text("no text column")
    page.get_by_label("Text column").select_option("body")
    expect(page.locator("td.text").first).to_contain_text(HOSTILE)
    page.get_by_role("button", name="Create pool").click()

    page.get_by_label("How many").fill("4")
    page.get_by_role("button", name="Select").click()
    expect(page.locator("tbody tr")).to_have_count(4)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download", exact=True).click()
    picks = list(csv.DictReader(Path(download.value.path()).read_text().splitlines()))

    page.get_by_role("link", name="Label these").click()
    expect(page.locator(".reading")).to_have_text(picks[0]["text"])
    right = ["2" if true_class(pick["text"]) == "pos" else "1" for pick in picks]
    for key, number in zip(("s", "u", *right[:3]), (2, 1, 2, 3, 4), strict=True):
        page.keyboard.press(key)
        expect(page.get_by_text(f"Text {number} of 4")).to_be_visible()
    page.reload()
    expect(page.get_by_text("Text 4 of 4")).to_be_visible()
    page.keyboard.press("s")
    expect(page.get_by_text("This batch is done")).to_be_visible()
    pool_id = page.url.split("#")[1].split("/")[0]
    stored = {item["id"]: item for item in server.call("GET", f"/v1/pools/{pool_id}/items?limit=999")["items"]}
    assert [stored[pick["id"]]["label"] for pick in picks] == [*(true_class(pick["text"]) for pick in picks[:3]), None]
    assert stored[picks[3]["id"]]["split"] == "skipped"

    page.get_by_role("button", name="Change to pos").first.click()
    expect(page.locator(".suspect")).to_have_count(0)
    page.keyboard.press("n")
    expect(page.get_by_text("Text 1 of 4")).to_be_visible()
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 375

    page.get_by_role("link", name="Evaluate").click()
    page.get_by_role("button", name="Run evaluation").click()
    expect(page.frame_locator("iframe").get_by_role("img", name="Learning curves")).to_be_visible()
    assert page.title() == "Entropick"


def test_a_workbook_asks_for_its_sheet(server, page, tmp_path):
    (tmp_path / "pool.xlsx").write_bytes(
        workbook(May=[["text"], ["one"]], June=[["text", "end"], ["two", "!"], ["three"]])
    )
    page.goto(server.url)
    page.get_by_label("File", exact=True).set_input_files(tmp_path / "pool.xlsx")
    expect(page.get_by_role("alert")).to_contain_text("'May', 'June'")
    page.get_by_label("Sheet").select_option("June")
    expect(page.locator("td.text")).to_have_text(["two", "three"])
    page.get_by_label("Text column").select_option("text")
    page.get_by_label("Join it with").select_option("end")
    expect(page.locator("td.text")).to_have_text(["two !", "three"])
    page.get_by_role("button", name="Create pool").click()
    expect(page.get_by_text("0 of 2 labeled").last).to_be_visible()


def test_plain_lines_start_cold_and_a_class_keeps_its_key_through_a_reload(server, page, tmp_path):
    (tmp_path / "pool.txt").write_text("\n".join(item["text"] for item in reviews(30)))
    page.goto(server.url)
    page.get_by_label("File", exact=True).set_input_files(tmp_path / "pool.txt")
    page.get_by_role("button", name="Create pool").click()
    page.get_by_role("link", name="Label", exact=True).click()
    page.get_by_role("button", name="Get the next batch").click()
    for number, name in enumerate(("spam", "ham"), 2):
        page.get_by_label("Another class").fill(name)
        page.keyboard.press("Enter")
        expect(page.get_by_text(f"Text {number} of 20")).to_be_visible()
    page.reload()
    expect(page.locator(".classes button")).to_have_text(["1spam", "2ham"])


def test_the_page_names_its_annotator_holds_its_batch_and_undoes_only_its_own(server, page):
    pool_id = server.pool(reviews(6) + reviews(30, labeled=False))
    page.goto(f"{server.url}/#{pool_id}/label")
    page.get_by_label("Your name").fill("ann")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Get the next batch").click()
    expect(page.get_by_text("Text 1 of 20")).to_be_visible()
    assert len(server.select(pool_id, size=99)["ids"]) == 10

    item_id = page.locator(".count .quiet").inner_text()
    server.label(pool_id, {item_id: "pos"}, annotator="bob")
    page.reload()
    expect(page.get_by_text("Already labeled pos by bob")).to_be_visible()
    for key, number, annotators in (("1", 2, ["bob", "ann"]), ("u", 1, ["bob"])):
        page.keyboard.press(key)
        expect(page.get_by_text(f"Text {number} of 20")).to_be_visible()
        assert [answer["annotator"] for answer in server.items(pool_id, id=item_id)[0]["annotations"]] == annotators
