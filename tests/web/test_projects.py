"""Whole projects, from the file to the download."""

import json
import re
import zipfile
from io import BytesIO

import pytest
from playwright.sync_api import expect

from tests.samples import reviews, tagged, true_class, true_tags
from tests.web.people import (
    button,
    card,
    choose_file,
    downloaded,
    downloaded_rows,
    label_texts,
    labels_by_text,
    open_tab,
    pool_id_of,
    press_after_reading,
    retype,
    shown_text,
    type_class,
    visit,
    write_table,
)


@pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)
def test_labeling_everything(server, page, tmp_path):
    rows = [(item["id"], item["text"], "north") for item in reviews(300)]
    page.goto(server.url)
    choose_file(page, write_table(tmp_path / "films.csv", [("id", "body", "shop"), *rows]))
    page.get_by_label("Text column").select_option("body")
    expect(page.locator("td.text").first).to_have_text(rows[0][1])
    page.get_by_label("Classes").fill("pos: great and lovely\nneg: awful and boring")
    page.get_by_label("Guidelines").fill("Judge the film, and not the cinema.")
    button(page, "Create pool").click()
    page.get_by_label("Your name").fill("ann")
    page.keyboard.press("Enter")

    expect(page.get_by_text("Judge the film")).to_be_visible()
    first = shown_text(page)
    page.keyboard.press({"pos": "1", "neg": "2"}[true_class(first)])
    texts = [first, *label_texts(page, 44)]
    assert labels_by_text(server, pool_id_of(page)) == {text: true_class(text) for text in texts}
    open_tab(page, "Progress")
    expect(page.get_by_role("img", name="Quality against labels")).to_be_visible()

    open_tab(page, "Finish")
    retype(page, "How many checks", "35")
    button(page, "Draw checks").click()
    shown_text(page)
    expect(button(page, "Accept the guess", exact=False)).to_have_count(0)
    assert len(label_texts(page)) == 35
    page.get_by_role("link", name="Choose the error rate").click()
    retype(page, "Most errors, in percent", "10")
    button(page, "Label the rest").click()
    expect(page.get_by_text("you allowed 10% errors")).to_be_visible()
    if page.get_by_role("link", name="open text").is_visible():
        page.get_by_role("link", name="open text").click()
        label_texts(page)
        page.get_by_role("link", name="Download the labels").click()
    expect(page.get_by_text("These steps leave nothing open")).to_be_visible()
    expect(page.get_by_label("Most errors, in percent")).to_have_value("10")

    labeled = downloaded_rows(page, "Download the labels")
    assert [(row["id"], row["shop"]) for row in labeled] == [(item_id, shop) for item_id, _, shop in rows]
    assert sum(row["label"] == true_class(row["text"]) for row in labeled) >= 270
    assert sum(row["source"] == "model" for row in labeled) >= 150
    assert zipfile.is_zipfile(BytesIO(downloaded(page, "Download the model")))

    by_model = next(row for row in labeled if row["source"] == "model")
    open_tab(page, "Browse")
    page.get_by_label("Id", exact=True).fill(by_model["id"])
    expect(page.locator(".texts .state")).to_have_text([re.compile(f"{by_model['label']}.*By the model")])


def test_finishing_in_one_loop(server, page):
    pool_id = server.pool(reviews(120) + reviews(300, labeled=False), goal={"max_error": 0.1})

    def expect_one_account():
        detail = server.call("GET", f"/v1/pools/{pool_id}/progress")["detail"]
        for tab in ("Progress", "Finish"):
            open_tab(page, tab)
            expect(page.get_by_role("link", name=tab, exact=True)).to_have_attribute("aria-current", "page")
            expect(card(page, "What to do next")).to_contain_text(detail)

    visit(page, server, pool_id, "progress")
    expect_one_account()
    card(page, "What to do next").get_by_role("link").click()
    guessed = set()

    def answer(text):
        if button(page, "Accept the guess", exact=False).count():
            guessed.add(text)
        return true_class(text)

    label_texts(page, class_of=answer)
    checks = {item["text"] for item in server.items(pool_id, split="validation")}
    assert checks and not checks & guessed

    expect_one_account()
    expect(card(page, "What to do next")).to_contain_text("The pool is done")
    labeled = downloaded_rows(page, "Download the labels")
    assert all(row["label"] for row in labeled)
    assert {row["source"] for row in labeled} == {"human", "model"}
    with page.expect_request("**/models") as training:
        downloaded(page, "Download the model")
    assert training.value.post_data_json == {"use_checks": True}


