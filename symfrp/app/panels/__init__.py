"""The parts that the pages are made of. Each has a method `show` that brings it up to date."""
