"""What the tests of `staalc` share."""

from __future__ import annotations

import json
import re
from typing import Any

from support import STAALC, CommandCase


class StaalcCase(CommandCase):
    executable = STAALC

    def output(self, *arguments: str) -> str:
        """Of a command that must succeed."""
        code, out, err = self.command(*arguments)
        self.assertEqual((code, err), (0, ""))
        return out

    def refused(self, *arguments: str) -> str:
        """The message of a command that must run nothing."""
        code, out, err = self.command(*arguments)
        self.assertEqual((code, out, err[:8]), (2, "", "staalc: "), err)
        return err

    def codes_of(self, program: str) -> list[str]:
        """Check it as main.staal. A comment `file: PATH` starts another file."""
        parts = ["main.staal", *re.split(r"^// file: (.*)\n", program, flags=re.MULTILINE)]
        for name, text in zip(parts[::2], parts[1::2]):
            self.write(name, text)
        code, _, err = self.command("check", "main.staal")
        codes = re.findall(r"^\S+: error\[(\w+)\]", err, re.MULTILINE)
        self.assertEqual(code, 1 if codes else 0, err)
        return codes

    def run_words(self, program: str, **config: Any) -> list[str]:
        config = {"entry": "main"} | config
        return ["run", self.write("main.staal", program), *self.config(**config)]

    def run_with(self, program: str, **config: Any) -> Any:
        return json.loads(self.output(*self.run_words(program, **config)))

    def mistake(self, program: str, **config: Any) -> str:
        return self.refused(*self.run_words(program, **config))
