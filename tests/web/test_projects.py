"""Whole projects, from the file to the download."""

import json
import re
import zipfile
from io import BytesIO

import pytest
from playwright.sync_api import expect

from tests.fake_llm import FakeLlm, error
from tests.samples import on_subjects, reviews, tagged, true_class, true_tags
from tests.servers import Server
from tests.web.people import (
    button,
    card,
    choose_file,
    downloaded,
    downloaded_rows,
    label_texts,
    labels_by_text,
    look_again,
    open_tab,
    pool_id_of,
    press_after_reading,
    retype,
    shown_text,
    type_class,
    visit,
    write_table,
)


def answer_picks(server, pool_id, ids, class_of=true_class):
    texts = {item["id"]: item["text"] for item in server.items(pool_id)}
    server.label(pool_id, {item_id: class_of(texts[item_id]) for item_id in ids}, annotator="ann")


def finish_elsewhere(server, pool_id, class_of=true_class):
    """Give every answer that the loop asks for, through the API."""
    while ids := server.select(pool_id, purpose="finish", size=200, annotator="ann")["ids"]:
        answer_picks(server, pool_id, ids, class_of)


def count_by_model(rows):
    return sum(row["source"] == "model" for row in rows)


@pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)
def test_a_file_becomes_a_finished_download_with_no_choice_but_the_goal_and_the_answers(server, page, tmp_path):
    rows = [(item["id"], item["text"], "=north") for item in reviews(160)]
    page.goto(server.url)
    choose_file(page, write_table(tmp_path / "films.csv", [("id", "body", "shop"), *rows]))
    expect(page.locator("td.text").first).to_have_text(rows[0][1])
    page.get_by_label("Classes").fill("pos: great and lovely\nneg: awful and boring")
    page.get_by_label("The model may get wrong").select_option("0.1")
    button(page, "Create pool").click()
    guessed = set()

    def answer(text):
        if button(page, "Accept the guess", exact=False).count():
            guessed.add(text)
        return true_class(text)

    answered = label_texts(page, class_of=answer)
    checks = {item["text"] for item in server.items(pool_id_of(page), split="validation")}
    assert checks and not checks & guessed

    open_tab(page, "Progress")
    expect(card(page, "How it stands")).to_contain_text(re.compile(r"95% sure that the model got .* of the 160 texts"))
    labeled = downloaded_rows(page, "Download")
    assert all(row["label"] for row in labeled)
    assert sum(row["label"] == true_class(row["text"]) for row in labeled) >= 144
    assert count_by_model(labeled) == 160 - len(answered) > 0
    expect(card(page, "Download")).to_contain_text(f"{count_by_model(labeled)} by the model")
    expect(card(page, "Download")).to_contain_text("“films-labels.csv”. 160 cells got an apostrophe")

    page.get_by_label("What to download").select_option("The original rows")
    page.get_by_label("Format").select_option("exact-csv")
    originals = downloaded_rows(page, "Download")
    assert [(row["id"], row["body"], row["shop"]) for row in originals] == rows
    assert [row["entropick_label"] for row in originals] == [row["label"] for row in labeled]
    expect(card(page, "Download")).not_to_contain_text("apostrophe")

    assert zipfile.is_zipfile(BytesIO(downloaded(page, "Download the model")))
    [training] = server.call("GET", "/v1/jobs", params={"pool_id": pool_id_of(page), "kind": "training"})["jobs"]
    assert server.result(training["id"])["model"]["train_items"] == len(answered)  # The checks are among those.


def test_a_second_week_brings_a_new_topic(server, page):
    def class_of(text):
        return "money" if " of my " in text else true_class(text)

    pool_id = server.pool(reviews(120) + reviews(200, labeled=False), goal={"max_error": 0.1})
    finish_elsewhere(server, pool_id)
    visit(page, server, pool_id, "progress")
    first_week = {row["id"]: row["label"] for row in downloaded_rows(page, "Download")}

    added = reviews(30, labeled=False, prefix="week") + on_subjects(money=15)
    server.call("POST", f"/v1/pools/{pool_id}/items", json={"items": added})
    look_again(page)
    attention = card(page, "Needs your attention")
    expect(attention).to_contain_text("45 texts were added")
    expect(card(page, "How it stands")).not_to_contain_text("is done")
    expect(card(page, "Download")).to_contain_text("45 with no label")

    page.get_by_role("link", name="Start labeling").click()
    shown_text(page)
    open_tab(page, "Progress")
    expect(attention.get_by_role("listitem").first).to_contain_text(" of my ")
    page.get_by_label("Name of the new class").fill("money")
    button(page, "Make it a class").click()
    expect(button(page, "Make it a class")).to_have_count(0)

    open_tab(page, "Label")
    label_texts(page, class_of=class_of)
    open_tab(page, "Progress")
    expect(card(page, "How it stands")).to_contain_text("The pool is done")
    expect(attention).to_have_count(0)
    second_week = {row["id"]: row["label"] for row in downloaded_rows(page, "Download")}
    assert second_week == first_week | {item["id"]: class_of(item["text"]) for item in added}


