"""--help as plain text. Typer's boxes import a Markdown parser and a highlighter, which doubles the wait."""

from collections import defaultdict
from typing import Any

from typer.core import TyperCommand, TyperGroup


class Command(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        """Each option under the title of its group."""
        sections = defaultdict(list)
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                title = getattr(parameter, "rich_help_panel", None) or f"{parameter.param_type_name.title()}s"
                # Typer follows an argument's name with its Python type.
                name = parameter.metavar if parameter.param_type_name == "argument" else None
                sections[title].append((name or record[0], record[1]))
        for title in sorted(sections, key=lambda title: title not in ("Arguments", "Options")):
            with formatter.section(title):
                formatter.write_dl(sections[title])


class CommandGroup(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """Each command's first paragraph, wrapped where it would otherwise be cut."""
        with formatter.section("Commands"):
            formatter.write_dl([(name, (c.help or "").partition("\n\n")[0]) for name, c in self.commands.items()])
