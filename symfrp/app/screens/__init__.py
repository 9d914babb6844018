"""The pages. Each is built once, and then updated in place."""
