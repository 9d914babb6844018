"""The helpers that several test files share. Shared fixtures are in conftest.py."""
