"""The compiled code that varies and scores chromosomes. It works on arrays alone, and only proposes equations."""
