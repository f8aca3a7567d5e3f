"""Find Chromium; run as a program, install it if there is none."""

import os
import shutil
import subprocess
import sys

QUIET_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def on_path():
    names = ("chromium", "chromium-browser", "google-chrome")
    return os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)


def launch(playwright):
    """With none on the path, Playwright takes its own."""
    return playwright.chromium.launch(executable_path=on_path(), args=QUIET_FLAGS)


def install():
    if on_path():
        return
    if shutil.which("apt-get") and os.geteuid() == 0:
        subprocess.run(["apt-get", "update", "-qq"], check=True)
        subprocess.run(["apt-get", "install", "-y", "-qq", "chromium"], check=False)
    if not on_path():
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)


if __name__ == "__main__":
    install()
