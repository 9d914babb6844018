"""Complete jobs, each of which turns a file of tests into a folder of results."""
