"""This project's own item pipelines and DESDLets."""
