"""Several people, and several tabs, at one pool."""

from playwright.sync_api import expect

from tests.samples import reviews, true_class
from tests.servers import until
from tests.web.people import button, card, downloaded_rows, label_texts, look_again, open_tab, shown_text, visit

OTHER = {"pos": "neg", "neg": "pos"}


def tabs_of(page):
    return page.get_by_role("navigation").get_by_role("link")


def link_for(lead, name, role):
    lead.get_by_label("Name", exact=True).fill(name)
    lead.get_by_label("Role").select_option(role)
    button(lead, "Make a link").click()
    return lead.get_by_label(f"Link for {name}").input_value()


def person_row(lead, name):
    return card(lead, "People").get_by_role("listitem").filter(has=lead.get_by_text(name, exact=True))


def role_at(server, link):
    return server.http.get("/v1/me", headers={"Authorization": f"Bearer {link.split('/')[-1]}"}).json().get("role")


def duplicate(page):
    """A window that a page opens starts with a copy of its sessionStorage, as a duplicated tab does."""
    with page.expect_popup() as opened:
        page.evaluate("open(location.href)")
    return opened.value


def answerers(server, pool_id):
    return {item["text"]: [each["annotator"] for each in item["annotations"]] for item in server.items(pool_id)}


def test_a_lead_and_two_invited_people_finish_a_pool(keyed_server, open_page):
    server, items = keyed_server, reviews(26, labeled=False)
    pool_id = server.pool(items, classes=["pos", "neg"])
    lead, annotator, reviewer = open_page(), open_page(), open_page()
    visit(lead, server, pool_id, name=None)
    lead.get_by_label("API key").fill("first-secret")
    button(lead, "Continue").click()
    [by_lead] = label_texts(lead, 1)

    open_tab(lead, "Team")
    lead.get_by_label("Name", exact=True).fill("lead")
    expect(button(lead, "Make a link")).to_be_disabled()
    links = {"first": link_for(lead, "first", "annotator"), "second": link_for(lead, "second", "reviewer")}
    lead.faults.clear()  # The first request had no key.
    lead.context.grant_permissions(["clipboard-read", "clipboard-write"])
    button(person_row(lead, "first"), "Copy").click()
    expect(lead.get_by_text("The link is copied.")).to_be_visible()
    assert lead.evaluate("navigator.clipboard.readText()") == links["first"]
    annotator.goto(links["first"])
    [disputed] = label_texts(annotator, 1, lambda text: OTHER[true_class(text)])
    reviewer.goto(links["second"])
    expect(tabs_of(annotator)).to_have_text(["Label", "Progress"])
    expect(tabs_of(reviewer)).to_have_text(["Label", "Progress", "Browse", "Review"])
    assert annotator.url == f"{server.url}/#{pool_id}"
    assert links["first"].split("/")[-1] not in server.log

    # The annotator holds texts, so the reviewer runs out, and is not told that the work is done.
    by_reviewer = label_texts(reviewer)
    expect(reviewer.get_by_text("Waiting for colleagues")).to_be_visible()
    [disputed_id] = [item["id"] for item in items if item["text"] == disputed]
    server.label(pool_id, {disputed_id: true_class(disputed)}, annotator="second")
    by_annotator = label_texts(annotator)
    assert by_reviewer and by_annotator
    look_again(reviewer)
    reviewer.get_by_role("link", name="Settle the tied answers").click()
    card(reviewer, "Disputed labels").get_by_role("button", name=true_class(disputed)).first.click()
    expect(reviewer.get_by_text("Settled by you")).to_be_visible()

    look_again(annotator)
    expect(annotator.get_by_text("This work is done")).to_be_visible()
    look_again(lead)
    expect(lead.get_by_text("Done: 26 texts labeled")).to_be_visible()
    assert answerers(server, pool_id)[by_lead][0] == "Lead"

    button(reviewer, "second").click()
    button(reviewer, "Sign out").click()
    expect(reviewer.get_by_label("API key")).to_be_visible()
    button(person_row(lead, "second"), "New link").click()
    button(lead, "Replace it").click()
    new_link = lead.get_by_role("textbox", name="Link for second")
    expect(new_link).not_to_have_value(links["second"])
    assert role_at(server, links["second"]) is None
    assert role_at(server, new_link.input_value()) == "reviewer"
    lead.faults[:] = [fault for fault in lead.faults if "401" not in fault]  # The reviewer's tab has no key now.

    first = person_row(lead, "first")
    expect(first).to_contain_text(f"Annotator · {len(by_annotator) + 1} answers")
    button(first, "End link").click()
    assert lead.faults == []  # From here on, the annotator's tab may be refused whenever it looks for news.
    button(lead, "End it").click()
    expect(first).to_contain_text("No link")
    look_again(annotator)
    expect(annotator.get_by_text("This link does not work")).to_be_visible()
    annotator.goto(link_for(lead, "first", "annotator"))
    expect(card(annotator, "Earlier answers").get_by_role("listitem").first).to_contain_text(by_annotator[-1])
    lead.faults.clear()  # The ended key was refused.

    open_tab(lead, "Progress")
    rows = downloaded_rows(lead, "Download")
    assert {row["text"]: row["label"] for row in rows} == {item["text"]: true_class(item["text"]) for item in items}


def test_each_tab_of_a_browser_is_its_own_person_with_its_own_batch(server, page, open_page):
    pool_id = server.pool(reviews(70, labeled=False), classes=["pos", "neg"])

    def free_count():
        job_id = server.start(pool_id, purpose="label", size=70, duplicates="keep")
        return len(server.result(job_id)["ids"])

    visit(page, server, pool_id)
    first_text = shown_text(page)
    free_beside_one_batch = free_count()
    copy = duplicate(page)
    assert shown_text(copy) != first_text
    assert free_count() < free_beside_one_batch
    with copy.expect_response("**/release"):
        open_tab(copy, "Browse")
    assert free_count() == free_beside_one_batch

    button(copy, "ann").click()
    copy.get_by_label("Your name").fill("bob")
    button(copy, "Continue").click()
    open_tab(copy, "Label")
    [by_bob] = label_texts(copy, 1)
    page.reload()
    [by_ann] = label_texts(page, 1)
    given = {text: names for text, names in answerers(server, pool_id).items() if names}
    assert given == {by_ann: ["ann"], by_bob: ["bob"]}

    # One tab is closed, and the other is left open by someone who has walked away.
    free_beside_two_batches = free_count()
    copy.close()
    until(lambda: free_count() > free_beside_two_batches)
    assert free_count() < 68
    lead = open_page()
    visit(lead, server, pool_id, "team", name=None)
    button(person_row(lead, "ann"), "Free their texts").click()
    expect(lead.get_by_text("can now go to others")).to_be_visible()
    assert free_count() == 68
