"""The manual agrees with the program. The commands that it shows are run by `make test-cli`."""

import re
import unittest

from harness import ROOT, umscope

PAGES = [
    *sorted(ROOT.glob("*.md")),
    *(ROOT / folder / "README.md" for folder in ("tests", "parse", "bench")),
    *sorted(ROOT.glob("docs/*.md")),
    *sorted(ROOT.glob("samples/*/README.md")),
]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), flags=re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Manual(unittest.TestCase):
    def test_the_command_reference_is_current(self):
        written = (ROOT / "docs/commands.md").read_text()
        self.assertTrue(written == umscope("generate", "markdown").stdout, "run `make docs`")

    def test_links_lead_somewhere(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page.name}: {path}")
                if anchor:
                    self.assertIn(anchor, anchors(target), f"{page.name}: {path}")

    def test_the_readme_lists_every_page(self):
        readme = (ROOT / "README.md").read_text()
        self.assertEqual(
            [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme], []
        )

    def test_commands_shown_anywhere_use_options_that_exist(self):
        commands = re.findall(r"^  (\w+)  ", umscope("--help").stdout, flags=re.M)
        helps = {command: umscope(command, "--help").stdout for command in commands}
        shown = 0
        for page in PAGES:
            for command, rest in re.findall(
                rf"umscope ({'|'.join(commands)}) ([^`|&'\n]*)", page.read_text()
            ):
                for option in re.findall(r"(?<!\S)--[a-z-]+", rest.split(" -- ")[0]):
                    shown += 1
                    self.assertRegex(helps[command], rf"(?m)^  (-\w, )?{option}\s", f"{page.name}: {command}")
        self.assertGreater(shown, 20)
