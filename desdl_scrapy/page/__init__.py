"""A fetched page: the browser's tree, visible text, paths, forms and typed values."""
