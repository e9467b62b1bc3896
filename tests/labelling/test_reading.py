"""What the page shows of a node, how to get around, and that all of it can be read."""

import pandas as pd
import pytest
from browsers import PHONE, overflows
from graphs import from_edges
from labeller import answer, find, press, shown
from playwright.sync_api import expect

import nodewise as nw

# The least contrast of any text with what lies behind it, by the formula of WCAG 2.
LEAST_CONTRAST = """() => {
  const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminance = (layers) => {
    for (pen.fillStyle of layers) pen.fillRect(0, 0, 1, 1);
    const linear = (c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
    const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((c) => linear(c / 255));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  };
  const behind = (e) => (e ? [...behind(e.parentElement), getComputedStyle(e).backgroundColor] : ["#fff"]);
  const texts = [...document.querySelectorAll("body *:not(svg *, :disabled, :disabled *)")]
    .filter((e) => e.checkVisibility() && [...e.childNodes].some((n) => n.data?.trim()));
  const contrasts = texts.map((e) => {
    const both = [luminance(behind(e)), luminance([getComputedStyle(e).color])].map((l) => l + 0.05);
    return Math.max(...both) / Math.min(...both);
  });
  return [Math.min(...contrasts), luminance(behind(document.body))];
}"""


@pytest.fixture
def airports():
    table = pd.DataFrame({"code": ["LHR", "CDG", "FRA"], "desc": ["Heathrow, UK", "De Gaulle", "Am Main"]})
    return nw.read(
        pd.DataFrame({"source": [1, 1], "target": [2, 3]}), table.assign(id=[1, 2, 3]), roles="desc=text"
    )[0]


def test_nodes_are_called_by_a_column_that_can_be_chosen(visit, sitting, airports):
    page = visit(sitting({2: "fr"}, airports))
    find(page, "heath", "1")
    expect(page.locator("#name")).to_have_text("Heathrow, UK")
    expect(page.locator(".neighbour > span > bdi")).to_have_text(["De Gaulle", "Am Main"])
    page.locator("#title").select_option("code")
    expect(page.locator(".neighbour > span > bdi")).to_have_text(["CDG", "FRA"])
    page.keyboard.press("1")
    expect(page.locator("#saved")).to_contain_text("LHR → fr")
    press(page, "#to-history")
    expect(page.locator("#history li button > bdi")).to_have_text(["LHR"])
    assert sitting(network=airports).find("fra")["rows"][0]["name"] == "FRA"


def test_back_retraces_the_way_and_every_neighbour_of_a_hub_can_be_reached(visit, sitting, stored):
    star = from_edges([("hub", f"leaf{leaf}") for leaf in range(70)])
    page = visit(sitting({"leaf9": "a", "leaf8": "b"}, star))
    queued = shown(page)
    find(page, "hub")
    press(page, "#all-neighbours")
    press(page, "#neighbours .more")
    expect(page.locator("#neighbours li")).to_have_count(70)
    page.locator("#neighbours li button").last.press("Enter")
    expect(page.locator("#name")).to_have_text("leaf69")
    press(page, "#skip")
    expect(page.locator("#name")).to_have_text("hub")
    page.locator(".neighbour").last.press("Enter")
    expect(page.locator("#name")).not_to_have_text("hub")
    leaf = answer(page, "1")
    assert shown(page) == "hub"
    press(page, "#skip")
    expect(page.locator("#name")).to_have_text(queued)
    assert stored() == {leaf: "a"}


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_has_enough_contrast(visit, sitting, scheme):
    page = visit(sitting({f"n{node}": f"class {node % 10}" for node in range(40)}))
    page.emulate_media(color_scheme=scheme)
    page.keyboard.type("19\n")
    expect(page.locator("#error")).to_be_visible()
    contrast, background = page.evaluate(LEAST_CONTRAST)
    assert contrast >= 4.5
    assert (background < 0.1) == (scheme == "dark")


def test_related_rows_and_shared_values_are_shown_and_fit_a_phone(visit, sitting):
    customers = pd.DataFrame({"id": range(1, 31), "name": [f"Customer {at}" for at in range(1, 31)]})
    products = pd.DataFrame({"id": range(1, 11), "title": [f"Thing {at} " * 20 for at in range(1, 11)]})
    orders = pd.DataFrame(
        [(order % 30 + 1, order % 10 + 1, order + 0.5) for order in range(90)],
        columns=["customer_id", "product_id", "amount"],
    )
    network, _ = nw.read({"customers": customers, "orders": orders, "products": products}, table="customers")
    page = visit(sitting({11: "stays", 21: "stays", 2: "leaves"}, network))
    page.set_viewport_size(PHONE)
    find(page, "Customer 1", "1")
    expect(page.locator("#related summary")).to_have_text(["orders 3 rows", "orders > products 3 rows"])
    expect(page.locator("#related details").first.locator("td:last-child")).to_have_text(
        ["0.5", "30.5", "60.5"]
    )
    expect(page.locator("#shared")).to_contain_text("product_id 1")
    expect(page.locator("#shared")).to_contain_text("stays×2")
    assert not overflows(page)
    for name in ("history", "classes", "find", "download"):
        press(page, f"#to-{name}")
        expect(page.locator(f"#{name}")).to_be_visible()
        assert page.locator(f"#{name}").evaluate("(dialog) => dialog.scrollWidth <= dialog.clientWidth")
        page.keyboard.press("Escape")
