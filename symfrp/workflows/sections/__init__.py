"""The sections that the documents of several jobs share."""
