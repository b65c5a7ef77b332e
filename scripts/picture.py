"""Makes the README's picture from the demo's report. It needs Chromium and its driver, as the tests do.

tipover demo --out runs/demo
python scripts/picture.py runs/demo
"""

import base64
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from tests.pages.browsers import Chromium, start_chromium  # noqa: E402

WIDTH, MARGIN, SCALE = 1200, 20, 1.5


def main(run: Path) -> None:
    with start_chromium() as driver:
        browser = Chromium(driver, run)
        driver.execute_cdp_cmd("Emulation.setScrollbarsHidden", {"hidden": True})
        browser.open(run / "report.html", width=WIDTH)
        findings = browser.find("#findings").rect
        clip = {"x": 0, "y": 0, "width": WIDTH, "height": findings["y"] + findings["height"] + MARGIN, "scale": SCALE}
        picture = driver.execute_cdp_cmd("Page.captureScreenshot", {"clip": clip, "captureBeyondViewport": True})
    (ROOT / "docs/report.png").write_bytes(base64.b64decode(picture["data"]))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
