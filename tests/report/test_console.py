from jupyter_client import KernelManager

CELL = """
import tipover
from tipover.report.console import progress_bar

tipover.same
import huggingface_hub.utils.tqdm  # As loading a model does.

with progress_bar("typo", 12) as advance:
    advance(3, "")
    advance(9, "2 seeds <failed>")
"""


def test_a_notebook_without_widgets_gets_progress_and_no_warning(tmp_path, monkeypatch):
    for name in ("IPYTHONDIR", "JUPYTER_RUNTIME_DIR", "JUPYTER_DATA_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    manager, shown = KernelManager(ip="127.0.0.1"), []
    manager.start_kernel()
    client = manager.blocking_client()
    try:
        client.start_channels()
        client.wait_for_ready(timeout=300)
        reply = client.execute_interactive(CELL, output_hook=shown.append, timeout=300)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    assert reply["content"]["status"] == "ok", reply["content"]
    bars = [each["content"]["data"]["text/html"] for each in shown if each["msg_type"] == "update_display_data"]
    assert '<progress value="3" max="12">' in bars[0] and bars[1].endswith("12/12. 2 seeds &lt;failed&gt;")
    assert not [each["content"] for each in shown if each["msg_type"] == "stream"]
