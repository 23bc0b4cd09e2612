"""Three invented shops, a project that harvests them, and the tour that `desdl demo` gives."""
