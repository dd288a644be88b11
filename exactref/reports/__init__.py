"""Views of results. Each command builds one `Report`; each format renders it."""
