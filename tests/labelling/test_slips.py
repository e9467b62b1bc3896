"""Ordinary slips at the keyboard and with the mouse save nothing that was not meant."""

from labeller import answer, choices, edit_classes, find, press, shown
from playwright.sync_api import expect

FOUR = {"n0": "government", "n1": "politician", "n2": "student", "n3": "tvshow"}


def test_an_unknown_number_among_many_classes_is_refused(visit, sitting, stored):
    page = visit(sitting({f"n{node}": f"class {node:02}" for node in range(85)}))
    page.keyboard.type("899\n")
    expect(page.locator("#error")).to_contain_text("no class 899")
    assert stored() == {}
    expected = {answer(page, "12", "Enter"): "class 11", answer(page, "9"): "class 08"}
    page.keyboard.type("nss 7")
    expect(page.locator("#choices .class-name")).to_have_text([f"class 7{digit}" for digit in range(8)])
    assert stored() == expected


def test_a_class_is_only_created_when_asked_for(visit, sitting, stored):
    page = visit(sitting(FOUR))
    page.keyboard.type("ngov\n\n\n")
    expect(page.locator("#ask button")).to_have_text(["1government", "Create the class “gov”", "Cancel"])
    page.keyboard.press("ArrowDown")
    expected = {answer(page, "Enter"): "government"}
    page.keyboard.type("nstudnet\n")
    expect(page.locator("#ask button").first).to_have_text("3student")
    page.keyboard.press("Escape")
    page.keyboard.type("nleft over")
    page.keyboard.press("Escape")
    expected[answer(page, "ncompany", "Enter", "Enter")] = "company"
    assert stored() == expected


def test_a_name_is_typed_in_the_same_way_with_or_without_n(visit, sitting, stored):
    page = visit(sitting())
    expected = {answer(page, "nfamily", "Enter", "Enter"): "family"}
    for name in ["business", "student", "urban", "churned"]:  # most begin with a command's key
        expected[answer(page, name, "Enter", "Enter")] = name
    expected[answer(page, "Family", "Enter")] = "family"
    page.keyboard.type("negative\n\n")
    expect(page.locator("#ask button")).to_contain_text(["“egative”", "“negative”", "Cancel"])
    assert stored() == expected


def test_a_double_click_labels_one_node(visit, sitting, stored):
    page = visit(sitting(FOUR))
    first, spot = shown(page), page.locator("#choices button").first.bounding_box()
    page.mouse.click(spot["x"] + 20, spot["y"] + 20)
    expect(page.locator("#node")).not_to_have_attribute("data-node", first)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.keyboard.press("Enter")  # nor does the button keep the focus
    second = answer(page, "2")
    assert stored() == {first: "government", second: "politician"}


def test_a_class_named_by_a_number_is_on_that_key(visit, sitting, stored):
    page = visit(sitting({f"n{node}": node for node in range(4)}))
    expect(choices(page)).to_have_text(list("00112233"))
    expected = {answer(page, "2"): "2", answer(page, "0"): "0", answer(page, "n1.0", "Enter"): "1"}
    page.keyboard.press("4")
    expect(page.locator("#error")).to_contain_text("no class 4")
    assert stored() == expected


def test_a_renaming_that_another_tab_built_on_is_not_undone(visit, sitting, stored):
    session = sitting(FOUR)
    one, two = visit(session), visit(session)
    edit_classes(one, student="pupil")
    expect(two.locator("#notice")).to_contain_text("3 is now “pupil”")
    node = answer(two, "3")
    press(one, "#undo")
    expect(one.locator("#error")).to_contain_text("not undone")
    assert stored() == {"n2": "pupil", node: "pupil"}


def test_a_merge_in_another_tab_is_announced_and_moves_no_key(visit, sitting, stored):
    session = sitting(FOUR)
    one, two = visit(session), visit(session)
    edit_classes(one, politician="government")
    expect(two.locator("#notice")).to_contain_text("2 (“politician”) is gone")
    expect(choices(two)).to_have_text(["1", "government", "3", "student", "4", "tvshow"])
    two.keyboard.press("2")
    expect(two.locator("#error")).to_contain_text("no class 2")
    assert stored() == {"n1": "government"}


def test_a_renaming_never_becomes_a_merge_unseen(visit, sitting, stored):
    session = sitting(FOUR)
    one, two = visit(session), visit(session)
    press(two, "#to-classes")
    two.get_by_label("Name of tvshow").fill("media")
    edit_classes(one, student="media")
    two.keyboard.press("Enter")
    expect(two.locator("#classes .error")).to_contain_text("another tab")
    expect(two.get_by_label("Name of tvshow")).to_have_value("media")
    expect(two.locator("#save-classes")).to_have_text("Merge and save")
    assert stored() == {"n2": "media"}


def test_every_edit_of_the_classes_is_saved_and_undone_together(visit, sitting, stored):
    page = visit(sitting(FOUR))
    press(page, "#to-classes")
    press(page, "#add-class")
    page.keyboard.type("unused\n")
    expect(page.locator("#choices .class-name")).to_have_text([*FOUR.values(), "unused"])
    press(page, "#to-classes")
    press(page, "#classes li button")  # only a class without labels has one
    for former, name in [("government", "politician"), ("politician", "government"), ("tvshow", "tv")]:
        page.get_by_label(f"Name of {former}").fill(name)
    page.keyboard.press("Enter")
    expect(page.locator("#choices .class-name")).to_have_text(["politician", "government", "student", "tv"])
    assert stored() == {"n0": "politician", "n1": "government", "n3": "tv"}
    press(page, "#undo")
    expect(page.locator("#choices .class-name")).to_have_text([*FOUR.values(), "unused"])


def test_history_keeps_its_order_through_a_renaming_and_tells_removing_from_skipping(visit, sitting):
    page = visit(sitting(FOUR))
    nodes = [answer(page, key) for key in "132s"]
    find(page, nodes[2])
    answer(page, "r")
    edit_classes(page, government="state")
    press(page, "#to-history")
    expect(page.locator("#history li button > bdi")).to_have_text([nodes[at] for at in (2, 3, 1, 0)])
    expect(page.locator("#history .answer")).to_have_text(["label removed", "skipped", "3student", "1state"])


def test_doubts_are_awaited_and_stay_settled_through_a_renaming(visit, sitting, learn):
    session = sitting({f"n{node}": "abc"[node % 3] for node in range(45)} | {"n0": "b"}, strategy="random")
    page = visit(session)
    expect(page.locator("#estimate")).to_have_text("The model is learning from the labels so far.")
    press(page, "#to-doubtful")
    expect(page.locator("#empty h1")).to_have_text("The labels are being checked")
    learn(session)
    assert answer(page, "2") == "n0"
    edit_classes(page, b="bee")
    learn(session)
    assert session.learner.doubts[0][:2] == (0, "bee")
    assert 0 not in [doubt.node for doubt in session._doubts()]


def test_without_a_model_the_labels_are_not_called_sound(visit, sitting, learn):
    learn(session := sitting({"n0": "a"}, strategy="random"))
    page = visit(session)
    press(page, "#to-doubtful")
    expect(page.locator("#empty h1")).to_contain_text("Too few labels")
    expect(page.locator("#estimate")).to_contain_text("once two classes have labels")
