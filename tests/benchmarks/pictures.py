"""Export time of the diagrams of connect-4's tree, and response times of its HTML page."""

import shutil
import tempfile
import time
from pathlib import Path

from harness import get_reference_path, measure_min_times, print_table
from playwright.sync_api import sync_playwright

import pydt

WAIT_FOR_PAINT = "new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))"


def measure_export_times(model):
    """Yield a table row for each diagram format: its size and export time."""
    for extension in ("svg", "dot", "html"):
        [seconds] = measure_min_times(lambda extension=extension: model.export(extension))
        size = f"{len(model.export(extension).encode()) / 1e6:.2f} MB"
        yield f"write {extension} ({size})", f"{seconds.wall:.2f}", f"{seconds.cpu:.2f}", ""


def measure_page_actions(browser, path):
    """Yield each action's wall time until the next paint, and the page thread's CPU time."""
    page = browser.new_page(viewport={"width": 1400, "height": 900})
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    page.evaluate(WAIT_FOR_PAINT)  # excludes the browser's startup time

    def get_cpu_seconds():
        metrics = session.send("Performance.getMetrics")["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

    def make_select_action(index):
        return lambda: page.select_option("#row select", index=index)

    actions = [
        ("open the page", lambda: page.goto(path.as_uri()), "under 2"),
        ("change the form", make_select_action(1), ""),
        ("search", lambda: page.fill("#search", "draw"), ""),
        ("unfold all", lambda: page.click("#unfold"), ""),
        ("show the diagram, all unfolded", lambda: page.click("#show-diagram"), ""),
        ("zoom, all unfolded", lambda: page.click("#out"), ""),
        ("change the form, all unfolded", make_select_action(2), ""),
        ("fit, all unfolded", lambda: page.click("#fit"), ""),
    ]
    for name, action, target in actions:
        cpu_start, wall_start = get_cpu_seconds(), time.perf_counter()
        action()
        page.evaluate(WAIT_FOR_PAINT)
        yield (
            name,
            f"{time.perf_counter() - wall_start:.2f}",
            f"{get_cpu_seconds() - cpu_start:.2f}",
            target,
        )


def main():
    model = pydt.learn(get_reference_path("connect-4"))
    print(f"connect-4: {model.size:,} leaves that training rows reach\n")
    with tempfile.TemporaryDirectory() as directory, sync_playwright() as playwright:
        model.plot().save(path := Path(directory, "tree.html"))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        rows = [*measure_export_times(model), *measure_page_actions(browser, path)]
        print_table(["Step", "Seconds", "CPU seconds", "Target"], rows)


if __name__ == "__main__":
    main()
