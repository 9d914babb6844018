"""From the search's chromosomes to printed equations: tidying, refitting, rounding, proving and choosing."""
