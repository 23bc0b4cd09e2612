"""`desdl deploy`."""

import sys
from pathlib import Path

import click

from desdl_scrapy.errors import InputError, suggest
from desdl_scrapy.files import writing


@click.command("deploy")
@click.argument("names", metavar="[TARGET]...", nargs=-1)
@click.option(
    "--egg",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the egg to this file, and upload nothing.",
)
def command(names: tuple[str, ...], egg: Path | None) -> None:
    """Upload the sites and pipelines to the Scrapyd nodes that scrapy.cfg names."""
    from desdl_scrapy.cluster.deployment import deploy, new_version
    from desdl_scrapy.cluster.egg import build_egg
    from desdl_scrapy.cluster.targets import find_targets

    version = new_version()
    if egg:
        with writing(egg) as file:
            file.write(build_egg(version))
        return
    if not (targets := {target.name: target for target in find_targets()}):
        cure = "add a [deploy:NAME] section with a url to scrapy.cfg, or start `desdl cluster`"
        raise InputError("there is no node to deploy to", cure=cure)
    if unknown := [name for name in names if name not in targets]:
        raise InputError(f"there is no target {unknown[0]}", cure=suggest(unknown[0], targets))
    errors = deploy([targets[name] for name in dict.fromkeys(names or targets)], version)
    for name, error in errors.items():
        click.echo(error or f"{name}: version {version} is deployed", err=True)
    sys.exit(1 if any(errors.values()) else 0)
