"""The benchmark's jobs as idiomatic Playwright scripts: `script.py steps|job|batch URL [VALUE]`."""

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


def batch(page: Page, url: str, rows: str) -> None:
    sign_in(page, url)
    with open(rows, encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            page.goto(f"{url}office/customer/add/")
            save(page, row["name"])


if __name__ == "__main__":
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=os.environ["REFRAIN_BROWSER"])
        {"steps": steps, "job": job, "batch": batch}[sys.argv[1]](browser.new_page(), *sys.argv[2:])
        browser.close()
