"""The second door: the same jobs in a browser, on the user's own machine. It holds no modelling or formatting logic."""