def test_finding_one_class(server, page, tmp_path):
    items = reviews(54) + reviews(6, classes=("odd",), prefix="odd")
    (tmp_path / "pool.txt").write_text("\n".join(item["text"] for item in items))
    visit(page, server)
    choose_file(page, tmp_path / "pool.txt")
    page.get_by_label("Goal").select_option("find")
    page.get_by_label("Classes").fill("odd: purple walrus, marmalade, trombone, origami")
    page.get_by_label("Class to find").fill("Odd")
    button(page, "Create pool").click()

    expect(page.locator(".classes bdi")).to_have_text(["odd", "other"])
    texts = []
    while sum(true_class(text) == "odd" for text in texts) < 6:
        texts += label_texts(page, 1, lambda text: "odd" if true_class(text) == "odd" else "other")
    assert len(texts) <= 40
    open_tab(page, "Progress")
    expect(card(page, "Finding “odd”")).to_contain_text("95% of them have been found")
    page.get_by_role("link", name="Browse what was found").click()
    expect(page.locator(".texts li")).to_have_count(6)

    open_tab(page, "Finish")
    page.get_by_label("As the original rows").check()
    assert [row["entropick_label"] for row in downloaded_rows(page, "Download the labels")][-6:] == ["odd"] * 6
    server.change(pool_id_of(page), target="other")
    open_tab(page, "Progress")
    expect(card(page, "Finding “other”")).to_contain_text("Label a batch")


def test_cutting_a_training_set(server, page, tmp_path):
    records = [{"text": item["text"], "turns": [number]} for number, item in enumerate(reviews(50))]
    (tmp_path / "chats.jsonl").write_text("\n".join(map(json.dumps, records)))
    visit(page, server)
    choose_file(page, tmp_path / "chats.jsonl")
    page.get_by_label("Goal").select_option("train")
    button(page, "Create pool").click()
    button(page, "Select").click()
    page.get_by_label("Format").select_option("jsonl")
    kept = [json.loads(line) for line in downloaded(page, "Download").splitlines()]
    assert len(kept) == 5
    assert all(record in records for record in kept)


def test_several_labels_for_a_text(server, page):
    pool_id = server.pool(tagged(40) + tagged(20, labeled=False), multi_label=True)
    before = labels_by_text(server, pool_id)
    visit(page, server, pool_id)
    texts = []
    for _ in range(6):
        texts.append(shown_text(page))
        for tag in true_tags(texts[-1]):
            type_class(page, tag)
            expect(button(page, "Accept the guess", exact=False)).to_have_count(0)
        press_after_reading(page, "Enter" if true_tags(texts[-1]) else "Shift+Enter")
    expect(page.get_by_text("6 answered · all saved")).to_be_visible()
    assert labels_by_text(server, pool_id) == before | {text: true_tags(text) for text in texts}


def test_two_people_share_a_pool_and_a_reviewer_settles_their_dispute(server, open_page):
    pool_id = server.pool(reviews(6) + reviews(120, labeled=False))
    ann, bob = open_page(), open_page()
    visit(ann, server, pool_id)
    visit(bob, server, pool_id, name="bob")
    by_ann, by_bob = label_texts(ann, 5), label_texts(bob, 5)
    assert not set(by_ann) & set(by_bob)

    # Her batch, her keys and her answers are on the server.
    elsewhere = open_page()
    visit(elsewhere, server, pool_id)
    assert shown_text(elsewhere) == shown_text(ann)
    assert elsewhere.locator(".classes").inner_text() == ann.locator(".classes").inner_text()
    expect(card(elsewhere, "Earlier answers").get_by_role("listitem")).to_have_count(5)

    bob.get_by_label("Second opinions").select_option("1")
    bob.get_by_label("Second opinions").focus()
    disputed = by_ann[0]
    wrong = {"pos": "neg", "neg": "pos"}[true_class(disputed)]
    while disputed not in by_bob:
        assert len(by_bob) < 60
        by_bob += label_texts(bob, 1, lambda text: wrong if text == disputed else true_class(text))

    open_tab(ann, "Review")
    expect(card(ann, "Disputed labels").get_by_role("listitem")).to_have_count(1)
    expect(card(ann, "People").get_by_role("row", name="bob")).to_contain_text(str(len(by_bob)))
    button(ann, f"Change to {true_class(disputed)}").click()
    expect(ann.get_by_text("No label is disputed")).to_be_visible()
    assert labels_by_text(server, pool_id)[disputed] == true_class(disputed)