def test_a_changed_goal_reaches_every_open_tab(server, open_page):
    pool_id = server.pool(reviews(120) + reviews(200, labeled=False), goal={"max_error": 0.1})
    finish_elsewhere(server, pool_id)
    lead, colleague = open_page(), open_page()
    for page, rate in [(lead, "0"), (colleague, "20")]:
        visit(page, server, pool_id, "progress")
        button(page, "Change the goal").click()
        retype(page, "The model may get wrong", rate)
    button(lead, "Save the goal").click()
    expect(lead.get_by_role("link", name="Start labeling")).to_be_visible()

    button(colleague, "Save the goal").click()
    expect(colleague.get_by_role("dialog")).to_contain_text("Nothing was saved")
    expect(colleague.get_by_role("dialog")).to_contain_text("may get none wrong")
    assert "409" in colleague.faults.pop()
    assert server.call("GET", f"/v1/pools/{pool_id}")["goal"]["max_error"] == 0

    before = count_by_model(downloaded_rows(lead, "Download"))
    finish_elsewhere(server, pool_id)
    assert count_by_model(downloaded_rows(lead, "Download")) == 0 < before
    expect(card(lead, "How it stands")).to_contain_text("Every label is a person’s")


def test_a_pool_that_a_program_finished_shows_and_downloads(server, page):
    pool_id = server.pool(reviews(60) + reviews(150, labeled=False))
    answer_picks(server, pool_id, server.select(pool_id, purpose="check", size=40)["ids"])
    counts = server.result(server.start(pool_id, "completions", max_error=0.1))["counts"]
    visit(page, server, pool_id, "label")  # That begins a loop, which must not hide the result.
    shown_text(page)
    open_tab(page, "Progress")
    expect(card(page, "Finished through the API")).to_contain_text("95% sure")
    assert count_by_model(downloaded_rows(page, "Download that result")) == counts["model"] > 0


def test_finding_one_class_among_references(server, page, tmp_path):
    items = reviews(54) + reviews(6, classes=("odd",), prefix="odd")
    (tmp_path / "search.ris").write_text("".join(f"TY  - JOUR\nTI  - {item['text']}\nER  - \n" for item in items))
    visit(page, server)
    choose_file(page, tmp_path / "search.ris")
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
    expect(card(page, "Download")).to_contain_text("the 6 texts that people labeled “odd”")
    finds = downloaded_rows(page, "Download")
    assert [(row["title"], row["entropick_label"]) for row in finds] == [(item["text"], "odd") for item in items[-6:]]
    page.get_by_label("Format").select_option("ris")
    assert downloaded(page, "Download").count(b"TY  - JOUR") == 6
    expect(card(page, "Download")).to_contain_text("search-odd-finds.ris")

    page.get_by_role("link", name="Browse what was found").click()
    expect(page.locator(".texts li")).to_have_count(6)


def test_an_llm_is_asked_within_a_limit(page, tmp_path):
    settings = {"ENTROPICK_LLM_MODEL": "small", "ENTROPICK_LLM_PRICES": "1000,2000"}
    with FakeLlm() as llm, Server(tmp_path, ENTROPICK_LLM_URL=llm.url, **settings) as server:
        pool_id = server.pool(reviews(4) + reviews(40, labeled=False))
        visit(page, server, pool_id, "progress")
        helper = card(page, "Help from an LLM")

        def send(limit=None):
            button(helper, "Estimate the cost").click()
            expect(helper).to_contain_text(f"go to 127.0.0.1:{llm.server_port}")
            assert llm.calls == []
            if limit:
                retype(page, "Most to spend", limit)
            button(helper, "Send the texts").click()

        llm.reset(lambda call: error(401, "Wrong key."))
        send()
        expect(helper).to_contain_text("The last run failed")

        llm.reset(passes=1)
        send("4")
        expect(helper).to_contain_text("1 text got a suggestion")
        page.reload()
        expect(helper).to_contain_text(re.compile("Asking….*The limit is 4.00"))
        llm.open()
        expect(helper).to_contain_text("might have passed its limit")
        cost = (llm.billed["input"] + 2 * llm.billed["output"]) / 1000
        assert cost <= 4
        assert helper.get_by_role("progressbar").evaluate("bar => bar.value") == pytest.approx(cost / 4)

        llm.reset()
        send()
        expect(helper).to_contain_text("The last run is complete")
        open_items = server.items(pool_id, split="candidate")
        assert [item["suggestion"] for item in open_items] == [true_class(item["text"]) for item in open_items]

        server.call("POST", f"/v1/pools/{pool_id}/items", json={"items": reviews(2, labeled=False, prefix="later")})
        page.reload()
        llm.reset(passes=0)
        send()
        llm.wait_for(lambda: llm.calls)
        button(helper, "Stop").click()
        expect(helper).to_contain_text("The last run was stopped")
        page.close()  # It would go on asking the service that stops here.


def test_cutting_a_training_set(server, page, tmp_path):
    records = [{"text": item["text"], "turns": [number]} for number, item in enumerate(reviews(50))]
    (tmp_path / "chats.jsonl").write_text("\n".join(map(json.dumps, records)))
    visit(page, server)
    choose_file(page, tmp_path / "chats.jsonl")
    page.get_by_label("Goal").select_option("train")
    button(page, "Create pool").click()
    button(page, "Pick the texts").click()
    page.get_by_label("Content").select_option("original")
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
