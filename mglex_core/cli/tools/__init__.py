"""One module a tool: its `DESCRIPTION`, its `EXAMPLE` and `add_options`."""
