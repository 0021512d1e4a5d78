"""The routes, each group added to the application by its `add_routes`."""
