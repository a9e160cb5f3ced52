"""The benchmark's jobs as idiomatic Playwright scripts: `script.py steps|job|spa_job|batch URL [VALUE]`."""

import csv
import os
import sys
import time

from playwright.sync_api import Page, expect, sync_playwright


def steps(page: Page, url: str, value: str) -> None:
    page.goto(url)
    started = time.perf_counter()
    for number in range(1, 21):
        page.get_by_label(f"Field {number}", exact=True).fill(f"{value} {number}")
        page.get_by_role("button", name=f"Keep {number}", exact=True).click()
    expect(page.get_by_role("status")).to_have_text("Saved all")
    print(time.perf_counter() - started)


def sign_in(page: Page, url: str) -> None:
    page.goto(url)
    page.get_by_label("Username").fill("ops")
    page.get_by_label("Password").fill(os.environ["REFRAIN_SECRET_PASSWORD"])
    page.get_by_role("button", name="Log in").click()


def save(page: Page, name: str) -> None:
    page.get_by_label("Name").fill(name)
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("was added successfully")).to_be_visible()


def job(page: Page, url: str, name: str) -> None:
    sign_in(page, url)
    page.get_by_role("row", name="Customers").get_by_role("link", name="Add").click()
    save(page, name)
    page.locator("#searchbar").fill(name)
    page.locator("#searchbar").press("Enter")
    expect(page.get_by_text("1 result")).to_be_visible()
    page.get_by_role("button", name="Log out").click()
    expect(page.get_by_role("heading", name="Logged out")).to_be_visible()


def spa_job(page: Page, url: str, name: str) -> None:
    """The application's labels are not tied to their fields, so those are found by name."""
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(url)
    page.locator("[name=username]").fill("ops")
    page.locator("[name=password]").fill(os.environ["REFRAIN_SECRET_PASSWORD"])
    page.get_by_role("button", name="Login").click()
    page.get_by_role("link", name="movie", exact=True).click()
    row = page.get_by_role("row", name=name)
    row.get_by_role("cell").last.get_by_role("link").click()
    row.get_by_role("link", name="Edit").click()
    page.locator(".key_search:has([name=director]) > [type=text]").click()
    page.get_by_role("link", name="George Lucas").click()
    page.locator("[type=date]").fill("2027-03-12")
    page.locator("select[name=genre]").select_option(label="Comedy")
    page.locator(".ql-editor").fill("A remake")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Successfully saved row")).to_be_visible()
    page.get_by_role("link", name="ops").click()
    page.get_by_text("Log out").click()
    expect(page.get_by_role("button", name="Login")).to_be_visible()


def batch(page: Page, url: str, rows: str) -> None:
    sign_in(page, url)
    with open(rows, encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            page.goto(f"{url}office/customer/add/")
            save(page, row["name"])


if __name__ == "__main__":
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=os.environ["REFRAIN_BROWSER"])
        work = {"steps": steps, "job": job, "spa_job": spa_job, "batch": batch}[sys.argv[1]]
        work(browser.new_page(), *sys.argv[2:])
        browser.close()
