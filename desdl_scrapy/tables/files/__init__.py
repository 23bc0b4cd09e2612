"""The file formats that a repository is kept in."""
