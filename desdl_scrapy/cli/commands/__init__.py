"""One module a command. `desdl --help` loads them all, so each imports its library when run."""
