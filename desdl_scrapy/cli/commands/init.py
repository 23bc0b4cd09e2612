"""`desdl init`."""

import shlex
from pathlib import Path

import click


@click.command("init")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--demo", is_flag=True, help="Begin with the demo's three shops.")
def command(folder: Path, demo: bool) -> None:
    """Lay out a project: scrapy.cfg, patterns/, pipelines/, deploy/ and the schema desdl.xsd.

    A file that is there already is left as it is.
    """
    from desdl_scrapy.demo.new_project import create_project

    files = create_project(folder, demo=demo)
    if not files.written:
        click.echo(f"{folder} has all of a project's files already. Nothing was changed.", err=True)
        return
    lines = [f"Kept {folder / path}, which was there already." for path in files.kept]
    lines += [f"Wrote {len(files.written)} files in {folder}. To try it:", ""]
    steps = ["desdl demo --serve &", "desdl run lantern", "desdl compare"]
    steps = steps if demo else ["desdl run example", "desdl export example"]
    lines += [f"  {step}" for step in (f"cd {shlex.quote(str(folder))}", *steps)]
    click.echo("\n".join(lines), err=True)
