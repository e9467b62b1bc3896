"""What a person does on the labelling page."""

from playwright.sync_api import expect

PATIENCE = 120_000  # the first fit may have to compile
expect.set_options(timeout=20_000)


def shown(page):
    expect(page.locator("#node")).to_be_visible()
    return page.locator("#node").get_attribute("data-node")


def answer(page, *keys, new=None):
    """Press keys, or type a ``new`` class and confirm it. Waits for the next node; returns the last one."""
    node = shown(page)
    if new:
        page.keyboard.type(f"n{new}\n")
        page.get_by_role("button", name="Create the").press("Enter")
    page.keyboard.type("".join(keys).replace("Enter", "\n"))
    expect(page.locator("#node")).not_to_have_attribute("data-node", node)
    return node


def find(page, text, node=None):
    page.keyboard.type(f"/{text}\n")
    expect(page.locator("#find")).to_be_hidden()
    expect(page.locator("#node")).to_have_attribute("data-node", node or text)


def press(page, selector):
    """By keyboard, since two quick clicks in one place are a double click."""
    page.locator(selector).first.press("Enter")


def edit_classes(page, **names):
    press(page, "#to-classes")
    for former, name in names.items():
        page.get_by_label(f"Name of {former}", exact=True).fill(name)
    press(page, "#save-classes")
    expect(page.locator("#classes")).to_be_hidden()


def choices(page):
    """Each button's key and name, once the page has them."""
    return page.locator("#choices .badge, #choices .class-name")


def download(page, name):
    press(page, "#to-download")
    with page.expect_download(timeout=PATIENCE) as started:
        press(page, f"[data-file='{name}']")
    page.keyboard.press("Escape")
    return started.value.path()
