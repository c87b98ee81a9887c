"""What a person does in the web app."""

import csv
import io

from playwright.sync_api import expect

from tests.samples import true_class

READING_MS = 320  # The same key any sooner is a double tap.
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}


def button(scope, name, exact=True):
    return scope.get_by_role("button", name=name, exact=exact)


def card(page, title):
    return page.get_by_role("region", name=title)


def visit(page, server, *address, name="ann"):
    """With no name, the operator has never typed one."""
    if name:
        page.add_init_script(f"if (window === top) localStorage.annotator ??= {name!r}")
    page.goto(f"{server.url}/#{'/'.join(address)}")


def open_tab(page, title):
    page.get_by_role("navigation").get_by_role("link", name=title).click()


def choose_file(page, path):
    page.get_by_label("File", exact=True).set_input_files(path)


def retype(page, label, text):
    """Playwright's `fill` appends to a number in Firefox."""
    field = page.get_by_label(label)
    field.press("ControlOrMeta+a")
    field.press_sequentially(text)
    expect(field).to_have_value(text)


def write_table(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def downloaded(page, button_name):
    with page.expect_download() as download:
        button(page, button_name).click()
    return download.value.path().read_bytes()


def downloaded_rows(page, button_name):
    return list(csv.DictReader(io.StringIO(downloaded(page, button_name).decode("utf-8-sig"))))


def shown_text(page):
    text = page.locator(".desk .full-text")
    expect(text).to_be_visible()
    return text.inner_text()


def type_class(page, letters):
    page.keyboard.type(letters)
    page.keyboard.press("Enter")


def press_after_reading(page, key):
    page.wait_for_timeout(READING_MS)
    page.keyboard.press(key)


def label_texts(page, most=None, class_of=true_class):
    """Answer that many texts, or all until the work is done or waits for someone else, and give the texts."""
    texts, halt = [], page.locator(".empty-desk h3")
    while len(texts) != most:
        expect(page.locator(".desk .full-text").or_(halt)).to_be_visible()
        shown = page.locator(".desk .full-text").all_inner_texts()
        if shown:
            texts += shown
            type_class(page, class_of(shown[0]))
        elif halt.is_visible():
            break
    expect(page.get_by_text("all saved")).to_be_visible()
    return texts


def look_again(page):
    """Come back to a tab, which then asks for news at once."""
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def labels_by_text(server, pool_id):
    return {item["text"]: item["label"] for item in server.items(pool_id) if item["label"] is not None}


def pool_id_of(page):
    return page.url.split("#")[1].split("/")[0]


class HeldRequests:
    """Keeps the page's requests from the server until they are let go."""

    def __init__(self, page, pattern, method):
        self._page, self._routes, self._is_holding = page, [], True
        page.route(pattern, lambda route: self._meet(route, method))

    def _meet(self, route, method):
        if self._is_holding and route.request.method == method:
            self._routes.append(route)
        else:
            route.continue_()

    def hold_no_more(self):
        """Wait until one is held. Later ones overtake it."""
        while not self._routes:
            self._page.wait_for_timeout(20)
        self._is_holding = False

    def let_go(self):
        self.hold_no_more()
        for route in self._routes:
            route.continue_()
