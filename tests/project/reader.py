"""Someone who follows a page of the manual: they run its blocks in turn, and answer with the sample's labels."""

import csv
import os
import re
import subprocess
import sys
from contextlib import ExitStack, chdir
from pathlib import Path

import httpx2

from entropick.cli.children import spawn
from tests.samples import LABELED_TICKETS, ROOT
from tests.servers import HANG_SECONDS, clean_environment, require, until

SERVICE_URL = "http://127.0.0.1:8000"
COMMANDS_WITH_URL = r"^entropick (select|evaluate|complete|topics|label-studio sync)"


def csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


TRUE_LABELS = {row["text"]: row["label"] for row in csv_rows(LABELED_TICKETS)}


def blocks_of(page):
    """Each is a language and its code. Other tests cover the scripts and the containers."""
    blocks = re.findall(r"```(sh|python)\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    return [(language, code) for language, code in blocks if not re.search("scripts/|docker ", code)]


def true_answer(prompt):
    return TRUE_LABELS[prompt.splitlines()[0]]


class Reader(ExitStack):
    """`folder` is their clone and their home. They use the service at `url`, until a block starts another."""

    def __init__(self, folder, url):
        super().__init__()
        (folder / "examples").symlink_to(ROOT / "examples")
        self.folder, self.url, self.answer = folder, url, true_answer
        self.stand_ins = {"0.0.0.0": "127.0.0.1"}
        self.variables = {"input": lambda prompt: self.answer(prompt)}
        self._environment = clean_environment(
            HOME=str(folder), PATH=f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        )

    def follow(self, blocks):
        """Return what the shell's blocks printed."""
        printed = ""
        for language, code in blocks:
            for written, stand_in in (self.stand_ins | {SERVICE_URL: self.url}).items():
                code = code.replace(written, stand_in)
            if language == "python":
                with chdir(self.folder):
                    exec(code, self.variables)
            elif "entropick serve" in code:
                self._start_service(code)
            else:
                printed += self._run_in_shell(code)
        return printed

    def _start_service(self, code):
        command = ["bash", "-ec", code.replace("entropick serve", "exec entropick serve --port 0")]
        service = self.enter_context(
            spawn(command, cwd=self.folder, env=self._environment, stdout=subprocess.PIPE, text=True)
        )
        self.callback(service.terminate)
        greeting = service.stdout.readline()
        assert greeting, "The service did not start."
        self.url = greeting.split()[-1]
        with httpx2.Client(base_url=self.url, timeout=HANG_SECONDS, trust_env=False) as http:
            until(lambda: http.get("/readyz").is_success, pause_seconds=0.2)

    def _run_in_shell(self, code):
        code = re.sub(COMMANDS_WITH_URL, rf"\g<0> --url {self.url}", code, flags=re.MULTILINE)
        if "curl" in code:
            code = re.sub(r"wait=\d+", f"wait={HANG_SECONDS}", code)
            code = code.replace("curl", f"{require('curl')} --fail-with-body")
        run = subprocess.run(
            ["bash", "-ec", code], cwd=self.folder, env=self._environment, capture_output=True, text=True
        )
        assert run.returncode == 0, run.stderr + run.stdout
        return run.stdout

    def rows(self, name):
        return csv_rows(self.folder / name)
