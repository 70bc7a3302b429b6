import subprocess
import sys


def test_neither_the_web_process_nor_adapting_loads_scipys_statistics_at_the_start():
    modules = "mtreview.wsgi, mtreview.urls, feedback.tasks, translation.engine.adaptation.adapt"
    script = f"import sys, {modules}; sys.exit('scipy.stats' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
