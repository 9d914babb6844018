"""Time the app's answers in headless Chromium. Run it on an idle machine; it needs the extras app, bench and test.

python examples/benchmarks/app_speed.py [--data FOLDER]
"""

import argparse
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright
from rivals import Operon
from shared_sets import DEFAULT_FOLDER, FILES, load

import symfrp

# Timed inside the page, from the click until the typeset equation has changed.
WATCH = """() => {
    const target = document.querySelector('div.document');
    document.addEventListener('click', () => window.clicked = performance.now(), true);
    window.waits = [];
    new MutationObserver(() => waits.push(performance.now() - clicked)).observe(target, {childList: true});
}"""
# Timed inside the page, from a click or from Enter until the list of steps has changed and the next frame is drawn.
WATCH_STEPS = """() => {
    for (const type of ['click', 'keydown']) document.addEventListener(type, () => window.acted = performance.now(), true);
    window.waits = [];
    let last;
    const note = () => last !== acted && (last = acted) && requestAnimationFrame(() => waits.push(performance.now() - last));
    new MutationObserver(note).observe(document.querySelector('.steps'), {childList: true, subtree: true, characterData: true});
}"""
SCROLL = """async () => {
    const scrolls = each => each.scrollHeight > 100000 && /auto|scroll/.test(getComputedStyle(each).overflowY);
    const view = [...document.querySelectorAll('.grid *')].find(scrolls);
    const frames = [];
    for (let step = 0, last = performance.now(); step < 200; step++) {
        view.scrollTop += 150;
        await new Promise(requestAnimationFrame);
        frames.push(-last + (last = performance.now()));
    }
    return [frames, view.scrollTop];
}"""


def simulated_table(count: int) -> bytes:
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform(100, 500, (count, 8)).round(1), columns=[f"x{n} (mm)" for n in range(8)])
    return table.assign(study=np.arange(count) // 100).to_csv(index=False).encode()


def simulated_beams(count: int) -> bytes:
    rng = np.random.default_rng(0)
    ends = {"b (mm)": (150, 400), "d (mm)": (160, 600), "a/d": (1, 6), "fc (MPa)": (25, 60), "rho (%)": (0.4, 2.4)}
    ends |= {"Ef (GPa)": (40, 140), **{f"x{n} (mm)": (100, 500) for n in range(6)}}
    table = pd.DataFrame({header: rng.uniform(*each, count).round(2) for header, each in ends.items()})
    law = 0.00016 * (table.iloc[:, :6] ** [1, 1, -0.6, 1 / 3, 1 / 3, 0.3]).prod(axis=1) * rng.lognormal(0, 0.15, count)
    table = table.assign(study=[f"S{row // 12}" for row in range(count)], **{"V (kN)": law.round(1)})
    return table.to_csv(index=False).encode()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DEFAULT_FOLDER)
    with tempfile.TemporaryDirectory() as root, sync_playwright() as playwright:
        shear = parser.parse_args().data / FILES["shear"]
        symfrp.derive(shear, "V (kN)", report=False, out=f"{root}/shear")
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.perf_counter()
        command = [sys.executable, "-m", "symfrp", "app", "--no-browser", "--projects", root]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                address = re.search(r"http\S+", server.stdout.readline())[0]
                page.goto(address)
                page.get_by_text("Your projects").wait_for()
                print(f"The first page, with its projects: {time.perf_counter() - start:.1f} s after the command")
                page.get_by_text("Drop a workbook").wait_for()
                print(f"Ready for a workbook: {time.perf_counter() - start:.1f} s")
                measure_derive(page, address.partition("/?")[0], shear)
                measure(page, address.partition("/?")[0], shear)
            finally:
                server.terminate()


