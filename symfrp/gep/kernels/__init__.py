"""The compiled code that varies and scores chromosomes. It works only on arrays, and only proposes equations."""
