"""The browser interface: the same jobs, on the user's own machine. It holds no modelling or formatting logic."""