def measure_steps(page, origin: str, name: str, content: bytes) -> None:
    """Leave out rows and studies, rename, state units, add conditions and columns, and undo."""
    page.goto(origin)
    page.locator("input[type=file]").set_input_files({"name": "tests.csv", "mimeType": "text/csv", "buffer": content})
    page.get_by_label("Result column").click()
    page.get_by_role("option", name="V (kN)").click()
    page.locator(".steps .item").wait_for()
    page.evaluate(WATCH_STEPS)

    def step(act) -> None:
        count = page.evaluate("waits.length")
        act()
        page.wait_for_function(f"waits.length > {count}")
        page.wait_for_timeout(700)

    def enter(label: str, text: str) -> None:
        page.get_by_label(label, exact=True).first.fill(text)
        step(lambda: page.keyboard.press("Enter"))

    for row in (3, 5, 7):
        page.locator(f'[row-id="{row}"] input[type=checkbox]').check()
        step(page.get_by_role("button", name="Leave out", exact=True).click)
    enter("Name of d (mm)", "depth")
    enter("Unit of a/d", "-")
    page.get_by_role("tab", name="Studies").click()
    for place in (2, 4, 6):
        step(page.locator(".tick").nth(place).click)
    page.get_by_role("tab", name="Formulas").click()
    enter("Keep rows where", "a/d >= 1.2")
    enter("New column", "area (mm2) = b * depth")
    enter("Keep rows where", "no such column > 1")
    for _ in range(4):
        step(page.get_by_role("button", name="Undo").click)
    waits = page.evaluate("waits")
    print(f"A step on {name}: median {statistics.median(waits):.0f} ms, at most {max(waits):.0f} ms, of {len(waits)}")


def measure_derive(page, origin: str, shear: Path) -> None:
    """Time three derivations with their reports, each from the click.

    The first also waits for any loading. The second has another trend, so it reuses the first's fits of the baselines.
    The third has another seed, so it reuses nothing.
    """
    tests = load("shear", shear.parent)
    operon = Operon(random_state=0).fit(tests.inputs, tests.target).search_seconds_
    page.goto(origin)
    page.locator("input[type=file]").set_input_files(shear)
    page.get_by_label("Result column").click()
    page.get_by_role("option", name="V (kN)").click()
    page.locator(".steps .item").wait_for()
    page.locator(".bar").get_by_role("link", name="Derive").click()
    for number in range(1, 4):
        if number == 2:
            page.get_by_label("Trend in d (mm)", exact=True).click()
            page.get_by_role("option", name="rises", exact=True).click()
        if number == 3:
            page.get_by_text("The search", exact=True).click()
            page.get_by_label("Seed", exact=True).fill("1")
            page.keyboard.press("Enter")
        page.wait_for_timeout(3000)
        start = time.perf_counter()
        page.get_by_role("button", name=re.compile("^Derive")).click()
        stop = page.get_by_role("button", name="Stop")
        stop.wait_for()
        # By default Playwright would check in every frame, and take processor time from the job.
        page.wait_for_function(
            "stop => !stop.checkVisibility()", arg=stop.element_handle(), polling=50, timeout=120_000
        )
        page.frame_locator(".report").get_by_role("heading").first.wait_for()
        seconds = time.perf_counter() - start
        print(f"Derivation {number}, from the click to its report: {seconds:.1f} s, {seconds / operon:.2f} Operon fits")


def measure(page, origin: str, shear: Path) -> None:
    start = time.perf_counter()
    page.goto(f"{origin}/project/shear/choose")
    page.get_by_text("Proved").wait_for()
    print(f"Opening Choose for the first time: {time.perf_counter() - start:.1f} s")
    page.evaluate(WATCH)
    points = page.locator(".front path[fill='#0072B2'], .front path[fill='#D55E00']")
    for place in range(points.count()):
        page.mouse.move(0, 0)  # or the last point's tooltip may lie over this one
        page.wait_for_timeout(600)
        points.nth(place).click(force=True)
        page.wait_for_timeout(600)
    waits = page.evaluate("waits")
    print(
        f"A click on the front: median {statistics.median(waits):.0f} ms, at most {max(waits):.0f} ms, of {len(waits)}"
    )

    for name, content in (("the shear tests", shear.read_bytes()), ("1,000 simulated rows", simulated_beams(1000))):
        measure_steps(page, origin, name, content)

    page.goto(origin)
    content, start = simulated_table(20_000), time.perf_counter()
    page.locator("input[type=file]").set_input_files(
        {"name": "simulated.csv", "mimeType": "text/csv", "buffer": content}
    )
    page.locator(".ag-row").first.wait_for()
    print(f"20,000 simulated rows, from the drop to the table: {time.perf_counter() - start:.1f} s")
    frames, scrolled = page.evaluate(SCROLL)
    print(
        f"Scrolling {scrolled:,.0f} pixels: median frame {np.median(frames):.0f} ms, 95% under {np.quantile(frames, 0.95):.0f} ms"
    )


if __name__ == "__main__":
    main()
