"""`desdl ui`: the local web application. Each screen calls the library that the commands call."""
