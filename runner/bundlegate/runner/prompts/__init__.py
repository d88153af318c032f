"""The prompt of every role, as Jinja templates beside this file."""

from pathlib import Path

from bundlegate.llm.prompts import Templates

prompt = Templates(Path(__file__).parent).prompt
