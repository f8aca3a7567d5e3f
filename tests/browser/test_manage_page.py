from playwright.sync_api import expect

from tests.support.data import answer, import_shots, items, shot_with


def test_a_shot_is_renamed_moved_removed_restored_and_deleted(server, page):
    import_shots(server.api, a=shot_with("ST"), b=shot_with("RTM"))
    answer(server.api.post("/shots/1/labels", json={"start": 0.1, "end": 0.2, "event": "LM"}))
    page.goto("/manage")
    dialog = page.get_by_role("dialog")

    def press(name):
        page.get_by_role("button", name=name, exact=True).last.click()

    for action, typed in (("Rename a", "<b>first</b>"), ("Move b", "Spare")):
        press(action)
        dialog.locator("input").fill(typed)
        page.keyboard.press("Enter")
        expect(page.get_by_role("button", name=action, exact=True)).to_be_hidden()
    expect(page.locator("#dataset option")).to_have_text(["Shots", "Spare"])

    for ending in ("Restore", "Delete"):
        page.get_by_role("button", name="Remove <b>first</b>").dblclick()
        expect(dialog).to_contain_text("takes 1 label with it")
        press("Remove")
        expect(page.locator("#members")).to_have_text("This dataset is empty.")
        press(f"{ending} <b>first</b>")
    expect(dialog).to_contain_text("cannot be undone")
    press("Delete")
    expect(page.locator("#bin")).to_have_text("The bin is empty.")
    assert [shot["name"] for shot in items(server.api, "/shots")] == ["b"]

    press("Check the workspace")
    expect(page.locator("#report")).to_contain_text("All was sound")
